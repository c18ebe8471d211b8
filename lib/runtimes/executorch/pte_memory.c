/* Follows each method's tensors through its arenas, from their writers to their last readers.
 *
 * A program lists values, and several of them can be one tensor. A view of static sizes has no
 * instruction: it is a value that nothing writes, planned at the place of the tensor that it views.
 * Mutable buffers are the planned values that come before the inputs. Any other value that nothing
 * writes is a kernel's scratch. */
#include "map/op_names.h"
#include "runtimes/executorch/pte_walk.h"

#include <inttypes.h>

enum { SCRATCH_ALLOCATION, SCRATCH_SIZE };

/* In place of a tensor's position. */
#define NONE SIZE_MAX

typedef struct follower {
    dhi_pte_walk walk;
    dhi_memory_plan *plan;
    size_t *tensor_of;   /* by value: 1 + its position in the plan, or 0 */
    size_t *last_use_of; /* by value: see dhi_pte_find_last_uses */
    bool has_inputs;
    size_t *loop_ends; /* by instruction: the last jump back to it, or 0 */
    dhi_table places;  /* -> 1 + the tensor that was last put there */
} follower;

static dhi_cursor *cursor_of(follower *self) {
    return &self->walk.in.flat.cursor;
}

static size_t now(const follower *self) {
    return self->walk.origin.instruction < 0 ? 0 : (size_t)self->walk.origin.instruction;
}

static size_t last_put_at(const follower *self, dhi_pte_place place) {
    const dhi_slot *slot = dhi_table_find(&self->places, &place, sizeof place);
    return slot ? slot->number - 1 : NONE;
}

static size_t add_tensor(follower *self, dhi_planned_tensor tensor) {
    dhi_memory_plan *plan = self->plan;
    uint64_t room = tensor.arena < plan->arena_count ? plan->arenas[tensor.arena] : 0;
    dhi_pte_place place = {tensor.arena, tensor.offset};
    if (tensor.offset > room || tensor.bytes > room - tensor.offset) {
        dhi_cursor_fail(cursor_of(self), self->walk.plan.at, DHM_ERROR_MALFORMED,
                        "corrupt: in method %s, a tensor of %" PRIu64 " bytes at offset %" PRIu64
                        " leaves arena %" PRIu64 ", which has %" PRIu64,
                        plan->method, tensor.bytes, tensor.offset, tensor.arena, room);
        return NONE;
    }
    tensor.first = tensor.last = now(self);
    dhi_slot *slot = dhi_table_put(&self->places, &place, sizeof place, NULL);
    if (!slot || !dhi_vec_push(&plan->tensors, tensor)) {
        dhi_cursor_allocated(cursor_of(self), false);
        return NONE;
    }
    slot->number = plan->tensors.count;
    return plan->tensors.count - 1;
}

static size_t add_value(follower *self, const dhi_pte_tensor *from, dhi_tensor_role role,
                        dhi_origin origin) {
    dhi_pte *in = &self->walk.in;
    self->plan->has_unplanned |= from->bytes && !from->is_planned;
    if (!from->bytes || !from->is_planned)
        return NONE;
    const char *name = from->name.size ? dhi_arena_text(in->arena, from->name) : NULL;
    dhi_cursor_allocated(cursor_of(self), name || !from->name.size);
    return add_tensor(
        self, (dhi_planned_tensor){.role = role,
                                   .arena = from->place.arena,
                                   .offset = from->place.offset,
                                   .bytes = from->bytes,
                                   .name = name,
                                   .dtype = from->dtype,
                                   .shape = dhi_pte_keep_shape(&in->flat, from->sizes, in->arena),
                                   .is_bound = from->is_bound,
                                   .origin = origin});
}

/* Makes the value stand for the tensor, which is in use now. */
static size_t use(follower *self, uint32_t id, size_t tensor) {
    self->tensor_of[id] = tensor + 1;
    if (tensor == NONE || !self->plan->tensors.items)
        return NONE;
    dhi_planned_tensor *used = &self->plan->tensors.items[tensor];
    used->last = now(self);
    if (self->last_use_of[id] > used->named_until)
        used->named_until = self->last_use_of[id];
    return tensor;
}

