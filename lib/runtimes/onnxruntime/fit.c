/* Weighs whether the model is the one that ran.
 *
 * Exporters number their nodes, so an edited model has the same names for other layers:
 *
 *     ran:     linear (encoder), linear_1 (head)
 *     model:   linear (adapter), linear_1 (encoder), linear_2 (head)
 *
 * A kernel whose name, type or shapes the model contradicts costs its own row. But layers can have
 * equal shapes, so two things that no optimiser does rule the model out: dropping or adding a heavy
 * op, as linear_2 here, and running a node before one whose result it needs. */
#include "map/op_names.h"
#include "runtimes/onnxruntime/matching.h"
#include "runtimes/onnxruntime/rules.h"

#include <xxhash.h>

static void weigh_kernel(dhi_ort_matching *matching, dhi_ort_kernel *kernel,
                         dhi_evidence *evidence) {
    if (kernel->naming == DHI_ORT_STRANGER || kernel->naming == DHI_ORT_MISFIT)
        dhi_evidence_contradict(evidence, "it has no %.40s for %.80s", kernel->type, kernel->name);
    if (!kernel->anchor)
        return;
    if (dhi_ort_shapes_fit(matching, kernel, kernel->anchor)) {
        evidence->agreements++;
        return;
    }
    dhi_evidence_contradict(evidence, "%.80s ran on other shapes", kernel->name);
    kernel->has_other_shapes = true;
}

typedef struct node_flow {
    bool is_live;     /* it reads the data of the model's inputs, so it cannot be folded */
    bool is_needed;   /* more than its shape is used */
    uint64_t meaning; /* the same for all nodes that an optimiser could merge */
} node_flow;

typedef struct flow {
    const dhi_ort_matching *matching;
    node_flow *nodes;
    dhi_table arguments;
    dhi_table meanings; /* of the heavy nodes that ran, or were counted */
} flow;

