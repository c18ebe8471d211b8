/* The data types and shapes of the values that a graph's nodes read and write.
 *
 * A value goes by the name that nodes give it in their `inputs` and `outputs`, within one graph: a
 * subgraph describes the values that it uses itself.
 * Describing values is optional, and may come before or after adding the nodes. Values belong to
 * their map and live until it is freed. See error.h for errors and threads. */
#ifndef DHMAP_VALUE_H
#define DHMAP_VALUE_H

#include <dhmap/graph.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dhm_value dhm_value;

/* The size of a dimension that is not fixed, and the rank of a value whose shape is not known. */
#define DHM_UNKNOWN_SIZE (-1)

/* Only `size` and `name` are required. With no `rank` and no `sizes`, the value is a scalar. */
typedef struct dhm_value_info {
    size_t size; /* sizeof(dhm_value_info) */
    const char *name;
    const char *dtype;    /* as PyTorch spells it, such as "float32" or "int8"; may be NULL */
    int64_t rank;         /* or DHM_UNKNOWN_SIZE */
    const int64_t *sizes; /* one for each dimension: 0 or more, or DHM_UNKNOWN_SIZE */
    /* NULL, or one for each dimension: what an unknown size is called, such as "batch" or "2*s0".
     * Those of fixed sizes are ignored, as is one that is empty or a number. */
    const char *const *symbols;
} dhm_value_info;

#define DHM_VALUE(...) (&(const dhm_value_info){.size = sizeof(dhm_value_info), __VA_ARGS__})

/* Copies the description. Fails with DHM_ERROR_DUPLICATE where the graph has one of that name, and
 * with DHM_ERROR_ARGUMENT or DHM_ERROR_MEMORY. */
dhm_status dhm_graph_describe_value(dhm_graph *graph, const dhm_value_info *info, dhm_error *error);

/* Each is NULL where the value was not described, past the end, and for NULL. A node with no
 * `outputs` has one, of its own name. */
const dhm_value *dhm_graph_find_value(const dhm_graph *graph, const char *name);
const dhm_value *dhm_node_input(const dhm_node *node, size_t position);
const dhm_value *dhm_node_output(const dhm_node *node, size_t position);

/* These give NULL or DHM_UNKNOWN_SIZE for what is not known, past the last axis, and for NULL. */
const char *dhm_value_name(const dhm_value *value);
const char *dhm_value_dtype(const dhm_value *value);
int64_t dhm_value_rank(const dhm_value *value);
int64_t dhm_value_size(const dhm_value *value, size_t axis);
const char *dhm_value_symbol(const dhm_value *value, size_t axis);

#ifdef __cplusplus
}
#endif
#endif
