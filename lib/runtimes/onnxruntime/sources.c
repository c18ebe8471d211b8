#include "runtimes/onnxruntime/sources.h"

#include "codec/scope.h"
#include "map/index.h"
#include "map/op_names.h"
#include "runtimes/onnxruntime/rules.h"

enum { MOST_PARTS = 6, LONGEST_REACH = 8 };

typedef struct restorer {
    dhm_method *method;
    dhi_index index;
    const dhi_table *parameters;
    dhi_table readers;    /* by parameter: the one node that reads it, or NULL where several do */
    dhi_table attentions; /* the modules that are a torch.nn.MultiheadAttention */
    dhm_error *error;
} restorer;

static dhm_node_info *info_of(const restorer *self, const dhm_node *node) {
    return &self->method->nodes.items[node->number]->info;
}

static bool name_ends(const dhm_node *node, const char *suffix) {
    return node && dhi_str_ends(dhi_str_of(node->info.name), suffix);
}

static const dhm_node *only_consumer(const restorer *self, const dhm_node *node) {
    dhi_nodes consumers = self->index.consumers[node->number];
    return consumers.count == 1 ? consumers.items[0] : NULL;
}

/* The float operator that a quantized one stands for, or NULL. */
static const char *float_op(const dhm_node *node) {
    static const char *const floats[][2] = {
        {"MatMul",
         "MatMulInteger MatMulNBits MatMulBnb4 MatMulIntegerToFloat DynamicQuantizeMatMul"},
        {"Conv", "ConvInteger"},
        {"Gemm", "QGemm"},
        {"Gather", "GatherBlockQuantized"},
        {"Attention", "QAttention"},
        {"LSTM", "DynamicQuantizeLSTM"},
    };
    /* The dynamic quantizer first splits a Gemm, and names the product after it. */
    if (name_ends(node, "_MatMul_quant") && dhi_ort_among(node->info.op, floats[0][1]) &&
        (strstr(node->info.name, "Gemm") || dhi_str_starts(dhi_str_of(node->info.name), "node_")))
        return "Gemm";
    for (size_t i = 0; i < DHI_COUNT(floats); i++)
        if (dhi_ort_among(node->info.op, floats[i][1]))
            return floats[i][0];
    dhi_str op = dhi_str_of(node->info.op);
    return dhi_str_strip_prefix(&op, "QLinear") && op.size ? op.data : NULL;
}

/* "fc.weight" for the value "fc.weight_quantized", and for "val_3_Q4" where val_3 was folded out of
 * it. Absent for a value that is no module's weight or bias. */
static dhi_str parameter_of(const restorer *self, const char *value) {
    dhi_str name = dhi_str_of(value);
    size_t bits = dhi_str_find_last(name, "_Q");
    if (!dhi_str_strip_suffix(&name, "_quantized") && bits != DHI_NOWHERE &&
        dhi_is_digit(value[bits + 2]))
        name = dhi_str_first(name, bits);
    dhi_str_strip_suffix(&name, "_Transposed");
    const dhi_slot *slot = dhi_table_find(self->parameters, name.data, name.size);
    name = slot ? dhi_str_of(slot->pointer) : name;
    static const char *const kinds[] = {".weight", ".bias", ".in_proj_weight", ".in_proj_bias"};
    dhi_str kind = dhi_str_from(name, dhi_str_find_last(name, "."));
    return dhi_str_among(kind, kinds, DHI_COUNT(kinds)) ? name : (dhi_str){0};
}

static dhi_str parameter_at(const restorer *self, const dhm_node *node, size_t position) {
    const dhm_node *producer = self->index.producers[node->number].items[position];
    bool is_dequantized =
        producer && producer->info.input_count && dhi_same(producer->info.op, "DequantizeLinear");
    return parameter_of(self,
                        is_dequantized ? producer->info.inputs[0] : node->info.inputs[position]);
}

