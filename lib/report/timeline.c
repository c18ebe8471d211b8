/* Gives each event of a run its start and end. */
#include "report/timeline.h"

#include "base/number.h"

/* Sibling spans that are not known to start inside their parent, and so are placed together. */
typedef struct block {
    uint64_t first, last, sum;
    enum { IN_PLACE, SHIFTED, END_TO_END } manner;
} block;

typedef struct placer {
    dhi_timeline *timeline;
    uint32_t placed;               /* turns filled so far */
    uint64_t next[DHI_TIME_UNITS]; /* where an event that has no parent on its axis may start */
} placer;

static bool is_span(const dhi_site *site) {
    return site->what.kind == DHM_EVENT_SPAN;
}

static void put(placer *self, uint32_t event, uint64_t start, bool measured) {
    dhi_timeline *timeline = self->timeline;
    const dhm_attribution *what = &dhi_timeline_site(timeline, event)->what;
    uint64_t end = start;
    if (dhi_is_timed(what->kind)) {
        end = dhi_add_capped(start, dhi_timeline_event(timeline, event)->duration);
        if (end > timeline->extent[what->unit])
            timeline->extent[what->unit] = end;
    }
    timeline->places[event] = (dhi_box){start, end, start, DHI_NONE, DHI_NONE, 0, measured};
    timeline->turns[self->placed++] = (dhi_turn){start, event};
}

static void put_next(placer *self, uint32_t event, uint64_t *next) {
    put(self, event, *next, false);
    *next = self->timeline->places[event].end;
}

static void find_origins(dhi_timeline *timeline, uint32_t first_root) {
    for (uint32_t at = first_root; at != DHI_NONE; at = timeline->tree[at].next_sibling)
        timeline->origins[dhi_timeline_site(timeline, at)->clock] = UINT64_MAX;
    for (uint32_t at = first_root; at != DHI_NONE; at = timeline->tree[at].next_sibling) {
        const dhi_site *site = dhi_timeline_site(timeline, at);
        const dhi_event *event = dhi_timeline_event(timeline, at);
        if (!is_span(site) || event->start > timeline->origins[site->clock])
            continue;
        timeline->origins[site->clock] = event->start;
        if (!timeline->first ||
            timeline->trace->sites.items[timeline->first->site].clock == site->clock)
            timeline->first = event;
    }
}

static void place_roots(placer *self, uint32_t first_root) {
    dhi_timeline *timeline = self->timeline;
    find_origins(timeline, first_root);
    for (uint32_t at = first_root; at != DHI_NONE; at = timeline->tree[at].next_sibling) {
        const dhi_site *site = dhi_timeline_site(timeline, at);
        if (is_span(site))
            put(self, at, dhi_timeline_event(timeline, at)->start - timeline->origins[site->clock],
                true);
        else if (dhi_is_timed(site->what.kind))
            put_next(self, at, &self->next[site->what.unit]);
        else
            put(self, at, 0, false);
    }
}

static bool shares_axis(const dhi_site *parent, const dhi_site *child) {
    return dhi_is_timed(parent->what.kind) && parent->what.unit == child->what.unit;
}

static bool starts_inside(const dhi_timeline *timeline, uint32_t parent, uint32_t child) {
    const dhi_site *site = dhi_timeline_site(timeline, parent);
    const dhi_event *outer = dhi_timeline_event(timeline, parent);
    uint64_t start = dhi_timeline_event(timeline, child)->start;
    return is_span(site) && site->clock == dhi_timeline_site(timeline, child)->clock &&
           start >= outer->start && start - outer->start <= outer->duration;
}

/* Times far from the parent's are on another clock, whatever the trace calls it. Gaps far wider
 * than the parent mean a counter that wrapped, or several clocks. */
static void choose_manner(block *spans, const dhi_event *parent, bool parent_is_span) {
    uint64_t room = dhi_add_capped(parent->duration, spans->sum);
    if (parent_is_span && spans->first >= parent->start && spans->last - parent->start <= room)
        spans->manner = IN_PLACE;
    else
        spans->manner = spans->last - spans->first <= room ? SHIFTED : END_TO_END;
}

/* The first block is on the parent's clock, and the second is not. */
static void measure_blocks(const dhi_timeline *timeline, uint32_t parent, block blocks[2]) {
    const dhi_site *outer = dhi_timeline_site(timeline, parent);
    blocks[0] = blocks[1] = (block){.first = UINT64_MAX};
    for (uint32_t at = timeline->tree[parent].first_child; at != DHI_NONE;
         at = timeline->tree[at].next_sibling) {
        const dhi_site *site = dhi_timeline_site(timeline, at);
        const dhi_event *event = dhi_timeline_event(timeline, at);
        if (!is_span(site) || !shares_axis(outer, site))
            continue;
        block *own = &blocks[site->clock != outer->clock];
        own->sum = dhi_add_capped(own->sum, event->duration);
        if (starts_inside(timeline, parent, at))
            continue;
        uint64_t end = dhi_add_capped(event->start, event->duration);
        own->first = event->start < own->first ? event->start : own->first;
        own->last = end > own->last ? end : own->last;
    }
    for (int i = 0; i < 2; i++)
        choose_manner(&blocks[i], dhi_timeline_event(timeline, parent), is_span(outer));
}

