#include "runtimes/executorch/xnnpack/payload_node.h"

enum { NODE_TYPE, NODE_BODY, NODE_HANDLE, NODE_RANGE };
enum { NO_HANDLE = 65535 };
#define NO_VALUE UINT32_MAX

/* Which fields of a node's body hold the ids of its operands and results. */
typedef struct layout {
    unsigned first_read, read_count, first_write, write_count;
} layout;

enum { FIFTH_CONCATENATED = 7 }; /* added to the schema after the result */

static layout layout_of(dhi_xnn_type type) {
    switch (type) {
    case DHI_XNN_ADD:
    case DHI_XNN_SUBTRACT:
    case DHI_XNN_MULTIPLY:
    case DHI_XNN_DIVIDE:
    case DHI_XNN_MINIMUM:
    case DHI_XNN_MAXIMUM:
    case DHI_XNN_PRELU:
    case DHI_XNN_BATCH_MATMUL:
        return (layout){0, 2, 2, 1};
    case DHI_XNN_FULLY_CONNECTED:
        return (layout){0, 3, 3, 1};
    case DHI_XNN_ATTENTION:
        return (layout){0, 5, 5, 1};
    case DHI_XNN_ELU:
    case DHI_XNN_LEAKY_RELU:
        return (layout){1, 1, 2, 1};
    case DHI_XNN_CONCATENATE2:
        return (layout){1, 2, 5, 1};
    case DHI_XNN_CONCATENATE3:
        return (layout){1, 3, 5, 1};
    case DHI_XNN_CONCATENATE4:
    case DHI_XNN_CONCATENATE5:
        return (layout){1, 4, 5, 1};
    case DHI_XNN_TRANSPOSE:
    case DHI_XNN_RESIZE:
    case DHI_XNN_RESHAPE:
        return (layout){2, 1, 3, 1};
    case DHI_XNN_PAD:
    case DHI_XNN_SLICE:
        return (layout){3, 1, 4, 1};
    case DHI_XNN_ARGMAX_POOL:
        return (layout){6, 1, 7, 2};
    case DHI_XNN_AVERAGE_POOL:
    case DHI_XNN_MAX_POOL:
        return (layout){10, 1, 11, 1};
    case DHI_XNN_CONV:
    case DHI_XNN_DEPTHWISE_CONV:
    case DHI_XNN_TRANSPOSED_CONV:
        return (layout){15, 3, 18, 1};
    default:
        return (layout){0, 1, 1, 1};
    }
}

typedef struct reader {
    dhi_flat *flat;
    const dhi_xnn_values *values;
    dhi_flat_table body;
    dhi_xnn_node node;
    const dhi_xnn_value *input; /* the first operand */
    dhi_xnn_value *output;      /* the first result */
} reader;

static uint32_t number_in(reader *self, unsigned field) {
    return (uint32_t)dhi_flat_number(self->flat, self->body, field, 4, 0);
}

/* NULL for an operand that is left out, as a bias may be. */
static dhi_xnn_value *value_in(reader *self, unsigned field) {
    uint32_t id = number_in(self, field);
    dhi_xnn_value *value = dhi_xnn_find_value(self->values, id);
    if (!value && id != NO_VALUE)
        dhi_cursor_fail(&self->flat->cursor, self->body.at, DHM_ERROR_MALFORMED,
                        "an XNNPACK %s node uses value %lu, which the payload does not define",
                        dhi_xnn_type_name(self->node.type), (unsigned long)id);
    return value;
}

static void read_operand(reader *self, unsigned field) {
    const dhi_xnn_value *value = value_in(self, field);
    if (!value)
        return;
    if (!self->input) {
        self->input = value;
        self->node.traits.takes = value->is_quantized_on_entry ? DHI_XNN_QD8 : value->data;
    }
    if (!value->constant) {
        self->node.reads[self->node.read_count++] = value->id;
        return;
    }
    self->node.constants[self->node.constant_count++] = value->id;
    if (layout_of(self->node.type).read_count == 2 && dhi_xnn_is_scalar(self->flat, value))
        self->node.traits.flags |= DHI_XNN_HAS_SCALAR;
}

static void read_result(reader *self, unsigned field) {
    dhi_xnn_value *value = value_in(self, field);
    if (!value)
        return;
    if (!self->output) {
        self->output = value;
        self->node.traits.gives = value->data;
    }
    self->node.writes[self->node.write_count++] = value->id;
    self->node.traits.flags |= value->is_output ? DHI_XNN_IS_OUTPUT : 0;
}

static bool has_range(dhi_flat *flat, dhi_flat_table node) {
    /* These are the bits of floats. A range from minus to plus infinity clamps nothing. */
    const uint32_t infinity = 0x7F800000;
    const uint32_t sign = 0x80000000;
    dhi_flat_table range = dhi_flat_child(flat, node, NODE_RANGE);
    return range.at && (dhi_flat_number(flat, range, 0, 4, 0) != (sign | infinity) ||
                        dhi_flat_number(flat, range, 1, 4, 0) != infinity);
}

