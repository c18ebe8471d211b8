/* Lists the ways in which an op can be read as source nodes.
 *
 * A candidate ends at a node that makes the op's results: its head. From there the search walks
 * back through the operands, in order. Each operand is the op's next operand, or a weight, or made
 * by a node that the op may have fused, whose own operands then come first.
 *
 * Take a `conv_with_clamp` that reads `x`, where the source has `c = convolution(x, w)` and `r =
 * relu(c)`. With the convolution as the head, `x` is the op's operand and `w` a weight, which gives
 * one candidate. With the relu as the head, `c` is made by a node that the op may have fused, so
 * the walk goes on to `x` and `w`, and gives a candidate of both nodes. Whether the next op reads
 * `c` or `r` decides between the two. */
#include "import/flow/matcher.h"

/* The most nodes that one op fuses, the furthest that its head lies from an operand, the most
 * operands of a node that are followed, and the most steps that one head is worth. */
enum { MOST_NODES = 48, MOST_DISTANCE = 12, MOST_OPERANDS = 256, MOST_STEPS = 8192 };

typedef DHI_VEC(const dhi_source_node *) node_vec;

/* A weight that the walk has passed over, and so does not count as an operand later. */
typedef struct passed_weight {
    uint32_t root;
    const struct passed_weight *earlier;
} passed_weight;

typedef struct search {
    dhi_matcher *matcher;
    dhi_unit *unit;
    const dhi_source_node *nodes[MOST_NODES]; /* the head first */
    size_t node_count;
    const dhi_source_node *core;
    uint32_t *roots;    /* by slot */
    size_t bound_count; /* how many operands have theirs */
    const passed_weight *passed_over;
    size_t steps;
    bool is_cut_short;
    DHI_VEC(dhi_candidate) found;
} search;

/* A node's operands from `next` on are still to be walked, and then those of `outer`. */
typedef struct pending {
    const dhi_source_node *node;
    size_t next;
    const struct pending *outer;
} pending;

static bool is_among(dhi_str stem, const char *const *stems) {
    while (*stems && !dhi_str_is(stem, *stems))
        stems++;
    return *stems != NULL;
}

static bool is_core(const dhi_unit *unit, const dhi_source_node *node) {
    if (unit->op->fusion)
        return is_among(node->stem, unit->op->fusion->core);
    if (dhi_str_equal(unit->op->stem, node->stem))
        return true;
    /* A late pass may put back together the op that the author wrote, as it does with linear. */
    return unit->claim == DHI_UNCLAIMED &&
           dhi_str_equal(unit->op->stem, dhi_op_stem(dhi_node_op_name(node->node->info.source_op)));
}

static bool is_fusible(const dhi_unit *unit, const dhi_source_node *node) {
    return unit->op->fusion && is_among(node->stem, unit->op->fusion->also);
}

static bool may_hold(const search *self, const dhi_source_node *node) {
    return node->result_count && !node->move &&
           (is_core(self->unit, node) || is_fusible(self->unit, node)) &&
           dhi_unit_may_be(self->matcher, self->unit, node);
}

static bool may_take_in(const search *self, const dhi_source_value *root) {
    const dhi_source_node *node = root->producer;
    if (!node || self->node_count == MOST_NODES || node->operand_count > MOST_OPERANDS ||
        (root->is_optional && !node->node->mutates) || !may_hold(self, node))
        return false;
    if (self->unit->op->fusion)
        return !self->core ||
               (self->unit->op->fusion->takes_earlier && is_fusible(self->unit, node));
    const dhm_node *head = self->nodes[0]->node;
    return self->unit->claim == DHI_UNCLAIMED &&
           !dhi_str_equal(self->unit->op->stem, self->core->stem) && head->info.has_handle &&
           node->node->info.handle == head->info.handle;
}

static bool is_accounted_for(const search *self, uint32_t root) {
    for (size_t i = 0; i < self->bound_count; i++)
        if (self->roots[i] == root)
            return true;
    for (size_t i = 0; i < self->node_count; i++)
        if (self->nodes[i] == self->matcher->source.values.items[root].producer)
            return true;
    for (const passed_weight *each = self->passed_over; each; each = each->earlier)
        if (each->root == root)
            return true;
    return false;
}

static void keep_candidate(search *self) {
    dhi_arena *arena = self->matcher->arena;
    dhi_candidate made = {
        self->core,
        {dhi_arena_copy(arena, self->nodes, self->node_count, sizeof *self->nodes),
         self->node_count},
        dhi_arena_copy(arena, self->roots, self->unit->slot_count, sizeof *self->roots)};
    self->matcher->failed |= !made.nodes.items || !made.roots || !dhi_vec_push(&self->found, made);
    dhi_matcher_spend(self->matcher, self->node_count + self->unit->slot_count);
}

static void walk(search *self, pending at);

static void take_in(search *self, const dhi_source_node *node, const pending *outer) {
    const dhi_source_node *core = self->core;
    if (!core && is_core(self->unit, node))
        self->core = node;
    self->nodes[self->node_count++] = node;
    walk(self, (pending){node, 0, outer});
    self->node_count--;
    self->core = core;
}

