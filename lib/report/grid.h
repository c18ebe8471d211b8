/* Aligned columns for a terminal, which every command's table is printed through.
 *
 * The caller names the columns, adds cells from left to right, and flushes. Cells are escaped, so
 * that users' text cannot act on the terminal, and are cut to fit the output's screen, or else
 * DHI_GRID_WIDTH. A failure is left in the output. */
#ifndef DHI_GRID_H
#define DHI_GRID_H

#include "base/arena.h"
#include "base/output.h"
#include "base/vec.h"

#include <dhmap/profile.h>

enum { DHI_GRID_WIDTH = 100, DHI_GRID_COLUMNS = 24, DHI_AMOUNT_SIZE = 64 };

typedef enum dhi_fit {
    DHI_RIGHT,     /* a number, never cut */
    DHI_LEFT,      /* a word, never cut */
    DHI_CUT_END,   /* text whose start matters most */
    DHI_CUT_START, /* a path, whose end matters most */
    DHI_CUT_MIDDLE /* a name whose end tells it from its like; such a column is cut last */
} dhi_fit;

/* When a column gives way to the others. Of several, the one furthest right goes first. */
typedef enum dhi_need {
    DHI_ESSENTIAL,
    DHI_USEFUL, /* where the names would be cut beyond recognition */
    DHI_EXTRA   /* where they would be cut much at all */
} dhi_need;

typedef struct dhi_column {
    const char *title;
    dhi_fit fit;
    dhi_need need;
} dhi_column;

typedef struct dhi_cell {
    const char *text;
    const char *style; /* the parameters of a terminal's colour sequence, or NULL */
} dhi_cell;

/* Set the first four fields. A column whose cells are all empty is left out. */
typedef struct dhi_grid {
    dhm_output *output;
    const dhi_column *columns;
    size_t column_count;
    bool colour;
    bool is_stream; /* it is flushed again and again, so no cell is cut with the others in mind */
    DHI_VEC(dhi_cell) cells;
    size_t widths[DHI_GRID_COLUMNS];
    bool gave_way[DHI_GRID_COLUMNS];
    size_t full_width; /* that would show every column, uncut */
    dhi_arena arena;
} dhi_grid;

/* Cells fill the rows from left to right. NULL is an empty cell. */
void dhi_grid_text(dhi_grid *grid, const char *text);
void dhi_grid_printf(dhi_grid *grid, const char *format, ...) DHI_PRINTF(2, 3);
void dhi_grid_amount(dhi_grid *grid, double value, dhm_unit unit);
void dhi_grid_share(dhi_grid *grid, double part, double whole);
void dhi_grid_match(dhi_grid *grid, dhm_match match);

/* Ops without the "aten." that nearly all start with, which takes room from the rest. */
void dhi_grid_ops(dhi_grid *grid, const char *ops);

/* Colours the newest cell. */
void dhi_grid_style(dhi_grid *grid, const char *style);

/* Prints the rows so far, and frees them. The first call settles the widths and prints the titles,
 * and so does a later one that has text for a column that was left out. */
void dhi_grid_flush(dhi_grid *grid);

/* After a flush, says which columns gave way and how to see them, if any did. */
void dhi_grid_tell_of_columns(const dhi_grid *grid);

/* `top` where that is not 0, or else how many rows fit the output's screen beside `other_lines`, or
 * 0 where it has no height. */
size_t dhi_rows_to_show(const dhm_output *output, size_t top, size_t other_lines);

/* Says how to see every row, where it was the screen that cut a table. */
void dhi_tell_of_rows(dhm_output *output, size_t top, bool was_cut);

/* Three significant digits in a readable unit, such as "74.5 us" or "1.20 Mcyc". */
const char *dhi_format_amount(double value, dhm_unit unit, char text[DHI_AMOUNT_SIZE]);

/* Likewise with any suffix, as in "236 MFLOP"; NULL is time. */
const char *dhi_format_count(double value, const char *suffix, char text[DHI_AMOUNT_SIZE]);

/* "12.3%", or "-" where the whole is zero. */
const char *dhi_format_share(double part, double whole, char text[DHI_AMOUNT_SIZE]);

/* Writes escaped text and a newline, folded at spaces to the grid's width. Later lines are
 * indented as the first is, or else by two. */
void dhi_print_paragraph(dhm_output *output, const char *format, ...) DHI_PRINTF(2, 3);

#endif
