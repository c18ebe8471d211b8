/* Arm NN runs one workload for each layer of the optimised graph, in the graph's order. A label
 * that holds a unique layer name is left to the search by name; the rest are aligned by type.
 *
 *     layers:     Input, Convolution2d "a", Concat, Convolution2d "b", Output
 *     workloads:  NeonConvolution2dWorkload_Execute, twice
 *
 * Input and Output never run and Concat need not, so the first workload is "a" and the second
 * "b". A site gets a layer only where every run, in each order that fits, gives the same one. */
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

static finding *finding_of(const matcher *matching, const dhi_site *site) {
    return &matching->findings[dhi_site_number(matching->partition->trace, site)];
}

/* After an unknown backend's prefix, the type is the longest of the graph's that ends the name. */
static void resolve_type(const matcher *matching, const dhi_site *site, finding *found) {
    enum { LONGEST_PREFIX = 32 };
    size_t size = strlen(site->type);
    for (size_t cut = 0; detail_of(site)->type_has_prefix && cut < size && cut < LONGEST_PREFIX;
         cut++)
        if (dhi_table_find(&matching->types, site->type + cut, size - cut)) {
            found->prefix_size = cut;
            break;
        }
    found->type = site->type + found->prefix_size;
    found->other_type = dhi_armnn_other_type(found->type);
}

static bool fits(const void *context, size_t step, size_t event) {
    const matcher *matching = context;
    const dhm_node_info *layer = &matching->steps.items[step]->info;
    const dhi_site *site = matching->workloads.items[event];
    const finding *found = finding_of(matching, site);
    if (site->lookup)
        return dhi_same(site->lookup, layer->name);
    return dhi_same(found->type, layer->op) || dhi_same(found->other_type, layer->op);
}

/* Constants keep no fixed place among the other layers, so they are aligned among themselves. */
static dhm_status list_steps(matcher *matching, bool constants) {
    matching->steps.count = matching->flags.count = 0;
    for (size_t i = 0; i < matching->partition->index->method->nodes.count; i++) {
        const dhm_node *node = matching->order[i];
        dhi_armnn_class class = dhi_armnn_class_of(node->info.op);
        if (node->info.kind != DHM_NODE_OPERATOR || class == DHI_ARMNN_SILENT ||
            (class == DHI_ARMNN_CONSTANT) != constants)
            continue;
        uint8_t flags = constants || class == DHI_ARMNN_OPTIONAL ? DHI_ALIGN_OPTIONAL : 0;
        DHI_TRY(dhi_allocated(dhi_vec_push(&matching->steps, node) &&
                                  dhi_vec_push(&matching->flags, flags),
                              matching->error));
    }
    return DHM_OK;
}

static dhm_status list_events(matcher *matching, dhi_sites sequence, bool constants) {
    matching->workloads.count = matching->events.count = 0;
    dhi_table kinds = {0};
    bool listed = true;
    for (size_t i = 0; listed && i < sequence.count; i++) {
        dhi_site *site = sequence.items[i];
        if (detail_of(site)->role != DHI_ARMNN_WORKLOAD ||
            dhi_same(finding_of(matching, site)->type, "Constant") != constants)
            continue;
        bool added = false;
        dhi_slot *kind = dhi_table_put(&kinds, site->what.name, strlen(site->what.name), &added);
        if (kind && added)
            kind->number = matching->events.count;
        listed = kind && dhi_vec_push(&matching->workloads, site) &&
                 dhi_vec_push(&matching->events, ((dhi_align_event){kind->number, false}));
    }
    dhi_table_free(&kinds);
    return dhi_allocated(listed, matching->error);
}

static void record_layers(matcher *matching, const dhi_alignment *alignment) {
    for (size_t i = 0; i < matching->workloads.count; i++) {
        finding *found = finding_of(matching, matching->workloads.items[i]);
        size_t step = alignment ? dhi_aligned_step(alignment, i) : DHI_ALIGN_NO_STEP;
        const dhm_node *layer = step == DHI_ALIGN_NO_STEP ? NULL : matching->steps.items[step];
        found->disputed |= !layer || (found->layer && found->layer != layer);
        found->layer = layer;
    }
}

