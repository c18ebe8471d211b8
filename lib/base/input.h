/* A file's bytes in memory: mapped where possible, so that only the pages touched are read.
 *
 * Open a path or borrow a caller's bytes, read them through a cursor, and close the input.
 * Decoding and unpacking replace the content, so take no slice of it before those. */
#ifndef DHI_BASE_INPUT_H
#define DHI_BASE_INPUT_H

#include "base/error.h"
#include "base/text.h"

typedef struct dhi_input {
    const char *name; /* borrowed; stands for the file in errors */
    const uint8_t *data;
    size_t size;
    size_t packed_size; /* of the file that it was inflated from, or 0 */
    void *mapping;      /* whichever of these two backs `data` */
    size_t mapping_size;
    void *owned;
} dhi_input;

/* "-" is standard input. An input that failed to open needs no closing. */
dhm_status dhi_input_open(dhi_input *input, const char *path, dhm_error *error);

static inline dhi_input dhi_input_borrow(const void *bytes, size_t size, const char *name) {
    return (dhi_input){.name = name, .data = size ? bytes : "", .size = size};
}

static inline dhi_str dhi_input_text(const dhi_input *input) {
    return (dhi_str){(const char *)input->data, input->size};
}

/* Swaps the content for malloc'd `bytes`, which the input then owns. */
void dhi_input_replace(dhi_input *input, void *bytes, size_t size);

/* Drops a byte-order mark and turns UTF-16 into UTF-8. Other content is left as it is. */
dhm_status dhi_input_decode(dhi_input *input, dhm_error *error);

/* Says that a range has been read, so that a large file's pages need not stay resident. The bytes
 * remain readable. */
void dhi_input_release(const dhi_input *input, size_t from, size_t to);

void dhi_input_close(dhi_input *input);

/* Whether both paths exist and lead to one file; "-" is what standard input reads. */
bool dhi_same_file(const char *a, const char *b);

#endif
