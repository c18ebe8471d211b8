/* Slices of text, UTF-8 and escaping. Nothing here depends on the locale.
 *
 * A dhi_str points into text that someone else owns, usually an input, so a parser can cut it up
 * without allocating. Copy one with dhi_arena_text where it must outlive that text. */
#ifndef DHI_BASE_TEXT_H
#define DHI_BASE_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Borrowed and not terminated. `data` is NULL for text that is absent. */
typedef struct dhi_str {
    const char *data;
    size_t size;
} dhi_str;

/* For "%.*s" in messages, where a huge name must not drown the cause. */
#define DHI_STR_ARGS(text)                                                                         \
    (int)((text).size < 200 ? (text).size : 200), ((text).data ? (text).data : "")

static inline dhi_str dhi_str_of(const char *text) {
    return (dhi_str){text, text ? strlen(text) : 0};
}

static inline bool dhi_str_equal(dhi_str a, dhi_str b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool dhi_str_is(dhi_str text, const char *word) {
    return dhi_str_equal(text, dhi_str_of(word));
}

/* The text after, and the text of, its first `count` bytes; `count` may exceed the size. */
static inline dhi_str dhi_str_from(dhi_str text, size_t count) {
    count = count < text.size ? count : text.size;
    return count ? (dhi_str){text.data + count, text.size - count} : text;
}

static inline dhi_str dhi_str_first(dhi_str text, size_t count) {
    return (dhi_str){text.data, count < text.size ? count : text.size};
}

static inline bool dhi_is_digit(int c) {
    return c >= '0' && c <= '9';
}

static inline bool dhi_is_space(int c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

/* strcmp equality where either side may be NULL. */
bool dhi_same(const char *a, const char *b);

/* Inline, so that a literal prefix is compared with no call. */
static inline bool dhi_str_starts(dhi_str text, const char *prefix) {
    size_t size = strlen(prefix);
    return size <= text.size && (!size || memcmp(text.data, prefix, size) == 0);
}

bool dhi_str_ends(dhi_str text, const char *suffix);
bool dhi_str_is_nocase(dhi_str text, const char *word);
bool dhi_str_among(dhi_str text, const char *const *words, size_t count);

/* Remove the affix where it is present, and say whether it was. */
static inline bool dhi_str_strip_prefix(dhi_str *text, const char *prefix) {
    bool is_present = dhi_str_starts(*text, prefix);
    *text = dhi_str_from(*text, is_present ? strlen(prefix) : 0);
    return is_present;
}

bool dhi_str_strip_suffix(dhi_str *text, const char *suffix);

/* Where `needle` first or last starts, or DHI_NOWHERE. */
#define DHI_NOWHERE SIZE_MAX
size_t dhi_str_find(dhi_str text, const char *needle);
size_t dhi_str_find_last(dhi_str text, const char *needle);

dhi_str dhi_str_trim(dhi_str text);

/* Takes the text up to the next `separator`, or all of it, off `*rest`. False once used up. */
bool dhi_str_split(dhi_str *rest, char separator, dhi_str *piece);

/* The path after its last slash or backslash. */
const char *dhi_base_name(const char *path);

/* The length of the first character, which goes to `*code`; 0 where it is not valid UTF-8. */
size_t dhi_utf8_decode(dhi_str text, uint32_t *code);
size_t dhi_utf8_encode(uint32_t code, char bytes[4]);

/* How many leading bytes are valid UTF-8 with no NUL. */
size_t dhi_utf8_prefix(dhi_str text);

/* Takes one character off `*rest` and spells it so that a terminal only shows it. */
enum { DHI_ESCAPE_SIZE = 8 };
dhi_str dhi_escape_next(dhi_str *rest, char spelling[DHI_ESCAPE_SIZE]);

/* Takes up to `most` leading bytes of printable ASCII, which need no escape and fill a column each.
 */
dhi_str dhi_take_printable(dhi_str *rest, size_t most);

/* Escapes as much of `text` as fits, and terminates it. */
void dhi_escape_into(char *buffer, size_t size, const char *text);

#endif
