/* Reads the members of a ZIP archive in memory, through libzip. */
#ifndef DHI_CODEC_ZIP_H
#define DHI_CODEC_ZIP_H

#include "base/arena.h"
#include "base/input.h"

typedef struct dhi_archive {
    struct zip *zip;
    const dhi_input *input;
    uint64_t inflated; /* over all the members read */
    dhi_arena names;
} dhi_archive;

/* Close the archive even after a failure. */
dhm_status dhi_archive_open(dhi_archive *archive, const dhi_input *input, dhm_error *error);
void dhi_archive_close(dhi_archive *archive);

size_t dhi_archive_count(const dhi_archive *archive);
const char *dhi_archive_name(const dhi_archive *archive, size_t position);
bool dhi_archive_has(const dhi_archive *archive, const char *name);

/* The caller closes `member`, which is named "archive(member)" in errors. */
dhm_status dhi_archive_read(dhi_archive *archive, const char *name, dhi_input *member,
                            dhm_error *error);

#endif
