/* ExecuTorch's ETRecord: a ZIP of each method's graph, and of maps keyed by instruction. */
#include "base/number.h"
#include "codec/zip.h"
#include "import/importer.h"
#include "map/op_names.h"
#include "runtimes/executorch/exported_graph.h"
#include "runtimes/executorch/merge.h"
#include "runtimes/registry.h"

#define GRAPH_MEMBER "edge_dialect_exported_program"
#define OUTPUTS_MEMBER "instruction_id_to_num_outs_map"

typedef struct record {
    dhi_zip archive;
    dhm_map *map;
    dhi_handle_vec handles; /* the list just read */
    dhi_str graph_id;       /* of the exported program of the graph being read, where known */
    bool nests_modules;     /* that graph nests lowered modules, so handles may have moved */
    dhm_error *error;
} record;

typedef void instruction_reader(record *in, dhi_json *json, dhi_instruction *instruction);

static void read_handle(record *in, dhi_json *json) {
    int64_t handle;
    size_t at = json->cursor.at;
    if (!dhi_json_integer(json, &handle))
        return;
    if (handle < 0 || handle > UINT32_MAX)
        dhi_cursor_fail(&json->cursor, at, DHM_ERROR_MALFORMED,
                        "a debug handle must be a whole number of 32 bits");
    else
        dhi_cursor_allocated(&json->cursor, dhi_vec_push(&in->handles, (dhm_handle)handle));
}

/* One handle, or a list of them. Returns whether it was a list. */
static bool read_handles(record *in, dhi_json *json) {
    in->handles.count = 0;
    if (dhi_json_peek(json) != DHI_JSON_ARRAY) {
        read_handle(in, json);
        return false;
    }
    for (bool listed = dhi_json_array(json); listed && dhi_json_item(json);)
        read_handle(in, json);
    return true;
}

static void read_instruction_handles(record *in, dhi_json *json, dhi_instruction *instruction) {
    dhm_instruction *call = &instruction->call;
    if (read_handles(in, json)) { /* only a delegate call has a list */
        call->kind = DHM_INSTRUCTION_DELEGATE;
        instruction->listed = dhi_arena_copy(&in->map->arena, in->handles.items, in->handles.count,
                                             sizeof *in->handles.items);
        if (dhi_cursor_allocated(&json->cursor, instruction->listed != NULL))
            instruction->listed_count = in->handles.count;
    }
    dhi_cursor_allocated(&json->cursor,
                         dhi_handles_keep(&in->map->arena, in->handles.items, in->handles.count,
                                          &call->handles, &call->handle_count));
}

static void read_entries(record *in, dhi_json *json, dhm_instruction *call) {
    dhi_cursor *cursor = &json->cursor;
    dhm_entries *entries = dhi_instruction_entries(in->map, call);
    if (!dhi_cursor_allocated(cursor, entries != NULL) || !entries)
        return;
    entries->untyped = true; /* JSON made text of its integer keys */
    dhi_str key;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);) {
        const char *text = dhi_arena_text(&json->decoded, key);
        read_handles(in, json);
        if (dhi_cursor_allocated(cursor, text != NULL))
            dhi_cursor_check(cursor,
                             dhi_entries_add(entries, dhm_id_string(text), in->handles.items,
                                             in->handles.count, in->error));
    }
}

static void read_output_count(record *in, dhi_json *json, dhi_instruction *instruction) {
    (void)in;
    int64_t count;
    if (dhi_json_integer(json, &count) && count > 0 && count <= INT32_MAX)
        instruction->output_count = (size_t)count;
}

