/* Replays how LiteRT cuts a subgraph into partitions, given the operators that the delegate left.
 *
 * It takes turns between the delegate and its own kernels. Each turn is a stage, and holds all of
 * that side's operators whose inputs are ready. Take A, b, C and D, where the delegate leaves b, b
 * reads A, C reads b, and D reads A. The stages are [A, D], [b] and [C], so D runs before C. With
 * clustering switched off, they follow the model's order: [A], [b] and [C, D]. */
#ifndef DHI_LITERT_LAYOUT_H
#define DHI_LITERT_LAYOUT_H

#include "map/index.h"

typedef struct dhi_litert_operator {
    const dhm_node *node;
    const dhm_step *steps;
    size_t step_count;
    bool is_inlined; /* a copy, which follows its composite */
    bool is_logged;  /* has a row of its own; the caller sets it from the trace */
    bool is_builtin; /* lies in a stage of LiteRT's own kernels */
    size_t stage;
    bool leaves_stage; /* a later stage reads its result */
} dhi_litert_operator;

/* Its operators' nodes follow one another in the method. */
typedef struct dhi_litert_subgraph {
    const dhi_index *index;
    dhi_litert_operator *operators;
    dhi_litert_operator **by_index; /* as the runtime numbers them, with the copies last */
    dhi_litert_operator **order;    /* as they run */
    bool has_copies;
    size_t count;
} dhi_litert_subgraph;

/* Lists the operators of an instruction that steps.h describes, in the arena. It has none where the
 * instruction is any other. */
dhm_status dhi_litert_open_subgraph(dhi_litert_subgraph *subgraph, const dhi_index *index,
                                    const dhm_instruction *call, dhi_arena *arena,
                                    dhm_error *error);

/* Sets `order`, and each operator's side and stage. */
void dhi_litert_lay_out(dhi_litert_subgraph *subgraph, bool clusters);

#endif
