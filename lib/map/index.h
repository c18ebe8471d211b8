/* Finds a method's nodes by handle, name and edge. It is built apart from the map, so that a map
 * that is only read is never written to. The method must not change while its index lives. */
#ifndef DHI_INDEX_H
#define DHI_INDEX_H

#include "map/model.h"

typedef struct dhi_nodes {
    const dhm_node *const *items;
    size_t count;
} dhi_nodes;

typedef struct dhi_index {
    const dhm_method *method;
    dhi_nodes by_handle;  /* nodes that have one, by handle and then in graph order */
    dhm_handle *handles;  /* theirs, side by side, so that a search visits no node */
    dhi_nodes *producers; /* by node number: one for each input, NULL where no node makes it */
    dhi_nodes *consumers; /* by node number: once for each input that reads the node */
    dhi_table by_name;    /* name -> the node, or NULL where several have that name */
    bool has_subgraphs;
    dhi_arena arena;
} dhi_index;

/* Free the index even after a failure. */
dhm_status dhi_index_build(dhi_index *index, const dhm_method *method, dhm_error *error);
void dhi_index_free(dhi_index *index);

dhi_nodes dhi_index_with_handle(const dhi_index *index, dhm_handle handle);

/* The one node of that name, or NULL; `several`, which may be NULL, says if there are more. */
const dhm_node *dhi_index_named(const dhi_index *index, const char *name, bool *several);

#endif
