/* Chrome trace JSON, for Perfetto: a process for each unit, and a thread for each clock and track.
 */
#include "report/metadata.h"
#include "report/renderer.h"
#include "report/timeline.h"

#include "base/number.h"

#include <inttypes.h>

typedef struct writer {
    const dhm_profile *profile;
    dhm_output *output;
    dhi_timeline layout;
    const char **titles; /* by site */
    dhi_arena arena;
    dhi_spelling metadata;
    bool wrote_any;

    uint64_t offset[DHI_TIME_UNITS]; /* where the current run starts on each axis */
    uint64_t end[DHI_TIME_UNITS];    /* where the runs before it end */
    const dhi_event *anchor;         /* the first span of the last run that had one */
    uint64_t anchor_offset;
} writer;

static void open_record(writer *work, const char *phase, dhm_unit unit, size_t thread,
                        const char *name) {
    dhi_printf(work->output,
               "%s\n{\"ph\":\"%s\",\"pid\":%d,\"tid\":%zu,\"name\":", work->wrote_any ? "," : "",
               phase, (int)unit + 1, thread);
    dhi_json_quote(work->output, name);
    work->wrote_any = true;
}

static void write_microseconds(dhm_output *output, const char *key, uint64_t ns) {
    dhi_printf(output, ",\"%s\":%" PRIu64 ".%03u", key, ns / 1000, (unsigned)(ns % 1000));
}

static void write_text(dhm_output *output, const char *key, const char *text) {
    if (!text)
        return;
    dhi_printf(output, ",\"%s\":", key);
    dhi_json_quote(output, text);
}

static void write_nodes(dhm_output *output, const char *key, const dhm_attribution *what,
                        bool ops) {
    dhi_printf(output, ",\"%s\":[", key);
    for (size_t i = 0; i < what->node_count; i++) {
        const dhm_node_info *info = &what->nodes[i]->info;
        dhi_puts(output, i ? "," : "");
        dhi_json_quote(output, ops ? info->op : info->name);
    }
    dhi_puts(output, "]");
}

static void write_attribution(dhm_output *output, const dhm_attribution *what) {
    write_text(output, "event", what->name);
    write_text(output, "method", what->method);
    write_text(output, "phase", what->phase);
    if (what->instruction >= 0)
        dhi_printf(output, ",\"instruction\":%" PRId64, what->instruction);
    write_text(output, "backend", what->backend);
    write_text(output, "op", what->op);
    write_text(output, "module", what->module);
    write_text(output, "source", what->source);
    if (what->estimate)
        dhi_puts(output, ",\"estimate\":true");
    /* A delegate call's handles are its whole partition's, and no attribution. */
    if (!dhi_is_claim(what->match))
        return;
    dhi_puts(output, ",\"handles\":[");
    for (size_t i = 0; i < what->handle_count; i++)
        dhi_printf(output, "%s%" PRIu32, i ? "," : "", what->handles[i]);
    dhi_puts(output, "]");
    write_nodes(output, "nodes", what, false);
    write_nodes(output, "ops", what, true);
}

static void write_arguments(writer *work, const dhi_event *event, const dhi_box *place) {
    dhm_output *output = work->output;
    const dhi_trace *trace = &work->profile->trace;
    const dhm_attribution *what = &trace->sites.items[event->site].what;
    dhi_printf(output,
               ",\"args\":{\"match\":\"%s\",\"kind\":\"%s\",\"unit\":\"%s\",\"duration\":%" PRIu64
               ",\"self\":%" PRIu64,
               dhm_match_name(what->match), dhm_event_kind_name(what->kind),
               dhm_unit_name(what->unit), event->duration, event->self);
    if (!work->layout.run->loading)
        dhi_printf(output, ",\"run\":%" PRIu32, work->layout.run->number);
    if (dhi_event_weight(trace, event) != 1)
        dhi_printf(output, ",\"weight\":%" PRIu32, dhi_event_weight(trace, event));
    if (!place->measured)
        dhi_puts(output, ",\"start_measured\":false");
    write_attribution(output, what);
    write_text(output, "metadata",
               dhi_spell_metadata(dhi_event_metadata(trace, event), &work->metadata, output));
    dhi_puts(output, "}}");
}

/* The axis that the event's start is on. What is not time stands at the start of what holds it. */
static dhm_unit axis_of(const writer *work, const dhi_event *event) {
    const dhi_trace *trace = &work->profile->trace;
    if (!dhi_is_timed(trace->sites.items[event->site].what.kind) && event->parent != DHI_NONE)
        event = &trace->events.items[event->parent];
    const dhm_attribution *what = &trace->sites.items[event->site].what;
    return dhi_is_timed(what->kind) ? what->unit : work->profile->totals[0].unit;
}

static void write_event(writer *work, uint32_t position) {
    dhm_output *output = work->output;
    const dhi_event *event = dhi_timeline_event(&work->layout, position);
    const dhm_attribution *what = &dhi_timeline_site(&work->layout, position)->what;
    const dhi_box *place = &work->layout.places[position];
    dhm_unit axis = axis_of(work, event);
    bool timed = dhi_is_timed(what->kind);
    const char *phase = timed ? "X" : what->kind == DHM_EVENT_COUNTER ? "C" : "i";
    open_record(work, phase, axis, timed ? (size_t)place->lane + 1 : 0, work->titles[event->site]);
    write_text(output, "cat", work->layout.run->loading ? "load" : dhm_match_name(what->match));
    write_microseconds(output, "ts", dhi_add_capped(work->offset[axis], place->start));
    if (timed)
        write_microseconds(output, "dur", place->end - place->start);
    else if (what->kind == DHM_EVENT_SUMMARY)
        dhi_puts(output, ",\"s\":\"p\"");
    if (what->kind == DHM_EVENT_COUNTER) /* each of a counter's arguments is drawn as a series */
        dhi_printf(output, ",\"args\":{\"%s\":%" PRIu64 "}}", dhm_unit_name(what->unit),
                   event->duration);
    else
        write_arguments(work, event, place);
}

