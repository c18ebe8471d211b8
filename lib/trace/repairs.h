/* The warning of a reader whose JSON needed leniency. */
#ifndef DHI_REPAIRS_H
#define DHI_REPAIRS_H

#include "codec/json.h"
#include "trace/trace.h"

static inline void dhi_warn_of_repairs(dhi_trace *trace, dhi_json *json) {
    dhi_cursor *cursor = &json->cursor;
    if (json->repairs && cursor->status == DHM_OK)
        dhi_cursor_check(
            cursor, dhi_trace_warn(trace, cursor->error,
                                   "%s:%zu: invalid JSON was repaired; unescaped quotes and stray "
                                   "or missing commas: %zu",
                                   cursor->file, dhi_json_repair_line(json), json->repairs));
}

#endif
