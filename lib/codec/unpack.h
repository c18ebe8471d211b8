/* Prepares a user's file for the readers: it is inflated where it is gzipped, and made UTF-8
 * where it is text. Call dhi_input_unpack on an open input before looking at its content. */
#ifndef DHI_CODEC_UNPACK_H
#define DHI_CODEC_UNPACK_H

#include "base/input.h"

/* Refuses an empty file. Close the input even after a failure. */
dhm_status dhi_input_unpack(dhi_input *input, dhm_error *error);

/* Call it before JSON or YAML is parsed whole: it fails with DHM_ERROR_LIMIT where the input was
 * compressed and has too many keys and values for that. */
dhm_status dhi_check_density(const dhi_input *input, dhm_error *error);

/* Fails with DHM_ERROR_LIMIT where `packed` bytes may not grow to `inflated`. */
dhm_status dhi_check_inflation(uint64_t packed, uint64_t inflated, dhm_error *error);

#endif
