/* Heavy ops that compute slowly for their kind, or in float among quantized ones. */
#include "explain/explain.h"

#include "base/number.h"

#include <math.h>

/* Like ops differ by two or three times with their shapes alone. */
static const double slow_ratio = 4;

/* A larger op hides more of a call's fixed cost, and one that does more with each byte waits less
 * for memory. So neither is a peer beyond these ratios. */
static const double most_larger = 4;
static const double most_denser = 2;

enum { LEAST_PEERS = 2, MOST_PEERS = 255 };

/* The kernels of one source op that compute its products or convolutions. */
typedef struct heavy_op {
    dhi_family family;
    const char *dtype;
    double flops, bytes; /* in a run */
    dhi_cost cost;
    double peer_rate; /* 0 unless it is slow */
} heavy_op;

typedef struct comparison {
    dhi_inquiry *inquiry;
    DHI_VEC(heavy_op) ops;
    size_t *op_of_node;    /* by the number of its lead node: 1 + its place in `ops` */
    size_t *op_of_suspect; /* likewise */
    bool *is_counted;      /* by node number */
} comparison;

static void add_nodes(comparison *self, heavy_op *op, const dhi_site *site) {
    const dhi_scope *scope = self->inquiry->scope;
    for (size_t i = 0; i < site->what.node_count; i++) {
        size_t number = site->what.nodes[i]->number;
        const dhi_node_work *work = &scope->work[number];
        double per_run = (double)work->site->count / (double)scope->runs;
        if (self->is_counted[number])
            continue;
        self->is_counted[number] = true;
        op->flops += work->flops * per_run;
        op->bytes += work->bytes * per_run;
        op->family = op->family ? op->family : work->family;
    }
}

static dhm_status list_heavy_ops(comparison *self) {
    const dhi_inquiry *inquiry = self->inquiry;
    for (size_t i = 0; i < inquiry->count; i++) {
        const dhi_site *site = inquiry->suspects[i].site;
        if (!dhi_runs_heavy_op(inquiry->scope, site))
            continue;
        const dhm_node *lead = dhi_lead_node(inquiry->scope, &site->what);
        size_t *place = &self->op_of_node[lead->number];
        if (!*place) {
            heavy_op op = {.dtype = site->dtype};
            DHI_TRY(dhi_allocated(dhi_vec_push(&self->ops, op), inquiry->error));
            *place = self->ops.count;
        }
        self->op_of_suspect[i] = *place;
        heavy_op *op = &self->ops.items[*place - 1];
        op->cost.chosen += inquiry->suspects[i].cost.chosen;
        op->cost.usual += inquiry->suspects[i].cost.usual;
        add_nodes(self, op, site);
    }
    return DHM_OK;
}

static double rate_of(const heavy_op *op) {
    return op->cost.usual > 0 ? op->flops / op->cost.usual : NAN;
}

/* Each comparison is false for a figure that is not known. */
static bool is_peer(const heavy_op *op, const heavy_op *other) {
    return other != op && other->family == op->family && dhi_same(other->dtype, op->dtype) &&
           rate_of(other) > 0 && other->flops <= most_larger * op->flops &&
           other->flops / other->bytes <= most_denser * op->flops / op->bytes;
}

static int compare_rates(const void *a, const void *b) {
    return DHI_ORDER(*(const double *)a, *(const double *)b);
}

/* An op's own repeats in other layers are as slow as it is, and must not outvote the rest. */
static bool is_repeat(const heavy_op *op, const heavy_op *other) {
    return other->flops == op->flops && other->bytes == op->bytes &&
           rate_of(other) < slow_ratio / 2 * rate_of(op);
}

static void judge(const comparison *self, heavy_op *op) {
    double rates[MOST_PEERS];
    size_t count = 0;
    size_t step = self->ops.count / MOST_PEERS + 1;
    for (size_t i = 0; i < self->ops.count && count < MOST_PEERS; i += step)
        if (is_peer(op, &self->ops.items[i]) && !is_repeat(op, &self->ops.items[i]))
            rates[count++] = rate_of(&self->ops.items[i]);
    dhi_sort(rates, count, sizeof *rates, compare_rates);
    if (count >= LEAST_PEERS && rate_of(op) > 0 &&
        rates[(count - 1) / 2] >= slow_ratio * rate_of(op))
        op->peer_rate = rates[(count - 1) / 2];
}

/* What is at stake is the time beyond what the peers' rate would take. */
static dhm_status suspect_slow_ops(comparison *self) {
    dhi_inquiry *inquiry = self->inquiry;
    DHI_TRY(list_heavy_ops(self));
    for (size_t i = 0; i < self->ops.count; i++)
        judge(self, &self->ops.items[i]);
    for (size_t i = 0; i < inquiry->count; i++) {
        const heavy_op *op =
            self->op_of_suspect[i] ? &self->ops.items[self->op_of_suspect[i] - 1] : NULL;
        dhi_suspect *suspect = &inquiry->suspects[i];
        if (!op || op->peer_rate == 0)
            continue;
        double excess = 1 - rate_of(op) / op->peer_rate;
        suspect->topic = dhi_op_at(inquiry, suspect->site);
        suspect->stake = (dhi_cost){suspect->cost.chosen * excess, suspect->cost.usual * excess};
        suspect->rate = rate_of(op);
        suspect->peer_rate = op->peer_rate;
    }
    return DHM_OK;
}

