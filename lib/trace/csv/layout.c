#include "trace/csv/layout.h"

#include "trace/csv/dialect.h"

static const char *const option_names[] = {"--id-column", "--duration-column", "--start-column",
                                           "--end-column"};

/* The part of the text in which a header is looked for. */
static dhi_cursor opening(dhi_cursor cursor, size_t size) {
    cursor.size = size < cursor.size ? size : cursor.size;
    cursor.at = 0;
    return cursor;
}

static void refuse_headless(dhi_cursor *cursor, const dhm_profile_options *options) {
    dhi_str guess = dhi_header_guess(opening(*cursor, SIZE_MAX));
    size_t at = guess.data ? dhi_cursor_place(cursor, guess) : 0;
    const char *const wanted[] = {options->id_column, options->duration_column,
                                  options->start_column, options->end_column};
    char separator = (char)(options->separator ? options->separator : dhi_csv_sniff(guess));
    for (size_t i = 0; i < DHI_COUNT(wanted); i++)
        if (wanted[i] && guess.data && !dhi_csv_has(guess, separator, wanted[i]))
            dhi_cursor_fail(cursor, at, DHM_ERROR_MALFORMED,
                            "no column is called \"%.80s\" (%s); the header is: %.*s", wanted[i],
                            option_names[i], DHI_STR_ARGS(guess));
    char formats[256] = "";
    for (size_t i = 0; dhm_trace_format(i, NULL); i++)
        dhi_append(formats, sizeof formats, ", ", "%s", dhm_trace_format(i, NULL));
    dhi_cursor_fail(cursor, at, DHM_ERROR_UNRECOGNISED,
                    "no header names an identifier with a duration, or with a start and an end; "
                    "name the columns with --id-column and --duration-column, or --start-column "
                    "and --end-column%s%.*s; these formats are read: %s",
                    guess.data ? "; the header is: " : "", DHI_STR_ARGS(guess), formats);
}

static bool find_header(dhi_header *header, dhi_cursor *cursor,
                        const dhm_profile_options *options) {
    bool found = dhi_header_find(cursor, options, header);
    size_t end = found ? cursor->at + header->line.size : SIZE_MAX;
    bool insists = found && (options->duration_column || options->end_column);
    size_t at = 0;
    const char *wrong_file = insists ? NULL : dhi_explain_wrong_file(opening(*cursor, end), &at);
    if (wrong_file)
        dhi_cursor_fail(cursor, at, DHM_ERROR_UNRECOGNISED, "%s", wrong_file);
    else if (!found)
        refuse_headless(cursor, options);
    return found && !wrong_file;
}

/* Takes the row under the header where it holds the units, as some spreadsheets have it. */
static void take_units_row(dhi_header *header, dhi_csv *csv) {
    size_t row_at = csv->cursor->at;
    bool has_row = dhi_csv_next(csv);
    bool taken = false;
    for (size_t role = DHI_COLUMN_DURATION; has_row && role <= DHI_COLUMN_END; role++) {
        dhi_header_column *column = &header->columns[role];
        const dhi_time_unit *unit = dhi_time_unit_in(dhi_csv_cell(csv, column->position));
        if (unit && (!column->unit || column->unit == unit)) {
            column->unit = unit;
            taken = true;
        }
    }
    if (!taken && csv->cursor->status == DHM_OK)
        csv->cursor->at = row_at;
}

static dhm_status check_choices(const dhi_header *header, dhi_cursor *cursor, dhi_trace *trace) {
    for (size_t role = 0; role < DHI_COUNT(option_names); role++) {
        const dhi_header_column *column = &header->columns[role];
        if (column->repeated)
            return dhi_cursor_fail(
                cursor, dhi_cursor_place(cursor, column->title), DHM_ERROR_MALFORMED,
                "two columns are called \"%.*s\"; rename one of them", DHI_STR_ARGS(column->title));
        if (column->rival.data)
            DHI_TRY(dhi_trace_warn(trace, cursor->error,
                                   "%s: column \"%.*s\" is read, and not \"%.*s\"; %s chooses",
                                   cursor->file, DHI_STR_ARGS(column->title),
                                   DHI_STR_ARGS(column->rival), option_names[role]));
    }
    return DHM_OK;
}

