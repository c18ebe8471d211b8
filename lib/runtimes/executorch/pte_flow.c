/* Works out which instruction's result each argument of a program's instructions is.
 *
 * Mostly that is the last instruction to have written the same value. A view of static sizes has no
 * instruction, though: it is a value of its own that nothing writes, planned at the very place of
 * the tensor that it views. Any other value that nothing writes is a weight or a buffer. */
#include "map/op_names.h"
#include "runtimes/executorch/pte_tensor.h"
#include "runtimes/executorch/vulkan/payload.h"
#include "runtimes/executorch/xnnpack/payload.h"

typedef DHI_VEC(uint32_t) id_vec;

typedef struct tracker {
    dhi_pte *in;
    dhi_flow flow;
    /* By value of the program: 1 + the flow's value, or 0 where nothing has written it. So 1 less
     * is the flow's value, or DHI_FLOW_NONE. */
    uint32_t *current;
    dhi_table places; /* a tensor's place and size -> the flow's value that was last put there */
    id_vec tensors;   /* the current instruction's tensor arguments, as the program's values */
    id_vec values;    /* the same, as the flow's */
} tracker;

/* Where a tensor is planned, and what it holds. This is a key, so it must have no padding. */
typedef struct place {
    dhi_pte_place start;
    uint64_t data_type, element_count;
} place;

static bool check_allocated(tracker *self, bool allocated) {
    return dhi_cursor_allocated(&self->in->flat.cursor, allocated);
}

static bool has_failed(const tracker *self) {
    return self->in->flat.cursor.status != DHM_OK;
}

static dhi_flat_table tensor_at(tracker *self, uint64_t id) {
    uint64_t type;
    dhi_flat_table value = dhi_pte_value(self->in, id, &type);
    return type == VALUE_TENSOR ? value : (dhi_flat_table){0};
}

/* False for a tensor that has no planned place. */
static bool place_of(tracker *self, dhi_flat_table tensor, place *found) {
    dhi_flat *flat = &self->in->flat;
    dhi_flat_table allocation = dhi_flat_child(flat, tensor, TENSOR_ALLOCATION);
    dhi_flat_vector sizes = dhi_flat_items(flat, tensor, TENSOR_SIZES, 4);
    uint64_t count = 1;
    for (size_t i = 0; i < sizes.count; i++)
        count *= dhi_flat_number_at(flat, sizes, i, 4);
    *found = (place){dhi_pte_read_place(flat, allocation),
                     dhi_flat_number(flat, tensor, TENSOR_TYPE, 1, 0), count};
    return allocation.at != 0;
}

/* Makes the program's value stand for `value` from here on. */
static void bind(tracker *self, uint32_t id, uint32_t value, bool takes_place) {
    place where;
    self->current[id] = value + 1;
    if (!takes_place || !place_of(self, tensor_at(self, id), &where))
        return;
    dhi_slot *slot = dhi_table_put(&self->places, &where, sizeof where, NULL);
    if (check_allocated(self, slot != NULL) && slot)
        slot->number = value;
}

static uint32_t write_tensor(tracker *self, uint32_t id, bool takes_place) {
    dhi_flat *flat = &self->in->flat;
    dhi_flat_vector sizes = dhi_flat_items(flat, tensor_at(self, id), TENSOR_SIZES, 4);
    uint32_t value =
        dhi_flow_add_value(&self->flow, dhi_pte_keep_shape(flat, sizes, &self->in->map->arena));
    check_allocated(self, value != DHI_FLOW_NONE);
    bind(self, id, value, takes_place);
    return value;
}

static uint32_t read_tensor(tracker *self, uint32_t id) {
    place where;
    if (!self->current[id] && place_of(self, tensor_at(self, id), &where)) {
        const dhi_slot *slot = dhi_table_find(&self->places, &where, sizeof where);
        self->current[id] = slot ? (uint32_t)slot->number + 1 : 0;
    }
    return self->current[id] - 1;
}

static void add_tensors(tracker *self, uint64_t id) {
    uint64_t type;
    dhi_flat *flat = &self->in->flat;
    dhi_flat_table value = dhi_pte_value(self->in, id, &type);
    if (type == VALUE_TENSOR)
        check_allocated(self, dhi_vec_push(&self->tensors, (uint32_t)id));
    if (type != VALUE_TENSOR_LIST && type != VALUE_OPTIONAL_TENSOR_LIST)
        return;
    dhi_flat_vector items = dhi_flat_items(flat, value, LIST_ITEMS, 4);
    for (size_t i = 0; i < items.count; i++) {
        uint64_t item = dhi_flat_number_at(flat, items, i, 4);
        if (item != ABSENT_ITEM && tensor_at(self, item).at)
            check_allocated(self, dhi_vec_push(&self->tensors, (uint32_t)item));
    }
}

