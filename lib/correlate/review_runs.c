/* Lists each method's wall times, and notes the runs that should not be averaged with the rest. */
#include "correlate/profile.h"
#include "correlate/quantile.h"
#include "correlate/run_kinds.h"

#include "base/number.h"

#include <inttypes.h>
#include <stdio.h>

/* A warm-up takes this many times the median run. Runs of two kinds differ by at least this. */
static const double slow_ratio = 1.5;

/* Odd runs that add less than this share to the mean are not worth a note. */
static const double least_share = 0.05;

typedef struct reviewer {
    dhm_profile *profile;
    dhi_scope *scope;
    dhi_run_kinds kinds; /* the scope's runs in the first trace that has any */
    dhm_error *error;
} reviewer;

static dhm_status list_runs(dhm_profile *profile, dhm_error *error) {
    dhi_trace *trace = &profile->trace;
    for (size_t i = 0; i < profile->ran.count; i++) {
        dhi_scope *scope = profile->methods.items[profile->ran.items[i]];
        scope->run_list = dhi_arena_alloc(&trace->arena, scope->runs, sizeof(dhi_run *));
        DHI_TRY(dhi_allocated(scope->run_list, error));
    }
    for (size_t i = 0; i < trace->runs.count; i++) {
        const dhi_run *run = &trace->runs.items[i];
        if (dhi_scope_of(profile, run->method))
            dhi_scope_of(profile, run->method)->run_list[run->number] = run;
    }
    return DHM_OK;
}

static dhm_status measure_pace(dhi_scope *scope, dhm_unit unit, dhm_error *error) {
    uint64_t *walls = dhi_calloc(scope->runs, sizeof *walls);
    DHI_TRY(dhi_allocated(walls, error));
    for (size_t i = 0; i < scope->runs; i++)
        walls[i] = scope->run_list[i]->wall[unit];
    dhi_ranking ranking = {walls, scope->runs};
    scope->fastest = dhi_quantile(&ranking, 0);
    scope->median = dhi_quantile(&ranking, 0.5);
    scope->slowest = dhi_quantile(&ranking, 1);
    free(walls);
    return DHM_OK;
}

/* Stores the mean of the slow runs over that of the fast, and what the slow add to the mean. */
static bool slow_runs_matter(const reviewer *self, double *ratio) {
    const dhi_run_kinds *kinds = &self->kinds;
    double sums[2] = {0};
    for (size_t i = 0; i < kinds->runs.count; i++)
        sums[dhi_run_is_slow(kinds, i)] += (double)kinds->runs.items[i].time;
    double usual = sums[0] / (double)(kinds->runs.count - kinds->slow_count);
    double excess = (sums[0] + sums[1]) / (double)kinds->runs.count - usual;
    *ratio = usual > 0 ? sums[1] / (double)kinds->slow_count / usual : 0;
    self->scope->odd_runs.excess = excess;
    return usual > 0 && excess >= least_share * usual;
}

static size_t leading_slow_runs(const dhi_run_kinds *kinds) {
    size_t count = 0;
    while (dhi_run_is_slow(kinds, count))
        count++;
    return count;
}

/* Takes the first run alone for the slow kind, where it stands out from the median of the others.
 */
static void single_out_first(reviewer *self) {
    dhi_run_kinds *kinds = &self->kinds;
    uint64_t first = kinds->runs.items[0].time;
    double usual = kinds->runs.count == 2 ? (double)kinds->runs.items[1].time : self->scope->median;
    bool stands_out = (double)first >= slow_ratio * usual;
    for (size_t i = 1; i < kinds->runs.count; i++)
        stands_out &= kinds->runs.items[i].time < first;
    kinds->slow_count = stands_out;
    kinds->slow_from = first;
}

/* Places can be named only where they need not also say whose the runs are. */
static bool takes_places(const dhm_profile *profile) {
    for (size_t i = 0; i < profile->trace.options.run_count; i++)
        if (strchr(profile->trace.options.runs[i], '='))
            return false;
    return profile->ran.count == 1;
}

