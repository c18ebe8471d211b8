/* Measures the wall time of one run after another. Start from the trace and zeros. */
#ifndef DHI_CORRELATE_WALL_H
#define DHI_CORRELATE_WALL_H

#include "correlate/profile.h"

/* What a run has that decides how its wall time is found. */
typedef struct dhi_wall_outline {
    bool has_unit[DHI_TIME_UNITS], has_own_span[DHI_TIME_UNITS];
    bool has_tracks, has_waiting;
    size_t first_own_span; /* counted from the run's first event */
} dhi_wall_outline;

typedef struct dhi_sweeper {
    dhi_trace *trace;
    bool has_tracks; /* some run so far has events on several */
    DHI_VEC(struct dhi_edge) edges;
    const dhi_run *outlined; /* the run that `outline` is of */
    dhi_wall_outline outline;
} dhi_sweeper;

/* Call it while each event's `self` holds what is to be taken off its duration. It finds the run's
 * wall time, and adds there the time that a span only waited for other tracks. Only memory can
 * fail. */
dhm_status dhi_measure_wall(dhi_sweeper *self, dhi_run *run);

void dhi_sweeper_free(dhi_sweeper *self);

#endif
