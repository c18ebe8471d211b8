/* Applies the user's units and rates, and converts what can be converted to nanoseconds. */
#include "correlate/profile.h"

#include "base/number.h"

#include <math.h>

static const struct named_unit {
    const char *name;
    dhm_unit unit;
    double hz;
} named_units[] = {{"ns", DHM_UNIT_NS, 0},         {"us", DHM_UNIT_TICKS, 1e6},
                   {"ms", DHM_UNIT_TICKS, 1e3},    {"s", DHM_UNIT_TICKS, 1},
                   {"cycles", DHM_UNIT_CYCLES, 0}, {"ticks", DHM_UNIT_TICKS, 0}};

static const struct named_unit *unit_named(const char *name) {
    for (size_t i = 0; i < DHI_COUNT(named_units); i++)
        if (dhi_same(named_units[i].name, name))
            return &named_units[i];
    return NULL;
}

dhm_status dhi_check_clock_options(const dhm_profile_options *options, dhm_error *error) {
    if (options->clock_count && !options->clocks)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "`clocks` is NULL");
    for (size_t i = 0; i < options->clock_count; i++) {
        const dhm_clock_option *option = &options->clocks[i];
        if (option->unit && !unit_named(option->unit))
            return dhi_fail(error, DHM_ERROR_ARGUMENT,
                            "%s is no tick unit; use ns, us, ms, s, cycles or ticks", option->unit);
        if (!isfinite(option->hz) || option->hz < 0)
            return dhi_fail(error, DHM_ERROR_ARGUMENT,
                            "a clock's rate must be a positive number of hertz");
    }
    return DHM_OK;
}

static bool lacks_rate(const dhi_clock *clock) {
    return (clock->unit == DHM_UNIT_CYCLES || clock->unit == DHM_UNIT_TICKS) && clock->hz == 0;
}

/* "toy" will do for "ToyBackend". */
static bool is_called(const char *backend, const char *name) {
    dhi_str text = dhi_str_of(backend);
    return dhi_str_is_nocase(text, name) ||
           (dhi_str_strip_suffix(&text, "Backend") && dhi_str_is_nocase(text, name));
}

/* Whether the option speaks of this site: the one for its backend if `own`, else the general one.
 */
static bool concerns(const dhm_clock_option *option, const dhi_site *site, bool own) {
    if (!own)
        return !option->backend;
    return option->backend && site->role == DHI_ROLE_WORK && site->what.backend &&
           is_called(site->what.backend, option->backend);
}

static dhm_clock_option option_for(const dhi_trace *trace, const dhi_site *site, bool own) {
    dhm_clock_option merged = {0};
    for (size_t i = 0; i < trace->options.clock_count; i++) {
        const dhm_clock_option *option = &trace->options.clocks[i];
        if (concerns(option, site, own)) {
            merged.unit = option->unit ? option->unit : merged.unit;
            merged.hz = option->hz > 0 ? option->hz : merged.hz;
        }
    }
    return merged;
}

static void set_unit(dhi_clock *clock, const char *name) {
    const struct named_unit *named = unit_named(name);
    if (!named)
        return;
    clock->unit = named->unit;
    clock->hz = named->hz;
    clock->assumed = false;
}

/* A rate with no unit says that numbers we took for nanoseconds are ticks. */
static void set_rate(dhi_clock *clock, double hz, bool overrides_guess) {
    if (hz > 0 && (lacks_rate(clock) || (clock->assumed && overrides_guess))) {
        clock->unit = DHM_UNIT_TICKS;
        clock->hz = hz;
        clock->assumed = false;
    }
}