static dhm_status describe_slow_op(dhi_inquiry *inquiry, dhi_case *found) {
    const dhi_suspect *worst = found->suspects[0];
    dhm_unit unit = worst->site->what.unit;
    const char *per = unit == DHM_UNIT_NS       ? "GFLOP/s"
                      : unit == DHM_UNIT_CYCLES ? "FLOP a cycle"
                                                : "FLOP a tick";
    char own[DHI_NUMBER_SIZE];
    char usual[DHI_NUMBER_SIZE];
    found->finding.insight.message = dhi_arena_printf(
        inquiry->arena,
        "%s ran as %s. %s %s %s in the median run, where like ops of its type and size reach %s.",
        found->subject, found->kernels, found->count == 1 ? "It reaches" : "The costliest reaches",
        dhi_format_fixed(worst->rate, worst->rate < 1 ? 3 : 1, own), per,
        dhi_format_fixed(worst->peer_rate, worst->peer_rate < 1 ? 3 : 1, usual));
    found->finding.insight.advice =
        "Compare its kernel and shapes with those of the faster ops (--by op --width 200). Few "
        "channels, groups, or weights that are not constant can each pick a slower kernel.";
    return DHM_OK;
}

dhm_status dhi_find_slow_kernels(dhi_inquiry *inquiry) {
    if (!inquiry->scope->work)
        return DHM_OK;
    size_t nodes = inquiry->scope->method->nodes.count;
    comparison self = {.inquiry = inquiry,
                       .op_of_node = dhi_calloc(nodes, sizeof(size_t)),
                       .op_of_suspect = dhi_calloc(inquiry->count, sizeof(size_t)),
                       .is_counted = dhi_calloc(nodes, sizeof(bool))};
    dhm_status status = self.op_of_node && self.op_of_suspect && self.is_counted
                            ? suspect_slow_ops(&self)
                            : dhi_no_memory(inquiry->error);
    free(self.ops.items);
    free(self.op_of_node);
    free(self.op_of_suspect);
    free(self.is_counted);
    DHI_TRY(status);
    return dhi_file_cases(inquiry, DHI_SLOW_KERNEL, describe_slow_op);
}

static size_t count_heavy_sites(const dhi_inquiry *inquiry, bool of_integers) {
    size_t count = 0;
    for (size_t i = 0; i < inquiry->count; i++) {
        const dhi_site *site = inquiry->suspects[i].site;
        count += dhi_runs_heavy_op(inquiry->scope, site) &&
                 (!of_integers || dhi_is_integer_dtype(site->dtype));
    }
    return count;
}

/* A quantizer marks each activation with a quantize node that a dequantize node reads. */
static bool marks_activation(const dhi_scope *scope, const dhm_node *node) {
    dhi_nodes readers = scope->index.consumers[node->number];
    return node->op.is_quantization && readers.count && readers.items[0]->op.is_quantization;
}

/* Where only the weights or a cache are quantized, every op is meant to compute in float. */
static bool quantizes_activations(const dhi_inquiry *inquiry) {
    const dhi_node_vec *nodes = &inquiry->scope->method->nodes;
    for (size_t i = 0; i < nodes->count; i++)
        if (marks_activation(inquiry->scope, nodes->items[i]))
            return true;
    return count_heavy_sites(inquiry, true) > 0;
}

static dhm_status describe_float_op(dhi_inquiry *inquiry, dhi_case *found) {
    found->finding.insight.message = dhi_arena_printf(
        inquiry->arena,
        "%s computed in %s, as %s. The model is quantized, and %zu of its %zu heavy kernel calls "
        "compute in integers.",
        found->subject, found->suspects[0]->site->dtype, found->kernels,
        count_heavy_sites(inquiry, true), count_heavy_sites(inquiry, false));
    found->finding.insight.advice =
        "Unless it was left in float for accuracy, see whether the "
        "quantizer covers this op and the backend has an integer kernel.";
    return DHM_OK;
}

dhm_status dhi_find_float_ops(dhi_inquiry *inquiry) {
    if (!inquiry->scope->work || !quantizes_activations(inquiry))
        return DHM_OK;
    for (size_t i = 0; i < inquiry->count; i++) {
        const dhi_site *site = inquiry->suspects[i].site;
        if (site->dtype && strstr(site->dtype, "float") && dhi_runs_heavy_op(inquiry->scope, site))
            inquiry->suspects[i].topic = dhi_op_at(inquiry, site);
    }
    return dhi_file_cases(inquiry, DHI_FLOAT_IN_QUANTIZED, describe_float_op);
}
