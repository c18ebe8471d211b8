/* Arm NN runs one workload for each layer of the optimised graph, in the graph's order. A label
 * that holds a unique layer name is left to the search by name; the rest are aligned by type. */
#include "correlate/backend.h"
#include "correlate/align.h"
#include "runtimes/armnn/layers.h"
#include "runtimes/armnn/sites.h"

/* What is known of one site. */
typedef struct finding {
    const char *type, *other_type; /* of the layers that it can run */
    size_t prefix_size;            /* of a backend that only the graph's types reveal */
    bool needs_order;              /* no name singles its layer out */
    const dhm_node *layer;
    bool disputed;
} finding;

typedef struct matcher {
    dhi_partition *partition;
    dhi_table types;   /* of the graph's layers */
    finding *findings; /* by site */
    const dhm_node **order;

    /* The alignment in hand. */
    DHI_VEC(const dhm_node *) steps;
    DHI_VEC(uint8_t) flags;
    DHI_VEC(dhi_site *) workloads;
    DHI_VEC(dhi_align_event) events;

    dhm_error *error;
} matcher;

static const dhi_armnn_site *detail_of(const dhi_site *site) {
    return site->detail;
}

static finding *finding_of(const matcher *work, const dhi_site *site) {
    return &work->findings[dhi_site_number(work->partition->trace, site)];
}

/* After an unknown backend's prefix, the type is the longest of the graph's that ends the name. */
static void resolve_type(const matcher *work, const dhi_site *site, finding *found) {
    enum { LONGEST_PREFIX = 32 };
    size_t size = strlen(site->type);
    for (size_t cut = 0; detail_of(site)->type_has_prefix && cut < size && cut < LONGEST_PREFIX;
         cut++)
        if (dhi_table_find(&work->types, site->type + cut, size - cut)) {
            found->prefix_size = cut;
            break;
        }
    found->type = site->type + found->prefix_size;
    found->other_type = dhi_armnn_other_type(found->type);
}

static bool fits(const void *context, size_t step, size_t event) {
    const matcher *work = context;
    const dhm_node_info *layer = &work->steps.items[step]->info;
    const dhi_site *site = work->workloads.items[event];
    const finding *found = finding_of(work, site);
    if (site->lookup)
        return dhi_same(site->lookup, layer->name);
    return dhi_same(found->type, layer->op) || dhi_same(found->other_type, layer->op);
}

/* Constants keep no fixed place among the other layers, so they are aligned among themselves. */
static dhm_status list_steps(matcher *work, bool constants) {
    work->steps.count = work->flags.count = 0;
    for (size_t i = 0; i < work->partition->index->method->nodes.count; i++) {
        const dhm_node *node = work->order[i];
        dhi_armnn_class class = dhi_armnn_class_of(node->info.op);
        if (node->info.kind != DHM_NODE_OPERATOR || class == DHI_ARMNN_SILENT ||
            (class == DHI_ARMNN_CONSTANT) != constants)
            continue;
        uint8_t flags = constants || class == DHI_ARMNN_OPTIONAL ? DHI_ALIGN_OPTIONAL : 0;
        if (!dhi_vec_push(&work->steps, node) || !dhi_vec_push(&work->flags, flags))
            return dhi_no_memory(work->error);
    }
    return DHM_OK;
}

static dhm_status list_events(matcher *work, dhi_sites sequence, bool constants) {
    work->workloads.count = work->events.count = 0;
    dhi_table kinds = {0};
    bool listed = true;
    for (size_t i = 0; listed && i < sequence.count; i++) {
        dhi_site *site = sequence.items[i];
        if (detail_of(site)->role != DHI_ARMNN_WORKLOAD ||
            dhi_same(finding_of(work, site)->type, "Constant") != constants)
            continue;
        bool added = false;
        dhi_slot *kind = dhi_table_put(&kinds, site->what.name, strlen(site->what.name), &added);
        if (kind && added)
            kind->number = work->events.count;
        listed = kind && dhi_vec_push(&work->workloads, site) &&
                 dhi_vec_push(&work->events, ((dhi_align_event){kind->number, false}));
    }
    dhi_table_free(&kinds);
    return dhi_allocated(listed, work->error);
}

