#include "runtimes/onnxruntime/values.h"

#include "codec/protobuf.h"

/* Field numbers of onnx.proto. */
enum { GRAPH_INITIALIZER = 5, GRAPH_INPUT = 11, GRAPH_OUTPUT, GRAPH_VALUE };
enum { WEIGHT_SIZE = 1, WEIGHT_DTYPE, WEIGHT_NAME = 8 };
enum { VALUE_NAME = 1, VALUE_TYPE, VALUE_METADATA = 4 };
enum { TYPE_TENSOR = 1 };
enum { TENSOR_DTYPE = 1, TENSOR_SHAPE };
enum { SHAPE_AXIS = 1 };
enum { AXIS_SIZE = 1, AXIS_SYMBOL };
enum { ENTRY_KEY = 1, ENTRY_VALUE };

enum { MOST_AXES = 32 };

/* By TensorProto.DataType. */
static const char *const dtypes[] = {NULL,
                                     "float32",
                                     "uint8",
                                     "int8",
                                     "uint16",
                                     "int16",
                                     "int32",
                                     "int64",
                                     "string",
                                     "bool",
                                     "float16",
                                     "float64",
                                     "uint32",
                                     "uint64",
                                     "complex64",
                                     "complex128",
                                     "bfloat16",
                                     "float8_e4m3fn",
                                     "float8_e4m3fnuz",
                                     "float8_e5m2",
                                     "float8_e5m2fnuz",
                                     "uint4",
                                     "int4",
                                     "float4_e2m1fn",
                                     "float8_e8m0fnu",
                                     "uint2",
                                     "int2"};

const char *dhi_onnx_dtype(uint64_t number) {
    return number < DHI_COUNT(dtypes) ? dtypes[number] : NULL;
}

typedef struct description {
    dhi_str name;
    uint64_t dtype;
    bool has_shape;
    size_t rank;
    int64_t sizes[MOST_AXES];
    dhi_str symbols[MOST_AXES];
    dhi_str folded_from;
} description;

dhi_str dhi_onnx_metadata(dhi_cursor *cursor, dhi_str message, uint32_t number, const char *key) {
    for (dhi_str entry; dhi_proto_find(cursor, &message, number, &entry);)
        if (dhi_str_is(dhi_proto_bytes(cursor, entry, ENTRY_KEY), key))
            return dhi_proto_bytes(cursor, entry, ENTRY_VALUE);
    return (dhi_str){0};
}

static uint64_t number_in(dhi_cursor *cursor, dhi_str message, uint32_t number, uint64_t absent) {
    for (dhi_proto_field field; dhi_proto_next(cursor, &message, &field);)
        if (field.number == number && field.type == DHI_PROTO_VARINT)
            return field.value;
    return absent;
}

static void add_axis(description *value, uint64_t size, dhi_str symbol) {
    value->has_shape &= value->rank < MOST_AXES;
    if (!value->has_shape)
        return;
    value->sizes[value->rank] = size > INT64_MAX ? DHM_UNKNOWN_SIZE : (int64_t)size;
    value->symbols[value->rank++] = symbol;
}

static void read_weight(dhi_cursor *cursor, dhi_str message, description *value) {
    value->has_shape = true;
    for (dhi_proto_field field; dhi_proto_next(cursor, &message, &field);) {
        if (field.number == WEIGHT_NAME)
            value->name = field.bytes;
        else if (field.number == WEIGHT_DTYPE)
            value->dtype = field.value;
        else if (field.number == WEIGHT_SIZE && field.type == DHI_PROTO_VARINT)
            add_axis(value, field.value, (dhi_str){0});
        else if (field.number == WEIGHT_SIZE)
            value->has_shape = false; /* packed, as ONNX's own library never writes them */
    }
}

