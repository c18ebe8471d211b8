/* Renders what a map holds. Part of libdhmap-profile. See error.h for errors and threads.
 * `format` is "table" (or NULL) or "json". The caller finishes the output. */
#ifndef DHMAP_INSPECT_H
#define DHMAP_INSPECT_H

#include <dhmap/map.h>
#include <dhmap/output.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The program, and each method's delegation, instructions and entries. */
dhm_status dhm_map_show(const dhm_map *map, const char *format, dhm_output *output,
                        dhm_error *error);

/* Give one of `id`, `handle`, `module` and `file`; or `instruction` alone, for its source ops. */
typedef struct dhm_query {
    size_t size; /* sizeof(dhm_query) */
    dhm_id id;
    bool any_id_type; /* 3 and "3" both match */
    bool has_handle;
    dhm_handle handle;
    const char *module; /* with its submodules */
    const char *file;   /* the whole path, or its last components, in any frame */
    uint32_t line;
    const char *method; /* these two narrow the search */
    bool has_instruction;
    uint32_t instruction;
} dhm_query;

#define DHM_QUERY(...) (&(const dhm_query){.size = sizeof(dhm_query), __VA_ARGS__})

/* Prints each source op that the query names, with the instruction and identifier that run it, and
 * stores their number in `*found`, which may be NULL. Finding none is no failure. Fails with
 * DHM_ERROR_NOT_FOUND for an unknown method, and DHM_ERROR_ARGUMENT unless one thing is asked. */
dhm_status dhm_map_lookup(const dhm_map *map, const dhm_query *query, const char *format,
                          dhm_output *output, size_t *found, dhm_error *error);

#ifdef __cplusplus
}
#endif
#endif
