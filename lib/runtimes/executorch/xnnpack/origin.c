/* The exporter folds a batch norm into the convolution or linear op before it and an activation
 * into a step's range, and rebuilds some ops as steps with no handle. The ops concerned are the
 * partition's "orphans", whose handle no step carries; the source graph's edges say where they
 * went. */
#include "runtimes/executorch/xnnpack/origin.h"

#include "map/handles.h"

/* How far any walk along edges goes, and how many rival nodes are told apart. */
enum { REACH = 16, MAX_RIVALS = 64 };

/* What stands for "before the partition" where a handle is expected. */
#define OUTSIDE DHM_NO_HANDLE

typedef struct orphan {
    dhm_handle follows; /* the op that makes its data */
    const dhm_node *node;
    dhi_xnn_types found_as, found_twice_as; /* the types of the steps that adopted it */
} orphan;

typedef struct tracer {
    const dhi_xnn_graph *graph;
    const dhm_instruction *partition;
    const dhi_xnn_source *source;
    const dhi_index *index;
    dhi_xnn_origin *origins;
    dhi_handle_vec convert_handles, work_handles; /* of the converts, and of all other steps */
    DHI_VEC(orphan) orphans;                      /* by what they follow */
    orphan **adopted;                             /* by op */
    bool *ends_unclear;                           /* by op: more may have been folded into it */
} tracer;

static size_t number_of(const tracer *self, const dhi_xnn_op *op) {
    return dhi_xnn_number(self->graph, op);
}

/* The origin of the op that applies this one's range: the clamp after it, or else itself. */
static dhi_xnn_origin *clamping_origin(const tracer *self, const dhi_xnn_op *op) {
    return &self->origins[number_of(self, op) + (op->has_range_clamp ? 1 : 0)];
}

static dhi_xnn_types types_of(const tracer *self, const dhm_node *node) {
    return self->source->of_node[node->number];
}

static bool holds(const dhi_handle_vec *set, dhm_handle handle) {
    return dhi_handles_contain(set->items, set->count, handle);
}

static bool is_in_partition(const tracer *self, const dhm_node *node) {
    return dhi_handles_contain(self->partition->handles, self->partition->handle_count,
                               node->info.handle);
}

/* A convert may share the handle of an op that has no step. */
static bool has_no_step(const tracer *self, const dhm_node *node) {
    return is_in_partition(self, node) && !holds(&self->work_handles, node->info.handle);
}

static bool was_erased(const tracer *self, const dhm_node *node) {
    bool only_moves = (types_of(self, node) & (DHI_XNN(COPY) | DHI_XNN(RESHAPE))) ||
                      dhi_xnn_node_is(node, "expand_copy");
    return dhi_xnn_node_is(node, "getitem") || (only_moves && has_no_step(self, node));
}

static bool is_lost_work(const dhi_xnn_op *op) {
    return op && op->step && dhi_xnn_has_no_handle(op) && !op->is_range_clamp &&
           !dhi_xnn_is(op, DHI_XNN_MOVES | DHI_XNN(UNKNOWN));
}

/* The only step that reads the op's result, or with `any` one of several, past converts and layout
 * changes. */
static const dhi_xnn_op *next_step(const dhi_xnn_op *op, bool any) {
    op = op->has_range_clamp ? op->reader : op;
    for (int i = 0; op && i < REACH; i++) {
        op = any ? op->last_reader : op->reader;
        if (!dhi_xnn_is_inserted_move(op) && !dhi_xnn_is(op, DHI_XNN(CONVERT)))
            return op;
    }
    return NULL;
}

/* ---- Folded ops ---- */

/* The only op that reads the node's result once the exporter has tidied up, or NULL. */
static const dhm_node *sole_user(const tracer *self, const dhm_node *node, bool is_rebuilt) {
    dhm_handle handle = node->info.handle;
    for (int i = 0; i < REACH && self->index->consumers[node->number].count == 1; i++) {
        node = self->index->consumers[node->number].items[0];
        bool is_part = is_rebuilt && node->info.handle == handle && !node->op.is_quantization;
        if (!is_part && !was_erased(self, node))
            return node;
    }
    return NULL;
}

