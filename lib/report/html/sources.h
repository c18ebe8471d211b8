/* Finds the model's source files. A map is untrusted and a page gets passed around, so only files
 * inside the folders that the user named are ever read. */
#ifndef DHI_SOURCES_H
#define DHI_SOURCES_H

#include "report/renderer.h"

typedef struct dhi_source {
    const char *recorded; /* the path in the map */
    uint32_t last_line;   /* the highest that has time */
    const char *found;    /* its real path here, or NULL */
    size_t agreement;     /* how much of the recorded path led there */
    const char *text;     /* NULL where not asked for, or where `problem` says why */
    const char *problem;
} dhi_source;

typedef struct dhi_sources {
    DHI_VEC(dhi_source) files;
    dhi_table by_path; /* recorded path -> 1 + its position in `files` */
    dhi_arena arena;
} dhi_sources;

/* Lists the files that have time, and reads them if asked to. Free the list even after a failure.
 */
dhm_status dhi_sources_find(dhi_sources *sources, const dhm_profile *profile,
                            const dhm_report_options *options, dhm_error *error);

/* Lists the file of a frame, which may be NULL, for dhi_sources_read. */
dhm_status dhi_sources_add(dhi_sources *sources, const dhm_frame *frame, dhm_error *error);

/* Reads the listed files, if the options ask for that. */
dhm_status dhi_sources_read(dhi_sources *sources, const dhm_report_options *options,
                            dhm_error *error);
void dhi_sources_free(dhi_sources *sources);

#endif
