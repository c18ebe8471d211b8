/* TVM keeps no trace of source operators but the names of its fused functions. The importer and
 * the backend both read the operators back out of those names, so that reports can group by
 * them. */
#ifndef DHI_TVM_FUNCTION_NAMES_H
#define DHI_TVM_FUNCTION_NAMES_H

#include "base/arena.h"

/* The operators in a name: "nn.dense + nn.relu" for "tvmgen_default_fused_nn_dense_nn_relu_1". A
 * name that TVM cut short ends in " + ...". NULL when out of memory. */
const char *dhi_tvm_ops(dhi_arena *arena, const char *function);

#endif