static dhm_status list_readers(restorer *self, dhm_node *node) {
    for (size_t i = 0; i < node->info.input_count && !node->op.is_quantization; i++) {
        dhi_str parameter = parameter_at(self, node, i);
        if (!parameter.size)
            continue;
        bool added;
        dhi_slot *slot = dhi_table_put(&self->readers, parameter.data, parameter.size, &added);
        DHI_TRY(dhi_allocated(slot, self->error));
        slot->pointer = added ? node : NULL;
        size_t end = dhi_str_find_last(parameter, ".in_proj_");
        DHI_TRY(dhi_allocated(end == DHI_NOWHERE ||
                                  dhi_table_put(&self->attentions, parameter.data, end, NULL),
                              self->error));
    }
    return DHM_OK;
}

/* MultiheadAttention uses the weights of its out_proj without calling it. */
static dhi_str user_of(const restorer *self, dhi_str parameter) {
    dhi_str owner = dhi_str_first(parameter, dhi_str_find_last(parameter, "."));
    dhi_str parent = owner;
    bool is_borrowed = dhi_str_strip_suffix(&parent, ".out_proj") &&
                       dhi_table_find(&self->attentions, parent.data, parent.size);
    return is_borrowed ? parent : owner;
}

/* A tied parameter has the name of just one of its modules, and so settles nothing. */
static dhi_str module_of_weight(const restorer *self, const dhm_node *node) {
    for (size_t i = 0; i < node->info.input_count; i++) {
        dhi_str parameter = parameter_at(self, node, i);
        const dhi_slot *slot =
            parameter.size ? dhi_table_find(&self->readers, parameter.data, parameter.size) : NULL;
        if (slot && slot->pointer == node)
            return user_of(self, parameter);
    }
    return (dhi_str){0};
}

static dhm_status set_module(restorer *self, const dhm_node *node, dhi_str module) {
    if (!module.data)
        return DHM_OK;
    info_of(self, node)->module = dhi_arena_text(&self->method->map->arena, module);
    return dhi_allocated(node->info.module, self->error);
}

static void copy_place(restorer *self, const dhm_node *node, const dhm_node *from) {
    dhm_node_info *info = info_of(self, node);
    info->module = from->info.module;
    info->frames = from->info.frames;
    info->frame_count = from->info.frame_count;
}

/* Whether the quantizer made `next` to finish the work of `node`. */
static bool is_part_of(const dhm_node *next, const dhm_node *node) {
    if (name_ends(next, "_output_quantized_cast") || name_ends(next, "_output_scale_mul"))
        return true;
    if (dhi_same(node->info.source_op, "Conv"))
        return name_ends(next, "_bias_add");
    dhi_str gemm = dhi_str_of(node->info.name);
    dhi_str sum = dhi_str_of(next->info.name);
    return dhi_str_strip_suffix(&gemm, "_MatMul_quant") && dhi_str_strip_suffix(&sum, "_Add") &&
           dhi_str_equal(gemm, sum);
}

typedef struct parts {
    const dhm_node *items[MOST_PARTS];
    size_t count;
    const dhm_node *next; /* the one node that reads their result, or NULL */
} parts;

static parts parts_of(const restorer *self, const dhm_node *node) {
    parts found = {.next = only_consumer(self, node)};
    while (found.next && found.count + 2 <= MOST_PARTS && is_part_of(found.next, node)) {
        dhi_nodes operands = self->index.producers[found.next->number];
        if (operands.count == 2 && name_ends(operands.items[1], "_scales_mul"))
            found.items[found.count++] = operands.items[1];
        found.items[found.count++] = found.next;
        found.next = only_consumer(self, found.next);
    }
    return found;
}

/* PyTorch's exporter names the last node of an op after the op, and the others after their type. */
static bool is_bias_of(const dhm_node *sum, const dhm_node *product) {
    return sum && sum->info.module && dhi_ort_among(sum->info.op, "Add QLinearAdd") &&
           dhi_str_starts(dhi_str_of(sum->info.name), "node_linear") &&
           dhi_str_starts(dhi_str_of(product->info.name), "node_MatMul");
}

/* PyTorch gives a convolution the module of the batch normalisation that it folded into it. */
static bool has_neighbours_module(const dhm_node *node, dhi_str weights_module) {
    dhi_str own = dhi_str_of(node->info.module);
    return dhi_same(node->info.op, "Conv") && weights_module.size &&
           dhi_str_starts(dhi_str_of(node->info.name), "node_Conv") &&
           dhi_common_module(own, weights_module).size < own.size;
}