static unsigned convolution_flags(reader *self) {
    enum { PADDINGS = 0, KERNEL_AND_STRIDES = 4, GROUPS = 12 };
    bool is_pointwise = number_in(self, GROUPS) == 1;
    for (unsigned i = 0; i < 4; i++)
        is_pointwise &=
            number_in(self, PADDINGS + i) == 0 && number_in(self, KERNEL_AND_STRIDES + i) == 1;
    return is_pointwise ? DHI_XNN_IS_POINTWISE : 0;
}

/* A short list of small numbers as the digits of one, after a leading 1: [0, 2, 1] is 0x1021. */
static uint64_t digits_of(reader *self, unsigned field) {
    dhi_flat_vector list = dhi_flat_items(self->flat, self->body, field, 4);
    uint64_t digits = 1;
    for (size_t i = 0; i < list.count && i < 8; i++) {
        uint64_t item = dhi_flat_number_at(self->flat, list, i, 4);
        digits = digits << 4 | (item < 0xF ? item : 0xF);
    }
    return digits;
}

static unsigned transpose_flags(reader *self) {
    enum { PERMUTATION = 1 };
    switch (digits_of(self, PERMUTATION)) {
    case 0x110: /* [1, 0] */
    case 0x1021:
    case 0x10132:
    case 0x101243:
    case 0x1012354:
        return DHI_XNN_SWAPS_LAST;
    case 0x10231: /* [0, 2, 3, 1] */
        return DHI_XNN_TO_NHWC;
    case 0x10312: /* [0, 3, 1, 2] */
        return DHI_XNN_TO_NCHW;
    default:
        return 0;
    }
}

static unsigned pad_flags(reader *self) {
    enum { BEFORE, AFTER, FILL };
    uint64_t padded = digits_of(self, BEFORE) | digits_of(self, AFTER);
    /* There are four dimensions, and only the middle two, height and width, are padded. */
    bool is_spatial = (padded & ~(uint64_t)0x0FF0) == 0x10000;
    return is_spatial && number_in(self, FILL) == 0 ? DHI_XNN_PADS_WITH_ZERO : 0;
}

static unsigned reshape_flags(reader *self) {
    enum { NEW_SHAPE = 1, LONGEST_CHAIN = 16 };
    dhi_flat_vector shape = dhi_flat_items(self->flat, self->body, NEW_SHAPE, 4);
    for (size_t i = 0; i < shape.count; i++)
        if (dhi_flat_number_at(self->flat, shape, i, 4) == 0)
            return DHI_XNN_HAS_OPEN_SHAPE;
    const dhi_xnn_value *earlier = self->input;
    for (int back = 0; earlier && back < LONGEST_CHAIN; back++, earlier = earlier->reshaped_from)
        if (dhi_xnn_same_shape(self->flat, earlier, self->output))
            return DHI_XNN_KEEPS_SHAPE;
    return 0;
}

static unsigned flags_of_type(reader *self) {
    switch (self->node.type) {
    case DHI_XNN_CONV:
        return convolution_flags(self);
    case DHI_XNN_TRANSPOSE:
        return transpose_flags(self);
    case DHI_XNN_PAD:
        return pad_flags(self);
    case DHI_XNN_RESHAPE:
        return reshape_flags(self);
    case DHI_XNN_CONVERT:
        return self->input->is_symmetric ? DHI_XNN_IS_SYMMETRIC : 0;
    default:
        return 0;
    }
}

static void read_body(reader *self) {
    dhi_xnn_type type = self->node.type;
    layout fields = layout_of(type);
    for (unsigned i = 0; i < fields.read_count; i++)
        read_operand(self, fields.first_read + i);
    if (type == DHI_XNN_CONCATENATE5)
        read_operand(self, FIFTH_CONCATENATED);
    for (unsigned i = 0; i < fields.write_count; i++)
        read_result(self, fields.first_write + i);
    if (!self->input || !self->output)
        return;
    self->node.traits.flags |= flags_of_type(self);
    if (type == DHI_XNN_RESHAPE || type == DHI_XNN_COPY)
        self->output->reshaped_from = self->input;
}

dhi_xnn_node dhi_xnn_read_node(dhi_flat *flat, const dhi_xnn_values *values, dhi_flat_table table) {
    uint64_t type = dhi_flat_number(flat, table, NODE_TYPE, 1, 0);
    dhm_handle handle = (dhm_handle)dhi_flat_number(flat, table, NODE_HANDLE, 4, 0);
    reader self = {.flat = flat, .values = values};
    self.node.handle = handle == NO_HANDLE ? DHM_NO_HANDLE : handle;
    self.node.traits.flags = has_range(flat, table) ? DHI_XNN_HAS_RANGE : 0;
    if (type == DHI_XNN_UNKNOWN || type >= DHI_XNN_PAYLOAD_TYPES)
        return self.node;
    self.node.type = (dhi_xnn_type)type;
    self.body = dhi_flat_child(flat, table, NODE_BODY);
    read_body(&self);
    return self.node;
}
