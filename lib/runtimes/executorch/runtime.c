/* ExecuTorch: its ETDump, ETRecord and program, and the backends whose events we understand. */
#include "runtimes/executorch/vulkan/payload.h"
#include "runtimes/registry.h"
#include "trace/csv/dialect.h"

extern const struct dhi_importer dhi_pte_importer, dhi_etrecord_importer;
extern const struct dhi_reader dhi_etdump_reader, dhi_etdump_log_reader;
extern const struct dhi_tensor_log dhi_etdump_tensor_log;
extern const struct dhi_backend dhi_xnnpack_backend, dhi_vulkan_backend, dhi_qnn_backend,
    dhi_coreml_backend, dhi_nxp_backend, dhi_ethos_u_backend, dhi_vgf_backend;

static const char *explain_wrong_file(dhi_str line) {
    if (!dhi_has_titles(line, "event_block_name", "event_name", "is_delegated_op"))
        return NULL;
    return "this is the table of ExecuTorch's Inspector, whose rows overlap, not a profile; pass "
           "the ETDump that it was made from";
}

/* Where a ZIP archive has the name of its first member. */
enum { ZIP_FIRST_NAME = 30 };

const dhi_runtime dhi_executorch_runtime = {
    .importers = {&dhi_pte_importer, &dhi_etrecord_importer},
    .readers = {&dhi_etdump_reader, &dhi_etdump_log_reader},
    .backends = {&dhi_xnnpack_backend, &dhi_vulkan_backend, &dhi_qnn_backend, &dhi_coreml_backend,
                 &dhi_nxp_backend, &dhi_ethos_u_backend, &dhi_vgf_backend},
    .file_kinds = {{8, "ED00", "an ETDump", DHI_FILE_TRACE}, /* after its size */
                   {4, "ED00", "an ETDump", DHI_FILE_TRACE},
                   {4, "ET1", "an ExecuTorch program", DHI_FILE_PROGRAM},
                   {4, "BP0", "an ExecuTorch program", DHI_FILE_PROGRAM}, /* bundled */
                   {4, "FT01", "an ExecuTorch weights file", DHI_FILE_DATA},
                   {ZIP_FIRST_NAME, "ETRECORD_V", "an ETRecord", DHI_FILE_RECORD}},
    .tensor_log = &dhi_etdump_tensor_log,
    .mend_map = dhi_vulkan_forget_positions,
    .table = &(const dhi_table_dialect){explain_wrong_file}};
