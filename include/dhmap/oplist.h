/* Operator lists for selective builds: PyTorch's and ExecuTorch's selected_operators.yaml.
 * Part of libdhmap-profile. See error.h for errors and threads.
 *
 * Calls copy the text that they are given, which must be UTF-8. What a list hands out is its own,
 * and is valid until it changes or is freed. */
#ifndef DHMAP_OPLIST_H
#define DHMAP_OPLIST_H

#include <dhmap/map.h>
#include <dhmap/output.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dhm_oplist dhm_oplist;

/* The caller frees every list. Returns NULL when out of memory; calls that are then given that NULL
 * fail with DHM_ERROR_ARGUMENT, and questions take it for an empty list. */
dhm_oplist *dhm_oplist_new(void);
void dhm_oplist_free(dhm_oplist *list);

/* Reading and writing */

/* A legacy allow-list, a bare list of names, has no flags. They are true unless cleared here. */
typedef struct dhm_oplist_options {
    size_t size; /* sizeof(dhm_oplist_options) */
    bool legacy_not_root;
    bool legacy_not_for_training;
} dhm_oplist_options;

#define DHM_OPLIST(...)                                                                            \
    (&(const dhm_oplist_options){.size = sizeof(dhm_oplist_options), __VA_ARGS__})

/* Reads a list; "-" is standard input, and `options` may be NULL. Fails with DHM_ERROR_IO, or with
 * DHM_ERROR_MALFORMED or DHM_ERROR_LIMIT and a line and column. */
dhm_status dhm_oplist_read(const char *path, const dhm_oplist_options *options, dhm_oplist **list,
                           dhm_error *error);

/* The same, from memory. `name` stands for the file in errors. */
dhm_status dhm_oplist_parse(const void *bytes, size_t size, const char *name,
                            const dhm_oplist_options *options, dhm_oplist **list, dhm_error *error);

/* Reads a list, or makes one from any program or map that dhm_map_open reads, going by content. */
dhm_status dhm_oplist_open(const char *path, const dhm_oplist_options *options, dhm_oplist **list,
                           dhm_error *error);

/* The operators and kernel keys of what no delegate took. Where the map does not name an op's
 * kernel, all of the op's overloads are listed, with a warning. Fails with DHM_ERROR_NOT_FOUND
 * where it names neither a method's kernels nor its ops. */
dhm_status dhm_oplist_from_map(const dhm_map *map, dhm_oplist **list, dhm_error *error);

/* What making the list found doubtful, then NULL. */
const char *dhm_oplist_warning(const dhm_oplist *list, size_t position);

/* Sorted YAML: equal lists give equal bytes. The caller finishes the output. */
dhm_status dhm_oplist_print(const dhm_oplist *list, dhm_output *output, dhm_error *error);

/* Writes the list to `path`, whole or not at all. */
dhm_status dhm_oplist_write(const dhm_oplist *list, const char *path, dhm_error *error);

/* Building and merging. Adding to what a list holds merges: flags are or-ed, and the rest united.
 * Text that is NULL or not UTF-8 fails with DHM_ERROR_ARGUMENT. */

typedef struct dhm_operator {
    size_t size;      /* sizeof(dhm_operator) */
    const char *name; /* "aten::add.out", or "aten::add" with no overload */
    bool is_root_operator;
    bool is_used_for_training;
    bool include_all_overloads;
    const char *const *debug_info; /* NULL where absent */
    size_t debug_info_count;
} dhm_operator;

#define DHM_OPERATOR(...) (&(const dhm_operator){.size = sizeof(dhm_operator), __VA_ARGS__})

dhm_status dhm_oplist_add_operator(dhm_oplist *list, const dhm_operator *op, dhm_error *error);

/* Adds what two descriptions of one operator merge into. Fails with DHM_ERROR_MISMATCH where their
 * names differ. */
dhm_status dhm_oplist_merge_operators(dhm_oplist *list, const dhm_operator *a,
                                      const dhm_operator *b, dhm_error *error);

