/* Finds an operator's module in the name of the tensor that it writes.
 *
 * The converters name a tensor after each op that they fused into its operator, with semicolons
 * between them. TensorFlow gives an op's scopes and then its name, as "net/stem/Conv2D".
 * litert-torch gives a class and an attribute for each module, as
 * "model.Net/torch.nn.modules.conv.Conv2d_stem;", and may add a counter.
 *
 * Some of those names are only of a neighbour, or of a layer that has the same weights. So the
 * module is the deepest that they all share, unless one alone is the operator's own kind of layer.
 */
#ifndef DHI_LITERT_MODULES_H
#define DHI_LITERT_MODULES_H

#include "base/arena.h"

bool dhi_litert_has_torch_paths(dhi_str tensor);

/* "" where the name says nothing, as a graph's output does. NULL when out of memory. */
const char *dhi_litert_module(dhi_arena *arena, dhi_str tensor, const char *op);

#endif
