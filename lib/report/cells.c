#include "report/cells.h"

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

void dhi_cell_position(dhi_cells *cells, int64_t value) {
    if (value < 0)
        start_cell(cells);
    else
        dhi_cell_uint(cells, (uint64_t)value);
}

void dhi_cells_end_row(dhi_cells *cells) {
    dhi_puts(cells->output, "\n");
    cells->mid_row = false;
}

/* The nodes' names or ops, with spaces between. */
static void write_nodes(dhi_cells *cells, const dhm_attribution *what, bool ops) {
    start_cell(cells);
    for (size_t i = 0; i < what->node_count; i++) {
        const dhm_node_info *info = dhm_node_get(what->nodes[i]);
        const char *text = !ops ? info->name : info->op ? info->op : "";
        dhi_puts(cells->output, i ? " " : !text[0] || reads_as_formula(text) ? "\"'" : "\"");
        write_quoted(cells->output, text);
    }
    dhi_puts(cells->output, what->node_count ? "\"" : "");
}

void dhi_cells_attribution(dhi_cells *cells, const dhm_attribution *what) {
    dhi_cell_text(cells, what->method);
    dhi_cell_position(cells, what->instruction);
    dhi_cell_text(cells, what->name);
    dhi_cell_text(cells, what->backend);
    dhi_cell_text(cells, what->track);
    dhi_cell_text(cells, dhm_match_name(what->match));
    dhi_cell_text(cells, dhm_event_kind_name(what->kind));
    dhi_cell_text(cells, what->estimate ? "true" : "false");
    start_cell(cells);
    for (size_t i = 0; i < what->handle_count; i++)
        dhi_printf(cells->output, "%s%" PRIu32, i ? " " : "", what->handles[i]);
    write_nodes(cells, what, false);
    write_nodes(cells, what, true);
    dhi_cell_text(cells, what->op);
    dhi_cell_text(cells, what->module);
    dhi_cell_text(cells, what->source);
    dhi_cell_text(cells, dhm_unit_name(what->unit));
}
