#include "runtimes/executorch/delegates/device.h"

dhm_status dhi_site_on_device(dhi_partition *partition, dhi_site *site, dhi_clock clock,
                              const dhi_site *parent, dhm_error *error) {
    uint32_t position = dhi_trace_clock(partition->trace, clock);
    DHI_TRY(dhi_allocated(position != DHI_NONE, error));
    site->clock = position;
    if (parent)
        site->parent_site = dhi_site_number(partition->trace, parent);
    return DHM_OK;
}
