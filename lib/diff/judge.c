/* Adds up changes, and gives each its times, its trend and, for a method, its gate. */
#include "diff/diff.h"
#include "diff/ranks.h"

#include <math.h>

const char *dhm_trend_name(dhm_trend trend) {
    static const char *const names[] = {"unchanged", "slower", "faster", "appeared", "vanished"};
    return (size_t)trend < DHI_COUNT(names) ? names[trend] : NULL;
}

const char *dhm_gate_name(dhm_gate gate) {
    static const char *const names[] = {NULL, "passed", "inconclusive", "failed"};
    return (size_t)gate < DHI_COUNT(names) ? names[gate] : NULL;
}

dhm_status dhi_change_absorb(dhi_change *sum, const dhi_change *part, dhi_arena *arena,
                             dhm_error *error) {
    const char **ours[] = {&sum->change.old_backend, &sum->change.new_backend};
    const char *theirs[] = {part->change.old_backend, part->change.new_backend};
    for (int side = 0; side < DHI_SIDES; side++) {
        dhi_amount *amount = &sum->sides[side];
        if (!part->sides[side].terms)
            continue;
        *ours[side] = !amount->terms || dhi_same(*ours[side], theirs[side]) ? theirs[side] : NULL;
        amount->terms += part->sides[side].terms;
        DHI_TRY(dhi_noise_add(&amount->noise, &part->sides[side].noise, arena, error));
    }
    sum->change.source = sum->change.source ? sum->change.source : part->change.source;
    sum->change.estimate |= part->change.estimate;
    sum->is_kept |= part->is_kept;
    return DHM_OK;
}

/* Reports round each time, and a trace must not differ from its own report. */
static double growth_of(const dhi_amount sides[DHI_SIDES], dhi_stat stat) {
    const double most_error = 0.0005;
    double growth = sides[DHI_NEW].noise.stats[stat] - sides[DHI_OLD].noise.stats[stat];
    double rounding = most_error * (double)(sides[DHI_OLD].terms + sides[DHI_NEW].terms);
    return fabs(growth) <= rounding ? 0 : growth;
}

static dhi_contest contest_of(const dhi_change *made) {
    return dhi_contest_between(made->sides[DHI_OLD].noise.quantiles,
                               made->sides[DHI_NEW].noise.quantiles);
}

void dhi_change_judge(const dhm_diff *diff, dhi_change *made) {
    const dhi_amount *sides = made->sides;
    dhm_change *change = &made->change;
    change->old_time = sides[DHI_OLD].noise.stats[diff->selection.stat];
    change->new_time = sides[DHI_NEW].noise.stats[diff->selection.stat];
    if (!dhi_is_on_both_sides(made)) {
        change->trend = sides[DHI_NEW].terms ? DHM_TREND_APPEARED : DHM_TREND_VANISHED;
        return;
    }
    if (growth_of(sides, diff->selection.stat) == 0)
        change->old_time = change->new_time;
    dhi_contest contest = contest_of(made);
    double growth = dhi_median_of(contest.new_runs) - dhi_median_of(contest.old_runs);
    change->has_noise =
        sides[DHI_OLD].noise.quantiles.count + sides[DHI_NEW].noise.quantiles.count > 2;
    change->noise = dhi_contest_noise(contest, growth);
    if (fabs(growth) <= change->noise || change->old_time == change->new_time)
        change->trend = DHM_TREND_UNCHANGED;
    else
        change->trend = growth > 0 ? DHM_TREND_SLOWER : DHM_TREND_FASTER;
}

void dhi_method_gate(const dhm_diff *diff, dhi_change *method) {
    dhm_change *change = &method->change;
    if (!diff->options.has_limit || change->unit != diff->sides[DHI_OLD]->unit ||
        !dhi_is_on_both_sides(method))
        return;
    change->gate = dhi_contest_gate(contest_of(method), 1 + diff->options.fail_above / 100,
                                    &change->runs_needed);
    /* With few runs the gate, which must not miss a slowdown, is the bolder of the two. */
    if (change->gate == DHM_GATE_FAILED)
        change->trend = DHM_TREND_SLOWER;
}

dhm_gate dhm_diff_gate(const dhm_diff *diff) {
    dhm_gate worst = DHM_GATE_NONE;
    for (size_t i = 0; diff && i < diff->methods.count; i++)
        if (diff->methods.items[i].change.gate > worst)
            worst = diff->methods.items[i].change.gate;
    return diff && diff->options.has_limit && !worst ? DHM_GATE_INCONCLUSIVE : worst;
}

bool dhm_diff_regressed(const dhm_diff *diff) {
    return dhm_diff_gate(diff) == DHM_GATE_FAILED;
}