static void add_to_origin(dhi_xnn_origin *origin, const dhm_node *node) {
    if (origin->count < DHI_XNN_MAX_ORIGINS)
        origin->handles[origin->count++] = node->info.handle;
}

/* Returns the op after the batch norm that was folded, or `user` where none was. */
static const dhm_node *fold_batch_norm(tracer *self, const dhi_xnn_op *op, const dhm_node *user) {
    const dhi_xnn_types weighted =
        DHI_XNN_CONVS | DHI_XNN(TRANSPOSED_CONV) | DHI_XNN(FULLY_CONNECTED);
    if (!user || !dhi_xnn_is(op, weighted) || !dhi_node_is_batch_norm(user) ||
        !has_no_step(self, user))
        return user;
    const dhm_node *after = sole_user(self, user, false);
    const dhi_xnn_op *next = next_step(op, false);
    /* One that could not be folded is the next step, as a convolution with no handle. */
    if (!dhi_xnn_has(op, DHI_XNN_HAS_RANGE) && is_lost_work(next) &&
        dhi_xnn_is(next, DHI_XNN_CONVS)) {
        self->ends_unclear[number_of(self, op)] = after && dhi_node_is_batch_norm(after);
        return NULL;
    }
    add_to_origin(&self->origins[number_of(self, op)], user);
    return after;
}

static void fold(tracer *self, const dhi_xnn_op *op, const dhm_node *node) {
    const dhm_node *user = sole_user(self, node, op->step->handle_count == 0);
    if (!dhi_node_is_batch_norm(node))
        user = fold_batch_norm(self, op, user);
    if (!dhi_xnn_has(op, DHI_XNN_HAS_RANGE) || op->type == DHI_XNN_CLAMP)
        return;
    dhi_xnn_origin *clamping = clamping_origin(self, op);
    for (int i = 0;
         i < REACH && user && dhi_xnn_node_is_activation(user) && has_no_step(self, user); i++) {
        add_to_origin(clamping, user);
        user = sole_user(self, user, false);
    }
}

/* The node that the step was made from, or NULL. An op that was split may have several alike; the
 * one that matters is then the one whose result leaves it for an op that can be folded. */
static const dhm_node *node_of_step(const tracer *self, const dhi_xnn_op *op) {
    dhi_nodes nodes = dhi_index_with_handle(self->index, op->step->handles[0]);
    const dhm_node *found = NULL;
    size_t alike = 0;
    for (size_t i = 0; i < nodes.count && nodes.count <= MAX_RIVALS; i++) {
        if (!(types_of(self, nodes.items[i]) & DHI_XNN_SET(op->type)))
            continue;
        const dhm_node *user = sole_user(self, nodes.items[i], false);
        alike++;
        if (!user || user->info.handle == op->step->handles[0])
            continue;
        if (found)
            return NULL;
        found = nodes.items[i];
    }
    return alike == 1 || dhi_xnn_has(op, DHI_XNN_HAS_RANGE) ? found : NULL;
}

/* ---- Lost handles ---- */

static const dhm_node *data_source(const tracer *self, const dhm_node *node) {
    dhi_nodes producers = self->index->producers[node->number];
    size_t at = dhi_xnn_node_is(node, "addmm") ? 1 : 0;
    return at < producers.count ? producers.items[at] : NULL;
}

static dhm_handle op_before(const tracer *self, const dhm_node *node) {
    dhm_handle own = node->info.handle;
    for (int i = 0; i < REACH; i++) {
        node = data_source(self, node);
        if (!node || !is_in_partition(self, node))
            return OUTSIDE;
        if (node->info.handle != own && !node->op.is_quantization && !was_erased(self, node))
            return node->info.handle;
    }
    return own; /* which no step follows */
}

