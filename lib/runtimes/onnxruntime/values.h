/* Reads what an ONNX graph says of its values: their data types and shapes, which of them the
 * caller passes in, and which of PyTorch's parameters each weight was made from.
 *
 * Nothing else depends on a description, so a damaged one is passed over. */
#ifndef DHI_ONNXRUNTIME_VALUES_H
#define DHI_ONNXRUNTIME_VALUES_H

#include "base/cursor.h"
#include "map/model.h"

/* Describes the values of the graph `message`. `parameters` gains, for each weight that the
 * exporter folded out of one parameter, that parameter's name. A failure stops the cursor. */
void dhi_onnx_read_values(dhi_cursor *cursor, dhi_str message, dhm_graph *graph,
                          dhi_table *parameters);

/* The name of a TensorProto.DataType, or NULL. */
const char *dhi_onnx_dtype(uint64_t number);

/* The text under `key` in the list of metadata that is the field `number` of `message`. */
dhi_str dhi_onnx_metadata(dhi_cursor *cursor, dhi_str message, uint32_t number, const char *key);

#endif
