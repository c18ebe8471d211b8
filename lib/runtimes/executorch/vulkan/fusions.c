/* The table follows backends/vulkan/patterns and _passes of ExecuTorch 1.6. */
#include "runtimes/executorch/vulkan/fusions.h"

#include "map/op_names.h"

#define STEMS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define NOTHING ((const char *const[]){NULL})
#define BATCH_NORM "native_batch_norm_legit_no_training", "native_batch_norm"
#define CLAMP "relu", "hardtanh"
#define PRODUCT STEMS("linear", "addmm", "mm")

/* The first row whose name starts the operator's stem applies. */
static const struct {
    const char *name;
    dhi_fusion fusion;
} fusions[] = {
    {"convolution", {STEMS("convolution"), STEMS(BATCH_NORM)}},
    {"conv_with_clamp", {STEMS("convolution"), STEMS(BATCH_NORM, CLAMP)}},
    {"q8ta_conv2d", {STEMS("convolution"), STEMS(BATCH_NORM, CLAMP)}},
    {"q8ta_linear", {PRODUCT, STEMS(CLAMP)}},
    {"linear", {PRODUCT, NOTHING}},
    {"weight_int8pack_mm", {PRODUCT, NOTHING}},
    {"q8ta_add", {STEMS("add"), NOTHING}},
    {"q8ta_relu", {STEMS("relu"), NOTHING}},
    {"q8ta_pixel_shuffle", {STEMS("pixel_shuffle", "permute"), NOTHING}},
    {"embedding_q", {STEMS("embedding", "embedding_4bit"), NOTHING}},
    {"rms_norm", {STEMS("rsqrt", "rms_norm"), STEMS("pow", "mul", "mean", "add"), true}},
    {"swiglu", {STEMS("sigmoid", "silu"), STEMS("mul")}},
    {"apply_rotary_emb",
     {STEMS("cat"), STEMS("slice", "select", "split_with_sizes", "mul", "add", "sub", "neg"),
      true}},
    {"sdpa_with_kv_cache",
     {STEMS("custom_sdpa", "sdpa_with_kv_cache"), STEMS("update_cache"), true}},
};

void dhi_vulkan_describe_op(dhi_flow_op *op) {
    /* Ops outside the edge dialect are named with no namespace, as "update_cache.default". */
    bool has_namespace = strchr(op->name, '.') != strrchr(op->name, '.');
    op->stem = dhi_op_stem(has_namespace ? dhi_node_op_name(op->name) : dhi_kernel_name(op->name));
    for (size_t i = 0; !op->fusion && i < DHI_COUNT(fusions); i++)
        if (dhi_str_starts(op->stem, fusions[i].name))
            op->fusion = &fusions[i].fusion;
    op->is_unfamiliar = !op->fusion && dhi_str_starts(dhi_str_of(op->name), "et_vk.");
}

bool dhi_vulkan_is_paired(const char *name) {
    return dhi_str_starts(dhi_node_op_name(name), "apply_rotary_emb");
}
