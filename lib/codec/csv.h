/* Reads records of separated text (RFC 4180, and what spreadsheets make of it), and the numbers
 * in them.
 *
 * Call dhi_csv_next until it is false, and take each record's cells with dhi_csv_cell. What the
 * columns mean is left to the caller. */
#ifndef DHI_CODEC_CSV_H
#define DHI_CODEC_CSV_H

#include "base/cursor.h"
#include "base/vec.h"

/* Set `cursor` and `separator`, leave the rest zero, and release it with dhi_csv_free. */
typedef struct dhi_csv {
    dhi_cursor *cursor;
    char separator;
    DHI_VEC(dhi_str) cells; /* the current record's, unquoted; valid until the next is read */
    size_t record_at;       /* where it starts, for dhi_cursor_fail */
    DHI_VEC(char) unquoted;
} dhi_csv;

/* Reads the next record that has any text. Blanks around a cell are dropped, and a quoted cell may
 * hold line breaks. False at the end, and on a failure, which stops the cursor. */
bool dhi_csv_next(dhi_csv *csv);

/* The cell of the current record; absent where the record is shorter, or for DHI_NOWHERE. */
static inline dhi_str dhi_csv_cell(const dhi_csv *csv, size_t column) {
    return column < csv->cells.count ? csv->cells.items[column] : (dhi_str){0};
}

/* Stops the cursor at the current record, as malformed. */
#define dhi_csv_fail(csv, ...)                                                                     \
    dhi_cursor_fail((csv)->cursor, (csv)->record_at, DHM_ERROR_MALFORMED, __VA_ARGS__)

/* The first cell of the current record that is `title`, in any case; or DHI_NOWHERE. */
size_t dhi_csv_column(const dhi_csv *csv, const char *title);

/* Whether the current record has any text beyond its first `width` cells. */
bool dhi_csv_has_surplus(const dhi_csv *csv, size_t width);

void dhi_csv_free(dhi_csv *csv);

/* The next three look at one line and allocate nothing, so that they can search for a header. */

/* Whichever of tab, semicolon, comma and bar is most frequent outside quotes; 0 for none. */
char dhi_csv_sniff(dhi_str line);

/* Takes a cell off `*rest`, less its blanks and outer quotes. False once used up. */
bool dhi_csv_split(dhi_str *rest, char separator, dhi_str *cell);

/* Whether one of the line's cells is `title`, in any case. */
bool dhi_csv_has(dhi_str line, char separator, const char *title);

/* What a number's spelling says about its decimal mark. A column's flags are or-ed together. */
enum {
    DHI_MARK_POINT = 1,       /* "1.5", "1,234.5", "1,234,567" */
    DHI_MARK_COMMA = 2,       /* "1,5", "1.234,5", "1.234.567" */
    DHI_MARK_MAYBE_POINT = 4, /* "1.234" */
    DHI_MARK_MAYBE_COMMA = 8  /* "1,234" */
};
unsigned dhi_csv_marks(dhi_str number);

/* As dhi_parse_scaled, with `decimal_mark` ('.' or ',') before the fraction. The other mark, a
 * space or an apostrophe may group the whole part in threes, and is refused anywhere else. */
bool dhi_csv_number(dhi_str number, char decimal_mark, int shift, uint64_t *magnitude,
                    bool *negative);

#endif
