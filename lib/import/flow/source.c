#include "import/flow/source.h"

dhi_move dhi_move_of(dhi_str stem, size_t operand_count) {
    static const struct {
        const char *stem;
        dhi_move move;
    } moves[] = {
        {"view", DHI_MOVE_VIEW},        {"unsafe_view", DHI_MOVE_VIEW}, {"reshape", DHI_MOVE_VIEW},
        {"squeeze", DHI_MOVE_VIEW},     {"unsqueeze", DHI_MOVE_VIEW},   {"expand", DHI_MOVE_EXPAND},
        {"clone", DHI_MOVE_CLONE},      {"alias", DHI_MOVE_CLONE},      {"detach", DHI_MOVE_CLONE},
        {"lift_fresh", DHI_MOVE_CLONE}, {"prepack", DHI_MOVE_CLONE},    {"h2d", DHI_MOVE_CLONE},
        {"d2h", DHI_MOVE_CLONE},        {"copy", DHI_MOVE_COPY},        {"to", DHI_MOVE_CAST},
    };
    for (size_t i = 0; i < DHI_COUNT(moves); i++)
        if (dhi_str_is(stem, moves[i].stem))
            return moves[i].move;
    if (dhi_str_is(stem, "cat") && operand_count == 1)
        return DHI_MOVE_CLONE;
    if (dhi_str_starts(stem, "requantize"))
        return DHI_MOVE_QUANTIZE;
    if (!dhi_is_quantization(stem))
        return DHI_NO_MOVE;
    return dhi_str_starts(stem, "quantize")     ? DHI_MOVE_QUANTIZE
           : dhi_str_starts(stem, "dequantize") ? DHI_MOVE_DEQUANTIZE
                                                : DHI_MOVE_SCALES;
}

uint32_t dhi_moved_value(const dhi_source_node *node) {
    if (!node || !node->move || !node->operand_count)
        return DHI_FLOW_NONE;
    return node->operands[node->move == DHI_MOVE_COPY ? node->operand_count - 1 : 0];
}

uint32_t dhi_source_find(const dhi_source *source, const char *name) {
    const dhi_slot *slot = name ? dhi_table_find(&source->by_name, name, strlen(name)) : NULL;
    return slot ? (uint32_t)slot->number : DHI_FLOW_NONE;
}

static dhm_status name_value(dhi_source *source, const char *name, uint32_t value,
                             dhm_error *error) {
    dhi_slot *slot = dhi_table_put(&source->by_name, name, strlen(name), NULL);
    if (slot)
        slot->number = value;
    return dhi_allocated(slot, error);
}

const dhi_shape *dhi_shape_named(const dhm_method *method, const char *name) {
    const dhm_value *value = dhm_graph_find_value(&method->graph, name);
    return value && value->has_shape ? &value->shape : NULL;
}

/* Gives the value itself as its root unless it has one. */
static dhm_status add_value(dhi_source *source, const dhm_method *method, const char *name,
                            dhi_source_value value, dhm_error *error) {
    uint32_t number = (uint32_t)source->values.count;
    value.described = dhm_graph_find_value(&method->graph, name);
    value.shape = dhi_shape_named(method, name);
    value.root = value.root == DHI_FLOW_NONE ? number : value.root;
    DHI_TRY(dhi_allocated(number != DHI_FLOW_NONE && dhi_vec_push(&source->values, value), error));
    return name_value(source, name, number, error);
}

bool dhi_has_weights_prefix(const char *name) {
    static const char *const prefixes[] = {"p_", "b_", "c_", "_lifted", "_prop"};
    bool has_prefix = false;
    for (size_t i = 0; i < DHI_COUNT(prefixes); i++)
        has_prefix |= dhi_str_starts(dhi_str_of(name), prefixes[i]);
    return has_prefix;
}

/* The arguments are added first. Of the other names that no node makes, those with a shape are
 * weights. A sidecar does not list the arguments, and there the exporter's prefixes tell. */
static bool is_weight(const dhm_method *method, const char *name) {
    return dhi_has_weights_prefix(name) ||
           (method->signature.arguments.count && dhi_shape_named(method, name));
}

static dhm_status note_reader(dhi_source *source, const dhi_source_node *node, uint32_t operand,
                              dhm_error *error) {
    source->values.items[operand].uses++;
    dhi_source_value *root = &source->values.items[source->values.items[operand].root];
    if (node->move || !node->result_count || (root->readers && root->readers->node == node))
        return DHM_OK;
    dhi_source_reader link = {node, root->readers};
    root->readers = dhi_arena_copy(&source->arena, &link, 1, sizeof link);
    return dhi_allocated(root->readers, error);
}

