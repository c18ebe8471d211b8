#include "codec/json.h"

#include "base/bounds.h"
#include "base/number.h"

static inline int next_byte(dhi_cursor *cursor) {
    dhi_str rest = dhi_cursor_rest(cursor);
    size_t blanks = 0;
    while (blanks < rest.size && (uint8_t)rest.data[blanks] <= ' ' &&
           dhi_is_space(rest.data[blanks]))
        blanks++;
    cursor->at += blanks;
    return dhi_cursor_peek(cursor);
}

static bool expected(dhi_json *json, const char *what) {
    dhi_cursor *cursor = &json->cursor;
    json->cut_off |= cursor->status == DHM_OK && next_byte(cursor) < 0;
    if (next_byte(cursor) < 0)
        dhi_cursor_fail(cursor, cursor->at, DHM_ERROR_MALFORMED,
                        "cut off: the JSON ends where %s is expected", what);
    else
        dhi_cursor_fail(cursor, cursor->at, DHM_ERROR_MALFORMED, "%s is expected here", what);
    return false;
}

void dhi_json_release(dhi_json *json) {
    dhi_arena_free(&json->decoded);
}

static void repair(dhi_json *json) {
    if (!json->repairs++)
        json->first_repair = json->cursor.at;
}

size_t dhi_json_repair_line(const dhi_json *json) {
    dhi_cursor before = json->cursor;
    before.at = 0;
    size_t lines = 0;
    for (dhi_str line; before.at <= json->first_repair && dhi_cursor_line(&before, &line);)
        lines++;
    return lines;
}

static bool is_word_byte(int byte) {
    return dhi_is_digit(byte) || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || byte == '-' ||
           byte == '+' || byte == '.';
}

dhi_json_type dhi_json_peek(dhi_json *json) {
    int byte = next_byte(&json->cursor);
    if (byte == '"')
        return DHI_JSON_STRING;
    if (byte == '{' || byte == '[')
        return byte == '{' ? DHI_JSON_OBJECT : DHI_JSON_ARRAY;
    if (byte == 'n' && dhi_str_starts(dhi_cursor_rest(&json->cursor), "null"))
        return DHI_JSON_NULL;
    return is_word_byte(byte) ? DHI_JSON_WORD : DHI_JSON_END;
}

static inline dhi_str take_word(dhi_cursor *cursor) {
    dhi_str rest = dhi_cursor_rest(cursor);
    size_t length = 0;
    while (length < rest.size && dhi_is_digit(rest.data[length]))
        length++;
    while (length < rest.size && is_word_byte(rest.data[length]))
        length++;
    return dhi_cursor_take(cursor, length);
}

static bool enter(dhi_json *json, dhi_json_type wanted, const char *what) {
    dhi_json_type type = dhi_json_peek(json);
    if (type == DHI_JSON_NULL) {
        take_word(&json->cursor);
        return false;
    }
    if (type != wanted)
        return expected(json, what);
    if (++json->depth > DHI_MAX_NESTING) {
        dhi_cursor_fail(&json->cursor, json->cursor.at, DHM_ERROR_LIMIT,
                        "nested deeper than the limit of %d levels", DHI_MAX_NESTING);
        return false;
    }
    json->cursor.at++;
    json->at_start = true;
    return true;
}

bool dhi_json_object(dhi_json *json) {
    return enter(json, DHI_JSON_OBJECT, "an object");
}

bool dhi_json_array(dhi_json *json) {
    return enter(json, DHI_JSON_ARRAY, "an array");
}

/* Takes the comma before a member, or when lenient any number of them. */
static bool take_commas(dhi_json *json, bool first, char closer) {
    dhi_cursor *cursor = &json->cursor;
    size_t commas = 0;
    while (next_byte(cursor) == ',' && (json->lenient || (!first && !commas))) {
        cursor->at++;
        commas++;
    }
    int byte = next_byte(cursor);
    size_t commas_due = first || byte == closer ? 0 : 1;
    if (byte >= 0 && commas == commas_due)
        return true;
    bool starts_member = byte == '"' || byte == '{' || byte == '[';
    if (byte >= 0 && json->lenient && (commas || starts_member)) {
        repair(json);
        return true;
    }
    if (commas)
        return expected(json, closer == '}' ? "a key in quotes" : "a value");
    return expected(json, closer == '}' ? "a comma or '}'" : "a comma or ']'");
}

static bool next_member(dhi_json *json, char closer) {
    bool first = json->at_start;
    json->at_start = false;
    if (dhi_cursor_peek(&json->cursor) != closer && !take_commas(json, first, closer))
        return false;
    if (dhi_cursor_peek(&json->cursor) != closer)
        return true;
    json->cursor.at++;
    json->depth--;
    return false;
}

