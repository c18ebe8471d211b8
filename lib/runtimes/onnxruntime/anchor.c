/* Finds the node that each kernel's name points to. Exact names are taken first.
 *
 *     "/fc/Gemm"                   is that node
 *     "fused /conv/Conv"           is "/conv/Conv", once the optimiser's affix is gone
 *     "/relu/Relu_output_0_nchwc"  names a tensor; as a Conv, it is the convolution behind it
 *     "Gelu_token_3"               names only its type, and is left to order.c */
#include "runtimes/onnxruntime/matching.h"
#include "runtimes/onnxruntime/node_names.h"
#include "runtimes/onnxruntime/rules.h"

enum { LONGEST_FUSION = 8 };

bool dhi_ort_is_inserted(dhi_str name, const char *type) {
    dhi_onnx_strip_counter(&name, "_token_");
    return dhi_ort_among(type, "ReorderInput ReorderOutput MemcpyFromHost MemcpyToHost") ||
           dhi_str_is(name, "gemm_input_reshape") || dhi_str_is(name, "gemm_output_reshape") ||
           dhi_str_starts(name, "InsertedPrecisionFreeCast_");
}

/* Returns whether the model has the name; `*node` is NULL where several nodes do. */
static bool look_up(const dhi_table *table, dhi_str name, const dhm_node **node) {
    const dhi_slot *slot = dhi_table_find(table, name.data, name.size);
    *node = slot ? slot->pointer : NULL;
    return slot != NULL;
}

static void list_tensors(dhi_ort_matching *matching, dhi_table *producers) {
    for (size_t i = 0; i < matching->index->method->nodes.count; i++) {
        dhm_node *node = matching->index->method->nodes.items[i];
        for (size_t j = 0; j < node->info.output_count; j++) {
            const char *tensor = node->info.outputs[j];
            bool added;
            dhi_slot *slot = dhi_table_put(producers, tensor, strlen(tensor), &added);
            matching->out_of_memory |= !slot;
            if (slot)
                slot->pointer = added ? node : NULL;
        }
    }
}

/* Makes `node` the anchor where it is free and of a fitting type, and returns `naming`.
 * Otherwise it returns what the misfit says of the kernel's name. */
static dhi_ort_naming try_anchor(dhi_ort_matching *matching, dhi_ort_kernel *kernel,
                                 const dhm_node *node, dhi_ort_naming naming) {
    if (!node || matching->owners[node->number])
        return DHI_ORT_OBSCURE;
    if (!dhi_ort_may_run(kernel->type, node->info.op))
        return naming == DHI_ORT_NAMED ? DHI_ORT_MISFIT : DHI_ORT_OBSCURE;
    dhi_ort_claim(matching, kernel, node);
    return naming;
}

/* The convolution whose result reaches `node` through nodes that did not run, where only one does.
 */
static const dhm_node *convolution_behind(const dhi_ort_matching *matching, const dhm_node *node,
                                          int steps) {
    static const char fusible[] = "BatchNormalization Add Mul Identity Dropout Relu Clip LeakyRelu "
                                  "Sigmoid HardSigmoid HardSwish Tanh";
    if (!node || matching->owners[node->number])
        return NULL;
    if (dhi_ort_among(node->info.op, "Conv FusedConv"))
        return node;
    if (!steps || !dhi_ort_among(node->info.op, fusible))
        return NULL;
    const dhm_node *found = NULL;
    dhi_nodes producers = matching->index->producers[node->number];
    for (size_t i = 0; i < producers.count && i < 2; i++) {
        const dhm_node *convolution = convolution_behind(matching, producers.items[i], steps - 1);
        if (convolution && found)
            return NULL;
        found = convolution ? convolution : found;
    }
    return found;
}

