/* What Arm NN's layer types mean for their events. The backend asks which layers must, may or
 * never have a workload, and in what order they run, before it aligns a graph with a run. */
#ifndef DHI_ARMNN_LAYERS_H
#define DHI_ARMNN_LAYERS_H

#include "map/index.h"

typedef enum dhi_armnn_class {
    DHI_ARMNN_SILENT,   /* has no workload of its own, or only a copy */
    DHI_ARMNN_CONSTANT, /* runs while loading, in the first inference or in all, by release */
    DHI_ARMNN_OPTIONAL, /* some backends or releases log nothing for it */
    DHI_ARMNN_INSERTED, /* the optimiser's own, with no source op */
    DHI_ARMNN_LOGGED
} dhi_armnn_class;

dhi_armnn_class dhi_armnn_class_of(const char *layer_type);

/* The layer type that workloads of this type also serve, or NULL. */
const char *dhi_armnn_other_type(const char *workload_type);

/* Sorts the method's nodes, given all and in order, as Arm NN does: by their distance from the
 * inputs, and otherwise as they were. */
dhm_status dhi_armnn_sort_by_depth(const dhi_index *index, const dhm_node **nodes, size_t count,
                                   dhm_error *error);

#endif
