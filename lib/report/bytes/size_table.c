#include "base/number.h"
#include "report/bytes/print.h"

#include <inttypes.h>

enum { FINDINGS_SHOWN = 3, OTHER_LINES = 12 };

/* A finding below this share of the total is left to the JSON. */
#define LEAST_SHARE 0.001

static void print_heading(const dhm_size *size, const char *lead, dhm_output *output) {
    char names[512] = "";
    char amount[DHI_AMOUNT_SIZE];
    for (size_t i = 0; i < FINDINGS_SHOWN && dhm_size_file(size, i); i++)
        dhi_append(names, sizeof names, " + ", "%s", dhi_base_name(dhm_size_file(size, i)));
    if (dhm_size_file(size, FINDINGS_SHOWN))
        dhi_append(names, sizeof names, " + ", "more");
    dhi_print_paragraph(output, "%s%s: %s (%" PRIu64 " bytes)", lead, names,
                        dhi_spell_bytes(size->total, amount), size->total);
}

static const char *sign_of(double change) {
    return change > 0 ? "+" : "";
}

static void add_change(dhi_grid *grid, uint64_t old, uint64_t now) {
    double change = (double)now - (double)old;
    char text[DHI_AMOUNT_SIZE];
    dhi_grid_printf(grid, "%s%s", sign_of(change), dhi_format_amount(change, DHM_UNIT_BYTES, text));
    dhi_grid_style(grid, change > 0 ? "31" : change < 0 ? "32" : NULL);
    if (old && now)
        dhi_grid_printf(grid, "%s%s", sign_of(change), dhi_format_share(change, (double)old, text));
    else
        dhi_grid_text(grid, now ? "new" : "gone");
    dhi_grid_amount(grid, (double)old, DHM_UNIT_BYTES);
}

static void add_row(dhi_grid *grid, const dhm_size_view *view, const dhm_size_row *row) {
    if (view->base) {
        add_change(grid, row->base, row->bytes);
    } else {
        for (int i = 0; i < 3; i++)
            dhi_grid_text(grid, NULL);
    }
    dhi_grid_amount(grid, (double)row->bytes, DHM_UNIT_BYTES);
    if (view->base)
        dhi_grid_text(grid, NULL);
    else
        dhi_grid_share(grid, (double)row->bytes, (double)view->size->total);
    (row->op ? dhi_grid_ops : dhi_grid_text)(grid, row->name);
    dhi_grid_text(grid, !row->op ? NULL : row->module && !*row->module ? "(model)" : row->module);
    dhi_grid_text(grid, row->source);
    if (row->repeats > 1)
        dhi_grid_printf(grid, "x%zu", row->repeats);
    else
        dhi_grid_text(grid, NULL);
}

static void print_rows(const dhm_size_view *view, bool colour, dhm_output *output) {
    static const char *const titles[] = {"MODULE", "OP", "KIND", "DTYPE", "BACKEND"};
    const dhi_column columns[] = {
        {"CHANGE", DHI_RIGHT},     {"%", DHI_RIGHT},
        {"OLD", DHI_RIGHT},        {view->base ? "NEW" : "BYTES", DHI_RIGHT},
        {"SHARE", DHI_RIGHT},      {titles[view->by], DHI_CUT_MIDDLE},
        {"MODULE", DHI_CUT_START}, {"SOURCE", DHI_CUT_START},
        {"REPEATS", DHI_RIGHT}};
    dhi_grid grid = {output, columns, DHI_COUNT(columns), colour};
    size_t room = dhi_rows_to_show(output, 0, OTHER_LINES);
    size_t unchanged = 0;
    dhm_size_row rest = {.name = "(the rest)"};
    for (size_t i = 0; i < view->rows.count; i++) {
        const dhm_size_row *row = &view->rows.items[i];
        if (row->bytes == row->base) {
            unchanged++;
        } else if (!room || i - unchanged < room) {
            add_row(&grid, view, row);
        } else {
            rest.is_rest = true;
            rest.bytes += row->bytes;
            rest.base += row->base;
        }
    }
    if (rest.is_rest)
        add_row(&grid, view, &rest);
    dhi_grid_flush(&grid);
    dhi_tell_of_rows(output, 0, rest.is_rest);
    if (unchanged)
        dhi_printf(output, "%zu row%s did not change.\n", unchanged, unchanged == 1 ? "" : "s");
}

static void print_findings_of(const dhm_size *size, dhi_waste waste, dhm_output *output) {
    static const char *const titles[DHI_WASTES] = {"Stored more than once", "Never read",
                                                   "Left as floats"};
    uint64_t bytes = 0;
    size_t count = 0;
    const dhi_size_finding *first = NULL;
    for (size_t i = 0; i < size->findings.count; i++) {
        const dhi_size_finding *finding = &size->findings.items[i];
        if (finding->waste != waste)
            continue;
        first = first ? first : finding;
        bytes += finding->bytes;
        count++;
    }
    if (!first || (double)bytes < LEAST_SHARE * (double)size->total)
        return;
    char amount[DHI_AMOUNT_SIZE];
    char share[DHI_AMOUNT_SIZE];
    dhi_arena arena = {0};
    dhi_printf(output, "\n%s: %s (%s)\n", titles[waste], dhi_spell_bytes(bytes, amount),
               dhi_format_share((double)bytes, (double)size->total, share));
    for (size_t i = 0; i < count && i < FINDINGS_SHOWN; i++) {
        const char *sentence = dhi_spell_finding(&first[i], &arena);
        if (sentence)
            dhi_print_paragraph(output, "- %s", sentence);
        else
            dhi_output_no_memory(output);
    }
    if (count > FINDINGS_SHOWN)
        dhi_printf(output, "- and %zu more, which --format json lists\n", count - FINDINGS_SHOWN);
    dhi_arena_free(&arena);
}

static void print_verdict(const dhm_size_view *view, dhm_output *output) {
    double change = (double)view->size->total - (double)view->base->total;
    char amount[DHI_AMOUNT_SIZE];
    char share[DHI_AMOUNT_SIZE];
    char limit[DHI_NUMBER_SIZE];
    dhi_printf(output, "Change: %s%s (%s%s)", sign_of(change),
               dhi_format_amount(change, DHM_UNIT_BYTES, amount), sign_of(change),
               dhi_format_share(change, (double)view->base->total, share));
    if (view->has_limit)
        dhi_printf(output, ", which is %s the limit of %s%%",
                   dhm_size_view_exceeds(view) ? "above" : "within",
                   dhi_format_real(view->limit, limit));
    dhi_puts(output, "\n");
}

dhm_status dhi_size_table(const dhm_size_view *view, const dhm_bytes_print_options *options,
                          dhm_output *output, dhm_error *error) {
    if (view->base)
        print_heading(view->base, "Old: ", output);
    print_heading(view->size, view->base ? "New: " : "", output);
    if (view->base)
        print_verdict(view, output);
    dhi_puts(output, "\n");
    print_rows(view, options->colour, output);
    for (dhi_waste waste = 0; waste < DHI_WASTES; waste++)
        print_findings_of(view->size, waste, output);
    if (view->size->note) {
        dhi_puts(output, "\n");
        dhi_print_paragraph(output, "Note: %s", view->size->note);
    }
    return dhi_output_status(output, error);
}
