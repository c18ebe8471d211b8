/* LiteRT: the tables that its benchmark tool prints. */
#include "runtimes/registry.h"
#include "trace/csv/dialect.h"

extern const struct dhi_reader dhi_litert_reader;
extern const struct dhi_backend dhi_litert_backend;

static const char *explain_wrong_file(dhi_str line) {
    if (!dhi_has_titles(line, "node type", "avg_ms", "cdf%"))
        return NULL;
    return "this is LiteRT's table with its columns changed; pass it as the benchmark tool wrote it";
}

const dhi_runtime dhi_litert_runtime = {.readers = {&dhi_litert_reader},
                                        .backends = {&dhi_litert_backend},
                                        .table = &(const dhi_table_dialect){explain_wrong_file}};
