/* A session's assignment of nodes to execution providers, saved as JSON:
 *
 *     [{"provider": "CoreMLExecutionProvider", "nodes": ["/stem/Conv", "/stem/Relu"]}, ...]
 *
 * It is to a model what a compiled program is to its record. Each entry becomes a delegate call,
 * which partitions.c pairs with a kernel of the profile. */
#include "codec/json.h"
#include "import/evidence.h"
#include "import/importer.h"
#include "map/handles.h"
#include "map/index.h"
#include "runtimes/onnxruntime/node_names.h"

enum { PROBE_BYTES = 1 << 20 };

static bool recognises(const dhi_input *input) {
    dhi_json json = dhi_json_over(dhi_cursor_text(input, NULL));
    return dhi_json_seek(&json) && dhi_json_peek(&json) == DHI_JSON_ARRAY &&
           dhi_json_array(&json) && dhi_json_item(&json) &&
           dhi_json_has_key(&json, "provider", PROBE_BYTES) &&
           dhi_json_has_key(&json, "nodes", PROBE_BYTES);
}

static dhm_status add_call(dhm_method *method, const char *provider, const dhi_handle_vec *handles,
                           dhm_error *error) {
    dhi_arena *arena = &method->map->arena;
    dhi_instruction *made =
        dhi_method_instruction(method, (uint32_t)method->instructions.count, NULL);
    DHI_TRY(dhi_allocated(made, error));
    made->call.kind = DHM_INSTRUCTION_DELEGATE;
    return dhi_allocated(dhi_arena_keep(arena, provider, &made->call.backend) &&
                             dhi_handles_keep(arena, handles->items, handles->count,
                                              &made->call.handles, &made->call.handle_count),
                         error);
}

static void read_nodes(dhi_json *json, dhm_graph *graph, dhi_handle_vec *handles) {
    dhi_cursor *cursor = &json->cursor;
    for (bool entered = dhi_json_array(json); entered && dhi_json_item(json);) {
        dhi_str text = dhi_json_string(json);
        if (!text.size)
            continue;
        const char *name = dhi_arena_text(&json->decoded, text);
        dhm_handle handle = (dhm_handle)graph->nodes.count + 1;
        if (dhi_cursor_allocated(cursor, name && dhi_vec_push(handles, handle)))
            dhi_cursor_check(
                cursor,
                dhm_graph_add(graph, DHM_NODE(.name = name, .has_handle = true, .handle = handle),
                              NULL, cursor->error));
    }
}

static void read_entry(dhi_json *json, dhm_graph *graph) {
    dhi_cursor *cursor = &json->cursor;
    size_t at = cursor->at;
    dhi_handle_vec handles = {0};
    dhi_str provider = {0};
    bool has_nodes = false;
    bool entered = dhi_json_object(json);
    for (dhi_str key; entered && dhi_json_key(json, &key);) {
        has_nodes |= dhi_str_is_nocase(key, "nodes");
        if (dhi_str_is_nocase(key, "provider"))
            provider = dhi_str_trim(dhi_json_string(json));
        else if (dhi_str_is_nocase(key, "nodes"))
            read_nodes(json, graph, &handles);
        else
            dhi_json_skip(json);
    }
    if (!has_nodes || !dhi_str_ends(provider, "ExecutionProvider"))
        dhi_cursor_fail(
            cursor, at, DHM_ERROR_MALFORMED,
            "each entry needs its \"nodes\", and a \"provider\" such as CPUExecutionProvider");
    const char *name = dhi_arena_text(&json->decoded, provider);
    if (dhi_cursor_allocated(cursor, name != NULL))
        dhi_cursor_check(cursor, add_call(graph->method, name, &handles, cursor->error));
    free(handles.items);
}

static dhm_status read_assignment(const dhi_input *input, dhm_map *map, dhm_error *error) {
    dhm_graph *graph;
    DHI_TRY(dhm_map_add_method(map, "main", &graph, error));
    dhi_json json = dhi_json_over(dhi_cursor_text(input, error));
    for (bool entered = dhi_json_seek(&json) && dhi_json_array(&json);
         entered && dhi_json_item(&json);)
        read_entry(&json, graph);
    dhi_json_release(&json);
    return json.cursor.status;
}

/* The first optimisers have run by the time that nodes are assigned, and renamed some. */
static const dhm_node *node_named(const dhi_index *index, const char *assigned) {
    dhi_str name = dhi_str_of(assigned);
    const dhi_slot *slot = dhi_table_find(&index->by_name, name.data, name.size);
    for (int i = 0; !slot && i < DHI_ONNX_MOST_AFFIXES && dhi_onnx_undecorate(&name); i++)
        slot = dhi_table_find(&index->by_name, name.data, name.size);
    return slot ? slot->pointer : NULL;
}

static dhm_status join_call(dhm_method *method, const dhi_index *index,
                            const dhm_method *assignment, const dhm_instruction *call,
                            dhi_evidence *evidence, dhm_error *error) {
    dhi_handle_vec handles = {0};
    dhm_status status = DHM_OK;
    for (size_t i = 0; status == DHM_OK && i < call->handle_count; i++) {
        const char *name = assignment->nodes.items[call->handles[i] - 1]->info.name;
        const dhm_node *node = node_named(index, name);
        evidence->agreements += node != NULL;
        if (node && node->info.has_handle)
            status = dhi_allocated(dhi_vec_push(&handles, node->info.handle), error);
        else if (!dhi_str_starts(dhi_str_of(name), "gemm_"))
            dhi_evidence_contradict(evidence, "%.80s", name);
    }
    if (status == DHM_OK && handles.count)
        status = add_call(method, call->backend, &handles, error);
    free(handles.items);
    return status;
}

static dhm_status join(dhm_map *map, const dhm_map *program, bool force, dhm_error *error) {
    const dhm_method *assignment = program->methods.items[0];
    if (map->methods.count != 1)
        return dhi_fail(error, DHM_ERROR_MISMATCH, "%s goes with an ONNX model, which %s is not",
                        dhi_map_label(program), dhi_map_label(map));
    dhm_method *method = map->methods.items[0];
    if (method->instructions.count)
        return DHM_OK; /* a sidecar that was packed with it */
    dhi_index index;
    dhi_evidence evidence = {0};
    dhm_status status = dhi_index_build(&index, method, error);
    for (size_t i = 0; status == DHM_OK && i < assignment->instructions.count; i++)
        status = join_call(method, &index, assignment, &assignment->instructions.items[i]->call,
                           &evidence, error);
    dhi_index_free(&index);
    if (status != DHM_OK || force || !dhi_evidence_refutes(&evidence))
        return status;
    return dhi_fail(
        error, DHM_ERROR_MISMATCH,
        "%s is not the assignment of %s, which lacks %zu of its nodes: %s; --force overrides",
        dhi_map_label(program), dhi_map_label(map), evidence.contradictions, evidence.examples);
}

const dhi_importer dhi_ort_assignment_importer = {.title = "ONNX Runtime's assignment of nodes",
                                                  .recognises = recognises,
                                                  .read = read_assignment,
                                                  .join = join};
