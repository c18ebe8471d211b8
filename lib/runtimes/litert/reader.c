/* The output of LiteRT's benchmark tool: finds its tables of the run order among the other text. */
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

/* The text after `phrase`, in any case; its data is NULL where the line lacks it. */
static dhi_str after(dhi_str line, const char *phrase) {
    size_t size = strlen(phrase);
    for (; line.size >= size; line = dhi_str_from(line, 1))
        if (dhi_str_is_nocase(dhi_str_first(line, size), phrase))
            return dhi_str_from(line, size);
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
static void finish_table(scanner *work) {
    dhi_litert_table *table = &work->table;
    work->in_table = work->in_repeat = false;
    if (!table->rows.count)
        return;
    table->loading = true;
    for (size_t i = 0; i < table->rows.count; i++)
        table->loading &= table->rows.items[i].kind == DHI_LITERT_FRAMEWORK;
    table->loading |= work->initialising;
    dhi_litert_add_table(&work->run, table);
    *table = (dhi_litert_table){.rows = {table->rows.items, 0, table->rows.capacity}};
    work->initialised = work->initialising;
}

/* "Timings (microseconds): count=58 first=17196 ... avg=17101.5 std=59" ends a graph's tables. */
static void read_timings(scanner *work, dhi_str line) {
    dhi_str mean = says(line, "avg=") ? after(line, "avg=") : after(line, "curr=");
    bool negative;
    if (!dhi_parse_scaled(leading(mean, "0123456789.e+"), 3, &work->table.mean, &negative))
        work->table.mean = 0;
    finish_table(work);
}

static void check_header_came(scanner *work) {
    if (work->banner_end)
        dhi_cursor_fail(&work->cursor, work->banner_end, DHM_ERROR_MALFORMED,
                        "cut off or changed: this Run Order table lacks the tool's own header");
}

static void read_text(scanner *work, dhi_str line) {
    if (says(line, "Timings (microseconds)")) {
        read_timings(work, line);
    } else if (says(line, "Profiling Info for")) {
        finish_table(work);
        work->initialising = says(line, "Initialization");
        work->initialised = false;
    } else if (says(line, "Delegate internal")) {
        finish_table(work);
        work->table.internal = true;
    } else if (says(line, "Subgraph (index: ")) {
        finish_table(work);
        work->table.subgraph = leading(after(line, "Subgraph (index: "), "0123456789");
    } else if (says(line, "= Run Order =")) {
        finish_table(work);
        work->banner_end = work->cursor.at;
    } else if (says(line, "= Top by ") || says(line, "= Summary by ") ||
               says(line, "Number of nodes executed")) {
        check_header_came(work);
        work->in_table = false;
        work->in_repeat = true;
    }
}

static void open_table(scanner *work) {
    work->in_table = !work->in_repeat;
    work->banner_end = 0;
    /* A second primary table belongs to the regular runs, even where their title is missing. */
    if (work->initialised && !work->table.internal && !work->table.subgraph.data)
        work->initialising = work->initialised = false;
}

static void read_line(scanner *work, dhi_str line) {
    if (dhi_litert_read_header(line, &work->header)) {
        open_table(work);
        return;
    }
    dhi_litert_row row;
    dhi_litert_line kind =
        work->in_table ? dhi_litert_read_row(line, &work->header, &row) : DHI_LITERT_TEXT;
    if (kind == DHI_LITERT_ROW)
        dhi_cursor_allocated(&work->cursor, dhi_vec_push(&work->table.rows, row));
    else if (kind == DHI_LITERT_TEXT)
        read_text(work, line);
    else
        dhi_cursor_fail(&work->cursor, dhi_cursor_place(&work->cursor, line), DHM_ERROR_MALFORMED,
                        "cut off or corrupt: this row lacks a type, a name or one of the "
                        "header's numbers");
}

static dhm_status read_file(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    scanner work = {.cursor = dhi_cursor_text(input, error)};
    work.run = (dhi_litert_run){.trace = trace, .cursor = &work.cursor};
    size_t events_before = trace->events.count;
    for (dhi_str line; dhi_cursor_line(&work.cursor, &line);)
        read_line(&work, line);
    check_header_came(&work);
    finish_table(&work);
    if (trace->events.count == events_before)
        dhi_cursor_fail(&work.cursor, 0, DHM_ERROR_MALFORMED,
                        "no Run Order table has any row; run LiteRT's benchmark tool with "
                        "--enable_op_profiling=true, and pass its whole output");
    free(work.table.rows.items);
    free(work.run.name.items);
    return work.cursor.status;
}

const dhi_reader dhi_litert_reader = {"litert", "LiteRT benchmark output", DHI_TRY_BY_SEARCH,
                                      recognises, read_file};
