#include "correlate/profile.h"

#include "trace/reader.h"
#include "trace/recorder/stream.h"

static dhm_status start(const dhm_profile_options *options, dhm_profile **profile,
                        dhm_error *error) {
    *profile = calloc(1, sizeof **profile);
    if (!*profile)
        return dhi_no_memory(error);
    dhi_trace *trace = &(*profile)->trace;
    DHI_TRY(dhi_copy_options(&trace->options, sizeof trace->options, options, error));
    DHI_TRY(dhi_check_clock_options(&trace->options, error));
    const dhm_map *map = (*profile)->map = trace->options.map;
    for (size_t i = 0; map && i < map->warnings.count; i++)
        DHI_TRY(dhi_trace_warn(trace, error, "%s", map->warnings.items[i]));
    return map && map->note ? dhi_trace_note(trace, error, "%s", map->note) : DHM_OK;
}

static dhm_status correlate(dhm_profile *profile, dhm_error *error) {
    profile->map = profile->map ? profile->map : profile->trace.own_map;
    DHI_TRY(dhi_recorder_join_threads(&profile->trace, error));
    DHI_TRY(dhi_trace_group_runs(&profile->trace, error));
    DHI_TRY(dhi_choose_methods(profile, error));
    DHI_TRY(dhi_attribute_sites(profile, error));
    DHI_TRY(dhi_verify_claims(profile, error));
    if (profile->trace.review_clocks)
        DHI_TRY(profile->trace.review_clocks(&profile->trace, error));
    DHI_TRY(dhi_nest_events(&profile->trace, error));
    DHI_TRY(dhi_convert_clocks(&profile->trace, error));
    DHI_TRY(dhi_account_time(profile, error));
    DHI_TRY(dhi_describe_sites(profile, error));
    return dhi_advise_on_files(profile, error);
}

static dhm_status finish(dhm_profile *made, dhm_status status, dhm_profile **profile,
                         dhm_error *error) {
    if (status == DHM_OK)
        status = correlate(made, error);
    if (status == DHM_OK)
        *profile = made;
    else
        dhm_profile_free(made);
    return status;
}

dhm_status dhm_profile_read(const char *const *paths, size_t path_count,
                            const dhm_profile_options *options, dhm_profile **profile,
                            dhm_error *error) {
    if (!paths || !path_count || !profile)
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "no trace, or no place for the profile, was given");
    dhm_profile *made;
    dhm_status status = start(options, &made, error);
    for (size_t i = 0; i < path_count && status == DHM_OK; i++) {
        dhi_input input;
        status = dhi_input_open(&input, paths[i], error);
        if (status == DHM_OK)
            status = dhi_trace_read(&made->trace, &input, error);
        dhi_input_close(&input);
    }
    return finish(made, status, profile, error);
}

dhm_status dhm_profile_parse(const void *bytes, size_t size, const char *name,
                             const dhm_profile_options *options, dhm_profile **profile,
                             dhm_error *error) {
    if ((!bytes && size) || !profile)
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "the bytes or the place for the profile is NULL");
    dhm_profile *made;
    dhi_input input = dhi_input_borrow(bytes, size, name ? name : "the trace");
    dhm_status status = start(options, &made, error);
    if (status == DHM_OK)
        status = dhi_trace_read(&made->trace, &input, error);
    dhi_input_close(&input);
    return finish(made, status, profile, error);
}

void dhm_profile_free(dhm_profile *profile) {
    if (!profile)
        return;
    for (size_t i = 0; i < profile->methods.count; i++) {
        dhi_holders_free(&profile->methods.items[i]->holders);
        dhi_fitter_free(&profile->methods.items[i]->fitter);
        dhi_index_free(&profile->methods.items[i]->index);
    }
    free(profile->methods.items);
    free(profile->ran.items);
    dhi_trace_free(&profile->trace);
    free(profile);
}

