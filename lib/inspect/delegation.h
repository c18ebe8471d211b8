/* Which op types of a method went to which backend, and which were left behind. `show` prints
 * these counts as a table or adds them to its JSON. They come from oplist/placement.h where the
 * method has a graph, and otherwise from its instructions. */
#ifndef DHI_INSPECT_DELEGATION_H
#define DHI_INSPECT_DELEGATION_H

#include "base/emit.h"
#include "map/index.h"

/* A failed allocation is remembered in the output, or in `emit`. */
void dhi_print_delegation(const dhi_index *index, dhm_output *output);
void dhi_emit_delegation(const dhi_index *index, dhi_emit *emit, cJSON *method);

#endif
