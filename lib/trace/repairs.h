/* The warning that JSON had to be repaired. A reader that uses dhi_json_lenient calls this once
 * it has read its file, so that all such readers say it in the same words. */
#ifndef DHI_TRACE_REPAIRS_H
#define DHI_TRACE_REPAIRS_H

#include "codec/json.h"
#include "trace/trace.h"

static inline void dhi_warn_of_repairs(dhi_trace *trace, dhi_json *json) {
    dhi_cursor *cursor = &json->cursor;
    if (json->repairs)
        dhi_warn_while_reading(trace, cursor,
                               "%s:%zu: invalid JSON was repaired; unescaped quotes and stray "
                               "or missing commas: %zu",
                               cursor->file, dhi_json_repair_line(json), json->repairs);
}

#endif
