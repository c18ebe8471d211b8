#include "report/renderer.h"

#include "report/grid.h"

extern const dhi_renderer dhi_csv_renderer;
extern const dhi_renderer dhi_html_renderer;
extern const dhi_renderer dhi_json_renderer;
extern const dhi_renderer dhi_perfetto_renderer;
extern const dhi_renderer dhi_pprof_renderer;
extern const dhi_renderer dhi_table_renderer;

/* The first is the default. */
static const dhi_renderer *const renderers[] = {
    &dhi_table_renderer, &dhi_csv_renderer,      &dhi_json_renderer,
    &dhi_html_renderer,  &dhi_perfetto_renderer, &dhi_pprof_renderer,
};

const char *dhm_report_format(size_t position) {
    return position < DHI_COUNT(renderers) ? renderers[position]->name : NULL;
}

static const dhi_renderer *renderer_named(const char *format) {
    for (size_t i = 0; i < DHI_COUNT(renderers); i++)
        if (!format || dhi_same(renderers[i]->name, format))
            return renderers[i];
    return NULL;
}

bool dhm_report_is_binary(const char *format) {
    const dhi_renderer *renderer = renderer_named(format);
    return renderer && renderer->binary;
}

static dhm_status check_selection(const dhi_renderer *renderer, const dhm_selection *selection,
                                  dhm_error *error) {
    if (renderer->shows_all &&
        (selection->fold || selection->depth || selection->focus || selection->ignore))
        return dhi_fail(
            error, DHM_ERROR_ARGUMENT,
            "%s holds every event, so --fold, --depth, --focus and --ignore do not apply",
            renderer->name);
    return DHM_OK;
}

/* The heading, the notes and the accounts of a table, and the prompt after it. */
static size_t lines_around(const dhm_profile *profile) {
    enum { FIXED = 9, FOR_A_NOTE = 2 };
    return profile ? FIXED + profile->ran.count + FOR_A_NOTE * profile->trace.notes.count : 0;
}

dhm_status dhi_report_print(const dhm_profile *profile, const dhm_report_options *options,
                            const dhi_measure *measure, dhm_output *output, dhm_error *error) {
    dhm_report_options wanted;
    DHI_TRY(dhi_copy_options(&wanted, sizeof wanted, options, error));
    const dhi_renderer *renderer = renderer_named(wanted.format);
    if (!renderer)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "no report format is called %s", wanted.format);
    if (measure != &dhi_time && !renderer->takes_any_measure)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the format %s shows time, and not %s",
                        renderer->name, measure->name);
    if (!output)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the output is NULL");
    dhm_selection selection;
    DHI_TRY(dhi_copy_options(&selection, sizeof selection, wanted.selection, error));
    selection.size = sizeof selection;
    DHI_TRY(check_selection(renderer, &selection, error));
    wanted.selection = &selection;
    /* The page folds its own rows, so that the reader can unfold them. */
    dhm_selection of_view = selection;
    of_view.fold &= !renderer->every_op;
    size_t top = renderer->fits_screen ? dhi_rows_to_show(output, wanted.top, lines_around(profile))
                                       : wanted.top;
    dhm_view *view;
    DHI_TRY(dhi_view_new(profile,
                         DHM_VIEW(.by = renderer->every_op ? DHM_BY_OP : wanted.by,
                                  .top = renderer->every_op ? 0 : top, .selection = &of_view),
                         measure, &view, error));
    dhm_status status = renderer->render(view, &wanted, output, error);
    dhm_view_free(view);
    return status == DHM_OK ? dhi_output_status(output, error) : status;
}

dhm_status dhm_report_print(const dhm_profile *profile, const dhm_report_options *options,
                            dhm_output *output, dhm_error *error) {
    return dhi_report_print(profile, options, &dhi_time, output, error);
}
