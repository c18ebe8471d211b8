#include "map/compose.h"

#include <inttypes.h>
#include <stdio.h>

static int compare_positions(const void *a, const void *b) {
    return DHI_ORDER(*(const size_t *)a, *(const size_t *)b);
}

static int compare_ids(const void *left, const void *right) {
    const dhm_id *a = left;
    const dhm_id *b = right;
    if (a->kind != b->kind)
        return DHI_ORDER(a->kind, b->kind);
    return a->kind == DHM_ID_STRING ? strcmp(a->text, b->text) : DHI_ORDER(a->number, b->number);
}

/* Sorts, drops repeats, and returns how many are left. */
static size_t make_set(void *items, size_t count, size_t size,
                       int (*compare)(const void *, const void *)) {
    dhi_sort(items, count, size, compare);
    char *bytes = items;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!kept || compare(bytes + (kept - 1) * size, bytes + i * size))
            memmove(bytes + kept++ * size, bytes + i * size, size);
    return kept;
}

static void note_dangling(dhi_resolver *resolver, const char *method, uint32_t index, dhm_id id,
                          dhm_id link) {
    char link_text[DHI_ID_TEXT_SIZE];
    char id_text[DHI_ID_TEXT_SIZE];
    size_t used = strlen(resolver->dangling_names);
    char *end = resolver->dangling_names + used;
    size_t room = sizeof resolver->dangling_names - used;
    resolver->dangling++;
    if (dhi_str_ends(dhi_str_of(resolver->dangling_names), "..."))
        return;
    int length = snprintf(end, room, "%s%s (named by %s in %.80s[%" PRIu32 "])", used ? ", " : "",
                          dhi_id_spell(link, link_text), dhi_id_spell(id, id_text), method, index);
    if ((size_t)length + sizeof ", ..." > room)
        (void)snprintf(end, room, ", ...");
}

static dhm_status take(dhi_resolver *resolver, const dhm_entry *entry, dhi_links links,
                       dhm_error *error) {
    size_t count = entry->handle_count + links.count;
    if (count > DHI_MAX_COMPOSED - resolver->copied)
        return dhi_fail(error, DHM_ERROR_LIMIT,
                        "the links lead to more than the limit of %u handles and identifiers",
                        DHI_MAX_COMPOSED);
    resolver->copied += count;
    DHI_TRY(dhi_allocated(dhi_vec_reserve(&resolver->handles, entry->handle_count) &&
                              dhi_vec_reserve(&resolver->links, links.count),
                          error));
    for (size_t i = 0; i < entry->handle_count; i++)
        resolver->handles.items[resolver->handles.count++] = entry->handles[i];
    for (size_t i = 0; i < links.count; i++)
        resolver->links.items[resolver->links.count++] = links.ids[i];
    return DHM_OK;
}

/* Adds `entry` with its own handles, and the handles and links of its sources. All are sets, so
 * that the result does not depend on which stages were joined first. */
static dhm_status add_resolved(dhi_resolver *resolver, const dhm_entry *entry,
                               dhi_entry_remark remark, const dhm_entries *earlier,
                               dhm_entries *into, dhm_error *error) {
    size_t *sources = resolver->sources.items;
    size_t count = make_set(sources, resolver->sources.count, sizeof *sources, compare_positions);
    resolver->handles.count = resolver->links.count = 0;
    DHI_TRY(take(resolver, entry, (dhi_links){0}, error));
    dhm_entry source;
    for (size_t i = 0; i < count && dhm_entries_at(earlier, sources[i], &source); i++) {
        DHI_TRY(take(resolver, &source, dhi_entries_links(earlier, sources[i]), error));
        dhi_entry_remark its = dhi_entries_remark(earlier, sources[i]);
        remark.is_unknown |= its.is_unknown;
        remark.op = remark.op || count > 1 ? remark.op : its.op;
    }
    remark.is_unknown &= !resolver->handles.count;
    DHI_TRY(dhi_entries_add_remarked(into, entry->id, resolver->handles.items,
                                     resolver->handles.count, remark, error));
    count = make_set(resolver->links.items, resolver->links.count, sizeof(dhm_id), compare_ids);
    return count ? dhi_entries_link_last(into, resolver->links.items, count, error) : DHM_OK;
}

dhm_status dhi_resolve_entries(dhi_resolver *resolver, const char *method,
                               const dhm_entries *earlier, const dhm_instruction *later,
                               dhm_entries *into, dhm_error *error) {
    dhm_entry entry;
    for (size_t i = 0; dhm_entries_at(later->entries, i, &entry); i++) {
        dhi_links links = dhi_entries_links(later->entries, i);
        resolver->sources.count = 0;
        for (size_t j = 0; j < links.count; j++) {
            size_t position = dhi_entries_match(earlier, links.ids[j], false);
            if (position == DHI_NOWHERE)
                note_dangling(resolver, method, later->index, entry.id, links.ids[j]);
            else if (!dhi_vec_push(&resolver->sources, position))
                return dhi_no_memory(error);
        }
        DHI_TRY(add_resolved(resolver, &entry, dhi_entries_remark(later->entries, i), earlier, into,
                             error));
    }
    into->untyped = later->entries->untyped;
    return DHM_OK;
}

void dhi_resolver_free(dhi_resolver *resolver) {
    free(resolver->sources.items);
    free(resolver->handles.items);
    free(resolver->links.items);
}
