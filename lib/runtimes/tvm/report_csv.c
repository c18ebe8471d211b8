/* TVM's profiling report as CSV: a call a row, under columns that vary with the executor. */
#include "codec/csv.h"
#include "runtimes/tvm/tvm.h"
#include "trace/reader.h"

static const char duration_title[] = "Duration (us)";

typedef struct columns {
    size_t name, device, duration, count, width;
} columns;

/* A name and a duration alone make a plain table, which is another reader's. */
static bool is_header(dhi_str line, char separator, bool forced) {
    return separator && dhi_csv_has(line, separator, duration_title) &&
           dhi_csv_has(line, separator, "Name") &&
           (forced || dhi_csv_has(line, separator, "Argument Shapes") ||
            (dhi_csv_has(line, separator, "Percent") && dhi_csv_has(line, separator, "Count") &&
             dhi_csv_has(line, separator, "Device")));
}

/* Moves to the header, past any title, and returns its separator; 0 where there is none. */
static char seek_header(dhi_cursor *cursor, bool forced) {
    enum { REACH = 1 << 16 };
    dhi_cursor lines = *cursor;
    lines.size = lines.size < REACH ? lines.size : REACH;
    for (dhi_str line; dhi_cursor_line(&lines, &line);) {
        char separator = dhi_csv_sniff(line);
        if (is_header(line, separator, forced)) {
            cursor->at = dhi_cursor_place(cursor, line);
            return separator;
        }
    }
    return 0;
}

static bool recognises(const dhi_input *input) {
    dhi_cursor cursor = dhi_cursor_text(input, NULL);
    return seek_header(&cursor, false) != 0;
}

static columns find_columns(const dhi_csv *csv) {
    return (columns){dhi_csv_column(csv, "Name"), dhi_csv_column(csv, "Device"),
                     dhi_csv_column(csv, duration_title), dhi_csv_column(csv, "Count"),
                     csv->cells.count};
}

/* TVM writes a point and groups nothing, but a spreadsheet may have saved the file since. */
static char choose_mark(dhi_trace *trace, dhi_csv *csv) {
    if (trace->options.decimal_mark)
        return trace->options.decimal_mark;
    size_t start = csv->cursor->at;
    unsigned marks = 0;
    dhi_csv_next(csv);
    size_t durations = dhi_csv_column(csv, duration_title);
    size_t percents = dhi_csv_column(csv, "Percent");
    while (dhi_csv_next(csv))
        marks |= dhi_csv_marks(dhi_csv_cell(csv, durations)) |
                 dhi_csv_marks(dhi_csv_cell(csv, percents));
    if (csv->cursor->status != DHM_OK)
        return '.';
    csv->cursor->at = start;
    if (marks & DHI_MARK_POINT || !(marks & (DHI_MARK_COMMA | DHI_MARK_MAYBE_COMMA)))
        return '.';
    if (!(marks & DHI_MARK_COMMA))
        dhi_warn_while_reading(trace, csv->cursor,
                               "%s: commas in numbers are taken as decimal marks; "
                               "--decimal-mark . makes them group thousands",
                               csv->cursor->file);
    return ',';
}

static bool read_count(dhi_str text, char mark, uint32_t *count) {
    uint64_t thousandths = 1000;
    bool negative = false;
    if (text.size && !dhi_csv_number(text, mark, 3, &thousandths, &negative))
        return false;
    *count = (uint32_t)(thousandths / 1000);
    return !negative && *count && (uint64_t)*count * 1000 == thousandths;
}

static bool read_call(dhi_csv *csv, const columns *at, char mark, dhi_tvm_call *call) {
    *call = (dhi_tvm_call){.name = dhi_csv_cell(csv, at->name),
                           .device = dhi_csv_cell(csv, at->device)};
    dhi_str duration = dhi_csv_cell(csv, at->duration);
    bool negative;
    if (dhi_csv_has_surplus(csv, at->width))
        dhi_csv_fail(csv,
                     "this row has %zu cells, but the header has %zu; is a separator unquoted?",
                     csv->cells.count, at->width);
    else if (!call->name.size)
        dhi_csv_fail(csv, "this row has no Name");
    else if (!dhi_csv_number(duration, mark, 3, &call->ns, &negative) || (negative && call->ns))
        dhi_csv_fail(csv, "the duration must be microseconds such as 12%c5, not '%.*s'", mark,
                     DHI_STR_ARGS(duration));
    else if (!read_count(dhi_csv_cell(csv, at->count), mark, &call->count))
        dhi_csv_fail(csv, "the count must be a whole number from 1, not '%.*s'",
                     DHI_STR_ARGS(dhi_csv_cell(csv, at->count)));
    return csv->cursor->status == DHM_OK;
}

/* Log text, or a total that a spreadsheet's user added. */
static bool is_no_call(const dhi_csv *csv, const columns *at) {
    dhi_str first = dhi_csv_cell(csv, 0);
    dhi_str name = dhi_csv_cell(csv, at->name);
    name = name.size ? name : first;
    return csv->cells.count == 1 || dhi_str_is_nocase(name, "Total") || dhi_str_is(name, "Sum");
}

/* Reports that were printed one after another are a run each. */
static void read_rows(dhi_trace *trace, dhi_csv *csv, char mark) {
    dhi_cursor *cursor = csv->cursor;
    columns at = {0};
    uint32_t run = DHI_NONE;
    size_t passed = 0;
    dhi_tvm_call call;
    while (dhi_csv_next(csv)) {
        if (!at.width || dhi_csv_column(csv, duration_title) != DHI_NOWHERE) {
            at = find_columns(csv);
            run = dhi_tvm_add_run(trace);
            dhi_cursor_allocated(cursor, run != DHI_NONE);
        } else if (is_no_call(csv, &at)) {
            passed++;
        } else if (read_call(csv, &at, mark, &call)) {
            dhi_tvm_add_call(trace, cursor, run, &call);
        }
    }
    if (passed)
        dhi_warn_while_reading(trace, cursor, "%s: rows left out as totals or plain text: %zu",
                               cursor->file, passed);
}

static dhm_status read_file(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    dhi_cursor cursor = dhi_cursor_text(input, error);
    dhi_csv csv = {.cursor = &cursor, .separator = seek_header(&cursor, true)};
    if (!csv.separator)
        return dhi_cursor_fail(&cursor, 0, DHM_ERROR_MALFORMED,
                               "no header has the columns Name and %s", duration_title);
    read_rows(trace, &csv, choose_mark(trace, &csv));
    dhi_csv_free(&csv);
    return cursor.status;
}

const dhi_reader dhi_tvm_csv_reader = {"tvm-csv", "TVM report CSV", DHI_TRY_BY_SEARCH, recognises,
                                       read_file};
