/* A finished profile's accessors. */
#include "correlate/profile.h"

void dhm_profile_free(dhm_profile *profile) {
    if (!profile)
        return;
    for (size_t i = 0; i < profile->methods.count; i++) {
        dhi_id_index_free(&profile->methods.items[i]->ids);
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
