/* Reads one node of an XNNPACK payload: its type, handle and edges, and the traits that decide how
 * loading rewrites it. payload.c makes a step of each. */
#ifndef DHI_EXECUTORCH_XNNPACK_PAYLOAD_NODE_H
#define DHI_EXECUTORCH_XNNPACK_PAYLOAD_NODE_H

#include "runtimes/executorch/xnnpack/payload_values.h"

#include <dhmap/graph.h>

typedef struct dhi_xnn_node {
    dhi_xnn_type type;
    dhi_xnn_traits traits;
    dhm_handle handle;
    uint32_t reads[DHI_XNN_MAX_READS]; /* in order, less the constants */
    size_t read_count;
    uint32_t constants[DHI_XNN_MAX_READS];
    size_t constant_count;
    uint32_t writes[2];
    size_t write_count;
} dhi_xnn_node;

/* Nodes must be read in order. Of an unknown type only the handle and range are read. Failures stay
 * in the cursor. */
dhi_xnn_node dhi_xnn_read_node(dhi_flat *flat, const dhi_xnn_values *values, dhi_flat_table table);

#endif
