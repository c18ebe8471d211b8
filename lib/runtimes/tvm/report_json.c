/* TVM's profiling report as JSON. Each value is wrapped in an object that names its kind. */
#include "base/number.h"
#include "runtimes/tvm/tvm.h"
#include "trace/reader.h"
#include "trace/repairs.h"

enum { NAME, DEVICE, DURATION, COUNT, METRICS };

static bool recognises(const dhi_input *input) {
    dhi_json json = dhi_json_lenient(dhi_cursor_text(input, NULL));
    return dhi_json_seek(&json) && dhi_json_has_key(&json, "calls", 1 << 16);
}

/* Other documents have `calls` too. */
static bool has_metrics(const dhi_input *input) {
    return dhi_str_find(dhi_str_first(dhi_input_text(input), 1 << 16), "\"Duration (us)\"") !=
           DHI_NOWHERE;
}

static dhi_str read_metric(dhi_json *json) {
    if (dhi_json_peek(json) != DHI_JSON_OBJECT)
        return dhi_json_scalar(json);
    dhi_str value = {0};
    if (dhi_json_object(json))
        for (dhi_str kind; dhi_json_key(json, &kind);)
            value = dhi_json_scalar(json);
    return value;
}

/* Returns whether a key came twice with different values. */
static bool read_metrics(dhi_json *json, dhi_str metrics[METRICS]) {
    static const char *const keys[METRICS] = {"Name", "Device", "Duration (us)", "Count"};
    bool conflicts = false;
    if (!dhi_json_object(json))
        return false;
    for (dhi_str key; dhi_json_key(json, &key);) {
        size_t which = 0;
        while (which < METRICS && !dhi_str_is_nocase(key, keys[which]))
            which++;
        if (which == METRICS) {
            dhi_json_skip(json);
            continue;
        }
        dhi_str value = dhi_str_trim(read_metric(json));
        conflicts |= metrics[which].data && !dhi_str_equal(metrics[which], value);
        metrics[which] = value;
    }
    return conflicts;
}

static void read_call(dhi_json *json, dhi_trace *trace, uint32_t run) {
    dhi_cursor *cursor = &json->cursor;
    size_t at = cursor->at;
    dhi_str metrics[METRICS] = {0};
    if (read_metrics(json, metrics))
        dhi_warn_while_reading(trace, cursor, "%s: a call repeats a key, whose last value is used",
                               cursor->file);
    dhi_tvm_call call = {.name = metrics[NAME], .device = metrics[DEVICE]};
    bool negative;
    int64_t count = 1;
    if (!call.name.size || !metrics[DURATION].data)
        dhi_cursor_fail(cursor, at, DHM_ERROR_MALFORMED, "this call has no \"%s\"",
                        call.name.size ? "Duration (us)" : "Name");
    else if (!dhi_parse_scaled(metrics[DURATION], 3, &call.ns, &negative) || (negative && call.ns))
        dhi_cursor_fail(cursor, at, DHM_ERROR_MALFORMED,
                        "the duration must be microseconds such as 12.5, not '%.*s'",
                        DHI_STR_ARGS(metrics[DURATION]));
    else if (metrics[COUNT].data && (!dhi_parse_integer(dhi_json_whole(metrics[COUNT]), &count) ||
                                     count < 1 || count > UINT32_MAX))
        dhi_cursor_fail(cursor, at, DHM_ERROR_MALFORMED,
                        "the count must be a whole number from 1, not '%.*s'",
                        DHI_STR_ARGS(metrics[COUNT]));
    call.count = (uint32_t)count;
    if (cursor->status == DHM_OK)
        dhi_tvm_add_call(trace, cursor, run, &call);
    dhi_json_release(json);
}

static void read_report(dhi_json *json, const dhi_input *input, dhi_trace *trace) {
    size_t at = json->cursor.at;
    bool has_calls = false;
    bool entered = dhi_json_object(json);
    for (dhi_str key; entered && dhi_json_key(json, &key);) {
        if (!dhi_str_is_nocase(key, "calls")) {
            dhi_json_skip(json);
            continue;
        }
        has_calls = true;
        uint32_t run = dhi_tvm_add_run(trace);
        if (dhi_cursor_allocated(&json->cursor, run != DHI_NONE) && dhi_json_array(json))
            while (dhi_json_item(json)) {
                read_call(json, trace, run);
                dhi_trace_progress(trace, input, json->cursor.at);
            }
    }
    if (!has_calls)
        dhi_cursor_fail(&json->cursor, at, DHM_ERROR_MALFORMED, "the report has no \"calls\"");
}

/* Reports that were printed one after another are a run each. */
static dhm_status read_file(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    dhi_json json = dhi_json_lenient(dhi_cursor_text(input, error));
    dhi_json_seek(&json);
    do
        read_report(&json, input, trace);
    while (dhi_json_seek(&json) && dhi_json_has_key(&json, "calls", SIZE_MAX));
    dhi_warn_of_repairs(trace, &json);
    dhi_json_release(&json);
    return json.cursor.status;
}

const dhi_reader dhi_tvm_json_reader = {"tvm-json", "TVM report JSON", DHI_TRY_BY_OPENING,
                                        recognises, read_file,         has_metrics};
