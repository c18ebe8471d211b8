#include "runtimes/executorch/vulkan/payload.h"

#include "runtimes/executorch/vulkan/fusions.h"

#include <inttypes.h>

/* Field positions in backends/vulkan/serialization/schema.fbs. */
enum { GRAPH_CHAIN = 1, GRAPH_VALUES, GRAPH_INPUTS, GRAPH_OUTPUTS };
enum { OPERATOR_NAME = 1, OPERATOR_ARGUMENTS, VALUE_TYPE = 0, VALUE_BODY };
enum { TENSOR_SIZES = 1, LIST_ITEMS = 0 };
enum { TYPE_TENSOR = 5, TYPE_LIST = 9 };

bool dhi_vulkan_open(dhi_flat *payload, dhi_vulkan_graph *graph) {
    dhi_cursor *cursor = &payload->cursor;
    dhi_payload_skip_header(cursor, "VH00");
    if (!dhi_payload_is_marked(cursor, "VK00"))
        return false;
    dhi_flat_table root = dhi_flat_follow(payload, 0);
    graph->flat = payload;
    graph->root = root;
    graph->chain = dhi_flat_items(payload, root, GRAPH_CHAIN, 4);
    graph->values = dhi_flat_items(payload, root, GRAPH_VALUES, 4);
    graph->inputs = dhi_flat_items(payload, root, GRAPH_INPUTS, 4);
    graph->outputs = dhi_flat_items(payload, root, GRAPH_OUTPUTS, 4);
    return cursor->status == DHM_OK;
}

/* The value's body where it is of this type; otherwise absent. */
static dhi_flat_table value_as(const dhi_vulkan_graph *graph, uint64_t id, uint64_t type) {
    dhi_flat_table value = dhi_flat_table_at(graph->flat, graph->values, id);
    return dhi_flat_number(graph->flat, value, VALUE_TYPE, 1, 0) == type
               ? dhi_flat_child(graph->flat, value, VALUE_BODY)
               : (dhi_flat_table){0};
}

dhi_flat_table dhi_vulkan_tensor(const dhi_vulkan_graph *graph, uint64_t id) {
    return value_as(graph, id, TYPE_TENSOR);
}

static void add_if_tensor(const dhi_vulkan_graph *graph, uint64_t id, dhi_vulkan_ids *tensors) {
    if (dhi_vulkan_tensor(graph, id).at)
        dhi_cursor_allocated(&graph->flat->cursor, dhi_vec_push(tensors, (uint32_t)id));
}

/* Appends the argument where it is a tensor, or its tensors where it is a list. */
static void add_tensors(const dhi_vulkan_graph *graph, uint64_t id, dhi_vulkan_ids *tensors) {
    dhi_flat_vector items =
        dhi_flat_items(graph->flat, value_as(graph, id, TYPE_LIST), LIST_ITEMS, 4);
    for (size_t i = 0; i < items.count; i++)
        add_if_tensor(graph, dhi_flat_number_at(graph->flat, items, i, 4), tensors);
    if (!items.at)
        add_if_tensor(graph, id, tensors);
}

static dhi_shape shape_of(const dhi_vulkan_graph *graph, uint64_t id, dhi_arena *arena) {
    dhi_flat_vector sizes =
        dhi_flat_items(graph->flat, dhi_vulkan_tensor(graph, id), TENSOR_SIZES, 4);
    return dhi_pte_keep_shape(graph->flat, sizes, arena);
}

static const char *spell_sizes(dhi_shape shape, dhi_arena *arena) {
    char sizes[256] = "";
    for (size_t i = 0; i < shape.rank; i++)
        dhi_append(sizes, sizeof sizes, ", ", "%" PRId64, shape.sizes[i]);
    return dhi_arena_printf(arena, DHI_VULKAN_SIZES "[%s]", sizes);
}

/* An operator's last argument is its result. */
dhi_str dhi_vulkan_operator(const dhi_vulkan_graph *graph, size_t position, dhi_vulkan_ids *tensors,
                            size_t *read_count) {
    dhi_flat *flat = graph->flat;
    dhi_flat_table op = dhi_flat_table_at(flat, graph->chain, position);
    dhi_flat_vector arguments = dhi_flat_items(flat, op, OPERATOR_ARGUMENTS, 4);
    *read_count = tensors->count = 0;
    for (size_t i = 0; i < arguments.count; i++) {
        *read_count = tensors->count;
        add_tensors(graph, dhi_flat_number_at(flat, arguments, i, 4), tensors);
    }
    return dhi_flat_string(flat, op, OPERATOR_NAME);
}

/* `ids` is scratch. */
static dhm_step read_step(const dhi_vulkan_graph *graph, size_t position, dhi_vulkan_ids *ids,
                          dhi_arena *arena) {
    dhi_flat *flat = graph->flat;
    dhm_step step = {0};
    step.type = dhi_arena_text(arena, dhi_vulkan_operator(graph, position, ids, &step.read_count));
    step.reads = dhi_arena_copy(arena, ids->items, ids->count, sizeof *ids->items);
    if (!dhi_cursor_allocated(&flat->cursor, step.type && step.reads) || !step.reads)
        return step;
    step.writes = step.reads + step.read_count;
    step.write_count = ids->count - step.read_count;
    if (step.write_count) {
        const char *sizes = spell_sizes(shape_of(graph, step.writes[0], arena), arena);
        step.traits = sizes ? dhi_arena_copy(arena, (const void *)&sizes, 1, sizeof sizes) : NULL;
        step.trait_count = 1;
        dhi_cursor_allocated(&flat->cursor, step.traits != NULL);
    }
    return step;
}