static void walk(search *self, pending at) {
    self->is_cut_short |= ++self->steps > MOST_STEPS || !dhi_matcher_spend(self->matcher, 1);
    if (self->is_cut_short)
        return;
    while (at.next == at.node->operand_count && at.outer)
        at = *at.outer;
    if (at.next == at.node->operand_count) {
        if (self->core && self->bound_count == self->unit->operand_count)
            keep_candidate(self);
        return;
    }
    const dhi_source_value *values = self->matcher->source.values.items;
    uint32_t root = values[at.node->operands[at.next++]].root;
    if (is_accounted_for(self, root)) {
        walk(self, at);
        return;
    }
    if (self->bound_count < self->unit->operand_count &&
        dhi_set_allows(dhi_slot_root(self->matcher, self->unit, self->bound_count)->may_be, root)) {
        self->roots[self->bound_count++] = root;
        walk(self, at);
        self->bound_count--;
    }
    if (may_take_in(self, &values[root]))
        take_in(self, values[root].producer, &at);
    /* A weight may be left out only while enough operands remain for the op's own. */
    bool is_needed =
        !self->unit->op->fusion && self->node_count == 1 &&
        dhi_str_equal(self->unit->op->stem, at.node->stem) &&
        self->unit->operand_count - self->bound_count > at.node->operand_count - at.next;
    if (values[root].is_optional && !is_needed) {
        passed_weight weight = {root, self->passed_over};
        self->passed_over = &weight;
        walk(self, at);
        self->passed_over = weight.earlier;
    }
}

static bool bind_results(search *self, const dhi_source_node *head) {
    const dhi_unit *unit = self->unit;
    if (unit->slot_count - unit->operand_count > head->result_count)
        return false;
    for (size_t slot = unit->operand_count; slot < unit->slot_count; slot++) {
        uint32_t result = head->first_result + (uint32_t)(slot - unit->operand_count);
        const dhi_shape *shape = self->matcher->source.values.items[result].shape;
        /* What a mutating op returns is only a placeholder. */
        if (!head->node->mutates &&
            !dhi_count_fits(shape, dhi_slot_shape(self->matcher, unit, slot)))
            return false;
        if (!dhi_set_allows(dhi_slot_root(self->matcher, unit, slot)->may_be, result))
            return false;
        self->roots[slot] = result;
    }
    return true;
}

static void try_head(search *self, const dhi_source_node *head) {
    self->steps = 0;
    if (!bind_results(self, head))
        return;
    self->is_cut_short |= head->operand_count > MOST_OPERANDS;
    take_in(self, head, NULL);
}

static void visit(search *self, const dhi_source_node *node, node_vec *heads) {
    dhi_matcher *matcher = self->matcher;
    if (!node->node || matcher->visitors[node->node->number] == self->unit)
        return;
    matcher->visitors[node->node->number] = self->unit;
    if (may_hold(self, node))
        matcher->failed |= !dhi_vec_push(heads, node);
}

static void visit_readers(search *self, uint32_t root, node_vec *heads) {
    const dhi_source_reader *reader = self->matcher->source.values.items[root].readers;
    for (; reader && dhi_matcher_spend(self->matcher, 1); reader = reader->next)
        visit(self, reader->node, heads);
}

/* The nodes that the op may hold and that lie a short way downstream of an operand. */
static void find_heads_after(search *self, dhi_value_set operand, node_vec *heads) {
    for (size_t i = 0; i < operand.count; i++)
        visit_readers(self, operand.items[i], heads);
    bool may_fuse = self->unit->op->fusion || self->unit->claim == DHI_UNCLAIMED;
    size_t done = 0;
    for (int distance = 1; may_fuse && distance < MOST_DISTANCE; distance++)
        for (size_t end = heads->count; done < end; done++) {
            const dhi_source_node *node = heads->items[done];
            for (uint32_t i = 0; i < node->result_count; i++)
                visit_readers(self, node->first_result + i, heads);
        }
}

static void visit_all(search *self, dhi_nodes nodes, node_vec *heads) {
    for (size_t i = 0; i < nodes.count && dhi_matcher_spend(self->matcher, 1); i++)
        visit(self, &self->matcher->source.nodes[nodes.items[i]->number], heads);
}

static void find_heads(search *self, node_vec *heads) {
    const dhi_unit *unit = self->unit;
    const dhi_index *index = self->matcher->fitter->index;
    for (size_t slot = 0; slot < unit->operand_count; slot++) {
        dhi_value_set operand = dhi_slot_root(self->matcher, unit, slot)->may_be;
        if (operand.items) {
            find_heads_after(self, operand, heads);
            return;
        }
    }
    if (unit->claim == DHI_UNCLAIMED)
        visit_all(self, index->by_handle, heads);
    for (size_t i = 0; unit->claim != DHI_UNCLAIMED && i < unit->call->handle_count; i++)
        visit_all(self, dhi_index_with_handle(index, unit->call->handles[i]), heads);
}

bool dhi_list_candidates(dhi_matcher *matcher, dhi_unit *unit) {
    search self = {.matcher = matcher,
                   .unit = unit,
                   .roots = dhi_matcher_alloc(matcher, unit->slot_count, sizeof(uint32_t))};
    node_vec heads = {0};
    find_heads(&self, &heads);
    for (size_t i = 0; i < heads.count && dhi_matcher_spend(matcher, 1); i++)
        try_head(&self, heads.items[i]);
    bool is_whole = !self.is_cut_short && dhi_matcher_spend(matcher, 0);
    if (is_whole && self.found.count) {
        unit->candidates = dhi_arena_copy(matcher->arena, self.found.items, self.found.count,
                                          sizeof(dhi_candidate));
        unit->candidate_count = unit->candidates ? self.found.count : 0;
        matcher->failed |= !unit->candidates;
    }
    free((void *)heads.items);
    free(self.found.items);
    return is_whole;
}
