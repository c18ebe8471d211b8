/* Lets a later compiler stage write its own map. */
#include "map/model.h"

#include <dhmap/compose.h>

#include <inttypes.h>

static bool is_valid(dhm_id id) {
    dhi_str text = dhi_str_of(id.text);
    if (id.kind == DHM_ID_INTEGER)
        return !id.text && id.number >= -DHM_ID_MAX && id.number <= DHM_ID_MAX;
    return id.kind == DHM_ID_STRING && id.text && dhi_utf8_prefix(text) == text.size;
}

static dhm_status add_link(dhm_entries *entries, const dhm_link *link, dhm_error *error) {
    char spelling[DHI_ID_TEXT_SIZE];
    for (size_t i = 0; i < link->from_count; i++)
        if (!link->from || !is_valid(link->from[i]))
            return dhi_fail(error, DHM_ERROR_ID_INVALID,
                            "identifier %s comes from one that is neither UTF-8 text nor an "
                            "integer within 2^53 - 1",
                            dhi_id_spell(link->id, spelling));
    DHI_TRY(dhi_entries_add(entries, link->id, NULL, 0, error));
    return link->from_count ? dhi_entries_link_last(entries, link->from, link->from_count, error)
                            : DHM_OK;
}

/* The instruction is placed last, so that a failure leaves no half of one behind. */
static dhm_status fill_and_place(dhm_method *method, dhm_instruction *call, const dhm_link *links,
                                 size_t count, dhm_error *error) {
    DHI_TRY(dhi_allocated(dhi_arena_keep(&method->map->arena, call->backend, &call->backend) &&
                              dhi_instruction_entries(method->map, call),
                          error));
    for (size_t i = 0; i < count; i++)
        DHI_TRY(add_link(call->entries, &links[i], error));
    dhi_instruction *slot = dhi_method_instruction(method, call->index, NULL);
    DHI_TRY(dhi_allocated(slot, error));
    slot->call = *call;
    return DHM_OK;
}

dhm_status dhm_map_add_links(dhm_map *map, const char *method, uint32_t index, const char *backend,
                             const dhm_link *links, size_t link_count, dhm_error *error) {
    if (!map || !method || (!links && link_count))
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the map, the method or the links are NULL");
    const dhm_method *found = dhm_map_find_method(map, method);
    if (!found)
        return dhi_fail(error, DHM_ERROR_NOT_FOUND, "the map has no method %s", method);
    if (dhi_method_find(found, index))
        return dhi_fail(error, DHM_ERROR_DUPLICATE, "method %s already has an instruction %" PRIu32,
                        method, index);
    dhm_instruction call = {.index = index, .kind = DHM_INSTRUCTION_DELEGATE, .backend = backend};
    dhm_status status =
        fill_and_place(map->methods.items[found->number], &call, links, link_count, error);
    if (status != DHM_OK && call.entries)
        dhi_entries_free(call.entries);
    return status;
}
