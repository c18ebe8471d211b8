/* One root of Arm NN's JSON, such as "inference_measurements", as a tree of events.
 *
 * The file lists each event once, with one time for every inference. json.c reads a whole root
 * with dhi_armnn_read_tree, and then deals those times out to runs. */
#ifndef DHI_ARMNN_TREE_H
#define DHI_ARMNN_TREE_H

#include "base/vec.h"
#include "codec/json.h"

/* One value for each inference, in nanoseconds; a range of the tree's `values`. */
typedef struct dhi_armnn_series {
    size_t first, count;
} dhi_armnn_series;

typedef struct dhi_armnn_node {
    dhi_str label; /* less its "_#N" */
    size_t order;  /* that N, or else the place in the file */
    size_t place;
    bool is_kernel; /* a kernel timer, and not an event */
    bool numbered;  /* it has a GUID */
    dhi_armnn_series durations, starts;
    struct dhi_armnn_node *children; /* in order of execution */
    size_t child_count;
} dhi_armnn_node;

/* Set `json`, and leave the rest zero. */
typedef struct dhi_armnn_tree {
    dhi_json json;
    DHI_VEC(uint64_t) values;
    bool localised; /* some number is spelled for a locale */
    DHI_VEC(dhi_armnn_node) pending;
    dhi_arena arena;
} dhi_armnn_tree;

/* Reads the object at the cursor, whose key is `key`. Failures stop the cursor. */
dhi_armnn_node dhi_armnn_read_tree(dhi_armnn_tree *tree, dhi_str key);

void dhi_armnn_tree_free(dhi_armnn_tree *tree);

#endif
