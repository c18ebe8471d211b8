/* What one producer's tables need beyond the generic reader. A runtime offers it in its
 * dhi_runtime, and every table is shown to every dialect. Both functions are optional. */
#ifndef DHI_TRACE_CSV_DIALECT_H
#define DHI_TRACE_CSV_DIALECT_H

#include "codec/csv.h"
#include "trace/csv/columns.h"

typedef struct dhi_table_dialect {
    /* Where the line gives away a file of this producer's that is no profile, says what it is and
     * what to pass instead; otherwise NULL. */
    const char *(*explain_wrong_file)(dhi_str line);
    /* Corrects what the columns mean, where the header that `csv` has just read is its own. */
    void (*adapt_header)(dhi_header *header, const dhi_csv *csv);
} dhi_table_dialect;

/* Whether the line is a header that has all three titles. */
bool dhi_has_titles(dhi_str line, const char *first, const char *second, const char *third);

/* What some dialect says of the first line of the text that gives a wrong file away, or NULL. `*at`
 * gets that line's place. */
const char *dhi_explain_wrong_file(dhi_cursor cursor, size_t *at);

void dhi_adapt_header(dhi_header *header, const dhi_csv *csv);

#endif
