/* The graph executor's JSON, and the debug executor's dump of it. Each function becomes an entry of
 * one delegate call, with the nodes that call it. */
#include "codec/json.h"
#include "import/importer.h"
#include "runtimes/tvm/function_names.h"

typedef struct callers {
    const char *function;
    dhi_handle_vec handles;
} callers;

typedef struct graph_reader {
    dhi_json json;
    dhm_graph *graph;
    DHI_VEC(const char *) inputs; /* of the current node */
    dhi_table by_function;        /* name -> 1 + its position in `functions` */
    DHI_VEC(callers) functions;
    dhm_handle last_handle;
    dhi_arena arena;
} graph_reader;

typedef struct node_fields {
    const char *name, *op, *function;
} node_fields;

static bool recognises(const dhi_input *input) {
    dhi_json json = dhi_json_lenient(dhi_cursor_text(input, NULL));
    dhi_str text = dhi_input_text(input);
    return !memchr(text.data, 0, dhi_str_first(text, 64).size) && dhi_json_seek(&json) &&
           (dhi_str_find(text, "\"func_name\"") != DHI_NOWHERE ||
            dhi_str_find(text, "\"arg_nodes\"") != DHI_NOWHERE) &&
           dhi_json_has_key(&json, "nodes", SIZE_MAX);
}

static const char *read_text(graph_reader *reading) {
    dhi_str text = dhi_json_string(&reading->json);
    const char *kept = text.data ? dhi_arena_text(&reading->arena, text) : NULL;
    dhi_cursor_allocated(&reading->json.cursor, kept || !text.data);
    return kept;
}

/* The graph has [node, output, version], and the dump has a name. */
static const char *read_input(graph_reader *reading) {
    dhi_json *json = &reading->json;
    if (dhi_json_peek(json) == DHI_JSON_STRING)
        return read_text(reading);
    size_t at = json->cursor.at;
    int64_t position = -1;
    if (dhi_json_array(json) && dhi_json_item(json)) {
        dhi_json_integer(json, &position);
        while (dhi_json_item(json))
            dhi_json_skip(json);
    }
    if (position >= 0 && (uint64_t)position < reading->graph->nodes.count)
        return reading->graph->nodes.items[position]->info.name;
    dhi_cursor_fail(&json->cursor, at, DHM_ERROR_MALFORMED,
                    "an input must start with the number of an earlier node");
    return NULL;
}

static void read_inputs(graph_reader *reading) {
    if (dhi_json_array(&reading->json))
        while (dhi_json_item(&reading->json)) {
            const char *input = read_input(reading);
            dhi_cursor_allocated(&reading->json.cursor, dhi_vec_push(&reading->inputs, input));
        }
}

static void read_attributes(graph_reader *reading, node_fields *fields) {
    dhi_json *json = &reading->json;
    bool entered = dhi_json_object(json);
    for (dhi_str key; entered && dhi_json_key(json, &key);) {
        if (dhi_str_is_nocase(key, "func_name"))
            fields->function = read_text(reading);
        else
            dhi_json_skip(json);
    }
}

static node_fields read_fields(graph_reader *reading) {
    dhi_json *json = &reading->json;
    node_fields fields = {0};
    reading->inputs.count = 0;
    bool entered = dhi_json_object(json);
    for (dhi_str key; entered && dhi_json_key(json, &key);) {
        if (dhi_str_is_nocase(key, "name"))
            fields.name = read_text(reading);
        else if (dhi_str_is_nocase(key, "op"))
            fields.op = read_text(reading);
        else if (dhi_str_is_nocase(key, "inputs"))
            read_inputs(reading);
        else if (dhi_str_is_nocase(key, "attrs") || dhi_str_is(key, "attr"))
            read_attributes(reading, &fields);
        else
            dhi_json_skip(json);
    }
    return fields;
}

static void note_caller(graph_reader *reading, const char *function, dhm_handle handle) {
    dhi_slot *slot = dhi_table_put(&reading->by_function, function, strlen(function), NULL);
    if (slot && !slot->number && dhi_vec_push(&reading->functions, (callers){.function = function}))
        slot->number = reading->functions.count;
    callers *known = slot && slot->number ? &reading->functions.items[slot->number - 1] : NULL;
    dhi_cursor_allocated(&reading->json.cursor, known && dhi_vec_push(&known->handles, handle));
}

