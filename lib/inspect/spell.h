/* What the inspections share: their formats, and how they spell identifiers and handles. */
#ifndef DHI_SPELL_H
#define DHI_SPELL_H

#include "correlate/profile.h"
#include "report/grid.h"
#include "report/json_parts.h"

/* Accepts "table", NULL and "json". */
dhm_status dhi_wants_json(const char *format, bool *json, dhm_error *error);

void dhi_grid_id(dhi_grid *grid, dhm_id id);

/* Runs of handles as "1-3, 7". */
void dhi_grid_handles(dhi_grid *grid, const dhm_handle *handles, size_t count);

#endif
