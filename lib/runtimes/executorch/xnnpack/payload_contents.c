/* The constants of an XNNPACK payload, with their scales, and the nodes that read them. */
#include "runtimes/executorch/xnnpack/payload.h"
#include "runtimes/executorch/xnnpack/payload_node.h"

enum { GRAPH_BUFFERS = 6, GRAPH_CONSTANTS = 8, BUFFER_BYTES = 0 };
enum { SCHEME_PER_CHANNEL = 1, SCHEME_PER_GROUP = 4 };
enum { SCALES_INLINE = 0, CHANNEL_SCALES = 2, GROUP_SCALES_INLINE = 3, GROUP_SCALES = 4 };

typedef struct reader {
    dhi_flat *flat;
    dhi_contents *contents;
    dhi_xnn_values values;
    dhi_flat_vector buffers, constants; /* the first releases kept constants in the graph itself */
    bool *is_listed;                    /* by value */
    bool has_unknown_node;
} reader;

static const char *dtype_of(const dhi_xnn_value *value) {
    static const char *const names[] = {NULL,    "float32", "float16", "int8",    "uint8",
                                        "int32", "int8",    "int32",   "int4",    "int8",
                                        "int4",  "int8",    "int32",   "float32", "bfloat16"};
    return value->datatype < DHI_COUNT(names) ? names[value->datatype] : NULL;
}

static dhi_stored in_graph(reader *self, dhi_flat_table table, unsigned field, size_t width) {
    dhi_flat_vector items = dhi_flat_items(self->flat, table, field, width);
    return (dhi_stored){.at = self->flat->cursor.origin + items.at, .size = items.count * width};
}

static dhi_stored constant_at(reader *self, uint64_t position) {
    dhi_flat *flat = self->flat;
    if (!self->constants.count)
        return in_graph(self, dhi_flat_table_at(flat, self->buffers, position), BUFFER_BYTES, 1);
    return dhi_contents_locate(self->contents, flat,
                               dhi_flat_table_at(flat, self->constants, position));
}

static void add(reader *self, dhi_stored stored, dhi_byte_kind kind, const char *dtype,
                uint32_t step) {
    stored.kind = kind;
    stored.dtype = dtype;
    stored.step = step;
    if (stored.size)
        dhi_cursor_allocated(&self->flat->cursor, dhi_vec_push(&self->contents->constants, stored));
}

static void add_scales(reader *self, const dhi_xnn_value *value, uint32_t step) {
    bool is_by_group = value->scheme == SCHEME_PER_GROUP;
    if (!is_by_group && value->scheme != SCHEME_PER_CHANNEL)
        return;
    unsigned field = is_by_group ? GROUP_SCALES : CHANNEL_SCALES;
    uint64_t position = dhi_flat_number(self->flat, value->parameters, field, 4, 0);
    uint64_t count = dhi_flat_number(self->flat, value->parameters, field + 1, 4, 0);
    if (position) {
        dhi_stored scales = constant_at(self, position);
        add(self, scales, DHI_BYTES_SCALES, scales.size == 2 * count ? "bfloat16" : "float32",
            step);
    }
    add(self, in_graph(self, value->parameters, SCALES_INLINE, 4), DHI_BYTES_SCALES, "float32",
        step);
    if (is_by_group)
        add(self, in_graph(self, value->parameters, GROUP_SCALES_INLINE, 2), DHI_BYTES_SCALES,
            "bfloat16", step);
}

/* Every operand that a node names is among the values, or the node has failed the cursor. */
static void add_use(reader *self, const dhi_xnn_value *value, uint32_t step, bool writes) {
    if (!value || (!writes && value->is_output))
        return;
    self->is_listed[value - self->values.items] = true;
    if (value->constant) {
        dhi_stored stored = constant_at(self, value->constant);
        stored.sizes = value->shape;
        add(self, stored, DHI_BYTES_WEIGHTS, dtype_of(value), step);
        add_scales(self, value, step);
    } else if (writes ? value->is_output : value->is_input) {
        dhi_end end = {value->argument, step, writes};
        dhi_cursor_allocated(&self->flat->cursor, dhi_vec_push(&self->contents->ends, end));
    }
}

static uint32_t add_step(reader *self, dhi_xnn_type type) {
    dhi_cursor_allocated(&self->flat->cursor,
                         dhi_vec_push(&self->contents->steps, dhi_str_of(dhi_xnn_type_name(type))));
    return (uint32_t)self->contents->steps.count - 1;
}

static void add_node(reader *self, dhi_xnn_node node) {
    uint32_t step = add_step(self, node.type);
    self->has_unknown_node |= node.type == DHI_XNN_UNKNOWN;
    for (size_t i = 0; i < node.read_count; i++)
        add_use(self, dhi_xnn_find_value(&self->values, node.reads[i]), step, false);
    for (size_t i = 0; i < node.constant_count; i++)
        add_use(self, dhi_xnn_find_value(&self->values, node.constants[i]), step, false);
    for (size_t i = 0; i < node.write_count; i++)
        add_use(self, dhi_xnn_find_value(&self->values, node.writes[i]), step, true);
}

static void read_uses(reader *self, dhi_flat_vector nodes) {
    dhi_flat *flat = self->flat;
    const dhi_xnn_value *values = self->values.items;
    for (size_t i = 0; i < self->values.count; i++)
        if (values[i].is_quantized_on_entry)
            add_step(self, DHI_XNN_CONVERT);
    for (size_t i = 0; i < nodes.count && flat->cursor.status == DHM_OK; i++)
        add_node(self, dhi_xnn_read_node(flat, &self->values, dhi_flat_table_at(flat, nodes, i)));
    for (size_t i = 0; i < self->values.count && flat->cursor.status == DHM_OK; i++)
        if (!self->is_listed[i])
            add_use(self, &values[i],
                    self->has_unknown_node || values[i].is_output ? DHI_SOME_STEP : DHI_NO_STEP,
                    values[i].is_output);
}

bool dhi_xnn_read_contents(dhi_flat *payload, dhi_contents *contents) {
    if (!dhi_xnn_open(payload))
        return false;
    dhi_flat_table graph = dhi_flat_follow(payload, 0);
    reader self = {.flat = payload, .contents = contents};
    self.buffers = dhi_flat_items(payload, graph, GRAPH_BUFFERS, 4);
    self.constants = dhi_flat_items(payload, graph, GRAPH_CONSTANTS, 4);
    self.values = dhi_xnn_read_values(payload, graph);
    self.is_listed = dhi_calloc(self.values.count, sizeof *self.is_listed);
    if (dhi_cursor_allocated(&payload->cursor, self.is_listed != NULL) && self.is_listed)
        read_uses(&self, dhi_flat_items(payload, graph, DHI_XNN_GRAPH_NODES, 4));
    free(self.is_listed);
    free(self.values.items);
    return true;
}
