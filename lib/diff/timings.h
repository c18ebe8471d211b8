/* The inside of one side of a diff: its methods' and rows' times, taken from a profile or read from
 * a JSON report. Its strings and arrays live in its arena, so the profile can be freed at once. */
#ifndef DHI_TIMINGS_H
#define DHI_TIMINGS_H

#include "view/noise.h"

#include <dhmap/diff.h>

/* A row of the view by op. Here and in the paces, a phase is a method of its own, named as
 * dhi_phase_title does. */
typedef struct dhi_timing {
    const char *method, *name; /* never NULL */
    const char *op, *module, *source, *file, *backend;
    int64_t instruction; /* -1 where there is none */
    const dhm_member *members;
    size_t member_count;
    dhm_match match;
    dhm_unit unit;
    bool estimate;
    bool is_delegate_call;
    dhi_noise noise; /* of its self time */
} dhi_timing;

typedef DHI_VEC(dhi_timing) dhi_timing_vec;

struct dhm_timings {
    const char *name;   /* of the file */
    dhm_unit unit;      /* the main one */
    bool lacks_medians; /* of its methods, as the first release's reports do */
    DHI_VEC(dhi_pace) paces;
    dhi_timing_vec rows;
    dhi_timing_vec kernels; /* the same time by kernel, which no report holds */
    bool is_from_report;
    DHI_VEC(const char *) warnings;
    dhi_arena arena;
};

/* Finds or adds the slot of a method in one unit. NULL when out of memory. */
dhi_slot *dhi_pace_slot(dhi_table *paces, const char *method, dhm_unit unit);

/* Adds `part` to `sum`, rank by rank: a run that is slow in one row tends to be slow in all. `sum`
 * starts as all zero, and its quantiles live in `arena`. */
dhm_status dhi_noise_add(dhi_noise *sum, const dhi_noise *part, dhi_arena *arena, dhm_error *error);

/* What the first release's reports say of a row's spread. They have no quantiles. */
typedef struct dhi_percentiles {
    bool are_known;
    double min, p10, p50, p90, max;
} dhi_percentiles;

/* Estimates the quantiles of such a report's rows, given by position, and of its methods. */
dhm_status dhi_estimate_quantiles(dhm_timings *timings, const dhi_percentiles *rows,
                                  dhm_error *error);

bool dhi_is_report(const dhi_input *input);

/* Fills empty `timings` from a JSON report. `method`, unless NULL, is the only one to keep. */
dhm_status dhi_read_report(const dhi_input *input, const char *method, dhm_timings *timings,
                           dhm_error *error);

#endif
