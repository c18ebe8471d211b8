/* Intel's OpenVINO, run by itself on an ONNX model. */
#include "runtimes/registry.h"

extern const struct dhi_reader dhi_openvino_graph_reader, dhi_openvino_csv_reader;
extern const struct dhi_backend dhi_openvino_backend;

#define INSTEAD                                                                                    \
    "; pass the file that benchmark_app writes with -pc -exec_graph_path exec_graph.xml, or the "  \
    "CSV of -report_type average_counters"

const dhi_runtime dhi_openvino_runtime = {
    .readers = {&dhi_openvino_graph_reader, &dhi_openvino_csv_reader},
    .backends = {&dhi_openvino_backend},
    .unread = {
        {{"<net ", "<layers>"}, "this is a model in OpenVINO's format, with no times" INSTEAD},
        {{"[Step 1/11]"}, "this is what OpenVINO's benchmark prints, which cuts names" INSTEAD},
        {{"layerType:", "execType:", "realTime"},
         "this is what OpenVINO's benchmark prints, which cuts names" INSTEAD},
        {{"Command line parameters", "Execution results"},
         "this is the summary of OpenVINO's benchmark, with no layers" INSTEAD},
        {{"\"node_type\"", "\"exec_type\"", "\"real_time\""},
         "OpenVINO's counters are not read as JSON" INSTEAD}}};