/* A blocked node is named after the tensor that it wrote at the time, fusions included. */
static dhi_ort_naming anchor_by_tensor(dhi_ort_matching *matching, const dhi_table *producers,
                                       dhi_ort_kernel *kernel, dhi_str tensor) {
    const dhm_node *node;
    kernel->is_blocked = true;
    if (!look_up(producers, tensor, &node)) {
        bool scales = dhi_str_strip_suffix(&tensor, "_bn") || dhi_str_strip_suffix(&tensor, "_mul");
        if (!scales || !look_up(producers, tensor, &node))
            return DHI_ORT_STRANGER;
    } else if (dhi_same(kernel->type, "Conv")) {
        node = convolution_behind(matching, node, LONGEST_FUSION);
    }
    return try_anchor(matching, kernel, node, DHI_ORT_RENAMED);
}

/* What a name that is no node's says of its kernel. `stem` is the name less its affixes. */
static dhi_ort_naming classify(const dhi_ort_kernel *kernel, dhi_str stem) {
    static const char *const fixed[] = {"gemm", "MatMul_With_Transpose", "gemm_input_reshape",
                                        "gemm_output_reshape", "GPT2Gelu"};
    if (dhi_str_find(stem, "ExecutionProvider") != DHI_NOWHERE)
        return DHI_ORT_COMPILED;
    dhi_onnx_strip_counter(&stem, "_");
    if (!stem.size || dhi_str_is(stem, kernel->type) ||
        dhi_str_among(stem, fixed, DHI_COUNT(fixed)))
        return DHI_ORT_ANONYMOUS;
    bool is_made_up = dhi_str_starts(stem, "_inlfunc_") ||
                      dhi_ort_among(kernel->type, "QuantizeLinear DequantizeLinear Cast Transpose");
    return is_made_up ? DHI_ORT_OBSCURE : DHI_ORT_STRANGER;
}

/* A DequantizeLinear is copied for each of its readers, so several kernels may stand for it. */
static dhi_ort_naming anchor_copy(dhi_ort_matching *matching, dhi_ort_kernel *kernel,
                                  dhi_str name) {
    const dhm_node *node;
    if (!look_up(&matching->index->by_name, name, &node) || !node ||
        !dhi_same(kernel->type, node->info.op))
        return DHI_ORT_OBSCURE;
    dhi_ort_kernel *earlier = matching->owners[node->number];
    dhi_ort_claim(matching, kernel, node);
    matching->owners[node->number] = earlier && earlier < kernel ? earlier : kernel;
    return DHI_ORT_RENAMED;
}

static dhi_ort_naming anchor_renamed(dhi_ort_matching *matching, const dhi_table *producers,
                                     dhi_ort_kernel *kernel) {
    dhi_str stem = dhi_str_of(kernel->name);
    if (dhi_ort_is_inserted(stem, kernel->type))
        return DHI_ORT_INSERTED;
    for (int i = 0; i < DHI_ONNX_MOST_AFFIXES; i++) {
        if (dhi_str_strip_suffix(&stem, "/duplicated"))
            return anchor_copy(matching, kernel, stem);
        if (dhi_onnx_strip_blocked(&stem))
            return anchor_by_tensor(matching, producers, kernel, stem);
        if (!dhi_onnx_undecorate(&stem))
            break;
        /* "Transpose_token_3" was made unique because another node is called "Transpose". */
        const dhm_node *node;
        if (!dhi_str_is(stem, kernel->type) && look_up(&matching->index->by_name, stem, &node))
            return try_anchor(matching, kernel, node, DHI_ORT_RENAMED);
    }
    return classify(kernel, stem);
}

void dhi_ort_anchor_by_name(dhi_ort_matching *matching) {
    dhi_table producers = {0};
    list_tensors(matching, &producers);
    for (size_t i = 0; i < matching->kernels.count; i++) {
        dhi_ort_kernel *kernel = &matching->kernels.items[i];
        const dhm_node *node;
        kernel->naming = look_up(&matching->index->by_name, dhi_str_of(kernel->name), &node)
                             ? try_anchor(matching, kernel, node, DHI_ORT_NAMED)
                             : DHI_ORT_RENAMED;
    }
    for (size_t i = 0; i < matching->kernels.count; i++) {
        dhi_ort_kernel *kernel = &matching->kernels.items[i];
        if (kernel->naming == DHI_ORT_RENAMED)
            kernel->naming = anchor_renamed(matching, &producers, kernel);
    }
    dhi_table_free(&producers);
}
