#include "codec/csv.h"

#include "base/number.h"

/* A cell as the file spells it. */
typedef struct raw_cell {
    dhi_str text;
    size_t end;    /* the separator or line break after it, or the size of the text searched */
    bool doubled;  /* `text` holds doubled quotes */
    bool unclosed; /* it opens a quote that never closes */
} raw_cell;

static bool ends_cell(char c, char separator) {
    return c == separator || c == '\n' || c == '\r';
}

static size_t skip_blanks(dhi_str text, size_t at, char separator) {
    while (at < text.size && dhi_is_space(text.data[at]) && !ends_cell(text.data[at], separator))
        at++;
    return at;
}

/* False where the quote turns out to be part of a plain cell, as in `"a" b`. */
static bool scan_quoted(dhi_str text, size_t open, char separator, raw_cell *cell) {
    for (size_t at = open + 1; at < text.size; at++) {
        if (text.data[at] != '"')
            continue;
        if (at + 1 < text.size && text.data[at + 1] == '"') {
            cell->doubled = true;
            at++;
            continue;
        }
        cell->text = dhi_str_from(dhi_str_first(text, at), open + 1);
        cell->end = skip_blanks(text, at + 1, separator);
        return cell->end == text.size || ends_cell(text.data[cell->end], separator);
    }
    cell->unclosed = true;
    return false;
}

static raw_cell scan_cell(dhi_str text, char separator) {
    raw_cell cell = {0};
    size_t at = skip_blanks(text, 0, separator);
    if (at < text.size && text.data[at] == '"' && scan_quoted(text, at, separator, &cell))
        return cell;
    while (at < text.size && !ends_cell(text.data[at], separator))
        at++;
    return (raw_cell){dhi_str_trim(dhi_str_first(text, at)), at, false, cell.unclosed};
}

/* Copies the cell with each doubled quote made single. The buffer may still move, so the cell
 * holds only its size until place_undoubled gives it its data. */
static bool keep_undoubled(dhi_csv *csv, dhi_str *cell) {
    if (!dhi_vec_reserve(&csv->unquoted, cell->size))
        return false;
    size_t first = csv->unquoted.count;
    for (size_t at = 0; at < cell->size; at += cell->data[at] == '"' ? 2 : 1)
        csv->unquoted.items[csv->unquoted.count++] = cell->data[at];
    *cell = (dhi_str){NULL, csv->unquoted.count - first};
    return true;
}

static void place_undoubled(dhi_csv *csv) {
    size_t at = 0;
    for (size_t i = 0; i < csv->cells.count && at < csv->unquoted.count; i++)
        if (!csv->cells.items[i].data) {
            csv->cells.items[i].data = csv->unquoted.items + at;
            at += csv->cells.items[i].size;
        }
}

/* Returns whether the record has any text. */
static bool read_record(dhi_csv *csv) {
    dhi_cursor *cursor = csv->cursor;
    csv->cells.count = csv->unquoted.count = 0;
    csv->record_at = cursor->at;
    bool filled = false;
    do {
        raw_cell cell = scan_cell(dhi_cursor_rest(cursor), csv->separator);
        if (cell.unclosed)
            dhi_cursor_fail(cursor, cursor->at, DHM_ERROR_MALFORMED,
                            "this cell opens a quote that is never closed");
        if (!dhi_cursor_allocated(cursor, (!cell.doubled || keep_undoubled(csv, &cell.text)) &&
                                              dhi_vec_push(&csv->cells, cell.text)))
            return false;
        filled |= cell.text.size > 0;
        dhi_cursor_take(cursor, cell.end);
    } while (dhi_cursor_peek(cursor) == (unsigned char)csv->separator &&
             dhi_cursor_take(cursor, 1).size);
    dhi_str line_break;
    dhi_cursor_line(cursor, &line_break);
    place_undoubled(csv);
    return filled;
}

bool dhi_csv_next(dhi_csv *csv) {
    while (dhi_cursor_peek(csv->cursor) >= 0)
        if (read_record(csv))
            return true;
    csv->cells.count = 0;
    return false;
}

