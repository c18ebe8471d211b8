/* ONNX Runtime: decides each site from the matching of kernels with nodes, and says what is left.
 */
#include "runtimes/onnxruntime/matching.h"
#include "runtimes/onnxruntime/rules.h"

typedef struct model_match {
    dhi_partition *partition;
    dhi_ort_matching matching;
    dhi_table kernels_by_name; /* 1 + its position; threads and files each have their own sites */
    bool lost_transposes;      /* so a made-up Transpose may be the model's own, moved */
    bool has_whole_run;
    dhm_error *error;
} model_match;

static const char *type_of(const dhi_site *site) {
    return site->type ? site->type : "";
}

static bool is_kernel(const dhi_site *site) {
    const dhi_onnxruntime_node *node = site->detail;
    return node && node->event != DHI_ORT_FENCE;
}

/* Whether the map is an ONNX graph. Any other is searched by name, as for any trace. */
static bool is_onnx(const dhi_index *index) {
    for (size_t i = 0; i < index->method->instructions.count; i++)
        if (!dhi_str_ends(dhi_str_of(index->method->instructions.items[i]->call.backend),
                          "ExecutionProvider"))
            return false;
    for (size_t i = 0; i < index->method->nodes.count; i++) {
        const dhm_node_info *info = &index->method->nodes.items[i]->info;
        if (!info->op || !info->has_handle || !info->output_count)
            return false;
    }
    return true;
}

static dhi_ort_kernel *kernel_of(const model_match *model, const dhi_site *site) {
    const dhi_slot *slot =
        site->lookup ? dhi_table_find(&model->kernels_by_name, site->lookup, strlen(site->lookup))
                     : NULL;
    return slot ? &model->matching.kernels.items[slot->number - 1] : NULL;
}

static dhm_status list_kernels(model_match *model, dhi_ort_event event) {
    for (size_t i = 0; i < model->partition->sites.count; i++) {
        const dhi_site *site = model->partition->sites.items[i];
        const dhi_onnxruntime_node *logged = site->detail;
        model->has_whole_run |= site->role == DHI_ROLE_RUN;
        if (!logged || logged->event != event || kernel_of(model, site))
            continue;
        dhi_ort_kernel kernel = {.name = site->lookup,
                                 .type = type_of(site),
                                 .provider = site->what.backend,
                                 .logged = logged,
                                 .track = DHI_NONE};
        dhi_slot *slot =
            dhi_table_put(&model->kernels_by_name, site->lookup, strlen(site->lookup), NULL);
        DHI_TRY(
            dhi_allocated(slot && dhi_vec_push(&model->matching.kernels, kernel), model->error));
        slot->number = model->matching.kernels.count;
    }
    return DHM_OK;
}

/* A file may have its events in any order, so only their times show which kernel ran first. */
static void time_kernels(model_match *model) {
    const dhi_trace *trace = model->partition->trace;
    uint32_t run = DHI_NONE;
    for (size_t i = 0; i < trace->events.count; i++) {
        const dhi_event *event = &trace->events.items[i];
        const dhi_site *site = &trace->sites.items[event->site];
        if (run != DHI_NONE && event->run != run)
            return;
        const dhi_onnxruntime_node *logged =
            dhi_same(site->handler, DHI_ONNXRUNTIME) ? site->detail : NULL;
        dhi_ort_kernel *kernel =
            logged && logged->event == DHI_ORT_KERNEL ? kernel_of(model, site) : NULL;
        if (!kernel || event->start < kernel->start)
            continue;
        run = event->run;
        kernel->track = site->key.track;
        kernel->start = event->start;
    }
}

