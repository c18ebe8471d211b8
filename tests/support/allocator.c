/* With REPLACE_MALLOC this stands in for glibc's allocator throughout the process. Sanitizers bring
 * their own, so otherwise it gets our calls through the linker's --wrap and cJSON's through its
 * hooks. */
#include "allocator.h"

#include <cJSON.h>
#include <errno.h>
#include <stdlib.h>

#ifdef REPLACE_MALLOC
#define OURS(name) name
#define REAL(name) __libc_##name
#else
#define OURS(name) __wrap_##name
#define REAL(name) __real_##name
#endif

static long countdown = -1; /* allocations until the one that fails */

static bool fails_now(void) {
    if (countdown < 0 || countdown-- > 0)
        return false;
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN: the names and declarations are the linker's and the C library's
void *REAL(malloc)(size_t size);
void *REAL(calloc)(size_t count, size_t size);
void *REAL(realloc)(void *memory, size_t size);
void *OURS(malloc)(size_t size);
void *OURS(calloc)(size_t count, size_t size);
void *OURS(realloc)(void *memory, size_t size);

void *OURS(malloc)(size_t size) {
    return fails_now() ? NULL : REAL(malloc)(size);
}

void *OURS(calloc)(size_t count, size_t size) {
    return fails_now() ? NULL : REAL(calloc)(count, size);
}

void *OURS(realloc)(void *memory, size_t size) {
    return fails_now() ? NULL : REAL(realloc)(memory, size);
}
// NOLINTEND

void allocator_arm(long position) {
    cJSON_InitHooks(&(cJSON_Hooks){OURS(malloc), free});
    countdown = position;
}

bool allocator_disarm(void) {
    bool fired = countdown < 0;
    countdown = -1;
    return fired;
}

bool allocator_reaches_libraries(void) {
#ifdef REPLACE_MALLOC
    return true;
#else
    return false;
#endif
}