static void record(matcher *work, const dhi_alignment *alignment) {
    for (size_t i = 0; i < work->workloads.count; i++) {
        finding *found = finding_of(work, work->workloads.items[i]);
        size_t step = alignment ? dhi_aligned_step(alignment, i) : DHI_ALIGN_NO_STEP;
        const dhm_node *layer = step == DHI_ALIGN_NO_STEP ? NULL : work->steps.items[step];
        found->disputed |= !layer || (found->layer && found->layer != layer);
        found->layer = layer;
    }
}

/* `*stuck_at` stays as it is where the steps fit. */
static dhm_status align_once(matcher *work, bool constants, bool by_depth, size_t *stuck_at) {
    const dhi_index *index = work->partition->index;
    const dhi_node_vec *nodes = &index->method->nodes;
    for (size_t i = 0; i < nodes->count; i++)
        work->order[i] = nodes->items[i];
    if (by_depth)
        DHI_TRY(dhi_armnn_sort_by_depth(index, work->order, nodes->count, work->error));
    DHI_TRY(list_steps(work, constants));
    dhi_align_problem problem = {
        work->flags.items, work->steps.count, work->events.items, work->events.count, fits, work};
    dhi_alignment alignment;
    dhm_status status = dhi_align(&problem, &alignment, work->error);
    if (status == DHM_OK && alignment.outcome == DHI_ALIGN_IMPOSSIBLE)
        *stuck_at = alignment.stuck_at;
    else if (status == DHM_OK)
        record(work, &alignment);
    dhi_alignment_free(&alignment);
    return status;
}

static dhm_status warn_of_misfit(matcher *work, size_t stuck_at) {
    dhi_partition *partition = work->partition;
    const char *map = dhi_map_label(partition->index->method->map);
    if (stuck_at >= work->workloads.count)
        return dhi_trace_warn(partition->trace, work->error,
                              "%s has more layers than Arm NN ran, so no layer is inferred; it "
                              "must be the optimised graph of this run",
                              map);
    return dhi_trace_warn(partition->trace, work->error,
                          "%s has no layer for Arm NN's workload %zu, %.200s, so no layer is "
                          "inferred; it must be the optimised graph of this run",
                          map, stuck_at + 1, work->workloads.items[stuck_at]->what.name);
}

/* Later releases sort the graph again as they load it. So where the workloads may be theirs, a
 * layer is inferred only if the written and the sorted order, as far as they fit, agree on it. */
static dhm_status align_sequence(matcher *work, dhi_sites sequence, bool constants) {
    DHI_TRY(list_events(work, sequence, constants));
    bool needed = false;
    bool may_be_sorted = false;
    for (size_t i = 0; i < work->workloads.count; i++) {
        const dhi_site *site = work->workloads.items[i];
        needed |= finding_of(work, site)->needs_order;
        may_be_sorted |= detail_of(site)->numbered || site->lookup;
    }
    if (!needed)
        return DHM_OK;
    size_t stuck_at = DHI_NOWHERE;
    size_t sorted_stuck_at = DHI_NOWHERE;
    DHI_TRY(align_once(work, constants, false, &stuck_at));
    if (may_be_sorted || stuck_at != DHI_NOWHERE)
        DHI_TRY(align_once(work, constants, true, &sorted_stuck_at));
    if (stuck_at == DHI_NOWHERE || sorted_stuck_at == DHI_NOWHERE)
        return DHM_OK;
    record(work, NULL);
    return constants ? DHM_OK : warn_of_misfit(work, stuck_at);
}

/* A run that was cut off says nothing against the whole ones. */
static bool is_start_of(dhi_sites part, dhi_sites whole) {
    return part.count < whole.count &&
           memcmp(part.items, whole.items, part.count * sizeof(dhi_site *)) == 0;
}

