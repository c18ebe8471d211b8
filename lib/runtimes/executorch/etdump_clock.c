#include "runtimes/executorch/etdump.h"

/* A kernel that only a microcontroller or a DSP runs, or NULL. Their runners count cycles. */
static const char *find_embedded_kernel(const dhi_trace *trace) {
    static const char *const namespaces[] = {"cortex_m::", "cadence::"};
    for (size_t i = 0; i < trace->sites.count; i++)
        for (size_t j = 0; j < DHI_COUNT(namespaces); j++)
            if (dhi_str_starts(dhi_str_of(trace->sites.items[i].kernel), namespaces[j]))
                return trace->sites.items[i].kernel;
    return NULL;
}

static bool user_set_clock(const dhi_trace *trace) {
    for (size_t i = 0; i < trace->options.clock_count; i++)
        if (!trace->options.clocks[i].backend)
            return true;
    return false;
}

/* `sign` names what points to a microcontroller, and is NULL where nothing does. */
static dhm_status assume_cycles(dhi_trace *trace, const char *sign, dhm_error *error) {
    for (size_t i = 0; sign && !user_set_clock(trace) && i < trace->clocks.count; i++) {
        dhi_clock *clock = &trace->clocks.items[i];
        if (!clock->assumed || clock->unit != DHM_UNIT_NS)
            continue;
        clock->unit = DHM_UNIT_CYCLES;
        DHI_TRY(dhi_trace_warn(trace, error,
                               "the ticks are taken for cycles, since %.120s points to a "
                               "microcontroller; give --clock-hz, or --tick-unit if they are not",
                               sign));
    }
    return DHM_OK;
}

static dhm_status review_clock(dhi_trace *trace, const char *sign, dhm_error *error) {
    bool has_clock = trace->events.count == 0;
    for (size_t i = 0; !has_clock && i < trace->events.count; i++)
        has_clock = trace->events.items[i].duration != 0;
    if (has_clock)
        return assume_cycles(trace, sign, error);
    return dhi_trace_warn(trace, error,
                          "every event lasts 0, so the platform has no clock; implement "
                          "et_pal_current_ticks() for it");
}

dhm_status dhi_review_platform_clock(dhi_trace *trace, dhm_error *error) {
    return review_clock(trace, find_embedded_kernel(trace), error);
}

dhm_status dhi_review_microcontroller_clock(dhi_trace *trace, dhm_error *error) {
    return review_clock(trace, "a dump in a console's log", error);
}
