#include "runtimes/litert/step_rules.h"

#include "base/error.h"

/* An operator that ExecuTorch's payloads lack takes the type of one that XNNPACK treats alike. */
static const struct {
    const char *op;
    dhi_xnn_type type;
} rules[] = {
    {"ABS", DHI_XNN_ABS},
    {"ADD", DHI_XNN_ADD},
    {"ASSIGN_VARIABLE", DHI_XNN_COPY},
    {"AVERAGE_POOL_2D", DHI_XNN_AVERAGE_POOL},
    {"BATCH_MATMUL", DHI_XNN_BATCH_MATMUL},
    {"CEIL", DHI_XNN_CEILING},
    {"CONCATENATION", DHI_XNN_CONCATENATE2},
    {"CONV_2D", DHI_XNN_CONV},
    {"COS", DHI_XNN_COS},
    {"Convolution2DTransposeBias", DHI_XNN_TRANSPOSED_CONV},
    {"DEPTHWISE_CONV_2D", DHI_XNN_DEPTHWISE_CONV},
    {"DEPTH_TO_SPACE", DHI_XNN_TRANSPOSE},
    {"DEQUANTIZE", DHI_XNN_CONVERT},
    {"DIV", DHI_XNN_DIVIDE},
    {"ELU", DHI_XNN_ELU},
    {"EXP", DHI_XNN_EXP},
    {"EXPAND_DIMS", DHI_XNN_RESHAPE},
    {"FLOOR", DHI_XNN_FLOOR},
    {"FULLY_CONNECTED", DHI_XNN_FULLY_CONNECTED},
    {"GELU", DHI_XNN_GELU},
    {"HARD_SWISH", DHI_XNN_HARDSWISH},
    {"LEAKY_RELU", DHI_XNN_LEAKY_RELU},
    {"LOG", DHI_XNN_LOG},
    {"LOGISTIC", DHI_XNN_SIGMOID},
    {"MAXIMUM", DHI_XNN_MAXIMUM},
    {"MAX_POOL_2D", DHI_XNN_MAX_POOL},
    {"MEAN", DHI_XNN_MEAN},
    {"MINIMUM", DHI_XNN_MINIMUM},
    {"MUL", DHI_XNN_MULTIPLY},
    {"MaxPoolingWithArgmax2D", DHI_XNN_ARGMAX_POOL},
    {"NEG", DHI_XNN_NEGATE},
    {"PAD", DHI_XNN_PAD},
    {"PRELU", DHI_XNN_PRELU},
    {"QUANTIZE", DHI_XNN_CONVERT},
    {"READ_VARIABLE", DHI_XNN_COPY},
    {"REDUCE_MAX", DHI_XNN_MEAN},
    {"REDUCE_MIN", DHI_XNN_MEAN},
    {"RELU", DHI_XNN_CLAMP},
    {"RELU6", DHI_XNN_CLAMP},
    {"RELU_0_TO_1", DHI_XNN_CLAMP},
    {"RELU_N1_TO_1", DHI_XNN_CLAMP},
    {"RESHAPE", DHI_XNN_RESHAPE},
    {"RESIZE_BILINEAR", DHI_XNN_RESIZE},
    {"ROUND", DHI_XNN_FLOOR},
    {"RSQRT", DHI_XNN_RSQRT},
    {"SIN", DHI_XNN_SIN},
    {"SLICE", DHI_XNN_SLICE},
    {"SOFTMAX", DHI_XNN_SOFTMAX},
    {"SPACE_TO_DEPTH", DHI_XNN_TRANSPOSE},
    {"SPLIT", DHI_XNN_CONCATENATE2},
    {"SQRT", DHI_XNN_SQRT},
    {"SQUARE", DHI_XNN_SQUARE},
    {"SQUARED_DIFFERENCE", DHI_XNN_SUBTRACT},
    {"STRIDED_SLICE", DHI_XNN_SLICE},
    {"SUB", DHI_XNN_SUBTRACT},
    {"SUM", DHI_XNN_MEAN},
    {"TANH", DHI_XNN_TANH},
    {"TRANSPOSE", DHI_XNN_TRANSPOSE},
    {"TRANSPOSE_CONV", DHI_XNN_TRANSPOSED_CONV},
};

/* The events of those operators. XNNPACK misspells the first. */
static const struct {
    const char *name;
    dhi_xnn_type type;
} borrowed_types[] = {
    {"Bankders Rounding (", DHI_XNN_FLOOR},
    {"Bankers Rounding (", DHI_XNN_FLOOR},
    {"Depth To Space (", DHI_XNN_TRANSPOSE},
    {"Reduce Max (", DHI_XNN_MEAN},
    {"Reduce Min (", DHI_XNN_MEAN},
    {"Space To Depth (", DHI_XNN_TRANSPOSE},
    {"Squared Difference (", DHI_XNN_SUBTRACT},
    {"Static Expand Dims (", DHI_XNN_RESHAPE},
    {"Sum (", DHI_XNN_MEAN},
    {"Sum Squared (", DHI_XNN_MEAN_SQUARED},
};

dhi_xnn_name dhi_litert_parse_name(const char *event_name) {
    dhi_xnn_name name = dhi_xnn_parse_name(dhi_str_of(event_name));
    for (size_t i = 0; !name.types && i < DHI_COUNT(borrowed_types); i++)
        if (dhi_str_starts(dhi_str_of(event_name), borrowed_types[i].name))
            name.types = DHI_XNN_SET(borrowed_types[i].type);
    return name;
}

dhi_xnn_type dhi_litert_step_type(const char *op) {
    for (size_t i = 0; i < DHI_COUNT(rules); i++)
        if (dhi_same(op, rules[i].op))
            return rules[i].type;
    return DHI_XNN_UNKNOWN;
}
