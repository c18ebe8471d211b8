/* Reads a table whose titles are known, as its producer wrote it or as a spreadsheet saved it.
 *
 *     dhi_sheet sheet;
 *     for (dhi_sheet_open(&sheet, &cursor, &layout, 0); dhi_sheet_next(&sheet);)
 *         total += dhi_sheet_number(&sheet, TIME, 0);
 *     dhi_sheet_close(&sheet);
 *
 * A column is named by its title's position in the layout. Failures stay in the cursor. */
#ifndef DHI_CODEC_SHEET_H
#define DHI_CODEC_SHEET_H

#include "codec/csv.h"

enum { DHI_SHEET_COLUMNS = 8 };

typedef struct dhi_sheet_layout {
    const char *titles[DHI_SHEET_COLUMNS];
    size_t required;    /* how many of the first titles a header must have */
    size_t measure;     /* the column whose numbers show which decimal mark the file uses */
    bool has_fractions; /* so that its "1,234" is a fraction, where it is otherwise thousands */
} dhi_sheet_layout;

typedef struct dhi_sheet {
    dhi_csv csv;
    const dhi_sheet_layout *layout;
    size_t columns[DHI_SHEET_COLUMNS], width;
    size_t headers; /* so far: more than one where tables follow each other */
    char decimal_mark;
} dhi_sheet;

/* Whether the layout's header stands near the start. */
bool dhi_sheet_is_in(const dhi_input *input, const dhi_sheet_layout *layout);

/* `decimal_mark` is the user's, or 0. The sheet needs closing even after a failure. */
void dhi_sheet_open(dhi_sheet *sheet, dhi_cursor *cursor, const dhi_sheet_layout *layout,
                    char decimal_mark);

/* Moves to the next row, past headers, totals and lines of plain text. */
bool dhi_sheet_next(dhi_sheet *sheet);

static inline dhi_str dhi_sheet_cell(const dhi_sheet *sheet, size_t column) {
    return dhi_csv_cell(&sheet->csv, sheet->columns[column]);
}

/* The cell times ten to the `shift`, rounded. Fails where it is no number from 0. */
uint64_t dhi_sheet_number(dhi_sheet *sheet, size_t column, int shift);

static inline void dhi_sheet_close(dhi_sheet *sheet) {
    dhi_csv_free(&sheet->csv);
}

#endif
