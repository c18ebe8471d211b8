#include "runtimes/executorch/pte_tensor.h"

#include <inttypes.h>

enum { EXTRA_MUTABLE_LIST, EXTRA_NAME, EXTRA_LOCATION };

/* No file or arena is this large, and sums of a few such sizes cannot wrap. */
#define MOST_BYTES ((uint64_t)1 << 56)

/* By ScalarType. */
static const struct {
    const char *name;
    unsigned width;
} types[] = {[0] = {"uint8", 1},
             [1] = {"int8", 1},
             [2] = {"int16", 2},
             [3] = {"int32", 4},
             [4] = {"int64", 8},
             [5] = {"float16", 2},
             [6] = {"float32", 4},
             [7] = {"float64", 8},
             [8] = {"complex32", 4},
             [9] = {"complex64", 8},
             [10] = {"complex128", 16},
             [11] = {"bool", 1},
             [12] = {"qint8", 1},
             [13] = {"quint8", 1},
             [14] = {"qint32", 4},
             [15] = {"bfloat16", 2},
             [16] = {"quint4x2", 1},
             [17] = {"quint2x4", 1},
             [22] = {"bits16", 2},
             [23] = {"float8_e5m2", 1},
             [24] = {"float8_e4m3fn", 1},
             [25] = {"float8_e5m2fnuz", 1},
             [26] = {"float8_e4m3fnuz", 1},
             [27] = {"uint16", 2},
             [28] = {"uint32", 4},
             [29] = {"uint64", 8}};

dhi_pte_tensor dhi_pte_read_type(dhi_flat *flat, dhi_flat_table table, unsigned sizes_field) {
    uint64_t type = dhi_flat_number(flat, table, TENSOR_TYPE, 1, 0);
    if (type >= DHI_COUNT(types) || !types[type].name) {
        dhi_cursor_fail(&flat->cursor, table.at, DHM_ERROR_VERSION,
                        "a tensor has the data type %" PRIu64 ", which dhmap %s does not know",
                        type, dhm_version());
        return (dhi_pte_tensor){0};
    }
    dhi_pte_tensor tensor = {.is_tensor = true,
                             .dtype = types[type].name,
                             .sizes = dhi_flat_items(flat, table, sizes_field, 4),
                             .bytes = types[type].width};
    for (size_t i = 0; i < tensor.sizes.count; i++) {
        uint64_t size = dhi_flat_number_at(flat, tensor.sizes, i, 4);
        if (size > INT32_MAX || (size && tensor.bytes > MOST_BYTES / size)) {
            dhi_cursor_fail(&flat->cursor, tensor.sizes.at, DHM_ERROR_MALFORMED,
                            "corrupt: a tensor's sizes are negative or too large for any memory");
            return (dhi_pte_tensor){0};
        }
        tensor.bytes *= size;
    }
    return tensor;
}

dhi_pte_place dhi_pte_read_place(dhi_flat *flat, dhi_flat_table allocation) {
    return (dhi_pte_place){dhi_flat_number(flat, allocation, ALLOCATION_ARENA, 4, 0),
                           dhi_flat_number(flat, allocation, ALLOCATION_HIGH, 4, 0) << 32 |
                               dhi_flat_number(flat, allocation, ALLOCATION_LOW, 4, 0)};
}

dhi_pte_tensor dhi_pte_tensor_at(dhi_pte *in, uint64_t position) {
    dhi_flat *flat = &in->flat;
    uint64_t type;
    dhi_flat_table table = dhi_pte_value(in, position, &type);
    if (type != VALUE_TENSOR)
        return (dhi_pte_tensor){0};
    dhi_pte_tensor tensor = dhi_pte_read_type(flat, table, TENSOR_SIZES);
    dhi_flat_table allocation = dhi_flat_child(flat, table, TENSOR_ALLOCATION);
    dhi_flat_table extra = dhi_flat_child(flat, table, TENSOR_EXTRA);
    tensor.is_bound = dhi_flat_number(flat, table, TENSOR_DYNAMISM, 1, 0) != 0;
    tensor.is_planned = allocation.at != 0;
    tensor.place = dhi_pte_read_place(flat, allocation);
    tensor.data = dhi_flat_number(flat, table, TENSOR_DATA, 4, 0);
    tensor.mutable_list = dhi_flat_number(flat, extra, EXTRA_MUTABLE_LIST, 8, 0);
    tensor.name = dhi_flat_string(flat, extra, EXTRA_NAME);
    tensor.is_external = dhi_flat_number(flat, extra, EXTRA_LOCATION, 1, 0) == 1;
    return flat->cursor.status == DHM_OK ? tensor : (dhi_pte_tensor){0};
}
