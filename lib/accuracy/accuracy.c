#include "accuracy/accuracy.h"

#include "base/number.h"

dhm_status dhi_accuracy_say(dhm_accuracy *accuracy, dhi_texts *list, dhm_error *error,
                            const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = dhi_arena_vprintf(&accuracy->arena, format, arguments);
    va_end(arguments);
    text = text ? dhi_arena_text(&accuracy->arena, dhi_str_of(text)) : NULL; /* it may be cut */
    return dhi_allocated(text && dhi_vec_push(list, text), error);
}

static const char *method_label(const dhi_results *results) {
    return results->method ? results->method : "the model";
}

static dhm_status settle_runs(dhi_comparison *self) {
    dhm_accuracy *accuracy = self->accuracy;
    size_t reference = self->pairing.sides[DHI_REFERENCE]->run_count;
    size_t test = self->pairing.sides[DHI_TEST]->run_count;
    self->run_count = reference < test ? reference : test;
    if (self->run_count > accuracy->run_count)
        accuracy->run_count = self->run_count;
    if (reference == test)
        return DHM_OK;
    return dhi_accuracy_say(accuracy, &accuracy->warnings, self->error,
                            "the reference has %zu runs of %.200s and the test %zu, so only the "
                            "first %zu of each are compared",
                            reference, method_label(self->pairing.sides[DHI_TEST]), test,
                            self->run_count);
}

/* Against any run but its own, a replay shows error at every op after the first that differs. */
static dhm_status check_replay(dhm_accuracy *accuracy, const dhi_results *test, dhm_error *error) {
    const dhm_tensors *reference = accuracy->sides[DHI_REFERENCE];
    const dhm_tensors *run = accuracy->sides[DHI_TEST];
    char digest[DHI_DIGEST_SIZE];
    if (!reference || !run || !reference->replayed_digest ||
        dhi_same(reference->replayed_digest, dhi_results_digest(test, digest)))
        return DHM_OK;
    if (!run->force)
        return dhi_fail(error, DHM_ERROR_MISMATCH,
                        "%s is a replay of another run than %s; replay this one, or use --force",
                        reference->file.name, run->file.name);
    return dhi_accuracy_say(accuracy, &accuracy->warnings, error,
                            "%s is a replay of another run, so sound ops may be blamed",
                            reference->file.name);
}

static dhm_status compare_method(dhm_accuracy *accuracy, const dhi_results *reference,
                                 const dhi_results *test, dhm_error *error) {
    dhi_comparison self = {accuracy, {{reference, test}}, .error = error};
    self.spine = reference->has_edges || !test->has_edges ? DHI_REFERENCE : DHI_TEST;
    accuracy->first_method = accuracy->method_count++ ? accuracy->first_method : test;
    DHI_TRY(check_replay(accuracy, test, error));
    if (!reference->has_edges && !test->has_edges && test->list.count > 1)
        DHI_TRY(dhi_accuracy_say(accuracy, &accuracy->notes, error,
                                 "no graph is known, so each tensor is taken to be computed from "
                                 "the one before it in the file"));
    DHI_TRY(settle_runs(&self));
    DHI_TRY(dhi_pair(&self.pairing, &accuracy->arena, error));
    DHI_TRY(dhi_make_points(&self));
    return dhi_blame(&self);
}

/* NULL where none ran, or several did. */
static const dhi_results *only_method(const dhm_tensors *side) {
    const dhi_results *only = NULL;
    for (size_t i = 0; i < side->methods.count; i++) {
        if (side->methods.items[i]->run_count && only)
            return NULL;
        only = side->methods.items[i]->run_count ? side->methods.items[i] : only;
    }
    return only;
}

