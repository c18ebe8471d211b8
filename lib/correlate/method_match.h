/* Decides which of a map's methods a run came from, since most traces do not say.
 *
 * A run is judged by its outline: its distinct sites in order of appearance. Each method is held
 * against the outline, and the one with the fewest contradictions wins. Among equals, the events
 * inside delegate calls decide, and then the count of identifiers that the method knows.
 *
 * Say a run logs `add` at instruction 0 and a delegate call at 1. A method with `mul` at 0 is
 * contradicted, and one with a third instruction is ruled out, as that never ran. If two methods
 * are left, and only one has steps that fit the call's events, it is chosen. If both have, they
 * are rivals, and the user must choose (tie.h). */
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
