/* Which method a run came from, judged by its outline: its distinct sites in order of appearance.
 */
#ifndef DHI_CORRELATE_METHOD_MATCH_H
#define DHI_CORRELATE_METHOD_MATCH_H

#include "correlate/method_filter.h"

typedef struct dhi_method_choice {
    uint32_t method;   /* one of the map's, or DHI_NONE where the run shows nothing to choose by */
    uint32_t rival;    /* another that fits as well, or DHI_NONE */
    const char *names; /* where there is a rival: of all that fit, for a message */
} dhi_method_choice;

/* `stated` is the method that the trace or the user gives the run, or NULL. Among methods that tie,
 * the one that the options ask for is chosen. Fails with DHM_ERROR_MISMATCH where none fits. */
dhm_status dhi_method_of_outline(dhm_profile *profile, dhi_method_filter *filter,
                                 const dhi_run *run, const dhm_method *stated, dhi_sites outline,
                                 dhi_method_choice *choice, dhm_error *error);

#endif
