/* A table from byte strings to numbers or pointers, over uthash. All zero is an empty table.
 *
 * Keys are copied, and are never removed. A new slot is zero, so callers that store a position
 * in an array store it plus one, and zero means that it is not filled yet. */
#ifndef DHI_BASE_TABLE_H
#define DHI_BASE_TABLE_H

#include "base/arena.h"

typedef struct dhi_table {
    struct dhi_table_item *head;
    uint64_t *filter; /* a bit for each key's hash, once the table is large */
    size_t filter_bits;
    dhi_arena arena;
} dhi_table;

/* A slot stays where it is until its table is freed. */
typedef union dhi_slot {
    size_t number;
    void *pointer;
} dhi_slot;

/* NULL where the key is absent. */
dhi_slot *dhi_table_find(const dhi_table *table, const void *key, size_t size);

/* Finds the key, or adds a copy of it with a zero slot; `added`, which may be NULL, says which.
 * NULL when out of memory. */
dhi_slot *dhi_table_put(dhi_table *table, const void *key, size_t size, bool *added);

/* The table's own copy of the slot's key, with a NUL after it. */
const char *dhi_table_key(const dhi_slot *slot);

void dhi_table_free(dhi_table *table);

#endif
