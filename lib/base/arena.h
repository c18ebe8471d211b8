/* Memory that is freed all at once, for the many small things that live as long as their owner.
 *
 * All zero is an empty arena. What it hands out never moves, and lasts until dhi_arena_free,
 * after which the arena is empty again. A NULL result means that there is no memory. */
#ifndef DHI_BASE_ARENA_H
#define DHI_BASE_ARENA_H

#include "base/error.h"
#include "base/text.h"

typedef struct dhi_arena {
    struct dhi_arena_block *block;
    size_t used, capacity;
} dhi_arena;

/* Zeroed, and aligned for pointers and 64-bit numbers. */
void *dhi_arena_alloc(dhi_arena *arena, size_t count, size_t size);
void *dhi_arena_copy(dhi_arena *arena, const void *items, size_t count, size_t size);

/* A terminated copy that is always valid UTF-8: NUL and broken bytes become "\xNN". */
char *dhi_arena_text(dhi_arena *arena, dhi_str text);

char *dhi_arena_printf(dhi_arena *arena, const char *format, ...) DHI_PRINTF(2, 3);
char *dhi_arena_vprintf(dhi_arena *arena, const char *format, va_list arguments) DHI_PRINTF(2, 0);

/* Stores a copy of `text`, or NULL for NULL, in `*copy`. False when out of memory. */
bool dhi_arena_keep(dhi_arena *arena, const char *text, const char **copy);

void dhi_arena_free(dhi_arena *arena);

#endif
