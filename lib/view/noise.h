/* How each method's and each row's time varies from run to run, which is all that a diff needs to
 * tell a change from chance. The JSON report stores it, so that a diff can read it back.
 *
 * Only whole runs are samples. Events of one name within a run may be different layers, and are no
 * repeated measurements of one thing. */
#ifndef DHI_VIEW_NOISE_H
#define DHI_VIEW_NOISE_H

#include "view/view.h"

/* With more runs than these, evenly spaced ranks stand for them all. */
enum { DHI_METHOD_QUANTILES = 1001, DHI_ROW_QUANTILES = 31 };

/* Times per run, in rising order, from the fastest to the slowest. */
typedef struct dhi_quantiles {
    double *items;
    size_t count;
} dhi_quantiles;

static inline double dhi_median_of(dhi_quantiles runs) {
    return (runs.items[(runs.count - 1) / 2] + runs.items[runs.count / 2]) / 2;
}

typedef struct dhi_noise {
    double stats[DHI_STATS]; /* the time per run, by each statistic */
    dhi_quantiles quantiles;
    double error;   /* the standard error of the mean */
    double freedom; /* the degrees of freedom that it was estimated with; 0 for one run */
} dhi_noise;

/* One method's wall time per run, in one unit. */
typedef struct dhi_pace {
    const char *method;
    const char *phase; /* may be NULL */
    size_t runs;
    dhm_unit unit;
    dhi_noise noise;
} dhi_pace;

typedef struct dhi_view_noise {
    dhi_noise *rows; /* by row */
    dhi_pace *paces;
    size_t pace_count;
} dhi_view_noise;

/* `view` is by op. The results live in `arena`, but for the names, which are the profile's. */
dhm_status dhi_measure_noise(const dhm_view *view, dhi_arena *arena, dhi_view_noise *measured,
                             dhm_error *error);

#endif
