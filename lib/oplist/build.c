/* Adds to lists, and merges them. */
#include "oplist/list.h"

static dhm_status put_operator(dhm_oplist *list, const dhm_operator *op, dhm_error *error) {
    static const char *const present_but_empty[] = {NULL};
    dhi_group *group;
    DHI_TRY(dhi_oplist_put(list, DHI_OPERATORS, op->name,
                           (dhi_texts){op->debug_info, op->debug_info_count}, &group, error));
    dhm_operator *merged = &group->op;
    merged->is_root_operator |= op->is_root_operator;
    merged->is_used_for_training |= op->is_used_for_training;
    merged->include_all_overloads |= op->include_all_overloads;
    if (op->debug_info || merged->debug_info)
        merged->debug_info = group->items.count ? group->items.items : present_but_empty;
    merged->debug_info_count = group->items.count;
    return DHM_OK;
}

dhm_status dhm_oplist_add_operator(dhm_oplist *list, const dhm_operator *op, dhm_error *error) {
    dhm_operator given;
    DHI_TRY(dhi_copy_options(&given, sizeof given, op, error));
    return put_operator(list, &given, error);
}

dhm_status dhm_oplist_merge_operators(dhm_oplist *list, const dhm_operator *a,
                                      const dhm_operator *b, dhm_error *error) {
    dhm_operator first;
    dhm_operator second;
    DHI_TRY(dhi_copy_options(&first, sizeof first, a, error));
    DHI_TRY(dhi_copy_options(&second, sizeof second, b, error));
    if (first.name && second.name && !dhi_same(first.name, second.name))
        return dhi_fail(error, DHM_ERROR_MISMATCH,
                        "cannot merge %.200s with %.200s: they are different operators", first.name,
                        second.name);
    /* Merged aside, so that a failure leaves neither half in the list. */
    dhm_oplist *aside = dhm_oplist_new();
    dhm_status status = aside ? put_operator(aside, &first, error) : dhi_no_memory(error);
    if (status == DHM_OK)
        status = put_operator(aside, &second, error);
    if (status == DHM_OK)
        status = dhm_oplist_add_operator(list, dhm_oplist_operator(aside, 0), error);
    dhm_oplist_free(aside);
    return status;
}

dhm_status dhm_oplist_add(dhm_oplist *list, dhm_oplist_set set, const char *name,
                          const char *const *items, size_t count, dhm_error *error) {
    if ((size_t)set >= DHI_OPERATORS)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "an operator list has no such set");
    if (dhi_section_has_names(set) != (name != NULL))
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "`%s` takes %s name", dhi_section_keys[set],
                        name ? "no" : "a");
    return dhi_oplist_put(list, set, name ? name : "", (dhi_texts){items, count}, NULL, error);
}

dhm_status dhm_oplist_set_flag(dhm_oplist *list, dhm_oplist_flag flag, bool value,
                               dhm_error *error) {
    if (!list || (size_t)flag >= DHI_FLAG_COUNT)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the list is NULL, or has no such flag");
    list->flags[flag] = value;
    return DHM_OK;
}

dhm_status dhm_oplist_from_allow_list(const char *const *names, size_t count, bool is_root_operator,
                                      bool is_used_for_training, dhm_oplist **list,
                                      dhm_error *error) {
    if (!list || (!names && count))
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the names or the place for the list is NULL");
    dhm_oplist *made = dhm_oplist_new();
    DHI_TRY(dhi_allocated(made, error));
    made->flags[DHM_OPLIST_ALL_NON_OP_SELECTIVES] = true;
    dhm_status status = DHM_OK;
    for (size_t i = 0; i < count && status == DHM_OK; i++)
        status = put_operator(made,
                              DHM_OPERATOR(.name = names[i], .is_root_operator = is_root_operator,
                                           .is_used_for_training = is_used_for_training,
                                           .include_all_overloads = true),
                              error);
    return dhi_oplist_deliver(made, status, list);
}

static dhm_status absorb(dhm_oplist *into, const dhm_oplist *from, dhm_error *error) {
    if (!from)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "a list to merge is NULL");
    for (size_t flag = 0; flag < DHI_FLAG_COUNT; flag++)
        into->flags[flag] |= from->flags[flag];
    into->is_of_program &= from->is_of_program;
    for (size_t section = 0; section < DHI_SECTION_COUNT; section++)
        for (size_t i = 0; i < from->sections[section].groups.count; i++) {
            const dhi_group *group = from->sections[section].groups.items[i];
            DHI_TRY(section == DHI_OPERATORS ? put_operator(into, &group->op, error)
                                             : dhi_oplist_put(into, section, group->name,
                                                              dhi_group_items(group), NULL, error));
        }
    for (size_t i = 0; i < from->warnings.count; i++)
        DHI_TRY(dhi_oplist_warn(into, error, "%s", from->warnings.items[i]));
    return DHM_OK;
}

dhm_status dhm_oplist_merge(const dhm_oplist *const *lists, size_t count, dhm_oplist **merged,
                            dhm_error *error) {
    if (!merged || (!lists && count))
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the lists or the place for the result is NULL");
    dhm_oplist *made = dhm_oplist_new();
    DHI_TRY(dhi_allocated(made, error));
    made->is_of_program = count > 0;
    dhm_status status = DHM_OK;
    for (size_t i = 0; i < count && status == DHM_OK; i++)
        status = absorb(made, lists[i], error);
    return dhi_oplist_deliver(made, status, merged);
}
