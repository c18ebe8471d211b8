/* Holds the shapes that a kernel logged against the model.
 *
 * The optimisers permute axes, flatten them and pad channels, so only what survives those is
 * compared: the sizes that a layer's weights fix, and the sizes of a result in any order. */
#include "map/op_names.h"
#include "runtimes/onnxruntime/matching.h"
#include "runtimes/onnxruntime/rules.h"

enum { WIDEST_BLOCK = 16 };

/* The blocked layout rounds channels up to whole blocks. */
static bool is_size(const dhi_ort_kernel *kernel, int64_t logged, int64_t size) {
    return size < 0 || logged == size ||
           (kernel->is_blocked && logged > size && logged - size < WIDEST_BLOCK);
}

static bool has_size(const dhi_ort_kernel *kernel, dhi_shape logged, int64_t size) {
    for (size_t i = 0; i < logged.rank; i++)
        if (is_size(kernel, logged.sizes[i], size))
            return true;
    return false;
}

static int64_t last_size(dhi_shape shape) {
    return shape.rank ? shape.sizes[shape.rank - 1] : 1;
}

static const dhm_value *weight_of(const dhi_ort_matching *matching, const dhm_node *node) {
    bool has_scales_first = dhi_ort_among(node->info.op, "QLinearConv QLinearMatMul QGemm");
    size_t position = has_scales_first ? 3 : 1;
    if (position >= node->info.input_count)
        return NULL;
    const dhm_node *producer = matching->index->producers[node->number].items[position];
    if (!producer)
        return dhm_node_input(node, position);
    bool keeps_shape = dhi_ort_among(producer->info.op, "DequantizeLinear Identity Cast");
    return keeps_shape ? dhm_node_input(producer, 0) : NULL;
}

static bool fits_weight(const dhi_ort_kernel *kernel, const dhm_node *node, dhi_shape weight) {
    dhi_shape input = kernel->logged->inputs.items[0].shape;
    dhi_shape output = kernel->logged->outputs.items[0].shape;
    const char *op = node->info.source_op ? node->info.source_op : node->info.op;
    if (dhi_same(node->info.op, "MatMulNBits"))
        return weight.rank != 3 || has_size(kernel, output, weight.sizes[0]);
    if (dhi_ort_among(op, "Conv FusedConv"))
        return weight.rank < 3 || has_size(kernel, output, weight.sizes[0]);
    if (weight.rank != 2 || !dhi_ort_among(op, "MatMul Gemm FusedGemm"))
        return true;
    bool may_be_transposed = strstr(node->info.op, "Gemm") != NULL;
    for (size_t turn = 0; turn <= may_be_transposed; turn++)
        if (has_size(kernel, input, weight.sizes[turn]) &&
            is_size(kernel, last_size(output), weight.sizes[1 - turn]))
            return true;
    return false;
}

bool dhi_ort_may_write(const dhi_ort_kernel *kernel, dhi_shape logged, const dhm_value *value) {
    if (dhm_value_rank(value) != (int64_t)logged.rank)
        return true;
    /* The first axis is left out, since a model is often given another batch after its export. */
    for (size_t i = 1; i < logged.rank; i++)
        if (value->shape.sizes[i] > 1 && !has_size(kernel, logged, value->shape.sizes[i]))
            return false;
    return true;
}

bool dhi_ort_shapes_fit(const dhi_ort_matching *matching, const dhi_ort_kernel *kernel,
                        const dhm_node *node) {
    if (!kernel->logged->inputs.count || !kernel->logged->outputs.count)
        return true;
    const dhm_value *weight = node->op.is_heavy ? weight_of(matching, node) : NULL;
    if (weight && !fits_weight(kernel, node, weight->shape))
        return false;
    /* Where these are merged, the one that is left takes over the result of the others. */
    return dhi_ort_only_moves(node->info.op) || dhi_same(kernel->type, "Split") ||
           dhi_ort_may_write(kernel, kernel->logged->outputs.items[0].shape,
                             dhm_node_output(node, 0));
}

