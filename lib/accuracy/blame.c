/* Error flows downstream and often grows there, so the worst point is seldom the one at fault. A
 * point is blamed where it is much worse than all that it was computed from. */
#include "accuracy/accuracy.h"
#include "base/number.h"

#include <inttypes.h>
#include <math.h>

/* What reaches a result from the points before it. */
typedef struct upstream {
    double worst; /* SQNR of the nearest points */
    bool has_culprit, is_spoiled;
    bool has_gap; /* an op that was not observed */
    size_t cast;  /* 1 + a cast to integers that noise has changed, while only indices follow it */
} upstream;

static const upstream flawless = {INFINITY};

dhi_thresholds dhi_thresholds_of(dhm_precision precision) {
    static const dhi_thresholds table[] = {[DHM_PRECISION_FLOAT] = {80, 100},
                                           [DHM_PRECISION_FP16] = {50, 75},
                                           [DHM_PRECISION_BF16] = {32, 57},
                                           [DHM_PRECISION_INT8] = {25, 45}};
    return table[precision];
}

/* With no edges on either side, all that is known is the order. */
static dhi_positions producers_of(const dhi_comparison *self, size_t side, size_t position,
                                  size_t *previous) {
    const dhi_results *results = self->pairing.sides[side];
    *previous = position - 1;
    return results->has_edges ? results->list.items[position].producers
                              : (dhi_positions){previous, position > 0};
}

typedef struct span {
    dhi_texts keys;
    DHI_VEC(const dhm_frame *) frames;
} span;

/* Adds the results since the previous points. Of the other side, only those that it alone has. */
static bool add_to_span(const dhi_comparison *self, size_t side, size_t end, span *found) {
    const dhi_results *results = self->pairing.sides[side];
    bool *is_inside = dhi_calloc(end + 1, sizeof *is_inside);
    bool is_whole = is_inside != NULL;
    for (size_t i = end + 1; is_whole && i-- > 0;) {
        const dhi_positions *producers = &results->list.items[i].producers;
        for (size_t j = 0; (i == end || is_inside[i]) && j < producers->count; j++)
            is_inside[producers->items[j]] = !self->points[side][producers->items[j]];
    }
    for (size_t i = 0; is_whole && i < end; i++) {
        const dhi_result *result = &results->list.items[i];
        size_t partner = self->pairing.partners[side][i];
        if (!is_inside[i] || result->is_input || (side != self->spine && partner != DHI_NO_RESULT))
            continue;
        if (side == DHI_REFERENCE && partner == DHI_NO_RESULT && dhi_result_only_passes(result))
            continue; /* lowering dropped it, as it does a dropout */
        const dhm_frame *frame = result->frame;
        if (!frame && partner != DHI_NO_RESULT)
            frame = self->pairing.sides[!side]->list.items[partner].frame;
        is_whole = dhi_vec_push(&found->keys, result->key) && dhi_vec_push(&found->frames, frame);
    }
    free(is_inside);
    return is_whole;
}

static dhm_status add_culprit(dhi_comparison *self, size_t position, const char *reason) {
    dhi_arena *arena = &self->accuracy->arena;
    size_t spine = self->spine;
    dhi_point *point = self->points[spine][position];
    span found = {0};
    bool is_whole = reason && add_to_span(self, spine, position, &found) &&
                    add_to_span(self, !spine, self->pairing.partners[spine][position], &found);
    size_t count = found.frames.count;
    dhi_culprit culprit = {
        {&point->shown, reason,
         (const char **)dhi_arena_copy(arena, (void *)found.keys.items, count, sizeof(char *)),
         count},
        (const dhm_frame **)dhi_arena_copy(arena, (void *)found.frames.items, count,
                                           sizeof(dhm_frame *))};
    free((void *)found.keys.items);
    free((void *)found.frames.items);
    point->is_culprit = true;
    return dhi_allocated(is_whole && culprit.shown.span && culprit.span_frames &&
                             dhi_vec_push(&self->accuracy->culprits, culprit),
                         self->error);
}

static const char *explain_spoiling(dhi_arena *arena, const dhi_point *point) {
    return dhi_arena_printf(arena,
                            "it stops being finite here, with %" PRIu64 " NaN and %" PRIu64 " Inf",
                            point->shown.nan, point->shown.inf);
}

