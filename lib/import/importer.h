/* An importer turns another system's program or record into a map. */
#ifndef DHI_IMPORTER_H
#define DHI_IMPORTER_H

#include "base/cursor.h"
#include "map/model.h"

typedef struct dhi_importer {
    const char *title;
    bool is_program; /* its instructions are joined with a source's */
    bool (*recognises)(const dhi_input *input);
    /* Fills an empty map, which the caller frees on failure. */
    dhm_status (*read)(const dhi_input *input, dhm_map *map, dhm_error *error);
    /* Optional. Where `recognises` also takes files that `read` is left to refuse: whether this one
     * is the importer's own, as a file must be to be picked out of a folder. */
    bool (*is_surely)(const dhi_input *input);
} dhi_importer;

/* Every importer, in the order tried, then NULL. */
extern const dhi_importer *const dhi_importers[];

const dhi_importer *dhi_importer_for(const dhi_input *input);

/* Adds an empty instruction at each of these sorted, unique indices that has none. One at a time,
 * each would move all those after it. False when out of memory. */
bool dhi_merge_indices(dhm_method *method, const uint32_t *indices, size_t count);

/* Adds what `program` knows of its instructions to `map`, after checking that they agree. */
dhm_status dhi_merge_program(dhm_map *map, const dhm_map *program, bool force, dhm_error *error);

#endif
