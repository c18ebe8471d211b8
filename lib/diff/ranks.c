#include "diff/ranks.h"

#include <math.h>

/* The normal distribution's quantiles at 95%, 97.5% and 80%. */
static const double one_sided = 1.645;
static const double two_sided = 1.96;
static const double power = 0.842;

/* Runs are set aside where they took this many times the next, or the slowest lies this many times
 * the others' range above them. */
static const double apart_ratio = 1.5;
static const double apart_ranges = 2;

/* Two runs of one build often differ by this, which one or two pairs cannot show to be chance. */
static const double usual_jitter = 1.15;

/* Only fewer than half of the runs can be outliers; of two, the slower may be a warm-up. */
static dhi_quantiles without_outliers(dhi_quantiles runs) {
    size_t first = 0;
    size_t end = runs.count;
    for (size_t i = runs.count; i-- > (runs.count > 2 ? runs.count / 2 + 1 : 1);)
        end = runs.items[i] > apart_ratio * runs.items[i - 1] ? i : end;
    if (end == runs.count && end > 2)
        end -= runs.items[end - 1] - runs.items[end - 2] >
               apart_ranges * (runs.items[end - 2] - runs.items[0]);
    for (size_t i = 1; 3 * i <= end - 1; i++)
        first = runs.items[i] > apart_ratio * runs.items[i - 1] ? i : first;
    return (dhi_quantiles){runs.items + first, end - first};
}

dhi_contest dhi_contest_between(dhi_quantiles old_runs, dhi_quantiles new_runs) {
    /* A lone new run may be a warm-up itself, so it is held against the old ones too. */
    dhi_contest contest = {new_runs.count > 1 ? without_outliers(old_runs) : old_runs,
                           without_outliers(new_runs)};
    contest.fastest_new = new_runs.items[0];
    contest.slowest_old = old_runs.items[old_runs.count - 1];
    return contest;
}

static double pairs_in(dhi_contest contest) {
    return (double)contest.old_runs.count * (double)contest.new_runs.count;
}

/* The pairs in which the new run is slower than the old one times `factor`, plus `shift`. */
static double count_slower(dhi_contest contest, double factor, double shift) {
    double slower = 0;
    size_t below = 0;
    for (size_t i = 0; i < contest.new_runs.count; i++) {
        while (below < contest.old_runs.count &&
               contest.old_runs.items[below] * factor + shift < contest.new_runs.items[i])
            below++;
        slower += (double)below;
    }
    return slower;
}

/* How many pairs may disagree with a conclusion at the level of `quantile`. It is negative where
 * the runs are so few that chance could make all of them agree. */
static double dissent_allowed(dhi_contest contest, double quantile) {
    double pairs = pairs_in(contest);
    double runs = (double)(contest.old_runs.count + contest.new_runs.count);
    return floor(pairs / 2 - quantile * sqrt(pairs * (runs + 1) / 12) - 0.5);
}

static double range_of(dhi_quantiles runs) {
    return runs.items[runs.count - 1] - runs.items[0];
}

/* Hodges and Lehmann's bound: the largest shift that still leaves the new side slower. */
static double least_growth(dhi_contest contest, double dissent) {
    enum { HALVINGS = 40 };
    const dhi_quantiles old_runs = contest.old_runs;
    const dhi_quantiles new_runs = contest.new_runs;
    double low = new_runs.items[0] - old_runs.items[old_runs.count - 1];
    double high = new_runs.items[new_runs.count - 1] - old_runs.items[0];
    for (int i = 0; i < HALVINGS && high - low > 0.01; i++) {
        double middle = (low + high) / 2;
        if (count_slower(contest, 1, middle) >= pairs_in(contest) - dissent)
            low = middle;
        else
            high = middle;
    }
    return low;
}

double dhi_contest_noise(dhi_contest contest, double growth) {
    double dissent = dissent_allowed(contest, two_sided);
    if (dissent < 0)
        return range_of(contest.old_runs) + range_of(contest.new_runs);
    if (growth < 0)
        contest = (dhi_contest){contest.new_runs, contest.old_runs};
    return fmax(0, fabs(growth) - least_growth(contest, dissent));
}

/* Noether's estimate, for a four in five chance of a conclusion, with one run for a warm-up. */
static size_t runs_for(dhi_contest contest, double share_slower) {
    double lead = fabs(share_slower - 0.5);
    double needed = lead > 0 ? ceil(pow((one_sided + power) / lead, 2) / 6) + 1 : HUGE_VAL;
    size_t has = contest.old_runs.count < contest.new_runs.count ? contest.old_runs.count
                                                                 : contest.new_runs.count;
    needed = fmax(needed, (double)has + 2);
    return needed < DHI_METHOD_QUANTILES ? (size_t)needed : 0;
}

dhm_gate dhi_contest_gate(dhi_contest contest, double factor, size_t *runs_needed) {
    /* A growth of just the limit must not exceed it by rounding. */
    factor *= 1 + 1e-12;
    double slower = count_slower(contest, factor, 0);
    double dissent = dissent_allowed(contest, one_sided);
    *runs_needed = 0;
    double beyond_doubt =
        pairs_in(contest) > 2 ? slower : count_slower(contest, factor * usual_jitter, 0);
    if (contest.fastest_new > factor * contest.slowest_old ||
        pairs_in(contest) - beyond_doubt <= fmax(dissent, 0))
        return DHM_GATE_FAILED;
    if (slower <= dissent)
        return DHM_GATE_PASSED;
    *runs_needed = runs_for(contest, slower / pairs_in(contest));
    return DHM_GATE_INCONCLUSIVE;
}
