/* Any table whose rows hold an identifier with a duration, or with a start and an end. */
#include "trace/reader.h"
#include "base/number.h"
#include "trace/csv/dialect.h"
#include "trace/csv/totals.h"

typedef struct table_reader {
    dhi_trace *trace;
    dhi_cursor cursor;
    dhi_csv csv;
    dhi_csv_layout layout;
    uint32_t clock;
    dhi_table runs;        /* the run column's text -> the run, within the current table */
    uint32_t run;          /* of the last row, or DHI_NONE */
    const char *first_id;  /* of the first row with a time */
    uint32_t first_run;    /* of the current table */
    bool after_header;     /* no event has come since the header was repeated */
    size_t first_run_rows; /* how many it had before another run began */
    bool has_left_first_run, is_interleaved;
    bool is_appended;
    uint32_t next_to_join, end_of_joining; /* the runs of earlier files that this one shares */
    bool repeats_names;                    /* within the first run of the first table */
    size_t sites_before_row;
    bool has_thread_ids;
    dhi_totals_finder totals;
    dhi_arena scratch;
    size_t timeless; /* rows left out */
    size_t doubts;   /* rows that may or may not be totals */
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
    return dhi_cell_of(&table->layout, &table->csv, role);
}

static bool has_column(const table_reader *table, dhi_column_role role) {
    return dhi_header_has(&table->layout.header, role);
}

/* A table that was appended to this one need not have its columns. */
static bool is_header(const table_reader *table) {
    dhi_cursor line = table->cursor;
    line.size = line.at;
    line.at = table->csv.record_at;
    dhi_header header;
    return dhi_header_find(&line, &table->trace->options, &header);
}

static uint64_t read_number(table_reader *table, dhi_column_role role) {
    static const char *const faults[] = {
        [DHI_CELL_NO_NUMBER] = "is not a number, or needs more than 64 bits",
        [DHI_CELL_NEGATIVE] = "is negative",
        [DHI_CELL_NO_UNIT] = "has no unit of time, though other rows have theirs",
        [DHI_CELL_TWO_UNITS] = "has another unit in its row than in its title"};
    dhi_cell_number number = dhi_read_cell(&table->layout, &table->csv, role);
    const char *fault = faults[number.fault];
    if (!fault && number.unit && number.unit->unit != table->layout.unit->unit)
        fault = "counts in a unit that cannot be added to the other rows'";
    if (fault && is_header(table))
        dhi_csv_fail(&table->csv,
                     "a table with other columns starts here; give each table its own file");
    else if (fault)
        dhi_csv_fail(&table->csv, "\"%.*s\" in column \"%.*s\" %s",
                     DHI_STR_ARGS(cell_of(table, role)),
                     DHI_STR_ARGS(table->layout.header.columns[role].title), fault);
    uint64_t fine;
    bool negative;
    if (!fault && number.unit && number.unit->unit != DHM_UNIT_NS && !table->rounded)
        table->rounded =
            dhi_csv_number(number.digits, table->layout.decimal_mark, 9, &fine, &negative) &&
            fine % 1000000000;
    return number.value;
}

