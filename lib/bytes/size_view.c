/* Groups a program's pieces into ranked rows, with those of an older program beside them. */
#include "bytes/size.h"

#include <math.h>

typedef struct grouper {
    dhm_size_view *view;
    dhi_selection selection;
    dhi_table rows;   /* key -> 1 + the row's position */
    dhi_table folded; /* each module that has been folded into a row */
    dhi_arena scratch;
    dhm_size_row rest;
    dhm_error *error;
} grouper;

const char *dhm_size_by_name(size_t position) {
    static const char *const names[DHI_SIZE_VIEWS] = {"module", "op", "kind", "dtype", "backend"};
    return position < DHI_SIZE_VIEWS ? names[position] : NULL;
}

const char *dhi_byte_kind_name(dhi_byte_kind kind) {
    static const char *const names[DHI_BYTE_KINDS] = {
        "weights",          "scales",       "state",    "delegate graph",
        "delegate payload", "instructions", "metadata", "padding"};
    return names[kind];
}

const dhi_origin *dhi_piece_origin(const dhi_piece *piece) {
    static const dhi_origin nowhere = {.instruction = -1};
    return piece->readers ? &piece->readers->origin : &nowhere;
}

static const char *label_of_kind(const dhi_piece *piece, dhi_arena *arena) {
    return dhi_arena_printf(arena, "(%s)", dhi_byte_kind_name(piece->kind));
}

static const char *label_of_payload(const dhi_piece *piece, dhi_arena *arena) {
    enum { NAMED = 3 };
    const char *label = dhi_arena_printf(arena, "(%s payload", dhi_piece_origin(piece)->backend);
    for (size_t i = 0; label && i < piece->module_count && i < NAMED; i++)
        label = dhi_arena_printf(arena, "%s%s%s", label, i ? ", " : ": ", piece->modules[i]);
    if (label && piece->module_count > NAMED)
        label = dhi_arena_printf(arena, "%s and %zu more", label, piece->module_count - NAMED);
    return label ? dhi_arena_printf(arena, "%s)", label) : NULL;
}

const char *dhi_piece_label(const dhi_piece *piece, dhi_arena *arena) {
    const char *backend = dhi_piece_origin(piece)->backend;
    if (piece->kind == DHI_BYTES_PAYLOAD)
        return label_of_payload(piece, arena);
    if (piece->kind == DHI_BYTES_DELEGATE_GRAPH)
        return dhi_arena_printf(arena, "(%s graph)", backend);
    if (!dhi_piece_is_constant(piece))
        return label_of_kind(piece, arena);
    if (backend)
        return dhi_arena_printf(arena, "(inside %s)", backend);
    return piece->readers ? "(no module)" : "(unread constants)";
}

static const char *label_of_backend(const dhi_piece *piece, dhi_arena *arena) {
    const char *backend = dhi_piece_origin(piece)->backend;
    return backend ? backend : piece->readers ? "(kernels)" : dhi_piece_label(piece, arena);
}

/* Stores the module as it was before folding. With no source, an op is the program's own. */
static dhm_status label_by_source(grouper *self, const dhi_piece *piece, dhm_size_row *row,
                                  const char **unfolded) {
    const dhi_origin *origin = dhi_piece_origin(piece);
    bool by_op = self->view->by == DHI_SIZE_BY_OP;
    if (dhi_piece_has_source(piece))
        DHI_TRY(dhi_select_module(&self->selection, &self->scratch, origin->module, unfolded,
                                  &row->module, self->error));
    if (by_op && dhi_piece_is_constant(piece)) {
        row->op = dhi_origin_op(origin);
        DHI_TRY(dhi_origin_source(origin, &self->scratch, &row->source, self->error));
    }
    row->modules = piece->modules;
    row->module_count = piece->module_count;
    row->name = row->op        ? row->op
                : !row->module ? dhi_piece_label(piece, &self->scratch)
                : *row->module ? row->module
                               : "(model)";
    return DHM_OK;
}

