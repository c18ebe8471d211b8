/* Some graphs record no modules, but scope their ops' names with slashes. Their importers derive
 * each module from the name here. */
#ifndef DHI_CODEC_SCOPE_H
#define DHI_CODEC_SCOPE_H

#include "base/arena.h"

/* "model/block/conv/Conv2D" lies in "model.block.conv". NULL when out of memory. */
static inline const char *dhi_module_of_path(dhi_arena *arena, dhi_str path) {
    dhi_str_strip_prefix(&path, "/");
    size_t slash = dhi_str_find_last(path, "/");
    char *module = dhi_arena_text(arena, dhi_str_first(path, slash == DHI_NOWHERE ? 0 : slash));
    for (char *at = module; at && *at; at++)
        *at = (char)(*at == '/' ? '.' : *at);
    return module;
}

/* The deepest module that holds both. */
static inline dhi_str dhi_common_module(dhi_str a, dhi_str b) {
    dhi_str common = {a.data, 0};
    for (dhi_str left, right; dhi_str_split(&a, '.', &left) && dhi_str_split(&b, '.', &right) &&
                              dhi_str_equal(left, right);)
        common.size = (size_t)(left.data - common.data) + left.size;
    return common;
}

#endif
