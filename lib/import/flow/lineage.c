/* Holds the steps whose handles the exporter stated against those handles' nodes.
 *
 * Lowering changes layouts and folds ops, so such a step's values may be none of the source's. What
 * survives is a value's lineage: the handle of the last op that computed it, or the argument that
 * it is. Moves and transposes pass a lineage on, as do the ops that a step may have folded in.
 *
 * Take a record in which `q` and `k` are linear ops with the handles 1 and 2, and `s = bmm(q, k)`
 * has 3. The two lines are swapped and the model is exported again, so the program's step 3 reads
 * first what step 2 made. The record has 1 there. Nothing says which end of that edge is wrong, so
 * both are contradicted, and so is each op whose only use is to feed the edge.
 *
 * An op that has no handle, or that no instruction runs, gives no lineage. So whatever a late pass
 * added, merged or removed contradicts nothing. */
#include "import/flow/matcher.h"

/* An unrolled loop gives one handle to any number of nodes, which then say little. */
enum { MOST_NODES = 64 };

/* A lineage is one of these, where the last two have a handle or a position added. */
#define UNKNOWN ((uint64_t)0)
#define WEIGHT ((uint64_t)1)
#define OF_HANDLE ((uint64_t)1 << 32)
#define OF_ARGUMENT ((uint64_t)2 << 32)

typedef struct compiled_value {
    uint64_t lineage;
    const dhi_unit *maker; /* the op that gave it that lineage, or NULL */
    size_t uses;
    bool is_inner; /* its maker is one of several steps of an op, and another reads it */
    bool is_doubted;
} compiled_value;

struct dhi_lineages {
    uint64_t *written;        /* by value of the source */
    compiled_value *compiled; /* by value of the flow */
    uint64_t *given;          /* by op: the lineage that it gives its results */
    bool *is_run;             /* by node number: some op gives the lineage of its handle */
};

static bool is_step(const dhi_unit *unit) {
    return unit && unit->op->is_stated_step;
}

static bool only_rearranges(dhi_str stem, size_t operand_count) {
    return dhi_move_of(stem, operand_count) || dhi_str_is(stem, "permute") ||
           dhi_str_is(stem, "getitem");
}

static bool computes(const dhi_source_node *node) {
    return node->node && node->result_count && !only_rearranges(node->stem, node->operand_count);
}

/* DHM_NO_HANDLE where the exporter stated none that the unit can be held to. */
static dhm_handle stated_handle(const dhi_unit *unit) {
    const dhm_instruction *call = unit->call;
    if (is_step(unit))
        return call && dhi_handles_contain(call->handles, call->handle_count, unit->op->handle)
                   ? unit->op->handle
                   : DHM_NO_HANDLE;
    return unit->claim == DHI_CLAIMED_AS_IS && call->handle_count == 1 ? call->handles[0]
                                                                       : DHM_NO_HANDLE;
}

static dhi_nodes nodes_of(const dhi_matcher *matcher, const dhi_unit *unit) {
    dhm_handle handle = stated_handle(unit);
    dhi_nodes nodes = dhi_index_with_handle(matcher->fitter->index, handle);
    return handle != DHM_NO_HANDLE && nodes.count <= MOST_NODES ? nodes : (dhi_nodes){0};
}

static const dhi_source_node *node_at(const dhi_matcher *matcher, dhi_nodes nodes, size_t at) {
    return &matcher->source.nodes[nodes.items[at]->number];
}

/* The nodes of a nested lowered module have no shapes, and no edges to the graph around them. */
static uint64_t lineage_given(dhi_matcher *matcher, const dhi_unit *unit) {
    dhi_nodes nodes = nodes_of(matcher, unit);
    uint64_t given = UNKNOWN;
    for (size_t i = 0; i < nodes.count; i++) {
        const dhi_source_node *node = node_at(matcher, nodes, i);
        if (!computes(node) || node->node->mutates ||
            !matcher->source.values.items[node->first_result].shape)
            continue;
        matcher->lineages->is_run[node->node->number] = true;
        given = OF_HANDLE + node->node->info.handle;
    }
    return given;
}

