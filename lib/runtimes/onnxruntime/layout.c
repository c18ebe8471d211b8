#include "runtimes/onnxruntime/layout.h"

#include "codec/protobuf.h"
#include "correlate/profile.h"
#include "import/importer.h"
#include "map/op_names.h"

extern const dhi_importer dhi_onnx_importer;

/* Field numbers of onnx.proto. */
enum { MODEL_GRAPH = 7, GRAPH_NODE = 1, GRAPH_INITIALIZER = 5, GRAPH_OUTPUT = 12 };
enum { GRAPH_VALUE = 13, GRAPH_SPARSE = 15, GRAPH_METADATA = 16 };
enum { NODE_INPUT = 1, NODE_OUTPUT, NODE_ATTRIBUTE = 5, NODE_DOC, NODE_METADATA = 9 };
enum { ATTRIBUTE_TENSOR = 5, ATTRIBUTE_GRAPH, ATTRIBUTE_GRAPHS = 11 };
enum { TENSOR_NAME = 8, SPARSE_VALUES = 1, SPARSE_INDICES, VALUE_NAME = 1 };

/* How many ops that only prepare a weight may stand before the one that it is for. */
enum { REACH = 4 };

/* The weights of one graph. A subgraph may read those of the graphs around it. */
typedef struct scope {
    const struct scope *outer;
    dhi_table pieces; /* name -> its piece, or NULL */
} scope;

typedef struct labeller {
    dhi_layout *layout;
    dhi_cursor cursor;
    dhi_onnx_weights weights;
    dhi_index index;
} labeller;

static dhi_piece *define(labeller *self, scope *names, dhi_str name, dhi_str tensor) {
    dhi_piece *piece = dhi_onnx_add_weight(&self->weights, tensor, name);
    dhi_slot *slot = dhi_table_put(&names->pieces, name.size ? name.data : "", name.size, NULL);
    if (dhi_cursor_allocated(&self->cursor, slot != NULL) && slot)
        slot->pointer = piece;
    return piece;
}

static dhi_piece *look_up(const scope *names, dhi_str name) {
    for (; names && name.size; names = names->outer) {
        const dhi_slot *slot = dhi_table_find(&names->pieces, name.data, name.size);
        if (slot)
            return slot->pointer;
    }
    return NULL;
}

static void add_metadata(labeller *self, dhi_str bytes) {
    if (bytes.size)
        dhi_layout_add(self->layout, &self->cursor,
                       (dhi_piece){.at = dhi_cursor_place(&self->cursor, bytes),
                                   .size = bytes.size,
                                   .tier = DHI_TIER_LEAF,
                                   .kind = DHI_BYTES_METADATA});
}

/* Whether this input of the op holds scales or zero points. */
static bool is_scales(const char *op, size_t input) {
    static const struct {
        const char *op;
        unsigned inputs; /* a bit for each */
    } quantized[] = {
        {"QuantizeLinear", 0x06},      {"DequantizeLinear", 0x06}, {"MatMulInteger", 0x0c},
        {"ConvInteger", 0x0c},         {"MatMulNBits", 0x0c},      {"GatherBlockQuantized", 0x0c},
        {"QLinearConv", 0xf6},         {"QLinearMatMul", 0xf6},    {"QLinearAdd", 0xf6},
        {"QLinearMul", 0xf6},          {"QGemm", 0x1b6},           {"DynamicQuantizeMatMul", 0x0c},
        {"MatMulIntegerToFloat", 0x3c}};
    for (size_t i = 0; input < 16 && i < DHI_COUNT(quantized); i++)
        if (dhi_same(op, quantized[i].op))
            return quantized[i].inputs >> input & 1;
    return false;
}

/* A weight's dequantizer is the quantizer's doing, so the weight is for the op after it. */
static dhi_origin origin_of(const labeller *self, const dhm_node *node) {
    for (int i = 0; i < REACH && (node->op.is_quantization || dhi_same(node->info.op, "Identity"));
         i++) {
        dhi_nodes readers = self->index.consumers[node->number];
        if (!readers.count)
            break;
        node = readers.items[0];
    }
    const dhm_node *chief =
        dhi_principal_node(dhi_index_with_handle(&self->index, node->info.handle));
    node = chief ? chief : node;
    return (dhi_origin){.method = node->graph->method->name,
                        .instruction = -1,
                        .node = node,
                        .module = node->info.module};
}

static void add_reader(labeller *self, dhi_piece *piece, const dhm_node *node, size_t input) {
    if (!piece)
        return;
    dhi_origin origin = origin_of(self, node);
    /* The quantizer multiplies an integer product by its scales in a node of its own. */
    bool rescales = dhi_same(node->info.op, "Mul") && origin.node->info.source_op &&
                    dhi_str_ends(dhi_str_of(piece->name), "_scale");
    if (!piece->readers && (rescales || is_scales(node->info.op, input)))
        piece->kind = DHI_BYTES_SCALES;
    dhi_layout_add_reader(self->layout, &self->cursor, piece, &origin);
}

static size_t label_graph(labeller *self, dhi_str message, const dhm_graph *graph, size_t first,
                          const scope *outer);