static int by_op_before(const void *a, const void *b) {
    return DHI_ORDER(((const orphan *)a)->follows, ((const orphan *)b)->follows);
}

static dhm_status collect_orphans(tracer *self, dhi_xnn_types lost, dhm_error *error) {
    for (size_t i = 0; i < self->partition->handle_count; i++) {
        dhm_handle handle = self->partition->handles[i];
        dhi_nodes nodes = dhi_index_with_handle(self->index, handle);
        if (holds(&self->work_handles, handle) || holds(&self->convert_handles, handle))
            continue;
        for (size_t n = 0; n < nodes.count; n++) {
            if (!(types_of(self, nodes.items[n]) & lost))
                continue;
            orphan found = {.follows = op_before(self, nodes.items[n]), .node = nodes.items[n]};
            DHI_TRY(dhi_allocated(dhi_vec_push(&self->orphans, found), error));
        }
    }
    dhi_sort(self->orphans.items, self->orphans.count, sizeof(orphan), by_op_before);
    return DHM_OK;
}

/* The last source op of the step that makes the op's data. False where that is not known. */
static bool step_before(const tracer *self, const dhi_xnn_op *op, dhm_handle *handle) {
    for (int i = 0; i < REACH && op->input_count; i++) {
        op = op->inputs[0];
        if (dhi_xnn_is_inserted_move(op) || dhi_xnn_is(op, DHI_XNN(CONVERT)))
            continue;
        const dhi_xnn_origin *origin = &self->origins[number_of(self, op)];
        *handle = origin->count ? origin->handles[origin->count - 1] : OUTSIDE;
        return !op->step || (origin->count && !self->ends_unclear[number_of(self, op)]);
    }
    return false;
}

static bool comes_from(const tracer *self, const dhm_node *node, const dhm_node *source) {
    for (int i = 0; node && i < REACH; i++) {
        if (node->info.handle == source->info.handle)
            return true;
        bool has_left_no_step = node->op.is_quantization || was_erased(self, node) ||
                                dhi_node_is_batch_norm(node) || dhi_xnn_node_is_activation(node);
        node = has_left_no_step && has_no_step(self, node) ? data_source(self, node) : NULL;
    }
    return false;
}

/* Whether the orphan's result can be what the op's reader reads. */
static bool can_feed(const tracer *self, const orphan *candidate, const dhi_xnn_op *op) {
    const dhi_xnn_op *next = next_step(op, true);
    if (!next || !next->step->handle_count)
        return true;
    dhi_nodes readers = dhi_index_with_handle(self->index, next->step->handles[0]);
    if (readers.count > MAX_RIVALS)
        return true;
    for (size_t i = 0; i < readers.count; i++) {
        dhi_nodes sources = self->index->producers[readers.items[i]->number];
        for (size_t s = 0; s < sources.count; s++)
            if (comes_from(self, sources.items[s], candidate->node))
                return true;
    }
    return false;
}

