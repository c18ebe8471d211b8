#include "import/flow/flow.h"

uint32_t dhi_flow_add_value(dhi_flow *flow, dhi_shape shape) {
    if (flow->values.count >= DHI_FLOW_NONE || !dhi_vec_push(&flow->values, shape))
        return DHI_FLOW_NONE;
    return (uint32_t)flow->values.count - 1;
}

bool dhi_flow_keep_op(dhi_flow *flow, dhi_arena *arena, dhi_flow_op op) {
    op.reads = dhi_arena_copy(arena, op.reads, op.read_count, sizeof *op.reads);
    op.writes = dhi_arena_copy(arena, op.writes, op.write_count, sizeof *op.writes);
    return op.reads && op.writes && dhi_vec_push(&flow->ops, op);
}

#define KEEP_ITEMS(arena, vec)                                                                     \
    (((vec).items = dhi_arena_copy(arena, (vec).items, (vec).count, sizeof *(vec).items)) != NULL)

const dhi_flow *dhi_flow_keep(const dhi_flow *flow, dhi_arena *arena) {
    dhi_flow *kept = dhi_arena_copy(arena, flow, 1, sizeof *flow);
    bool is_whole = kept && KEEP_ITEMS(arena, kept->values) && KEEP_ITEMS(arena, kept->ops) &&
                    KEEP_ITEMS(arena, kept->arguments) && KEEP_ITEMS(arena, kept->results);
    return is_whole ? kept : NULL;
}

void dhi_flow_free(dhi_flow *flow) {
    free(flow->values.items);
    free(flow->ops.items);
    free(flow->arguments.items);
    free(flow->results.items);
}

uint64_t dhi_shape_count(const dhi_shape *shape) {
    uint64_t count = 1;
    for (size_t i = 0; i < shape->rank; i++)
        count *= shape->sizes[i] < 0 ? 1 : (uint64_t)shape->sizes[i];
    return count;
}
