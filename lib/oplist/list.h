/* The inside of an operator list, which says what a selective build must include.
 *
 * Each key of the YAML is a section, and each section holds groups: a name with a set of text.
 * In `kernel_metadata`, a group is a kernel tag with its dtypes. A plain list such as
 * `build_features` is one group with no name. So dhi_oplist_put adds to any of them, and merging
 * and comparing walk them all alike. */
#ifndef DHI_OPLIST_LIST_H
#define DHI_OPLIST_LIST_H

#include "base/input.h"
#include "base/table.h"
#include "base/vec.h"

#include <dhmap/oplist.h>

/* Sections are the values of dhm_oplist_set, and then the operators, whose set is `debug_info`. */
enum { DHI_OPERATORS = DHM_OPLIST_ET_KERNEL_METADATA + 1, DHI_SECTION_COUNT, DHI_FLAG_COUNT = 2 };

/* The YAML keys of the sections and of the flags. */
extern const char *const dhi_section_keys[DHI_SECTION_COUNT];
extern const char *const dhi_flag_keys[DHI_FLAG_COUNT];

/* The kernel that serves every dtype and dimension order. */
#define DHI_DEFAULT_KERNEL "default"

typedef struct dhi_texts {
    const char *const *items;
    size_t count;
} dhi_texts;

typedef struct dhi_group {
    const char *name; /* "" for a section's only group */
    DHI_VEC(const char *) items;
    dhm_operator op; /* in DHI_OPERATORS */
    bool listed;     /* false where the call that made it failed */
    struct dhi_group *older;
} dhi_group;

typedef struct dhi_section {
    DHI_VEC(dhi_group *) groups; /* those that are listed */
    dhi_table by_name;
} dhi_section;

struct dhm_oplist {
    bool flags[DHI_FLAG_COUNT];
    bool is_of_program; /* so its root and training flags are a convention, and not a need */
    dhi_section sections[DHI_SECTION_COUNT];
    dhi_table members; /* a group's address and some text -> whether the group has it */
    dhi_group *newest; /* of all groups, for freeing */
    DHI_VEC(const char *) warnings;
    dhi_arena arena;
};

static inline bool dhi_section_has_names(size_t section) {
    return section >= DHM_OPLIST_KERNEL_METADATA;
}

static inline dhi_texts dhi_group_items(const dhi_group *group) {
    return group ? (dhi_texts){group->items.items, group->items.count} : (dhi_texts){0};
}

/* NULL where there is none. `list` may be NULL. */
const dhi_group *dhi_oplist_group(const dhm_oplist *list, size_t section, dhi_str name);

/* Adds the group where it is new, and `items` to it; all or nothing. `group` may be NULL. */
dhm_status dhi_oplist_put(dhm_oplist *list, size_t section, const char *name, dhi_texts items,
                          dhi_group **group, dhm_error *error);

dhm_status dhi_oplist_warn(dhm_oplist *list, dhm_error *error, const char *format, ...)
    DHI_PRINTF(3, 4);

/* Hands `made` to the caller where `status` is DHM_OK, and frees it otherwise. */
dhm_status dhi_oplist_deliver(dhm_oplist *made, dhm_status status, dhm_oplist **list);

/* Copies of a section's groups and of a group's items, sorted by their bytes. The caller frees
 * them. NULL when out of memory. */
const dhi_group **dhi_sorted_groups(const dhi_section *section);
const char **dhi_sorted_items(const dhi_group *group);

/* "aten::add" for "aten::add.out". */
dhi_str dhi_without_overload(const char *op);

/* "6;0,1" for "v1/6;0,1". */
dhi_str dhi_without_version(const char *kernel_key);

/* Adds a program's kernel, as a root operator that is used for training; `kernel_key` may be NULL.
 */
dhm_status dhi_oplist_add_kernel(dhm_oplist *list, const dhm_map *map, const char *op,
                                 const char *kernel_key, dhm_error *error);

#endif
