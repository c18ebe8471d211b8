#include "base/vec.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* Small pages cost a fault each when first written, and a TLB miss when visited at random. The
 * advice covers whole pages at both ends: a mapping that it split could no longer grow in place. */
static void *with_huge_pages(void *memory, size_t size) {
#ifdef MADV_HUGEPAGE
    enum { LARGE = 4 << 20 };
    if (memory && size >= LARGE) {
        size_t lead = (uintptr_t)memory % (uintptr_t)sysconf(_SC_PAGESIZE);
        (void)madvise((char *)memory - lead, lead + size, MADV_HUGEPAGE);
    }
#else
    (void)size;
#endif
    return memory;
}

void *dhi_calloc(size_t count, size_t size) {
    return with_huge_pages(calloc(count ? count : 1, size), count * size);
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
    return with_huge_pages(grown, wanted * item_size);
}
