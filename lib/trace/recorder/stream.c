/* Turns the recorder's records into runs and events. A span becomes an event when it ends, so one
 * that never does leaves nothing behind. */
#include "trace/recorder/stream.h"

#include "map/fingerprint.h"
#include "trace/reader.h"
#include "trace/recorder/record.h"

#include <inttypes.h>

const char dhi_recorder_own_clock[] = "recorder";

typedef struct open_span {
    uint64_t start;
    uint32_t site, instruction;
    size_t first_child; /* in `orphans` */
} open_span;

typedef struct stream {
    const dhi_input *input;
    dhi_cursor *cursor;
    dhi_trace *trace;
    dhi_stream_header header;
    uint32_t clocks[DHM_RECORDER_MAX_OTHER_CLOCKS + 1];
    uint32_t track;
    const char *method, *latest_method;
    uint64_t time;

    DHI_VEC(open_span) open;
    DHI_VEC(uint32_t) orphans; /* events whose parent has yet to end */
    DHI_VEC(uint32_t) logged;
    uint32_t run; /* the open one; this and the next two may be DHI_NONE */
    uint32_t outside_run;
    uint32_t latest_run_event;
    uint64_t run_start;
    bool has_runs, finished;

    uint64_t dropped;
    size_t unended, backwards, unclocked;
} stream;

static dhm_status check_program(const stream *in, dhm_error *error) {
    const dhm_map *map = in->trace->options.map;
    if (!map || !dhm_map_fingerprint(map) || !in->header.has_fingerprint)
        return DHM_OK;
    dhm_error why;
    if (dhi_fingerprint_compare(map, &in->header.fingerprint, in->input->name, &why) == DHM_OK)
        return DHM_OK;
    if (in->trace->options.force)
        return dhi_trace_warn(in->trace, error, "%s: the rows may be wrong: %s", in->input->name,
                              why.message);
    return dhi_fail(error, DHM_ERROR_MISMATCH, "%s; --force overrides", why.message);
}

static uint32_t add_clock(stream *in, size_t number) {
    const dhi_stream_clock *stated = &in->header.clocks[number];
    bool in_ns = stated->hz == 1000000000;
    dhi_clock clock = {.unit = stated->cycles ? DHM_UNIT_CYCLES : DHM_UNIT_TICKS,
                       .hz = in_ns ? 0 : (double)stated->hz};
    clock.unit = in_ns ? DHM_UNIT_NS : clock.unit;
    if (stated->name.size)
        clock.name = dhi_trace_keep(in->trace, stated->name);
    else if (number)
        clock.name = dhi_arena_printf(&in->trace->arena, "recorder %zu", number);
    else
        clock.name = dhi_recorder_own_clock;
    return clock.name ? dhi_trace_clock(in->trace, clock) : DHI_NONE;
}

static bool adopt_header(stream *in) {
    const dhi_stream_header *header = &in->header;
    in->time = header->time;
    in->track = header->track.size ? dhi_trace_track(in->trace, header->track) : DHI_NONE;
    in->method = header->method.size ? dhi_trace_keep(in->trace, header->method) : NULL;
    bool kept =
        (!header->track.size || in->track != DHI_NONE) && (!header->method.size || in->method);
    for (size_t i = 0; kept && i < header->clock_count; i++)
        kept = (in->clocks[i] = add_clock(in, i)) != DHI_NONE;
    return dhi_cursor_allocated(in->cursor, kept);
}

static uint32_t intern(stream *in, dhi_site_key key, dhi_role role) {
    key.track = in->track;
    bool added;
    uint32_t site = dhi_trace_site(in->trace, &key, &added);
    if (added) {
        in->trace->sites.items[site].role = role;
        if (key.clock == in->clocks[0])
            in->trace->sites.items[site].detail = dhi_recorder_own_clock;
    }
    dhi_cursor_allocated(in->cursor, site != DHI_NONE);
    return site;
}

static uint32_t instruction_of(const stream *in, const dhi_record *record) {
    if (record->instruction != DHM_NO_INSTRUCTION)
        return record->instruction;
    return in->open.count ? in->open.items[in->open.count - 1].instruction : DHI_NONE;
}

static uint32_t site_of(stream *in, const dhi_record *record) {
    uint32_t clock = in->clocks[record->clock];
    dhi_str name = record->id_kind == DHM_ID_NONE ? dhi_str_of("(call)") : record->name;
    dhi_site_key key = record->id_kind == DHM_ID_INTEGER
                           ? dhi_site_numbered(record->number, clock)
                           : dhi_site_named(name, record->id_kind, clock);
    key.instruction = instruction_of(in, record);
    return intern(in, key, DHI_ROLE_WORK);
}

