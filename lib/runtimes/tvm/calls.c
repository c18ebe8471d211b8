/* The calls of a profiling report, as events. They have durations but no starts. */
#include "runtimes/tvm/tvm.h"

uint32_t dhi_tvm_add_run(dhi_trace *trace) {
    return dhi_trace_add_run(trace, (dhi_run){.nesting = DHI_NEST_GIVEN});
}

static uint32_t site_of(dhi_trace *trace, const dhi_tvm_call *call) {
    uint32_t clock = dhi_trace_clock(trace, (dhi_clock){.name = "TVM", .unit = DHM_UNIT_NS});
    dhi_site_key key = dhi_site_named(call->name, DHM_ID_STRING, clock);
    if (call->device.size) {
        key.track = dhi_trace_track(trace, call->device);
        if (key.track == DHI_NONE)
            return DHI_NONE;
    }
    bool added;
    uint32_t number = dhi_trace_site(trace, &key, &added);
    if (number == DHI_NONE)
        return DHI_NONE;
    dhi_site *site = &trace->sites.items[number];
    site->handler = DHI_TVM;
    if (added || call->count > 1)
        site->what.kind = call->count > 1 ? DHM_EVENT_AGGREGATE : DHM_EVENT_DURATION;
    return number;
}

void dhi_tvm_add_call(dhi_trace *trace, dhi_cursor *cursor, uint32_t run,
                      const dhi_tvm_call *call) {
    dhi_event *event = dhi_trace_add_event(trace, cursor, run, site_of(trace, call), 0, call->ns);
    if (event)
        dhi_trace_annotate(trace, cursor, event, call->count, (dhi_str){0});
}