static const dhi_time_unit *unit_from_options(const dhm_profile_options *options) {
    const dhi_time_unit *unit = NULL;
    for (size_t i = 0; i < options->clock_count; i++)
        if (!options->clocks[i].backend && options->clocks[i].unit)
            unit = dhi_time_unit_named(options->clocks[i].unit);
    return unit;
}

/* The user's unit is applied here, and not with the clocks, so that fractions survive. */
static dhm_status choose_units(dhi_csv_layout *layout, const dhi_time_unit *row_unit,
                               dhi_cursor *cursor, dhi_trace *trace) {
    dhi_header_column *columns = layout->header.columns;
    const dhi_time_unit *given = row_unit ? row_unit : unit_from_options(&trace->options);
    const dhi_time_unit *stated = NULL;
    for (size_t role = DHI_COLUMN_END; role >= DHI_COLUMN_DURATION; role--)
        stated = columns[role].unit ? columns[role].unit : stated;
    layout->rows_state_units = row_unit != NULL;
    layout->unit_assumed = !given && !stated;
    const dhi_time_unit *fallback = given ? given : stated;
    if (layout->unit_assumed)
        fallback = dhi_time_unit_named("ticks");
    for (size_t role = DHI_COLUMN_DURATION; role <= DHI_COLUMN_END; role++) {
        layout->titles_state[role] = columns[role].unit != NULL;
        if (columns[role].unit)
            continue;
        columns[role].unit = fallback;
        if (columns[role].position != DHI_NOWHERE && stated && !given)
            DHI_TRY(dhi_trace_warn(trace, cursor->error,
                                   "%s: column \"%.*s\" states no unit, and is read in %s like its "
                                   "neighbour; --tick-unit gives another",
                                   cursor->file, DHI_STR_ARGS(columns[role].title), stated->name));
    }
    bool has_duration = dhi_header_has(&layout->header, DHI_COLUMN_DURATION);
    layout->unit = columns[has_duration ? DHI_COLUMN_DURATION : DHI_COLUMN_END].unit;
    if (columns[DHI_COLUMN_START].unit->unit == layout->unit->unit)
        return DHM_OK;
    columns[DHI_COLUMN_START].position = DHI_NOWHERE;
    if (has_duration)
        return DHM_OK;
    return dhi_cursor_fail(cursor, dhi_cursor_place(cursor, layout->header.line),
                           DHM_ERROR_MALFORMED, "the start is in %s, but the end is in %s",
                           columns[DHI_COLUMN_START].unit->name, layout->unit->name);
}

typedef struct survey {
    unsigned marks;
    size_t doubt_at;               /* the first row with a comma in a time */
    bool any_start;                /* some start is a number, and not a date or other text */
    const dhi_time_unit *row_unit; /* the first that a row states for itself */
} survey;

/* Looks over the rows, and puts the cursor back. */
static survey survey_rows(const dhi_csv_layout *layout, dhi_csv *csv) {
    survey seen = {0};
    size_t first_row_at = csv->cursor->at;
    while (dhi_csv_next(csv)) {
        for (dhi_column_role role = DHI_COLUMN_DURATION; role <= DHI_COLUMN_END; role++) {
            dhi_str cell = dhi_cell_of(layout, csv, role);
            const dhi_time_unit *unit = dhi_take_time_unit(&cell);
            seen.marks |= dhi_csv_marks(cell);
            seen.row_unit = seen.row_unit ? seen.row_unit : unit;
        }
        if (!seen.row_unit && dhi_header_has(&layout->header, DHI_COLUMN_UNIT))
            seen.row_unit = dhi_time_unit_in(dhi_cell_of(layout, csv, DHI_COLUMN_UNIT));
        if (!seen.doubt_at && seen.marks & (DHI_MARK_COMMA | DHI_MARK_MAYBE_COMMA))
            seen.doubt_at = csv->record_at;
        dhi_str start = dhi_cell_of(layout, csv, DHI_COLUMN_START);
        dhi_take_time_unit(&start);
        uint64_t magnitude;
        bool negative;
        seen.any_start = seen.any_start || dhi_csv_marks(start) ||
                         dhi_csv_number(start, '.', 0, &magnitude, &negative);
    }
    if (csv->cursor->status == DHM_OK)
        csv->cursor->at = first_row_at;
    return seen;
}

/* The decimal mark, or 0 where the numbers leave it open. `*doubtful` says that some of them
 * could be read the other way. Semicolons between cells go with decimal commas. */
