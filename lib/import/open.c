/* Opens a source and a program of any format, and joins them. */
#include "codec/unpack.h"
#include "import/importer.h"
#include "import/refusals.h"
#include "import/swaps.h"
#include "map/fingerprint.h"
#include "runtimes/registry.h"

#include <dhmap/import.h>

#include <unistd.h>

/* The two files of one call, and the maps that are read from them. */
typedef struct opening {
    dhm_open_options options;
    dhi_input source, program;
    dhm_map *map, *program_map;
    dhi_arena arena;
} opening;

const dhi_importer *dhi_importer_for(const dhi_input *input) {
    size_t i = 0;
    while (dhi_importer_at(i) && !dhi_importer_at(i)->recognises(input))
        i++;
    return dhi_importer_at(i);
}

static dhm_status open_input(dhi_input *input, const char *path, const void *bytes, size_t size,
                             dhm_error *error) {
    if (!bytes)
        return dhi_input_open(input, path, error);
    *input = dhi_input_borrow(bytes, size, path ? path : "the data");
    return DHM_OK;
}

static dhm_status import(const dhi_importer *importer, const dhi_input *input, dhm_map **map,
                         dhm_error *error) {
    *map = dhm_map_new();
    DHI_TRY(
        dhi_allocated(*map && dhi_arena_keep(&(*map)->arena, input->name, &(*map)->file), error));
    return dhi_error_in(error, importer->read(input, *map, error), input->name);
}

static dhm_status refuse(const dhi_input *input, const char *cause, dhm_error *error) {
    char kinds[512] = "a sidecar in JSON or YAML";
    for (size_t i = 0; dhi_importer_at(i); i++)
        dhi_append(kinds, sizeof kinds, ", ", "%s", dhi_importer_at(i)->title);
    dhi_error_set(error, DHM_ERROR_UNRECOGNISED, "%s; maps are read from: %s", cause, kinds);
    dhi_cursor cursor = dhi_cursor_binary(input, error);
    dhi_cursor_check(&cursor, DHM_ERROR_UNRECOGNISED);
    return DHM_ERROR_UNRECOGNISED;
}

static dhm_status read_source(dhi_input *input, dhm_map **map, dhm_error *error) {
    DHI_TRY(dhi_input_unpack(input, error));
    const dhi_importer *importer = dhi_importer_for(input);
    if (importer)
        return import(importer, input, map, error);
    dhi_file_kind kind = dhi_kind_of_file(input);
    if (kind.role == DHI_FILE_TRACE) {
        char cause[128] = "";
        dhi_append(cause, sizeof cause, "",
                   "this is %s, a trace and not a map (are the arguments swapped?)", kind.title);
        return refuse(input, cause, error);
    }
    dhi_str start = dhi_str_first(dhi_input_text(input), 256);
    if (memchr(start.data, 0, start.size))
        return refuse(input, "not a map", error);
    DHI_TRY(dhi_check_density(input, error));
    dhm_status status = dhm_sidecar_parse(input->data, input->size, input->name, map, error);
    if (status == DHM_ERROR_UNRECOGNISED && error) {
        dhm_error cause = *error;
        refuse(input, cause.message, error);
        error->line = cause.line;
        error->column = cause.column;
    }
    return status;
}

static dhm_status tie_to_program(opening *files, const dhm_fingerprint *actual, dhm_error *error) {
    dhm_map *map = files->map;
    dhm_error stale;
    if (map->has_fingerprint &&
        dhi_fingerprint_compare(map, actual, files->program.name, &stale) != DHM_OK) {
        if (!files->options.force)
            return dhi_error_in(
                error, dhi_fail(error, DHM_ERROR_MISMATCH, "%s; --force overrides", stale.message),
                files->program.name);
        DHI_TRY(dhi_map_warn(map, error, "%s", stale.message));
    }
    map->fingerprint = *actual;
    map->has_fingerprint = true;
    const char *name = dhi_base_name(files->program.name);
    return dhi_allocated(dhi_arena_keep(&map->arena, name, &map->program_name), error);
}

/* Any file may be a program, so only those known to be something else are refused. */
static dhm_status refuse_misplaced(const dhi_input *program, dhm_error *error) {
    dhi_file_kind known = dhi_kind_of_file(program);
    const char *kind = program->size ? known.title : "empty";
    if (program->size && known.role != DHI_FILE_TRACE && known.role != DHI_FILE_RECORD)
        return DHM_OK;
    return dhi_error_in(error,
                        dhi_fail(error, DHM_ERROR_UNRECOGNISED, "this file is %s, not a program%s",
                                 kind, program->size ? " (are the arguments swapped?)" : ""),
                        program->name);
}

