/* Replays the rewrites of XNNPACK's subgraph.c, in its order, to learn which operators may have no
 * event or another name. Releases differ, so most of it only allows: the alignment decides.
 *
 * Take a pad with zeros, a 3x3 convolution and a clamp in a row, all on 32-bit floats. fuse_pad and
 * fuse_clamp mark the pad and the clamp as rewritten, with the convolution as their host. If the
 * trace has only the convolution's event, that event stands for all three. If an older release
 * logged the clamp as well, the clamp keeps its own. */
#include "runtimes/executorch/xnnpack/graph.h"

#define ELEMENTWISE (DHI_XNN_UNARIES | DHI_XNN_BINARIES)
#define CLAMPING                                                                                   \
    (DHI_XNN_CONVS | DHI_XNN(TRANSPOSED_CONV) | DHI_XNN(FULLY_CONNECTED) | DHI_XNN(CLAMP) |        \
     DHI_XNN(AVERAGE_POOL) | DHI_XNN(MAX_POOL))
#define FUSABLE (DHI_XNN_MOVES | DHI_XNN(PAD) | DHI_XNN(CLAMP) | DHI_XNN(SQUARE))

enum { LONGEST_LOOKUP = 10 };

/* The state of an op's result while the graph changes. */
typedef struct result {
    size_t readers;       /* leaving the partition counts as one */
    dhi_xnn_op *stand_in; /* what its readers read now that the op is gone */
    dhi_xnn_op *a_reader;
    const dhi_xnn_op *dropped_by; /* the last reader taken off the count */
    bool has_static_shape;
} result;

typedef struct rewriter {
    dhi_xnn_graph *graph;
    result *results;
    bool has_integers;
} rewriter;

static result *result_of(const rewriter *self, const dhi_xnn_op *op) {
    return &self->results[dhi_xnn_number(self->graph, op)];
}

static bool is_live(const dhi_xnn_op *op) {
    return op->fate == DHI_XNN_RUNS || op->fate == DHI_XNN_MAY_RUN;
}

static bool runs_as(const dhi_xnn_op *op, dhi_xnn_types types) {
    return op && is_live(op) && (DHI_XNN_SET(op->runs_as) & types);
}

static bool has_one_reader(const rewriter *self, const dhi_xnn_op *op) {
    return result_of(self, op)->readers == 1;
}

static void allow_to_vanish(dhi_xnn_op *op) {
    if (op->fate == DHI_XNN_RUNS)
        op->fate = DHI_XNN_MAY_RUN;
}

/* What the op reads now, past the ops that are gone, or NULL where it has no such input. The answer
 * is also stored in `live_inputs`. */
static dhi_xnn_op *live_input(const rewriter *self, dhi_xnn_op *op, size_t at) {
    if (at >= op->input_count)
        return NULL;
    while (result_of(self, op->live_inputs[at])->stand_in)
        op->live_inputs[at] = result_of(self, op->live_inputs[at])->stand_in;
    return op->live_inputs[at];
}

/* Removes the op; its readers read its input instead. */
static void bypass(rewriter *self, dhi_xnn_op *op, dhi_xnn_op *host) {
    dhi_xnn_op *source = live_input(self, op, 0);
    op->fate = DHI_XNN_REWRITTEN;
    op->host = host;
    if (!source)
        return;
    result_of(self, op)->stand_in = source;
    result_of(self, source)->readers += result_of(self, op)->readers - 1;
    source->traits.flags |= op->traits.flags & DHI_XNN_IS_OUTPUT;
}

/* The op takes over the work of its first input, which stays only for other readers. */
static void take_over(rewriter *self, dhi_xnn_op *op) {
    dhi_xnn_op *taken = live_input(self, op, 0);
    dhi_xnn_op *source = live_input(self, taken, 0);
    if (has_one_reader(self, taken)) {
        bypass(self, taken, op);
    } else if (source) {
        result_of(self, taken)->readers--;
        result_of(self, source)->readers++;
        op->live_inputs[0] = source;
    }
}

static void count_reader(rewriter *self, dhi_xnn_op *op) {
    result_of(self, op)->readers += dhi_xnn_has(op, DHI_XNN_IS_OUTPUT);
    for (size_t i = 0; i < op->input_count; i++) {
        result *read = result_of(self, op->inputs[i]);
        op->live_inputs[i] = op->inputs[i];
        read->readers += read->a_reader != op;
        read->a_reader = op;
    }
}

