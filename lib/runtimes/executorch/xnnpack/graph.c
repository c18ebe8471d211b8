#include "runtimes/executorch/xnnpack/graph.h"

#include "base/table.h"

typedef struct builder {
    dhi_xnn_graph *graph;
    dhi_table producers; /* value -> op */
} builder;

static dhi_xnn_op *add_op(builder *self, dhi_xnn_op op) {
    dhi_xnn_op *added = &self->graph->ops[self->graph->count++];
    *added = op;
    added->runs_as = op.type;
    return added;
}

/* A value that no earlier step writes comes from outside. NULL when out of memory. */
static dhi_xnn_op *producer_of(builder *self, uint32_t value, dhi_xnn_data data) {
    dhi_slot *slot = dhi_table_put(&self->producers, &value, sizeof value, NULL);
    if (slot && !slot->pointer)
        slot->pointer =
            add_op(self, (dhi_xnn_op){.traits = {data, data, 0}, .fate = DHI_XNN_ABSENT});
    return slot ? slot->pointer : NULL;
}

/* Since late 2024 these operators have no range of their own, and a clamp follows them. */
static dhi_xnn_op *split_off_range(builder *self, dhi_xnn_op *op) {
    const dhi_xnn_types rangeless = DHI_XNN_ARITHMETIC | DHI_XNN(MEAN) | DHI_XNN(UNKNOWN);
    if (!dhi_xnn_is(op, rangeless) || !dhi_xnn_has(op, DHI_XNN_HAS_RANGE))
        return op;
    dhi_xnn_op clamp = {.step = op->step,
                        .type = DHI_XNN_CLAMP,
                        .traits = {op->traits.gives, op->traits.gives, op->traits.flags},
                        .is_range_clamp = true,
                        .inputs = {op},
                        .input_count = 1,
                        .fate = DHI_XNN_MAY_RUN,
                        .host = op};
    op->has_range_clamp = true;
    op->traits.flags &= ~(unsigned)DHI_XNN_IS_OUTPUT;
    return add_op(self, clamp);
}

static dhm_status add_step(builder *self, const dhm_step *step, dhm_error *error) {
    dhi_xnn_op op = {.step = step,
                     .type = dhi_xnn_type_named(step->type),
                     .traits = dhi_xnn_parse_traits(step->traits, step->trait_count)};
    for (; op.input_count < step->read_count && op.input_count < DHI_XNN_MAX_READS;
         op.input_count++) {
        op.inputs[op.input_count] = producer_of(self, step->reads[op.input_count], op.traits.takes);
        DHI_TRY(dhi_allocated(op.inputs[op.input_count], error));
    }
    dhi_xnn_op *last = split_off_range(self, add_op(self, op));
    for (size_t i = 0; i < step->write_count; i++) {
        dhi_slot *slot = dhi_table_put(&self->producers, &step->writes[i], sizeof(uint32_t), NULL);
        DHI_TRY(dhi_allocated(slot, error));
        slot->pointer = last;
    }
    return DHM_OK;
}

static void link_sole_readers(dhi_xnn_graph *graph) {
    for (dhi_xnn_op *op = graph->ops; op < graph->ops + graph->count; op++)
        for (size_t i = 0; i < op->input_count; i++)
            op->inputs[i]->reader = op->inputs[i]->last_reader = op;
    for (dhi_xnn_op *op = graph->ops; op < graph->ops + graph->count; op++)
        for (size_t i = 0; i < op->input_count; i++)
            if (op->inputs[i]->reader != op)
                op->inputs[i]->reader = NULL;
}

dhm_status dhi_xnn_graph_build(dhi_xnn_graph *graph, const dhm_instruction *partition,
                               dhm_error *error) {
    size_t most_ops = 0;
    for (size_t i = 0; i < partition->step_count; i++)
        most_ops += 2 + partition->steps[i].read_count;
    *graph = (dhi_xnn_graph){dhi_calloc(most_ops, sizeof(dhi_xnn_op)), 0};
    builder self = {.graph = graph};
    dhm_status status = dhi_allocated(graph->ops, error);
    for (size_t i = 0; status == DHM_OK && i < partition->step_count; i++)
        status = add_step(&self, &partition->steps[i], error);
    dhi_table_free(&self.producers);
    if (status == DHM_OK)
        link_sole_readers(graph);
    return status;
}
