/* Places the ops that only re-express a tensor: views, casts and quantize ops.
 *
 * Their root is known by now, but many source moves may lead from it. The ops that read a move's
 * result tell which: their nodes read some source value, and the move is the nearest one of its
 * kind and sizes on the way there. So the flow is walked backwards, and each op passes on to its
 * operands a demand: the source values that the operand must lead to. */
#include "import/flow/matcher.h"

/* No more moves than this stand between two ops. */
enum { MOST_MOVES = 24 };

typedef struct demand {
    dhi_value_set values;
    const struct demand *next;
} demand;

typedef struct placer {
    dhi_matcher *matcher;
    const demand **demands;  /* by value of the flow */
    const dhi_unit **movers; /* by value of the flow: the move that writes it, or NULL */
} placer;

static void add_demand(placer *self, uint32_t value, dhi_value_set values) {
    if (value == DHI_FLOW_NONE || !self->movers[value] || !values.count)
        return;
    demand *added = dhi_matcher_alloc(self->matcher, 1, sizeof *added);
    if (added) {
        *added = (demand){values, self->demands[value]};
        self->demands[value] = added;
    }
}

static void gather_operands(dhi_matcher *matcher, dhi_source_nodes nodes, dhi_value_set roots) {
    for (size_t i = 0; i < nodes.count; i++) {
        const dhi_source_node *node = nodes.items[i];
        for (size_t j = 0; j < node->operand_count && dhi_matcher_spend(matcher, 1); j++)
            if (dhi_set_allows(roots, matcher->source.values.items[node->operands[j]].root))
                dhi_gather(matcher, node->operands[j]);
    }
}

static void demand_operands(placer *self, const dhi_unit *unit) {
    dhi_matcher *matcher = self->matcher;
    for (size_t i = 0; i < unit->op->read_count; i++) {
        uint32_t value = unit->op->reads[i];
        if (value == DHI_FLOW_NONE || !self->movers[value] ||
            matcher->root_of[value] == DHI_FLOW_NONE)
            continue;
        dhi_value_set roots = matcher->roots[matcher->root_of[value]].may_be;
        gather_operands(matcher, unit->region, roots);
        for (size_t j = 0; j < unit->candidate_count; j++)
            gather_operands(matcher, unit->candidates[j].nodes, roots);
        add_demand(self, value, dhi_take_gathered(matcher));
    }
}

/* A delegate drops the moves that change nothing, whereas a program keeps them. */
static bool changes_nothing(const dhi_matcher *matcher, const dhi_source_node *node) {
    const dhi_source_value *values = matcher->source.values.items;
    return dhi_values_are_alike(values[dhi_moved_value(node)].described,
                                values[node->first_result].described);
}

static bool may_be_move(const dhi_matcher *matcher, const dhi_unit *unit,
                        const dhi_source_node *node, bool goes_by_sizes) {
    const dhi_shape *written = matcher->source.values.items[node->first_result].shape;
    const dhi_shape *compiled = &matcher->flow->values.items[unit->op->writes[0]];
    return node->move == unit->move && (!goes_by_sizes || dhi_sizes_fit(written, compiled)) &&
           !(unit->claim == DHI_IN_PARTITION && changes_nothing(matcher, node)) &&
           dhi_unit_may_be(matcher, unit, node);
}

static const dhi_source_node *mover_of(const dhi_matcher *matcher, uint32_t value) {
    const dhi_source_node *node = matcher->source.values.items[value].producer;
    return dhi_moved_value(node) == DHI_FLOW_NONE ? NULL : node;
}

/* The nearest move that leads to `value` and that the unit may be, or NULL. */
static const dhi_source_node *nearest_move(dhi_matcher *matcher, const dhi_unit *unit,
                                           uint32_t value, bool goes_by_sizes) {
    const dhi_source_node *node = mover_of(matcher, value);
    for (int i = 0; node && i < MOST_MOVES && dhi_matcher_spend(matcher, 1); i++) {
        /* Scales are no step on the way, but a further operand of one. */
        const dhi_source_node *beside = unit->move == DHI_MOVE_SCALES && node->operand_count > 1
                                            ? mover_of(matcher, node->operands[1])
                                            : NULL;
        if (may_be_move(matcher, unit, node, goes_by_sizes))
            return node;
        if (beside && may_be_move(matcher, unit, beside, goes_by_sizes))
            return beside;
        node = mover_of(matcher, dhi_moved_value(node));
    }
    return NULL;
}

/* The results of the source moves that meet every demand on the unit's. */
static dhi_value_set find_moves(const placer *self, const dhi_unit *unit, bool goes_by_sizes) {
    dhi_matcher *matcher = self->matcher;
    dhi_value_set agreed = {0};
    for (const demand *each = self->demands[unit->op->writes[0]]; each; each = each->next) {
        for (size_t i = 0; i < each->values.count; i++) {
            const dhi_source_node *node =
                nearest_move(matcher, unit, each->values.items[i], goes_by_sizes);
            if (node)
                dhi_gather(matcher, node->first_result);
        }
        agreed = dhi_set_intersect(matcher, agreed, dhi_take_gathered(matcher));
        if (!agreed.count)
            break;
    }
    return agreed;
}

