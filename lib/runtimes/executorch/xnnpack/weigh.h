/* Weighs XNNPACK's events for or against a record that comes without its program. This is the
 * backend's `weigh`, which helps to notice a trace of another model. */
#ifndef DHI_EXECUTORCH_XNNPACK_WEIGH_H
#define DHI_EXECUTORCH_XNNPACK_WEIGH_H

#include "correlate/backend.h"

/* Adds at most one contradiction, so that one call alone never refuses a record. */
dhm_status dhi_xnn_weigh(const dhi_index *index, const dhm_instruction *call, dhi_sites sites,
                         dhi_evidence *evidence, dhm_error *error);

#endif
