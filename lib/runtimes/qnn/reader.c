/* A row is a node's time in one run, or a summary such as "QNN (execute) time". Summaries overlap
 * the nodes and each other, so they are kept and never added.
 *
 * Nothing marks where a run starts, and one run may execute several graphs. So a node's n-th row
 * belongs to run n, and the rows of a summary are dealt out evenly among the runs. */
#include "trace/reader.h"
#include "base/number.h"
#include "codec/sheet.h"
#include "runtimes/qnn/qnn.h"

enum { MESSAGE, TIME, UNIT, LEVEL, NAME };

static const dhi_sheet_layout layout = {
    {"Message", "Time", "Unit of Measurement", "Event Level", "Event Identifier"}, 5, TIME};

static const struct unit {
    const char *name;
    dhm_unit unit;
    int shift;
} units[] = {{"CYCLES", DHM_UNIT_CYCLES, 0},
             {"US", DHM_UNIT_NS, 3},
             {"BYTES", DHM_UNIT_BYTES, 0},
             {"COUNT", DHM_UNIT_COUNT, 0}};

typedef struct tally {
    size_t rows, dealt;
} tally;

typedef struct row {
    uint64_t value;
    uint32_t site;
    bool is_loading;
} row;

typedef struct table_reader {
    dhi_trace *trace;
    dhi_sheet sheet;
    bool is_loading; /* the last row at the top level was about loading */
    DHI_VEC(row) rows;
    tally *tallies; /* by site, of the rows that are not about loading */
    size_t runs;
    uint64_t *ends; /* by run, with loading last: its time so far */
} table_reader;

static bool recognises(const dhi_input *input) {
    return dhi_sheet_is_in(input, &layout);
}

static bool is_node(const dhi_sheet *sheet) {
    return dhi_str_is_nocase(dhi_sheet_cell(sheet, MESSAGE), "NODE") ||
           dhi_str_find(dhi_sheet_cell(sheet, NAME), DHI_QNN_NUMBER) != DHI_NOWHERE;
}

static bool is_loading_phase(const dhi_sheet *sheet) {
    static const char *const phases[] = {"INIT", "FINALIZE", "DEINIT", "DE-INIT"};
    return dhi_str_among(dhi_sheet_cell(sheet, MESSAGE), phases, DHI_COUNT(phases));
}

static bool tells_of_loading(const dhi_sheet *sheet) {
    static const char *const words[] = {"(finalize)", "(load binary)", "(init)", "(deinit)"};
    for (size_t i = 0; i < DHI_COUNT(words); i++)
        if (dhi_str_find(dhi_sheet_cell(sheet, NAME), words[i]) != DHI_NOWHERE)
            return true;
    return is_loading_phase(sheet);
}

/* NULL for a row that holds no figure, such as one whose unit is OBJECT. */
static const struct unit *unit_of(dhi_sheet *sheet) {
    dhi_str name = dhi_sheet_cell(sheet, UNIT);
    for (size_t i = 0; i < DHI_COUNT(units); i++)
        if (dhi_str_is_nocase(name, units[i].name))
            return &units[i];
    if (is_node(sheet))
        dhi_csv_fail(&sheet->csv, "a node's unit must be CYCLES or US, not '%.*s'",
                     DHI_STR_ARGS(name));
    return NULL;
}

static dhm_event_kind kind_of(const table_reader *self, const struct unit *unit) {
    if (unit->unit == DHM_UNIT_BYTES || unit->unit == DHM_UNIT_COUNT)
        return DHM_EVENT_COUNTER;
    bool is_whole_phase = is_loading_phase(&self->sheet) &&
                          dhi_str_is(dhi_sheet_cell(&self->sheet, LEVEL), "ROOT") &&
                          dhi_str_starts(dhi_sheet_cell(&self->sheet, NAME), "QNN (");
    return is_node(&self->sheet) || is_whole_phase ? DHM_EVENT_DURATION : DHM_EVENT_SUMMARY;
}