static bool is_vector(dhi_shape shape, int64_t size) {
    return shape.rank == 1 && shape.sizes[0] == size;
}

bool dhi_ort_took_bias(const dhi_ort_kernel *kernel) {
    dhi_ort_tensors inputs = kernel->logged->inputs;
    int64_t width = last_size(kernel->logged->outputs.items[0].shape);
    size_t floats = 0;
    size_t vectors = 0;
    for (size_t i = 0; i < inputs.count; i++) {
        floats += inputs.items[i].is_float;
        vectors += inputs.items[i].is_float && is_vector(inputs.items[i].shape, width);
    }
    /* Scales can look like a bias. An integer product has two floats of its own, and the model
     * shows what MatMulNBits has. */
    if (!dhi_same(kernel->type, "MatMulNBits"))
        return vectors && floats > 2;
    size_t own = 0;
    for (size_t i = 1; i < kernel->anchor->info.input_count; i++) {
        const dhm_value *value = dhm_node_input(kernel->anchor, i);
        own += value && value->dtype && strstr(value->dtype, "float") &&
               is_vector(value->shape, width);
    }
    return vectors > own;
}

static const char *dtype_of(const dhi_ort_kernel *kernel) {
    /* These take floats. The first quantizes them, and the second may, by a level that is not
     * logged. */
    if (dhi_str_starts(dhi_str_of(kernel->type), "DynamicQuantize"))
        return "uint8";
    if (dhi_same(kernel->type, "MatMulNBits") || !kernel->logged->inputs.count)
        return NULL;
    bool leads_with_other = dhi_ort_among(kernel->type, "Where ConstantOfShape");
    const dhi_ort_tensors *tensors =
        leads_with_other ? &kernel->logged->outputs : &kernel->logged->inputs;
    return tensors->count ? tensors->items[0].dtype : NULL;
}

static dhm_value *keep_tensor(dhi_arena *arena, const dhi_ort_tensor *tensor, const char *name) {
    dhm_value value = {name, tensor->dtype, true, tensor->shape};
    return dhi_arena_copy(arena, &value, 1, sizeof value);
}

/* The blocked layout pads a convolution's channels, of which the weight has the true number. */
static dhm_status unpad(dhm_value *output, const dhm_value *weight, dhi_arena *arena,
                        dhm_error *error) {
    int64_t *sizes = dhi_arena_copy(arena, output->shape.sizes, output->shape.rank, sizeof *sizes);
    if (sizes && output->shape.rank > 1)
        sizes[1] = dhm_value_size(weight, 0);
    output->shape.sizes = sizes;
    return dhi_allocated(sizes, error);
}

dhm_status dhi_ort_give_shapes(const dhi_ort_matching *matching, const dhi_ort_kernel *kernel,
                               dhi_site *site, dhi_arena *arena, dhm_error *error) {
    const dhi_onnxruntime_node *own = site->detail;
    const dhi_onnxruntime_node *logged = kernel->logged;
    site->dtype = dtype_of(kernel);
    if (!kernel->anchor || !kernel->members.count || !logged->outputs.count ||
        logged->has_varying_shapes || own->has_varying_shapes ||
        (own->outputs.count && own->shapes_hash != logged->shapes_hash))
        return DHM_OK;
    const dhm_node *anchor = kernel->anchor;
    if (kernel->is_blocked && !dhi_same(anchor->info.op, "Conv"))
        return DHM_OK;
    dhm_value *output = keep_tensor(arena, logged->outputs.items, kernel->last->info.outputs[0]);
    DHI_TRY(dhi_allocated(output, error));
    site->logged_output = output;
    if (kernel->is_blocked)
        return unpad(output, weight_of(matching, anchor), arena, error);
    if (!logged->inputs.count || !anchor->info.input_count)
        return DHM_OK;
    site->logged_input = keep_tensor(arena, logged->inputs.items, anchor->info.inputs[0]);
    return dhi_allocated(site->logged_input, error);
}
