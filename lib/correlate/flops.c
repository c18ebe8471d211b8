/* Counts the multiply-adds of products, convolutions and attention from their tensors' shapes.
 *
 * A map keeps no attributes, so each rule uses only what the shapes settle. The counts leave out
 * biases, and take attention's two products in full whatever its mask. */
#include "correlate/work.h"

#include <math.h>

typedef struct tensors {
    const dhm_node *node;
    const dhm_value *input, *weight, *output;
    dhi_family family;
} tensors;

/* The rows of the input are those of the output, unless the op transposes it first. */
static double count_product(tensors *op) {
    double rows = dhi_size_at(op->output, -2);
    bool is_turned = dhi_size_at(op->input, -1) == rows && dhi_size_at(op->input, -2) >= 0 &&
                     dhi_size_at(op->input, -2) != rows && dhm_value_rank(op->weight) > 1;
    return dhi_elements_of(op->output) * dhi_size_at(op->input, is_turned ? -2 : -1);
}

/* The input may be flattened first, so the weight says how long each sum is. */
static double count_layer(tensors *op) {
    double length = dhi_size_at(op->weight, -1);
    return dhi_elements_of(op->output) * (isnan(length) ? dhi_size_at(op->input, -1) : length);
}

static double count_packed_product(tensors *op) {
    return dhi_elements_of(op->output) * dhi_size_at(op->input, -1);
}

/* Each element of `spread` meets the weights of one channel, which are counted along `axis`. */
static double count_filter(const tensors *op, const dhm_value *spread, int axis) {
    return dhi_elements_of(spread) * dhi_elements_of(op->weight) / dhi_size_at(op->weight, axis);
}

static double count_convolution(tensors *op) {
    if (dhi_size_at(op->weight, 1) == 1 && dhi_size_at(op->input, 1) > 1)
        op->family = DHI_FAMILY_DEPTHWISE;
    return count_filter(op, op->output, 0);
}

static double count_filters_first(tensors *op) {
    return count_filter(op, op->output, 0);
}

static double count_filters_last(tensors *op) {
    return count_filter(op, op->output, -1);
}

static double count_transposed(tensors *op) {
    op->family = DHI_FAMILY_TRANSPOSED;
    return count_filter(op, op->input, 0);
}

static double count_transposed_last(tensors *op) {
    return count_filter(op, op->input, -1);
}

/* One op stands for both kinds. With as many channels on both sides only its source tells them
 * apart, though they cost the same unless the size changes. */
static double count_either_convolution(tensors *op) {
    dhi_str written = dhi_node_op_name(op->node->info.source_op);
    double filters = dhi_size_at(op->weight, 0);
    if (dhi_name_mentions(written, "transpose"))
        return count_transposed(op);
    if (dhi_str_ends(written, "d") || dhi_size_at(op->input, 1) != filters)
        return count_convolution(op);
    if (dhi_size_at(op->output, 1) != filters)
        return count_transposed(op);
    return dhi_elements_of(op->output) > dhi_elements_of(op->input) ? NAN : count_convolution(op);
}

/* The keys stand in the weight's place. */
static double count_attention(tensors *op) {
    return (dhi_elements_of(op->input) + dhi_elements_of(op->output)) * dhi_size_at(op->weight, -2);
}

static const struct rule {
    const char *ops; /* in each framework's spelling, parted by spaces */
    dhi_family family;
    double (*count)(tensors *op);
    size_t input, weight;
} rules[] = {
    {"mm bmm mv matmul _int_mm MatMul FusedMatMul Gemm FusedGemm MatMulInteger "
     "MatMulIntegerToFloat DynamicQuantizeMatMul BATCH_MATMUL",
     DHI_FAMILY_PRODUCT, count_product, 0, 1},
    {"addmm baddbmm addmv", DHI_FAMILY_PRODUCT, count_product, 1, 2},
    {"QLinearMatMul QGemm", DHI_FAMILY_PRODUCT, count_product, 0, 3},
    {"linear FULLY_CONNECTED", DHI_FAMILY_PRODUCT, count_layer, 0, 1},
    {"MatMulNBits", DHI_FAMILY_PRODUCT, count_packed_product, 0, 1},
    {"convolution _convolution", DHI_FAMILY_CONVOLUTION, count_either_convolution, 0, 1},
    {"conv1d conv2d conv3d Conv FusedConv ConvInteger", DHI_FAMILY_CONVOLUTION, count_convolution,
     0, 1},
    {"QLinearConv", DHI_FAMILY_CONVOLUTION, count_convolution, 0, 3},
    {"CONV_2D", DHI_FAMILY_CONVOLUTION, count_filters_first, 0, 1},
    {"CONV_3D", DHI_FAMILY_CONVOLUTION, count_filters_last, 0, 1},
    {"DEPTHWISE_CONV_2D", DHI_FAMILY_DEPTHWISE, count_filters_last, 0, 1},
    {"conv_transpose1d conv_transpose2d conv_transpose3d ConvTranspose", DHI_FAMILY_TRANSPOSED,
     count_transposed, 0, 1},
    {"TRANSPOSE_CONV", DHI_FAMILY_TRANSPOSED, count_transposed_last, 2, 1},
    {"scaled_dot_product_attention _scaled_dot_product_flash_attention_for_cpu",
     DHI_FAMILY_ATTENTION, count_attention, 0, 1},
};

static const struct rule *rule_for(dhi_str op) {
    for (size_t i = 0; op.size && i < DHI_COUNT(rules); i++)
        for (dhi_str rest = dhi_str_of(rules[i].ops), name; dhi_str_split(&rest, ' ', &name);)
            if (dhi_str_equal(name, op))
                return &rules[i];
    return NULL;
}

static const dhm_value *input_at(const dhm_node *node, const dhi_node_work *work, size_t position) {
    return position < node->info.input_count ? work->inputs[position] : NULL;
}

void dhi_count_flops(const dhm_node *node, dhi_node_work *work) {
    const struct rule *rule = rule_for(node->op.name);
    work->flops = NAN;
    if (!rule)
        return;
    tensors op = {node, input_at(node, work, rule->input), input_at(node, work, rule->weight),
                  work->outputs[0], rule->family};
    double flops = 2 * rule->count(&op);
    work->flops = isfinite(flops) ? flops : NAN;
    work->family = op.family;
}
