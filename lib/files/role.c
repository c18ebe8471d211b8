#include "files/role.h"

#include "codec/unpack.h"
#include "import/importer.h"
#include "trace/reader.h"

#include <dhmap/sidecar.h>

#include <sys/stat.h>

/* A debug buffer is raw tensors, so only its name can tell. */
static bool is_debug_buffer(const char *path) {
    dhi_str name = dhi_str_of(dhi_base_name(path));
    return dhi_str_starts(name, "debug") && dhi_str_ends(name, ".bin");
}

static dhm_status role_of_text(const dhi_input *input, dhi_file_role *role) {
    enum { HEAD = 4096 };
    dhi_str head = dhi_str_first(dhi_input_text(input), HEAD);
    if (dhi_str_find(head, "\"format\": \"dhmap\"") != DHI_NOWHERE) {
        *role = DHI_FILE_SIDECAR;
        return DHM_OK;
    }
    if (memchr(head.data, 0, head.size) || dhi_str_find(head, "methods") == DHI_NOWHERE ||
        dhi_check_density(input, NULL) != DHM_OK)
        return DHM_OK;
    /* Other documents have that word too, so a map written by hand must read as one. */
    dhm_map *map = NULL;
    dhm_status status = dhm_sidecar_parse(input->data, input->size, input->name, &map, NULL);
    for (size_t i = 0; status == DHM_OK && i < map->methods.count; i++)
        if (map->methods.items[i]->nodes.count || map->methods.items[i]->instructions.count)
            *role = map->has_fingerprint ? DHI_FILE_SIDECAR : DHI_FILE_RECORD;
    dhm_map_free(map);
    return status == DHM_ERROR_MEMORY ? status : DHM_OK;
}

dhm_status dhi_role_of_content(const dhi_input *input, dhi_file_role *role) {
    const dhi_importer *importer = dhi_importer_for(input);
    if (importer && (!importer->is_surely || importer->is_surely(input))) {
        *role = importer->join ? DHI_FILE_PROGRAM : DHI_FILE_RECORD;
        return DHM_OK;
    }
    if (dhi_kind_of_file(input).role == DHI_FILE_DATA) {
        *role = DHI_FILE_DATA;
        return DHM_OK;
    }
    DHI_TRY(role_of_text(input, role));
    const dhi_reader *reader = *role == DHI_FILE_OTHER ? dhi_reader_for(input) : NULL;
    if (reader == &dhi_csv_reader && dhi_explain_unread(input))
        return DHM_OK;
    if (reader && (!reader->is_surely || reader->is_surely(input)))
        *role = reader->turn == DHI_TRY_LAST ? DHI_FILE_TABLE : DHI_FILE_TRACE;
    return DHM_OK;
}

dhm_status dhi_role_of_file(const char *path, dhi_file_role *role, dhm_error *error) {
    struct stat about;
    *role = DHI_FILE_OTHER;
    if (strcmp(path, "-") == 0 || stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return DHM_OK;
    dhi_input input = {0};
    dhm_status status = dhi_input_open(&input, path, NULL);
    if (status == DHM_OK)
        status = dhi_input_unpack(&input, NULL);
    bool is_dump = status == DHM_OK && dhi_kind_of_file(&input).role == DHI_FILE_TRACE;
    if (is_debug_buffer(path) && !is_dump)
        *role = DHI_FILE_DATA;
    else if (status == DHM_OK)
        status = dhi_role_of_content(&input, role);
    dhi_input_close(&input);
    return status == DHM_ERROR_MEMORY ? dhi_no_memory(error) : DHM_OK;
}
