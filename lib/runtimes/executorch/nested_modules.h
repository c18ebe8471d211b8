/* Modules that were lowered on their own and then nested in another model.
 *
 * Such a module's handles count from 1 in its own graph, so they collide with the model's. Its ops
 * join the model's graph with handles of their own, and its delegate call follows them. A record
 * does not say which instruction that call is: where it cannot be told, it keeps no handles.
 *
 * Take a model whose ops have the handles 1 and 2, and which calls a module whose ops have 1 and 2
 * as well. The module's become 1001 and 1002, and those of a second call would become 2001 and
 * 2002. The record lists the first call's instruction with [1, 2], which becomes [1001, 1002].
 * Instructions pair with calls in order. Where a partitioner has added delegate calls, they pair by
 * their backend and handles instead. */
#ifndef DHI_EXECUTORCH_NESTED_MODULES_H
#define DHI_EXECUTORCH_NESTED_MODULES_H

#include "map/index.h"

typedef struct dhi_nested_call {
    size_t first, end;   /* its ops among the method's nodes */
    const char *backend; /* may be NULL */
    bool is_top_level;   /* a record lists no instruction of a body */
    size_t chain;        /* shared by calls that each need the one before, and so run in order */
} dhi_nested_call;

/* All zero is empty. */
typedef struct dhi_nested_calls {
    DHI_VEC(dhi_nested_call) list;
    dhi_table latest; /* for each value of the top graph, 1 + the last call that it depends on */
} dhi_nested_calls;

/* While a graph is read, each of its nodes goes through one of the next three functions. */

/* Notes which calls an op of the model itself depends on. */
dhm_status dhi_nested_note_op(dhi_nested_calls *calls, const dhm_graph *graph,
                              const dhm_node_info *op, dhm_error *error);

/* Gives an op of the module that `host` calls the module path and frames of that call. */
dhm_status dhi_nested_adopt(dhm_node_info *op, const dhm_node_info *host, dhi_arena *arena,
                            dhm_error *error);

/* Notes a call whose ops have just been added, from the method's node `first` on. */
dhm_status dhi_nested_note_call(dhi_nested_calls *calls, const dhm_graph *graph,
                                const dhm_node_info *call, const char *backend, size_t first,
                                dhm_error *error);

void dhi_nested_free(dhi_nested_calls *calls);

/* Renumbers the calls' ops, instructions and entries, where any handle collides. */
dhm_status dhi_nested_separate(dhm_method *method, const dhi_nested_calls *calls, dhm_error *error);

/* How far dhi_nested_separate has moved the call's handles. */
dhm_handle dhi_nested_shift(const dhi_index *index, const dhm_instruction *call);

/* Renumbers the steps that `method` has just been given from its program, `compiled`. */
dhm_status dhi_nested_renumber_steps(dhm_method *method, const dhm_method *compiled,
                                     dhm_error *error);

#endif
