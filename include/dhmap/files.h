/* Sorts files and folders into the traces, the program and the map of one run, by their content.
 * Part of libdhmap-profile. See error.h for errors and threads. */
#ifndef DHMAP_FILES_H
#define DHMAP_FILES_H

#include <dhmap/error.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Everything but `size` may be left zero. */
typedef struct dhm_files_options {
    size_t size; /* sizeof(dhm_files_options) */
    /* Files and folders, in any order. A file that is no program, map, weights file or debug buffer
     * is a trace, and so is "-". A folder gives at most one of each, and its other files are passed
     * over. */
    const char *const *paths;
    size_t path_count;
    /* Where given, these fill their role whatever `paths` hold. Either may be a folder too. */
    const char *map;
    const char *program;
    bool ignores_traces; /* no trace is looked for in a folder */
    bool prefers_record; /* to a sidecar, as when packing again; otherwise a sidecar that fits wins
                          */
    /* There is to be a program and no trace, as for its size. A model that is its own source is
     * then the program, and a sidecar beside it is its map unless another is found. */
    bool wants_program;
    const char *const *data; /* files of weights, which go to the result's */
    size_t data_count;
} dhm_files_options;

#define DHM_FILES(...) (&(const dhm_files_options){.size = sizeof(dhm_files_options), __VA_ARGS__})

/* Only the library makes one, so that later releases can append fields. It owns its paths. */
typedef struct dhm_files {
    const char *const *traces;
    size_t trace_count;
    const char *map; /* NULL where there is none, like the next */
    const char *program;
    const char *const *data; /* the files and folders that may be or hold weights */
    size_t data_count;
} dhm_files;

/* The caller frees the result. Fails with DHM_ERROR_AMBIGUOUS, naming them, where two files could
 * fill one role; with DHM_ERROR_NOT_FOUND where a folder lacks what it was given for; and with
 * DHM_ERROR_IO where one cannot be listed. */
dhm_status dhm_files_find(const dhm_files_options *options, dhm_files **files, dhm_error *error);

/* NULL is harmless. */
void dhm_files_free(dhm_files *files);

#ifdef __cplusplus
}
#endif
#endif
