#include "bytes/program.h"

#include "correlate/profile.h"
#include "runtimes/registry.h"

#include <inttypes.h>

dhm_status dhi_program_open(dhi_program program, dhi_input *input, const dhi_importer **importer,
                            dhm_error *error) {
    if (program.bytes)
        *input = dhi_input_borrow(program.bytes, program.size,
                                  program.path ? program.path : "the program");
    else if (program.path)
        DHI_TRY(dhi_input_open(input, program.path, error));
    else
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "no program was given");
    *importer = dhi_importer_for(input);
    /* dhm_map_open has compared the content, which is too slow to do twice. */
    const dhm_map *map = program.map;
    if (!map || (map->has_fingerprint && map->fingerprint.size == input->size))
        return DHM_OK;
    dhi_error_set(error, DHM_ERROR_MISMATCH, "%s was not opened with this program",
                  dhi_map_label(map));
    return dhi_error_in(error, DHM_ERROR_MISMATCH, input->name);
}

dhm_status dhi_program_refuse(const dhi_input *input, bool (*has_reader)(const dhi_importer *),
                              const char *what, dhm_error *error) {
    char kinds[256] = "";
    for (size_t i = 0; dhi_importer_at(i); i++)
        if (has_reader(dhi_importer_at(i)))
            dhi_append(kinds, sizeof kinds, " or ", "%s", dhi_importer_at(i)->title);
    const dhi_importer *importer = dhi_importer_for(input);
    const char *title = !input->size ? "empty"
                        : importer   ? importer->title
                                     : dhi_kind_of_file(input).title;
    dhi_error_set(error, DHM_ERROR_UNRECOGNISED, "this file is %s; %s is read from %s",
                  title ? title : "of no known format", what, kinds);
    dhi_error_in(error, DHM_ERROR_UNRECOGNISED, input->name);
    return DHM_ERROR_UNRECOGNISED;
}

bool dhi_map_has_sources(const dhm_map *map) {
    for (size_t i = 0; map && i < map->methods.count; i++)
        if (map->methods.items[i]->nodes.count)
            return true;
    return false;
}

const char *dhi_origin_op(const dhi_origin *origin) {
    return origin->node ? dhi_written_op(origin->node) : origin->op;
}

const dhm_frame *dhi_origin_frame(const dhi_origin *origin) {
    return origin->node ? dhi_source_frame(origin->node, (dhi_hidden){0}) : NULL;
}

dhm_status dhi_origin_source(const dhi_origin *origin, dhi_arena *arena, const char **source,
                             dhm_error *error) {
    const dhm_frame *frame = dhi_origin_frame(origin);
    *source = frame ? dhi_spell_frame(arena, frame) : NULL;
    return dhi_allocated(*source || !frame, error);
}

dhm_status dhi_origin_is_kept(const dhi_origin *origin, const dhi_selection *selection, bool *keeps,
                              dhm_error *error) {
    const dhm_frame *frame = dhi_selection_filters(selection) ? dhi_origin_frame(origin) : NULL;
    return dhi_selection_keeps(selection, dhi_origin_op(origin), frame ? frame->file : NULL,
                               &origin->module, 1, keeps, error);
}

const char *dhi_spell_type(const char *dtype, dhi_shape shape, char text[DHI_TYPE_SIZE]) {
    char sizes[DHI_TYPE_SIZE - 32] = "";
    for (size_t i = 0; i < shape.rank && i < sizeof sizes; i++)
        dhi_append(sizes, sizeof sizes, ", ", "%" PRId64, shape.sizes[i]);
    text[0] = '\0';
    if (dtype)
        dhi_append(text, DHI_TYPE_SIZE, "", shape.sizes ? "%s[%s]" : "%s%s", dtype, sizes);
    return text;
}
