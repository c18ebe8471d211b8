/* Chooses the line that stands for an op, among the frames of its traceback. */
#ifndef DHI_FRAMES_H
#define DHI_FRAMES_H

#include "map/model.h"

/* Files and folders whose frames are not the model's source. All zero hides none. */
typedef struct dhi_hidden {
    const char *const *paths;
    size_t count;
} dhi_hidden;

/* The innermost frame outside the frameworks and the hidden paths, or NULL. A model that comes from
 * a package is thus shown in its own file, and not at the line that wraps it. */
const dhm_frame *dhi_source_frame(const dhm_node *node, dhi_hidden hidden);

/* The frame as "model.py:15", or NULL when out of memory. */
const char *dhi_spell_frame(dhi_arena *arena, const dhm_frame *frame);

#endif