bool dhi_json_item(dhi_json *json) {
    return next_member(json, ']');
}

/* The first quote from `from` on that no backslash escapes, or DHI_NOWHERE. */
static size_t find_quote(dhi_str text, size_t from) {
    while (from < text.size) {
        const char *quote = memchr(text.data + from, '"', text.size - from);
        if (!quote)
            break;
        size_t at = (size_t)(quote - text.data);
        size_t backslashes = 0;
        while (backslashes < at && text.data[at - 1 - backslashes] == '\\')
            backslashes++;
        if (backslashes % 2 == 0)
            return at;
        from = at + 1;
    }
    return DHI_NOWHERE;
}

static size_t past_blanks(dhi_str text, size_t at) {
    while (at < text.size && (text.data[at] == ' ' || text.data[at] == '\t'))
        at++;
    return at;
}

static bool ends_line(dhi_str text, size_t at) {
    return at == text.size || text.data[at] == '\n' || text.data[at] == '\r';
}

/* Whether the text can start the next member, or is a closing bracket or the end of the line. */
static bool may_follow_comma(dhi_str text) {
    static const char *const words[] = {"true", "false", "null", "NaN", "Infinity"};
    static const char marks[] = "\"{[]},-";
    if (ends_line(text, 0) || dhi_is_digit(text.data[0]) ||
        memchr(marks, text.data[0], sizeof marks - 1))
        return true;
    for (size_t i = 0; i < DHI_COUNT(words); i++)
        if (dhi_str_starts(text, words[i]))
            return true;
    return false;
}

typedef enum string_role { AS_KEY = 1, AS_VALUE = 2, AS_EITHER = 3 } string_role;

/* Whether what comes `after` a quote can follow the end of a string. */
static bool may_follow_string(dhi_str after, string_role role) {
    size_t at = past_blanks(after, 0);
    if (ends_line(after, at))
        return true;
    if (after.data[at] == ':')
        return role & AS_KEY;
    if (!(role & AS_VALUE))
        return false;
    if (at && after.data[at] == '"')
        return true;
    while (at < after.size && (after.data[at] == '}' || after.data[at] == ']'))
        at = past_blanks(after, at + 1);
    if (ends_line(after, at) || after.data[at] == '{')
        return true;
    return after.data[at] == ',' &&
           may_follow_comma(dhi_str_from(after, past_blanks(after, at + 1)));
}

/* The quote at `first` cannot end the string, so a later one nearby on its line may. */
static size_t find_true_end(dhi_json *json, dhi_str text, size_t first, string_role role) {
    enum { REACH = 2048 };
    size_t reach = first;
    while (reach - first < REACH && !ends_line(text, reach))
        reach++;
    dhi_str near = dhi_str_first(text, reach);
    for (size_t at = first; (at = find_quote(near, at + 1)) != DHI_NOWHERE;)
        if (may_follow_string(dhi_str_from(text, at + 1), role)) {
            repair(json);
            return at;
        }
    return first;
}

/* How many leading bytes are neither a quote nor a backslash. Most strings are too short to repay a
 * call of memchr, so this tests eight bytes at a time itself. */
static inline size_t plain_length(dhi_str text) {
    size_t at = 0;
#if defined(__GNUC__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    const uint64_t ones = 0x0101010101010101;
    for (uint64_t word; text.size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        /* The xor turns each match into a zero byte, and subtracting one sets its top bit. */
        uint64_t quotes = word ^ ones * '"';
        uint64_t backslashes = word ^ ones * '\\';
        uint64_t zeros = ((quotes - ones) & ~quotes) | ((backslashes - ones) & ~backslashes);
        if (zeros & ones * 0x80)
            return at + (size_t)__builtin_ctzll(zeros & ones * 0x80) / 8;
    }
#endif
    while (at < text.size && text.data[at] != '"' && text.data[at] != '\\')
        at++;
    return at;
}

/* The usual string has no escape, and is followed by what a JSON library writes there: a value by a
 * comma and a quote, or a key by a colon, with at most one space before the quote or colon. Returns
 * its length, from after the opening quote; or DHI_NOWHERE for any other. */
static inline size_t usual_length(dhi_str text, string_role role) {
    size_t length = plain_length(text);
    if (text.size - length < 4 || text.data[length] != '"')
        return DHI_NOWHERE;
    const char *next = text.data + length + 1;
    bool has_comma = *next == ',';
    if (has_comma)
        next++;
    if (*next == ' ')
        next++;
    bool ends = has_comma ? (role & AS_VALUE) && *next == '"' : (role & AS_KEY) && *next == ':';
    return ends ? length : DHI_NOWHERE;
}

