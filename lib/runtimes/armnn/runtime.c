/* Arm NN: its profiler's JSON and text, and the DOT drawing of its optimised graph. */
#include "runtimes/registry.h"

extern const struct dhi_importer dhi_armnn_importer;
extern const struct dhi_reader dhi_armnn_json_reader, dhi_armnn_log_reader;
extern const struct dhi_backend dhi_armnn_backend;

const dhi_runtime dhi_armnn_runtime = {.importers = {&dhi_armnn_importer},
                                       .readers = {&dhi_armnn_json_reader, &dhi_armnn_log_reader},
                                       .backends = {&dhi_armnn_backend}};
