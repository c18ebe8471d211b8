#include "base/number.h"
#include "codec/protobuf.h"
#include "runtimes/onnxruntime/layout.h"
#include "runtimes/onnxruntime/values.h"

#include <sys/stat.h>

/* Field numbers of TensorProto. */
enum { TENSOR_SIZE = 1, TENSOR_DTYPE, TENSOR_FLOATS = 4, TENSOR_INT32S, TENSOR_STRINGS };
enum { TENSOR_INT64S = 7, TENSOR_RAW = 9, TENSOR_DOUBLES, TENSOR_UINT64S };
enum { TENSOR_EXTERNAL = 13, TENSOR_LOCATION };

enum { MOST_AXES = 32 };

static bool holds_data(uint32_t field) {
    return (field >= TENSOR_FLOATS && field <= TENSOR_INT64S) ||
           (field >= TENSOR_RAW && field <= TENSOR_UINT64S);
}

/* The format allows only paths inside the model's folder. */
static bool stays_inside(dhi_str location) {
    if (!location.size || location.data[0] == '/' || memchr(location.data, 0, location.size))
        return false;
    for (dhi_str part; dhi_str_split(&location, '/', &part);)
        if (dhi_str_is(part, ".."))
            return false;
    return true;
}

/* Stores the position of the file where it lies beside the model. */
static dhm_status open_beside(dhi_layout *layout, dhi_str location, size_t *file,
                              dhm_error *error) {
    size_t folder = (size_t)(dhi_base_name(layout->path) - layout->path);
    char *path = dhi_arena_alloc(&layout->arena, folder + location.size + 1, 1);
    DHI_TRY(dhi_allocated(path, error));
    memcpy(path, layout->path, folder);
    memcpy(path + folder, location.data, location.size);
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return DHM_OK;
    for (*file = 0; *file < layout->files.count; ++*file)
        if (dhi_same_file(layout->files.items[*file].input.name, path))
            return DHM_OK;
    return dhi_layout_open_file(layout, path, false, error);
}

/* A file that was named stands in for the one of its base name, and one in memory for the first. */
static size_t find_file(dhi_onnx_weights *self, dhi_str location) {
    dhi_layout *layout = self->layout;
    size_t slash = dhi_str_find_last(location, "/");
    dhi_str name = dhi_str_from(location, slash == DHI_NOWHERE ? 0 : slash + 1);
    size_t file = 0;
    for (size_t i = 1; !file && i < layout->files.count; i++)
        if (!layout->files.items[i].is_counted &&
            (layout->files.items[i].is_nameless ||
             dhi_str_is(name, dhi_base_name(layout->files.items[i].input.name))))
            file = i;
    if (!file && layout->path &&
        !dhi_cursor_check(self->cursor, open_beside(layout, location, &file, self->cursor->error)))
        return 0;
    if (file)
        dhi_layout_count_file(layout, self->cursor, file, DHI_BYTES_PADDING);
    return file;
}

static uint64_t number_under(dhi_cursor *cursor, dhi_str tensor, const char *key, uint64_t absent) {
    dhi_str text = dhi_onnx_metadata(cursor, tensor, TENSOR_EXTERNAL, key);
    int64_t value = 0;
    if (text.data && (!dhi_parse_integer(text, &value) || value < 0))
        dhi_cursor_fail(cursor, dhi_cursor_place(cursor, text), DHM_ERROR_MALFORMED,
                        "the %s of a weight's external data is '%.*s', and no whole number", key,
                        DHI_STR_ARGS(text));
    return text.data ? (uint64_t)value : absent;
}

/* False where the file is absent. With no length, the data runs to the file's end. */
static bool place_outside(dhi_onnx_weights *self, dhi_str tensor, dhi_piece *piece) {
    dhi_cursor *cursor = self->cursor;
    dhi_str location = dhi_onnx_metadata(cursor, tensor, TENSOR_EXTERNAL, "location");
    if (!stays_inside(location)) {
        dhi_cursor_fail(
            cursor, cursor->at, DHM_ERROR_MALFORMED,
            "the weight %.200s is stored in '%.*s', which is not inside the model's folder",
            piece->name, DHI_STR_ARGS(location));
        return false;
    }
    bool is_new = false;
    dhi_slot *slot = dhi_table_put(&self->by_location, location.data, location.size, &is_new);
    if (!dhi_cursor_allocated(cursor, slot != NULL) || !slot)
        return false;
    if (is_new)
        slot->number = find_file(self, location);
    piece->file = slot->number;
    piece->at = number_under(cursor, tensor, "offset", 0);
    uint64_t end = piece->file ? self->layout->files.items[piece->file].input.size : 0;
    piece->size = number_under(cursor, tensor, "length", end > piece->at ? end - piece->at : 0);
    if (!piece->file) {
        self->layout->absent_count++;
        self->layout->absent_bytes = dhi_add_capped(self->layout->absent_bytes, piece->size);
    }
    return piece->file != 0;
}

dhi_piece *dhi_onnx_add_weight(dhi_onnx_weights *weights, dhi_str tensor, dhi_str name) {
    dhi_cursor *cursor = weights->cursor;
    dhi_arena *arena = &weights->layout->arena;
    dhi_piece piece = {.tier = DHI_TIER_LEAF, .name = dhi_arena_text(arena, name)};
    int64_t sizes[MOST_AXES];
    bool has_shape = true;
    bool is_external = false;
    dhi_proto_field field;
    for (dhi_str rest = tensor; dhi_proto_next(cursor, &rest, &field);) {
        if (field.number == TENSOR_SIZE) {
            has_shape &= field.type == DHI_PROTO_VARINT && piece.shape.rank < MOST_AXES;
            if (has_shape)
                sizes[piece.shape.rank++] = (int64_t)field.value;
        } else if (field.number == TENSOR_DTYPE) {
            piece.dtype = dhi_onnx_dtype(field.value);
        } else if (field.number == TENSOR_LOCATION) {
            is_external = field.value == 1;
        } else if (holds_data(field.number) && field.bytes.size) {
            size_t at = dhi_cursor_place(cursor, field.bytes);
            piece.at = piece.size ? piece.at : at;
            piece.size = at + field.bytes.size - piece.at;
        }
    }
    piece.shape.rank = has_shape ? piece.shape.rank : 0;
    piece.shape.sizes =
        has_shape ? dhi_arena_copy(arena, sizes, piece.shape.rank, sizeof *sizes) : NULL;
    if (!dhi_cursor_allocated(cursor, piece.name && (piece.shape.sizes || !has_shape)))
        return NULL;
    cursor->at = dhi_cursor_place(cursor, tensor);
    if (is_external && !place_outside(weights, tensor, &piece))
        return NULL;
    return piece.size ? dhi_layout_add(weights->layout, cursor, piece) : NULL;
}

void dhi_onnx_check_files(dhi_onnx_weights *weights) {
    dhi_cursor *cursor = weights->cursor;
    for (size_t i = 1; i < weights->layout->files.count && cursor->status == DHM_OK; i++) {
        const dhi_layout_file *file = &weights->layout->files.items[i];
        if (file->is_counted || file->is_optional)
            continue;
        dhi_error_set(
            cursor->error, DHM_ERROR_MISMATCH,
            "these are not the weights of %.200s: the model asks for no file of this name",
            cursor->file);
        dhi_cursor_check(cursor, dhi_error_in(cursor->error, DHM_ERROR_MISMATCH, file->input.name));
    }
}
