/* Joins a record, which knows the source, with its program, which knows the instructions. */
#include "import/control_flow.h"
#include "import/fit.h"
#include "import/importer.h"
#include "import/lowered.h"

#include <inttypes.h>
#include <stdio.h>

static bool instructions_agree(const dhi_fitter *fitter, const dhm_method *compiled,
                               char why[DHI_WHY_SIZE]) {
    for (size_t i = 0; i < compiled->instructions.count; i++) {
        const dhm_instruction *actual = &compiled->instructions.items[i].call;
        dhi_call call = {actual->index, actual->kind, actual->op, actual->backend};
        if (!dhi_call_fits(fitter, &call, why))
            return false;
    }
    const dhm_method *method = fitter->index->method;
    for (size_t i = 0; i < method->instructions.count; i++) {
        uint32_t index = method->instructions.items[i].call.index;
        if (!dhi_method_find(compiled, index)) {
            (void)snprintf(why, DHI_WHY_SIZE,
                           "the map has an instruction %" PRIu32 ", but the program has only %zu",
                           index, compiled->instructions.count);
            return false;
        }
    }
    return true;
}

/* Leaves `why` empty where the two agree. */
static dhm_status compare(const dhm_method *method, const dhm_method *compiled,
                          char why[DHI_WHY_SIZE], dhm_error *error) {
    if (!compiled) {
        (void)snprintf(why, DHI_WHY_SIZE, "the program has no such method");
        return DHM_OK;
    }
    dhi_index index;
    dhi_fitter fitter = {0};
    dhm_status status = dhi_index_build(&index, method, error);
    if (status == DHM_OK)
        status = dhi_fitter_build(&fitter, &index, error);
    if (status == DHM_OK)
        instructions_agree(&fitter, compiled, why);
    dhi_fitter_free(&fitter);
    dhi_index_free(&index);
    return status;
}

static dhm_status check_method(dhm_map *map, const dhm_method *method, const dhm_map *program,
                               bool force, dhm_error *error) {
    char why[DHI_WHY_SIZE] = "";
    DHI_TRY(compare(method, dhm_map_find_method(program, method->name), why, error));
    if (!why[0])
        return DHM_OK;
    if (force)
        return dhi_map_warn(map, error, "%s does not describe %s: in method %s, %s",
                            dhi_map_label(map), dhi_map_label(program), method->name, why);
    dhi_error_set(error, DHM_ERROR_MISMATCH,
                  "%s does not describe this program: in method %s, %s; --force overrides",
                  dhi_map_label(map), method->name, why);
    return dhi_error_in(error, DHM_ERROR_MISMATCH, program->file);
}

bool dhi_merge_indices(dhm_method *method, const uint32_t *indices, size_t count) {
    size_t absent = 0;
    for (size_t i = 0; i < count; i++)
        absent += !dhi_method_find(method, indices[i]);
    if (!dhi_vec_reserve(&method->instructions, absent))
        return false;
    dhi_instruction *items = method->instructions.items;
    size_t unmoved = method->instructions.count;
    size_t end = method->instructions.count += absent;
    for (size_t i = count; end > unmoved && i-- > 0;) {
        while (unmoved && items[unmoved - 1].call.index > indices[i])
            items[--end] = items[--unmoved];
        if (!unmoved || items[unmoved - 1].call.index != indices[i])
            items[--end] = (dhi_instruction){.call.index = indices[i]};
    }
    return true;
}

static bool make_room(dhm_method *method, const dhm_method *compiled) {
    size_t count = compiled->instructions.count;
    uint32_t *indices = dhi_calloc(count, sizeof *indices);
    for (size_t i = 0; indices && i < count; i++)
        indices[i] = compiled->instructions.items[i].call.index;
    bool made = indices && dhi_merge_indices(method, indices, count);
    free(indices);
    return made;
}

static dhm_status merge_instruction(dhm_method *method, const dhm_instruction *actual,
                                    dhm_error *error) {
    dhi_arena *arena = &method->map->arena;
    dhm_instruction *call = &dhi_method_find(method, actual->index)->call;
    call->kind = actual->kind;
    call->target = actual->target;
    if (!dhi_arena_keep(arena, actual->op, &call->op) ||
        !dhi_arena_keep(arena, actual->kernel_key, &call->kernel_key) ||
        !dhi_arena_keep(arena, actual->backend, &call->backend))
        return dhi_no_memory(error);
    if (!actual->step_count && actual->kind == DHM_INSTRUCTION_DELEGATE)
        return DHM_OK; /* steps that the source brought are kept */
    return dhi_instruction_set_steps(method->map, call, actual->steps, actual->step_count, error);
}

static dhm_status merge_method(dhm_map *map, const dhm_method *compiled, dhm_error *error) {
    dhm_method *method = dhi_map_method(map, dhi_str_of(compiled->name));
    if (!method || !make_room(method, compiled))
        return dhi_no_memory(error);
    for (size_t i = 0; i < compiled->instructions.count; i++)
        DHI_TRY(merge_instruction(method, &compiled->instructions.items[i].call, error));
    DHI_TRY(dhi_lowered_renumber_steps(method, compiled, error));
    bool lacks_bodies = method->listing == DHI_LISTS_TOP_LEVEL;
    method->listing = DHI_LISTS_ALL;
    return lacks_bodies ? dhi_infer_control_flow(method, error) : DHM_OK;
}

dhm_status dhi_merge_program(dhm_map *map, const dhm_map *program, bool force, dhm_error *error) {
    for (size_t i = 0; i < map->methods.count; i++)
        DHI_TRY(check_method(map, map->methods.items[i], program, force, error));
    for (size_t i = 0; i < program->methods.count; i++)
        DHI_TRY(merge_method(map, program->methods.items[i], error));
    for (size_t i = 0; i < program->warnings.count; i++)
        DHI_TRY(dhi_map_warn(map, error, "%s", program->warnings.items[i]));
    return DHM_OK;
}
