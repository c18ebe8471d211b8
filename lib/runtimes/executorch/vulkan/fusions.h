/* The operators that Vulkan's passes make of several source ops, or under another name. Each step
 * is described here before it joins the flow, so that the matcher knows which source ops it may
 * hold: `conv_with_clamp`, for one, is a convolution with any batch norm and relu after it. */
#ifndef DHI_EXECUTORCH_VULKAN_FUSIONS_H
#define DHI_EXECUTORCH_VULKAN_FUSIONS_H

#include "import/flow/flow.h"

/* Sets the op's `stem`, `fusion` and `is_unfamiliar` by its name. */
void dhi_vulkan_describe_op(dhi_flow_op *op);

/* Whether the operator does the same work twice, on its first two operands, with a result for each.
 */
bool dhi_vulkan_is_paired(const char *name);

#endif
