/* Labels the bytes of a program and of its weights files. The weights themselves are not touched.
 */
#include "map/op_names.h"
#include "runtimes/executorch/pte_stores.h"
#include "runtimes/executorch/pte_walk.h"

#include <inttypes.h>

enum { LIST_SEGMENT, LIST_OFFSETS, BUFFER_BYTES = 0 };

/* A segment with the offsets of the tensors in it. */
typedef struct tensor_list {
    dhi_cursor segment;
    dhi_flat_vector offsets;
} tensor_list;

typedef struct labeller {
    dhi_layout *layout;
    dhi_pte_walk walk;
    dhi_stores stores;
    tensor_list constants;
    dhi_flat_vector buffers; /* the first releases kept the constants in the FlatBuffer itself */
    dhi_piece **by_position; /* of the constants, which all methods share */
    DHI_VEC(dhi_piece *) by_value; /* of the current method; NULL for one that is not stored */
    dhi_origin unseen;             /* has a backend where some payload was not read */
} labeller;

static dhi_cursor *cursor_of(labeller *self) {
    return &self->walk.in.flat.cursor;
}

static dhi_piece *add_range(labeller *self, uint64_t at, uint64_t size, dhi_tier tier,
                            dhi_byte_kind kind) {
    dhi_piece piece = {.at = at, .size = size, .tier = tier, .kind = kind};
    return size ? dhi_layout_add(self->layout, cursor_of(self), piece) : NULL;
}

static tensor_list read_list(labeller *self, dhi_flat_table table) {
    dhi_pte *in = &self->walk.in;
    tensor_list list = {.segment = dhi_cursor_slice(&in->flat.cursor, 0, 0)};
    list.offsets = dhi_flat_items(&in->flat, table, LIST_OFFSETS, 8);
    if (list.offsets.count > 1) /* the first is a placeholder */
        list.segment = dhi_pte_segment(in, dhi_flat_number(&in->flat, table, LIST_SEGMENT, 4, 0));
    return list;
}

/* The bytes from a tensor's start to the end of what holds it. */
static dhi_cursor room_in(labeller *self, tensor_list list, uint64_t position) {
    uint64_t offset = dhi_flat_number_at(&self->walk.in.flat, list.offsets, position, 8);
    size_t skipped = offset < list.segment.size ? (size_t)offset : list.segment.size;
    return dhi_cursor_slice(&list.segment, skipped, list.segment.size - skipped);
}

static dhi_cursor room_of_constant(labeller *self, uint64_t position) {
    dhi_flat *flat = &self->walk.in.flat;
    if (self->constants.offsets.count)
        return room_in(self, self->constants, position);
    dhi_flat_vector bytes =
        dhi_flat_items(flat, dhi_flat_table_at(flat, self->buffers, position), BUFFER_BYTES, 1);
    return dhi_cursor_slice(&flat->cursor, bytes.at, bytes.count);
}

static dhi_cursor room_of_state(labeller *self, const dhi_pte_tensor *tensor) {
    dhi_flat *flat = &self->walk.in.flat;
    dhi_flat_vector lists = dhi_flat_items(flat, self->walk.root, PROGRAM_MUTABLE_DATA, 4);
    return room_in(self, read_list(self, dhi_flat_table_at(flat, lists, tensor->mutable_list)),
                   tensor->data);
}

/* The gaps between offsets include padding, so a tensor's length comes from its sizes. */
static dhi_piece *place_tensor(labeller *self, const dhi_pte_tensor *tensor) {
    dhi_cursor room =
        tensor->is_planned ? room_of_state(self, tensor) : room_of_constant(self, tensor->data);
    if (tensor->bytes > room.size)
        dhi_cursor_fail(cursor_of(self), tensor->sizes.at, DHM_ERROR_MALFORMED,
                        "corrupt: constant %" PRIu64 " has %" PRIu64
                        " bytes, but only %zu are left where it is stored",
                        tensor->data, tensor->bytes, room.size);
    if (cursor_of(self)->status != DHM_OK)
        return NULL;
    if (tensor->is_planned)
        return add_range(self, room.origin, tensor->bytes, DHI_TIER_LEAF, DHI_BYTES_STATE);
    dhi_piece **piece = &self->by_position[tensor->data];
    if (!*piece)
        *piece = add_range(self, room.origin, tensor->bytes, DHI_TIER_LEAF, DHI_BYTES_WEIGHTS);
    else if (tensor->bytes > (*piece)->size) /* a slice of a parameter shares its storage */
        (*piece)->size = tensor->bytes;
    return *piece;
}

