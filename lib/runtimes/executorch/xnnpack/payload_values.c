#include "runtimes/executorch/xnnpack/payload_values.h"

#include "base/vec.h"

enum { GRAPH_VALUES = 2 };
enum { VALUE_KIND, VALUE_BODY };
enum { KIND_QUANTIZED = 2 };
enum { QUANTIZED_TENSOR, QUANTIZED_SCHEME, QUANTIZED_PARAMETERS };
enum { SCHEME_PER_TENSOR = 2, PER_TENSOR_ZERO_POINT = 1 };
enum {
    TENSOR_DATATYPE = 0,
    TENSOR_DIMS = 2,
    TENSOR_CONSTANT = 3,
    TENSOR_EXTERNAL_ID = 4,
    TENSOR_FLAGS = 5,
    TENSOR_ID = 6,
    TENSOR_DYNAMIC_DATATYPE = 7
};
enum { FLAG_EXTERNAL_INPUT = 1, FLAG_EXTERNAL_OUTPUT = 2 };
enum { FP32 = 1, FP16 = 2, QINT8 = 3, QUINT8 = 4, QDINT8 = 9, QPINT8 = 11, PFP32 = 13, BF16 = 14 };

static dhi_xnn_data data_of(uint64_t datatype) {
    switch (datatype) {
    case FP32:
    case PFP32:
        return DHI_XNN_F32;
    case FP16:
        return DHI_XNN_F16;
    case BF16:
        return DHI_XNN_BF16;
    case QINT8:
    case QUINT8:
        return DHI_XNN_Q8;
    case QDINT8:
    case QPINT8:
        return DHI_XNN_QD8;
    default:
        return DHI_XNN_OTHER_DATA;
    }
}

static dhi_xnn_value read_value(dhi_flat *flat, dhi_flat_table value) {
    bool is_quantized = dhi_flat_number(flat, value, VALUE_KIND, 1, 0) == KIND_QUANTIZED;
    dhi_flat_table body = dhi_flat_child(flat, value, VALUE_BODY);
    dhi_flat_table tensor = is_quantized ? dhi_flat_child(flat, body, QUANTIZED_TENSOR) : body;
    uint64_t datatype = dhi_flat_number(flat, tensor, TENSOR_DATATYPE, 2, 0);
    uint64_t flags = dhi_flat_number(flat, tensor, TENSOR_FLAGS, 4, 0);
    dhi_flat_table quantized = is_quantized ? body : (dhi_flat_table){0};
    uint64_t scheme = dhi_flat_number(flat, quantized, QUANTIZED_SCHEME, 1, 0);
    dhi_flat_table parameters = dhi_flat_child(flat, quantized, QUANTIZED_PARAMETERS);
    return (dhi_xnn_value){
        .id = (uint32_t)dhi_flat_number(flat, tensor, TENSOR_ID, 4, 0),
        .data = data_of(datatype),
        .shape = dhi_flat_items(flat, tensor, TENSOR_DIMS, 4),
        .datatype = (uint32_t)datatype,
        .constant = (uint32_t)dhi_flat_number(flat, tensor, TENSOR_CONSTANT, 4, 0),
        .scheme = (uint32_t)scheme,
        .parameters = parameters,
        .argument = (uint32_t)dhi_flat_number(flat, tensor, TENSOR_EXTERNAL_ID, 4, 0),
        .is_input = (flags & FLAG_EXTERNAL_INPUT) != 0,
        .is_output = (flags & FLAG_EXTERNAL_OUTPUT) != 0,
        .is_symmetric = datatype == QINT8 && scheme == SCHEME_PER_TENSOR &&
                        dhi_flat_i32(flat, parameters, PER_TENSOR_ZERO_POINT, 0) == 0,
        .is_quantized_on_entry =
            dhi_flat_number(flat, tensor, TENSOR_DYNAMIC_DATATYPE, 2, 0) == QINT8,
    };
}

static int by_id(const void *a, const void *b) {
    return DHI_ORDER(((const dhi_xnn_value *)a)->id, ((const dhi_xnn_value *)b)->id);
}

dhi_xnn_values dhi_xnn_read_values(dhi_flat *flat, dhi_flat_table graph) {
    dhi_flat_vector tables = dhi_flat_items(flat, graph, GRAPH_VALUES, 4);
    dhi_xnn_values values = {dhi_calloc(tables.count, sizeof(dhi_xnn_value)), 0};
    if (!values.items) {
        dhi_cursor_allocated(&flat->cursor, false);
        return values;
    }
    for (; values.count < tables.count && flat->cursor.status == DHM_OK; values.count++)
        values.items[values.count] =
            read_value(flat, dhi_flat_table_at(flat, tables, values.count));
    dhi_sort(values.items, values.count, sizeof *values.items, by_id);
    return values;
}

dhi_xnn_value *dhi_xnn_find_value(const dhi_xnn_values *values, uint32_t id) {
    dhi_xnn_value key = {.id = id};
    return values->count ? bsearch(&key, values->items, values->count, sizeof key, by_id) : NULL;
}

/* XNNPACK refuses more, so no longer shape needs comparing. */
enum { MAX_RANK = 6 };

bool dhi_xnn_is_scalar(dhi_flat *flat, const dhi_xnn_value *value) {
    bool is_scalar = value->shape.count <= MAX_RANK;
    for (size_t i = 0; is_scalar && i < value->shape.count; i++)
        is_scalar = dhi_flat_number_at(flat, value->shape, i, 4) == 1;
    return is_scalar;
}

bool dhi_xnn_same_shape(dhi_flat *flat, const dhi_xnn_value *a, const dhi_xnn_value *b) {
    bool same = a->shape.count == b->shape.count && a->shape.count <= MAX_RANK;
    for (size_t i = 0; same && i < a->shape.count; i++)
        same = dhi_flat_number_at(flat, a->shape, i, 4) == dhi_flat_number_at(flat, b->shape, i, 4);
    return same;
}
