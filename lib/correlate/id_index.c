#include "correlate/id_index.h"

const char *dhi_id_text(dhm_id id, char digits[DHI_ID_TEXT_SIZE]) {
    return id.kind == DHM_ID_STRING ? id.text : dhi_id_spell(id, digits);
}

static dhm_status add_holder(dhi_table *table, const dhm_instruction *instruction, dhm_id id,
                             dhm_error *error) {
    char digits[DHI_ID_TEXT_SIZE];
    const char *spelling = dhi_id_text(id, digits);
    dhi_slot *slot = dhi_table_put(table, spelling, strlen(spelling), NULL);
    DHI_TRY(dhi_allocated(slot, error));
    dhi_id_holder link = {instruction, slot->pointer};
    if (!link.next || link.next->instruction != instruction)
        slot->pointer = dhi_arena_copy(&table->arena, &link, 1, sizeof link);
    return dhi_allocated(slot->pointer, error);
}

dhm_status dhi_id_index_build(dhi_id_index *index, const dhm_method *method, dhm_error *error) {
    for (size_t i = 0; !index->built && i < method->instructions.count; i++) {
        const dhm_instruction *instruction = &method->instructions.items[i]->call;
        dhm_entry entry;
        for (size_t j = 0; dhm_entries_at(instruction->entries, j, &entry); j++)
            DHI_TRY(add_holder(&index->by_spelling, instruction, entry.id, error));
    }
    index->built = true;
    return DHM_OK;
}

static const dhi_id_holder *spelled_alike(const dhi_id_index *index, dhm_id id) {
    char digits[DHI_ID_TEXT_SIZE];
    const char *spelling = dhi_id_text(id, digits);
    const dhi_slot *slot = dhi_table_find(&index->by_spelling, spelling, strlen(spelling));
    return slot ? slot->pointer : NULL;
}

const dhi_id_holder *dhi_id_index_next(const dhi_id_index *index, const dhi_id_holder *after,
                                       dhm_id id, bool untyped) {
    const dhi_id_holder *link = after ? after->next : spelled_alike(index, id);
    while (link && dhi_entries_match(link->instruction->entries, id, untyped) == DHI_NOWHERE)
        link = link->next;
    return link;
}

void dhi_id_index_free(dhi_id_index *index) {
    dhi_table_free(&index->by_spelling);
}