static dhm_status label(grouper *self, const dhi_piece *piece, dhm_size_row *row,
                        const char **unfolded) {
    dhi_size_by by = self->view->by;
    if (by == DHI_SIZE_BY_KIND)
        row->name = dhi_byte_kind_name(piece->kind);
    else if (by == DHI_SIZE_BY_BACKEND)
        row->name = label_of_backend(piece, &self->scratch);
    else if (by == DHI_SIZE_BY_DTYPE && dhi_piece_is_constant(piece))
        row->name = piece->dtype ? piece->dtype : "(no type)";
    else if (by == DHI_SIZE_BY_DTYPE)
        row->name = label_of_kind(piece, &self->scratch);
    else
        DHI_TRY(label_by_source(self, piece, row, unfolded));
    return dhi_allocated(row->name, self->error);
}

/* A line is not part of the key, since lines move between two versions of a model. */
static dhm_status find_row(grouper *self, dhm_size_row wanted, size_t *position) {
    dhm_size_view *view = self->view;
    const char *key =
        dhi_arena_printf(&self->scratch, "%zu %zu %s %s", strlen(wanted.name), wanted.module_count,
                         wanted.name, wanted.module ? wanted.module : "\n");
    dhi_slot *slot = key ? dhi_table_put(&self->rows, key, strlen(key), NULL) : NULL;
    DHI_TRY(dhi_allocated(slot, self->error));
    if (!slot->number) {
        DHI_TRY(dhi_allocated(dhi_arena_keep(&view->arena, wanted.name, &wanted.name) &&
                                  dhi_arena_keep(&view->arena, wanted.module, &wanted.module) &&
                                  dhi_arena_keep(&view->arena, wanted.source, &wanted.source) &&
                                  dhi_vec_push(&view->rows, wanted),
                              self->error));
        slot->number = view->rows.count;
    }
    *position = slot->number - 1;
    return DHM_OK;
}

static dhm_status count_repeat(grouper *self, size_t position, const char *unfolded) {
    const char *key = dhi_arena_printf(&self->scratch, "%zu %s", position, unfolded);
    bool is_new = false;
    DHI_TRY(
        dhi_allocated(key && dhi_table_put(&self->folded, key, strlen(key), &is_new), self->error));
    self->view->rows.items[position].repeats += is_new;
    return DHM_OK;
}

static dhm_status add_piece(grouper *self, const dhi_piece *piece, bool is_base) {
    dhm_size_row wanted = {0};
    dhm_size_row *row = &self->rest;
    const char *unfolded = NULL;
    size_t position = 0;
    bool keeps;
    DHI_TRY(dhi_origin_is_kept(dhi_piece_origin(piece), &self->selection, &keeps, self->error));
    if (keeps) {
        DHI_TRY(label(self, piece, &wanted, &unfolded));
        DHI_TRY(find_row(self, wanted, &position));
        row = &self->view->rows.items[position];
    }
    if (is_base) {
        row->base += piece->own;
        return DHM_OK;
    }
    row->bytes += piece->own;
    row->weights += dhi_piece_is_constant(piece) ? piece->own : 0;
    row->source = dhi_same(row->source, wanted.source) ? row->source : NULL;
    return dhi_same(unfolded, row->module) ? DHM_OK : count_repeat(self, position, unfolded);
}

static dhm_status add_pieces(grouper *self, const dhm_size *size, bool is_base) {
    for (size_t i = 0; size && i < size->layout.pieces.count; i++) {
        if (size->layout.pieces.items[i]->own)
            DHI_TRY(add_piece(self, size->layout.pieces.items[i], is_base));
        dhi_arena_free(&self->scratch);
    }
    return DHM_OK;
}

/* With no base, a row's change is its size. */
static uint64_t change_of(const dhm_size_row *row) {
    return row->bytes > row->base ? row->bytes - row->base : row->base - row->bytes;
}

static int by_rank(const void *left, const void *right) {
    const dhm_size_row *a = left;
    const dhm_size_row *b = right;
    if (change_of(a) != change_of(b))
        return DHI_ORDER(change_of(b), change_of(a));
    if (a->bytes != b->bytes)
        return DHI_ORDER(b->bytes, a->bytes);
    int order = strcmp(a->module ? a->module : "", b->module ? b->module : "");
    return order ? order : strcmp(a->name, b->name);
}

