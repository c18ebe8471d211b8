/* The graph executor's JSON, and the debug executor's dump of it. Each function becomes an entry of
 * one delegate call, with the nodes that call it. */
#include "codec/json.h"
#include "import/importer.h"
#include "runtimes/tvm/function_names.h"

typedef struct callers {
    const char *function;
    dhi_handle_vec handles;
} callers;

typedef struct importer {
    dhi_json json;
    dhm_graph *graph;
    DHI_VEC(const char *) inputs; /* of the current node */
    dhi_table by_function;        /* name -> 1 + its position in `functions` */
    DHI_VEC(callers) functions;
    dhm_handle last_handle;
    dhi_arena arena;
} importer;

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

static const char *read_text(importer *work) {
    dhi_str text = dhi_json_string(&work->json);
    const char *kept = text.data ? dhi_arena_text(&work->arena, text) : NULL;
    dhi_cursor_allocated(&work->json.cursor, kept || !text.data);
    return kept;
}

/* The graph has [node, output, version], and the dump has a name. */
static const char *read_input(importer *work) {
    dhi_json *json = &work->json;
    if (dhi_json_peek(json) == DHI_JSON_STRING)
        return read_text(work);
    size_t at = json->cursor.at;
    int64_t position = -1;
    if (dhi_json_array(json) && dhi_json_item(json)) {
        dhi_json_integer(json, &position);
        while (dhi_json_item(json))
            dhi_json_skip(json);
    }
    if (position >= 0 && (uint64_t)position < work->graph->nodes.count)
        return work->graph->nodes.items[position]->info.name;
    dhi_cursor_fail(&json->cursor, at, DHM_ERROR_MALFORMED,
                    "an input must start with the number of an earlier node");
    return NULL;
}

static void read_inputs(importer *work) {
    if (dhi_json_array(&work->json))
        while (dhi_json_item(&work->json)) {
            const char *input = read_input(work);
            dhi_cursor_allocated(&work->json.cursor, dhi_vec_push(&work->inputs, input));
        }
}

static void read_attributes(importer *work, node_fields *fields) {
    dhi_json *json = &work->json;
    bool entered = dhi_json_object(json);
    for (dhi_str key; entered && dhi_json_key(json, &key);) {
        if (dhi_str_is_nocase(key, "func_name"))
            fields->function = read_text(work);
        else
            dhi_json_skip(json);
    }
}

static node_fields read_fields(importer *work) {
    dhi_json *json = &work->json;
    node_fields fields = {0};
    work->inputs.count = 0;
    bool entered = dhi_json_object(json);
    for (dhi_str key; entered && dhi_json_key(json, &key);) {
        if (dhi_str_is_nocase(key, "name"))
            fields.name = read_text(work);
        else if (dhi_str_is_nocase(key, "op"))
            fields.op = read_text(work);
        else if (dhi_str_is_nocase(key, "inputs"))
            read_inputs(work);
        else if (dhi_str_is_nocase(key, "attrs") || dhi_str_is(key, "attr"))
            read_attributes(work, &fields);
        else
            dhi_json_skip(json);
    }
    return fields;
}

static void note_caller(importer *work, const char *function, dhm_handle handle) {
    dhi_slot *slot = dhi_table_put(&work->by_function, function, strlen(function), NULL);
    if (slot && !slot->number && dhi_vec_push(&work->functions, (callers){.function = function}))
        slot->number = work->functions.count;
    callers *known = slot && slot->number ? &work->functions.items[slot->number - 1] : NULL;
    dhi_cursor_allocated(&work->json.cursor, known && dhi_vec_push(&known->handles, handle));
}

static const char *ops_of(importer *work, const char *function) {
    if (dhi_same(function, "__nop"))
        return "reshape";
    return dhi_same(function, "__copy") ? "device_copy" : dhi_tvm_ops(&work->arena, function);
}

static void read_node(importer *work) {
    dhi_cursor *cursor = &work->json.cursor;
    size_t at = cursor->at;
    node_fields fields = read_fields(work);
    bool is_input = !fields.op || dhi_same(fields.op, "null") || dhi_same(fields.op, "param");
    if (!fields.name || (!is_input && !fields.function))
        dhi_cursor_fail(cursor, at, DHM_ERROR_MALFORMED, "this node has no \"%s\"",
                        fields.name ? "func_name" : "name");
    dhm_node_info info = {.size = sizeof info,
                          .name = fields.name,
                          .kind = fields.function ? DHM_NODE_OPERATOR : DHM_NODE_INPUT,
                          .inputs = work->inputs.items,
                          .input_count = work->inputs.count};
    if (fields.function) {
        info.op = ops_of(work, fields.function);
        info.has_handle = true;
        info.handle = ++work->last_handle;
        if (dhi_cursor_allocated(cursor, info.op != NULL))
            note_caller(work, fields.function, info.handle);
    }
    if (cursor->status == DHM_OK)
        dhi_cursor_check(cursor, dhm_graph_add(work->graph, &info, NULL, cursor->error));
}

static void read_nodes(importer *work) {
    dhi_json *json = &work->json;
    dhi_json_seek(json);
    bool entered = dhi_json_object(json);
    for (dhi_str key; entered && dhi_json_key(json, &key);) {
        if (!dhi_str_is_nocase(key, "nodes"))
            dhi_json_skip(json);
        else if (work->graph->nodes.count)
            dhi_cursor_fail(&json->cursor, json->cursor.at, DHM_ERROR_MALFORMED,
                            "\"nodes\" is repeated");
        else if (dhi_json_array(json))
            while (dhi_json_item(json))
                read_node(work);
    }
}

static dhm_status add_functions(const importer *work, dhm_map *map, dhm_error *error) {
    dhi_instruction *instruction = dhi_method_instruction(work->graph->method, 0, NULL);
    dhm_entries *entries = instruction ? dhi_instruction_entries(map, &instruction->call) : NULL;
    if (!entries)
        return dhi_no_memory(error);
    instruction->call.kind = DHM_INSTRUCTION_DELEGATE;
    instruction->call.backend = "tvm";
    for (size_t i = 0; i < work->functions.count; i++) {
        const callers *one = &work->functions.items[i];
        DHI_TRY(dhi_entries_add(entries, dhm_id_string(one->function), one->handles.items,
                                one->handles.count, error));
    }
    return dhi_instruction_unite_handles(map, &instruction->call, error);
}

static dhm_status read_graph(const dhi_input *input, dhm_map *map, dhm_error *error) {
    importer work = {.json = dhi_json_lenient(dhi_cursor_text(input, error))};
    DHI_TRY(dhm_map_add_method(map, "main", &work.graph, error));
    read_nodes(&work);
    dhm_status status = work.json.cursor.status;
    if (status == DHM_OK)
        status = add_functions(&work, map, error);
    if (status == DHM_OK && work.json.repairs)
        status = dhi_map_warn(map, error, "%s:%zu: invalid JSON was repaired", input->name,
                              dhi_json_repair_line(&work.json));
    for (size_t i = 0; i < work.functions.count; i++)
        free(work.functions.items[i].handles.items);
    free(work.functions.items);
    free((void *)work.inputs.items);
    dhi_table_free(&work.by_function);
    dhi_arena_free(&work.arena);
    dhi_json_release(&work.json);
    return status;
}

const dhi_importer dhi_tvm_importer = {"a TVM graph", recognises, read_graph};
