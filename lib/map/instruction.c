/* A method's instructions, kept in order of their index. */
#include "map/model.h"

#include <inttypes.h>

const char *const dhi_instruction_kind_names[] = {"kernel", "delegate", "jump",
                                                  "move",   "free",     NULL};
const char *const dhi_basis_names[] = {"stated", "inferred", "plumbing", NULL};

size_t dhi_instruction_position(const dhm_method *method, uint32_t index) {
    size_t low = 0;
    size_t high = method->instructions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (method->instructions.items[middle]->call.index < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

dhi_instruction *dhi_method_find(const dhm_method *method, uint32_t index) {
    size_t at = dhi_instruction_position(method, index);
    if (at == method->instructions.count || method->instructions.items[at]->call.index != index)
        return NULL;
    return method->instructions.items[at];
}

dhi_instruction *dhi_method_instruction(dhm_method *method, uint32_t index, bool *added) {
    dhi_instruction *found = dhi_method_find(method, index);
    if (added)
        *added = !found;
    if (found || !dhi_vec_reserve(&method->instructions, 1))
        return found;
    dhi_instruction *made = dhi_arena_alloc(&method->map->arena, 1, sizeof *made);
    if (!made)
        return NULL;
    made->call.index = index;
    size_t at = dhi_instruction_position(method, index);
    dhi_instruction **place = &method->instructions.items[at];
    memmove((void *)(place + 1), (void *)place,
            (method->instructions.count++ - at) * sizeof *place);
    *place = made;
    return made;
}

dhm_entries *dhi_instruction_entries(dhm_map *map, dhm_instruction *instruction) {
    if (!instruction->entries)
        instruction->entries = dhi_arena_alloc(&map->arena, 1, sizeof *instruction->entries);
    return instruction->entries;
}

/* Makes the instruction's handles these, and those of all its steps. */
static dhm_status unite_with_steps(dhm_map *map, dhm_instruction *instruction,
                                   const dhm_handle *handles, size_t count, dhm_error *error) {
    size_t room = count;
    for (size_t i = 0; i < instruction->step_count; i++)
        room += instruction->steps[i].handle_count;
    dhm_handle *all = dhi_arena_alloc(&map->arena, room, sizeof *all);
    DHI_TRY(dhi_allocated(all, error));
    for (size_t i = 0; i < count; i++)
        all[i] = handles[i];
    for (size_t i = 0; i < instruction->step_count; i++)
        for (size_t j = 0; j < instruction->steps[i].handle_count; j++)
            all[count++] = instruction->steps[i].handles[j];
    instruction->handles = all;
    instruction->handle_count = dhi_handles_normalise(all, count);
    return DHM_OK;
}

dhm_status dhi_instruction_unite_handles(dhm_map *map, dhm_instruction *instruction,
                                         dhm_error *error) {
    const dhm_entries *entries = instruction->entries;
    return unite_with_steps(map, instruction, entries ? entries->handles.items : NULL,
                            entries ? entries->handles.count : 0, error);
}

static bool keep_step(dhi_arena *arena, dhm_step *step) {
    step->reads = dhi_arena_copy(arena, step->reads, step->read_count, sizeof *step->reads);
    step->writes = dhi_arena_copy(arena, step->writes, step->write_count, sizeof *step->writes);
    return step->reads && step->writes && dhi_arena_keep(arena, step->type, &step->type) &&
           dhi_arena_keep(arena, step->name, &step->name) &&
           dhi_keep_strings(arena, step->traits, step->trait_count, &step->traits) &&
           dhi_handles_keep(arena, step->handles, step->handle_count, &step->handles,
                            &step->handle_count);
}

dhm_status dhi_instruction_set_steps(dhm_map *map, dhm_instruction *instruction,
                                     const dhm_step *steps, size_t count, dhm_error *error) {
    dhm_step *copy = dhi_arena_copy(&map->arena, steps, count, sizeof *steps);
    DHI_TRY(dhi_allocated(copy, error));
    for (size_t i = 0; i < count; i++)
        DHI_TRY(dhi_allocated(keep_step(&map->arena, &copy[i]), error));
    instruction->steps = copy;
    instruction->step_count = count;
    return DHM_OK;
}

/* Places a finished instruction, so that a failure leaves no half of one behind. */
static dhm_status place(dhm_map *map, const char *name, const dhm_instruction *call,
                        dhm_error *error) {
    const dhm_method *found = dhm_map_find_method(map, name);
    if (!found)
        return dhi_fail(error, DHM_ERROR_NOT_FOUND, "the map has no method %s", name);
    bool added;
    dhi_instruction *slot =
        dhi_method_instruction(map->methods.items[found->number], call->index, &added);
    DHI_TRY(dhi_allocated(slot, error));
    if (!added)
        return dhi_fail(error, DHM_ERROR_DUPLICATE, "method %s already has an instruction %" PRIu32,
                        name, call->index);
    slot->call = *call;
    return DHM_OK;
}

static dhm_status fill_delegate(dhm_map *map, dhm_instruction *call, const char *backend,
                                const dhm_builder *builder, dhm_error *error) {
    DHI_TRY(dhi_allocated(dhi_arena_keep(&map->arena, backend, &call->backend) &&
                              dhi_instruction_entries(map, call),
                          error));
    DHI_TRY(dhi_entries_copy(call->entries, dhm_builder_entries(builder), error));
    return dhi_instruction_unite_handles(map, call, error);
}

dhm_status dhm_map_add_delegate(dhm_map *map, const char *method, uint32_t index,
                                const char *backend, const dhm_builder *builder, dhm_error *error) {
    if (!map || !method || !backend || !builder)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the map, method, backend or builder is NULL");
    dhm_instruction call = {.index = index, .kind = DHM_INSTRUCTION_DELEGATE};
    dhm_status status = fill_delegate(map, &call, backend, builder, error);
    if (status == DHM_OK)
        status = place(map, method, &call, error);
    if (status != DHM_OK && call.entries)
        dhi_entries_free(call.entries);
    return status;
}

dhm_status dhm_map_add_kernel(dhm_map *map, const char *method, uint32_t index, const char *op,
                              dhm_handle handle, dhm_error *error) {
    if (!map || !method)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the map or the method's name is NULL");
    dhm_instruction call = {.index = index, .kind = DHM_INSTRUCTION_KERNEL};
    DHI_TRY(dhi_allocated(
        dhi_arena_keep(&map->arena, op, &call.op) &&
            dhi_handles_keep(&map->arena, &handle, 1, &call.handles, &call.handle_count),
        error));
    return place(map, method, &call, error);
}

static bool is_complete(const dhm_step *step) {
    for (size_t i = 0; i < step->trait_count; i++)
        if (!step->traits || !step->traits[i])
            return false;
    return step->type && (step->handles || !step->handle_count) &&
           (step->reads || !step->read_count) && (step->writes || !step->write_count);
}

/* Such a step would pass for overhead. */
static bool has_only_missing_handles(const dhm_step *step) {
    for (size_t i = 0; i < step->handle_count; i++)
        if (step->handles[i] != DHM_NO_HANDLE)
            return false;
    return step->handle_count > 0;
}

dhm_status dhm_map_add_steps(dhm_map *map, const char *method, uint32_t index,
                             const dhm_step *steps, size_t count, dhm_error *error) {
    if (!map || !method || (count && !steps))
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the map, the method or the steps are NULL");
    for (size_t i = 0; i < count; i++)
        if (!is_complete(&steps[i]))
            return dhi_fail(error, DHM_ERROR_ARGUMENT,
                            "step %zu has no type, or a list that is NULL", i);
    for (size_t i = 0; i < count; i++)
        if (has_only_missing_handles(&steps[i]))
            return dhi_fail(error, DHM_ERROR_NO_HANDLES,
                            "step %zu has only missing handles; assign them first", i);
    const dhm_method *owner = dhm_map_find_method(map, method);
    dhi_instruction *found = owner ? dhi_method_find(owner, index) : NULL;
    if (!found || found->call.kind != DHM_INSTRUCTION_DELEGATE)
        return dhi_fail(error, DHM_ERROR_NOT_FOUND,
                        "method %s has no delegate call at instruction %" PRIu32, method, index);
    if (found->call.step_count)
        return dhi_fail(error, DHM_ERROR_DUPLICATE,
                        "instruction %" PRIu32 " of method %s already has steps", index, method);
    /* A failure must leave the call as it was. */
    dhm_instruction changed = found->call;
    DHI_TRY(dhi_instruction_set_steps(map, &changed, steps, count, error));
    DHI_TRY(unite_with_steps(map, &changed, changed.handles, changed.handle_count, error));
    found->call = changed;
    return DHM_OK;
}

size_t dhm_method_instruction_count(const dhm_method *method) {
    return method ? method->instructions.count : 0;
}

const dhm_instruction *dhm_method_instruction(const dhm_method *method, size_t position) {
    return method && position < method->instructions.count
               ? &method->instructions.items[position]->call
               : NULL;
}

const dhm_instruction *dhm_method_find_instruction(const dhm_method *method, uint32_t index) {
    const dhi_instruction *found = method ? dhi_method_find(method, index) : NULL;
    return found ? &found->call : NULL;
}
