/* How well a profile's samples pin down each time a run. */
#ifndef DHI_VIEW_NOISE_H
#define DHI_VIEW_NOISE_H

#include "view/view.h"

/* All zero where there are no two samples to compare. */
typedef struct dhi_noise {
    double error;   /* the standard error of the time a run */
    double freedom; /* the degrees of freedom that it was estimated with */
} dhi_noise;

/* One method's wall time a run, in one unit. */
typedef struct dhi_pace {
    const char *method;
    const char *phase; /* may be NULL */
    size_t runs;
    dhm_unit unit;
    double mean;
    dhi_noise noise;
} dhi_pace;

typedef struct dhi_view_noise {
    dhi_noise *rows; /* by row */
    DHI_VEC(dhi_pace) paces;
} dhi_view_noise;

/* The samples are the runs, or where a method ran once, each site's occurrences. `view` is by op.
 * False when out of memory. Free the result even then. */
bool dhi_measure_noise(const dhm_view *view, dhi_view_noise *measured);
void dhi_view_noise_free(dhi_view_noise *measured);

#endif
