/* Where results go: a file that is replaced whole or not at all, a stream, or memory.
 *
 * A failed write is remembered, later writes do nothing, and dhm_output_finish reports it. One
 * output is for one thread at a time. */
#ifndef DHMAP_OUTPUT_H
#define DHMAP_OUTPUT_H

#include <dhmap/error.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dhm_output dhm_output;

/* The caller frees each output. `path` changes only when dhm_output_finish succeeds, and never
 * where it is read-only. A link is followed, even one that dangles. A device, a pipe, or a name for
 * an open descriptor such as /dev/stdout is written in place. `stream` stays the caller's. Each
 * fails with DHM_ERROR_ARGUMENT for NULL, and the first with DHM_ERROR_IO. */
dhm_status dhm_output_to_file(const char *path, dhm_output **output, dhm_error *error);
dhm_status dhm_output_to_stream(FILE *stream, dhm_output **output, dhm_error *error);
dhm_status dhm_output_to_memory(dhm_output **output, dhm_error *error);

/* Says how much room tables have. With 0 `columns` they keep to 100. Where there are `rows`, a
 * ranked table that is given no `top` stops at a screenful. NULL is harmless. */
void dhm_output_set_screen(dhm_output *output, size_t columns, size_t rows);

void dhm_output_write(dhm_output *output, const void *bytes, size_t size);

/* Writes text for a terminal: control characters and broken UTF-8 become visible escapes. */
void dhm_output_text(dhm_output *output, const char *text);

/* Flushes, and puts a file in place, after which writes to it fail. Fails with DHM_ERROR_IO or
 * DHM_ERROR_MEMORY, and with DHM_ERROR_ARGUMENT for NULL, to which writes do nothing. */
dhm_status dhm_output_finish(dhm_output *output, dhm_error *error);

/* What a finished memory output holds, with a NUL after it. Owned by the output, and valid
 * until the next write. `size` may be NULL. */
const char *dhm_output_bytes(const dhm_output *output, size_t *size);

/* The file that holds what is written until it is put in place, for a program that removes it on a
 * signal; or NULL where there is none. The path lasts until the output is freed. */
const char *dhm_output_temporary(const dhm_output *output);

/* Discards an unfinished file. NULL is harmless. */
void dhm_output_free(dhm_output *output);

#ifdef __cplusplus
}
#endif
#endif
