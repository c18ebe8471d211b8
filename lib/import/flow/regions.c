/* Units that have no candidates, and are known only by the handles that the exporter gave them: a
 * delegate call, or a kernel that a late pass changed.
 *
 * Each value of such a unit must be one that the nodes of those handles read or write. That tells
 * its neighbours where they are, and their agreement in turn shows that the handle is still true.
 *
 * Take a vendor's kernel that has the handle of a convolution, which is followed by a relu that no
 * instruction lists. Its region is both nodes. If the next kernel is known to read the relu's
 * result, the vendor's kernel made that result, and gets both handles. */
#include "import/flow/matcher.h"

/* A pass that swaps a kernel may fuse a few ops into it, such as a batch norm and an activation. */
enum { MOST_SWALLOWED = 3 };

typedef DHI_VEC(const dhi_source_node *) node_vec;

static void add_stated_nodes(dhi_matcher *matcher, const dhi_unit *unit, node_vec *region) {
    for (size_t i = 0; i < unit->call->handle_count; i++) {
        dhi_nodes nodes = dhi_index_with_handle(matcher->fitter->index, unit->call->handles[i]);
        for (size_t j = 0; j < nodes.count && dhi_matcher_spend(matcher, 1); j++) {
            const dhi_source_node *node = &matcher->source.nodes[nodes.items[j]->number];
            bool is_like =
                unit->claim != DHI_CLAIMED_AS_IS || dhi_str_equal(unit->op->stem, node->stem);
            if (node->node && is_like)
                matcher->failed |= !dhi_vec_push(region, node);
        }
    }
}

/* Whether no instruction lists the node, and just one of its operands is not a weight. */
static bool is_orphan(const dhi_matcher *matcher, const dhi_source_node *node) {
    if (!node || matcher->fitter->is_listed[node->node->number])
        return false;
    const dhi_source_value *values = matcher->source.values.items;
    size_t tensors = 0;
    for (size_t i = 0; i < node->operand_count; i++)
        tensors += !values[values[node->operands[i]].root].is_optional;
    return tensors == 1;
}

static const dhi_source_node *sole_reader(const dhi_matcher *matcher, const dhi_source_node *node) {
    const dhi_source_value *values = matcher->source.values.items;
    const dhi_source_reader *readers = values[values[node->first_result].root].readers;
    return readers && !readers->next ? readers->node : NULL;
}

static void add_swallowed_nodes(dhi_matcher *matcher, node_vec *region) {
    const dhi_source_node *last = NULL;
    for (size_t i = 0; i < region->count; i++)
        if (!region->items[i]->move && region->items[i]->result_count)
            last = region->items[i];
    for (int i = 0; last && i < MOST_SWALLOWED; i++) {
        last = sole_reader(matcher, last);
        if (!is_orphan(matcher, last))
            return;
        matcher->failed |= !dhi_vec_push(region, last);
    }
}

static void gather_if_fitting(dhi_matcher *matcher, uint32_t value, const dhi_shape *compiled) {
    const dhi_source_value *found = &matcher->source.values.items[value];
    if (dhi_count_fits(found->shape, compiled))
        dhi_gather(matcher, found->root);
}

/* An op before the kernel, such as a pad, may have been fused into it too. */
static void gather_operand(dhi_matcher *matcher, const dhi_unit *unit, uint32_t value,
                           const dhi_shape *compiled) {
    const dhi_source_value *values = matcher->source.values.items;
    const dhi_source_node *before = values[values[value].root].producer;
    gather_if_fitting(matcher, value, compiled);
    if (unit->claim == DHI_CLAIMED_OTHER && is_orphan(matcher, before))
        gather_if_fitting(matcher, before->operands[0], compiled);
}

/* The roots that the region reads or writes, of a size that the slot's value can have. */
static dhi_value_set touched_roots(dhi_matcher *matcher, const dhi_unit *unit, size_t slot) {
    const dhi_shape *compiled = dhi_slot_shape(matcher, unit, slot);
    bool only_results = unit->claim == DHI_CLAIMED_AS_IS && slot >= unit->operand_count;
    for (size_t i = 0; i < unit->region.count; i++) {
        const dhi_source_node *node = unit->region.items[i];
        if (!dhi_matcher_spend(matcher, 1 + node->operand_count + node->result_count))
            break;
        for (size_t j = 0; !only_results && j < node->operand_count; j++)
            gather_operand(matcher, unit, node->operands[j], compiled);
        for (uint32_t j = 0; j < node->result_count; j++)
            gather_if_fitting(matcher, node->first_result + j, compiled);
    }
    return dhi_take_gathered(matcher);
}