static bool follows_a_view(const placer *self, const dhi_unit *unit) {
    for (int i = 0; i < MOST_MOVES; i++) {
        uint32_t operand = dhi_moved_operand(unit);
        unit = operand == DHI_FLOW_NONE ? NULL : self->movers[operand];
        if (!unit || unit->move == DHI_MOVE_VIEW)
            return unit != NULL;
    }
    return true;
}

/* A delegate merges a row of views into one, which then does the work of them all. */
static bool is_merged_view(const placer *self, const dhi_unit *unit) {
    return unit->claim == DHI_IN_PARTITION && unit->move == DHI_MOVE_VIEW &&
           !follows_a_view(self, unit);
}

static bool has_shapes(const placer *self) {
    return self->matcher->fitter->index->method->graph.values.count > 0;
}

/* Whether the unit's operand has the value's sizes already, as where a fused op took in the view.
 */
static bool is_given(const dhi_matcher *matcher, const dhi_unit *unit, uint32_t value) {
    uint32_t operand = dhi_moved_operand(unit);
    return operand != DHI_FLOW_NONE && dhi_sizes_fit(matcher->source.values.items[value].shape,
                                                     &matcher->flow->values.items[operand]);
}

static void place_with_merged_views(const placer *self, const dhi_unit *unit,
                                    const dhi_source_node *last) {
    const dhi_matcher *matcher = self->matcher;
    const dhi_source_node *row[MOST_MOVES] = {last};
    size_t count = 1;
    bool merges = is_merged_view(self, unit);
    const dhi_source_node *node = last;
    for (int i = 1; merges && i < MOST_MOVES; i++) {
        uint32_t value = dhi_moved_value(node);
        node = mover_of(matcher, value);
        if (!node || matcher->source.values.items[value].uses != 1 ||
            is_given(matcher, unit, value) || !dhi_unit_may_be(matcher, unit, node))
            break;
        if (changes_nothing(matcher, node))
            continue;
        merges = dhi_str_is(node->stem, "view") && dhi_str_is(last->stem, "view");
        row[count] = node;
        count += merges;
    }
    dhi_place_unit(self->matcher, unit, (dhi_source_nodes){row, count});
}

static void place_move(placer *self, const dhi_unit *unit) {
    dhi_matcher *matcher = self->matcher;
    /* A quantize op may be moved across a view, and its scales are laid out as the backend likes.
     */
    dhi_value_set results = find_moves(self, unit, unit->move < DHI_MOVE_QUANTIZE);
    /* A view takes the sizes of any later one that is merged into it. */
    if (!results.count && is_merged_view(self, unit) && has_shapes(self))
        results = find_moves(self, unit, false);
    if (!results.count) {
        /* Lowering inserted it, so what is wanted of it is wanted of its operand. */
        for (const demand *each = self->demands[unit->op->writes[0]];
             each && dhi_matcher_spend(matcher, 1); each = each->next)
            add_demand(self, dhi_moved_operand(unit), each->values);
        return;
    }
    const dhi_source_node *first = matcher->source.values.items[results.items[0]].producer;
    bool is_one_source = true;
    for (size_t i = 0; i < results.count; i++) {
        const dhi_source_node *node = matcher->source.values.items[results.items[i]].producer;
        is_one_source &= node->node->info.handle == first->node->info.handle;
        dhi_gather(matcher, dhi_moved_value(node));
    }
    add_demand(self, dhi_moved_operand(unit), dhi_take_gathered(matcher));
    if (results.count == 1)
        place_with_merged_views(self, unit, first);
    else if (is_one_source)
        dhi_place_unit(matcher, unit, (dhi_source_nodes){&first, 1});
}

static void demand_results(placer *self) {
    dhi_matcher *matcher = self->matcher;
    const dhi_signature *written = &matcher->fitter->index->method->signature;
    const dhi_flow *flow = matcher->flow;
    for (size_t i = 0; written->results.count == flow->results.count && i < flow->results.count;
         i++) {
        dhi_gather(matcher, dhi_source_find(&matcher->source, written->results.items[i]));
        add_demand(self, flow->results.items[i], dhi_take_gathered(matcher));
    }
}

void dhi_place_moves(dhi_matcher *matcher) {
    const dhi_flow *flow = matcher->flow;
    placer self = {matcher, dhi_matcher_alloc(matcher, flow->values.count, sizeof(demand *)),
                   dhi_matcher_alloc(matcher, flow->values.count, sizeof(dhi_unit *))};
    if (!self.demands || !self.movers)
        return;
    for (size_t i = 0; i < flow->ops.count; i++)
        if (matcher->units[i].move)
            self.movers[flow->ops.items[i].writes[0]] = &matcher->units[i];
    demand_results(&self);
    for (size_t i = flow->ops.count; i-- > 0 && dhi_matcher_spend(matcher, 1);) {
        if (matcher->units[i].move)
            place_move(&self, &matcher->units[i]);
        else
            demand_operands(&self, &matcher->units[i]);
    }
}
