#include "view/walk.h"

size_t dhi_longest_run(const dhi_trace *trace) {
    size_t longest = 0;
    for (size_t i = 0; i < trace->runs.count; i++)
        longest = trace->runs.items[i].count > longest ? trace->runs.items[i].count : longest;
    return longest;
}

uint32_t dhi_link_run(const dhi_trace *trace, const dhi_run *run, dhi_kin *tree) {
    uint32_t first_root = DHI_NONE;
    for (size_t i = 0; i < run->count; i++)
        tree[i].first_child = DHI_NONE;
    for (size_t i = run->count; i-- > 0;) {
        uint32_t parent = trace->events.items[run->first + i].parent;
        uint32_t *head = parent == DHI_NONE ? &first_root : &tree[parent - run->first].first_child;
        tree[i].next_sibling = *head;
        *head = (uint32_t)i;
    }
    return first_root;
}

static dhm_status walk_run(const dhi_trace *trace, const dhi_run *run, dhi_kin *tree,
                           dhi_visitor *visit, void *context, dhm_error *error) {
    size_t depth = 0;
    for (uint32_t at = dhi_link_run(trace, run, tree); at != DHI_NONE;) {
        DHI_TRY(visit(context, run->first + at, depth, error));
        if (tree[at].first_child != DHI_NONE) {
            at = tree[at].first_child;
            depth++;
            continue;
        }
        for (; depth && tree[at].next_sibling == DHI_NONE; depth--)
            at = trace->events.items[run->first + at].parent - (uint32_t)run->first;
        at = tree[at].next_sibling;
    }
    return DHM_OK;
}

dhm_status dhi_walk_events(const dhm_profile *profile, dhi_visitor *visit, void *context,
                           dhm_error *error) {
    const dhi_trace *trace = &profile->trace;
    dhi_kin *tree = dhi_calloc(dhi_longest_run(trace), sizeof *tree);
    dhm_status status = tree ? DHM_OK : dhi_no_memory(error);
    for (size_t i = 0; i < trace->runs.count && status == DHM_OK; i++)
        status = walk_run(trace, &trace->runs.items[i], tree, visit, context, error);
    free(tree);
    return status;
}
