/* Wall time, which is how long a run took however many tracks worked in it; and the time that a
 * span only waited for those tracks.
 *
 *     thread 1:  run  0----------------100
 *     thread 2:       conv 10---50  add 60-90
 *     thread 3:         pool 20-----70
 *
 * The wall time is the run's own 100, and would be the 80 from 10 to 90 without that span. The ops
 * take 120 between them. The run waits for 80, which leaves it a self time of 20. */
#include "correlate/wall.h"

#include "base/number.h"

/* A moment at which the count of spans that are under way changes. */
typedef struct dhi_edge {
    uint64_t time;
    uint32_t clock;
    int change;
    uint64_t covered; /* how much of the time before it had any span; set by sweep() */
} edge;

static const dhi_site *site_of(const dhi_sweeper *self, const dhi_event *event) {
    return &self->trace->sites.items[event->site];
}

/* The event's parent, where its time is a part of that one's; otherwise NULL. */
static dhi_event *holder_of(const dhi_sweeper *self, const dhi_event *event) {
    dhi_event *parent =
        event->parent == DHI_NONE ? NULL : &self->trace->events.items[event->parent];
    return parent && dhi_comparable(site_of(self, event), site_of(self, parent)) ? parent : NULL;
}

static uint64_t end_of(const dhi_event *event) {
    return dhi_add_capped(event->start, event->duration);
}

static dhm_status add_edges(dhi_sweeper *self, const dhi_event *event, int change) {
    uint32_t clock = site_of(self, event)->clock;
    return dhi_allocated(dhi_vec_push(&self->edges, ((edge){event->start, clock, change})) &&
                             dhi_vec_push(&self->edges, ((edge){end_of(event), clock, -change})),
                         NULL);
}

static int compare_edges(const void *a, const void *b) {
    const edge *left = a;
    const edge *right = b;
    return left->clock != right->clock ? DHI_ORDER(left->clock, right->clock)
                                       : DHI_ORDER(left->time, right->time);
}

/* Returns the length of the spans' union. Starts on different clocks say nothing of each other, so
 * each clock's union counts in full. Leaves in each edge's `change` whether any span follows it. */
static uint64_t sweep(dhi_sweeper *self) {
    edge *edges = self->edges.items;
    size_t ordered = 1;
    while (ordered < self->edges.count && compare_edges(&edges[ordered - 1], &edges[ordered]) <= 0)
        ordered++;
    if (ordered < self->edges.count)
        dhi_sort(edges, self->edges.count, sizeof *edges, compare_edges);
    uint64_t covered = 0;
    int64_t open = 0;
    for (size_t i = 0; i < self->edges.count; i++) {
        if (open > 0)
            covered = dhi_add_capped(covered, edges[i].time - edges[i - 1].time);
        open += edges[i].change;
        edges[i].covered = covered;
        edges[i].change = open > 0;
    }
    return covered;
}

