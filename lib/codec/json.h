/* A pull reader for other systems' JSON: it builds no tree, and leaves numbers as text.
 *
 *     if (dhi_json_object(json))
 *         while (dhi_json_key(json, &key))
 *             if (dhi_str_is(key, "name"))
 *                 name = dhi_json_string(json);
 *             else
 *                 dhi_json_skip(json);
 *
 * Failures stay in the cursor, and loops then end. Every key's value must be read or skipped.
 * Strings may hold any bytes, and a backslash that starts no escape stands for itself.
 *
 * Producers that print JSON by hand need `lenient`. Valid JSON reads the same with it, and each of
 * these counts as one repair: a stray or missing comma; a string or key with unescaped quotes; an
 * object or array that stands in an object with no key, and is given the key "". */
#ifndef DHI_CODEC_JSON_H
#define DHI_CODEC_JSON_H

#include "base/arena.h"
#include "base/cursor.h"

typedef enum dhi_json_type {
    DHI_JSON_END, /* no value starts here */
    DHI_JSON_OBJECT,
    DHI_JSON_ARRAY,
    DHI_JSON_STRING,
    DHI_JSON_NULL,
    DHI_JSON_WORD /* a number, true, false, NaN or Infinity */
} dhi_json_type;

typedef struct dhi_json {
    dhi_cursor cursor;
    int depth;
    bool at_start;     /* no comma is due */
    dhi_arena decoded; /* strings that had escapes */
    bool cut_off;      /* the failure is that the text ended early */
    bool lenient;
    size_t repairs;
    size_t first_repair; /* its place in the cursor */
} dhi_json;

static inline dhi_json dhi_json_over(dhi_cursor cursor) {
    return (dhi_json){.cursor = cursor};
}

static inline dhi_json dhi_json_lenient(dhi_cursor cursor) {
    return (dhi_json){.cursor = cursor, .lenient = true};
}

/* The line of the first repair, counted from the start of the cursor. */
size_t dhi_json_repair_line(const dhi_json *json);

/* Passes over any log text, up to the first line nearby that opens an object or an array of them.
 * False, with the cursor unmoved, where there is none. */
bool dhi_json_seek(dhi_json *json);

/* Whether the next value is an object that has `key`, in any case, within `reach` bytes. It works
 * on a copy, so nothing moves or fails. */
bool dhi_json_has_key(const dhi_json *json, const char *key, size_t reach);

/* Ends the life of the strings read so far. The reader stays usable. */
void dhi_json_release(dhi_json *json);

dhi_json_type dhi_json_peek(dhi_json *json);

/* Each enters the next value, and is false where that is null, or fails where it is anything else.
 */
bool dhi_json_object(dhi_json *json);
bool dhi_json_array(dhi_json *json);

/* Each moves to the next member, and is false once it has left the object or array. */
bool dhi_json_key(dhi_json *json, dhi_str *key);
bool dhi_json_item(dhi_json *json);

/* A shortcut for many objects of one layout. `passed` is the text that dhi_json_key passed over,
 * with no repair, at the same position in an earlier object. Takes it where it comes again. */
static inline bool dhi_json_same_key(dhi_json *json, dhi_str passed) {
    dhi_str next = dhi_str_first(dhi_cursor_rest(&json->cursor), passed.size);
    if (passed.size < 4 || next.size < passed.size)
        return false;
    /* Comparisons of a fixed size need no call. The last may overlap the one before. */
    size_t last = passed.size - 4;
    for (size_t at = 0; at < last; at += 4)
        if (memcmp(next.data + at, passed.data + at, 4) != 0)
            return false;
    if (memcmp(next.data + last, passed.data + last, 4) != 0)
        return false;
    json->cursor.at += passed.size;
    json->at_start = false;
    return true;
}

/* A string, decoded. Its data is NULL for null. */
dhi_str dhi_json_string(dhi_json *json);

/* Likewise, but with its escapes as they are written. */
dhi_str dhi_json_undecoded(dhi_json *json);

/* As dhi_json_string, but the text of a number or another word is accepted too. */
dhi_str dhi_json_scalar(dhi_json *json);

/* The number less a ".0", which tools that hold every number as a float add. */
static inline dhi_str dhi_json_whole(dhi_str number) {
    bool has_point = number.size > 2 && memcmp(number.data + number.size - 2, ".0", 2) == 0;
    return has_point ? dhi_str_first(number, number.size - 2) : number;
}

/* A whole number, bare or in quotes. False for null; anything else is a failure. */
bool dhi_json_integer(dhi_json *json, int64_t *value);

/* Passes over one value. Only its brackets and strings are checked. */
void dhi_json_skip(dhi_json *json);

#endif