/* Lists the call's tensors, and returns how many come before those of its last argument. */
static size_t list_tensors(tracker *self, dhi_flat_vector arguments) {
    size_t before_last = 0;
    self->tensors.count = 0;
    for (size_t i = 0; i < arguments.count; i++) {
        before_last = self->tensors.count;
        add_tensors(self, dhi_flat_number_at(&self->in->flat, arguments, i, 4));
    }
    if (!check_allocated(self, dhi_vec_reserve(&self->values, self->tensors.count + 1)))
        before_last = self->tensors.count = 0;
    return before_last;
}

static void add_op(tracker *self, const dhm_instruction *call, size_t reads, size_t writes) {
    if (has_failed(self))
        return;
    dhi_flow_op op = {.name = call->op,
                      .stem = dhi_kernel_stem(call->op),
                      .instruction = call->index,
                      .step = DHI_FLOW_NONE,
                      .reads = self->values.items,
                      .read_count = reads,
                      .writes = self->values.items + reads,
                      .write_count = writes};
    check_allocated(self, dhi_flow_keep_op(&self->flow, &self->in->map->arena, op));
}

/* A kernel's last argument is what it returns. Its out arguments, just before, are those same
 * tensors, and a kernel that works in place returns its first. */
static void track_kernel(tracker *self, const dhm_instruction *call, dhi_flat_vector arguments) {
    size_t reads = list_tensors(self, arguments);
    size_t writes = self->tensors.count - reads;
    if (!writes)
        return;
    const uint32_t *results = self->tensors.items + reads;
    bool works_in_place = dhi_str_ends(dhi_kernel_name(call->op), "_");
    if (!works_in_place && reads >= writes &&
        memcmp(results - writes, results, writes * sizeof *results) == 0)
        reads -= writes;
    for (size_t i = 0; i < reads; i++)
        self->values.items[i] = read_tensor(self, self->tensors.items[i]);
    /* A view shares its base's place, and later views there are the base's. */
    bool is_view = dhi_str_is(dhi_kernel_name(call->op), "et_view");
    for (size_t i = 0; i < writes; i++)
        self->values.items[reads + i] = write_tensor(self, results[i], !is_view);
    add_op(self, call, reads, writes);
}

/* For a call that does not say which arguments it writes: any that has not been written may be one.
 * Returns how many of its tensors are the flow's values. */
static size_t touch_tensors(tracker *self, dhi_flat_vector arguments) {
    size_t count = 0;
    place where;
    list_tensors(self, arguments);
    for (size_t i = 0; i < self->tensors.count; i++) {
        uint32_t id = self->tensors.items[i];
        bool is_last = i + 1 == self->tensors.count;
        if (self->current[id])
            self->values.items[count++] = self->current[id] - 1;
        else if (is_last || place_of(self, tensor_at(self, id), &where))
            self->values.items[count++] = write_tensor(self, id, true);
    }
    return count;
}

static void track_vulkan_ends(tracker *self, const dhm_instruction *call, dhi_flat_vector arguments,
                              const dhi_vulkan_graph *graph) {
    dhi_flat *flat = &self->in->flat;
    uint32_t *ends = dhi_calloc(arguments.count, sizeof *ends);
    if (!check_allocated(self, ends != NULL) || !ends) {
        free(ends);
        return;
    }
    for (size_t i = 0; i < graph->inputs.count; i++) {
        uint64_t id = dhi_flat_number_at(flat, arguments, i, 4);
        ends[i] = tensor_at(self, id).at ? read_tensor(self, (uint32_t)id) : DHI_FLOW_NONE;
    }
    dhi_vulkan_add_to_flow(graph, call, ends, &self->flow, &self->in->map->arena);
    dhi_cursor_check(&flat->cursor, graph->flat->cursor.status);
    for (size_t i = graph->inputs.count; i < arguments.count && flat->cursor.status == DHM_OK;
         i++) {
        uint64_t id = dhi_flat_number_at(flat, arguments, i, 4);
        if (tensor_at(self, id).at)
            bind(self, (uint32_t)id, ends[i], true);
    }
    free(ends);
}

static void finish_payload(tracker *self, const dhi_flat *payload) {
    dhi_cursor_check(&self->in->flat.cursor, payload->cursor.status);
    if (payload->budget < self->in->flat.budget)
        self->in->flat.budget = payload->budget;
}

/* A Vulkan call's arguments are its graph's inputs, and then its outputs. */
static bool track_vulkan(tracker *self, const dhm_instruction *call, dhi_flat_table body) {
    dhi_flat_vector arguments = dhi_flat_items(&self->in->flat, body, CALL_ARGUMENTS, 4);
    dhi_flat payload = dhi_pte_payload(self->in, body);
    dhi_vulkan_graph graph;
    bool is_seen = dhi_vulkan_open(&payload, &graph) &&
                   graph.inputs.count + graph.outputs.count == arguments.count;
    if (is_seen)
        track_vulkan_ends(self, call, arguments, &graph);
    finish_payload(self, &payload);
    return is_seen;
}

