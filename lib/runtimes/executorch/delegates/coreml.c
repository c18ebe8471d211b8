/* Core ML logs "<output>:<operator>", as its map is keyed, in no order. It measures only the whole
 * model, and shares that time out by each operation's cost weight.
 *
 * Its map gives each operation the handle of the node that it is named after. So the operator in
 * the name is held against that node, which corrects two cases. */
#include "runtimes/executorch/delegates/device.h"

static const dhi_clock estimates = {.name = "Core ML", .unit = DHM_UNIT_NS};

/* The convolution or linear op that a batch norm was folded into, or NULL. */
static const dhm_node *host_of(const dhi_partition *partition, const dhm_node *norm) {
    dhi_nodes producers = partition->index->producers[norm->number];
    const dhm_node *host =
        dhi_node_is_batch_norm(norm) && producers.count ? producers.items[0] : NULL;
    const dhm_instruction *call = partition->instruction;
    bool is_weighted =
        host && (dhi_str_starts(host->op.stem, "conv") || dhi_str_is(host->op.stem, "linear"));
    if (!is_weighted || partition->index->consumers[host->number].count != 1)
        return NULL;
    return dhi_handles_contain(call->handles, call->handle_count, host->info.handle) ? host : NULL;
}

/* A cast at the call's edge, to or from half precision, borrows the handle of the nearest op. */
static bool is_edge_cast(const dhi_site *site, dhi_nodes nodes) {
    for (size_t i = 0; i < nodes.count; i++)
        if (dhi_str_is(nodes.items[i]->op.stem, "to"))
            return false;
    return dhi_same(site->type, "cast");
}

static dhm_status correct_claim(dhi_partition *partition, dhi_site *site, dhm_error *error) {
    if (site->what.match != DHM_MATCH_EXACT || site->what.handle_count != 1)
        return DHM_OK;
    dhm_handle handles[2] = {site->what.handles[0]};
    dhi_nodes nodes = dhi_index_with_handle(partition->index, handles[0]);
    if (!nodes.count)
        return DHM_OK;
    if (is_edge_cast(site, nodes))
        return dhi_site_decide(partition->trace, site, DHM_MATCH_OVERHEAD, handles, 1, error);
    bool has_weights =
        dhi_str_starts(dhi_str_of(site->type), "conv") || dhi_same(site->type, "linear");
    const dhm_node *host = has_weights ? host_of(partition, nodes.items[0]) : NULL;
    if (!host)
        return DHM_OK;
    handles[1] = host->info.handle;
    return dhi_site_decide(partition->trace, site, DHM_MATCH_INFERRED, handles, 2, error);
}

static dhm_status attribute(dhi_partition *partition, dhm_error *error) {
    for (size_t i = 0; i < partition->sites.count; i++) {
        dhi_site *site = partition->sites.items[i];
        if (!dhi_site_has_text_id(site))
            continue;
        const char *colon = strrchr(site->what.name, ':');
        site->type = colon && colon[1] ? colon + 1 : NULL;
        site->what.kind = DHM_EVENT_DURATION;
        site->what.estimate = true;
        DHI_TRY(dhi_site_on_device(partition, site, estimates, partition->call, error));
        DHI_TRY(dhi_site_match_entry(partition->trace, site, partition->instruction,
                                     dhi_site_id(site), error));
        DHI_TRY(correct_claim(partition, site, error));
    }
    return DHM_OK;
}

const dhi_backend dhi_coreml_backend = {"CoreMLBackend", NULL, attribute, NULL};
