/* A name reads "<operator> (<layout>, <data types>) <microkernel>". The tables follow XNNPACK's
 * source from August 2024 to August 2026. Names that no payload node leads to, such as "Sum" or
 * "RoPE", are left out on purpose: one could only come of a newer rewrite, so it is unknown. */
#include "runtimes/executorch/xnnpack/event_names.h"

#include "base/error.h"

static const struct {
    const char *name;
    dhi_xnn_types types;
} operators[] = {
    {"Abs", DHI_XNN(ABS)},
    {"Add", DHI_XNN(ADD)},
    {"ApproxGELU", DHI_XNN(APPROX_GELU)},
    {"ArgMax Pooling", DHI_XNN(ARGMAX_POOL)},
    {"Average Pooling", DHI_XNN(AVERAGE_POOL)},
    {"Batch Matrix Multiply", DHI_XNN(BATCH_MATMUL)},
    {"Binary Elementwise", DHI_XNN_BINARIES},
    {"Ceiling", DHI_XNN(CEILING)},
    {"Clamp", DHI_XNN(CLAMP)},
    {"Constant Pad", DHI_XNN(PAD)},
    {"Convert", DHI_XNN(CONVERT)},
    {"Convolution", DHI_XNN_CONVS},
    {"Copy", DHI_XNN(COPY) | DHI_XNN(RESHAPE) | DHI_XNN_CONCATENATES},
    {"Cosine", DHI_XNN(COS)},
    {"Deconvolution", DHI_XNN(TRANSPOSED_CONV)},
    {"Divide", DHI_XNN(DIVIDE)},
    {"Dynamic Fully Connected", DHI_XNN(FULLY_CONNECTED)},
    {"ELU", DHI_XNN(ELU)},
    {"Exp", DHI_XNN(EXP)},
    {"Floor", DHI_XNN(FLOOR)},
    {"Fully Connected", DHI_XNN(FULLY_CONNECTED)},
    {"GELU", DHI_XNN(GELU)},
    {"Global Average Pooling", DHI_XNN(MEAN)},
    {"HardSwish", DHI_XNN(HARDSWISH)},
    {"Invalid Unary Op", DHI_XNN(LOOKUP)},
    {"Leaky ReLU", DHI_XNN(LEAKY_RELU)},
    {"LeakyReLU", DHI_XNN(LEAKY_RELU)},
    {"Log", DHI_XNN(LOG)},
    {"Max Pooling", DHI_XNN(MAX_POOL)},
    {"Maximum", DHI_XNN(MAXIMUM)},
    {"Mean", DHI_XNN(MEAN)},
    {"Mean Squared", DHI_XNN(MEAN_SQUARED)},
    {"Minimum", DHI_XNN(MINIMUM)},
    {"Multiply", DHI_XNN(MULTIPLY)},
    {"Negate", DHI_XNN(NEGATE)},
    {"PReLU", DHI_XNN(PRELU)},
    {"Pack LH", DHI_XNN(PACK)},
    {"Reciprocal Square Root", DHI_XNN(RSQRT)},
    {"Resize Bilinear", DHI_XNN(RESIZE)},
    {"Scaled Dot-Product Attention", DHI_XNN(ATTENTION)},
    {"Sigmoid", DHI_XNN(SIGMOID)},
    {"Sine", DHI_XNN(SIN)},
    {"Slice", DHI_XNN(SLICE)},
    {"Softmax", DHI_XNN(SOFTMAX)},
    {"Square", DHI_XNN(SQUARE)},
    {"Square Root", DHI_XNN(SQRT)},
    {"Static Reshape", DHI_XNN(RESHAPE)},
    {"Subtract", DHI_XNN(SUBTRACT)},
    {"TanH", DHI_XNN(TANH)},
    {"Tanh", DHI_XNN(TANH)},
    {"Transpose", DHI_XNN(TRANSPOSE)},
    {"Unary Elementwise", DHI_XNN_UNARIES},
};

#define DATA(name) (1U << DHI_XNN_##name)
#define ANY_DATA (~0U)

static const struct {
    const char *word;
    unsigned data;
} data_words[] = {
    {"F32", DATA(F32)},   {"PF32", DATA(F32)},
    {"X32", DATA(F32)},   {"F16", DATA(F16)},
    {"PF16", DATA(F16)},  {"X16", DATA(F16) | DATA(BF16)},
    {"BF16", DATA(BF16)}, {"QS8", DATA(Q8)},
    {"QU8", DATA(Q8)},    {"QC8", DATA(Q8)},
    {"PQS8", DATA(Q8)},   {"S8", DATA(Q8)},
    {"U8", DATA(Q8)},     {"X8", DATA(Q8) | DATA(QD8)},
    {"QD8", DATA(QD8)},   {"QDU8", DATA(QD8)},
    {"QP8", DATA(QD8)},
};

static dhi_xnn_types types_named(dhi_str name) {
    for (size_t i = 0; i < DHI_COUNT(operators); i++)
        if (dhi_str_is(name, operators[i].name))
            return operators[i].types;
    return 0;
}

/* Takes words off the list up to the next data type. The layout is among those passed over. */
static unsigned next_data(dhi_str *list) {
    dhi_str word;
    while (dhi_str_split(list, ',', &word))
        for (size_t i = 0; i < DHI_COUNT(data_words); i++)
            if (dhi_str_is(dhi_str_trim(word), data_words[i].word))
                return data_words[i].data | DATA(OTHER_DATA);
    return ANY_DATA;
}

dhi_str dhi_xnn_operator_of(const char *event_name) {
    dhi_str name = dhi_str_of(event_name);
    return dhi_str_first(name, dhi_str_find_last(name, " #"));
}

dhi_xnn_name dhi_xnn_parse_name(dhi_str operator_name) {
    size_t opening = dhi_str_find(operator_name, " (");
    dhi_str list = dhi_str_from(dhi_str_from(operator_name, opening), 2);
    list = dhi_str_first(list, dhi_str_find(list, ")"));
    dhi_xnn_name name = {types_named(dhi_str_first(operator_name, opening)), ANY_DATA, ANY_DATA};
    if (name.types == DHI_XNN(CONVERT) && dhi_str_ends(list, "QS8, QC8"))
        name.types = DHI_XNN(SPREAD_SCALE);
    name.takes = next_data(&list);
    /* Only in a convert is the next word the result's type. A dynamic one always has that word. */
    if (name.types & DHI_XNN(CONVERT)) {
        name.gives = next_data(&list);
        if (name.gives == ANY_DATA)
            name.gives &= ~DATA(QD8);
    }
    return name;
}
