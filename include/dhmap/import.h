/* Makes maps from other systems' programs and records. Part of libdhmap-profile.
 * See error.h for errors and threads. */
#ifndef DHMAP_IMPORT_H
#define DHMAP_IMPORT_H

#include <dhmap/sidecar.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A partitioner's reason for leaving a node out. It goes to the node that has both this name and
 * this handle. Methods number their nodes alike, so one that names no method is used only where a
 * single method has such a node. */
typedef struct dhm_refusal {
    const char *node;
    dhm_handle handle;
    const char *reason;
    const char *method; /* may be NULL */
} dhm_refusal;

/* Give a source, a program or both. Each is a path ("-" is standard input), or bytes in memory, for
 * which the path is only a name. Formats are recognised by content. */
typedef struct dhm_open_options {
    size_t size;        /* sizeof(dhm_open_options) */
    const char *source; /* a sidecar, its YAML form, or anything that an importer reads */
    const void *source_bytes;
    size_t source_size;
    const char *program; /* any file: one that no importer reads is only fingerprinted */
    const void *program_bytes;
    size_t program_size;
    bool force; /* turn the evidence that they do not belong together into a warning */
    const dhm_refusal *refusals; /* the first for a node counts */
    size_t refusal_count;
} dhm_open_options;

#define DHM_OPEN(...) (&(const dhm_open_options){.size = sizeof(dhm_open_options), __VA_ARGS__})

/* Reads the source, checks it against the program, and joins what both know. With a program's path
 * alone, the source is "<program>.dhmap" where that exists. The caller frees the map.
 * Fails with DHM_ERROR_MISMATCH, or as dhm_sidecar_read does. */
dhm_status dhm_map_open(const dhm_open_options *options, dhm_map **map, dhm_error *error);

/* Joins a source with its program and writes the sidecar to `path`, or to "<program>.dhmap" where
 * that is NULL. With no source it holds what the program says of itself. Neither input is ever
 * overwritten, unless the source is that sidecar. `map` may be NULL; the caller frees it. */
dhm_status dhm_pack(const dhm_open_options *options, const char *path, dhm_map **map,
                    dhm_error *error);

#ifdef __cplusplus
}
#endif
#endif
