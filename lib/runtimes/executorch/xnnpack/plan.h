/* A plan lists the operators that one runtime may run for a partition, in the order that it runs
 * them. Each is a slot, which runs an op of the graph or is inserted by the runtime. infer.c aligns
 * a call's events with these slots. */
#ifndef DHI_EXECUTORCH_XNNPACK_PLAN_H
#define DHI_EXECUTORCH_XNNPACK_PLAN_H

#include "runtimes/executorch/xnnpack/graph.h"

typedef enum dhi_xnn_packing {
    DHI_XNN_NO_PACKING,
    DHI_XNN_PACKS_IN_PLACE, /* just before each product, as releases of 2024 do on SME */
    DHI_XNN_PACKS_LATE      /* appended to the graph, as those of mid 2025 do */
} dhi_xnn_packing;

/* What the release and the processor change in the order. All zero changes nothing. */
typedef struct dhi_xnn_runtime {
    dhi_xnn_types widened;  /* have no 16-bit kernel, so they run in 32 bits between converts */
    dhi_xnn_types narrowed; /* give 32 bits for bf16, which a convert at once narrows */
    bool spreads_scales;
    dhi_xnn_packing packing;
    unsigned packed_data; /* a bit for each dhi_xnn_data that is packed */
} dhi_xnn_runtime;

typedef struct dhi_xnn_slot {
    const dhi_xnn_op *op; /* which it runs, or serves; NULL where it serves several */
    bool is_inserted;     /* by the runtime, so that it is no step's */
    bool is_optional;
    dhi_xnn_types types;
    dhi_xnn_data takes, gives;
    bool may_be_named_half; /* though widened, as a batch product is on SME2 */
    size_t sweep, place;    /* give the running order; see plan.c */
} dhi_xnn_slot;

typedef DHI_VEC(dhi_xnn_slot) dhi_xnn_plan;

/* Free the plan's items whatever the result. */
dhm_status dhi_xnn_plan_for(dhi_xnn_plan *plan, const dhi_xnn_graph *graph,
                            const dhi_xnn_runtime *runtime, dhm_error *error);

bool dhi_xnn_slot_fits(const dhi_xnn_slot *slot, const dhi_xnn_name *name);

static inline bool dhi_xnn_is_half(dhi_xnn_data data) {
    return data == DHI_XNN_F16 || data == DHI_XNN_BF16;
}

#endif
