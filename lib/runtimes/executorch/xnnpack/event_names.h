/* Reads what the name of an XNNPACK event says about its operator. "Convolution (NHWC, F32) IGEMM
 * #1", for one, is a plain or depthwise convolution that takes 32-bit floats. The aligner uses this
 * to tell which steps an event may be. The sets of types that the other files share are here too.
 */
#ifndef DHI_EXECUTORCH_XNNPACK_EVENT_NAMES_H
#define DHI_EXECUTORCH_XNNPACK_EVENT_NAMES_H

#include "base/text.h"
#include "runtimes/executorch/xnnpack/step_types.h"

#define DHI_XNN_UNARIES                                                                            \
    (DHI_XNN(ABS) | DHI_XNN(APPROX_GELU) | DHI_XNN(CEILING) | DHI_XNN(CLAMP) | DHI_XNN(CONVERT) |  \
     DHI_XNN(COS) | DHI_XNN(ELU) | DHI_XNN(EXP) | DHI_XNN(FLOOR) | DHI_XNN(GELU) |                 \
     DHI_XNN(HARDSWISH) | DHI_XNN(LEAKY_RELU) | DHI_XNN(LOG) | DHI_XNN(NEGATE) | DHI_XNN(RSQRT) |  \
     DHI_XNN(SIGMOID) | DHI_XNN(SIN) | DHI_XNN(SQRT) | DHI_XNN(SQUARE) | DHI_XNN(TANH))
#define DHI_XNN_ARITHMETIC (DHI_XNN(ADD) | DHI_XNN(SUBTRACT) | DHI_XNN(MULTIPLY) | DHI_XNN(DIVIDE))
#define DHI_XNN_BINARIES (DHI_XNN_ARITHMETIC | DHI_XNN(MINIMUM) | DHI_XNN(MAXIMUM) | DHI_XNN(PRELU))
#define DHI_XNN_CONVS (DHI_XNN(CONV) | DHI_XNN(DEPTHWISE_CONV))
#define DHI_XNN_PRODUCTS (DHI_XNN(FULLY_CONNECTED) | DHI_XNN(BATCH_MATMUL))
#define DHI_XNN_CONCATENATES                                                                       \
    (DHI_XNN(CONCATENATE2) | DHI_XNN(CONCATENATE3) | DHI_XNN(CONCATENATE4) | DHI_XNN(CONCATENATE5))
/* They change how data is held, and compute nothing. */
#define DHI_XNN_MOVES (DHI_XNN(TRANSPOSE) | DHI_XNN(RESHAPE) | DHI_XNN(COPY) | DHI_XNN(CONVERT))

typedef struct dhi_xnn_name {
    dhi_xnn_types types;   /* that run under this name; none where the name is unknown */
    unsigned takes, gives; /* a bit for each dhi_xnn_data that the name allows */
} dhi_xnn_name;

/* The name less its "#<n>", which only counts events of that name. */
dhi_str dhi_xnn_operator_of(const char *event_name);

dhi_xnn_name dhi_xnn_parse_name(dhi_str operator_name);

#endif
