/* A method's source graph, and the debug handles of its nodes.
 *
 * Graphs and nodes belong to their map (map.h) and live until it is freed. Calls copy the strings
 * and arrays that they are given. Changing a graph changes its map: see error.h for threads. */
#ifndef DHMAP_GRAPH_H
#define DHMAP_GRAPH_H

#include <dhmap/error.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Names a source op within one method. Several nodes may share one. */
typedef uint32_t dhm_handle;
#define DHM_NO_HANDLE UINT32_MAX

typedef struct dhm_graph dhm_graph;
typedef struct dhm_node dhm_node;

typedef enum dhm_node_kind {
    DHM_NODE_OPERATOR = 0,
    DHM_NODE_INPUT = 1,
    DHM_NODE_OUTPUT = 2
} dhm_node_kind;

typedef struct dhm_frame {
    const char *file;
    uint32_t line;
    const char *function; /* may be NULL */
} dhm_frame;

/* What a node holds. Only `size` and `name` are required, and all text is UTF-8. */
typedef struct dhm_node_info {
    size_t size; /* sizeof(dhm_node_info) */
    const char *name;
    const char *op;
    dhm_node_kind kind;
    const char *const *inputs; /* each names the latest earlier node of that name, or a weight */
    size_t input_count;
    const char *const *outputs; /* names of its results, where they differ from the node's */
    size_t output_count;
    const char *module;      /* dotted path such as "encoder.0.fc"; "" is the model itself */
    const dhm_frame *frames; /* outermost first */
    size_t frame_count;
    const char *origin;    /* nodes with the same origin are assigned one handle */
    const char *source_op; /* the op that the author wrote, where `op` was derived from it */
    bool has_handle;       /* true to bring a handle of your own */
    dhm_handle handle;
    const char *reason; /* why a partitioner would not take it, in that partitioner's words */
} dhm_node_info;

/* In C: dhm_graph_add(graph, DHM_NODE(.name = "sin", .op = "aten.sin"), &node, &error). */
#define DHM_NODE(...) (&(const dhm_node_info){.size = sizeof(dhm_node_info), __VA_ARGS__})

/* Appends a node. `node` may be NULL. Fails with DHM_ERROR_ARGUMENT or DHM_ERROR_MEMORY. */
dhm_status dhm_graph_add(dhm_graph *graph, const dhm_node_info *info, dhm_node **node,
                         dhm_error *error);

/* Appends an empty subgraph, such as a branch or a loop's body. Fails with DHM_ERROR_LIMIT where
 * subgraphs nest too deeply. */
dhm_status dhm_node_add_subgraph(dhm_node *node, dhm_graph **subgraph, dhm_error *error);

typedef enum dhm_assign {
    DHM_ASSIGN_ALL = 0,
    DHM_ASSIGN_OPERATORS = 1 /* inputs and outputs get no handle */
} dhm_assign;

/* Gives a handle to each chosen node that lacks one: `graph` first, then its subgraphs level by
 * level. Numbers count from 1, above every handle in the method. Fails with DHM_ERROR_LIMIT where
 * the numbers run out. */
dhm_status dhm_graph_assign_handles(dhm_graph *graph, dhm_assign which, dhm_error *error);

size_t dhm_graph_node_count(const dhm_graph *graph);

/* Accessors return NULL past the end, and for a graph or node that is NULL. */
const dhm_node *dhm_graph_node(const dhm_graph *graph, size_t position);
const dhm_graph *dhm_node_subgraph(const dhm_node *node, size_t position);

const dhm_node_info *dhm_node_get(const dhm_node *node);

/* DHM_NO_HANDLE where the node has none. */
dhm_handle dhm_node_handle(const dhm_node *node);

/* The innermost frame outside installed packages, or NULL. */
const dhm_frame *dhm_node_user_frame(const dhm_node *node);

#ifdef __cplusplus
}
#endif
#endif
