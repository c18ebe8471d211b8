/* Gives nodes the reasons for which a partitioner left them out, which no exporter's file holds. */
#ifndef DHI_IMPORT_REFUSALS_H
#define DHI_IMPORT_REFUSALS_H

#include "map/model.h"

#include <dhmap/import.h>

dhm_status dhi_note_refusals(dhm_map *map, const dhm_refusal *refusals, size_t count,
                             dhm_error *error);

#endif
