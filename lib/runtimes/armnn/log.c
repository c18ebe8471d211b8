/* The text of Arm NN's AnalyzeEventsAndWriteResults. Its header says ms, but its values are
 * microseconds. */
#include "base/number.h"
#include "runtimes/armnn/sites.h"
#include "trace/reader.h"

typedef struct row {
    dhi_str label, backend;
    uint64_t start, duration;
} row;

typedef struct log_reader {
    dhi_trace *trace;
    dhi_cursor cursor;
    dhi_armnn_sites sites;
    dhi_table outermost; /* the start and duration of each outermost row -> its sequence */
    size_t sequence;     /* counted from 1 */
    bool in_sequence;
    bool in_excerpt; /* the next sequence only repeats rows of one inference */

    uint32_t run;
    uint64_t run_end;
    bool repeated; /* an earlier sequence had the outermost row in hand */
    uint32_t workload;
    uint64_t workload_end;

    size_t stray_lines;
    bool localised, uses_gpu;
} log_reader;

static bool is_header(dhi_str line, const char *title) {
    size_t bar = dhi_str_find(line, "|");
    dhi_str before = dhi_str_trim(dhi_str_first(line, bar));
    size_t size = strlen(title);
    return bar != DHI_NOWHERE && before.size >= size &&
           dhi_str_is_nocase(dhi_str_from(before, before.size - size), title);
}

static bool recognises(const dhi_input *input) {
    dhi_cursor cursor = dhi_cursor_text(input, NULL);
    for (dhi_str line; dhi_cursor_line(&cursor, &line);)
        if (is_header(line, "Event Sequence - Name"))
            return true;
    return false;
}

static dhi_str last_word(dhi_str text) {
    size_t start = text.size;
    while (start && !dhi_is_space(text.data[start - 1]))
        start--;
    return dhi_str_from(text, start);
}

/* Timestamps that outgrow their column touch the number before, which ends after six decimals. */
static dhi_str last_number(dhi_str word) {
    enum { DECIMALS = 6 };
    size_t digits = 0;
    size_t marks = 0;
    for (size_t at = word.size; at-- > 0;) {
        bool is_mark = word.data[at] == '.' || word.data[at] == ',';
        if (is_mark && marks++ && digits > DECIMALS)
            return dhi_str_from(word, at + 1 + DECIMALS);
        digits = is_mark ? 0 : digits + 1;
    }
    return word;
}

static bool take_last_number(log_reader *reading, dhi_str *line, uint64_t *value) {
    dhi_str number = last_number(last_word(*line));
    bool negative = false;
    if (!dhi_armnn_read_number(number, 3, value, &reading->localised) &&
        (!dhi_parse_scaled(number, 3, value, &negative) || negative))
        return false;
    *line = dhi_str_trim(dhi_str_first(*line, line->size - number.size));
    return true;
}

/* A row is a label, a duration, a start, a stop and a backend. It is read from the right, since
 * the label may hold spaces and numbers. */
static bool parse_row(log_reader *reading, dhi_str line, row *read) {
    read->backend = last_word(line);
    line = dhi_str_trim(dhi_str_first(line, line.size - read->backend.size));
    uint64_t stop;
    if (dhi_is_digit(read->backend.data[0]) || !take_last_number(reading, &line, &stop) ||
        !take_last_number(reading, &line, &read->start) ||
        !take_last_number(reading, &line, &read->duration))
        return false;
    read->label = line;
    return line.size > 0;
}

/* Whatever lies outside an inference belongs to loading. */
static void start_run(log_reader *reading, const row *outermost, bool is_inference) {
    const uint64_t key[] = {outermost->start, outermost->duration};
    dhi_slot *slot = dhi_table_put(&reading->outermost, key, sizeof key, NULL);
    if (!dhi_cursor_allocated(&reading->cursor, slot != NULL) || !slot)
        return;
    slot->number = slot->number ? slot->number : reading->sequence;
    reading->repeated = slot->number != reading->sequence;
    reading->run_end = dhi_add_capped(outermost->start, outermost->duration);
    reading->workload = DHI_NONE;
    dhi_armnn_start_run(&reading->sites);
    if (!reading->repeated)
        reading->run = dhi_trace_add_run(
            reading->trace, (dhi_run){.nesting = DHI_NEST_BY_TIME, .loading = !is_inference});
}

