/* Deals events out to runs by time, since a run's own span is often written after its events.
 *
 *     load 0-5, conv 11-14, run 10-20, conv 31-34, run 30-40, conv 51-54
 *
 * A dialect says that "load" is loading and that "run" spans a run. Each "conv" goes to the last
 * run that began before it. The third starts after every run has ended: if a dialect gave it a
 * handler it opens an unfinished run, and otherwise it stays with the second. A trace that marks
 * nothing remains one run.
 *
 * Each stretch of time must count once, so no span of a run's own track reaches into the next run.
 * One that crosses a boundary is cut there, and one around several runs becomes a summary. */
#include "trace/chrome/dialect.h"

#include "base/number.h"

typedef struct window {
    uint32_t track; /* DHI_NONE in the list of all tracks' runs */
    uint32_t run;
    uint64_t start, end;
} window;

typedef DHI_VEC(window) window_vec;

typedef struct dealer {
    dhi_trace *trace;
    window_vec all, by_track;
    bool *loads;   /* by site */
    dhi_run blank; /* what all the file's runs have in common */
    uint32_t loading;
    uint32_t unfinished; /* the run whose own span was never written, or DHI_NONE */
    uint64_t last_end;
} dealer;

static int compare_windows(const void *a, const void *b) {
    const window *left = a;
    const window *right = b;
    if (left->track != right->track)
        return DHI_ORDER(left->track, right->track);
    return left->start != right->start ? DHI_ORDER(left->start, right->start)
                                       : DHI_ORDER(left->run, right->run);
}

