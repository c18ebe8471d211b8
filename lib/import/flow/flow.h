/* A compiled method as a flow of tensors through ops: what ran, with no word of where it came from.
 *
 * An importer builds one from a program. It holds the program's kernels, the operators inside each
 * delegate whose payload shows them, and one op for each other delegate call. Every value is
 * written once, by an op that comes before its readers. match.h then finds each op's source. */
#ifndef DHI_FLOW_H
#define DHI_FLOW_H

#include "map/model.h"

/* Stands for no step, or no value. Weights and buffers are not values of the flow, since lowering
 * rearranges and merges them. */
#define DHI_FLOW_NONE UINT32_MAX

/* The source ops that one operator of a backend may have been made from, by their stems. Each list
 * ends in NULL. */
typedef struct dhi_fusion {
    const char *const *core; /* it holds just one of these */
    const char *const *also; /* and any number of these that follow it */
    bool takes_earlier;      /* or that come before it */
} dhi_fusion;

typedef struct dhi_flow_op {
    /* A kernel's or an operator's. NULL for a delegate call that shows nothing of its inside, which
     * does not say which way its arguments go either: all of them count as read. */
    const char *name;
    dhi_str stem;             /* of the name, as op_names.h has it */
    const dhi_fusion *fusion; /* NULL where it is one source op of its own name */
    bool is_unfamiliar;       /* the backend's own op, of which we know no source */
    /* A step that the exporter gave `handle`, or DHM_NO_HANDLE. It is checked and not searched for,
     * and its call is an op of the flow as well. */
    bool is_stated_step;
    dhm_handle handle;
    uint32_t instruction;
    uint32_t step; /* among its delegate call's; two ops may share one */
    const uint32_t *reads, *writes;
    size_t read_count, write_count;
} dhi_flow_op;

typedef struct dhi_flow {
    DHI_VEC(dhi_shape) values; /* a dynamic size is at its upper bound */
    DHI_VEC(dhi_flow_op) ops;
    DHI_VEC(uint32_t) arguments, results; /* of the method, by position */
} dhi_flow;

/* Returns the new value, or DHI_FLOW_NONE when out of memory. The shape's sizes are not copied. */
uint32_t dhi_flow_add_value(dhi_flow *flow, dhi_shape shape);

/* Appends the op, with copies of its lists in the arena. False when out of memory. */
bool dhi_flow_keep_op(dhi_flow *flow, dhi_arena *arena, dhi_flow_op op);

/* A copy that lives in the arena, or NULL when out of memory. */
const dhi_flow *dhi_flow_keep(const dhi_flow *flow, dhi_arena *arena);

void dhi_flow_free(dhi_flow *flow);

/* The count of elements, or for a shape with symbols, the product of its other sizes. */
uint64_t dhi_shape_count(const dhi_shape *shape);

#endif
