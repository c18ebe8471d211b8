/* Groups a profile's sites into partitions, one for each instruction of each method, so that each
 * can be attributed as a whole. The grouping lives only while sites are being attributed. */
#ifndef DHI_GROUPING_H
#define DHI_GROUPING_H

#include "correlate/backend.h"

typedef struct dhi_grouping {
    DHI_VEC(dhi_partition) partitions;
    uint32_t *partition_of;      /* by site; DHI_NONE for those that have no events or only load */
    struct dhi_history *history; /* by partition; made when a backend first asks for sequences */
    dhi_arena arena;
} dhi_grouping;

/* Free the grouping even after a failure. */
dhm_status dhi_group_sites(dhi_grouping *grouping, dhm_profile *profile, dhm_error *error);
void dhi_grouping_free(dhi_grouping *grouping);

#endif