/* A run follows those before it, after the true pause where one file's clock tells it. */
static void position_run(writer *work) {
    const dhi_trace *trace = &work->profile->trace;
    const dhi_event *first = work->layout.first;
    const dhi_event *anchor = work->anchor;
    memcpy(work->offset, work->end, sizeof work->offset);
    if (first) {
        const dhi_site *site = &trace->sites.items[first->site];
        uint64_t *offset = &work->offset[site->what.unit];
        if (anchor && trace->runs.items[anchor->run].source == work->layout.run->source &&
            trace->sites.items[anchor->site].clock == site->clock && anchor->start < first->start) {
            uint64_t measured = dhi_add_capped(work->anchor_offset, first->start - anchor->start);
            *offset = measured > *offset ? measured : *offset;
        }
        work->anchor = first;
        work->anchor_offset = *offset;
    }
    for (size_t unit = 0; unit < DHI_TIME_UNITS; unit++)
        work->end[unit] = dhi_add_capped(work->offset[unit], work->layout.extent[unit]);
}

static void write_name(writer *work, const char *record, dhm_unit unit, size_t thread,
                       const char *name) {
    open_record(work, "M", unit, thread, record);
    dhi_puts(work->output, ",\"args\":{\"name\":");
    dhi_json_quote(work->output, name);
    dhi_puts(work->output, "}}");
}

static bool name_tracks(writer *work) {
    static const char *const processes[DHI_TIME_UNITS] = {"Time", "Cycles, each drawn as 1 ns",
                                                          "Ticks, each drawn as 1 ns"};
    bool named[DHI_TIME_UNITS] = {0};
    for (size_t i = 0; i < work->layout.lanes.count; i++) {
        const dhi_lane *lane = &work->layout.lanes.items[i];
        const dhm_attribution *what = &lane->site->what;
        const char *name = dhi_arena_printf(
            &work->arena, "%s%s%s clock", what->track ? what->track : "", what->track ? ", " : "",
            lane->adrift ? "unknown" : work->profile->trace.clocks.items[lane->site->clock].name);
        if (name && lane->number)
            name = dhi_arena_printf(&work->arena, "%s, overlap %" PRIu32, name, lane->number);
        if (!name)
            return false;
        if (!named[what->unit])
            write_name(work, "process_name", what->unit, 0, processes[what->unit]);
        named[what->unit] = true;
        write_name(work, "thread_name", what->unit, i + 1, name);
    }
    return true;
}

static bool make_titles(writer *work) {
    const dhi_trace *trace = &work->profile->trace;
    work->titles = dhi_arena_alloc(&work->arena, trace->sites.count, sizeof *work->titles);
    for (size_t i = 0; work->titles && i < trace->sites.count; i++) {
        const dhm_attribution *what = &trace->sites.items[i].what;
        const char *name = work->titles[i] = dhi_readable_name(what);
        if (!what->op || dhi_same(what->op, name))
            continue;
        bool op_leads =
            dhi_is_claim(what->match); /* otherwise it is "for aten.conv2d" or a kernel */
        work->titles[i] = dhi_arena_printf(&work->arena, "%s | %s", op_leads ? what->op : name,
                                           op_leads ? name : what->op);
        if (!work->titles[i])
            return false;
    }
    return work->titles != NULL;
}

static dhm_status write_trace(writer *work, dhm_error *error) {
    const dhi_trace *trace = &work->profile->trace;
    if (!dhi_timeline_start(&work->layout, trace, true) || !make_titles(work))
        return dhi_no_memory(error);
    dhi_puts(work->output, "{\"traceEvents\":[");
    for (size_t i = 0; i < trace->runs.count; i++) {
        if (!dhi_timeline_run(&work->layout, &trace->runs.items[i]))
            return dhi_no_memory(error);
        position_run(work);
        for (size_t j = 0; j < trace->runs.items[i].count; j++)
            write_event(work, work->layout.turns[j].event);
        DHI_TRY(dhi_output_status(work->output, error));
    }
    if (!name_tracks(work))
        return dhi_no_memory(error);
    dhi_puts(work->output, "\n],\n\"displayTimeUnit\":\"ns\",\n\"otherData\":{\"warnings\":[");
    for (size_t i = 0; i < trace->warnings.count; i++) {
        dhi_puts(work->output, i ? "," : "");
        dhi_json_quote(work->output, trace->warnings.items[i]);
    }
    dhi_puts(work->output, "]}}\n");
    return DHM_OK;
}

static dhm_status render(const dhm_view *view, const dhm_report_options *options,
                         dhm_output *output, dhm_error *error) {
    (void)options;
    writer work = {.profile = view->profile, .output = output};
    dhm_status status = write_trace(&work, error);
    dhi_timeline_free(&work.layout);
    dhi_arena_free(&work.arena);
    free(work.metadata.items);
    return status;
}

const dhi_renderer dhi_perfetto_renderer = {"perfetto", render, .every_op = true};
