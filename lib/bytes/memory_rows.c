/* The tensors that are alive at a method's peak, as ranked rows. */
#include "bytes/memory.h"

typedef struct lister {
    const dhi_selection *selection;
    dhi_arena *arena;
    DHI_VEC(dhm_memory_row *) rows;
    dhi_table alike; /* where layers are folded: what a row stands for -> the row */
    dhm_memory_row rest;
    dhm_error *error;
} lister;

static const char *role_name(dhi_tensor_role role) {
    static const char *const names[] = {"temporary", "input", "output", "state", "scratch"};
    return names[role];
}

const char *dhi_tensor_name(const dhi_planned_tensor *tensor) {
    static const char *const labels[] = {"(temporary)", "(input)", "(output)", "(state)",
                                         "(scratch)"};
    bool is_made = tensor->role == DHI_TENSOR_TEMPORARY || tensor->role == DHI_TENSOR_OUTPUT;
    const char *op = dhi_origin_op(&tensor->origin);
    const char *maker = op ? op : tensor->origin.backend;
    return tensor->name ? tensor->name : is_made && maker ? maker : labels[tensor->role];
}

dhm_status dhi_describe_place(const dhi_origin *origin, dhi_arena *arena, dhm_memory_place **place,
                              dhm_error *error) {
    dhm_memory_place *made = dhi_arena_alloc(arena, 1, sizeof *made);
    DHI_TRY(dhi_allocated(made, error));
    *made = (dhm_memory_place){origin->instruction, dhi_origin_op(origin), origin->module, NULL,
                               origin->backend};
    *place = made;
    return dhi_origin_source(origin, arena, &made->source, error);
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

/* Stores the slot of the row that holds the same tensor of the other layers. */
static dhm_status find_alike(lister *self, const dhm_memory_row *row, dhi_slot **slot) {
    char type[DHI_TYPE_SIZE];
    const char *key =
        dhi_arena_printf(&self->alike.arena, "%s\n%s\n%s\n%s\n%s", row->kind, row->name,
                         or_empty(row->maker->module), or_empty(row->maker->source),
                         dhi_spell_type(row->dtype, (dhi_shape){row->shape, row->rank}, type));
    *slot = key ? dhi_table_put(&self->alike, key, strlen(key), NULL) : NULL;
    return dhi_allocated(*slot, self->error);
}

static void merge(dhm_memory_row *into, const dhm_memory_row *row) {
    into->bytes += row->bytes;
    into->count += row->count;
    into->last = row->last > into->last ? row->last : into->last;
}

static dhm_status add_tensor(lister *self, const dhi_planned_tensor *tensor) {
    dhm_memory_place *maker = NULL;
    const char *cut;
    bool keeps;
    DHI_TRY(dhi_origin_is_kept(&tensor->origin, self->selection, &keeps, self->error));
    DHI_TRY(dhi_describe_place(&tensor->origin, self->arena, &maker, self->error));
    DHI_TRY(dhi_select_module(self->selection, self->arena, maker->module, &cut, &maker->module,
                              self->error));
    dhm_memory_row row = {.name = dhi_tensor_name(tensor),
                          .kind = role_name(tensor->role),
                          .maker = maker,
                          .dtype = tensor->dtype,
                          .shape = tensor->shape.sizes,
                          .rank = tensor->shape.rank,
                          .bytes = tensor->bytes,
                          .count = 1,
                          .last = tensor->last};
    dhi_slot *slot = NULL;
    if (keeps && self->selection->fold) {
        /* A buffer's own name is a path too. */
        if (tensor->name)
            DHI_TRY(dhi_fold_module(true, self->arena, tensor->name, &row.name, self->error));
        DHI_TRY(find_alike(self, &row, &slot));
    }
    if (!keeps || (slot && slot->pointer)) {
        merge(keeps ? slot->pointer : &self->rest, &row);
        return DHM_OK;
    }
    dhm_memory_row *kept = dhi_arena_copy(self->arena, &row, 1, sizeof row);
    if (slot)
        slot->pointer = kept;
    return dhi_allocated(kept && dhi_vec_push(&self->rows, kept), self->error);
}

static int by_rank(const void *left, const void *right) {
    const dhm_memory_row *a = *(const dhm_memory_row *const *)left;
    const dhm_memory_row *b = *(const dhm_memory_row *const *)right;
    if (a->bytes != b->bytes)
        return DHI_ORDER(b->bytes, a->bytes);
    if (a->maker->instruction != b->maker->instruction)
        return DHI_ORDER(a->maker->instruction, b->maker->instruction);
    return a->last != b->last ? DHI_ORDER(a->last, b->last) : strcmp(a->name, b->name);
}

static dhm_status rank(lister *self, size_t top) {
    static const dhm_memory_place nowhere = {.instruction = -1};
    dhi_sort((void *)self->rows.items, self->rows.count, sizeof(dhm_memory_row *), by_rank);
    while (top && self->rows.count > top)
        merge(&self->rest, self->rows.items[--self->rows.count]);
    if (!self->rest.count)
        return DHM_OK;
    self->rest.name = dhi_arena_printf(self->arena, "(%zu more)", self->rest.count);
    self->rest.maker = &nowhere;
    dhm_memory_row *kept = dhi_arena_copy(self->arena, &self->rest, 1, sizeof *kept);
    return dhi_allocated(self->rest.name && kept && dhi_vec_push(&self->rows, kept), self->error);
}

static dhm_status list(lister *self, dhi_method_memory *method, size_t top) {
    dhm_method_memory *shown = &method->shown;
    size_t peak = shown->peak->instruction < 0 ? 0 : (size_t)shown->peak->instruction;
    for (size_t i = 0; i < method->plan->tensors.count; i++) {
        const dhi_planned_tensor *tensor = &method->plan->tensors.items[i];
        if (tensor->first <= peak && peak <= tensor->last)
            DHI_TRY(add_tensor(self, tensor));
    }
    DHI_TRY(rank(self, top));
    shown->row_count = self->rows.count;
    shown->rows = dhi_arena_copy(self->arena, (const void *)self->rows.items, self->rows.count,
                                 sizeof(dhm_memory_row *));
    return dhi_allocated(shown->rows, self->error);
}

dhm_status dhi_list_live_tensors(dhi_method_memory *method, const dhi_selection *selection,
                                 size_t top, dhi_arena *arena, dhm_error *error) {
    lister self = {.selection = selection, .arena = arena, .error = error};
    dhm_status status = list(&self, method, top);
    free((void *)self.rows.items);
    dhi_table_free(&self.alike);
    return status;
}
