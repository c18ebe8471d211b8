/* Arm's VGF runs a partition as one graph, and logs only nested phases on the platform's clock. */
#include "correlate/backend.h"

static bool recognises(const dhi_site *site) {
    return dhi_str_starts(dhi_str_of(site->what.name), "VGF_");
}

static dhm_status attribute(dhi_partition *partition, dhm_error *error) {
    static const char *const profiling[] = {"VGF_NEURAL_STATISTICS",
                                            "VGF_TIMESTAMP_QUERY_READBACK"};
    for (size_t i = 0; i < partition->sites.count; i++) {
        dhi_site *site = partition->sites.items[i];
        bool overhead = dhi_str_among(dhi_str_of(site->what.name), profiling, DHI_COUNT(profiling));
        if (recognises(site))
            DHI_TRY(dhi_site_decide(partition->trace, site,
                                    overhead ? DHM_MATCH_OVERHEAD : DHM_MATCH_PARTITION, NULL, 0,
                                    error));
    }
    return DHM_OK;
}

const dhi_backend dhi_vgf_backend = {"VgfBackend", recognises, attribute, NULL};