/* Takes a string as written, less its quotes. */
static dhi_str take_quoted(dhi_json *json, string_role role) {
    dhi_cursor *cursor = &json->cursor;
    dhi_str rest = dhi_str_from(dhi_cursor_rest(cursor), 1);
    size_t length = find_quote(rest, 0);
    if (length == DHI_NOWHERE) {
        json->cut_off = true;
        dhi_cursor_fail(cursor, cursor->at, DHM_ERROR_MALFORMED,
                        "cut off: a string is never closed");
        return (dhi_str){0};
    }
    if (json->lenient && !may_follow_string(dhi_str_from(rest, length + 1), role))
        length = find_true_end(json, rest, length, role);
    cursor->at += length + 2;
    return dhi_str_first(rest, length);
}

/* Takes "\uXXXX" off the text. */
static bool take_unit(dhi_str *text, uint32_t *unit) {
    if (text->size < 6 || !dhi_str_starts(*text, "\\u"))
        return false;
    *unit = 0;
    for (size_t i = 2; i < 6; i++) {
        int letter = text->data[i] | 0x20;
        if (!dhi_is_digit(text->data[i]) && (letter < 'a' || letter > 'f'))
            return false;
        *unit = *unit << 4 | (uint32_t)(letter <= '9' ? letter - '0' : letter - 'a' + 10);
    }
    *text = dhi_str_from(*text, 6);
    return true;
}

static bool is_high_surrogate(uint32_t unit) {
    return unit >= 0xd800 && unit < 0xdc00;
}

static bool is_low_surrogate(uint32_t unit) {
    return unit >= 0xdc00 && unit < 0xe000;
}

/* Decodes the escape that starts `text`. One that JSON lacks keeps its backslash, since producers
 * that escape nothing write paths that way. */
static size_t decode_escape(dhi_str *text, char *out) {
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    uint32_t code;
    if (take_unit(text, &code)) {
        dhi_str after = *text;
        uint32_t low;
        if (is_high_surrogate(code) && take_unit(&after, &low) && is_low_surrogate(low)) {
            code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
            *text = after;
        }
        bool is_unpaired = is_high_surrogate(code) || is_low_surrogate(code);
        return dhi_utf8_encode(is_unpaired ? 0xfffd : code, out);
    }
    const char *letter = text->size > 1 ? memchr(letters, text->data[1], sizeof letters - 1) : NULL;
    *out = (char)(letter ? meanings[letter - letters] : '\\');
    *text = dhi_str_from(*text, letter ? 2 : 1);
    return 1;
}

static dhi_str decode(dhi_json *json, dhi_str text) {
    char *out = dhi_arena_alloc(&json->decoded, text.size, 1);
    if (!dhi_cursor_allocated(&json->cursor, out != NULL) || !out)
        return (dhi_str){0};
    size_t used = 0;
    while (text.size) {
        if (text.data[0] == '\\') {
            used += decode_escape(&text, out + used);
        } else {
            dhi_str plain = dhi_str_first(text, 1 + plain_length(dhi_str_from(text, 1)));
            memcpy(out + used, plain.data, plain.size);
            used += plain.size;
            text = dhi_str_from(text, plain.size);
        }
    }
    return (dhi_str){out, used};
}

static inline dhi_str take_string(dhi_json *json, string_role role) {
    dhi_str rest = dhi_str_from(dhi_cursor_rest(&json->cursor), 1);
    size_t length = usual_length(rest, role);
    if (length != DHI_NOWHERE) {
        json->cursor.at += length + 2;
        return dhi_str_first(rest, length);
    }
    dhi_str text = take_quoted(json, role);
    return text.size && memchr(text.data, '\\', text.size) ? decode(json, text) : text;
}

bool dhi_json_key(dhi_json *json, dhi_str *key) {
    if (!next_member(json, '}'))
        return false;
    int byte = dhi_cursor_peek(&json->cursor);
    if (json->lenient && (byte == '{' || byte == '[')) {
        repair(json);
        *key = dhi_str_of("");
        return true;
    }
    if (byte != '"')
        return expected(json, "a key in quotes");
    *key = take_string(json, AS_KEY);
    if (next_byte(&json->cursor) != ':')
        return expected(json, "a colon");
    json->cursor.at++;
    return true;
}

dhi_str dhi_json_string(dhi_json *json) {
    dhi_json_type type = dhi_json_peek(json);
    if (type == DHI_JSON_STRING)
        return take_string(json, AS_VALUE);
    if (type == DHI_JSON_NULL)
        take_word(&json->cursor);
    else
        expected(json, "a string");
    return (dhi_str){0};
}