/* The tensor that a value which nothing has written can be a view of, or NONE. */
static size_t base_of(const follower *self, const dhi_pte_tensor *found) {
    size_t base = found->is_planned ? last_put_at(self, found->place) : NONE;
    const dhi_planned_tensor *there = base == NONE ? NULL : &self->plan->tensors.items[base];
    return there && there->bytes == found->bytes && dhi_same(there->dtype, found->dtype) ? base
                                                                                         : NONE;
}

static size_t read_value(follower *self, uint32_t id, uint32_t step) {
    size_t tensor = self->tensor_of[id] - 1;
    if (tensor == NONE) {
        dhi_pte_tensor found = dhi_pte_tensor_at(&self->walk.in, id);
        bool is_state = found.data || found.name.size ||
                        (!self->has_inputs && last_put_at(self, found.place) == NONE);
        tensor = base_of(self, &found);
        if (tensor == NONE && found.is_planned)
            tensor = add_value(self, &found, is_state ? DHI_TENSOR_STATE : DHI_TENSOR_TEMPORARY,
                               dhi_pte_step_origin(&self->walk, step));
    }
    dhi_planned_tensor *read = tensor == NONE ? NULL : &self->plan->tensors.items[tensor];
    if (read && read->role == DHI_TENSOR_STATE && read->origin.instruction < 0)
        read->origin = dhi_pte_step_origin(&self->walk, step);
    return use(self, id, tensor);
}

/* A result at the place of state, or of one of its call's operands, is written in place. */
static void write_value(follower *self, uint32_t id, uint32_t step) {
    dhi_pte_tensor found = dhi_pte_tensor_at(&self->walk.in, id);
    size_t tensor = self->tensor_of[id] - 1;
    size_t base = found.is_planned ? last_put_at(self, found.place) : NONE;
    if (tensor == NONE && base != NONE) {
        const dhi_planned_tensor *there = &self->plan->tensors.items[base];
        if ((there->role == DHI_TENSOR_STATE || there->last == now(self)) &&
            found.bytes <= there->bytes)
            tensor = base;
    }
    if (tensor == NONE)
        tensor =
            add_value(self, &found, DHI_TENSOR_TEMPORARY, dhi_pte_step_origin(&self->walk, step));
    use(self, id, tensor);
}

/* A kernel's out arguments, just before its last, are the tensors that it returns. */
static size_t count_reads(const dhi_pte_walk *walk) {
    const dhi_operand *operands = walk->operands.items;
    size_t reads = walk->operands.count;
    while (reads && operands[reads - 1].is_result)
        reads--;
    size_t writes = walk->operands.count - reads;
    for (size_t i = 0; i < writes; i++)
        if (writes > reads || operands[reads - writes + i].value != operands[reads + i].value)
            return reads;
    return reads - writes;
}

static void follow_kernel(follower *self) {
    const dhi_pte_walk *walk = &self->walk;
    const dhi_operand *operands = walk->operands.items;
    dhi_str name = dhi_kernel_name(walk->origin.op);
    bool returns_first =
        walk->kind == MOVE_CALL || dhi_str_ends(name, "_") || dhi_str_is(name, "et_view");
    size_t reads = count_reads(walk);
    if (!walk->operands.count)
        return;
    if (dhi_str_is(name, "et_copy_index")) /* it gathers a loop's results in its first argument */
        write_value(self, operands[0].value, DHI_SOME_STEP);
    size_t first =
        reads || returns_first ? read_value(self, operands[0].value, DHI_SOME_STEP) : NONE;
    for (size_t i = 1; i < reads; i++)
        read_value(self, operands[i].value, DHI_SOME_STEP);
    for (size_t i = reads; i < walk->operands.count; i++) {
        if (operands[i].is_result && returns_first)
            use(self, operands[i].value, first);
        else if (operands[i].is_result)
            write_value(self, operands[i].value, DHI_SOME_STEP);
    }
}

/* Whether a value that nothing has written is a view that the current call reads. A result can have
 * taken a tensor's place only once that is dead, and is used later. */
static bool is_view(follower *self, uint32_t id, const dhi_pte_tensor *found) {
    size_t base = base_of(self, found);
    if (base == NONE)
        return false;
    const dhi_planned_tensor *there = &self->plan->tensors.items[base];
    bool is_unread = there->last == there->first && there->role != DHI_TENSOR_INPUT;
    return is_unread || there->role == DHI_TENSOR_STATE || there->named_until > now(self) ||
           self->last_use_of[id] <= now(self) + 1;
}

