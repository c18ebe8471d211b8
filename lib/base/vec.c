#include "base/vec.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

void *dhi_calloc(size_t count, size_t size) {
    return calloc(count ? count : 1, size);
}

void *dhi_vec_grow(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size) {
    size_t most = PTRDIFF_MAX / item_size;
    if (extra > most - count)
        return items;
    size_t wanted = *capacity > most / 2 ? most : *capacity * 2;
    if (wanted < count + extra)
        wanted = count + extra;
    if (wanted < 4)
        wanted = 4;
    void *grown = realloc(items, wanted * item_size);
    if (!grown)
        return items;
    *capacity = wanted;
    return grown;
}

/* The advice covers whole pages at both ends: a mapping that it split could no longer grow in
 * place. */
void dhi_ask_for_huge_pages(void *memory, size_t size) {
#ifdef MADV_HUGEPAGE
    enum { LARGE = 2 << 20 };
    size_t lead = (uintptr_t)memory % (uintptr_t)sysconf(_SC_PAGESIZE);
    if (size >= LARGE)
        (void)madvise((char *)memory - lead, lead + size, MADV_HUGEPAGE);
#else
    (void)memory;
    (void)size;
#endif
}
