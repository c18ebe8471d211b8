#include "import/flow/matcher.h"

/* The search may take this many steps, and this many more for each op and node. Real models take
 * about a hundredth of that. */
enum { BASE_BUDGET = 1 << 23, BUDGET_EACH = 1 << 9 };

/* Stopping early only leaves more candidates, so this bounds the time and risks no wrong answer. */
enum { MOST_SWEEPS = 16 };

static dhi_claim claim_of(const dhi_matcher *matcher, const dhi_unit *unit) {
    const dhm_instruction *call = unit->call;
    if (call && call->kind == DHM_INSTRUCTION_DELEGATE)
        return unit->op->name ? DHI_IN_PARTITION : DHI_WHOLE_CALL;
    dhi_claim claim = DHI_UNCLAIMED;
    for (size_t i = 0; call && i < call->handle_count; i++) {
        dhi_nodes nodes = dhi_index_with_handle(matcher->fitter->index, call->handles[i]);
        for (size_t j = 0; j < nodes.count; j++) {
            if (dhi_str_equal(unit->op->stem, matcher->source.nodes[nodes.items[j]->number].stem))
                return DHI_CLAIMED_AS_IS;
            claim = DHI_CLAIMED_OTHER;
        }
    }
    return claim;
}

static uint32_t root_or_none(const dhi_matcher *matcher, uint32_t value) {
    return value == DHI_FLOW_NONE ? DHI_FLOW_NONE : matcher->root_of[value];
}

static void pass_root_through_move(dhi_matcher *matcher, const dhi_unit *unit) {
    const dhi_flow_op *op = unit->op;
    uint32_t root = root_or_none(matcher, dhi_moved_operand(unit));
    /* A view of a weight is a value of its own, so that its readers can tell which weight. */
    if (root == DHI_FLOW_NONE && unit->move <= DHI_MOVE_EXPAND)
        return;
    for (size_t i = 0; i < op->write_count; i++)
        matcher->root_of[op->writes[i]] = root;
}

static void list_slots(dhi_matcher *matcher, dhi_unit *unit, const dhi_unit **last_readers) {
    const dhi_flow_op *op = unit->op;
    uint32_t *slots = dhi_matcher_alloc(matcher, op->read_count + op->write_count, sizeof *slots);
    if (!slots)
        return;
    for (size_t i = 0; i < op->read_count; i++) {
        uint32_t root = root_or_none(matcher, op->reads[i]);
        if (root == DHI_FLOW_NONE || last_readers[root] == unit)
            continue;
        last_readers[root] = unit;
        slots[unit->operand_count++] = op->reads[i];
    }
    memcpy(slots + unit->operand_count, op->writes, op->write_count * sizeof *slots);
    unit->slots = slots;
    unit->slot_count = unit->operand_count + op->write_count;
}

static void make_units(dhi_matcher *matcher, dhi_flow_verdict *verdicts) {
    const dhi_flow *flow = matcher->flow;
    const dhi_unit **last_readers =
        dhi_matcher_alloc(matcher, flow->values.count, sizeof(dhi_unit *));
    for (uint32_t i = 0; i < flow->values.count; i++)
        matcher->root_of[i] = i;
    for (size_t i = 0; last_readers && i < flow->ops.count; i++) {
        const dhi_flow_op *op = &flow->ops.items[i];
        dhi_unit *unit = &matcher->units[i];
        *unit = (dhi_unit){.op = op, .verdict = &verdicts[i]};
        unit->call = dhm_method_find_instruction(matcher->fitter->index->method, op->instruction);
        if (op->is_stated_step)
            continue;
        unit->move =
            op->read_count && op->write_count ? dhi_move_of(op->stem, op->read_count) : DHI_NO_MOVE;
        unit->claim = claim_of(matcher, unit);
        if (unit->move)
            pass_root_through_move(matcher, unit);
        else
            list_slots(matcher, unit, last_readers);
    }
}

