#include "diff/print.h"
#include "report/json_parts.h"

#include <math.h>

static void emit_figures(dhi_emit *emit, cJSON *object, const dhm_change *change) {
    bool appeared = change->trend == DHM_TREND_APPEARED;
    bool vanished = change->trend == DHM_TREND_VANISHED;
    double growth = change->new_time - change->old_time;
    dhi_emit_string(emit, object, "unit", dhm_unit_name(change->unit));
    dhi_emit_real(emit, object, "old", appeared ? NAN : change->old_time);
    dhi_emit_real(emit, object, "new", vanished ? NAN : change->new_time);
    dhi_emit_real(emit, object, "change", growth);
    dhi_emit_real(emit, object, "percent",
                  vanished || change->old_time == 0 ? NAN : 100 * growth / change->old_time);
    dhi_emit_real(emit, object, "noise", change->has_noise ? change->noise : NAN);
    dhi_emit_bool(emit, object, "within_noise", change->trend == DHM_TREND_UNCHANGED);
    dhi_emit_string(emit, object, "trend", dhm_trend_name(change->trend));
}

static void emit_method(dhi_emit *emit, cJSON *object, const dhm_change *method) {
    dhi_emit_string(emit, object, "method", method->method);
    dhi_emit_uint(emit, object, "old_runs", method->old_runs);
    dhi_emit_uint(emit, object, "new_runs", method->new_runs);
    emit_figures(emit, object, method);
    dhi_emit_bool(emit, object, "regressed", method->gate == DHM_GATE_FAILED);
    dhi_emit_string(emit, object, "gate", dhm_gate_name(method->gate));
    dhi_emit_if(emit, object, "runs_needed", method->runs_needed > 0, method->runs_needed);
}

static void emit_row(dhi_emit *emit, cJSON *object, const dhm_change *row) {
    dhi_emit_string(emit, object, "method", row->method);
    dhi_emit_string(emit, object, "name", row->name);
    dhi_emit_string(emit, object, "module", row->module);
    dhi_emit_string(emit, object, "source", row->source);
    dhi_emit_members(emit, object, row->members, NULL, row->member_count);
    dhi_emit_string(emit, object, "old_backend", row->old_backend);
    dhi_emit_string(emit, object, "new_backend", row->new_backend);
    dhi_emit_bool(emit, object, "estimate", row->estimate);
    emit_figures(emit, object, row);
}

dhm_status dhi_diff_print_json(const dhi_diff_page *page, dhm_error *error) {
    const dhm_diff *diff = page->diff;
    dhi_emit emit = dhi_emit_start();
    dhi_emit_string(&emit, emit.root, "format", "dhmap-diff");
    dhi_emit_int(&emit, emit.root, "version", DHM_DIFF_VERSION);
    dhi_emit_string(&emit, emit.root, "by", dhm_by_name(diff->options.by));
    dhi_emit_string(&emit, emit.root, "unit", dhm_unit_name(diff->sides[DHI_OLD]->unit));
    dhi_emit_real(&emit, emit.root, "fail_above",
                  diff->options.has_limit ? diff->options.fail_above : NAN);
    dhi_emit_bool(&emit, emit.root, "regressed", dhm_diff_regressed(diff));
    cJSON *methods = dhi_emit_array(&emit, emit.root, "methods");
    for (size_t i = 0; i < diff->methods.count; i++)
        emit_method(&emit, dhi_emit_object(&emit, methods, NULL), &diff->methods.items[i].change);
    cJSON *rows = dhi_emit_array(&emit, emit.root, "rows");
    for (size_t i = 0; i < page->rows.count; i++)
        emit_row(&emit, dhi_emit_object(&emit, rows, NULL), &page->rows.items[i].change);
    dhi_emit_strings(&emit, emit.root, "warnings", diff->warnings.items, diff->warnings.count);
    dhi_emit_string(&emit, emit.root, "gate", dhm_gate_name(dhm_diff_gate(diff)));
    dhi_emit_string(&emit, emit.root, "stat", dhm_stat_name(diff->selection.stat));
    return dhi_emit_finish(&emit, 2, page->output, error);
}

extern const unsigned char dhi_diff_page_before[];
extern const unsigned char dhi_diff_page_after[];

/* Two runs often differ only in their folders. The rest of a path is not for a page that is shared.
 */
static const char *with_its_folder(const char *path) {
    dhi_str folders = dhi_str_first(dhi_str_of(path), dhi_str_find_last(dhi_str_of(path), "/"));
    size_t slash = dhi_str_find_last(folders, "/");
    return slash == DHI_NOWHERE ? path : path + slash + 1;
}

/* The page is the JSON, between the embedded sources of page/. */
dhm_status dhi_diff_print_html(const dhi_diff_page *page, dhm_error *error) {
    char gate[DHI_GATE_SIZE];
    dhi_puts(page->output, (const char *)dhi_diff_page_before);
    dhi_puts(page->output, "[");
    DHI_TRY(dhi_diff_print_json(page, error));
    const char *const texts[] = {with_its_folder(page->diff->sides[DHI_OLD]->name),
                                 with_its_folder(page->diff->sides[DHI_NEW]->name),
                                 dhi_spell_gate(page->diff, gate)};
    for (size_t i = 0; i < DHI_COUNT(texts); i++) {
        dhi_puts(page->output, ",");
        dhi_json_quote(page->output, texts[i]);
    }
    dhi_puts(page->output, "]");
    dhi_puts(page->output, (const char *)dhi_diff_page_after);
    return dhi_output_status(page->output, error);
}
