/* Says which value of a method's graph each logged tensor is, by following one run through it.
 *
 * placement.c does that for kernels and the program's outputs, and delegate_call.c for delegates.
 * A tensor is only given to a value whose type and shape it has. */
#ifndef DHI_EXECUTORCH_PLACEMENT_H
#define DHI_EXECUTORCH_PLACEMENT_H

#include "runtimes/executorch/tensors/debug_events.h"
#include "tensors/source_ops.h"

typedef struct dhi_placed {
    const dhi_lowered_value *value;
    const dhi_tensor *tensor;
} dhi_placed;

/* Set the first two fields, and leave the rest zero. */
typedef struct dhi_placement {
    const dhi_source_ops *ops;
    const dhi_debug_events *events;
    DHI_VEC(dhi_placed) placed; /* the surest first */
    size_t fits, misfits;       /* calls and outputs that do, and do not, belong to this method */
    size_t unnamed;             /* outputs of delegates that could not be told apart */
    const dhi_logged_call **ran_in; /* by node; NULL until it has run */
    const dhi_logged_call *end_of_calls;
    bool is_out_of_memory;
} dhi_placement;

/* Free the placement even after a failure. */
dhm_status dhi_place_run(dhi_placement *placement, const dhi_logged_run *run, dhm_error *error);
void dhi_placement_free(dhi_placement *placement);

static inline void dhi_place(dhi_placement *self, const dhi_lowered_value *value,
                             const dhi_tensor *tensor) {
    self->is_out_of_memory |= !dhi_vec_push(&self->placed, ((dhi_placed){value, tensor}));
}

static inline const dhi_tensor *dhi_logged_at(const dhi_placement *self, dhi_stretch stretch,
                                              size_t position) {
    return &self->events->values.items[stretch.first + position].tensor;
}

/* Whether the node only gives its input another shape, which the runtime does with no call. */
bool dhi_is_view(const dhi_lowered_node *node);

void dhi_place_delegate_call(dhi_placement *self, const dhi_logged_call *call,
                             const dhi_instruction *instruction);

#endif
