/* Gives each kernel the nodes around its anchor that were fused into it.
 *
 *     model:    Pad -> Conv -> BatchNormalization -> Relu -> MaxPool
 *     kernels:  FusedConv (anchored at Conv), MaxPool
 *
 * The rule for FusedConv (rules.c) lists what may follow its anchor, so it takes the
 * BatchNormalization and the Relu, and stops at MaxPool, which has a kernel of its own. It then
 * takes the Pad, which feeds nothing else. A node is taken only while it is spare. */
#include "runtimes/onnxruntime/matching.h"
#include "runtimes/onnxruntime/rules.h"

enum { LONGEST_REACH = 16, MOST_OPERANDS = 8 };

/* Removed before any fusion, or dissolved into a quantised kernel's arguments. */
static const char transparent[] = "Identity Dropout QuantizeLinear DequantizeLinear";

/* Whether the node is computed from constants alone. A value with no producer may be a weight or
 * the model's input, and a map does not say which, so the operator has to decide. */
static bool is_folded(const dhi_ort_matching *matching, const dhm_node *node) {
    if (dhi_ort_among(node->info.op, "Constant ConstantOfShape Shape Size"))
        return true;
    dhi_nodes producers = matching->index->producers[node->number];
    size_t folded = 0;
    for (size_t i = 0; i < producers.count; i++) {
        if (producers.items[i] && !matching->folded[producers.items[i]->number])
            return false;
        folded += producers.items[i] != NULL;
    }
    if (dhi_ort_among(node->info.op, "Identity DequantizeLinear"))
        return true;
    bool only_rearranges = dhi_ort_among(node->info.op, "Gather Unsqueeze Concat Slice Reshape");
    return folded && (folded == producers.count || (only_rearranges && producers.items[0]));
}

void dhi_ort_find_folded(dhi_ort_matching *matching) {
    const dhi_node_vec *nodes = &matching->index->method->nodes;
    for (size_t i = 0; i < nodes->count; i++)
        matching->folded[i] = !matching->owners[i] && is_folded(matching, nodes->items[i]);
}

/* A kernel with no anchor holds some node of its family, and perhaps those that follow it. */
static void mark_disputed(dhi_ort_matching *matching, const char *family) {
    const dhi_node_vec *nodes = &matching->index->method->nodes;
    for (size_t i = 0; i < nodes->count; i++) {
        if (!dhi_ort_is_spare(matching, nodes->items[i]))
            continue;
        dhi_nodes producers = matching->index->producers[i];
        matching->disputed[i] = dhi_ort_among(nodes->items[i]->info.op, family);
        for (size_t j = 0; j < producers.count; j++)
            matching->disputed[i] |=
                producers.items[j] && matching->disputed[producers.items[j]->number];
    }
}

static void find_disputed(dhi_ort_matching *matching) {
    for (const char *const *family = dhi_ort_families; *family; family++) {
        bool is_lost = false;
        for (size_t i = 0; i < matching->kernels.count && !is_lost; i++)
            is_lost = !matching->kernels.items[i].anchor &&
                      dhi_ort_among(matching->kernels.items[i].type, *family);
        if (is_lost)
            mark_disputed(matching, *family);
    }
}

/* The one node that reads the result, apart from those that only took its shape. */
static const dhm_node *only_consumer(const dhi_ort_matching *matching, const dhm_node *node) {
    dhi_nodes consumers = matching->index->consumers[node->number];
    const dhm_node *found = NULL;
    for (size_t i = 0; i < consumers.count && consumers.count <= MOST_OPERANDS; i++) {
        if (matching->folded[consumers.items[i]->number])
            continue;
        if (found && found != consumers.items[i])
            return NULL;
        found = consumers.items[i];
    }
    return found;
}

