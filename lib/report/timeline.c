/* Gives each event of a run its start and end. */
#include "report/timeline.h"

#include "base/number.h"

/* Sibling spans that are not known to start inside their parent, and so are placed together. */
typedef struct block {
    uint64_t first, last, sum;
    enum { IN_PLACE, SHIFTED, END_TO_END } manner;
} block;

typedef struct placer {
    dhi_layout *layout;
    uint32_t placed;               /* turns filled so far */
    uint64_t next[DHI_TIME_UNITS]; /* where an event that has no parent on its axis may start */
} placer;

static bool is_span(const dhi_site *site) {
    return site->what.kind == DHM_EVENT_SPAN;
}

static void put(placer *work, uint32_t event, uint64_t start, bool measured) {
    dhi_layout *layout = work->layout;
    const dhm_attribution *what = &dhi_layout_site(layout, event)->what;
    uint64_t end = start;
    if (dhi_is_timed(what->kind)) {
        end = dhi_add_capped(start, dhi_layout_event(layout, event)->duration);
        if (end > layout->extent[what->unit])
            layout->extent[what->unit] = end;
    }
    layout->places[event] = (dhi_box){start, end, start, DHI_NONE, DHI_NONE, 0, measured};
    layout->turns[work->placed] = (dhi_turn){start, work->placed, event};
    work->placed++;
}

static void put_next(placer *work, uint32_t event, uint64_t *next) {
    put(work, event, *next, false);
    *next = work->layout->places[event].end;
}

static void find_origins(dhi_layout *layout, uint32_t first_root) {
    for (uint32_t at = first_root; at != DHI_NONE; at = layout->tree[at].next_sibling)
        layout->origins[dhi_layout_site(layout, at)->clock] = UINT64_MAX;
    for (uint32_t at = first_root; at != DHI_NONE; at = layout->tree[at].next_sibling) {
        const dhi_site *site = dhi_layout_site(layout, at);
        const dhi_event *event = dhi_layout_event(layout, at);
        if (!is_span(site) || event->start > layout->origins[site->clock])
            continue;
        layout->origins[site->clock] = event->start;
        if (!layout->first || layout->trace->sites.items[layout->first->site].clock == site->clock)
            layout->first = event;
    }
}

static void place_roots(placer *work, uint32_t first_root) {
    dhi_layout *layout = work->layout;
    find_origins(layout, first_root);
    for (uint32_t at = first_root; at != DHI_NONE; at = layout->tree[at].next_sibling) {
        const dhi_site *site = dhi_layout_site(layout, at);
        if (is_span(site))
            put(work, at, dhi_layout_event(layout, at)->start - layout->origins[site->clock], true);
        else if (dhi_is_timed(site->what.kind))
            put_next(work, at, &work->next[site->what.unit]);
        else
            put(work, at, 0, false);
    }
}

static bool shares_axis(const dhi_site *parent, const dhi_site *child) {
    return dhi_is_timed(parent->what.kind) && parent->what.unit == child->what.unit;
}

