#include "report/bytes/print.h"
#include "report/json_parts.h"

static void add_sizes(dhi_emit *emit, cJSON *parent, const char *key, const uint64_t *sizes,
                      size_t count) {
    cJSON *list = dhi_emit_array(emit, parent, key);
    for (size_t i = 0; i < count; i++)
        dhi_emit_uint(emit, list, NULL, sizes[i]);
}

static void add_row(dhi_emit *emit, cJSON *rows, const dhm_memory_row *from) {
    cJSON *row = dhi_emit_object(emit, rows, NULL);
    dhi_emit_string(emit, row, "name", from->name);
    dhi_emit_string(emit, row, "kind", from->kind);
    dhi_emit_uint(emit, row, "bytes", from->bytes);
    dhi_emit_type(emit, row, from->dtype, (dhi_shape){from->shape, from->rank});
    dhi_emit_place(emit, row, from->maker);
    dhi_emit_uint(emit, row, "last_instruction", from->last);
    dhi_emit_uint(emit, row, "count", from->count);
}

static void add_method(dhi_emit *emit, cJSON *methods, const dhm_method_memory *from) {
    cJSON *method = dhi_emit_object(emit, methods, NULL);
    int64_t peak = from->peak->instruction;
    dhi_emit_string(emit, method, "method", from->method);
    dhi_emit_uint(emit, method, "planned", from->planned);
    dhi_emit_uint(emit, method, "state", from->state);
    dhi_emit_uint(emit, method, "peak_live", from->peak_live);
    dhi_emit_if(emit, method, "peak_instruction", peak >= 0, (uint64_t)peak);
    dhi_emit_int(emit, method, "gap", (int64_t)from->planned - (int64_t)from->peak_live);
    dhi_emit_bool(emit, method, "upper_bound", from->is_upper_bound);
    dhi_emit_place(emit, dhi_emit_object(emit, method, "peak"), from->peak);
    add_sizes(emit, method, "arenas", from->arenas, from->arena_count);
    add_sizes(emit, method, "live", from->live, from->instruction_count);
    cJSON *rows = dhi_emit_array(emit, method, "rows");
    for (size_t i = 0; i < from->row_count; i++)
        add_row(emit, rows, from->rows[i]);
}

dhm_status dhi_memory_json(const dhm_memory *memory, const dhm_bytes_print_options *options,
                           dhm_output *output, dhm_error *error) {
    (void)options;
    dhi_emit emit = dhi_emit_start();
    dhi_emit_string(&emit, emit.root, "format", "dhmap-memory");
    dhi_emit_int(&emit, emit.root, "version", DHM_MEMORY_VERSION);
    cJSON *methods = dhi_emit_array(&emit, emit.root, "methods");
    for (size_t i = 0; i < memory->methods.count; i++)
        add_method(&emit, methods, &memory->methods.items[i].shown);
    cJSON *warnings = dhi_emit_array(&emit, emit.root, "warnings");
    for (size_t i = 0; dhm_map_warning(memory->plans.map, i); i++)
        dhi_emit_string(&emit, warnings, NULL, dhm_map_warning(memory->plans.map, i));
    cJSON *notes = dhi_emit_array(&emit, emit.root, "notes");
    for (size_t i = 0; memory->notes[i]; i++)
        dhi_emit_string(&emit, notes, NULL, memory->notes[i]);
    return dhi_emit_finish(&emit, 4, output, error);
}
