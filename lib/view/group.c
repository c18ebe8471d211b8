/* Which sites share a row in each view, and what that row is called. */
#include "view/view.h"

#include "base/number.h"

#include <inttypes.h>

typedef struct grouper {
    dhm_view *view;
    dhi_table rows; /* key -> 1 + the row */
    DHI_VEC(char) key;
    DHI_VEC(dhi_handle_vec) handles; /* by row: those of all its sites */
    dhi_arena scratch;
    bool failed;
} grouper;

static void add_to_key(grouper *work, const void *bytes, size_t size) {
    if (!dhi_vec_reserve(&work->key, size)) {
        work->failed = true;
    } else if (size) {
        memcpy(work->key.items + work->key.count, bytes, size);
        work->key.count += size;
    }
}

static void add_text_to_key(grouper *work, const char *text) {
    add_to_key(work, text ? text : "", text ? strlen(text) + 1 : 0);
    add_to_key(work, "\xff", 1);
}

static const char *backend_label(const dhi_site *site) {
    if (site->what.backend)
        return site->what.backend;
    if (site->what.match == DHM_MATCH_OVERHEAD)
        return "(framework)";
    if (site->what.match == DHM_MATCH_PARTITION)
        return "(unnamed delegate)";
    return site->key.instruction == DHI_NONE ? "(no backend)" : "(kernels)";
}

/* What a site with no source op is called in the views that are about the source. */
static const char *sourceless_label(grouper *work, const dhi_site *site) {
    const char *backend = site->what.backend;
    if (site->what.match == DHM_MATCH_UNKNOWN)
        return "(unknown)";
    if (site->what.match == DHM_MATCH_PARTITION)
        return dhi_arena_printf(&work->scratch, "(inside %s)", backend ? backend : "a delegate");
    return backend ? dhi_arena_printf(&work->scratch, "(%s overhead)", backend) : "(framework)";
}

static const char *op_label(grouper *work, const dhi_site *site) {
    const dhm_attribution *what = &site->what;
    if (dhi_is_claim(what->match)) {
        add_to_key(work, what->handles, what->handle_count * sizeof *what->handles);
        if (!what->handle_count && what->node_count)
            add_to_key(work, &what->nodes[0]->number, sizeof(size_t));
        if (what->node_count || !what->handle_count)
            return what->op ? what->op : what->name;
        return dhi_arena_printf(&work->scratch, "handle %" PRIu32 "%s", what->handles[0],
                                what->handle_count > 1 ? " + more" : "");
    }
    if (what->match == DHM_MATCH_OVERHEAD) {
        add_to_key(work, what->serves, what->serves_count * sizeof *what->serves);
        if (!what->backend && !what->serves_count && site->role == DHI_ROLE_WORK &&
            site->key.instruction == DHI_NONE)
            return site->type ? site->type : what->name;
        if (!what->serves_count || !what->op)
            return sourceless_label(work, site);
        return dhi_arena_printf(&work->scratch, "(overhead %s)", what->op);
    }
    /* With no source op to gather under, each event stands for itself. */
    const int64_t place[] = {what->instruction, site->key.ordinal};
    add_to_key(work, place, sizeof place);
    if (site->role == DHI_ROLE_DELEGATE_CALL)
        return dhi_arena_printf(&work->scratch, "(%s call %" PRId64 ")",
                                what->backend ? what->backend : "delegate", what->instruction);
    return site->kernel ? site->kernel : dhi_readable_name(what);
}

static const char *type_label(grouper *work, const dhi_site *site) {
    const dhm_attribution *what = &site->what;
    if (dhi_is_claim(what->match) && what->op)
        return what->op;
    if (what->match == DHM_MATCH_OVERHEAD || site->role == DHI_ROLE_DELEGATE_CALL)
        return sourceless_label(work, site);
    return site->type ? site->type : what->name;
}

static const char *module_label(grouper *work, const dhi_site *site) {
    const char *module = site->what.module;
    if (dhi_is_claim(site->what.match))
        return !module ? "(no module)" : module[0] ? module : "(model)";
    const char *label = sourceless_label(work, site);
    if (label && site->what.match == DHM_MATCH_PARTITION && module && module[0])
        return dhi_arena_printf(&work->scratch, "%s %s", module, label);
    return label;
}

static const char *line_label(grouper *work, const dhi_site *site) {
    if (!dhi_is_claim(site->what.match))
        return sourceless_label(work, site);
    add_text_to_key(work, site->what.frame ? site->what.frame->file : NULL);
    return site->what.source ? site->what.source : "(no source line)";
}

