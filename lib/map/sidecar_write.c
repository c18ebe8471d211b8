#include "base/emit.h"
#include "map/fingerprint.h"
#include "map/model.h"

#include <dhmap/sidecar.h>

static void optional_string(dhi_emit *emit, cJSON *object, const char *key, const char *text) {
    if (text)
        dhi_emit_string(emit, object, key, text);
}

static void emit_frames(dhi_emit *emit, cJSON *object, const dhm_node_info *info) {
    cJSON *frames = dhi_emit_array(emit, object, "source");
    for (size_t i = 0; i < info->frame_count; i++) {
        cJSON *frame = dhi_emit_object(emit, frames, NULL);
        dhi_emit_string(emit, frame, "file", info->frames[i].file);
        dhi_emit_uint(emit, frame, "line", info->frames[i].line);
        optional_string(emit, frame, "function", info->frames[i].function);
    }
}

static void emit_value(dhi_emit *emit, cJSON *object, const dhm_value *value) {
    dhi_emit_string(emit, object, "name", value->name);
    optional_string(emit, object, "dtype", value->dtype);
    cJSON *shape = value->has_shape ? dhi_emit_array(emit, object, "shape") : NULL;
    for (size_t i = 0; i < value->shape.rank; i++)
        if (value->shape.sizes[i] < 0)
            dhi_emit_string(emit, shape, NULL, dhm_value_symbol(value, i));
        else
            dhi_emit_int(emit, shape, NULL, value->shape.sizes[i]);
}

static void emit_graph(dhi_emit *emit, cJSON *owner, const dhm_graph *graph);

static void emit_node(dhi_emit *emit, cJSON *object, const dhm_node *node) {
    const dhm_node_info *info = &node->info;
    dhi_emit_string(emit, object, "name", info->name);
    optional_string(emit, object, "op", info->op);
    if (info->kind != DHM_NODE_OPERATOR)
        dhi_emit_string(emit, object, "kind", dhi_node_kind_names[info->kind]);
    /* Always present, since a graph with no `handle` key has its handles assigned on reading. */
    if (info->has_handle)
        dhi_emit_uint(emit, object, "handle", info->handle);
    else
        dhi_emit_null(emit, object, "handle");
    if (info->input_count)
        dhi_emit_strings(emit, object, "inputs", info->inputs, info->input_count);
    if (info->output_count)
        dhi_emit_strings(emit, object, "outputs", info->outputs, info->output_count);
    optional_string(emit, object, "module", info->module);
    optional_string(emit, object, "origin", info->origin);
    optional_string(emit, object, "source_op", info->source_op);
    optional_string(emit, object, "reason", info->reason);
    if (info->frame_count)
        emit_frames(emit, object, info);
    cJSON *subgraphs = node->subgraphs.count ? dhi_emit_array(emit, object, "subgraphs") : NULL;
    for (size_t i = 0; i < node->subgraphs.count; i++)
        emit_graph(emit, dhi_emit_object(emit, subgraphs, NULL), node->subgraphs.items[i]);
}

static void emit_graph(dhi_emit *emit, cJSON *owner, const dhm_graph *graph) {
    cJSON *nodes = dhi_emit_array(emit, owner, "nodes");
    for (size_t i = 0; i < graph->nodes.count; i++)
        emit_node(emit, dhi_emit_object(emit, nodes, NULL), graph->nodes.items[i]);
    cJSON *values = graph->values.count ? dhi_emit_array(emit, owner, "values") : NULL;
    for (size_t i = 0; i < graph->values.count; i++)
        emit_value(emit, dhi_emit_object(emit, values, NULL), graph->values.items[i]);
}

static void emit_entries(dhi_emit *emit, cJSON *owner, const dhm_entries *entries) {
    if (entries && entries->untyped && entries->stored.count)
        dhi_emit_bool(emit, owner, "untyped_ids", true);
    cJSON *list = dhi_emit_array(emit, owner, "entries");
    dhm_entry entry;
    for (size_t i = 0; dhm_entries_at(entries, i, &entry); i++) {
        cJSON *object = dhi_emit_object(emit, list, NULL);
        dhi_emit_id(emit, object, "id", entry.id);
        dhi_links links = dhi_entries_links(entries, i);
        if (!links.ids || entry.handle_count)
            dhi_emit_numbers(emit, object, "handles", entry.handles, entry.handle_count);
        optional_string(emit, object, "op", dhm_entries_op(entries, i));
        if (dhi_entries_remark(entries, i).is_unknown)
            dhi_emit_string(emit, object, "source", "unknown");
        cJSON *from = links.ids ? dhi_emit_array(emit, object, "from") : NULL;
        for (size_t j = 0; links.ids && j < links.count; j++)
            dhi_emit_id(emit, from, NULL, links.ids[j]);
    }
}

