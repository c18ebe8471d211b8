/* Where a node of an exported graph came from, as torch.export spells it in the node's metadata.
 * The slices that these functions return point into their arguments. */
#ifndef DHI_EXECUTORCH_PROVENANCE_H
#define DHI_EXECUTORCH_PROVENANCE_H

#include "base/text.h"

/* The path of the innermost module in `nn_module_stack`. No data where it names none. */
dhi_str dhi_innermost_module(dhi_str stack);

/* A node's `from_node` is JSON within a JSON string, and most of a record's bytes. So it is read as
 * the record spells it, with this for each quote. */
#define DHI_HISTORY_QUOTE "\\\""

/* The op of the exported program that a node descends from, with no overload. `history` is its
 * undecoded `from_node` and `op` its own op. `graph_id` names the exported program's graph, and has
 * no data where the record does not say. No data where the node has no history. */
dhi_str dhi_source_op(dhi_str history, dhi_str op, dhi_str graph_id);

#endif
