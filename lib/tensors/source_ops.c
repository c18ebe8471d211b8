#include "tensors/source_ops.h"

#include "correlate/frames.h"
#include "map/op_names.h"

typedef struct dhi_source_group {
    const dhm_node *first;
    const char *op;     /* with no overload, and no underscore for "in place" */
    const char *prefix; /* "module:op:ordinal" */
    size_t node_count, result_count, numbered;
    size_t makers;           /* how many of its nodes make results */
    dhi_positions producers; /* of its nodes so far */
} group;

typedef struct namer {
    dhi_source_ops *ops;
    dhm_tensors *side;
    dhi_table groups, ordinals;
    dhm_error *error;
} namer;

static dhi_lowered_value *find_value(const dhi_source_ops *ops, const char *name) {
    const dhi_slot *slot = name ? dhi_table_find(&ops->values, name, strlen(name)) : NULL;
    return slot ? slot->pointer : NULL;
}

/* It hides an earlier value of that name. NULL when out of memory. */
static dhi_lowered_value *add_value(namer *self, const char *name) {
    dhi_source_ops *ops = self->ops;
    dhi_lowered_value *value = dhi_arena_alloc(&ops->arena, 1, sizeof *value);
    dhi_slot *slot = value ? dhi_table_put(&ops->values, name, strlen(name), NULL) : NULL;
    if (!slot)
        return NULL;
    *value = (dhi_lowered_value){.number = ops->value_count++,
                                 .described = dhm_graph_find_value(&ops->method->graph, name),
                                 .origin = value,
                                 .result = DHI_NO_RESULT};
    dhi_side_note_dtype(self->side, dhm_value_dtype(value->described));
    return slot->pointer = value;
}

static dhm_status add_result(namer *self, const char *key, dhi_lowered_value *value) {
    DHI_TRY(dhi_allocated(key, self->error));
    dhi_results *results = self->ops->results;
    DHI_TRY(dhi_results_obtain(self->side, results, dhi_str_of(key), &value->result, self->error));
    results->list.items[value->result].described = value->described;
    return DHM_OK;
}

static dhm_status add_arguments(namer *self) {
    const dhi_signature *signature = &self->ops->method->signature;
    for (size_t i = 0; i < signature->arguments.count; i++) {
        if (!signature->arguments.items[i])
            continue;
        dhi_lowered_value *value = add_value(self, signature->arguments.items[i]);
        DHI_TRY(dhi_allocated(value, self->error));
        DHI_TRY(add_result(self, dhi_arena_printf(&self->ops->arena, "input:%zu", i), value));
    }
    return DHM_OK;
}

static dhm_status name_group(namer *self, group *made) {
    const dhm_node_info *info = &made->first->info;
    dhi_arena *arena = &self->ops->arena;
    const char *op = info->source_op ? info->source_op : info->op;
    dhi_str name = dhi_node_op_name(op);
    if (!dhi_str_ends(name, "__"))
        dhi_str_strip_suffix(&name, "_");
    made->op = dhi_arena_text(&self->side->arena,
                              (dhi_str){op, name.size ? (size_t)(name.data - op) + name.size : 0});
    const char *call =
        dhi_arena_printf(arena, "%s:%.*s", info->module ? info->module : "", DHI_STR_ARGS(name));
    dhi_slot *calls = call ? dhi_table_put(&self->ordinals, call, strlen(call), NULL) : NULL;
    made->prefix = calls ? dhi_arena_printf(arena, "%s:%zu", call, calls->number++) : NULL;
    return dhi_allocated(made->op && made->prefix, self->error);
}

static dhm_status join_group(namer *self, dhi_lowered_node *node) {
    const dhm_node_info *info = &node->node->info;
    dhi_slot own = {0};
    dhi_slot *slot = info->has_handle
                         ? dhi_table_put(&self->groups, &info->handle, sizeof info->handle, NULL)
                         : &own;
    DHI_TRY(dhi_allocated(slot, self->error));
    if (slot->pointer) {
        node->group = slot->pointer;
        return DHM_OK;
    }
    node->group = slot->pointer = dhi_arena_alloc(&self->ops->arena, 1, sizeof(group));
    DHI_TRY(dhi_allocated(node->group, self->error));
    node->group->first = node->node;
    return name_group(self, node->group);
}

