/* What sizes and memory share: opening a program, and spelling the places in it. */
#ifndef DHI_BYTES_PROGRAM_H
#define DHI_BYTES_PROGRAM_H

#include "import/importer.h"
#include "view/selection.h"

typedef struct dhi_program {
    const char *path; /* or a name for the bytes; it must outlive the input */
    const void *bytes;
    size_t size;
    const dhm_map *map;
} dhi_program;

/* Opens the input, which the caller closes in any case, and checks that the map is the program's.
 * The importer is NULL where none recognises it. */
dhm_status dhi_program_open(dhi_program program, dhi_input *input, const dhi_importer **importer,
                            dhm_error *error);

/* Says that the input is not one of the formats that `has_reader` accepts, which hold `what`. */
dhm_status dhi_program_refuse(const dhi_input *input, bool (*has_reader)(const dhi_importer *),
                              const char *what, dhm_error *error);

/* Whether some method has a source graph. The map may be NULL. */
bool dhi_map_has_sources(const dhm_map *map);

/* The source op, or else what the program calls it; and the op's line. Either may be NULL. */
const char *dhi_origin_op(const dhi_origin *origin);
const dhm_frame *dhi_origin_frame(const dhi_origin *origin);

/* Stores the line as "model.py:15", or NULL. */
dhm_status dhi_origin_source(const dhi_origin *origin, dhi_arena *arena, const char **source,
                             dhm_error *error);

/* Whether the selection leaves what comes from there a row of its own. */
dhm_status dhi_origin_is_kept(const dhi_origin *origin, const dhi_selection *selection, bool *keeps,
                              dhm_error *error);

/* "float32[1, 64]", or as much of it as is known. */
enum { DHI_TYPE_SIZE = 160 };
const char *dhi_spell_type(const char *dtype, dhi_shape shape, char text[DHI_TYPE_SIZE]);

#endif