static const dhm_node *next_spare(const dhi_ort_matching *matching, const dhm_node *node) {
    for (int i = 0; i < LONGEST_REACH; i++) {
        node = only_consumer(matching, node);
        if (!dhi_ort_is_spare(matching, node))
            return NULL;
        if (!dhi_ort_among(node->info.op, transparent))
            return node;
    }
    return NULL;
}

static bool has_one_variable(const dhi_ort_matching *matching, const dhm_node *node) {
    dhi_nodes producers = matching->index->producers[node->number];
    size_t variables = 0;
    for (size_t i = 0; i < producers.count && variables < 2; i++)
        variables += producers.items[i] && !matching->folded[producers.items[i]->number];
    return variables < 2;
}

/* Where no shapes are logged, a bias is the kernel's only if no fusion follows that could hold it.
 */
static bool holds_bias(dhi_ort_matching *matching, const dhi_ort_kernel *kernel,
                       const dhm_node *sum) {
    if (kernel->logged->inputs.count && kernel->logged->outputs.count)
        return dhi_ort_took_bias(kernel);
    const dhm_node *reader = only_consumer(matching, sum);
    const dhi_ort_kernel *rival = reader ? matching->owners[reader->number] : NULL;
    matching->disputed[sum->number] = !rival || rival->naming != DHI_ORT_NAMED;
    return !matching->disputed[sum->number];
}

static bool take_step(dhi_ort_matching *matching, dhi_ort_kernel *kernel, const char *step) {
    const dhm_node *next = next_spare(matching, kernel->last);
    if (!next || !dhi_ort_among(next->info.op, step) ||
        (strstr(step, DHI_ORT_BY_CONSTANT) && !has_one_variable(matching, next)) ||
        (strstr(step, DHI_ORT_IF_LOGGED) && !holds_bias(matching, kernel, next)))
        return false;
    dhi_ort_claim(matching, kernel, next);
    kernel->last = next;
    return true;
}

static const dhi_ort_rule *rule_of(const dhi_ort_kernel *kernel) {
    if (!kernel->anchor)
        return NULL;
    bool convolves = kernel->is_blocked && dhi_same(kernel->type, "Conv");
    return convolves ? dhi_ort_rule_for("FusedConv", "Conv")
                     : dhi_ort_rule_for(kernel->type, kernel->anchor->info.op);
}

static void absorb_after(dhi_ort_matching *matching, dhi_ort_kernel *kernel) {
    const dhi_ort_rule *rule = rule_of(kernel);
    for (size_t i = 0; rule && i < DHI_COUNT(rule->after) && rule->after[i]; i++)
        while (take_step(matching, kernel, rule->after[i]) &&
               strstr(rule->after[i], DHI_ORT_REPEATS))
            continue;
}

static bool feeds_only(const dhi_ort_matching *matching, const dhm_node *node,
                       const dhi_ort_kernel *kernel) {
    dhi_nodes consumers = matching->index->consumers[node->number];
    if (consumers.count > MOST_OPERANDS)
        return false;
    for (size_t i = 0; i < consumers.count; i++)
        if (matching->owners[consumers.items[i]->number] != kernel &&
            !matching->folded[consumers.items[i]->number])
            return false;
    return true;
}

static void absorb_producers(dhi_ort_matching *matching, dhi_ort_kernel *kernel,
                             const dhm_node *member, const char *ops, int reach) {
    dhi_nodes producers = matching->index->producers[member->number];
    for (size_t i = 0; i < producers.count && reach; i++) {
        const dhm_node *node = producers.items[i];
        if (!dhi_ort_is_spare(matching, node) || !dhi_ort_among(node->info.op, ops) ||
            !feeds_only(matching, node, kernel))
            continue;
        dhi_ort_claim(matching, kernel, node);
        absorb_producers(matching, kernel, node, ops, reach - 1);
    }
}

static void absorb_before(dhi_ort_matching *matching, dhi_ort_kernel *kernel, const char *ops) {
    const dhm_node *member = kernel->anchor;
    for (int i = 0; i < LONGEST_REACH && member && matching->owners[member->number] == kernel;
         i++) {
        absorb_producers(matching, kernel, member, ops, LONGEST_REACH);
        member = only_consumer(matching, member);
    }
}

