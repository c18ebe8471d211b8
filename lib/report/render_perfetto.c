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
    dhi_timeline timeline;
    const char **titles; /* by site */
    dhi_arena arena;
    dhi_spelling metadata;
    bool wrote_any;

    uint64_t offset[DHI_TIME_UNITS]; /* where the current run starts on each axis */
    uint64_t end[DHI_TIME_UNITS];    /* where the runs before it end */
    const dhi_event *anchor;         /* the first span of the last run that had one */
    uint64_t anchor_offset;
    bool ends_in_point[DHI_TIME_UNITS]; /* the last run ended with an event of no length */
} writer;

static void open_record(writer *self, const char *phase, dhm_unit unit, size_t thread,
                        const char *name) {
    dhi_printf(self->output,
               "%s\n{\"ph\":\"%s\",\"pid\":%d,\"tid\":%zu,\"name\":", self->wrote_any ? "," : "",
               phase, (int)unit + 1, thread);
    dhi_json_quote(self->output, name);
    self->wrote_any = true;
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

static void write_arguments(writer *self, const dhi_event *event, const dhi_box *place) {
    dhm_output *output = self->output;
    const dhi_trace *trace = &self->profile->trace;
    const dhm_attribution *what = &trace->sites.items[event->site].what;
    dhi_printf(output,
               ",\"args\":{\"match\":\"%s\",\"kind\":\"%s\",\"unit\":\"%s\",\"duration\":%" PRIu64
               ",\"self\":%" PRIu64,
               dhm_match_name(what->match), dhm_event_kind_name(what->kind),
               dhm_unit_name(what->unit), event->duration, event->self);
    if (!self->timeline.run->loading)
        dhi_printf(output, ",\"run\":%" PRIu32, self->timeline.run->number);
    if (dhi_event_weight(trace, event) != 1)
        dhi_printf(output, ",\"weight\":%" PRIu32, dhi_event_weight(trace, event));
    if (!place->measured)
        dhi_puts(output, ",\"start_measured\":false");
    write_attribution(output, what);
    write_text(output, "metadata",
               dhi_spell_metadata(dhi_event_metadata(trace, event), &self->metadata, output));
    dhi_puts(output, "}}");
}

/* The axis that the event's start is on. What is not time stands at the start of what holds it. */
static dhm_unit axis_of(const writer *self, const dhi_event *event) {
    const dhi_trace *trace = &self->profile->trace;
    if (!dhi_is_timed(trace->sites.items[event->site].what.kind) && event->parent != DHI_NONE)
        event = &trace->events.items[event->parent];
    const dhm_attribution *what = &trace->sites.items[event->site].what;
    return dhi_is_timed(what->kind) ? what->unit : self->profile->totals[0].unit;
}

static void write_event(writer *self, uint32_t position) {
    dhm_output *output = self->output;
    const dhi_event *event = dhi_timeline_event(&self->timeline, position);
    const dhm_attribution *what = &dhi_timeline_site(&self->timeline, position)->what;
    const dhi_box *place = &self->timeline.places[position];
    dhm_unit axis = axis_of(self, event);
    bool timed = dhi_is_timed(what->kind);
    const char *phase = timed ? "X" : what->kind == DHM_EVENT_COUNTER ? "C" : "i";
    open_record(self, phase, axis, timed ? (size_t)place->lane + 1 : 0, self->titles[event->site]);
    write_text(output, "cat", self->timeline.run->loading ? "load" : dhm_match_name(what->match));
    write_microseconds(output, "ts", dhi_add_capped(self->offset[axis], place->start));
    if (timed && place->start == self->timeline.extent[axis])
        self->ends_in_point[axis] = true;
    if (timed)
        write_microseconds(output, "dur", place->end - place->start);
    else if (what->kind == DHM_EVENT_SUMMARY)
        dhi_puts(output, ",\"s\":\"p\"");
    if (what->kind == DHM_EVENT_COUNTER) /* each of a counter's arguments is drawn as a series */
        dhi_printf(output, ",\"args\":{\"%s\":%" PRIu64 "}}", dhm_unit_name(what->unit),
                   event->duration);
    else
        write_arguments(self, event, place);
}

/* A run follows those before it, after the true pause where one file's clock tells it. */
static void position_run(writer *self) {
    const dhi_trace *trace = &self->profile->trace;
    const dhi_event *first = self->timeline.first;
    const dhi_event *anchor = self->anchor;
    /* Two points at one instant would nest, so the next run starts 1 ns after one. */
    for (size_t unit = 0; unit < DHI_TIME_UNITS; unit++)
        self->offset[unit] = dhi_add_capped(self->end[unit], self->ends_in_point[unit]);
    memset(self->ends_in_point, 0, sizeof self->ends_in_point);
    if (first) {
        const dhi_site *site = &trace->sites.items[first->site];
        uint64_t *offset = &self->offset[site->what.unit];
        if (anchor && trace->runs.items[anchor->run].source == self->timeline.run->source &&
            trace->sites.items[anchor->site].clock == site->clock && anchor->start < first->start) {
            uint64_t measured = dhi_add_capped(self->anchor_offset, first->start - anchor->start);
            *offset = measured > *offset ? measured : *offset;
        }
        self->anchor = first;
        self->anchor_offset = *offset;
    }
    for (size_t unit = 0; unit < DHI_TIME_UNITS; unit++)
        self->end[unit] = dhi_add_capped(self->offset[unit], self->timeline.extent[unit]);
}

static void write_name(writer *self, const char *record, dhm_unit unit, size_t thread,
                       const char *name) {
    open_record(self, "M", unit, thread, record);
    dhi_puts(self->output, ",\"args\":{\"name\":");
    dhi_json_quote(self->output, name);
    dhi_puts(self->output, "}}");
}

static dhm_status name_tracks(writer *self, dhm_error *error) {
    static const char *const processes[DHI_TIME_UNITS] = {"Time", "Cycles, each drawn as 1 ns",
                                                          "Ticks, each drawn as 1 ns"};
    bool named[DHI_TIME_UNITS] = {0};
    for (size_t i = 0; i < self->timeline.lanes.count; i++) {
        const dhi_lane *lane = &self->timeline.lanes.items[i];
        const dhm_attribution *what = &lane->site->what;
        const char *name = dhi_arena_printf(
            &self->arena, "%s%s%s clock%s", what->track ? what->track : "", what->track ? ", " : "",
            lane->adrift ? "unknown" : self->profile->trace.clocks.items[lane->site->clock].name,
            lane->for_points ? ", no length" : "");
        if (name && lane->number)
            name = dhi_arena_printf(&self->arena, "%s, overlap %" PRIu32, name, lane->number);
        DHI_TRY(dhi_allocated(name, error));
        if (!named[what->unit])
            write_name(self, "process_name", what->unit, 0, processes[what->unit]);
        named[what->unit] = true;
        write_name(self, "thread_name", what->unit, i + 1, name);
    }
    return DHM_OK;
}

static dhm_status make_titles(writer *self, dhm_error *error) {
    const dhi_trace *trace = &self->profile->trace;
    self->titles = dhi_arena_alloc(&self->arena, trace->sites.count, sizeof *self->titles);
    for (size_t i = 0; self->titles && i < trace->sites.count; i++) {
        const dhm_attribution *what = &trace->sites.items[i].what;
        const char *name = self->titles[i] = dhi_readable_name(what);
        if (!what->op || dhi_same(what->op, name))
            continue;
        /* The op of any other event is "for aten.conv2d" or a kernel, which says less. */
        bool op_leads = dhi_is_claim(what->match);
        self->titles[i] = dhi_arena_printf(&self->arena, "%s | %s", op_leads ? what->op : name,
                                           op_leads ? name : what->op);
        DHI_TRY(dhi_allocated(self->titles[i], error));
    }
    return dhi_allocated(self->titles, error);
}

static dhm_status write_trace(writer *self, dhm_error *error) {
    const dhi_trace *trace = &self->profile->trace;
    DHI_TRY(dhi_timeline_start(&self->timeline, trace, true, error));
    DHI_TRY(make_titles(self, error));
    dhi_puts(self->output, "{\"traceEvents\":[");
    for (size_t i = 0; i < trace->runs.count; i++) {
        DHI_TRY(dhi_timeline_run(&self->timeline, &trace->runs.items[i]));
        position_run(self);
        for (size_t j = 0; j < trace->runs.items[i].count; j++)
            write_event(self, self->timeline.turns[j].event);
        DHI_TRY(dhi_output_status(self->output, error));
    }
    DHI_TRY(name_tracks(self, error));
    dhi_puts(self->output, "\n],\n\"displayTimeUnit\":\"ns\",\n\"otherData\":{\"warnings\":[");
    for (size_t i = 0; i < trace->warnings.count; i++) {
        dhi_puts(self->output, i ? "," : "");
        dhi_json_quote(self->output, trace->warnings.items[i]);
    }
    dhi_puts(self->output, "]}}\n");
    return DHM_OK;
}

static dhm_status render(const dhm_view *view, const dhm_report_options *options,
                         dhm_output *output, dhm_error *error) {
    (void)options;
    writer self = {.profile = view->profile, .output = output};
    dhm_status status = write_trace(&self, error);
    dhi_timeline_free(&self.timeline);
    dhi_arena_free(&self.arena);
    free(self.metadata.items);
    return status;
}

const dhi_renderer dhi_perfetto_renderer = {"perfetto", render, .every_op = true,
                                            .shows_all = true};
