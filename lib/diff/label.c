/* Names each group by its members, and gathers the groups of each module. */
#include "diff/diff.h"

static bool is_within(const char *path, dhi_str module) {
    return !module.size || (strncmp(path, module.data, module.size) == 0 &&
                            (!path[module.size] || path[module.size] == '.'));
}

/* No data where no member has a module. */
static dhi_str common_module(const dhm_change *change) {
    dhi_str module = {0};
    for (size_t i = 0; i < change->member_count; i++) {
        const char *own = change->members[i].module;
        module = module.data ? module : dhi_str_of(own);
        while (own && !is_within(own, module)) {
            size_t dot = dhi_str_find_last(module, ".");
            module.size = dot == DHI_NOWHERE ? 0 : dot;
        }
    }
    return module;
}

static const char *name_ops(dhi_arena *arena, const dhm_change *change) {
    enum { SHOWN = 4 };
    const char *text = change->members[0].op;
    for (size_t i = 1; text && i < change->member_count && i < SHOWN; i++)
        text = dhi_arena_printf(arena, "%s + %s", text, change->members[i].op);
    return text && change->member_count > SHOWN
               ? dhi_arena_printf(arena, "%s + %zu more", text, change->member_count - SHOWN)
               : text;
}

static dhm_status label(dhm_diff *diff, dhm_change *change, dhm_error *error) {
    dhi_str module = common_module(change);
    change->module = module.data ? dhi_arena_text(&diff->arena, module) : NULL;
    if (module.data && !change->module)
        return dhi_no_memory(error);
    if (diff->options.by == DHM_BY_OP) {
        change->name = name_ops(&diff->arena, change);
        return dhi_allocated(change->name, error);
    }
    change->name = !change->module ? "(no module)" : change->module[0] ? change->module : "(model)";
    change->source = NULL;
    change->members = NULL;
    change->member_count = 0;
    return DHM_OK;
}

static dhm_status merge_by_name(dhm_diff *diff, dhi_table *seen, dhm_error *error) {
    size_t kept = 0;
    for (size_t i = 0; i < diff->rows.count; i++) {
        const dhi_change *row = &diff->rows.items[i];
        const char *key = dhi_arena_printf(&seen->arena, "%d\xff%s\xff%s", (int)row->change.unit,
                                           row->change.method, row->change.name);
        bool added = false;
        dhi_slot *slot = key ? dhi_table_put(seen, key, strlen(key), &added) : NULL;
        if (!slot)
            return dhi_no_memory(error);
        if (added) {
            slot->number = kept;
            diff->rows.items[kept++] = *row;
        } else {
            DHI_TRY(dhi_change_absorb(&diff->rows.items[slot->number], row, &diff->arena, error));
        }
    }
    diff->rows.count = kept;
    return DHM_OK;
}

dhm_status dhi_diff_label(dhm_diff *diff, dhm_error *error) {
    for (size_t i = 0; i < diff->rows.count; i++) {
        dhm_change *change = &diff->rows.items[i].change;
        if (change->member_count)
            DHI_TRY(label(diff, change, error));
    }
    dhi_table seen = {0};
    dhm_status status = diff->options.by == DHM_BY_OP ? DHM_OK : merge_by_name(diff, &seen, error);
    dhi_table_free(&seen);
    return status;
}