/* `*stuck_at` stays as it is where the steps fit. */
static dhm_status align_once(matcher *matching, bool constants, bool by_depth, size_t *stuck_at) {
    const dhi_index *index = matching->partition->index;
    const dhi_node_vec *nodes = &index->method->nodes;
    for (size_t i = 0; i < nodes->count; i++)
        matching->order[i] = nodes->items[i];
    if (by_depth)
        DHI_TRY(dhi_armnn_sort_by_depth(index, matching->order, nodes->count, matching->error));
    DHI_TRY(list_steps(matching, constants));
    dhi_align_problem problem = {matching->flags.items,
                                 matching->steps.count,
                                 matching->events.items,
                                 matching->events.count,
                                 fits,
                                 matching};
    dhi_alignment alignment;
    dhm_status status = dhi_align(&problem, &alignment, matching->error);
    if (status == DHM_OK && alignment.outcome == DHI_ALIGN_IMPOSSIBLE)
        *stuck_at = alignment.stuck_at;
    else if (status == DHM_OK)
        record_layers(matching, &alignment);
    dhi_alignment_free(&alignment);
    return status;
}

static dhm_status warn_of_misfit(matcher *matching, size_t stuck_at) {
    dhi_partition *partition = matching->partition;
    const char *map = dhi_map_label(partition->index->method->map);
    if (stuck_at >= matching->workloads.count)
        return dhi_trace_warn(partition->trace, matching->error,
                              "%s has more layers than Arm NN ran, so no layer is inferred; it "
                              "must be the optimised graph of this run",
                              map);
    return dhi_trace_warn(partition->trace, matching->error,
                          "%s has no layer for Arm NN's workload %zu, %.200s, so no layer is "
                          "inferred; it must be the optimised graph of this run",
                          map, stuck_at + 1, matching->workloads.items[stuck_at]->what.name);
}

/* Later releases sort the graph again as they load it. So where the workloads may be theirs, a
 * layer is inferred only if the written and the sorted order, as far as they fit, agree on it. */
static dhm_status align_sequence(matcher *matching, dhi_sites sequence, bool constants) {
    DHI_TRY(list_events(matching, sequence, constants));
    bool needed = false;
    bool may_be_sorted = false;
    for (size_t i = 0; i < matching->workloads.count; i++) {
        const dhi_site *site = matching->workloads.items[i];
        needed |= finding_of(matching, site)->needs_order;
        may_be_sorted |= detail_of(site)->numbered || site->lookup;
    }
    if (!needed)
        return DHM_OK;
    size_t stuck_at = DHI_NOWHERE;
    size_t sorted_stuck_at = DHI_NOWHERE;
    DHI_TRY(align_once(matching, constants, false, &stuck_at));
    if (may_be_sorted || stuck_at != DHI_NOWHERE)
        DHI_TRY(align_once(matching, constants, true, &sorted_stuck_at));
    if (stuck_at == DHI_NOWHERE || sorted_stuck_at == DHI_NOWHERE)
        return DHM_OK;
    record_layers(matching, NULL);
    return constants ? DHM_OK : warn_of_misfit(matching, stuck_at);
}

/* A run that was cut off says nothing against the whole ones. */
static bool is_start_of(dhi_sites part, dhi_sites whole) {
    return part.count < whole.count &&
           memcmp(part.items, whole.items, part.count * sizeof(dhi_site *)) == 0;
}

static dhm_status align_runs(matcher *matching) {
    const dhi_sites *sequences;
    size_t count;
    DHI_TRY(dhi_partition_sequences(matching->partition, &sequences, &count, matching->error));
    for (size_t i = 0; i < count; i++)
        if (!i || !is_start_of(sequences[i], sequences[i - 1])) {
            DHI_TRY(align_sequence(matching, sequences[i], false));
            DHI_TRY(align_sequence(matching, sequences[i], true));
        }
    return DHM_OK;
}

