#include "trace/trace.h"

#include <inttypes.h>

const char *dhi_trace_keep(dhi_trace *trace, dhi_str text) {
    return dhi_arena_text(&trace->arena, text);
}

uint32_t dhi_trace_clock(dhi_trace *trace, dhi_clock clock) {
    for (uint32_t i = 0; i < trace->clocks.count; i++) {
        const dhi_clock *known = &trace->clocks.items[i];
        if (dhi_same(known->name, clock.name) && known->unit == clock.unit &&
            known->hz == clock.hz && known->assumed == clock.assumed)
            return i;
    }
    if (!dhi_arena_keep(&trace->arena, clock.name, &clock.name) ||
        !dhi_vec_push(&trace->clocks, clock))
        return DHI_NONE;
    return (uint32_t)trace->clocks.count - 1;
}

uint32_t dhi_trace_track(dhi_trace *trace, dhi_str name) {
    dhi_slot *slot = dhi_table_put(&trace->tracks_by_name, name.data, name.size, NULL);
    if (slot && !slot->number) {
        const char *kept = dhi_trace_keep(trace, name);
        if (kept && dhi_vec_push(&trace->tracks, kept))
            slot->number = trace->tracks.count;
    }
    return slot && slot->number ? (uint32_t)slot->number - 1 : DHI_NONE;
}

/* It fails only for want of memory. */
static dhm_status add_site(dhi_trace *trace, const dhi_site_key *key, const char *raw_name) {
    dhi_site site = {.key = *key,
                     .clock = key->clock,
                     .parent_site = DHI_NONE,
                     .successor = DHI_NONE,
                     .method = DHI_NONE};
    site.key.name.data = raw_name;
    site.what.name = key->id_kind == DHM_ID_INTEGER
                         ? dhi_arena_printf(&trace->arena, "%" PRId64, key->number)
                         : dhi_trace_keep(trace, key->name);
    site.what.instruction = key->instruction == DHI_NONE ? -1 : (int64_t)key->instruction;
    site.what.track = key->track == DHI_NONE ? NULL : trace->tracks.items[key->track];
    site.what.match = DHM_MATCH_UNKNOWN;
    bool may_add = site.what.name && trace->sites.count < DHI_LOADING;
    return dhi_allocated(may_add && dhi_vec_push(&trace->sites, site), NULL);
}

static uint32_t intern_site(dhi_trace *trace, const dhi_site_key *key, bool *added) {
    const int64_t head[] = {key->number,  key->id_kind, key->instruction,
                            key->ordinal, key->track,   key->clock};
    size_t size = sizeof head + key->name.size;
    if (key->clock == DHI_NONE || !dhi_vec_reserve(&trace->scratch, size))
        return DHI_NONE;
    memcpy(trace->scratch.items, head, sizeof head);
    if (key->name.size)
        memcpy(trace->scratch.items + sizeof head, key->name.data, key->name.size);
    dhi_slot *slot = dhi_table_put(&trace->sites_by_key, trace->scratch.items, size, NULL);
    if (slot && !slot->number) {
        *added = add_site(trace, key, dhi_table_key(slot) + sizeof head) == DHM_OK;
        slot->number = *added ? trace->sites.count : 0;
    }
    return slot && slot->number ? (uint32_t)slot->number - 1 : DHI_NONE;
}

uint32_t dhi_trace_intern_site(dhi_trace *trace, const dhi_site_key *key, bool *added) {
    uint32_t site = intern_site(trace, key, added);
    if (trace->last_site < trace->sites.count)
        trace->sites.items[trace->last_site].successor = site;
    return trace->last_site = site;
}

uint32_t dhi_trace_add_run(dhi_trace *trace, dhi_run run) {
    run.source = (uint32_t)trace->sources.count - 1;
    run.method = DHI_NONE;
    run.count = 0;
    if (trace->runs.count >= DHI_MAX_EVENTS || !dhi_vec_push(&trace->runs, run))
        return DHI_NONE;
    return (uint32_t)trace->runs.count - 1;
}

void dhi_trace_expect(dhi_trace *trace, size_t events) {
    enum { MANY = 1 << 16 };
    if (events >= MANY && dhi_vec_reserve(&trace->events, events))
        dhi_ask_for_huge_pages(trace->events.items, trace->events.capacity * sizeof(dhi_event));
}

bool dhi_trace_make_room(dhi_trace *trace, dhi_cursor *cursor, bool has_owner) {
    if (trace->events.count >= DHI_MAX_EVENTS)
        dhi_cursor_fail(cursor, cursor->at, DHM_ERROR_LIMIT, "more events than the limit of %u",
                        DHI_MAX_EVENTS);
    if (cursor->status != DHM_OK ||
        !dhi_cursor_allocated(cursor, has_owner && dhi_vec_reserve(&trace->events, 1)))
        return false;
    dhi_ask_for_huge_pages(trace->events.items, trace->events.capacity * sizeof(dhi_event));
    return true;
}

void dhi_trace_annotate(dhi_trace *trace, dhi_cursor *cursor, dhi_event *event, uint32_t weight,
                        dhi_str metadata) {
    if (weight == 1 && !metadata.size)
        return;
    dhi_extra extra = {trace->metadata.count, (uint32_t)metadata.size, weight};
    if (!dhi_cursor_allocated(cursor, metadata.size <= UINT32_MAX &&
                                          dhi_vec_reserve(&trace->metadata, metadata.size) &&
                                          dhi_vec_push(&trace->extras, extra)))
        return;
    if (metadata.size)
        memcpy(trace->metadata.items + trace->metadata.count, metadata.data, metadata.size);
    trace->metadata.count += metadata.size;
    event->extra = (uint32_t)trace->extras.count - 1;
}