static const char *explain_drop(dhm_accuracy *accuracy, const dhi_point *point, double before) {
    dhi_arena *arena = &accuracy->arena;
    char texts[2][DHI_NUMBER_SIZE];
    const char *swap = point->is_replaced ? "the test has another op here, and " : "";
    if (point->is_discrete)
        return dhi_arena_printf(
            arena, "%s%" PRIu64 " of %" PRIu64 " values differ, though its inputs agree", swap,
            point->shown.mismatched, point->shown.compared);
    dhi_format_fixed(point->shown.sqnr_db, 1, texts[0]);
    if (accuracy->sides[DHI_REFERENCE]->is_replayed)
        return dhi_arena_printf(arena, "%sits own error gives an SQNR of %s dB", swap, texts[0]);
    if (isinf(before))
        return dhi_arena_printf(arena, "%sSQNR is %s dB, from inputs with no error", swap,
                                texts[0]);
    return dhi_arena_printf(arena, "%sSQNR falls to %s dB, from %s dB at its inputs", swap,
                            texts[0], dhi_format_fixed(before, 1, texts[1]));
}

/* The least noise can tip a near tie, so indices count only where there was next to none. */
static bool are_indices_wrong(const dhi_point *point, upstream before, dhm_precision precision) {
    const dhm_point *shown = &point->shown;
    if (before.has_gap && precision != DHM_PRECISION_FLOAT)
        return false;
    if (isinf(before.worst) && !before.has_gap)
        return shown->mismatched > 0;
    return before.worst >= dhi_thresholds_of(DHM_PRECISION_FLOAT).ceiling &&
           shown->mismatched > shown->compared / 100;
}

static bool adds_error(const dhi_point *point, upstream before, dhm_precision precision) {
    const double rounding_of_zero = 1e-6;
    dhi_thresholds thresholds = dhi_thresholds_of(precision);
    if (point->is_discrete)
        return are_indices_wrong(point, before, precision);
    if (point->sums.signal == 0 && point->sums.max_error < rounding_of_zero)
        return false;
    return point->shown.sqnr_db < thresholds.limit &&
           point->shown.sqnr_db <= fmin(before.worst, thresholds.ceiling) - DHI_DROP_DB;
}

static bool reads(const dhi_result *result, size_t position) {
    for (size_t i = 0; i < result->producers.count; i++)
        if (result->producers.items[i] == position)
            return true;
    return false;
}

static bool drowns(const dhi_point *sum, const dhi_point *term) {
    if (!sum || !sum->sums.compared ||
        !(dhi_same(sum->shown.op, "aten.add") || dhi_same(sum->shown.op, "aten.sub")))
        return false;
    double margin = 10 * log10(sum->sums.signal / (double)sum->sums.compared / term->shown.mse);
    return margin >= dhi_thresholds_of(DHM_PRECISION_INT8).ceiling;
}

/* A quantizer may use no scale under 2^-12, so a tiny term, such as the cube in GELU, keeps few
 * levels whatever its calibration. That is no fault where it is only added to far larger values. */
static bool is_lost_in_sums(const dhi_comparison *self, size_t position) {
    const double least_scale = 0x1p-12;
    const dhi_results *results = self->pairing.sides[self->spine];
    dhi_point *const *points = self->points[self->spine];
    if (self->accuracy->options.precision != DHM_PRECISION_INT8 || points[position]->is_discrete ||
        points[position]->sums.max_error > least_scale || results->list.items[position].is_returned)
        return false;
    size_t sums = 0;
    for (size_t i = position + 1; i < results->list.count; i++) {
        if (!reads(&results->list.items[i], position))
            continue;
        if (!drowns(points[i], points[position]))
            return false;
        sums++;
    }
    return sums > 0;
}

static dhm_status blame_drop(dhi_comparison *self, size_t position, double before) {
    dhm_accuracy *accuracy = self->accuracy;
    dhi_point *point = self->points[self->spine][position];
    char text[DHI_NUMBER_SIZE];
    point->is_harmless = is_lost_in_sums(self, position);
    if (!point->is_harmless)
        return add_culprit(self, position, explain_drop(accuracy, point, before));
    return dhi_accuracy_say(
        accuracy, &accuracy->notes, self->error,
        "%.200s is too small for any int8 scale, at %s dB, but is only added to far larger values",
        point->shown.key, dhi_format_fixed(point->shown.sqnr_db, 1, text));
}

/* Error that follows a fault is that fault's, unless the values were right again in between, as
 * they are in a replay. A reference with no edges may be one without saying so. */
static bool may_blame(const dhi_comparison *self, upstream before) {
    bool has_recovered = before.worst >= dhi_thresholds_of(self->accuracy->options.precision).limit;
    return !before.is_spoiled &&
           (!before.has_culprit ||
            (has_recovered && !self->pairing.sides[DHI_REFERENCE]->has_edges));
}

static bool is_cast(const dhi_point *point) {
    static const char *const casts[] = {"aten.to", "aten._to_copy", "aten.type_as"};
    return dhi_str_among(dhi_str_of(point->shown.op), casts, DHI_COUNT(casts));
}

/* Noise always tips a few values that are cut to integers. That is a fault where what they go on to
 * select is wrong, as with the buckets of T5's positions. */
