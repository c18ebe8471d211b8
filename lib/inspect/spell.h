/* What the inspections share: their formats, and how they spell identifiers and handles. Each
 * inspection asks dhi_wants_json first, and fills the cells of its table with the others. */
#ifndef DHI_INSPECT_SPELL_H
#define DHI_INSPECT_SPELL_H

#include "correlate/profile.h"
#include "report/grid.h"
#include "report/json_parts.h"

/* Accepts "table", NULL and "json". */
dhm_status dhi_wants_json(const char *format, bool *json, dhm_error *error);

void dhi_grid_id(dhi_grid *grid, dhm_id id);

/* Runs of handles as "1-3, 7". */
void dhi_grid_handles(dhi_grid *grid, const dhm_handle *handles, size_t count);

#endif
