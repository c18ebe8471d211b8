/* Self time, and the sums that every view must add up to. */
#include "correlate/wall.h"

#include "base/number.h"
#include "trace/parallel.h"

typedef struct site_sums {
    uint64_t count, total, self;
} site_sums;

/* What one thread finds in its half of the runs. */
typedef struct half {
    dhm_profile *profile;
    size_t first_run, end_run;
    site_sums *by_site;
    size_t outgrown; /* events that are shorter than their children */
    const dhi_site *example;
    bool has_tracks;
    dhm_status status; /* only memory can fail */
} half;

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

static void subtract_children(half *own, const dhi_run *run) {
    const dhi_trace *trace = &own->profile->trace;
    for (size_t i = run->first, end = i + run->count; i < end; i++) {
        dhi_event *event = &trace->events.items[i];
        const dhi_site *site = &trace->sites.items[event->site];
        site_sums *sum = &own->by_site[event->site];
        uint64_t duration = event->duration;
        bool fits = event->self <= duration;
        if (!fits && !own->outgrown++)
            own->example = site;
        uint64_t self = fits && dhi_is_timed(site->what.kind) ? duration - event->self : 0;
        event->self = self;
        sum->count += dhi_event_weight(trace, event);
        sum->total = dhi_add_capped(sum->total, duration);
        sum->self = dhi_add_capped(sum->self, self);
        dhi_prefetch_later_event(trace, i);
    }
}

/* A run goes through every step while its events are still in the processor's cache. */
static void *account_for_half(void *argument) {
    half *own = argument;
    dhi_trace *trace = &own->profile->trace;
    dhi_sweeper sweeper = {.trace = trace};
    for (size_t i = own->first_run; own->status == DHM_OK && i < own->end_run; i++) {
        dhi_run *run = &trace->runs.items[i];
        sum_children(trace, run);
        if (dhi_scope_of(own->profile, run->method))
            own->status = dhi_measure_wall(&sweeper, run);
        subtract_children(own, run);
    }
    own->has_tracks = sweeper.has_tracks;
    dhi_sweeper_free(&sweeper);
    return NULL;
}

static void take_over(const half *own) {
    dhm_profile *profile = own->profile;
    profile->has_tracks |= own->has_tracks;
    for (size_t i = 0; i < profile->trace.sites.count; i++) {
        dhi_site *site = &profile->trace.sites.items[i];
        site->count += own->by_site[i].count;
        site->total = dhi_add_capped(site->total, own->by_site[i].total);
        site->self = dhi_add_capped(site->self, own->by_site[i].self);
    }
    for (size_t i = own->first_run; i < own->end_run; i++) {
        const dhi_run *run = &profile->trace.runs.items[i];
        dhi_scope *scope = dhi_scope_of(profile, run->method);
        for (size_t unit = 0; scope && unit < DHI_TIME_UNITS; unit++) {
            scope->wall[unit] = dhi_add_capped(scope->wall[unit], run->wall[unit]);
            scope->has_unit[unit] |= run->has_unit[unit];
        }
    }
}

static dhm_status account_for_runs(dhm_profile *profile, dhm_error *error) {
    dhi_trace *trace = &profile->trace;
    site_sums *by_site = dhi_calloc(trace->sites.count, 2 * sizeof *by_site);
    DHI_TRY(dhi_allocated(by_site, error));
    half first = {profile, 0, dhi_middle_run(trace), by_site};
    half second = {profile, first.end_run, trace->runs.count, by_site + trace->sites.count};
    dhi_do_halves(trace, account_for_half, &first, &second);
    take_over(&first);
    take_over(&second);
    free(by_site);
    DHI_TRY(dhi_allocated(first.status == DHM_OK && second.status == DHM_OK, error));
    const dhi_site *example = first.example ? first.example : second.example;
    if (!example)
        return DHM_OK;
    return dhi_trace_warn(
        trace, error,
        "%zu events, such as %.200s, are shorter than the events inside them, which overlap or "
        "run on another clock; their self time stops at zero, so the total exceeds the wall time",
        first.outgrown + second.outgrown, example->what.name);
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
