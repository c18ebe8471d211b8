/* Places a run's events on a timeline, so that any two in one lane are apart or one holds the
 * other.
 *
 * Each unit has an axis of its own that starts at 0. An event keeps its duration: one that does not
 * fit inside its parent, or overlaps a sibling, moves to another lane of its track. */
#ifndef DHI_REPORT_TIMELINE_H
#define DHI_REPORT_TIMELINE_H

#include "view/walk.h"

typedef struct dhi_box {
    uint64_t start, end;
    uint64_t filled; /* where the last event that is drawn inside it ends */
    uint32_t track;  /* as its first lane */
    uint32_t lane;   /* DHI_NONE for a summary or counter, which has only its parent's start */
    uint32_t level;  /* how many events of its lane hold it */
    bool measured;   /* false where the start was made up */
    bool adrift;     /* its times are on some other clock than the one that the trace names */
} dhi_box;

typedef struct dhi_lane {
    const dhi_site *site; /* the first on its track, which gives the unit, thread and clock */
    bool adrift;          /* its track is for the events that are so */
    bool for_points;      /* its track is for events of no length */
    uint32_t number;      /* from 0 within its track */
    uint32_t next;        /* the track's next lane, or DHI_NONE */
    uint32_t count;       /* in a track's first lane: how many it has */
    const dhi_run *run;   /* the last to use it; the next two speak of that run */
    uint64_t end;
    uint32_t levels;
} dhi_lane;

typedef struct dhi_turn {
    uint64_t start;
    uint32_t event; /* its position in the run */
} dhi_turn;

typedef struct dhi_timeline {
    const dhi_trace *trace;
    /* Otherwise clocks of one unit share a track. It suits a viewer that infers nesting from times,
     * and so also keeps events of no length apart: they would pass for children of what they touch.
     */
    bool track_per_clock;

    /* The current run. */
    const dhi_run *run;
    dhi_box *places;                 /* by position in the run */
    dhi_turn *turns;                 /* all its events, by start, parents first */
    uint64_t extent[DHI_TIME_UNITS]; /* where the last event ends */
    const dhi_event *first;          /* the earliest outermost span, or NULL */

    DHI_VEC(dhi_lane) lanes; /* of every run so far */

    dhi_kin *tree;
    dhi_turn *spare;   /* room to sort the turns */
    uint64_t *origins; /* by clock */
    dhi_table tracks;
    const dhi_slot *last_track; /* the next event is mostly on it too */
    dhm_error *error;
} dhi_timeline;

/* Both fail only for want of memory, in `error`, which may be NULL. Free the timeline even then. */
dhm_status dhi_timeline_start(dhi_timeline *timeline, const dhi_trace *trace, bool track_per_clock,
                              dhm_error *error);
dhm_status dhi_timeline_run(dhi_timeline *timeline, const dhi_run *run);

void dhi_timeline_free(dhi_timeline *timeline);

/* The second half of dhi_timeline_run: gives each placed event its lane and level. */
dhm_status dhi_timeline_lanes(dhi_timeline *timeline);

static inline const dhi_event *dhi_timeline_event(const dhi_timeline *timeline, uint32_t event) {
    return &timeline->trace->events.items[timeline->run->first + event];
}

static inline const dhi_site *dhi_timeline_site(const dhi_timeline *timeline, uint32_t event) {
    return &timeline->trace->sites.items[dhi_timeline_event(timeline, event)->site];
}

#endif
