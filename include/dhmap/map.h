/* A map: a program's fingerprint, and each method's source graph and instructions.
 *
 * The map owns everything that its accessors return, and adding to it moves none of that. Accessors
 * return NULL or 0 where there is no such item, and for a map or method that is NULL. See error.h
 * for errors and threads. */
#ifndef DHMAP_MAP_H
#define DHMAP_MAP_H

#include <dhmap/builder.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dhm_map dhm_map;
typedef struct dhm_method dhm_method;

/* The caller frees the map. Returns NULL when out of memory; calls that are then given that NULL
 * fail with DHM_ERROR_ARGUMENT. */
dhm_map *dhm_map_new(void);
void dhm_map_free(dhm_map *map);

/* Adds a method and yields its empty top graph. Fails with DHM_ERROR_DUPLICATE. */
dhm_status dhm_map_add_method(dhm_map *map, const char *name, dhm_graph **graph, dhm_error *error);

/* Records that instruction `index` of `method` calls `backend`, with a copy of the builder's
 * entries; a backend that has only steps passes an empty builder. Fails with DHM_ERROR_NOT_FOUND or
 * DHM_ERROR_DUPLICATE. */
dhm_status dhm_map_add_delegate(dhm_map *map, const char *method, uint32_t index,
                                const char *backend, const dhm_builder *builder, dhm_error *error);

/* Records that instruction `index` runs the operator `op` for the source op `handle`, outside any
 * delegate. Fails as dhm_map_add_delegate does. */
dhm_status dhm_map_add_kernel(dhm_map *map, const char *method, uint32_t index, const char *op,
                              dhm_handle handle, dhm_error *error);

/* Identifies a program's bytes. It catches a stale map, not tampering. */
typedef struct dhm_fingerprint {
    uint64_t size;
    uint8_t xxh128[16]; /* XXH3-128, in the byte order that `xxhsum -H2` prints */
} dhm_fingerprint;

/* Reads the file at `path` once, in constant memory. Fails with DHM_ERROR_IO. */
dhm_status dhm_fingerprint_file(const char *path, dhm_fingerprint *fingerprint, dhm_error *error);

/* Ties the map to the program at `path`, which is only read. Fails with DHM_ERROR_IO. */
dhm_status dhm_map_set_program(dhm_map *map, const char *path, dhm_error *error);

/* Fails with DHM_ERROR_MISMATCH, giving both fingerprints, where the file at `path` is not the
 * map's program, and with DHM_ERROR_NOT_FOUND where the map has no fingerprint. */
dhm_status dhm_map_verify_program(const dhm_map *map, const char *path, dhm_error *error);

/* Both are NULL where the map is tied to no program. */
const dhm_fingerprint *dhm_map_fingerprint(const dhm_map *map);
const char *dhm_map_program_name(const dhm_map *map);

/* What reading the map found doubtful or had to leave out. */
const char *dhm_map_warning(const dhm_map *map, size_t position);

/* Advice for whoever uses the map, or NULL. */
const char *dhm_map_note(const dhm_map *map);

size_t dhm_map_method_count(const dhm_map *map);
const dhm_method *dhm_map_method(const dhm_map *map, size_t position);
const dhm_method *dhm_map_find_method(const dhm_map *map, const char *name);

const char *dhm_method_name(const dhm_method *method);
const dhm_graph *dhm_method_graph(const dhm_method *method);

/* Yields each node that has `handle`, subgraphs included, then NULL. Start with `*cursor` at 0. */
const dhm_node *dhm_method_next_with_handle(const dhm_method *method, dhm_handle handle,
                                            size_t *cursor);

typedef enum dhm_instruction_kind {
    DHM_INSTRUCTION_KERNEL = 0,
    DHM_INSTRUCTION_DELEGATE = 1,
    DHM_INSTRUCTION_JUMP = 2,
    DHM_INSTRUCTION_MOVE = 3,
    DHM_INSTRUCTION_FREE = 4
} dhm_instruction_kind;

/* One of a backend's own operators, for backends that register no identifiers. */
typedef struct dhm_step {
    const char *type;
    const char *name;          /* may be NULL */
    const char *const *traits; /* the backend's words for data types, ranges and the like */
    size_t trait_count;
    const dhm_handle *handles;
    size_t handle_count;
    const uint32_t *reads; /* numbers of values, which tie the steps into a graph */
    size_t read_count;
    const uint32_t *writes;
    size_t write_count;
} dhm_step;

/* Gives a delegate call that was added before a copy of its backend's operators, in the order in
 * which they run, and adds their handles to the call's. A step with no handles is overhead. Events
 * that are logged under a step's name or type are then matched with it by their order. Fails with
 * DHM_ERROR_NOT_FOUND where there is no such call, DHM_ERROR_DUPLICATE where it has steps,
 * DHM_ERROR_NO_HANDLES where all of a step's handles are DHM_NO_HANDLE, and
 * DHM_ERROR_ARGUMENT where a step has no type or a list that is NULL. */
dhm_status dhm_map_add_steps(dhm_map *map, const char *method, uint32_t index,
                             const dhm_step *steps, size_t count, dhm_error *error);

/* Made by the library only, so that later releases can append fields. */
typedef struct dhm_instruction {
    uint32_t index;
    dhm_instruction_kind kind;
    const dhm_handle *handles; /* sorted and unique */
    size_t handle_count;
    const char *op;         /* a kernel call's operator, such as "aten::add.out"; may be NULL */
    const char *kernel_key; /* a kernel call's data types and dimension orders; may be NULL */
    uint32_t target;        /* where a jump goes */
    const char *backend;    /* a delegate call's; may be NULL */
    dhm_entries *entries;   /* a delegate call's; may be NULL */
    const dhm_step *steps;  /* a delegate call's, in execution order */
    size_t step_count;
} dhm_instruction;

/* Instructions are in order of their index, and a map may leave some out. */
size_t dhm_method_instruction_count(const dhm_method *method);
const dhm_instruction *dhm_method_instruction(const dhm_method *method, size_t position);
const dhm_instruction *dhm_method_find_instruction(const dhm_method *method, uint32_t index);

#ifdef __cplusplus
}
#endif
#endif
