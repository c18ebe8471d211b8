/* Chrome's trace event format: finds the events in the file, and says what was odd about them. */
#include "trace/chrome/dialect.h"
#include "trace/reader.h"
#include "trace/repairs.h"

enum { PROBE_BYTES = 1 << 16, PROBED_EVENTS = 8, EVENTS_BETWEEN_RELEASES = 1024 };

/* Some producers open with an empty object. */
static bool holds_events(dhi_json *json) {
    if (!dhi_json_array(json))
        return false;
    for (int i = 0; i < PROBED_EVENTS; i++) {
        if (!dhi_json_item(json))
            return i == 0;
        if (dhi_json_has_key(json, "ph", SIZE_MAX))
            return true;
        dhi_json_skip(json);
    }
    return false;
}

static bool recognises(const dhi_input *input) {
    dhi_json json = dhi_json_lenient(dhi_cursor_text(input, NULL));
    if (!dhi_json_seek(&json))
        return false;
    if (dhi_json_peek(&json) == DHI_JSON_ARRAY)
        return holds_events(&json);
    return dhi_json_has_key(&json, "traceEvents", SIZE_MAX) ||
           dhi_json_has_key(&json, "ph", PROBE_BYTES);
}

static void warn_of(dhi_chrome *reading, const char *what) {
    dhi_warn_while_reading(reading->trace, &reading->json.cursor, "%s: %s", reading->input->name,
                           what);
}

/* Damage in mid-file, such as a lost bracket, can also look like an early end. */
static bool is_last_event(dhi_str rest) {
    size_t phase = dhi_str_find(rest, "\"ph\"");
    return phase == DHI_NOWHERE ||
           dhi_str_find(dhi_str_from(rest, phase + 1), "\"ph\"") == DHI_NOWHERE;
}

/* A producer that is stopped leaves its file open. `resume` is the cursor after the last whole
 * event; an array that ends just there is allowed by the format. */
static void forgive_cut(dhi_chrome *reading, dhi_cursor resume, bool is_bare) {
    dhi_str rest = dhi_str_trim(dhi_cursor_rest(&resume));
    if (!reading->json.cut_off || !is_last_event(rest))
        return;
    *resume.error = (dhm_error){0};
    resume.at = resume.size;
    reading->json.cursor = resume;
    if (!is_bare || (rest.size && !dhi_str_is(rest, ",")))
        warn_of(reading, "the file is cut off, and is read up to its last whole event");
}

/* Returns whether the array was closed. */
static bool read_events(dhi_chrome *reading, bool is_bare) {
    dhi_json *json = &reading->json;
    dhi_chrome_layout layout = {0};
    dhi_chrome_record record;
    dhi_cursor resume = json->cursor;
    for (size_t count = 1; dhi_json_item(json) && dhi_chrome_read_record(json, &layout, &record);
         count++) {
        resume.at = json->cursor.at;
        dhi_chrome_add(reading, &record);
        if (json->cursor.status != DHM_OK)
            return false;
        if (count % EVENTS_BETWEEN_RELEASES == 0) {
            dhi_json_release(json);
            reading->last_thread.thread = (dhi_str){0};
            dhi_trace_progress(reading->trace, reading->input, json->cursor.at);
        }
    }
    bool closed = json->cursor.status == DHM_OK;
    if (!closed)
        forgive_cut(reading, resume, is_bare);
    return closed;
}

static void read_object(dhi_chrome *reading) {
    dhi_json *json = &reading->json;
    dhi_cursor resume = {0};
    size_t arrays = 0;
    bool entered = dhi_json_object(json);
    for (dhi_str key; entered && dhi_json_key(json, &key);) {
        if (dhi_str_is_nocase(key, "traceEvents")) {
            if (arrays++)
                warn_of(reading, "\"traceEvents\" is repeated, and the events of each are read");
            if (dhi_json_array(json) && !read_events(reading, false))
                return;
            resume = json->cursor;
        } else if (dhi_str_is(key, "displayTimeUnit") && dhi_json_peek(json) == DHI_JSON_STRING) {
            reading->displays_ns = dhi_str_is_nocase(dhi_str_trim(dhi_json_string(json)), "ns");
        } else {
            dhi_json_skip(json);
        }
    }
    if (!arrays)
        dhi_cursor_fail(&json->cursor, 0, DHM_ERROR_MALFORMED, "the object has no \"traceEvents\"");
    else if (json->cursor.status != DHM_OK && resume.status == DHM_OK)
        forgive_cut(reading, resume, false);
}

