#include "runtimes/armnn/layers.h"

dhi_armnn_class dhi_armnn_class_of(const char *layer_type) {
    static const char *const silent[] = {"Input", "Output", "MemCopy", "MemImport", "Map", "Unmap"};
    static const char *const optional[] = {"Concat",
                                           "Merger",
                                           "Splitter",
                                           "Quantize",
                                           "Lstm",
                                           "QLstm",
                                           "Rank",
                                           "QuantizedLstm",
                                           "Shape",
                                           "Merge",
                                           "StandIn",
                                           "Switch",
                                           "UnidirectionalSequenceLstm",
                                           "DetectionPostProcess"};
    dhi_str type = dhi_str_of(layer_type);
    if (!layer_type || dhi_str_among(type, silent, DHI_COUNT(silent)))
        return DHI_ARMNN_SILENT;
    if (dhi_str_is(type, "Constant"))
        return DHI_ARMNN_CONSTANT;
    if (dhi_str_starts(type, "ConvertFp") || dhi_str_starts(type, "ConvertBf") ||
        dhi_str_is(type, "Debug"))
        return DHI_ARMNN_INSERTED;
    return dhi_str_among(type, optional, DHI_COUNT(optional)) ? DHI_ARMNN_OPTIONAL
                                                              : DHI_ARMNN_LOGGED;
}

const char *dhi_armnn_other_type(const char *workload_type) {
    static const struct {
        const char *layer;
        const char *workloads[10];
    } families[] = {
        {"ElementwiseBinary",
         {"Addition", "Subtraction", "Multiplication", "Division", "Maximum", "Minimum", "Power",
          "SquaredDifference", "FloorDiv"}},
        {"ElementwiseUnary",
         {"Abs", "Exp", "Log", "Neg", "Rsqrt", "Sin", "Sqrt", "Ceil", "LogicalNot"}},
        {"LogicalBinary", {"LogicalAnd", "LogicalOr"}},
        {"Comparison", {"Greater", "Equal"}},
        {"DepthwiseConvolution2d", {"DepthwiseConvolution"}},
        {"Resize", {"ResizeBilinear"}},
        {"Concat", {"Merger"}},
        {"BatchToSpaceNd", {"BatchToSpace"}},
        {"Reduce", {"ReduceSum"}},
    };
    for (size_t i = 0; i < DHI_COUNT(families); i++)
        for (const char *const *name = families[i].workloads; *name; name++)
            if (dhi_same(*name, workload_type))
                return families[i].layer;
    return NULL;
}

typedef struct ranked {
    size_t depth;
    const dhm_node *node;
} ranked;

static int compare_ranked(const void *a, const void *b) {
    const ranked *left = a;
    const ranked *right = b;
    return left->depth != right->depth ? DHI_ORDER(left->depth, right->depth)
                                       : DHI_ORDER(left->node->number, right->node->number);
}

dhm_status dhi_armnn_sort_by_depth(const dhi_index *index, const dhm_node **nodes, size_t count,
                                   dhm_error *error) {
    ranked *ranks = dhi_calloc(count, sizeof *ranks);
    DHI_TRY(dhi_allocated(ranks, error));
    for (size_t i = 0; i < count; i++) {
        ranks[i] = (ranked){nodes[i]->info.kind != DHM_NODE_INPUT, nodes[i]};
        dhi_nodes producers = index->producers[i];
        for (size_t j = 0; j < producers.count; j++)
            if (producers.items[j] && ranks[producers.items[j]->number].depth >= ranks[i].depth)
                ranks[i].depth = ranks[producers.items[j]->number].depth + 1;
    }
    dhi_sort(ranks, count, sizeof *ranks, compare_ranked);
    for (size_t i = 0; i < count; i++)
        nodes[i] = ranks[i].node;
    free(ranks);
    return DHM_OK;
}
