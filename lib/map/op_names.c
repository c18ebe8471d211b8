#include "map/op_names.h"

#include <strings.h>

/* What follows the last "::", or NULL. */
static const char *after_scope(const char *name) {
    const char *found = NULL;
    for (const char *at = name; at && (at = strchr(at, ':')); at++)
        found = at[1] == ':' ? at + 2 : found;
    return found;
}

static dhi_str before_overload(const char *name) {
    const char *dot = name ? strchr(name, '.') : NULL;
    return dot ? (dhi_str){name, (size_t)(dot - name)} : dhi_str_of(name);
}

dhi_str dhi_kernel_name(const char *kernel) {
    const char *name = after_scope(kernel);
    return before_overload(name ? name : kernel);
}

dhi_str dhi_node_op_name(const char *op) {
    const char *name = after_scope(op);
    const char *dot = op && !name ? strchr(op, '.') : NULL;
    return before_overload(name ? name : dot ? dot + 1 : op);
}

dhi_str dhi_op_stem(dhi_str name) {
    static const char *const suffixes[] = {"_", "_out", "_functional", "_copy", "_dim_order"};
    while (dhi_str_strip_prefix(&name, "_") || dhi_str_strip_prefix(&name, "et_"))
        continue;
    for (size_t i = 0; i < DHI_COUNT(suffixes); i++)
        dhi_str_strip_suffix(&name, suffixes[i]);
    return name;
}

bool dhi_kernel_is_node(const char *kernel, const dhm_node *node) {
    return kernel && node->info.op && dhi_str_equal(dhi_kernel_stem(kernel), node->op.stem);
}

static bool is_same_op(const char *a, const char *b) {
    dhi_str first = dhi_op_stem(dhi_node_op_name(a));
    dhi_str second = dhi_op_stem(dhi_node_op_name(b));
    return b && first.size == second.size && strncasecmp(first.data, second.data, first.size) == 0;
}

bool dhi_handles_hold_op(const dhi_index *index, const dhm_handle *handles, size_t count,
                         const char *op) {
    for (size_t i = 0; i < count; i++) {
        dhi_nodes nodes = dhi_index_with_handle(index, handles[i]);
        for (size_t j = 0; j < nodes.count; j++) {
            const dhm_node_info *info = &nodes.items[j]->info;
            if (!info->op || is_same_op(op, info->op) || is_same_op(op, info->source_op))
                return true;
        }
    }
    return false;
}

bool dhi_is_quantization(dhi_str name) {
    static const char *const graph_ops[] = {"QuantizeLinear", "DequantizeLinear",
                                            "DynamicQuantizeLinear"};
    static const char *const schemes[] = {"per_tensor", "per_channel", "per_token", "affine"};
    if (dhi_str_among(name, graph_ops, DHI_COUNT(graph_ops)) ||
        dhi_str_starts(name, "choose_qparams"))
        return true;
    if (!dhi_str_strip_prefix(&name, "quantize_") && !dhi_str_strip_prefix(&name, "dequantize_"))
        return false;
    /* Without a quantizer's scheme it is an op of the user's, such as "quantize_audio". */
    for (size_t i = 0; i < DHI_COUNT(schemes); i++)
        if (dhi_str_starts(name, schemes[i]))
            return true;
    return false;
}

bool dhi_name_mentions(dhi_str name, const char *part) {
    size_t size = strlen(part);
    for (; name.size >= size; name = dhi_str_from(name, 1))
        if ((name.data[0] | 0x20) == part[0] && dhi_str_is_nocase(dhi_str_first(name, size), part))
            return true;
    return false;
}

bool dhi_is_heavy(dhi_str name) {
    static const char *const light[] = {"convert",         "prepack", "unpack",
                                        "quantize_linear", "resize",  "gemma"};
    static const char *const parts[] = {"matmul",          "gemm",           "einsum",
                                        "fully_connected", "fullyconnected", "conv",
                                        "attention",       "sdpa",           "lstm"};
    /* These are also parts of other words, as in "QLinearAdd" and "upsample_linear1d". */
    static const char *const words[] = {"mm",    "bmm",    "addmm",   "addbmm",   "baddbmm", "mv",
                                        "addmv", "linear", "qlinear", "bilinear", "gru",     "rnn"};
    for (size_t i = 0; i < DHI_COUNT(light); i++)
        if (dhi_name_mentions(name, light[i]))
            return false;
    for (size_t i = 0; i < DHI_COUNT(parts); i++)
        if (dhi_name_mentions(name, parts[i]))
            return true;
    for (dhi_str word; dhi_str_split(&name, '_', &word);)
        for (size_t i = 0; i < DHI_COUNT(words); i++)
            if (dhi_str_is_nocase(word, words[i]))
                return true;
    return false;
}

dhi_op_traits dhi_traits_of(const char *op) {
    dhi_str name = dhi_node_op_name(op);
    return (dhi_op_traits){name, dhi_op_stem(name), dhi_is_heavy(name), dhi_is_quantization(name)};
}

bool dhi_node_is_batch_norm(const dhm_node *node) {
    dhi_str name = node->op.stem;
    return dhi_str_starts(name, "native_batch_norm") || dhi_str_is(name, "batch_norm");
}

static bool is_about_sizes(dhi_str name) {
    return dhi_str_starts(name, "sym_") || dhi_str_starts(name, "_assert");
}

bool dhi_node_is_bookkeeping(const dhm_node *node) {
    /* Sizes are Python's numbers, so their arithmetic is Python's own functions. */
    static const char *const rounding[] = {"math.ceil", "math.floor", "math.trunc",
                                           "builtins.round"};
    dhi_str op = dhi_str_of(node->info.op);
    if (dhi_str_starts(op, "_operator."))
        return !dhi_str_is(op, "_operator.getitem");
    return is_about_sizes(node->op.name) || (node->graph->method->listing != DHI_LISTS_SOME &&
                                             dhi_str_among(op, rounding, DHI_COUNT(rounding)));
}

bool dhi_node_rides_along(const dhm_node *node) {
    return node->op.is_quantization || dhi_node_is_bookkeeping(node);
}

bool dhi_kernel_is_primitive(const char *kernel) {
    return kernel && strstr(kernel, "_prim::");
}

bool dhi_kernel_is_bookkeeping(const char *kernel) {
    dhi_str name = dhi_kernel_name(kernel);
    /* The primitives that start with "et_" work on tensors. */
    return is_about_sizes(name) ||
           (dhi_kernel_is_primitive(kernel) && !dhi_str_starts(name, "et_"));
}
