/* A map's summary, delegation, instructions and entries. */
#include "inspect/delegation.h"
#include "inspect/spell.h"
#include "map/fingerprint.h"

#include <dhmap/inspect.h>

#include <inttypes.h>

static size_t count_delegates(const dhm_method *method) {
    size_t count = 0;
    for (size_t i = 0; i < method->instructions.count; i++)
        count += method->instructions.items[i]->call.kind == DHM_INSTRUCTION_DELEGATE;
    return count;
}

static void add_source(dhi_grid *grid, const dhi_scope *scope, const dhm_handle *handles,
                       size_t count) {
    dhm_attribution what = {.handles = handles, .handle_count = count};
    if (dhi_find_nodes(scope, &grid->arena, &what, NULL) != DHM_OK ||
        dhi_describe_nodes(scope, &grid->arena, &what, NULL) != DHM_OK)
        dhi_output_no_memory(grid->output);
    dhi_grid_handles(grid, handles, count);
    dhi_grid_ops(grid, what.op);
    dhi_grid_text(grid, what.module);
    dhi_grid_text(grid, what.source);
}

static void add_instruction(dhi_grid *grid, const dhi_scope *scope, const dhm_instruction *call) {
    dhi_grid_printf(grid, "%" PRIu32, call->index);
    dhi_grid_text(grid, dhi_instruction_kind_names[call->kind]);
    if (call->kind == DHM_INSTRUCTION_JUMP)
        dhi_grid_printf(grid, "to %" PRIu32, call->target);
    else
        dhi_grid_text(grid, call->backend ? call->backend : call->op);
    add_source(grid, scope, call->handles, call->handle_count);
    dhm_entry entry;
    for (size_t i = 0; dhm_entries_at(call->entries, i, &entry); i++) {
        dhi_grid_text(grid, NULL);
        dhi_grid_text(grid, "  entry");
        dhi_grid_id(grid, entry.id);
        add_source(grid, scope, entry.handles, entry.handle_count);
    }
    for (size_t i = 0; i < call->step_count; i++) {
        dhi_grid_text(grid, NULL);
        dhi_grid_text(grid, "  step");
        dhi_grid_printf(grid, "%s%s%s", call->steps[i].type, call->steps[i].name ? " " : "",
                        call->steps[i].name ? call->steps[i].name : "");
        add_source(grid, scope, call->steps[i].handles, call->steps[i].handle_count);
    }
}

static dhm_status print_method(const dhm_method *method, dhm_output *output, dhm_error *error) {
    static const dhi_column columns[] = {{"AT", DHI_RIGHT},        {"KIND", DHI_LEFT},
                                         {"WHAT", DHI_CUT_END},    {"HANDLES", DHI_CUT_END},
                                         {"OPS", DHI_CUT_END},     {"MODULE", DHI_CUT_START},
                                         {"SOURCE", DHI_CUT_START}};
    dhi_puts(output, "\n");
    size_t nodes = method->nodes.count;
    size_t calls = method->instructions.count;
    size_t delegates = count_delegates(method);
    dhi_print_paragraph(output, "Method %s: %zu node%s, %zu instruction%s, %zu of them %s",
                        method->name, nodes, nodes == 1 ? "" : "s", calls, calls == 1 ? "" : "s",
                        delegates, delegates == 1 ? "a delegate call" : "delegate calls");
    dhi_grid grid = {.output = output, .columns = columns, .column_count = DHI_COUNT(columns)};
    dhi_scope scope = {.method = method};
    dhm_status status = dhi_index_build(&scope.index, method, error);
    if (status == DHM_OK)
        dhi_print_delegation(&scope.index, output);
    for (size_t i = 0; status == DHM_OK && i < method->instructions.count; i++)
        add_instruction(&grid, &scope, &method->instructions.items[i]->call);
    dhi_grid_flush(&grid);
    dhi_index_free(&scope.index);
    return status;
}