static dhi_piece *piece_of_value(labeller *self, size_t value) {
    dhi_pte *in = &self->walk.in;
    dhi_pte_tensor tensor = dhi_pte_tensor_at(in, value);
    if (!tensor.bytes || (!tensor.data && !tensor.is_external))
        return NULL;
    dhi_piece *piece = tensor.is_external
                           ? dhi_stores_find(&self->stores, tensor.name, tensor.bytes)
                           : place_tensor(self, &tensor);
    if (piece && tensor.is_planned)
        piece->kind = DHI_BYTES_STATE;
    if (piece && !piece->dtype) {
        piece->dtype = tensor.dtype;
        piece->shape = dhi_pte_keep_shape(&in->flat, tensor.sizes, in->arena);
    }
    return piece;
}

/* Whether this argument of a kernel holds the scales or zero points of the one before. */
static bool is_scales(const char *kernel, size_t argument) {
    dhi_str name = dhi_kernel_name(kernel);
    if (!dhi_str_starts(dhi_str_of(kernel), "quantized_decomposed::") && !dhi_is_quantization(name))
        return false;
    size_t first = dhi_str_starts(name, "mixed_") || dhi_str_ends(name, "_affine") ? 2 : 1;
    bool takes_scales =
        first == 2 || dhi_is_quantization(name) || dhi_str_starts(name, "embedding_");
    return takes_scales && (argument == first || argument == first + 1);
}

static void add_reader(labeller *self, dhi_piece *piece, uint32_t step) {
    if (!piece || step == DHI_NO_STEP)
        return;
    dhi_origin origin = dhi_pte_step_origin(&self->walk, step);
    dhi_layout_add_reader(self->layout, cursor_of(self), piece, &origin);
}

static void label_operands(labeller *self) {
    const dhi_pte_walk *walk = &self->walk;
    for (size_t i = 0; i < walk->operands.count; i++) {
        const dhi_operand *operand = &walk->operands.items[i];
        dhi_piece *piece = self->by_value.items[operand->value];
        if (piece && !piece->readers && piece->kind == DHI_BYTES_WEIGHTS &&
            is_scales(walk->origin.op, operand->argument))
            piece->kind = DHI_BYTES_SCALES;
        add_reader(self, piece, operand->step);
    }
}

static void label_stored(labeller *self, const dhi_stored *stored) {
    dhi_piece *piece = stored->key.size
                           ? dhi_stores_find(&self->stores, stored->key, stored->size)
                           : add_range(self, stored->at, stored->size, DHI_TIER_LEAF, stored->kind);
    if (piece && !piece->readers && dhi_piece_is_constant(piece)) {
        piece->kind = stored->kind;
        piece->dtype = stored->dtype;
        piece->shape = dhi_pte_keep_shape(&self->walk.graph, stored->sizes, &self->layout->arena);
        dhi_cursor_check(cursor_of(self), self->walk.graph.cursor.status);
        if (!stored->sizes.at)
            piece->shape.sizes = NULL;
        piece->name = NULL; /* a delegate's key is a hash */
    }
    add_reader(self, piece, stored->step);
}

