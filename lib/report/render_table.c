#include "report/grid.h"
#include "report/renderer.h"

#include <inttypes.h>

static void print_heading(const dhm_profile *profile, dhm_output *output) {
    char text[DHI_AMOUNT_SIZE];
    for (size_t i = 0; i < profile->ran.count; i++) {
        const dhi_scope *scope = profile->methods.items[profile->ran.items[i]];
        dhm_unit unit = profile->totals[0].unit;
        const char *title = scope->title || profile->ran.count == 1 ? scope->title : "unknown";
        dhi_print_paragraph(
            output, "%s%s%zu run%s, %s a run", title ? title : "", title ? ": " : "", scope->runs,
            scope->runs == 1 ? "" : "s",
            dhi_format_amount((double)scope->wall[unit] / (double)scope->runs, unit, text));
    }
    dhm_unit unit;
    uint64_t loading = dhi_loading_time(profile, &unit);
    if (loading)
        dhi_printf(output, "Loading, not counted below: %s\n",
                   dhi_format_amount((double)loading, unit, text));
    dhi_puts(output, "\n");
}

static uint64_t total_in(const dhm_profile *profile, dhm_unit unit) {
    for (size_t i = 0; i < profile->unit_count; i++)
        if (profile->totals[i].unit == unit)
            return profile->totals[i].total;
    return 0;
}

static void add_times(dhi_grid *grid, const dhm_view *view, const dhm_row *row) {
    const dhm_attribution *what = row->what;
    dhm_by by = view->options.by;
    double runs = (double)(row->is_rest ? dhi_all_runs(view->profile) : row->runs);
    bool timed = dhi_is_timed(what->kind);
    char text[DHI_AMOUNT_SIZE];
    dhi_grid_printf(
        grid, "%s%s", what->estimate ? "~" : "",
        dhi_format_amount((double)(timed ? row->self : row->total) / runs, what->unit, text));
    dhi_grid_share(grid, (double)row->self,
                   timed ? (double)total_in(view->profile, what->unit) : 0);
    if (by == DHM_BY_MODULE)
        dhi_grid_amount(grid, (double)row->total / runs, what->unit);
    else if (row->has_spread && (by == DHM_BY_EVENT ? row->sample_count : row->runs) > 1)
        dhi_grid_amount(grid, row->p90, what->unit);
    else
        dhi_grid_text(grid, NULL);
}

static void add_row(dhi_grid *grid, const dhm_view *view, const dhi_row *whole) {
    const dhm_row *row = &whole->row;
    const dhm_attribution *what = row->what;
    dhm_by by = view->options.by;
    add_times(grid, view, row);
    if (row->is_rest || !dhi_is_timed(what->kind))
        dhi_grid_text(grid, row->is_rest ? NULL : dhm_event_kind_name(what->kind));
    else
        dhi_grid_match(grid, what->match);
    dhi_grid_text(grid, dhi_title_among_others(view->profile, whole->method));
    if (by == DHM_BY_EVENT && what->instruction >= 0)
        dhi_grid_printf(grid, "%" PRId64, what->instruction);
    else
        dhi_grid_text(grid, NULL);
    if (by == DHM_BY_OP || by == DHM_BY_TYPE)
        dhi_grid_ops(grid, what->name);
    else
        dhi_grid_text(grid, by == DHM_BY_EVENT ? dhi_readable_name(what) : what->name);
    bool names_op = by == DHM_BY_EVENT || by == DHM_BY_LINE || by == DHM_BY_MODULE;
    dhi_grid_ops(grid, names_op ? what->op : NULL);
    dhi_grid_text(grid,
                  by == DHM_BY_OP || by == DHM_BY_EVENT || by == DHM_BY_LINE ? what->module : NULL);
    dhi_grid_text(grid, by == DHM_BY_OP || by == DHM_BY_MODULE ? what->source : NULL);
}

static void print_accounts(const dhm_profile *profile, dhm_output *output) {
    dhi_puts(output, "\n");
    for (size_t i = 0; dhm_profile_note(profile, i); i++)
        dhi_print_paragraph(output, "Note: %s", dhm_profile_note(profile, i));
    /* The main unit comes last, so that the table always ends with it. */
    for (size_t i = profile->unit_count; i-- > 0;) {
        const dhm_totals *totals = &profile->totals[i];
        char text[DHI_AMOUNT_SIZE];
        dhi_printf(output,
                   "Of %s in all:", dhi_format_amount((double)totals->total, totals->unit, text));
        for (int match = 0; match < DHM_MATCH_COUNT; match++)
            dhi_printf(output, "%s %s %s", match ? "," : "",
                       dhi_format_share((double)totals->accounted[match],
                                        totals->total ? (double)totals->total : 1, text),
                       dhm_match_name((dhm_match)match));
        dhi_puts(output, "\n");
    }
}

static dhm_status render(const dhm_view *view, const dhm_report_options *options,
                         dhm_output *output, dhm_error *error) {
    static const char *const titles[] = {"OP", "EVENT", "TYPE", "MODULE", "LINE", "BACKEND"};
    dhm_by by = view->options.by;
    const dhi_column columns[] = {
        {"SELF/RUN", DHI_RIGHT},
        {"SHARE", DHI_RIGHT},
        {by == DHM_BY_MODULE ? "TOTAL/RUN" : "P90", DHI_RIGHT},
        {"MATCH", DHI_LEFT},
        {dhi_has_phases(view->profile) ? "PHASE" : "METHOD", DHI_CUT_END},
        {"AT", DHI_RIGHT},
        {titles[by], by == DHM_BY_OP || by == DHM_BY_TYPE ? DHI_CUT_END : DHI_CUT_MIDDLE},
        {"OP", DHI_CUT_END},
        {"MODULE", DHI_CUT_START},
        {"SOURCE", DHI_CUT_START},
    };
    dhi_grid grid = {.output = output,
                     .columns = columns,
                     .column_count = DHI_COUNT(columns),
                     .colour = options->colour};
    print_heading(view->profile, output);
    for (size_t i = 0; i < view->rows.count; i++)
        add_row(&grid, view, &view->rows.items[i]);
    dhi_grid_flush(&grid);
    print_accounts(view->profile, output);
    return dhi_output_status(output, error);
}

const dhi_renderer dhi_table_renderer = {"table", render};