static void read_delegate(record *in, dhi_json *json, dhi_instruction *instruction) {
    dhm_instruction *call = &instruction->call;
    call->kind = DHM_INSTRUCTION_DELEGATE;
    dhi_str key;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);) {
        if (dhi_str_is(key, "name")) {
            dhi_str name = dhi_json_string(json);
            call->backend = name.data ? dhi_arena_text(&in->map->arena, name) : NULL;
            dhi_cursor_allocated(&json->cursor, call->backend || !name.data);
        } else if (dhi_str_is(key, "delegate_map")) {
            read_entries(in, json, call);
        } else {
            dhi_json_skip(json);
        }
    }
}

static bool parse_index(dhi_str key, uint32_t *index) {
    int64_t number = 0;
    bool is_index = dhi_parse_integer(key, &number) && number >= 0 && number < UINT32_MAX;
    *index = (uint32_t)number;
    return is_index;
}

/* Adds the instructions of all the object's keys at once, since they may come in any order. This
 * only looks ahead, and leaves the faults of the JSON for the reading to report. */
static void add_listed_instructions(dhm_method *method, dhi_cursor *cursor) {
    dhi_cursor silent = *cursor;
    silent.error = NULL;
    dhi_json ahead = dhi_json_over(silent);
    DHI_VEC(uint32_t) indices = {0};
    dhi_str key;
    uint32_t index;
    for (bool entered = dhi_json_object(&ahead); entered && dhi_json_key(&ahead, &key);
         dhi_json_skip(&ahead))
        if (parse_index(key, &index) &&
            !dhi_cursor_allocated(cursor, dhi_vec_push(&indices, index)))
            break;
    size_t count = dhi_handles_normalise(indices.items, indices.count);
    if (cursor->status == DHM_OK)
        dhi_cursor_check(cursor, dhi_merge_indices(method, indices.items, count, cursor->error));
    free(indices.items);
    dhi_json_release(&ahead);
}

static void read_instructions(record *in, dhi_json *json, dhm_method *method,
                              instruction_reader *read) {
    add_listed_instructions(method, &json->cursor);
    dhi_str key;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);) {
        uint32_t index;
        if (!parse_index(key, &index)) {
            dhi_cursor_fail(&json->cursor, json->cursor.at, DHM_ERROR_MALFORMED,
                            "`%.*s` is not an instruction's number", DHI_STR_ARGS(key));
            return;
        }
        dhi_instruction *instruction = dhi_method_instruction(method, index, NULL);
        if (dhi_cursor_allocated(&json->cursor, instruction != NULL) && instruction)
            read(in, json, instruction);
    }
}

static void read_methods(record *in, dhi_json *json, instruction_reader *read) {
    dhi_str key;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);) {
        dhm_method *method = dhi_map_method(in->map, key);
        if (!dhi_cursor_allocated(&json->cursor, method != NULL) || !method)
            return;
        if (read == read_instruction_handles)
            method->listing = DHI_LISTS_TOP_LEVEL;
        read_instructions(in, json, method, read);
    }
}

/* The maps by instruction have been read by now. */
static void read_graph(record *in, dhi_json *json, dhm_graph *graph) {
    dhi_nested_calls calls = {0};
    dhi_cursor *cursor = &json->cursor;
    dhi_read_exported_program(json, graph, in->graph_id, &calls);
    if (cursor->status == DHM_OK)
        dhi_cursor_check(cursor, dhi_nested_separate(graph->method, &calls, cursor->error));
    in->nests_modules = calls.list.count > 0;
    dhi_nested_free(&calls);
}

/* Reads a member as a graph where `graph` is given, and otherwise as a map by instruction. */
static dhm_status read_member(record *in, const char *name, dhm_graph *graph,
                              instruction_reader *read) {
    dhi_input member;
    dhm_status status = dhi_zip_read(&in->archive, name, &member, in->error);
    if (status == DHM_OK) {
        dhi_json json = dhi_json_over(dhi_cursor_text(&member, in->error));
        if (graph)
            read_graph(in, &json, graph);
        else
            read_methods(in, &json, read);
        status = json.cursor.status;
        dhi_json_release(&json);
    }
    dhi_input_close(&member);
    return status;
}

