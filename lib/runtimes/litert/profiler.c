/* The events of LiteRT's profiler, as a table under their own field names.
 *
 * They come in the order in which they start, but for a delegate's, which have no start and follow
 * their partition's run. An `Invoke` opens a subgraph: inside the operator that calls it, or else
 * as a new run. */
#include "runtimes/litert/reader.h"

#include "codec/csv.h"
#include "runtimes/litert/schema.h"
#include "trace/reader.h"

enum { TAG, TYPE, START, ELAPSED, INDEX, SUBGRAPH, COLUMNS };
static const char *const titles[COLUMNS] = {"tag",
                                            "event_type",
                                            "start_timestamp_us",
                                            "elapsed_time_us",
                                            "event_metadata1",
                                            "event_metadata2"};

/* Values of `event_type`. The others are telemetry, which has no duration. */
enum { PHASE = 1, OPERATOR = 2, INSIDE_DELEGATE_NODE = 4, DELEGATE_OPERATOR = 8, STATUS = 32 };

enum { MOST_LINES_ABOVE = 32, DEEPEST = 64, MICROSECONDS = 3 };

typedef struct record {
    dhi_str tag;
    uint64_t type, start, elapsed;
    uint32_t index, subgraph;
} record;

/* A subgraph that is running. */
typedef struct frame {
    uint32_t subgraph;
    uint32_t invoke, last_operator; /* events; the latter may be DHI_NONE */
    uint32_t logged;                /* how many operators so far */
} frame;

typedef struct event_reader {
    dhi_trace *trace;
    dhi_cursor cursor;
    dhi_csv csv;
    size_t columns[COLUMNS], width;
    uint32_t clock, run;
    frame frames[DEEPEST];
    size_t depth;
    bool has_invoked; /* in this run */
    size_t runs, finished_runs;
} event_reader;

/* Leaves the cursor at the header, and returns its separator; 0 where there is none. */
static char find_header(dhi_cursor *cursor) {
    dhi_str line;
    for (size_t i = 0; i < MOST_LINES_ABOVE && dhi_cursor_line(cursor, &line); i++) {
        char separator = dhi_csv_sniff(dhi_str_first(line, 4096));
        if (separator && dhi_csv_has(line, separator, titles[TYPE]) &&
            dhi_csv_has(line, separator, titles[ELAPSED]) &&
            dhi_csv_has(line, separator, titles[TAG])) {
            cursor->at = dhi_cursor_place(cursor, line);
            return separator;
        }
    }
    return 0;
}

static bool recognises(const dhi_input *input) {
    dhi_cursor cursor = dhi_cursor_text(input, NULL);
    return find_header(&cursor) != 0;
}

static void read_header(event_reader *self) {
    self->csv = (dhi_csv){.cursor = &self->cursor, .separator = find_header(&self->cursor)};
    if (self->csv.separator)
        dhi_csv_next(&self->csv);
    self->width = self->csv.cells.count;
    for (size_t i = 0; i < COLUMNS; i++) {
        self->columns[i] = dhi_csv_column(&self->csv, titles[i]);
        if (self->columns[i] == DHI_NOWHERE)
            dhi_csv_fail(&self->csv, "LiteRT's events lack the column %s", titles[i]);
    }
}

static dhi_str cell_of(const event_reader *self, size_t column) {
    return dhi_csv_cell(&self->csv, self->columns[column]);
}

/* The profiler logs whole numbers alone, so a mark before three digits can only group them. */
static uint64_t number_of(event_reader *self, size_t column, int shift, uint64_t most) {
    dhi_str cell = cell_of(self, column);
    unsigned marks = dhi_csv_marks(cell);
    char mark = marks & (DHI_MARK_COMMA | DHI_MARK_MAYBE_POINT) ? ',' : '.';
    uint64_t value;
    bool negative;
    if (dhi_csv_number(cell, mark, shift, &value, &negative) && !negative && value <= most)
        return value;
    dhi_csv_fail(&self->csv, "cut off or corrupt: %s is \"%.*s\", which is no number in its range",
                 titles[column], DHI_STR_ARGS(cell));
    return 0;
}