/* Events one after another, as in an array that has lost its brackets. */
static void read_unbracketed(dhi_chrome *reading) {
    reading->json.at_start = true;
    read_events(reading, true);
}

static void read_document(dhi_chrome *reading) {
    dhi_json *json = &reading->json;
    dhi_json_seek(json);
    if (dhi_json_peek(json) == DHI_JSON_ARRAY && dhi_json_array(json))
        read_events(reading, true);
    else if (dhi_json_has_key(json, "ph", PROBE_BYTES))
        read_unbracketed(reading);
    else
        read_object(reading);
    if (dhi_json_seek(json))
        warn_of(reading, "more JSON follows the trace and is not read; give each trace a file");
}

static void warn_of_oddities(dhi_chrome *reading) {
    static const char *const meanings[DHI_CHROME_ODDITIES] = {
        [DHI_CHROME_NO_DURATION] = "X events left out for a missing or negative \"dur\"",
        [DHI_CHROME_LEFT_OPEN] = "B events left out because they are never closed",
        [DHI_CHROME_NEVER_BEGUN] = "E events left out because no B is open",
        [DHI_CHROME_MISNAMED_END] = "E events that close a B of another name",
        [DHI_CHROME_ASYNCHRONOUS] = "asynchronous spans, which are not read",
        [DHI_CHROME_NO_PHASE] = "events left out for want of a one-letter \"ph\"",
        [DHI_CHROME_REPEATED_KEY] = "events that repeat a key, whose last value is used",
    };
    dhi_cursor *cursor = &reading->json.cursor;
    for (size_t i = 0; i < DHI_CHROME_ODDITIES; i++)
        if (reading->oddities[i])
            dhi_warn_while_reading(reading->trace, cursor, "%s: %s: %zu", reading->input->name,
                                   meanings[i], reading->oddities[i]);
}

static void warn_of_all(dhi_chrome *reading) {
    dhi_cursor *cursor = &reading->json.cursor;
    const char *argument = reading->trace->options.id_argument;
    warn_of_oddities(reading);
    if (reading->wrapped)
        warn_of(reading, "some timestamps are negative or beyond 2^64 ns, so starts count from "
                         "the earliest event");
    if (argument && !reading->any_identifier)
        dhi_warn_while_reading(reading->trace, cursor, "%s: no span has an argument called %s",
                               reading->input->name, argument);
    dhi_warn_of_repairs(reading->trace, &reading->json);
}

static void release(dhi_chrome *reading) {
    for (size_t i = 0; i < reading->threads.count; i++)
        free(reading->threads.items[i].marks.items);
    free(reading->threads.items);
    free(reading->label.items);
    free((void *)reading->dialects.items);
    dhi_table_free(&reading->threads_by_label);
    dhi_json_release(&reading->json);
}

static dhm_status read_file(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    static void (*const steps[])(dhi_chrome *) = {dhi_chrome_list_dialects,
                                                  read_document,
                                                  dhi_chrome_finish_clock_and_tracks,
                                                  dhi_chrome_pair,
                                                  dhi_chrome_review_trace,
                                                  dhi_chrome_deal_runs,
                                                  warn_of_all};
    dhm_error failure = {0}; /* not the caller's, since an early end is forgiven */
    dhi_chrome reading = {
        .trace = trace,
        .input = input,
        .json = dhi_json_lenient(dhi_cursor_text(input, &failure)),
        .clock = dhi_trace_clock(
            trace, (dhi_clock){.name = "Chrome trace", .unit = DHM_UNIT_NS, .resolution = 1}),
        .run = dhi_trace_add_run(trace, (dhi_run){.nesting = DHI_NEST_BY_TIME}),
        .first_event = trace->events.count};
    dhi_cursor *cursor = &reading.json.cursor;
    dhi_cursor_allocated(cursor, reading.clock != DHI_NONE && reading.run != DHI_NONE);
    for (size_t i = 0; i < DHI_COUNT(steps) && cursor->status == DHM_OK; i++)
        steps[i](&reading);
    release(&reading);
    if (cursor->status != DHM_OK && error)
        *error = failure;
    return cursor->status;
}

const dhi_reader dhi_chrome_reader = {"chrome", "Chrome trace, as from Kineto or ONNX Runtime",
                                      DHI_TRY_BY_OPENING, recognises, read_file};