/* A program takes and returns its tensors in the order of the source's signature. */
static void anchor(dhi_matcher *matcher, const uint32_t *values, const char *const *names,
                   size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t written = dhi_source_find(&matcher->source, names[i]);
        uint32_t number = root_or_none(matcher, values[i]);
        if (written == DHI_FLOW_NONE || number == DHI_FLOW_NONE || matcher->roots[number].witnesses)
            continue;
        dhi_gather(matcher, matcher->source.values.items[written].root);
        matcher->roots[number] = (dhi_root){dhi_take_gathered(matcher), 1, false};
    }
}

static void anchor_ends(dhi_matcher *matcher) {
    const dhi_signature *written = &matcher->fitter->index->method->signature;
    const dhi_flow *flow = matcher->flow;
    if (flow->arguments.count == written->arguments.count)
        anchor(matcher, flow->arguments.items, written->arguments.items, flow->arguments.count);
    if (flow->results.count == written->results.count)
        anchor(matcher, flow->results.items, written->results.items, flow->results.count);
}

/* Narrows each of the unit's values to what its candidates make of it. */
static void constrain_values(dhi_matcher *matcher, const dhi_unit *unit) {
    for (size_t slot = 0; slot < unit->slot_count; slot++) {
        for (size_t i = 0; i < unit->candidate_count; i++)
            dhi_gather(matcher, unit->candidates[i].roots[slot]);
        dhi_slot_root(matcher, unit, slot)->may_be = dhi_take_gathered(matcher);
    }
}

/* Ties the unit's values to the source: by its candidates, or else by its handles. */
static void tie_unit(dhi_matcher *matcher, dhi_unit *unit) {
    bool claims_nothing = unit->claim != DHI_UNCLAIMED && !unit->call->handle_count;
    if (unit->move || !unit->slot_count || unit->op->is_unfamiliar || claims_nothing)
        return;
    bool is_searched = unit->claim != DHI_WHOLE_CALL && unit->claim != DHI_CLAIMED_OTHER;
    if (is_searched && (!unit->op->name || !dhi_list_candidates(matcher, unit)))
        return;
    if (unit->candidate_count) {
        constrain_values(matcher, unit);
        for (size_t slot = 0; slot < unit->slot_count; slot++)
            dhi_slot_root(matcher, unit, slot)->witnesses++;
    } else if (unit->claim == DHI_IN_PARTITION) {
        unit->verdict->outcome = DHI_FLOW_CONTRADICTED;
    } else if (unit->claim != DHI_UNCLAIMED) {
        dhi_tie_region(matcher, unit);
    }
}

static bool agrees_with_values(const dhi_matcher *matcher, const dhi_unit *unit,
                               const dhi_candidate *candidate) {
    for (size_t slot = 0; slot < unit->slot_count; slot++)
        if (!dhi_set_allows(dhi_slot_root(matcher, unit, slot)->may_be, candidate->roots[slot]))
            return false;
    return true;
}

/* The node that all of the unit's candidates are built around, or NULL. */
static const dhi_source_node *common_core(const dhi_unit *unit) {
    for (size_t i = 1; i < unit->candidate_count; i++)
        if (unit->candidates[i].core != unit->candidates[0].core)
            return NULL;
    return unit->candidate_count ? unit->candidates[0].core : NULL;
}

/* A kernel keeps the handle that the exporter gave it, whatever becomes of its candidates. */
static void withdraw(dhi_unit *unit) {
    unit->candidate_count = 0;
    if (unit->claim == DHI_IN_PARTITION)
        unit->verdict->outcome = DHI_FLOW_CONTRADICTED;
}

/* `owners` is by node number: the unit that is settled as that node, which no other can then be.
 * Returns whether anything changed. */