static char decimal_mark_for(unsigned marks, char separator, bool *doubtful) {
    bool point = marks & DHI_MARK_POINT;
    bool comma = marks & DHI_MARK_COMMA;
    bool maybe_point = marks & DHI_MARK_MAYBE_POINT;
    bool maybe_comma = marks & DHI_MARK_MAYBE_COMMA;
    if (point && comma)
        return 0;
    if (point || comma) {
        *doubtful = point ? maybe_comma : maybe_point;
        return point ? '.' : ',';
    }
    *doubtful = marks && separator == ';';
    if (!maybe_comma)
        return '.';
    return (char)(separator == ';' && !maybe_point ? ',' : 0);
}

static dhm_status choose_decimal_mark(dhi_csv_layout *layout, survey seen, dhi_cursor *cursor,
                                      dhi_trace *trace) {
    bool doubtful = false;
    layout->decimal_mark = trace->options.decimal_mark;
    if (!layout->decimal_mark)
        layout->decimal_mark = decimal_mark_for(seen.marks, layout->header.separator, &doubtful);
    if (!layout->decimal_mark)
        return dhi_cursor_fail(cursor, seen.doubt_at, DHM_ERROR_MALFORMED,
                               "the times do not tell whether a comma marks decimals or groups "
                               "thousands; give --decimal-mark , or --decimal-mark .");
    if (!doubtful)
        return DHM_OK;
    return dhi_trace_warn(trace, cursor->error,
                          "%s: '%c' is read as the decimal mark, and '%c' as grouping thousands; "
                          "--decimal-mark chooses",
                          cursor->file, layout->decimal_mark,
                          layout->decimal_mark == '.' ? ',' : '.');
}

static bool has_entries(const dhm_map *map) {
    for (size_t i = 0; i < dhm_map_method_count(map); i++) {
        const dhm_method *method = dhm_map_method(map, i);
        for (size_t j = 0; j < dhm_method_instruction_count(method); j++)
            if (dhm_entries_count(dhm_method_instruction(method, j)->entries))
                return true;
    }
    return false;
}

/* Numbers can be looked up only among entries, so a map that has none is given the names. */
static void choose_identifier(dhi_header *header, const dhm_profile_options *options) {
    dhi_header_column *label = &header->columns[DHI_COLUMN_LABEL];
    if (label->position == DHI_NOWHERE || options->id_column || !options->map ||
        has_entries(options->map))
        return;
    header->columns[DHI_COLUMN_ID] = *label;
    label->position = DHI_NOWHERE;
}

static dhm_event_kind kind_of(const dhi_header *header) {
    if (header->columns[DHI_COLUMN_DURATION].holds != DHI_HOLDS_ONE ||
        dhi_header_has(header, DHI_COLUMN_CALLS))
        return DHM_EVENT_AGGREGATE;
    return dhi_header_has(header, DHI_COLUMN_START) ? DHM_EVENT_SPAN : DHM_EVENT_DURATION;
}

bool dhi_csv_layout_detect(dhi_csv_layout *layout, dhi_csv *csv, dhi_trace *trace) {
    dhi_cursor *cursor = csv->cursor;
    dhi_header *header = &layout->header;
    if (!find_header(header, cursor, &trace->options))
        return false;
    csv->separator = header->separator;
    if (!dhi_csv_next(csv))
        return false;
    layout->width = csv->cells.count;
    dhi_adapt_header(header, csv);
    choose_identifier(header, &trace->options);
    take_units_row(header, csv);
    survey seen = survey_rows(layout, csv);
    if (!seen.any_start && !trace->options.start_column &&
        dhi_header_has(header, DHI_COLUMN_DURATION))
        header->columns[DHI_COLUMN_START] = (dhi_header_column){.position = DHI_NOWHERE};
    bool detected = cursor->status == DHM_OK &&
                    dhi_cursor_check(cursor, check_choices(header, cursor, trace)) &&
                    dhi_cursor_check(cursor, choose_units(layout, seen.row_unit, cursor, trace)) &&
                    dhi_cursor_check(cursor, choose_decimal_mark(layout, seen, cursor, trace)) &&
                    dhi_cursor_check(cursor, dhi_drop_rounded_starts(layout, csv, trace));
    layout->kind = kind_of(header);
    return detected;
}
