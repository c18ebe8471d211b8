/* What ONNX Runtime, Kineto and TVM's debug executor mean by their events. */
#include "runtimes/onnxruntime/dialect.h"
#include "runtimes/tvm/tvm.h"
#include "trace/chrome/reading.h"

static const char kineto_step[] = "ProfilerStep";

/* Kineto numbers its steps, which would make a row of each. */
dhi_str dhi_chrome_site_name(const dhi_chrome_record *record) {
    dhi_str name = record->fields[DHI_CHROME_NAME];
    size_t length = sizeof kineto_step - 1;
    if (name.size > length && name.data[length] == '#' && dhi_str_starts(name, kineto_step))
        return dhi_str_first(name, length);
    return name.size ? name : dhi_str_of("(unnamed)");
}

static void keep_argument(dhi_chrome *reading, const dhi_chrome_record *record, const char *name,
                          const char **kept) {
    dhi_str text = dhi_chrome_argument(&reading->json, record, name, NULL);
    if (!text.size)
        return;
    *kept = dhi_trace_keep(reading->trace, text);
    dhi_cursor_allocated(&reading->json.cursor, *kept != NULL);
}

static void describe_onnx_node(dhi_chrome *reading, const dhi_chrome_record *record,
                               dhi_site *site) {
    static const dhi_onnxruntime_node kernel = {.is_fence = false};
    static const dhi_onnxruntime_node fence = {.is_fence = true};
    dhi_str name = site->key.name;
    if (dhi_str_strip_suffix(&name, "_kernel_time"))
        site->detail = &kernel;
    else if (dhi_str_strip_suffix(&name, "_fence_before") ||
             dhi_str_strip_suffix(&name, "_fence_after"))
        site->detail = &fence;
    else
        return;
    site->handler = DHI_ONNXRUNTIME;
    site->lookup = dhi_trace_keep(reading->trace, name);
    if (!dhi_cursor_allocated(&reading->json.cursor, site->lookup != NULL))
        return;
    keep_argument(reading, record, "op_name", &site->type);
    keep_argument(reading, record, "provider", &site->what.backend);
}

static bool names_loading(dhi_str name) {
    return dhi_str_starts(name, "model_loading_") || dhi_str_is(name, "session_initialization");
}

static void describe_onnx_session(dhi_site *site) {
    dhi_str name = site->key.name;
    if (dhi_str_is(name, "model_run"))
        site->role = DHI_ROLE_RUN;
    else if (!names_loading(name) && !dhi_str_ends(name, "Executor::Execute"))
        return;
    site->handler = DHI_ONNXRUNTIME;
}

void dhi_chrome_describe_site(dhi_chrome *reading, const dhi_chrome_record *record,
                              dhi_site *site) {
    /* Kineto's spans for the whole recording, and for what a device waited through or mirrors. */
    static const char *const restating[] = {"gpu_user_annotation", "cuda_sync"};
    dhi_str category = dhi_str_trim(record->fields[DHI_CHROME_CATEGORY]);
    if (dhi_str_is_nocase(category, "Node"))
        describe_onnx_node(reading, record, site);
    else if (dhi_str_is_nocase(category, "Session"))
        describe_onnx_session(site);
    else if (dhi_str_among(category, restating, DHI_COUNT(restating)) ||
             (dhi_str_is_nocase(category, "Trace") &&
              dhi_str_is(record->fields[DHI_CHROME_PROCESS], "Spans")))
        site->what.kind = DHM_EVENT_SUMMARY;
    else if (dhi_str_is(site->key.name, kineto_step))
        site->role = DHI_ROLE_RUN;
}

bool dhi_chrome_is_loading(const dhi_site *site) {
    return site->handler && !site->detail && names_loading(site->key.name);
}

/* The debug executor lays one pair a node end to end from zero, on one thread. */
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
        any_function |= dhi_str_starts(name, "tvmgen_") || dhi_str_starts(name, "fused_");
    }
    return any_function;
}

/* Its times are means, and its nodes are told apart by their position, since names may repeat. */
void dhi_chrome_adopt_tvm(dhi_chrome *reading) {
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