static bool drop_candidates(dhi_matcher *matcher, dhi_unit *unit, dhi_unit **owners) {
    dhi_unit *rival = NULL;
    size_t kept = 0;
    size_t count = unit->candidate_count;
    for (size_t i = 0; i < count && dhi_matcher_spend(matcher, unit->slot_count); i++) {
        dhi_unit *owner = owners[unit->candidates[i].core->node->number];
        if (!agrees_with_values(matcher, unit, &unit->candidates[i]))
            continue;
        if (owner && owner != unit)
            rival = owner;
        else
            unit->candidates[kept++] = unit->candidates[i];
    }
    unit->candidate_count = kept;
    if (count && !kept) {
        withdraw(unit);
        if (rival) /* both can only be one node, and nothing says which is wrong */
            withdraw(rival);
    } else if (kept < count) {
        constrain_values(matcher, unit);
    }
    const dhi_source_node *core = unit->claim == DHI_CLAIMED_AS_IS ? NULL : common_core(unit);
    bool takes_core = core && !owners[core->node->number];
    if (takes_core)
        owners[core->node->number] = unit;
    return takes_core || kept < count;
}

static void prune_candidates(dhi_matcher *matcher) {
    size_t count = matcher->flow->ops.count;
    dhi_unit **owners =
        dhi_matcher_alloc(matcher, matcher->fitter->index->method->nodes.count, sizeof *owners);
    bool changed = owners != NULL;
    for (int sweep = 0; changed && sweep < MOST_SWEEPS; sweep++) {
        changed = false;
        for (size_t i = count; i-- > 0;)
            changed |= drop_candidates(matcher, &matcher->units[i], owners);
        for (size_t i = 0; i < count; i++)
            changed |= drop_candidates(matcher, &matcher->units[i], owners);
    }
}

/* Whether one of the candidate's nodes reads, with no move between, a node that has this handle. */
static bool reads_directly(const dhi_matcher *matcher, const dhi_candidate *candidate,
                           dhm_handle handle) {
    for (size_t i = 0; i < candidate->nodes.count; i++) {
        const dhi_source_node *node = candidate->nodes.items[i];
        for (size_t j = 0; j < node->operand_count; j++) {
            const dhi_source_node *from = matcher->source.values.items[node->operands[j]].producer;
            if (from && from->node->info.handle == handle)
                return true;
        }
    }
    return false;
}

static void keep_readers_of(dhi_matcher *matcher, dhi_unit *unit, dhm_handle handle) {
    size_t kept = 0;
    for (size_t i = 0; i < unit->candidate_count && dhi_matcher_spend(matcher, 1); i++)
        if (reads_directly(matcher, &unit->candidates[i], handle))
            unit->candidates[kept++] = unit->candidates[i];
    if (kept) {
        unit->candidate_count = kept;
        constrain_values(matcher, unit);
    }
}

/* Kernels that read different moves of one tensor look alike, as a quantized cache's updates of its
 * values, scales and zero points do. The handles of those moves tell them apart. */
static void break_ties_by_moves(dhi_matcher *matcher) {
    const dhi_flow *flow = matcher->flow;
    const dhi_unit **movers = dhi_matcher_alloc(matcher, flow->values.count, sizeof(dhi_unit *));
    for (size_t i = 0; movers && i < flow->ops.count; i++) {
        dhi_unit *unit = &matcher->units[i];
        for (size_t j = 0; unit->move && j < unit->op->write_count; j++)
            movers[unit->op->writes[j]] = unit->claim == DHI_CLAIMED_AS_IS ? unit : NULL;
        for (size_t j = 0; unit->claim == DHI_UNCLAIMED && j < unit->operand_count; j++)
            if (movers[unit->slots[j]] && unit->candidate_count > 1)
                keep_readers_of(matcher, unit, movers[unit->slots[j]]->call->handles[0]);
    }
}