/* The exporter splits a long concatenation, and only the first part keeps the handle. */
static bool continues_op(const compiled_value *made, const compiled_value *read) {
    dhi_str stem = made->maker->op->stem;
    return made->lineage ? made->lineage == read->lineage
                         : stem.size && dhi_str_equal(stem, read->maker->op->stem);
}

static void trace_op(dhi_matcher *matcher, size_t at) {
    const dhi_unit *unit = &matcher->units[at];
    const dhi_flow_op *op = unit->op;
    compiled_value *values = matcher->lineages->compiled;
    compiled_value made = {0};
    /* A step does not list its constants, so its reads are no count of its operands. */
    bool rearranges = only_rearranges(op->stem, is_step(unit) ? 0 : op->read_count);
    if (rearranges) {
        uint32_t moved = dhi_moved_operand(unit);
        if (moved != DHI_FLOW_NONE)
            made = (compiled_value){values[moved].lineage, values[moved].maker};
    } else if (op->write_count) {
        made = (compiled_value){lineage_given(matcher, unit), unit};
        matcher->lineages->given[at] = made.lineage;
    }
    for (size_t i = 0; op->name && i < op->read_count; i++) {
        if (op->reads[i] == DHI_FLOW_NONE)
            continue;
        compiled_value *read = &values[op->reads[i]];
        read->uses++;
        if (read->maker && made.maker == unit && continues_op(&made, read))
            values[read->maker->op->writes[0]].is_inner = true;
    }
    for (size_t i = 0; i < op->write_count; i++)
        values[op->writes[i]] = made;
}

static bool may_be_folded(const dhi_matcher *matcher, const dhi_source_node *node) {
    const dhi_source_value *values = matcher->source.values.items;
    const dhi_source_reader *readers = values[values[node->operands[0]].root].readers;
    return readers && !readers->next &&
           (dhi_node_is_batch_norm(node->node) || dhi_str_is(node->stem, "relu") ||
            dhi_str_is(node->stem, "hardtanh"));
}

/* Operands are numbered before the results that are made of them. */
static uint64_t lineage_written(const dhi_matcher *matcher, const dhi_source_value *value) {
    const dhi_source_node *node = value->producer;
    const uint64_t *written = matcher->lineages->written;
    /* A graph that was recovered from a lowered one may lack an edge, which then looks like a
     * weight in all but its name. */
    if (!node)
        return value->described && dhi_has_weights_prefix(value->described->name) ? WEIGHT
                                                                                  : UNKNOWN;
    if (matcher->lineages->is_run[node->node->number])
        return OF_HANDLE + node->node->info.handle;
    if (!node->operand_count || (computes(node) && !may_be_folded(matcher, node)))
        return UNKNOWN;
    return written[node->move ? dhi_moved_value(node) : node->operands[0]];
}

static void trace_arguments(dhi_matcher *matcher) {
    const dhi_signature *signature = &matcher->fitter->index->method->signature;
    size_t count = matcher->flow->arguments.count;
    for (size_t i = 0; count == signature->arguments.count && i < count; i++) {
        uint32_t written = dhi_source_find(&matcher->source, signature->arguments.items[i]);
        uint32_t compiled = matcher->flow->arguments.items[i];
        if (written == DHI_FLOW_NONE || compiled == DHI_FLOW_NONE)
            continue;
        matcher->lineages->written[written] = OF_ARGUMENT + i;
        matcher->lineages->compiled[compiled].lineage = OF_ARGUMENT + i;
    }
}