static const char *describe_warm_up(const reviewer *self, const char *ratio) {
    const dhm_profile *profile = self->profile;
    size_t count = self->kinds.slow_count;
    char option[DHI_RANGES_SIZE + 8] = "--runs ";
    char *ranges = option + strlen(option);
    if (!takes_places(profile))
        (void)snprintf(option, sizeof option, "--skip %zu", profile->trace.options.skip + count);
    else if (!profile->trace.options.run_count || !dhi_spell_ranges(&self->kinds, false, ranges))
        (void)snprintf(ranges, DHI_RANGES_SIZE, "%" PRIu32 ":",
                       self->kinds.runs.items[count].place);
    char runs[DHI_NUMBER_SIZE] = "run";
    if (count > 1)
        (void)snprintf(runs, sizeof runs, "%zu runs", count);
    return dhi_arena_printf(&self->profile->trace.arena,
                            "the first %s took %s times as long as the others, as a warm-up or a "
                            "prefill does; %s leaves %s out",
                            runs, ratio, option, count > 1 ? "them" : "it");
}

static const char *describe_kinds(const reviewer *self, const char *ratio) {
    char slow[DHI_RANGES_SIZE];
    char fast[DHI_RANGES_SIZE];
    char advice[2 * DHI_RANGES_SIZE + 64] =
        "--runs reports them apart, and --stat median ranks by the usual one";
    if (takes_places(self->profile) && dhi_spell_ranges(&self->kinds, true, slow) &&
        dhi_spell_ranges(&self->kinds, false, fast))
        (void)snprintf(advice, sizeof advice, "--runs slow=%s --runs fast=%s reports them apart",
                       slow, fast);
    return dhi_arena_printf(&self->profile->trace.arena,
                            "the runs are of two kinds: %zu of %zu took %s times as long as the "
                            "others; %s",
                            self->kinds.slow_count, self->kinds.runs.count, ratio, advice);
}

static dhm_status find_odd_runs(reviewer *self, dhm_unit unit) {
    dhi_run_kinds *kinds = &self->kinds;
    dhi_scope *scope = self->scope;
    kinds->runs.count = kinds->slow_count = 0;
    for (size_t i = 0; i < scope->runs && scope->run_list[i]->source == scope->run_list[0]->source;
         i++) {
        dhi_paced_run run = {scope->run_list[i]->place, scope->run_list[i]->wall[unit]};
        DHI_TRY(dhi_allocated(dhi_vec_push(&kinds->runs, run), self->error));
    }
    if (kinds->runs.count < 2 || scope->slowest < slow_ratio * scope->fastest)
        return DHM_OK;
    dhi_part_runs(kinds);
    if (!kinds->slow_count || (double)kinds->slow_from < slow_ratio * (double)kinds->fast_to)
        single_out_first(self);
    double ratio;
    if (!kinds->slow_count || !slow_runs_matter(self, &ratio))
        return DHM_OK;
    char spelled[DHI_NUMBER_SIZE];
    dhi_format_fixed(ratio, ratio < 10, spelled);
    dhi_odd_runs *odd = &scope->odd_runs;
    odd->are_first = leading_slow_runs(kinds) == kinds->slow_count &&
                     (kinds->slow_count == 1 || 3 * kinds->slow_count <= kinds->runs.count);
    odd->message = odd->are_first ? describe_warm_up(self, spelled) : describe_kinds(self, spelled);
    return dhi_allocated(odd->message, self->error);
}

static dhm_status review_each(reviewer *self) {
    enum { MOST_NOTES = 3 };
    dhm_profile *profile = self->profile;
    size_t noted = 0;
    for (size_t i = 0; i < profile->ran.count; i++) {
        self->scope = profile->methods.items[profile->ran.items[i]];
        DHI_TRY(measure_pace(self->scope, profile->totals[0].unit, self->error));
        DHI_TRY(find_odd_runs(self, profile->totals[0].unit));
        const char *title = dhi_title_among_others(profile, profile->ran.items[i]);
        if (self->scope->odd_runs.message && noted++ < MOST_NOTES)
            DHI_TRY(dhi_trace_note(&profile->trace, self->error, "%s%s%s%s", title ? "in " : "",
                                   title ? title : "", title ? ", " : "",
                                   self->scope->odd_runs.message));
    }
    return DHM_OK;
}

dhm_status dhi_review_runs(dhm_profile *profile, dhm_error *error) {
    DHI_TRY(list_runs(profile, error));
    reviewer self = {.profile = profile, .error = error};
    dhm_status status = review_each(&self);
    free(self.kinds.runs.items);
    return status;
}
