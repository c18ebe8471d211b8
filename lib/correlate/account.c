/* Self time, and the sums that every view must add up to. */
#include "correlate/wall.h"

#include "base/number.h"

/* The events that are shorter than their children. */
typedef struct misfits {
    size_t count;
    const dhi_site *example;
} misfits;

/* Leaves in each event's `self` the time of its children. */
static void sum_children(dhi_trace *trace, const dhi_run *run) {
    dhi_event *events = trace->events.items;
    const dhi_site *sites = trace->sites.items;
    for (size_t i = run->first, end = i + run->count; i < end; i++) {
        dhi_event *parent = events[i].parent == DHI_NONE ? NULL : &events[events[i].parent];
        if (parent && dhi_comparable(&sites[events[i].site], &sites[parent->site]))
            parent->self = dhi_add_capped(parent->self, events[i].duration);
    }
}

static void subtract_children(dhi_trace *trace, const dhi_run *run, misfits *outgrown) {
    for (size_t i = run->first, end = i + run->count; i < end; i++) {
        dhi_event *event = &trace->events.items[i];
        dhi_site *site = &trace->sites.items[event->site];
        uint64_t duration = event->duration;
        bool fits = event->self <= duration;
        if (!fits && !outgrown->count++)
            outgrown->example = site;
        uint64_t self = fits && dhi_is_timed(site->what.kind) ? duration - event->self : 0;
        event->self = self;
        site->event_count++;
        site->count += dhi_event_weight(trace, event);
        site->total = dhi_add_capped(site->total, duration);
        site->self = dhi_add_capped(site->self, self);
        dhi_prefetch_later_event(trace, i);
    }
}

/* A run goes through every step while its events are still in the processor's cache. */
static dhm_status account_for_runs(dhm_profile *profile, dhm_error *error) {
    dhi_trace *trace = &profile->trace;
    misfits outgrown = {0};
    dhi_sweeper sweeper = {.profile = profile, .error = error};
    dhm_status status = DHM_OK;
    for (size_t i = 0; status == DHM_OK && i < trace->runs.count; i++) {
        dhi_run *run = &trace->runs.items[i];
        sum_children(trace, run);
        status = dhi_measure_wall(&sweeper, run);
        subtract_children(trace, run, &outgrown);
    }
    dhi_sweeper_free(&sweeper);
    if (status != DHM_OK || !outgrown.example)
        return status;
    return dhi_trace_warn(
        trace, error,
        "%zu events, such as %.200s, are shorter than the events inside them, which overlap or "
        "run on another clock; their self time stops at zero, so the total exceeds the wall time",
        outgrown.count, outgrown.example->what.name);
}

static dhm_status sum_sites(dhi_trace *trace, dhm_totals totals[DHI_TIME_UNITS],
                            bool used[DHI_TIME_UNITS], dhm_error *error) {
    const dhi_site *first[DHI_TIME_UNITS] = {0};
    for (size_t i = 0; i < trace->sites.count; i++) {
        const dhi_site *site = &trace->sites.items[i];
        if (site->method >= DHI_LOADING || !dhi_is_timed(site->what.kind))
            continue;
        dhm_unit unit = site->what.unit;
        used[unit] = true;
        totals[unit].total = dhi_add_capped(totals[unit].total, site->self);
        totals[unit].accounted[site->what.match] =
            dhi_add_capped(totals[unit].accounted[site->what.match], site->self);
        first[unit] = first[unit] ? first[unit] : site;
        if (!dhi_comparable(site, first[unit]))
            DHI_TRY(dhi_trace_warn(
                trace, error,
                "the %s of the %s and %s clocks are added together; give each its rate with --clock-hz",
                dhm_unit_name(unit), trace->clocks.items[first[unit]->clock].name,
                trace->clocks.items[site->clock].name));
        if (site->what.estimate)
            DHI_TRY(dhi_trace_note(trace, error,
                                   "the times of %s are its own estimates, not measurements",
                                   site->what.backend ? site->what.backend : "a backend"));
    }
    return DHM_OK;
}

static dhm_status note_concurrency(dhm_profile *profile, dhm_error *error) {
    const dhm_totals *totals = &profile->totals[0];
    double ratio = totals->wall ? (double)totals->total / (double)totals->wall : 0;
    char text[DHI_NUMBER_SIZE];
    if (!profile->has_tracks || ratio < 1.005)
        return DHM_OK;
    return dhi_trace_note(&profile->trace, error,
                          "several tracks work at once, so the rows sum to %s times the wall time",
                          dhi_format_fixed(ratio, 2, text));
}

dhm_status dhi_account_time(dhm_profile *profile, dhm_error *error) {
    dhi_trace *trace = &profile->trace;
    for (size_t i = 0; i < trace->sites.count; i++)
        if (trace->sites.items[i].what.unit >= (dhm_unit)DHI_TIME_UNITS)
            trace->sites.items[i].what.kind = DHM_EVENT_COUNTER;
    dhm_totals totals[DHI_TIME_UNITS] = {
        {.unit = DHM_UNIT_NS}, {.unit = DHM_UNIT_CYCLES}, {.unit = DHM_UNIT_TICKS}};
    bool used[DHI_TIME_UNITS] = {0};
    DHI_TRY(account_for_runs(profile, error));
    for (size_t i = 0; i < profile->methods.count; i++)
        for (size_t unit = 0; unit < DHI_TIME_UNITS; unit++)
            totals[unit].wall =
                dhi_add_capped(totals[unit].wall, profile->methods.items[i]->wall[unit]);
    DHI_TRY(sum_sites(trace, totals, used, error));
    for (size_t unit = 0; unit < DHI_TIME_UNITS; unit++)
        if (used[unit])
            profile->totals[profile->unit_count++] = totals[unit];
    if (!profile->unit_count)
        profile->unit_count = 1;
    for (size_t i = 1; i < profile->unit_count; i++)
        DHI_TRY(dhi_trace_warn(
            trace, error,
            "some events count %s, and are kept apart from the %s; --clock-hz converts them",
            dhm_unit_name(profile->totals[i].unit), dhm_unit_name(profile->totals[0].unit)));
    return note_concurrency(profile, error);
}

uint64_t dhi_loading_time(const dhm_profile *profile, dhm_unit *unit) {
    uint64_t sums[DHI_TIME_UNITS] = {0};
    for (size_t i = 0; i < profile->trace.sites.count; i++) {
        const dhi_site *site = &profile->trace.sites.items[i];
        if (site->method == DHI_LOADING && dhi_is_timed(site->what.kind))
            sums[site->what.unit] = dhi_add_capped(sums[site->what.unit], site->self);
    }
    *unit = profile->totals[0].unit;
    for (int other = DHI_TIME_UNITS - 1; other >= 0; other--)
        *unit = sums[other] ? (dhm_unit)other : *unit;
    return sums[*unit];
}