static dhm_status connect(namer *self, dhi_lowered_node *node) {
    const dhm_node_info *info = &node->node->info;
    dhi_arena *arena = &self->ops->arena;
    node->inputs = dhi_arena_alloc(arena, info->input_count, sizeof *node->inputs);
    node->outputs = dhi_arena_alloc(arena, info->output_count + 1, sizeof *node->outputs);
    DHI_TRY(dhi_allocated(node->inputs && node->outputs, self->error));
    for (size_t i = 0; i < info->input_count; i++) {
        dhi_lowered_value *value = find_value(self->ops, info->inputs[i]);
        value = value ? value : add_value(self, info->inputs[i]);
        dhi_reader_link *reading = dhi_arena_alloc(arena, 1, sizeof *reading);
        DHI_TRY(dhi_allocated(value && reading, self->error));
        node->inputs[node->input_count++] = value;
        if (node->group) {
            *reading = (dhi_reader_link){node, value->origin->readers};
            value->origin->readers = reading;
        }
    }
    for (size_t i = 0; i < info->output_count || i == 0; i++) {
        dhi_lowered_value *value =
            add_value(self, info->output_count ? info->outputs[i] : info->name);
        DHI_TRY(dhi_allocated(value, self->error));
        value->maker = node;
        node->outputs[node->output_count++] = value;
    }
    return DHM_OK;
}

/* Where readers quantize one value differently, a delegate's output could be either form. */
static void note_static_form(const dhi_lowered_value *integers) {
    dhi_lowered_value *origin = integers->origin;
    const dhi_quantization *known = origin->static_form ? origin->static_form->quantization : NULL;
    const dhi_quantization *own = integers->quantization;
    if (!own)
        return;
    origin->has_several_scales |=
        known && (known->scale != own->scale || known->zero_point != own->zero_point);
    origin->static_form = origin->has_several_scales ? NULL : integers;
}

/* A backend's own integer op has no quantize node after it, so its scale comes from its reader. */
static void note_forms(dhi_lowered_node *node) {
    dhi_str name = node->node->op.name;
    bool quantizes = dhi_str_starts(name, "quantize_");
    if (!node->input_count || (!quantizes && !dhi_str_starts(name, "dequantize_")))
        return;
    dhi_lowered_value *integers = quantizes ? node->outputs[0] : node->inputs[0];
    node->outputs[0]->origin = node->inputs[0]->origin;
    integers->is_quantized = true;
    if (!integers->quantization)
        integers->quantization = node->node->quantization;
    if (quantizes)
        note_static_form(integers);
}

static dhm_status add_node(namer *self, dhi_lowered_node *node) {
    const dhm_node_info *info = &node->node->info;
    bool quantizes = info->op && node->node->op.is_quantization;
    if (quantizes || dhi_str_find(dhi_str_of(info->op), "quantized_") != DHI_NOWHERE)
        dhi_side_note_precision(self->side, DHM_PRECISION_INT8);
    if (info->op && info->kind == DHM_NODE_OPERATOR && !quantizes &&
        !dhi_node_is_bookkeeping(node->node))
        DHI_TRY(join_group(self, node));
    DHI_TRY(connect(self, node));
    if (quantizes)
        note_forms(node);
    return DHM_OK;
}

/* Lowering gives some ops further outputs that nothing reads, such as layer norm's mean. */
static bool is_result(const dhi_lowered_node *node, const dhi_lowered_value *value) {
    for (const dhi_reader_link *reading = value->readers; reading; reading = reading->next)
        if (reading->node->group != node->group)
            return true;
    if (value->is_returned || value->readers)
        return value->is_returned;
    dhi_str stem = node->node->op.stem;
    return value == node->outputs[0] || dhi_str_starts(stem, "split") ||
           dhi_str_equal(stem, dhi_node_op_name(node->group->op));
}

static void count_results(const dhi_lowered_node *node) {
    size_t count = 0;
    for (size_t i = 0; i < node->output_count; i++)
        count += is_result(node, node->outputs[i]);
    node->group->node_count++;
    node->group->result_count += count;
    node->group->makers += count > 0;
}

static bool add_once(dhi_positions *positions, size_t position) {
    for (size_t i = positions->count; i-- > 0;)
        if (positions->items[i] == position)
            return true;
    return dhi_vec_push(positions, position);
}

static dhm_status add_output(namer *self, const dhi_lowered_node *node, size_t position) {
    group *owner = node->group;
    dhi_lowered_value *value = node->outputs[position];
    bool is_guessed = owner->makers > 1 || node->output_count == 1;
    size_t output = is_guessed ? owner->numbered++ : position;
    DHI_TRY(add_result(self, dhi_arena_printf(&self->ops->arena, "%s:%zu", owner->prefix, output),
                       value));
    dhi_result *result = &self->ops->results->list.items[value->result];
    result->op = owner->op;
    result->frame = dhi_source_frame(owner->first, (dhi_hidden){0});
    result->is_returned = value->is_returned;
    /* A node that is the source op itself has its outputs in their own places. */
    if (is_guessed && !dhi_str_equal(node->node->op.stem, dhi_node_op_name(owner->op)))
        result->guessed_among = owner->result_count;
    for (size_t i = 0; i < owner->producers.count; i++)
        if (owner->producers.items[i] < value->result)
            DHI_TRY(dhi_allocated(dhi_vec_push(&result->producers, owner->producers.items[i]),
                                  self->error));
    return DHM_OK;
}

