#include "runtimes/litert/steps.h"

enum { LARGEST_RANK = 6 };

bool dhi_litert_step_has(const dhm_step *step, const char *trait) {
    return dhi_str_among(dhi_str_of(trait), step->traits, step->trait_count);
}

/* One operator while its steps are being made. */
typedef struct lowering {
    dhi_tflite_graph *graph;
    const dhm_node *node;
    dhi_flat_vector inputs, outputs;
    dhi_flat_table options;
    const dhi_tflite_tensor *data, *weights;
    uint32_t *reads;
    size_t read_count;
    bool is_ordered, is_inlined;
} lowering;

static bool is_op(const lowering *self, const char *op) {
    return dhi_same(self->node->info.op, op);
}

static uint64_t option(const lowering *self, unsigned field, size_t width) {
    return dhi_flat_number(self->graph->flat, self->options, field, width, 0);
}

static dhi_xnn_data data_of(const dhi_tflite_tensor *tensor) {
    const char *dtype = tensor ? tensor->dtype : NULL;
    if (dhi_same(dtype, "int8") || dhi_same(dtype, "uint8"))
        return DHI_XNN_Q8;
    return dhi_same(dtype, "float32")   ? DHI_XNN_F32
           : dhi_same(dtype, "float16") ? DHI_XNN_F16
                                        : DHI_XNN_OTHER_DATA;
}

static dhi_flat_vector shape_of(const lowering *self, const dhi_tflite_tensor *tensor) {
    return tensor ? dhi_flat_items(self->graph->flat, tensor->table, DHI_TFL_SHAPE, 4)
                  : (dhi_flat_vector){0};
}

static uint64_t item(const lowering *self, dhi_flat_vector list, size_t at) {
    return at < list.count ? dhi_flat_number_at(self->graph->flat, list, at, 4) : UINT64_MAX;
}

/* The numbers of a short constant list of 32-bit integers; empty for any other tensor. */
static dhi_flat_vector numbers_of(const lowering *self, const dhi_tflite_tensor *tensor) {
    dhi_flat *flat = self->graph->flat;
    if (!tensor || tensor->is_computed || !dhi_same(tensor->dtype, "int32"))
        return (dhi_flat_vector){0};
    uint64_t number = dhi_flat_number(flat, tensor->table, DHI_TFL_BUFFER, 4, 0);
    dhi_flat_table buffer = dhi_flat_table_at(flat, self->graph->buffers, number);
    dhi_flat_vector bytes = dhi_flat_items(flat, buffer, DHI_TFL_DATA, 1);
    if (!bytes.count) /* A large model keeps its data behind the FlatBuffer. */
        bytes = (dhi_flat_vector){(size_t)dhi_flat_number(flat, buffer, DHI_TFL_DATA_OFFSET, 8, 0),
                                  (size_t)dhi_flat_number(flat, buffer, DHI_TFL_DATA_SIZE, 8, 0)};
    return (dhi_flat_vector){bytes.at,
                             bytes.count / 4 <= (size_t)2 * LARGEST_RANK ? bytes.count / 4 : 0};
}

static bool is_scalar(const lowering *self, const dhi_tflite_tensor *tensor) {
    dhi_flat_vector shape = shape_of(self, tensor);
    size_t ones = 0;
    while (item(self, shape, ones) == 1)
        ones++;
    return tensor && !tensor->is_computed && ones == shape.count;
}

static bool is_pointwise(const lowering *self) {
    enum { STRIDE_WIDTH = 1, STRIDE_HEIGHT = 2 };
    dhi_flat_vector filter = shape_of(self, self->weights);
    return item(self, filter, 1) == 1 && item(self, filter, 2) == 1 &&
           item(self, filter, 3) == item(self, shape_of(self, self->data), 3) &&
           option(self, STRIDE_WIDTH, 4) == 1 && option(self, STRIDE_HEIGHT, 4) == 1;
}

static bool swaps_last(const lowering *self) {
    dhi_flat_vector order = numbers_of(self, self->weights);
    size_t kept = 0;
    while (item(self, order, kept) == kept)
        kept++;
    return kept + 2 == order.count;
}

static bool pads_space_alone(const lowering *self) {
    dhi_flat_vector pads = numbers_of(self, self->weights);
    return pads.count == 8 &&
           !(item(self, pads, 0) | item(self, pads, 1) | item(self, pads, 6) | item(self, pads, 7));
}

static unsigned flags_of(const lowering *self, dhi_xnn_type type) {
    enum { ACTIVATION };
    if (DHI_XNN_SET(type) & DHI_XNN_BINARIES) {
        bool clamps = (DHI_XNN_SET(type) & DHI_XNN_ARITHMETIC) && option(self, ACTIVATION, 1);
        bool has_scalar = is_scalar(self, self->data) || is_scalar(self, self->weights);
        return (clamps ? DHI_XNN_HAS_RANGE : 0U) | (has_scalar ? DHI_XNN_HAS_SCALAR : 0U);
    }
    switch (type) {
    case DHI_XNN_CLAMP:
        return DHI_XNN_HAS_RANGE;
    case DHI_XNN_CONV:
        return is_pointwise(self) ? DHI_XNN_IS_POINTWISE : 0;
    case DHI_XNN_TRANSPOSE:
        return swaps_last(self) ? DHI_XNN_SWAPS_LAST : 0;
    case DHI_XNN_PAD:
        return pads_space_alone(self) ? DHI_XNN_PADS_WITH_ZERO : 0;
    default:
        return 0;
    }
}

