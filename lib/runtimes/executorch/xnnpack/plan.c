/* XNNPACK appends the operators that it inserts to the end of its list. It then sweeps the list
 * again and again, taking each operator whose inputs are ready. So whatever depends on an appended
 * operator runs a sweep later, behind steps that came after it in the payload.
 *
 * Take the steps A, B and C, where B reads A, and A and C read the partition's input. A runtime
 * that packs A's input late has the list A, B, C, pack. The first sweep runs C and the pack, and
 * the second runs A and B. */
#include "runtimes/executorch/xnnpack/plan.h"

/* Places in the list: three for each op, then those appended. */
enum { BEFORE_OP, AT_OP, AFTER_OP, PLACES_PER_OP };

typedef struct result {
    size_t sweep;     /* the first in which a step can read it */
    bool is_widened;  /* is held in 32 bits, though exported in 16 */
    size_t wide_copy; /* the slot that widens it, plus one */
} result;

typedef struct planner {
    dhi_xnn_plan *plan;
    const dhi_xnn_graph *graph;
    const dhi_xnn_runtime *runtime;
    result *results;
    size_t next_appended;
    bool failed;
} planner;

static result *result_of(const planner *self, const dhi_xnn_op *op) {
    return &self->results[dhi_xnn_number(self->graph, op)];
}

static size_t later(size_t a, size_t b) {
    return a > b ? a : b;
}

static void add_slot(planner *self, dhi_xnn_slot slot) {
    self->failed |= !dhi_vec_push(self->plan, slot);
}

static dhi_xnn_slot inserted(const dhi_xnn_op *served, dhi_xnn_type type, size_t sweep,
                             size_t place) {
    return (dhi_xnn_slot){.op = served,
                          .is_inserted = true,
                          .types = DHI_XNN_SET(type),
                          .sweep = sweep,
                          .place = place};
}

static bool needs_widening(const planner *self, const dhi_xnn_op *source) {
    bool is_constant = source->fate == DHI_XNN_REWRITTEN;
    return dhi_xnn_is_half(source->traits.gives) && !result_of(self, source)->is_widened &&
           !is_constant;
}

static bool runs_widened(const planner *self, const dhi_xnn_op *op) {
    bool has_halves = dhi_xnn_is_half(op->traits.gives);
    for (size_t i = 0; i < op->input_count; i++) {
        if (result_of(self, op->live_inputs[i])->is_widened)
            return true;
        has_halves |= dhi_xnn_is_half(op->live_inputs[i]->traits.gives);
    }
    return has_halves && (DHI_XNN_SET(op->runs_as) & self->runtime->widened);
}

static void widen_inputs(planner *self, const dhi_xnn_op *op) {
    for (size_t i = 0; i < op->input_count && !self->failed; i++) {
        result *source = result_of(self, op->live_inputs[i]);
        if (!needs_widening(self, op->live_inputs[i]))
            continue;
        if (!source->wide_copy) {
            add_slot(self, inserted(op, DHI_XNN_CONVERT, source->sweep, self->next_appended++));
            source->wide_copy = self->plan->count;
        } else if (self->plan->items[source->wide_copy - 1].op != op) {
            self->plan->items[source->wide_copy - 1].op = NULL;
        }
    }
}

static size_t sweep_of(const planner *self, const dhi_xnn_op *op, bool is_widened) {
    size_t sweep = 0;
    for (size_t i = 0; i < op->input_count; i++) {
        const dhi_xnn_op *source = op->live_inputs[i];
        sweep = later(sweep, result_of(self, source)->sweep +
                                 (is_widened && needs_widening(self, source)));
    }
    return sweep;
}

static void pack_input(planner *self, dhi_xnn_slot *slot) {
    const dhi_xnn_op *op = slot->op;
    bool is_packed = (DHI_XNN_SET(op->runs_as) & DHI_XNN_PRODUCTS) && op->input_count > 0 &&
                     op->traits.takes != DHI_XNN_QD8 &&
                     (self->runtime->packed_data >> op->traits.takes & 1);
    if (is_packed && self->runtime->packing == DHI_XNN_PACKS_IN_PLACE) {
        dhi_xnn_slot pack =
            inserted(op, DHI_XNN_PACK, slot->sweep, slot->place - AT_OP + BEFORE_OP);
        pack.is_optional = true;
        add_slot(self, pack);
    } else if (is_packed && self->runtime->packing == DHI_XNN_PACKS_LATE) {
        size_t sweep = result_of(self, op->live_inputs[0])->sweep;
        add_slot(self, inserted(op, DHI_XNN_PACK, sweep, self->next_appended++));
        slot->sweep = later(slot->sweep, sweep + 1);
    }
}

