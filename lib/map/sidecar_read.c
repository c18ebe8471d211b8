/* Reads a sidecar's header and its list of methods. */
#include "map/fingerprint.h"
#include "map/sidecar_fields.h"

#include <dhmap/sidecar.h>

#include <inttypes.h>

static dhm_status refuse(const dhi_document *document, const cJSON *item, const char *cause) {
    dhi_document_error(document, item, false, DHM_ERROR_UNRECOGNISED, "not a dhmap map: %s", cause);
    return DHM_ERROR_UNRECOGNISED;
}

static dhm_status check_header(const dhi_document *document) {
    const cJSON *root = document->root;
    if (!root)
        return refuse(document, NULL, "the file is empty");
    const cJSON *format = cJSON_GetObjectItemCaseSensitive(root, "format");
    if (format && !dhi_same(cJSON_GetStringValue(format), "dhmap"))
        return refuse(document, format, "its `format` is not \"dhmap\"");
    const cJSON *methods = cJSON_GetObjectItemCaseSensitive(root, "methods");
    const cJSON *version = cJSON_GetObjectItemCaseSensitive(root, "version");
    int64_t number = 1;
    if ((format || methods) && version &&
        (!dhi_document_integer(document, version, &number) || number < 1))
        return dhi_document_fail(document, version, "`version` must be a whole number from 1");
    if (number > DHM_SIDECAR_VERSION) {
        dhi_document_error(document, version, false, DHM_ERROR_VERSION,
                           "sidecar version %" PRId64
                           " is newer than version %d, which dhmap %s reads; upgrade dhmap",
                           number, DHM_SIDECAR_VERSION, dhm_version());
        return DHM_ERROR_VERSION;
    }
    return methods && !cJSON_IsNull(methods) ? DHM_OK
                                             : refuse(document, root, "it has no `methods`");
}

static void read_program(dhi_fields *fields, const cJSON *program) {
    dhm_map *map = fields->map;
    if (!dhi_fields_object(fields, program, "`program`", " name size xxh128 "))
        return;
    if (!dhi_arena_keep(&map->arena, dhi_fields_text(fields, program, "name"), &map->program_name))
        dhi_fields_allocated(fields, NULL);
    const char *hash = dhi_fields_text(fields, program, "xxh128");
    if (!hash)
        return;
    int64_t size = 0;
    if (!dhi_document_integer(&fields->document, dhi_fields_get(fields, program, "size"), &size) ||
        size < 0 || !dhi_fingerprint_parse(hash, &map->fingerprint))
        dhi_fields_fail(fields, program,
                        "a fingerprint is a `size` in bytes and 32 hexadecimal digits of `xxh128`");
    map->fingerprint.size = (uint64_t)size;
    map->has_fingerprint = true;
}

static void read_method(dhi_fields *fields, const cJSON *item) {
    if (!dhi_fields_object(fields, item, "a method", " name lists nodes values instructions "))
        return;
    const char *name = dhi_fields_required_text(fields, item, "name", "a method");
    dhm_graph *graph = NULL;
    if (!name ||
        !dhi_fields_check(fields, item,
                          dhm_map_add_method(fields->map, name, &graph, fields->document.error)))
        return;
    graph->method->listing =
        (dhi_listing)dhi_fields_choice(fields, item, "lists", dhi_listing_names, DHI_LISTS_SOME);
    dhi_sidecar_read_graph(fields, item, graph->method);
    dhi_sidecar_read_instructions(fields, item, graph->method);
}

static dhm_status read_map(dhi_fields *fields, dhi_input *input, dhm_error *error) {
    DHI_TRY(dhi_input_decode(input, error));
    DHI_TRY(dhi_document_parse(&fields->document, input, error));
    DHI_TRY(check_header(&fields->document));
    fields->map = dhm_map_new();
    DHI_TRY(dhi_allocated(fields->map &&
                              dhi_arena_keep(&fields->map->arena, input->name, &fields->map->file),
                          error));
    const cJSON *root = fields->document.root;
    dhi_fields_object(fields, root, "the map", " format version program methods ");
    const cJSON *program = dhi_fields_get(fields, root, "program");
    if (program)
        read_program(fields, program);
    DHI_EACH(fields, item, dhi_fields_list(fields, root, "methods")) {
        read_method(fields, item);
    }
    return fields->status;
}

dhm_status dhm_sidecar_parse(const void *bytes, size_t size, const char *name, dhm_map **map,
                             dhm_error *error) {
    if (!map || (!bytes && size))
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the bytes or the place for the map is NULL");
    dhi_input input = dhi_input_borrow(bytes, size, name ? name : "the map");
    dhi_fields fields = {0};
    dhm_status status = read_map(&fields, &input, error);
    if (status == DHM_OK)
        *map = fields.map;
    else
        dhm_map_free(fields.map);
    dhi_document_free(&fields.document);
    dhi_table_free(&fields.warned);
    dhi_arena_free(&fields.scratch);
    dhi_input_close(&input);
    return status;
}

dhm_status dhm_sidecar_read(const char *path, dhm_map **map, dhm_error *error) {
    dhi_input input;
    DHI_TRY(dhi_input_open(&input, path, error));
    dhm_status status = dhm_sidecar_parse(input.data, input.size, input.name, map, error);
    dhi_input_close(&input);
    return status;
}
