#include "accuracy/accuracy.h"
#include "base/emit.h"
#include "tensors/real.h"

#include <math.h>

/* dhi_emit_real keeps three decimals, which would turn most errors into 0. */
static void emit_figure(dhi_emit *emit, cJSON *parent, const char *key, double value) {
    char text[DHI_NUMBER_SIZE];
    if (isfinite(value))
        emit->failed |= !cJSON_AddRawToObject(parent, key, dhi_format_digits(value, 9, text));
    else
        dhi_emit_null(emit, parent, key);
}

static cJSON *emit_place(dhi_emit *emit, cJSON *list, const dhm_point *point) {
    char source[DHI_SOURCE_SIZE];
    cJSON *item = dhi_emit_object(emit, list, NULL);
    dhi_emit_string(emit, item, "key", point->key);
    dhi_emit_string(emit, item, "module", point->module);
    dhi_emit_string(emit, item, "op", point->op);
    dhi_emit_copy(emit, item, "source", dhi_spell_source(point->frame, source));
    dhi_emit_string(emit, item, "file", point->frame ? point->frame->file : NULL);
    dhi_emit_string(emit, item, "method", point->method);
    return item;
}

static void emit_point(dhi_emit *emit, cJSON *list, const dhi_point *point) {
    const dhm_point *shown = &point->shown;
    cJSON *item = emit_place(emit, list, shown);
    cJSON *shape = dhi_emit_array(emit, item, "shape");
    for (size_t i = 0; i < shown->rank; i++)
        dhi_emit_int(emit, shape, NULL, shown->shape[i]);
    dhi_emit_string(emit, item, "dtype", shown->dtype);
    dhi_emit_uint(emit, item, "compared", shown->compared);
    emit_figure(emit, item, "max_abs_error", shown->max_abs_error);
    emit_figure(emit, item, "mse", shown->mse);
    emit_figure(emit, item, "sqnr_db", shown->sqnr_db);
    emit_figure(emit, item, "cosine", shown->cosine);
    dhi_emit_uint(emit, item, "nan", shown->nan);
    dhi_emit_uint(emit, item, "inf", shown->inf);
    emit_figure(emit, item, "min", shown->min);
    emit_figure(emit, item, "max", shown->max);
    if (point->is_discrete)
        dhi_emit_uint(emit, item, "mismatched", shown->mismatched);
    if (!dhi_same(shown->key, shown->test_key))
        dhi_emit_string(emit, item, "test_key", shown->test_key);
}

dhm_status dhi_accuracy_json(const dhm_accuracy *accuracy, dhm_output *output, dhm_error *error) {
    dhi_emit emit = dhi_emit_start();
    cJSON *root = emit.root;
    dhi_emit_string(&emit, root, "format", "dhmap-accuracy");
    dhi_emit_int(&emit, root, "version", DHM_ACCURACY_VERSION);
    dhi_emit_string(&emit, root, "verdict", dhi_verdict_name(accuracy->verdict));
    dhi_emit_string(&emit, root, "precision", dhm_precision_name(accuracy->options.precision));
    dhi_emit_real(&emit, root, "limit_db", dhi_thresholds_of(accuracy->options.precision).limit);
    dhi_emit_uint(&emit, root, "runs", accuracy->run_count);
    dhi_emit_string(&emit, root, "doubt", accuracy->doubt);
    cJSON *culprits = dhi_emit_array(&emit, root, "culprits");
    for (size_t i = 0; i < accuracy->culprits.count; i++) {
        const dhm_culprit *culprit = &accuracy->culprits.items[i].shown;
        cJSON *item = emit_place(&emit, culprits, culprit->point);
        dhi_emit_string(&emit, item, "reason", culprit->reason);
        dhi_emit_strings(&emit, item, "span", culprit->span, culprit->span_count);
    }
    cJSON *points = dhi_emit_array(&emit, root, "points");
    for (size_t i = 0; i < accuracy->points.count; i++)
        emit_point(&emit, points, accuracy->points.items[i]);
    dhi_emit_strings(&emit, root, "missing", accuracy->missing.items, accuracy->missing.count);
    dhi_emit_strings(&emit, root, "unpaired", accuracy->unpaired.items, accuracy->unpaired.count);
    dhi_emit_strings(&emit, root, "warnings", accuracy->warnings.items, accuracy->warnings.count);
    dhi_emit_strings(&emit, root, "notes", accuracy->notes.items, accuracy->notes.count);
    return dhi_emit_finish(&emit, 2, output, error);
}
