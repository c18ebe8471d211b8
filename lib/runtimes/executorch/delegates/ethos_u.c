/* Arm's Ethos-U runs a partition as one command stream, and logs only nested phases by name. */
#include "correlate/backend.h"

static bool recognises(const dhi_site *site) {
    dhi_str name = dhi_str_of(site->what.name);
    dhi_str_strip_prefix(&name, "+");
    return dhi_str_starts(name, "EthosUBackend::");
}

/* The phases are on the platform's clock. Beside an Ethos-U that is a microcontroller's cycle
 * counter, which is a better guess for the whole trace than nanoseconds. */
static void assume_cycles(dhi_trace *trace, const dhi_site *site) {
    dhi_clock *platform = &trace->clocks.items[site->clock];
    if (platform->assumed)
        platform->unit = DHM_UNIT_CYCLES;
}

static dhm_status attribute(dhi_partition *partition, dhm_error *error) {
    for (size_t i = 0; i < partition->sites.count; i++) {
        dhi_site *site = partition->sites.items[i];
        if (!recognises(site))
            continue;
        assume_cycles(partition->trace, site);
        DHI_TRY(dhi_site_decide(partition->trace, site, DHM_MATCH_PARTITION, NULL, 0, error));
    }
    return DHM_OK;
}

const dhi_backend dhi_ethos_u_backend = {"EthosUBackend", recognises, attribute, NULL};