/* The site's clock under all the options but the general rate. */
static dhi_clock clock_of(const dhi_trace *trace, const dhi_site *site) {
    dhi_clock clock = trace->clocks.items[site->clock];
    if (site->what.kind == DHM_EVENT_COUNTER || clock.unit > DHM_UNIT_TICKS)
        return clock;
    dhm_clock_option own = option_for(trace, site, true);
    /* A backend's summaries may each state a unit, which one option cannot be meant to replace. */
    bool is_stated = site->what.kind == DHM_EVENT_SUMMARY && !clock.assumed &&
                     (clock.unit != DHM_UNIT_TICKS || clock.hz > 0);
    set_unit(&clock, own.unit && !is_stated ? own.unit
                     : clock.assumed        ? option_for(trace, site, false).unit
                                            : NULL);
    set_rate(&clock, own.hz, true);
    return clock;
}

/* A double holds 53 of the 64 bits, so fma recovers what the first quotient left over. */
static uint64_t to_ns(uint64_t ticks, double hz) {
    uint64_t low = ticks % 2048;
    double high = (double)(ticks - low);
    double product = high * 1e9;
    double ns = floor(product / hz);
    double rest = fma(-ns, hz, product) + fma(high, 1e9, -product) + (double)low * 1e9;
    double step = floor(rest / hz + 0.5);
    if (!(ns < 0x1p64 && ns + step < 0x1p64))
        return UINT64_MAX;
    return step < 0 ? (uint64_t)ns - (uint64_t)-step : (uint64_t)ns + (uint64_t)step;
}

static void convert_events(dhi_trace *trace, const double *rates) {
    for (size_t i = 0; i < trace->events.count; i++) {
        dhi_event *event = &trace->events.items[i];
        if (rates[event->site] == 0)
            continue;
        double hz = rates[event->site];
        uint64_t start = to_ns(event->start, hz);
        uint64_t end = to_ns(dhi_add_capped(event->start, event->duration), hz);
        /* Rounding both ends, and not the duration, keeps children inside their parents. */
        bool by_ends =
            trace->sites.items[event->site].what.kind == DHM_EVENT_SPAN && end < UINT64_MAX;
        event->duration = by_ends ? end - start : to_ns(event->duration, hz);
        event->start = start;
    }
}

static dhm_status warn_of_idle_options(dhi_trace *trace, dhm_error *error) {
    for (size_t i = 0; i < trace->options.clock_count; i++) {
        const dhm_clock_option *option = &trace->options.clocks[i];
        bool used = !option->backend;
        for (size_t j = 0; !used && j < trace->sites.count; j++)
            used = concerns(option, &trace->sites.items[j], true);
        if (!used)
            DHI_TRY(dhi_trace_warn(
                trace, error,
                "no event is of a backend called %s, so its clock option does nothing",
                option->backend));
    }
    return DHM_OK;
}

dhm_status dhi_convert_clocks(dhi_trace *trace, dhm_error *error) {
    double *rates = dhi_calloc(trace->sites.count, sizeof *rates);
    DHI_TRY(dhi_allocated(rates, error));
    /* The general rate is for the clocks that lack one. Only where none does is it the platform's.
     */
    bool any_lacks_rate = false;
    for (size_t i = 0; i < trace->sites.count; i++) {
        const dhi_site *site = &trace->sites.items[i];
        dhi_clock clock = clock_of(trace, site);
        any_lacks_rate |=
            site->method != DHI_NONE && dhi_is_timed(site->what.kind) && lacks_rate(&clock);
    }
    bool converts = false;
    for (size_t i = 0; i < trace->sites.count; i++) {
        dhi_site *site = &trace->sites.items[i];
        dhi_clock clock = clock_of(trace, site);
        if (site->what.kind != DHM_EVENT_COUNTER && clock.unit <= DHM_UNIT_TICKS)
            set_rate(&clock, option_for(trace, site, false).hz, !any_lacks_rate);
        rates[i] = clock.unit == DHM_UNIT_NS ? 0 : clock.hz;
        site->what.unit = rates[i] > 0 ? DHM_UNIT_NS : clock.unit;
        converts |= rates[i] > 0;
    }
    if (converts)
        convert_events(trace, rates);
    free(rates);
    return warn_of_idle_options(trace, error);
}
