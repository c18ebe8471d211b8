#include "report/columns.h"
#include "report/renderer.h"

static void spell_pace(const dhi_scope *scope, dhm_unit unit, char *text, size_t size) {
    char amounts[3][DHI_AMOUNT_SIZE];
    dhi_append(
        text, size, "", ", %s per run",
        dhi_format_amount((double)scope->wall[unit] / (double)scope->runs, unit, amounts[0]));
    if (scope->runs > 1)
        dhi_append(text, size, "", " (median %s, from %s to %s)",
                   dhi_format_amount(scope->median, unit, amounts[0]),
                   dhi_format_amount(scope->fastest, unit, amounts[1]),
                   dhi_format_amount(scope->slowest, unit, amounts[2]));
}

void dhi_print_methods(const dhm_profile *profile, bool with_times, dhm_output *output) {
    for (size_t i = 0; i < profile->ran.count; i++) {
        const dhi_scope *scope = profile->methods.items[profile->ran.items[i]];
        const char *title = scope->title || profile->ran.count == 1 ? scope->title : "unknown";
        char pace[5 * DHI_AMOUNT_SIZE] = "";
        if (with_times)
            spell_pace(scope, profile->totals[0].unit, pace, sizeof pace);
        dhi_print_paragraph(output, "%s%s%zu run%s%s", title ? title : "", title ? ": " : "",
                            scope->runs, scope->runs == 1 ? "" : "s", pace);
    }
}

static void print_heading(const dhm_view *view, dhm_output *output) {
    const dhm_profile *profile = view->profile;
    char text[DHI_AMOUNT_SIZE];
    dhi_print_methods(profile, view->measure == &dhi_time, output);
    dhm_unit unit;
    uint64_t loading = dhi_loading_time(profile, &unit);
    if (loading && view->measure == &dhi_time)
        dhi_printf(output, "Loading, not counted below: %s\n",
                   dhi_format_amount((double)loading, unit, text));
    if (view->selection.stat != DHI_STAT_MEAN)
        dhi_printf(output, "Each row shows its %s over the runs.\n",
                   view->selection.stat == DHI_STAT_MIN ? "minimum" : "median");
    dhi_puts(output, "\n");
}

static void print_accounts(const dhm_view *view, dhm_output *output) {
    const dhm_profile *profile = view->profile;
    for (size_t i = 0; dhm_profile_note(profile, i); i++)
        dhi_print_paragraph(output, "Note: %s", dhm_profile_note(profile, i));
    /* The main unit comes last, so that the table always ends with it. */
    for (size_t i = view->unit_count; i-- > 0;) {
        const dhm_totals *totals = &view->totals[i];
        char text[DHI_AMOUNT_SIZE];
        char shares[DHM_MATCH_COUNT * DHI_AMOUNT_SIZE] = "";
        for (int match = 0; match < DHM_MATCH_COUNT; match++)
            dhi_append(shares, sizeof shares, ", ", "%s %s",
                       dhi_format_share((double)totals->accounted[match],
                                        totals->total ? (double)totals->total : 1, text),
                       dhm_match_name((dhm_match)match));
        dhi_print_paragraph(output, "Of %s in all: %s",
                            dhi_format_amount((double)totals->total, totals->unit, text), shares);
    }
}

static void print_rows(const dhm_view *view, bool colour, dhm_output *output) {
    const dhi_report_column *chosen[DHI_GRID_COLUMNS];
    dhi_column shown[DHI_GRID_COLUMNS];
    const dhi_column names = {view->kind->title, dhi_view_has(view, DHI_VIEW_NAMED_BY_OPS)
                                                     ? DHI_CUT_END
                                                     : DHI_CUT_MIDDLE};
    dhi_grid grid = {.output = output, .columns = shown, .colour = colour};
    DHI_EACH_COLUMN(column, DHI_IN_TABLE) {
        if (!dhi_view_has(view, column->needs) || grid.column_count == DHI_GRID_COLUMNS)
            continue;
        shown[grid.column_count] = column->shown.title ? column->shown : names;
        chosen[grid.column_count++] = column;
    }
    const size_t count = grid.column_count;
    for (size_t i = 0; i < view->rows.count; i++) {
        const dhi_subject row = {&view->rows.items[i].what, view, &view->rows.items[i]};
        for (size_t j = 0; j < count; j++)
            dhi_grid_field(&grid, &row, chosen[j]->get(&row));
    }
    dhi_grid_flush(&grid);
    dhi_puts(output, "\n");
    dhi_grid_tell_of_columns(&grid);
}

static bool has_rest(const dhm_view *view) {
    for (size_t i = 0; view->rows.count > view->options.top && i < view->rows.count; i++)
        if (view->rows.items[i].row.is_rest)
            return true;
    return false;
}

static dhm_status render(const dhm_view *view, const dhm_report_options *options,
                         dhm_output *output, dhm_error *error) {
    print_heading(view, output);
    print_rows(view, options->colour, output);
    dhi_tell_of_rows(output, options->top, has_rest(view));
    print_accounts(view, output);
    return dhi_output_status(output, error);
}

const dhi_renderer dhi_table_renderer = {"table", render, .takes_any_measure = true,
                                         .fits_screen = true};
