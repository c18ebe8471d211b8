/* Joins a record, which knows the source, with its program, which knows the instructions.
 *
 * join.h first weighs the two against each other. The map then takes each instruction's kind,
 * operator and steps, and the kernels that the record left out get their handles. */
#ifndef DHI_EXECUTORCH_MERGE_H
#define DHI_EXECUTORCH_MERGE_H

#include "map/model.h"

/* Adds what `program` knows of its instructions to `map`. Fails with DHM_ERROR_MISMATCH where the
 * two are different models', unless forced. */
dhm_status dhi_merge_program(dhm_map *map, const dhm_map *program, bool force, dhm_error *error);

/* Adds an empty instruction at each of these sorted, unique indices that has none. Adding them one
 * at a time would take quadratic time, since each moves all those after it. */
dhm_status dhi_merge_indices(dhm_method *method, const uint32_t *indices, size_t count,
                             dhm_error *error);

#endif