static uint32_t current_run(stream *in) {
    if (in->run == DHI_NONE && in->outside_run == DHI_NONE)
        in->outside_run = dhi_trace_add_run(
            in->trace, (dhi_run){.nesting = DHI_NEST_GIVEN, .method_name = in->method});
    return in->run != DHI_NONE ? in->run : in->outside_run;
}

/* Returns the event's position, or DHI_NONE once the cursor has failed. */
static uint32_t add_event(stream *in, uint32_t run, uint32_t site, uint64_t start,
                          uint64_t duration, dhi_str metadata) {
    bool backwards = duration > INT64_MAX;
    in->backwards += backwards;
    dhi_event *event =
        dhi_trace_add_event(in->trace, in->cursor, run, site, start, backwards ? 0 : duration);
    if (!event)
        return DHI_NONE;
    dhi_trace_annotate(in->trace, in->cursor, event, 1, metadata);
    return (uint32_t)in->trace->events.count - 1;
}

static void adopt_orphans(stream *in, size_t first, uint32_t parent) {
    for (size_t i = first; i < in->orphans.count; i++)
        in->trace->events.items[in->orphans.items[i]].parent = parent;
    in->orphans.count = first;
}

static void await_parent(stream *in, uint32_t event) {
    if (event != DHI_NONE)
        dhi_cursor_allocated(in->cursor, dhi_vec_push(&in->orphans, event));
}

static void begin_span(stream *in, const dhi_record *record) {
    open_span span = {in->time, site_of(in, record), instruction_of(in, record), in->orphans.count};
    dhi_cursor_allocated(in->cursor, dhi_vec_push(&in->open, span));
}

static void end_span(stream *in, const dhi_record *record) {
    if (record->abandoned >= in->open.count) {
        dhi_cursor_fail(in->cursor, record->at, DHM_ERROR_MALFORMED,
                        "a span ends that never began");
        return;
    }
    in->unended += (size_t)record->abandoned;
    in->open.count -= (size_t)record->abandoned + 1;
    open_span span = in->open.items[in->open.count];
    uint32_t event = add_event(in, current_run(in), span.site, span.start, in->time - span.start,
                               record->metadata);
    adopt_orphans(in, span.first_child, event);
    await_parent(in, event);
}

/* The stream's own time is unwrapped, so a reading of its narrow counter has to be too. */
static uint64_t start_of_logged(const stream *in, const dhi_record *record) {
    uint64_t mask = in->header.clocks[record->clock].mask;
    uint64_t age = (in->time - record->start) & mask;
    return record->clock == 0 && age <= in->time ? in->time - age : record->start;
}

static void add_logged(stream *in, const dhi_record *record) {
    if (record->clock >= in->header.clock_count) {
        in->unclocked++;
        return;
    }
    dhi_trace *trace = in->trace;
    bool after_run = in->run == DHI_NONE && !in->open.count && in->latest_run_event != DHI_NONE;
    uint32_t run = after_run ? trace->events.items[in->latest_run_event].run : current_run(in);
    uint32_t site = site_of(in, record);
    uint32_t event =
        add_event(in, run, site, start_of_logged(in, record),
                  record->duration & in->header.clocks[record->clock].mask, record->metadata);
    if (event == DHI_NONE || !dhi_cursor_allocated(in->cursor, dhi_vec_push(&in->logged, event)))
        return;
    if (record->duration_only)
        trace->sites.items[site].what.kind = DHM_EVENT_DURATION;
    if (after_run)
        trace->events.items[event].parent = in->latest_run_event;
    else
        await_parent(in, event);
}

static void abandon_open_spans(stream *in) {
    in->unended += in->open.count;
    in->open.count = 0;
}

static const char *method_of(stream *in, dhi_str name) {
    if (!name.size)
        return in->method;
    if (!dhi_str_equal(name, dhi_str_of(in->latest_method)))
        in->latest_method = dhi_trace_keep(in->trace, name);
    dhi_cursor_allocated(in->cursor, in->latest_method != NULL);
    return in->latest_method;
}

static void begin_run(stream *in, const dhi_record *record) {
    abandon_open_spans(in);
    in->orphans.count = 0;
    in->has_runs = true;
    in->run_start = in->time;
    in->run = dhi_trace_add_run(in->trace, (dhi_run){.nesting = DHI_NEST_GIVEN,
                                                     .unfinished = true,
                                                     .method_name = method_of(in, record->name)});
    dhi_cursor_allocated(in->cursor, in->run != DHI_NONE);
}

