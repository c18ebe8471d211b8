/* A partition's steps as a graph of operators, and what XNNPACK may do to it while loading.
 *
 * dhi_xnn_graph_build makes an op for each step, for each input of the partition, and for each
 * range that loading splits off as a clamp. dhi_xnn_rewrite then sets each op's fate and host. No
 * op is ever removed, so other tables can go by an op's number. */
#ifndef DHI_EXECUTORCH_XNNPACK_GRAPH_H
#define DHI_EXECUTORCH_XNNPACK_GRAPH_H

#include "base/error.h"
#include "base/vec.h"
#include "runtimes/executorch/xnnpack/event_names.h"

#include <dhmap/map.h>

typedef enum dhi_xnn_fate {
    DHI_XNN_RUNS,
    DHI_XNN_MAY_RUN,   /* the payload does not settle it */
    DHI_XNN_REWRITTEN, /* gone in current releases; older ones may run it */
    DHI_XNN_ABSENT     /* an input of the partition, or gone in every release */
} dhi_xnn_fate;

typedef struct dhi_xnn_op dhi_xnn_op;
struct dhi_xnn_op {
    const dhm_step *step; /* NULL for an input of the partition */
    dhi_xnn_type type;
    dhi_xnn_traits traits;
    bool is_range_clamp;  /* the clamp that loading splits off `step` */
    bool has_range_clamp; /* which is then the next op */

    /* The edges as exported. Constants are not among the inputs. */
    dhi_xnn_op *inputs[DHI_XNN_MAX_READS];
    size_t input_count;
    dhi_xnn_op *last_reader;
    dhi_xnn_op *reader; /* NULL unless there is just one */

    /* The rest is filled in by dhi_xnn_rewrite. */
    dhi_xnn_fate fate;
    dhi_xnn_type runs_as;  /* in current releases */
    dhi_xnn_op *host;      /* does this op's work where it has no event; may be NULL */
    bool host_is_disputed; /* releases differ on the host */
    bool borders_unknown;  /* lies next to a step of unknown type */
    dhi_xnn_op *live_inputs[DHI_XNN_MAX_READS];
};

typedef struct dhi_xnn_graph {
    dhi_xnn_op *ops; /* each after its inputs, and in the steps' order */
    size_t count;
} dhi_xnn_graph;

/* Free `ops` whatever the result. */
dhm_status dhi_xnn_graph_build(dhi_xnn_graph *graph, const dhm_instruction *partition,
                               dhm_error *error);

dhm_status dhi_xnn_rewrite(dhi_xnn_graph *graph, dhm_error *error);

static inline bool dhi_xnn_is(const dhi_xnn_op *op, dhi_xnn_types types) {
    return op && op->step && (DHI_XNN_SET(op->type) & types);
}

static inline bool dhi_xnn_has(const dhi_xnn_op *op, unsigned flags) {
    return (op->traits.flags & flags) != 0;
}

static inline size_t dhi_xnn_number(const dhi_xnn_graph *graph, const dhi_xnn_op *op) {
    return (size_t)(op - graph->ops);
}

#endif