/* A pool of one number is only a clamp, and GELU has two forms. */
static dhi_xnn_type type_of(const lowering *self) {
    enum { POOL_WIDTH = 3, POOL_HEIGHT = 4, IS_APPROXIMATE = 0 };
    dhi_xnn_type type = dhi_litert_step_type(self->node->info.op);
    if ((type == DHI_XNN_MAX_POOL || type == DHI_XNN_AVERAGE_POOL) &&
        option(self, POOL_WIDTH, 4) == 1 && option(self, POOL_HEIGHT, 4) == 1)
        return DHI_XNN_CLAMP;
    return type == DHI_XNN_GELU && option(self, IS_APPROXIMATE, 1) ? DHI_XNN_APPROX_GELU : type;
}

static void add_step(lowering *self, dhm_step step, dhi_xnn_traits traits, bool is_optional) {
    dhi_tflite_graph *graph = self->graph;
    const char *words[DHI_XNN_MAX_TRAITS + 3];
    step.trait_count = dhi_xnn_spell_traits(traits, words);
    if (is_optional)
        words[step.trait_count++] = DHI_LITERT_OPTIONAL;
    if (graph->composite)
        words[step.trait_count++] = DHI_LITERT_INLINED;
    if (self->is_ordered)
        words[step.trait_count++] = DHI_LITERT_ORDERED;
    step.traits = dhi_arena_copy(&graph->arena, words, step.trait_count, sizeof *words);
    step.reads = dhi_arena_copy(&graph->arena, self->reads, step.read_count, sizeof *step.reads);
    step.handles = &self->node->info.handle;
    step.handle_count = 1;
    dhi_cursor_allocated(&graph->flat->cursor,
                         step.traits && step.reads && dhi_vec_push(&graph->steps, step));
}

/* Adds a step that changes the operator's data on its way in. */
static void prepare_data(lowering *self, dhi_xnn_type type, dhi_xnn_traits traits,
                         bool is_optional) {
    dhi_tflite_graph *graph = self->graph;
    uint32_t value = graph->value_count++;
    dhm_step step = {.type = dhi_xnn_type_name(type),
                     .read_count = self->data && self->data->is_computed,
                     .writes = dhi_arena_copy(&graph->arena, &value, 1, sizeof value),
                     .write_count = 1};
    if (!dhi_cursor_allocated(&graph->flat->cursor, step.writes != NULL))
        return;
    add_step(self, step, traits, is_optional);
    if (!step.read_count)
        memmove(self->reads + 1, self->reads, self->read_count++ * sizeof value);
    self->reads[0] = value;
}

/* Returns the data that the operator's main step takes. */
static dhi_xnn_data prepare_product(lowering *self, dhi_xnn_type type) {
    enum { KEEPS_RANK = 2, TRANSPOSES_LEFT = 0 };
    static const char *const integers[] = {"int8", "int4", "int2", "uint8", "uint4"};
    dhi_xnn_data data = data_of(self->data);
    if (type == DHI_XNN_FULLY_CONNECTED && !option(self, KEEPS_RANK, 1))
        prepare_data(self, DHI_XNN_RESHAPE, (dhi_xnn_traits){data, data, DHI_XNN_HAS_OPEN_SHAPE},
                     true);
    if (type == DHI_XNN_BATCH_MATMUL && option(self, TRANSPOSES_LEFT, 1))
        prepare_data(self, DHI_XNN_TRANSPOSE, (dhi_xnn_traits){data, data, DHI_XNN_SWAPS_LAST},
                     false);
    if (data != DHI_XNN_F32 || !self->weights ||
        !dhi_str_among(dhi_str_of(self->weights->dtype), integers, DHI_COUNT(integers)))
        return data;
    /* An option of the delegate decides whether floats are quantized to meet integer weights. */
    prepare_data(self, DHI_XNN_CONVERT, (dhi_xnn_traits){data, DHI_XNN_QD8, 0}, true);
    return DHI_XNN_QD8;
}

static bool is_float_attention(const lowering *self) {
    const dhm_node_info *info = &self->node->info;
    return dhi_same(info->source_op ? info->source_op : info->op,
                    "odml.scaled_dot_product_attention") &&
           data_of(self->data) == DHI_XNN_F32 && data_of(self->weights) == DHI_XNN_F32;
}

/* The delegate spells attention out. These steps come before a last transpose, and have no edges,
 * since none fuses with another operator. With one head of keys, a product is fully connected. */
