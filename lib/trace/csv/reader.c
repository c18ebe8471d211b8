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

static bool has_header(const dhi_input *input) {
    dhi_cursor cursor = dhi_cursor_text(input, NULL);
    dhi_header header;
    return dhi_header_find(&cursor, &(dhm_profile_options){0}, &header);
}

/* A table with unknown titles, and a file that is known to be no profile, are taken too, so that
 * their error can be exact. */
static bool recognises(const dhi_input *input) {
    dhi_str start = dhi_str_trim(dhi_str_first(dhi_input_text(input), 512));
    if (!start.size || memchr(start.data, 0, start.size) || start.data[0] == '{')
        return false;
    const dhi_cursor text = dhi_cursor_text(input, NULL);
    size_t at;
    return has_header(input) || dhi_explain_wrong_file(text, &at) ||
           (start.data[0] != '[' && dhi_header_guess(text).data);
}

static dhi_str cell_of(const table_reader *table, dhi_column_role role) {
    return dhi_csv_cell(&table->csv, table->layout.header.columns[role].position);
}

static bool has_column(const table_reader *table, dhi_column_role role) {
    return dhi_header_has(&table->layout.header, role);
}

static bool is_any(dhi_str cell, const char *const *words) {
    while (*words && !dhi_str_is_nocase(cell, *words))
        words++;
    return *words != NULL;
}

static uint64_t read_number(table_reader *table, dhi_column_role role) {
    const dhi_header_column *column = &table->layout.header.columns[role];
    const dhi_time_unit *unit = role == DHI_COLUMN_CALLS ? NULL : column->unit;
    dhi_str cell = cell_of(table, role);
    char mark = table->layout.decimal_mark;
    uint64_t value = 0;
    bool negative = false;
    bool is_number = dhi_csv_number(cell, mark, unit ? unit->shift : 0, &value, &negative);
    if (!is_number || (negative && value))
        dhi_cursor_fail(
            &table->cursor, table->csv.record_at, DHM_ERROR_MALFORMED,
            "\"%.*s\" in column \"%.*s\" is %s", DHI_STR_ARGS(cell), DHI_STR_ARGS(column->title),
            is_number ? "negative"
                      : "not a number with no unit after it, or needs more than 64 bits");
    uint64_t fine;
    if (is_number && unit && unit->unit != DHM_UNIT_NS && !table->rounded)
        table->rounded = dhi_csv_number(cell, mark, 9, &fine, &negative) && fine % 1000000000;
    return value;
}

static uint64_t read_duration(table_reader *table, uint64_t start) {
    if (has_column(table, DHI_COLUMN_DURATION))
        return read_number(table, DHI_COLUMN_DURATION);
    uint64_t end = read_number(table, DHI_COLUMN_END);
    if (end < start)
        dhi_cursor_fail(&table->cursor, table->csv.record_at, DHM_ERROR_MALFORMED,
                        "this row ends at %.*s, before its start at %.*s",
                        DHI_STR_ARGS(cell_of(table, DHI_COLUMN_END)),
                        DHI_STR_ARGS(cell_of(table, DHI_COLUMN_START)));
    return end - start;
}

/* Turns a mean into the sum that an aggregate holds. */
static uint32_t read_weight(table_reader *table, uint64_t *duration) {
    if (!has_column(table, DHI_COLUMN_CALLS))
        return 1;
    uint64_t calls = read_number(table, DHI_COLUMN_CALLS);
    bool is_mean = table->layout.header.columns[DHI_COLUMN_DURATION].holds == DHI_HOLDS_MEAN;
    if (calls > UINT32_MAX || (is_mean && calls && *duration > UINT64_MAX / calls))
        dhi_cursor_fail(&table->cursor, table->csv.record_at, DHM_ERROR_LIMIT,
                        "this row's calls need more than 32 bits, or their time more than 64");
    *duration *= is_mean ? calls : 1;
    return (uint32_t)calls;
}

static uint32_t run_of_row(table_reader *table) {
    dhi_str name = cell_of(table, DHI_COLUMN_RUN);
    bool added;
    dhi_slot *slot = dhi_table_put(&table->runs, name.data, name.size, &added);
    if (slot && added)
        slot->number = dhi_trace_add_run(table->trace, (dhi_run){.nesting = DHI_NEST_BY_TIME});
    return slot ? (uint32_t)slot->number : DHI_NONE;
}

/* DHI_NONE where the row names neither a device nor a thread. A failure stops the cursor. */
static uint32_t track_of_row(table_reader *table) {
    dhi_str device = cell_of(table, DHI_COLUMN_DEVICE);
    dhi_str thread = cell_of(table, DHI_COLUMN_THREAD);
    dhi_str name = device.size ? device : thread;
    if (!name.size)
        return DHI_NONE;
    if (device.size && thread.size)
        name = dhi_str_of(dhi_arena_printf(&table->scratch, "%.*s/%.*s", DHI_STR_ARGS(device),
                                           DHI_STR_ARGS(thread)));
    uint32_t track = name.data ? dhi_trace_track(table->trace, name) : DHI_NONE;
    dhi_arena_free(&table->scratch);
    if (track == DHI_NONE)
        dhi_cursor_allocated(&table->cursor, false);
    return track;
}