/* False for a record that is no work, and on a failure. */
static bool read_record(event_reader *self, record *read) {
    if (dhi_str_is_nocase(cell_of(self, TYPE), titles[TYPE])) /* where files were joined */
        return false;
    if (dhi_csv_has_surplus(&self->csv, self->width))
        dhi_csv_fail(&self->csv,
                     "this row has more cells than the header; is a tag's comma not quoted?");
    *read = (record){.tag = cell_of(self, TAG), .type = number_of(self, TYPE, 0, UINT32_MAX)};
    if (read->type == STATUS && dhi_str_is(read->tag, "Invoke") && self->has_invoked &&
        number_of(self, SUBGRAPH, 0, DHI_NONE - 1) == self->frames[0].subgraph)
        self->finished_runs = self->runs;
    if (read->type > DELEGATE_OPERATOR)
        return false;
    read->start = number_of(self, START, MICROSECONDS, UINT64_MAX);
    read->elapsed = number_of(self, ELAPSED, MICROSECONDS, UINT64_MAX - read->start);
    read->subgraph = (uint32_t)number_of(self, SUBGRAPH, 0, DHI_NONE - 1);
    bool is_numbered = read->type == OPERATOR || read->type == DELEGATE_OPERATOR;
    read->index = is_numbered ? (uint32_t)number_of(self, INDEX, 0, DHI_NONE - 1) : DHI_NONE;
    if (!read->tag.size)
        dhi_csv_fail(&self->csv, "this event has no tag");
    return self->cursor.status == DHM_OK;
}

static const dhi_site *site_of(const event_reader *self, uint32_t event) {
    return &self->trace->sites.items[self->trace->events.items[event].site];
}

/* Times are cut to microseconds, so an event that starts just as another ends may be inside it. */
static bool spans(const event_reader *self, uint32_t event, uint64_t time) {
    const dhi_event *outer = &self->trace->events.items[event];
    return outer->start <= time && time - outer->start <= outer->duration;
}

static bool is_calling(const event_reader *self, const frame *caller, const record *read) {
    return caller->last_operator != DHI_NONE && caller->subgraph != read->subgraph &&
           spans(self, caller->last_operator, read->start) &&
           dhi_tflite_runs_subgraph(dhi_str_of(site_of(self, caller->last_operator)->type));
}

/* The event that holds a phase, such as an `Invoke`, or DHI_NONE. */
static uint32_t parent_of_phase(event_reader *self, const record *read, bool is_invoke) {
    for (size_t depth = self->depth; depth > 0; depth--) {
        const frame *outer = &self->frames[depth - 1];
        if (is_calling(self, outer, read)) {
            self->depth = is_invoke ? depth : self->depth;
            return outer->last_operator;
        }
        bool is_inside = spans(self, outer->invoke, read->start + read->elapsed) &&
                         spans(self, outer->invoke, read->start) &&
                         !dhi_str_starts(read->tag, "LiteRT::");
        if (is_inside && !is_invoke)
            return outer->invoke;
    }
    self->depth = 0;
    return DHI_NONE;
}

static dhi_litert_kind kind_of(const record *read) {
    if (read->type == OPERATOR)
        return dhi_litert_is_delegate(read->tag) ? DHI_LITERT_PARTITION : DHI_LITERT_OPERATOR;
    return read->type == PHASE ? DHI_LITERT_FRAMEWORK : DHI_LITERT_DELEGATED;
}

