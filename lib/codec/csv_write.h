/* Writes CSV whose cells stay text in a spreadsheet and on a terminal.
 *
 * Set `output`, write each cell with one call, and close each row with dhi_cells_end_row. Commas
 * and quotes are added as needed, and a failure stays in the output. */
#ifndef DHI_CODEC_CSV_WRITE_H
#define DHI_CODEC_CSV_WRITE_H

#include "base/output.h"

#include <stdbool.h>

typedef struct dhi_cells {
    dhm_output *output;
    bool mid_row;
} dhi_cells;

/* Text that a spreadsheet would run as a formula gets an apostrophe before it. NULL is empty. */
void dhi_cell_text(dhi_cells *cells, const char *text);
void dhi_cell_uint(dhi_cells *cells, uint64_t value);
void dhi_cell_real(dhi_cells *cells, double value);

/* A list, with spaces between its items. */
void dhi_cell_numbers(dhi_cells *cells, const uint32_t *numbers, size_t count);

/* Adds one of `count` words to the empty cell that was just written, making it such a list. */
void dhi_cell_add_word(dhi_cells *cells, const char *word, size_t position, size_t count);

void dhi_cells_end_row(dhi_cells *cells);

#endif
