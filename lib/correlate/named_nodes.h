/* For a runtime whose events name the nodes of the model that it was given.
 *
 * Exporters number their nodes, as "conv_1" and "conv_2", so another export has the same names for
 * other layers. The names that differ only in that number are a family. Where a family has weights,
 * the trace and the model must have the same members of it:
 *
 *     trace: conv, conv_1, conv_2      model: conv, conv_1, conv_2, conv_3      is refused
 *
 * A backend starts, mentions every name that its trace has, claims its sites, and concludes. */
#ifndef DHI_NAMED_NODES_H
#define DHI_NAMED_NODES_H

#include "correlate/backend.h"

typedef struct dhi_naming {
    dhi_partition *partition;
    dhi_table by_output; /* a value's name -> the node that makes it */
    dhi_table families;  /* those with weights -> whether a member was mentioned */
    bool *mentioned;     /* by node number */
    dhi_evidence evidence;
    dhm_error *error;
} dhi_naming;

/* The partition must have an index. Free the naming even after a failure. */
dhm_status dhi_naming_start(dhi_naming *naming, dhi_partition *partition, dhm_error *error);
void dhi_naming_free(dhi_naming *naming);

/* The one node of that name, or else the node that makes a value of that name; or NULL. */
const dhm_node *dhi_naming_find(const dhi_naming *naming, dhi_str name);

/* Likewise, and counts the name for or against the model. */
const dhm_node *dhi_naming_mention(dhi_naming *naming, dhi_str name);

/* The MatMul whose bias this node adds, where the trace has not mentioned it; or NULL. */
const dhm_node *dhi_naming_product_of(const dhi_naming *naming, const dhm_node *bias);

/* Decides the site. `nodes` are copied, and may repeat. */
dhm_status dhi_naming_claim(dhi_naming *naming, dhi_site *site, dhm_match match, dhi_nodes nodes);

/* Refuses another model, and warns of lesser contradictions. `is_complete` says that no event can
 * have done the work of a node with weights without naming it. */
dhm_status dhi_naming_conclude(dhi_naming *naming, bool is_complete);

/* The name less a last "_<number>". */
dhi_str dhi_name_family(dhi_str name);

/* A name such as "/encoder/fc1/Gemm" has its module in it, and is numbered within that alone. */
static inline bool dhi_name_is_scoped(dhi_str name) {
    return dhi_str_find(name, "/") != DHI_NOWHERE;
}

#endif
