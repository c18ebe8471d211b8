#include "base/arena.h"

#include "base/vec.h"

#include <stdio.h>

enum { ALIGNMENT = 8, FIRST_BLOCK = 256, LARGEST_BLOCK = 32 << 20 };

struct dhi_arena_block {
    struct dhi_arena_block *previous;
    _Alignas(ALIGNMENT) unsigned char bytes[];
};

static bool add_block(dhi_arena *arena, size_t needed) {
    size_t capacity = arena->capacity < LARGEST_BLOCK / 2 ? arena->capacity * 2 : LARGEST_BLOCK;
    if (capacity < FIRST_BLOCK)
        capacity = FIRST_BLOCK;
    if (capacity < needed)
        capacity = needed;
    struct dhi_arena_block *block = dhi_calloc(1, sizeof *block + capacity);
    if (!block)
        return false;
    block->previous = arena->block;
    *arena = (dhi_arena){block, 0, capacity};
    return true;
}

void *dhi_arena_alloc(dhi_arena *arena, size_t count, size_t size) {
    if (size && count > PTRDIFF_MAX / 2 / size)
        return NULL;
    size_t needed = (count * size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if ((!arena->block || needed > arena->capacity - arena->used) && !add_block(arena, needed))
        return NULL;
    void *memory = arena->block->bytes + arena->used;
    arena->used += needed;
    return memory;
}

void *dhi_arena_copy(dhi_arena *arena, const void *items, size_t count, size_t size) {
    void *copy = dhi_arena_alloc(arena, count, size);
    if (copy && count)
        memcpy(copy, items, count * size);
    return copy;
}

char *dhi_arena_text(dhi_arena *arena, dhi_str text) {
    size_t valid = dhi_utf8_prefix(text);
    char *copy = dhi_arena_alloc(arena, text.size + 1, valid == text.size ? 1 : 4);
    if (!copy)
        return NULL;
    for (char *end = copy; text.size; valid = dhi_utf8_prefix(text)) {
        memcpy(end, text.data, valid);
        end += valid;
        if (valid == text.size)
            break;
        end += snprintf(end, 5, "\\x%02x", (unsigned char)text.data[valid]);
        text = dhi_str_from(text, valid + 1);
    }
    return copy;
}

char *dhi_arena_vprintf(dhi_arena *arena, const char *format, va_list arguments) {
    char line[256];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(line, sizeof line, format, again);
    va_end(again);
    /* Most text is short, and then needs no second pass. */
    if (length >= 0 && (size_t)length < sizeof line)
        return dhi_arena_text(arena, (dhi_str){line, (size_t)length});
    char *text = length < 0 ? NULL : dhi_arena_alloc(arena, (size_t)length + 1, 1);
    if (!text || vsnprintf(text, (size_t)length + 1, format, arguments) < 0)
        return NULL;
    /* Paths, and text cut to a width, need not be UTF-8. */
    dhi_str whole = {text, (size_t)length};
    return dhi_utf8_prefix(whole) == whole.size ? text : dhi_arena_text(arena, whole);
}

char *dhi_arena_printf(dhi_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = dhi_arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

bool dhi_arena_keep(dhi_arena *arena, const char *text, const char **copy) {
    *copy = text ? dhi_arena_text(arena, dhi_str_of(text)) : NULL;
    return !text || *copy;
}

void dhi_arena_free(dhi_arena *arena) {
    while (arena->block) {
        struct dhi_arena_block *previous = arena->block->previous;
        free(arena->block);
        arena->block = previous;
    }
    *arena = (dhi_arena){0};
}