static dhm_status rank(grouper *self, size_t top) {
    dhm_size_view *view = self->view;
    dhm_size_row *rest = &self->rest;
    bool is_filtered = rest->bytes || rest->base;
    size_t cut = top && top < view->rows.count ? view->rows.count - top : 0;
    dhi_sort(view->rows.items, view->rows.count, sizeof *rest, by_rank);
    for (size_t i = 0; i < cut; i++) {
        const dhm_size_row *row = &view->rows.items[--view->rows.count];
        rest->bytes += row->bytes;
        rest->weights += row->weights;
        rest->base += row->base;
    }
    if (!cut && !is_filtered)
        return DHM_OK;
    rest->is_rest = true;
    rest->name = is_filtered ? "(the rest)" : dhi_arena_printf(&view->arena, "(%zu more)", cut);
    return dhi_allocated(rest->name && dhi_vec_push(&view->rows, *rest), self->error);
}

static dhm_status choose_view(dhm_size_view *view, const char *name, dhm_error *error) {
    const dhm_size *base = view->base;
    bool has_sources = view->size->has_sources && (!base || base->has_sources);
    view->by = name || has_sources ? DHI_SIZE_BY_MODULE : DHI_SIZE_BY_KIND;
    while (name && view->by < DHI_SIZE_VIEWS && !dhi_same(name, dhm_size_by_name(view->by)))
        view->by++;
    if (view->by == DHI_SIZE_VIEWS)
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "sizes are by module, op, kind, dtype or backend, not by %s", name);
    if (base && view->by <= DHI_SIZE_BY_OP && base->has_sources != view->size->has_sources)
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "only one of the programs has a map, so they cannot be compared by %s; "
                        "give %s, or compare by kind",
                        name, base->has_sources ? "--map" : "--base-map");
    return DHM_OK;
}

static dhm_status check_limit(const dhm_size_view *view, dhm_error *error) {
    if (!view->base || !isfinite(view->limit) || view->limit < 0)
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "a limit needs a base, and is a percentage of 0 or more");
    if (!view->base->layout.absent_count == !view->size->layout.absent_count)
        return DHM_OK;
    return dhi_fail(error, DHM_ERROR_ARGUMENT,
                    "only one of the programs has all its weights, so their growth cannot be "
                    "judged; give %s",
                    view->base->layout.absent_count ? "--base-data" : "--data");
}

static dhm_status fill(grouper *self, const dhm_size_view_options *options) {
    dhm_size_view *view = self->view;
    DHI_TRY(choose_view(view, options->by, self->error));
    if (view->has_limit)
        DHI_TRY(check_limit(view, self->error));
    DHI_TRY(dhi_selection_read(&self->selection, options->selection, self->error));
    DHI_TRY(add_pieces(self, view->size, false));
    DHI_TRY(add_pieces(self, view->base, true));
    return rank(self, options->top);
}

dhm_status dhm_size_view_new(const dhm_size *size, const dhm_size_view_options *options,
                             dhm_size_view **view, dhm_error *error) {
    dhm_size_view_options given;
    DHI_TRY(dhi_copy_options(&given, sizeof given, options, error));
    if (!size || !view)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the size or the place for its view is NULL");
    grouper self = {.view = malloc(sizeof *self.view), .error = error};
    DHI_TRY(dhi_allocated(self.view, error));
    *self.view = (dhm_size_view){
        .size = size, .base = given.base, .has_limit = given.has_limit, .limit = given.fail_above};
    dhm_status status = fill(&self, &given);
    dhi_selection_free(&self.selection);
    dhi_table_free(&self.rows);
    dhi_table_free(&self.folded);
    dhi_arena_free(&self.scratch);
    if (status == DHM_OK)
        *view = self.view;
    else
        dhm_size_view_free(self.view);
    return status;
}

void dhm_size_view_free(dhm_size_view *view) {
    if (!view)
        return;
    free(view->rows.items);
    dhi_arena_free(&view->arena);
    free(view);
}

const dhm_size_row *dhm_size_view_row(const dhm_size_view *view, size_t position) {
    return view && position < view->rows.count ? &view->rows.items[position] : NULL;
}

bool dhm_size_view_exceeds(const dhm_size_view *view) {
    return view && view->has_limit && view->size->total > view->base->total &&
           100 * (double)(view->size->total - view->base->total) >
               view->limit * (double)view->base->total;
}