static dhm_status link_operands(dhi_source *source, const dhm_method *method, dhi_source_node *node,
                                dhm_error *error) {
    const dhm_node_info *info = &node->node->info;
    uint32_t *operands = dhi_arena_alloc(&source->arena, info->input_count, sizeof *operands);
    node->operands = operands;
    for (size_t i = 0; operands && i < info->input_count; i++) {
        const char *name = info->inputs[i];
        dhi_source_value input = {.root = DHI_FLOW_NONE, .is_optional = is_weight(method, name)};
        if (!dhi_table_find(&source->by_name, name, strlen(name)))
            DHI_TRY(add_value(source, method, name, input, error));
        uint32_t operand = dhi_source_find(source, name);
        if (operand == DHI_FLOW_NONE)
            continue;
        operands[node->operand_count++] = operand;
        DHI_TRY(note_reader(source, node, operand, error));
    }
    return dhi_allocated(operands, error);
}

static dhi_source_value result_of(const dhi_source *source, const dhi_source_node *node) {
    const dhi_source_value *values = source->values.items;
    uint32_t moved = dhi_moved_value(node);
    bool reads_only_weights = true;
    for (size_t i = 0; i < node->operand_count; i++)
        reads_only_weights &= values[values[node->operands[i]].root].is_optional;
    /* In a program, the readers of a mutated buffer read the buffer itself. */
    return (dhi_source_value){.producer = node,
                              .root = moved == DHI_FLOW_NONE ? moved : values[moved].root,
                              .is_optional = reads_only_weights || node->node->mutates};
}

static dhm_status add_node(dhi_source *source, const dhm_method *method, const dhm_node *from,
                           dhm_error *error) {
    dhi_source_node *node = &source->nodes[from->number];
    const char *const *names = from->info.output_count ? from->info.outputs : &from->info.name;
    size_t count = from->info.output_count ? from->info.output_count : 1;
    *node = (dhi_source_node){.node = from, .stem = from->op.stem};
    bool gives_size = dhi_node_is_bookkeeping(from) || dhi_str_is(node->stem, "local_scalar_dense");
    node->move = dhi_move_of(node->stem, from->info.input_count);
    node->result_count = gives_size ? 0 : count;
    DHI_TRY(link_operands(source, method, node, error));
    node->first_result = (uint32_t)source->values.count;
    dhi_source_value result = result_of(source, node);
    for (size_t i = 0; i < count; i++)
        DHI_TRY(gives_size ? name_value(source, names[i], DHI_FLOW_NONE, error)
                           : add_value(source, method, names[i], result, error));
    return DHM_OK;
}

static dhm_status add_argument(dhi_source *source, const dhm_method *method, const char *name,
                               dhm_error *error) {
    if (!dhi_shape_named(method, name))
        return name_value(source, name, DHI_FLOW_NONE, error);
    return add_value(source, method, name, (dhi_source_value){.root = DHI_FLOW_NONE}, error);
}

dhm_status dhi_source_build(dhi_source *source, const dhm_method *method, dhm_error *error) {
    *source = (dhi_source){0};
    source->nodes = dhi_arena_alloc(&source->arena, method->nodes.count, sizeof *source->nodes);
    DHI_TRY(dhi_allocated(source->nodes, error));
    for (size_t i = 0; i < method->signature.arguments.count; i++)
        if (method->signature.arguments.items[i])
            DHI_TRY(add_argument(source, method, method->signature.arguments.items[i], error));
    for (size_t i = 0; i < method->graph.nodes.count; i++)
        DHI_TRY(add_node(source, method, method->graph.nodes.items[i], error));
    return DHM_OK;
}

void dhi_source_free(dhi_source *source) {
    free(source->values.items);
    dhi_table_free(&source->by_name);
    dhi_arena_free(&source->arena);
}

bool dhi_count_fits(const dhi_shape *written, const dhi_shape *compiled) {
    if (!written)
        return true;
    bool is_symbolic = false;
    for (size_t i = 0; i < written->rank; i++)
        is_symbolic |= written->sizes[i] < 0;
    uint64_t known = dhi_shape_count(written);
    uint64_t actual = dhi_shape_count(compiled);
    return is_symbolic && known ? actual % known == 0 : actual == known;
}

bool dhi_sizes_fit(const dhi_shape *written, const dhi_shape *compiled) {
    if (!written || written->rank != compiled->rank)
        return false;
    for (size_t i = 0; i < written->rank; i++)
        if (written->sizes[i] >= 0 && written->sizes[i] != compiled->sizes[i])
            return false;
    return true;
}