static void read_row(table_reader *self) {
    dhi_sheet *sheet = &self->sheet;
    dhi_trace *trace = self->trace;
    dhi_cursor *cursor = sheet->csv.cursor;
    if (dhi_str_is(dhi_sheet_cell(sheet, LEVEL), "ROOT") || is_node(sheet))
        self->is_loading = !is_node(sheet) && tells_of_loading(sheet);
    const struct unit *unit = unit_of(sheet);
    if (!unit)
        return;
    dhi_str name = dhi_sheet_cell(sheet, NAME);
    if (!name.size && is_node(sheet))
        dhi_csv_fail(&sheet->csv, "this node has no name");
    uint64_t value = dhi_sheet_number(sheet, TIME, unit->shift);
    uint32_t clock = dhi_trace_clock(trace, (dhi_clock){.name = DHI_QNN, .unit = unit->unit});
    dhi_site_key key =
        dhi_site_named(name.size ? name : dhi_sheet_cell(sheet, MESSAGE), DHM_ID_STRING, clock);
    bool added;
    uint32_t number = dhi_trace_site(trace, &key, &added);
    row figure = {value, number, self->is_loading};
    if (!dhi_cursor_allocated(cursor, number != DHI_NONE && dhi_vec_push(&self->rows, figure)))
        return;
    dhi_site *site = &trace->sites.items[number];
    site->handler = site->what.backend = DHI_QNN;
    site->what.kind = kind_of(self, unit);
}

static dhm_status count_runs(table_reader *self) {
    dhi_cursor *cursor = self->sheet.csv.cursor;
    size_t fewest = SIZE_MAX;
    self->tallies = dhi_calloc(self->trace->sites.count, sizeof *self->tallies);
    DHI_TRY(dhi_allocated(self->tallies, cursor->error));
    for (size_t i = 0; i < self->rows.count; i++)
        self->tallies[self->rows.items[i].site].rows += !self->rows.items[i].is_loading;
    for (size_t i = 0; i < self->trace->sites.count; i++) {
        size_t rows = self->tallies[i].rows;
        if (!rows || !dhi_is_timed(self->trace->sites.items[i].what.kind))
            continue;
        self->runs = rows > self->runs ? rows : self->runs;
        fewest = rows < fewest ? rows : fewest;
    }
    if (!self->runs)
        return dhi_cursor_fail(cursor, 0, DHM_ERROR_MALFORMED,
                               "this profile of QNN's times no node; set profiling_level to "
                               "detailed");
    if (fewest == self->runs)
        return DHM_OK;
    return dhi_trace_warn(self->trace, cursor->error,
                          "%s: some nodes ran %zu times and others %zu, so the file is cut short "
                          "or holds several sessions; remove it before each, since QNN appends",
                          cursor->file, self->runs, fewest);
}

static size_t next_run(table_reader *self, const row *figure, bool is_timed) {
    tally *count = &self->tallies[figure->site];
    if (figure->is_loading)
        return self->runs;
    uint64_t place = count->dealt++;
    return (size_t)(is_timed ? place : place * self->runs / count->rows);
}

static dhm_status deal_rows(table_reader *self) {
    dhi_trace *trace = self->trace;
    dhi_cursor *cursor = self->sheet.csv.cursor;
    DHI_TRY(count_runs(self));
    size_t first = trace->runs.count;
    self->ends = dhi_calloc(self->runs + 1, sizeof *self->ends);
    DHI_TRY(dhi_allocated(self->ends, cursor->error));
    for (size_t i = 0; i <= self->runs; i++) {
        dhi_run run = {.nesting = DHI_NEST_GIVEN, .loading = i == self->runs};
        DHI_TRY(dhi_allocated(dhi_trace_add_run(trace, run) != DHI_NONE, cursor->error));
    }
    for (size_t i = 0; i < self->rows.count && cursor->status == DHM_OK; i++) {
        const row *figure = &self->rows.items[i];
        bool is_timed = dhi_is_timed(trace->sites.items[figure->site].what.kind);
        size_t run = next_run(self, figure, is_timed);
        dhi_trace_add_event(trace, cursor, (uint32_t)(first + run), figure->site,
                            is_timed ? self->ends[run] : 0, figure->value);
        self->ends[run] = dhi_add_capped(self->ends[run], is_timed ? figure->value : 0);
    }
    return cursor->status;
}

static dhm_status read_file(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    dhi_cursor cursor = dhi_cursor_text(input, error);
    table_reader self = {.trace = trace};
    dhi_sheet_open(&self.sheet, &cursor, &layout, trace->options.decimal_mark);
    while (dhi_sheet_next(&self.sheet))
        read_row(&self);
    dhm_status status = cursor.status == DHM_OK ? deal_rows(&self) : cursor.status;
    dhi_sheet_close(&self.sheet);
    free(self.rows.items);
    free(self.tallies);
    free(self.ends);
    return status;
}

const dhi_reader dhi_qnn_csv_reader = {"qnn-csv", "QNN profiling CSV", DHI_TRY_LAST, recognises,
                                       read_file};