/* Returns the event's number, which means nothing once the cursor has stopped. */
static uint32_t add_event(event_reader *self, const record *read, uint32_t ordinal,
                          uint32_t parent) {
    dhi_trace *trace = self->trace;
    dhi_site_key key = dhi_site_named(read->tag, DHM_ID_STRING, self->clock);
    key.ordinal = ordinal;
    key.track = dhi_litert_track(trace, &self->cursor, read->subgraph);
    bool added;
    uint32_t site = dhi_trace_site(trace, &key, &added);
    if (added) {
        dhi_litert_site detail = {kind_of(read), DHM_NO_HANDLE, read->subgraph,
                                  .index = read->index};
        trace->sites.items[site].what.kind = read->start ? DHM_EVENT_SPAN : DHM_EVENT_DURATION;
        dhi_litert_describe_site(trace, &self->cursor, &trace->sites.items[site], read->tag,
                                 detail);
    }
    dhi_event *event =
        dhi_trace_add_event(trace, &self->cursor, self->run, site, read->start, read->elapsed);
    if (event)
        event->parent = parent;
    return (uint32_t)trace->events.count - 1;
}

/* Buffers are registered before the `Invoke` of their run, and synchronised after it. */
static void add_phase(event_reader *self, const record *read) {
    bool is_invoke = dhi_str_is(read->tag, "Invoke");
    uint32_t parent = parent_of_phase(self, read, is_invoke);
    bool ends_run = dhi_str_find(read->tag, "Buffer sync") != DHI_NOWHERE;
    if (!self->runs || (parent == DHI_NONE && self->has_invoked && !ends_run)) {
        self->run = dhi_trace_add_run(self->trace, (dhi_run){.nesting = DHI_NEST_GIVEN});
        self->runs++;
        self->has_invoked = false;
    }
    uint32_t event = add_event(self, read, DHI_NONE, parent);
    if (is_invoke && self->depth == DEEPEST)
        dhi_cursor_fail(&self->cursor, self->csv.record_at, DHM_ERROR_LIMIT,
                        "subgraphs nest more than %d deep", DEEPEST);
    else if (is_invoke)
        self->frames[self->depth++] = (frame){read->subgraph, event, DHI_NONE, 0};
    self->has_invoked |= is_invoke;
}

static void add_operator(event_reader *self, const record *read) {
    bool is_in_node = read->type == INSIDE_DELEGATE_NODE;
    while (self->depth && !is_in_node && self->frames[self->depth - 1].subgraph != read->subgraph)
        self->depth--;
    if (!self->depth) {
        dhi_csv_fail(&self->csv,
                     "no Invoke of this operator's subgraph comes before it; were the rows "
                     "sorted or filtered?");
        return;
    }
    frame *own = &self->frames[self->depth - 1];
    uint32_t parent =
        is_in_node && own->last_operator != DHI_NONE ? own->last_operator : own->invoke;
    uint32_t event = add_event(self, read, own->logged++, parent);
    own->last_operator = read->type == OPERATOR ? event : own->last_operator;
}

static dhm_status read_file(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    event_reader self = {.trace = trace, .cursor = dhi_cursor_text(input, error)};
    self.clock = dhi_trace_clock(trace, (dhi_clock){.name = "LiteRT", .unit = DHM_UNIT_NS});
    read_header(&self);
    for (record read; self.cursor.status == DHM_OK && dhi_csv_next(&self.csv);) {
        dhi_trace_progress(trace, input, self.cursor.at);
        if (!read_record(&self, &read))
            continue;
        if (read.type == PHASE)
            add_phase(&self, &read);
        else
            add_operator(&self, &read);
    }
    dhi_csv_free(&self.csv);
    if (!self.runs)
        dhi_cursor_fail(&self.cursor, 0, DHM_ERROR_MALFORMED,
                        "there are no events; start LiteRT's profiler before running the model");
    DHI_TRY(self.cursor.status);
    if (!self.finished_runs || self.finished_runs == self.runs)
        return DHM_OK;
    trace->runs.items[self.run].unfinished = true;
    return dhi_trace_warn(trace, error,
                          "%s: the last run is cut off, so it lacks some operators; leave it out "
                          "with --runs",
                          input->name);
}

const dhi_reader dhi_litert_profiler_reader = {"litert-events", "LiteRT profiler events",
                                               DHI_TRY_BY_OPENING, recognises, read_file};