static void read_typed(dhi_cursor *cursor, dhi_str message, description *value) {
    dhi_str type = dhi_proto_bytes(cursor, message, VALUE_TYPE);
    dhi_str tensor = dhi_proto_bytes(cursor, type, TYPE_TENSOR);
    dhi_str shape = dhi_proto_bytes(cursor, tensor, TENSOR_SHAPE);
    value->name = dhi_proto_bytes(cursor, message, VALUE_NAME);
    value->dtype = number_in(cursor, tensor, TENSOR_DTYPE, 0);
    value->has_shape = shape.data != NULL;
    for (dhi_str axis; dhi_proto_find(cursor, &shape, SHAPE_AXIS, &axis);)
        add_axis(value, number_in(cursor, axis, AXIS_SIZE, UINT64_MAX),
                 dhi_proto_bytes(cursor, axis, AXIS_SYMBOL));
    value->folded_from =
        dhi_onnx_metadata(cursor, message, VALUE_METADATA, "pkg.onnxscript.optimizer.folded_from");
}

/* The list is spelled as Python does: "['fc.weight']". */
static dhm_status note_parameter(dhi_table *parameters, const char *name, dhi_str list,
                                 dhm_error *error) {
    if (!dhi_str_strip_prefix(&list, "['") || !dhi_str_strip_suffix(&list, "']") ||
        dhi_str_find(list, "'") != DHI_NOWHERE)
        return DHM_OK;
    dhi_slot *slot = dhi_table_put(parameters, name, strlen(name), NULL);
    if (slot)
        slot->pointer = dhi_arena_text(&parameters->arena, list);
    return dhi_allocated(slot && slot->pointer, error);
}

/* The first description of a value stands. */
static dhm_status keep_value(const description *value, bool is_input, dhm_graph *graph,
                             dhi_table *parameters, dhi_arena *scratch, dhm_error *error) {
    const char *name = dhi_arena_text(scratch, value->name);
    DHI_TRY(dhi_allocated(name, error));
    DHI_TRY(note_parameter(parameters, name, value->folded_from, error));
    if (dhm_graph_find_value(graph, name))
        return DHM_OK;
    const char *symbols[MOST_AXES] = {0};
    for (size_t i = 0; i < value->rank; i++) {
        symbols[i] = value->symbols[i].size ? dhi_arena_text(scratch, value->symbols[i]) : NULL;
        DHI_TRY(dhi_allocated(symbols[i] || !value->symbols[i].size, error));
    }
    DHI_TRY(dhm_graph_describe_value(
        graph,
        DHM_VALUE(.name = name, .dtype = dhi_onnx_dtype(value->dtype),
                  .rank = value->has_shape ? (int64_t)value->rank : DHM_UNKNOWN_SIZE,
                  .sizes = value->rank ? value->sizes : NULL, .symbols = symbols),
        error));
    if (!is_input || graph->parent)
        return DHM_OK;
    const char *kept = dhm_graph_find_value(graph, name)->name;
    return dhi_allocated(dhi_vec_push(&graph->method->signature.arguments, kept), error);
}

void dhi_onnx_read_values(dhi_cursor *cursor, dhi_str message, dhm_graph *graph,
                          dhi_table *parameters) {
    /* Older models list their weights among the inputs too, so the weights come first. */
    static const uint32_t lists[] = {GRAPH_INITIALIZER, GRAPH_INPUT, GRAPH_OUTPUT, GRAPH_VALUE};
    dhi_arena scratch = {0};
    for (size_t i = 0; i < DHI_COUNT(lists); i++)
        for (dhi_str rest = message, bytes; dhi_proto_find(cursor, &rest, lists[i], &bytes);) {
            description value = {0};
            dhi_cursor lenient = *cursor;
            lenient.error = NULL;
            (lists[i] == GRAPH_INITIALIZER ? read_weight : read_typed)(&lenient, bytes, &value);
            if (lenient.status == DHM_OK && value.name.size)
                dhi_cursor_check(cursor, keep_value(&value, lists[i] == GRAPH_INPUT, graph,
                                                    parameters, &scratch, cursor->error));
        }
    dhi_arena_free(&scratch);
}
