/* The CSV file with a row for each run. Begin a row, set its figures while the command runs, and
 * end it. Each row is written at once, so an interrupted capture keeps the runs that it had. */
#ifndef CAPTURE_RESULTS_H
#define CAPTURE_RESULTS_H

#include "power.h"
#include "sweep.h"

enum { RESULTS_MAX_FIGURES = 256, RESULTS_MAX_KEY = 80 };

/* While it is all zero, as it is unless it was opened, the other functions do nothing. */
typedef struct results {
    const char *path;
    const sweep *varied;
    dhm_records *table;
    strings own_columns;
    size_t first_varied;    /* in `own_columns` */
    size_t columns_written; /* in the file's header */
    bool too_many_figures;
    dhm_error error; /* the first failure in the current row */
} results;

/* Replaces the file with a header. */
bool results_open(results *table, const char *path, const sweep *varied, bool with_power);

/* `run` and `repeat` count from 1. */
void results_begin_row(results *table, size_t run, size_t combination, size_t repeat);

/* A relay's `on_line`: keeps the line if it is "key: value". */
void results_read_figure(void *table, char *line);

void results_set_power(results *table, const power_result *power);

/* Puts the row in the file. A negative `exit_code` or `wall_seconds` is left empty. */
bool results_end_row(results *table, const char *status, int exit_code, double wall_seconds);

void results_free(results *table);

#endif
