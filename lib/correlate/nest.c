/* Finds each event's parent: by structure where the runtime gives one, and otherwise by time. */
#include "correlate/profile.h"

#include "base/number.h"
#include "trace/parallel.h"

enum { PILES = 64 };

typedef struct span {
    uint64_t start, end;
    uint32_t track, clock, event;
    bool is_run;
} span;

typedef DHI_VEC(uint32_t) index_vec;

typedef struct nester {
    dhi_trace *trace;
    index_vec open;   /* events with no parent yet, or by time, the spans around the current one */
    index_vec loose;  /* likewise, for events whose times say nothing of their place */
    uint32_t *latest; /* by site: 1 + its last event so far */
    DHI_VEC(span) spans;
    size_t overlaps;
} nester;

typedef struct half {
    dhi_trace *trace;
    size_t first_run, end_run;
    size_t overlaps;
    dhm_status status; /* only memory can fail */
} half;

static const dhi_site *site_of(const nester *self, uint32_t event) {
    return &self->trace->sites.items[self->trace->events.items[event].site];
}

static bool contains(const dhi_event *outer, const dhi_event *inner) {
    uint64_t lead = inner->start - outer->start;
    /* The inner one may have started after a 32-bit counter wrapped. */
    if (inner->start < outer->start && outer->start <= UINT32_MAX)
        lead = (uint32_t)lead;
    return lead <= outer->duration && inner->duration <= outer->duration - lead;
}

static bool holds(const nester *self, uint32_t outer, uint32_t inner) {
    const dhi_site *parent = site_of(self, outer);
    const dhi_site *child = site_of(self, inner);
    if (parent->role == DHI_ROLE_RUN)
        return true;
    if (parent->role != DHI_ROLE_WORK)
        return child->role == DHI_ROLE_WORK && child->key.instruction == parent->key.instruction;
    bool same_scope =
        parent->key.instruction == DHI_NONE ||
        (child->role == DHI_ROLE_WORK && child->key.instruction == parent->key.instruction);
    return same_scope && child->clock == parent->clock &&
           contains(&self->trace->events.items[outer], &self->trace->events.items[inner]);
}

/* Gives `outer` the events at the top of `waiting` that it holds. */
static inline void adopt(nester *self, index_vec *waiting, uint32_t outer) {
    while (waiting->count && holds(self, outer, waiting->items[waiting->count - 1])) {
        uint32_t inner = waiting->items[--waiting->count];
        self->trace->events.items[inner].parent = outer;
    }
}

/* A loose event may name the phase of its own call that it belongs under. */
static void adopt_loose(nester *self, uint32_t call) {
    size_t end = self->loose.count;
    adopt(self, &self->loose, call);
    uint32_t previous_call = self->latest[self->trace->events.items[call].site];
    for (size_t i = self->loose.count; i < end; i++) {
        uint32_t inner = self->loose.items[i];
        uint32_t phase = site_of(self, inner)->parent_site;
        uint32_t found = phase == DHI_NONE ? 0 : self->latest[phase];
        if (found > previous_call &&
            self->trace->events.items[found - 1].run == self->trace->events.items[call].run &&
            site_of(self, found - 1)->parent_site == DHI_NONE)
            self->trace->events.items[inner].parent = found - 1;
    }
}

static dhm_status nest_by_end(nester *self, const dhi_run *run) {
    self->open.count = self->loose.count = 0;
    for (uint32_t i = (uint32_t)run->first, end = i + (uint32_t)run->count; i < end; i++) {
        const dhi_site *site = site_of(self, i);
        dhi_prefetch_later_event(self->trace, i);
        bool is_loose = site->role == DHI_ROLE_WORK &&
                        (site->what.kind != DHM_EVENT_SPAN || site->parent_site != DHI_NONE);
        if (!is_loose)
            adopt(self, &self->open, i);
        if (site->role != DHI_ROLE_WORK && self->loose.count)
            adopt_loose(self, i);
        self->latest[self->trace->events.items[i].site] = i + 1;
        index_vec *waiting = is_loose ? &self->loose : &self->open;
        DHI_TRY(dhi_allocated(dhi_vec_push(waiting, i), NULL));
    }
    return DHM_OK;
}

static int compare_spans(const void *a, const void *b) {
    const span *left = a;
    const span *right = b;
    if (left->track != right->track || left->clock != right->clock)
        return left->track != right->track ? DHI_ORDER(left->track, right->track)
                                           : DHI_ORDER(left->clock, right->clock);
    if (left->start != right->start || left->end != right->end)
        return left->start != right->start ? DHI_ORDER(left->start, right->start)
                                           : DHI_ORDER(right->end, left->end);
    return left->is_run != right->is_run ? DHI_ORDER(right->is_run, left->is_run)
                                         : DHI_ORDER(left->event, right->event);
}

