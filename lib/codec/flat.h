/* A checked FlatBuffers reader. Failures stay in the cursor, and later reads yield defaults.
 *
 * A field is named by its position in the schema's table, from 0. A union takes two: its type, then
 * its value. An absent table is all zero, and reads as one whose fields are all absent. */
#ifndef DHI_CODEC_FLAT_H
#define DHI_CODEC_FLAT_H

#include "base/bounds.h"
#include "base/cursor.h"

typedef struct dhi_flat {
    dhi_cursor cursor;
    uint64_t budget; /* what is left of DHI_MAX_FLAT_EXPANSION */
} dhi_flat;

typedef struct dhi_flat_table {
    size_t at;
    size_t vtable;
    size_t vtable_size;
} dhi_flat_table;

typedef struct dhi_flat_vector {
    size_t at; /* the first item */
    size_t count;
} dhi_flat_vector;

dhi_flat dhi_flat_over(dhi_cursor cursor);

void dhi_flat_exhausted(dhi_flat *flat, size_t at) DHI_COLD;

/* Charges a visit to the budget, and fails the cursor once that is used up. */
static inline bool dhi_flat_spend(dhi_flat *flat, size_t at, uint64_t cost) {
    if (cost > flat->budget) {
        dhi_flat_exhausted(flat, at);
        return false;
    }
    flat->budget -= cost;
    return true;
}

/* The table that the offset at byte `at` points to. The root's offset is a buffer's first word. */
static inline dhi_flat_table dhi_flat_follow(dhi_flat *flat, size_t at) {
    dhi_cursor *cursor = &flat->cursor;
    uint64_t table = at + dhi_cursor_load(cursor, at, 4);
    uint64_t vtable = table - (uint64_t)(int64_t)(int32_t)dhi_cursor_load(cursor, table, 4);
    uint64_t size = dhi_cursor_load(cursor, vtable, 2);
    if (!dhi_cursor_holds(cursor, vtable, size) || !dhi_flat_spend(flat, at, DHI_FLAT_TABLE_COST))
        return (dhi_flat_table){0};
    return (dhi_flat_table){(size_t)table, (size_t)vtable, (size_t)size};
}

/* Where a field's value lies, or 0 where it is absent. */
static inline size_t dhi_flat_field(dhi_flat *flat, dhi_flat_table table, unsigned field) {
    size_t slot = 4 + 2 * (size_t)field;
    if (slot + 2 > table.vtable_size)
        return 0;
    size_t offset = (size_t)dhi_cursor_load(&flat->cursor, table.vtable + slot, 2);
    return offset ? table.at + offset : 0;
}

/* An unsigned field of `width` bytes. */
static inline uint64_t dhi_flat_number(dhi_flat *flat, dhi_flat_table table, unsigned field,
                                       size_t width, uint64_t fallback) {
    size_t at = dhi_flat_field(flat, table, field);
    return at ? dhi_cursor_load(&flat->cursor, at, width) : fallback;
}

static inline int32_t dhi_flat_i32(dhi_flat *flat, dhi_flat_table table, unsigned field,
                                   int32_t fallback) {
    return (int32_t)dhi_flat_number(flat, table, field, 4, (uint32_t)fallback);
}

static inline dhi_flat_table dhi_flat_child(dhi_flat *flat, dhi_flat_table table, unsigned field) {
    size_t at = dhi_flat_field(flat, table, field);
    return at ? dhi_flat_follow(flat, at) : (dhi_flat_table){0};
}

/* A vector whose items are `width` bytes each (4 for tables), all of them inside the buffer. */
static inline dhi_flat_vector dhi_flat_items(dhi_flat *flat, dhi_flat_table table, unsigned field,
                                             size_t width) {
    size_t at = dhi_flat_field(flat, table, field);
    if (!at)
        return (dhi_flat_vector){0};
    uint64_t start = at + dhi_cursor_load(&flat->cursor, at, 4);
    uint64_t count = dhi_cursor_load(&flat->cursor, start, 4);
    if (!dhi_cursor_holds(&flat->cursor, start + 4, count * width) ||
        !dhi_flat_spend(flat, at, count * width))
        return (dhi_flat_vector){0};
    return (dhi_flat_vector){(size_t)start + 4, (size_t)count};
}

/* A string or a vector of bytes. Its data is NULL where the field is absent. */
static inline dhi_str dhi_flat_string(dhi_flat *flat, dhi_flat_table table, unsigned field) {
    dhi_flat_vector bytes = dhi_flat_items(flat, table, field, 1);
    return bytes.at ? dhi_cursor_bytes(&flat->cursor, bytes.at, bytes.count) : (dhi_str){0};
}

/* Fails the cursor for a position past the end, as a corrupt index gives. */
void dhi_flat_out_of_range(dhi_flat *flat, dhi_flat_vector vector, uint64_t position) DHI_COLD;

static inline dhi_flat_table dhi_flat_table_at(dhi_flat *flat, dhi_flat_vector vector,
                                               uint64_t position) {
    if (position >= vector.count) {
        dhi_flat_out_of_range(flat, vector, position);
        return (dhi_flat_table){0};
    }
    return dhi_flat_follow(flat, vector.at + 4 * (size_t)position);
}

static inline uint64_t dhi_flat_number_at(dhi_flat *flat, dhi_flat_vector vector, uint64_t position,
                                          size_t width) {
    if (position >= vector.count) {
        dhi_flat_out_of_range(flat, vector, position);
        return 0;
    }
    return dhi_cursor_load(&flat->cursor, vector.at + width * position, width);
}

#endif