/* Where the payload does not say: the results come last, as values that were made in a row. */
static void infer_results(follower *self) {
    dhi_operand *operands = self->walk.operands.items;
    size_t count = self->walk.operands.count;
    for (size_t i = count; i-- > 0;) {
        uint32_t id = operands[i].value;
        dhi_pte_tensor found = dhi_pte_tensor_at(&self->walk.in, id);
        if (i + 1 < count && (id + 1 != operands[i + 1].value || self->tensor_of[id] ||
                              !found.is_planned || is_view(self, id, &found)))
            break;
        operands[i].is_result = true;
    }
}

static void add_scratch(follower *self) {
    dhi_flat *flat = &self->walk.in.flat;
    dhi_flat_vector buffers = dhi_flat_items(flat, self->walk.body, CALL_SCRATCH, 4);
    for (size_t i = 0; i < buffers.count && flat->cursor.status == DHM_OK; i++) {
        dhi_flat_table buffer = dhi_flat_table_at(flat, buffers, i);
        dhi_pte_place place =
            dhi_pte_read_place(flat, dhi_flat_child(flat, buffer, SCRATCH_ALLOCATION));
        uint64_t bytes = dhi_flat_number(flat, buffer, SCRATCH_SIZE, 8, 0);
        if (bytes)
            add_tensor(self, (dhi_planned_tensor){.role = DHI_TENSOR_SCRATCH,
                                                  .arena = place.arena,
                                                  .offset = place.offset,
                                                  .bytes = bytes,
                                                  .origin = self->walk.origin});
    }
}

/* Returns the call's place in the source: that of the step that writes its last result. */
static dhi_origin follow_delegate(follower *self) {
    dhi_pte_walk *walk = &self->walk;
    uint32_t last_step = DHI_SOME_STEP;
    self->plan->has_delegates = true;
    if (!walk->has_contents)
        infer_results(self);
    for (size_t i = 0; i < walk->operands.count; i++) {
        const dhi_operand *operand = &walk->operands.items[i];
        last_step = operand->is_result ? operand->step : last_step;
        if (!operand->is_result)
            read_value(self, operand->value, operand->step);
    }
    for (size_t i = 0; i < walk->operands.count; i++)
        if (walk->operands.items[i].is_result)
            write_value(self, walk->operands.items[i].value, walk->operands.items[i].step);
    add_scratch(self);
    return dhi_pte_step_origin(walk, last_step);
}

static void follow_instruction(follower *self) {
    dhi_pte_walk *walk = &self->walk;
    dhi_origin origin = walk->origin;
    if (walk->kind == DELEGATE_CALL)
        origin = follow_delegate(self);
    else
        follow_kernel(self);
    if (walk->kind == JUMP_FALSE_CALL) {
        uint64_t target = dhi_flat_number(&walk->in.flat, walk->body, JUMP_TARGET, 4, 0);
        self->plan->has_jumps = true;
        if (target < now(self))
            self->loop_ends[target] = now(self);
    }
    dhi_cursor_allocated(cursor_of(self), dhi_vec_push(&self->plan->instructions, origin));
}

static void follow_ends(follower *self, unsigned field) {
    dhi_pte *in = &self->walk.in;
    dhi_flat_vector ends = dhi_flat_items(&in->flat, self->walk.plan, field, 4);
    for (size_t i = 0; i < ends.count; i++) {
        uint32_t id = (uint32_t)dhi_flat_number_at(&in->flat, ends, i, 4);
        dhi_pte_tensor found = dhi_pte_tensor_at(in, id);
        dhi_origin outside = {.method = self->plan->method, .instruction = -1};
        if (!found.is_tensor)
            continue;
        if (field == PLAN_INPUTS) {
            use(self, id, add_value(self, &found, DHI_TENSOR_INPUT, outside));
            continue;
        }
        size_t tensor = read_value(self, id, DHI_SOME_STEP);
        if (tensor != NONE && self->plan->tensors.items[tensor].role == DHI_TENSOR_TEMPORARY)
            self->plan->tensors.items[tensor].role = DHI_TENSOR_OUTPUT;
    }
}

