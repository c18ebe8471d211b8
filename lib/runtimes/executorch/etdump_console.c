/* A microcontroller has no file system, so its runner prints the ETDump to the console in base64:
 *
 *     echo "DAQAAAgAAABFRDAw…" | base64 -d >etdump.bin
 *
 * The dump is found by its own mark, whatever stands around it, and may be folded into lines. */
#include "runtimes/executorch/etdump.h"

#include <inttypes.h>

/* The end of the zero byte before a dump's mark, and the mark "ED00", as base64 spells them.
 * MARK_AT characters of the dump come before these. */
static const char base64_mark[] = "BFRDAw";
enum { MARK_AT = 10 };

typedef DHI_VEC(uint8_t) byte_vec;

/* -1 for a character that is not base64. */
static int digit_value(int character) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *found = character > 0 ? strchr(digits, character) : NULL;
    return found ? (int)(found - digits) : -1;
}

/* Where the next dump starts in `text`, or DHI_NOWHERE. */
static size_t find_dump(dhi_str text) {
    size_t at = dhi_str_find(dhi_str_from(text, MARK_AT), base64_mark);
    for (size_t i = 0; at != DHI_NOWHERE && i < MARK_AT; i++)
        if (digit_value((unsigned char)text.data[at + i]) < 0)
            return DHI_NOWHERE;
    return at;
}

/* Appends the dump at the cursor. Its first four bytes say how many follow. */
static void decode_dump(dhi_cursor *cursor, byte_vec *dumps) {
    size_t first = dumps->count;
    uint64_t size = 4;
    uint32_t bits = 0;
    unsigned held = 0;
    while (dumps->count - first < size && cursor->status == DHM_OK) {
        int character = dhi_cursor_peek(cursor);
        int value = digit_value(character);
        if (value < 0 && character != '\r' && character != '\n')
            dhi_cursor_fail(cursor, cursor->at, DHM_ERROR_MALFORMED,
                            "the base64 ETDump breaks off after %zu of its %" PRIu64
                            " bytes; the console may have dropped or added characters",
                            dumps->count - first, size);
        dhi_cursor_take(cursor, 1);
        if (value < 0)
            continue;
        bits = bits << 6 | (uint32_t)value;
        held += 6;
        if (held < 8)
            continue;
        held -= 8;
        size_t position = dumps->count - first;
        uint8_t byte = (uint8_t)(bits >> held);
        size += position < 4 ? (uint64_t)byte << 8 * position : 0;
        dhi_cursor_allocated(cursor, dhi_vec_push(dumps, byte));
    }
}

static dhm_status read_log(const dhi_input *input, dhi_trace *trace, dhm_error *error) {
    dhi_cursor cursor = dhi_cursor_text(input, error);
    byte_vec dumps = {0};
    for (size_t at; (at = find_dump(dhi_cursor_rest(&cursor))) != DHI_NOWHERE;) {
        dhi_cursor_take(&cursor, at);
        decode_dump(&cursor, &dumps);
    }
    if (!dumps.count)
        dhi_cursor_fail(&cursor, 0, DHM_ERROR_UNRECOGNISED, "the log holds no ETDump in base64");
    dhm_status status = cursor.status;
    dhi_input decoded = dhi_input_borrow(dumps.items, dumps.count, input->name);
    if (status == DHM_OK)
        status = dhi_read_etdump(&decoded, trace, error);
    trace->review_clocks = dhi_review_microcontroller_clock;
    free(dumps.items);
    return status;
}

static bool holds_dump(const dhi_input *input) {
    return find_dump(dhi_input_text(input)) != DHI_NOWHERE;
}

const dhi_reader dhi_etdump_log_reader = {"etdump-log", "Console log with an ETDump in base64",
                                          DHI_TRY_BY_SEARCH, holds_dump, read_log};