dhi_str dhi_json_undecoded(dhi_json *json) {
    return dhi_json_peek(json) == DHI_JSON_STRING ? take_quoted(json, AS_VALUE)
                                                  : dhi_json_string(json);
}

dhi_str dhi_json_scalar(dhi_json *json) {
    int byte = next_byte(&json->cursor);
    if (byte == '"')
        return take_string(json, AS_VALUE);
    if (dhi_is_digit(byte) || dhi_json_peek(json) == DHI_JSON_WORD)
        return take_word(&json->cursor);
    return dhi_json_string(json);
}

bool dhi_json_integer(dhi_json *json, int64_t *value) {
    dhi_json_type type = dhi_json_peek(json);
    size_t at = json->cursor.at;
    if (type == DHI_JSON_NULL) {
        take_word(&json->cursor);
        return false;
    }
    if ((type == DHI_JSON_WORD || type == DHI_JSON_STRING) &&
        dhi_parse_integer(dhi_json_whole(dhi_json_scalar(json)), value))
        return true;
    json->cursor.at = json->cursor.status == DHM_OK ? at : 0;
    return expected(json, "a whole number");
}

/* Passes over brackets and usual strings, and returns how far it came. It stops once no bracket
 * is `*open`, or at a string that needs a closer look. */
static size_t skim(dhi_str text, size_t *open) {
    enum { OPENS = 1, CLOSES, QUOTES };
    static const uint8_t roles[256] = {
        ['{'] = OPENS, ['['] = OPENS, ['}'] = CLOSES, [']'] = CLOSES, ['"'] = QUOTES};
    size_t depth = *open;
    size_t at = 0;
    while (depth && at < text.size) {
        uint8_t role = roles[(uint8_t)text.data[at]];
        if (!role) {
            at++;
        } else if (role != QUOTES) {
            depth = role == OPENS ? depth + 1 : depth - 1;
            at++;
        } else {
            size_t length = usual_length(dhi_str_from(text, at + 1), AS_EITHER);
            if (length == DHI_NOWHERE)
                break;
            at += length + 3; /* Both quotes go, and the comma, colon or space after them. */
        }
    }
    *open = depth;
    return at;
}

static void skip_brackets(dhi_json *json) {
    dhi_cursor *cursor = &json->cursor;
    cursor->at++;
    for (size_t open = 1;;) {
        cursor->at += skim(dhi_cursor_rest(cursor), &open);
        if (!open)
            return;
        if (dhi_cursor_peek(cursor) < 0) {
            expected(json, "a closing bracket");
            return;
        }
        take_quoted(json, AS_EITHER);
    }
}

void dhi_json_skip(dhi_json *json) {
    int byte = next_byte(&json->cursor);
    if (byte == '{' || byte == '[')
        skip_brackets(json);
    else if (byte == '"')
        take_quoted(json, AS_VALUE);
    else if (!take_word(&json->cursor).size)
        expected(json, "a value");
}

/* Whether an object with a key starts here, or an array of objects, or an array that is empty or
 * cut off at the end of the text. A log's "[INFO]" is none of these. */
static bool opens_document(dhi_cursor cursor) {
    int opener = next_byte(&cursor);
    if (opener != '{' && opener != '[')
        return false;
    cursor.at++;
    int byte = next_byte(&cursor);
    if (opener == '{')
        return byte == '"';
    cursor.at += byte == ']';
    return byte == '{' || next_byte(&cursor) < 0;
}

bool dhi_json_seek(dhi_json *json) {
    enum { PREAMBLE_REACH = 1 << 20 };
    dhi_cursor lines = json->cursor;
    dhi_str line;
    while (next_byte(&lines) >= 0 && lines.at - json->cursor.at < PREAMBLE_REACH) {
        if (opens_document(lines)) {
            json->cursor.at = lines.at;
            return true;
        }
        dhi_cursor_line(&lines, &line);
    }
    return false;
}

bool dhi_json_has_key(const dhi_json *json, const char *key, size_t reach) {
    dhi_json copy = dhi_json_lenient(json->cursor);
    copy.cursor.error = NULL;
    copy.cursor.size = copy.cursor.at + dhi_str_first(dhi_cursor_rest(&copy.cursor), reach).size;
    bool found = false;
    if (dhi_json_object(&copy))
        for (dhi_str name; !found && dhi_json_key(&copy, &name);) {
            found = dhi_str_is_nocase(name, key);
            if (!found)
                dhi_json_skip(&copy);
        }
    dhi_json_release(&copy);
    return found;
}
