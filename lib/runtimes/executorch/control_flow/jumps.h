/* Finds the branches and loops that ExecuTorch's emitter laid out as jumps. Build the layout once
 * for a method, and ask dhi_construct_at about each instruction. It knows these patterns, where a
 * call in brackets comes once for each carry, input or output:
 *
 *     cond   jump, TRUE BRANCH, jump, FALSE BRANCH
 *     map    sym_size, select_copy, BODY, et_copy_index, add, eq, jump back, sub
 *     scan   sym_size, [copy_], [select_copy], BODY, [copy_], [et_copy_index], add, eq,
 *            jump back, sub
 */
#ifndef DHI_EXECUTORCH_CONTROL_FLOW_JUMPS_H
#define DHI_EXECUTORCH_CONTROL_FLOW_JUMPS_H

#include "map/model.h"

/* Instructions from `first` up to, but not including, `end`. */
typedef struct dhi_range {
    size_t first, end;
} dhi_range;

typedef struct dhi_construct {
    const char *op; /* of its node: "cond", "map_impl" or "scan" */
    dhi_range whole;
    dhi_range bodies[2]; /* a scan's starts with the select_copy of each input but the first */
    size_t body_count;
} dhi_construct;

typedef struct dhi_jumps {
    dhi_instruction *const *instructions; /* every one, so that each index is its position */
    size_t count;
    size_t *jump_back; /* by instruction: the jump that returns to it, or 0 */
} dhi_jumps;

/* The caller frees `jump_back`. */
dhm_status dhi_jumps_of(const dhm_method *method, dhi_jumps *layout, dhm_error *error);

/* Whether instruction `at` calls the kernel of this name, such as "select_copy". */
bool dhi_jumps_calls(const dhi_jumps *layout, size_t at, const char *name);

/* Whether a branch or loop starts at the first instruction of `within`, and ends inside it. */
bool dhi_construct_at(const dhi_jumps *layout, dhi_range within, dhi_construct *found);

#endif
