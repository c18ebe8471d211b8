/* Finds the instruction of each nested module's call, and gives both handles of their own. */
#include "runtimes/executorch/nested_modules.h"

#include <inttypes.h>

/* Calls that a record's instructions cannot tell apart: one backend, and the same handles. */
typedef struct likeness {
    size_t calls, instructions;
    size_t next, last; /* its first call that has no instruction yet, and its last */
    bool is_ordered;   /* its calls are of one chain, so their order is known */
} likeness;

typedef struct separation {
    dhm_method *method;
    const dhi_nested_call *calls;
    size_t call_count;
    dhm_handle stride;  /* call number k moves by k + 1 of these */
    size_t *next_alike; /* by call: the next of its likeness */
    dhi_table owners;   /* handle -> who used it first; see claim_handle */
    dhi_table likenesses;
    dhi_handle_vec handles; /* of the call last looked at */
    DHI_VEC(char) key;
    dhi_arena arena;
} separation;

static dhm_instruction *delegate_at(const separation *self, size_t position) {
    dhm_instruction *call = &self->method->instructions.items[position]->call;
    return call->kind == DHM_INSTRUCTION_DELEGATE ? call : NULL;
}

/* Notes that `owner` uses the handle, and sets `*collides` where another does too. The owner is 0
 * for the model, or 1 + the number of a call. */
static dhm_status claim_handle(separation *self, dhm_handle handle, size_t owner, bool *collides,
                               dhm_error *error) {
    bool added;
    dhi_slot *slot = dhi_table_put(&self->owners, &handle, sizeof handle, &added);
    DHI_TRY(dhi_allocated(slot, error));
    if (added)
        slot->number = owner;
    *collides |= handle != DHM_NO_HANDLE && slot->number != owner;
    return DHM_OK;
}

static dhm_status find_collision(separation *self, bool *collides, dhm_error *error) {
    const dhm_method *method = self->method;
    for (size_t i = 0, call = 0; i < method->nodes.count; i++) {
        while (call < self->call_count && self->calls[call].end <= i)
            call++;
        size_t owner = call < self->call_count && self->calls[call].first <= i ? call + 1 : 0;
        DHI_TRY(claim_handle(self, method->nodes.items[i]->info.handle, owner, collides, error));
    }
    /* Passes that ran after the record was taken numbered their ops above the model's alone. */
    for (size_t i = 0; i < method->instructions.count; i++) {
        const dhm_instruction *call = &method->instructions.items[i]->call;
        if (!delegate_at(self, i) && call->handle_count)
            DHI_TRY(claim_handle(self, call->handles[0], 0, collides, error));
    }
    /* A module whose graph is missing may hold any handle. */
    for (size_t i = 0; i < self->call_count; i++)
        *collides |= self->calls[i].first == self->calls[i].end;
    return DHM_OK;
}

static uint64_t raise_above(uint64_t stride, const dhm_handle *handles, size_t count) {
    for (size_t i = 0; i < count; i++)
        while (handles[i] != DHM_NO_HANDLE && stride <= handles[i])
            stride *= 10;
    return stride;
}

/* A power of ten, so that a handle still shows the number that it had in its module. */
static uint64_t choose_stride(const dhm_method *method) {
    uint64_t stride = 1000;
    for (size_t i = 0; i < method->nodes.count; i++)
        stride = raise_above(stride, &method->nodes.items[i]->info.handle, 1);
    for (size_t i = 0; i < method->instructions.count; i++) {
        const dhm_instruction *call = &method->instructions.items[i]->call;
        stride = raise_above(stride, call->handles, call->handle_count);
        if (call->entries)
            stride =
                raise_above(stride, call->entries->handles.items, call->entries->handles.count);
    }
    return stride;
}

static dhm_handle shift_of(const separation *self, size_t call) {
    return (dhm_handle)(call + 1) * self->stride;
}

static void move_instruction(dhm_instruction *call, dhm_handle shift) {
    for (size_t i = 0; i < call->handle_count; i++)
        ((dhm_handle *)call->handles)[i] += shift;
    for (size_t i = 0; call->entries && i < call->entries->handles.count; i++)
        call->entries->handles.items[i] += shift;
}

static void move_ops(const separation *self) {
    for (size_t call = 0; call < self->call_count; call++)
        for (size_t i = self->calls[call].first; i < self->calls[call].end; i++) {
            dhm_node_info *info = &self->method->nodes.items[i]->info;
            info->handle += info->has_handle ? shift_of(self, call) : 0;
        }
}

static size_t top_level_from(const separation *self, size_t call) {
    while (call < self->call_count && !self->calls[call].is_top_level)
        call++;
    return call;
}

/* Where there are as many delegate calls as nested ones, no partitioner has added or moved any. */
static bool all_are_nested(const separation *self) {
    size_t call = top_level_from(self, 0);
    for (size_t i = 0; i < self->method->instructions.count; i++) {
        const dhm_instruction *instruction = delegate_at(self, i);
        if (!instruction)
            continue;
        if (call == self->call_count || !dhi_same(instruction->backend, self->calls[call].backend))
            return false;
        call = top_level_from(self, call + 1);
    }
    return call == self->call_count;
}

static void pair_in_order(const separation *self) {
    size_t call = top_level_from(self, 0);
    for (size_t i = 0; i < self->method->instructions.count; i++)
        if (delegate_at(self, i)) {
            move_instruction(delegate_at(self, i), shift_of(self, call));
            call = top_level_from(self, call + 1);
        }
}

