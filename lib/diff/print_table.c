#include "diff/print.h"

static void print_method(const dhi_diff_page *page, const dhm_change *method) {
    dhi_figures figures;
    dhi_spell_change(method, &figures);
    if (method->trend == DHM_TREND_APPEARED || method->trend == DHM_TREND_VANISHED) {
        dhi_print_paragraph(page->output, "%s: %s per run %s", method->name,
                            method->trend == DHM_TREND_APPEARED ? figures.new_time
                                                                : figures.old_time,
                            figures.verdict);
        return;
    }
    bool hidden = dhi_same(figures.verdict, "noise");
    dhi_print_paragraph(
        page->output, "%s: %s -> %s per run, %s: %s (%s of %zu and %zu runs%s%s)", method->name,
        figures.old_time, figures.new_time, figures.percent[0] ? figures.percent : figures.growth,
        hidden ? "within the noise" : figures.verdict, dhm_stat_name(page->diff->selection.stat),
        method->old_runs, method->new_runs, figures.noise[0] ? ", noise " : "", figures.noise);
}

static void add_row(dhi_grid *grid, const dhi_diff_page *page, const dhm_change *row) {
    static const char *const styles[] = {"2", "31", "32", "33", "36"};
    bool by_op = page->diff->options.by == DHM_BY_OP;
    dhi_figures figures;
    dhi_spell_change(row, &figures);
    dhi_grid_text(grid, figures.old_time);
    dhi_grid_text(grid, figures.new_time);
    dhi_grid_text(grid, figures.growth);
    dhi_grid_text(grid, figures.percent);
    dhi_grid_text(grid, figures.verdict);
    dhi_grid_style(grid, styles[row->trend]);
    dhi_grid_text(grid, page->names_methods ? row->method : NULL);
    if (dhi_view_kind_of(page->diff->options.by)->traits & DHI_VIEW_NAMED_BY_OPS)
        dhi_grid_ops(grid, row->name);
    else
        dhi_grid_text(grid, row->name);
    dhi_grid_text(grid, by_op ? row->module : NULL);
}

dhm_status dhi_diff_print_table(const dhi_diff_page *page, dhm_error *error) {
    const dhm_diff *diff = page->diff;
    const dhi_view_kind *kind = dhi_view_kind_of(diff->options.by);
    const dhi_column columns[] = {
        {"OLD/RUN", DHI_RIGHT, DHI_USEFUL},
        {"NEW/RUN", DHI_RIGHT},
        {"CHANGE", DHI_RIGHT},
        {"%", DHI_RIGHT, DHI_USEFUL},
        {"VERDICT", DHI_LEFT},
        {"METHOD", DHI_CUT_END},
        {kind->title, kind->traits & DHI_VIEW_NESTS ? DHI_CUT_START : DHI_CUT_END},
        {"MODULE", DHI_CUT_START},
    };
    dhi_grid grid = {.output = page->output,
                     .columns = columns,
                     .column_count = DHI_COUNT(columns),
                     .colour = page->colour};
    for (size_t i = 0; i < diff->methods.count; i++)
        print_method(page, &diff->methods.items[i].change);
    dhi_puts(page->output, "\n");
    for (size_t i = 0; i < page->rows.count; i++)
        add_row(&grid, page, &page->rows.items[i].change);
    dhi_grid_flush(&grid);
    dhi_grid_tell_of_columns(&grid);
    dhi_tell_of_rows(page->output, page->top, page->was_cut);
    char gate[DHI_GATE_SIZE];
    if (dhi_spell_gate(diff, gate)[0]) {
        dhi_puts(page->output, "\n");
        dhi_print_paragraph(page->output, "%s", gate);
    }
    return dhi_output_status(page->output, error);
}
