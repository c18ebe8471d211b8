/* Helpers for the backends whose work runs on a device with a clock of its own, such as a GPU or an
 * NPU. Such a backend calls dhi_site_on_device on each site that the device timed. */
#ifndef DHI_EXECUTORCH_DELEGATES_DEVICE_H
#define DHI_EXECUTORCH_DELEGATES_DEVICE_H

#include "correlate/backend.h"

/* Moves the site from the platform's clock to `clock`. Its times then say nothing of its place
 * among the host's events, so it nests under `parent`, which may be NULL. */
dhm_status dhi_site_on_device(dhi_partition *partition, dhi_site *site, dhi_clock clock,
                              const dhi_site *parent, dhm_error *error);

static inline bool dhi_site_has_text_id(const dhi_site *site) {
    return site->key.id_kind == DHM_ID_STRING;
}

#endif