dhi_str dhi_event_metadata(const dhi_trace *trace, const dhi_event *event) {
    const dhi_extra *extra = event->extra == DHI_NONE ? NULL : &trace->extras.items[event->extra];
    if (!extra || !extra->metadata_size)
        return (dhi_str){0};
    return (dhi_str){trace->metadata.items + extra->metadata_at, extra->metadata_size};
}

static dhm_status DHI_PRINTF(4, 0)
    add_remark(dhi_trace *trace, dhi_remarks *remarks, dhm_error *error, const char *format,
               va_list arguments) {
    const char *text = dhi_arena_vprintf(&trace->arena, format, arguments);
    bool added;
    DHI_TRY(
        dhi_allocated(text && dhi_table_put(&trace->warned, text, strlen(text), &added), error));
    return dhi_allocated(!added || dhi_vec_push(remarks, text), error);
}

dhm_status dhi_trace_warn(dhi_trace *trace, dhm_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    dhm_status status = add_remark(trace, &trace->warnings, error, format, arguments);
    va_end(arguments);
    return status;
}

dhm_status dhi_trace_note(dhi_trace *trace, dhm_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    dhm_status status = add_remark(trace, &trace->notes, error, format, arguments);
    va_end(arguments);
    return status;
}

void dhi_warn_while_reading(dhi_trace *trace, dhi_cursor *cursor, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (cursor->status == DHM_OK)
        dhi_cursor_check(cursor,
                         add_remark(trace, &trace->warnings, cursor->error, format, arguments));
    va_end(arguments);
}

void dhi_trace_progress(dhi_trace *trace, const dhi_input *input, size_t done) {
    const size_t stride = (size_t)8 << 20;
    if (done < trace->released + stride)
        return;
    dhi_input_release(input, trace->released, done);
    trace->released = done;
    if (trace->options.progress)
        trace->options.progress(trace->options.progress_context, input->name, done, input->size);
}

/* A stable sort by run, in place. `places` is scratch for one number an event. */
static void regroup(dhi_trace *trace, uint32_t *places) {
    dhi_event *events = trace->events.items;
    for (size_t i = 0; i < trace->runs.count; i++)
        trace->runs.items[i].count = 0;
    for (size_t i = 0; i < trace->events.count; i++) {
        dhi_run *run = &trace->runs.items[events[i].run];
        places[i] = (uint32_t)(run->first + run->count++);
    }
    for (size_t i = 0; i < trace->events.count; i++)
        if (events[i].parent != DHI_NONE)
            events[i].parent = places[events[i].parent];
    for (size_t i = 0; i < trace->events.count; i++)
        while (places[i] != i) {
            uint32_t place = places[i];
            dhi_event displaced = events[place];
            events[place] = events[i];
            events[i] = displaced;
            places[i] = places[place];
            places[place] = place;
        }
}

/* Whether all the events in the run's place are its own. If so, it has its pattern. */
static bool find_pattern(dhi_trace *trace, uint32_t position, const dhi_run *before) {
    dhi_run *run = &trace->runs.items[position];
    const dhi_event *events = trace->events.items;
    bool is_as_long = before && before->count == run->count;
    size_t model = is_as_long ? before->first : run->first;
    uint32_t strays = 0;
    uint32_t changes = 0;
    for (size_t i = 0; i < run->count; i++) {
        strays |= events[run->first + i].run ^ position;
        changes |= events[run->first + i].site ^ events[model + i].site;
    }
    run->pattern = is_as_long && !changes ? before->pattern : position + 1;
    return !strays;
}

/* False where runs interleave. */
static bool find_patterns(dhi_trace *trace) {
    const dhi_run *before = NULL;
    for (uint32_t i = 0; i < trace->runs.count; i++) {
        if (!find_pattern(trace, i, before))
            return false;
        before = trace->runs.items[i].loading ? before : &trace->runs.items[i];
    }
    return true;
}

dhm_status dhi_trace_group_runs(dhi_trace *trace, dhm_error *error) {
    size_t first = 0;
    for (size_t i = 0; i < trace->runs.count; i++) {
        trace->runs.items[i].first = first;
        first += trace->runs.items[i].count;
    }
    if (find_patterns(trace))
        return DHM_OK;
    uint32_t *places = dhi_calloc(trace->events.count, sizeof *places);
    DHI_TRY(dhi_allocated(places, error));
    regroup(trace, places);
    free(places);
    find_patterns(trace);
    return DHM_OK;
}

void dhi_trace_free(dhi_trace *trace) {
    dhm_map_free(trace->own_map);
    free(trace->events.items);
    free(trace->sites.items);
    free(trace->runs.items);
    free(trace->clocks.items);
    free(trace->extras.items);
    free(trace->metadata.items);
    free(trace->tracks.items);
    free(trace->sources.items);
    free(trace->warnings.items);
    free(trace->notes.items);
    free(trace->scratch.items);
    dhi_table_free(&trace->sites_by_key);
    dhi_table_free(&trace->tracks_by_name);
    dhi_table_free(&trace->threads_by_label);
    free(trace->threads.items);
    dhi_table_free(&trace->warned);
    dhi_arena_free(&trace->arena);
}
