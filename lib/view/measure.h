/* A measure is a quantity that adds up over the events of a profile, such as time.
 *
 * A view groups one measure by source, and the table, CSV and JSON show whichever it has. A new
 * measure is these two functions: the grouping, ranking, percentiles and totals come with them. */
#ifndef DHI_VIEW_MEASURE_H
#define DHI_VIEW_MEASURE_H

#include "trace/trace.h"

typedef struct dhi_portion {
    uint64_t self;  /* less what the events inside hold */
    uint64_t total; /* with that */
} dhi_portion;

typedef struct dhi_measure {
    const char *name;
    /* Whether the site holds any of it. If so, gives the unit and the sum of its events' `self`. */
    bool (*of_site)(const dhi_site *site, dhm_unit *unit, uint64_t *self);
    dhi_portion (*of_event)(const dhi_trace *trace, const dhi_event *event);
} dhi_measure;

/* Only time has a wall clock, a loading phase, and summaries that restate it. */
extern const dhi_measure dhi_time;

#endif
