/* Reads the members of a ZIP archive in memory, through libzip. Open the archive over an input
 * that outlives it, and read each member as an input of its own. The limit on inflation counts
 * all the members together. */
#ifndef DHI_CODEC_ZIP_H
#define DHI_CODEC_ZIP_H

#include "base/arena.h"
#include "base/input.h"

typedef struct dhi_zip {
    struct zip *zip;
    const dhi_input *input;
    uint64_t inflated; /* over all the members read */
    dhi_arena names;
} dhi_zip;

/* Close the archive even after a failure. */
dhm_status dhi_zip_open(dhi_zip *archive, const dhi_input *input, dhm_error *error);
void dhi_zip_close(dhi_zip *archive);

size_t dhi_zip_count(const dhi_zip *archive);
const char *dhi_zip_name(const dhi_zip *archive, size_t position);
bool dhi_zip_has(const dhi_zip *archive, const char *name);

/* The caller closes `member`, which is named "archive(member)" in errors. */
dhm_status dhi_zip_read(dhi_zip *archive, const char *name, dhi_input *member, dhm_error *error);

#endif