static void rename_pointwise(rewriter *self, dhi_xnn_op *op) {
    (void)self;
    if (op->type == DHI_XNN_CONV && dhi_xnn_has(op, DHI_XNN_IS_POINTWISE))
        op->runs_as = DHI_XNN_FULLY_CONNECTED;
}

static void fuse_copy(rewriter *self, dhi_xnn_op *op) {
    if (op->type != DHI_XNN_COPY)
        return;
    dhi_xnn_op *source = live_input(self, op, 0);
    bool owns_source = source && source->step && has_one_reader(self, source);
    allow_to_vanish(op);
    if (owns_source || (has_one_reader(self, op) && !dhi_xnn_has(op, DHI_XNN_IS_OUTPUT)))
        bypass(self, op, NULL);
}

static void fuse_pad(rewriter *self, dhi_xnn_op *op) {
    dhi_xnn_op *pad = live_input(self, op, 0);
    if (!dhi_xnn_is(op, DHI_XNN_CONVS) || !runs_as(pad, DHI_XNN(PAD)) ||
        !dhi_xnn_has(pad, DHI_XNN_PADS_WITH_ZERO) || !has_one_reader(self, pad))
        return;
    if (runs_as(op, DHI_XNN_CONVS) &&
        (pad->traits.gives == DHI_XNN_F32 || pad->traits.gives == DHI_XNN_Q8)) {
        bypass(self, pad, op);
    } else { /* before late 2024 a pointwise convolution stayed one, and took the pad too */
        allow_to_vanish(pad);
        pad->host = op;
    }
}

static void note_live_reader(rewriter *self, dhi_xnn_op *op) {
    for (size_t i = 0; i < op->input_count; i++)
        result_of(self, live_input(self, op, i))->a_reader = op;
}

/* Whether the op is a function of each number alone, given a chain from `start` to `previous`. */
static bool can_be_looked_up(rewriter *self, dhi_xnn_op *op, const dhi_xnn_op *start,
                             const dhi_xnn_op *previous) {
    if (!runs_as(op, ELEMENTWISE) || op->traits.gives == DHI_XNN_QD8 || op->input_count == 0)
        return false;
    if (op->input_count == 1)
        return runs_as(op, DHI_XNN_UNARIES) || dhi_xnn_has(op, DHI_XNN_HAS_SCALAR);
    const dhi_xnn_op *left = live_input(self, op, 0);
    const dhi_xnn_op *right = live_input(self, op, 1);
    return (left == start || left == previous) && (right == start || right == previous);
}

/* The longest run of such ops from `first` that ends in eight bits. */
static size_t find_lookup(rewriter *self, dhi_xnn_op *first, dhi_xnn_op *chain[LONGEST_LOOKUP]) {
    size_t length = 0;
    dhi_xnn_op *op = first;
    do {
        chain[length++] = op;
        if (!has_one_reader(self, op) || dhi_xnn_has(op, DHI_XNN_IS_OUTPUT))
            break;
        op = result_of(self, op)->a_reader;
    } while (length < LONGEST_LOOKUP &&
             can_be_looked_up(self, op, live_input(self, first, 0), chain[length - 1]));
    while (length > 1 && chain[length - 1]->traits.gives != DHI_XNN_Q8)
        length--;
    return length;
}

static void fuse_lookup(rewriter *self, dhi_xnn_op *first) {
    dhi_xnn_op *chain[LONGEST_LOOKUP];
    if (first->traits.takes != DHI_XNN_Q8 || !can_be_looked_up(self, first, NULL, NULL))
        return;
    size_t length = find_lookup(self, first, chain);
    if (length < 2)
        return;
    /* Releases of 2025 first gave a leading clamp to its producer. */
    first->host_is_disputed =
        first->type == DHI_XNN_CLAMP && runs_as(live_input(self, first, 0), CLAMPING);
    dhi_xnn_op *last = chain[length - 1];
    for (size_t i = 0; i + 1 < length; i++)
        bypass(self, chain[i], chain[i]->is_range_clamp ? chain[i]->host : last);
    last->runs_as = DHI_XNN_LOOKUP;
    if (last->type == DHI_XNN_CLAMP)
        allow_to_vanish(last);
}

static void rename_binary(rewriter *self, dhi_xnn_op *op) {
    if (runs_as(op, DHI_XNN(MULTIPLY)) && op->input_count == 2 &&
        live_input(self, op, 0) == live_input(self, op, 1))
        op->runs_as = DHI_XNN_SQUARE;
    if (runs_as(op, DHI_XNN(MINIMUM) | DHI_XNN(MAXIMUM)) && dhi_xnn_has(op, DHI_XNN_HAS_SCALAR))
        op->runs_as = DHI_XNN_CLAMP;
}

