/* Finds the source ops behind each step: its own, those that the exporter folded into it, and those
 * whose handle it lost. origin.c finds these, and overhead.c marks the steps that have none because
 * the exporter inserted them.
 *
 * Take a convolution, a batch norm, a relu and a linear op in a row, with the handles 1 to 4. The
 * payload has a Conv2d with handle 1 and a range, and then a FullyConnected with no handle. No step
 * carries 2 or 3, so they were folded, and the Conv2d's origin is [1, 2, 3]. The FullyConnected
 * reads what op 3 makes, and op 4 is the only linear op without a step that does so: its origin is
 * [4]. */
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

/* Whether the exporter gave the op's step none. One that lost its handle to a contradiction must
 * not find it again. */
static inline bool dhi_xnn_has_no_handle(const dhi_xnn_op *op) {
    return op->step->handle_count == 0 && !dhi_step_is_contradicted(op->step);
}

static inline bool dhi_xnn_is_inserted_move(const dhi_xnn_op *op) {
    return dhi_xnn_is(op, DHI_XNN_MOVES) && dhi_xnn_has_no_handle(op);
}

#endif
