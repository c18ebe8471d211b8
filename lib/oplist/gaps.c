#include "oplist/gaps.h"

typedef struct comparison {
    const dhm_oplist *needed, *available;
    dhi_gaps *gaps;
    bool failed;
} comparison;

static void add_gap(comparison *lists, const char *kind, const char *name, const char *detail) {
    dhi_gap gap = {kind, name, detail};
    lists->failed |= !dhi_vec_push(&lists->gaps->list, gap);
}

static bool has_all_overloads(const dhm_oplist *list, const char *op) {
    const dhm_operator *entry = dhm_oplist_find_operator(list, op);
    return list->flags[DHM_OPLIST_ALL_OPERATORS] || (entry && entry->include_all_overloads);
}

static void compare_operator(comparison *lists, const dhm_operator *op) {
    const dhm_oplist *available = lists->available;
    if (!dhm_oplist_is_selected(available, op->name)) {
        add_gap(lists, "operator", op->name, NULL);
        return;
    }
    /* The flag means nothing on a name that has an overload. */
    if (op->include_all_overloads && !strchr(op->name, '.') &&
        !has_all_overloads(available, op->name))
        add_gap(lists, "overloads", op->name, NULL);
    if (lists->needed->is_of_program)
        return;
    if (op->is_root_operator && !dhm_oplist_is_root(available, op->name))
        add_gap(lists, "root", op->name, NULL);
    if (op->is_used_for_training && !dhm_oplist_is_for_training(available, op->name))
        add_gap(lists, "training", op->name, NULL);
}

/* Whether the other list has all that the group could need, or its operator is a gap already. */
static bool can_skip_items(const comparison *lists, size_t section, const char *name) {
    const dhm_oplist *available = lists->available;
    bool has_all = available->flags[DHM_OPLIST_ALL_OPERATORS];
    if (section != DHM_OPLIST_ET_KERNEL_METADATA)
        return has_all || available->flags[DHM_OPLIST_ALL_NON_OP_SELECTIVES];
    if (dhm_oplist_find_operator(lists->needed, name) && !dhm_oplist_is_selected(available, name))
        return true;
    /* PyTorch's lists have no kernel keys at all, and their builds take whole operators. */
    if (!has_all && !available->sections[section].groups.count) {
        lists->gaps->keys_skipped = true;
        return true;
    }
    const dhi_group *group = dhi_oplist_group(available, section, dhi_str_of(name));
    dhi_texts keys = dhi_group_items(group);
    return group ? dhi_str_among(dhi_str_of(DHI_DEFAULT_KERNEL), keys.items, keys.count) : has_all;
}

static dhi_str comparable(size_t section, const char *item) {
    return section == DHM_OPLIST_ET_KERNEL_METADATA ? dhi_without_version(item) : dhi_str_of(item);
}

static void compare_items(comparison *lists, size_t section, const dhi_group *group) {
    static const char *const kinds[] = {NULL, "custom-class", "build-feature", "dtype",
                                        "kernel-key"};
    dhi_texts offered =
        dhi_group_items(dhi_oplist_group(lists->available, section, dhi_str_of(group->name)));
    dhi_table present = {0};
    for (size_t i = 0; i < offered.count; i++) {
        dhi_str item = comparable(section, offered.items[i]);
        lists->failed |= !dhi_table_put(&present, item.data, item.size, NULL);
    }
    const char **items = dhi_sorted_items(group);
    lists->failed |= !items;
    for (size_t i = 0; items && i < group->items.count; i++) {
        dhi_str item = comparable(section, items[i]);
        bool named = dhi_section_has_names(section);
        if (!dhi_table_find(&present, item.data, item.size))
            add_gap(lists, kinds[section], named ? group->name : items[i], named ? items[i] : NULL);
    }
    free((void *)items);
    dhi_table_free(&present);
}

static void compare_section(comparison *lists, size_t section) {
    const dhi_group **groups = dhi_sorted_groups(&lists->needed->sections[section]);
    lists->failed |= !groups;
    for (size_t i = 0; groups && i < lists->needed->sections[section].groups.count; i++) {
        if (section == DHI_OPERATORS)
            compare_operator(lists, &groups[i]->op);
        else if (!can_skip_items(lists, section, groups[i]->name))
            compare_items(lists, section, groups[i]);
    }
    free((void *)groups);
}

dhm_status dhi_find_gaps(const dhm_oplist *needed, const dhm_oplist *available, dhi_gaps *gaps,
                         dhm_error *error) {
    comparison lists = {needed, available, gaps};
    for (size_t flag = 0; flag < DHI_FLAG_COUNT; flag++)
        if (needed->flags[flag] && !available->flags[flag] &&
            !available->flags[DHM_OPLIST_ALL_OPERATORS])
            add_gap(&lists, "flag", dhi_flag_keys[flag], NULL);
    for (size_t section = DHI_OPERATORS; section > DHM_OPLIST_DEBUG_INFO; section--)
        compare_section(&lists, section);
    return dhi_allocated(!lists.failed, error);
}
