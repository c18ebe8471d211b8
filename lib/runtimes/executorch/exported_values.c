#include "runtimes/executorch/exported_values.h"

/* By their codes in a record, which are not those of a program. */
static const char *const dtypes[] = {
    NULL,      "uint8",    "int8",    "int16",       "int32",        "int64",
    "float16", "float32",  "float64", "complex32",   "complex64",    "complex128",
    "bool",    "bfloat16", "uint16",  "float8_e5m2", "float8_e4m3fn"};

typedef struct value_reader {
    dhi_json *json;
    DHI_VEC(int64_t) sizes;
    DHI_VEC(const char *) symbols;
    dhi_arena texts;
} value_reader;

static const char *keep(value_reader *in, dhi_str text) {
    const char *copy = text.data ? dhi_arena_text(&in->texts, text) : NULL;
    dhi_cursor_allocated(&in->json->cursor, copy || !text.data);
    return copy;
}

static const char *read_symbol(value_reader *in) {
    const char *expression = NULL;
    dhi_str key;
    for (bool entered = dhi_json_object(in->json); entered && dhi_json_key(in->json, &key);)
        if (dhi_str_is(key, "expr_str"))
            expression = keep(in, dhi_json_string(in->json));
        else
            dhi_json_skip(in->json);
    return expression;
}

static void read_size(value_reader *in) {
    dhi_json *json = in->json;
    int64_t size = DHM_UNKNOWN_SIZE;
    const char *symbol = NULL;
    dhi_str key;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);) {
        if (dhi_str_is(key, "as_int"))
            (void)dhi_json_integer(json, &size);
        else if (dhi_str_is(key, "as_expr") && dhi_json_peek(json) == DHI_JSON_OBJECT)
            symbol = read_symbol(in);
        else
            dhi_json_skip(json);
    }
    dhi_cursor_allocated(&json->cursor,
                         dhi_vec_push(&in->sizes, size < 0 ? DHM_UNKNOWN_SIZE : size) &&
                             dhi_vec_push(&in->symbols, symbol));
}

static void read_value(value_reader *in, dhm_graph *graph, const char *name) {
    dhi_json *json = in->json;
    int64_t code = 0;
    in->sizes.count = in->symbols.count = 0;
    dhi_str key;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);) {
        if (dhi_str_is(key, "sizes")) {
            for (bool listed = dhi_json_array(json); listed && dhi_json_item(json);)
                read_size(in);
        } else if (dhi_str_is(key, "dtype")) {
            (void)dhi_json_integer(json, &code);
        } else {
            dhi_json_skip(json);
        }
    }
    if (json->cursor.status != DHM_OK || dhm_graph_find_value(graph, name))
        return;
    const dhm_value_info *info =
        DHM_VALUE(.name = name, .dtype = (uint64_t)code < DHI_COUNT(dtypes) ? dtypes[code] : NULL,
                  .rank = (int64_t)in->sizes.count,
                  .sizes = in->sizes.count ? in->sizes.items : NULL, .symbols = in->symbols.items);
    dhi_cursor_check(&json->cursor, dhm_graph_describe_value(graph, info, json->cursor.error));
}

void dhi_read_values(dhi_json *json, dhm_graph *graph) {
    value_reader in = {.json = json};
    dhi_str name;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &name);)
        read_value(&in, graph, keep(&in, name));
    free(in.sizes.items);
    free((void *)in.symbols.items);
    dhi_arena_free(&in.texts);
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
    dhi_signature *signature = &method->signature;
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
                                 (is_argument ? dhi_vec_push(&signature->arguments, kept)
                                              : dhi_vec_push(&signature->results, kept)));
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