/* The position of the first window that begins after `time`, or is of a later track. */
static size_t first_after(const window_vec *windows, uint32_t track, uint64_t time) {
    const window probe = {track, DHI_NONE, time, time};
    size_t low = 0;
    for (size_t high = windows->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_windows(&windows->items[middle], &probe) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* NULL where that position, which may have wrapped below zero, holds no window of the track. */
static const window *window_at(const window_vec *windows, uint32_t track, size_t position) {
    bool is_there = position < windows->count && windows->items[position].track == track;
    return is_there ? &windows->items[position] : NULL;
}

/* The last run of the track to have begun by `time`, or NULL. */
static const window *latest(const window_vec *windows, uint32_t track, uint64_t time) {
    return window_at(windows, track, first_after(windows, track, time) - 1);
}

static dhm_status find_windows(dealer *dealing, size_t first_event, dhm_error *error) {
    dhi_trace *trace = dealing->trace;
    for (size_t i = first_event; i < trace->events.count; i++) {
        const dhi_event *event = &trace->events.items[i];
        if (trace->sites.items[event->site].role != DHI_ROLE_RUN)
            continue;
        /* `run` holds the event until the runs are numbered in order of time. */
        window found = {DHI_NONE, (uint32_t)i, event->start,
                        dhi_add_capped(event->start, event->duration)};
        dealing->last_end = found.end > dealing->last_end ? found.end : dealing->last_end;
        DHI_TRY(dhi_allocated(dhi_vec_push(&dealing->all, found), error));
    }
    dhi_sort(dealing->all.items, dealing->all.count, sizeof(window), compare_windows);
    for (size_t i = 0; i < dealing->all.count; i++) {
        dhi_event *event = &trace->events.items[dealing->all.items[i].run];
        event->run = dealing->all.items[i].run = dhi_trace_add_run(trace, dealing->blank);
        window own = dealing->all.items[i];
        own.track = trace->sites.items[event->site].key.track;
        DHI_TRY(dhi_allocated(own.run != DHI_NONE && dhi_vec_push(&dealing->by_track, own), error));
    }
    dhi_sort(dealing->by_track.items, dealing->by_track.count, sizeof(window), compare_windows);
    return DHM_OK;
}

/* Threads may run the model side by side, so a run on the event's own track comes first. A device's
 * work may outlast the run that launched it. DHI_NONE when out of memory. */
static uint32_t run_at(dealer *dealing, const dhi_site *site, uint64_t time) {
    const window *own = latest(&dealing->by_track, site->key.track, time);
    if (own && time <= own->end)
        return own->run;
    if (site->handler && !dhi_chrome_is_launched(site) && time > dealing->last_end) {
        if (dealing->unfinished == DHI_NONE)
            dealing->unfinished = dhi_trace_add_run(
                dealing->trace,
                (dhi_run){.unfinished = true, .resolution = dealing->blank.resolution});
        return dealing->unfinished;
    }
    const window *any = latest(&dealing->all, DHI_NONE, time);
    return (any ? any : dealing->all.items)->run;
}

static dhm_status turn_into_summary(dhi_trace *trace, dhi_event *event, dhm_error *error) {
    dhi_site_key key = trace->sites.items[event->site].key;
    key.ordinal = 0;
    bool added;
    event->site = dhi_trace_site(trace, &key, &added);
    DHI_TRY(dhi_allocated(event->site != DHI_NONE, error));
    trace->sites.items[event->site].what.kind = DHM_EVENT_SUMMARY;
    return DHM_OK;
}

static dhm_status keep_within_run(dealer *dealing, dhi_event *event, dhm_error *error) {
    const dhi_site *site = &dealing->trace->sites.items[event->site];
    uint32_t track = site->key.track;
    bool is_own = latest(&dealing->by_track, track, UINT64_MAX) != NULL;
    if (site->what.kind != DHM_EVENT_SPAN || (!is_own && !site->is_frame))
        return DHM_OK;
    const window_vec *windows = is_own ? &dealing->by_track : &dealing->all;
    track = is_own ? track : DHI_NONE;
    size_t next_at = first_after(windows, track, event->start);
    const window *around = window_at(windows, track, next_at - 1);
    const window *next = window_at(windows, track, next_at);
    const window *after_next = window_at(windows, track, next_at + 1);
    uint64_t end = dhi_add_capped(event->start, event->duration);
    around = around && event->start < around->end ? around : NULL;
    if (next && end >= next->end && end > next->start) {
        if (around || (after_next && end > after_next->start))
            return turn_into_summary(dealing->trace, event, error);
        event->run = next->run;
    } else if (is_own && next && end > next->start &&
               end - next->start > dhi_resolution(dealing->trace, &dealing->blank, site->clock)) {
        event->duration =
            (around && around->end < next->start ? around->end : next->start) - event->start;
    } else if (site->is_frame && around && end > around->end) {
        event->duration = around->end - event->start;
    }
    return DHM_OK;
}

/* A frame outside every run, such as the profiler's own start, is no run's time. */
static bool is_stray_frame(const dealer *dealing, const dhi_event *event) {
    const dhi_site *site = &dealing->trace->sites.items[event->site];
    return site->is_frame && site->what.kind == DHM_EVENT_SPAN &&
           (event->start >= dealing->last_end ||
            dhi_add_capped(event->start, event->duration) <= dealing->all.items[0].start);
}

/* A profiler that is stopped after its loop closes one more step, in which no operator ran. */
static void mark_empty_last_run(const dealer *dealing, size_t first_event) {
    dhi_trace *trace = dealing->trace;
    if (dealing->all.count < 2)
        return;
    const window *last = &dealing->all.items[dealing->all.count - 1];
    bool earlier_has_work = false;
    for (size_t i = first_event; i < trace->events.count; i++) {
        const dhi_event *event = &trace->events.items[i];
        const dhi_site *site = &trace->sites.items[event->site];
        if (site->role != DHI_ROLE_WORK || site->is_frame || !dhi_is_timed(site->what.kind))
            continue;
        if (event->run == last->run)
            return;
        earlier_has_work |= event->run == last[-1].run;
    }
    trace->runs.items[last->run].unfinished = earlier_has_work;
}

static dhm_status deal(dealer *dealing, size_t first_event, dhm_error *error) {
    dhi_trace *trace = dealing->trace;
    dealing->loading = dhi_trace_add_run(
        trace, (dhi_run){.loading = true, .resolution = dealing->blank.resolution});
    DHI_TRY(dhi_allocated(dealing->loading != DHI_NONE, error));
    DHI_TRY(find_windows(dealing, first_event, error));
    for (size_t i = first_event; i < trace->events.count; i++) {
        dhi_event *event = &trace->events.items[i];
        const dhi_site *site = &trace->sites.items[event->site];
        if (dealing->loads[event->site]) {
            event->run = dealing->loading;
        } else if (dealing->all.count && site->role != DHI_ROLE_RUN) {
            event->run = run_at(dealing, site, event->start);
            DHI_TRY(keep_within_run(dealing, event, error));
            if (is_stray_frame(dealing, event))
                DHI_TRY(turn_into_summary(trace, event, error));
        }
        DHI_TRY(dhi_allocated(event->run != DHI_NONE, error));
        trace->runs.items[event->run].count++;
    }
    mark_empty_last_run(dealing, first_event);
    return DHM_OK;
}

/* Returns whether any site marks a run or loading. */
static bool survey_sites(dealer *dealing, const dhi_chrome *reading) {
    uint32_t clock = reading->clock;
    bool any = false;
    for (size_t i = 0; i < dealing->trace->sites.count; i++) {
        const dhi_site *site = &dealing->trace->sites.items[i];
        dealing->loads[i] = site->key.clock == clock && dhi_chrome_is_loading(reading, site);
        any |= dealing->loads[i] || (site->key.clock == clock && site->role == DHI_ROLE_RUN);
    }
    return any;
}

void dhi_chrome_deal_runs(dhi_chrome *reading) {
    dhi_trace *trace = reading->trace;
    dhi_cursor *cursor = &reading->json.cursor;
    dealer dealing = {.blank = {.resolution = reading->trace->runs.items[reading->run].resolution},
                      .trace = trace,
                      .loads = dhi_calloc(trace->sites.count, sizeof(bool)),
                      .unfinished = DHI_NONE};
    dhm_status status = dhi_allocated(dealing.loads, cursor->error);
    if (status == DHM_OK && survey_sites(&dealing, reading)) {
        trace->runs.items[reading->run].count = 0;
        status = deal(&dealing, reading->first_event, cursor->error);
    }
    free(dealing.loads);
    free(dealing.all.items);
    free(dealing.by_track.items);
    dhi_cursor_check(cursor, status);
}
