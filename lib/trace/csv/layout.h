/* Settles how a table's rows are to be read: its header, units and decimal mark. */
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