/* How much of the time before `time` had any span, once they are swept. */
static uint64_t covered_before(const dhi_sweeper *self, uint32_t clock, uint64_t time) {
    size_t low = 0;
    for (size_t high = self->edges.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_edges(&self->edges.items[middle], &(edge){time, clock}) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    const edge *last = low ? &self->edges.items[low - 1] : NULL;
    return last ? last->covered + (last->change ? time - last->time : 0) : 0;
}

static uint64_t covered_within(const dhi_sweeper *self, const dhi_event *event) {
    uint32_t clock = site_of(self, event)->clock;
    return covered_before(self, clock, end_of(event)) - covered_before(self, clock, event->start);
}

static bool waits(const dhi_site *site) {
    return site->what.kind == DHM_EVENT_SPAN && (site->waits || site->role == DHI_ROLE_RUN);
}

static dhi_wall_outline outline_of(const dhi_sweeper *self, const dhi_event *events, size_t count) {
    dhi_wall_outline found = {0};
    for (size_t i = count; i-- > 0;) {
        const dhi_site *site = site_of(self, &events[i]);
        if (!dhi_is_timed(site->what.kind))
            continue;
        found.has_unit[site->what.unit] = true;
        found.has_own_span[site->what.unit] |= site->role == DHI_ROLE_RUN;
        found.first_own_span = site->role == DHI_ROLE_RUN ? i : found.first_own_span;
        found.has_tracks |= site->key.track != site_of(self, events)->key.track;
        found.has_waiting |= waits(site);
    }
    return found;
}

/* Events with no start may have overlapped, but nothing tells, so they count in full. */
static dhm_status measure_wall(dhi_sweeper *self, dhi_run *run, dhm_unit unit) {
    bool by_own_span = self->outline.has_own_span[unit];
    const dhi_event *events = &self->trace->events.items[run->first];
    uint64_t unplaced = 0;
    self->edges.count = 0;
    for (size_t i = by_own_span ? self->outline.first_own_span : 0; i < run->count; i++) {
        const dhi_site *site = site_of(self, &events[i]);
        if ((by_own_span ? site->role != DHI_ROLE_RUN : holder_of(self, &events[i]) != NULL) ||
            site->what.unit != unit || !dhi_is_timed(site->what.kind))
            continue;
        if (site->what.kind == DHM_EVENT_SPAN && end_of(&events[i]) < UINT64_MAX)
            DHI_TRY(add_edges(self, &events[i], 1));
        else
            unplaced = dhi_add_capped(unplaced, events[i].duration);
    }
    run->wall[unit] = dhi_add_capped(unplaced, sweep(self));
    return DHM_OK;
}

/* A track is at work while its innermost span is one that does not wait. */
static dhm_status sweep_work(dhi_sweeper *self, const dhi_event *events, size_t count) {
    self->edges.count = 0;
    for (size_t i = 0; i < count; i++) {
        const dhi_site *site = site_of(self, &events[i]);
        const dhi_event *holder = holder_of(self, &events[i]);
        int change = !waits(site) - (holder && !waits(site_of(self, holder)));
        if (change && site->what.kind == DHM_EVENT_SPAN)
            DHI_TRY(add_edges(self, &events[i], change));
    }
    sweep(self);
    return DHM_OK;
}

/* Adds to each waiting span's `self` the work that went on during it, less that during its
 * children, whose whole time is there already. */
static dhm_status discount_waiting(dhi_sweeper *self, dhi_event *events, size_t count) {
    DHI_TRY(sweep_work(self, events, count));
    for (size_t i = 0; i < count; i++) {
        dhi_event *holder = holder_of(self, &events[i]);
        const dhi_site *site = site_of(self, &events[i]);
        if (waits(site))
            events[i].self += covered_within(self, &events[i]);
        if (holder && waits(site_of(self, holder)) && site->what.kind == DHM_EVENT_SPAN &&
            site->clock == site_of(self, holder)->clock)
            holder->self -= covered_within(self, &events[i]);
    }
    return DHM_OK;
}

dhm_status dhi_measure_wall(dhi_sweeper *self, dhi_run *run) {
    dhi_event *events = &self->trace->events.items[run->first];
    if (!dhi_run_repeats(run, self->outlined))
        self->outline = outline_of(self, events, run->count);
    self->outlined = run;
    const dhi_wall_outline *found = &self->outline;
    self->has_tracks |= found->has_tracks;
    for (int unit = 0; unit < DHI_TIME_UNITS; unit++) {
        run->has_unit[unit] = found->has_unit[unit];
        if (run->has_unit[unit])
            DHI_TRY(measure_wall(self, run, (dhm_unit)unit));
    }
    bool can_wait = found->has_tracks && found->has_waiting && run->nesting == DHI_NEST_BY_TIME;
    return can_wait ? discount_waiting(self, events, run->count) : DHM_OK;
}

void dhi_sweeper_free(dhi_sweeper *self) {
    free(self->edges.items);
}