/* Finds the likeness or adds it. NULL when out of memory. */
static likeness *likeness_of(separation *self, const char *backend, const dhm_handle *handles,
                             size_t count) {
    backend = backend ? backend : "";
    size_t name_size = strlen(backend) + 1;
    size_t size = name_size + count * sizeof *handles;
    if (!dhi_vec_reserve(&self->key, size))
        return NULL;
    memcpy(self->key.items, backend, name_size);
    if (count)
        memcpy(self->key.items + name_size, handles, count * sizeof *handles);
    dhi_slot *slot = dhi_table_put(&self->likenesses, self->key.items, size, NULL);
    if (slot && !slot->pointer)
        slot->pointer = dhi_arena_alloc(&self->arena, 1, sizeof(likeness));
    return slot ? slot->pointer : NULL;
}

static likeness *likeness_of_call(separation *self, size_t number) {
    const dhi_nested_call *call = &self->calls[number];
    if (!dhi_vec_reserve(&self->handles, call->end - call->first + 1))
        return NULL;
    size_t count = 0;
    for (size_t i = call->first; i < call->end; i++) {
        const dhm_node *node = self->method->nodes.items[i];
        if (!node->graph->parent) /* an instruction's list leaves bodies out */
            self->handles.items[count++] = node->info.handle;
    }
    count = dhi_handles_normalise(self->handles.items, count);
    return likeness_of(self, call->backend, self->handles.items, count);
}

static likeness *likeness_of_instruction(separation *self, const dhm_instruction *call) {
    return likeness_of(self, call->backend, call->handles, call->handle_count);
}

/* Counts the calls and instructions of each likeness, and stores whether every call has an
 * instruction like it. */
static dhm_status group_by_likeness(separation *self, bool *all_found, dhm_error *error) {
    self->next_alike = dhi_arena_alloc(&self->arena, self->call_count, sizeof *self->next_alike);
    DHI_TRY(dhi_allocated(self->next_alike, error));
    size_t unfound = 0;
    for (size_t i = top_level_from(self, 0); i < self->call_count;
         i = top_level_from(self, i + 1)) {
        likeness *like = likeness_of_call(self, i);
        DHI_TRY(dhi_allocated(like, error));
        if (like->calls++) {
            self->next_alike[like->last] = i;
            like->is_ordered &= self->calls[like->last].chain == self->calls[i].chain;
            like->last = i;
        } else {
            *like = (likeness){.calls = 1, .next = i, .last = i, .is_ordered = true};
        }
        unfound++;
    }
    for (size_t i = 0; i < self->method->instructions.count; i++) {
        if (!delegate_at(self, i))
            continue;
        likeness *like = likeness_of_instruction(self, delegate_at(self, i));
        DHI_TRY(dhi_allocated(like, error));
        unfound -= like->instructions++ < like->calls;
    }
    *all_found = !unfound;
    return DHM_OK;
}

static dhm_status forget_handles(const separation *self, dhm_instruction *call, dhm_error *error) {
    call->handle_count = 0;
    if (call->entries)
        dhi_entries_free(call->entries);
    return dhi_map_warn(self->method->map, error,
                        "instruction %" PRIu32 " of %s has no source ops: it may call a nested "
                        "lowered module, whose handles the record does not tell from others",
                        call->index, self->method->name);
}

static dhm_status pair_by_likeness(separation *self, dhm_error *error) {
    bool all_found;
    DHI_TRY(group_by_likeness(self, &all_found, error));
    for (size_t i = 0; i < self->method->instructions.count; i++) {
        dhm_instruction *call = delegate_at(self, i);
        if (!call)
            continue;
        likeness *like = likeness_of_instruction(self, call);
        DHI_TRY(dhi_allocated(like, error));
        if (like->calls == like->instructions && like->is_ordered) {
            move_instruction(call, shift_of(self, like->next));
            like->next = self->next_alike[like->next];
        } else if (like->calls || !all_found) {
            DHI_TRY(forget_handles(self, call, error));
        }
    }
    return DHM_OK;
}

static dhm_status separate(separation *self, dhm_error *error) {
    bool collides = false;
    DHI_TRY(find_collision(self, &collides, error));
    if (!collides)
        return DHM_OK;
    uint64_t stride = choose_stride(self->method);
    if (self->call_count >= DHM_NO_HANDLE / stride)
        return dhi_fail(error, DHM_ERROR_LIMIT,
                        "method %s has too few free handles for its nested lowered modules",
                        self->method->name);
    self->stride = (dhm_handle)stride;
    if (all_are_nested(self))
        pair_in_order(self);
    else
        DHI_TRY(pair_by_likeness(self, error));
    move_ops(self);
    return DHM_OK;
}

dhm_status dhi_nested_separate(dhm_method *method, const dhi_nested_calls *calls,
                               dhm_error *error) {
    separation self = {
        .method = method, .calls = calls->list.items, .call_count = calls->list.count};
    dhm_status status = self.call_count ? separate(&self, error) : DHM_OK;
    dhi_table_free(&self.owners);
    dhi_table_free(&self.likenesses);
    free(self.handles.items);
    free(self.key.items);
    dhi_arena_free(&self.arena);
    return status;
}
