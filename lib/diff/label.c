/* Names each group by its members, and merges the groups that are to be seen as one. */
#include "diff/diff.h"

#include <inttypes.h>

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

/* Stores what, beside its name, tells the row from the others; or NULL where it merges with none.
 */
static dhm_status label_ops(dhm_diff *diff, dhm_change *change, const char *module,
                            const char **distinction, dhm_error *error) {
    const char *folded;
    DHI_TRY(dhi_fold_module(diff->selection.fold, &diff->arena, module, &folded, error));
    *distinction = NULL;
    if (dhi_same(module, folded))
        return DHM_OK;
    *distinction = dhi_arena_printf(&diff->arena, "%" PRIu32 " %s\n%s",
                                    change->member_count ? change->members[0].occurrence : 0,
                                    folded, change->source ? change->source : "");
    return dhi_allocated(*distinction, error);
}

static dhm_status label(dhm_diff *diff, dhi_change *row, const char **distinction,
                        dhm_error *error) {
    dhm_change *change = &row->change;
    dhi_str common = change->member_count ? common_module(change) : dhi_str_of(change->module);
    const char *module = common.data ? dhi_arena_text(&diff->arena, common) : NULL;
    if (change->member_count)
        change->name = name_ops(&diff->arena, change);
    DHI_TRY(dhi_allocated(change->name && (module || !common.data), error));
    const char *cut;
    DHI_TRY(
        dhi_select_module(&diff->selection, &diff->arena, module, &cut, &change->module, error));
    if (row->is_kept && diff->options.by == DHM_BY_OP)
        return label_ops(diff, change, module, distinction, error);
    if (!row->is_kept)
        change->name = "(not selected)";
    else if (diff->options.by == DHM_BY_MODULE && change->member_count)
        change->name = !module ? "(no module)" : module[0] ? change->module : "(model)";
    if (!row->is_kept || diff->options.by != DHM_BY_MODULE)
        change->module = NULL;
    change->source = NULL;
    change->members = NULL;
    change->member_count = 0;
    *distinction = "";
    return DHM_OK;
}

/* Stores the earlier row that this one joins, or else `position`, which is where it will stay. */
static dhm_status find_like_row(dhi_table *seen, const dhm_change *change, const char *distinction,
                                size_t *position, dhm_error *error) {
    const char *key = dhi_arena_printf(&seen->arena, "%d\xff%s\xff%s\xff%s", (int)change->unit,
                                       change->method, change->name, distinction);
    bool added = false;
    dhi_slot *slot = key ? dhi_table_put(seen, key, strlen(key), &added) : NULL;
    DHI_TRY(dhi_allocated(slot, error));
    if (added)
        slot->number = *position;
    *position = slot->number;
    return DHM_OK;
}

/* The members' list doubles whenever it is full, so that many layers are not copied many times. */
static dhm_status add_members(dhi_change *sum, const dhm_change *part, dhi_arena *arena,
                              dhm_error *error) {
    dhm_change *change = &sum->change;
    size_t count = change->member_count + part->member_count;
    if (!part->member_count)
        return DHM_OK;
    if (count > sum->member_room) {
        dhm_member *grown = dhi_arena_alloc(arena, count, 2 * sizeof *grown);
        DHI_TRY(dhi_allocated(grown, error));
        if (change->member_count)
            memcpy(grown, change->members, change->member_count * sizeof *grown);
        change->members = grown;
        sum->member_room = 2 * count;
    }
    memcpy((dhm_member *)change->members + change->member_count, part->members,
           part->member_count * sizeof *part->members);
    change->member_count = count;
    return DHM_OK;
}

static dhm_status label_and_merge(dhm_diff *diff, dhi_table *seen, dhm_error *error) {
    size_t kept = 0;
    for (size_t i = 0; i < diff->rows.count; i++) {
        dhi_change *row = &diff->rows.items[i];
        const char *distinction;
        size_t position = kept;
        DHI_TRY(label(diff, row, &distinction, error));
        if (distinction)
            DHI_TRY(find_like_row(seen, &row->change, distinction, &position, error));
        dhi_change *into = &diff->rows.items[position];
        if (position == kept) {
            diff->rows.items[kept++] = *row;
            continue;
        }
        DHI_TRY(dhi_change_absorb(into, row, &diff->arena, error));
        DHI_TRY(add_members(into, &row->change, &diff->arena, error));
        if (!dhi_same(into->change.source, row->change.source))
            into->has_several_lines = true;
    }
    diff->rows.count = kept;
    for (size_t i = 0; i < kept; i++)
        if (diff->rows.items[i].has_several_lines)
            diff->rows.items[i].change.source = NULL;
    return DHM_OK;
}

dhm_status dhi_diff_label(dhm_diff *diff, dhm_error *error) {
    dhi_table seen = {0};
    dhm_status status = label_and_merge(diff, &seen, error);
    dhi_table_free(&seen);
    return status;
}
