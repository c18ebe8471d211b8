/* Labels the bytes of an ONNX model and of its external data. layout.c walks the graphs and finds
 * who reads each weight, and weights.c finds where one lies. */
#ifndef DHI_ONNXRUNTIME_LAYOUT_H
#define DHI_ONNXRUNTIME_LAYOUT_H

#include "import/layout.h"

dhm_status dhi_onnx_read_layout(dhi_layout *layout, dhm_error *error);

/* Set the first two fields, and free the table. */
typedef struct dhi_onnx_weights {
    dhi_layout *layout;
    dhi_cursor *cursor;    /* over the model; failures stay in it */
    dhi_table by_location; /* -> the position of that file among the layout's, or 0 where absent */
} dhi_onnx_weights;

/* The piece of a TensorProto's data, or NULL where it has none or its file is absent. */
dhi_piece *dhi_onnx_add_weight(dhi_onnx_weights *weights, dhi_str tensor, dhi_str name);

/* Refuses a file that was named, but that the model does not ask for. */
void dhi_onnx_check_files(dhi_onnx_weights *weights);

#endif
