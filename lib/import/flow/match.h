/* Finds the source of each op of a compiled flow, by its op, its shapes and its edges alone.
 *
 * Take a record in which `q` and `k` are linear ops on `x`, of one shape, and `s = bmm(q, k)`. The
 * program has two linear kernels with no handle, which write t1 and t2, and then bmm(t2, t1).
 *
 *  1. The method's argument is known to be `x`.
 *  2. Each op in turn lists its candidates: the source nodes of its op and shape that read what its
 *     operands may be. Both linear kernels list `q` and `k`, so t1 and t2 may each be either. The
 *     bmm lists `s`, which makes t2 `q` and t1 `k`.
 *  3. Candidates that disagree with what is known of their values are dropped, again and again. An
 *     op is settled where one is left: the first kernel is `k`, and the second `q`.
 *  4. Views, casts and quantize ops are placed last, between the settled ops.
 *  5. Steps whose handles the exporter stated are held against those handles' sizes and edges.
 *
 * The order of ops decides nothing. An op with no candidate says nothing of its values, so its
 * neighbours are still found from their other edges. */
#ifndef DHI_FLOW_MATCH_H
#define DHI_FLOW_MATCH_H

#include "import/call_check.h"
#include "import/flow/flow.h"
#include "map/handles.h"

typedef enum dhi_flow_outcome {
    DHI_FLOW_OPEN,        /* the evidence does not settle it */
    DHI_FLOW_PLACED,      /* it is the source ops of `handles`, or a stated step's own */
    DHI_FLOW_CONTRADICTED /* nothing that the map allows it to be has its shapes and edges */
} dhi_flow_outcome;

typedef struct dhi_flow_verdict {
    dhi_flow_outcome outcome;
    const dhm_handle *handles; /* sorted */
    size_t handle_count;
} dhi_flow_verdict;

/* One verdict for each op of the flow, all in `arena`, or NULL when out of memory. The fitter's
 * method has the source graph, and the handles that the exporter stated. */
const dhi_flow_verdict *dhi_match_flow(const dhi_fitter *fitter, const dhi_flow *flow,
                                       dhi_arena *arena);

#endif