static void sort_unless_sorted(span *spans, size_t count) {
    size_t ordered = 1;
    while (ordered < count && compare_spans(&spans[ordered - 1], &spans[ordered]) < 0)
        ordered++;
    if (ordered < count)
        qsort(spans, count, sizeof *spans, compare_spans);
}

/* Threads interleave in a file, but each is usually in order by itself. So spans are dealt into a
 * pile for each track, and only the piles that need it are sorted. */
static void deal_spans(nester *self, const dhi_run *run, size_t ends[PILES]) {
    uint32_t end = (uint32_t)(run->first + run->count);
    for (uint32_t i = (uint32_t)run->first; i < end; i++)
        ends[site_of(self, i)->key.track % PILES] += site_of(self, i)->what.kind == DHM_EVENT_SPAN;
    self->spans.count = 0;
    for (size_t pile = 0; pile < PILES; pile++) {
        size_t size = ends[pile];
        ends[pile] = self->spans.count;
        self->spans.count += size;
    }
    for (uint32_t i = (uint32_t)run->first; i < end; i++) {
        const dhi_event *event = &self->trace->events.items[i];
        const dhi_site *site = site_of(self, i);
        if (site->what.kind == DHM_EVENT_SPAN)
            self->spans.items[ends[site->key.track % PILES]++] =
                (span){event->start,
                       dhi_add_capped(event->start, event->duration),
                       site->key.track,
                       site->clock,
                       i,
                       site->role == DHI_ROLE_RUN};
    }
}

/* Leaves each track's spans together and in order. */
static dhm_status sort_spans(nester *self, const dhi_run *run) {
    size_t ends[PILES] = {0};
    self->spans.count = 0;
    DHI_TRY(dhi_allocated(dhi_vec_reserve(&self->spans, run->count + 1), NULL));
    deal_spans(self, run, ends);
    for (size_t pile = 0, first = 0; pile < PILES; first = ends[pile++])
        sort_unless_sorted(self->spans.items + first, ends[pile] - first);
    return DHM_OK;
}

static bool encloses(nester *self, const dhi_run *run, const span *outer, const span *inner) {
    if (outer->track != inner->track || outer->clock != inner->clock || inner->start >= outer->end)
        return false;
    uint64_t slack = dhi_resolution(self->trace, run, outer->clock);
    if (inner->end <= outer->end ||
        (inner->end - outer->end <= slack && outer->end - inner->start > slack))
        return true;
    self->overlaps += outer->end - inner->start > slack;
    return false;
}

static dhm_status nest_by_time(nester *self, const dhi_run *run) {
    DHI_TRY(sort_spans(self, run));
    index_vec *open = &self->open;
    open->count = 0;
    for (uint32_t i = 0; i < self->spans.count; i++) {
        const span *inner = &self->spans.items[i];
        while (open->count &&
               !encloses(self, run, &self->spans.items[open->items[open->count - 1]], inner))
            open->count--;
        if (open->count)
            self->trace->events.items[inner->event].parent =
                self->spans.items[open->items[open->count - 1]].event;
        DHI_TRY(dhi_allocated(dhi_vec_push(open, i), NULL));
    }
    return DHM_OK;
}

static void *nest_half(void *argument) {
    half *own = argument;
    nester self = {.trace = own->trace,
                   .latest = dhi_calloc(own->trace->sites.count, sizeof(uint32_t))};
    dhm_status status = dhi_allocated(self.latest, NULL);
    for (size_t i = own->first_run; status == DHM_OK && i < own->end_run; i++) {
        const dhi_run *run = &self.trace->runs.items[i];
        if (run->nesting == DHI_NEST_BY_END)
            status = nest_by_end(&self, run);
        else if (run->nesting == DHI_NEST_BY_TIME)
            status = nest_by_time(&self, run);
    }
    free(self.open.items);
    free(self.loose.items);
    free(self.latest);
    free(self.spans.items);
    own->overlaps = self.overlaps;
    own->status = status;
    return NULL;
}

dhm_status dhi_nest_events(dhi_trace *trace, dhm_error *error) {
    size_t middle = dhi_middle_run(trace);
    half first = {trace, 0, middle};
    half second = {trace, middle, trace->runs.count};
    dhi_do_halves(trace, nest_half, &first, &second);
    DHI_TRY(dhi_allocated(first.status == DHM_OK && second.status == DHM_OK, error));
    size_t overlaps = first.overlaps + second.overlaps;
    if (!overlaps)
        return DHM_OK;
    return dhi_trace_warn(
        trace, error,
        "%zu spans overlap another on their track without nesting in it, and each counts in full",
        overlaps);
}
