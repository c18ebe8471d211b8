#include "diff/timings.h"

#include "codec/unpack.h"

dhi_slot *dhi_pace_slot(dhi_table *paces, const char *method, dhm_unit unit) {
    const char *key = dhi_arena_printf(&paces->arena, "%d%s", (int)unit, method);
    return key ? dhi_table_put(paces, key, strlen(key), NULL) : NULL;
}

dhm_status dhi_noise_add(dhi_noise *sum, const dhi_noise *part, dhi_arena *arena,
                         dhm_error *error) {
    dhi_quantiles *ours = &sum->quantiles;
    const dhi_quantiles theirs = part->quantiles;
    if (!ours->count) {
        *ours = (dhi_quantiles){dhi_arena_alloc(arena, theirs.count, sizeof(double)), theirs.count};
        DHI_TRY(dhi_allocated(ours->items, error));
    }
    /* Rows of different methods differ in their counts of runs. */
    for (size_t i = 0; i < ours->count; i++)
        ours->items[i] += theirs.items[(2 * i + 1) * theirs.count / (2 * ours->count)];
    for (int stat = 0; stat < DHI_STATS; stat++)
        sum->stats[stat] += part->stats[stat];
    return DHM_OK;
}

static bool keep_members(dhi_arena *arena, const dhm_row *row, dhi_timing *timing) {
    dhm_member *members = dhi_arena_alloc(arena, row->member_count, sizeof *members);
    for (size_t i = 0; members && i < row->member_count; i++) {
        members[i] =
            (dhm_member){.handle = DHM_NO_HANDLE, .occurrence = row->members[i].occurrence};
        if (!dhi_arena_keep(arena, row->members[i].module, &members[i].module) ||
            !dhi_arena_keep(arena, row->members[i].op, &members[i].op))
            return false;
    }
    timing->members = members;
    timing->member_count = row->member_count;
    return members != NULL;
}

static bool keep_row(dhm_timings *timings, const dhi_row *whole, dhi_noise noise,
                     dhi_timing_vec *rows) {
    const dhm_row *row = &whole->row;
    dhi_arena *arena = &timings->arena;
    const dhm_attribution *what = row->what;
    dhi_timing timing = {.instruction = what->instruction,
                         .match = what->match,
                         .unit = what->unit,
                         .estimate = what->estimate,
                         .is_delegate_call = whole->is_delegate_call,
                         .noise = noise};
    timing.method = dhi_phase_title(arena, what->method ? what->method : "unknown", what->phase);
    return timing.method && dhi_arena_keep(arena, what->name, &timing.name) &&
           dhi_arena_keep(arena, what->module, &timing.module) &&
           dhi_arena_keep(arena, what->op, &timing.op) &&
           dhi_arena_keep(arena, what->frame ? what->frame->file : NULL, &timing.file) &&
           dhi_arena_keep(arena, what->source, &timing.source) &&
           dhi_arena_keep(arena, what->backend, &timing.backend) &&
           keep_members(arena, row, &timing) && dhi_vec_push(rows, timing);
}

static dhm_status copy_view(dhm_timings *timings, const dhm_view *view, dhm_error *error) {
    const dhi_trace *trace = &view->profile->trace;
    dhi_arena *arena = &timings->arena;
    dhi_view_noise noise;
    DHI_TRY(dhi_measure_noise(view, arena, &noise, error));
    timings->unit = view->profile->totals[0].unit;
    const char *name = trace->sources.count ? trace->sources.items[0] : "";
    DHI_TRY(dhi_allocated(dhi_arena_keep(arena, name, &timings->name), error));
    for (size_t i = 0; i < view->rows.count; i++)
        DHI_TRY(dhi_allocated(
            keep_row(timings, &view->rows.items[i], noise.rows[i], &timings->rows), error));
    for (size_t i = 0; i < noise.pace_count; i++) {
        dhi_pace pace = noise.paces[i];
        pace.method = dhi_phase_title(arena, pace.method, pace.phase);
        pace.phase = NULL;
        DHI_TRY(dhi_allocated(pace.method && dhi_vec_push(&timings->paces, pace), error));
    }
    for (size_t i = 0; i < trace->warnings.count; i++) {
        const char *warning = dhi_arena_text(arena, dhi_str_of(trace->warnings.items[i]));
        DHI_TRY(dhi_allocated(warning && dhi_vec_push(&timings->warnings, warning), error));
    }
    return DHM_OK;
}