/* A file that does not name its method is of the other side's only one. */
static const dhi_results *find_method(const dhm_tensors *side, const dhm_tensors *other,
                                      const dhi_results *wanted) {
    const dhi_results *only = only_method(side);
    if (only && only_method(other) && (!only->method || !wanted->method))
        return only;
    for (size_t i = 0; i < side->methods.count; i++)
        if (side->methods.items[i]->run_count &&
            dhi_same(side->methods.items[i]->method, wanted->method))
            return side->methods.items[i];
    return NULL;
}

static dhm_status compare_methods(dhm_accuracy *accuracy, const dhm_tensors *test,
                                  dhm_error *error) {
    const dhm_tensors *reference =
        accuracy->sides[DHI_REFERENCE] ? accuracy->sides[DHI_REFERENCE] : test;
    for (size_t side = 0; side < DHI_SIDES; side++) {
        const dhm_tensors *own = side == DHI_TEST ? test : reference;
        for (size_t i = 0; i < own->methods.count; i++) {
            const dhi_results *method = own->methods.items[i];
            const dhi_results *other = find_method(own == test ? reference : test, own, method);
            if (method->run_count && other && side == DHI_TEST)
                DHI_TRY(compare_method(accuracy, other, method, error));
            else if (method->run_count && !other)
                DHI_TRY(dhi_accuracy_say(accuracy, &accuracy->warnings, error,
                                         "only the %s ran %.200s, which is left out",
                                         side == DHI_TEST ? "test" : "reference",
                                         method_label(method)));
        }
    }
    if (!accuracy->method_count)
        return dhi_fail(error, DHM_ERROR_MISMATCH,
                        "no method is known to have run on both sides; --method names that of a "
                        "file which does not say");
    if (accuracy->pair_count || reference == test)
        return DHM_OK;
    return dhi_fail(error, DHM_ERROR_MISMATCH,
                    "%s and %s have no op in common, so they are of different models, or saved "
                    "outputs lack their --map",
                    reference->file.name, test->file.name);
}

static dhm_status review_points(dhm_accuracy *accuracy, dhm_error *error) {
    const dhm_point *worst = NULL;
    const dhm_point *lopsided = NULL;
    uint64_t compared = 0;
    for (size_t i = 0; i < accuracy->points.count; i++) {
        const dhi_point *point = accuracy->points.items[i];
        compared += point->shown.compared;
        bool speaks = !point->is_discrete || i + 1 == accuracy->points.count;
        if (point->shown.compared && !point->is_harmless && speaks &&
            (!worst || point->shown.sqnr_db < worst->sqnr_db))
            worst = &point->shown;
        /* Eight bits cannot hold an Inf, as of a mask. If that matters, later points show it. */
        bool may_clamp =
            accuracy->options.precision == DHM_PRECISION_INT8 && i + 1 < accuracy->points.count;
        if (!lopsided && point->sums.only_in_reference > (may_clamp ? point->sums.clamped : 0))
            lopsided = &point->shown;
    }
    if (accuracy->missing.count)
        accuracy->doubt = "some tensors are missing from a buffer";
    else if (accuracy->sides[DHI_REFERENCE] ? !compared : !accuracy->points.count)
        accuracy->doubt = "no tensor was observed on every side";
    if (lopsided) {
        accuracy->doubt = "the reference is not finite where the test is";
        DHI_TRY(dhi_accuracy_say(accuracy, &accuracy->warnings, error,
                                 "the reference has NaN or Inf where the test has none, first at "
                                 "%.200s; are the sides swapped?",
                                 lopsided->key));
    }
    char text[DHI_NUMBER_SIZE];
    if (accuracy->culprits.count || !worst ||
        worst->sqnr_db >= dhi_thresholds_of(accuracy->options.precision).limit)
        return DHM_OK;
    return dhi_accuracy_say(accuracy, &accuracy->notes, error,
                            "no one op stands out, but error builds up until the SQNR is %s dB at "
                            "%.200s; a replay shows each op's own error",
                            dhi_format_fixed(worst->sqnr_db, 1, text), worst->key);
}

