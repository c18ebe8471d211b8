/* A fingerprint ties a map to one program's bytes. These functions take one from an open input,
 * spell and read it as a sidecar does, and compare it with a map's. */
#ifndef DHI_FINGERPRINT_H
#define DHI_FINGERPRINT_H

#include "base/input.h"

#include <dhmap/map.h>

enum { DHI_HASH_TEXT_SIZE = 33 };

const char *dhi_fingerprint_spell(const dhm_fingerprint *fingerprint,
                                  char text[DHI_HASH_TEXT_SIZE]);

/* Reads 32 hexadecimal digits into the hash. */
bool dhi_fingerprint_parse(const char *text, dhm_fingerprint *fingerprint);

/* Releases a mapped file's pages as it goes. */
dhm_status dhi_fingerprint_input(const dhi_input *input, dhm_fingerprint *fingerprint,
                                 dhm_error *error);

/* Fails with DHM_ERROR_MISMATCH where the map's program is not the one that `file` has or names. */
dhm_status dhi_fingerprint_compare(const dhm_map *map, const dhm_fingerprint *actual,
                                   const char *file, dhm_error *error);

#endif
