/* Tells the rows that sum up other rows from the events of a table.
 *
 *     conv,3    relu,1    Sum,4    Average,2
 *
 * "Total" and "Average" name no op, so such a row is always left out. "Sum", "Mean", "Min" and
 * "Max" are also ops, and so is a row with no name. Such a row is left out only where its figure is
 * that of the rows before it, or after it, to within their rounding. Here both are. */
#ifndef DHI_TRACE_CSV_TOTALS_H
#define DHI_TRACE_CSV_TOTALS_H

#include "trace/csv/layout.h"

/* Some consecutive events. */
typedef struct dhi_row_tally {
    size_t count;
    double sum, least, most;
    double slack; /* how far rounding may have moved the sum */
} dhi_row_tally;

/* All zero is the start of a table. */
typedef struct dhi_totals_finder {
    dhi_row_tally section, run, table; /* the events since the last total, and so on */
    bool after_total;
    char stem[64]; /* the start of the last event's name */
    bool repeats;  /* the event before had it too */
} dhi_totals_finder;

typedef enum dhi_row_verdict {
    DHI_ROW_EVENT,
    DHI_ROW_TOTAL,          /* its figure agrees */
    DHI_ROW_DOUBTFUL_TOTAL, /* it is left out for its name alone */
    DHI_ROW_DOUBTFUL_EVENT  /* it is kept, but is as long as a total would be */
} dhi_row_verdict;

/* Judges the current row, which has a time, and remembers it. The cursor stops on a failure. */
dhi_row_verdict dhi_judge_row(dhi_totals_finder *finder, const dhi_csv_layout *layout,
                              const dhi_csv *row);

#endif