/* The method whose graph a member holds; no data where it holds weights or anything else. */
static dhi_str method_of_member(const record *in, const char *member) {
    static const char *const pickles[] = {"_state_dict", "_constants", "_example_inputs"};
    dhi_str name = dhi_str_of(member);
    if (dhi_str_is(name, GRAPH_MEMBER))
        return dhi_str_of("forward");
    if (!dhi_str_strip_prefix(&name, GRAPH_MEMBER "/") || !name.size)
        return (dhi_str){0};
    for (size_t i = 0; i < DHI_COUNT(pickles); i++)
        if (dhi_str_ends(name, pickles[i]) && !dhm_map_find_method(in->map, name.data))
            return (dhi_str){0};
    return name;
}

/* A record keeps the exported program of `forward` alone, and with it the id of its graph. */
static dhm_status read_graph_id(record *in, dhi_str filed_as) {
    in->graph_id = (dhi_str){0};
    if (!dhi_str_is(filed_as, "forward") || !dhi_zip_has(&in->archive, "export_graph_id"))
        return DHM_OK;
    dhi_input member;
    dhm_status status = dhi_zip_read(&in->archive, "export_graph_id", &member, in->error);
    if (status == DHM_OK) {
        dhi_str digits = dhi_str_first(dhi_str_trim(dhi_input_text(&member)), DHI_NUMBER_SIZE);
        in->graph_id = dhi_str_of(dhi_arena_text(&in->map->arena, digits));
        status = dhi_allocated(in->graph_id.data, in->error);
    }
    dhi_input_close(&member);
    return status;
}

static bool has_op_without_handle(const dhm_method *method) {
    for (size_t i = 0; i < method->nodes.count; i++)
        if (!method->nodes.items[i]->info.has_handle &&
            !dhi_node_is_bookkeeping(method->nodes.items[i]))
            return true;
    return false;
}

static bool has_handles_of(const dhi_index *earlier, const dhm_method *later) {
    for (size_t i = 0; i < later->nodes.count; i++) {
        const dhm_node_info *wanted = &later->nodes.items[i]->info;
        dhi_nodes nodes = dhi_index_with_handle(earlier, wanted->handle);
        bool is_found = !wanted->has_handle;
        for (size_t j = 0; j < nodes.count && !is_found; j++)
            is_found = dhi_same(nodes.items[j]->info.op, wanted->op) &&
                       dhi_same(nodes.items[j]->info.module, wanted->module);
        if (!is_found)
            return false;
    }
    return true;
}

/* Whether the graph of `member` gives every handle of `later` to the same op. */
static dhm_status compare_graph(record *in, const char *member, const dhm_method *later,
                                bool *agrees) {
    dhm_map *scratch = dhm_map_new();
    dhm_method *earlier = scratch ? dhi_map_method(scratch, dhi_str_of(later->name)) : NULL;
    dhi_index index = {0};
    dhm_status status =
        earlier ? read_member(in, member, &earlier->graph, NULL) : dhi_no_memory(in->error);
    if (status == DHM_OK)
        status = dhi_index_build(&index, earlier, in->error);
    *agrees = status == DHM_OK && has_handles_of(&index, later);
    dhi_index_free(&index);
    dhm_map_free(scratch);
    return status;
}

/* Transform passes swap ops and may renumber every handle, so the record's maps speak of the graph
 * after them. A pass that only built ops with no handles, such as linear from its parts, has lost
 * their sources and nothing else. The graph before it then says more, and is as true. */