static void fuse_clamp(rewriter *self, dhi_xnn_op *op) {
    dhi_xnn_op *source = live_input(self, op, 0);
    bool owns_source = source && has_one_reader(self, source);
    if (owns_source && runs_as(source, CLAMPING)) {
        bypass(self, op, source);
        /* Every release joins two clamps; if both were optional, the event could be either. */
        if (op->type == DHI_XNN_CLAMP && source->type == DHI_XNN_CLAMP)
            op->fate = DHI_XNN_ABSENT;
    } else if (op->type == DHI_XNN_CLAMP && !dhi_xnn_has(op, DHI_XNN_HAS_RANGE)) {
        allow_to_vanish(op);
        op->runs_as = DHI_XNN_COPY;
    } else if (op->type == DHI_XNN_CLAMP && owns_source && dhi_xnn_is(source, DHI_XNN_ARITHMETIC)) {
        allow_to_vanish(op); /* while these had a range of their own */
        op->host = source;
    }
}

static void fuse_reshape(rewriter *self, dhi_xnn_op *op) {
    if (dhi_xnn_has(op, DHI_XNN_HAS_OPEN_SHAPE))
        return;
    dhi_xnn_op *source = live_input(self, op, 0);
    if (runs_as(source, DHI_XNN(RESHAPE)) && has_one_reader(self, source))
        bypass(self, source, op);
    source = live_input(self, op, 0);
    bool is_idle = !source || source->fate == DHI_XNN_REWRITTEN || /* a constant */
                   (dhi_xnn_has(op, DHI_XNN_KEEPS_SHAPE) && has_one_reader(self, source) &&
                    result_of(self, source)->has_static_shape);
    if (is_idle && !dhi_xnn_has(op, DHI_XNN_IS_OUTPUT))
        bypass(self, op, NULL);
}

static bool is_unshared_swap(const rewriter *self, const dhi_xnn_op *op) {
    return runs_as(op, DHI_XNN(TRANSPOSE)) && dhi_xnn_has(op, DHI_XNN_SWAPS_LAST) &&
           has_one_reader(self, op);
}

static void fuse_transposed_weights(rewriter *self, dhi_xnn_op *op) {
    while (is_unshared_swap(self, live_input(self, op, 1)))
        bypass(self, live_input(self, op, 1), op);
    /* With one side constant, the steps do not say which. */
    if (op->type == DHI_XNN_BATCH_MATMUL && op->input_count == 1 &&
        is_unshared_swap(self, live_input(self, op, 0)))
        allow_to_vanish(live_input(self, op, 0));
}

static void fuse_squares(rewriter *self, dhi_xnn_op *mean) {
    bool is_float = mean->traits.takes == DHI_XNN_F32 || mean->traits.takes == DHI_XNN_F16;
    if (!is_float || !runs_as(live_input(self, mean, 0), DHI_XNN(SQUARE)))
        return;
    mean->runs_as = DHI_XNN_MEAN_SQUARED;
    take_over(self, mean);
}

static bool has_static_shape(const rewriter *self, dhi_xnn_op *op) {
    if (op->type == DHI_XNN_RESHAPE)
        return !dhi_xnn_has(op, DHI_XNN_HAS_OPEN_SHAPE);
    bool is_static = dhi_xnn_is(op, ELEMENTWISE) && op->traits.gives != DHI_XNN_QD8;
    for (size_t i = 0; i < op->input_count; i++)
        is_static &= result_of(self, live_input(self, op, i))->has_static_shape;
    return is_static;
}

static void simplify(rewriter *self, dhi_xnn_op *op) {
    result_of(self, op)->has_static_shape = has_static_shape(self, op);
    rename_binary(self, op);
    if (runs_as(op, DHI_XNN(CLAMP)))
        fuse_clamp(self, op);
    else if (runs_as(op, DHI_XNN(RESHAPE)))
        fuse_reshape(self, op);
    else if (runs_as(op, DHI_XNN(MEAN)))
        fuse_squares(self, op);
    else if (runs_as(op, DHI_XNN_PRODUCTS))
        fuse_transposed_weights(self, op);
}