static void end_run(stream *in, const dhi_record *record) {
    if (in->run == DHI_NONE) {
        dhi_cursor_fail(in->cursor, record->at, DHM_ERROR_MALFORMED, "a run ends that never began");
        return;
    }
    abandon_open_spans(in);
    uint32_t site =
        intern(in, dhi_site_named(dhi_str_of("(run)"), DHM_ID_NONE, in->clocks[0]), DHI_ROLE_RUN);
    in->latest_run_event =
        add_event(in, in->run, site, in->run_start, in->time - in->run_start, (dhi_str){0});
    adopt_orphans(in, 0, in->latest_run_event);
    in->trace->runs.items[in->run].unfinished = false;
    in->run = DHI_NONE;
    in->dropped = record->dropped;
}

static void apply(stream *in, const dhi_record *record) {
    in->time += record->ticks;
    switch (record->kind) {
    case DHI_RECORD_RUN:
        begin_run(in, record);
        break;
    case DHI_RECORD_RUN_END:
        end_run(in, record);
        break;
    case DHI_RECORD_BEGIN:
        begin_span(in, record);
        break;
    case DHI_RECORD_END:
        end_span(in, record);
        break;
    case DHI_RECORD_LOG:
        add_logged(in, record);
        break;
    case DHI_RECORD_FINISH:
        abandon_open_spans(in);
        in->dropped = record->dropped;
        in->finished = true;
        break;
    }
}

static dhm_status warn_of_losses(const stream *in, dhm_error *error) {
    const struct {
        uint64_t count;
        const char *what;
    } losses[] = {
        {in->dropped, "dropped for want of room in the recorder's buffer, so the profile is "
                      "incomplete; give it a sink or a larger buffer"},
        {in->unended, "begun but not ended, and left out"},
        {in->backwards, "ended before the start, and counted as 0"},
        {in->unclocked, "logged on a clock that the options did not list, and left out"},
    };
    const char *file = in->input->name;
    if (!in->finished)
        DHI_TRY(dhi_trace_warn(in->trace, error,
                               "%s: the stream is cut short, by a crash or for want of "
                               "dhm_recorder_finish, and is read up to its last whole event",
                               file));
    for (size_t i = 0; i < DHI_COUNT(losses); i++)
        if (losses[i].count)
            DHI_TRY(dhi_trace_warn(in->trace, error, "%s: %" PRIu64 " %s %s", file, losses[i].count,
                                   losses[i].count == 1 ? "event was" : "events were",
                                   losses[i].what));
    return DHM_OK;
}

static dhm_status read_stream(stream *in, dhm_error *error) {
    dhi_trace *trace = in->trace;
    size_t first = trace->events.count;
    if (dhi_stream_header_read(in->cursor, &in->header) && adopt_header(in)) {
        DHI_TRY(check_program(in, error));
        dhi_record record;
        while (!in->finished && dhi_record_read(in->cursor, &record)) {
            apply(in, &record);
            dhi_trace_progress(trace, in->input, in->cursor->at);
        }
    }
    DHI_TRY(in->cursor->status);
    if (in->outside_run != DHI_NONE)
        trace->runs.items[in->outside_run].loading = in->has_runs;
    DHI_TRY(dhi_recorder_nest_logged(trace, first, in->logged.items, in->logged.count, error));
    return warn_of_losses(in, error);
}

/* A file may hold several streams, end to end. */
static dhm_status read_file(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    dhi_cursor cursor = dhi_cursor_binary(input, error);
    dhm_status status;
    do {
        stream in = {.input = input,
                     .cursor = &cursor,
                     .trace = trace,
                     .run = DHI_NONE,
                     .outside_run = DHI_NONE,
                     .latest_run_event = DHI_NONE};
        status = read_stream(&in, error);
        free(in.open.items);
        free(in.orphans.items);
        free(in.logged.items);
        dhi_stream_skip_padding(&cursor);
    } while (status == DHM_OK && dhi_cursor_peek(&cursor) >= 0);
    return status;
}

static bool recognises(const dhi_input *input) {
    return dhi_has_magic(input, 0, DHI_RECORDER_MAGIC);
}

const dhi_reader dhi_recorder_reader = {"recorder", "dhmap recorder stream", DHI_TRY_BY_MARK,
                                        recognises, read_file};
