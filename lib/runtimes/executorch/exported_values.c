#include "runtimes/executorch/exported_values.h"

typedef struct shape_reader {
    dhi_json *json;
    dhm_method *method;
    dhi_table symbols; /* an expression's text -> its number, from 1 */
    size_t symbol_count;
    DHI_VEC(int64_t) sizes;
} shape_reader;

static int64_t read_symbol(shape_reader *in) {
    dhi_json *json = in->json;
    dhi_str expression = {"", 0};
    dhi_str key;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);)
        if (dhi_str_is(key, "expr_str"))
            expression = dhi_json_string(json);
        else
            dhi_json_skip(json);
    bool added;
    dhi_slot *slot = dhi_table_put(&in->symbols, expression.data, expression.size, &added);
    if (slot && added)
        slot->number = ++in->symbol_count;
    dhi_cursor_allocated(&json->cursor, slot != NULL);
    return slot ? -(int64_t)slot->number : -1;
}

static void read_size(shape_reader *in) {
    dhi_json *json = in->json;
    int64_t size = INT64_MIN;
    dhi_str key;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);) {
        if (dhi_str_is(key, "as_int"))
            (void)dhi_json_integer(json, &size);
        else if (dhi_str_is(key, "as_expr") && dhi_json_peek(json) == DHI_JSON_OBJECT)
            size = read_symbol(in);
        else
            dhi_json_skip(json);
    }
    dhi_cursor_allocated(&json->cursor, dhi_vec_push(&in->sizes, size));
}

static void read_shape(shape_reader *in, dhi_str name) {
    dhi_json *json = in->json;
    dhi_shape shape = {0};
    in->sizes.count = 0;
    dhi_str key;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);) {
        if (dhi_str_is(key, "sizes")) {
            for (bool listed = dhi_json_array(json); listed && dhi_json_item(json);)
                read_size(in);
        } else if (dhi_str_is(key, "dtype")) {
            (void)dhi_json_integer(json, &shape.data_type);
        } else {
            dhi_json_skip(json);
        }
    }
    dhi_arena *arena = &in->method->map->arena;
    shape.rank = in->sizes.count;
    shape.sizes = dhi_arena_copy(arena, in->sizes.items, shape.rank, sizeof *shape.sizes);
    dhi_shape *kept = shape.sizes ? dhi_arena_copy(arena, &shape, 1, sizeof shape) : NULL;
    dhi_slot *slot =
        kept ? dhi_table_put(&in->method->values.shapes, name.data, name.size, NULL) : NULL;
    if (slot)
        slot->pointer = kept;
    dhi_cursor_allocated(&json->cursor, slot != NULL);
}

void dhi_read_shapes(dhi_json *json, dhm_method *method) {
    shape_reader in = {.json = json, .method = method};
    dhi_str name;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &name);)
        read_shape(&in, name);
    dhi_table_free(&in.symbols);
    free(in.sizes.items);
}

/* The name that lies anywhere inside an argument's nested unions. No data for a constant. */
static dhi_str read_name_within(dhi_json *json) {
    dhi_str name = {0};
    dhi_str key;
    if (dhi_json_peek(json) != DHI_JSON_OBJECT) {
        dhi_json_skip(json);
        return name;
    }
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);) {
        bool is_name = dhi_str_is(key, "name") || dhi_str_is(key, "as_name");
        dhi_str found = is_name ? dhi_json_string(json) : read_name_within(json);
        name = name.data ? name : found;
    }
    return name;
}

/* Weights and mutated buffers have specs too, but a program neither takes nor returns them. */
static void read_spec(dhi_json *json, dhm_method *method) {
    dhi_values *values = &method->values;
    dhi_str key;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);) {
        bool is_argument = dhi_str_is(key, "user_input") || dhi_str_is(key, "constant_input");
        bool is_result = dhi_str_is(key, "user_output");
        dhi_str name = read_name_within(json);
        if (!is_argument && !is_result)
            continue;
        const char *kept = name.data ? dhi_arena_text(&method->map->arena, name) : NULL;
        dhi_cursor_allocated(&json->cursor,
                             (kept || !name.data) &&
                                 (is_argument ? dhi_vec_push(&values->arguments, kept)
                                              : dhi_vec_push(&values->results, kept)));
    }
}

void dhi_read_signature(dhi_json *json, dhm_method *method) {
    dhi_str key;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);) {
        if (!dhi_str_is(key, "input_specs") && !dhi_str_is(key, "output_specs")) {
            dhi_json_skip(json);
            continue;
        }
        for (bool listed = dhi_json_array(json); listed && dhi_json_item(json);)
            read_spec(json, method);
    }
}