static size_t first_orphan_after(const tracer *self, dhm_handle handle) {
    size_t low = 0;
    size_t high = self->orphans.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (self->orphans.items[middle].follows < handle)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The only orphan of the step's type that lies between the same neighbours, or NULL. */
static orphan *orphan_for(const tracer *self, const dhi_xnn_op *op) {
    dhm_handle before;
    if (!step_before(self, op, &before))
        return NULL;
    orphan *found = NULL;
    size_t first = first_orphan_after(self, before);
    for (size_t i = first; i < self->orphans.count && self->orphans.items[i].follows == before;
         i++) {
        orphan *candidate = &self->orphans.items[i];
        if (i - first == MAX_RIVALS)
            return NULL;
        if (!(types_of(self, candidate->node) & DHI_XNN_SET(op->type)) ||
            !can_feed(self, candidate, op))
            continue;
        if (found)
            return NULL;
        found = candidate;
    }
    return found;
}

static const dhm_node *adopt(tracer *self, const dhi_xnn_op *op) {
    orphan *found = orphan_for(self, op);
    if (!found)
        return NULL;
    found->found_twice_as |= found->found_as & DHI_XNN_SET(op->type);
    found->found_as |= DHI_XNN_SET(op->type);
    self->adopted[number_of(self, op)] = found;
    add_to_origin(&self->origins[number_of(self, op)], found->node);
    return found->node;
}

/* Two steps cannot both be one op, so the edges must have misled one of them. */
static void disown_disputed(tracer *self) {
    for (size_t i = 0; i < self->graph->count; i++) {
        if (!self->adopted[i] || !self->adopted[i]->found_twice_as)
            continue;
        self->origins[i].count = 0;
        clamping_origin(self, &self->graph->ops[i])->count = 0;
    }
}

/* ---- Each step in turn ---- */

static void trace_step(tracer *self, const dhi_xnn_op *op) {
    dhi_xnn_origin *origin = &self->origins[number_of(self, op)];
    bool has_source = self->index->by_handle.count > 0;
    const dhm_node *node = NULL;
    if (is_lost_work(op)) {
        node = adopt(self, op);
    } else if (op->step->handle_count &&
               (!has_source || dhi_xnn_handle_fits(self->source, op->step->handles[0], op->type))) {
        origin->handles[origin->count++] = op->step->handles[0];
        node = dhi_xnn_is(op, DHI_XNN_MOVES) ? NULL : node_of_step(self, op);
    }
    if (node)
        fold(self, op, node);
    if (op->has_range_clamp && clamping_origin(self, op)->count == 0)
        *clamping_origin(self, op) = *origin;
}

static dhm_status collect_handles(tracer *self, dhm_error *error) {
    dhi_xnn_types lost = 0;
    for (const dhi_xnn_op *op = self->graph->ops; op < self->graph->ops + self->graph->count;
         op++) {
        dhi_handle_vec *set =
            op->type == DHI_XNN_CONVERT ? &self->convert_handles : &self->work_handles;
        lost |= is_lost_work(op) ? DHI_XNN_SET(op->type) : 0;
        if (op->step && op->step->handle_count)
            DHI_TRY(dhi_allocated(dhi_vec_push(set, op->step->handles[0]), error));
    }
    self->work_handles.count =
        dhi_handles_normalise(self->work_handles.items, self->work_handles.count);
    self->convert_handles.count =
        dhi_handles_normalise(self->convert_handles.items, self->convert_handles.count);
    return lost ? collect_orphans(self, lost, error) : DHM_OK;
}

static dhm_status trace_steps(tracer *self, dhm_error *error) {
    const dhi_xnn_graph *graph = self->graph;
    DHI_TRY(dhi_allocated(self->adopted && self->ends_unclear, error));
    DHI_TRY(collect_handles(self, error));
    for (size_t i = 0; i < graph->count; i++)
        if (graph->ops[i].step && !graph->ops[i].is_range_clamp)
            trace_step(self, &graph->ops[i]);
    disown_disputed(self);
    /* Where the exporter gave no handles at all, the lack of one says nothing. */
    if (self->work_handles.count || self->index->by_handle.count)
        dhi_xnn_find_overhead(graph, self->origins);
    return DHM_OK;
}

dhm_status dhi_xnn_find_origins(const dhi_xnn_graph *graph, const dhm_instruction *partition,
                                const dhi_xnn_source *source, dhi_xnn_origin *origins,
                                dhm_error *error) {
    tracer self = {.graph = graph,
                   .partition = partition,
                   .source = source,
                   .index = source->index,
                   .origins = origins,
                   .adopted = (orphan **)dhi_calloc(graph->count, sizeof(orphan *)),
                   .ends_unclear = dhi_calloc(graph->count, sizeof(bool))};
    dhm_status status = trace_steps(&self, error);
    free(self.work_handles.items);
    free(self.convert_handles.items);
    free(self.orphans.items);
    free((void *)self.adopted);
    free(self.ends_unclear);
    return status;
}