size_t dhi_csv_column(const dhi_csv *csv, const char *title) {
    for (size_t i = 0; i < csv->cells.count; i++)
        if (dhi_str_is_nocase(csv->cells.items[i], title))
            return i;
    return DHI_NOWHERE;
}

bool dhi_csv_has_surplus(const dhi_csv *csv, size_t width) {
    for (size_t i = width; i < csv->cells.count; i++)
        if (csv->cells.items[i].size)
            return true;
    return false;
}

void dhi_csv_free(dhi_csv *csv) {
    free(csv->cells.items);
    free(csv->unquoted.items);
}

char dhi_csv_sniff(dhi_str line) {
    /* In a tie the earlier wins, being less likely inside a title. */
    static const char separators[] = {'\t', ';', ',', '|'};
    char best = 0;
    size_t most = 0;
    for (size_t s = 0; s < sizeof separators; s++) {
        size_t count = 0;
        bool quoted = false;
        for (size_t i = 0; i < line.size; i++) {
            quoted ^= line.data[i] == '"';
            count += !quoted && line.data[i] == separators[s];
        }
        if (count > most) {
            most = count;
            best = separators[s];
        }
    }
    return best;
}

bool dhi_csv_split(dhi_str *rest, char separator, dhi_str *cell) {
    if (!rest->data)
        return false;
    raw_cell raw = scan_cell(*rest, separator);
    *cell = raw.text;
    bool more = raw.end < rest->size && rest->data[raw.end] == separator;
    *rest = more ? dhi_str_from(*rest, raw.end + 1) : (dhi_str){0};
    return true;
}

bool dhi_csv_has(dhi_str line, char separator, const char *title) {
    for (dhi_str cell; dhi_csv_split(&line, separator, &cell);)
        if (dhi_str_is_nocase(cell, title))
            return true;
    return false;
}

/* Takes one of the marks that group thousands off `*text`. */
static bool take_grouping(dhi_str *text, char decimal_mark) {
    static const char *const others[] = {" ", "'", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x99"};
    if (dhi_str_strip_prefix(text, decimal_mark == ',' ? "." : ","))
        return true;
    for (size_t i = 0; i < DHI_COUNT(others); i++)
        if (dhi_str_strip_prefix(text, others[i]))
            return true;
    return false;
}

static size_t count_digits(dhi_str text) {
    size_t count = 0;
    while (count < text.size && dhi_is_digit(text.data[count]))
        count++;
    return count;
}

bool dhi_csv_number(dhi_str number, char decimal_mark, int shift, uint64_t *magnitude,
                    bool *negative) {
    if (decimal_mark != ',' && dhi_parse_scaled(number, shift, magnitude, negative))
        return true;
    char plain[128];
    if (!number.size || number.size > sizeof plain)
        return false;
    size_t sign = number.data[0] == '-' || number.data[0] == '+';
    size_t lead = count_digits(dhi_str_from(number, sign));
    bool may_group = lead >= 1 && lead <= 3 && number.data[sign] != '0';
    size_t used = sign + lead;
    memcpy(plain, number.data, used);
    number = dhi_str_from(number, used);
    while (take_grouping(&number, decimal_mark)) {
        if (!may_group || count_digits(number) != 3)
            return false;
        memcpy(plain + used, number.data, 3);
        used += 3;
        number = dhi_str_from(number, 3);
    }
    memcpy(plain + used, number.data, number.size);
    if (number.size && plain[used] == decimal_mark)
        plain[used] = '.';
    return dhi_parse_scaled((dhi_str){plain, used + number.size}, shift, magnitude, negative);
}

unsigned dhi_csv_marks(dhi_str number) {
    bool has_point = number.size && memchr(number.data, '.', number.size);
    if (!has_point && !(number.size && memchr(number.data, ',', number.size)))
        return 0;
    uint64_t magnitude;
    bool negative;
    bool by_point = dhi_csv_number(number, '.', 0, &magnitude, &negative);
    bool by_comma = dhi_csv_number(number, ',', 0, &magnitude, &negative);
    if (by_point && by_comma)
        return has_point ? DHI_MARK_MAYBE_POINT : DHI_MARK_MAYBE_COMMA;
    return (by_point ? DHI_MARK_POINT : 0U) | (by_comma ? DHI_MARK_COMMA : 0U);
}
