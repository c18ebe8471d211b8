/* The inside of a map, for the code that reads, imports and correlates one.
 *
 * Strings and arrays stored in these structs live in the map's arena. The functions here may leave
 * a map half changed when they fail; their callers then free it. */
#ifndef DHI_MODEL_H
#define DHI_MODEL_H

#include "map/entries.h"

#include <dhmap/map.h>
#include <dhmap/value.h>

typedef DHI_VEC(dhm_node *) dhi_node_vec;

/* An integer q of a static quantization stands for (q - zero_point) * scale. */
typedef struct dhi_quantization {
    double scale, zero_point;
    double least, most; /* of the integers */
} dhi_quantization;

/* What an op's name says; op_names.h explains each. The slices point into the name. */
typedef struct dhi_op_traits {
    dhi_str name, stem;
    bool is_heavy, is_quantization;
} dhi_op_traits;

struct dhm_node {
    dhm_node_info info; /* `handle` is DHM_NO_HANDLE where there is none */
    dhi_op_traits op;   /* of `info.op` */
    dhm_graph *graph;
    size_t number; /* its position in the method's `nodes` */
    DHI_VEC(dhm_graph *) subgraphs;
    bool mutates; /* it changes an operand in place, and its later results stand for those */
    const dhi_quantization *quantization; /* where a record states it; a sidecar does not keep it */
};

/* A tensor's sizes. A negative one is not fixed. */
typedef struct dhi_shape {
    const int64_t *sizes;
    size_t rank;
} dhi_shape;

struct dhm_value {
    const char *name;
    const char *dtype; /* may be NULL */
    bool has_shape;
    dhi_shape shape;
    const char *const *symbols; /* NULL, or by axis, with NULL for a size that has no name */
};

struct dhm_graph {
    dhm_method *method;
    dhm_node *parent; /* NULL for the top graph */
    int depth;
    dhi_node_vec nodes;
    DHI_VEC(dhm_value *) values; /* in the order described */
    dhi_table values_by_name;
};

/* How an instruction came by its handles. */
typedef enum dhi_basis {
    DHI_BASIS_STATED,   /* the exporter named them */
    DHI_BASIS_INFERRED, /* from the order or the edges of the graph's nodes */
    DHI_BASIS_PLUMBING  /* it drives a branch or loop, and has no source op */
} dhi_basis;

typedef struct dhi_instruction {
    dhm_instruction call;
    dhi_basis basis;
    /* What only a record says of a delegate call: each node's handle, in the delegate's own order,
     * and how many values it returns. */
    const dhm_handle *listed;
    size_t listed_count, output_count;
} dhi_instruction;

/* Which instructions a method lists, and so what an absent one proves about a trace. */
typedef enum dhi_listing {
    DHI_LISTS_SOME,
    DHI_LISTS_TOP_LEVEL, /* every source op outside subgraphs, as a record does */
    DHI_LISTS_ALL        /* as the program does */
} dhi_listing;

/* The names of what a method's caller passes in and gets back, with NULL for one that has no name.
 * Only an exporter's record says so, and a sidecar does not keep it. */
typedef struct dhi_signature {
    DHI_VEC(const char *) arguments, results;
} dhi_signature;

struct dhm_method {
    dhm_map *map;
    const char *name;
    size_t number; /* its position in the map */
    dhm_graph graph;
    dhi_node_vec nodes;                      /* of every graph, in the order added */
    DHI_VEC(dhi_instruction *) instructions; /* by index; each stays where it is in the arena */
    dhi_listing listing;
    dhi_signature signature;
    const struct dhi_flow *flow; /* in a program's own map: see import/flow/flow.h */
};

struct dhm_map {
    dhi_arena arena;
    const char *file;         /* where it was read from, for messages; may be NULL */
    const char *program_name; /* may be NULL */
    bool has_fingerprint;
    dhm_fingerprint fingerprint;
    DHI_VEC(dhm_method *) methods;
    dhi_table methods_by_name;
    DHI_VEC(const char *) warnings;
    const char *note; /* for the reports that use it; may be NULL */
};

/* The words that a sidecar uses for each enum's values, in order and ending in NULL. */
extern const char *const dhi_node_kind_names[];
extern const char *const dhi_instruction_kind_names[];
extern const char *const dhi_basis_names[];
extern const char *const dhi_listing_names[];

/* Finds the method, or adds it. NULL when out of memory. */
dhm_method *dhi_map_method(dhm_map *map, dhi_str name);

/* Removes every node, and what is known of their values. */
void dhi_method_clear_graph(dhm_method *method);

/* Finds the instruction, or adds a kernel call with nothing in it; `added` may be NULL. NULL when
 * out of memory. */
dhi_instruction *dhi_method_instruction(dhm_method *method, uint32_t index, bool *added);

/* The position that the instruction has among the method's, or would have. */
size_t dhi_instruction_position(const dhm_method *method, uint32_t index);

dhi_instruction *dhi_method_find(const dhm_method *method, uint32_t index);

/* The instruction's entries, made on first use. NULL when out of memory. */
dhm_entries *dhi_instruction_entries(dhm_map *map, dhm_instruction *instruction);

/* Makes the instruction's handles those of all its entries and steps. */
dhm_status dhi_instruction_unite_handles(dhm_map *map, dhm_instruction *instruction,
                                         dhm_error *error);

/* Gives the instruction deep copies of `steps`, with their handles normalised. */
dhm_status dhi_instruction_set_steps(dhm_map *map, dhm_instruction *instruction,
                                     const dhm_step *steps, size_t count, dhm_error *error);

/* Like dhm_graph_add, for frames that are in the map's arena already. `node` is not NULL. */
dhm_status dhi_graph_add_sharing_frames(dhm_graph *graph, const dhm_node_info *info,
                                        dhm_node **node, dhm_error *error);

/* Appends copies of the nodes of `from`, with their handles, values and subgraphs. */
dhm_status dhi_graph_copy(dhm_graph *into, const dhm_graph *from, dhm_error *error);
dhm_status dhi_graph_copy_values(dhm_graph *into, const dhm_graph *from, dhm_error *error);

/* Whether the text, which may be NULL, can name a size: a number, or Python's None, does not. */
bool dhi_is_symbol(const char *text);

/* Whether both are known to have one data type and one shape. Either may be NULL. */
bool dhi_values_are_alike(const dhm_value *a, const dhm_value *b);

/* Stores copies of `count` strings in `*kept`. False when out of memory. */
bool dhi_keep_strings(dhi_arena *arena, const char *const *strings, size_t count,
                      const char *const **kept);

dhm_status dhi_map_warn(dhm_map *map, dhm_error *error, const char *format, ...) DHI_PRINTF(3, 4);

/* "<program>.dhmap", or NULL when out of memory. */
const char *dhi_sidecar_path(dhi_arena *arena, const char *program);

/* What to call the map in a message. */
const char *dhi_map_label(const dhm_map *map);

#endif
