#include "base/text.h"

#include <stdio.h>

bool dhi_same(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

bool dhi_str_ends(dhi_str text, const char *suffix) {
    size_t size = strlen(suffix);
    return size <= text.size && dhi_str_is(dhi_str_from(text, text.size - size), suffix);
}

static int lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool dhi_str_is_nocase(dhi_str text, const char *word) {
    if (text.size != strlen(word))
        return false;
    for (size_t i = 0; i < text.size; i++)
        if (lower(text.data[i]) != lower(word[i]))
            return false;
    return true;
}

bool dhi_str_among(dhi_str text, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if ((!text.size || !words[i] || words[i][0] == text.data[0]) && dhi_str_is(text, words[i]))
            return true;
    return false;
}

bool dhi_str_strip_suffix(dhi_str *text, const char *suffix) {
    if (!dhi_str_ends(*text, suffix))
        return false;
    text->size -= strlen(suffix);
    return true;
}

size_t dhi_str_find(dhi_str text, const char *needle) {
    size_t size = strlen(needle);
    for (size_t at = 0; size && size <= text.size - at; at++) {
        const char *hit = memchr(text.data + at, needle[0], text.size - at - size + 1);
        if (!hit)
            break;
        at = (size_t)(hit - text.data);
        if (memcmp(hit, needle, size) == 0)
            return at;
    }
    return DHI_NOWHERE;
}

size_t dhi_str_find_last(dhi_str text, const char *needle) {
    size_t size = strlen(needle);
    for (size_t end = text.size; size && end >= size; end--)
        if (text.data[end - size] == needle[0] && memcmp(text.data + end - size, needle, size) == 0)
            return end - size;
    return DHI_NOWHERE;
}

dhi_str dhi_str_trim(dhi_str text) {
    while (text.size && dhi_is_space(text.data[0]))
        text = dhi_str_from(text, 1);
    while (text.size && dhi_is_space(text.data[text.size - 1]))
        text.size--;
    return text;
}

bool dhi_str_split(dhi_str *rest, char separator, dhi_str *piece) {
    if (!rest->data)
        return false;
    const char *hit = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
    *piece = hit ? dhi_str_first(*rest, (size_t)(hit - rest->data)) : *rest;
    *rest = hit ? dhi_str_from(*rest, piece->size + 1) : (dhi_str){0};
    return true;
}

const char *dhi_base_name(const char *path) {
    const char *name = path;
    for (; *path; path++)
        if (*path == '/' || *path == '\\')
            name = path + 1;
    return name;
}

size_t dhi_utf8_decode(dhi_str text, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (!text.size)
        return 0;
    uint32_t value = (unsigned char)text.data[0];
    size_t length = value < 0x80 ? 1 : value < 0xc0 ? 0 : value < 0xe0 ? 2 : value < 0xf0 ? 3 : 4;
    if (!length || length > text.size || value >= 0xf8)
        return 0;
    if (length > 1)
        value &= 0xffU >> (length + 1);
    for (size_t i = 1; i < length; i++) {
        unsigned char next = (unsigned char)text.data[i];
        if ((next & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (next & 0x3fU);
    }
    if (value < least[length] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000))
        return 0;
    *code = value;
    return length;
}

size_t dhi_utf8_encode(uint32_t code, char bytes[4]) {
    static const unsigned char marks[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(marks[length] | code);
    return length;
}

/* Whether the eight bytes are all ASCII, and none is NUL. */
static bool are_plain(const char *bytes) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return !((word | (word - ones)) & ones << 7);
}

size_t dhi_utf8_prefix(dhi_str text) {
    size_t at = 0;
    while (text.size - at >= sizeof(uint64_t) && are_plain(text.data + at))
        at += sizeof(uint64_t);
    while (at < text.size && text.data[at]) {
        uint32_t code;
        size_t length = (unsigned char)text.data[at] < 0x80
                            ? 1
                            : dhi_utf8_decode(dhi_str_from(text, at), &code);
        if (!length)
            break;
        at += length;
    }
    return at;
}

/* C0, DEL and C1, and the marks that reorder the text around them. */
static bool is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

dhi_str dhi_take_printable(dhi_str *rest, size_t most) {
    dhi_str plain = {rest->data, 0};
    most = most < rest->size ? most : rest->size;
    while (plain.size < most && plain.data[plain.size] >= 0x20 && plain.data[plain.size] < 0x7f)
        plain.size++;
    *rest = dhi_str_from(*rest, plain.size);
    return plain;
}

dhi_str dhi_escape_next(dhi_str *rest, char spelling[DHI_ESCAPE_SIZE]) {
    uint32_t code = (unsigned char)rest->data[0];
    size_t length = dhi_utf8_decode(*rest, &code);
    dhi_str shown = dhi_str_first(*rest, length);
    if (!length || is_control(code)) {
        (void)snprintf(spelling, DHI_ESCAPE_SIZE, code < 0x100 ? "\\x%02x" : "\\u%04x",
                       (unsigned)(code & 0xffff));
        shown = dhi_str_of(spelling);
    }
    *rest = dhi_str_from(*rest, length ? length : 1);
    return shown;
}

void dhi_escape_into(char *buffer, size_t size, const char *text) {
    size_t used = 0;
    for (dhi_str rest = dhi_str_of(text); rest.size;) {
        char spelling[DHI_ESCAPE_SIZE];
        dhi_str shown = dhi_escape_next(&rest, spelling);
        if (shown.size >= size - used)
            break;
        memcpy(buffer + used, shown.data, shown.size);
        used += shown.size;
    }
    buffer[used] = '\0';
}
