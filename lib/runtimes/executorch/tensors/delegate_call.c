/* A delegate call logs its inputs and then its outputs, and says nothing of which values they are.
 * The outputs are the values that leave its nodes, in the order of the record's list of handles. */
#include "runtimes/executorch/tensors/placement.h"

#include "map/op_names.h"

typedef struct leaving {
    const dhi_lowered_value *origin;
    size_t order;
} leaving;

typedef struct partition {
    dhi_placement *placement;
    const dhi_logged_call *call;
    const dhm_handle *handles; /* one for each node, those that quantize included */
    size_t handle_count;
    bool is_ordered;
    const dhi_lowered_node **nodes; /* by handle; NULL where it stands for no source op's node */
    DHI_VEC(leaving) outputs;
} partition;

static bool ran_here(const partition *self, const dhi_lowered_node *node) {
    return node && self->placement->ran_in[node->position] == self->call;
}

/* Whether all that it reads has been computed, or with `within_op`, all that its own source op
 * makes. The runtime does views with no call, so they are looked through. */
static bool is_ready(const partition *self, const dhi_lowered_node *node, bool within_op) {
    const dhi_logged_call **ran_in = self->placement->ran_in;
    for (size_t i = 0; i < node->input_count; i++) {
        const dhi_lowered_node *maker = node->inputs[i]->origin->maker;
        while (maker && !ran_in[maker->position] && dhi_is_view(maker))
            maker = maker->inputs[0]->origin->maker;
        if (maker && maker->group && !ran_in[maker->position] &&
            (!within_op || maker->group == node->group))
            return false;
    }
    return true;
}

/* A source op may be shared between delegates and kernels. Whether the kernels that are still to
 * come need this node, and all like it that follow. */
static bool is_left_to_kernels(const partition *self, const dhi_lowered_node *node) {
    enum { FURTHEST = 256 };
    const dhi_placement *placement = self->placement;
    size_t alike = 0;
    if (dhi_source_op_size(node) == 1)
        return false;
    for (const dhi_lowered_node *other = node; other; other = other->next_with_handle)
        alike += !placement->ran_in[other->position] &&
                 dhi_same(other->node->info.op, node->node->info.op);
    for (size_t i = 1; alike && i < FURTHEST && i < (size_t)(placement->end_of_calls - self->call);
         i++) {
        const dhi_logged_call *later = self->call + i;
        if (!later->values.count || !dhi_kernel_is_node(later->kernel, node->node))
            continue;
        const dhi_instruction *stated = dhi_method_find(placement->ops->method, later->instruction);
        alike -= stated && stated->call.handle_count == 1 &&
                 stated->call.handles[0] == node->node->info.handle;
    }
    return !alike;
}

/* A node that a pass folded away never runs, so readiness across source ops is only preferred. */
static const dhi_lowered_node *take_node(partition *self, dhm_handle handle) {
    const dhi_logged_call **ran_in = self->placement->ran_in;
    const dhi_lowered_node *node = dhi_source_ops_with_handle(self->placement->ops, handle);
    const dhi_lowered_node *chosen = NULL;
    for (; node && !(chosen && is_ready(self, chosen, false)); node = node->next_with_handle)
        if (node->group && !ran_in[node->position] && is_ready(self, node, !chosen) &&
            !is_left_to_kernels(self, node))
            chosen = node;
    if (chosen)
        ran_in[chosen->position] = self->call;
    return chosen;
}

static bool leaves(const partition *self, const dhi_lowered_value *value) {
    for (const dhi_reader_link *reading = value->readers; reading; reading = reading->next)
        if (!ran_here(self, reading->node))
            return true;
    return value->is_returned;
}

/* A value that leaves quantized has the place of its quantize node, which shares its handle. */
static size_t order_of(const partition *self, size_t entry, const dhi_lowered_value *value) {
    for (size_t i = entry + 1; value->static_form && i < self->handle_count; i++)
        if (self->handles[i] == self->handles[entry])
            return self->nodes[i] ? entry : i;
    return entry;
}

static int compare_orders(const void *a, const void *b) {
    const leaving *first = a;
    const leaving *second = b;
    return first->order != second->order ? DHI_ORDER(first->order, second->order)
                                         : DHI_ORDER(first->origin->number, second->origin->number);
}

