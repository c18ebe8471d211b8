#include "runtimes/executorch/xnnpack/source.h"

#include "correlate/profile.h"
#include "map/handles.h"

#include <stdio.h>

/* An unrolled loop gives one handle to any number of nodes. */
enum { MAX_NODES_OF_HANDLE = 16 };

static const struct {
    const char *op;
    dhi_xnn_types types;
} lowerings[] = {
    {"_clone_dim_order", DHI_XNN(COPY) | DHI_XNN(TRANSPOSE)},
    {"_softmax", DHI_XNN(SOFTMAX)},
    {"_to_copy", DHI_XNN(TRANSPOSE) | DHI_XNN(CONVERT) | DHI_XNN(COPY)},
    {"_to_dim_order_copy", DHI_XNN(TRANSPOSE) | DHI_XNN(CONVERT) | DHI_XNN(COPY)},
    {"abs", DHI_XNN(ABS)},
    {"add", DHI_XNN(ADD)},
    {"addmm", DHI_XNN(FULLY_CONNECTED)},
    {"amax", DHI_XNN(MAX_POOL)},
    {"avg_pool2d", DHI_XNN(AVERAGE_POOL)},
    {"bmm", DHI_XNN(BATCH_MATMUL)},
    {"cat", DHI_XNN_CONCATENATES},
    {"ceil", DHI_XNN(CEILING)},
    {"clamp", DHI_XNN(CLAMP)},
    {"clone", DHI_XNN(COPY) | DHI_XNN(TRANSPOSE)},
    {"constant_pad_nd", DHI_XNN(PAD)},
    {"convolution", DHI_XNN_CONVS | DHI_XNN(TRANSPOSED_CONV)},
    {"cos", DHI_XNN(COS)},
    {"div", DHI_XNN(DIVIDE)},
    {"elu", DHI_XNN(ELU)},
    {"exp", DHI_XNN(EXP)},
    {"floor", DHI_XNN(FLOOR)},
    {"gelu", DHI_XNN(GELU) | DHI_XNN(APPROX_GELU)},
    {"hardswish", DHI_XNN(HARDSWISH)},
    {"hardtanh", DHI_XNN(CLAMP)},
    {"leaky_relu", DHI_XNN(LEAKY_RELU)},
    {"linear", DHI_XNN(FULLY_CONNECTED)},
    {"log", DHI_XNN(LOG)},
    {"max", DHI_XNN(MAX_POOL) | DHI_XNN(ARGMAX_POOL)},
    {"max_pool2d", DHI_XNN(MAX_POOL)},
    {"max_pool2d_with_indices", DHI_XNN(MAX_POOL)},
    {"maximum", DHI_XNN(MAXIMUM)},
    {"mean", DHI_XNN(MEAN)},
    {"minimum", DHI_XNN(MINIMUM)},
    {"mm", DHI_XNN(FULLY_CONNECTED)},
    {"mul", DHI_XNN(MULTIPLY)},
    {"neg", DHI_XNN(NEGATE)},
    {"permute_copy", DHI_XNN(TRANSPOSE)},
    {"pow", DHI_XNN(SQUARE)},
    {"prelu", DHI_XNN(PRELU)},
    {"relu", DHI_XNN(CLAMP)},
    {"rsqrt", DHI_XNN(RSQRT)},
    {"scaled_dot_product_attention", DHI_XNN(ATTENTION)},
    {"sigmoid", DHI_XNN(SIGMOID)},
    {"silu", DHI_XNN(SIGMOID) | DHI_XNN(MULTIPLY)},
    {"sin", DHI_XNN(SIN)},
    {"slice_copy", DHI_XNN(SLICE)},
    {"sqrt", DHI_XNN(SQRT)},
    {"squeeze_copy", DHI_XNN(RESHAPE)},
    {"sub", DHI_XNN(SUBTRACT)},
    {"tanh", DHI_XNN(TANH)},
    {"unsqueeze_copy", DHI_XNN(RESHAPE)},
    {"upsample_bilinear2d", DHI_XNN(RESIZE)},
    {"view_copy", DHI_XNN(RESHAPE)},
};

bool dhi_xnn_node_is(const dhm_node *node, const char *op_name) {
    return node->info.op && dhi_str_is(node->op.name, op_name);
}

bool dhi_xnn_node_is_activation(const dhm_node *node) {
    return dhi_xnn_node_is(node, "relu") || dhi_xnn_node_is(node, "hardtanh");
}

