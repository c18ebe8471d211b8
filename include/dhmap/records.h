/* A small table of text with named columns, read from and written as CSV.
 * Part of libdhmap-profile. See error.h for errors and threads. */
#ifndef DHMAP_RECORDS_H
#define DHMAP_RECORDS_H

#include <dhmap/output.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dhm_records dhm_records;

/* The caller frees the table. Returns NULL when out of memory; calls that are then given that NULL
 * fail with DHM_ERROR_ARGUMENT or find it empty. */
dhm_records *dhm_records_new(void);
void dhm_records_free(dhm_records *records);

/* Reads a file ("-" is standard input) whose first record names the columns. Commas, semicolons,
 * tabs or bars may separate cells; a title or a "sep=" line above, empty columns at the end and a
 * repeated header are passed over. The caller frees the table. Fails with DHM_ERROR_IO, or with
 * DHM_ERROR_MALFORMED for an empty or repeated name, a record of another width, or a NUL. */
dhm_status dhm_records_read(const char *path, dhm_records **records, dhm_error *error);

size_t dhm_records_column_count(const dhm_records *records);
size_t dhm_records_row_count(const dhm_records *records);

/* Each is NULL where there is none. The text lasts until the table is freed or that cell is set. */
const char *dhm_records_column(const dhm_records *records, size_t position);
const char *dhm_records_cell(const dhm_records *records, size_t row, const char *column);

/* Appends a column, unless there is one of that name. */
dhm_status dhm_records_add_column(dhm_records *records, const char *name, dhm_error *error);

/* Appends an empty row. */
dhm_status dhm_records_add_row(dhm_records *records, dhm_error *error);

/* Copies `text` into a cell. Fails with DHM_ERROR_NOT_FOUND where the table has no such cell. */
dhm_status dhm_records_set(dhm_records *records, size_t row, const char *column, const char *text,
                           dhm_error *error);

/* Writes the rows from `first_row` on, after the columns' names if `header`. Control characters
 * become visible escapes, and text that a spreadsheet would run as a formula gets an apostrophe
 * before it. The caller finishes the output. */
dhm_status dhm_records_print(const dhm_records *records, bool header, size_t first_row,
                             dhm_output *output, dhm_error *error);

#ifdef __cplusplus
}
#endif
#endif
