/* Reads the JSON that torch.export serialises a program's graph to. etrecord.c calls this for the
 * graph of each method in a record. */
#ifndef DHI_EXECUTORCH_EXPORTED_GRAPH_H
#define DHI_EXECUTORCH_EXPORTED_GRAPH_H

#include "codec/json.h"
#include "runtimes/executorch/nested_modules.h"

/* Appends the program's nodes to `graph`. A call of a lowered module is replaced by that module's
 * ops, and noted in `calls`. `graph_id` is as for dhi_source_op. Failures stay in the reader's
 * cursor. */
void dhi_read_exported_program(dhi_json *json, dhm_graph *graph, dhi_str graph_id,
                               dhi_nested_calls *calls);

#endif
