/* The one place where the generic stages meet the runtimes.
 *
 * Each folder beside this file describes itself with a dhi_runtime, and registry.c lists those. A
 * stage that needs the readers, importers or backends walks them through the functions below, and
 * so names no runtime. This header includes nothing but base/, so any stage may include it. */
#ifndef DHI_REGISTRY_H
#define DHI_REGISTRY_H

#include "base/input.h"

#include <dhmap/map.h>

/* What a file is to one run of a model. */
typedef enum dhi_file_role {
    DHI_FILE_OTHER,
    DHI_FILE_TABLE, /* a plain table, which is a trace where there is no better one */
    DHI_FILE_TRACE,
    DHI_FILE_PROGRAM,
    DHI_FILE_SIDECAR,
    DHI_FILE_RECORD, /* any other source of a map: a record, a model's graph, a map by hand */
    DHI_FILE_DATA,   /* weights, or a debug buffer */
    DHI_FILE_ROLES
} dhi_file_role;

/* A binary file that a few bytes give away, so that a message can say what was passed by mistake.
 */
typedef struct dhi_file_kind {
    size_t at;
    const char *mark;
    const char *title; /* with its article, as "an archive" */
    dhi_file_role role;
} dhi_file_kind;

/* A producer's file that no reader reads, and that must not pass for a plain table. */
typedef struct dhi_unread_file {
    const char *marks[3]; /* all of them stand near its start */
    const char *message;  /* what it is, and what to pass instead */
} dhi_unread_file;

enum { DHI_MOST_PARTS = 12 };

/* Every part is optional. Each list ends at its first empty place. */
typedef struct dhi_runtime {
    const struct dhi_importer *importers[DHI_MOST_PARTS]; /* import/importer.h */
    const struct dhi_reader *readers[DHI_MOST_PARTS];     /* trace/reader.h */
    const struct dhi_backend *backends[DHI_MOST_PARTS];   /* correlate/backend.h */
    const struct dhi_chrome_dialect *chrome;              /* trace/chrome/dialect.h */
    const struct dhi_table_dialect *table;                /* trace/csv/dialect.h */
    dhi_file_kind file_kinds[DHI_MOST_PARTS];
    /* Takes out of any map that was just opened what this runtime's exporter states wrongly. */
    void (*mend_map)(dhm_map *map);
    dhi_unread_file unread[DHI_MOST_PARTS];
    const struct dhi_tensor_log *tensor_log; /* tensors/side.h */
} dhi_runtime;

/* Each gives NULL past the last. Importers and readers come in the order in which they are tried.
 */
const dhi_runtime *dhi_runtime_at(size_t position);
const struct dhi_importer *dhi_importer_at(size_t position);
const struct dhi_reader *dhi_reader_at(size_t position);
const struct dhi_backend *dhi_backend_at(size_t position);

/* For a file with no known mark, a kind with no title and the role DHI_FILE_OTHER. */
dhi_file_kind dhi_kind_of_file(const dhi_input *input);

/* For a file that no runtime's reader has taken: why it is refused, or NULL. */
const char *dhi_explain_unread(const dhi_input *input);

#endif
