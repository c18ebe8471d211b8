/* The tensors of an XNNPACK payload, as far as they bear on how its nodes run. They are read first,
 * and each node then looks its operands and results up by id. */
#ifndef DHI_EXECUTORCH_XNNPACK_PAYLOAD_VALUES_H
#define DHI_EXECUTORCH_XNNPACK_PAYLOAD_VALUES_H

#include "codec/flat.h"
#include "runtimes/executorch/xnnpack/step_types.h"

typedef struct dhi_xnn_value {
    uint32_t id;
    dhi_xnn_data data;
    dhi_flat_vector shape;
    uint32_t datatype;         /* as the schema numbers it */
    uint32_t constant;         /* the position of its data among the payload's, or 0 */
    uint32_t scheme;           /* of its quantization, as the schema numbers it, or 0 */
    dhi_flat_table parameters; /* of that scheme */
    uint32_t argument;         /* the position of an input or output among the call's */
    uint32_t in_flow;          /* 1 + the flow's value, once a step has written it */
    bool is_input, is_output, is_symmetric;
    bool is_quantized_on_entry; /* the first schema's stand-in for a convert node */
    const struct dhi_xnn_value *reshaped_from;
} dhi_xnn_value;

typedef struct dhi_xnn_values {
    dhi_xnn_value *items; /* by id; the caller frees them */
    size_t count;
} dhi_xnn_values;

/* `graph` is the root table. Failures stay in the cursor. */
dhi_xnn_values dhi_xnn_read_values(dhi_flat *flat, dhi_flat_table graph);

/* NULL where there is none. */
dhi_xnn_value *dhi_xnn_find_value(const dhi_xnn_values *values, uint32_t id);

bool dhi_xnn_is_scalar(dhi_flat *flat, const dhi_xnn_value *value);
bool dhi_xnn_same_shape(dhi_flat *flat, const dhi_xnn_value *a, const dhi_xnn_value *b);

#endif
