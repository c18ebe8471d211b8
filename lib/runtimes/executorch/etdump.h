/* Reads ExecuTorch's ETDump, the profile that its runtime writes. etdump.c reads the file, and
 * etdump_console.c decodes a copy in a console's log and passes that on. Each sets one of the clock
 * reviews of etdump_clock.c as the trace's `review_clocks`. */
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
