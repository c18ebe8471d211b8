/* What ONNX Runtime's dialect of the Chrome reader tells its backend. dialect.c marks the sites
 * of a profile with this handler and detail, and backend.c reads them. */
#ifndef DHI_ONNXRUNTIME_DIALECT_H
#define DHI_ONNXRUNTIME_DIALECT_H

#include <stdbool.h>

#define DHI_ONNXRUNTIME "onnxruntime"

/* The `detail` of a node's site, whose `lookup` is the node's name in the optimised graph and whose
 * `type` is its operator, if stated. The session's own sites have neither. */
typedef struct dhi_onnxruntime_node {
    bool is_fence; /* the wait before or after the node, and not its kernel */
} dhi_onnxruntime_node;

#endif