static dhm_status compare(dhm_accuracy *accuracy, const dhm_tensors *test, dhm_error *error) {
    dhm_precision *precision = &accuracy->options.precision;
    bool is_given = *precision != DHM_PRECISION_FROM_FILES;
    for (size_t i = 0; i < DHI_SIDES; i++) {
        const dhm_tensors *side = accuracy->sides[i];
        if (side && !is_given && side->precision > *precision)
            *precision = side->precision;
        for (size_t j = 0; side && j < side->warnings.count; j++)
            DHI_TRY(
                dhi_allocated(dhi_vec_push(&accuracy->warnings, side->warnings.items[j]), error));
    }
    DHI_TRY(compare_methods(accuracy, test, error));
    DHI_TRY(review_points(accuracy, error));
    accuracy->verdict = accuracy->culprits.count         ? DHM_ACCURACY_DIVERGES
                        : accuracy->doubt                ? DHM_ACCURACY_INCONCLUSIVE
                        : accuracy->sides[DHI_REFERENCE] ? DHM_ACCURACY_AGREES
                                                         : DHM_ACCURACY_LISTED;
    return DHM_OK;
}

dhm_status dhm_accuracy_new(const dhm_tensors *reference, const dhm_tensors *test,
                            const dhm_accuracy_options *options, dhm_accuracy **accuracy,
                            dhm_error *error) {
    dhm_accuracy blank = {.sides = {reference, test}};
    DHI_TRY(dhi_copy_options(&blank.options, sizeof blank.options, options, error));
    if (!test || !accuracy)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the test or the place for the result is NULL");
    if (blank.options.precision && !dhm_precision_name(blank.options.precision))
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "there is no such precision");
    dhm_accuracy *made = malloc(sizeof *made);
    DHI_TRY(dhi_allocated(made, error));
    *made = blank;
    dhm_status status = compare(made, test, error);
    if (status == DHM_OK)
        *accuracy = made;
    else
        dhm_accuracy_free(made);
    return status;
}

void dhm_accuracy_free(dhm_accuracy *accuracy) {
    if (!accuracy)
        return;
    free((void *)accuracy->points.items);
    free(accuracy->culprits.items);
    free((void *)accuracy->missing.items);
    free((void *)accuracy->unpaired.items);
    free((void *)accuracy->warnings.items);
    free((void *)accuracy->notes.items);
    dhi_arena_free(&accuracy->arena);
    free(accuracy);
}

dhm_accuracy_verdict dhm_accuracy_get_verdict(const dhm_accuracy *accuracy) {
    return accuracy ? accuracy->verdict : DHM_ACCURACY_INCONCLUSIVE;
}

dhm_precision dhm_accuracy_precision(const dhm_accuracy *accuracy) {
    return accuracy ? accuracy->options.precision : DHM_PRECISION_FROM_FILES;
}

const dhm_point *dhm_accuracy_point(const dhm_accuracy *accuracy, size_t position) {
    return accuracy && position < accuracy->points.count ? &accuracy->points.items[position]->shown
                                                         : NULL;
}

const dhm_culprit *dhm_accuracy_culprit(const dhm_accuracy *accuracy, size_t position) {
    return accuracy && position < accuracy->culprits.count
               ? &accuracy->culprits.items[position].shown
               : NULL;
}

static const char *text_at(const dhi_texts *texts, size_t position) {
    return position < texts->count ? texts->items[position] : NULL;
}

const char *dhm_accuracy_missing(const dhm_accuracy *accuracy, size_t position) {
    return accuracy ? text_at(&accuracy->missing, position) : NULL;
}

const char *dhm_accuracy_unpaired(const dhm_accuracy *accuracy, size_t position) {
    return accuracy ? text_at(&accuracy->unpaired, position) : NULL;
}

const char *dhm_accuracy_warning(const dhm_accuracy *accuracy, size_t position) {
    return accuracy ? text_at(&accuracy->warnings, position) : NULL;
}
