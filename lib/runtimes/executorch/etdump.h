/* What the readers of ExecuTorch's ETDump share: the file itself, and its copy in a console's log.
 */
#ifndef DHI_EXECUTORCH_ETDUMP_H
#define DHI_EXECUTORCH_ETDUMP_H

#include "trace/reader.h"

/* Reads one dump, or several that were joined end to end. */
dhm_status dhi_read_etdump(const dhi_input *input, dhi_trace *trace, dhm_error *error);

/* A dump does not say what its ticks are, so they are taken for nanoseconds. This corrects that
 * where the run was evidently a microcontroller's, and warns where there was no clock at all. */
dhm_status dhi_review_platform_clock(dhi_trace *trace, dhm_error *error);

/* The same, for a dump that is known to come from a microcontroller. */
dhm_status dhi_review_microcontroller_clock(dhi_trace *trace, dhm_error *error);

#endif
