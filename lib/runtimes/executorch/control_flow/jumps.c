#include "runtimes/executorch/control_flow/jumps.h"

#include "map/op_names.h"

dhm_status dhi_jumps_of(const dhm_method *method, dhi_jumps *layout, dhm_error *error) {
    size_t count = method->instructions.count;
    *layout = (dhi_jumps){method->instructions.items, count, dhi_calloc(count, sizeof(size_t))};
    DHI_TRY(dhi_allocated(layout->jump_back, error));
    for (size_t i = 0; i < count; i++) {
        const dhm_instruction *call = &layout->instructions[i]->call;
        if (call->index != i) { /* a forced merge left instructions that the program lacks */
            layout->count = i;
            break;
        }
        if (call->kind == DHM_INSTRUCTION_JUMP && call->target < i)
            layout->jump_back[call->target] = i;
    }
    return DHM_OK;
}

bool dhi_jumps_calls(const dhi_jumps *layout, size_t at, const char *name) {
    return at < layout->count && layout->instructions[at]->call.kind == DHM_INSTRUCTION_KERNEL &&
           dhi_str_is(dhi_kernel_name(layout->instructions[at]->call.op), name);
}

/* Where the instruction jumps forward to, or 0 where it does not, or leaves the range. */
static size_t jump_ahead(const dhi_jumps *layout, size_t at, size_t end) {
    const dhm_instruction *call = &layout->instructions[at]->call;
    bool ahead = call->kind == DHM_INSTRUCTION_JUMP && call->target > at && call->target <= end;
    return ahead ? call->target : 0;
}

static bool branch_at(const dhi_jumps *layout, dhi_range within, dhi_construct *found) {
    size_t at = within.first;
    size_t otherwise = jump_ahead(layout, at, within.end);
    size_t end = otherwise > at + 1 ? jump_ahead(layout, otherwise - 1, within.end) : 0;
    if (end)
        *found = (dhi_construct){"cond", {at, end}, {{at + 1, otherwise - 1}, {otherwise, end}}, 2};
    return end != 0;
}

/* Takes a call of this name off the end of the range, where there is one. */
static bool drop_last(const dhi_jumps *layout, dhi_range *range, const char *name) {
    bool there = range->end > range->first && dhi_jumps_calls(layout, range->end - 1, name);
    range->end -= there;
    return there;
}

static bool loop_at(const dhi_jumps *layout, dhi_range within, dhi_construct *found) {
    if (!dhi_jumps_calls(layout, within.first, "sym_size"))
        return false;
    size_t top = within.first + 1;
    while (top < within.end && dhi_jumps_calls(layout, top, "copy_"))
        top++;
    size_t carries = top - within.first - 1;
    size_t jump = dhi_jumps_calls(layout, top, "select_copy") ? layout->jump_back[top] : 0;
    dhi_range body = {top + 1, jump};
    if (!jump || jump + 2 > within.end || !dhi_jumps_calls(layout, jump + 1, "sub") ||
        !drop_last(layout, &body, "eq") || !drop_last(layout, &body, "add"))
        return false;
    while (drop_last(layout, &body, "et_copy_index"))
        continue;
    for (size_t i = 0; i < carries; i++)
        if (!drop_last(layout, &body, "copy_"))
            return false;
    *found = (dhi_construct){carries ? "scan" : "map_impl", {within.first, jump + 2}, {body}, 1};
    return true;
}

bool dhi_construct_at(const dhi_jumps *layout, dhi_range within, dhi_construct *found) {
    return branch_at(layout, within, found) || loop_at(layout, within, found);
}
