#include "import/refusals.h"

#include <inttypes.h>

typedef struct matcher {
    dhi_table reasons;   /* method, node and handle -> the reason */
    dhi_table namesakes; /* node and handle -> how many nodes have them */
} matcher;

static dhi_slot *slot_of(dhi_table *table, const char *method, const char *node,
                         dhm_handle handle) {
    const char *key = dhi_arena_printf(&table->arena, "%" PRIu32 " %zu %s%s", handle, strlen(node),
                                       node, method ? method : "");
    return key ? dhi_table_put(table, key, strlen(key), NULL) : NULL;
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

static dhm_status count_namesakes(const dhm_method *method, dhi_table *namesakes,
                                  dhm_error *error) {
    for (size_t i = 0; i < method->nodes.count; i++) {
        const dhm_node_info *info = &method->nodes.items[i]->info;
        dhi_slot *slot = slot_of(namesakes, NULL, info->name, info->handle);
        DHI_TRY(dhi_allocated(slot, error));
        slot->number++;
    }
    return DHM_OK;
}

static dhm_status give_reasons(dhm_method *method, matcher *self, dhm_error *error) {
    for (size_t i = 0; i < method->nodes.count; i++) {
        dhm_node_info *info = &method->nodes.items[i]->info;
        const dhi_slot *namesakes = slot_of(&self->namesakes, NULL, info->name, info->handle);
        const dhi_slot *slot = slot_of(&self->reasons, method->name, info->name, info->handle);
        DHI_TRY(dhi_allocated(namesakes && slot, error));
        if (!slot->pointer && namesakes->number == 1)
            slot = slot_of(&self->reasons, NULL, info->name, info->handle);
        DHI_TRY(dhi_allocated(slot, error));
        if (slot->pointer)
            info->reason = slot->pointer;
    }
    return DHM_OK;
}

dhm_status dhi_note_refusals(dhm_map *map, const dhm_refusal *refusals, size_t count,
                             dhm_error *error) {
    matcher self = {0};
    dhm_status status = DHM_OK;
    for (size_t i = 0; status == DHM_OK && i < count; i++)
        status = list_reason(map, &self.reasons, refusals ? &refusals[i] : NULL, error);
    for (size_t i = 0; status == DHM_OK && count && i < map->methods.count; i++)
        status = count_namesakes(map->methods.items[i], &self.namesakes, error);
    for (size_t i = 0; status == DHM_OK && count && i < map->methods.count; i++)
        status = give_reasons(map->methods.items[i], &self, error);
    dhi_table_free(&self.reasons);
    dhi_table_free(&self.namesakes);
    return status;
}
