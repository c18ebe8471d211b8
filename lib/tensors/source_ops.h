/* Names the values of a lowered graph by the source ops whose results they are.
 *
 * The nodes that share a handle are one source op, and its results are the values that leave it.
 * Quantize and dequantize nodes are no ops: what they make is another form of what they read. A
 * result's key is "module:op:ordinal:output", which survives quantization as a handle does not. */
#ifndef DHI_TENSORS_SOURCE_OPS_H
#define DHI_TENSORS_SOURCE_OPS_H

#include "tensors/side.h"

typedef struct dhi_reader_link {
    struct dhi_lowered_node *node;
    struct dhi_reader_link *next;
} dhi_reader_link;

typedef struct dhi_lowered_value {
    size_t number;
    const dhm_value *described;           /* may be NULL */
    const dhi_quantization *quantization; /* for the integers of a static quantization */
    struct dhi_lowered_value *origin;     /* itself, or the value of which it is another form */
    bool is_quantized;                    /* its integers mean nothing without their scale */
    /* The rest is kept on the origin, and holds for all its forms. */
    struct dhi_lowered_node *maker;              /* NULL for an input or a weight */
    dhi_reader_link *readers;                    /* without the nodes that only quantize */
    const struct dhi_lowered_value *static_form; /* what a static quantize node makes of it */
    bool has_several_scales;
    bool is_returned;
    size_t result; /* or DHI_NO_RESULT */
} dhi_lowered_value;

typedef struct dhi_lowered_node {
    const dhm_node *node;
    size_t position;
    struct dhi_source_group *group; /* NULL where it only quantizes or computes a size */
    dhi_lowered_value **inputs, **outputs;
    size_t input_count, output_count;
    struct dhi_lowered_node *next_with_handle;
} dhi_lowered_node;

typedef struct dhi_source_ops {
    const dhm_method *method;
    dhi_results *results;
    dhi_lowered_node *nodes; /* of the top graph */
    size_t node_count, value_count;
    dhi_table values, first_with_handle;
    dhi_arena arena;
} dhi_source_ops;

/* Adds the method to the side, with every result and no tensors. Free `ops` even after a failure.
 */
dhm_status dhi_source_ops_build(dhi_source_ops *ops, dhm_tensors *side, const dhm_method *method,
                                dhm_error *error);
void dhi_source_ops_free(dhi_source_ops *ops);

/* The first node that has the handle, or NULL. */
dhi_lowered_node *dhi_source_ops_with_handle(const dhi_source_ops *ops, dhm_handle handle);

/* How many nodes the source op of this one has, which must be of a group. */
size_t dhi_source_op_size(const dhi_lowered_node *node);

/* The value that the method returns in that place, or NULL. */
dhi_lowered_value *dhi_source_ops_returned(const dhi_source_ops *ops, size_t position);

/* Whether the tensor can be the value, which may be NULL. */
static inline bool dhi_value_fits(const dhi_lowered_value *value, const dhi_tensor *tensor) {
    return value && dhi_tensor_fits(tensor, value->described);
}

/* Gives the tensor to the result of which the value is a form, if there is one. Integers whose
 * scale is not known are passed over. */
dhm_status dhi_value_observe(dhm_tensors *side, dhi_results *results,
                             const dhi_lowered_value *value, size_t run, dhi_tensor tensor,
                             dhm_error *error);

#endif
