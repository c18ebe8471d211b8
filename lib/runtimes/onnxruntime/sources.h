/* Gives back to a quantized model's nodes what its quantizer took from them.
 *
 * A quantizer replaces a layer's node with new ones that have no metadata:
 *
 *     DynamicQuantizeLinear -> MatMulInteger -> Cast -> Mul -> Add (module "fc", model.py:9)
 *
 * The MatMulInteger, Cast and Mul get one origin, and so one handle, and the source op MatMul.
 * Their module and line are those of the Add, where that is the bias of the same linear layer.
 * Failing that, the weight's name gives the module. The layer then has the same identity as in the
 * float model, which is what a diff pairs rows by. */
#ifndef DHI_ONNXRUNTIME_SOURCES_H
#define DHI_ONNXRUNTIME_SOURCES_H

#include "map/model.h"

/* Call it before handles are assigned. `parameters` is from dhi_onnx_read_values. */
dhm_status dhi_onnx_restore_sources(dhm_method *method, const dhi_table *parameters,
                                    dhm_error *error);

#endif
