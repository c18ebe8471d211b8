/* ONNX Runtime: its profile, which is a Chrome trace, and the ONNX model that it ran. */
#include "runtimes/registry.h"

extern const struct dhi_importer dhi_onnx_importer;
extern const struct dhi_importer dhi_ort_assignment_importer;
extern const struct dhi_backend dhi_onnxruntime_backend;
extern const struct dhi_chrome_dialect dhi_onnxruntime_dialect;

const dhi_runtime dhi_onnxruntime_runtime = {
    .importers = {&dhi_onnx_importer, &dhi_ort_assignment_importer},
    .backends = {&dhi_onnxruntime_backend},
    .chrome = &dhi_onnxruntime_dialect};
