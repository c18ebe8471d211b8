/* Stores groups, and hands out their content. */
#include "oplist/list.h"

const char *const dhi_section_keys[] = {"debug_info",      "custom_classes",     "build_features",
                                        "kernel_metadata", "et_kernel_metadata", "operators"};
const char *const dhi_flag_keys[] = {"include_all_operators", "include_all_non_op_selectives"};

dhm_oplist *dhm_oplist_new(void) {
    return calloc(1, sizeof(dhm_oplist));
}

void dhm_oplist_free(dhm_oplist *list) {
    if (!list)
        return;
    for (dhi_group *group = list->newest; group; group = group->older)
        free((void *)group->items.items);
    for (size_t i = 0; i < DHI_SECTION_COUNT; i++) {
        free((void *)list->sections[i].groups.items);
        dhi_table_free(&list->sections[i].by_name);
    }
    free((void *)list->warnings.items);
    dhi_table_free(&list->members);
    dhi_arena_free(&list->arena);
    free(list);
}

dhm_status dhi_oplist_deliver(dhm_oplist *made, dhm_status status, dhm_oplist **list) {
    if (status == DHM_OK)
        *list = made;
    else
        dhm_oplist_free(made);
    return status;
}

const dhi_group *dhi_oplist_group(const dhm_oplist *list, size_t section, dhi_str name) {
    const dhi_slot *slot =
        list && name.data ? dhi_table_find(&list->sections[section].by_name, name.data, name.size)
                          : NULL;
    const dhi_group *group = slot ? slot->pointer : NULL;
    return group && group->listed ? group : NULL;
}

static dhi_group *intern_group(dhm_oplist *list, dhi_section *section, const char *name) {
    dhi_slot *slot = dhi_table_put(&section->by_name, name, strlen(name), NULL);
    if (!slot || slot->pointer)
        return slot ? slot->pointer : NULL;
    dhi_group *group = dhi_arena_alloc(&list->arena, 1, sizeof *group);
    if (!group)
        return NULL;
    *group = (dhi_group){.name = dhi_table_key(slot), .older = list->newest};
    group->op = (dhm_operator){sizeof group->op, group->name};
    slot->pointer = list->newest = group;
    return group;
}

static dhi_slot *intern_member(dhm_oplist *list, const dhi_group *group, const char *text) {
    size_t size = strlen(text) + 1;
    char *key = malloc(sizeof group + size);
    if (!key)
        return NULL;
    memcpy(key, (const void *)&group, sizeof group);
    memcpy(key + sizeof group, text, size);
    dhi_slot *slot = dhi_table_put(&list->members, key, sizeof group + size, NULL);
    free(key);
    return slot;
}

static bool is_text(const char *text) {
    return text && dhi_utf8_prefix(dhi_str_of(text)) == strlen(text);
}

/* Makes every allocation, and changes nothing that a caller can see. The set grows last: `items`
 * may be a view of it, and so may `op.debug_info`. */
static dhm_status reserve_members(dhm_oplist *list, dhi_section *section, dhi_group *group,
                                  dhi_texts items, dhi_slot **members, dhm_error *error) {
    size_t fresh = 0;
    for (size_t i = 0; i < items.count; i++) {
        members[i] = intern_member(list, group, items.items[i]);
        DHI_TRY(dhi_allocated(members[i], error));
        fresh += !members[i]->number;
    }
    DHI_TRY(dhi_allocated(dhi_vec_reserve(&section->groups, 1), error));
    return dhi_allocated(dhi_vec_reserve(&group->items, fresh), error);
}

static void commit_members(dhi_section *section, dhi_group *group, dhi_slot **members,
                           size_t count) {
    if (!group->listed)
        section->groups.items[section->groups.count++] = group;
    group->listed = true;
    for (size_t i = 0; i < count; i++)
        if (!members[i]->number) {
            members[i]->number = 1;
            group->items.items[group->items.count++] = dhi_table_key(members[i]) + sizeof group;
        }
}

