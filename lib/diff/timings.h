/* The inside of one side of a diff. Its strings and arrays live in its arena. */
#ifndef DHI_TIMINGS_H
#define DHI_TIMINGS_H

#include "view/noise.h"

#include <dhmap/diff.h>

/* A row of the view by op. Here and in the paces, a phase is a method of its own, named as
 * dhi_phase_title does. */
typedef struct dhi_timing {
    const char *method, *name; /* never NULL */
    const char *module, *source, *backend;
    int64_t instruction; /* -1 where there is none */
    const dhm_member *members;
    size_t member_count;
    dhm_match match;
    dhm_unit unit;
    bool estimate;
    bool is_delegate_call;
    double mean; /* self time a run */
    dhi_noise noise;
} dhi_timing;

struct dhm_timings {
    const char *name; /* of the file */
    dhm_unit unit;    /* the main one */
    DHI_VEC(dhi_pace) paces;
    DHI_VEC(dhi_timing) rows;
    DHI_VEC(const char *) warnings;
    dhi_arena arena;
};

bool dhi_is_report(const dhi_input *input);

/* Fills empty `timings` from a JSON report. `method`, unless NULL, is the only one to keep. */
dhm_status dhi_read_report(const dhi_input *input, const char *method, dhm_timings *timings,
                           dhm_error *error);

#endif
