/* Qualcomm's QNN, run on an ONNX model. As a delegate it is ExecuTorch's to read. */
#include "runtimes/registry.h"

extern const struct dhi_reader dhi_qnn_csv_reader;
extern const struct dhi_backend dhi_qnn_table_backend;

const dhi_runtime dhi_qnn_runtime = {
    .readers = {&dhi_qnn_csv_reader},
    .backends = {&dhi_qnn_table_backend},
    .unread = {{{"htp_overall_summary"},
                "this is QNN's hardware analysis, which dhmap does not read; pass the CSV of "
                "profiling_level detailed"},
               {{"Execute Stats", "Total Inference Time"},
                "this is what qnn-profile-viewer prints; pass the CSV that its --output writes"}}};
