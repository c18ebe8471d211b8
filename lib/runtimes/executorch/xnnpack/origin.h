/* The source ops behind each step: its own, those folded into it, and those whose handle it lost.
 */
#ifndef DHI_EXECUTORCH_XNNPACK_ORIGIN_H
#define DHI_EXECUTORCH_XNNPACK_ORIGIN_H

#include "runtimes/executorch/xnnpack/graph.h"
#include "runtimes/executorch/xnnpack/source.h"

enum { DHI_XNN_MAX_ORIGINS = 6 };

typedef struct dhi_xnn_origin {
    dhm_handle handles[DHI_XNN_MAX_ORIGINS]; /* in the order that data passes through them */
    size_t count;
    bool is_overhead;         /* a change of layout that the exporter inserted */
    const dhi_xnn_op *serves; /* the op that needs that change; may be NULL */
} dhi_xnn_origin;

/* Fills one zeroed origin for each op of the graph. */
dhm_status dhi_xnn_find_origins(const dhi_xnn_graph *graph, const dhm_instruction *partition,
                                const dhi_xnn_source *source, dhi_xnn_origin *origins,
                                dhm_error *error);

/* Marks the layout changes among the ops that have no handle. */
void dhi_xnn_find_overhead(const dhi_xnn_graph *graph, dhi_xnn_origin *origins);

static inline bool dhi_xnn_is_inserted_move(const dhi_xnn_op *op) {
    return dhi_xnn_is(op, DHI_XNN_MOVES) && op->step->handle_count == 0;
}

#endif
