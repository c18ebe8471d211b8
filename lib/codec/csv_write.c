#include "codec/csv_write.h"

#include "base/number.h"

#include <inttypes.h>

static void start_cell(dhi_cells *cells) {
    dhi_puts(cells->output, cells->mid_row ? "," : "");
    cells->mid_row = true;
}

static bool reads_as_formula(const char *text) {
    /* The last four are the full-width forms, which East Asian spreadsheets accept too. */
    static const char *const starts[] = {
        "=", "+", "-", "@", "\xef\xbc\x9d", "\xef\xbc\x8b", "\xef\xbc\x8d", "\xef\xbc\xa0"};
    dhi_str cell = dhi_str_of(text + strspn(text, " "));
    int64_t number;
    for (size_t i = 0; i < DHI_COUNT(starts); i++)
        if (dhi_str_starts(cell, starts[i]))
            return !dhi_parse_canonical(cell, &number);
    return false;
}

static void write_quoted(dhm_output *output, const char *text) {
    dhi_str rest = dhi_str_of(text);
    for (dhi_str piece; dhi_str_split(&rest, '"', &piece);) {
        dhi_write_escaped(output, piece);
        dhi_puts(output, rest.data ? "\"\"" : "");
    }
}

void dhi_cell_text(dhi_cells *cells, const char *text) {
    start_cell(cells);
    if (!text)
        return;
    /* Semicolons too, since spreadsheets in many locales split on them. */
    const char *quote = strpbrk(text, ",;\"") ? "\"" : "";
    dhi_puts(cells->output, quote);
    dhi_puts(cells->output, reads_as_formula(text) ? "'" : "");
    write_quoted(cells->output, text);
    dhi_puts(cells->output, quote);
}

void dhi_cell_uint(dhi_cells *cells, uint64_t value) {
    start_cell(cells);
    dhi_printf(cells->output, "%" PRIu64, value);
}

void dhi_cell_real(dhi_cells *cells, double value) {
    char text[DHI_NUMBER_SIZE];
    start_cell(cells);
    dhi_puts(cells->output, dhi_format_real(value, text));
}

void dhi_cells_end_row(dhi_cells *cells) {
    dhi_puts(cells->output, "\n");
    cells->mid_row = false;
}

void dhi_cell_numbers(dhi_cells *cells, const uint32_t *numbers, size_t count) {
    start_cell(cells);
    for (size_t i = 0; i < count; i++)
        dhi_printf(cells->output, "%s%" PRIu32, i ? " " : "", numbers[i]);
}

void dhi_cell_add_word(dhi_cells *cells, const char *word, size_t position, size_t count) {
    word = word ? word : "";
    if (position)
        dhi_puts(cells->output, " ");
    else /* after an empty word, the next would start the cell */
        dhi_puts(cells->output, !word[0] || reads_as_formula(word) ? "\"'" : "\"");
    write_quoted(cells->output, word);
    dhi_puts(cells->output, position + 1 == count ? "\"" : "");
}
