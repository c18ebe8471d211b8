/* Reads Python's tracebacks, which PyTorch's exporters keep as text with each node. An importer
 * turns one into frames, which give the node its source lines. */
#ifndef DHI_TRACEBACK_H
#define DHI_TRACEBACK_H

#include "base/arena.h"
#include "base/cursor.h"
#include "base/vec.h"

#include <dhmap/graph.h>

typedef DHI_VEC(dhm_frame) dhi_frame_vec;

/* Appends a frame for each line such as `File "model.py", line 9, in forward`, and passes over any
 * other. The frames' strings live in `arena`. On failure the cursor stops. */
void dhi_read_traceback(dhi_cursor *cursor, dhi_arena *arena, dhi_str traceback,
                        dhi_frame_vec *frames);

#endif
