/* Arm's compiler keeps no debug handles. It knows an op by its oldest ancestor, so a record's nodes
 * carry that as their `origin`, and a sidecar keeps it. */
#ifndef DHI_EXECUTORCH_DELEGATES_ORIGIN_H
#define DHI_EXECUTORCH_DELEGATES_ORIGIN_H

#include "base/arena.h"
#include "base/cursor.h"

/* "exported:<name>@<graph id>" for a node whose undecoded `from_node` is `history`, or NULL where
 * that names no ancestor. A lack of memory stops the cursor. */
const char *dhi_origin_in_history(dhi_cursor *cursor, dhi_arena *arena, dhi_str history);

#endif
