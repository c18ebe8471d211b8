/* The error for runs that several methods fit equally well, with the option that would settle it.
 */
#ifndef DHI_TIE_H
#define DHI_TIE_H

#include "correlate/method_match.h"

/* `runs`, of which there is at least one, are all of one trace and in order. `has_others` says that
 * it has further runs. Returns DHM_ERROR_AMBIGUOUS, or DHM_ERROR_MEMORY. */
dhm_status dhi_report_tie(const dhm_profile *profile, const dhi_method_choice *tie,
                          const dhi_run *const *runs, size_t count, bool has_others,
                          dhm_error *error);

#endif
