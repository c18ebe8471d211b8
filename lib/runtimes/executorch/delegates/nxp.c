/* NXP's Neutron logs its kernels by number in NPU cycles, and last the time of its profile dump. */
#include "runtimes/executorch/delegates/device.h"

static const dhi_clock npu = {.name = "Neutron NPU", .unit = DHM_UNIT_CYCLES};

static dhm_status attribute(dhi_partition *partition, dhm_error *error) {
    dhi_site *dump = NULL;
    for (size_t i = 0; i < partition->sites.count; i++) {
        dhi_site *site = partition->sites.items[i];
        if (site->key.id_kind != DHM_ID_INTEGER)
            continue;
        DHI_TRY(dhi_site_on_device(partition, site, npu, partition->call, error));
        dump = !dump || site->key.number > dump->key.number ? site : dump;
    }
    if (!dump)
        return DHM_OK;
    DHI_TRY(dhi_site_match_entry(partition->trace, dump, partition->instruction, dhi_site_id(dump),
                                 error));
    if (dump->what.match == DHM_MATCH_EXACT)
        return DHM_OK;
    /* The runtime times it around the whole call, so it restates the kernels' time. */
    dump->what.kind = DHM_EVENT_SUMMARY;
    return dhi_site_decide(partition->trace, dump, DHM_MATCH_OVERHEAD, NULL, 0, error);
}

const dhi_backend dhi_nxp_backend = {"NeutronBackend", NULL, attribute, NULL};
