/* TVM. A report names functions, which are the map's entries; the debug executor names nodes. */
#include "correlate/backend.h"
#include "runtimes/tvm/function_names.h"
#include "runtimes/tvm/tvm.h"

/* What the Relax and Relay virtual machines do between kernels. */
static bool is_machinery(dhi_str name) {
    return dhi_str_starts(name, "vm.builtin.") || dhi_str_starts(name, "VM::");
}

/* The node at the site's position, or else the only one of its name. */
static const dhm_node *node_of(const dhi_index *index, const dhi_site *site) {
    const dhm_node *node = dhm_graph_node(&index->method->graph, site->key.ordinal);
    if (node && dhi_same(node->info.name, site->what.name))
        return node;
    return dhi_index_named(index, site->what.name, NULL);
}

/* Whether the map is TVM's own graph. Any other is searched as for any trace. */
static const dhm_instruction *graph_call(const dhi_index *index) {
    const dhm_instruction *call = index ? dhm_method_instruction(index->method, 0) : NULL;
    return call && dhi_same(call->backend, DHI_TVM) &&
                   dhm_method_instruction_count(index->method) == 1
               ? call
               : NULL;
}

/* A node's name may spell another node's function, so it is never looked up among those. */
static dhm_status attribute_node(dhi_partition *partition, dhi_site *site, dhm_error *error) {
    const dhm_node *node = node_of(partition->index, site);
    if (!node || !node->info.has_handle)
        return dhi_site_decide(partition->trace, site,
                               node ? DHM_MATCH_OVERHEAD : DHM_MATCH_UNKNOWN, NULL, 0, error);
    return dhi_site_decide(partition->trace, site, DHM_MATCH_EXACT, &node->info.handle, 1, error);
}

static dhm_status attribute_site(dhi_partition *partition, dhi_site *site, dhm_error *error) {
    dhi_trace *trace = partition->trace;
    site->what.backend = DHI_TVM;
    if (is_machinery(site->key.name))
        return dhi_site_decide(trace, site, DHM_MATCH_OVERHEAD, NULL, 0, error);
    site->type = dhi_tvm_ops(&trace->arena, site->what.name);
    DHI_TRY(dhi_allocated(site->type, error));
    if (site->key.ordinal != DHI_NONE && graph_call(partition->index))
        return attribute_node(partition, site, error);
    return DHM_OK;
}

static bool graph_has(const dhm_instruction *call, const dhi_site *site) {
    if (site->key.ordinal != DHI_NONE)
        return site->what.match != DHM_MATCH_UNKNOWN;
    return dhi_entries_match(call->entries, dhi_site_id(site), false) != DHI_NOWHERE;
}

/* The graph lists every function that can run. Models share names such as "fused_nn_dense", so a
 * few matches prove nothing. */
static dhm_status check_graph(dhi_partition *partition, dhm_error *error) {
    const dhm_instruction *call = graph_call(partition->index);
    const dhi_site *stranger = NULL;
    size_t known = 0;
    size_t unknown = 0;
    for (size_t i = 0; call && i < partition->sites.count; i++) {
        const dhi_site *site = partition->sites.items[i];
        if (site->what.match == DHM_MATCH_OVERHEAD)
            continue;
        if (graph_has(call, site))
            known++;
        else if (!unknown++)
            stranger = site;
    }
    if (!stranger)
        return DHM_OK;
    const char *map = dhi_map_label(partition->profile->map);
    if (unknown > known && !partition->trace->options.force)
        return dhi_fail(error, DHM_ERROR_MISMATCH,
                        "%s does not belong to this trace: it lacks %zu of the %zu functions, such "
                        "as %.200s; --force overrides",
                        map, unknown, known + unknown, stranger->what.name);
    return dhi_trace_warn(partition->trace, error,
                          "%s lacks %zu of the %zu functions, such as %.200s, so it may be another "
                          "build's",
                          map, unknown, known + unknown, stranger->what.name);
}

static dhm_status attribute(dhi_partition *partition, dhm_error *error) {
    for (size_t i = 0; i < partition->sites.count; i++)
        DHI_TRY(attribute_site(partition, partition->sites.items[i], error));
    return check_graph(partition, error);
}

const dhi_backend dhi_tvm_backend = {.name = DHI_TVM,
                                     .attribute = attribute,
                                     .handler_only = true,
                                     .graph_file = "the graph's JSON"};
