#include "import/refusals.h"

#include <inttypes.h>

/* Its pointer is the reason. Where it has no method, its number counts the nodes that it fits. */
static dhi_slot *slot_of(dhi_table *reasons, const char *method, const char *node,
                         dhm_handle handle) {
    const char *key = dhi_arena_printf(&reasons->arena, "%" PRIu32 " %zu %s%s", handle,
                                       strlen(node), node, method ? method : "");
    return key ? dhi_table_put(reasons, key, strlen(key), NULL) : NULL;
}

static dhm_status list_reason(dhm_map *map, dhi_table *reasons, const dhm_refusal *refusal,
                              dhm_error *error) {
    if (!refusal || !refusal->node || !refusal->reason)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "a refusal needs a node and a reason");
    dhi_slot *slot = slot_of(reasons, refusal->method, refusal->node, refusal->handle);
    if (slot && !slot->pointer)
        slot->pointer = dhi_arena_text(&map->arena, dhi_str_of(refusal->reason));
    return dhi_allocated(slot && slot->pointer, error);
}

static dhm_status count_namesakes(const dhm_method *method, dhi_table *reasons, dhm_error *error) {
    for (size_t i = 0; i < method->nodes.count; i++) {
        const dhm_node_info *info = &method->nodes.items[i]->info;
        dhi_slot *slot = slot_of(reasons, NULL, info->name, info->handle);
        DHI_TRY(dhi_allocated(slot, error));
        slot->number++;
    }
    return DHM_OK;
}

static dhm_status give_reasons(dhm_method *method, dhi_table *reasons, dhm_error *error) {
    for (size_t i = 0; i < method->nodes.count; i++) {
        dhm_node_info *info = &method->nodes.items[i]->info;
        const dhi_slot *slot = slot_of(reasons, method->name, info->name, info->handle);
        if (slot && !slot->pointer)
            slot = slot_of(reasons, NULL, info->name, info->handle);
        DHI_TRY(dhi_allocated(slot, error));
        if (slot->pointer && slot->number <= 1)
            info->reason = slot->pointer;
    }
    return DHM_OK;
}

dhm_status dhi_note_refusals(dhm_map *map, const dhm_refusal *refusals, size_t count,
                             dhm_error *error) {
    dhi_table reasons = {0};
    dhm_status status = DHM_OK;
    for (size_t i = 0; status == DHM_OK && i < count; i++)
        status = list_reason(map, &reasons, refusals ? &refusals[i] : NULL, error);
    for (size_t i = 0; status == DHM_OK && count && i < map->methods.count; i++)
        status = count_namesakes(map->methods.items[i], &reasons, error);
    for (size_t i = 0; status == DHM_OK && count && i < map->methods.count; i++)
        status = give_reasons(map->methods.items[i], &reasons, error);
    dhi_table_free(&reasons);
    return status;
}