static dhm_status restore_layer(restorer *self, const dhm_node *node) {
    dhm_node_info *info = info_of(self, node);
    info->source_op = float_op(node);
    if (!info->source_op && !node->op.is_heavy)
        return DHM_OK;
    parts own = info->source_op ? parts_of(self, node) : (parts){0};
    if (!info->module && is_bias_of(own.next, node))
        copy_place(self, node, own.next);
    dhi_str module = module_of_weight(self, node);
    if (!info->module || has_neighbours_module(node, module))
        DHI_TRY(set_module(self, node, module));
    if (!own.count)
        return DHM_OK;
    info->origin = dhi_arena_printf(&self->method->map->arena, "%zu", node->number);
    for (size_t i = 0; i < own.count; i++) {
        info_of(self, own.items[i])->origin = info->origin;
        copy_place(self, own.items[i], node);
    }
    return dhi_allocated(info->origin, self->error);
}

/* The module of the nearest node that has one, along first edges from `node`; or NULL. */
static const char *nearest_module(const dhm_node *node, const dhi_nodes *edges) {
    for (int i = 0; node && !node->info.module && i < LONGEST_REACH; i++)
        node = edges[node->number].count ? edges[node->number].items[0] : NULL;
    return node ? node->info.module : NULL;
}

/* A product of two activations, as in attention, has no weight to go by. It ran within a module
 * that holds what comes before it and after it, and is taken for that module's own where one of
 * those neighbours is. */
static void place_between(restorer *self, const dhm_node *node) {
    dhi_nodes operands = self->index.producers[node->number];
    if (node->info.module || !dhi_same(node->info.op, "QLinearMatMul") || operands.count < 4)
        return;
    const char *around[] = {nearest_module(operands.items[0], self->index.producers),
                            nearest_module(operands.items[3], self->index.producers),
                            nearest_module(node, self->index.consumers)};
    if (!around[0] || !around[1] || !around[2])
        return;
    dhi_str common = dhi_common_module(
        dhi_common_module(dhi_str_of(around[0]), dhi_str_of(around[1])), dhi_str_of(around[2]));
    for (size_t i = 0; i < DHI_COUNT(around); i++)
        if (dhi_str_is(common, around[i]))
            info_of(self, node)->module = around[i];
}

/* A quantize node is named after the tensor that it reads, but works for the nodes that read it. */
static dhm_status place_quantization(restorer *self, const dhm_node *node) {
    if (!node->op.is_quantization ||
        (node->info.module && !dhi_same(node->info.op, "DynamicQuantizeLinear")))
        return DHM_OK;
    dhi_nodes consumers = self->index.consumers[node->number];
    dhi_str module = {0};
    for (size_t i = 0; i < consumers.count; i++) {
        dhi_str own = dhi_str_of(consumers.items[i]->info.module);
        if (!own.data)
            return DHM_OK;
        module = i ? dhi_common_module(module, own) : own;
    }
    return set_module(self, node, module);
}

/* Nodes take their modules from those that read them, so the last ones go first. */
static dhm_status restore(restorer *self) {
    const dhi_node_vec *nodes = &self->method->nodes;
    DHI_TRY(dhi_index_build(&self->index, self->method, self->error));
    for (size_t i = 0; i < nodes->count; i++)
        DHI_TRY(list_readers(self, nodes->items[i]));
    for (size_t i = nodes->count; i-- > 0;)
        DHI_TRY(restore_layer(self, nodes->items[i]));
    for (size_t i = 0; i < nodes->count; i++)
        place_between(self, nodes->items[i]);
    for (size_t i = nodes->count; i-- > 0;)
        DHI_TRY(place_quantization(self, nodes->items[i]));
    return DHM_OK;
}

dhm_status dhi_onnx_restore_sources(dhm_method *method, const dhi_table *parameters,
                                    dhm_error *error) {
    restorer self = {.method = method, .parameters = parameters, .error = error};
    dhm_status status = restore(&self);
    dhi_index_free(&self.index);
    dhi_table_free(&self.readers);
    dhi_table_free(&self.attentions);
    return status;
}
