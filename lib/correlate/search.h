/* Attributes events that name no instruction, as those of a table or a Chrome trace do.
 *
 * Each is looked up among the entries of all the method's delegate calls, and then among the names
 * of its nodes. One that fits several places is not claimed. */
#ifndef DHI_SEARCH_H
#define DHI_SEARCH_H

#include "correlate/backend.h"

/* Tries each of the partition's undecided sites. Those with no single answer stay undecided. */
dhm_status dhi_search_method(dhi_partition *partition, dhm_error *error);

#endif
