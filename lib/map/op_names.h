/* What the name of an op or a kernel says about it.
 *
 * A graph calls an op "aten.add.Tensor" or "Add", and a program calls its kernel "aten::add.out".
 * These functions bring such spellings together, and know the few families of ops that do no work
 * of the model's own. The slices that they return point into their arguments. */
#ifndef DHI_OP_NAMES_H
#define DHI_OP_NAMES_H

#include "map/index.h"

/* "add" for each of "aten.add.Tensor" and "aten::add.out". */
dhi_str dhi_node_op_name(const char *op);

/* "add" for each of "aten::add.out" and "add.out". */
dhi_str dhi_kernel_name(const char *kernel);

/* The name less what lowering adds to it: "view" for "view_copy" and for "et_view". */
dhi_str dhi_op_stem(dhi_str name);

static inline dhi_str dhi_kernel_stem(const char *kernel) {
    return dhi_op_stem(dhi_kernel_name(kernel));
}

/* Whether the kernel is the node's op, as lowering respells it. */
bool dhi_kernel_is_node(const char *kernel, const dhm_node *node);

/* Whether any of the nodes with these handles is the op, as written or as lowered. */
bool dhi_handles_hold_op(const dhi_index *index, const dhm_handle *handles, size_t count,
                         const char *op);

/* Whether the op only quantizes or dequantizes a value for the op beside it. */
bool dhi_is_quantization(dhi_str name);

/* Whether the op is a matrix product, a convolution, an attention or a recurrent layer, in any
 * framework's spelling, quantized or not. Such an op does most of a fused kernel's work. */
bool dhi_is_heavy(dhi_str name);

/* What these functions say of a graph's op, which may be NULL. Each node keeps the answer. */
dhi_op_traits dhi_traits_of(const char *op);

bool dhi_node_is_batch_norm(const dhm_node *node);

/* Quantize nodes and size arithmetic ride along with the ops that do the model's work. */
bool dhi_node_rides_along(const dhm_node *node);

/* Whether `part`, which is in lower case, is in the name in either case. */
bool dhi_name_mentions(dhi_str name, const char *part);

/* Whether the kernel is built into its runtime, which keeps such in a namespace that ends in
 * "_prim". */
bool dhi_kernel_is_primitive(const char *kernel);

/* Whether the exporter added it to compute a size or to assert something of one. */
bool dhi_node_is_bookkeeping(const dhm_node *node);
bool dhi_kernel_is_bookkeeping(const char *kernel);

#endif
