#include "accuracy/accuracy.h"

#include <math.h>

static const dhi_result *result_at(const dhi_comparison *self, size_t side, size_t position) {
    return &self->pairing.sides[side]->list.items[position];
}

static bool is_listing(const dhi_comparison *self) {
    return !self->accuracy->sides[DHI_REFERENCE];
}

static dhm_status add_key(dhi_comparison *self, dhi_texts *list, const dhi_result *result) {
    return dhi_allocated(dhi_vec_push(list, result->key), self->error);
}

static dhm_status check_input(dhi_comparison *self, const dhi_result *reference,
                              const dhi_result *test) {
    dhm_accuracy *accuracy = self->accuracy;
    for (size_t run = 0; !is_listing(self) && run < self->run_count; run++) {
        const dhi_tensor *expected = dhi_result_tensor(reference, run);
        const dhi_tensor *got = dhi_result_tensor(test, run);
        if (!expected || !got || !expected->bytes.data || !got->bytes.data ||
            dhi_tensors_are_alike(expected, got))
            continue;
        if (!accuracy->options.force)
            return dhi_fail(self->error, DHM_ERROR_MISMATCH,
                            "the two sides were given different inputs: %s differs in run %zu; "
                            "--force overrides",
                            test->key, run);
        return dhi_accuracy_say(accuracy, &accuracy->warnings, self->error,
                                "the two sides were given different inputs: %s differs in run %zu",
                                test->key, run);
    }
    return DHM_OK;
}

/* A view has the tensor of its input, so its own shape is the graph's. */
static dhi_shape shape_of(const dhi_result *result, const dhi_tensor *tensor) {
    const dhm_value *value = result->described;
    dhi_tensor described = {.shape = value && value->has_shape ? value->shape : tensor->shape};
    return dhi_tensor_measure(&described) && described.count == tensor->count ? described.shape
                                                                              : tensor->shape;
}

static void describe(dhi_point *point, const dhi_result *reference, const dhi_result *test,
                     const dhi_tensor *expected, const dhi_tensor *got) {
    bool is_same_op = dhi_same(reference->name, test->name);
    bool is_same_place = dhi_same(reference->module, test->module);
    dhi_shape shape = shape_of(reference, expected);
    point->test = test;
    point->is_discrete = dhi_tensor_is_discrete(got) && dhi_tensor_is_discrete(expected);
    point->is_replaced = !is_same_op && is_same_place;
    point->shown =
        (dhm_point){.key = reference->key,
                    .module = reference->module,
                    /* Only a graph knows an op's namespace. */
                    .op = is_same_op && test->described ? test->op : reference->op,
                    .frame = point->is_replaced && test->frame ? test->frame : reference->frame,
                    .test_key = test->key,
                    .shape = shape.sizes,
                    .rank = shape.rank,
                    .dtype = dhi_dtypes[got->dtype].name};
    if (!point->shown.frame)
        point->shown.frame = test->frame;
}

static void derive_figures(dhi_point *point, bool has_reference) {
    const dhi_sums *sums = &point->sums;
    dhm_point *shown = &point->shown;
    shown->min = sums->min <= sums->max ? sums->min : NAN;
    shown->max = sums->min <= sums->max ? sums->max : NAN;
    shown->nan = sums->nan;
    shown->inf = sums->inf;
    shown->compared = has_reference ? sums->compared : 0;
    shown->mismatched = point->is_discrete ? sums->mismatched : 0;
    shown->max_abs_error = shown->compared ? sums->max_error : NAN;
    shown->mse = shown->compared ? sums->noise / (double)sums->compared : NAN;
    shown->sqnr_db = shown->compared ? dhi_sums_sqnr(sums) : NAN;
    shown->cosine = shown->compared ? dhi_sums_cosine(sums) : NAN;
}

static dhm_status keep_point(dhi_comparison *self, dhi_point *point, const size_t at[DHI_SIDES]) {
    dhm_accuracy *accuracy = self->accuracy;
    derive_figures(point, !is_listing(self));
    point->run_count = self->run_count;
    point->shown.method = self->pairing.sides[DHI_TEST]->method
                              ? self->pairing.sides[DHI_TEST]->method
                              : self->pairing.sides[DHI_REFERENCE]->method;
    dhi_point *kept = dhi_arena_copy(&accuracy->arena, point, 1, sizeof *point);
    DHI_TRY(dhi_allocated(kept && dhi_vec_push(&accuracy->points, kept), self->error));
    for (size_t side = 0; side < DHI_SIDES; side++)
        self->points[side][at[side]] = kept;
    if (!kept->is_replaced)
        return DHM_OK;
    return dhi_accuracy_say(accuracy, &accuracy->notes, self->error,
                            "%.200s is replaced by %.200s in the test", kept->shown.key,
                            kept->shown.test_key);
}

