/* Visits a profile's events run by run, each parent before its children. */
#ifndef DHI_VIEW_WALK_H
#define DHI_VIEW_WALK_H

#include "correlate/profile.h"

/* A visitor returns DHM_OK to go on. `depth` is 0 for an event with no parent. */
typedef dhm_status dhi_visitor(void *context, size_t position, size_t depth, dhm_error *error);

/* Siblings come in the order of the trace. */
dhm_status dhi_walk_events(const dhm_profile *profile, dhi_visitor *visit, void *context,
                           dhm_error *error);

/* Positions within a run, or DHI_NONE. */
typedef struct dhi_kin {
    uint32_t first_child, next_sibling;
} dhi_kin;

/* Threads the run's events into trees, and returns the first root. */
uint32_t dhi_link_run(const dhi_trace *trace, const dhi_run *run, dhi_kin *tree);

/* The most events that any run has. */
size_t dhi_longest_run(const dhi_trace *trace);

#endif