/* The call's tensors are values of the flow by now. */
static void track_xnnpack(tracker *self, const dhm_instruction *call, dhi_flat_table body) {
    dhi_flat_vector arguments = dhi_flat_items(&self->in->flat, body, CALL_ARGUMENTS, 4);
    uint32_t *ends = dhi_calloc(arguments.count, sizeof *ends);
    if (!check_allocated(self, ends != NULL) || !ends) {
        free(ends);
        return;
    }
    for (size_t i = 0; i < arguments.count; i++) {
        uint64_t id = dhi_flat_number_at(&self->in->flat, arguments, i, 4);
        ends[i] = id < self->in->values.count ? self->current[id] - 1 : DHI_FLOW_NONE;
    }
    dhi_flat payload = dhi_pte_payload(self->in, body);
    if (!has_failed(self))
        dhi_xnn_add_to_flow(&payload, call, ends, arguments.count, &self->flow,
                            &self->in->map->arena);
    finish_payload(self, &payload);
    free(ends);
}

static void track_delegate(tracker *self, const dhm_instruction *call, dhi_flat_table body) {
    if (dhi_same(call->backend, DHI_VULKAN_BACKEND) && track_vulkan(self, call, body))
        return;
    size_t count = touch_tensors(self, dhi_flat_items(&self->in->flat, body, CALL_ARGUMENTS, 4));
    if (dhi_same(call->backend, DHI_XNN_BACKEND) && call->step_count)
        track_xnnpack(self, call, body);
    add_op(self, call, count, 0);
}

/* What a branch or a loop writes is a value that no op of the flow makes, and so may be any. */
static void track_instruction(tracker *self, const dhm_instruction *call, bool is_in_body) {
    dhi_flat *flat = &self->in->flat;
    dhi_flat_table body = dhi_flat_child(
        flat, dhi_flat_table_at(flat, self->in->instructions, call->index), UNION_VALUE);
    if (call->kind == DHM_INSTRUCTION_MOVE) {
        uint64_t id = dhi_flat_number(flat, body, MOVE_TO, 4, 0);
        if (id < self->in->values.count && tensor_at(self, id).at)
            write_tensor(self, (uint32_t)id, true);
    }
    if (call->kind != DHM_INSTRUCTION_KERNEL && call->kind != DHM_INSTRUCTION_DELEGATE)
        return;
    dhi_flat_vector arguments = dhi_flat_items(flat, body, CALL_ARGUMENTS, 4);
    if (is_in_body)
        touch_tensors(self, arguments);
    else if (call->kind == DHM_INSTRUCTION_KERNEL)
        track_kernel(self, call, arguments);
    else
        track_delegate(self, call, body);
}

static void track_instructions(tracker *self, const dhm_method *method) {
    dhi_instruction *const *all = method->instructions.items;
    size_t count = method->instructions.count;
    /* By instruction: the end of the longest stretch that a jump spans from there. */
    size_t *spanned_to = dhi_calloc(count, sizeof *spanned_to);
    check_allocated(self, spanned_to != NULL);
    for (size_t i = 0; spanned_to && i < count; i++) {
        size_t target = all[i]->call.target;
        size_t first = target < i ? target : i;
        size_t end = target < i ? i : target;
        if (all[i]->call.kind == DHM_INSTRUCTION_JUMP && end > spanned_to[first])
            spanned_to[first] = end;
    }
    for (size_t i = 0, end = 0; spanned_to && i < count && !has_failed(self); i++) {
        end = spanned_to[i] > end ? spanned_to[i] : end;
        track_instruction(self, &all[i]->call, i < end);
    }
    free(spanned_to);
}

static void track_ends(tracker *self, dhi_flat_table plan, unsigned field) {
    dhi_flat_vector ends = dhi_flat_items(&self->in->flat, plan, field, 4);
    for (size_t i = 0; i < ends.count && !has_failed(self); i++) {
        uint32_t id = (uint32_t)dhi_flat_number_at(&self->in->flat, ends, i, 4);
        uint32_t value = DHI_FLOW_NONE;
        if (tensor_at(self, id).at)
            value = field == PLAN_INPUTS ? write_tensor(self, id, true) : read_tensor(self, id);
        check_allocated(self, field == PLAN_INPUTS ? dhi_vec_push(&self->flow.arguments, value)
                                                   : dhi_vec_push(&self->flow.results, value));
    }
}

void dhi_pte_read_flow(dhi_pte *in, dhi_flat_table plan, dhm_method *method) {
    tracker self = {.in = in, .current = dhi_calloc(in->values.count, sizeof(uint32_t))};
    if (check_allocated(&self, self.current != NULL) && self.current) {
        track_ends(&self, plan, PLAN_INPUTS);
        track_instructions(&self, method);
        track_ends(&self, plan, PLAN_OUTPUTS);
        method->flow = dhi_flow_keep(&self.flow, &in->map->arena);
        check_allocated(&self, method->flow != NULL);
    }
    dhi_flow_free(&self.flow);
    dhi_table_free(&self.places);
    free(self.current);
    free(self.tensors.items);
    free(self.values.items);
}
