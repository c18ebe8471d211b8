#include "base/document.h"

#include "base/bounds.h"
#include "base/cursor.h"
#include "base/number.h"

#include <errno.h>
#include <pthread.h>

/* Takes the next token: a string, a word or one punctuation mark. Empty at the end. */
static dhi_str next_token(dhi_cursor *cursor) {
    for (int byte; (byte = dhi_cursor_peek(cursor)) == '#' || dhi_is_space(byte);) {
        dhi_str comment;
        if (byte == '#') /* YAML's, which may hold any quotes and brackets */
            dhi_cursor_line(cursor, &comment);
        else
            cursor->at++;
    }
    dhi_str rest = dhi_cursor_rest(cursor);
    size_t length = rest.size > 0;
    if (dhi_str_starts(rest, "\"")) {
        while (length < rest.size && rest.data[length] != '"')
            length += rest.data[length] == '\\' ? 2 : 1;
        length++;
    } else if (length && !strchr("{}[],:", rest.data[0])) {
        while (length < rest.size && !strchr("{}[],:\" \t\r\n", rest.data[length]))
            length++;
    }
    return dhi_cursor_take(cursor, length < rest.size ? length : rest.size);
}

static bool escapes_nul(dhi_str token) {
    for (size_t at = 0; at < token.size; at++)
        if (token.data[at] == '\\' && dhi_str_starts(dhi_str_from(token, ++at), "u0000"))
            return true;
    return false;
}

static bool opens_comment(dhi_str text) {
    return dhi_str_starts(text, "//") || dhi_str_starts(text, "/*");
}

/* Whether the slashes at `at` follow a bare word and its colon, as those of "file:///a.py" do. */
static bool continues_url(const dhi_cursor *cursor, size_t at) {
    return at > 1 && cursor->data[at - 1] == ':' && cursor->data[at - 2] != '"';
}

/* Refuses what cJSON would accept and silently change. `*open` counts unclosed brackets. */
static dhm_status screen_json(const dhi_input *input, long *open, dhm_error *error) {
    dhi_cursor cursor = dhi_cursor_text(input, error);
    for (dhi_str token = next_token(&cursor); token.size; token = next_token(&cursor)) {
        char first = token.data[0];
        *open += (first == '{' || first == '[') - (first == '}' || first == ']');
        if (*open > DHI_MAX_NESTING)
            dhi_cursor_fail(&cursor, cursor.at, DHM_ERROR_LIMIT,
                            "nested deeper than the limit of %d levels", DHI_MAX_NESTING);
        size_t at = dhi_cursor_place(&cursor, token);
        /* The fallback to YAML would take such a comment for text. */
        if (opens_comment(token) && !continues_url(&cursor, at))
            dhi_cursor_fail(&cursor, at, DHM_ERROR_MALFORMED,
                            "JSON has no such comments; start the comment with # instead");
        if (first == '"' && escapes_nul(token))
            dhi_cursor_fail(&cursor, at, DHM_ERROR_MALFORMED, "a string holds a NUL character");
    }
    return cursor.status;
}

static cJSON *parse_locked(dhi_str text, const char **end) {
    /* Every cJSON parse writes a global error record. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    errno = 0;
    cJSON *root = cJSON_ParseWithLengthOpts(text.data, text.size, end, false);
    pthread_mutex_unlock(&lock);
    return root;
}

static dhm_status parse_json(dhi_document *document, const dhi_input *input, long open,
                             dhm_error *error) {
    dhi_str text = dhi_input_text(input);
    const char *end = text.data;
    document->root = parse_locked(text, &end);
    if (!document->root && errno == ENOMEM)
        return dhi_error_in(error, dhi_no_memory(error), input->name);
    dhi_cursor cursor = dhi_cursor_text(input, error);
    cursor.at = (size_t)(end - text.data);
    if (!document->root)
        return dhi_cursor_fail(&cursor, cursor.at, DHM_ERROR_MALFORMED, "%s",
                               open > 0 ? "not valid JSON, and cut off: a bracket is never closed"
                                        : "not valid JSON");
    dhi_str extra = next_token(&cursor);
    if (extra.size)
        return dhi_cursor_fail(&cursor, dhi_cursor_place(&cursor, extra), DHM_ERROR_MALFORMED,
                               "text follows the end of the JSON document");
    return DHM_OK;
}

dhm_status dhi_document_parse(dhi_document *document, const dhi_input *input, dhm_error *error) {
    dhi_str text = dhi_input_text(input);
    *document = (dhi_document){.input = input, .error = error};
    size_t valid = dhi_utf8_prefix(text);
    if (valid < text.size) {
        dhi_cursor cursor = dhi_cursor_text(input, error);
        return dhi_cursor_fail(&cursor, valid, DHM_ERROR_MALFORMED,
                               "byte 0x%02x is not UTF-8 text; save the file as UTF-8",
                               (unsigned char)text.data[valid]);
    }
    dhi_str start = dhi_str_trim(text);
    if (!dhi_str_starts(start, "{") && !opens_comment(start))
        return dhi_document_parse_yaml(document, input, error);
    long open = 0;
    DHI_TRY(screen_json(input, &open, error));
    dhm_status status = parse_json(document, input, open, error);
    if (status != DHM_ERROR_MALFORMED)
        return status;

    /* YAML's flow style opens with a brace too, and allows comments and trailing commas. */
    dhi_document_free(document);
    dhm_status as_yaml = dhi_document_parse_yaml(document, input, NULL);
    document->error = error;
    if (as_yaml == DHM_ERROR_MEMORY)
        return dhi_no_memory(error);
    return as_yaml == DHM_OK ? DHM_OK : status;
}

