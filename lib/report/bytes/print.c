#include "report/bytes/print.h"

#include "report/json_parts.h"

static const struct {
    const char *name;
    dhi_size_renderer *size;
    dhi_memory_renderer *memory;
    bool compares;
} formats[] = {{"table", dhi_size_table, dhi_memory_table, true},
               {"json", dhi_size_json, dhi_memory_json, true},
               {"html", dhi_size_page, dhi_memory_page},
               {"pprof", dhi_size_pprof}};

const char *dhm_size_format(size_t position) {
    return position < DHI_COUNT(formats) ? formats[position].name : NULL;
}

const char *dhm_memory_format(size_t position) {
    return position < DHI_COUNT(formats) && formats[position].memory ? formats[position].name
                                                                     : NULL;
}

static dhm_status choose(const char *(*name_at)(size_t), const dhm_bytes_print_options *given,
                         dhm_bytes_print_options *options, size_t *position, dhm_error *error) {
    DHI_TRY(dhi_copy_options(options, sizeof *options, given, error));
    for (*position = 0; name_at(*position); ++*position)
        if (!options->format || dhi_same(options->format, name_at(*position)))
            return DHM_OK;
    return dhi_fail(error, DHM_ERROR_ARGUMENT, "there is no format %s here", options->format);
}

dhm_status dhm_size_print(const dhm_size_view *view, const dhm_bytes_print_options *options,
                          dhm_output *output, dhm_error *error) {
    dhm_bytes_print_options chosen;
    size_t at;
    DHI_TRY(choose(dhm_size_format, options, &chosen, &at, error));
    if (!view || !output)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the view or the output is NULL");
    if (view->base && !formats[at].compares)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "a comparison is a table or json, not %s",
                        formats[at].name);
    return formats[at].size(view, &chosen, output, error);
}

dhm_status dhm_memory_print(const dhm_memory *memory, const dhm_bytes_print_options *options,
                            dhm_output *output, dhm_error *error) {
    dhm_bytes_print_options chosen;
    size_t at;
    DHI_TRY(choose(dhm_memory_format, options, &chosen, &at, error));
    if (!memory || !output)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the memory or the output is NULL");
    return formats[at].memory(memory, &chosen, output, error);
}

const char *dhi_file_title(const dhm_size *size, size_t file, dhi_arena *arena) {
    return dhi_arena_text(arena,
                          dhi_str_of(dhi_base_name(size->layout.files.items[file].input.name)));
}

void dhi_emit_type(dhi_emit *emit, cJSON *parent, const char *dtype, dhi_shape shape) {
    dhi_emit_string(emit, parent, "dtype", dtype);
    if (!shape.sizes) {
        dhi_emit_null(emit, parent, "shape");
        return;
    }
    cJSON *sizes = dhi_emit_array(emit, parent, "shape");
    for (size_t i = 0; i < shape.rank; i++)
        dhi_emit_int(emit, sizes, NULL, shape.sizes[i]);
}

void dhi_emit_place(dhi_emit *emit, cJSON *parent, const dhm_memory_place *place) {
    dhi_emit_if(emit, parent, "instruction", place->instruction >= 0, (uint64_t)place->instruction);
    dhi_emit_string(emit, parent, "op", place->op);
    dhi_emit_string(emit, parent, "module", place->module);
    dhi_emit_string(emit, parent, "source", place->source);
    dhi_emit_string(emit, parent, "backend", place->backend);
}