static void list_outputs(partition *self) {
    for (size_t i = 0; i < self->handle_count; i++)
        self->nodes[i] = take_node(self, self->handles[i]);
    for (size_t i = 0; i < self->handle_count; i++)
        for (size_t j = 0; self->nodes[i] && j < self->nodes[i]->output_count; j++) {
            const dhi_lowered_value *value = self->nodes[i]->outputs[j];
            if (leaves(self, value))
                self->placement->is_out_of_memory |=
                    !dhi_vec_push(&self->outputs, ((leaving){value, order_of(self, i, value)}));
        }
    dhi_sort(self->outputs.items, self->outputs.count, sizeof *self->outputs.items, compare_orders);
}

/* The form of the value that the tensor can be, or NULL. */
static const dhi_lowered_value *form_of(const dhi_lowered_value *origin, const dhi_tensor *tensor) {
    if (dhi_tensor_fits(tensor, origin->described))
        return origin;
    return dhi_value_fits(origin->static_form, tensor) ? origin->static_form : NULL;
}

static bool place_in_order(partition *self, dhi_stretch logged) {
    if (!self->is_ordered || logged.count != self->outputs.count)
        return false;
    for (size_t i = 0; i < logged.count; i++)
        if (!form_of(self->outputs.items[i].origin, dhi_logged_at(self->placement, logged, i)))
            return false;
    for (size_t i = 0; i < logged.count; i++) {
        const dhi_tensor *tensor = dhi_logged_at(self->placement, logged, i);
        dhi_place(self->placement, form_of(self->outputs.items[i].origin, tensor), tensor);
    }
    return true;
}

/* The only tensor that can be the value, or NULL. */
static const dhi_tensor *only_tensor(const partition *self, dhi_stretch logged,
                                     const dhi_lowered_value *origin) {
    const dhi_tensor *only = NULL;
    for (size_t i = 0; i < logged.count; i++) {
        const dhi_tensor *tensor = dhi_logged_at(self->placement, logged, i);
        if (!form_of(origin, tensor))
            continue;
        if (only)
            return NULL;
        only = tensor;
    }
    return only;
}

/* Where the order cannot be trusted, a value and a tensor must each fit only the other. */
static size_t place_by_shape(partition *self, dhi_stretch logged) {
    size_t placed = 0;
    for (size_t i = 0; i < self->outputs.count; i++) {
        const dhi_lowered_value *origin = self->outputs.items[i].origin;
        const dhi_tensor *tensor = only_tensor(self, logged, origin);
        for (size_t j = 0; tensor && j < self->outputs.count; j++)
            tensor = j != i && form_of(self->outputs.items[j].origin, tensor) ? NULL : tensor;
        if (tensor)
            dhi_place(self->placement, form_of(origin, tensor), tensor);
        placed += tensor != NULL;
        self->placement->unnamed +=
            !tensor && origin->result != DHI_NO_RESULT && !origin->is_returned;
    }
    return placed;
}

/* Whether a value from outside the call, other than `origin`, can be the tensor. Weights are
 * inside.
 */
static bool reads_other(const partition *self, const dhi_lowered_value *origin,
                        const dhi_tensor *tensor) {
    for (size_t i = 0; i < self->handle_count; i++)
        for (size_t j = 0; self->nodes[i] && j < self->nodes[i]->input_count; j++) {
            const dhi_lowered_value *other = self->nodes[i]->inputs[j]->origin;
            bool is_passed =
                other->maker ? !ran_here(self, other->maker) : other->result != DHI_NO_RESULT;
            if (other != origin && is_passed && form_of(other, tensor))
                return true;
        }
    return false;
}

/* The method's own inputs are logged nowhere else, and show whether two runs are comparable. */
static void place_arguments(partition *self, dhi_stretch logged) {
    for (size_t i = 0; i < self->handle_count; i++)
        for (size_t j = 0; self->nodes[i] && j < self->nodes[i]->input_count; j++) {
            const dhi_lowered_value *origin = self->nodes[i]->inputs[j]->origin;
            bool is_argument = !origin->maker && origin->result != DHI_NO_RESULT;
            const dhi_tensor *tensor = is_argument ? only_tensor(self, logged, origin) : NULL;
            if (tensor && !reads_other(self, origin, tensor))
                dhi_place(self->placement, form_of(origin, tensor), tensor);
        }
}

