/* Detects how a table's rows are to be read: its header, units and decimal mark.
 *
 *     Benchmark of model 3
 *     Op;Time (ms);Calls
 *     conv;1,5;2
 *
 * The header is the first line that names an identifier and a time, which also gives the
 * separator. The unit comes from the title, or a row of units under it, or each row, or the
 * options. Then all the times are surveyed: "1,5" can only have a decimal comma. A table with only
 * times like "1,234" is in doubt, so between semicolons it is read that way with a warning, and
 * otherwise refused. The column of calls makes each row an aggregate. */
#ifndef DHI_TRACE_CSV_LAYOUT_H
#define DHI_TRACE_CSV_LAYOUT_H

#include "codec/csv.h"
#include "trace/csv/columns.h"

typedef struct dhi_csv_layout {
    dhi_header header;                     /* each of its time columns has a unit */
    size_t width;                          /* cells in the header */
    const dhi_time_unit *unit;             /* of the durations */
    bool unit_assumed;                     /* nothing states it */
    bool titles_state[DHI_COLUMN_END + 1]; /* by column: its unit is its title's own */
    bool rows_state_units;
    char decimal_mark;
    dhm_event_kind kind;
} dhi_csv_layout;

/* Leaves `csv` after the header, or stops its cursor and returns false. Every guess that could
 * change a number is a warning. */
bool dhi_csv_layout_detect(dhi_csv_layout *layout, dhi_csv *csv, dhi_trace *trace);

static inline dhi_str dhi_cell_of(const dhi_csv_layout *layout, const dhi_csv *row,
                                  dhi_column_role role) {
    return dhi_csv_cell(row, layout->header.columns[role].position);
}

/* The rest is in cells.c. */

typedef enum dhi_cell_fault {
    DHI_CELL_OK,
    DHI_CELL_NO_NUMBER,
    DHI_CELL_NEGATIVE,
    DHI_CELL_NO_UNIT, /* the other rows state one */
    DHI_CELL_TWO_UNITS
} dhi_cell_fault;

typedef struct dhi_cell_number {
    dhi_cell_fault fault;
    uint64_t value;
    const dhi_time_unit *unit; /* NULL for calls */
    dhi_str digits;            /* the cell, less its unit */
} dhi_cell_number;

/* The number in one of the row's cells. A time's unit is the cell's, the row's or the column's. */
dhi_cell_number dhi_read_cell(const dhi_csv_layout *layout, const dhi_csv *row,
                              dhi_column_role role);

/* What the last digit of a time is worth, in the time's own base unit. */
double dhi_cell_precision(const dhi_csv_layout *layout, dhi_cell_number number);

/* Whether the cell has lost many digits, as "1.7E+18" has. */
bool dhi_cell_is_rounded(const dhi_csv_layout *layout, const dhi_csv *row, dhi_column_role role);

/* Stops using the starts where a spreadsheet has rounded them, since rows that then share one would
 * seem to lie inside each other. It looks over the rows, and puts the cursor back. */
dhm_status dhi_drop_rounded_starts(dhi_csv_layout *layout, dhi_csv *csv, dhi_trace *trace);

#endif
