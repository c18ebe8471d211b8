/* What fills the arenas that were planned for a program's methods. A delegate's own workspace is in
 * no file, and is not counted. Part of libdhmap-profile. See error.h for errors and threads. */
#ifndef DHMAP_MEMORY_H
#define DHMAP_MEMORY_H

#include <dhmap/size.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The `version` of the JSON. */
#define DHM_MEMORY_VERSION 1

/* Only `size` and a program are required. The map must outlive the result; the rest is borrowed for
 * the call. */
typedef struct dhm_memory_options {
    size_t size;         /* sizeof(dhm_memory_options) */
    const char *program; /* a path ("-" is standard input), or only a name for the bytes */
    const void *program_bytes;
    size_t program_size;
    const dhm_map *map;             /* as dhm_map_open gives it for this program */
    const char *method;             /* NULL is all of them */
    size_t top;                     /* keep this many rows, and one for the rest; 0 keeps all */
    const dhm_selection *selection; /* its statistic is not used */
} dhm_memory_options;

#define DHM_MEMORY(...)                                                                            \
    (&(const dhm_memory_options){.size = sizeof(dhm_memory_options), __VA_ARGS__})

/* A place in the program and in the source. Any string may be NULL. */
typedef struct dhm_memory_place {
    int64_t instruction; /* or -1 */
    const char *op;      /* the source op; failing that, what the program calls it */
    const char *module;
    const char *source; /* as "model.py:15" */
    const char *backend;
} dhm_memory_place;

/* A tensor that is alive at the peak, with its views. Only the library makes the structs from here
 * on, so that later releases can append fields. */
typedef struct dhm_memory_row {
    const char *name;
    const char *kind; /* "temporary", "input", "output", "state" or "scratch"; NULL for the rest */
    const dhm_memory_place *maker; /* for state, its first user */
    const char *dtype;             /* NULL where it has none, and then no shape either */
    const int64_t *shape;
    size_t rank;
    uint64_t bytes;
    size_t count; /* of tensors: several where layers were folded, and for the rest */
    size_t last;  /* the last instruction that needs it */
} dhm_memory_row;

typedef struct dhm_method_memory {
    const char *method;
    const uint64_t *arenas; /* their sizes, by number */
    size_t arena_count;
    uint64_t planned;     /* their sum */
    uint64_t state;       /* the mutable buffers, which live throughout */
    const uint64_t *live; /* by instruction, without the padding between tensors */
    size_t instruction_count;
    uint64_t peak_live;
    const dhm_memory_place *peak;      /* where that is first reached */
    bool is_upper_bound;               /* some shapes are dynamic */
    const dhm_memory_row *const *rows; /* the largest first; they sum to `peak_live` */
    size_t row_count;
} dhm_method_memory;

typedef struct dhm_memory dhm_memory;

/* The caller frees the result. Fails with DHM_ERROR_UNRECOGNISED for a file that holds no plan,
 * DHM_ERROR_MALFORMED where a tensor leaves its arena, DHM_ERROR_MISMATCH for another program's
 * map, and DHM_ERROR_NOT_FOUND where there is no such method. */
dhm_status dhm_memory_read(const dhm_memory_options *options, dhm_memory **memory,
                           dhm_error *error);

/* NULL is harmless. */
void dhm_memory_free(dhm_memory *memory);

/* NULL past the last. `memory` owns it. */
const dhm_method_memory *dhm_memory_method(const dhm_memory *memory, size_t position);

/* "table", "json" and "html", then NULL. The strings are static. */
const char *dhm_memory_format(size_t position);

/* The caller finishes the output. `options` may be NULL. */
dhm_status dhm_memory_print(const dhm_memory *memory, const dhm_bytes_print_options *options,
                            dhm_output *output, dhm_error *error);

#ifdef __cplusplus
}
#endif
#endif
