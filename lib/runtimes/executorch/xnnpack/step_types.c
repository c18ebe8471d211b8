#include "runtimes/executorch/xnnpack/step_types.h"

#include "base/error.h"
#include "base/text.h"

/* The schema's names, less their "XNN". */
static const char *const type_names[DHI_XNN_PAYLOAD_TYPES] = {
    [DHI_XNN_UNKNOWN] = "Unknown",
    [DHI_XNN_ADD] = "Add",
    [DHI_XNN_FULLY_CONNECTED] = "FullyConnected",
    [DHI_XNN_SOFTMAX] = "Softmax",
    [DHI_XNN_SIGMOID] = "Sigmoid",
    [DHI_XNN_TRANSPOSE] = "StaticTranspose",
    [DHI_XNN_CLAMP] = "Clamp",
    [DHI_XNN_CONV] = "Conv2d",
    [DHI_XNN_DIVIDE] = "Div",
    [DHI_XNN_RESIZE] = "StaticResizeBilinear2D",
    [DHI_XNN_PAD] = "StaticConstantPad",
    [DHI_XNN_AVERAGE_POOL] = "AvgPooling2d",
    [DHI_XNN_MINIMUM] = "Minimum",
    [DHI_XNN_DEPTHWISE_CONV] = "DepthwiseConv2d",
    [DHI_XNN_MAX_POOL] = "MaxPooling2d",
    [DHI_XNN_MULTIPLY] = "Multiply",
    [DHI_XNN_SUBTRACT] = "Subtract",
    [DHI_XNN_FLOOR] = "Floor",
    [DHI_XNN_CONVERT] = "Convert",
    [DHI_XNN_MEAN] = "GlobalAvgPooling2d",
    [DHI_XNN_RESHAPE] = "StaticReshape",
    [DHI_XNN_ARGMAX_POOL] = "ArgMaxPooling2d",
    [DHI_XNN_SQRT] = "SquareRoot",
    [DHI_XNN_CEILING] = "Ceiling",
    [DHI_XNN_HARDSWISH] = "Hardswish",
    [DHI_XNN_LEAKY_RELU] = "LeakyReLU",
    [DHI_XNN_MAXIMUM] = "Maximum",
    [DHI_XNN_NEGATE] = "Negate",
    [DHI_XNN_SQUARE] = "Square",
    [DHI_XNN_ELU] = "ELU",
    [DHI_XNN_ABS] = "Abs",
    [DHI_XNN_PRELU] = "PReLU",
    [DHI_XNN_CONCATENATE2] = "Concatenate2",
    [DHI_XNN_CONCATENATE3] = "Concatenate3",
    [DHI_XNN_CONCATENATE4] = "Concatenate4",
    [DHI_XNN_SLICE] = "StaticSlice",
    [DHI_XNN_ATTENTION] = "ScaledDotProductAttention",
    [DHI_XNN_BATCH_MATMUL] = "BatchMatrixMultiply",
    [DHI_XNN_CONCATENATE5] = "Concatenate5",
    [DHI_XNN_TRANSPOSED_CONV] = "ConvTranspose2d",
    [DHI_XNN_RSQRT] = "ReciprocalSquareRoot",
    [DHI_XNN_LOG] = "Log",
    [DHI_XNN_GELU] = "Gelu",
    [DHI_XNN_TANH] = "Tanh",
    [DHI_XNN_EXP] = "Exp",
    [DHI_XNN_SIN] = "Sin",
    [DHI_XNN_COPY] = "Copy",
    [DHI_XNN_COS] = "Cos",
    [DHI_XNN_APPROX_GELU] = "ApproxGelu",
};

/* By dhi_xnn_data. What a step gives is spelled only where it differs from what it takes. */
static const char *const takes_words[] = {"other", "f32", "f16", "bf16", "q8", "qd8"};
static const char *const gives_words[] = {"to-other", "to-f32", "to-f16",
                                          "to-bf16",  "to-q8",  "to-qd8"};

static const char *const flag_words[DHI_XNN_FLAG_COUNT] = {
    "range",   "output",     "scalar",     "pointwise", "swap",     "to-nhwc",
    "to-nchw", "same-shape", "open-shape", "symmetric", "zero-pad",
};

/* The word's position, or `count`. */
static size_t position_of(const char *word, const char *const *words, size_t count) {
    size_t at = 0;
    while (at < count && !dhi_same(word, words[at]))
        at++;
    return at;
}

const char *dhi_xnn_type_name(dhi_xnn_type type) {
    return type_names[type < DHI_XNN_PAYLOAD_TYPES ? type : DHI_XNN_UNKNOWN];
}

dhi_xnn_type dhi_xnn_type_named(const char *name) {
    size_t at = position_of(name, type_names, DHI_COUNT(type_names));
    return at < DHI_COUNT(type_names) ? (dhi_xnn_type)at : DHI_XNN_UNKNOWN;
}

size_t dhi_xnn_spell_traits(dhi_xnn_traits traits, const char *words[DHI_XNN_MAX_TRAITS]) {
    size_t count = 0;
    if (traits.takes != DHI_XNN_OTHER_DATA)
        words[count++] = takes_words[traits.takes];
    if (traits.gives != traits.takes)
        words[count++] = gives_words[traits.gives];
    for (unsigned flag = 0; flag < DHI_XNN_FLAG_COUNT; flag++)
        if (traits.flags & 1U << flag)
            words[count++] = flag_words[flag];
    return count;
}

dhi_xnn_traits dhi_xnn_parse_traits(const char *const *words, size_t count) {
    dhi_xnn_traits traits = {0};
    bool converts = false;
    for (size_t i = 0; i < count; i++) {
        size_t takes = position_of(words[i], takes_words, DHI_COUNT(takes_words));
        size_t gives = position_of(words[i], gives_words, DHI_COUNT(gives_words));
        size_t flag = position_of(words[i], flag_words, DHI_COUNT(flag_words));
        if (takes < DHI_COUNT(takes_words))
            traits.takes = (dhi_xnn_data)takes;
        if (gives < DHI_COUNT(gives_words)) {
            traits.gives = (dhi_xnn_data)gives;
            converts = true;
        }
        if (flag < DHI_COUNT(flag_words))
            traits.flags |= 1U << flag;
    }
    if (!converts)
        traits.gives = traits.takes;
    return traits;
}