/* Builds the site's key, and returns its row's name. */
static const char *label_site(grouper *work, const dhi_site *site) {
    dhm_by by = work->view->options.by;
    bool apart_by_match = by != DHM_BY_BACKEND && !dhi_is_claim(site->what.match);
    const uint32_t head[] = {site->method, site->what.unit, apart_by_match ? site->what.match : 0};
    work->key.count = 0;
    add_to_key(work, head, sizeof head);
    const char *label = by == DHM_BY_OP       ? op_label(work, site)
                        : by == DHM_BY_TYPE   ? type_label(work, site)
                        : by == DHM_BY_MODULE ? module_label(work, site)
                        : by == DHM_BY_LINE   ? line_label(work, site)
                                              : backend_label(site);
    add_text_to_key(work, label);
    return label;
}

static uint32_t add_row(grouper *work, const dhi_site *site, const char *label) {
    dhm_view *view = work->view;
    const dhi_scope *scope = dhi_scope_of(view->profile, site->method);
    dhi_row row = {.what = site->what, .method = site->method, .born = (uint32_t)view->rows.count};
    row.row.runs = scope ? scope->runs : 1;
    if (!dhi_arena_keep(&view->arena, label, &row.what.name) ||
        !dhi_vec_push(&work->handles, (dhi_handle_vec){0}) || !dhi_vec_push(&view->rows, row))
        return DHI_NONE;
    return row.born;
}

static uint32_t row_for(grouper *work, const dhi_site *site) {
    if (work->view->options.by == DHM_BY_EVENT)
        return add_row(work, site, site->what.name);
    const char *label = label_site(work, site);
    bool added;
    dhi_slot *slot = label && !work->failed
                         ? dhi_table_put(&work->rows, work->key.items, work->key.count, &added)
                         : NULL;
    if (slot && added)
        slot->number = add_row(work, site, label);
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

static bool add_site(grouper *work, uint32_t position, const dhi_site *site) {
    dhi_row *row = &work->view->rows.items[position];
    dhi_handle_vec *handles = &work->handles.items[position];
    dhm_match match = site->what.match;
    blend(&row->what, &site->what);
    row->has_aggregates |= site->what.kind == DHM_EVENT_AGGREGATE;
    row->row.count += site->count;
    row->row.self = dhi_add_capped(row->row.self, site->self);
    row->row.accounted[match] = dhi_add_capped(row->row.accounted[match], site->self);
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
    dhm_by by = view->options.by;
    const dhi_scope *scope = dhi_scope_of(view->profile, row->method);
    if (by == DHM_BY_EVENT || !scope)
        return true;
    if (by == DHM_BY_BACKEND)
        row->what.match = dhi_dominant_match(&row->row, row->what.match);
    if (by != DHM_BY_OP)
        row->what.serves_count = 0;
    if (by == DHM_BY_MODULE && row->what.match == DHM_MATCH_OVERHEAD)
        row->what.module = NULL;
    if (!dhi_handles_keep(&view->arena, handles->items, handles->count, &row->what.handles,
                          &row->what.handle_count))
        return false;
    /* The members go by the nodes that the row's first site ran, before those become all. */
    if (by == DHM_BY_OP && !list_members(view, row, scope))
        return false;
    return !row->what.handle_count || dhi_find_nodes(scope, &view->arena, &row->what);
}

static bool in_view(const dhm_view *view, const dhi_site *site) {
    return site->method != DHI_NONE && (site->method == DHI_LOADING) == view->options.loading &&
           (view->options.by == DHM_BY_EVENT || dhi_is_timed(site->what.kind));
}

static bool group(grouper *work) {
    dhm_view *view = work->view;
    const dhi_trace *trace = &view->profile->trace;
    view->row_of = dhi_arena_alloc(&view->arena, trace->sites.count, sizeof *view->row_of);
    for (size_t i = 0; view->row_of && i < trace->sites.count; i++) {
        const dhi_site *site = &trace->sites.items[i];
        view->row_of[i] = in_view(view, site) ? row_for(work, site) : DHI_NONE;
        if (in_view(view, site) &&
            (view->row_of[i] == DHI_NONE || !add_site(work, view->row_of[i], site)))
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
    free(work.key.items);
    dhi_table_free(&work.rows);
    dhi_arena_free(&work.scratch);
    return grouped ? DHM_OK : dhi_no_memory(error);
}