void dhi_trace_lineages(dhi_matcher *matcher) {
    const dhi_flow *flow = matcher->flow;
    const dhi_source *source = &matcher->source;
    dhi_lineages *self = matcher->lineages = dhi_matcher_alloc(matcher, 1, sizeof *self);
    if (!self)
        return;
    *self = (dhi_lineages){
        dhi_matcher_alloc(matcher, source->values.count, sizeof *self->written),
        dhi_matcher_alloc(matcher, flow->values.count, sizeof *self->compiled),
        dhi_matcher_alloc(matcher, flow->ops.count, sizeof *self->given),
        dhi_matcher_alloc(matcher, matcher->fitter->index->method->nodes.count, sizeof(bool))};
    if (matcher->failed)
        return;
    trace_arguments(matcher);
    for (size_t i = 0; i < flow->ops.count; i++)
        trace_op(matcher, i);
    for (size_t i = 0; i < source->values.count; i++)
        if (self->written[i] == UNKNOWN)
            self->written[i] = lineage_written(matcher, &source->values.items[i]);
}

bool dhi_lineages_confirm(const dhi_matcher *matcher, const dhi_unit *unit,
                          const dhi_candidate *candidate) {
    for (size_t slot = 0; slot < unit->operand_count; slot++) {
        const compiled_value *read = &matcher->lineages->compiled[unit->slots[slot]];
        uint64_t written = matcher->lineages->written[candidate->roots[slot]];
        if (is_step(read->maker) && read->lineage && written && written != read->lineage)
            return false;
    }
    return true;
}

static void contradict(const dhi_unit *unit) {
    if (unit && stated_handle(unit) != DHM_NO_HANDLE)
        unit->verdict->outcome = DHI_FLOW_CONTRADICTED;
}

/* `reader` is NULL for the method's caller. Edges between kernels are the other stages' to judge.
 */
static void dispute_edge(dhi_matcher *matcher, uint32_t value, const dhi_unit *reader) {
    compiled_value *read = &matcher->lineages->compiled[value];
    if (!is_step(reader) && !is_step(read->maker))
        return;
    contradict(reader);
    contradict(read->maker);
    read->is_doubted = true;
    if (read->maker)
        matcher->lineages->compiled[read->maker->op->writes[0]].is_doubted = true;
}

static bool may_read(dhi_matcher *matcher, dhi_nodes nodes, uint64_t lineage) {
    for (size_t i = 0; i < nodes.count; i++) {
        const dhi_source_node *node = node_at(matcher, nodes, i);
        for (size_t j = 0; j < node->operand_count; j++) {
            uint64_t written = matcher->lineages->written[node->operands[j]];
            if (written == lineage || written == UNKNOWN || !dhi_matcher_spend(matcher, 1))
                return true;
        }
    }
    return false;
}

/* The handle's one node of work, where that is the unit's op with the same count of operands, all
 * of a known lineage. Otherwise NULL. */
static const dhi_source_node *same_op(dhi_matcher *matcher, const dhi_unit *unit, dhi_nodes nodes) {
    const dhi_source_node *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < nodes.count; i++)
        if (computes(node_at(matcher, nodes, i)) && !count++)
            found = node_at(matcher, nodes, i);
    if (count != 1 || !dhi_str_equal(found->stem, unit->op->stem) ||
        !dhi_matcher_spend(matcher, found->operand_count))
        return NULL;
    size_t written = 0;
    for (size_t i = 0; i < found->operand_count; i++) {
        if (matcher->lineages->written[found->operands[i]] == UNKNOWN)
            return NULL;
        written += matcher->lineages->written[found->operands[i]] != WEIGHT;
    }
    size_t compiled = 0;
    for (size_t i = 0; i < unit->op->read_count; i++)
        compiled += unit->op->reads[i] != DHI_FLOW_NONE;
    return written == compiled ? found : NULL;
}

