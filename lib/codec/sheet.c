#include "codec/sheet.h"

/* Takes the text up to its next letter or digit, and returns that in lower case; 0 at the end. */
static int next_letter(dhi_str *text) {
    while (text->size) {
        int c = (unsigned char)text->data[0];
        *text = dhi_str_from(*text, 1);
        c += c >= 'A' && c <= 'Z' ? 'a' - 'A' : 0;
        if (dhi_is_digit(c) || (c >= 'a' && c <= 'z'))
            return c;
    }
    return 0;
}

/* "Real time [ms]" is "realTime (ms)". A retyped header must not make a plain table of the file. */
static bool is_title(dhi_str cell, const char *title) {
    dhi_str wanted = dhi_str_of(title);
    for (int c; (c = next_letter(&cell)) == next_letter(&wanted);)
        if (!c)
            return true;
    return false;
}

static bool has_title(dhi_str line, char separator, const char *title) {
    for (dhi_str cell; dhi_csv_split(&line, separator, &cell);)
        if (is_title(cell, title))
            return true;
    return false;
}

static size_t find_column(const dhi_csv *csv, const char *title) {
    for (size_t i = 0; title && i < csv->cells.count; i++)
        if (is_title(csv->cells.items[i], title))
            return i;
    return DHI_NOWHERE;
}

/* Moves to the header, past any title, and returns its separator; 0 where there is none. */
static char seek_header(dhi_cursor *cursor, const dhi_sheet_layout *layout) {
    enum { REACH = 1 << 16 };
    dhi_cursor lines = *cursor;
    lines.size = lines.size < REACH ? lines.size : REACH;
    for (dhi_str line; dhi_cursor_line(&lines, &line);) {
        char separator = dhi_csv_sniff(line);
        size_t found = 0;
        while (separator && found < layout->required &&
               has_title(line, separator, layout->titles[found]))
            found++;
        if (found == layout->required) {
            cursor->at = dhi_cursor_place(cursor, line);
            return separator;
        }
    }
    return 0;
}

bool dhi_sheet_is_in(const dhi_input *input, const dhi_sheet_layout *layout) {
    dhi_cursor cursor = dhi_cursor_text(input, NULL);
    return seek_header(&cursor, layout) != 0;
}

static bool take_header(dhi_sheet *sheet) {
    const char *const *titles = sheet->layout->titles;
    for (size_t i = 0; i < sheet->layout->required; i++)
        if (find_column(&sheet->csv, titles[i]) == DHI_NOWHERE)
            return false;
    for (size_t i = 0; i < DHI_SHEET_COLUMNS; i++)
        sheet->columns[i] = find_column(&sheet->csv, titles[i]);
    sheet->width = sheet->csv.cells.count;
    sheet->headers++;
    return true;
}

/* A layer may be called "Total" too, but its row is full. */
static bool is_total_or_text(const dhi_sheet *sheet) {
    size_t filled = 0;
    bool says_total = false;
    for (size_t i = 0; i < sheet->csv.cells.count; i++) {
        dhi_str cell = sheet->csv.cells.items[i];
        filled += cell.size != 0;
        says_total |= dhi_str_is_nocase(cell, "Total") || dhi_str_is_nocase(cell, "Sum");
    }
    bool has_gap = false;
    for (size_t i = 0; i < sheet->layout->required; i++)
        has_gap |= !dhi_sheet_cell(sheet, i).size;
    return filled < 2 || (has_gap && says_total);
}

bool dhi_sheet_next(dhi_sheet *sheet) {
    dhi_csv *csv = &sheet->csv;
    while (csv->cursor->status == DHM_OK && dhi_csv_next(csv)) {
        if (take_header(sheet) || is_total_or_text(sheet))
            continue;
        if (!dhi_csv_has_surplus(csv, sheet->width))
            return true;
        dhi_csv_fail(csv,
                     "this row has %zu cells, but the header has %zu; is a separator unquoted?",
                     csv->cells.count, sheet->width);
    }
    return false;
}

static char choose_mark(dhi_sheet *sheet) {
    dhi_cursor *cursor = sheet->csv.cursor;
    size_t start = cursor->at;
    unsigned marks = 0;
    while (dhi_sheet_next(sheet))
        marks |= dhi_csv_marks(dhi_sheet_cell(sheet, sheet->layout->measure));
    if (cursor->status == DHM_OK)
        cursor->at = start;
    sheet->headers = 0;
    unsigned hint = sheet->layout->has_fractions ? DHI_MARK_MAYBE_COMMA : DHI_MARK_MAYBE_POINT;
    return !(marks & DHI_MARK_POINT) && marks & (DHI_MARK_COMMA | hint) ? ',' : '.';
}

void dhi_sheet_open(dhi_sheet *sheet, dhi_cursor *cursor, const dhi_sheet_layout *layout,
                    char decimal_mark) {
    *sheet = (dhi_sheet){.csv = {cursor, seek_header(cursor, layout)},
                         .layout = layout,
                         .decimal_mark = decimal_mark};
    if (!sheet->csv.separator) {
        char titles[256] = "";
        for (size_t i = 0; i < layout->required; i++)
            dhi_append(titles, sizeof titles, ", ", "%s", layout->titles[i]);
        dhi_cursor_fail(cursor, 0, DHM_ERROR_MALFORMED, "no header has the columns %s", titles);
    } else if (!decimal_mark) {
        sheet->decimal_mark = choose_mark(sheet);
    }
}

uint64_t dhi_sheet_number(dhi_sheet *sheet, size_t column, int shift) {
    dhi_str cell = dhi_sheet_cell(sheet, column);
    uint64_t number = 0;
    bool negative = false;
    if (dhi_csv_number(cell, sheet->decimal_mark, shift, &number, &negative) &&
        !(negative && number))
        return number;
    dhi_csv_fail(&sheet->csv, "%s must be a number from 0, not '%.*s'",
                 sheet->layout->titles[column], DHI_STR_ARGS(cell));
    return 0;
}