static void fuse_converts(rewriter *self, dhi_xnn_op *op) {
    dhi_xnn_op *weights = live_input(self, op, 1);
    if (!runs_as(op, DHI_XNN_PRODUCTS))
        return;
    if (op->traits.takes == DHI_XNN_QD8 && runs_as(live_input(self, op, 0), DHI_XNN(CONVERT)))
        take_over(self, op);
    if (op->type == DHI_XNN_BATCH_MATMUL && op->traits.takes == DHI_XNN_F32 &&
        runs_as(weights, DHI_XNN(CONVERT)) && dhi_xnn_has(weights, DHI_XNN_IS_SYMMETRIC) &&
        has_one_reader(self, weights)) {
        weights->runs_as = DHI_XNN_SPREAD_SCALE;
        weights->host = op;
    }
}

static void resolve_inputs(rewriter *self, dhi_xnn_op *op) {
    for (size_t i = 0; i < op->input_count; i++)
        live_input(self, op, i);
}

static void for_each_live(rewriter *self, void (*rule)(rewriter *, dhi_xnn_op *)) {
    for (size_t i = 0; i < self->graph->count; i++)
        if (is_live(&self->graph->ops[i]))
            rule(self, &self->graph->ops[i]);
}

static void mark_as_bordering(const rewriter *self, dhi_xnn_op *op) {
    bool is_square = op->type == DHI_XNN_MULTIPLY && op->inputs[0] == op->inputs[1];
    op->borders_unknown = true;
    if (is_square || dhi_xnn_has(op, DHI_XNN_HAS_SCALAR) ||
        dhi_xnn_is(op, FUSABLE | (self->has_integers ? ELEMENTWISE : 0)))
        allow_to_vanish(op);
}

static bool may_share_lookup(const rewriter *self, const dhi_xnn_op *op) {
    return self->has_integers && dhi_xnn_is(op, ELEMENTWISE) && dhi_xnn_is(op->reader, ELEMENTWISE);
}

/* A step of unknown type has no edges, so it may be fused with whatever has a loose end. */
static void mark_loose_ends(rewriter *self, const dhi_xnn_op *first_unknown) {
    dhi_xnn_op *ops = self->graph->ops;
    dhi_xnn_op *end = ops + self->graph->count;
    for (dhi_xnn_op *op = ops; op < end; op++)
        for (size_t i = 0; i < op->input_count; i++) {
            const dhi_xnn_op *source = op->inputs[i];
            bool is_loose = !source->step && source > first_unknown;
            if (is_loose || (source->borders_unknown && may_share_lookup(self, source)))
                mark_as_bordering(self, op);
        }
    for (dhi_xnn_op *op = end; op-- > ops;) {
        bool is_loose = op->step && result_of(self, op)->readers == 0;
        if (is_loose || (may_share_lookup(self, op) && op->reader->borders_unknown))
            mark_as_bordering(self, op);
    }
}

/* Loading drops an op that nothing reads, and then those that only it read. */
static void drop_unread(rewriter *self) {
    for (dhi_xnn_op *op = self->graph->ops + self->graph->count; op-- > self->graph->ops;) {
        if (!op->step || result_of(self, op)->readers > 0)
            continue;
        op->fate = DHI_XNN_REWRITTEN;
        for (size_t i = 0; i < op->input_count; i++) {
            result *read = result_of(self, op->inputs[i]);
            read->readers -= read->dropped_by != op;
            read->dropped_by = op;
        }
    }
}

static void tidy_loose_ends(rewriter *self) {
    const dhi_xnn_op *first_unknown = NULL;
    for (dhi_xnn_op *op = self->graph->ops + self->graph->count; op-- > self->graph->ops;) {
        self->has_integers |= op->traits.takes == DHI_XNN_Q8 || op->traits.gives == DHI_XNN_Q8;
        if (dhi_xnn_is(op, DHI_XNN(UNKNOWN))) {
            first_unknown = op;
            allow_to_vanish(op);
        }
    }
    if (first_unknown)
        mark_loose_ends(self, first_unknown);
    else
        drop_unread(self);
}

dhm_status dhi_xnn_rewrite(dhi_xnn_graph *graph, dhm_error *error) {
    rewriter self = {graph, dhi_calloc(graph->count, sizeof(result)), false};
    DHI_TRY(dhi_allocated(self.results, error));
    for_each_live(&self, count_reader);
    tidy_loose_ends(&self);
    for_each_live(&self, rename_pointwise);
    for_each_live(&self, fuse_copy);
    for_each_live(&self, fuse_pad);
    for_each_live(&self, note_live_reader);
    for_each_live(&self, fuse_lookup);
    /* A later op's rewrite can leave an earlier one as a value's only reader. */
    for_each_live(&self, simplify);
    for_each_live(&self, simplify);
    for_each_live(&self, fuse_converts);
    for_each_live(&self, resolve_inputs);
    free(self.results);
    return DHM_OK;
}
