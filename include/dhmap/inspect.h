/* Searches and renders what a map holds. Part of libdhmap-profile. See error.h for errors and
 * threads. `format` is "table" (or NULL) or "json". The caller finishes the output. */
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
    const char *module; /* with its submodules; a path, or a pattern such as "layers.*.attn" */
    const char *file;   /* the whole path, or its last components, in any frame */
    uint32_t line;
    const char *method; /* these two narrow the search */
    bool has_instruction;
    uint32_t instruction;
} dhm_query;

#define DHM_QUERY(...) (&(const dhm_query){.size = sizeof(dhm_query), __VA_ARGS__})

/* A source op that a query names, with what runs it. Only the library makes hits, so that later
 * releases can append fields. All that one points to is the map's. */
typedef struct dhm_hit {
    const dhm_method *method;
    const dhm_instruction *instruction; /* NULL where none runs the node */
    dhm_id id;                          /* of the kind DHM_ID_NONE where no entry has the op */
    dhm_handle handle;                  /* may be DHM_NO_HANDLE */
    const dhm_node *node;               /* NULL where the graph lacks the handle */
    const dhm_frame *frame;             /* the one that reports give; may be NULL */
} dhm_hit;

typedef struct dhm_hits dhm_hits;

/* The caller frees the hits before the map. Finding none is no failure. Fails with
 * DHM_ERROR_NOT_FOUND for an unknown method, and DHM_ERROR_ARGUMENT unless one thing is asked. */
dhm_status dhm_map_find(const dhm_map *map, const dhm_query *query, dhm_hits **hits,
                        dhm_error *error);
void dhm_hits_free(dhm_hits *hits);

size_t dhm_hits_count(const dhm_hits *hits);

/* NULL past the end. */
const dhm_hit *dhm_hits_at(const dhm_hits *hits, size_t position);

dhm_status dhm_hits_print(const dhm_hits *hits, const char *format, dhm_output *output,
                          dhm_error *error);

/* Finds and prints in one call, and stores the number of hits in `*found`, which may be NULL. */
dhm_status dhm_map_lookup(const dhm_map *map, const dhm_query *query, const char *format,
                          dhm_output *output, size_t *found, dhm_error *error);

#ifdef __cplusplus
}
#endif
#endif