/* Models share names such as "/conv1/Conv", so a few matches prove nothing. */
static dhm_status check_model(model_match *model, bool *fits) {
    dhi_evidence evidence = {0};
    time_kernels(model);
    dhi_ort_weigh(&model->matching, model->has_whole_run && model->matching.kernels.count,
                  &evidence);
    DHI_TRY(dhi_allocated(!model->matching.out_of_memory, model->error));
    *fits = !dhi_evidence_refutes(&evidence) && (evidence.agreements || !evidence.contradictions);
    const char *map = dhi_map_label(model->partition->profile->map);
    if (!*fits && !model->partition->trace->options.force)
        return dhi_fail(
            model->error, DHM_ERROR_MISMATCH,
            "%s does not belong to this trace: %s; give the export that ran, or --force overrides",
            map, evidence.examples);
    if (!evidence.contradictions)
        return DHM_OK;
    return dhi_trace_warn(model->partition->trace, model->error,
                          "%s may not be the model that ran, so check the export: %s", map,
                          evidence.examples);
}

/* The node stays taken, so that no neighbour absorbs it. */
static void drop_misfits(dhi_ort_matching *matching) {
    for (size_t i = 0; i < matching->kernels.count; i++)
        if (matching->kernels.items[i].has_other_shapes)
            matching->kernels.items[i].members.count = 0;
}

static dhm_match match_of(const model_match *model, const dhi_ort_kernel *kernel) {
    if (kernel->anchor && kernel->members.count)
        return kernel->naming == DHI_ORT_NAMED && kernel->members.count == 1 ? DHM_MATCH_EXACT
                                                                             : DHM_MATCH_INFERRED;
    bool changes_layout = kernel->naming == DHI_ORT_ANONYMOUS && !model->lost_transposes &&
                          dhi_same(kernel->type, "Transpose");
    if (kernel->naming == DHI_ORT_INSERTED || changes_layout)
        return DHM_MATCH_OVERHEAD;
    return kernel->naming == DHI_ORT_COMPILED ? DHM_MATCH_PARTITION : DHM_MATCH_UNKNOWN;
}

/* The parts of a quantized layer share a handle, so the site names its nodes too. */
static dhm_status decide_kernel(model_match *model, dhi_site *site, const dhi_ort_kernel *kernel) {
    dhi_trace *trace = model->partition->trace;
    size_t count = kernel->members.count;
    const dhm_node **nodes =
        dhi_arena_copy(&trace->arena, (const void *)kernel->members.items, count, sizeof *nodes);
    dhm_handle *handles = dhi_arena_alloc(&trace->arena, count, sizeof *handles);
    DHI_TRY(dhi_allocated(nodes && handles, model->error));
    dhi_sort_nodes(nodes, count);
    for (size_t i = 0; i < count; i++)
        handles[i] = nodes[i]->info.handle;
    site->what.nodes = nodes;
    site->what.node_count = count;
    DHI_TRY(dhi_ort_give_shapes(&model->matching, kernel, site, &trace->arena, model->error));
    return dhi_site_decide(trace, site, match_of(model, kernel), handles, count, model->error);
}

static dhm_status decide_sites(model_match *model) {
    for (size_t i = 0; i < model->partition->sites.count; i++) {
        dhi_site *site = model->partition->sites.items[i];
        const dhi_ort_kernel *kernel = is_kernel(site) ? kernel_of(model, site) : NULL;
        if (kernel)
            DHI_TRY(decide_kernel(model, site, kernel));
    }
    return DHM_OK;
}

/* Nodes that only move data or compute sizes are removed from every healthy model. */
static dhm_status note_leftovers(model_match *model) {
    const dhi_ort_matching *matching = &model->matching;
    const dhm_method *method = matching->index->method;
    dhi_trace *trace = model->partition->trace;
    const char *map = dhi_map_label(model->partition->profile->map);
    if (matching->defies_assignment)
        DHI_TRY(
            dhi_trace_warn(trace, model->error,
                           "the assignment does not fit the partitions that ran, and is not used; "
                           "save it from the session that is profiled"));
    bool has_partitions = false;
    bool has_unknowns = false;
    for (size_t i = 0; i < matching->kernels.count; i++) {
        has_partitions |= matching->kernels.items[i].naming == DHI_ORT_COMPILED;
        has_unknowns |= match_of(model, &matching->kernels.items[i]) == DHM_MATCH_UNKNOWN &&
                        !dhi_ort_only_moves(matching->kernels.items[i].type);
    }
    dhi_evidence left = {0};
    for (size_t i = 0; i < method->graph.nodes.count; i++) {
        const dhm_node *node = method->graph.nodes.items[i];
        if (!matching->owners[node->number] && !matching->folded[node->number] &&
            !dhi_ort_only_moves(node->info.op))
            dhi_evidence_contradict(&left, "%.80s", node->info.name);
    }
    if (!left.contradictions || (!has_partitions && !has_unknowns))
        return DHM_OK;
    return dhi_trace_note(trace, model->error,
                          "no single kernel fits %zu of the nodes of %s (%s); %s",
                          left.contradictions, map, left.examples,
                          has_partitions && !method->instructions.count
                              ? "the session's assignment (--program) says which partition has them"
                              : "the optimised model (--map) names every kernel");
}

