/* The checked cursor through which every parser touches untrusted bytes.
 *
 * The first failure is kept, with its place, and the cursor then reads as empty: loads give zero
 * and loops end. So a parser may read on, and test `status` where it has to decide something. */
#ifndef DHI_BASE_CURSOR_H
#define DHI_BASE_CURSOR_H

#include "base/input.h"

typedef struct dhi_cursor {
    const uint8_t *data;
    size_t size;
    size_t at;          /* the next byte for sequential reads */
    size_t origin;      /* where `data` starts in the file, for messages */
    size_t packed_size; /* of the file that it was inflated from, or 0 */
    const char *file;
    bool is_text; /* errors give a line and column, not a byte */
    dhm_status status;
    dhm_error *error;
} dhi_cursor;

dhi_cursor dhi_cursor_binary(const dhi_input *input, dhm_error *error);
dhi_cursor dhi_cursor_text(const dhi_input *input, dhm_error *error);

/* A cursor over part of another. Its failures do not reach `outer`, so return its status. */
dhi_cursor dhi_cursor_slice(dhi_cursor *outer, uint64_t at, uint64_t size);

/* Each records a failure at byte `at`, unless there is one, and returns the cursor's status. */
dhm_status dhi_cursor_fail(dhi_cursor *cursor, size_t at, dhm_status status, const char *format,
                           ...) DHI_PRINTF(4, 5);
dhm_status dhi_cursor_overrun(dhi_cursor *cursor, uint64_t at, uint64_t size) DHI_COLD;

/* Stops the cursor where `status`, from a call that filled the same error, is a failure; the error
 * gains the cursor's file and place. Returns whether all is still well. */
bool dhi_cursor_check(dhi_cursor *cursor, dhm_status status);

/* Stops the cursor for want of memory unless `allocated`. Returns whether all is still well. */
bool dhi_cursor_allocated(dhi_cursor *cursor, bool allocated);

/* Whether `size` bytes lie at `at`. Where they do not, the cursor fails. */
static inline bool dhi_cursor_holds(dhi_cursor *cursor, uint64_t at, uint64_t size) {
    if (at <= cursor->size && size <= cursor->size - at)
        return true;
    dhi_cursor_overrun(cursor, at, size);
    return false;
}

/* A little-endian number of 1, 2, 4 or 8 bytes at `at`. */
static inline uint64_t dhi_cursor_load(dhi_cursor *cursor, uint64_t at, size_t width) {
    uint64_t value = 0;
    if (!dhi_cursor_holds(cursor, at, width))
        return 0;
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    memcpy(&value, cursor->data + at, width);
#else
    for (size_t i = width; i-- > 0;)
        value = value << 8 | cursor->data[at + i];
#endif
    return value;
}

static inline dhi_str dhi_cursor_bytes(dhi_cursor *cursor, uint64_t at, uint64_t size) {
    if (!dhi_cursor_holds(cursor, at, size))
        return (dhi_str){0};
    return (dhi_str){(const char *)cursor->data + at, (size_t)size};
}

/* Asks the processor for bytes that will soon be read. Any position is harmless. */
static inline void dhi_cursor_prefetch(const dhi_cursor *cursor, uint64_t at) {
    if (at < cursor->size)
        DHI_PREFETCH(cursor->data + at);
}

/* The bytes not yet read. */
static inline dhi_str dhi_cursor_rest(const dhi_cursor *cursor) {
    return dhi_str_from((dhi_str){(const char *)cursor->data, cursor->size}, cursor->at);
}

/* The next byte, or -1 at the end. */
static inline int dhi_cursor_peek(const dhi_cursor *cursor) {
    return cursor->at < cursor->size ? cursor->data[cursor->at] : -1;
}

static inline dhi_str dhi_cursor_take(dhi_cursor *cursor, uint64_t size) {
    dhi_str bytes = dhi_cursor_bytes(cursor, cursor->at, size);
    cursor->at += bytes.size;
    return bytes;
}

/* Takes the next line, less its LF, CRLF or CR. False at the end. */
bool dhi_cursor_line(dhi_cursor *cursor, dhi_str *line);

/* Where a slice that this cursor gave starts, for dhi_cursor_fail. */
static inline size_t dhi_cursor_place(const dhi_cursor *cursor, dhi_str slice) {
    uintptr_t distance = (uintptr_t)slice.data - (uintptr_t)cursor->data;
    return distance <= cursor->size ? (size_t)distance : cursor->at;
}

/* Whether `input` has `magic` at byte `at`. */
static inline bool dhi_has_magic(const dhi_input *input, size_t at, const char *magic) {
    return dhi_str_starts(dhi_str_from(dhi_input_text(input), at), magic);
}

#endif
