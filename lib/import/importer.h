/* An importer turns another system's program, record or graph into a map.
 *
 * open.c asks each importer in the registry whether it recognises a file, and has the first that
 * does read it. Given both a source and a program, it imports each, and the program's importer then
 * joins the two maps. */
#ifndef DHI_IMPORTER_H
#define DHI_IMPORTER_H

#include "base/cursor.h"
#include "import/memory_plan.h"
#include "map/model.h"

typedef DHI_VEC(const char *) dhi_names;

typedef struct dhi_importer {
    const char *title;
    bool (*recognises)(const dhi_input *input);
    /* Fills an empty map, which the caller frees on failure. */
    dhm_status (*read)(const dhi_input *input, dhm_map *map, dhm_error *error);
    /* Optional. Where `recognises` also takes files that `read` is left to refuse: whether this one
     * is the importer's own, as a file must be to be picked out of a folder. */
    bool (*is_surely)(const dhi_input *input);
    /* Only the importer of a compiled program has this. It adds what the program's own map knows to
     * `map`, and fails with DHM_ERROR_MISMATCH where they are different models', unless forced. */
    dhm_status (*join)(dhm_map *map, const dhm_map *program, bool force, dhm_error *error);
    /* Optional. Appends each operator that the program declares, called or not. The names live in
     * the arena of `map`. */
    dhm_status (*list_operators)(const dhi_input *input, dhm_map *map, dhi_names *names,
                                 dhm_error *error);
    /* Optional. The first labels the bytes of the layout's files, of which the first is one that
     * this importer recognises. The second reads the memory that was planned for each method. */
    dhm_status (*read_layout)(dhi_layout *layout, dhm_error *error);
    dhm_status (*read_plans)(const dhi_input *input, dhi_memory_plans *plans, dhm_error *error);
} dhi_importer;

/* NULL where no importer recognises the input. */
const dhi_importer *dhi_importer_for(const dhi_input *input);

#endif
