#include "report/shorten.h"

#include "base/table.h"

enum { DOTS = 2, SHORTEST_WORD = 3, MOST_WORDS = 48, LONGEST_NAME = 400 };

typedef struct word {
    dhi_str text;
    dhi_str after; /* what parts it from the next */
    size_t shown;  /* how much of the text is left; 0 where the word was dropped */
    size_t names;  /* how many of the column's have it */
    bool has_digit;
} word;

typedef struct phrase {
    word words[MOST_WORDS];
    size_t count;
} phrase;

typedef struct shortener {
    size_t width;
    dhi_fit fit;
    dhi_table names; /* each that is too long -> its short form, once that is made */
    dhi_table cuts;  /* what a plain cut leaves -> of how many names */
    dhi_table words; /* -> in how many names */
    size_t name_count;
    dhi_arena *arena;
    dhm_error *error;
} shortener;

static bool is_letter_or_digit(char c) {
    return dhi_is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '*';
}

static size_t span_of(dhi_str text, bool of_word) {
    size_t size = 0;
    while (size < text.size && is_letter_or_digit(text.data[size]) == of_word)
        size++;
    return size;
}

/* False for a name that is left to the plain cut, which knows the widths of other characters. */
static bool split(dhi_str name, phrase *parts) {
    parts->count = 0;
    for (size_t i = 0; i < name.size; i++)
        if (name.data[i] < ' ' || name.data[i] > '~' || i == LONGEST_NAME)
            return false;
    while (name.size && parts->count < MOST_WORDS) {
        word *next = &parts->words[parts->count++];
        *next = (word){dhi_str_first(name, span_of(name, true))};
        name = dhi_str_from(name, next->text.size);
        next->after = dhi_str_first(name, span_of(name, false));
        name = dhi_str_from(name, next->after.size);
        next->shown = next->text.size;
        next->has_digit = strcspn(next->text.data, "0123456789*") < next->text.size;
    }
    return !name.size;
}

/* Returns the length. `text` has room for twice the longest name. */
static size_t spell(const phrase *parts, char *text) {
    size_t used = 0;
    bool has_dots = false;
    for (size_t i = 0; i < parts->count; i++) {
        const word *each = &parts->words[i];
        bool is_dropped = each->text.size && !each->shown;
        if (is_dropped && !has_dots) {
            used -= used && !is_letter_or_digit(text[used - 1]) && text[used - 1] != '~';
            text[used++] = '.';
            text[used++] = '.';
        }
        has_dots = is_dropped;
        if (is_dropped)
            continue;
        memcpy(text + used, each->text.data, each->shown);
        used += each->shown;
        if (each->shown < each->text.size)
            text[used++] = '~';
        memcpy(text + used, each->after.data, each->after.size);
        used += each->after.size;
    }
    return used;
}

/* How many words come before the first that has a digit, unless that is the last, as a line's
 * number is. In a path, they lead to the layer. */
static size_t count_leading(const phrase *parts) {
    for (size_t i = 0; i + 1 < parts->count; i++)
        if (parts->words[i].has_digit)
            return i;
    return 0;
}

/* The word that tells least, of those before `end` that at least `least` names have. */
static word *commonest(phrase *parts, size_t first, size_t end, size_t least) {
    word *found = NULL;
    for (size_t i = first; i < end; i++) {
        word *each = &parts->words[i];
        if (each->shown && !each->has_digit && each->names >= least &&
            (!found || each->names > found->names))
            found = each;
    }
    return found;
}

static word *longest(phrase *parts) {
    word *found = NULL;
    for (size_t i = 0; i < parts->count; i++) {
        word *each = &parts->words[i];
        if (!each->has_digit && each->shown > SHORTEST_WORD &&
            each->text.size > SHORTEST_WORD + 1 && (!found || each->shown > found->shown))
            found = each;
    }
    return found;
}