dhi_xnn_types dhi_xnn_types_of_node(const dhm_node *node) {
    if (!node->info.op)
        return 0;
    dhi_str name = node->op.name;
    for (size_t i = 0; i < DHI_COUNT(lowerings); i++)
        if (dhi_str_is(name, lowerings[i].op))
            return lowerings[i].types;
    if (dhi_node_is_batch_norm(node))
        return DHI_XNN_CONVS;
    return node->op.is_quantization ? DHI_XNN(CONVERT) : 0;
}

static void classify_nodes(dhi_xnn_source *source) {
    dhi_nodes all = source->index->by_handle;
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        dhi_xnn_types together = 0;
        for (; end < all.count && all.items[end]->info.handle == all.items[first]->info.handle;
             end++) {
            dhi_xnn_types types = dhi_xnn_types_of_node(all.items[end]);
            bool is_known = types || dhi_xnn_node_is(all.items[end], "getitem");
            source->of_node[all.items[end]->number] = types;
            together |= is_known ? types : DHI_XNN(UNKNOWN);
        }
        for (size_t i = first; i < end; i++)
            source->of_handle[all.items[i]->number] = together;
    }
}

bool dhi_xnn_handle_fits(const dhi_xnn_source *source, dhm_handle handle, dhi_xnn_type type) {
    dhi_nodes nodes = dhi_index_with_handle(source->index, handle);
    return nodes.count && (type == DHI_XNN_UNKNOWN ||
                           (source->of_handle[nodes.items[0]->number] & DHI_XNN_SET(type)));
}

typedef DHI_VEC(const dhm_node *) node_vec;

static dhm_status pick_of_handle(const dhi_xnn_source *source, dhi_xnn_types types,
                                 dhm_handle handle, node_vec *found, dhm_error *error) {
    dhi_nodes nodes = dhi_index_with_handle(source->index, handle);
    /* An op that was folded into the step has none of the step's types. */
    bool is_folded = nodes.count && !(source->of_handle[nodes.items[0]->number] & types);
    size_t limit = found->count + MAX_NODES_OF_HANDLE;
    for (size_t i = 0; i < nodes.count && found->count < limit; i++) {
        const dhm_node *node = nodes.items[i];
        if (is_folded ? !node->op.is_quantization : source->of_node[node->number] & types)
            DHI_TRY(dhi_allocated(dhi_vec_push(found, node), error));
    }
    return DHM_OK;
}

dhm_status dhi_xnn_pick_nodes(const dhi_xnn_source *source, dhi_xnn_types types, dhi_arena *arena,
                              dhm_attribution *what, dhm_error *error) {
    /* Quantize nodes have no module: that is on the op whose handle they share. */
    if (types == DHI_XNN(CONVERT))
        return DHM_OK;
    node_vec found = {0};
    dhm_status status = DHM_OK;
    for (size_t i = 0; status == DHM_OK && i < what->handle_count; i++)
        status = pick_of_handle(source, types, what->handles[i], &found, error);
    dhi_sort_nodes(found.items, found.count);
    if (status == DHM_OK && found.count) {
        what->nodes = dhi_arena_copy(arena, found.items, found.count, sizeof *found.items);
        what->node_count = what->nodes ? found.count : 0;
        status = dhi_allocated(what->nodes, error);
    }
    free((void *)found.items);
    return status;
}

bool dhi_xnn_handle_allows(const dhi_xnn_source *source, dhm_handle handle, dhi_xnn_type type) {
    dhi_nodes nodes = dhi_index_with_handle(source->index, handle);
    /* An inserted move may have a neighbour's handle, and a newer exporter may lower more ops. */
    return !nodes.count || (DHI_XNN_SET(type) & DHI_XNN_MOVES) ||
           (source->of_handle[nodes.items[0]->number] & DHI_XNN(UNKNOWN)) ||
           dhi_xnn_handle_fits(source, handle, type);
}

static bool step_fits(dhi_xnn_source *source, const dhm_instruction *call, const dhm_step *step) {
    dhm_handle handle = step->handles[0];
    dhi_xnn_type type = dhi_xnn_type_named(step->type);
    dhi_nodes nodes = dhi_index_with_handle(source->index, handle);
    bool is_in_call = dhi_handles_contain(call->handles, call->handle_count, handle);
    if (nodes.count && is_in_call && dhi_xnn_handle_allows(source, handle, type))
        return true;
    (void)snprintf(
        source->why, sizeof source->why,
        "instruction %lu has a %s step with handle %lu, which in the source graph is %.200s%s",
        (unsigned long)call->index, dhi_xnn_type_name(type), (unsigned long)handle,
        nodes.count && nodes.items[0]->info.op ? nodes.items[0]->info.op : "no op",
        nodes.count && !is_in_call ? ", outside that partition" : "");
    return false;
}

