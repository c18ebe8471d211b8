/* Gives each of OpenVINO's layers the nodes of the ONNX model that it names. */
#include "correlate/named_nodes.h"
#include "map/op_names.h"
#include "runtimes/openvino/layers.h"

#include <inttypes.h>

typedef struct matcher {
    dhi_naming naming;
    DHI_VEC(const dhm_node *) nodes; /* the current layer's */
    const dhi_site **owners;         /* by node number: the last site whose layer had it */
    bool is_complete;                /* see dhi_naming_conclude */
} matcher;

static bool has_type(const dhi_openvino_layer *layer, const char *const *types, size_t count) {
    return dhi_str_among(dhi_str_of(layer->type), types, count);
}

static bool is_product(const dhi_openvino_layer *layer) {
    static const char *const types[] = {"Convolution", "GroupConvolution", "Deconvolution",
                                        "FullyConnected", "MatMul"};
    return has_type(layer, types, DHI_COUNT(types));
}

/* These do several products under one name. */
static bool merges_products(const dhi_openvino_layer *layer) {
    static const char *const types[] = {"LLMMLP", "QKVProjection", "LoRA"};
    return has_type(layer, types, DHI_COUNT(types));
}

static bool only_moves(const dhi_openvino_layer *layer) {
    static const char *const types[] = {"Reorder", "reorder", "Result", "Output"};
    return has_type(layer, types, DHI_COUNT(types)) ||
           dhi_str_is(dhi_name_family(dhi_str_of(layer->name)), "Convert");
}

static bool reads_own_node(const matcher *self, const dhi_site *site, const dhm_node *node) {
    dhi_nodes inputs = self->naming.partition->index->producers[node->number];
    for (size_t i = 0; i < inputs.count; i++)
        if (inputs.items[i] && self->owners[inputs.items[i]->number] == site)
            return true;
    return false;
}

/* The batch may differ, since benchmark_app can change it. */
static bool may_yield(const dhi_openvino_layer *layer, const dhm_node *node) {
    const dhm_value *value = dhm_node_output(node, 0);
    if (!value || !value->has_shape || !value->shape.rank)
        return true;
    uint64_t item_size = 1;
    for (size_t i = 0; i < value->shape.rank; i++) {
        if (value->shape.sizes[i] < 0)
            return true;
        item_size *= i ? (uint64_t)value->shape.sizes[i] : 1;
    }
    return item_size == layer->item_size ||
           item_size * (uint64_t)value->shape.sizes[0] == layer->item_size * layer->batch;
}

static bool fits_shape(const matcher *self, const dhi_openvino_layer *layer) {
    bool fits = !layer->has_shape || !is_product(layer);
    for (size_t i = 0; !fits && i < self->nodes.count; i++)
        fits = may_yield(layer, self->nodes.items[i]);
    return fits;
}

/* A linear layer on a sequence is a MatMul and an Add, of which OpenVINO names only the second. */
static const dhm_node *unnamed_product(const matcher *self, const dhi_openvino_layer *layer) {
    const dhm_node *product = NULL;
    for (size_t i = 0; is_product(layer) && i < self->nodes.count; i++) {
        const dhm_node *found = dhi_naming_product_of(&self->naming, self->nodes.items[i]);
        if (self->nodes.items[i]->op.is_heavy || (found && product && found != product))
            return NULL;
        product = found ? found : product;
    }
    return product;
}

static dhm_status match_site(matcher *self, dhi_site *site) {
    const dhi_openvino_layer *layer = site->detail;
    dhi_trace *trace = self->naming.partition->trace;
    dhm_match match = DHM_MATCH_EXACT;
    self->nodes.count = 0;
    for (const dhi_openvino_name *name = layer->names; name; name = name->next) {
        const dhm_node *node = dhi_naming_find(&self->naming, name->text);
        if (!node || (name->is_guessed && !reads_own_node(self, site, node)))
            continue;
        DHI_TRY(dhi_allocated(dhi_vec_push(&self->nodes, node), self->naming.error));
        self->owners[node->number] = site;
        match = name->is_guessed ? DHM_MATCH_INFERRED : match;
    }
    self->is_complete &= !merges_products(layer) && (self->nodes.count || !is_product(layer));
    if (!self->nodes.count && is_product(layer) && dhi_name_is_scoped(dhi_str_of(layer->name)))
        dhi_evidence_contradict(&self->naming.evidence, "it has no %.200s, which ran", layer->name);
    if (!self->nodes.count)
        return DHM_OK;
    const dhm_node *product = unnamed_product(self, layer);
    if (product) {
        DHI_TRY(dhi_allocated(dhi_vec_push(&self->nodes, product), self->naming.error));
        match = DHM_MATCH_INFERRED;
    }
    if (!fits_shape(self, layer)) {
        dhi_evidence_contradict(&self->naming.evidence,
                                "%.200s yields %" PRIu64 " values, and its node does not",
                                layer->name, layer->batch * layer->item_size);
        if (!trace->options.force)
            return dhi_site_decide(trace, site, DHM_MATCH_UNKNOWN, NULL, 0, self->naming.error);
    }
    return dhi_naming_claim(&self->naming, site, match,
                            (dhi_nodes){self->nodes.items, self->nodes.count});
}

/* A layer that takes under a microsecond is listed as not run, but is still the model's. */
static void mention_all(matcher *self, const dhi_openvino_layer *layer) {
    for (; layer; layer = layer->next)
        for (const dhi_openvino_name *name = layer->names; name; name = name->next)
            dhi_naming_mention(&self->naming, name->text);
}

static dhm_status match_sites(matcher *self, dhi_partition *partition, dhm_error *error) {
    DHI_TRY(dhi_naming_start(&self->naming, partition, error));
    self->owners = dhi_calloc(partition->index->method->nodes.count, sizeof(dhi_site *));
    DHI_TRY(dhi_allocated(self->owners, error));
    const dhi_openvino_layer *file = NULL;
    for (size_t i = 0; i < partition->sites.count; i++) {
        const dhi_openvino_layer *layer = partition->sites.items[i]->detail;
        if (layer->first != file)
            mention_all(self, file = layer->first);
        DHI_TRY(match_site(self, partition->sites.items[i]));
    }
    return dhi_naming_conclude(&self->naming, self->is_complete);
}

/* A Reorder comes before the layer that needs it, and ends in that layer's name. */
static dhm_status decide_overhead(dhi_partition *partition, dhm_error *error) {
    const dhm_attribution *next = NULL;
    for (size_t i = partition->sites.count; i-- > 0;) {
        dhi_site *site = partition->sites.items[i];
        if (site->decided || !only_moves(site->detail)) {
            next = &site->what;
            continue;
        }
        bool serves = next && dhi_str_ends(dhi_str_of(site->what.name), next->name);
        DHI_TRY(dhi_site_decide(partition->trace, site, DHM_MATCH_OVERHEAD,
                                serves ? next->handles : NULL, serves ? next->handle_count : 0,
                                error));
    }
    return DHM_OK;
}

static dhm_status attribute(dhi_partition *partition, dhm_error *error) {
    matcher self = {.is_complete = true};
    dhm_status status = partition->index ? match_sites(&self, partition, error) : DHM_OK;
    dhi_naming_free(&self.naming);
    free((void *)self.nodes.items);
    free((void *)self.owners);
    return status == DHM_OK ? decide_overhead(partition, error) : status;
}

const dhi_backend dhi_openvino_backend = {.name = DHI_OPENVINO,
                                          .attribute = attribute,
                                          .handler_only = true,
                                          .graph_file = "the ONNX model"};
