#include "map/entries.h"

#include "base/number.h"

#include <inttypes.h>
#include <stdio.h>

const char *dhi_id_spell(dhm_id id, char text[DHI_ID_TEXT_SIZE]) {
    if (id.kind == DHM_ID_INTEGER)
        (void)snprintf(text, DHI_ID_TEXT_SIZE, "%" PRId64, id.number);
    else
        (void)snprintf(text, DHI_ID_TEXT_SIZE, "\"%.200s\"", id.text ? id.text : "");
    return text;
}

dhm_id dhi_id_as_other_type(dhm_id id, char text[DHI_ID_TEXT_SIZE]) {
    int64_t number;
    if (id.kind == DHM_ID_INTEGER)
        return dhm_id_string(dhi_id_spell(id, text));
    return dhi_parse_canonical(dhi_str_of(id.text), &number) ? dhm_id_integer(number) : id;
}

void dhi_emit_id(dhi_emit *emit, cJSON *parent, const char *key, dhm_id id) {
    if (id.kind == DHM_ID_INTEGER)
        dhi_emit_int(emit, parent, key, id.number);
    else
        dhi_emit_string(emit, parent, key, id.text);
}

static size_t position_of(const dhm_entries *entries, dhm_id id) {
    const dhi_slot *slot = NULL;
    if (entries && id.kind == DHM_ID_STRING && id.text) {
        slot = dhi_table_find(&entries->by_text, id.text, strlen(id.text));
    } else if (entries && id.kind == DHM_ID_INTEGER) {
        if (id.number >= 0 && (uint64_t)id.number < entries->stored.count) {
            const dhi_stored_entry *own = &entries->stored.items[id.number];
            if (!own->text && own->number == id.number)
                return (size_t)id.number;
        }
        if (entries->by_number.head)
            slot = dhi_table_find(&entries->by_number, &id.number, sizeof id.number);
    }
    return slot ? slot->number : DHI_NOWHERE;
}

static dhm_status check_id(dhm_id id, dhm_error *error) {
    char spelling[DHI_ID_TEXT_SIZE];
    if (id.kind == DHM_ID_INTEGER) {
        if (id.number >= -DHM_ID_MAX && id.number <= DHM_ID_MAX)
            return DHM_OK;
        return dhi_fail(error, DHM_ERROR_ID_INVALID, "identifier %s is beyond 2^53 - 1",
                        dhi_id_spell(id, spelling));
    }
    dhi_str text = dhi_str_of(id.kind == DHM_ID_STRING ? id.text : NULL);
    if (!text.data || dhi_utf8_prefix(text) != text.size)
        return dhi_fail(error, DHM_ERROR_ID_INVALID, "identifier %s is not UTF-8 text",
                        dhi_id_spell((dhm_id){DHM_ID_STRING, 0, text.data}, spelling));
    return DHM_OK;
}

/* Makes `id` lead to the entry that is about to be added. */
static dhm_status claim(dhm_entries *entries, dhm_id id, dhi_stored_entry *stored,
                        dhm_error *error) {
    size_t position = entries->stored.count;
    bool is_text = id.kind == DHM_ID_STRING;
    bool added = is_text || position_of(entries, id) == DHI_NOWHERE;
    dhi_slot *slot = NULL;
    if (added && (is_text || id.number != (int64_t)position)) {
        slot = is_text ? dhi_table_put(&entries->by_text, id.text, strlen(id.text), &added)
                       : dhi_table_put(&entries->by_number, &id.number, sizeof id.number, NULL);
        DHI_TRY(dhi_allocated(slot, error));
    }
    char spelling[DHI_ID_TEXT_SIZE];
    if (!added)
        return dhi_fail(error, DHM_ERROR_ID_DUPLICATE, "identifier %s is already used",
                        dhi_id_spell(id, spelling));
    if (slot)
        slot->number = position;
    stored->text = is_text ? dhi_table_key(slot) : NULL;
    stored->number = is_text ? 0 : id.number;
    return DHM_OK;
}

/* Copies `handles` to just past the pool's end. They may be a view of the pool itself. */
static dhm_handle *stage(dhi_handle_vec *pool, const dhm_handle *handles, size_t count) {
    uintptr_t inside = ((uintptr_t)handles - (uintptr_t)pool->items) / sizeof *handles;
    if (count >= UINT32_MAX - pool->count || !dhi_vec_reserve(pool, count + 1))
        return NULL;
    dhm_handle *staged = pool->items + pool->count;
    if (count)
        memcpy(staged, inside < pool->count ? pool->items + inside : handles,
               count * sizeof *handles);
    return staged;
}

dhm_status dhi_entries_add(dhm_entries *entries, dhm_id id, const dhm_handle *handles, size_t count,
                           dhm_error *error) {
    DHI_TRY(check_id(id, error));
    dhm_handle *staged = stage(&entries->handles, handles, count);
    DHI_TRY(dhi_allocated(staged && dhi_vec_reserve(&entries->stored, 1), error));
    dhi_stored_entry stored = {.first_handle = (uint32_t)entries->handles.count,
                               .handle_count = (uint32_t)dhi_handles_normalise(staged, count)};
    DHI_TRY(claim(entries, id, &stored, error));
    entries->stored.items[entries->stored.count++] = stored;
    entries->handles.count += stored.handle_count;
    return DHM_OK;
}