static bool starts_inside(const dhi_layout *layout, uint32_t parent, uint32_t child) {
    const dhi_site *site = dhi_layout_site(layout, parent);
    const dhi_event *outer = dhi_layout_event(layout, parent);
    uint64_t start = dhi_layout_event(layout, child)->start;
    return is_span(site) && site->clock == dhi_layout_site(layout, child)->clock &&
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
static void measure_blocks(const dhi_layout *layout, uint32_t parent, block blocks[2]) {
    const dhi_site *outer = dhi_layout_site(layout, parent);
    blocks[0] = blocks[1] = (block){.first = UINT64_MAX};
    for (uint32_t at = layout->tree[parent].first_child; at != DHI_NONE;
         at = layout->tree[at].next_sibling) {
        const dhi_site *site = dhi_layout_site(layout, at);
        const dhi_event *event = dhi_layout_event(layout, at);
        if (!is_span(site) || !shares_axis(outer, site))
            continue;
        block *own = &blocks[site->clock != outer->clock];
        own->sum = dhi_add_capped(own->sum, event->duration);
        if (starts_inside(layout, parent, at))
            continue;
        uint64_t end = dhi_add_capped(event->start, event->duration);
        own->first = event->start < own->first ? event->start : own->first;
        own->last = end > own->last ? end : own->last;
    }
    for (int i = 0; i < 2; i++)
        choose_manner(&blocks[i], dhi_layout_event(layout, parent), is_span(outer));
}

static void place_span(placer *work, uint32_t parent, uint32_t event, const block *own,
                       uint64_t *next) {
    dhi_layout *layout = work->layout;
    const dhi_box *around = &layout->places[parent];
    uint64_t start = dhi_layout_event(layout, event)->start;
    bool in_place = own->manner == IN_PLACE || starts_inside(layout, parent, event);
    if (in_place)
        put(work, event,
            dhi_add_capped(around->start, start - dhi_layout_event(layout, parent)->start),
            around->measured);
    else if (own->manner == SHIFTED)
        put(work, event, dhi_add_capped(around->start, start - own->first), false);
    else
        put_next(work, event, next);
    const dhi_site *outer = dhi_layout_site(layout, parent);
    layout->places[event].adrift = dhi_layout_site(layout, event)->clock == outer->clock &&
                                   is_span(outer) && (!in_place || around->adrift);
}

static void place_children(placer *work, uint32_t parent) {
    const dhi_layout *layout = work->layout;
    const dhi_site *outer = dhi_layout_site(layout, parent);
    uint64_t next = layout->places[parent].start;
    block blocks[2];
    measure_blocks(layout, parent, blocks);
    for (uint32_t at = layout->tree[parent].first_child; at != DHI_NONE;
         at = layout->tree[at].next_sibling) {
        const dhi_site *site = dhi_layout_site(layout, at);
        if (!dhi_is_timed(site->what.kind))
            put(work, at, layout->places[parent].start, false);
        else if (!shares_axis(outer, site))
            put_next(work, at, &work->next[site->what.unit]);
        else if (!is_span(site))
            put_next(work, at, &next);
        else
            place_span(work, parent, at, &blocks[site->clock != outer->clock], &next);
    }
}

static int compare_turns(const void *a, const void *b) {
    const dhi_turn *left = a;
    const dhi_turn *right = b;
    return left->start != right->start ? DHI_ORDER(left->start, right->start)
                                       : DHI_ORDER(left->rank, right->rank);
}

bool dhi_layout_start(dhi_layout *layout, const dhi_trace *trace, bool track_a_clock) {
    size_t longest = dhi_longest_run(trace);
    *layout = (dhi_layout){.trace = trace,
                           .track_a_clock = track_a_clock,
                           .places = dhi_calloc(longest, sizeof(dhi_box)),
                           .turns = dhi_calloc(longest, sizeof(dhi_turn)),
                           .tree = dhi_calloc(longest, sizeof(dhi_kin)),
                           .origins = dhi_calloc(trace->clocks.count, sizeof(uint64_t))};
    return layout->places && layout->turns && layout->tree && layout->origins;
}

bool dhi_layout_run(dhi_layout *layout, const dhi_run *run) {
    layout->run = run;
    layout->first = NULL;
    memset(layout->extent, 0, sizeof layout->extent);
    placer work = {.layout = layout};
    place_roots(&work, dhi_link_run(layout->trace, run, layout->tree));
    for (uint32_t done = 0; done < work.placed; done++)
        place_children(&work, layout->turns[done].event);
    dhi_sort(layout->turns, run->count, sizeof(dhi_turn), compare_turns);
    return dhi_layout_lanes(layout);
}

void dhi_layout_free(dhi_layout *layout) {
    free(layout->places);
    free(layout->turns);
    free(layout->lanes.items);
    free(layout->tree);
    free(layout->origins);
    dhi_table_free(&layout->tracks);
}