static dhi_xnn_slot slot_of(const planner *self, const dhi_xnn_op *op, bool is_widened) {
    dhi_xnn_data takes = op->traits.takes;
    dhi_xnn_types types =
        (DHI_XNN_SET(op->type) | DHI_XNN_SET(op->runs_as)) & ~DHI_XNN(SPREAD_SCALE);
    if (op->borders_unknown)
        types |= op->type == DHI_XNN_MEAN ? DHI_XNN(MEAN_SQUARED) : DHI_XNN(LOOKUP);
    return (dhi_xnn_slot){.op = op,
                          .is_optional = op->fate != DHI_XNN_RUNS,
                          .types = types,
                          .takes = is_widened && dhi_xnn_is_half(takes) ? DHI_XNN_F32 : takes,
                          .gives = op->traits.gives,
                          .may_be_named_half = is_widened && op->runs_as == DHI_XNN_BATCH_MATMUL,
                          .sweep = sweep_of(self, op, is_widened),
                          .place = dhi_xnn_number(self->graph, op) * PLACES_PER_OP + AT_OP};
}

static void convert_result_to_half(planner *self, const dhi_xnn_slot *slot, bool is_widened) {
    const dhi_xnn_op *op = slot->op;
    if (op->traits.takes == DHI_XNN_BF16 && dhi_xnn_is(op, self->runtime->narrowed)) {
        add_slot(self, inserted(op, DHI_XNN_CONVERT, slot->sweep, slot->place - AT_OP + AFTER_OP));
    } else if (is_widened && dhi_xnn_is_half(op->traits.gives)) {
        result_of(self, op)->is_widened = true;
        if (dhi_xnn_has(op, DHI_XNN_IS_OUTPUT))
            add_slot(self, inserted(op, DHI_XNN_CONVERT, slot->sweep, self->next_appended++));
    }
}

static void plan_op(planner *self, const dhi_xnn_op *op) {
    bool is_widened = runs_widened(self, op);
    dhi_xnn_slot slot = slot_of(self, op, is_widened);
    pack_input(self, &slot);
    convert_result_to_half(self, &slot, is_widened);
    if (is_widened)
        widen_inputs(self, op);
    result_of(self, op)->sweep = slot.sweep;
    if (op->runs_as == DHI_XNN_SPREAD_SCALE && self->runtime->spreads_scales) {
        /* It takes the convert's place, and is appended in the order of the products. */
        size_t reader = dhi_xnn_number(self->graph, op->host);
        slot = inserted(op->host, DHI_XNN_SPREAD_SCALE, slot.sweep,
                        self->graph->count * PLACES_PER_OP + reader);
        result_of(self, op)->sweep++;
    }
    add_slot(self, slot);
}

static int by_running_order(const void *left, const void *right) {
    const dhi_xnn_slot *a = left;
    const dhi_xnn_slot *b = right;
    return a->sweep != b->sweep ? DHI_ORDER(a->sweep, b->sweep) : DHI_ORDER(a->place, b->place);
}

dhm_status dhi_xnn_plan_for(dhi_xnn_plan *plan, const dhi_xnn_graph *graph,
                            const dhi_xnn_runtime *runtime, dhm_error *error) {
    planner self = {.plan = plan,
                    .graph = graph,
                    .runtime = runtime,
                    .results = dhi_calloc(graph->count, sizeof(result)),
                    .next_appended = graph->count * (PLACES_PER_OP + 1)};
    self.failed = !self.results;
    /* Releases that widen have every rewrite. */
    bool is_current = runtime->widened != 0;
    for (size_t i = 0; i < graph->count && !self.failed; i++) {
        dhi_xnn_fate fate = graph->ops[i].fate;
        if (fate != DHI_XNN_ABSENT && !(is_current && fate == DHI_XNN_REWRITTEN))
            plan_op(&self, &graph->ops[i]);
    }
    free(self.results);
    DHI_TRY(dhi_allocated(!self.failed, error));
    dhi_sort(plan->items, plan->count, sizeof *plan->items, by_running_order);
    return DHM_OK;
}

bool dhi_xnn_slot_fits(const dhi_xnn_slot *slot, const dhi_xnn_name *name) {
    if (!name->types || (slot->types & DHI_XNN(UNKNOWN)))
        return true;
    unsigned takes = 1U << slot->takes | (slot->may_be_named_half ? 1U << DHI_XNN_F16 : 0);
    return (slot->types & name->types) && (name->takes & takes) && (name->gives >> slot->gives & 1);
}