static dhm_status join_program(opening *files, dhm_error *error) {
    const dhi_importer *importer = dhi_importer_for(&files->program);
    DHI_TRY(refuse_misplaced(&files->program, error));
    dhm_fingerprint actual;
    DHI_TRY(dhi_fingerprint_input(&files->program, &actual, error));
    if (!files->map && !importer)
        return refuse(&files->program, "no importer reads this program, and it has no sidecar",
                      error);
    if (!files->map) {
        DHI_TRY(import(importer, &files->program, &files->map, error));
        return tie_to_program(files, &actual, error);
    }
    DHI_TRY(tie_to_program(files, &actual, error));
    if (!importer || !importer->join)
        return DHM_OK;
    DHI_TRY(import(importer, &files->program, &files->program_map, error));
    return importer->join(files->map, files->program_map, files->options.force, error);
}

static void mend_map(dhm_map *map) {
    for (size_t i = 0; dhi_runtime_at(i); i++)
        if (dhi_runtime_at(i)->mend_map)
            dhi_runtime_at(i)->mend_map(map);
}

static dhm_status open_both(opening *files, dhm_error *error) {
    const dhm_open_options *given = &files->options;
    bool has_source = given->source || given->source_bytes;
    bool has_program = given->program || given->program_bytes;
    if (!has_source && !has_program)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "neither a map nor a program was given");
    if (has_program)
        DHI_TRY(open_input(&files->program, given->program, given->program_bytes,
                           given->program_size, error));
    if (has_source) {
        DHI_TRY(open_input(&files->source, given->source, given->source_bytes, given->source_size,
                           error));
        DHI_TRY(read_source(&files->source, &files->map, error));
        mend_map(files->map);
    }
    if (has_program)
        DHI_TRY(join_program(files, error));
    DHI_TRY(dhi_note_refusals(files->map, given->refusals, given->refusal_count, error));
    return dhi_note_swaps(files->map, error);
}

static dhm_status close_and_hand_over(opening *files, dhm_status status, dhm_map **map) {
    if (status == DHM_OK && map)
        *map = files->map;
    else
        dhm_map_free(files->map);
    dhm_map_free(files->program_map);
    dhi_input_close(&files->source);
    dhi_input_close(&files->program);
    dhi_arena_free(&files->arena);
    return status;
}

dhm_status dhm_map_open(const dhm_open_options *options, dhm_map **map, dhm_error *error) {
    opening files = {0};
    dhm_open_options *given = &files.options;
    DHI_TRY(dhi_copy_options(given, sizeof *given, options, error));
    if (!given->source && !given->source_bytes && given->program && !given->program_bytes) {
        const char *beside = dhi_sidecar_path(&files.arena, given->program);
        DHI_TRY(dhi_allocated(beside, error));
        given->source = access(beside, F_OK) == 0 ? beside : NULL;
    }
    return close_and_hand_over(&files, open_both(&files, error), map);
}

static dhm_status pack(opening *files, const char *path, dhm_error *error) {
    const dhm_open_options *given = &files->options;
    if (!given->program && (!given->program_bytes || !path))
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "packing needs a program's path, or its bytes and a path to write");
    if (!path && dhi_same(given->program, "-"))
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "a program on standard input needs a path for its sidecar");
    const char *beside = given->program ? dhi_sidecar_path(&files->arena, given->program) : path;
    DHI_TRY(dhi_allocated(beside, error));
    path = path ? path : beside;
    if (dhi_same_file(path, given->program) ||
        (dhi_same_file(path, given->source) && !dhi_same_file(path, beside)))
        return dhi_error_in(
            error, dhi_fail(error, DHM_ERROR_ARGUMENT, "the sidecar would overwrite its own input"),
            path);
    DHI_TRY(open_both(files, error));
    return dhm_sidecar_write(files->map, path, error);
}

dhm_status dhm_pack(const dhm_open_options *options, const char *path, dhm_map **map,
                    dhm_error *error) {
    opening files = {0};
    DHI_TRY(dhi_copy_options(&files.options, sizeof files.options, options, error));
    return close_and_hand_over(&files, pack(&files, path, error), map);
}