static uint64_t mix(uint64_t seed, const char *text) {
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

/* Of the constants, only a layer's weights tell nodes apart: small ones are merged if equal. */
static void follow_inputs(flow *self, const dhm_node *node) {
    node_flow *own = &self->nodes[node->number];
    dhi_nodes producers = self->matching->index->producers[node->number];
    bool may_vanish = dhi_ort_only_moves(node->info.op);
    own->is_live = self->matching->owners[node->number] != NULL;
    own->meaning = may_vanish ? 0 : mix(0, node->info.op);
    for (size_t i = 0; i < producers.count; i++) {
        const char *name = node->info.inputs[i];
        const node_flow *from =
            producers.items[i] ? &self->nodes[producers.items[i]->number] : NULL;
        own->is_live |=
            from ? from->is_live : dhi_table_find(&self->arguments, name, strlen(name)) != NULL;
        if (from && (!may_vanish || !i))
            own->meaning = own->meaning * 31 + from->meaning;
        else if (!from && dhm_value_rank(dhm_node_input(node, i)) >= 2)
            own->meaning = mix(own->meaning, name);
    }
    own->is_live &= !dhi_ort_among(node->info.op, "Shape Size");
}

static void follow_results(flow *self, const dhm_node *node) {
    dhi_nodes consumers = self->matching->index->consumers[node->number];
    bool is_needed = !consumers.count;
    for (size_t i = 0; i < consumers.count; i++)
        is_needed |= self->nodes[consumers.items[i]->number].is_needed;
    self->nodes[node->number].is_needed =
        self->matching->owners[node->number] ||
        (is_needed && !dhi_ort_among(node->info.op, "Shape Size"));
}

/* Counts the heavy nodes of the top graph that must have run, and that no kernel has. */
static dhm_status count_unrun(flow *self, size_t *count, const dhm_node **example) {
    const dhm_method *method = self->matching->index->method;
    const dhi_node_vec *nodes = &method->graph.nodes;
    for (size_t i = 0; i < method->signature.arguments.count; i++) {
        const char *name = method->signature.arguments.items[i];
        DHI_TRY(dhi_allocated(!name || dhi_table_put(&self->arguments, name, strlen(name), NULL),
                              NULL));
    }
    for (size_t i = 0; i < nodes->count; i++) {
        follow_inputs(self, nodes->items[i]);
        follow_results(self, nodes->items[nodes->count - 1 - i]);
    }
    for (int ran = 1; ran >= 0; ran--)
        for (size_t i = 0; i < nodes->count; i++) {
            const dhm_node *node = nodes->items[i];
            const node_flow *own = &self->nodes[node->number];
            if ((self->matching->owners[node->number] != NULL) != ran || !own->is_live ||
                !own->is_needed || !node->op.is_heavy)
                continue;
            bool is_new;
            DHI_TRY(dhi_allocated(
                dhi_table_put(&self->meanings, &own->meaning, sizeof own->meaning, &is_new), NULL));
            if (!ran && is_new && !(*count)++)
                *example = node;
        }
    return DHM_OK;
}

/* Whether the kernel may stand for any number of heavy nodes, or is part of a local function. */
static bool holds_many(const dhi_ort_kernel *kernel) {
    dhi_str type = dhi_str_of(kernel->type);
    bool joins_layers = strstr(kernel->type, "Attention") ||
                        (dhi_str_strip_prefix(&type, "MatMulNBits") && type.size);
    return kernel->naming == DHI_ORT_COMPILED || strstr(kernel->name, "_inlfunc_") ||
           (kernel->naming != DHI_ORT_NAMED && (joins_layers || !kernel->type[0]));
}

static void weigh_unrun(dhi_ort_matching *matching, dhi_evidence *evidence) {
    size_t unplaced = 0;
    for (size_t i = 0; i < matching->kernels.count; i++) {
        const dhi_ort_kernel *kernel = &matching->kernels.items[i];
        if (holds_many(kernel))
            return;
        unplaced += !kernel->anchor && dhi_is_heavy(dhi_str_of(kernel->type));
    }
    flow self = {.matching = matching,
                 .nodes = dhi_calloc(matching->index->method->nodes.count, sizeof(node_flow))};
    size_t unrun = 0;
    const dhm_node *example = NULL;
    matching->out_of_memory |= !self.nodes || count_unrun(&self, &unrun, &example) != DHM_OK;
    if (example && unrun > unplaced)
        dhi_evidence_rule_out(evidence, "%zu of its layers never ran, such as %.200s (%.40s)",
                              unrun - unplaced, example->info.name, example->info.op);
    free(self.nodes);
    dhi_table_free(&self.arguments);
    dhi_table_free(&self.meanings);
}

/* Whether the kernel can only have come from a heavy node, and has none. A blocked convolution may
 * also be a normalisation or a scaling, which its name then says. */
static bool lacks_layer(const dhi_ort_kernel *kernel) {
    if (kernel->anchor || !dhi_is_heavy(dhi_str_of(kernel->type)))
        return false;
    return kernel->is_blocked
               ? !strstr(kernel->name, "_bn_nchwc") && !strstr(kernel->name, "_mul_nchwc") &&
                     !strstr(kernel->name, "_inlfunc_")
               : kernel->naming == DHI_ORT_STRANGER;
}

static void weigh_surplus(const dhi_ort_matching *matching, dhi_evidence *evidence) {
    const dhi_node_vec *nodes = &matching->index->method->nodes;
    size_t spare = 0;
    for (size_t i = 0; i < nodes->count; i++) {
        if (matching->owners[i] || !nodes->items[i]->op.is_heavy)
            continue;
        if (strstr(nodes->items[i]->info.op, "Attention"))
            return; /* it may have run as the several products of its definition */
        spare++;
    }
    for (size_t i = 0; i < matching->kernels.count; i++) {
        const dhi_ort_kernel *kernel = &matching->kernels.items[i];
        if (lacks_layer(kernel) && !spare--) {
            dhi_evidence_rule_out(evidence, "more layers ran than it has, such as %.200s (%.40s)",
                                  kernel->name, kernel->type);
            return;
        }
    }
}

/* Returns a kernel that ran before `kernel`, yet reads its result; or NULL. */
static const dhi_ort_kernel *early_reader(const dhi_ort_matching *matching,
                                          const dhi_ort_kernel *kernel) {
    if (!kernel->anchor || kernel->track == DHI_NONE || dhi_ort_only_moves(kernel->anchor->info.op))
        return NULL;
    dhi_nodes consumers = matching->index->consumers[kernel->anchor->number];
    for (size_t i = 0; i < consumers.count; i++) {
        const dhi_ort_kernel *reader = matching->owners[consumers.items[i]->number];
        if (reader && reader->track == kernel->track && reader->start < kernel->start &&
            !dhi_ort_only_moves(reader->anchor->info.op))
            return reader;
    }
    return NULL;
}

static void weigh_order(const dhi_ort_matching *matching, dhi_evidence *evidence) {
    for (size_t i = 0; i < matching->kernels.count; i++) {
        const dhi_ort_kernel *kernel = &matching->kernels.items[i];
        const dhi_ort_kernel *reader = early_reader(matching, kernel);
        if (reader)
            dhi_evidence_rule_out(evidence, "%.150s ran before %.150s, whose result it reads",
                                  reader->name, kernel->name);
    }
}

void dhi_ort_weigh(dhi_ort_matching *matching, bool has_whole_run, dhi_evidence *evidence) {
    for (size_t i = 0; i < matching->kernels.count; i++)
        weigh_kernel(matching, &matching->kernels.items[i], evidence);
    if (dhi_evidence_refutes(evidence))
        return;
    weigh_surplus(matching, evidence);
    if (!has_whole_run)
        return;
    weigh_unrun(matching, evidence);
    weigh_order(matching, evidence);
}
