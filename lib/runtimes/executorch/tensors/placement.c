#include "runtimes/executorch/tensors/placement.h"

#include "map/op_names.h"

bool dhi_is_view(const dhi_lowered_node *node) {
    static const char *const views[] = {"view", "squeeze", "unsqueeze"};
    return node->group && node->input_count &&
           dhi_str_among(node->node->op.stem, views, DHI_COUNT(views));
}

static void place_outputs(dhi_placement *self, dhi_stretch outputs) {
    size_t expected = self->ops->method->signature.results.count;
    if (outputs.count && expected && outputs.count != expected) {
        self->misfits++;
        return;
    }
    for (size_t i = 0; i < outputs.count; i++) {
        const dhi_lowered_value *value = dhi_source_ops_returned(self->ops, i);
        const dhi_tensor *tensor = dhi_logged_at(self, outputs, i);
        if (dhi_value_fits(value, tensor)) {
            dhi_place(self, value, tensor);
            self->fits++;
        } else {
            self->misfits += value && tensor->dtype != DHI_DTYPE_OTHER;
        }
    }
}

/* Only the first output is held against the node: kernels leave the unused ones empty. */
static bool is_kernel_of(const dhi_placement *self, const dhi_logged_call *call, const char *kernel,
                         const dhi_lowered_node *node) {
    return !self->ran_in[node->position] && dhi_kernel_is_node(kernel, node->node) &&
           dhi_value_fits(node->outputs[0], dhi_logged_at(self, call->values, 0));
}

/* What a node reads has been computed, even where no call was seen to do so. */
static void note_run(dhi_placement *self, const dhi_logged_call *call,
                     const dhi_lowered_node *node) {
    DHI_VEC(const dhi_lowered_node *) waiting = {0};
    self->ran_in[node->position] = call;
    for (; node; node = waiting.count ? waiting.items[--waiting.count] : NULL)
        for (size_t i = 0; i < node->input_count; i++) {
            const dhi_lowered_node *maker = node->inputs[i]->origin->maker;
            if (!maker || self->ran_in[maker->position])
                continue;
            self->ran_in[maker->position] = call;
            self->is_out_of_memory |= !dhi_vec_push(&waiting, maker);
        }
    free((void *)waiting.items);
}

static void place_kernel(dhi_placement *self, const dhi_logged_call *call,
                         const dhm_instruction *stated) {
    if (!call->values.count || dhi_logged_at(self, call->values, 0)->dtype == DHI_DTYPE_OTHER ||
        stated->handle_count != 1)
        return;
    const dhi_lowered_node *node = dhi_source_ops_with_handle(self->ops, stated->handles[0]);
    const char *kernel = call->kernel ? call->kernel : stated->op;
    if (!node || !kernel) /* it is in the body of a branch or a loop, or does not say what it is */
        return;
    while (node && !is_kernel_of(self, call, kernel, node))
        node = node->next_with_handle;
    self->fits += node != NULL;
    self->misfits += node == NULL;
    if (!node)
        return;
    note_run(self, call, node);
    for (size_t i = 0; i < node->output_count && i < call->values.count; i++)
        if (dhi_value_fits(node->outputs[i], dhi_logged_at(self, call->values, i)))
            dhi_place(self, node->outputs[i], dhi_logged_at(self, call->values, i));
}

static void place_call(dhi_placement *self, const dhi_logged_call *call) {
    const dhi_instruction *instruction = dhi_method_find(self->ops->method, call->instruction);
    if (!instruction) {
        self->misfits += call->is_delegate || self->ops->method->listing == DHI_LISTS_ALL;
        return;
    }
    bool is_delegate = instruction->call.kind == DHM_INSTRUCTION_DELEGATE;
    if (is_delegate ? call->kernel != NULL : call->is_delegate)
        self->misfits++;
    else if (is_delegate)
        dhi_place_delegate_call(self, call, instruction);
    else
        place_kernel(self, call, &instruction->call);
}

/* A view outside any delegate logs nothing, and has the elements of its input. */
static void place_views(dhi_placement *self) {
    const dhi_source_ops *ops = self->ops;
    dhi_placed *seen = dhi_calloc(ops->value_count, sizeof *seen);
    self->is_out_of_memory |= !seen;
    for (size_t i = self->placed.count; seen && i-- > 0;)
        seen[self->placed.items[i].value->number] = self->placed.items[i];
    for (size_t i = 0; seen && i < ops->node_count; i++) {
        const dhi_lowered_node *node = &ops->nodes[i];
        if (!dhi_is_view(node) || (self->ran_in[i] && self->ran_in[i]->is_delegate))
            continue;
        const dhi_tensor *tensor = seen[node->inputs[0]->number].tensor;
        if (tensor && !node->inputs[0]->is_quantized) {
            seen[node->outputs[0]->number].tensor = tensor;
            dhi_place(self, node->outputs[0], tensor);
        }
    }
    free(seen);
}

dhm_status dhi_place_run(dhi_placement *placement, const dhi_logged_run *run, dhm_error *error) {
    placement->ran_in =
        (const dhi_logged_call **)dhi_calloc(placement->ops->node_count, sizeof *placement->ran_in);
    DHI_TRY(dhi_allocated(placement->ran_in, error));
    place_outputs(placement, run->outputs);
    if (run->calls.count)
        placement->end_of_calls =
            &placement->events->calls.items[run->calls.first + run->calls.count];
    for (size_t i = 0; i < run->calls.count; i++)
        place_call(placement, &placement->events->calls.items[run->calls.first + i]);
    place_views(placement);
    return dhi_allocated(!placement->is_out_of_memory, error);
}

void dhi_placement_free(dhi_placement *placement) {
    free(placement->placed.items);
    free((void *)placement->ran_in);
}
