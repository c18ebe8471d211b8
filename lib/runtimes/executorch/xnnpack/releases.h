/* Lists the runtimes that could have logged a partition's events. A trace names neither its release
 * of XNNPACK nor its processor, and both decide which operators are inserted. So infer.c tries a
 * plan for each runtime that the steps and the events' names leave possible. */
#ifndef DHI_EXECUTORCH_XNNPACK_RELEASES_H
#define DHI_EXECUTORCH_XNNPACK_RELEASES_H

#include "runtimes/executorch/xnnpack/plan.h"

typedef DHI_VEC(dhi_xnn_runtime) dhi_xnn_runtimes;

/* The first is the one that inserts nothing. Free the items whatever the result. */
dhm_status dhi_xnn_possible_runtimes(const dhi_xnn_graph *graph, const dhi_xnn_name *names,
                                     size_t count, dhi_xnn_runtimes *runtimes, dhm_error *error);

#endif