static dhm_status match_model(model_match *model) {
    dhi_ort_matching *matching = &model->matching;
    const dhi_node_vec *nodes = &matching->index->method->nodes;
    size_t node_count = nodes->count;
    matching->owners = (dhi_ort_kernel **)dhi_calloc(node_count, sizeof(dhi_ort_kernel *));
    matching->folded = dhi_calloc(node_count, sizeof(bool));
    matching->disputed = dhi_calloc(node_count, sizeof(bool));
    DHI_TRY(
        dhi_allocated(matching->owners && matching->folded && matching->disputed, model->error));
    dhi_ort_anchor_by_name(matching);
    DHI_TRY(dhi_allocated(!matching->out_of_memory, model->error));
    bool fits;
    DHI_TRY(check_model(model, &fits));
    if (fits) {
        dhi_ort_find_folded(matching);
        dhi_ort_anchor_by_order(matching);
        dhi_ort_absorb_fused(matching);
        dhi_ort_settle_partitions(matching);
    }
    DHI_TRY(dhi_allocated(!matching->out_of_memory, model->error));
    if (!model->partition->trace->options.force)
        drop_misfits(matching);
    for (size_t i = 0; i < nodes->count; i++)
        model->lost_transposes |= !matching->owners[i] && !matching->folded[i] &&
                                  dhi_same(nodes->items[i]->info.op, "Transpose");
    DHI_TRY(decide_sites(model));
    return fits ? note_leftovers(model) : DHM_OK;
}

static dhm_status attribute_sites(model_match *model) {
    dhi_partition *partition = model->partition;
    DHI_TRY(list_kernels(model, DHI_ORT_KERNEL));
    DHI_TRY(list_kernels(model, DHI_ORT_ON_DEVICE));
    for (size_t i = 0; i < partition->sites.count; i++) {
        dhi_site *site = partition->sites.items[i];
        if (is_kernel(site) && !site->what.backend)
            site->what.backend = kernel_of(model, site)->provider;
        if (!is_kernel(site) ||
            (!partition->index && dhi_ort_is_inserted(dhi_str_of(site->lookup), type_of(site))))
            DHI_TRY(
                dhi_site_decide(partition->trace, site, DHM_MATCH_OVERHEAD, NULL, 0, model->error));
    }
    return partition->index && is_onnx(partition->index) ? match_model(model) : DHM_OK;
}

static dhm_status attribute(dhi_partition *partition, dhm_error *error) {
    model_match model = {
        .partition = partition, .matching = {.index = partition->index}, .error = error};
    dhm_status status = attribute_sites(&model);
    for (size_t i = 0; i < model.matching.kernels.count; i++)
        free((void *)model.matching.kernels.items[i].members.items);
    free(model.matching.kernels.items);
    free((void *)model.matching.owners);
    free(model.matching.folded);
    free(model.matching.disputed);
    dhi_table_free(&model.kernels_by_name);
    return status;
}

const dhi_backend dhi_onnxruntime_backend = {.name = DHI_ONNXRUNTIME,
                                             .attribute = attribute,
                                             .handler_only = true,
                                             .graph_file = "the ONNX model"};