static bool is_scaled_product(const dhi_ort_matching *matching, const dhm_node *node) {
    const dhi_ort_kernel *owner = node ? matching->owners[node->number] : NULL;
    return owner && (strstr(owner->name, "ScaleFusion") || strstr(owner->name, "AndScale"));
}

/* Whether a scaling lies between this product and another that could equally have taken it. */
static bool shares_scale(const dhi_ort_matching *matching, const dhm_node *product) {
    const dhm_node *after = next_spare(matching, product);
    if (after && is_scaled_product(matching, only_consumer(matching, after)))
        return true;
    dhi_nodes operands = matching->index->producers[product->number];
    for (size_t i = 0; i < operands.count && i < 2; i++) {
        if (!dhi_ort_is_spare(matching, operands.items[i]))
            continue;
        dhi_nodes earlier = matching->index->producers[operands.items[i]->number];
        for (size_t j = 0; j < earlier.count && j < 2; j++)
            if (is_scaled_product(matching, earlier.items[j]))
                return true;
    }
    return false;
}

/* The type of a matrix product does not say what it took in, but its name does. */
static void absorb_named(dhi_ort_matching *matching, dhi_ort_kernel *kernel) {
    bool scales =
        is_scaled_product(matching, kernel->anchor) && !shares_scale(matching, kernel->anchor);
    bool transposes =
        strstr(kernel->name, "TransposeFusion") || strstr(kernel->name, "With_Transpose");
    if (scales)
        take_step(matching, kernel, "Mul Div " DHI_ORT_BY_CONSTANT);
    const char *ops = scales ? "Mul Div" : "Transpose";
    if (scales && transposes)
        ops = "Mul Div Transpose";
    if (scales || transposes)
        absorb_producers(matching, kernel, kernel->anchor, ops, 2);
}

/* A Split replaces all the slices that share out one value, but is named after one of them. */
static void absorb_slices(dhi_ort_matching *matching, dhi_ort_kernel *kernel) {
    dhi_nodes operands = matching->index->producers[kernel->anchor->number];
    const dhm_node *whole = operands.count ? operands.items[0] : NULL;
    if (!whole || whole->info.output_count != 1 ||
        matching->index->consumers[whole->number].count > LONGEST_REACH)
        return;
    dhi_nodes readers = matching->index->consumers[whole->number];
    for (size_t i = 0; i < readers.count; i++) {
        const dhi_ort_kernel *rival = matching->owners[readers.items[i]->number];
        if (rival && rival != kernel && dhi_ort_among(readers.items[i]->info.op, "Gather Slice"))
            return;
    }
    for (size_t i = 0; i < readers.count; i++)
        if (dhi_ort_is_spare(matching, readers.items[i]) &&
            dhi_ort_among(readers.items[i]->info.op, "Gather Slice"))
            dhi_ort_claim(matching, kernel, readers.items[i]);
}

void dhi_ort_absorb_fused(dhi_ort_matching *matching) {
    dhi_ort_kernel *kernels = matching->kernels.items;
    find_disputed(matching);
    /* Of two convolutions that are added, only the later can hold the sum: it needs the other. */
    for (size_t i = matching->kernels.count; i-- > 0;)
        absorb_after(matching, &kernels[i]);
    for (size_t i = 0; i < matching->kernels.count; i++) {
        const dhi_ort_rule *rule = rule_of(&kernels[i]);
        if (rule)
            absorb_before(matching, &kernels[i], rule->before);
        if (!kernels[i].anchor || kernels[i].naming == DHI_ORT_NAMED)
            continue;
        if (dhi_same(kernels[i].type, "Split"))
            absorb_slices(matching, &kernels[i]);
        else
            absorb_named(matching, &kernels[i]);
    }
}
