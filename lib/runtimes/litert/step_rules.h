/* The type of XNNPACK step that each of LiteRT's operators becomes, and that each event names. */
#ifndef DHI_LITERT_STEP_RULES_H
#define DHI_LITERT_STEP_RULES_H

#include "runtimes/executorch/xnnpack/event_names.h"

/* DHI_XNN_UNKNOWN for an operator that the delegate is not known to take. */
dhi_xnn_type dhi_litert_step_type(const char *op);

dhi_xnn_name dhi_litert_parse_name(const char *event_name);

#endif