dhm_status dhi_read_vulkan_payload(dhi_flat *payload, dhm_map *map, dhm_instruction *call) {
    dhi_cursor *cursor = &payload->cursor;
    dhi_vulkan_graph graph;
    if (!dhi_vulkan_open(payload, &graph)) {
        DHI_TRY(cursor->status);
        /* The rest of the program is still of use. */
        return dhi_map_warn(map, cursor->error,
                            "the Vulkan payload of instruction %" PRIu32
                            " is of an unknown format, so its shaders stay with the partition",
                            call->index);
    }
    dhi_arena scratch = {0};
    dhi_vulkan_ids ids = {0};
    dhm_step *steps = dhi_arena_alloc(&scratch, graph.chain.count, sizeof *steps);
    dhi_cursor_allocated(cursor, steps != NULL);
    for (size_t i = 0; steps && i < graph.chain.count && cursor->status == DHM_OK; i++)
        steps[i] = read_step(&graph, i, &ids, &scratch);
    if (cursor->status == DHM_OK)
        dhi_cursor_check(
            cursor, dhi_instruction_set_steps(map, call, steps, graph.chain.count, cursor->error));
    free(ids.items);
    dhi_arena_free(&scratch);
    return cursor->status;
}

typedef struct joiner {
    const dhi_vulkan_graph *graph;
    dhi_flow *flow;
    dhi_arena *arena;
    uint32_t *current;     /* by the payload's id: 1 + the flow's value, or 0 for a constant */
    dhi_vulkan_ids values; /* of the step being added: its reads, then its writes */
} joiner;

static void add_op(joiner *self, dhi_flow_op op) {
    dhi_vulkan_describe_op(&op);
    dhi_cursor_allocated(&self->graph->flat->cursor, dhi_flow_keep_op(self->flow, self->arena, op));
}

/* Each half gets one of the two operands, and all that follow them. */
static void add_halves(joiner *self, dhi_flow_op whole) {
    dhi_flow_op half = whole;
    half.reads++;
    half.read_count--;
    half.write_count = 1;
    uint32_t second = whole.reads[1];
    self->values.items[1] = whole.reads[0];
    add_op(self, half);
    self->values.items[1] = second;
    half.writes++;
    add_op(self, half);
}

static void add_step(joiner *self, const dhm_instruction *call, uint32_t position) {
    const dhm_step *step = &call->steps[position];
    dhi_cursor *cursor = &self->graph->flat->cursor;
    bool has_room = dhi_vec_reserve(&self->values, step->read_count + step->write_count);
    if (!dhi_cursor_allocated(cursor, has_room) || !self->values.items || !step->write_count)
        return;
    uint32_t *writes = self->values.items + step->read_count;
    for (size_t i = 0; i < step->read_count; i++)
        self->values.items[i] = self->current[step->reads[i]] - 1;
    for (size_t i = 0; i < step->write_count; i++) {
        writes[i] =
            dhi_flow_add_value(self->flow, shape_of(self->graph, step->writes[i], self->arena));
        dhi_cursor_allocated(cursor, writes[i] != DHI_FLOW_NONE);
        self->current[step->writes[i]] = writes[i] + 1;
    }
    dhi_flow_op op = {.name = step->type,
                      .instruction = call->index,
                      .step = position,
                      .reads = self->values.items,
                      .read_count = step->read_count,
                      .writes = writes,
                      .write_count = step->write_count};
    if (dhi_vulkan_is_paired(step->type) && op.read_count > 2 && op.write_count == 2)
        add_halves(self, op);
    else
        add_op(self, op);
}

/* Where the flow's value of an input or output is kept; NULL where the payload lacks that value. */
static uint32_t *end_at(const joiner *self, dhi_flat_vector ends, size_t position) {
    dhi_flat *flat = self->graph->flat;
    uint64_t id = dhi_flat_number_at(flat, ends, position, 4);
    if (id < self->graph->values.count)
        return &self->current[id];
    dhi_flat_out_of_range(flat, self->graph->values, id);
    return NULL;
}

void dhi_vulkan_add_to_flow(const dhi_vulkan_graph *graph, const dhm_instruction *call,
                            uint32_t *ends, dhi_flow *flow, dhi_arena *arena) {
    dhi_cursor *cursor = &graph->flat->cursor;
    joiner self = {graph, flow, arena, dhi_calloc(graph->values.count, sizeof(uint32_t))};
    if (!self.current) {
        dhi_cursor_allocated(cursor, false);
        return;
    }
    for (size_t i = 0; i < graph->inputs.count; i++) {
        uint32_t *input = end_at(&self, graph->inputs, i);
        if (input)
            *input = ends[i] + 1;
    }
    for (uint32_t i = 0; i < call->step_count && cursor->status == DHM_OK; i++)
        add_step(&self, call, i);
    for (size_t i = 0; i < graph->outputs.count; i++) {
        const uint32_t *output = end_at(&self, graph->outputs, i);
        ends[graph->inputs.count + i] = output ? *output - 1 : DHI_FLOW_NONE;
    }
    free(self.current);
    free(self.values.items);
}

bool dhi_vulkan_holds_positions(const dhm_instruction *call) {
    return dhi_same(call->backend, DHI_VULKAN_BACKEND) && call->entries && call->entries->untyped;
}

void dhi_vulkan_forget_positions(dhm_map *map) {
    for (size_t i = 0; i < map->methods.count; i++) {
        const dhm_method *method = map->methods.items[i];
        for (size_t j = 0; j < method->instructions.count; j++)
            if (dhi_vulkan_holds_positions(&method->instructions.items[j]->call))
                dhi_entries_free(method->instructions.items[j]->call.entries);
    }
}
