/* Any table whose rows hold an identifier with a duration, or with a start and an end. */
#include "trace/reader.h"
#include "trace/csv/dialect.h"
#include "trace/csv/layout.h"

typedef struct table_reader {
    dhi_trace *trace;
    dhi_cursor cursor;
    dhi_csv csv;
    dhi_csv_layout layout;
    uint32_t clock;
    dhi_table runs; /* the run column's text -> the run */
    dhi_arena scratch;
    size_t timeless; /* rows left out */
    bool rounded;    /* a count of ticks or cycles had a fraction */
} table_reader;

/* A table with unknown titles, and a lookalike, are taken too, so that their error can be exact. */
static bool has_header(const dhi_input *input) {
    dhi_cursor cursor = dhi_cursor_text(input, NULL);
    dhi_header header;
    return dhi_header_find(&cursor, &(dhm_profile_options){0}, &header);
}

static bool recognises(const dhi_input *input) {
    dhi_str start = dhi_str_trim(dhi_str_first(dhi_input_text(input), 512));
    if (!start.size || memchr(start.data, 0, start.size) || start.data[0] == '{')
        return false;
    const dhi_cursor text = dhi_cursor_text(input, NULL);
    size_t at;
    return has_header(input) || dhi_explain_wrong_file(text, &at) ||
           (start.data[0] != '[' && dhi_header_guess(text).data);
}

static dhi_str cell_of(const table_reader *work, dhi_column_role role) {
    return dhi_csv_cell(&work->csv, work->layout.header.columns[role].position);
}

static bool has(const table_reader *work, dhi_column_role role) {
    return dhi_header_has(&work->layout.header, role);
}

static bool is_any(dhi_str cell, const char *const *words) {
    while (*words && !dhi_str_is_nocase(cell, *words))
        words++;
    return *words != NULL;
}

static uint64_t read_number(table_reader *work, dhi_column_role role) {
    const dhi_header_column *column = &work->layout.header.columns[role];
    const dhi_time_unit *unit = role == DHI_COLUMN_CALLS ? NULL : column->unit;
    dhi_str cell = cell_of(work, role);
    char mark = work->layout.decimal_mark;
    uint64_t value = 0;
    bool negative = false;
    bool is_number = dhi_csv_number(cell, mark, unit ? unit->shift : 0, &value, &negative);
    if (!is_number || (negative && value))
        dhi_cursor_fail(
            &work->cursor, work->csv.record_at, DHM_ERROR_MALFORMED,
            "\"%.*s\" in column \"%.*s\" is %s", DHI_STR_ARGS(cell), DHI_STR_ARGS(column->title),
            is_number ? "negative"
                      : "not a number with no unit after it, or needs more than 64 bits");
    uint64_t fine;
    if (is_number && unit && unit->unit != DHM_UNIT_NS && !work->rounded)
        work->rounded = dhi_csv_number(cell, mark, 9, &fine, &negative) && fine % 1000000000;
    return value;
}

static uint64_t read_duration(table_reader *work, uint64_t start) {
    if (has(work, DHI_COLUMN_DURATION))
        return read_number(work, DHI_COLUMN_DURATION);
    uint64_t end = read_number(work, DHI_COLUMN_END);
    if (end < start)
        dhi_cursor_fail(&work->cursor, work->csv.record_at, DHM_ERROR_MALFORMED,
                        "this row ends at %.*s, before its start at %.*s",
                        DHI_STR_ARGS(cell_of(work, DHI_COLUMN_END)),
                        DHI_STR_ARGS(cell_of(work, DHI_COLUMN_START)));
    return end - start;
}

/* Turns a mean into the sum that an aggregate holds. */
static uint32_t read_weight(table_reader *work, uint64_t *duration) {
    if (!has(work, DHI_COLUMN_CALLS))
        return 1;
    uint64_t calls = read_number(work, DHI_COLUMN_CALLS);
    bool is_mean = work->layout.header.columns[DHI_COLUMN_DURATION].holds == DHI_HOLDS_MEAN;
    if (calls > UINT32_MAX || (is_mean && calls && *duration > UINT64_MAX / calls))
        dhi_cursor_fail(&work->cursor, work->csv.record_at, DHM_ERROR_LIMIT,
                        "this row's calls need more than 32 bits, or their time more than 64");
    *duration *= is_mean ? calls : 1;
    return (uint32_t)calls;
}

static uint32_t run_of_row(table_reader *work) {
    dhi_str name = cell_of(work, DHI_COLUMN_RUN);
    bool added;
    dhi_slot *slot = dhi_table_put(&work->runs, name.data, name.size, &added);
    if (slot && added)
        slot->number = dhi_trace_add_run(work->trace, (dhi_run){.nesting = DHI_NEST_BY_TIME});
    return slot ? (uint32_t)slot->number : DHI_NONE;
}

/* DHI_NONE where the row names neither a device nor a thread. A failure stops the cursor. */
static uint32_t track_of_row(table_reader *work) {
    dhi_str device = cell_of(work, DHI_COLUMN_DEVICE);
    dhi_str thread = cell_of(work, DHI_COLUMN_THREAD);
    dhi_str name = device.size ? device : thread;
    if (!name.size)
        return DHI_NONE;
    if (device.size && thread.size)
        name = dhi_str_of(dhi_arena_printf(&work->scratch, "%.*s/%.*s", DHI_STR_ARGS(device),
                                           DHI_STR_ARGS(thread)));
    uint32_t track = name.data ? dhi_trace_track(work->trace, name) : DHI_NONE;
    dhi_arena_free(&work->scratch);
    if (track == DHI_NONE)
        dhi_cursor_allocated(&work->cursor, false);
    return track;
}

