/* Growable arrays of any type.
 *
 * Declare one with DHI_VEC(type), start it from all zero, add with dhi_vec_push, and release it
 * with free(vec.items). Growing may move the items, so hold positions and not pointers. */
#ifndef DHI_BASE_VEC_H
#define DHI_BASE_VEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define DHI_VEC(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Returns the array with room for `extra` more items, or unchanged where there is no memory. */
void *dhi_vec_grow(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size);

#define dhi_vec_has_room(vec, extra) ((vec)->capacity - (vec)->count >= (extra))

/* Both yield false when out of memory, and evaluate their arguments more than once. */
#define dhi_vec_reserve(vec, extra)                                                                \
    (dhi_vec_has_room(vec, extra) ||                                                               \
     ((vec)->items = dhi_vec_grow((void *)(vec)->items, &(vec)->capacity, (vec)->count, (extra),   \
                                  sizeof *(vec)->items),                                           \
      dhi_vec_has_room(vec, extra)))
#define dhi_vec_push(vec, value)                                                                   \
    (dhi_vec_reserve(vec, 1) && ((vec)->items[(vec)->count] = (value), (vec)->count++, true))

/* calloc that is NULL only when out of memory, even for no items. */
void *dhi_calloc(size_t count, size_t size);

/* For a large array that will be filled: small pages cost a fault each when first written. */
void dhi_ask_for_huge_pages(void *memory, size_t size);

/* qsort that accepts a NULL, empty array. */
static inline void dhi_sort(void *items, size_t count, size_t size,
                            int (*compare)(const void *, const void *)) {
    if (count > 1)
        qsort(items, count, size, compare);
}

#define DHI_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
