/* ONNX Runtime: decides each site from the matching of kernels with nodes, and lists what is left.
 */
#include "runtimes/onnxruntime/dialect.h"
#include "runtimes/onnxruntime/matching.h"

typedef struct model_match {
    dhi_partition *partition;
    dhi_ort_matching matching;
    dhi_table kernels_by_name; /* 1 + its position; threads and files each have their own sites */
    bool lost_transposes;      /* so a made-up Transpose may be the model's own, moved */
    dhm_error *error;
} model_match;

static const char *type_of(const dhi_site *site) {
    return site->type ? site->type : "";
}

static bool is_kernel(const dhi_site *site) {
    const dhi_onnxruntime_node *node = site->detail;
    return node && !node->is_fence;
}

/* Whether the map is an ONNX graph. Any other is searched by name, as for any trace. */
static bool is_onnx(const dhi_index *index) {
    if (index->method->instructions.count)
        return false;
    for (size_t i = 0; i < index->method->nodes.count; i++) {
        const dhm_node_info *info = &index->method->nodes.items[i]->info;
        if (!info->op || !info->has_handle || !info->output_count)
            return false;
    }
    return true;
}

static dhm_status list_kernels(model_match *model) {
    for (size_t i = 0; i < model->partition->sites.count; i++) {
        const dhi_site *site = model->partition->sites.items[i];
        if (!is_kernel(site))
            continue;
        dhi_slot *slot =
            dhi_table_put(&model->kernels_by_name, site->lookup, strlen(site->lookup), NULL);
        dhi_ort_kernel kernel = {.name = site->lookup, .type = type_of(site)};
        if (!slot || (!slot->number && !dhi_vec_push(&model->matching.kernels, kernel)))
            return dhi_no_memory(model->error);
        slot->number = slot->number ? slot->number : model->matching.kernels.count;
    }
    return DHM_OK;
}

/* Models share names such as "/conv1/Conv", so a few matches prove nothing. */
static dhm_status check_model(model_match *model, bool *fits) {
    const dhi_ort_kernel *stranger = NULL;
    size_t strangers = 0;
    size_t known = 0;
    for (size_t i = 0; i < model->matching.kernels.count; i++) {
        const dhi_ort_kernel *kernel = &model->matching.kernels.items[i];
        known += kernel->anchor != NULL;
        if (kernel->naming == DHI_ORT_STRANGER && !strangers++)
            stranger = kernel;
    }
    *fits = strangers <= known;
    if (!stranger)
        return DHM_OK;
    const char *map = dhi_map_label(model->partition->profile->map);
    if (!*fits && !model->partition->trace->options.force)
        return dhi_fail(model->error, DHM_ERROR_MISMATCH,
                        "%s does not belong to this trace: it has no node for %zu of the %zu "
                        "kernels, such as %.200s (%.60s); --force overrides",
                        map, strangers, model->matching.kernels.count, stranger->name,
                        stranger->type);
    return dhi_trace_warn(
        model->partition->trace, model->error,
        "%s has no node for %zu of the %zu kernels, such as %.200s (%.60s), so it "
        "may not be the model that ran",
        map, strangers, model->matching.kernels.count, stranger->name, stranger->type);
}

static dhm_match match_of(const model_match *model, const dhi_ort_kernel *kernel) {
    if (kernel->anchor)
        return kernel->naming == DHI_ORT_NAMED && kernel->handles.count == 1 ? DHM_MATCH_EXACT
                                                                             : DHM_MATCH_INFERRED;
    bool changes_layout = kernel->naming == DHI_ORT_ANONYMOUS && !model->lost_transposes &&
                          dhi_same(kernel->type, "Transpose");
    if (kernel->naming == DHI_ORT_INSERTED || changes_layout)
        return DHM_MATCH_OVERHEAD;
    return kernel->naming == DHI_ORT_COMPILED ? DHM_MATCH_PARTITION : DHM_MATCH_UNKNOWN;
}

static dhm_status decide_sites(model_match *model) {
    for (size_t i = 0; i < model->partition->sites.count; i++) {
        dhi_site *site = model->partition->sites.items[i];
        const dhi_slot *slot = site->lookup ? dhi_table_find(&model->kernels_by_name, site->lookup,
                                                             strlen(site->lookup))
                                            : NULL;
        if (!slot)
            continue;
        const dhi_ort_kernel *kernel = &model->matching.kernels.items[slot->number - 1];
        DHI_TRY(dhi_site_decide(model->partition->trace, site,
                                is_kernel(site) ? match_of(model, kernel) : DHM_MATCH_OVERHEAD,
                                kernel->handles.items, kernel->handles.count, model->error));
    }
    return DHM_OK;
}

typedef struct listing {
    DHI_VEC(char) names;
    size_t count;
    size_t most; /* that are named */
} listing;

