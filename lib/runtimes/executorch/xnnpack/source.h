/* A method's source graph, seen as the types of step that the exporter lowers each node to. It is
 * built once for a method, which also checks that the steps were made from this graph. origin.c
 * then asks it which nodes a step can be. */
#ifndef DHI_EXECUTORCH_XNNPACK_SOURCE_H
#define DHI_EXECUTORCH_XNNPACK_SOURCE_H

#include "import/call_check.h"
#include "runtimes/executorch/xnnpack/event_names.h"

#include <dhmap/profile.h>

typedef struct dhi_xnn_source {
    const dhi_index *index; /* has no nodes where there is only the program */
    /* By node number: the types of step that the node can become; none for an unknown op. */
    dhi_xnn_types *of_node;
    /* By node number: the same for all nodes of its handle, with DHI_XNN_UNKNOWN for unknown ops.
     */
    dhi_xnn_types *of_handle;
    bool is_foreign; /* the method's steps were not made from this graph */
    char why[DHI_WHY_SIZE];
} dhi_xnn_source;

/* Free the source even after a failure. */
dhm_status dhi_xnn_source_build(dhi_xnn_source *source, const dhi_index *index, dhm_error *error);
void dhi_xnn_source_free(dhi_xnn_source *source);

/* Whether a step of this type can come from a node with this handle. */
bool dhi_xnn_handle_fits(const dhi_xnn_source *source, dhm_handle handle, dhi_xnn_type type);

/* Whether nothing that is known of the handle's nodes speaks against such a step. */
bool dhi_xnn_handle_allows(const dhi_xnn_source *source, dhm_handle handle, dhi_xnn_type type);

/* One source op may have become many nodes. Sets `what->nodes` to those of its handles that steps
 * of these types run. */
dhm_status dhi_xnn_pick_nodes(const dhi_xnn_source *source, dhi_xnn_types types, dhi_arena *arena,
                              dhm_attribution *what, dhm_error *error);

/* The types of step that the node can become; none for an op that we do not know. */
dhi_xnn_types dhi_xnn_types_of_node(const dhm_node *node);

bool dhi_xnn_node_is(const dhm_node *node, const char *op_name);

/* Whether the exporter can fold the op into the range of the step before it. */
bool dhi_xnn_node_is_activation(const dhm_node *node);

#endif
