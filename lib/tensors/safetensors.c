#include "tensors/safetensors.h"

#include "codec/json.h"

#include <inttypes.h>

enum { LENGTH_SIZE = 8 };

typedef struct header {
    dhi_json json;
    dhm_tensors *side;
    dhi_safetensors *saved;
    dhi_cursor data;
    dhi_table names;
    size_t unread; /* tensors of a type that is not read */
} header;

/* One tensor's fields, gathered first because they come in any order. */
typedef struct entry {
    dhi_dtype dtype;
    bool has_dtype;
    int64_t sizes[DHI_MOST_AXES], offsets[2];
    size_t rank, offset_count;
} entry;

bool dhi_is_safetensors(const dhi_input *input) {
    bool starts_object = dhi_has_magic(input, LENGTH_SIZE, "{");
    /* Text has no NUL, while any true length has several. */
    return dhi_str_ends(dhi_str_of(input->name), ".safetensors") ||
           (starts_object && memchr(input->data, 0, LENGTH_SIZE));
}

static const char *keep(header *in, dhi_str text) {
    const char *copy = text.data ? dhi_arena_text(&in->side->arena, text) : NULL;
    dhi_cursor_allocated(&in->json.cursor, copy || !text.data);
    return copy;
}

static void read_metadata(header *in) {
    dhi_safetensors *saved = in->saved;
    const char *const keys[] = {"method", "precision", "kind", "inputs", "sources", "digest"};
    const char **fields[] = {&saved->method, &saved->precision, &saved->kind,
                             &saved->inputs, &saved->sources,   &saved->digest};
    dhi_str key;
    for (bool entered = dhi_json_object(&in->json); entered && dhi_json_key(&in->json, &key);) {
        size_t i = 0;
        while (i < DHI_COUNT(keys) && !dhi_str_is(key, keys[i]))
            i++;
        if (i < DHI_COUNT(keys))
            *fields[i] = keep(in, dhi_json_string(&in->json));
        else
            dhi_json_skip(&in->json);
    }
}

static size_t read_numbers(dhi_json *json, int64_t *numbers, size_t most) {
    size_t count = 0;
    for (bool listed = dhi_json_array(json); listed && dhi_json_item(json);) {
        size_t at = json->cursor.at;
        if (count == most)
            dhi_cursor_fail(&json->cursor, at, DHM_ERROR_MALFORMED,
                            "expected at most %zu numbers in this list", most);
        else if (!dhi_json_integer(json, &numbers[count]) || numbers[count++] < 0)
            dhi_cursor_fail(&json->cursor, at, DHM_ERROR_MALFORMED,
                            "a size or an offset must be a whole number from 0");
    }
    return count;
}

static entry read_entry(dhi_json *json) {
    entry read = {0};
    dhi_str key;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);) {
        if (dhi_str_is(key, "dtype")) {
            dhi_str code = dhi_json_string(json);
            read.has_dtype = code.size > 0;
            for (dhi_dtype dtype = DHI_BOOL; dtype < DHI_DTYPES; dtype++)
                read.dtype = dhi_str_is(code, dhi_dtypes[dtype].code) ? dtype : read.dtype;
        } else if (dhi_str_is(key, "shape")) {
            read.rank = read_numbers(json, read.sizes, DHI_MOST_AXES);
        } else if (dhi_str_is(key, "data_offsets")) {
            read.offset_count = read_numbers(json, read.offsets, 2);
        } else {
            dhi_json_skip(json);
        }
    }
    return read;
}

/* What is wrong with the entry, or NULL. */
static const char *check_entry(const header *in, const entry *read, dhi_tensor *tensor) {
    if (!read->has_dtype || read->offset_count != 2)
        return "lacks its dtype or its two data_offsets";
    if (read->offsets[1] < read->offsets[0])
        return "ends before it starts";
    if ((uint64_t)read->offsets[1] > in->data.size)
        return "lies beyond the end of the file, which may be cut off";
    if (!dhi_tensor_measure(tensor))
        return "has a shape that is too large";
    if (read->dtype && dhi_tensor_size(tensor) != (uint64_t)(read->offsets[1] - read->offsets[0]))
        return "has a shape and type that do not fill its data_offsets";
    return NULL;
}

