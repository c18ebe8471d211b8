/* Events that were logged afterwards come in any order, so their times say how they nest. */
#include "trace/recorder/stream.h"

#include "base/number.h"

typedef struct interval {
    uint64_t start, end;
    uint32_t run, clock;
    uint32_t scope; /* another clock may restart in each call, so it is compared only within one */
    uint32_t event;
    bool logged;
} interval;

static int compare_groups(const interval *a, const interval *b) {
    if (a->run != b->run)
        return DHI_ORDER(a->run, b->run);
    return a->clock != b->clock ? DHI_ORDER(a->clock, b->clock) : DHI_ORDER(a->scope, b->scope);
}

/* Outer ones first. Of two equal spans the outer ended later, and so has the later position. */
static int compare_intervals(const void *left, const void *right) {
    const interval *a = left;
    const interval *b = right;
    int order = compare_groups(a, b);
    order = order ? order : DHI_ORDER(a->start, b->start);
    order = order ? order : DHI_ORDER(b->end, a->end);
    order = order ? order : DHI_ORDER(a->logged, b->logged);
    return order ? order : DHI_ORDER(b->event, a->event);
}

static size_t list_intervals(const dhi_trace *trace, size_t first, const uint32_t *logged,
                             size_t count, interval *intervals) {
    size_t listed = 0;
    size_t next = 0;
    for (size_t i = first; i < trace->events.count; i++) {
        const dhi_event *event = &trace->events.items[i];
        const dhi_site *site = &trace->sites.items[event->site];
        bool is_logged = next < count && logged[next] == i;
        next += is_logged;
        if (site->what.kind == DHM_EVENT_SPAN)
            intervals[listed++] =
                (interval){.start = event->start,
                           .end = dhi_add_capped(event->start, event->duration),
                           .run = event->run,
                           .clock = site->clock,
                           .scope = site->detail == dhi_recorder_own_clock ? 0 : event->parent,
                           .event = (uint32_t)i,
                           .logged = is_logged};
    }
    return listed;
}

static bool holds(const interval *outer, const interval *inner) {
    return compare_groups(outer, inner) == 0 && inner->start < outer->end &&
           inner->end <= outer->end;
}

dhm_status dhi_recorder_nest_logged(dhi_trace *trace, size_t first, const uint32_t *logged,
                                    size_t count, dhm_error *error) {
    if (!count)
        return DHM_OK;
    interval *intervals = dhi_calloc(trace->events.count - first, sizeof *intervals);
    DHI_TRY(dhi_allocated(intervals, error));
    size_t listed = list_intervals(trace, first, logged, count, intervals);
    dhi_sort(intervals, listed, sizeof *intervals, compare_intervals);
    size_t depth = 0; /* the stack of enclosing intervals reuses the part already passed */
    for (size_t i = 0; i < listed; i++) {
        interval inner = intervals[i];
        while (depth && !holds(&intervals[depth - 1], &inner))
            depth--;
        if (depth && inner.logged)
            trace->events.items[inner.event].parent = intervals[depth - 1].event;
        intervals[depth++] = inner;
    }
    free(intervals);
    return DHM_OK;
}