/* What the method's instructions account for. */
typedef struct coverage {
    dhi_handle_vec handles;
    dhi_xnn_types lost; /* the types of steps without a handle, which could be any op of theirs */
} coverage;

static dhm_status cover_call(coverage *covered, const dhm_instruction *call, dhm_error *error) {
    for (size_t i = 0; !call->step_count && i < call->handle_count; i++)
        DHI_TRY(dhi_allocated(dhi_vec_push(&covered->handles, call->handles[i]), error));
    for (size_t i = 0; i < call->step_count; i++) {
        const dhm_step *step = &call->steps[i];
        if (step->handle_count)
            DHI_TRY(dhi_allocated(dhi_vec_push(&covered->handles, step->handles[0]), error));
        else
            covered->lost |= DHI_XNN_SET(dhi_xnn_type_named(step->type));
    }
    return DHM_OK;
}

static bool needs_a_step(const dhi_xnn_source *source, const dhm_node *node, dhi_xnn_types lost) {
    /* A step of these types may stand for many ops, so one without a handle excuses them all. */
    const dhi_xnn_types gathering =
        DHI_XNN(UNKNOWN) | DHI_XNN(RESIZE) | DHI_XNN(ATTENTION) | DHI_XNN(FULLY_CONNECTED);
    dhi_xnn_types types = source->of_node[node->number];
    return types && !(types & (DHI_XNN_MOVES | lost)) && !(lost & gathering) &&
           !dhi_node_is_batch_norm(node) && !dhi_xnn_node_is_activation(node);
}

static bool ops_have_steps(dhi_xnn_source *source, const dhm_instruction *call,
                           const coverage *covered) {
    for (size_t i = 0; i < call->handle_count; i++) {
        dhi_nodes nodes = dhi_index_with_handle(source->index, call->handles[i]);
        if (!nodes.count || !needs_a_step(source, nodes.items[0], covered->lost) ||
            dhi_handles_contain(covered->handles.items, covered->handles.count, call->handles[i]))
            continue;
        (void)snprintf(source->why, sizeof source->why,
                       "instruction %lu has no step for %.200s, handle %lu of its source ops",
                       (unsigned long)call->index, nodes.items[0]->info.op,
                       (unsigned long)call->handles[i]);
        return false;
    }
    return true;
}

static bool call_fits(dhi_xnn_source *source, const dhm_instruction *call,
                      const coverage *covered) {
    if (!call->step_count || !call->handle_count || !dhi_same(call->backend, DHI_XNN_BACKEND))
        return true;
    for (size_t i = 0; i < call->step_count; i++)
        if (call->steps[i].handle_count && !step_fits(source, call, &call->steps[i]))
            return false;
    return ops_have_steps(source, call, covered);
}

static dhm_status check_calls(dhi_xnn_source *source, dhm_error *error) {
    dhi_instruction *const *calls = source->index->method->instructions.items;
    size_t count = source->index->method->instructions.count;
    coverage covered = {0};
    dhm_status status = DHM_OK;
    for (size_t i = 0; status == DHM_OK && i < count; i++)
        status = cover_call(&covered, &calls[i]->call, error);
    covered.handles.count = dhi_handles_normalise(covered.handles.items, covered.handles.count);
    for (size_t i = 0; status == DHM_OK && !source->is_foreign && i < count; i++)
        source->is_foreign =
            calls[i]->basis == DHI_BASIS_STATED && !call_fits(source, &calls[i]->call, &covered);
    free(covered.handles.items);
    return status;
}

dhm_status dhi_xnn_source_build(dhi_xnn_source *source, const dhi_index *index, dhm_error *error) {
    size_t count = index->method->nodes.count;
    *source = (dhi_xnn_source){.index = index,
                               .of_node = dhi_calloc(count, sizeof(dhi_xnn_types)),
                               .of_handle = dhi_calloc(count, sizeof(dhi_xnn_types))};
    DHI_TRY(dhi_allocated(source->of_node && source->of_handle, error));
    classify_nodes(source);
    return index->by_handle.count ? check_calls(source, error) : DHM_OK;
}

void dhi_xnn_source_free(dhi_xnn_source *source) {
    free(source->of_node);
    free(source->of_handle);
}