/* A Constant's tensor is a weight under its result's name, and any other is its own node's. */
static void label_attributes(labeller *self, dhi_str message, const dhm_node *node, scope *names) {
    dhi_cursor *cursor = &self->cursor;
    dhi_str result = dhi_proto_bytes(cursor, message, NODE_OUTPUT);
    size_t subgraphs = 0;
    for (dhi_str attribute; dhi_proto_find(cursor, &message, NODE_ATTRIBUTE, &attribute);)
        for (dhi_proto_field field; dhi_proto_next(cursor, &attribute, &field);) {
            if (field.number == ATTRIBUTE_GRAPH || field.number == ATTRIBUTE_GRAPHS)
                label_graph(self, field.bytes, dhm_node_subgraph(node, subgraphs++), 0, names);
            else if (field.number == ATTRIBUTE_TENSOR && dhi_same(node->info.op, "Constant"))
                define(self, names, result, field.bytes);
            else if (field.number == ATTRIBUTE_TENSOR)
                add_reader(self, dhi_onnx_add_weight(&self->weights, field.bytes, result), node, 0);
        }
}

static void label_node(labeller *self, dhi_str message, const dhm_node *node, scope *names) {
    size_t inputs = 0;
    dhi_proto_field field;
    for (dhi_str rest = message; dhi_proto_next(&self->cursor, &rest, &field);) {
        if (field.number == NODE_INPUT)
            add_reader(self, look_up(names, field.bytes), node, inputs++);
        else if (field.number == NODE_DOC || field.number == NODE_METADATA)
            add_metadata(self, field.bytes);
    }
    label_attributes(self, message, node, names);
}

/* The indices of a sparse weight go with its values, once those have a reader. */
static void label_sparse(labeller *self, dhi_str sparse, scope *names, bool are_read) {
    dhi_str values = dhi_proto_bytes(&self->cursor, sparse, SPARSE_VALUES);
    dhi_str name = dhi_proto_bytes(&self->cursor, values, TENSOR_NAME);
    if (!are_read) {
        define(self, names, name, values);
        return;
    }
    const dhi_piece *piece = look_up(names, name);
    dhi_piece *indices = dhi_onnx_add_weight(
        &self->weights, dhi_proto_bytes(&self->cursor, sparse, SPARSE_INDICES), name);
    if (piece && piece->readers)
        dhi_layout_add_reader(self->layout, &self->cursor, indices, &piece->readers->origin);
}

/* The message's nodes are the graph's from `first` on. Returns the position after them. */
static size_t label_graph(labeller *self, dhi_str message, const dhm_graph *graph, size_t first,
                          const scope *outer) {
    static const dhi_origin returned = {.instruction = -1, .op = "(output)"};
    dhi_cursor *cursor = &self->cursor;
    scope names = {outer};
    dhi_proto_field field;
    for (dhi_str rest = message; dhi_proto_next(cursor, &rest, &field);) {
        if (field.number == GRAPH_INITIALIZER)
            define(self, &names, dhi_proto_bytes(cursor, field.bytes, TENSOR_NAME), field.bytes);
        else if (field.number == GRAPH_SPARSE)
            label_sparse(self, field.bytes, &names, false);
        else if (field.number == GRAPH_VALUE || field.number == GRAPH_METADATA)
            add_metadata(self, field.bytes);
    }
    for (dhi_str rest = message, node;
         dhi_proto_find(cursor, &rest, GRAPH_NODE, &node) && dhm_graph_node(graph, first);)
        label_node(self, node, dhm_graph_node(graph, first++), &names);
    for (dhi_str rest = message; dhi_proto_next(cursor, &rest, &field);) {
        if (field.number == GRAPH_OUTPUT)
            dhi_layout_add_reader(self->layout, cursor,
                                  look_up(&names, dhi_proto_bytes(cursor, field.bytes, VALUE_NAME)),
                                  &returned);
        else if (field.number == GRAPH_SPARSE)
            label_sparse(self, field.bytes, &names, true);
    }
    dhi_table_free(&names.pieces);
    return first;
}

static void label_model(labeller *self, dhi_str model, const dhm_method *method) {
    size_t labelled = 0;
    dhi_layout_count_file(self->layout, &self->cursor, 0, DHI_BYTES_INSTRUCTIONS);
    for (dhi_str graph; dhi_proto_find(&self->cursor, &model, MODEL_GRAPH, &graph);)
        labelled = label_graph(self, graph, &method->graph, labelled, NULL);
    dhi_onnx_check_files(&self->weights);
}

dhm_status dhi_onnx_read_layout(dhi_layout *layout, dhm_error *error) {
    const dhi_input model = layout->files.items[0].input; /* the list moves as it grows */
    layout->own_map = dhm_map_new();
    DHI_TRY(dhi_allocated(layout->own_map, error));
    DHI_TRY(
        dhi_error_in(error, dhi_onnx_importer.read(&model, layout->own_map, error), model.name));
    const dhm_method *method = dhm_map_method(layout->own_map, 0);
    labeller self = {.layout = layout, .cursor = dhi_cursor_binary(&model, error)};
    self.weights = (dhi_onnx_weights){.layout = layout, .cursor = &self.cursor};
    if (dhi_cursor_check(&self.cursor, dhi_index_build(&self.index, method, error)))
        label_model(&self, dhi_input_text(&model), method);
    dhi_index_free(&self.index);
    dhi_table_free(&self.weights.by_location);
    return self.cursor.status;
}
