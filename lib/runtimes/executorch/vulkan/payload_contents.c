/* The constants of a Vulkan payload, and the operators that read them. */
#include "runtimes/executorch/vulkan/payload.h"

enum { GRAPH_CONSTANTS = 5, TENSOR_DATATYPE = 0, TENSOR_SIZES, TENSOR_CONSTANT };
enum { TENSOR_STAGING_DATATYPE = 6 };
enum { UINT8 = 1, INT8 = 2, FLOAT16 = 4, FLOAT32 = 5, UNSET = 127 };

/* What is known of one of the graph's values. */
typedef struct value {
    uint32_t argument; /* 1 + its position among the call's, or 0 */
    uint32_t packs;    /* 1 + the value that it is a packed copy of, or 0 */
    bool is_used;
} value;

typedef struct reader {
    dhi_vulkan_graph graph;
    dhi_contents *contents;
    dhi_flat_vector constants;
    value *values;
    bool awaits_scales; /* the current operator has read an 8-bit constant, and no float since */
} reader;

/* A constant is stored in the type that it is staged in, which the GPU's may differ from. */
static uint64_t stored_type(dhi_flat *flat, dhi_flat_table tensor) {
    uint64_t staged = dhi_flat_number(flat, tensor, TENSOR_STAGING_DATATYPE, 1, UNSET);
    return staged != UNSET ? staged : dhi_flat_number(flat, tensor, TENSOR_DATATYPE, 1, 0);
}

/* Each quantized operator takes its weights first, and their scales as its next float. */
static dhi_byte_kind kind_of(reader *self, uint64_t type) {
    bool is_scales = self->awaits_scales && (type == FLOAT16 || type == FLOAT32);
    self->awaits_scales = type == UINT8 || type == INT8 || (self->awaits_scales && !is_scales);
    return is_scales ? DHI_BYTES_SCALES : DHI_BYTES_WEIGHTS;
}

static void add_constant(reader *self, uint32_t id, uint32_t step) {
    static const char *const dtypes[] = {"bool",    "uint8",   "int8",    "int32",
                                         "float16", "float32", "float64", "int64"};
    dhi_flat *flat = self->graph.flat;
    dhi_flat_table tensor = dhi_vulkan_tensor(&self->graph, id);
    int32_t position = dhi_flat_i32(flat, tensor, TENSOR_CONSTANT, 0);
    if (!tensor.at || position < 0 || !self->constants.count)
        return;
    dhi_stored stored = dhi_contents_locate(
        self->contents, flat, dhi_flat_table_at(flat, self->constants, (uint32_t)position));
    uint64_t type = stored_type(flat, tensor);
    stored.kind = kind_of(self, type);
    stored.dtype = type < DHI_COUNT(dtypes) ? dtypes[type] : NULL;
    stored.sizes = dhi_flat_items(flat, tensor, TENSOR_SIZES, 4);
    stored.step = step;
    if (stored.size)
        dhi_cursor_allocated(&flat->cursor, dhi_vec_push(&self->contents->constants, stored));
}

static void add_use(reader *self, uint32_t id, uint32_t step, bool writes) {
    id = self->values[id].packs && !writes ? self->values[id].packs - 1 : id;
    uint32_t argument = self->values[id].argument;
    dhi_end end = {argument - 1, step, argument > self->graph.inputs.count};
    self->values[id].is_used = true;
    if (!writes)
        add_constant(self, id, step);
    if (argument && end.is_result == writes)
        dhi_cursor_allocated(&self->graph.flat->cursor, dhi_vec_push(&self->contents->ends, end));
}

/* A `prepack` has no source op, so what it packs is charged to the operator that reads its result.
 */
static void add_operator(reader *self, uint32_t step, dhi_vulkan_ids *ids) {
    dhi_cursor *cursor = &self->graph.flat->cursor;
    size_t reads;
    dhi_str name = dhi_vulkan_operator(&self->graph, step, ids, &reads);
    if (!dhi_cursor_allocated(cursor, dhi_vec_push(&self->contents->steps, name)))
        return;
    if (dhi_str_starts(name, "et_vk.prepack") && reads == 1 && ids->count == 2 &&
        !self->values[ids->items[1]].argument) {
        self->values[ids->items[1]].packs = ids->items[0] + 1;
        return;
    }
    self->awaits_scales = false;
    for (size_t i = 0; i < ids->count; i++)
        add_use(self, ids->items[i], step, i >= reads);
}

static void mark_ends(reader *self, dhi_flat_vector ends, size_t first) {
    for (size_t i = 0; i < ends.count; i++) {
        uint64_t id = dhi_flat_number_at(self->graph.flat, ends, i, 4);
        if (id < self->graph.values.count)
            self->values[id].argument = (uint32_t)(first + i + 1);
        else
            dhi_flat_out_of_range(self->graph.flat, self->graph.values, id);
    }
}

static void read_uses(reader *self) {
    const dhi_vulkan_graph *graph = &self->graph;
    const dhi_cursor *cursor = &graph->flat->cursor;
    dhi_vulkan_ids ids = {0};
    mark_ends(self, graph->inputs, 0);
    mark_ends(self, graph->outputs, graph->inputs.count);
    for (uint32_t i = 0; i < graph->chain.count && cursor->status == DHM_OK; i++)
        add_operator(self, i, &ids);
    free(ids.items);
    for (uint32_t id = 0; id < graph->values.count && cursor->status == DHM_OK; id++) {
        bool is_result = self->values[id].argument > graph->inputs.count;
        self->awaits_scales = false;
        if (!self->values[id].is_used && !self->values[id].packs)
            add_use(self, id, is_result ? DHI_SOME_STEP : DHI_NO_STEP, is_result);
    }
}

bool dhi_vulkan_read_contents(dhi_flat *payload, dhi_contents *contents) {
    reader self = {.contents = contents};
    if (!dhi_vulkan_open(payload, &self.graph))
        return false;
    self.constants = dhi_flat_items(payload, self.graph.root, GRAPH_CONSTANTS, 4);
    self.values = dhi_calloc(self.graph.values.count, sizeof *self.values);
    if (dhi_cursor_allocated(&payload->cursor, self.values != NULL) && self.values)
        read_uses(&self);
    free(self.values);
    return true;
}
