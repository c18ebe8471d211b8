/* The types and traits of XNNPACK's steps. A map stores them as words, such as "Conv2d" with "f32"
 * and "range", so that a sidecar can hold them. payload.c spells them, and graph.c parses them. */
#ifndef DHI_EXECUTORCH_XNNPACK_STEP_TYPES_H
#define DHI_EXECUTORCH_XNNPACK_STEP_TYPES_H

#include <stddef.h>
#include <stdint.h>

#define DHI_XNN_BACKEND "XnnpackBackend"

typedef enum dhi_xnn_type {
    DHI_XNN_UNKNOWN,
    /* The payload's node types, numbered as in its schema. */
    DHI_XNN_ADD,
    DHI_XNN_FULLY_CONNECTED,
    DHI_XNN_SOFTMAX,
    DHI_XNN_SIGMOID,
    DHI_XNN_TRANSPOSE,
    DHI_XNN_CLAMP,
    DHI_XNN_CONV,
    DHI_XNN_DIVIDE,
    DHI_XNN_RESIZE,
    DHI_XNN_PAD,
    DHI_XNN_AVERAGE_POOL,
    DHI_XNN_MINIMUM,
    DHI_XNN_DEPTHWISE_CONV,
    DHI_XNN_MAX_POOL,
    DHI_XNN_MULTIPLY,
    DHI_XNN_SUBTRACT,
    DHI_XNN_FLOOR,
    DHI_XNN_CONVERT,
    DHI_XNN_MEAN,
    DHI_XNN_RESHAPE,
    DHI_XNN_ARGMAX_POOL,
    DHI_XNN_SQRT,
    DHI_XNN_CEILING,
    DHI_XNN_HARDSWISH,
    DHI_XNN_LEAKY_RELU,
    DHI_XNN_MAXIMUM,
    DHI_XNN_NEGATE,
    DHI_XNN_SQUARE,
    DHI_XNN_ELU,
    DHI_XNN_ABS,
    DHI_XNN_PRELU,
    DHI_XNN_CONCATENATE2,
    DHI_XNN_CONCATENATE3,
    DHI_XNN_CONCATENATE4,
    DHI_XNN_SLICE,
    DHI_XNN_ATTENTION,
    DHI_XNN_BATCH_MATMUL,
    DHI_XNN_CONCATENATE5,
    DHI_XNN_TRANSPOSED_CONV,
    DHI_XNN_RSQRT,
    DHI_XNN_LOG,
    DHI_XNN_GELU,
    DHI_XNN_TANH,
    DHI_XNN_EXP,
    DHI_XNN_SIN,
    DHI_XNN_COPY,
    DHI_XNN_COS,
    DHI_XNN_APPROX_GELU,
    DHI_XNN_PAYLOAD_TYPES,
    /* Operators that only loading makes. */
    DHI_XNN_LOOKUP = DHI_XNN_PAYLOAD_TYPES,
    DHI_XNN_MEAN_SQUARED,
    DHI_XNN_PACK,
    DHI_XNN_SPREAD_SCALE /* one quantization scale repeated for each channel */
} dhi_xnn_type;

/* A set of types. */
typedef uint64_t dhi_xnn_types;
#define DHI_XNN_SET(type) ((dhi_xnn_types)1 << (type))
#define DHI_XNN(name) DHI_XNN_SET(DHI_XNN_##name)

typedef enum dhi_xnn_data {
    DHI_XNN_OTHER_DATA,
    DHI_XNN_F32,
    DHI_XNN_F16,
    DHI_XNN_BF16,
    DHI_XNN_Q8, /* eight bits, with a fixed scale */
    DHI_XNN_QD8 /* eight bits, scaled at run time */
} dhi_xnn_data;

enum {
    DHI_XNN_HAS_RANGE = 1 << 0,       /* clamps its result */
    DHI_XNN_IS_OUTPUT = 1 << 1,       /* its result leaves the partition */
    DHI_XNN_HAS_SCALAR = 1 << 2,      /* an operand is one constant number */
    DHI_XNN_IS_POINTWISE = 1 << 3,    /* a convolution that is a matrix product */
    DHI_XNN_SWAPS_LAST = 1 << 4,      /* a transpose of the last two dimensions alone */
    DHI_XNN_TO_NHWC = 1 << 5,         /* a transpose that puts channels last */
    DHI_XNN_TO_NCHW = 1 << 6,         /* a transpose that puts channels first */
    DHI_XNN_KEEPS_SHAPE = 1 << 7,     /* a reshape to a shape that the data has just had */
    DHI_XNN_HAS_OPEN_SHAPE = 1 << 8,  /* a reshape with a dimension left to run time */
    DHI_XNN_IS_SYMMETRIC = 1 << 9,    /* a convert from signed integers with zero point 0 */
    DHI_XNN_PADS_WITH_ZERO = 1 << 10, /* a pad with zeros, in height and width alone */
    DHI_XNN_FLAG_COUNT = 11
};

typedef struct dhi_xnn_traits {
    dhi_xnn_data takes, gives;
    unsigned flags;
} dhi_xnn_traits;

enum { DHI_XNN_MAX_TRAITS = DHI_XNN_FLAG_COUNT + 2, DHI_XNN_MAX_READS = 5 };

const char *dhi_xnn_type_name(dhi_xnn_type type);
dhi_xnn_type dhi_xnn_type_named(const char *name);

/* Returns how many words it stored. */
size_t dhi_xnn_spell_traits(dhi_xnn_traits traits, const char *words[DHI_XNN_MAX_TRAITS]);

/* Words that it does not know are ignored. */
dhi_xnn_traits dhi_xnn_parse_traits(const char *const *words, size_t count);

#endif