dhm_status dhi_oplist_put(dhm_oplist *list, size_t section, const char *name, dhi_texts items,
                          dhi_group **group, dhm_error *error) {
    bool valid = list && is_text(name);
    for (size_t i = 0; valid && i < items.count; i++)
        valid = items.items && is_text(items.items[i]);
    if (!valid)
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "the list is NULL, or text for `%s` is NULL or not UTF-8",
                        dhi_section_keys[section]);
    dhi_group *found = intern_group(list, &list->sections[section], name);
    dhi_slot **members = (dhi_slot **)dhi_calloc(items.count, sizeof *members);
    dhm_status status = dhi_allocated(found && members, error);
    if (status == DHM_OK)
        status = reserve_members(list, &list->sections[section], found, items, members, error);
    if (status == DHM_OK)
        commit_members(&list->sections[section], found, members, items.count);
    free((void *)members);
    if (group)
        *group = found;
    return status;
}

dhm_status dhi_oplist_warn(dhm_oplist *list, dhm_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = dhi_arena_vprintf(&list->arena, format, arguments);
    va_end(arguments);
    return dhi_allocated(text && dhi_vec_push(&list->warnings, text), error);
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int compare_groups(const void *a, const void *b) {
    return strcmp((*(const dhi_group *const *)a)->name, (*(const dhi_group *const *)b)->name);
}

static void *sorted_copy(const void *items, size_t count, size_t size,
                         int (*compare)(const void *, const void *)) {
    void *copy = dhi_calloc(count, size);
    if (copy && count) {
        memcpy(copy, items, count * size);
        dhi_sort(copy, count, size, compare);
    }
    return copy;
}

const dhi_group **dhi_sorted_groups(const dhi_section *section) {
    return (const dhi_group **)sorted_copy((const void *)section->groups.items,
                                           section->groups.count, sizeof(dhi_group *),
                                           compare_groups);
}

const char **dhi_sorted_items(const dhi_group *group) {
    dhi_texts items = dhi_group_items(group);
    return (const char **)sorted_copy((const void *)items.items, items.count, sizeof(char *),
                                      compare_texts);
}

const char *dhm_oplist_warning(const dhm_oplist *list, size_t position) {
    return list && position < list->warnings.count ? list->warnings.items[position] : NULL;
}

bool dhm_oplist_has_flag(const dhm_oplist *list, dhm_oplist_flag flag) {
    return list && (size_t)flag < DHI_FLAG_COUNT && list->flags[flag];
}

static const dhi_group *group_at(const dhm_oplist *list, size_t section, size_t position) {
    return list && position < list->sections[section].groups.count
               ? list->sections[section].groups.items[position]
               : NULL;
}

const dhm_operator *dhm_oplist_operator(const dhm_oplist *list, size_t position) {
    const dhi_group *group = group_at(list, DHI_OPERATORS, position);
    return group ? &group->op : NULL;
}

const dhm_operator *dhm_oplist_find_operator(const dhm_oplist *list, const char *name) {
    const dhi_group *group = dhi_oplist_group(list, DHI_OPERATORS, dhi_str_of(name));
    return group ? &group->op : NULL;
}

const char *dhm_oplist_name(const dhm_oplist *list, dhm_oplist_set set, size_t position) {
    bool has_names = (size_t)set < DHI_OPERATORS && dhi_section_has_names(set);
    const dhi_group *group = has_names ? group_at(list, set, position) : NULL;
    return group ? group->name : NULL;
}

const char *dhm_oplist_item(const dhm_oplist *list, dhm_oplist_set set, const char *name,
                            size_t position) {
    if ((size_t)set >= DHI_OPERATORS)
        return NULL;
    dhi_texts items = dhi_group_items(
        dhi_oplist_group(list, set, dhi_str_of(dhi_section_has_names(set) ? name : "")));
    return position < items.count ? items.items[position] : NULL;
}
