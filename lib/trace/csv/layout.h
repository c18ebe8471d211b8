/* Detects how a table's rows are to be read: its header, units and decimal mark.
 *
 *     Benchmark of model 3
 *     Op;Time (ms);Calls
 *     conv;1,5;2
 *
 * The header is the first line that names an identifier and a time, which also gives the
 * separator. The unit comes from the title, or a row of units under it, or the options. Then all
 * the times are surveyed: "1,5" can only have a decimal comma. A table with only times like
 * "1,234" is in doubt, so between semicolons it is read that way with a warning, and otherwise
 * refused. The column of calls makes each row an aggregate. */
#ifndef DHI_TRACE_CSV_LAYOUT_H
#define DHI_TRACE_CSV_LAYOUT_H

#include "codec/csv.h"
#include "trace/csv/columns.h"

typedef struct dhi_csv_layout {
    dhi_header header;         /* each of its time columns has a unit */
    size_t width;              /* cells in the header */
    const dhi_time_unit *unit; /* of the durations */
    bool unit_assumed;         /* nothing states it */
    char decimal_mark;
    dhm_event_kind kind;
} dhi_csv_layout;

/* Leaves `csv` after the header, or stops its cursor and returns false. Every guess that could
 * change a number is a warning. */
bool dhi_csv_layout_detect(dhi_csv_layout *layout, dhi_csv *csv, dhi_trace *trace);

#endif
