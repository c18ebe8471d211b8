/* The exporter inserts transposes between channel orders, reshapes around one-dimensional
 * convolutions, and converts around both. Any other step without a handle may be real work. */
#include "runtimes/executorch/xnnpack/origin.h"

/* No more inserted moves than this stand in a row. */
enum { REACH = 8 };

static const dhi_xnn_op *neighbour(const dhi_xnn_op *op, bool downstream) {
    const dhi_xnn_op *source = op->input_count ? op->inputs[0] : NULL;
    return downstream ? op->reader : source;
}

/* The nearest step that is neither inserted nor a convert, or NULL. */
static const dhi_xnn_op *nearest_work(const dhi_xnn_op *op, bool downstream) {
    for (int i = 0; op && i < REACH; i++) {
        op = neighbour(op, downstream);
        if (!dhi_xnn_is_inserted_move(op) && !dhi_xnn_is(op, DHI_XNN(CONVERT)))
            return op && op->step ? op : NULL;
    }
    return NULL;
}

static void mark_layout_change(const dhi_xnn_op *op, dhi_xnn_origin *origin) {
    const dhi_xnn_types convolutions = DHI_XNN_CONVS | DHI_XNN(TRANSPOSED_CONV);
    if (op->type == DHI_XNN_TRANSPOSE && dhi_xnn_has(op, DHI_XNN_TO_NHWC | DHI_XNN_TO_NCHW)) {
        origin->is_overhead = true;
        origin->serves = nearest_work(op, dhi_xnn_has(op, DHI_XNN_TO_NHWC));
    } else if (op->type == DHI_XNN_RESHAPE) {
        const dhi_xnn_op *before = nearest_work(op, false);
        const dhi_xnn_op *after = nearest_work(op, true);
        bool follows = dhi_xnn_is(before, convolutions);
        bool precedes = dhi_xnn_is(after, convolutions);
        origin->is_overhead = follows || precedes;
        if (follows != precedes)
            origin->serves = follows ? before : after;
    }
}

static void mark_convert(const dhi_xnn_graph *graph, const dhi_xnn_op *op,
                         dhi_xnn_origin *origins) {
    for (int downstream = 0; downstream <= 1; downstream++) {
        const dhi_xnn_op *other = neighbour(op, downstream);
        if (other && other->type != DHI_XNN_CONVERT &&
            origins[dhi_xnn_number(graph, other)].is_overhead)
            origins[dhi_xnn_number(graph, op)] = origins[dhi_xnn_number(graph, other)];
    }
}

void dhi_xnn_find_overhead(const dhi_xnn_graph *graph, dhi_xnn_origin *origins) {
    for (size_t i = 0; i < graph->count; i++)
        if (dhi_xnn_is_inserted_move(&graph->ops[i]))
            mark_layout_change(&graph->ops[i], &origins[i]);
    for (size_t i = 0; i < graph->count; i++)
        if (dhi_xnn_is_inserted_move(&graph->ops[i]) && graph->ops[i].type == DHI_XNN_CONVERT)
            mark_convert(graph, &graph->ops[i], origins);
}
