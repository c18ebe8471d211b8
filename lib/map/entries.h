/* The table from identifiers to handles that a builder fills and a delegate call holds.
 *
 * Entries stay in the order in which they were added, and are named by that position. All their
 * handles lie in one array, since a large model has millions of entries with a few handles each. */
#ifndef DHI_ENTRIES_H
#define DHI_ENTRIES_H

#include "base/emit.h"
#include "base/table.h"
#include "map/handles.h"

#include <dhmap/builder.h>

typedef struct dhi_stored_entry {
    const char *text; /* NULL for an integer */
    int64_t number;
    uint32_t first_handle, handle_count;
} dhi_stored_entry;

/* The identifiers of an earlier compiler stage that an entry came from. */
typedef struct dhi_links {
    const dhm_id *ids; /* NULL where the entry has no `from` */
    size_t count;
} dhi_links;

/* What few entries state. */
typedef struct dhi_entry_remark {
    const char *op;  /* may be NULL */
    bool is_unknown; /* it has a source, though it has no handles */
} dhi_entry_remark;

/* All zero is empty. */
struct dhm_entries {
    DHI_VEC(dhi_stored_entry) stored;
    dhi_handle_vec handles;
    DHI_VEC(dhi_links) links;          /* by position; ends at the last entry that has any */
    DHI_VEC(dhi_entry_remark) remarks; /* likewise */
    dhi_table by_text;
    dhi_table by_number; /* leaves out an integer that equals its position */
    bool untyped;        /* the producer wrote integers as text, so "3" also stands for 3 */
    dhi_arena arena;
};

/* Adds an entry, even an empty one, with a normalised copy of `handles`. Fails, changing nothing,
 * with DHM_ERROR_ID_INVALID or DHM_ERROR_ID_DUPLICATE. */
dhm_status dhi_entries_add(dhm_entries *entries, dhm_id id, const dhm_handle *handles, size_t count,
                           dhm_error *error);

/* As dhi_entries_add, for an entry with a remark, which is copied. */
dhm_status dhi_entries_add_remarked(dhm_entries *entries, dhm_id id, const dhm_handle *handles,
                                    size_t count, dhi_entry_remark remark, dhm_error *error);
dhi_entry_remark dhi_entries_remark(const dhm_entries *entries, size_t position);

/* Gives the newest entry a copy of `ids` as its links. */
dhm_status dhi_entries_link_last(dhm_entries *entries, const dhm_id *ids, size_t count,
                                 dhm_error *error);
dhi_links dhi_entries_links(const dhm_entries *entries, size_t position);

/* The position of the entry for `id`, or DHI_NOWHERE. Where `untyped` is true here or in the table,
 * and the identifier is absent as given, its whole decimal spelling as the other type matches. */
size_t dhi_entries_match(const dhm_entries *entries, dhm_id id, bool untyped);

dhm_status dhi_entries_copy(dhm_entries *into, const dhm_entries *from, dhm_error *error);
void dhi_entries_free(dhm_entries *entries);

/* Spells an identifier for a message: 22, or "22" with its quotes. */
enum { DHI_ID_TEXT_SIZE = 208 };
const char *dhi_id_spell(dhm_id id, char text[DHI_ID_TEXT_SIZE]);

/* 3 for "3" and the reverse; the identifier itself where it has no other type. */
dhm_id dhi_id_as_other_type(dhm_id id, char text[DHI_ID_TEXT_SIZE]);

/* Adds an identifier to a JSON document; null for none. */
void dhi_emit_id(dhi_emit *emit, cJSON *parent, const char *key, dhm_id id);

#endif
