/* The Chrome trace of TVM's debug executor, which only its shape gives away. */
#include "trace/chrome/dialect.h"
#include "runtimes/tvm/tvm.h"

/* The debug executor lays one pair a node end to end from zero, on one thread. Older releases
 * call their functions "fused_…", as anyone might, so there the graph's input must come first too,
 * and take no time. */
static bool is_tvm_trace(const dhi_chrome *reading) {
    const dhi_trace *trace = reading->trace;
    if (!reading->displays_ns || reading->any_complete || reading->any_identifier ||
        reading->threads.count != 1 || !dhi_same(reading->threads.items[0].label, "1/1"))
        return false;
    bool any_function = false;
    uint64_t end = 0;
    for (size_t i = reading->first_event; i < trace->events.count; i++) {
        const dhi_event *event = &trace->events.items[i];
        if (event->start + 1 < end || event->start > end + 1)
            return false;
        end = event->start + event->duration;
        dhi_str name = trace->sites.items[event->site].key.name;
        bool opens_with_input = trace->events.items[reading->first_event].duration == 0;
        any_function |=
            dhi_str_starts(name, "tvmgen_") || (opens_with_input && dhi_str_starts(name, "fused_"));
    }
    return any_function;
}

/* Its times are means, and its nodes are told apart by their position, since names may repeat. */
static void adopt_trace(dhi_chrome *reading) {
    dhi_trace *trace = reading->trace;
    if (!is_tvm_trace(reading))
        return;
    for (size_t i = reading->first_event; i < trace->events.count; i++) {
        dhi_site_key key = trace->sites.items[trace->events.items[i].site].key;
        key.ordinal = (uint32_t)(i - reading->first_event);
        bool added;
        uint32_t number = dhi_trace_site(trace, &key, &added);
        if (!dhi_cursor_allocated(&reading->json.cursor, number != DHI_NONE))
            return;
        trace->events.items[i].site = number;
        trace->sites.items[number].handler = DHI_TVM;
        trace->sites.items[number].what.kind = DHM_EVENT_AGGREGATE;
    }
}

const dhi_chrome_dialect dhi_tvm_dialect = {.review_trace = adopt_trace};