static void judge_operands(dhi_matcher *matcher, const dhi_unit *unit, uint64_t own) {
    const dhi_lineages *self = matcher->lineages;
    dhi_nodes nodes = nodes_of(matcher, unit);
    const dhi_source_node *node = same_op(matcher, unit, nodes);
    for (size_t i = 0, next = 0; i < unit->op->read_count; i++) {
        uint32_t value = unit->op->reads[i];
        if (value == DHI_FLOW_NONE)
            continue;
        while (node && self->written[node->operands[next]] == WEIGHT)
            next++;
        uint64_t lineage = self->compiled[value].lineage;
        bool fits = node ? self->written[node->operands[next++]] == lineage
                         : may_read(matcher, nodes, lineage);
        if (!fits && lineage != UNKNOWN && lineage != own)
            dispute_edge(matcher, value, unit);
    }
}

/* Only counts of elements are compared, since a step may lay its result out as it likes. */
static bool result_fits(const dhi_matcher *matcher, const dhi_unit *unit) {
    uint32_t result = unit->op->writes[0];
    dhi_nodes nodes = nodes_of(matcher, unit);
    for (size_t i = 0; i < nodes.count; i++) {
        const dhi_source_node *node = node_at(matcher, nodes, i);
        if (computes(node) && dhi_count_fits(matcher->source.values.items[node->first_result].shape,
                                             &matcher->flow->values.items[result]))
            return true;
    }
    return matcher->lineages->compiled[result].is_inner;
}

static void judge_results(dhi_matcher *matcher) {
    const dhi_signature *signature = &matcher->fitter->index->method->signature;
    const dhi_lineages *self = matcher->lineages;
    size_t count = matcher->flow->results.count;
    for (size_t i = 0; count == signature->results.count && i < count; i++) {
        uint32_t written = dhi_source_find(&matcher->source, signature->results.items[i]);
        uint32_t value = matcher->flow->results.items[i];
        if (written == DHI_FLOW_NONE || value == DHI_FLOW_NONE)
            continue;
        uint64_t lineage = self->compiled[value].lineage;
        self->compiled[value].uses++;
        if (lineage && self->written[written] && lineage != self->written[written])
            dispute_edge(matcher, value, NULL);
    }
}

/* Where two branches have changed places, only the edge at which they meet shows it. */
static void doubt_branches(dhi_matcher *matcher) {
    compiled_value *values = matcher->lineages->compiled;
    for (size_t i = matcher->flow->ops.count; i-- > 0;) {
        const dhi_flow_op *op = matcher->units[i].op;
        if (!op->write_count || !values[op->writes[0]].is_doubted)
            continue;
        contradict(&matcher->units[i]);
        for (size_t j = 0; j < op->read_count; j++)
            if (op->reads[j] != DHI_FLOW_NONE && values[op->reads[j]].uses == 1)
                values[op->reads[j]].is_doubted = true;
    }
}

/* A step that reads a contradicted op's result is no witness for the record. */
static bool reads_contradicted(const dhi_matcher *matcher, const dhi_flow_op *op) {
    for (size_t i = 0; i < op->read_count; i++) {
        const dhi_unit *maker =
            op->reads[i] == DHI_FLOW_NONE ? NULL : matcher->lineages->compiled[op->reads[i]].maker;
        if (maker && maker->verdict->outcome == DHI_FLOW_CONTRADICTED)
            return true;
    }
    return false;
}

void dhi_judge_lineages(dhi_matcher *matcher) {
    if (matcher->failed)
        return;
    const uint64_t *given = matcher->lineages->given;
    size_t count = matcher->flow->ops.count;
    for (size_t i = 0; i < count; i++)
        if (given[i])
            judge_operands(matcher, &matcher->units[i], given[i]);
    judge_results(matcher);
    doubt_branches(matcher);
    for (size_t i = 0; i < count; i++) {
        const dhi_unit *unit = &matcher->units[i];
        if (!given[i] || !is_step(unit) || unit->verdict->outcome != DHI_FLOW_OPEN)
            continue;
        if (!result_fits(matcher, unit))
            contradict(unit);
        else if (!reads_contradicted(matcher, unit->op))
            unit->verdict->outcome = DHI_FLOW_PLACED;
    }
}
