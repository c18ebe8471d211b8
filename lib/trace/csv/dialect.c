#include "trace/csv/dialect.h"

#include "runtimes/registry.h"

bool dhi_has_titles(dhi_str line, const char *first, const char *second, const char *third) {
    char separator = dhi_csv_sniff(line);
    return separator && dhi_csv_has(line, separator, first) &&
           dhi_csv_has(line, separator, second) && dhi_csv_has(line, separator, third);
}

static const char *explain_line(dhi_str line) {
    const char *message = NULL;
    for (size_t i = 0; !message && dhi_runtime_at(i); i++) {
        const dhi_table_dialect *dialect = dhi_runtime_at(i)->table;
        message = dialect && dialect->explain_wrong_file ? dialect->explain_wrong_file(line) : NULL;
    }
    if (!message && dhi_has_titles(line, "match", "self", "p50"))
        return "this is a dhmap report, not a trace";
    return message;
}

const char *dhi_explain_wrong_file(dhi_cursor cursor, size_t *at) {
    for (dhi_str line; dhi_cursor_line(&cursor, &line);) {
        const char *message = explain_line(line);
        if (message) {
            *at = dhi_cursor_place(&cursor, line);
            return message;
        }
    }
    return NULL;
}

void dhi_adapt_header(dhi_header *header, const dhi_csv *csv) {
    for (size_t i = 0; dhi_runtime_at(i); i++) {
        const dhi_table_dialect *dialect = dhi_runtime_at(i)->table;
        if (dialect && dialect->adapt_header)
            dialect->adapt_header(header, csv);
    }
}