void dhi_document_free(dhi_document *document) {
    cJSON_Delete(document->root);
    free(document->marks.items);
    *document = (dhi_document){0};
}

/* Counts the keys and values that come before `wanted`; true once it is reached. */
static bool count_before(const cJSON *item, const cJSON *wanted, size_t *count) {
    *count += item->string != NULL;
    if (item == wanted)
        return true;
    ++*count;
    for (const cJSON *child = item->child; child; child = child->next)
        if (count_before(child, wanted, count))
            return true;
    return false;
}

/* cJSON keeps no positions, so an error finds its value by counting tokens. */
static size_t json_place(const dhi_document *document, const cJSON *item, bool at_key) {
    size_t before = 0;
    if (!item || !count_before(document->root, item, &before))
        return 0;
    before -= at_key && item->string;
    dhi_cursor cursor = dhi_cursor_text(document->input, NULL);
    for (dhi_str token = next_token(&cursor); token.size; token = next_token(&cursor))
        if (!strchr("}],:", token.data[0]) && before-- == 0)
            return dhi_cursor_place(&cursor, token);
    return 0;
}

static const dhi_mark *mark_of(const dhi_document *document, const cJSON *item) {
    return item && document->marks.count ? &document->marks.items[item->valueint] : NULL;
}

void dhi_document_error(const dhi_document *document, const cJSON *item, bool at_key,
                        dhm_status status, const char *format, ...) {
    dhm_error *error = document->error;
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    dhi_error_setv(error, status, format, arguments);
    va_end(arguments);
    const dhi_mark *mark = mark_of(document, item);
    if (mark) {
        at_key = at_key && mark->key_line;
        error->line = at_key ? mark->key_line : mark->line;
        error->column = at_key ? mark->key_column : mark->column;
        dhi_error_in(error, status, document->input->name);
        return;
    }
    dhi_cursor cursor = dhi_cursor_text(document->input, error);
    cursor.at = json_place(document, item, at_key);
    dhi_cursor_check(&cursor, status);
}

bool dhi_document_is_unquoted(const dhi_document *document, const cJSON *item) {
    const dhi_mark *mark = mark_of(document, item);
    return mark && mark->unquoted && cJSON_IsString(item);
}

bool dhi_document_integer(const dhi_document *document, const cJSON *item, int64_t *value) {
    const int64_t most = (INT64_C(1) << 53) - 1;
    /* Only the plain spelling: YAML versions disagree on what 010 is. */
    if (dhi_document_is_unquoted(document, item))
        return dhi_parse_canonical(dhi_str_of(item->valuestring), value) && *value >= -most &&
               *value <= most;
    if (!cJSON_IsNumber(item) ||
        !(item->valuedouble >= (double)-most && item->valuedouble <= (double)most))
        return false;
    *value = (int64_t)item->valuedouble;
    return (double)*value == item->valuedouble;
}

bool dhi_document_bool(const dhi_document *document, const cJSON *item, bool *value) {
    static const char *const yes[] = {"true", "True", "TRUE", "yes", "Yes",
                                      "YES",  "on",   "On",   "ON"};
    static const char *const no[] = {"false", "False", "FALSE", "no", "No",
                                     "NO",    "off",   "Off",   "OFF"};
    if (!dhi_document_is_unquoted(document, item)) {
        *value = cJSON_IsTrue(item);
        return cJSON_IsBool(item);
    }
    dhi_str word = dhi_str_of(item->valuestring);
    *value = dhi_str_among(word, yes, DHI_COUNT(yes));
    return *value || dhi_str_among(word, no, DHI_COUNT(no));
}
