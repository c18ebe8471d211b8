/* Walks a program's instructions, giving each one's tensors and its place in the source.
 *
 * Enter a method, and then ask for each instruction in turn. pte_walk.c reads the program, and
 * pte_origins.c looks the instruction and its steps up in the map. Failures stay in the program's
 * cursor, and end both loops. */
#ifndef DHI_EXECUTORCH_PTE_WALK_H
#define DHI_EXECUTORCH_PTE_WALK_H

#include "runtimes/executorch/pte_contents.h"
#include "runtimes/executorch/pte_tensor.h"
#include "runtimes/executorch/xnnpack/source.h"

/* A tensor among a call's arguments. */
typedef struct dhi_operand {
    uint32_t value;
    size_t argument; /* the tensors of a list share one */
    bool is_result;  /* false for all of a call whose payload is not read */
    uint32_t step;   /* the first to read it, or the one that writes it */
} dhi_operand;

typedef struct dhi_pte_walk {
    dhi_pte in;
    dhi_flat_table root;
    dhi_flat_vector plans;
    const dhm_map *map; /* may be NULL */

    /* The current method. */
    size_t methods_entered;
    dhi_flat_table plan;
    const char *name;
    const dhm_method *method; /* NULL where the map has no graph of it */
    dhi_index index;
    dhi_xnn_source lowered;

    /* The current instruction. */
    uint64_t kind;
    dhi_flat_table body;
    dhi_origin origin;
    const dhm_instruction *call; /* the map's, or NULL */
    DHI_VEC(dhi_operand) operands;
    dhi_cursor payload;
    bool has_contents; /* the payload was read, and `graph` is its FlatBuffer */
    dhi_flat graph;
    dhi_contents contents;
    DHI_VEC(const dhm_node *) step_nodes; /* by step, with NULL for one that has no source */
} dhi_pte_walk;

dhi_pte_walk dhi_pte_walk_start(const dhi_input *input, const dhm_map *map, dhi_arena *arena,
                                dhm_error *error);
bool dhi_pte_next_method(dhi_pte_walk *walk);
bool dhi_pte_next_instruction(dhi_pte_walk *walk);

/* Before a method's first instruction: stores, for each of its values that is a tensor, 1 + the
 * last call that names it. The method's return counts as one more instruction. */
void dhi_pte_find_last_uses(dhi_pte_walk *walk, size_t *last_uses);

/* Frees the walk, and returns its status. */
dhm_status dhi_pte_walk_finish(dhi_pte_walk *walk);

/* pte_origins.c: completes `origin` and fills `step_nodes`. */
void dhi_pte_find_origins(dhi_pte_walk *walk);

/* The place of one of the current call's steps. For a kernel, it is the call's own. */
dhi_origin dhi_pte_step_origin(dhi_pte_walk *walk, uint32_t step);

/* Gives the piece the modules of the current call's partition. */
void dhi_pte_list_modules(dhi_pte_walk *walk, dhi_piece *payload);

#endif