static void emit_step(dhi_emit *emit, cJSON *object, const dhm_step *step) {
    dhi_emit_string(emit, object, "type", step->type);
    optional_string(emit, object, "name", step->name);
    if (step->trait_count)
        dhi_emit_strings(emit, object, "traits", step->traits, step->trait_count);
    dhi_emit_numbers(emit, object, "handles", step->handles, step->handle_count);
    dhi_emit_numbers(emit, object, "reads", step->reads, step->read_count);
    dhi_emit_numbers(emit, object, "writes", step->writes, step->write_count);
}

static void emit_instruction(dhi_emit *emit, cJSON *object, const dhi_instruction *instruction) {
    const dhm_instruction *call = &instruction->call;
    dhi_emit_uint(emit, object, "index", call->index);
    dhi_emit_string(emit, object, "kind", dhi_instruction_kind_names[call->kind]);
    optional_string(emit, object, "backend", call->backend);
    optional_string(emit, object, "op", call->op);
    optional_string(emit, object, "kernel_key", call->kernel_key);
    if (call->kind == DHM_INSTRUCTION_JUMP)
        dhi_emit_uint(emit, object, "target", call->target);
    if (instruction->basis != DHI_BASIS_STATED)
        dhi_emit_string(emit, object, "basis", dhi_basis_names[instruction->basis]);
    dhi_emit_numbers(emit, object, "handles", call->handles, call->handle_count);
    if (call->kind == DHM_INSTRUCTION_DELEGATE)
        emit_entries(emit, object, call->entries);
    cJSON *steps = call->step_count ? dhi_emit_array(emit, object, "steps") : NULL;
    for (size_t i = 0; i < call->step_count; i++)
        emit_step(emit, dhi_emit_object(emit, steps, NULL), &call->steps[i]);
}

static void emit_method(dhi_emit *emit, cJSON *object, const dhm_method *method) {
    dhi_emit_string(emit, object, "name", method->name);
    if (method->listing != DHI_LISTS_SOME)
        dhi_emit_string(emit, object, "lists", dhi_listing_names[method->listing]);
    emit_graph(emit, object, &method->graph);
    cJSON *instructions = dhi_emit_array(emit, object, "instructions");
    for (size_t i = 0; i < method->instructions.count; i++)
        emit_instruction(emit, dhi_emit_object(emit, instructions, NULL),
                         method->instructions.items[i]);
}

static void emit_program(dhi_emit *emit, const dhm_map *map) {
    cJSON *program = dhi_emit_object(emit, emit->root, "program");
    optional_string(emit, program, "name", map->program_name);
    if (!map->has_fingerprint)
        return;
    char hash[DHI_HASH_TEXT_SIZE];
    dhi_emit_uint(emit, program, "size", map->fingerprint.size);
    dhi_emit_copy(emit, program, "xxh128", dhi_fingerprint_spell(&map->fingerprint, hash));
}

dhm_status dhm_sidecar_print(const dhm_map *map, dhm_output *output, dhm_error *error) {
    if (!map || !output)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the map or the output is NULL");
    dhi_emit emit = dhi_emit_start();
    dhi_emit_string(&emit, emit.root, "format", "dhmap");
    dhi_emit_int(&emit, emit.root, "version", DHM_SIDECAR_VERSION);
    if (map->has_fingerprint || map->program_name)
        emit_program(&emit, map);
    cJSON *methods = dhi_emit_array(&emit, emit.root, "methods");
    for (size_t i = 0; i < map->methods.count; i++)
        emit_method(&emit, dhi_emit_object(&emit, methods, NULL), map->methods.items[i]);
    return dhi_emit_finish(&emit, 6, output, error);
}

dhm_status dhm_sidecar_write(const dhm_map *map, const char *path, dhm_error *error) {
    dhm_output *output;
    DHI_TRY(dhm_output_to_file(path, &output, error));
    dhm_status status = dhm_sidecar_print(map, output, error);
    if (status == DHM_OK)
        status = dhm_output_finish(output, error);
    dhm_output_free(output);
    return status;
}
