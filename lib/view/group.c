/* Gathers a profile's sites into the rows of a view. */
#include "view/view.h"

#include "base/number.h"

typedef struct grouper {
    dhm_view *view;
    dhi_table rows; /* key -> the row */
    dhi_row_key key;
    dhi_table layers;                /* a row with the path of a module that was folded into it */
    DHI_VEC(dhi_handle_vec) handles; /* by row: those of all its sites */
    DHI_VEC(const char *) modules;   /* those of the site at hand */
    dhm_error *error;
} grouper;

/* A site, with what the view's measure makes of it. */
typedef struct measured_site {
    const dhi_site *site;
    bool adds_up;
    dhm_unit unit;
    uint64_t self;
    const char *layer; /* its module before folding */
    bool is_dropped;
} measured_site;

/* A fused kernel's own module is only what its ops share, so it is found by theirs as well. */
static dhm_status is_selected(grouper *self, const dhm_attribution *what, bool *keeps) {
    const dhi_selection *selection = &self->view->selection;
    *keeps = true;
    if (!dhi_selection_filters(selection))
        return DHM_OK;
    const char *op = what->op ? what->op : dhi_readable_name(what);
    const char *file = what->frame ? what->frame->file : NULL;
    self->modules.count = 0;
    DHI_TRY(dhi_allocated(dhi_vec_push(&self->modules, what->module), self->error));
    for (size_t i = 0; dhi_is_claim(what->match) && i < what->node_count; i++)
        if (!dhi_node_rides_along(what->nodes[i]))
            DHI_TRY(dhi_allocated(dhi_vec_push(&self->modules, what->nodes[i]->info.module),
                                  self->error));
    return dhi_selection_keeps(selection, op, file, self->modules.items, self->modules.count, keeps,
                               self->error);
}

/* Makes `shown` the site as the selection has it seen, with its module cut and folded. */
static dhm_status select_site(grouper *self, measured_site *measured, dhi_site *shown) {
    const dhi_selection *selection = &self->view->selection;
    const dhm_attribution *what = &measured->site->what;
    dhi_arena *arena = &self->view->arena;
    *shown = *measured->site;
    DHI_TRY(dhi_select_module(selection, arena, what->module, &measured->layer, &shown->what.module,
                              self->error));
    const char *folded;
    DHI_TRY(dhi_fold_module(selection->fold, arena, what->module, &folded, self->error));
    self->key.folded = dhi_same(what->module, folded) ? NULL : folded;
    const dhi_scope *scope = dhi_scope_of(self->view->profile, shown->method);
    self->key.place = self->key.folded ? dhi_place_in_module(scope, what) : 0;
    bool keeps;
    DHI_TRY(is_selected(self, what, &keeps));
    measured->is_dropped = !keeps;
    measured->site = shown;
    return DHM_OK;
}

/* Builds the site's key, and returns its row's name. */
static const char *label_site(grouper *self, const measured_site *measured) {
    const dhi_site *site = measured->site;
    bool apart_by_match =
        !dhi_view_has(self->view, DHI_VIEW_MIXES_MATCHES) && !dhi_is_claim(site->what.match);
    const uint32_t head[] = {site->method, measured->unit, apart_by_match ? site->what.match : 0,
                             measured->is_dropped};
    self->key.bytes.count = 0;
    dhi_key_add(&self->key, head, sizeof head);
    const char *label = self->view->kind->label(&self->key, site);
    dhi_key_add_text(&self->key, label);
    return self->key.failed ? NULL : label;
}

static uint32_t add_row(grouper *self, const measured_site *measured, const char *label) {
    dhm_view *view = self->view;
    const dhi_site *site = measured->site;
    const dhi_scope *scope = dhi_scope_of(view->profile, site->method);
    dhi_row row = {.what = site->what,
                   .method = site->method,
                   .born = (uint32_t)view->rows.count,
                   .adds_up = measured->adds_up,
                   .is_dropped = measured->is_dropped,
                   .is_delegate_call = site->role == DHI_ROLE_DELEGATE_CALL};
    row.what.unit = measured->unit;
    row.row.runs = scope ? scope->runs : 1;
    if (!dhi_arena_keep(&view->arena, label, &row.what.name) ||
        !dhi_vec_push(&self->handles, (dhi_handle_vec){0}) || !dhi_vec_push(&view->rows, row))
        return DHI_NONE;
    return row.born;
}

/* DHI_NONE when out of memory. */
static uint32_t row_for(grouper *self, const measured_site *measured) {
    if (dhi_view_has(self->view, DHI_VIEW_OF_EVENTS))
        return add_row(self, measured, measured->site->what.name);
    const char *label = label_site(self, measured);
    bool added;
    dhi_slot *slot =
        label ? dhi_table_put(&self->rows, self->key.bytes.items, self->key.bytes.count, &added)
              : NULL;
    if (slot && added)
        slot->number = add_row(self, measured, label);
    return slot ? (uint32_t)slot->number : DHI_NONE;
}

static const char *agreed(const char *a, const char *b) {
    return dhi_same(a, b) ? a : NULL;
}