/* A row of no length may start just as the row around it ends. */
static bool lies_before(const row *read, uint64_t end) {
    return read->start < end || (read->start == end && !read->duration);
}

static void add_row(log_reader *reading, const row *read) {
    bool is_inference = dhi_str_is(read->label, "EnqueueWorkload");
    if (is_inference || !reading->run_end || !lies_before(read, reading->run_end)) {
        /* The asynchronous interface has no EnqueueWorkload around its Execute. */
        is_inference |= dhi_str_is(read->label, "Execute");
        start_run(reading, read, is_inference);
    }
    if (reading->repeated)
        return;
    bool is_workload = dhi_armnn_read_label(read->label).role == DHI_ARMNN_WORKLOAD;
    if (is_workload || read->start >= reading->workload_end)
        reading->workload = DHI_NONE;
    dhi_armnn_event event = {.label = read->label,
                             .backend = read->backend,
                             .kind = DHM_EVENT_SPAN,
                             .is_inference = is_inference,
                             .workload = reading->workload};
    uint32_t site = dhi_armnn_next_site(&reading->sites, &event);
    dhi_trace_add_event(reading->trace, &reading->cursor, reading->run, site, read->start,
                        read->duration);
    if (is_workload) {
        reading->workload = site;
        reading->workload_end = dhi_add_capped(read->start, read->duration);
        reading->uses_gpu |= dhi_str_is(read->backend, "GpuAcc");
    }
}

static void read_line(log_reader *reading, dhi_str line) {
    row read;
    if (reading->in_sequence && parse_row(reading, line, &read)) {
        add_row(reading, &read);
    } else if (is_header(line, "Event Sequence - Name")) {
        reading->in_sequence = !reading->in_excerpt;
        reading->in_excerpt = false;
        reading->sequence++;
        reading->run_end = 0;
    } else if (is_header(line, "Event Stats - Name")) {
        reading->in_sequence = false;
    } else if (dhi_str_find(line, "> Begin Inference") != DHI_NOWHERE) {
        reading->in_excerpt = true;
    } else {
        reading->stray_lines += reading->in_sequence;
    }
}

static dhm_status report_problems(log_reader *reading, dhm_error *error) {
    const char *file = reading->cursor.file;
    if (!reading->sequence)
        dhi_cursor_fail(&reading->cursor, 0, DHM_ERROR_MALFORMED,
                        "no line starts \"Event Sequence - Name |\", as Arm NN's event log does");
    DHI_TRY(reading->cursor.status);
    if (reading->stray_lines)
        DHI_TRY(dhi_trace_warn(reading->trace, error,
                               "%s: lines of the event sequence that are no rows are left out: %zu",
                               file, reading->stray_lines));
    if (reading->in_sequence)
        DHI_TRY(dhi_trace_warn(reading->trace, error,
                               "%s: no statistics follow the event sequence, so it may be cut off",
                               file));
    if (reading->uses_gpu)
        DHI_TRY(dhi_trace_warn(reading->trace, error,
                               "%s: the event log has no OpenCL kernel timers, so GpuAcc's layers "
                               "show only the time to queue them; use the profiler's JSON",
                               file));
    return reading->localised ? dhi_armnn_warn_of_locale(reading->trace, &reading->cursor) : DHM_OK;
}

static dhm_status read_file(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    log_reader reading = {.trace = trace,
                          .cursor = dhi_cursor_text(input, error),
                          .sites.trace = trace,
                          .run = DHI_NONE,
                          .workload = DHI_NONE};
    for (dhi_str line; dhi_cursor_line(&reading.cursor, &line);) {
        line = dhi_str_trim(line);
        if (line.size)
            read_line(&reading, line);
        dhi_trace_progress(trace, input, reading.cursor.at);
    }
    dhi_table_free(&reading.sites.seen);
    dhi_table_free(&reading.outermost);
    return report_problems(&reading, error);
}

const dhi_reader dhi_armnn_log_reader = {"armnn-log", "Arm NN event log", DHI_TRY_BY_SEARCH,
                                         recognises, read_file};
