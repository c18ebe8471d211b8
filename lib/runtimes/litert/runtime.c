/* LiteRT: its models, its profiler's events, and the tables that sum them up. */
#include "runtimes/registry.h"
#include "trace/csv/dialect.h"

extern const struct dhi_reader dhi_litert_reader, dhi_litert_profiler_reader;
extern const struct dhi_backend dhi_litert_backend, dhi_litert_subgraph_backend;
extern const struct dhi_importer dhi_tflite_importer;

static const char *explain_wrong_file(dhi_str line) {
    if (!dhi_has_titles(line, "node type", "avg_ms", "cdf%"))
        return NULL;
    return "this is LiteRT's table with its columns changed; pass it as the benchmark tool wrote it";
}

const dhi_runtime dhi_litert_runtime = {
    .importers = {&dhi_tflite_importer},
    .readers = {&dhi_litert_reader, &dhi_litert_profiler_reader},
    .backends = {&dhi_litert_backend, &dhi_litert_subgraph_backend},
    .file_kinds = {{4, "TFL3", "a LiteRT model", DHI_FILE_PROGRAM}},
    .table = &(const dhi_table_dialect){explain_wrong_file}};
