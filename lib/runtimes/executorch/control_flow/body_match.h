/* Pairs the calls that one graph was compiled into with that graph's nodes. It goes by op and by
 * order, and leaves a call open where several source ops could be it.
 *
 * Take the nodes `a = add(x, x)`, `m = mul(a, a)` and `b = add(m, x)`. Any node may emit nothing,
 * so the calls are a subsequence of the nodes. In the calls "mul, add" the add can only be `b`,
 * while a lone "add" could be either and stays open.
 *
 * A partitioner may sort the graph anew, and then only edges tell the order. The calls "add, mul,
 * add" are still paired, since `b` depends on `a` and so runs after it in every order. */
#ifndef DHI_EXECUTORCH_CONTROL_FLOW_BODY_MATCH_H
#define DHI_EXECUTORCH_CONTROL_FLOW_BODY_MATCH_H

#include "map/index.h"

typedef struct dhi_body_call {
    /* "aten::sin.out"; for a branch or loop its node's op, as "cond"; NULL to pass it over. */
    const char *kernel;
    size_t at;            /* its instruction */
    const dhm_node *node; /* the answer; NULL where no node, or more than one, could be it */
} dhi_body_call;

/* What is known of a node's fate. */
typedef enum dhi_fate {
    DHI_FATE_UNSEEN,    /* no call has its op, so it was delegated or emits nothing */
    DHI_FATE_CANDIDATE, /* some call may run it */
    DHI_FATE_DELEGATED
} dhi_fate;

typedef struct dhi_body {
    const dhi_index *index;
    const dhm_graph *graph;
    dhi_body_call *calls; /* in the program's order */
    size_t call_count;
    bool reordered;  /* a partitioner sorted the graph anew, so only edges tell its order */
    dhi_fate *fates; /* by node number; the caller marks the delegated, and we the candidates */
    const size_t *placed; /* by node number: 1 + the instruction that is known to run it, or 0 */
    size_t *by_node;      /* scratch, by node number */
} dhi_body;

/* Whether the kernel runs the node's op, on tensors or on scalars as the node does. */
bool dhi_kernel_runs_node(const char *kernel, const dhm_node *node);

/* Sets the `node` of each call that only one node can be. */
dhm_status dhi_match_body(const dhi_body *body, dhm_error *error);

#endif