static dhm_status add_results(namer *self, const dhi_lowered_node *node) {
    for (size_t i = 0; i < node->input_count; i++) {
        size_t producer = node->inputs[i]->origin->result;
        if (producer != DHI_NO_RESULT)
            DHI_TRY(dhi_allocated(add_once(&node->group->producers, producer), self->error));
    }
    for (size_t i = 0; i < node->output_count; i++)
        if (is_result(node, node->outputs[i]))
            DHI_TRY(add_output(self, node, i));
    return DHM_OK;
}

static dhm_status link_handles(dhi_source_ops *ops, dhm_error *error) {
    for (size_t i = ops->node_count; i-- > 0;) {
        const dhm_node_info *info = &ops->nodes[i].node->info;
        if (!info->has_handle)
            continue;
        dhi_slot *slot =
            dhi_table_put(&ops->first_with_handle, &info->handle, sizeof info->handle, NULL);
        DHI_TRY(dhi_allocated(slot, error));
        ops->nodes[i].next_with_handle = slot->pointer;
        slot->pointer = &ops->nodes[i];
    }
    return DHM_OK;
}

static dhm_status name_all(namer *self) {
    dhi_source_ops *ops = self->ops;
    const dhi_node_vec *nodes = &ops->method->graph.nodes;
    DHI_TRY(add_arguments(self));
    for (size_t i = 0; i < nodes->count; i++) {
        ops->nodes[ops->node_count++] = (dhi_lowered_node){nodes->items[i], i};
        DHI_TRY(add_node(self, &ops->nodes[i]));
    }
    for (size_t i = 0; i < ops->method->signature.results.count; i++) {
        dhi_lowered_value *value = dhi_source_ops_returned(ops, i);
        if (value)
            value->origin->is_returned = true;
    }
    for (size_t i = 0; i < ops->node_count; i++)
        if (ops->nodes[i].group)
            count_results(&ops->nodes[i]);
    for (size_t i = 0; i < ops->node_count; i++)
        if (ops->nodes[i].group)
            DHI_TRY(add_results(self, &ops->nodes[i]));
    return link_handles(ops, self->error);
}

dhm_status dhi_source_ops_build(dhi_source_ops *ops, dhm_tensors *side, const dhm_method *method,
                                dhm_error *error) {
    *ops = (dhi_source_ops){.method = method, .results = dhi_side_add_method(side, method->name)};
    ops->nodes = dhi_arena_alloc(&ops->arena, method->graph.nodes.count, sizeof *ops->nodes);
    DHI_TRY(dhi_allocated(ops->results && ops->nodes, error));
    ops->results->has_edges = true;
    namer self = {.ops = ops, .side = side, .error = error};
    dhm_status status = name_all(&self);
    for (size_t i = 0; i < ops->node_count; i++)
        if (ops->nodes[i].group && ops->nodes[i].group->first == ops->nodes[i].node)
            free(ops->nodes[i].group->producers.items);
    dhi_table_free(&self.groups);
    dhi_table_free(&self.ordinals);
    return status;
}

void dhi_source_ops_free(dhi_source_ops *ops) {
    dhi_table_free(&ops->values);
    dhi_table_free(&ops->first_with_handle);
    dhi_arena_free(&ops->arena);
}

dhi_lowered_node *dhi_source_ops_with_handle(const dhi_source_ops *ops, dhm_handle handle) {
    const dhi_slot *slot = dhi_table_find(&ops->first_with_handle, &handle, sizeof handle);
    return slot ? slot->pointer : NULL;
}

size_t dhi_source_op_size(const dhi_lowered_node *node) {
    return node->group->node_count;
}

dhi_lowered_value *dhi_source_ops_returned(const dhi_source_ops *ops, size_t position) {
    const dhi_signature *signature = &ops->method->signature;
    return position < signature->results.count ? find_value(ops, signature->results.items[position])
                                               : NULL;
}

dhm_status dhi_value_observe(dhm_tensors *side, dhi_results *results,
                             const dhi_lowered_value *value, size_t run, dhi_tensor tensor,
                             dhm_error *error) {
    size_t result = value->origin->result;
    if (result == DHI_NO_RESULT || (value->is_quantized && !value->quantization))
        return DHM_OK;
    tensor.quantization = value->quantization;
    return dhi_result_observe(side, &results->list.items[result], run, tensor, error);
}
