/* Finds the delegate calls of a method that have an entry for an identifier.
 *
 * Most traces do not say which call an event came from. Asking every call would cost the product
 * of events and calls, so the method's identifiers are indexed once, on first use. */
#ifndef DHI_CORRELATE_ID_INDEX_H
#define DHI_CORRELATE_ID_INDEX_H

#include "map/model.h"

typedef struct dhi_id_holder {
    const dhm_instruction *instruction;
    const struct dhi_id_holder *next;
} dhi_id_holder;

/* All zero until it is built. */
typedef struct dhi_id_index {
    bool built;
    dhi_table by_spelling; /* 3 and "3" share a list */
} dhi_id_index;

/* Does nothing the second time. Free the index even after a failure. */
dhm_status dhi_id_index_build(dhi_id_index *index, const dhm_method *method, dhm_error *error);

/* The first call with an entry for `id`, or the one that follows `after`; NULL where there is no
 * more. `untyped` is as for dhi_entries_match. */
const dhi_id_holder *dhi_id_index_next(const dhi_id_index *index, const dhi_id_holder *after,
                                       dhm_id id, bool untyped);

void dhi_id_index_free(dhi_id_index *index);

/* An identifier as bare text, for which an integer uses `digits`. */
const char *dhi_id_text(dhm_id id, char digits[DHI_ID_TEXT_SIZE]);

#endif
