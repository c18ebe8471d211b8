/* Tells a list from a program or a map, and reads either as a list. */
#include "base/document.h"
#include "codec/unpack.h"
#include "import/importer.h"
#include "oplist/list.h"
#include "runtimes/registry.h"

#include <dhmap/import.h>

/* A broken document counts as a list, whose reader then says what is wrong with it. */
static dhm_status holds_map(const dhi_input *input, bool *is_map, dhm_error *error) {
    dhi_str text = dhi_input_text(input);
    *is_map = dhi_importer_for(input) || dhi_kind_of_file(input).title;
    if (!*is_map)
        DHI_TRY(dhi_check_density(input, error));
    if (*is_map || dhi_str_find(text, "methods") == DHI_NOWHERE)
        return DHM_OK;
    dhi_document document;
    dhm_status status = dhi_document_parse(&document, input, NULL);
    *is_map = status == DHM_OK && cJSON_GetObjectItemCaseSensitive(document.root, "methods");
    dhi_document_free(&document);
    return status == DHM_ERROR_MEMORY ? dhi_no_memory(error) : DHM_OK;
}

/* A build needs even an operator that its program declares and never calls. */
static dhm_status add_declared(dhm_oplist *list, const dhi_input *input, dhm_map *map,
                               dhm_error *error) {
    const dhi_importer *importer = dhi_importer_for(input);
    if (!importer || !importer->list_operators)
        return DHM_OK;
    dhi_names names = {0};
    dhm_status status = importer->list_operators(input, map, &names, error);
    for (size_t i = 0; status == DHM_OK && i < names.count; i++)
        status = dhi_oplist_add_kernel(list, map, names.items[i], NULL, error);
    free((void *)names.items);
    return status;
}

static dhm_status list_map(const dhi_input *input, dhm_oplist **list, dhm_error *error) {
    dhm_map *map;
    DHI_TRY(dhm_map_open(
        DHM_OPEN(.source = input->name, .source_bytes = input->data, .source_size = input->size),
        &map, error));
    dhm_oplist *made = NULL;
    dhm_status status = dhm_oplist_from_map(map, &made, error);
    if (status == DHM_OK)
        status = add_declared(made, input, map, error);
    dhm_map_free(map);
    return dhi_oplist_deliver(made, status, list);
}

static dhm_status read_either(dhi_input *input, const dhm_oplist_options *options,
                              dhm_oplist **list, dhm_error *error) {
    bool is_map = false;
    DHI_TRY(dhi_input_decode(input, error));
    if (dhi_str_trim(dhi_input_text(input)).size) { /* The list's reader explains an empty file. */
        DHI_TRY(dhi_input_unpack(input, error));
        DHI_TRY(holds_map(input, &is_map, error));
    }
    return is_map ? list_map(input, list, error)
                  : dhm_oplist_parse(input->data, input->size, input->name, options, list, error);
}

dhm_status dhm_oplist_open(const char *path, const dhm_oplist_options *options, dhm_oplist **list,
                           dhm_error *error) {
    if (!list)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the place for the list is NULL");
    dhi_input input;
    DHI_TRY(dhi_input_open(&input, path, error));
    dhm_status status = read_either(&input, options, list, error);
    dhi_input_close(&input);
    return status;
}
