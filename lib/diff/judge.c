/* Tells a change from noise, by Welch's t-test at 95%. */
#include "diff/diff.h"

#include <math.h>

const char *dhm_trend_name(dhm_trend trend) {
    static const char *const names[] = {"unchanged", "slower", "faster", "appeared", "vanished"};
    return (size_t)trend < DHI_COUNT(names) ? names[trend] : NULL;
}

/* A run that is slow in one part tends to be slow in all, so errors add in full, not as squares. */
static void add_amount(dhi_amount *sum, dhi_amount part) {
    bool dominates = part.noise.error > sum->noise.error || sum->noise.freedom == 0;
    sum->present |= part.present;
    sum->mean += part.mean;
    sum->terms += part.terms;
    sum->noise.error += part.noise.error;
    sum->noise.freedom = dominates ? part.noise.freedom : sum->noise.freedom;
}

void dhi_change_absorb(dhi_change *sum, const dhi_change *part) {
    const char **ours[] = {&sum->change.old_backend, &sum->change.new_backend};
    const char *theirs[] = {part->change.old_backend, part->change.new_backend};
    for (int side = 0; side < DHI_SIDES; side++) {
        if (!part->sides[side].present)
            continue;
        bool agree = !sum->sides[side].present || dhi_same(*ours[side], theirs[side]);
        *ours[side] = agree ? theirs[side] : NULL;
        add_amount(&sum->sides[side], part->sides[side]);
    }
    sum->change.source = sum->change.source ? sum->change.source : part->change.source;
    sum->change.estimate |= part->change.estimate;
}

/* Student's t at 97.5%, as a series in 1/freedom whose last term is fitted to the value at 1. */
static double critical_value(double freedom) {
    double x = freedom > 1 ? 1 / freedom : 1;
    return 1.95996 + x * (2.37227 + x * (2.82250 + x * (2.55585 + x * (1.58953 + x * 1.40609))));
}

/* A lone sample is no surer than one run of the other side, whose spread it is taken to share. */
static double noise_of_lone_sample(dhi_noise other, size_t other_runs) {
    return critical_value(other.freedom) * other.error * sqrt(1 + (double)other_runs);
}

static double noise_between(const dhi_change *made) {
    const size_t runs[DHI_SIDES] = {made->change.old_runs, made->change.new_runs};
    double variance = 0;
    double divisor = 0;
    for (int side = 0; side < DHI_SIDES; side++) {
        dhi_noise noise = made->sides[side].noise;
        const dhi_amount *other = &made->sides[1 - side];
        if (noise.freedom == 0)
            continue;
        if (other->present && other->noise.freedom == 0)
            return noise_of_lone_sample(noise, runs[side]);
        variance += noise.error * noise.error;
        divisor += pow(noise.error, 4) / noise.freedom;
    }
    return divisor > 0 ? critical_value(variance * variance / divisor) * sqrt(variance) : 0;
}

/* Reports round each mean, and a trace must not differ from its own report. */
static bool differ_by_rounding(const dhi_amount *a, const dhi_amount *b) {
    const double most_error = 0.0005;
    return a->present && b->present &&
           fabs(a->mean - b->mean) <= most_error * (double)(a->terms + b->terms);
}

void dhi_change_judge(dhi_change *made) {
    const dhi_amount *sides = made->sides;
    dhm_change *change = &made->change;
    change->new_time = sides[DHI_NEW].mean;
    change->old_time = differ_by_rounding(&sides[DHI_OLD], &sides[DHI_NEW]) ? change->new_time
                                                                            : sides[DHI_OLD].mean;
    change->has_noise = sides[DHI_OLD].noise.freedom > 0 || sides[DHI_NEW].noise.freedom > 0;
    change->noise = noise_between(made);
    double growth = change->new_time - change->old_time;
    if (!sides[DHI_OLD].present || !sides[DHI_NEW].present)
        change->trend = sides[DHI_NEW].present ? DHM_TREND_APPEARED : DHM_TREND_VANISHED;
    else if (fabs(growth) <= change->noise)
        change->trend = DHM_TREND_UNCHANGED;
    else
        change->trend = growth > 0 ? DHM_TREND_SLOWER : DHM_TREND_FASTER;
}

bool dhi_diff_exceeds(const dhm_diff *diff, const dhm_change *method) {
    return diff->options.has_limit && method->unit == diff->sides[DHI_OLD]->unit &&
           method->trend == DHM_TREND_SLOWER &&
           (method->new_time - method->old_time) * 100 >
               diff->options.fail_above * method->old_time;
}

bool dhm_diff_regressed(const dhm_diff *diff) {
    for (size_t i = 0; i < diff->methods.count; i++)
        if (dhi_diff_exceeds(diff, &diff->methods.items[i].change))
            return true;
    return false;
}
