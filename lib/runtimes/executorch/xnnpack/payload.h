/* Reads the payload of an XNNPACK delegate call, which lists the partition's operators in order.
 * pte.c calls this for each such call, and the map keeps the operators as the call's steps. */
#ifndef DHI_EXECUTORCH_XNNPACK_PAYLOAD_H
#define DHI_EXECUTORCH_XNNPACK_PAYLOAD_H

#include "import/flow/flow.h"
#include "runtimes/executorch/pte_contents.h"
#include "runtimes/executorch/xnnpack/payload_values.h"

/* A field position in the root table. */
enum { DHI_XNN_GRAPH_NODES = 1 };

/* Narrows the cursor to the graph. False where that is damaged, or of a format that we do not read.
 */
bool dhi_xnn_open(dhi_flat *payload);

/* Gives `call` the payload's nodes as its steps. The budget is shared by the program's payloads, so
 * leave what remains of it in `payload`. */
dhm_status dhi_read_xnnpack_payload(dhi_flat *payload, dhm_map *map, dhm_instruction *call);

/* payload_flow.c: adds the steps of `call`, which has some, to the flow. `ends` has the flow's
 * value for each of the call's arguments. Failures stay in the cursor. */
void dhi_xnn_add_to_flow(dhi_flat *payload, const dhm_instruction *call, const uint32_t *ends,
                         size_t end_count, dhi_flow *flow, dhi_arena *arena);

/* payload_contents.c */
bool dhi_xnn_read_contents(dhi_flat *payload, dhi_contents *contents);

#endif
