/* Where each node of a method runs: in a delegate, or left behind for a kernel.
 *
 * `show`, `ops list` and `ops why` all start from dhi_place_nodes, so that they agree. */
#ifndef DHI_OPLIST_PLACEMENT_H
#define DHI_OPLIST_PLACEMENT_H

#include "map/index.h"

typedef enum dhi_where {
    DHI_DELEGATED,
    DHI_LEFT_BEHIND,
    DHI_UNPLACED, /* the map cannot tell */
    DHI_NOT_AN_OP
} dhi_where;

typedef struct dhi_placement {
    dhi_where where;
    const dhm_instruction *call; /* the first that runs it; may be NULL where it is left behind */
    bool kernel_unnamed;         /* it may need a kernel, and no instruction says which */
} dhi_placement;

/* One placement for each node, by its number, which the caller frees. NULL when out of memory. */
dhi_placement *dhi_place_nodes(const dhi_index *index);

/* "aten::add" for the op "aten.add.Tensor"; a name with "::" or with no dot stays as it is. NULL
 * when out of memory. */
const char *dhi_operator_name(dhi_arena *arena, const char *op);

#endif
