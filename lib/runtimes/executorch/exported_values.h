/* Reads what an exported program's JSON says of its values into the map. Each function
 * reads the JSON value at the reader's place, and leaves any failure in its cursor. */
#ifndef DHI_EXECUTORCH_EXPORTED_VALUES_H
#define DHI_EXECUTORCH_EXPORTED_VALUES_H

#include "codec/json.h"
#include "map/model.h"

/* A graph's `tensor_values`. */
void dhi_read_values(dhi_json *json, dhm_graph *graph);

/* A graph module's `signature`. */
void dhi_read_signature(dhi_json *json, dhm_method *method);

#endif