/* Keeps only what is true of all the row's sites. */
static void blend(dhm_attribution *row, const dhm_attribution *site) {
    row->instruction = row->instruction == site->instruction ? row->instruction : -1;
    row->backend = agreed(row->backend, site->backend);
    row->label = agreed(row->label, site->label);
    row->track = agreed(row->track, site->track);
    row->op = agreed(row->op, site->op);
    row->module = agreed(row->module, site->module);
    row->source = agreed(row->source, site->source);
    if (!row->source || !dhi_same(row->frame->file, site->frame->file)) {
        row->source = NULL;
        row->frame = NULL;
    }
    row->kind = row->kind == site->kind ? row->kind : DHM_EVENT_DURATION;
    row->estimate |= site->estimate;
    if (site->match == DHM_MATCH_INFERRED && row->match == DHM_MATCH_EXACT)
        row->match = DHM_MATCH_INFERRED;
}

/* Only a row of one folded module has repeats. */
static dhm_status count_layer(grouper *self, dhi_row *row, const measured_site *measured) {
    if (!row->what.module || dhi_same(row->what.module, measured->layer)) {
        row->row.repeats = 1;
        return DHM_OK;
    }
    const char *key =
        dhi_arena_printf(&self->layers.arena, "%u %s", (unsigned)row->born, measured->layer);
    bool added;
    DHI_TRY(
        dhi_allocated(key && dhi_table_put(&self->layers, key, strlen(key), &added), self->error));
    row->row.repeats += added;
    return DHM_OK;
}

static dhm_status add_site(grouper *self, uint32_t position, const measured_site *measured) {
    const dhi_site *site = measured->site;
    dhi_row *row = &self->view->rows.items[position];
    dhi_handle_vec *handles = &self->handles.items[position];
    dhm_match match = site->what.match;
    blend(&row->what, &site->what);
    row->has_aggregates |= site->what.kind == DHM_EVENT_AGGREGATE;
    row->row.count += site->count;
    row->row.self = dhi_add_capped(row->row.self, measured->self);
    row->row.accounted[match] = dhi_add_capped(row->row.accounted[match], measured->self);
    for (size_t i = 0; i < site->what.handle_count; i++)
        DHI_TRY(dhi_allocated(dhi_vec_push(handles, site->what.handles[i]), self->error));
    return count_layer(self, row, measured);
}

static dhm_status finish_row(grouper *self, dhi_row *row, const dhi_handle_vec *handles) {
    dhm_view *view = self->view;
    const dhi_scope *scope = dhi_scope_of(view->profile, row->method);
    if (dhi_view_has(view, DHI_VIEW_OF_EVENTS) || !scope)
        return DHM_OK;
    if (dhi_view_has(view, DHI_VIEW_MIXES_MATCHES))
        row->what.match = dhi_dominant_match(&row->row, row->what.match);
    if (!dhi_view_has(view, DHI_VIEW_OF_MEMBERS))
        row->what.serves_count = 0;
    if (dhi_view_has(view, DHI_VIEW_NESTS) && row->what.match == DHM_MATCH_OVERHEAD)
        row->what.module = NULL;
    DHI_TRY(dhi_allocated(dhi_handles_keep(&view->arena, handles->items, handles->count,
                                           &row->what.handles, &row->what.handle_count),
                          self->error));
    return row->what.handle_count ? dhi_find_nodes(scope, &view->arena, &row->what, self->error)
                                  : DHM_OK;
}

/* The time of events is listed with the summaries and counters that were logged among them. */
static bool in_view(const dhm_view *view, const measured_site *measured) {
    uint32_t method = measured->site->method;
    bool lists_all = view->measure == &dhi_time && dhi_view_has(view, DHI_VIEW_OF_EVENTS);
    return method != DHI_NONE && (method == DHI_LOADING) == view->options.loading &&
           (measured->adds_up || lists_all);
}

static dhm_status group(grouper *self) {
    dhm_view *view = self->view;
    const dhi_trace *trace = &view->profile->trace;
    view->row_of = dhi_arena_alloc(&view->arena, trace->sites.count, sizeof *view->row_of);
    for (size_t i = 0; view->row_of && i < trace->sites.count; i++) {
        measured_site measured = {&trace->sites.items[i]};
        measured.adds_up = view->measure->of_site(measured.site, &measured.unit, &measured.self);
        view->row_of[i] = DHI_NONE;
        if (!in_view(view, &measured))
            continue;
        dhi_site shown;
        DHI_TRY(select_site(self, &measured, &shown));
        if (measured.is_dropped && !measured.adds_up)
            continue;
        view->row_of[i] = row_for(self, &measured);
        DHI_TRY(dhi_allocated(view->row_of[i] != DHI_NONE, self->error));
        DHI_TRY(add_site(self, view->row_of[i], &measured));
    }
    for (size_t i = 0; i < self->handles.count; i++)
        DHI_TRY(finish_row(self, &view->rows.items[i], &self->handles.items[i]));
    DHI_TRY(dhi_allocated(view->row_of, self->error));
    return dhi_view_add_work(view, self->error);
}

dhm_status dhi_view_group(dhm_view *view, dhm_error *error) {
    grouper self = {.view = view, .error = error};
    dhm_status status = group(&self);
    for (size_t i = 0; i < self.handles.count; i++)
        free(self.handles.items[i].items);
    free(self.handles.items);
    free((void *)self.modules.items);
    free(self.key.bytes.items);
    dhi_table_free(&self.rows);
    dhi_table_free(&self.layers);
    dhi_arena_free(&self.key.labels);
    return status;
}
