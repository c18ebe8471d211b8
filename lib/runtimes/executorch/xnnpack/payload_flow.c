/* Adds a call's steps to the program's flow, where their sizes and edges are held against the
 * record. */
#include "runtimes/executorch/xnnpack/payload.h"

/* The stems that matching needs: of the types that only rearrange data, and of those that take
 * their source op's operands in its order. */
static const char *stem_of(dhi_xnn_type type) {
    static const char *const stems[DHI_XNN_PAYLOAD_TYPES] = {
        [DHI_XNN_TRANSPOSE] = "permute", [DHI_XNN_RESHAPE] = "view",
        [DHI_XNN_COPY] = "clone",        [DHI_XNN_CONVERT] = "to",
        [DHI_XNN_ADD] = "add",           [DHI_XNN_SUBTRACT] = "sub",
        [DHI_XNN_MULTIPLY] = "mul",      [DHI_XNN_DIVIDE] = "div",
        [DHI_XNN_MINIMUM] = "minimum",   [DHI_XNN_MAXIMUM] = "maximum",
        [DHI_XNN_BATCH_MATMUL] = "bmm",  [DHI_XNN_CONCATENATE2] = "cat",
        [DHI_XNN_CONCATENATE3] = "cat",  [DHI_XNN_CONCATENATE4] = "cat",
        [DHI_XNN_CONCATENATE5] = "cat"};
    return type < DHI_XNN_PAYLOAD_TYPES ? stems[type] : NULL;
}

typedef struct joiner {
    dhi_flat *flat;
    dhi_xnn_values values;
    const uint32_t *ends;
    size_t end_count;
    dhi_flow *flow;
    dhi_arena *arena;
} joiner;

static uint32_t end_of(const joiner *self, const dhi_xnn_value *value) {
    return value->argument < self->end_count ? self->ends[value->argument] : DHI_FLOW_NONE;
}

static uint32_t read_value(const joiner *self, uint32_t id) {
    const dhi_xnn_value *value = dhi_xnn_find_value(&self->values, id);
    if (value && value->in_flow)
        return value->in_flow - 1;
    return value && value->is_input ? end_of(self, value) : DHI_FLOW_NONE;
}

static uint32_t add_value(joiner *self, dhi_flat_vector sizes) {
    uint32_t added =
        dhi_flow_add_value(self->flow, dhi_pte_keep_shape(self->flat, sizes, self->arena));
    dhi_cursor_allocated(&self->flat->cursor, added != DHI_FLOW_NONE);
    return added;
}

static void add_step(joiner *self, const dhm_instruction *call, uint32_t position) {
    const dhm_step *step = &call->steps[position];
    dhi_xnn_value *result =
        step->write_count ? dhi_xnn_find_value(&self->values, step->writes[0]) : NULL;
    /* Only a damaged payload writes a value twice. */
    if (!result || result->in_flow)
        return;
    uint32_t reads[DHI_XNN_MAX_READS];
    for (size_t i = 0; i < step->read_count; i++)
        reads[i] = read_value(self, step->reads[i]);
    uint32_t written = result->is_output ? end_of(self, result) : DHI_FLOW_NONE;
    written = written == DHI_FLOW_NONE ? add_value(self, result->shape) : written;
    result->in_flow = written + 1;
    dhi_flow_op op = {.name = step->type,
                      .stem = dhi_str_of(stem_of(dhi_xnn_type_named(step->type))),
                      .is_stated_step = true,
                      .handle = step->handle_count ? step->handles[0] : DHM_NO_HANDLE,
                      .instruction = call->index,
                      .step = position,
                      .reads = reads,
                      .read_count = step->read_count,
                      .writes = &written,
                      .write_count = 1};
    if (self->flat->cursor.status == DHM_OK)
        dhi_cursor_allocated(&self->flat->cursor, dhi_flow_keep_op(self->flow, self->arena, op));
}

void dhi_xnn_add_to_flow(dhi_flat *payload, const dhm_instruction *call, const uint32_t *ends,
                         size_t end_count, dhi_flow *flow, dhi_arena *arena) {
    if (!dhi_xnn_open(payload))
        return;
    dhi_xnn_values values = dhi_xnn_read_values(payload, dhi_flat_follow(payload, 0));
    joiner self = {payload, values, ends, end_count, flow, arena};
    for (uint32_t i = 0; i < call->step_count && payload->cursor.status == DHM_OK; i++)
        add_step(&self, call, i);
    free(self.values.items);
}