static dhm_status blame_cast(dhi_comparison *self, const dhi_point *point, upstream *flow) {
    dhm_accuracy *accuracy = self->accuracy;
    if (point->is_discrete || !flow->cast || !may_blame(self, *flow) ||
        !(point->shown.sqnr_db < dhi_thresholds_of(accuracy->options.precision).limit))
        return DHM_OK;
    char text[DHI_NUMBER_SIZE];
    flow->has_culprit = true;
    if (self->points[self->spine][flow->cast - 1]->is_culprit)
        return DHM_OK;
    return add_culprit(
        self, flow->cast - 1,
        dhi_arena_printf(&accuracy->arena,
                         "error in its input changes the integers, which takes %.200s to %s dB",
                         point->shown.key, dhi_format_fixed(point->shown.sqnr_db, 1, text)));
}

/* Updates `flow` to what the point passes on. */
static dhm_status judge(dhi_comparison *self, size_t position, upstream *flow) {
    dhm_accuracy *accuracy = self->accuracy;
    const dhi_point *point = self->points[self->spine][position];
    DHI_TRY(blame_cast(self, point, flow));
    if (point->sums.spoiled && !flow->is_spoiled)
        DHI_TRY(add_culprit(self, position, explain_spoiling(&accuracy->arena, point)));
    else if (may_blame(self, *flow) && adds_error(point, *flow, accuracy->options.precision))
        DHI_TRY(blame_drop(self, position, flow->worst));
    if (!point->shown.mismatched)
        flow->cast = 0;
    else if (!flow->cast && flow->worst > 0 && is_cast(point)) /* wrong indices arrive as 0 dB */
        flow->cast = position + 1;
    if (point->shown.compared)
        flow->worst = point->shown.mismatched ? 0 : point->shown.sqnr_db;
    flow->has_culprit |= point->is_culprit;
    flow->is_spoiled |= point->sums.spoiled > 0;
    flow->has_gap = false;
    if (accuracy->sides[DHI_REFERENCE]->is_replayed)
        *flow = flawless;
    return DHM_OK;
}

static dhm_status blame_errors(dhi_comparison *self, upstream *flows) {
    const dhi_results *results = self->pairing.sides[self->spine];
    for (size_t i = 0; i < results->list.count; i++) {
        size_t previous;
        dhi_positions producers = producers_of(self, self->spine, i, &previous);
        flows[i] = flawless;
        for (size_t j = 0; j < producers.count; j++) {
            const upstream *from = &flows[producers.items[j]];
            flows[i] = (upstream){
                fmin(flows[i].worst, from->worst), flows[i].has_culprit || from->has_culprit,
                flows[i].is_spoiled || from->is_spoiled, flows[i].has_gap || from->has_gap,
                flows[i].cast ? flows[i].cast : from->cast};
        }
        if (self->points[self->spine][i])
            DHI_TRY(judge(self, i, &flows[i]));
        else
            flows[i].has_gap |= !results->list.items[i].is_input;
    }
    return DHM_OK;
}

/* An Inf may be meant, as in a mask. With one side, it counts only where it leads to a NaN or to
 * the end, and then the first point of that unbroken chain is blamed. */
static dhm_status blame_alone(dhi_comparison *self, size_t *starts) {
    const dhi_results *results = self->pairing.sides[DHI_TEST];
    for (size_t i = 0; i < results->list.count; i++) {
        const dhi_point *point = self->points[DHI_TEST][i];
        size_t previous;
        dhi_positions producers = producers_of(self, DHI_TEST, i, &previous);
        bool is_spoiled = point && point->sums.spoiled;
        starts[i] = is_spoiled ? i : DHI_NO_RESULT;
        for (size_t j = 0; (is_spoiled || !point) && j < producers.count; j++)
            starts[i] =
                starts[producers.items[j]] < starts[i] ? starts[producers.items[j]] : starts[i];
        if (is_spoiled && (point->shown.nan || i + 1 == results->list.count))
            return add_culprit(
                self, starts[i],
                explain_spoiling(&self->accuracy->arena, self->points[DHI_TEST][starts[i]]));
    }
    return DHM_OK;
}

dhm_status dhi_blame(dhi_comparison *comparison) {
    bool is_listing = !comparison->accuracy->sides[DHI_REFERENCE];
    size_t count = comparison->pairing.sides[comparison->spine]->list.count;
    void *by_result = dhi_calloc(count, is_listing ? sizeof(size_t) : sizeof(upstream));
    DHI_TRY(dhi_allocated(by_result, comparison->error));
    dhm_status status =
        is_listing ? blame_alone(comparison, by_result) : blame_errors(comparison, by_result);
    free(by_result);
    return status;
}
