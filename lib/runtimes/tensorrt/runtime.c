/* NVIDIA's TensorRT, whose files are only known in order to be refused. Their layers are named
 * after several nodes at once, and their columns mix sums with means. */
#include "runtimes/registry.h"

#define UNREAD(what)                                                                               \
    "this is " what ", which dhmap does not read; a table of each layer's name and time can be "   \
    "read with --id-column and --duration-column"

const dhi_runtime dhi_tensorrt_runtime = {
    .unread = {{{"timeMs", "averageMs", "percentage"}, UNREAD("a layer profile of TensorRT")},
               {{"Avg. Time (ms)", "Time %", "Layer"}, UNREAD("a layer profile of TensorRT")},
               {{"Avg.(ms)", "Time(%)", "Layer"}, UNREAD("a layer profile of TensorRT")},
               {{"\"Layers\"", "\"LayerType\""}, UNREAD("TensorRT's description of an engine")},
               {{"\"Layers\"", "\"Bindings\""}, UNREAD("TensorRT's description of an engine")},
               {{"startComputeMs", "latencyMs"}, UNREAD("TensorRT's timing of whole runs")},
               {{"&&&& RUNNING TensorRT"}, UNREAD("the log of TensorRT's trtexec")},
               {{"Kernel Name", "Metric Name", "Metric Value"},
                UNREAD("a table of Nsight Compute's metrics")}}};