static dhm_status align_runs(matcher *work) {
    const dhi_sites *sequences;
    size_t count;
    DHI_TRY(dhi_partition_sequences(work->partition, &sequences, &count, work->error));
    for (size_t i = 0; i < count; i++)
        if (!i || !is_start_of(sequences[i], sequences[i - 1])) {
            DHI_TRY(align_sequence(work, sequences[i], false));
            DHI_TRY(align_sequence(work, sequences[i], true));
        }
    return DHM_OK;
}

static dhm_status decide_layer(matcher *work, dhi_site *site, const dhm_node *layer) {
    dhi_trace *trace = work->partition->trace;
    site->what.nodes = dhi_arena_copy(&trace->arena, &layer, 1, sizeof(dhm_node *));
    DHI_TRY(dhi_allocated(site->what.nodes, work->error));
    site->what.node_count = 1;
    return dhi_site_decide(trace, site, DHM_MATCH_INFERRED, &layer->info.handle, 1, work->error);
}

/* A kernel is decided as its workload is. */
static dhm_status decide_site(matcher *work, dhi_site *site) {
    dhi_trace *trace = work->partition->trace;
    dhi_armnn_role role = detail_of(site)->role;
    const dhi_site *workload =
        role == DHI_ARMNN_PART ? &trace->sites.items[site->parent_site] : site;
    site->parent_site = DHI_NONE;
    if (role == DHI_ARMNN_FRAMEWORK || role == DHI_ARMNN_COPY ||
        dhi_armnn_class_of(site->type) == DHI_ARMNN_INSERTED)
        return dhi_site_decide(trace, site, DHM_MATCH_OVERHEAD, NULL, 0, work->error);
    if (workload->method != site->method)
        return DHM_OK;
    const finding *found = finding_of(work, workload);
    if (!found->needs_order || !found->layer || found->disputed)
        return DHM_OK;
    if (found->prefix_size && !site->what.backend) {
        site->what.backend =
            dhi_trace_keep(trace, dhi_str_first(dhi_str_of(site->type), found->prefix_size));
        DHI_TRY(dhi_allocated(site->what.backend, work->error));
    }
    return decide_layer(work, site, found->layer);
}

static dhm_status find_layers(matcher *work) {
    dhi_partition *partition = work->partition;
    const dhi_node_vec *nodes = &partition->index->method->nodes;
    work->order = dhi_calloc(nodes->count, sizeof *work->order);
    DHI_TRY(dhi_allocated(work->order, work->error));
    for (size_t i = 0; i < nodes->count; i++) {
        const char *type = nodes->items[i]->info.op;
        if (type && !dhi_table_put(&work->types, type, strlen(type), NULL))
            return dhi_no_memory(work->error);
    }
    for (size_t i = 0; i < partition->sites.count; i++) {
        const dhi_site *site = partition->sites.items[i];
        if (detail_of(site)->role != DHI_ARMNN_WORKLOAD)
            continue;
        finding *found = finding_of(work, site);
        resolve_type(work, site, found);
        found->needs_order = true;
        if (site->lookup)
            dhi_index_named(partition->index, site->lookup, &found->needs_order);
    }
    return align_runs(work);
}

static dhm_status match_sites(matcher *work) {
    dhi_partition *partition = work->partition;
    work->findings = dhi_calloc(partition->trace->sites.count, sizeof *work->findings);
    DHI_TRY(dhi_allocated(work->findings, work->error));
    if (partition->index)
        DHI_TRY(find_layers(work));
    for (size_t i = 0; i < partition->sites.count; i++)
        DHI_TRY(decide_site(work, partition->sites.items[i]));
    return DHM_OK;
}

static dhm_status attribute(dhi_partition *partition, dhm_error *error) {
    matcher work = {.partition = partition, .error = error};
    dhm_status status = match_sites(&work);
    dhi_table_free(&work.types);
    free(work.findings);
    free((void *)work.order);
    free((void *)work.steps.items);
    free(work.flags.items);
    free((void *)work.workloads.items);
    free(work.events.items);
    return status;
}

const dhi_backend dhi_armnn_backend = {.name = DHI_ARMNN_HANDLER,
                                       .attribute = attribute,
                                       .handler_only = true,
                                       .graph_file = "the network's DOT graph"};