static void place_span(placer *self, uint32_t parent, uint32_t event, const block *own,
                       uint64_t *next) {
    dhi_timeline *timeline = self->timeline;
    const dhi_box *around = &timeline->places[parent];
    uint64_t start = dhi_timeline_event(timeline, event)->start;
    bool in_place = own->manner == IN_PLACE || starts_inside(timeline, parent, event);
    if (in_place)
        put(self, event,
            dhi_add_capped(around->start, start - dhi_timeline_event(timeline, parent)->start),
            around->measured);
    else if (own->manner == SHIFTED)
        put(self, event, dhi_add_capped(around->start, start - own->first), false);
    else
        put_next(self, event, next);
    const dhi_site *outer = dhi_timeline_site(timeline, parent);
    timeline->places[event].adrift = dhi_timeline_site(timeline, event)->clock == outer->clock &&
                                     is_span(outer) && (!in_place || around->adrift);
}

static void place_children(placer *self, uint32_t parent) {
    const dhi_timeline *timeline = self->timeline;
    const dhi_site *outer = dhi_timeline_site(timeline, parent);
    uint64_t next = timeline->places[parent].start;
    block blocks[2];
    measure_blocks(timeline, parent, blocks);
    for (uint32_t at = timeline->tree[parent].first_child; at != DHI_NONE;
         at = timeline->tree[at].next_sibling) {
        const dhi_site *site = dhi_timeline_site(timeline, at);
        if (!dhi_is_timed(site->what.kind))
            put(self, at, timeline->places[parent].start, false);
        else if (!shares_axis(outer, site))
            put_next(self, at, &self->next[site->what.unit]);
        else if (!is_span(site))
            put_next(self, at, &next);
        else
            place_span(self, parent, at, &blocks[site->clock != outer->clock], &next);
    }
}

static size_t end_of_stretch(const dhi_turn *turns, size_t from, size_t count) {
    while (from + 1 < count && turns[from].start <= turns[from + 1].start)
        from++;
    return from < count ? from + 1 : count;
}

static void merge_stretches(const dhi_turn *from, size_t middle, size_t end, dhi_turn *to) {
    for (size_t left = 0, right = middle; left < middle || right < end;) {
        bool takes_left = right == end || (left < middle && from[left].start <= from[right].start);
        *to++ = from[takes_left ? left++ : right++];
    }
}

/* Turns are made level by level, and a level is mostly in order already. Merging those stretches
 * takes a pass or two, and keeps a parent before a child that starts with it, as qsort need not. */
static void sort_turns(dhi_timeline *timeline) {
    size_t count = timeline->run->count;
    while (end_of_stretch(timeline->turns, 0, count) < count) {
        dhi_turn *from = timeline->turns;
        for (size_t first = 0, end; first < count; first = end) {
            size_t middle = end_of_stretch(from, first, count);
            end = end_of_stretch(from, middle, count);
            merge_stretches(from + first, middle - first, end - first, timeline->spare + first);
        }
        timeline->turns = timeline->spare;
        timeline->spare = from;
    }
}

dhm_status dhi_timeline_start(dhi_timeline *timeline, const dhi_trace *trace, bool track_per_clock,
                              dhm_error *error) {
    size_t longest = dhi_longest_run(trace);
    *timeline = (dhi_timeline){.trace = trace,
                               .error = error,
                               .track_per_clock = track_per_clock,
                               .places = dhi_calloc(longest, sizeof(dhi_box)),
                               .turns = dhi_calloc(longest, sizeof(dhi_turn)),
                               .spare = dhi_calloc(longest, sizeof(dhi_turn)),
                               .tree = dhi_calloc(longest, sizeof(dhi_kin)),
                               .origins = dhi_calloc(trace->clocks.count, sizeof(uint64_t))};
    return dhi_allocated(timeline->places && timeline->turns && timeline->spare && timeline->tree &&
                             timeline->origins,
                         timeline->error);
}

dhm_status dhi_timeline_run(dhi_timeline *timeline, const dhi_run *run) {
    timeline->run = run;
    timeline->first = NULL;
    memset(timeline->extent, 0, sizeof timeline->extent);
    placer self = {.timeline = timeline};
    place_roots(&self, dhi_link_run(timeline->trace, run, timeline->tree));
    for (uint32_t done = 0; done < self.placed; done++)
        place_children(&self, timeline->turns[done].event);
    sort_turns(timeline);
    return dhi_timeline_lanes(timeline);
}

void dhi_timeline_free(dhi_timeline *timeline) {
    free(timeline->places);
    free(timeline->turns);
    free(timeline->spare);
    free(timeline->lanes.items);
    free(timeline->tree);
    free(timeline->origins);
    dhi_table_free(&timeline->tracks);
}
