/* Holds a method of a record against the same method of its program, and completes it.
 *
 * The program has the last word on what runs. Where a late pass left a kernel with no handle, or
 * with the handle of another op, and where a delegate's steps have none, the two graphs' shapes and
 * edges supply them. What they contradict loses its handles, so that no row names a wrong source.
 *
 * merge.c compares the methods, asks for a refutation, and applies the join unless it refuses. */
#ifndef DHI_EXECUTORCH_JOIN_H
#define DHI_EXECUTORCH_JOIN_H

#include "import/flow/match.h"

typedef struct dhi_joined_call {
    bool is_contradicted;
    bool is_swapped;        /* a kernel of another op, in the place of its handle's */
    bool has_weighed_steps; /* a delegate call whose steps are evidence in its stead */
    bool takes_steps;       /* a delegate call for which the map has no steps yet */
} dhi_joined_call;

/* What the comparison found. Start from all zero. */
typedef struct dhi_join {
    /* All three count toward a refusal, and differ in what a contradiction does short of that. */
    dhi_evidence evidence; /* it costs its op the source */
    dhi_evidence swaps;    /* a late pass may have swapped the op, which keeps its source */
    dhi_evidence doubts;   /* it concerns no one op, and only brings a warning */
    size_t equivalents; /* swaps for an op that can do the same work, which alone refute nothing */
    dhi_joined_call *calls;           /* by instruction of the program */
    const dhi_flow_verdict *verdicts; /* by op of the program's flow; NULL where none was matched */
    bool decides_kernels;             /* the map is a record, not yet joined with a program */
    dhi_arena arena;
} dhi_join;

/* Changes neither method. Free the join's arena even after a failure. */
dhm_status dhi_join_compare(dhi_join *join, const dhm_method *method, const dhm_method *compiled,
                            dhm_error *error);

/* Examples of what shows that the two methods are different models', or NULL where they may be the
 * same model's. */
const char *dhi_join_refutation(const dhi_join *join);

/* `method` has been given the program's instructions by now. With `force`, contradicted kernels
 * and steps keep their handles. */
dhm_status dhi_join_apply(const dhi_join *join, dhm_method *method, const dhm_method *compiled,
                          bool force, dhm_error *error);

#endif