static dhm_status add_name(listing *list, const char *name, dhm_error *error) {
    size_t length = strlen(name);
    if (list->count++ >= list->most)
        return DHM_OK;
    DHI_TRY(dhi_allocated(dhi_vec_reserve(&list->names, length + 3), error));
    if (list->count > 1) {
        list->names.items[list->names.count++] = ',';
        list->names.items[list->names.count++] = ' ';
    }
    memcpy(list->names.items + list->names.count, name, length + 1);
    list->names.count += length;
    return DHM_OK;
}

enum { REMOVED, FOLDED, CAUSES };

/* A branch that was never taken has not vanished. */
static dhm_status list_vanished(const dhi_ort_matching *matching, const dhm_graph *graph,
                                listing lists[CAUSES], dhm_error *error) {
    bool ran = !graph->parent;
    for (size_t i = 0; i < graph->nodes.count; i++)
        ran |= matching->owners[graph->nodes.items[i]->number] != NULL;
    for (size_t i = 0; ran && i < graph->nodes.count; i++) {
        const dhm_node *node = graph->nodes.items[i];
        listing *list = &lists[matching->folded[node->number] ? FOLDED : REMOVED];
        if (!matching->owners[node->number] && !dhi_same(node->info.op, "Constant"))
            DHI_TRY(add_name(list, node->info.name, error));
        for (size_t j = 0; j < node->subgraphs.count; j++)
            DHI_TRY(list_vanished(matching, node->subgraphs.items[j], lists, error));
    }
    return DHM_OK;
}

static dhm_status warn_of_vanished(model_match *model) {
    static const char *const causes[] = {"removed, or fused where no single answer fits",
                                         "folded into constants"};
    listing lists[CAUSES] = {[REMOVED].most = SIZE_MAX, [FOLDED].most = 50};
    dhm_status status =
        list_vanished(&model->matching, &model->matching.index->method->graph, lists, model->error);
    for (size_t i = 0; i < DHI_COUNT(lists); i++) {
        if (status == DHM_OK && lists[i].count)
            status = dhi_trace_warn(
                model->partition->trace, model->error, "%zu node%s of %s vanished (%s): %s%s",
                lists[i].count, lists[i].count == 1 ? "" : "s",
                dhi_map_label(model->partition->profile->map), causes[i], lists[i].names.items,
                lists[i].count > lists[i].most ? " and others" : "");
        free(lists[i].names.items);
    }
    return status;
}

static dhm_status match_model(model_match *model) {
    dhi_ort_matching *matching = &model->matching;
    const dhi_node_vec *nodes = &matching->index->method->nodes;
    DHI_TRY(
        dhi_allocated(matching->owners && matching->folded && matching->disputed, model->error));
    DHI_TRY(list_kernels(model));
    dhi_ort_anchor_by_name(matching);
    DHI_TRY(dhi_allocated(!matching->out_of_memory, model->error));
    bool fits;
    DHI_TRY(check_model(model, &fits));
    if (fits) {
        dhi_ort_find_folded(matching);
        dhi_ort_anchor_by_order(matching);
        dhi_ort_absorb_fused(matching);
    }
    DHI_TRY(dhi_allocated(!matching->out_of_memory, model->error));
    for (size_t i = 0; i < nodes->count; i++)
        model->lost_transposes |= !matching->owners[i] && !matching->folded[i] &&
                                  dhi_same(nodes->items[i]->info.op, "Transpose");
    DHI_TRY(decide_sites(model));
    return fits && matching->kernels.count ? warn_of_vanished(model) : DHM_OK;
}

static dhm_status attribute_to_model(dhi_partition *partition, dhm_error *error) {
    size_t node_count = partition->index->method->nodes.count;
    model_match model = {
        .partition = partition,
        .matching = {.index = partition->index,
                     .owners = (dhi_ort_kernel **)dhi_calloc(node_count, sizeof(dhi_ort_kernel *)),
                     .folded = dhi_calloc(node_count, sizeof(bool)),
                     .disputed = dhi_calloc(node_count, sizeof(bool))},
        .error = error};
    dhm_status status = match_model(&model);
    for (size_t i = 0; i < model.matching.kernels.count; i++)
        free(model.matching.kernels.items[i].handles.items);
    free(model.matching.kernels.items);
    free((void *)model.matching.owners);
    free(model.matching.folded);
    free(model.matching.disputed);
    dhi_table_free(&model.kernels_by_name);
    return status;
}

static dhm_status attribute(dhi_partition *partition, dhm_error *error) {
    for (size_t i = 0; i < partition->sites.count; i++) {
        dhi_site *site = partition->sites.items[i];
        if (!is_kernel(site) ||
            (!partition->index && dhi_ort_is_inserted(dhi_str_of(site->lookup), type_of(site))))
            DHI_TRY(dhi_site_decide(partition->trace, site, DHM_MATCH_OVERHEAD, NULL, 0, error));
    }
    return partition->index && is_onnx(partition->index) ? attribute_to_model(partition, error)
                                                         : DHM_OK;
}

const dhi_backend dhi_onnxruntime_backend = {.name = DHI_ONNXRUNTIME,
                                             .attribute = attribute,
                                             .handler_only = true,
                                             .graph_file = "the ONNX model"};