static void label_payload(labeller *self) {
    dhi_pte_walk *walk = &self->walk;
    dhi_piece *payload = add_range(self, walk->payload.origin, walk->payload.size, DHI_TIER_PAYLOAD,
                                   walk->has_contents ? DHI_BYTES_PADDING : DHI_BYTES_PAYLOAD);
    if (!walk->has_contents) {
        bool is_alone =
            !self->unseen.backend || dhi_same(self->unseen.backend, walk->origin.backend);
        self->unseen.backend = is_alone ? walk->origin.backend : "(several backends)";
        if (payload && !payload->readers)
            dhi_pte_list_modules(walk, payload);
        add_reader(self, payload, DHI_SOME_STEP);
        return;
    }
    const dhi_cursor *graph = &walk->graph.cursor;
    add_reader(self,
               add_range(self, walk->payload.origin,
                         graph->origin - walk->payload.origin + graph->size, DHI_TIER_GRAPH,
                         DHI_BYTES_DELEGATE_GRAPH),
               DHI_SOME_STEP);
    for (size_t i = 0; i < walk->contents.constants.count; i++)
        label_stored(self, &walk->contents.constants.items[i]);
}

static void label_results(labeller *self) {
    dhi_flat *flat = &self->walk.in.flat;
    dhi_flat_vector results = dhi_flat_items(flat, self->walk.plan, PLAN_OUTPUTS, 4);
    dhi_origin returned = {.method = self->walk.name, .instruction = -1, .op = "(output)"};
    for (size_t i = 0; i < results.count; i++) {
        uint64_t value = dhi_flat_number_at(flat, results, i, 4);
        if (value < self->by_value.count)
            dhi_layout_add_reader(self->layout, &flat->cursor, self->by_value.items[value],
                                  &returned);
    }
}

static void label_method(labeller *self) {
    dhi_cursor *cursor = cursor_of(self);
    size_t count = self->walk.in.values.count;
    self->by_value.count = 0;
    dhi_cursor_allocated(cursor, dhi_vec_reserve(&self->by_value, count));
    for (size_t i = 0; i < count && cursor->status == DHM_OK; i++)
        self->by_value.items[self->by_value.count++] = piece_of_value(self, i);
    while (cursor->status == DHM_OK && dhi_pte_next_instruction(&self->walk)) {
        if (self->walk.kind == DELEGATE_CALL)
            label_payload(self);
        label_operands(self);
    }
    label_results(self);
}

/* A bundled program lies among its test cases. */
static void label_frame(labeller *self) {
    dhi_pte *in = &self->walk.in;
    dhi_cursor *cursor = cursor_of(self);
    dhi_layout_count_file(self->layout, cursor, 0, DHI_BYTES_METADATA);
    add_range(self, cursor->origin, cursor->size, DHI_TIER_PROGRAM, DHI_BYTES_PADDING);
    add_range(self, cursor->origin, in->program_size, DHI_TIER_SEGMENT, DHI_BYTES_INSTRUCTIONS);
    for (size_t i = 0; i < in->segments.count && cursor->status == DHM_OK; i++) {
        dhi_cursor segment = dhi_pte_segment(in, i);
        add_range(self, segment.origin, segment.size, DHI_TIER_SEGMENT, DHI_BYTES_PADDING);
    }
}

dhm_status dhi_pte_read_layout(dhi_layout *layout, dhm_error *error) {
    labeller self = {.layout = layout, .unseen.instruction = -1};
    self.walk =
        dhi_pte_walk_start(&layout->files.items[0].input, layout->map, &layout->arena, error);
    self.stores = (dhi_stores){.layout = layout, .in = &self.walk.in};
    dhi_flat *flat = &self.walk.in.flat;
    self.constants = read_list(&self, dhi_flat_child(flat, self.walk.root, PROGRAM_CONSTANTS));
    self.buffers = dhi_flat_items(flat, self.walk.root, PROGRAM_BUFFERS, 4);
    self.by_position = (dhi_piece **)dhi_calloc(self.constants.offsets.count + self.buffers.count,
                                                sizeof(dhi_piece *));
    dhi_cursor_allocated(&flat->cursor, self.by_position != NULL);
    label_frame(&self);
    dhi_stores_open(&self.stores, self.walk.root);
    while (self.by_position && dhi_pte_next_method(&self.walk))
        label_method(&self);
    dhi_stores_close(&self.stores, self.unseen.backend ? &self.unseen : NULL);
    free((void *)self.by_position);
    free((void *)self.by_value.items);
    return dhi_pte_walk_finish(&self.walk);
}