static dhm_status compare_pair(dhi_comparison *self, const size_t at[DHI_SIDES]) {
    const dhi_result *reference = result_at(self, DHI_REFERENCE, at[DHI_REFERENCE]);
    const dhi_result *test = result_at(self, DHI_TEST, at[DHI_TEST]);
    if (test->is_input && !is_listing(self))
        return check_input(self, reference, test);
    dhi_point point = {.sums = dhi_sums_start()};
    bool is_missing = false;
    self->accuracy->pair_count++;
    for (size_t run = 0; run < self->run_count; run++) {
        const dhi_tensor *expected = dhi_result_tensor(reference, run);
        const dhi_tensor *got = dhi_result_tensor(test, run);
        bool is_cut = (expected && !expected->bytes.data) || (got && !got->bytes.data);
        is_missing |= is_cut;
        if (!expected || !got || is_cut)
            continue;
        if (expected->count != got->count)
            return add_key(self, &self->accuracy->unpaired, reference);
        describe(&point, reference, test, expected, got);
        dhi_sums_add(&point.sums, is_listing(self) ? NULL : expected, got);
    }
    if (is_missing)
        DHI_TRY(add_key(self, &self->accuracy->missing, reference));
    self->accuracy->unobserved += !point.test && !is_missing && !test->is_input;
    return point.test ? keep_point(self, &point, at) : DHM_OK;
}

/* A reference with no edges lists only some results, but the test's cut ones are still missing. */
static dhm_status list_singles(dhi_comparison *self, size_t side) {
    const dhi_pairing *pairing = &self->pairing;
    for (size_t i = 0; i < pairing->sides[side]->list.count; i++) {
        const dhi_result *result = result_at(self, side, i);
        if (pairing->partners[side][i] != DHI_NO_RESULT || pairing->is_folded[side][i] ||
            result->is_input || !result->runs.count)
            continue;
        const dhi_tensor *last = result->runs.items[result->runs.count - 1];
        dhm_accuracy *accuracy = self->accuracy;
        DHI_TRY(add_key(self, last->bytes.data ? &accuracy->unpaired : &accuracy->missing, result));
    }
    return DHM_OK;
}

/* A fault after the last point would go unseen. */
static dhm_status check_ends(dhi_comparison *self) {
    size_t side = self->pairing.sides[DHI_TEST]->has_edges ? DHI_TEST : DHI_REFERENCE;
    const dhi_results *results = self->pairing.sides[side];
    size_t count = results->has_edges && !is_listing(self) ? results->list.count : 0;
    bool *is_read = dhi_arena_alloc(&self->accuracy->arena, count, sizeof *is_read);
    DHI_TRY(dhi_allocated(is_read, self->error));
    for (size_t i = count; i-- > 0 && !self->accuracy->doubt;) {
        const dhi_result *result = &results->list.items[i];
        bool is_end = dhi_result_is_end(results, i);
        for (size_t j = 0; j < result->producers.count; j++)
            is_read[result->producers.items[j]] = true;
        if (!is_end || is_read[i] || self->points[side][i] || dhi_result_only_passes(result))
            continue;
        self->accuracy->doubt = dhi_arena_printf(
            &self->accuracy->arena, "the model's result, %s, was not compared", result->key);
        DHI_TRY(dhi_allocated(self->accuracy->doubt, self->error));
    }
    return DHM_OK;
}

dhm_status dhi_make_points(dhi_comparison *comparison) {
    const dhi_pairing *pairing = &comparison->pairing;
    size_t spine = comparison->spine;
    for (size_t side = 0; side < DHI_SIDES; side++) {
        comparison->points[side] = (dhi_point **)dhi_arena_alloc(
            &comparison->accuracy->arena, pairing->sides[side]->list.count, sizeof(dhi_point *));
        DHI_TRY(dhi_allocated(comparison->points[side], comparison->error));
    }
    for (size_t i = 0; i < pairing->sides[spine]->list.count; i++) {
        size_t at[DHI_SIDES];
        at[spine] = i;
        at[!spine] = pairing->partners[spine][i];
        if (at[!spine] != DHI_NO_RESULT)
            DHI_TRY(compare_pair(comparison, at));
    }
    DHI_TRY(list_singles(comparison, DHI_REFERENCE));
    DHI_TRY(list_singles(comparison, DHI_TEST));
    return check_ends(comparison);
}
