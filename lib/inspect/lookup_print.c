/* Prints what lookup.c found. */
#include "inspect/spell.h"

#include <dhmap/inspect.h>

#include <inttypes.h>

static void add_row(dhi_grid *grid, const dhm_hit *one) {
    const dhm_frame *frame = one->frame;
    dhi_grid_text(grid, one->method->map->methods.count > 1 ? one->method->name : NULL);
    if (one->instruction)
        dhi_grid_printf(grid, "%" PRIu32, one->instruction->index);
    else
        dhi_grid_text(grid, "-");
    dhi_grid_text(grid, one->instruction ? one->instruction->backend : NULL);
    dhi_grid_id(grid, one->id);
    dhi_grid_handles(grid, &one->handle, one->handle != DHM_NO_HANDLE);
    if (one->node)
        dhi_grid_text(grid, one->node->info.op ? one->node->info.op : one->node->info.name);
    else
        dhi_grid_text(grid, one->instruction ? one->instruction->op : NULL);
    dhi_grid_text(grid, one->node ? one->node->info.module : NULL);
    if (frame)
        dhi_grid_printf(grid, "%s:%" PRIu32, dhi_base_name(frame->file), frame->line);
    else
        dhi_grid_text(grid, NULL);
}

static dhm_status print_table(const dhm_hits *hits, dhm_output *output, dhm_error *error) {
    static const dhi_column columns[] = {{"METHOD", DHI_CUT_END},   {"AT", DHI_RIGHT},
                                         {"BACKEND", DHI_CUT_END},  {"ID", DHI_CUT_END},
                                         {"HANDLE", DHI_RIGHT},     {"OP", DHI_CUT_END},
                                         {"MODULE", DHI_CUT_START}, {"SOURCE", DHI_CUT_START}};
    dhi_grid grid = {.output = output, .columns = columns, .column_count = DHI_COUNT(columns)};
    for (size_t i = 0; i < dhm_hits_count(hits); i++)
        add_row(&grid, dhm_hits_at(hits, i));
    dhi_grid_flush(&grid);
    return dhi_output_status(output, error);
}

static void emit_hit(dhi_emit *emit, cJSON *object, const dhm_hit *one) {
    const dhm_frame *frame = one->frame;
    dhi_emit_string(emit, object, "method", one->method->name);
    dhi_emit_if(emit, object, "instruction", one->instruction != NULL,
                one->instruction ? one->instruction->index : 0);
    dhi_emit_string(emit, object, "backend", one->instruction ? one->instruction->backend : NULL);
    dhi_emit_id(emit, object, "id", one->id);
    dhi_emit_if(emit, object, "handle", one->handle != DHM_NO_HANDLE, one->handle);
    dhi_emit_string(emit, object, "node", one->node ? one->node->info.name : NULL);
    dhi_emit_string(emit, object, "op", one->node ? one->node->info.op : NULL);
    dhi_emit_string(emit, object, "module", one->node ? one->node->info.module : NULL);
    dhi_emit_string(emit, object, "file", frame ? frame->file : NULL);
    dhi_emit_if(emit, object, "line", frame != NULL, frame ? frame->line : 0);
    dhi_emit_string(emit, object, "source_op", one->node ? one->node->info.source_op : NULL);
    dhi_emit_string(emit, object, "kernel", one->instruction ? one->instruction->op : NULL);
}

static dhm_status print_json(const dhm_hits *hits, dhm_output *output, dhm_error *error) {
    dhi_emit emit = dhi_emit_start();
    dhi_emit_string(&emit, emit.root, "format", "dhmap-lookup");
    dhi_emit_int(&emit, emit.root, "version", 1);
    cJSON *matches = dhi_emit_array(&emit, emit.root, "matches");
    for (size_t i = 0; i < dhm_hits_count(hits); i++)
        emit_hit(&emit, dhi_emit_object(&emit, matches, NULL), dhm_hits_at(hits, i));
    return dhi_emit_finish(&emit, 2, output, error);
}

dhm_status dhm_hits_print(const dhm_hits *hits, const char *format, dhm_output *output,
                          dhm_error *error) {
    if (!hits || !output)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the hits or the output is NULL");
    bool json;
    DHI_TRY(dhi_wants_json(format, &json, error));
    return json ? print_json(hits, output, error) : print_table(hits, output, error);
}

dhm_status dhm_map_lookup(const dhm_map *map, const dhm_query *query, const char *format,
                          dhm_output *output, size_t *found, dhm_error *error) {
    dhm_hits *hits = NULL;
    DHI_TRY(dhm_map_find(map, query, &hits, error));
    dhm_status status = dhm_hits_print(hits, format, output, error);
    if (status == DHM_OK && found)
        *found = dhm_hits_count(hits);
    dhm_hits_free(hits);
    return status;
}
