/* What ONNX Runtime's dialect of the Chrome reader tells its backend. dialect.c marks the sites
 * of a profile with this handler and detail, and backend.c reads them. */
#ifndef DHI_ONNXRUNTIME_DIALECT_H
#define DHI_ONNXRUNTIME_DIALECT_H

#include "map/model.h"

#define DHI_ONNXRUNTIME "onnxruntime"

typedef struct dhi_ort_tensor {
    dhi_shape shape;
    const char *dtype; /* as PyTorch spells it */
    bool is_float;
} dhi_ort_tensor;

/* A kernel's inputs or outputs at its first run. A weight that it has packed is not among them. */
typedef struct dhi_ort_tensors {
    const dhi_ort_tensor *items;
    size_t count;
} dhi_ort_tensors;

typedef enum dhi_ort_event {
    DHI_ORT_KERNEL,
    DHI_ORT_FENCE,    /* the wait before or after a kernel */
    DHI_ORT_ON_DEVICE /* work that a kernel launched on a GPU */
} dhi_ort_event;

/* The `detail` of a node's site, whose `lookup` is the node's name in the optimised graph and whose
 * `type` is its operator, if stated. The session's own sites have neither. */
typedef struct dhi_onnxruntime_node {
    dhi_ort_event event;
    dhi_ort_tensors inputs, outputs; /* none where the profile does not list them */
    uint64_t shapes_hash;            /* of their text */
    bool has_varying_shapes;         /* a later run logged others */
} dhi_onnxruntime_node;

#endif
