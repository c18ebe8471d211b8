#include "runtimes/tvm/function_names.h"

#include "base/vec.h"

/* Underscores separate operators, stand for dots, and occur in these. Any other word is taken to
 * be an operator of its own. */
static const char compounds[] =
    "adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d adaptive_max_pool1d "
    "adaptive_max_pool2d adaptive_max_pool3d adv_index affine_grid "
    "all_class_non_max_suppression avg_pool1d avg_pool2d avg_pool3d batch_flatten batch_matmul "
    "batch_norm batch_to_space_nd bias_add bitserial_conv2d bitserial_dense bitwise_and "
    "bitwise_not bitwise_or bitwise_xor broadcast_to broadcast_to_like cast_like collapse_sum "
    "collapse_sum_like collapse_sum_to contrib_conv2d_NCHWc "
    "contrib_conv2d_gemm_weight_transform contrib_conv2d_gemm_without_weight_transform "
    "contrib_conv2d_winograd_weight_transform contrib_conv2d_winograd_without_weight_transform "
    "contrib_conv3d_winograd_without_weight_transform contrib_dense_pack "
    "contrib_depthwise_conv2d_NCHWc contrib_reverse_reshape conv1d_transpose conv2d_transpose "
    "conv3d_transpose crop_and_resize cross_entropy cross_entropy_with_logits deformable_conv2d "
    "depth_to_space device_copy dynamic_strided_slice expand_dims fast_erf fast_exp "
    "fast_softmax fast_tanh fixed_point_multiply fixed_point_multiply_per_axis floor_divide "
    "floor_mod full_like gather_elements gather_nd gelu_tanh get_valid_counts global_avg_pool2d "
    "global_max_pool2d greater_equal grid_sample group_norm instance_norm l2_normalize "
    "layer_norm layout_transform leaky_relu left_shift less_equal log_softmax logical_and "
    "logical_not logical_or logical_xor max_pool1d max_pool2d max_pool3d mirror_pad "
    "multibox_prior multibox_transform_loc ndarray_size nll_loss non_max_suppression not_equal "
    "one_hot ones_like permute_dims reshape_like reverse_sequence right_shift rms_norm "
    "roi_align roi_pool scatter_add scatter_elements scatter_nd sequence_mask shape_of "
    "slice_like sliding_window space_to_batch_nd space_to_depth sparse_dense sparse_to_dense "
    "strided_set strided_slice trunc_divide trunc_mod unravel_index zeros_like";

typedef DHI_VEC(char) text_vec;

static bool keep_more(text_vec *text, dhi_str more) {
    if (!dhi_vec_reserve(text, more.size))
        return false;
    if (more.size)
        memcpy(text->items + text->count, more.data, more.size);
    text->count += more.size;
    return true;
}

/* Relax numbers the functions of one operator: "add", "add1". */
static dhi_str without_number(dhi_str word) {
    static const char *const numbered[] = {"atan2", "exp2", "expm1", "log2", "log10"};
    if (dhi_str_among(word, numbered, DHI_COUNT(numbered)))
        return word;
    while (word.size && dhi_is_digit(word.data[word.size - 1]))
        word.size--;
    return word;
}

/* The length of the operator that starts `rest`, with its number. */
static size_t measure_op(dhi_str rest) {
    size_t longest = dhi_str_first(rest, dhi_str_find(rest, "_")).size;
    dhi_str list = dhi_str_of(compounds);
    for (dhi_str op; dhi_str_split(&list, ' ', &op);) {
        if (op.size <= longest || !dhi_str_equal(dhi_str_first(rest, op.size), op))
            continue;
        size_t end = op.size;
        while (end < rest.size && dhi_is_digit(rest.data[end]))
            end++;
        if (end == rest.size || rest.data[end] == '_')
            longest = end;
    }
    return longest;
}

static bool is_namespace(dhi_str word) {
    static const char *const words[] = {"dyn", "image", "nn", "qnn", "random", "tir", "vision"};
    return dhi_str_among(word, words, DHI_COUNT(words));
}

/* Past 80 characters, TVM cuts a name anywhere and appends "_<hash>_". */
static bool strip_hash(dhi_str *name) {
    enum { SHORTEST_HASH = 12 };
    dhi_str rest = *name;
    for (dhi_str word; dhi_str_split(&rest, '_', &word);) {
        size_t digits = 0;
        while (digits < word.size && (dhi_is_digit(word.data[digits]) ||
                                      (word.data[digits] >= 'a' && word.data[digits] <= 'f')))
            digits++;
        if (digits == word.size && digits >= SHORTEST_HASH && word.data > name->data) {
            name->size = (size_t)(word.data - name->data) - 1;
            return true;
        }
    }
    return false;
}

/* Whether all that is left of a cut name may be the start of a longer operator. */
static bool may_be_partial(dhi_str rest) {
    dhi_str list = dhi_str_of(compounds);
    for (dhi_str op; dhi_str_split(&list, ' ', &op);)
        if (dhi_str_equal(dhi_str_first(op, rest.size), rest))
            return true;
    return measure_op(rest) == rest.size;
}

/* Joins the operators of `rest`, as in "nn.dense + add". It fails only for want of memory. */
static dhm_status spell_ops(text_vec *text, dhi_str rest, bool is_cut) {
    size_t whole = 0; /* the text up to the end of the last operator */
    while (rest.size && !(is_cut && may_be_partial(rest))) {
        size_t length = measure_op(rest);
        dhi_str word = without_number(dhi_str_first(rest, length));
        rest = dhi_str_from(rest, length + 1);
        if (!word.size)
            continue;
        bool follows_namespace = text->count > whole;
        dhi_str joint = dhi_str_of(follows_namespace ? "." : " + ");
        DHI_TRY(
            dhi_allocated((!text->count || keep_more(text, joint)) && keep_more(text, word), NULL));
        whole = is_namespace(word) ? whole : text->count;
    }
    text->count = whole;
    return dhi_allocated(!is_cut || keep_more(text, dhi_str_of(whole ? " + ..." : "...")), NULL);
}

const char *dhi_tvm_ops(dhi_arena *arena, const char *function) {
    dhi_str name = dhi_str_of(function);
    size_t fused = dhi_str_find(name, "fused_");
    if (fused == DHI_NOWHERE) {
        dhi_str op = measure_op(name) == name.size ? without_number(name) : name;
        return dhi_arena_text(arena, op.size ? op : name);
    }
    dhi_str ops = dhi_str_from(name, fused);
    while (dhi_str_strip_prefix(&ops, "fused_"))
        continue;
    bool is_cut = strip_hash(&ops);
    text_vec text = {0};
    const char *kept = NULL;
    if (spell_ops(&text, ops, is_cut) == DHM_OK)
        kept = dhi_arena_text(arena, text.count ? (dhi_str){text.items, text.count} : name);
    free(text.items);
    return kept;
}
