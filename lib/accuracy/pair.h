/* Pairs the results of one method's two sides. What has no clear counterpart stays single. */
#ifndef DHI_ACCURACY_PAIR_H
#define DHI_ACCURACY_PAIR_H

#include "tensors/side.h"

enum { DHI_REFERENCE, DHI_TEST, DHI_SIDES };

/* Set `sides`, and leave the rest zero. */
typedef struct dhi_pairing {
    const dhi_results *sides[DHI_SIDES];
    size_t *partners[DHI_SIDES]; /* by result; DHI_NO_RESULT for a single one */
    bool *is_folded[DHI_SIDES];  /* by result: the other side has its batch norm folded into it */
} dhi_pairing;

/* The pairing's arrays live in the arena. */
dhm_status dhi_pair(dhi_pairing *pairing, dhi_arena *arena, dhm_error *error);

/* Whether the op leaves the elements as they are, so that lowering may drop it. */
bool dhi_result_only_passes(const dhi_result *result);

#endif
