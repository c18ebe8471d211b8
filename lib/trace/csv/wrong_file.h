/* Tables of numbers that users may take for profiles, and that hold no events. */
#ifndef DHI_TRACE_CSV_WRONG_FILE_H
#define DHI_TRACE_CSV_WRONG_FILE_H

#include "base/cursor.h"

/* What the text is and what to pass instead, or NULL. `*at` is the place of the evidence. */
const char *dhi_lookalike(dhi_cursor cursor, size_t *at);

#endif