static void add_state(follower *self) {
    dhi_pte *in = &self->walk.in;
    dhi_flat_vector inputs = dhi_flat_items(&in->flat, self->walk.plan, PLAN_INPUTS, 4);
    uint64_t end = inputs.count ? dhi_flat_number_at(&in->flat, inputs, inputs.count - 1, 4) : 0;
    self->has_inputs = inputs.count > 0;
    for (uint32_t id = 0; id < end && id < in->values.count; id++) {
        dhi_pte_tensor found = dhi_pte_tensor_at(in, id);
        if (found.is_planned && !self->tensor_of[id] && base_of(self, &found) == NONE)
            use(self, id, add_value(self, &found, DHI_TENSOR_STATE, self->walk.origin));
    }
}

/* State lives throughout, and what a loop reads from before it lives until the loop ends. */
static void settle_lives(follower *self) {
    const dhi_memory_plan *plan = self->plan;
    dhi_flat *flat = &self->walk.in.flat;
    for (size_t i = 0; i < plan->tensors.count; i++) {
        dhi_planned_tensor *tensor = &plan->tensors.items[i];
        size_t from = tensor->role == DHI_TENSOR_INPUT ? 0 : tensor->first + 1;
        if (tensor->role == DHI_TENSOR_STATE) {
            tensor->first = 0;
            tensor->last = now(self);
        } else if (plan->has_jumps && dhi_flat_spend(flat, 0, tensor->last - tensor->first)) {
            for (size_t at = from, last = tensor->last; at <= last; at++)
                if (self->loop_ends[at] > tensor->last)
                    tensor->last = self->loop_ends[at];
        }
    }
}

/* The first size is not an arena's. */
static void read_arenas(follower *self) {
    dhi_pte *in = &self->walk.in;
    dhi_flat_vector sizes = dhi_flat_items(&in->flat, self->walk.plan, PLAN_ARENAS, 8);
    uint64_t *arenas = dhi_arena_alloc(in->arena, sizes.count, sizeof *arenas);
    if (!dhi_cursor_allocated(cursor_of(self), arenas != NULL) || !arenas)
        return;
    for (size_t i = 1; i < sizes.count; i++) {
        arenas[i] = dhi_flat_number_at(&in->flat, sizes, i, 8);
        if (arenas[i] > INT64_MAX)
            dhi_cursor_fail(cursor_of(self), sizes.at, DHM_ERROR_MALFORMED,
                            "corrupt: arena %zu of method %s has a negative size", i,
                            self->walk.name);
    }
    self->plan->arenas = arenas;
    self->plan->arena_count = sizes.count;
}

static void follow_method(follower *self) {
    const dhi_pte *in = &self->walk.in;
    self->tensor_of = dhi_calloc(in->values.count, sizeof *self->tensor_of);
    self->last_use_of = dhi_calloc(in->values.count, sizeof *self->last_use_of);
    self->loop_ends = dhi_calloc(in->instructions.count + 1, sizeof *self->loop_ends);
    read_arenas(self);
    bool has_room = self->tensor_of && self->last_use_of && self->loop_ends;
    if (dhi_cursor_allocated(cursor_of(self), has_room) && has_room) {
        dhi_pte_find_last_uses(&self->walk, self->last_use_of);
        follow_ends(self, PLAN_INPUTS);
        add_state(self);
        while (dhi_pte_next_instruction(&self->walk))
            follow_instruction(self);
        follow_ends(self, PLAN_OUTPUTS);
        settle_lives(self);
    }
    dhi_table_free(&self->places);
    free(self->tensor_of);
    free(self->last_use_of);
    free(self->loop_ends);
}

dhm_status dhi_pte_read_plans(const dhi_input *input, dhi_memory_plans *plans, dhm_error *error) {
    follower self = {.walk = dhi_pte_walk_start(input, plans->map, &plans->arena, error)};
    while (dhi_pte_next_method(&self.walk)) {
        dhi_memory_plan plan = {.method = self.walk.name};
        if (!dhi_cursor_allocated(cursor_of(&self), dhi_vec_push(&plans->methods, plan)))
            break;
        self.plan = &plans->methods.items[plans->methods.count - 1];
        follow_method(&self);
    }
    return dhi_pte_walk_finish(&self.walk);
}