static const char *ops_of(graph_reader *reading, const char *function) {
    if (dhi_same(function, "__nop"))
        return "reshape";
    return dhi_same(function, "__copy") ? "device_copy" : dhi_tvm_ops(&reading->arena, function);
}

static void read_node(graph_reader *reading) {
    dhi_cursor *cursor = &reading->json.cursor;
    size_t at = cursor->at;
    node_fields fields = read_fields(reading);
    bool is_input = !fields.op || dhi_same(fields.op, "null") || dhi_same(fields.op, "param");
    if (!fields.name || (!is_input && !fields.function))
        dhi_cursor_fail(cursor, at, DHM_ERROR_MALFORMED, "this node has no \"%s\"",
                        fields.name ? "func_name" : "name");
    dhm_node_info info = {.size = sizeof info,
                          .name = fields.name,
                          .kind = fields.function ? DHM_NODE_OPERATOR : DHM_NODE_INPUT,
                          .inputs = reading->inputs.items,
                          .input_count = reading->inputs.count};
    if (fields.function) {
        info.op = ops_of(reading, fields.function);
        info.has_handle = true;
        info.handle = ++reading->last_handle;
        if (dhi_cursor_allocated(cursor, info.op != NULL))
            note_caller(reading, fields.function, info.handle);
    }
    if (cursor->status == DHM_OK)
        dhi_cursor_check(cursor, dhm_graph_add(reading->graph, &info, NULL, cursor->error));
}

static void read_nodes(graph_reader *reading) {
    dhi_json *json = &reading->json;
    dhi_json_seek(json);
    bool entered = dhi_json_object(json);
    for (dhi_str key; entered && dhi_json_key(json, &key);) {
        if (!dhi_str_is_nocase(key, "nodes"))
            dhi_json_skip(json);
        else if (reading->graph->nodes.count)
            dhi_cursor_fail(&json->cursor, json->cursor.at, DHM_ERROR_MALFORMED,
                            "\"nodes\" is repeated");
        else if (dhi_json_array(json))
            while (dhi_json_item(json))
                read_node(reading);
    }
}

static dhm_status add_functions(const graph_reader *reading, dhm_map *map, dhm_error *error) {
    dhi_instruction *instruction = dhi_method_instruction(reading->graph->method, 0, NULL);
    dhm_entries *entries = instruction ? dhi_instruction_entries(map, &instruction->call) : NULL;
    DHI_TRY(dhi_allocated(entries, error));
    instruction->call.kind = DHM_INSTRUCTION_DELEGATE;
    instruction->call.backend = "tvm";
    for (size_t i = 0; i < reading->functions.count; i++) {
        const callers *one = &reading->functions.items[i];
        DHI_TRY(dhi_entries_add(entries, dhm_id_string(one->function), one->handles.items,
                                one->handles.count, error));
    }
    return dhi_instruction_unite_handles(map, &instruction->call, error);
}

static dhm_status read_graph(const dhi_input *input, dhm_map *map, dhm_error *error) {
    graph_reader reading = {.json = dhi_json_lenient(dhi_cursor_text(input, error))};
    DHI_TRY(dhm_map_add_method(map, "main", &reading.graph, error));
    read_nodes(&reading);
    dhm_status status = reading.json.cursor.status;
    if (status == DHM_OK)
        status = add_functions(&reading, map, error);
    if (status == DHM_OK && reading.json.repairs)
        status = dhi_map_warn(map, error, "%s:%zu: invalid JSON was repaired", input->name,
                              dhi_json_repair_line(&reading.json));
    for (size_t i = 0; i < reading.functions.count; i++)
        free(reading.functions.items[i].handles.items);
    free(reading.functions.items);
    free((void *)reading.inputs.items);
    dhi_table_free(&reading.by_function);
    dhi_arena_free(&reading.arena);
    dhi_json_release(&reading.json);
    return status;
}

const dhi_importer dhi_tvm_importer = {"a TVM graph", recognises, read_graph};