static uint32_t site_of_row(table_reader *work) {
    dhi_str id = cell_of(work, DHI_COLUMN_ID);
    dhi_site_key key = id.size ? dhi_site_named(id, DHM_ID_STRING, work->clock)
                               : dhi_site_named(dhi_str_of("(unnamed)"), DHM_ID_NONE, work->clock);
    key.track = track_of_row(work);
    /* Means from two platforms are alternatives, which no view may add up as one op. */
    if (work->layout.kind == DHM_EVENT_AGGREGATE)
        key.ordinal = key.track;
    bool added;
    uint32_t number = dhi_trace_site(work->trace, &key, &added);
    if (added) {
        work->trace->sites.items[number].untyped = true;
        work->trace->sites.items[number].what.kind = work->layout.kind;
    }
    return number;
}

typedef enum row_kind { ROW_TIMED, ROW_TIMELESS, ROW_HEADER } row_kind;

static row_kind kind_of_row(const table_reader *work, const dhi_csv *row) {
    dhi_column_role role = has(work, DHI_COLUMN_DURATION) ? DHI_COLUMN_DURATION : DHI_COLUMN_END;
    const dhi_header_column *timed = &work->layout.header.columns[role];
    dhi_str cell = dhi_csv_cell(row, timed->position);
    if (dhi_str_equal(cell, timed->title))
        return ROW_HEADER;
    return dhi_cell_is_missing(cell) ? ROW_TIMELESS : ROW_TIMED;
}

/* Whether no row with a time follows before the end or the next header. */
static bool closes_table(table_reader *work) {
    dhi_cursor cursor = work->cursor;
    dhi_csv ahead = {.cursor = &cursor, .separator = work->csv.separator};
    row_kind next = ROW_TIMELESS;
    while (next == ROW_TIMELESS && dhi_csv_next(&ahead))
        next = kind_of_row(work, &ahead);
    dhi_csv_free(&ahead);
    return dhi_cursor_check(&work->cursor, cursor.status) && next != ROW_TIMED;
}

/* Whether the row is an event. Others are a repeated header, a closing total, or hold no time. */
static bool is_event(table_reader *work, bool is_first) {
    static const char *const totals[] = {"", "total", "totals", "total:", "grand total", NULL};
    row_kind kind = kind_of_row(work, &work->csv);
    work->timeless += kind == ROW_TIMELESS;
    if (kind != ROW_TIMED)
        return false;
    if (is_first || !is_any(cell_of(work, DHI_COLUMN_ID), totals) || !closes_table(work))
        return true;
    dhi_cursor_check(&work->cursor,
                     dhi_trace_warn(work->trace, work->cursor.error,
                                    "%s: a table's last row is taken for a total, and is left out",
                                    work->cursor.file));
    return false;
}

static void check_width(table_reader *work) {
    for (size_t i = work->layout.width; i < work->csv.cells.count; i++)
        if (work->csv.cells.items[i].size)
            dhi_cursor_fail(&work->cursor, work->csv.record_at, DHM_ERROR_MALFORMED,
                            "this row has %zu cells, but the header has %zu; a name or number "
                            "that holds the separator needs quotes",
                            work->csv.cells.count, work->layout.width);
}

static void read_row(table_reader *work) {
    check_width(work);
    uint64_t start = has(work, DHI_COLUMN_START) ? read_number(work, DHI_COLUMN_START) : 0;
    uint64_t duration = read_duration(work, start);
    uint32_t weight = read_weight(work, &duration);
    uint32_t run = run_of_row(work);
    dhi_event *event =
        dhi_trace_add_event(work->trace, &work->cursor, run, site_of_row(work), start, duration);
    if (event)
        dhi_cursor_allocated(&work->cursor,
                             dhi_trace_annotate(work->trace, event, weight, (dhi_str){0}));
}

static dhm_status read_rows(table_reader *work, const dhi_input *input, dhm_error *error) {
    dhi_trace *trace = work->trace;
    work->clock = dhi_trace_clock(trace, (dhi_clock){.name = "table",
                                                     .unit = work->layout.unit->unit,
                                                     .assumed = work->layout.unit_assumed,
                                                     .resolution = 1});
    size_t events_before = trace->events.count;
    while (dhi_csv_next(&work->csv)) {
        if (is_event(work, trace->events.count == events_before))
            read_row(work);
        dhi_trace_progress(trace, input, work->cursor.at);
    }
    DHI_TRY(work->cursor.status);
    if (work->timeless)
        DHI_TRY(dhi_trace_warn(trace, error, "%s: %zu %s left out for holding no time", input->name,
                               work->timeless, work->timeless == 1 ? "row is" : "rows are"));
    if (!work->rounded)
        return DHM_OK;
    return dhi_trace_warn(
        trace, error, "%s: times are rounded to whole %s%s", input->name, work->layout.unit->name,
        work->layout.unit_assumed ? ", as the header states no unit; give one with --tick-unit"
                                  : "");
}

static dhm_status read_file(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    char mark = trace->options.decimal_mark;
    if (mark && mark != '.' && mark != ',')
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the decimal mark must be '.' or ','");
    table_reader work = {.trace = trace, .cursor = dhi_cursor_text(input, error)};
    work.csv.cursor = &work.cursor;
    dhm_status status = dhi_csv_layout_settle(&work.layout, &work.csv, trace)
                            ? read_rows(&work, input, error)
                            : work.cursor.status;
    dhi_csv_free(&work.csv);
    dhi_table_free(&work.runs);
    return status;
}

const dhi_reader dhi_csv_reader = {"csv",      "CSV or TSV", DHI_TRY_LAST,
                                   recognises, read_file,    has_header};
