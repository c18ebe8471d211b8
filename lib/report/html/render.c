/* One page that needs nothing else: the embedded sources of page/, around the profile as JSON. */
#include "report/bytes/panes.h"
#include "report/html/data.h"
#include "report/html/sources.h"
#include "trace/parallel.h"

extern const unsigned char dhi_page_before[], dhi_page_after[];

/* The profile's part of a page. Source text comes on top, since it is asked for. */
enum { LARGEST_DATA = 8000000 };

static const dhi_allowance full_allowance = {
    .ops = 20000, .members = 64, .events = 200000, .notes = 200};

static dhi_allowance halve(dhi_allowance allowance) {
    return (dhi_allowance){(allowance.ops + 1) / 2, allowance.members / 2, allowance.events / 2,
                           (allowance.notes + 1) / 2};
}

/* The parts of the page that no allowance cuts. They take as long as the figures, and are made
 * once, beside them. */
typedef struct extras {
    const dhm_profile *profile;
    const dhm_report_options *options;
    dhm_explanation *explanation;
    dhm_output *panes;
    dhm_error error;
} extras;

static dhm_status make_extras(extras *own) {
    const dhm_report_options *options = own->options;
    DHI_TRY(dhm_explanation_new(own->profile, options->selection, &own->explanation, &own->error));
    DHI_TRY(dhm_output_to_memory(&own->panes, &own->error));
    return dhi_write_byte_panes(options->program_size, options->memory, options, own->panes,
                                &own->error);
}

static void *make_extras_once(void *argument) {
    extras *own = argument;
    if (!own->explanation)
        own->error.status = make_extras(own);
    return NULL;
}

static void *write_figures(void *data) {
    dhi_data_summary(data);
    dhi_data_ops(data);
    dhi_data_runs(data);
    return NULL;
}

/* Leaves the JSON in a new memory output, `data.output`, which the caller frees in any case. */
static dhm_status write_data(dhi_data *data, extras *rest, dhm_error *error) {
    dhm_view *top = NULL;
    DHI_TRY(dhm_output_to_memory(&data->output, error));
    if (data->ops->rows.count > data->allowance.ops)
        DHI_TRY(dhm_view_new(data->profile,
                             DHM_VIEW(.top = data->allowance.ops, .selection = data->selection),
                             &top, error));
    data->ops = top ? top : data->ops;
    dhi_do_both(dhi_has_many_events(&data->profile->trace), write_figures, data, make_extras_once,
                rest);
    if (rest->explanation)
        dhi_data_findings(data, rest->explanation);
    dhi_data_finish(data);
    dhm_view_free(top);
    if (rest->error.status != DHM_OK && error)
        *error = rest->error;
    DHI_TRY(rest->error.status);
    return dhm_output_finish(data->output, error);
}

static void write_files(const dhi_sources *sources, dhm_output *output) {
    dhi_puts(output, "\"files\":[");
    bool any = false;
    for (size_t i = 0; i < sources->files.count; i++) {
        const dhi_source *file = &sources->files.items[i];
        if (!file->text && !file->problem)
            continue;
        dhi_puts(output, any ? ",\n{\"path\":" : "{\"path\":");
        dhi_json_quote(output, file->recorded);
        dhi_puts(output, file->text ? ",\"text\":" : ",\"problem\":");
        dhi_json_quote(output, file->text ? file->text : file->problem);
        dhi_puts(output, "}");
        any = true;
    }
    dhi_puts(output, "],\n");
}

static void write_page(const dhi_sources *sources, const char *json, const extras *rest,
                       dhm_output *output) {
    dhi_puts(output, (const char *)dhi_page_before);
    dhi_puts(output, "{");
    write_files(sources, output);
    dhi_puts(output, json);
    dhi_puts(output, "}");
    dhi_puts(output, dhm_output_bytes(rest->panes, NULL));
    dhi_puts(output, (const char *)dhi_page_after);
}

/* Names can be of any length, so the only sure way to fit is to try, and try again with less. */
static dhm_status fit_page(const dhi_data *blank, extras *rest, const dhi_sources *sources,
                           size_t top, dhm_output *output, dhm_error *error) {
    for (dhi_allowance allowance = full_allowance;; allowance = halve(allowance)) {
        dhi_data data = *blank;
        data.allowance = allowance;
        if (top && top < allowance.ops)
            data.allowance.ops = top;
        dhm_status status = write_data(&data, rest, error);
        size_t size = 0;
        const char *json = status == DHM_OK ? dhm_output_bytes(data.output, &size) : NULL;
        bool settled = size <= LARGEST_DATA || !allowance.events; /* or nothing is left to cut */
        if (json && settled)
            write_page(sources, json, rest, output);
        dhm_output_free(data.output);
        if (settled)
            return status;
    }
}

static bool has_lone_run(const dhm_profile *profile) {
    size_t runs = 0;
    for (size_t i = 0; dhm_profile_method(profile, i, &runs); i++)
        if (runs == 1)
            return true;
    return false;
}

static dhm_status render(const dhm_view *view, const dhm_report_options *options,
                         dhm_output *output, dhm_error *error) {
    const dhm_profile *profile = view->profile;
    dhi_sources sources = {0};
    dhm_view *backends = NULL;
    dhm_view *events = NULL;
    dhm_status status = dhi_sources_find(&sources, profile, options, error);
    if (status == DHM_OK)
        status = dhi_view_weighed(profile, DHM_VIEW(.by = DHM_BY_BACKEND), &backends, error);
    if (status == DHM_OK && has_lone_run(profile))
        status = dhm_view_new(profile, DHM_VIEW(.by = DHM_BY_EVENT), &events, error);
    extras rest = {profile, options};
    const dhi_data blank = {.profile = profile,
                            .ops = view,
                            .backends = backends,
                            .events = events,
                            .selection = view->options.selection,
                            .is_folded = options->selection->fold};
    if (status == DHM_OK)
        status = fit_page(&blank, &rest, &sources, options->top, output, error);
    dhm_explanation_free(rest.explanation);
    dhm_output_free(rest.panes);
    dhm_view_free(events);
    dhm_view_free(backends);
    dhi_sources_free(&sources);
    return status;
}

const dhi_renderer dhi_html_renderer = {"html", render, .every_op = true};
