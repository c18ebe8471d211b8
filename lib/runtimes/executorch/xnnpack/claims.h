/* Works out what an event says about the source, given the slot that it was aligned with.
 *
 * An op that has no event in any alignment is a guest of the op that does its work, its host. A
 * host may be a guest in turn, and the end of that chain is their home. So where a clamp was fused
 * into a convolution, the convolution's verdict has the handles of both. */
#ifndef DHI_EXECUTORCH_XNNPACK_CLAIMS_H
#define DHI_EXECUTORCH_XNNPACK_CLAIMS_H

#include "correlate/align.h"
#include "runtimes/executorch/xnnpack/origin.h"
#include "runtimes/executorch/xnnpack/plan.h"

/* All zero says nothing. */
typedef struct dhi_xnn_verdict {
    bool is_overhead;
    const dhm_handle *handles; /* sorted: the ops whose work it does, or that the overhead serves */
    size_t handle_count;
    dhi_xnn_types types; /* of the steps behind it, which tell the nodes of a handle apart */
} dhi_xnn_verdict;

/* Stores one verdict for each slot of the plan in `*verdicts`, all of it in the arena. */
dhm_status dhi_xnn_judge_slots(const dhi_xnn_graph *graph, const dhi_xnn_origin *origins,
                               const dhi_xnn_plan *plan, const dhi_alignment *alignment,
                               dhi_arena *arena, const dhi_xnn_verdict **verdicts,
                               dhm_error *error);

/* What two possible verdicts have in common. */
dhi_xnn_verdict dhi_xnn_agree(dhi_xnn_verdict a, dhi_xnn_verdict b);

#endif