static dhm_status decide_layer(matcher *matching, dhi_site *site, const dhm_node *layer) {
    dhi_trace *trace = matching->partition->trace;
    site->what.nodes = dhi_arena_copy(&trace->arena, &layer, 1, sizeof(dhm_node *));
    DHI_TRY(dhi_allocated(site->what.nodes, matching->error));
    site->what.node_count = 1;
    return dhi_site_decide(trace, site, DHM_MATCH_INFERRED, &layer->info.handle, 1,
                           matching->error);
}

/* A kernel is decided as its workload is. */
static dhm_status decide_site(matcher *matching, dhi_site *site) {
    dhi_trace *trace = matching->partition->trace;
    dhi_armnn_role role = detail_of(site)->role;
    const dhi_site *workload =
        role == DHI_ARMNN_PART ? &trace->sites.items[site->parent_site] : site;
    site->parent_site = DHI_NONE;
    if (role == DHI_ARMNN_FRAMEWORK || role == DHI_ARMNN_COPY ||
        dhi_armnn_class_of(site->type) == DHI_ARMNN_INSERTED)
        return dhi_site_decide(trace, site, DHM_MATCH_OVERHEAD, NULL, 0, matching->error);
    if (workload->method != site->method)
        return DHM_OK;
    const finding *found = finding_of(matching, workload);
    if (!found->needs_order || !found->layer || found->disputed)
        return DHM_OK;
    if (found->prefix_size && !site->what.backend) {
        site->what.backend =
            dhi_trace_keep(trace, dhi_str_first(dhi_str_of(site->type), found->prefix_size));
        DHI_TRY(dhi_allocated(site->what.backend, matching->error));
    }
    return decide_layer(matching, site, found->layer);
}

static dhm_status find_layers(matcher *matching) {
    dhi_partition *partition = matching->partition;
    const dhi_node_vec *nodes = &partition->index->method->nodes;
    matching->order = dhi_calloc(nodes->count, sizeof *matching->order);
    DHI_TRY(dhi_allocated(matching->order, matching->error));
    for (size_t i = 0; i < nodes->count; i++) {
        const char *type = nodes->items[i]->info.op;
        if (type && !dhi_table_put(&matching->types, type, strlen(type), NULL))
            return dhi_no_memory(matching->error);
    }
    for (size_t i = 0; i < partition->sites.count; i++) {
        const dhi_site *site = partition->sites.items[i];
        if (detail_of(site)->role != DHI_ARMNN_WORKLOAD)
            continue;
        finding *found = finding_of(matching, site);
        resolve_type(matching, site, found);
        found->needs_order = true;
        if (site->lookup)
            dhi_index_named(partition->index, site->lookup, &found->needs_order);
    }
    return align_runs(matching);
}

static dhm_status match_sites(matcher *matching) {
    dhi_partition *partition = matching->partition;
    matching->findings = dhi_calloc(partition->trace->sites.count, sizeof *matching->findings);
    DHI_TRY(dhi_allocated(matching->findings, matching->error));
    if (partition->index)
        DHI_TRY(find_layers(matching));
    for (size_t i = 0; i < partition->sites.count; i++)
        DHI_TRY(decide_site(matching, partition->sites.items[i]));
    return DHM_OK;
}

static dhm_status attribute(dhi_partition *partition, dhm_error *error) {
    matcher matching = {.partition = partition, .error = error};
    dhm_status status = match_sites(&matching);
    dhi_table_free(&matching.types);
    free(matching.findings);
    free((void *)matching.order);
    free((void *)matching.steps.items);
    free(matching.flags.items);
    free((void *)matching.workloads.items);
    free(matching.events.items);
    return status;
}

const dhi_backend dhi_armnn_backend = {.name = DHI_ARMNN_HANDLER,
                                       .attribute = attribute,
                                       .handler_only = true,
                                       .graph_file = "the network's DOT graph"};
