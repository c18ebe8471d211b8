#include "bytes/memory.h"

#include "base/number.h"

static dhm_status sum_sizes(dhi_method_memory *method, dhm_error *error) {
    dhm_method_memory *shown = &method->shown;
    const dhi_memory_plan *plan = method->plan;
    uint64_t all = 0;
    for (size_t i = 0; i < plan->arena_count; i++)
        shown->planned = dhi_add_capped(shown->planned, plan->arenas[i]);
    for (size_t i = 0; i < plan->tensors.count; i++) {
        const dhi_planned_tensor *tensor = &plan->tensors.items[i];
        all = dhi_add_capped(all, tensor->bytes);
        shown->state += tensor->role == DHI_TENSOR_STATE ? tensor->bytes : 0;
        shown->is_upper_bound |= tensor->is_bound;
    }
    if (all > INT64_MAX || shown->planned > INT64_MAX)
        return dhi_fail(error, DHM_ERROR_MALFORMED,
                        "corrupt: method %s plans more bytes than any memory has", plan->method);
    return DHM_OK;
}

/* A method with no instructions still holds its inputs and outputs, for one moment. */
static dhm_status find_peak(dhi_method_memory *method, dhi_arena *arena, dhm_error *error) {
    static const dhi_origin nowhere = {.instruction = -1};
    dhm_method_memory *shown = &method->shown;
    const dhi_memory_plan *plan = method->plan;
    size_t moments = plan->instructions.count ? plan->instructions.count : 1;
    uint64_t *live = dhi_arena_alloc(arena, moments + 1, sizeof *live);
    DHI_TRY(dhi_allocated(live, error));
    for (size_t i = 0; i < plan->tensors.count; i++) {
        live[plan->tensors.items[i].first] += plan->tensors.items[i].bytes;
        live[plan->tensors.items[i].last + 1] -= plan->tensors.items[i].bytes;
    }
    size_t peak = 0;
    for (size_t i = 1; i < moments; i++) {
        live[i] += live[i - 1];
        peak = live[i] > live[peak] ? i : peak;
    }
    shown->live = live;
    shown->peak_live = live[peak];
    dhm_memory_place *place = NULL;
    DHI_TRY(
        dhi_describe_place(plan->instructions.count ? &plan->instructions.items[peak] : &nowhere,
                           arena, &place, error));
    shown->peak = place;
    return DHM_OK;
}

static dhm_status add_method(dhm_memory *memory, const dhi_memory_plan *plan,
                             const dhi_selection *selection, size_t top, dhm_error *error) {
    dhi_method_memory method = {.shown = {.method = plan->method,
                                          .arenas = plan->arenas,
                                          .arena_count = plan->arena_count,
                                          .instruction_count = plan->instructions.count},
                                .plan = plan};
    DHI_TRY(dhi_error_in(error, sum_sizes(&method, error), memory->program));
    DHI_TRY(find_peak(&method, &memory->plans.arena, error));
    DHI_TRY(dhi_list_live_tensors(&method, selection, top, &memory->plans.arena, error));
    return dhi_allocated(dhi_vec_push(&memory->methods, method), error);
}

static void add_notes(dhm_memory *memory) {
    static const char *const notes[DHI_MEMORY_NOTES] = {
        "a delegate's own workspace and packed weights are in no file, and are not counted",
        "some shapes are dynamic, so the sizes are upper bounds",
        "inputs, outputs or tensors that were not planned take memory outside the arenas, and are "
        "not counted",
        "branches are taken in the program's order, so a tensor that a later branch needs counts "
        "during the earlier one too",
        "with no source graph, tensors have no module or line; give the program's record or "
        "sidecar with --map"};
    bool applies[DHI_MEMORY_NOTES] = {[4] = !dhi_map_has_sources(memory->plans.map)};
    for (size_t i = 0; i < memory->methods.count; i++) {
        const dhi_method_memory *method = &memory->methods.items[i];
        applies[0] |= method->plan->has_delegates;
        applies[1] |= method->shown.is_upper_bound;
        applies[2] |= method->plan->has_unplanned;
        applies[3] |= method->plan->has_jumps;
    }
    for (size_t i = 0, count = 0; i < DHI_MEMORY_NOTES; i++)
        if (applies[i])
            memory->notes[count++] = notes[i];
}

static dhm_status add_methods(dhm_memory *memory, const dhm_memory_options *options,
                              const dhi_selection *selection, dhm_error *error) {
    char names[512] = "";
    for (size_t i = 0; i < memory->plans.methods.count; i++) {
        const dhi_memory_plan *plan = &memory->plans.methods.items[i];
        dhi_append(names, sizeof names, ", ", "%s", plan->method);
        if (!options->method || dhi_same(options->method, plan->method))
            DHI_TRY(add_method(memory, plan, selection, options->top, error));
    }
    if (options->method && !memory->methods.count)
        return dhi_fail(error, DHM_ERROR_NOT_FOUND, "%s has no method %.200s, only: %s",
                        memory->program, options->method, names);
    add_notes(memory);
    return DHM_OK;
}

static bool has_plans(const dhi_importer *importer) {
    return importer->read_plans != NULL;
}

static dhm_status read_plans(dhm_memory *memory, const dhm_memory_options *options,
                             dhi_input *input, dhm_error *error) {
    const dhi_importer *importer = NULL;
    dhi_program program = {options->program, options->program_bytes, options->program_size,
                           options->map};
    DHI_TRY(dhi_program_open(program, input, &importer, error));
    if (!importer || !has_plans(importer))
        return dhi_program_refuse(input, has_plans, "planned memory", error);
    memory->plans.map = options->map;
    memory->program = dhi_arena_text(&memory->plans.arena, dhi_str_of(dhi_base_name(input->name)));
    DHI_TRY(dhi_allocated(memory->program, error));
    return importer->read_plans(input, &memory->plans, error);
}

dhm_status dhm_memory_read(const dhm_memory_options *options, dhm_memory **memory,
                           dhm_error *error) {
    dhm_memory_options given;
    DHI_TRY(dhi_copy_options(&given, sizeof given, options, error));
    if (!memory)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the place for the memory is NULL");
    dhm_memory *made = calloc(1, sizeof *made);
    DHI_TRY(dhi_allocated(made, error));
    dhi_input input = {0};
    dhi_selection selection;
    dhm_status status = dhi_selection_read(&selection, given.selection, error);
    if (status == DHM_OK)
        status = read_plans(made, &given, &input, error);
    if (status == DHM_OK)
        status = add_methods(made, &given, &selection, error);
    dhi_selection_free(&selection);
    dhi_input_close(&input);
    if (status == DHM_OK)
        *memory = made;
    else
        dhm_memory_free(made);
    return status;
}

void dhm_memory_free(dhm_memory *memory) {
    if (!memory)
        return;
    for (size_t i = 0; i < memory->plans.methods.count; i++) {
        free(memory->plans.methods.items[i].tensors.items);
        free(memory->plans.methods.items[i].instructions.items);
    }
    free(memory->plans.methods.items);
    free(memory->methods.items);
    dhi_arena_free(&memory->plans.arena);
    free(memory);
}

const dhm_method_memory *dhm_memory_method(const dhm_memory *memory, size_t position) {
    return memory && position < memory->methods.count ? &memory->methods.items[position].shown
                                                      : NULL;
}