/* The sets of text in a list, by their YAML keys. The last two hold one set for each name. */
typedef enum dhm_oplist_set {
    DHM_OPLIST_DEBUG_INFO = 0,
    DHM_OPLIST_CUSTOM_CLASSES = 1,
    DHM_OPLIST_BUILD_FEATURES = 2,
    DHM_OPLIST_KERNEL_METADATA = 3,   /* the dtypes of a kernel tag */
    DHM_OPLIST_ET_KERNEL_METADATA = 4 /* the kernel keys of an operator */
} dhm_oplist_set;

/* `name` is the tag or the operator, and NULL for the other sets. */
dhm_status dhm_oplist_add(dhm_oplist *list, dhm_oplist_set set, const char *name,
                          const char *const *items, size_t count, dhm_error *error);

typedef enum dhm_oplist_flag {
    DHM_OPLIST_ALL_OPERATORS = 0,        /* include_all_operators */
    DHM_OPLIST_ALL_NON_OP_SELECTIVES = 1 /* include_all_non_op_selectives */
} dhm_oplist_flag;

dhm_status dhm_oplist_set_flag(dhm_oplist *list, dhm_oplist_flag flag, bool value,
                               dhm_error *error);

/* Makes a list of a legacy allow-list: every overload of these operators, and every dtype. */
dhm_status dhm_oplist_from_allow_list(const char *const *names, size_t count, bool is_root_operator,
                                      bool is_used_for_training, dhm_oplist **list,
                                      dhm_error *error);

/* Makes a new list of all that these hold. */
dhm_status dhm_oplist_merge(const dhm_oplist *const *lists, size_t count, dhm_oplist **merged,
                            dhm_error *error);

/* Content, in the order added. Each yields NULL past the end, or where there is no such item. */

bool dhm_oplist_has_flag(const dhm_oplist *list, dhm_oplist_flag flag);
const dhm_operator *dhm_oplist_operator(const dhm_oplist *list, size_t position);
const dhm_operator *dhm_oplist_find_operator(const dhm_oplist *list, const char *name);

/* The tags or the operators that have a set. */
const char *dhm_oplist_name(const dhm_oplist *list, dhm_oplist_set set, size_t position);
const char *dhm_oplist_item(const dhm_oplist *list, dhm_oplist_set set, const char *name,
                            size_t position);

/* Questions. An operator is selected by its own entry, by an entry for its name without the
 * overload that includes all overloads, or by DHM_OPLIST_ALL_OPERATORS. */

bool dhm_oplist_is_selected(const dhm_oplist *list, const char *op);

/* The operator's own entry overrides the one for all overloads. */
bool dhm_oplist_is_root(const dhm_oplist *list, const char *op);

/* Either entry suffices. */
bool dhm_oplist_is_for_training(const dhm_oplist *list, const char *op);

/* Either flag selects every dtype. */
bool dhm_oplist_is_dtype_selected(const dhm_oplist *list, const char *kernel_tag,
                                  const char *dtype);

/* Sets `selected[i]` for each of the `count` kernel keys that the operator offers. Each key in the
 * list selects the first offer that equals it, whatever the version, or else "default"; where there
 * is neither, the call fails with DHM_ERROR_NOT_FOUND. An operator with no keys in the list gets no
 * kernel, or under DHM_OPLIST_ALL_OPERATORS every one. */
dhm_status dhm_oplist_select_kernels(const dhm_oplist *list, const char *op,
                                     const char *const *offered, size_t count, bool *selected,
                                     dhm_error *error);

/* Reports. `format` is "table" (or NULL) or "json". The caller finishes the output, and the place
 * for the count may be NULL. */

/* Prints what `needed` has and `available` lacks, and counts it. */
dhm_status dhm_oplist_diff(const dhm_oplist *needed, const dhm_oplist *available,
                           const char *format, dhm_output *output, size_t *missing,
                           dhm_error *error);

/* Prints the modules and source lines that pull in the operator's kernel, and counts the uses. A
 * name without an overload stands for all of them, and the namespace may be left out. */
dhm_status dhm_map_why_operator(const dhm_map *map, const char *op, const char *format,
                                dhm_output *output, size_t *found, dhm_error *error);

#ifdef __cplusplus
}
#endif
#endif