/* A delegate call says only that a value is one of its many. The step that made it says which. */
static void break_ties_by_steps(dhi_matcher *matcher) {
    for (size_t i = 0; i < matcher->flow->ops.count; i++) {
        dhi_unit *unit = &matcher->units[i];
        size_t count = unit->candidate_count;
        size_t kept = 0;
        for (size_t j = 0; j < count && dhi_matcher_spend(matcher, unit->slot_count); j++)
            if (dhi_lineages_confirm(matcher, unit, &unit->candidates[j]))
                unit->candidates[kept++] = unit->candidates[j];
        if (kept && kept < count) {
            unit->candidate_count = kept;
            constrain_values(matcher, unit);
        }
    }
}

static bool holds_handle(const dhi_candidate *candidate, dhm_handle handle) {
    for (size_t i = 0; i < candidate->nodes.count; i++)
        if (candidate->nodes.items[i]->node->info.handle == handle)
            return true;
    return false;
}

/* The unit is the source ops that all its candidates hold, provided that their core is one. */
static void judge_candidates(dhi_matcher *matcher, const dhi_unit *unit) {
    const dhi_candidate *first = &unit->candidates[0];
    const dhi_source_node **common = dhi_matcher_alloc(matcher, first->nodes.count, sizeof *common);
    size_t count = 0;
    for (size_t i = 1; i < unit->candidate_count; i++)
        if (unit->candidates[i].core->node->info.handle != first->core->node->info.handle)
            return;
    for (size_t i = 0; common && i < first->nodes.count; i++) {
        size_t holders = 1;
        while (holders < unit->candidate_count &&
               holds_handle(&unit->candidates[holders], first->nodes.items[i]->node->info.handle))
            holders++;
        if (holders == unit->candidate_count)
            common[count++] = first->nodes.items[i];
    }
    dhi_place_unit(matcher, unit, (dhi_source_nodes){common, count});
}

static void run_stages(dhi_matcher *matcher, dhi_flow_verdict *verdicts) {
    size_t count = matcher->flow->ops.count;
    make_units(matcher, verdicts);
    dhi_trace_lineages(matcher);
    anchor_ends(matcher);
    for (size_t i = 0; i < count && dhi_matcher_spend(matcher, 1); i++)
        tie_unit(matcher, &matcher->units[i]);
    prune_candidates(matcher);
    break_ties_by_moves(matcher);
    break_ties_by_steps(matcher);
    prune_candidates(matcher);
    for (size_t i = 0; i < count && dhi_matcher_spend(matcher, 1); i++) {
        if (matcher->units[i].candidate_count)
            judge_candidates(matcher, &matcher->units[i]);
        else
            dhi_judge_region(matcher, &matcher->units[i]);
    }
    dhi_place_moves(matcher);
    dhi_judge_lineages(matcher);
    /* A search that was cut off may have missed the right candidate. */
    if (!matcher->budget)
        memset(verdicts, 0, count * sizeof *verdicts);
}

const dhi_flow_verdict *dhi_match_flow(const dhi_fitter *fitter, const dhi_flow *flow,
                                       dhi_arena *arena) {
    const dhm_method *method = fitter->index->method;
    dhi_matcher matcher = {.fitter = fitter, .flow = flow, .arena = arena};
    matcher.budget = BASE_BUDGET + (uint64_t)BUDGET_EACH * (method->nodes.count + flow->ops.count);
    matcher.failed = dhi_source_build(&matcher.source, method, NULL) != DHM_OK;
    matcher.units = dhi_matcher_alloc(&matcher, flow->ops.count, sizeof *matcher.units);
    matcher.root_of = dhi_matcher_alloc(&matcher, flow->values.count, sizeof *matcher.root_of);
    matcher.roots = dhi_matcher_alloc(&matcher, flow->values.count, sizeof *matcher.roots);
    matcher.visitors = dhi_matcher_alloc(&matcher, method->nodes.count, sizeof *matcher.visitors);
    dhi_flow_verdict *verdicts = dhi_matcher_alloc(&matcher, flow->ops.count, sizeof *verdicts);
    if (!matcher.failed)
        run_stages(&matcher, verdicts);
    dhi_source_free(&matcher.source);
    free(matcher.gathered.items);
    return matcher.failed ? NULL : verdicts;
}
