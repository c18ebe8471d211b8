/* The descriptions of a graph's values. */
#include "map/model.h"

static dhm_status check_info(const dhm_value_info *info, dhm_error *error) {
    if (!info->name)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "a value needs a name");
    if (info->rank < DHM_UNKNOWN_SIZE || (uint64_t)info->rank + 1 > SIZE_MAX / sizeof(int64_t) ||
        (info->rank > 0 && !info->sizes) || (!info->rank && info->sizes))
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "value %s: the rank does not fit the sizes",
                        info->name);
    for (int64_t i = 0; i < info->rank; i++)
        if (info->sizes[i] < DHM_UNKNOWN_SIZE || info->sizes[i] >= INT64_C(1) << 53)
            return dhi_fail(error, DHM_ERROR_ARGUMENT,
                            "value %s: a size is below -1, or beyond the 53 bits that JSON holds",
                            info->name);
    return DHM_OK;
}

bool dhi_is_symbol(const char *text) {
    return text && text[strspn(text, "0123456789.+- ")] && !dhi_same(text, "None");
}

static bool keep_symbols(dhi_arena *arena, const dhm_value_info *info, dhm_value *value) {
    const char **symbols = dhi_arena_alloc(arena, value->shape.rank, sizeof *symbols);
    for (size_t i = 0; symbols && i < value->shape.rank; i++)
        if (info->sizes[i] < 0 && dhi_is_symbol(info->symbols[i]) &&
            !dhi_arena_keep(arena, info->symbols[i], &symbols[i]))
            return false;
    value->symbols = symbols;
    return symbols != NULL;
}

static dhm_value *keep_value(dhi_arena *arena, const dhm_value_info *info) {
    dhm_value value = {.has_shape = info->rank >= 0};
    value.shape.rank = value.has_shape ? (size_t)info->rank : 0;
    value.shape.sizes = dhi_arena_copy(arena, info->sizes, value.shape.rank, sizeof(int64_t));
    bool is_whole = value.shape.sizes && dhi_arena_keep(arena, info->name, &value.name) &&
                    dhi_arena_keep(arena, info->dtype, &value.dtype) &&
                    (!info->symbols || keep_symbols(arena, info, &value));
    return is_whole ? dhi_arena_copy(arena, &value, 1, sizeof value) : NULL;
}

dhm_status dhm_graph_describe_value(dhm_graph *graph, const dhm_value_info *info,
                                    dhm_error *error) {
    if (!graph)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the graph is NULL");
    dhm_value_info given;
    DHI_TRY(dhi_copy_options(&given, sizeof given, info, error));
    DHI_TRY(check_info(&given, error));
    dhm_value *value = keep_value(&graph->method->map->arena, &given);
    DHI_TRY(dhi_allocated(value && dhi_vec_reserve(&graph->values, 1), error));
    bool added;
    dhi_slot *slot =
        dhi_table_put(&graph->values_by_name, value->name, strlen(value->name), &added);
    DHI_TRY(dhi_allocated(slot, error));
    if (!added)
        return dhi_fail(error, DHM_ERROR_DUPLICATE, "value %s is described twice", value->name);
    slot->pointer = value;
    graph->values.items[graph->values.count++] = value;
    return DHM_OK;
}

dhm_status dhi_graph_copy_values(dhm_graph *into, const dhm_graph *from, dhm_error *error) {
    for (size_t i = 0; i < from->values.count; i++) {
        const dhm_value *value = from->values.items[i];
        DHI_TRY(dhm_graph_describe_value(
            into,
            DHM_VALUE(.name = value->name, .dtype = value->dtype, .rank = dhm_value_rank(value),
                      .sizes = value->shape.rank ? value->shape.sizes : NULL,
                      .symbols = value->symbols),
            error));
    }
    return DHM_OK;
}

bool dhi_values_are_alike(const dhm_value *a, const dhm_value *b) {
    if (!a || !b || !a->has_shape || dhm_value_rank(a) != dhm_value_rank(b))
        return false;
    for (size_t i = 0; i < a->shape.rank; i++)
        if (a->shape.sizes[i] != b->shape.sizes[i] ||
            !dhi_same(dhm_value_symbol(a, i), dhm_value_symbol(b, i)))
            return false;
    return dhi_same(a->dtype, b->dtype);
}

const dhm_value *dhm_graph_find_value(const dhm_graph *graph, const char *name) {
    const dhi_slot *slot =
        graph && name ? dhi_table_find(&graph->values_by_name, name, strlen(name)) : NULL;
    return slot ? slot->pointer : NULL;
}

const dhm_value *dhm_node_input(const dhm_node *node, size_t position) {
    if (!node || position >= node->info.input_count)
        return NULL;
    return dhm_graph_find_value(node->graph, node->info.inputs[position]);
}

const dhm_value *dhm_node_output(const dhm_node *node, size_t position) {
    if (node && position < node->info.output_count)
        return dhm_graph_find_value(node->graph, node->info.outputs[position]);
    return node && !position ? dhm_graph_find_value(node->graph, node->info.name) : NULL;
}

const char *dhm_value_name(const dhm_value *value) {
    return value ? value->name : NULL;
}

const char *dhm_value_dtype(const dhm_value *value) {
    return value ? value->dtype : NULL;
}

int64_t dhm_value_rank(const dhm_value *value) {
    return value && value->has_shape ? (int64_t)value->shape.rank : DHM_UNKNOWN_SIZE;
}

int64_t dhm_value_size(const dhm_value *value, size_t axis) {
    return value && axis < value->shape.rank ? value->shape.sizes[axis] : DHM_UNKNOWN_SIZE;
}

const char *dhm_value_symbol(const dhm_value *value, size_t axis) {
    return value && value->symbols && axis < value->shape.rank ? value->symbols[axis] : NULL;
}