dhm_status dhi_scope_prepare(dhi_scope *scope, dhm_error *error) {
    if (!scope->method || scope->index.method)
        return DHM_OK;
    DHI_TRY(dhi_index_build(&scope->index, scope->method, error));
    return dhi_fitter_build(&scope->fitter, &scope->index, error);
}

const char *dhm_profile_warning(const dhm_profile *profile, size_t position) {
    return profile && position < profile->trace.warnings.count
               ? profile->trace.warnings.items[position]
               : NULL;
}

const char *dhm_profile_note(const dhm_profile *profile, size_t position) {
    return profile && position < profile->trace.notes.count ? profile->trace.notes.items[position]
                                                            : NULL;
}

const char *dhm_profile_phase(const dhm_profile *profile, size_t position) {
    return profile && position < profile->ran.count
               ? profile->methods.items[profile->ran.items[position]]->phase
               : NULL;
}

const char *dhi_phase_title(dhi_arena *arena, const char *method, const char *phase) {
    return method && phase ? dhi_arena_printf(arena, "%s (%s)", phase, method)
                           : dhi_arena_text(arena, dhi_str_of(phase ? phase : method));
}

const char *dhm_profile_method(const dhm_profile *profile, size_t position, size_t *runs) {
    if (!profile || position >= profile->ran.count)
        return NULL;
    const dhi_scope *scope = profile->methods.items[profile->ran.items[position]];
    if (runs)
        *runs = scope->runs;
    return scope->name ? scope->name : "unknown";
}

const char *dhi_title_among_others(const dhm_profile *profile, uint32_t method) {
    const dhi_scope *scope = dhi_scope_of(profile, method);
    return scope && profile->ran.count > 1 ? scope->title : NULL;
}

bool dhi_has_phases(const dhm_profile *profile) {
    for (size_t i = 0; i < profile->ran.count; i++)
        if (dhm_profile_phase(profile, i))
            return true;
    return false;
}

size_t dhi_all_runs(const dhm_profile *profile) {
    size_t all = 0;
    for (size_t i = 0; i < profile->ran.count; i++)
        all += profile->methods.items[profile->ran.items[i]]->runs;
    return all;
}

const dhm_totals *dhm_profile_totals(const dhm_profile *profile, size_t position) {
    return profile && position < profile->unit_count ? &profile->totals[position] : NULL;
}

size_t dhm_profile_event_count(const dhm_profile *profile) {
    return profile ? profile->trace.events.count : 0;
}

bool dhm_profile_event(const dhm_profile *profile, size_t position, dhm_event *event) {
    const dhi_trace *trace = &profile->trace;
    if (position >= trace->events.count)
        return false;
    const dhi_event *raw = &trace->events.items[position];
    const dhi_run *run = &trace->runs.items[raw->run];
    dhi_str metadata = dhi_event_metadata(trace, raw);
    dhm_event whole = {.size = event->size,
                       .site = &trace->sites.items[raw->site].what,
                       .run = run->loading ? -1 : (int64_t)run->number,
                       .parent = raw->parent == DHI_NONE ? -1 : (int64_t)raw->parent,
                       .start = raw->start,
                       .duration = raw->duration,
                       .self = raw->self,
                       .weight = dhi_event_weight(trace, raw),
                       .metadata = metadata.data,
                       .metadata_size = metadata.size};
    memcpy(event, &whole, event->size < sizeof whole ? event->size : sizeof whole);
    return true;
}

const char *dhm_match_name(dhm_match match) {
    static const char *const names[] = {"exact", "inferred", "partition", "overhead", "unknown"};
    return (size_t)match < DHI_COUNT(names) ? names[match] : NULL;
}

const char *dhm_unit_name(dhm_unit unit) {
    static const char *const names[] = {"ns", "cycles", "ticks", "bytes", "count"};
    return (size_t)unit < DHI_COUNT(names) ? names[unit] : NULL;
}

const char *dhm_event_kind_name(dhm_event_kind kind) {
    static const char *const names[] = {"span", "duration", "aggregate", "summary", "counter"};
    return (size_t)kind < DHI_COUNT(names) ? names[kind] : NULL;
}
