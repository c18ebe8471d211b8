#include "import/flow/matcher.h"

void *dhi_matcher_alloc(dhi_matcher *matcher, size_t count, size_t size) {
    void *memory = dhi_arena_alloc(matcher->arena, count, size);
    matcher->failed |= !memory;
    return memory;
}

bool dhi_matcher_spend(dhi_matcher *matcher, uint64_t steps) {
    matcher->budget -= steps < matcher->budget ? steps : matcher->budget;
    return matcher->budget && !matcher->failed;
}

void dhi_gather(dhi_matcher *matcher, uint32_t value) {
    matcher->failed |= !dhi_vec_push(&matcher->gathered, value);
}

dhi_value_set dhi_take_gathered(dhi_matcher *matcher) {
    dhi_value_set set = {0};
    size_t count = matcher->gathered.count;
    matcher->gathered.count = 0;
    /* Like handles, they are wanted sorted and unique. */
    if (count && dhi_matcher_spend(matcher, count))
        matcher->failed |= !dhi_handles_keep(matcher->arena, matcher->gathered.items, count,
                                             &set.items, &set.count);
    return set.count && !matcher->failed ? set : (dhi_value_set){0};
}

dhi_value_set dhi_set_intersect(dhi_matcher *matcher, dhi_value_set known, dhi_value_set other) {
    for (size_t i = 0; i < other.count; i++)
        if (dhi_set_allows(known, other.items[i]))
            dhi_gather(matcher, other.items[i]);
    return dhi_take_gathered(matcher);
}

bool dhi_unit_may_be(const dhi_matcher *matcher, const dhi_unit *unit,
                     const dhi_source_node *node) {
    dhm_handle handle = node->node->info.handle;
    if (unit->claim != DHI_UNCLAIMED)
        return dhi_handles_contain(unit->call->handles, unit->call->handle_count, handle);
    /* An instruction that lists a handle may run only some of the nodes that share it. */
    return !matcher->fitter->is_listed[node->node->number] ||
           dhi_index_with_handle(matcher->fitter->index, handle).count > 1;
}

void dhi_place_unit(dhi_matcher *matcher, const dhi_unit *unit, dhi_source_nodes nodes) {
    for (size_t i = 0; i < nodes.count; i++)
        dhi_gather(matcher, nodes.items[i]->node->info.handle);
    dhi_value_set handles = dhi_take_gathered(matcher);
    if (handles.count)
        *unit->verdict = (dhi_flow_verdict){DHI_FLOW_PLACED, handles.items, handles.count};
}
