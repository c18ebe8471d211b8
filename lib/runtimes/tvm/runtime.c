/* TVM: its profiling reports, its debug executor's trace and graph, and Hexagon's profiler. */
#include "runtimes/registry.h"
#include "trace/csv/dialect.h"

extern const struct dhi_importer dhi_tvm_importer;
extern const struct dhi_reader dhi_tvm_json_reader, dhi_tvm_lwp_reader, dhi_tvm_csv_reader;
extern const struct dhi_backend dhi_tvm_backend;
extern const struct dhi_chrome_dialect dhi_tvm_dialect;

static const char *explain_wrong_file(dhi_str line) {
    if (!dhi_str_starts(line, "Name  ") || dhi_str_find(line, "  Duration (us)  ") == DHI_NOWHERE ||
        dhi_csv_sniff(line))
        return NULL;
    return "this is TVM's text table, which merges calls, not a profile; pass the report's json() "
           "or csv()";
}

const dhi_runtime dhi_tvm_runtime = {
    .importers = {&dhi_tvm_importer},
    .readers = {&dhi_tvm_json_reader, &dhi_tvm_lwp_reader, &dhi_tvm_csv_reader},
    .backends = {&dhi_tvm_backend},
    .chrome = &dhi_tvm_dialect,
    .table = &(const dhi_table_dialect){explain_wrong_file}};