static dhm_status copy_kernels(dhm_timings *timings, const dhm_profile *profile, dhm_error *error) {
    dhm_view *view;
    DHI_TRY(dhi_view_of_kind(profile, &dhi_kernels_of_ops, &view, error));
    dhi_view_noise noise;
    dhm_status status = dhi_measure_noise(view, &timings->arena, &noise, error);
    for (size_t i = 0; status == DHM_OK && i < view->rows.count; i++)
        status = dhi_allocated(
            keep_row(timings, &view->rows.items[i], noise.rows[i], &timings->kernels), error);
    dhm_view_free(view);
    return status;
}

/* With no map and no kernels' names, the rows by op are those by kernel already. */
static bool has_other_kernels(const dhm_view *view) {
    for (size_t i = 0; i < view->rows.count; i++) {
        const dhm_row *row = &view->rows.items[i].row;
        if (row->kernel_count != 1 || !dhi_same(row->kernels[0], row->what->name) ||
            row->member_count)
            return true;
    }
    return false;
}

/* Gives `made` to the caller where all went well, and otherwise frees it. */
static dhm_status hand_over(dhm_status status, dhm_timings *made, dhm_timings **timings) {
    if (status == DHM_OK)
        *timings = made;
    else
        dhm_timings_free(made);
    return status;
}

dhm_status dhm_timings_new(const dhm_profile *profile, dhm_timings **timings, dhm_error *error) {
    if (!profile || !timings)
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "the profile or the place for the timings is NULL");
    dhm_view *view;
    DHI_TRY(dhm_view_new(profile, DHM_VIEW(.by = DHM_BY_OP), &view, error));
    dhm_timings *made = calloc(1, sizeof *made);
    dhm_status status = made ? copy_view(made, view, error) : dhi_no_memory(error);
    bool needs_kernels = has_other_kernels(view);
    dhm_view_free(view);
    if (status == DHM_OK && needs_kernels)
        status = copy_kernels(made, profile, error);
    return hand_over(status, made, timings);
}

static dhm_status from_report(dhi_input *input, const dhm_profile_options *options,
                              dhm_timings **timings, dhm_error *error) {
    dhm_profile_options chosen;
    DHI_TRY(dhi_copy_options(&chosen, sizeof chosen, options, error));
    dhm_timings *made = calloc(1, sizeof *made);
    dhm_status status = made && dhi_arena_keep(&made->arena, input->name, &made->name)
                            ? dhi_read_report(input, chosen.method, made, error)
                            : dhi_no_memory(error);
    return hand_over(status, made, timings);
}

static dhm_status from_trace(dhi_input *input, const dhm_profile_options *options,
                             dhm_timings **timings, dhm_error *error) {
    dhm_profile *profile;
    DHI_TRY(dhi_profile_from_input(input, options, &profile, error));
    dhi_input_release(input, 0, input->size);
    dhm_status status = dhm_timings_new(profile, timings, error);
    dhm_profile_free(profile);
    return status;
}

/* The input is read once, since it may be a pipe, and is then closed. */
static dhm_status from_input(dhi_input *input, const dhm_profile_options *options,
                             dhm_timings **timings, dhm_error *error) {
    dhm_status status = dhi_input_unpack(input, error);
    if (status == DHM_OK)
        status = (dhi_is_report(input) ? from_report : from_trace)(input, options, timings, error);
    if (status != DHM_OK)
        dhi_error_in(error, status, input->name);
    dhi_input_close(input);
    return status;
}

dhm_status dhm_timings_read(const char *path, const dhm_profile_options *options,
                            dhm_timings **timings, dhm_error *error) {
    if (!path || !timings)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the path or the place for the timings is NULL");
    dhi_input input;
    DHI_TRY(dhi_input_open(&input, path, error));
    return from_input(&input, options, timings, error);
}

dhm_status dhm_timings_parse(const void *bytes, size_t size, const char *name,
                             const dhm_profile_options *options, dhm_timings **timings,
                             dhm_error *error) {
    if ((size && !bytes) || !timings)
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "the bytes or the place for the timings is NULL");
    dhi_input input = dhi_input_borrow(bytes, size, name ? name : "(memory)");
    return from_input(&input, options, timings, error);
}

void dhm_timings_free(dhm_timings *timings) {
    if (!timings)
        return;
    free(timings->paces.items);
    free(timings->rows.items);
    free(timings->kernels.items);
    free((void *)timings->warnings.items);
    dhi_arena_free(&timings->arena);
    free(timings);
}