static uint64_t read_duration(table_reader *table, uint64_t start) {
    if (has_column(table, DHI_COLUMN_DURATION))
        return read_number(table, DHI_COLUMN_DURATION);
    uint64_t end = read_number(table, DHI_COLUMN_END);
    if (end == start && dhi_cell_is_rounded(&table->layout, &table->csv, DHI_COLUMN_END))
        dhi_csv_fail(&table->csv,
                     "this row starts and ends at %.*s, as a spreadsheet rounded them; save them "
                     "with all their digits",
                     DHI_STR_ARGS(cell_of(table, DHI_COLUMN_END)));
    if (end < start)
        dhi_csv_fail(&table->csv, "this row ends at %.*s, before its start at %.*s",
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

/* 1 + the delegate call that the row names, or 0. */
static uint32_t call_of_row(const table_reader *table) {
    int64_t call;
    bool is_named = dhi_parse_integer(cell_of(table, DHI_COLUMN_INSTRUCTION), &call) && call >= 0 &&
                    call < DHI_NONE - 1;
    return is_named ? (uint32_t)call + 1 : 0;
}

/* A compiler may write a file for each partition. This one joins the runs of the files before it,
 * unless they have its call already. Returns the first of those runs, or DHI_NONE. */
static uint32_t find_runs_to_join(const table_reader *table) {
    const dhi_trace *trace = table->trace;
    const dhi_run *runs = trace->runs.items;
    uint32_t call = call_of_row(table);
    size_t first = trace->runs.count;
    while (call && first && runs[first - 1].is_of_calls &&
           runs[first - 1].source == runs[trace->runs.count - 1].source)
        first--;
    for (size_t i = trace->events.count; i-- > 0 && trace->events.items[i].run >= first;)
        if (trace->sites.items[trace->events.items[i].site].named_call == call)
            return DHI_NONE;
    return first < trace->runs.count ? (uint32_t)first : DHI_NONE;
}

static uint32_t next_run(table_reader *table) {
    if (!table->first_id && table->run == DHI_NONE) {
        table->next_to_join = find_runs_to_join(table);
        table->end_of_joining = (uint32_t)table->trace->runs.count;
    }
    if (table->next_to_join < table->end_of_joining)
        return table->next_to_join++;
    return dhi_trace_add_run(table->trace, (dhi_run){.nesting = DHI_NEST_BY_TIME,
                                                     .is_of_calls = call_of_row(table) > 0});
}

/* A run's name may stand on its first row only, as merged cells are saved. */
static void enter_run(table_reader *table) {
    dhi_str name = cell_of(table, DHI_COLUMN_RUN);
    if (!name.size && table->run != DHI_NONE)
        return;
    bool added;
    dhi_slot *slot = dhi_table_put(&table->runs, name.data, name.size, &added);
    if (slot && added)
        slot->number = next_run(table);
    uint32_t run = slot ? (uint32_t)slot->number : DHI_NONE;
    dhi_cursor_allocated(&table->cursor, run != DHI_NONE);
    if (run != table->run)
        table->totals.run = table->totals.section = (dhi_row_tally){0};
    table->run = run;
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
    bool is_thread = table->has_thread_ids && name.data && dhi_is_digit(name.data[0]);
    uint32_t track =
        name.data ? (is_thread ? dhi_trace_thread : dhi_trace_track)(table->trace, name) : DHI_NONE;
    dhi_arena_free(&table->scratch);
    if (track == DHI_NONE)
        dhi_cursor_allocated(&table->cursor, false);
    return track;
}

/* A number that stands beside different names keeps none of them. */
static void label_site(table_reader *table, dhm_attribution *what, bool is_new) {
    dhi_str label = cell_of(table, DHI_COLUMN_LABEL);
    if (is_new && label.size) {
        what->label = dhi_trace_keep(table->trace, label);
        dhi_cursor_allocated(&table->cursor, what->label != NULL);
    } else if (!dhi_str_is(label, what->label)) {
        what->label = NULL;
    }
}

static bool says_yes(dhi_str cell) {
    return cell.size && (dhi_str_is(cell, "1") || dhi_str_is_nocase(cell, "true") ||
                         dhi_str_is_nocase(cell, "yes"));
}

static uint32_t site_of_row(table_reader *table) {
    dhi_str id = cell_of(table, DHI_COLUMN_ID);
    dhi_site_key key = id.size ? dhi_site_named(id, DHM_ID_STRING, table->clock)
                               : dhi_site_named(dhi_str_of("(unnamed)"), DHM_ID_NONE, table->clock);
    key.track = track_of_row(table);
    /* Means from two platforms are alternatives, which no view may add up as one op. */
    if (table->layout.kind == DHM_EVENT_AGGREGATE)
        key.ordinal = key.track;
    uint32_t call = call_of_row(table);
    key.ordinal = call ? call - 1 : key.ordinal;
    bool added;
    uint32_t number = dhi_trace_site(table->trace, &key, &added);
    if (added) {
        table->trace->sites.items[number].untyped = true;
        table->trace->sites.items[number].what.kind = table->layout.kind;
        table->trace->sites.items[number].named_call = call;
    }
    if (number != DHI_NONE && says_yes(cell_of(table, DHI_COLUMN_ESTIMATE)))
        table->trace->sites.items[number].what.estimate = true;
    if (number != DHI_NONE && has_column(table, DHI_COLUMN_LABEL))
        label_site(table, &table->trace->sites.items[number].what, added);
    return number;
}

/* A header is repeated on each page of one table, and where a table was appended to another. An
 * appended one comes back to the first run, with its first row or with a name that stood once. */
static bool is_start_of_table(table_reader *table) {
    if (!table->first_id || table->run != table->first_run) {
        table->has_left_first_run = table->first_id != NULL;
        return false;
    }
    bool is_first_row = dhi_str_is(cell_of(table, DHI_COLUMN_ID), table->first_id);
    if (table->has_left_first_run && !table->after_header) {
        table->is_interleaved |= !is_first_row || !table->first_run_rows;
        return !table->is_interleaved;
    }
    table->first_run_rows++;
    if (!table->after_header || is_first_row || table->repeats_names)
        return table->after_header && is_first_row;
    return site_of_row(table) < table->sites_before_row;
}

/* An appended table's runs are runs of their own. */
static void notice_appended_table(table_reader *table) {
    dhi_str id = cell_of(table, DHI_COLUMN_ID);
    table->sites_before_row = table->trace->sites.count;
    bool starts_over = is_start_of_table(table);
    table->after_header = false;
    if (starts_over) {
        dhi_table_free(&table->runs);
        table->run = DHI_NONE;
        table->has_left_first_run = false;
        table->is_appended = true;
        enter_run(table);
        dhi_cursor_check(
            &table->cursor,
            dhi_trace_note(table->trace, table->cursor.error,
                           "%s holds several tables, and each is read as runs of its own",
                           table->cursor.file));
    }
    if (starts_over || !table->first_id)
        table->first_run = table->run;
    if (!table->first_id) {
        table->first_id = dhi_trace_keep(table->trace, id.data ? id : dhi_str_of(""));
        dhi_cursor_allocated(&table->cursor, table->first_id != NULL);
    }
}

/* Whether the row has a time. Others repeat the header or its row of units, or hold none. */
static bool is_timed(table_reader *table) {
    dhi_column_role role =
        has_column(table, DHI_COLUMN_DURATION) ? DHI_COLUMN_DURATION : DHI_COLUMN_END;
    dhi_str cell = cell_of(table, role);
    if (cell.size && dhi_is_digit(cell.data[0]))
        return true;
    dhi_str_strip_prefix(&cell, "\xef\xbb\xbf");
    if (dhi_str_equal(cell, table->layout.header.columns[role].title) ||
        (table->after_header && dhi_time_unit_in(cell) == table->layout.unit)) {
        table->after_header = true;
        return false;
    }
    if (!dhi_cell_is_missing(cell))
        return true;
    bool only_names_run =
        cell_of(table, DHI_COLUMN_RUN).size && !cell_of(table, DHI_COLUMN_ID).size;
    table->timeless += !only_names_run;
    return false;
}

/* Whether the row is an event, and does not sum up others. */
static bool is_event(table_reader *table) {
    dhi_row_verdict verdict = dhi_judge_row(&table->totals, &table->layout, &table->csv);
    dhi_cursor *cursor = &table->cursor;
    dhi_str name = cell_of(table, DHI_COLUMN_ID);
    if (verdict == DHI_ROW_TOTAL)
        dhi_cursor_check(cursor, dhi_trace_note(table->trace, cursor->error,
                                                "%s: the rows that sum up others are left out",
                                                cursor->file));
    else if (verdict != DHI_ROW_EVENT && !table->doubts++)
        dhi_warn_while_reading(
            table->trace, cursor, "%s: the row \"%.*s\" does not agree with the other rows, but %s",
            cursor->file, DHI_STR_ARGS(name),
            verdict == DHI_ROW_DOUBTFUL_TOTAL ? "is taken for a total, and is left out"
                                              : "may be a total; it is read as an op");
    return verdict == DHI_ROW_EVENT || verdict == DHI_ROW_DOUBTFUL_EVENT;
}

static void check_width(table_reader *table) {
    if (dhi_csv_has_surplus(&table->csv, table->layout.width))
        dhi_csv_fail(&table->csv,
                     "this row has %zu cells, but the header has %zu; a name or number "
                     "that holds the separator needs quotes",
                     table->csv.cells.count, table->layout.width);
}

static void read_row(table_reader *table) {
    check_width(table);
    uint64_t start = has_column(table, DHI_COLUMN_START) ? read_number(table, DHI_COLUMN_START) : 0;
    uint64_t duration = read_duration(table, start);
    uint32_t weight = read_weight(table, &duration);
    uint32_t site = site_of_row(table);
    table->repeats_names |=
        site < table->sites_before_row && table->run == table->first_run && !table->is_appended;
    dhi_event *event =
        dhi_trace_add_event(table->trace, &table->cursor, table->run, site, start, duration);
    if (event)
        dhi_trace_annotate(table->trace, &table->cursor, event, weight, (dhi_str){0});
}

static dhm_status read_rows(table_reader *table, const dhi_input *input, dhm_error *error) {
    dhi_trace *trace = table->trace;
    table->clock = dhi_trace_clock(trace, (dhi_clock){.name = "table",
                                                      .unit = table->layout.unit->unit,
                                                      .assumed = table->layout.unit_assumed,
                                                      .resolution = 1});
    const dhi_header_column *columns = table->layout.header.columns;
    table->has_thread_ids = dhi_holds_thread_ids(
        &columns[has_column(table, DHI_COLUMN_DEVICE) ? DHI_COLUMN_DEVICE : DHI_COLUMN_THREAD]);
    while (dhi_csv_next(&table->csv)) {
        bool has_time = is_timed(table);
        if (has_time || (!table->after_header && cell_of(table, DHI_COLUMN_RUN).size))
            enter_run(table);
        if (has_time)
            notice_appended_table(table);
        if (has_time && is_event(table))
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
    table_reader table = {.trace = trace, .cursor = dhi_cursor_text(input, error), .run = DHI_NONE};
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
