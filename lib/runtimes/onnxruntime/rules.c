#include "runtimes/onnxruntime/rules.h"

#include "base/error.h"

#define ACTIVATIONS "Relu Clip LeakyRelu Sigmoid HardSigmoid HardSwish Tanh"
#define INTO_WEIGHTS "BatchNormalization Mul Add " DHI_ORT_BY_CONSTANT " " DHI_ORT_REPEATS
#define BIAS "Add " DHI_ORT_BY_CONSTANT
#define LOGGED_BIAS BIAS " " DHI_ORT_IF_LOGGED
#define VARIANCE "Div Sqrt Add ReduceMean Pow Cast"

static const dhi_ort_rule rules[] = {
    {"Conv NhwcConv", "Conv", {INTO_WEIGHTS}, "Pad"},
    {"FusedConv NhwcFusedConv", "Conv", {INTO_WEIGHTS, "Add Sum", ACTIVATIONS, "Clip"}, "Pad"},
    {"QLinearConv", "Conv", {"Relu Clip"}, ""},
    {"MaxPool", "MaxPool", {0}, "Pad"},
    {"AveragePool", "AveragePool", {0}, "Pad"},
    {"Gemm", "MatMul", {"Add BatchNormalization"}, ""},
    {"FusedGemm",
     "MatMul",
     {"Add BatchNormalization", ACTIVATIONS " Elu Selu Softplus Softsign ThresholdedRelu"},
     ""},
    {"FusedGemm", "Gemm", {ACTIVATIONS " Elu Selu Softplus Softsign ThresholdedRelu"}, ""},
    {"QGemm", "Gemm", {"Relu Clip"}, ""},
    {"QLinearAdd", "Add", {"Relu Clip"}, ""},
    {"MatMulNBits", "MatMulNBits MatMul", {LOGGED_BIAS}, ""},
    {"DynamicQuantizeMatMul MatMulIntegerToFloat",
     "MatMulInteger",
     {"Cast", "Mul", LOGGED_BIAS},
     "Mul DynamicQuantizeLinear"},
    {"Gelu", "Erf", {"Add", "Mul", "Mul " DHI_ORT_BY_CONSTANT}, "Div Mul"},
    {"BiasGelu", "Erf", {"Add", "Mul", "Mul " DHI_ORT_BY_CONSTANT}, "Div Mul Add"},
    {"FastGelu", "Tanh", {"Add", "Mul", "Mul"}, "Mul Add Pow"},
    {"BiasGelu FastGelu", "Gelu", {0}, "Add"},
    {"QuickGelu", "Mul", {0}, "Sigmoid Mul"},
    {"QuickGelu", "Sigmoid", {"Mul"}, "Mul"},
    {"LayerNormalization SkipLayerNormalization", "Mul", {BIAS}, VARIANCE " Sub"},
    {"LayerNormalization SkipLayerNormalization",
     "Sqrt",
     {"Div", "Cast", "Mul", BIAS},
     VARIANCE " Sub"},
    {"SimplifiedLayerNormalization", "Mul", {0}, VARIANCE " Mul Reciprocal"},
    {"SimplifiedLayerNormalization", "Sqrt", {"Div Reciprocal", "Mul", "Cast", "Mul"}, VARIANCE},
    {"SkipLayerNormalization", "LayerNormalization", {0}, "Add"},
    {"EmbedLayerNormalization", "LayerNormalization", {0}, "Add Gather"},
    {"EmbedLayerNormalization", "Sqrt", {"Div", "Mul", BIAS}, VARIANCE " Sub Gather"},
    {"Attention",
     "Softmax",
     {"MatMul", "Transpose", "Reshape"},
     "Add Div Mul MatMul Transpose Reshape"},
    {"BiasSoftmax", "Softmax", {0}, "Add"},
    /* A function that has no kernel is run as its body. */
    {"HardSigmoid", "HardSwish", {0}, ""},
    /* A blocked batch normalisation or scaling is a convolution of each channel. */
    {"Conv", "BatchNormalization Mul", {0}, ""},
    {"Split", "Gather Slice", {0}, ""},
    {"Reshape", "Squeeze Unsqueeze Flatten Transpose", {0}, ""},
};

const char *const dhi_ort_families[] = {
    "Conv FusedConv NhwcConv NhwcFusedConv QLinearConv",
    "MatMul Gemm FusedGemm FusedMatMul QGemm QLinearMatMul MatMulNBits",
    "MatMulInteger DynamicQuantizeMatMul MatMulIntegerToFloat",
    "Erf Tanh Gelu BiasGelu FastGelu",
    "Sigmoid QuickGelu",
    "HardSigmoid HardSwish",
    ("Sqrt LayerNormalization SimplifiedLayerNormalization SkipLayerNormalization "
     "EmbedLayerNormalization"),
    "Softmax Attention BiasSoftmax",
    NULL,
};

bool dhi_ort_among(const char *word, const char *list) {
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)) != NULL; at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

bool dhi_ort_only_moves(const char *op) {
    return dhi_ort_among(op, "Identity Dropout Cast CastLike QuantizeLinear DequantizeLinear "
                             "Reshape Flatten Squeeze Unsqueeze Transpose Expand Slice Pad");
}

const dhi_ort_rule *dhi_ort_rule_for(const char *type, const char *op) {
    for (size_t i = 0; i < DHI_COUNT(rules); i++)
        if (dhi_ort_among(type, rules[i].types) && dhi_ort_among(op, rules[i].anchors))
            return &rules[i];
    return NULL;
}

bool dhi_ort_may_run(const char *type, const char *op) {
    static const char *const prefixes[] = {"QLinear", "Nhwc", "Fused", "Q"};
    dhi_str plain = dhi_str_of(type);
    for (size_t i = 0; i < DHI_COUNT(prefixes) && !dhi_str_is(plain, op); i++)
        dhi_str_strip_prefix(&plain, prefixes[i]);
    return !type[0] || dhi_str_is(plain, op) || dhi_ort_rule_for(type, op);
}

const char *dhi_ort_family(const char *type) {
    const char *const *family = dhi_ort_families;
    while (*family && !dhi_ort_among(type, *family))
        family++;
    return *family;
}