/* Only a region with a shaped result can be tied to the flow. The nodes of a nested lowered module
 * have no shapes, and no edges to the graph around them. Moves count only with `takes_moves`, since
 * a quantize node does not say where the kernel is that took its handle. */
static bool has_shaped_result(const dhi_matcher *matcher, const node_vec *region,
                              bool takes_moves) {
    for (size_t i = 0; i < region->count; i++)
        if (region->items[i]->result_count && (takes_moves || !region->items[i]->move) &&
            matcher->source.values.items[region->items[i]->first_result].shape)
            return true;
    return false;
}

static void find_region(dhi_matcher *matcher, dhi_unit *unit) {
    node_vec region = {0};
    add_stated_nodes(matcher, unit, &region);
    unit->stated_count = region.count;
    if (unit->claim == DHI_CLAIMED_OTHER)
        add_swallowed_nodes(matcher, &region);
    if (has_shaped_result(matcher, &region, unit->claim == DHI_WHOLE_CALL)) {
        unit->region.items = dhi_arena_copy(matcher->arena, (const void *)region.items,
                                            region.count, sizeof *region.items);
        unit->region.count = unit->region.items ? region.count : 0;
        matcher->failed |= !unit->region.items;
    }
    free((void *)region.items);
}

/* A kernel that is still its node's op may have other operands by now, as where a pass merged equal
 * nodes. Its results are its node's all the same. */
static bool must_fit(const dhi_unit *unit, size_t slot) {
    return unit->claim == DHI_CLAIMED_OTHER ||
           (unit->claim == DHI_CLAIMED_AS_IS && slot >= unit->operand_count &&
            !unit->region.items[0]->node->mutates);
}

void dhi_tie_region(dhi_matcher *matcher, dhi_unit *unit) {
    find_region(matcher, unit);
    dhi_value_set *agreed = dhi_matcher_alloc(matcher, unit->slot_count, sizeof *agreed);
    if (!agreed || !unit->region.count)
        return;
    for (size_t slot = 0; slot < unit->slot_count; slot++) {
        dhi_value_set touched = touched_roots(matcher, unit, slot);
        agreed[slot] =
            dhi_set_intersect(matcher, dhi_slot_root(matcher, unit, slot)->may_be, touched);
        bool fits = unit->claim == DHI_CLAIMED_OTHER ? agreed[slot].count : touched.count;
        if (!fits && must_fit(unit, slot)) {
            unit->verdict->outcome = DHI_FLOW_CONTRADICTED;
            unit->region.count = 0;
            return;
        }
    }
    for (size_t slot = 0; slot < unit->slot_count; slot++) {
        dhi_root *root = dhi_slot_root(matcher, unit, slot);
        root->may_be = agreed[slot].count ? agreed[slot] : root->may_be;
        root->is_disputed |= !agreed[slot].count;
        root->witnesses++;
    }
}

/* How many of the region's nodes the kernel runs: as far as the one that makes its result. */
static size_t count_nodes_run(const dhi_matcher *matcher, const dhi_unit *unit) {
    dhi_value_set result = dhi_slot_root(matcher, unit, unit->slot_count - 1)->may_be;
    for (size_t i = unit->stated_count; result.count == 1 && i < unit->region.count; i++)
        if (unit->region.items[i]->first_result == result.items[0])
            return i + 1;
    return unit->stated_count;
}

void dhi_judge_region(dhi_matcher *matcher, const dhi_unit *unit) {
    if (unit->claim != DHI_CLAIMED_OTHER || !unit->region.count)
        return;
    bool is_confirmed = false;
    for (size_t slot = 0; slot < unit->slot_count; slot++) {
        const dhi_root *root = dhi_slot_root(matcher, unit, slot);
        if (root->is_disputed)
            return;
        is_confirmed |= root->witnesses > 1;
    }
    if (is_confirmed)
        dhi_place_unit(matcher, unit,
                       (dhi_source_nodes){unit->region.items, count_nodes_run(matcher, unit)});
}
