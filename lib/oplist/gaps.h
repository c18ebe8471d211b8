/* What one operator list needs and another lacks, as data. `ops diff` prints it
 * (inspect/oplist_diff.c), to show whether a model can run on an existing build. */
#ifndef DHI_OPLIST_GAPS_H
#define DHI_OPLIST_GAPS_H

#include "oplist/list.h"

/* Its text is static, or belongs to the list that has the need. */
typedef struct dhi_gap {
    const char *kind;   /* such as "operator" or "kernel-key" */
    const char *name;   /* of the operator, kernel tag, class, feature or flag */
    const char *detail; /* the kernel key or dtype; otherwise NULL */
} dhi_gap;

typedef struct dhi_gaps {
    DHI_VEC(dhi_gap) list;
    bool keys_skipped; /* the other list says nothing of kernel keys */
} dhi_gaps;

/* Appends the gaps in a stable order. The caller frees the vector. */
dhm_status dhi_find_gaps(const dhm_oplist *needed, const dhm_oplist *available, dhi_gaps *gaps,
                         dhm_error *error);

#endif
