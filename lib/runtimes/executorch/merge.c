#include "runtimes/executorch/merge.h"

#include "runtimes/executorch/control_flow/infer.h"
#include "runtimes/executorch/join.h"
#include "runtimes/executorch/nested_modules.h"

/* `why` is NULL where the method may be the program's. */
static dhm_status refuse_foreign(dhm_map *map, const dhm_method *method, const dhm_map *program,
                                 const char *why, bool only_swaps, bool force, dhm_error *error) {
    if (!why)
        return DHM_OK;
    if (force)
        return dhi_map_warn(map, error, "%s does not describe %s: in method %s, %s",
                            dhi_map_label(map), dhi_map_label(program), method->name, why);
    dhi_error_set(error, DHM_ERROR_MISMATCH,
                  "%s does not describe this program: in method %s, %s; --force overrides%s",
                  dhi_map_label(map), method->name, why,
                  only_swaps ? ", and is right if a late pass swapped those ops" : "");
    return dhi_error_in(error, DHM_ERROR_MISMATCH, program->file);
}

static dhm_status refuse_or_warn(dhm_map *map, const dhm_method *method, const dhm_map *program,
                                 const dhi_join *join, bool force, dhm_error *error) {
    const char *why = dhi_join_refutation(join);
    size_t count = join->evidence.contradictions;
    if (why)
        return refuse_foreign(map, method, program, why, !count && !join->doubts.contradictions,
                              force, error);
    if (join->doubts.contradictions)
        DHI_TRY(dhi_map_warn(map, error, "%s may be another model's: in method %s, %s",
                             dhi_map_label(map), method->name, join->doubts.examples));
    if (!count)
        return DHM_OK;
    return dhi_map_warn(map, error,
                        "%zu op%s of method %s %s: %s; unless a late pass made %s, export again",
                        count, count == 1 ? "" : "s", method->name,
                        force ? "may have the wrong source" : "will have no source",
                        join->evidence.examples, count == 1 ? "it" : "them");
}

dhm_status dhi_merge_indices(dhm_method *method, const uint32_t *indices, size_t count,
                             dhm_error *error) {
    size_t absent = 0;
    for (size_t i = 0; i < count; i++)
        absent += !dhi_method_find(method, indices[i]);
    dhi_instruction *made = dhi_arena_alloc(&method->map->arena, absent, sizeof *made);
    DHI_TRY(dhi_allocated(made && dhi_vec_reserve(&method->instructions, absent), error));
    /* The two sorted lists are merged from their ends, so that each item moves once. */
    dhi_instruction **items = method->instructions.items;
    size_t unmoved = method->instructions.count;
    size_t end = method->instructions.count += absent;
    for (size_t i = count; end > unmoved && i-- > 0;) {
        while (unmoved && items[unmoved - 1]->call.index > indices[i])
            items[--end] = items[--unmoved];
        if (!unmoved || items[unmoved - 1]->call.index != indices[i]) {
            made->call.index = indices[i];
            items[--end] = made++;
        }
    }
    return DHM_OK;
}

static dhm_status add_missing_instructions(dhm_method *method, const dhm_method *compiled,
                                           dhm_error *error) {
    size_t count = compiled->instructions.count;
    uint32_t *indices = dhi_calloc(count, sizeof *indices);
    DHI_TRY(dhi_allocated(indices, error));
    for (size_t i = 0; i < count; i++)
        indices[i] = compiled->instructions.items[i]->call.index;
    dhm_status status = dhi_merge_indices(method, indices, count, error);
    free(indices);
    return status;
}

/* The map's steps stay where the program shows none. Where it shows the same ones, they stay unless
 * it has handles for them that no record has contradicted. */
static bool keeps_own_steps(const dhm_instruction *call, const dhm_instruction *actual) {
    bool are_same = call->step_count == actual->step_count;
    bool has_handles = false;
    bool is_contradicted = false;
    for (size_t i = 0; are_same && i < call->step_count; i++) {
        are_same = dhi_same(call->steps[i].type, actual->steps[i].type);
        has_handles |= actual->steps[i].handle_count > 0;
        is_contradicted |= dhi_step_is_contradicted(&call->steps[i]);
    }
    return (are_same && (!has_handles || is_contradicted)) || !actual->step_count;
}

static dhm_status merge_instruction(dhm_method *method, const dhm_instruction *actual,
                                    dhm_error *error) {
    dhi_arena *arena = &method->map->arena;
    dhm_instruction *call = &dhi_method_find(method, actual->index)->call;
    call->kind = actual->kind;
    call->target = actual->target;
    DHI_TRY(dhi_allocated(dhi_arena_keep(arena, actual->op, &call->op) &&
                              dhi_arena_keep(arena, actual->kernel_key, &call->kernel_key) &&
                              dhi_arena_keep(arena, actual->backend, &call->backend),
                          error));
    if (actual->kind == DHM_INSTRUCTION_DELEGATE && keeps_own_steps(call, actual))
        return DHM_OK;
    return dhi_instruction_set_steps(method->map, call, actual->steps, actual->step_count, error);
}

static dhm_status merge_method(dhm_method *method, const dhm_method *compiled, const dhi_join *join,
                               bool force, dhm_error *error) {
    DHI_TRY(add_missing_instructions(method, compiled, error));
    for (size_t i = 0; i < compiled->instructions.count; i++)
        DHI_TRY(merge_instruction(method, &compiled->instructions.items[i]->call, error));
    DHI_TRY(dhi_nested_renumber_steps(method, compiled, error));
    DHI_TRY(dhi_join_apply(join, method, compiled, force, error));
    bool lacks_bodies = method->listing == DHI_LISTS_TOP_LEVEL;
    method->listing = DHI_LISTS_ALL;
    return lacks_bodies ? dhi_infer_control_flow(method, error) : DHM_OK;
}

static dhm_status join_method(dhm_map *map, const dhm_method *compiled, bool force,
                              dhm_error *error) {
    dhm_method *method = dhi_map_method(map, dhi_str_of(compiled->name));
    DHI_TRY(dhi_allocated(method, error));
    dhi_join join = {0};
    dhm_status status = dhi_join_compare(&join, method, compiled, error);
    if (status == DHM_OK)
        status = refuse_or_warn(map, method, compiled->map, &join, force, error);
    if (status == DHM_OK)
        status = merge_method(method, compiled, &join, force, error);
    dhi_arena_free(&join.arena);
    return status;
}

dhm_status dhi_merge_program(dhm_map *map, const dhm_map *program, bool force, dhm_error *error) {
    for (size_t i = 0; i < map->methods.count; i++)
        if (!dhm_map_find_method(program, map->methods.items[i]->name))
            DHI_TRY(refuse_foreign(map, map->methods.items[i], program,
                                   "the program has no such method", false, force, error));
    for (size_t i = 0; i < program->methods.count; i++)
        DHI_TRY(join_method(map, program->methods.items[i], force, error));
    for (size_t i = 0; i < program->warnings.count; i++)
        DHI_TRY(dhi_map_warn(map, error, "%s", program->warnings.items[i]));
    return DHM_OK;
}
