/* Finds the tables of the run order in the benchmark tool's output or the library's summary. */
#include "runtimes/litert/reader.h"

#include "base/number.h"
#include "trace/reader.h"

typedef struct scanner {
    dhi_cursor cursor;
    dhi_litert_run run;
    dhi_litert_table table;
    dhi_litert_header header;
    size_t banner_end; /* of a Run Order whose header is still to come, or 0 */
    bool in_table;
    bool in_repeat;    /* under a banner such as "Top by Computation Time" */
    bool initialising; /* under the title of initialisation */
    bool initialised;  /* and past its first table */
} scanner;

static bool recognises(const dhi_input *input) {
    dhi_cursor cursor = dhi_cursor_text(input, NULL);
    dhi_litert_header header;
    for (dhi_str line; dhi_cursor_line(&cursor, &line);)
        if (dhi_litert_read_header(line, &header))
            return true;
    return false;
}

/* Text that went through a web page may have no-break spaces. */
static bool strip_spaces(dhi_str *text) {
    bool found = false;
    while (dhi_str_strip_prefix(text, " ") || dhi_str_strip_prefix(text, "\xC2\xA0"))
        found = true;
    return found;
}

static bool strip_phrase(dhi_str *text, const char *phrase) {
    for (; *phrase; phrase++) {
        if (*phrase == ' ' && strip_spaces(text))
            continue;
        if (!dhi_str_is_nocase(dhi_str_first(*text, 1), (const char[]){*phrase, 0}))
            return false;
        *text = dhi_str_from(*text, 1);
    }
    return true;
}

/* The text after `phrase`, in any case; its data is NULL where the line lacks it. */
static dhi_str after(dhi_str line, const char *phrase) {
    for (; line.size; line = dhi_str_from(line, 1)) {
        dhi_str rest = line;
        if (strip_phrase(&rest, phrase))
            return rest;
    }
    return (dhi_str){0};
}

static bool says(dhi_str line, const char *phrase) {
    return after(line, phrase).data != NULL;
}

static dhi_str leading(dhi_str text, const char *allowed) {
    size_t size = 0;
    while (size < text.size && text.data[size] && strchr(allowed, text.data[size]))
        size++;
    return dhi_str_first(text, size);
}

/* Hands the table over. The title of initialisation may be missing, but its rows give it away. */
static void finish_table(scanner *scan) {
    dhi_litert_table *table = &scan->table;
    scan->in_table = scan->in_repeat = false;
    if (!table->rows.count)
        return;
    table->loading = true;
    for (size_t i = 0; i < table->rows.count; i++)
        table->loading &= table->rows.items[i].kind == DHI_LITERT_FRAMEWORK;
    table->loading |= scan->initialising;
    dhi_litert_add_table(&scan->run, table);
    *table = (dhi_litert_table){.rows = {table->rows.items, 0, table->rows.capacity}};
    scan->initialised = scan->initialising;
}

/* "Timings (microseconds): count=58 first=17196 ... avg=17101.5 std=59" ends a graph's tables. */
static void read_timings(scanner *scan, dhi_str line) {
    dhi_str mean = says(line, "avg=") ? after(line, "avg=") : after(line, "curr=");
    bool negative;
    if (!dhi_parse_scaled(leading(mean, "0123456789.e+"), 3, &scan->table.mean, &negative))
        scan->table.mean = 0;
    finish_table(scan);
}

static void read_subgraph(scanner *scan, dhi_str digits) {
    int64_t index;
    if (dhi_parse_integer(digits, &index) && index < DHI_NONE)
        scan->table.subgraph = (uint32_t)index;
    else
        dhi_cursor_fail(&scan->cursor, dhi_cursor_place(&scan->cursor, digits), DHM_ERROR_MALFORMED,
                        "cut off or corrupt: expected the subgraph's index");
}

static void check_header_came(scanner *scan) {
    if (scan->banner_end)
        dhi_cursor_fail(&scan->cursor, scan->banner_end, DHM_ERROR_MALFORMED,
                        "cut off or changed: this Run Order table lacks the tool's own header");
}

static void read_text(scanner *scan, dhi_str line) {
    if (says(line, "Timings (microseconds)")) {
        read_timings(scan, line);
    } else if (says(line, "Profiling Info for")) {
        finish_table(scan);
        scan->initialising = says(line, "Initialization");
        scan->initialised = false;
    } else if (says(line, "Delegate internal")) {
        finish_table(scan);
        scan->table.internal = true;
    } else if (says(line, "Subgraph (index: ")) {
        finish_table(scan);
        read_subgraph(scan, leading(after(line, "Subgraph (index: "), "0123456789"));
    } else if (says(line, "= Run Order =")) {
        finish_table(scan);
        scan->banner_end = scan->cursor.at;
    } else if (says(line, "= Top by ") || says(line, "= Summary by ") ||
               says(line, "Number of nodes executed")) {
        check_header_came(scan);
        scan->in_table = false;
        scan->in_repeat = true;
    }
}

static void open_table(scanner *scan) {
    scan->in_table = !scan->in_repeat;
    scan->banner_end = 0;
    /* A second primary table belongs to the regular runs, even where their title is missing. */
    if (scan->initialised && !scan->table.internal && !scan->table.subgraph)
        scan->initialising = scan->initialised = false;
}

static void read_line(scanner *scan, dhi_str line) {
    if (dhi_litert_read_header(line, &scan->header)) {
        open_table(scan);
        return;
    }
    dhi_litert_row row;
    dhi_litert_line kind =
        scan->in_table ? dhi_litert_read_row(line, &scan->header, &row) : DHI_LITERT_TEXT;
    if (kind == DHI_LITERT_ROW)
        dhi_cursor_allocated(&scan->cursor, dhi_vec_push(&scan->table.rows, row));
    else if (kind == DHI_LITERT_TEXT)
        read_text(scan, line);
    else
        dhi_cursor_fail(&scan->cursor, dhi_cursor_place(&scan->cursor, line), DHM_ERROR_MALFORMED,
                        "cut off or corrupt: this row lacks a type, a name or one of the "
                        "header's numbers");
}

static dhm_status read_file(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    scanner scan = {.cursor = dhi_cursor_text(input, error)};
    scan.run = (dhi_litert_run){.trace = trace, .cursor = &scan.cursor};
    size_t events_before = trace->events.count;
    for (dhi_str line; dhi_cursor_line(&scan.cursor, &line);)
        read_line(&scan, line);
    check_header_came(&scan);
    finish_table(&scan);
    if (trace->events.count == events_before)
        dhi_cursor_fail(&scan.cursor, 0, DHM_ERROR_MALFORMED,
                        "no Run Order table has any row; run LiteRT's benchmark tool with "
                        "--enable_op_profiling=true, and pass its whole output");
    free(scan.table.rows.items);
    free(scan.run.name.items);
    return scan.cursor.status;
}

const dhi_reader dhi_litert_reader = {"litert", "LiteRT benchmark output or summary",
                                      DHI_TRY_BY_SEARCH, recognises, read_file};
