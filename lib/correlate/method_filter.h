/* Lists the methods that a run may be of, before each is weighed in full (method_match.h).
 *
 * A program can have thousands of methods, and weighing each against each run would cost their
 * square. The filter indexes them once by the kernels that they allow, and then answers with those
 * that allow the run's rarest kernel. */
#ifndef DHI_CORRELATE_METHOD_FILTER_H
#define DHI_CORRELATE_METHOD_FILTER_H

#include "correlate/backend.h"

/* All zero until first used. */
typedef struct dhi_method_filter {
    bool built;
    dhi_table by_clue;         /* instruction and kernel's name -> the methods that allow it */
    DHI_VEC(uint32_t) methods; /* the latest answer, in order */
} dhi_method_filter;

/* Leaves in `methods` the number of every method that the outline may fit, and perhaps of others.
 */
dhm_status dhi_filter_methods(dhi_method_filter *filter, const dhm_profile *profile,
                              dhi_sites outline, dhm_error *error);

void dhi_method_filter_free(dhi_method_filter *filter);

#endif