static void read_tensor(header *in, const char *name) {
    dhi_cursor *cursor = &in->json.cursor;
    size_t at = cursor->at;
    entry read = read_entry(&in->json);
    int64_t *sizes = dhi_arena_copy(&in->side->arena, read.sizes, read.rank, sizeof *sizes);
    bool is_new = false;
    if (!dhi_cursor_allocated(cursor, name && sizes &&
                                          dhi_table_put(&in->names, name, strlen(name), &is_new)))
        return;
    dhi_tensor tensor = {read.dtype, {sizes, read.rank}, .file = &in->side->file};
    const char *fault = is_new ? check_entry(in, &read, &tensor) : "is listed twice";
    if (fault) {
        dhi_cursor_fail(cursor, at, DHM_ERROR_MALFORMED, "tensor %.200s %s", name, fault);
        return;
    }
    tensor.bytes = dhi_cursor_bytes(&in->data, (uint64_t)read.offsets[0],
                                    (uint64_t)(read.offsets[1] - read.offsets[0]));
    in->unread += !read.dtype;
    if (read.dtype)
        dhi_cursor_allocated(cursor,
                             dhi_vec_push(&in->saved->tensors, ((dhi_saved_tensor){name, tensor})));
}

static int compare_places(const void *a, const void *b) {
    const dhi_saved_tensor *first = a;
    const dhi_saved_tensor *second = b;
    int order = DHI_ORDER(first->tensor.bytes.data, second->tensor.bytes.data);
    order = order ? order : DHI_ORDER(first->tensor.bytes.size, second->tensor.bytes.size);
    return order ? order : strcmp(first->name, second->name);
}

static void order_tensors(header *in) {
    dhi_saved_tensor *tensors = in->saved->tensors.items;
    dhi_sort(tensors, in->saved->tensors.count, sizeof *tensors, compare_places);
    for (size_t i = 1; i < in->saved->tensors.count; i++) {
        dhi_str earlier = tensors[i - 1].tensor.bytes;
        if (tensors[i].tensor.bytes.data < earlier.data + earlier.size)
            dhi_cursor_fail(&in->json.cursor, 0, DHM_ERROR_MALFORMED,
                            "tensors %.200s and %.200s overlap", tensors[i - 1].name,
                            tensors[i].name);
    }
}

dhm_status dhi_safetensors_parse(dhm_tensors *side, dhi_safetensors *saved, dhm_error *error) {
    dhi_cursor file = dhi_cursor_binary(&side->file, error);
    uint64_t length = dhi_cursor_load(&file, 0, LENGTH_SIZE);
    DHI_TRY(file.status);
    if (length > file.size - LENGTH_SIZE)
        return dhi_cursor_fail(&file, 0, DHM_ERROR_MALFORMED,
                               "the header claims %" PRIu64 " bytes, but the file has %zu", length,
                               file.size);
    uint64_t start = LENGTH_SIZE + length;
    header in = {dhi_json_over(dhi_cursor_slice(&file, LENGTH_SIZE, length)), side, saved,
                 dhi_cursor_slice(&file, start, file.size - start)};
    dhi_str key;
    for (bool entered = dhi_json_object(&in.json); entered && dhi_json_key(&in.json, &key);)
        if (dhi_str_is(key, "__metadata__"))
            read_metadata(&in);
        else
            read_tensor(&in, keep(&in, key));
    /* A length that is too great would shift every tensor. */
    if (dhi_str_trim(dhi_cursor_rest(&in.json.cursor)).size)
        dhi_cursor_fail(&in.json.cursor, in.json.cursor.at, DHM_ERROR_MALFORMED,
                        "the header's JSON ends before its stated length");
    order_tensors(&in);
    dhi_json_release(&in.json);
    dhi_table_free(&in.names);
    DHI_TRY(in.json.cursor.status);
    return in.unread ? dhi_side_warn(side, error, "%s: %zu tensors of unknown types are left out",
                                     side->file.name, in.unread)
                     : DHM_OK;
}
