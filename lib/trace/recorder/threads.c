/* Joins the streams of worker threads to the runs of the thread that drove them.
 *
 * If the main thread marks runs at 10-20 and 30-40, a worker's event that starts at 12 joins the
 * first, with all that it holds. One at 25 lies in neither, and counts as loading. Where two
 * runs overlap, an event in both is left in a run of its own. */
#include "trace/recorder/stream.h"

#include "base/number.h"

typedef struct marked_run {
    uint64_t start, end;
    uint64_t earlier_end; /* the latest end among the runs on its clock that began before it */
    uint32_t clock, event;
} marked_run;

typedef struct run_facts {
    bool recorded, marked;
    size_t joined, ambiguous;
} run_facts;

typedef struct joiner {
    dhi_trace *trace;
    DHI_VEC(marked_run) marked; /* by clock, then start */
    run_facts *facts;           /* by run */
    bool *placed;               /* by event: its run is final */
} joiner;

static int compare_marked(const void *left, const void *right) {
    const marked_run *a = left;
    const marked_run *b = right;
    return a->clock != b->clock ? DHI_ORDER(a->clock, b->clock) : DHI_ORDER(a->start, b->start);
}

static dhm_status list_marked_runs(joiner *joining, dhm_error *error) {
    const dhi_trace *trace = joining->trace;
    for (size_t i = 0; i < trace->events.count; i++) {
        const dhi_event *event = &trace->events.items[i];
        const dhi_site *site = &trace->sites.items[event->site];
        if (site->detail != dhi_recorder_own_clock)
            continue;
        joining->facts[event->run].recorded = true;
        if (site->role != DHI_ROLE_RUN)
            continue;
        joining->facts[event->run].marked = true;
        marked_run run = {event->start, dhi_add_capped(event->start, event->duration), 0,
                          site->clock, (uint32_t)i};
        DHI_TRY(dhi_allocated(dhi_vec_push(&joining->marked, run), error));
    }
    marked_run *runs = joining->marked.items;
    dhi_sort(runs, joining->marked.count, sizeof *runs, compare_marked);
    for (size_t i = 1; i < joining->marked.count; i++)
        if (runs[i].clock == runs[i - 1].clock)
            runs[i].earlier_end = runs[i - 1].end > runs[i - 1].earlier_end
                                      ? runs[i - 1].end
                                      : runs[i - 1].earlier_end;
    return DHM_OK;
}

static bool is_worker_run(const joiner *joining, uint32_t run) {
    const dhi_run *about = &joining->trace->runs.items[run];
    return joining->facts[run].recorded && !joining->facts[run].marked && !about->unfinished &&
           !about->loading;
}

/* The last run on the clock that began by `time`, or NULL. */
static const marked_run *latest_begun(const joiner *joining, uint32_t clock, uint64_t time) {
    const marked_run wanted = {.start = time, .clock = clock};
    size_t low = 0;
    for (size_t high = joining->marked.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_marked(&joining->marked.items[middle], &wanted) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low && joining->marked.items[low - 1].clock == clock ? &joining->marked.items[low - 1]
                                                                : NULL;
}

static void move_event(joiner *joining, dhi_event *event, uint32_t run) {
    joining->trace->runs.items[event->run].count--;
    joining->trace->runs.items[run].count++;
    event->run = run;
}

static void place_outermost(joiner *joining, dhi_event *event) {
    dhi_trace *trace = joining->trace;
    const marked_run *found =
        latest_begun(joining, trace->sites.items[event->site].clock, event->start);
    if (found && event->start < found->earlier_end)
        joining->facts[event->run].ambiguous++;
    if (!found || event->start < found->earlier_end || event->start > found->end)
        return;
    uint32_t run = trace->events.items[found->event].run;
    const char *method = trace->runs.items[event->run].method_name;
    if (method && !dhi_same(method, trace->runs.items[run].method_name))
        return;
    joining->facts[event->run].joined++;
    event->parent = found->event;
    move_event(joining, event, run);
}

/* Gives the event, and those around it, the run of their outermost. */
static void follow_outermost(joiner *joining, uint32_t position) {
    dhi_event *events = joining->trace->events.items;
    uint32_t outer = position;
    while (!joining->placed[outer])
        outer = events[outer].parent;
    for (; position != outer; position = events[position].parent) {
        move_event(joining, &events[position], events[outer].run);
        joining->placed[position] = true;
    }
}

static void move_workers_events(joiner *joining) {
    dhi_trace *trace = joining->trace;
    for (size_t i = 0; i < trace->events.count; i++) {
        dhi_event *event = &trace->events.items[i];
        bool movable = is_worker_run(joining, event->run);
        joining->placed[i] = !movable || event->parent == DHI_NONE;
        if (movable && event->parent == DHI_NONE)
            place_outermost(joining, event);
    }
    for (size_t i = 0; i < trace->events.count; i++)
        follow_outermost(joining, (uint32_t)i);
}

static dhm_status classify_leftovers(joiner *joining, dhm_error *error) {
    dhi_trace *trace = joining->trace;
    for (size_t i = 0; i < trace->runs.count; i++) {
        dhi_run *run = &trace->runs.items[i];
        const run_facts *facts = &joining->facts[i];
        if (!run->count || !(facts->joined || facts->ambiguous))
            continue;
        run->loading = !facts->ambiguous;
        DHI_TRY(dhi_trace_warn(
            trace, error, "%s: %zu event%s %s", trace->sources.items[run->source], run->count,
            run->count == 1 ? "" : "s",
            run->loading ? "began outside the other threads' runs, and will count as loading"
                         : "cannot be placed among runs that overlap, and will count as a "
                           "separate run"));
    }
    return DHM_OK;
}

static bool has_recorded_sites(const dhi_trace *trace) {
    for (size_t i = 0; i < trace->sites.count; i++)
        if (trace->sites.items[i].detail == dhi_recorder_own_clock)
            return true;
    return false;
}

dhm_status dhi_recorder_join_threads(dhi_trace *trace, dhm_error *error) {
    if (trace->runs.count < 2 || !has_recorded_sites(trace))
        return DHM_OK;
    joiner joining = {.trace = trace,
                      .facts = dhi_calloc(trace->runs.count, sizeof(run_facts)),
                      .placed = dhi_calloc(trace->events.count, sizeof(bool))};
    dhm_status status =
        joining.facts && joining.placed ? list_marked_runs(&joining, error) : dhi_no_memory(error);
    if (status == DHM_OK) {
        move_workers_events(&joining);
        status = classify_leftovers(&joining, error);
    }
    free(joining.marked.items);
    free(joining.facts);
    free(joining.placed);
    return status;
}