static dhm_status print_table(const dhm_map *map, dhm_output *output, dhm_error *error) {
    char hash[DHI_HASH_TEXT_SIZE];
    if (map->has_fingerprint)
        dhi_print_paragraph(output, "Program %s: %" PRIu64 " bytes, xxh128 %s",
                            map->program_name ? map->program_name : "(unnamed)",
                            map->fingerprint.size, dhi_fingerprint_spell(&map->fingerprint, hash));
    else
        dhi_puts(output, "The map has no fingerprint of a program.\n");
    for (size_t i = 0; i < map->methods.count; i++)
        DHI_TRY(print_method(map->methods.items[i], output, error));
    return dhi_output_status(output, error);
}

static void emit_instruction(dhi_emit *emit, cJSON *object, const dhm_instruction *call) {
    dhi_emit_uint(emit, object, "index", call->index);
    dhi_emit_string(emit, object, "kind", dhi_instruction_kind_names[call->kind]);
    dhi_emit_string(emit, object, "op", call->op);
    dhi_emit_string(emit, object, "backend", call->backend);
    dhi_emit_numbers(emit, object, "handles", call->handles, call->handle_count);
    dhi_emit_uint(emit, object, "step_count", call->step_count);
    cJSON *entries = dhi_emit_array(emit, object, "entries");
    dhm_entry entry;
    for (size_t i = 0; dhm_entries_at(call->entries, i, &entry); i++) {
        cJSON *item = dhi_emit_object(emit, entries, NULL);
        dhi_emit_id(emit, item, "id", entry.id);
        dhi_emit_numbers(emit, item, "handles", entry.handles, entry.handle_count);
    }
    cJSON *steps = dhi_emit_array(emit, object, "steps");
    for (size_t i = 0; i < call->step_count; i++) {
        cJSON *item = dhi_emit_object(emit, steps, NULL);
        dhi_emit_string(emit, item, "type", call->steps[i].type);
        dhi_emit_numbers(emit, item, "handles", call->steps[i].handles,
                         call->steps[i].handle_count);
        dhi_emit_string(emit, item, "name", call->steps[i].name);
    }
}

static void emit_method(dhi_emit *emit, cJSON *object, const dhm_method *method) {
    dhi_emit_string(emit, object, "name", method->name);
    dhi_emit_uint(emit, object, "node_count", method->nodes.count);
    dhi_index index;
    if (dhi_index_build(&index, method, NULL) == DHM_OK)
        dhi_emit_delegation(&index, emit, object);
    else
        emit->failed = true;
    dhi_index_free(&index);
    cJSON *instructions = dhi_emit_array(emit, object, "instructions");
    for (size_t i = 0; i < method->instructions.count; i++)
        emit_instruction(emit, dhi_emit_object(emit, instructions, NULL),
                         &method->instructions.items[i]->call);
}

static void emit_program(dhi_emit *emit, const dhm_map *map) {
    if (!map->has_fingerprint) {
        dhi_emit_null(emit, emit->root, "program");
        return;
    }
    char hash[DHI_HASH_TEXT_SIZE];
    cJSON *program = dhi_emit_object(emit, emit->root, "program");
    dhi_emit_string(emit, program, "name", map->program_name);
    dhi_emit_uint(emit, program, "size", map->fingerprint.size);
    dhi_emit_copy(emit, program, "xxh128", dhi_fingerprint_spell(&map->fingerprint, hash));
}

static dhm_status print_json(const dhm_map *map, dhm_output *output, dhm_error *error) {
    dhi_emit emit = dhi_emit_start();
    dhi_emit_string(&emit, emit.root, "format", "dhmap-show");
    dhi_emit_int(&emit, emit.root, "version", 1);
    emit_program(&emit, map);
    cJSON *methods = dhi_emit_array(&emit, emit.root, "methods");
    for (size_t i = 0; i < map->methods.count; i++)
        emit_method(&emit, dhi_emit_object(&emit, methods, NULL), map->methods.items[i]);
    return dhi_emit_finish(&emit, 4, output, error);
}

dhm_status dhm_map_show(const dhm_map *map, const char *format, dhm_output *output,
                        dhm_error *error) {
    if (!map || !output)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the map or the output is NULL");
    bool json;
    DHI_TRY(dhi_wants_json(format, &json, error));
    return json ? print_json(map, output, error) : print_table(map, output, error);
}
