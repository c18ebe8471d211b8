/* A microcontroller has no file system, so its runner prints the ETDump to the console in base64:
 *
 *     echo "DAQAAAgAAABFRDAw…" | base64 -d >etdump.bin
 *
 * The dump is found by its own mark, whatever stands around it, and may be folded into lines. A
 * logger may start each of those with a prefix, such as a time, and may colour them. */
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

static dhi_str leading_digits(dhi_str text) {
    size_t count = 0;
    while (count < text.size && digit_value((unsigned char)text.data[count]) >= 0)
        count++;
    return dhi_str_first(text, count);
}

/* Where the next dump starts in `text`, or DHI_NOWHERE. A mark with no digits before it is only
 * the log's own text. */
static size_t find_dump(dhi_str text) {
    for (size_t at = 0;; at++) {
        size_t found = dhi_str_find(dhi_str_from(text, at + MARK_AT), base64_mark);
        if (found == DHI_NOWHERE)
            return DHI_NOWHERE;
        at += found;
        if (leading_digits(dhi_str_first(dhi_str_from(text, at), MARK_AT)).size == MARK_AT)
            return at;
    }
}

/* The line up to its first digit. Colour codes, such as "\x1b[0m", hold none. */
static dhi_str skip_to_digits(dhi_str line) {
    while (line.size && digit_value((unsigned char)line.data[0]) < 0) {
        bool is_code = dhi_str_strip_prefix(&line, "\x1b[");
        while (is_code && line.size && (dhi_is_digit(line.data[0]) || line.data[0] == ';'))
            line = dhi_str_from(line, 1);
        line = dhi_str_from(line, 1);
    }
    return line;
}

/* The last stretch of digits in the line, before the quote that may end the dump. */
static dhi_str trailing_digits(dhi_str line) {
    dhi_str rest = dhi_str_first(line, dhi_str_find_last(line, "\""));
    dhi_str last = {0};
    while ((rest = skip_to_digits(rest)).size) {
        last = leading_digits(rest);
        rest = dhi_str_from(rest, last.size);
    }
    return last;
}

typedef struct decoder {
    dhi_cursor *cursor;
    byte_vec *dumps;
    uint64_t size, decoded; /* the first four bytes say how many follow */
    uint32_t bits;
    unsigned held;
    size_t width; /* how many digits a whole line has after its prefix; 0 where lines have none */
} decoder;

static uint64_t digits_wanted(const decoder *self) {
    return ((self->size - self->decoded) * 8 - self->held + 5) / 6;
}

/* Moves the cursor past the digits that it uses. */
static void decode(decoder *self, dhi_str digits) {
    size_t used = 0;
    while (used < digits.size && self->decoded < self->size) {
        self->bits = self->bits << 6 | (uint32_t)digit_value((unsigned char)digits.data[used++]);
        self->held += 6;
        if (self->held < 8)
            continue;
        self->held -= 8;
        uint8_t byte = (uint8_t)(self->bits >> self->held);
        self->size += self->decoded < 4 ? (uint64_t)byte << 8 * self->decoded : 0;
        self->decoded++;
        if (!dhi_cursor_allocated(self->cursor, dhi_vec_push(self->dumps, byte)))
            return;
    }
    self->cursor->at = dhi_cursor_place(self->cursor, digits) + used;
}

static dhi_str rest_of_line(const dhi_cursor *cursor) {
    dhi_str rest = dhi_cursor_rest(cursor);
    size_t count = 0;
    while (count < rest.size && rest.data[count] != '\r' && rest.data[count] != '\n')
        count++;
    return dhi_str_first(rest, count);
}

/* Moves to the next line that is not empty. False where this one holds more than colour codes. */
static bool leave_line(dhi_cursor *cursor) {
    dhi_str rest = rest_of_line(cursor);
    if (skip_to_digits(rest).size || dhi_str_find(rest, "\"") != DHI_NOWHERE)
        return false;
    dhi_cursor_take(cursor, rest.size);
    while (dhi_cursor_peek(cursor) == '\r' || dhi_cursor_peek(cursor) == '\n')
        dhi_cursor_take(cursor, 1);
    return true;
}

/* The dump's digits in the cursor's line. A prefix has letters and numbers too, so there only the
 * count of digits tells the dump from another message. The second line shows the width, which is no
 * less than the first line's. */
static dhi_str digits_of_line(decoder *self, size_t first_width, bool is_second) {
    dhi_str line = rest_of_line(self->cursor);
    dhi_str leading = leading_digits(line);
    dhi_str trailing = trailing_digits(line);
    uint64_t wanted = digits_wanted(self);
    if (is_second && trailing.data != leading.data && leading.size != wanted &&
        (trailing.size >= first_width || trailing.size == wanted))
        self->width = trailing.size;
    if (!self->width)
        return leading;
    return trailing.size == (wanted < self->width ? wanted : self->width) ? trailing : (dhi_str){0};
}

/* Appends the dump at the cursor. */
static void decode_dump(dhi_cursor *cursor, byte_vec *dumps) {
    decoder self = {cursor, dumps, .size = 4};
    dhi_str first = leading_digits(dhi_cursor_rest(cursor));
    decode(&self, first);
    for (bool is_second = true; self.decoded < self.size && cursor->status == DHM_OK;
         is_second = false) {
        dhi_str digits =
            leave_line(cursor) ? digits_of_line(&self, first.size, is_second) : (dhi_str){0};
        if (digits.size)
            decode(&self, digits);
        else
            dhi_cursor_fail(cursor, cursor->at, DHM_ERROR_MALFORMED,
                            "the base64 ETDump breaks off after %" PRIu64 " of its %" PRIu64
                            " bytes; the console may have dropped or added characters",
                            self.decoded, self.size);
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
    decoded.packed_size = input->packed_size;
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
