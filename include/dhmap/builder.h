/* Maps a delegate's own identifiers to the handles of the source ops that they stand for.
 * See error.h for errors and threads. */
#ifndef DHMAP_BUILDER_H
#define DHMAP_BUILDER_H

#include <dhmap/graph.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dhm_id_kind { DHM_ID_NONE = 0, DHM_ID_INTEGER = 1, DHM_ID_STRING = 2 } dhm_id_kind;

/* Integer identifiers lie within plus or minus this, so that JSON holds them exactly. */
#define DHM_ID_MAX INT64_C(9007199254740991)

/* An integer or a UTF-8 string: 22 and "22" differ. All zero is no identifier. */
typedef struct dhm_id {
    dhm_id_kind kind;
    int64_t number;
    const char *text;
} dhm_id;

static inline dhm_id dhm_id_integer(int64_t number) {
    dhm_id id = {DHM_ID_INTEGER, number, NULL};
    return id;
}

static inline dhm_id dhm_id_string(const char *text) {
    dhm_id id = {DHM_ID_STRING, 0, text};
    return id;
}

/* A view of one entry, valid until its builder or map changes or is freed. */
typedef struct dhm_entry {
    dhm_id id;
    const dhm_handle *handles; /* sorted and unique */
    size_t handle_count;
} dhm_entry;

/* The entries of a builder or of a delegate call, in insertion order. NULL counts as empty. */
typedef struct dhm_entries dhm_entries;

size_t dhm_entries_count(const dhm_entries *entries);

/* Each returns false, and leaves `entry` alone, where there is no such entry. */
bool dhm_entries_at(const dhm_entries *entries, size_t position, dhm_entry *entry);
bool dhm_entries_find(const dhm_entries *entries, dhm_id id, dhm_entry *entry);

/* Yields each entry that holds `handle`. Start with `*cursor` at 0. */
bool dhm_entries_next_with_handle(const dhm_entries *entries, dhm_handle handle, size_t *cursor,
                                  dhm_entry *entry);

/* What is known of the source of an entry's work. */
typedef enum dhm_source {
    DHM_SOURCE_HANDLES = 0,  /* its handles name it */
    DHM_SOURCE_OVERHEAD = 1, /* it has none, as a copy to the device has; coverage leaves it out */
    DHM_SOURCE_UNKNOWN = 2   /* it has one that the compiler lost, which counts against coverage */
} dhm_source;

/* These give DHM_SOURCE_UNKNOWN and NULL where there is no such entry. The op is NULL too where
 * none was stated, and is valid as long as the entry. */
dhm_source dhm_entries_source(const dhm_entries *entries, size_t position);
const char *dhm_entries_op(const dhm_entries *entries, size_t position);

typedef struct dhm_builder dhm_builder;

typedef enum dhm_id_mode {
    DHM_IDS_MANUAL = 0,
    DHM_IDS_GENERATED = 1 /* integers from 0 */
} dhm_id_mode;

/* The caller frees the builder. Returns NULL when out of memory; calls that are then given that
 * NULL fail with DHM_ERROR_ARGUMENT. */
dhm_builder *dhm_builder_new(dhm_id_mode mode);
void dhm_builder_free(dhm_builder *builder);

/* Give `nodes` or `handles`, not both. Nodes with no handle, and DHM_NO_HANDLE, are skipped. */
typedef struct dhm_insert {
    size_t size; /* sizeof(dhm_insert) */
    dhm_node *const *nodes;
    size_t node_count;
    const dhm_handle *handles;
    size_t handle_count;
    dhm_id id; /* for DHM_IDS_MANUAL only */
    /* The op that the compiler believes this to be, such as "aten.conv2d" or "conv2d"; may be NULL.
     * Checks and reports hold it against the handles' nodes, which catches a wrong handle. */
    const char *op;
    dhm_source source; /* with any but the first, give neither nodes nor handles */
} dhm_insert;

/* In C: dhm_builder_insert(builder, DHM_INSERT(.nodes = fused, .node_count = 2), &id, &error). */
#define DHM_INSERT(...) (&(const dhm_insert){.size = sizeof(dhm_insert), __VA_ARGS__})

/* Adds an entry, and stores its identifier in `id` unless that is NULL; the builder owns its text.
 * Fails with one of the statuses from DHM_ERROR_ID_FORBIDDEN to DHM_ERROR_NO_HANDLES, or with
 * DHM_ERROR_ARGUMENT or DHM_ERROR_MEMORY. A failed insert uses up no identifier. */
dhm_status dhm_builder_insert(dhm_builder *builder, const dhm_insert *insert, dhm_id *id,
                              dhm_error *error);

/* Owned by the builder. */
const dhm_entries *dhm_builder_entries(const dhm_builder *builder);

#ifdef __cplusplus
}
#endif
#endif