static void place_ends(partition *self, size_t stated_count) {
    dhi_stretch all = self->call->values;
    size_t count = stated_count ? stated_count : self->outputs.count;
    if (count > all.count) {
        self->placement->misfits += all.count > 0;
        return;
    }
    dhi_stretch outputs = {all.first + all.count - count, count};
    bool fits = place_in_order(self, outputs) || place_by_shape(self, outputs);
    self->placement->fits += fits;
    if (fits && stated_count)
        place_arguments(self, (dhi_stretch){all.first, all.count - count});
}

/* The one value that leaves the ops of a delegate's identifier, or NULL. */
static const dhi_lowered_value *value_of_entry(const partition *self, const dhm_entries *entries,
                                               dhm_id id) {
    size_t position = entries ? dhi_entries_match(entries, id, false) : DHI_NOWHERE;
    if (position == DHI_NOWHERE)
        return NULL;
    const dhi_stored_entry *entry = &entries->stored.items[position];
    const dhi_lowered_node *last = NULL;
    for (size_t i = 0; i < entry->handle_count; i++) {
        const dhi_lowered_node *node = dhi_source_ops_with_handle(
            self->placement->ops, entries->handles.items[entry->first_handle + i]);
        for (; node; node = node->next_with_handle)
            if (node->group && ran_here(self, node) && (!last || node->position > last->position))
                last = node;
    }
    return last && last->output_count == 1 ? last->outputs[0] : NULL;
}

/* Several identifiers may share an op's handle, and only the last of them has its result. The
 * delegate's integers have scales of its own, so only floats are taken. */
static void place_inner(partition *self, const dhm_entries *entries) {
    dhi_stretch inner = self->call->inner;
    for (size_t i = inner.count; i-- > 0;) {
        const dhi_logged *logged = &self->placement->events->values.items[inner.first + i];
        const dhi_lowered_value *value = value_of_entry(self, entries, logged->id);
        if (dhi_value_fits(value, &logged->tensor) && !dhi_tensor_is_discrete(&logged->tensor))
            dhi_place(self->placement, value, &logged->tensor);
        else
            self->placement->unnamed++;
    }
}

/* Without the record's list, every node of the call's handles may be in it. */
static void list_every_node(partition *self, const dhm_instruction *call, dhi_handle_vec *handles) {
    for (size_t i = 0; i < call->handle_count; i++) {
        const dhi_lowered_node *node =
            dhi_source_ops_with_handle(self->placement->ops, call->handles[i]);
        for (; node; node = node->next_with_handle)
            self->placement->is_out_of_memory |= !dhi_vec_push(handles, call->handles[i]);
    }
    self->handles = handles->items;
    self->handle_count = handles->count;
}

/* Joining a record with its program can renumber the call's handles, and not its list. */
static bool has_true_list(const dhi_instruction *instruction) {
    const dhm_instruction *call = &instruction->call;
    for (size_t i = 0; i < instruction->listed_count; i++)
        if (!dhi_handles_contain(call->handles, call->handle_count, instruction->listed[i]))
            return false;
    return instruction->listed_count > 0;
}

void dhi_place_delegate_call(dhi_placement *self, const dhi_logged_call *call,
                             const dhi_instruction *instruction) {
    partition part = {self, call, instruction->listed, instruction->listed_count,
                      has_true_list(instruction)};
    dhi_handle_vec handles = {0};
    if (!part.is_ordered)
        list_every_node(&part, &instruction->call, &handles);
    part.nodes = (const dhi_lowered_node **)dhi_calloc(part.handle_count, sizeof *part.nodes);
    self->is_out_of_memory |= !part.nodes;
    if (part.nodes) {
        list_outputs(&part);
        place_ends(&part, instruction->output_count);
        place_inner(&part, instruction->call.entries);
    }
    free((void *)part.nodes);
    free(part.outputs.items);
    free(handles.items);
}
