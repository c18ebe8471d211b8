/* Gathers a profile's sites into the rows of a view. */
#include "view/view.h"

#include "base/number.h"

typedef struct grouper {
    dhm_view *view;
    dhi_table rows; /* key -> the row */
    dhi_row_key key;
    DHI_VEC(dhi_handle_vec) handles; /* by row: those of all its sites */
} grouper;

/* A site, with what the view's measure makes of it. */
typedef struct measured_site {
    const dhi_site *site;
    bool adds_up;
    dhm_unit unit;
    uint64_t self;
} measured_site;

/* Builds the site's key, and returns its row's name. */
static const char *label_site(grouper *work, const measured_site *measured) {
    const dhi_site *site = measured->site;
    bool apart_by_match =
        !dhi_view_has(work->view, DHI_VIEW_MIXES_MATCHES) && !dhi_is_claim(site->what.match);
    const uint32_t head[] = {site->method, measured->unit, apart_by_match ? site->what.match : 0};
    work->key.bytes.count = 0;
    dhi_key_add(&work->key, head, sizeof head);
    const char *label = work->view->kind->label(&work->key, site);
    dhi_key_add_text(&work->key, label);
    return work->key.failed ? NULL : label;
}

static uint32_t add_row(grouper *work, const measured_site *measured, const char *label) {
    dhm_view *view = work->view;
    const dhi_site *site = measured->site;
    const dhi_scope *scope = dhi_scope_of(view->profile, site->method);
    dhi_row row = {.what = site->what,
                   .method = site->method,
                   .born = (uint32_t)view->rows.count,
                   .adds_up = measured->adds_up,
                   .is_delegate_call = site->role == DHI_ROLE_DELEGATE_CALL};
    row.what.unit = measured->unit;
    row.row.runs = scope ? scope->runs : 1;
    if (!dhi_arena_keep(&view->arena, label, &row.what.name) ||
        !dhi_vec_push(&work->handles, (dhi_handle_vec){0}) || !dhi_vec_push(&view->rows, row))
        return DHI_NONE;
    return row.born;
}

/* DHI_NONE when out of memory. */
static uint32_t row_for(grouper *work, const measured_site *measured) {
    if (dhi_view_has(work->view, DHI_VIEW_OF_EVENTS))
        return add_row(work, measured, measured->site->what.name);
    const char *label = label_site(work, measured);
    bool added;
    dhi_slot *slot =
        label ? dhi_table_put(&work->rows, work->key.bytes.items, work->key.bytes.count, &added)
              : NULL;
    if (slot && added)
        slot->number = add_row(work, measured, label);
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

static bool add_site(grouper *work, uint32_t position, const measured_site *measured) {
    const dhi_site *site = measured->site;
    dhi_row *row = &work->view->rows.items[position];
    dhi_handle_vec *handles = &work->handles.items[position];
    dhm_match match = site->what.match;
    blend(&row->what, &site->what);
    row->has_aggregates |= site->what.kind == DHM_EVENT_AGGREGATE;
    row->row.count += site->count;
    row->row.self = dhi_add_capped(row->row.self, measured->self);
    row->row.accounted[match] = dhi_add_capped(row->row.accounted[match], measured->self);
    for (size_t i = 0; i < site->what.handle_count; i++)
        if (!dhi_vec_push(handles, site->what.handles[i]))
            return false;
    return true;
}

static bool list_members(dhm_view *view, dhi_row *row, const dhi_scope *scope) {
    dhm_member *members = dhi_arena_alloc(&view->arena, row->what.handle_count, sizeof *members);
    row->row.members = members;
    for (size_t i = 0; members && i < row->what.handle_count; i++) {
        const dhm_member *member = dhi_member_of(scope, &row->what, row->what.handles[i]);
        if (member)
            members[row->row.member_count++] = *member;
    }
    return members != NULL;
}

static bool finish_row(dhm_view *view, dhi_row *row, const dhi_handle_vec *handles) {
    const dhi_scope *scope = dhi_scope_of(view->profile, row->method);
    if (dhi_view_has(view, DHI_VIEW_OF_EVENTS) || !scope)
        return true;
    if (dhi_view_has(view, DHI_VIEW_MIXES_MATCHES))
        row->what.match = dhi_dominant_match(&row->row, row->what.match);
    if (!dhi_view_has(view, DHI_VIEW_OF_MEMBERS))
        row->what.serves_count = 0;
    if (dhi_view_has(view, DHI_VIEW_NESTS) && row->what.match == DHM_MATCH_OVERHEAD)
        row->what.module = NULL;
    if (!dhi_handles_keep(&view->arena, handles->items, handles->count, &row->what.handles,
                          &row->what.handle_count))
        return false;
    /* The members go by the nodes that the row's first site ran, before those become all. */
    if (dhi_view_has(view, DHI_VIEW_OF_MEMBERS) && !list_members(view, row, scope))
        return false;
    return !row->what.handle_count || dhi_find_nodes(scope, &view->arena, &row->what);
}

/* The time of events is listed with the summaries and counters that were logged among them. */
static bool in_view(const dhm_view *view, const measured_site *measured) {
    uint32_t method = measured->site->method;
    bool lists_all = view->measure == &dhi_time && dhi_view_has(view, DHI_VIEW_OF_EVENTS);
    return method != DHI_NONE && (method == DHI_LOADING) == view->options.loading &&
           (measured->adds_up || lists_all);
}

static bool group(grouper *work) {
    dhm_view *view = work->view;
    const dhi_trace *trace = &view->profile->trace;
    view->row_of = dhi_arena_alloc(&view->arena, trace->sites.count, sizeof *view->row_of);
    for (size_t i = 0; view->row_of && i < trace->sites.count; i++) {
        measured_site measured = {&trace->sites.items[i]};
        measured.adds_up = view->measure->of_site(measured.site, &measured.unit, &measured.self);
        view->row_of[i] = DHI_NONE;
        if (!in_view(view, &measured))
            continue;
        view->row_of[i] = row_for(work, &measured);
        if (view->row_of[i] == DHI_NONE || !add_site(work, view->row_of[i], &measured))
            return false;
    }
    for (size_t i = 0; i < work->handles.count; i++)
        if (!finish_row(view, &view->rows.items[i], &work->handles.items[i]))
            return false;
    return view->row_of != NULL;
}

dhm_status dhi_view_group(dhm_view *view, dhm_error *error) {
    grouper work = {.view = view};
    bool grouped = group(&work);
    for (size_t i = 0; i < work.handles.count; i++)
        free(work.handles.items[i].items);
    free(work.handles.items);
    free(work.key.bytes.items);
    dhi_table_free(&work.rows);
    dhi_arena_free(&work.key.labels);
    return grouped ? DHM_OK : dhi_no_memory(error);
}