static dhm_status read_graph_member(record *in, const char *member, dhm_method *method) {
    const char *later =
        method ? dhi_arena_printf(&in->map->arena, "edge_after_transform/%s", method->name) : NULL;
    DHI_TRY(dhi_allocated(later, in->error));
    if (method->nodes.count)
        return dhi_fail(in->error, DHM_ERROR_MALFORMED, "the record holds two graphs of method %s",
                        method->name);
    if (dhi_zip_has(&in->archive, later)) {
        bool prefers_earlier = false;
        DHI_TRY(read_member(in, later, &method->graph, NULL));
        if (!in->nests_modules && has_op_without_handle(method))
            DHI_TRY(compare_graph(in, member, method, &prefers_earlier));
        if (!prefers_earlier)
            return DHM_OK;
        dhi_method_clear_graph(method);
    }
    return read_member(in, member, &method->graph, NULL);
}

static dhm_status read_graphs(record *in) {
    size_t members = dhi_zip_count(&in->archive);
    size_t graphs = 0;
    for (size_t i = 0; i < members; i++) {
        const char *member = dhi_zip_name(&in->archive, i);
        DHI_TRY(dhi_allocated(member, in->error));
        graphs += method_of_member(in, member).data != NULL;
    }
    if (!graphs)
        return dhi_map_warn(in->map, in->error,
                            "%s holds no graph, so handles have no names or lines", in->map->file);
    /* A lone method's graph is filed as `forward`, whatever the maps call it. */
    bool lone = graphs == 1 && in->map->methods.count == 1;
    for (size_t i = 0; i < members; i++) {
        const char *member = dhi_zip_name(&in->archive, i);
        dhi_str name = method_of_member(in, member);
        if (!name.data)
            continue;
        bool is_alias = lone && dhi_str_is(name, "forward");
        DHI_TRY(read_graph_id(in, name));
        DHI_TRY(read_graph_member(
            in, member, is_alias ? in->map->methods.items[0] : dhi_map_method(in->map, name)));
    }
    return DHM_OK;
}

static dhm_status read_record(record *in, const dhi_input *input) {
    DHI_TRY(dhi_zip_open(&in->archive, input, in->error));
    if (!dhi_zip_has(&in->archive, "ETRECORD_V0")) {
        for (size_t i = 0; i < dhi_zip_count(&in->archive); i++) {
            const char *name = dhi_zip_name(&in->archive, i);
            if (dhi_str_starts(dhi_str_of(name), "ETRECORD_V"))
                return dhi_fail(in->error, DHM_ERROR_VERSION,
                                "%s is newer than ETRECORD_V0, which dhmap %s reads", name,
                                dhm_version());
        }
        return dhi_fail(in->error, DHM_ERROR_UNRECOGNISED,
                        "a ZIP archive, but no ETRecord: it has no ETRECORD_V0 member");
    }
    if (dhi_zip_has(&in->archive, "debug_handle_map"))
        DHI_TRY(read_member(in, "debug_handle_map", NULL, read_instruction_handles));
    if (dhi_zip_has(&in->archive, "delegate_map"))
        DHI_TRY(read_member(in, "delegate_map", NULL, read_delegate));
    if (dhi_zip_has(&in->archive, OUTPUTS_MEMBER))
        DHI_TRY(read_member(in, OUTPUTS_MEMBER, NULL, read_output_count));
    if (!in->map->methods.count)
        DHI_TRY(
            dhi_map_warn(in->map, in->error, "%s maps no instruction to its graph", in->map->file));
    return read_graphs(in);
}

static dhm_status read_etrecord(const dhi_input *input, dhm_map *map, dhm_error *error) {
    record in = {.map = map, .error = error};
    dhm_status status = read_record(&in, input);
    dhi_zip_close(&in.archive);
    free(in.handles.items);
    return status;
}

static bool is_zip(const dhi_input *input) {
    return dhi_has_magic(input, 0, "PK\x03\x04");
}

/* Checkpoints are ZIP archives too. A record's mark is its first member. */
static bool is_record(const dhi_input *input) {
    return dhi_kind_of_file(input).role == DHI_FILE_RECORD;
}

const dhi_importer dhi_etrecord_importer = {"an ETRecord", is_zip, read_etrecord, is_record};
