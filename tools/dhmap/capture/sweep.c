#include "sweep.h"

#include "console.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool add_name(sweep *varied, const char *bytes, size_t size) {
    const char *name = strings_add(&varied->names, bytes, size);
    if (!name)
        return say("out of memory");
    if (strpbrk(name, "{}"))
        return say("the name of what varies cannot hold braces, as %s does", name);
    for (size_t i = 0; i + 1 < varied->names.count; i++)
        if (strcmp(varied->names.items[i], name) == 0)
            return say("%s is varied twice", name);
    return true;
}

static bool multiply(sweep *varied, size_t factor) {
    if (factor > SWEEP_MAX_RUNS / varied->count)
        return say("there are more combinations than the limit of %d", SWEEP_MAX_RUNS);
    varied->count *= factor;
    return true;
}

static bool read_file(sweep *varied, const char *path) {
    dhm_error error;
    if (dhm_records_read(path, &varied->file, &error) != DHM_OK)
        return say_error(&error);
    if (!dhm_records_row_count(varied->file))
        return say("%s: there is a header but no combination", path);
    const char *name;
    for (size_t i = 0; (name = dhm_records_column(varied->file, i)); i++)
        if (!add_name(varied, name, strlen(name)))
            return false;
    return multiply(varied, dhm_records_row_count(varied->file));
}

static bool read_list(sweep *varied, const char *word, strings *values) {
    const char *rest = strchr(word, '=');
    if (!rest || rest == word || !rest[1])
        return say("--vary takes NAME=a,b,c, not '%s'", word);
    if (!add_name(varied, word, (size_t)(rest - word)))
        return false;
    while (*rest++) {
        size_t size = strcspn(rest, ",");
        strings_add(values, rest, size);
        rest += size;
    }
    return had_memory(values->failed) && multiply(varied, values->count);
}

bool sweep_read(sweep *varied, const cli_words *lists, const char *path) {
    varied->count = 1;
    varied->values = calloc(lists->count + 1, sizeof *varied->values);
    if (!varied->values)
        return say("out of memory");
    varied->list_count = lists->count;
    bool read = !path || read_file(varied, path);
    for (size_t i = 0; read && i < lists->count; i++)
        read = read_list(varied, lists->items[i], &varied->values[i]);
    return read;
}

const char *sweep_value(const sweep *varied, size_t combination, size_t name) {
    size_t from_file = dhm_records_column_count(varied->file);
    for (size_t i = varied->list_count; i-- > 0; combination /= varied->values[i].count)
        if (from_file + i == name)
            return varied->values[i].items[combination % varied->values[i].count];
    return dhm_records_cell(varied->file, combination, varied->names.items[name]);
}

/* Whether `at` starts with "{name}", in any case unless `exact`. */
static bool is_place_for(const char *name, const char *at, bool exact) {
    size_t size = strlen(name);
    return at[0] == '{' && (exact ? strncmp : strncasecmp)(at + 1, name, size) == 0 &&
           at[1 + size] == '}';
}

/* The length of the place that `at` starts with, or 0. `*name` gets what fills it. A spreadsheet's
 * "Library" fills {library}, but not the shell's ${LIBRARY}. */
static size_t find_place(const sweep *varied, const char *pattern, const char *at, size_t *name) {
    bool is_shells = at > pattern && at[-1] == '$';
    for (int exact = true; exact >= is_shells; exact--)
        for (*name = 0; *name < varied->names.count; ++*name)
            if (is_place_for(varied->names.items[*name], at, exact))
                return strlen(varied->names.items[*name]) + 2;
    return 0;
}

/* The length of a word in braces, where `at` starts with one that is no variable of the shell's. */
static size_t braced_word(const char *pattern, const char *at) {
    if (at[0] != '{' || (at > pattern && at[-1] == '$') || !isalpha((unsigned char)at[1]))
        return 0;
    size_t size = 2;
    while (isalnum((unsigned char)at[size]) || at[size] == '_' || at[size] == '-')
        size++;
    return at[size] == '}' ? size + 1 : 0;
}

/* The length of "{{word}}", which stands for "{word}" where that is no place; or 0. */
static size_t escaped_word(const sweep *varied, const char *pattern, const char *at) {
    size_t name;
    size_t size = varied->names.count && at[0] == '{' ? braced_word(pattern, at + 1) : 0;
    return size && at[size + 1] == '}' && !find_place(varied, pattern, at + 1, &name) ? size + 2
                                                                                      : 0;
}

char *sweep_fill(const sweep *varied, size_t combination, const char *pattern, strings *to) {
    text filled = {0};
    for (const char *at = pattern; *at;) {
        size_t name;
        size_t size = find_place(varied, pattern, at, &name);
        if (size)
            text_add(&filled, "%s", sweep_value(varied, combination, name));
        else if ((size = escaped_word(varied, pattern, at)))
            text_append(&filled, at + 1, size - 2);
        else
            text_append(&filled, at, size = 1);
        at += size;
    }
    return strings_take(to, &filled);
}

bool sweep_uses(const sweep *varied, size_t name, const char *pattern) {
    size_t found;
    for (const char *at = pattern; at && *at; at++)
        if (find_place(varied, pattern, at, &found) && found == name)
            return true;
    return false;
}

bool sweep_check(const sweep *varied, const char *pattern) {
    size_t name;
    for (const char *at = pattern; varied->names.count && at && *at; at++) {
        int size = (int)braced_word(pattern, at);
        if (escaped_word(varied, pattern, at))
            at++;
        else if (size && !find_place(varied, pattern, at, &name))
            return say("nothing that varies fills %.*s; if the braces are the command's own, "
                       "write {%.*s}",
                       size, at, size, at);
    }
    return true;
}

void sweep_describe(const sweep *varied, size_t combination, text *to) {
    for (size_t i = 0; i < varied->names.count; i++)
        text_add(to, "%s%s=%s%s", i ? ", " : " (", varied->names.items[i],
                 sweep_value(varied, combination, i), i + 1 == varied->names.count ? ")" : "");
}

void sweep_free(sweep *varied) {
    for (size_t i = 0; i < varied->list_count; i++)
        strings_free(&varied->values[i]);
    free(varied->values);
    strings_free(&varied->names);
    dhm_records_free(varied->file);
}