/* All that can fail for the remark comes first, so that a failure adds no entry. */
dhm_status dhi_entries_add_remarked(dhm_entries *entries, dhm_id id, const dhm_handle *handles,
                                    size_t count, dhi_entry_remark remark, dhm_error *error) {
    if (!remark.op && !remark.is_unknown)
        return dhi_entries_add(entries, id, handles, count, error);
    size_t position = entries->stored.count;
    DHI_TRY(
        dhi_allocated(dhi_arena_keep(&entries->arena, remark.op, &remark.op) &&
                          dhi_vec_reserve(&entries->remarks, position + 1 - entries->remarks.count),
                      error));
    DHI_TRY(dhi_entries_add(entries, id, handles, count, error));
    while (entries->remarks.count < position)
        entries->remarks.items[entries->remarks.count++] = (dhi_entry_remark){0};
    entries->remarks.items[entries->remarks.count++] = remark;
    return DHM_OK;
}

dhi_entry_remark dhi_entries_remark(const dhm_entries *entries, size_t position) {
    return entries && position < entries->remarks.count ? entries->remarks.items[position]
                                                        : (dhi_entry_remark){0};
}

const char *dhm_entries_op(const dhm_entries *entries, size_t position) {
    return dhi_entries_remark(entries, position).op;
}

/* An entry that still points at an earlier stage has a source, but this map does not know it. */
dhm_source dhm_entries_source(const dhm_entries *entries, size_t position) {
    if (position < dhm_entries_count(entries) && entries->stored.items[position].handle_count)
        return DHM_SOURCE_HANDLES;
    bool has_source = position >= dhm_entries_count(entries) ||
                      dhi_entries_remark(entries, position).is_unknown ||
                      dhi_entries_links(entries, position).count;
    return has_source ? DHM_SOURCE_UNKNOWN : DHM_SOURCE_OVERHEAD;
}

dhm_status dhi_entries_link_last(dhm_entries *entries, const dhm_id *ids, size_t count,
                                 dhm_error *error) {
    dhm_id *copy = dhi_arena_copy(&entries->arena, ids, count, sizeof *ids);
    DHI_TRY(dhi_allocated(copy, error));
    for (size_t i = 0; i < count; i++)
        DHI_TRY(dhi_allocated(dhi_arena_keep(&entries->arena, ids[i].text, &copy[i].text), error));
    while (entries->links.count < entries->stored.count)
        if (!dhi_vec_push(&entries->links, (dhi_links){0}))
            return dhi_no_memory(error);
    entries->links.items[entries->stored.count - 1] = (dhi_links){copy, count};
    return DHM_OK;
}

dhi_links dhi_entries_links(const dhm_entries *entries, size_t position) {
    return entries && position < entries->links.count ? entries->links.items[position]
                                                      : (dhi_links){0};
}

size_t dhi_entries_match(const dhm_entries *entries, dhm_id id, bool untyped) {
    size_t position = position_of(entries, id);
    if (position != DHI_NOWHERE || !entries || !(untyped || entries->untyped))
        return position;
    char spelling[DHI_ID_TEXT_SIZE];
    return position_of(entries, dhi_id_as_other_type(id, spelling));
}

dhm_status dhi_entries_copy(dhm_entries *into, const dhm_entries *from, dhm_error *error) {
    dhm_entry entry;
    for (size_t i = 0; dhm_entries_at(from, i, &entry); i++) {
        DHI_TRY(dhi_entries_add_remarked(into, entry.id, entry.handles, entry.handle_count,
                                         dhi_entries_remark(from, i), error));
        dhi_links links = dhi_entries_links(from, i);
        if (links.ids)
            DHI_TRY(dhi_entries_link_last(into, links.ids, links.count, error));
    }
    into->untyped = from && from->untyped;
    return DHM_OK;
}

void dhi_entries_free(dhm_entries *entries) {
    free(entries->stored.items);
    free(entries->handles.items);
    free(entries->links.items);
    free(entries->remarks.items);
    dhi_table_free(&entries->by_text);
    dhi_table_free(&entries->by_number);
    dhi_arena_free(&entries->arena);
    *entries = (dhm_entries){0};
}

size_t dhm_entries_count(const dhm_entries *entries) {
    return entries ? entries->stored.count : 0;
}

bool dhm_entries_at(const dhm_entries *entries, size_t position, dhm_entry *entry) {
    if (!entries || position >= entries->stored.count)
        return false;
    const dhi_stored_entry *stored = &entries->stored.items[position];
    entry->id = stored->text ? dhm_id_string(stored->text) : dhm_id_integer(stored->number);
    entry->handles = entries->handles.items + stored->first_handle;
    entry->handle_count = stored->handle_count;
    return true;
}

bool dhm_entries_find(const dhm_entries *entries, dhm_id id, dhm_entry *entry) {
    return dhm_entries_at(entries, dhi_entries_match(entries, id, false), entry);
}

bool dhm_entries_next_with_handle(const dhm_entries *entries, dhm_handle handle, size_t *cursor,
                                  dhm_entry *entry) {
    dhm_entry candidate;
    while (dhm_entries_at(entries, *cursor, &candidate)) {
        ++*cursor;
        if (dhi_handles_contain(candidate.handles, candidate.handle_count, handle)) {
            *entry = candidate;
            return true;
        }
    }
    return false;
}