static uint32_t site_of_row(table_reader *table) {
    dhi_str id = cell_of(table, DHI_COLUMN_ID);
    dhi_site_key key = id.size ? dhi_site_named(id, DHM_ID_STRING, table->clock)
                               : dhi_site_named(dhi_str_of("(unnamed)"), DHM_ID_NONE, table->clock);
    key.track = track_of_row(table);
    /* Means from two platforms are alternatives, which no view may add up as one op. */
    if (table->layout.kind == DHM_EVENT_AGGREGATE)
        key.ordinal = key.track;
    bool added;
    uint32_t number = dhi_trace_site(table->trace, &key, &added);
    if (added) {
        table->trace->sites.items[number].untyped = true;
        table->trace->sites.items[number].what.kind = table->layout.kind;
    }
    return number;
}

typedef enum row_kind { ROW_TIMED, ROW_TIMELESS, ROW_HEADER } row_kind;

static row_kind kind_of_row(const table_reader *table, const dhi_csv *row) {
    dhi_column_role role =
        has_column(table, DHI_COLUMN_DURATION) ? DHI_COLUMN_DURATION : DHI_COLUMN_END;
    const dhi_header_column *timed = &table->layout.header.columns[role];
    dhi_str cell = dhi_csv_cell(row, timed->position);
    if (dhi_str_equal(cell, timed->title))
        return ROW_HEADER;
    return dhi_cell_is_missing(cell) ? ROW_TIMELESS : ROW_TIMED;
}

/* Whether no row with a time follows before the end or the next header. */
static bool closes_table(table_reader *table) {
    dhi_cursor cursor = table->cursor;
    dhi_csv ahead = {.cursor = &cursor, .separator = table->csv.separator};
    row_kind next = ROW_TIMELESS;
    while (next == ROW_TIMELESS && dhi_csv_next(&ahead))
        next = kind_of_row(table, &ahead);
    dhi_csv_free(&ahead);
    return dhi_cursor_check(&table->cursor, cursor.status) && next != ROW_TIMED;
}

/* Whether the row is an event. Others are a repeated header, a closing total, or hold no time. */
static bool is_event(table_reader *table, bool is_first) {
    static const char *const totals[] = {"", "total", "totals", "total:", "grand total", NULL};
    row_kind kind = kind_of_row(table, &table->csv);
    table->timeless += kind == ROW_TIMELESS;
    if (kind != ROW_TIMED)
        return false;
    if (is_first || !is_any(cell_of(table, DHI_COLUMN_ID), totals) || !closes_table(table))
        return true;
    dhi_cursor_check(&table->cursor,
                     dhi_trace_warn(table->trace, table->cursor.error,
                                    "%s: a table's last row is taken for a total, and is left out",
                                    table->cursor.file));
    return false;
}

static void check_width(table_reader *table) {
    if (dhi_csv_has_surplus(&table->csv, table->layout.width))
        dhi_cursor_fail(&table->cursor, table->csv.record_at, DHM_ERROR_MALFORMED,
                        "this row has %zu cells, but the header has %zu; a name or number "
                        "that holds the separator needs quotes",
                        table->csv.cells.count, table->layout.width);
}

static void read_row(table_reader *table) {
    check_width(table);
    uint64_t start = has_column(table, DHI_COLUMN_START) ? read_number(table, DHI_COLUMN_START) : 0;
    uint64_t duration = read_duration(table, start);
    uint32_t weight = read_weight(table, &duration);
    uint32_t run = run_of_row(table);
    dhi_event *event =
        dhi_trace_add_event(table->trace, &table->cursor, run, site_of_row(table), start, duration);
    if (event)
        dhi_trace_annotate(table->trace, &table->cursor, event, weight, (dhi_str){0});
}

static dhm_status read_rows(table_reader *table, const dhi_input *input, dhm_error *error) {
    dhi_trace *trace = table->trace;
    table->clock = dhi_trace_clock(trace, (dhi_clock){.name = "table",
                                                      .unit = table->layout.unit->unit,
                                                      .assumed = table->layout.unit_assumed,
                                                      .resolution = 1});
    size_t events_before = trace->events.count;
    while (dhi_csv_next(&table->csv)) {
        if (is_event(table, trace->events.count == events_before))
            read_row(table);
        dhi_trace_progress(trace, input, table->cursor.at);
    }
    DHI_TRY(table->cursor.status);
    if (table->timeless)
        DHI_TRY(dhi_trace_warn(trace, error, "%s: %zu %s left out for holding no time", input->name,
                               table->timeless, table->timeless == 1 ? "row is" : "rows are"));
    if (!table->rounded)
        return DHM_OK;
    return dhi_trace_warn(
        trace, error, "%s: times are rounded to whole %s%s", input->name, table->layout.unit->name,
        table->layout.unit_assumed ? ", as the header states no unit; give one with --tick-unit"
                                   : "");
}

static dhm_status read_file(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    char mark = trace->options.decimal_mark;
    if (mark && mark != '.' && mark != ',')
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the decimal mark must be '.' or ','");
    table_reader table = {.trace = trace, .cursor = dhi_cursor_text(input, error)};
    table.csv.cursor = &table.cursor;
    dhm_status status = dhi_csv_layout_detect(&table.layout, &table.csv, trace)
                            ? read_rows(&table, input, error)
                            : table.cursor.status;
    dhi_csv_free(&table.csv);
    dhi_table_free(&table.runs);
    return status;
}

const dhi_reader dhi_csv_reader = {"csv",      "CSV or TSV", DHI_TRY_LAST,
                                   recognises, read_file,    has_header};
