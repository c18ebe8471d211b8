/* The module hierarchy: each row's self time counts once in the total of every module above it. */
#include "view/view.h"

#include "base/bounds.h"
#include "base/number.h"

#include <math.h>

typedef struct tree {
    dhm_view *view;
    dhi_table rows; /* method, unit and path -> 1 + the module's row */
    dhm_error *error;
} tree;

static dhi_slot *slot_of(tree *modules, const dhi_row *row, dhi_str path) {
    const char *key = dhi_arena_printf(&modules->rows.arena, "%u %d %.*s", (unsigned)row->method,
                                       (int)row->what.unit, (int)path.size, path.data);
    return key ? dhi_table_put(&modules->rows, key, strlen(key), NULL) : NULL;
}

/* The module's row, made like `below` where it has no time of its own. NULL when out of memory. */
static dhi_row *module_row(tree *modules, const dhi_row *below, dhi_str path) {
    dhm_view *view = modules->view;
    dhi_slot *slot = slot_of(modules, below, path);
    if (slot && !slot->number) {
        dhi_row row = {.method = below->method,
                       .born = (uint32_t)view->rows.count,
                       .adds_up = true,
                       .row = {.runs = below->row.runs, .flops = NAN, .bytes = NAN, .repeats = 1},
                       .what = {.method = below->what.method,
                                .phase = below->what.phase,
                                .instruction = -1,
                                .match = below->what.match,
                                .kind = DHM_EVENT_DURATION,
                                .unit = below->what.unit}};
        row.has_aggregates = below->has_aggregates;
        row.what.module = dhi_arena_text(&view->arena, path);
        row.what.name = path.size ? row.what.module : "(model)";
        if (row.what.module && dhi_vec_push(&view->rows, row))
            slot->number = view->rows.count;
    }
    return slot && slot->number ? &view->rows.items[slot->number - 1] : NULL;
}

/* The module around `path`. Those deeper than any real model are passed over, or the prefixes of
 * one long path would fill the memory. */
static dhi_str parent_of(dhi_str path) {
    size_t end = 0;
    for (size_t at = 0, depth = 0; at < path.size && depth < DHI_MAX_NESTING; at++)
        if (path.data[at] == '.') {
            end = at;
            depth++;
        }
    return dhi_str_first(path, end);
}

static dhm_status add_to_ancestors(tree *modules, dhi_row row) {
    /* A partition's row stands beside the row of the module that holds it, not for it. */
    bool beside = !dhi_is_claim(row.what.match);
    for (dhi_str path = dhi_str_of(row.what.module); beside || path.size; beside = false) {
        path = beside ? path : parent_of(path);
        dhi_row *above = module_row(modules, &row, path);
        DHI_TRY(dhi_allocated(above, modules->error));
        above->row.total = dhi_add_capped(above->row.total, row.row.self);
        above->total_weight += row.weight;
        if (!above->row.count && row.row.repeats > above->row.repeats &&
            !strchr(row.what.module + path.size, '*'))
            above->row.repeats = row.row.repeats;
        if (!above->row.count && row.what.match > above->what.match)
            above->what.match = row.what.match;
    }
    return DHM_OK;
}

static dhm_status total_modules(tree *modules) {
    dhm_view *view = modules->view;
    size_t count = view->rows.count;
    for (size_t i = 0; i < count; i++) {
        dhi_row *row = &view->rows.items[i];
        row->row.total = row->row.self;
        row->total_weight = row->weight;
        if (!row->what.module || row->is_dropped || !dhi_is_claim(row->what.match))
            continue;
        dhi_slot *slot = slot_of(modules, row, dhi_str_of(row->what.module));
        DHI_TRY(dhi_allocated(slot, modules->error));
        slot->number = i + 1;
    }
    for (size_t i = 0; i < count; i++)
        if (view->rows.items[i].what.module && !view->rows.items[i].is_dropped)
            DHI_TRY(add_to_ancestors(modules, view->rows.items[i]));
    return DHM_OK;
}

dhm_status dhi_view_total_modules(dhm_view *view, dhm_error *error) {
    tree modules = {.view = view, .error = error};
    dhm_status status = total_modules(&modules);
    dhi_table_free(&modules.rows);
    return status;
}