static const char *shorten(shortener *self, phrase *parts) {
    char text[2 * LONGEST_NAME + DOTS];
    for (size_t i = 0; i < parts->count; i++) {
        word *each = &parts->words[i];
        const dhi_slot *names = dhi_table_find(&self->words, each->text.data, each->text.size);
        each->names = names ? names->number : 0;
    }
    /* The word that a name is known by stays: the first of an op, and the last of a path. */
    bool is_op = self->fit == DHI_CUT_END;
    size_t first = is_op ? 1 + !parts->words[0].text.size : 0;
    size_t leading = is_op ? 0 : count_leading(parts);
    size_t size;
    while ((size = spell(parts, text)) > self->width) {
        word *chosen = commonest(parts, 0, leading, (self->name_count + 1) / 2);
        if (!chosen && (chosen = longest(parts)))
            chosen->shown--;
        else if (chosen || (chosen = commonest(parts, first, parts->count - !is_op, 0)))
            chosen->shown = 0;
        else
            break;
    }
    return dhi_arena_text(self->arena, (dhi_str){text, size});
}

/* What a plain cut keeps of the start and of the end. */
static void plain_cut(const shortener *self, dhi_str name, dhi_str *head, dhi_str *tail) {
    size_t room = self->width - DOTS;
    size_t end = self->fit == DHI_CUT_START ? room : self->fit == DHI_CUT_MIDDLE ? room / 3 : 0;
    *head = dhi_str_first(name, room - end);
    *tail = dhi_str_from(name, name.size - end);
}

static dhi_slot *slot_of_cut(shortener *self, dhi_str name) {
    dhi_str head;
    dhi_str tail;
    plain_cut(self, name, &head, &tail);
    const char *key =
        dhi_arena_printf(&self->cuts.arena, "%.*s%s", (int)head.size, head.data, tail.data);
    return key ? dhi_table_put(&self->cuts, key, strlen(key), NULL) : NULL;
}

static dhm_status count_name(shortener *self, dhi_str name) {
    phrase parts;
    bool added;
    if (name.size <= self->width || !split(name, &parts))
        return DHM_OK;
    DHI_TRY(dhi_allocated(dhi_table_put(&self->names, name.data, name.size, &added), self->error));
    if (!added)
        return DHM_OK;
    self->name_count++;
    dhi_slot *slot = slot_of_cut(self, name);
    for (size_t i = 0; slot; i++) {
        slot->number++;
        if (i == parts.count)
            return DHM_OK;
        slot =
            dhi_table_put(&self->words, parts.words[i].text.data, parts.words[i].text.size, NULL);
    }
    return dhi_no_memory(self->error);
}

static dhm_status replace_name(shortener *self, const char **name) {
    if (!*name)
        return DHM_OK;
    dhi_str whole = dhi_str_of(*name);
    dhi_slot *made = dhi_table_find(&self->names, whole.data, whole.size);
    phrase parts;
    if (made && !made->pointer && split(whole, &parts)) {
        const dhi_slot *alike = slot_of_cut(self, whole);
        DHI_TRY(dhi_allocated(alike, self->error));
        bool is_plain =
            alike->number == 1 && (self->fit == DHI_CUT_END || !strpbrk(*name, "0123456789*"));
        made->pointer = (void *)(is_plain ? *name : shorten(self, &parts));
        DHI_TRY(dhi_allocated(made->pointer, self->error));
        /* The stars of a folded path are not worth its words. */
        if (alike->number == 1 && !strpbrk(*name, "0123456789") && strchr(made->pointer, '~'))
            made->pointer = (void *)*name;
    }
    if (made)
        *name = made->pointer;
    return DHM_OK;
}

dhm_status dhi_shorten_names(const char **names, size_t count, size_t width, dhi_fit fit,
                             dhi_arena *arena, dhm_error *error) {
    shortener self = {.width = width, .fit = fit, .arena = arena, .error = error};
    dhm_status status = DHM_OK;
    for (size_t i = 0; status == DHM_OK && width > DOTS && i < count; i++)
        status = count_name(&self, dhi_str_of(names[i]));
    for (size_t i = 0; status == DHM_OK && self.name_count && i < count; i++)
        status = replace_name(&self, &names[i]);
    dhi_table_free(&self.names);
    dhi_table_free(&self.cuts);
    dhi_table_free(&self.words);
    return status;
}