static void prepare_attention(lowering *self) {
    static const struct {
        dhi_xnn_type type;
        bool is_optional;
    } steps[] = {{DHI_XNN_CLAMP, true},   {DHI_XNN_MULTIPLY},       {DHI_XNN_TRANSPOSE},
                 {DHI_XNN_TRANSPOSE},     {DHI_XNN_RESHAPE, true},  {DHI_XNN_RESHAPE, true},
                 {DHI_XNN_BATCH_MATMUL},  {DHI_XNN_RESHAPE, true},  {DHI_XNN_DIVIDE, true},
                 {DHI_XNN_TANH, true},    {DHI_XNN_MULTIPLY, true}, {DHI_XNN_ADD, true},
                 {DHI_XNN_SOFTMAX},       {DHI_XNN_TRANSPOSE},      {DHI_XNN_RESHAPE, true},
                 {DHI_XNN_RESHAPE, true}, {DHI_XNN_BATCH_MATMUL},   {DHI_XNN_RESHAPE, true}};
    bool has_one_head = item(self, shape_of(self, self->weights), 2) == 1;
    dhi_xnn_traits traits = {DHI_XNN_F32, DHI_XNN_F32, DHI_XNN_IS_OUTPUT};
    for (size_t i = 0; i < DHI_COUNT(steps); i++) {
        bool is_connected = has_one_head && steps[i].type == DHI_XNN_BATCH_MATMUL;
        dhi_xnn_type type = is_connected ? DHI_XNN_FULLY_CONNECTED : steps[i].type;
        add_step(self, (dhm_step){.type = dhi_xnn_type_name(type)}, traits, steps[i].is_optional);
    }
}

static void list_reads(lowering *self) {
    for (size_t i = 0; i < self->inputs.count; i++) {
        const dhi_tflite_tensor *input = dhi_tflite_tensor_at(self->graph, self->inputs, i);
        bool is_variable = input && dhi_same(input->dtype, "resource");
        self->is_ordered |= is_variable;
        if (input && input->is_computed && !is_variable)
            self->reads[self->read_count++] = input->value;
    }
}

static void add_main_step(lowering *self, uint32_t *writes) {
    const dhi_xnn_types products = DHI_XNN_PRODUCTS | DHI_XNN(CONV) | DHI_XNN(TRANSPOSED_CONV);
    dhi_xnn_type type = is_float_attention(self) ? DHI_XNN_TRANSPOSE : type_of(self);
    bool unpacks_weights =
        !self->read_count && (is_op(self, "DEQUANTIZE") || is_op(self, "DENSIFY"));
    bool is_idle = unpacks_weights || self->is_inlined || is_op(self, "VAR_HANDLE");
    dhm_step step = {.type = is_idle ? DHI_LITERT_NO_WORK : dhi_xnn_type_name(type),
                     .writes = writes};
    dhi_xnn_traits traits = {.flags = flags_of(self, type)};
    traits.takes = DHI_XNN_SET(type) & products ? prepare_product(self, type) : data_of(self->data);
    traits.gives = data_of(dhi_tflite_tensor_at(self->graph, self->outputs, 0));
    traits.flags |= self->outputs.count ? 0 : DHI_XNN_IS_OUTPUT;
    for (size_t i = 0; i < self->outputs.count; i++) {
        dhi_tflite_tensor *output = dhi_tflite_tensor_at(self->graph, self->outputs, i);
        if (!output)
            continue;
        output->is_computed = !unpacks_weights;
        traits.flags |= output->is_result ? DHI_XNN_IS_OUTPUT : 0;
        writes[step.write_count++] = output->value;
    }
    step.read_count = self->read_count;
    add_step(self, step, traits, false);
}

bool dhi_litert_add_steps(dhi_tflite_graph *graph, dhi_flat_table table, const dhm_node *node) {
    lowering self = {.graph = graph,
                     .node = node,
                     .inputs = dhi_flat_items(graph->flat, table, DHI_TFL_INPUTS, 4),
                     .outputs = dhi_flat_items(graph->flat, table, DHI_TFL_OUTPUTS, 4),
                     .options = dhi_flat_child(graph->flat, table, DHI_TFL_OPTIONS)};
    self.is_ordered = is_op(&self, "WHILE") || is_op(&self, "IF") || is_op(&self, "CALL_ONCE") ||
                      is_op(&self, "VAR_HANDLE");
    /* A shape or an axis comes before the data of these two. */
    size_t data_at = is_op(&self, "TRANSPOSE_CONV") ? 2 : is_op(&self, "SPLIT") ? 1 : 0;
    self.data = dhi_tflite_tensor_at(graph, self.inputs, data_at);
    self.weights = dhi_tflite_tensor_at(graph, self.inputs, 1);
    self.reads = dhi_arena_alloc(&graph->arena, self.inputs.count + 2, sizeof *self.reads);
    uint32_t *writes = dhi_arena_alloc(&graph->arena, self.outputs.count, sizeof *writes);
    if (!dhi_cursor_allocated(&graph->flat->cursor, self.reads && writes) || !self.reads || !writes)
        return false;
    list_reads(&self);
    if (is_float_attention(&self))
        prepare_attention(&self);
    else
        self.is_inlined = is_op(&self, DHI_TFL_COMPOSITE) && !graph->composite;
    add_main_step(&self, writes);
    return self.is_inlined;
}
