#include "report/renderer.h"

#include "report/columns.h"
#include "report/json_parts.h"

#include <math.h>

/* `noise` is by row, or NULL. */
static void emit_rows(dhi_emit *emit, cJSON *parent, const dhm_view *view, const dhi_noise *noise) {
    cJSON *rows = dhi_emit_array(emit, parent, "rows");
    for (size_t i = 0; i < view->rows.count; i++) {
        cJSON *object = dhi_emit_object(emit, rows, NULL);
        const dhi_subject row = {&view->rows.items[i].what, view, &view->rows.items[i],
                                 noise ? &noise[i] : NULL};
        DHI_EACH_COLUMN(column, DHI_IN_JSON) {
            dhi_emit_field(emit, object, column->key, &row, column->get(&row));
        }
    }
}

static void emit_pace(dhi_emit *emit, cJSON *object, const dhi_pace *pace) {
    const dhi_noise *noise = &pace->noise;
    dhi_emit_string(emit, object, "method", pace->method);
    dhi_emit_uint(emit, object, "runs", pace->runs);
    dhi_emit_string(emit, object, "unit", dhm_unit_name(pace->unit));
    dhi_emit_real(emit, object, "mean", noise->stats[DHI_STAT_MEAN]);
    dhi_emit_real(emit, object, "standard_error", noise->freedom > 0 ? noise->error : NAN);
    dhi_emit_real(emit, object, "degrees_of_freedom", noise->freedom);
    dhi_emit_string(emit, object, "phase", pace->phase);
    dhi_emit_real(emit, object, "median", noise->stats[DHI_STAT_MEDIAN]);
    dhi_emit_quantiles(emit, object, noise->quantiles);
}

/* The rows, and with them what `diff` reads: their noise, and each method's time per run. */
static void emit_comparable_rows(dhi_emit *emit, const dhm_view *view) {
    dhi_arena arena = {0};
    dhi_view_noise measured;
    emit->failed |= dhi_measure_noise(view, &arena, &measured, NULL) != DHM_OK;
    emit_rows(emit, emit->root, view, measured.rows);
    cJSON *methods = dhi_emit_array(emit, emit->root, "methods");
    for (size_t i = 0; i < measured.pace_count; i++)
        emit_pace(emit, dhi_emit_object(emit, methods, NULL), &measured.paces[i]);
    dhi_arena_free(&arena);
}

static void emit_totals(dhi_emit *emit, cJSON *object, const dhm_totals *totals) {
    dhi_emit_uint(emit, object, "wall", totals->wall);
    dhi_emit_uint(emit, object, "total", totals->total);
    dhi_emit_accounted(emit, object, totals->accounted);
}

static const char *key_of_runs(const dhm_profile *profile, size_t position, size_t *count) {
    const char *method = dhm_profile_method(profile, position, count);
    const char *phase = dhm_profile_phase(profile, position);
    return phase ? phase : method;
}

/* A phase that holds runs of several methods is still one key. */
static void emit_runs(dhi_emit *emit, const dhm_profile *profile) {
    cJSON *runs = dhi_emit_object(emit, emit->root, "runs");
    dhi_table sums = {0};
    size_t count = 0;
    const char *key;
    for (size_t i = 0; !emit->failed && (key = key_of_runs(profile, i, &count)); i++) {
        dhi_slot *sum = dhi_table_put(&sums, key, strlen(key), NULL);
        emit->failed |= !sum;
        if (sum)
            sum->number += count;
    }
    for (size_t i = 0; !emit->failed && (key = key_of_runs(profile, i, NULL)); i++) {
        dhi_slot *sum = dhi_table_find(&sums, key, strlen(key));
        if (sum->number)
            dhi_emit_uint(emit, runs, key, sum->number);
        sum->number = 0;
    }
    dhi_table_free(&sums);
}

static void emit_header(dhi_emit *emit, const dhm_view *view) {
    const dhm_profile *profile = view->profile;
    cJSON *root = emit->root;
    dhi_emit_string(emit, root, "format", "dhmap-report");
    dhi_emit_int(emit, root, "version", DHM_REPORT_VERSION);
    dhi_emit_string(emit, root, "by", view->kind->name);
    dhi_emit_string(emit, root, "unit", dhm_unit_name(view->totals[0].unit));
    emit_runs(emit, profile);
    emit_totals(emit, root, &view->totals[0]);
    cJSON *others = dhi_emit_object(emit, root, "other_units");
    for (size_t i = 1; i < view->unit_count; i++)
        emit_totals(emit, dhi_emit_object(emit, others, dhm_unit_name(view->totals[i].unit)),
                    &view->totals[i]);
}

static void emit_loading(dhi_emit *emit, const dhm_profile *profile, const dhm_view *loading) {
    cJSON *load = dhi_emit_object(emit, emit->root, "load");
    dhm_unit unit;
    uint64_t time = dhi_loading_time(profile, &unit);
    dhi_emit_string(emit, load, "unit", dhm_unit_name(unit));
    dhi_emit_uint(emit, load, "total", time);
    emit_rows(emit, load, loading, NULL);
}

static dhm_status render(const dhm_view *view, const dhm_report_options *options,
                         dhm_output *output, dhm_error *error) {
    (void)options;
    bool is_time = view->measure == &dhi_time;
    dhm_view *loading = NULL;
    if (is_time)
        DHI_TRY(dhm_view_new(view->profile, DHM_VIEW(.by = DHM_BY_EVENT, .loading = true), &loading,
                             error));
    dhi_emit emit = dhi_emit_start();
    emit_header(&emit, view);
    if (is_time && dhi_view_has(view, DHI_VIEW_OF_MEMBERS))
        emit_comparable_rows(&emit, view);
    else
        emit_rows(&emit, emit.root, view, NULL);
    if (is_time)
        emit_loading(&emit, view->profile, loading);
    else
        dhi_emit_string(&emit, emit.root, "measure", view->measure->name);
    const dhi_trace *trace = &view->profile->trace;
    dhi_emit_strings(&emit, emit.root, "warnings", trace->warnings.items, trace->warnings.count);
    dhi_emit_strings(&emit, emit.root, "notes", trace->notes.items, trace->notes.count);
    dhi_emit_string(&emit, emit.root, "stat", dhm_stat_name(view->selection.stat));
    dhm_status status = dhi_emit_finish(&emit, 2, output, error);
    dhm_view_free(loading);
    return status;
}

const dhi_renderer dhi_json_renderer = {"json", render, .takes_any_measure = true};
