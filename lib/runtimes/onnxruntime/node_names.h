/* What the names of ONNX nodes say, as exporters write them and as ONNX Runtime changes them. */
#ifndef DHI_ONNXRUNTIME_NODE_NAMES_H
#define DHI_ONNXRUNTIME_NODE_NAMES_H

#include "base/arena.h"

/* A model that ONNX Runtime saved has lost its nodes' indices, so an unnamed node there is called
 * by its operator, this, and its first output. Elsewhere it is called as in a profile: "Relu_3". */
#define DHI_ONNX_UNNAMED " -> "

/* Far more affixes than any name has. Each removal may read the whole name, so loops stop here. */
enum { DHI_ONNX_MOST_AFFIXES = 16 };

/* Removes the outermost of the affixes that optimisers add to a node's name. False where there is
 * none. */
bool dhi_onnx_undecorate(dhi_str *name);

/* Removes the suffix of a node in the blocked layout, which leaves the name of a tensor. */
bool dhi_onnx_strip_blocked(dhi_str *name);

/* Removes `marker` and the digits after it from the end. */
bool dhi_onnx_strip_counter(dhi_str *name, const char *marker);

/* Each sets `*module`, to NULL where the text holds none, and is false when out of memory. */

/* From a name such as "/encoder/layer.0/fc1/MatMul". */
bool dhi_onnx_module_of_name(dhi_arena *arena, dhi_str name, dhi_str op, const char **module);

/* From PyTorch's list of scopes, such as "['', 'encoder', 'encoder.fc1', 'linear']". */
bool dhi_onnx_module_of_scopes(dhi_arena *arena, dhi_str scopes, const char **module);

#endif
