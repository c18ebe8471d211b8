/* What the names of ONNX nodes say, as exporters write them and as ONNX Runtime changes them.
 * The importer derives modules from them, and anchor.c strips the optimisers' affixes off a
 * kernel's name to find its node. */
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

/* The scopes around a node: "/encoder/fc1" for "/encoder/fc1/MatMul". Absent where the name has
 * no slash. */
dhi_str dhi_onnx_path_of_name(dhi_str name, dhi_str op);

/* The module "encoder.fc1" for that path, or NULL when out of memory. */
const char *dhi_onnx_module_of_path(dhi_arena *arena, dhi_str path);

/* The module "encoder.fc1" in PyTorch's list of scopes "['', 'encoder', 'encoder.fc1', 'linear']".
 * Absent where the text holds none. */
dhi_str dhi_onnx_module_in_scopes(dhi_str scopes);

#endif
