/* Tied methods are mostly one model at two sizes, such as a prefill and a decode. So the runs are
 * parted into the slow and the fast, as an example for the user to check. */
#include "correlate/tie.h"

#include "correlate/run_kinds.h"

/* Its longest event spans the whole run where any does. Wall times are not known yet. */
static uint64_t length_of(const dhi_trace *trace, const dhi_run *run) {
    uint64_t longest = 0;
    for (size_t i = run->first; i < run->first + run->count; i++)
        if (trace->events.items[i].duration > longest)
            longest = trace->events.items[i].duration;
    return longest;
}

static bool sounds_slow(const char *method) {
    return strstr(method, "prefill") || strstr(method, "prompt");
}

static void write_example(const dhm_profile *profile, const dhi_method_choice *tie,
                          const dhi_run_kinds *kinds, char *example, size_t size) {
    const char *names[] = {dhi_scope_of(profile, tie->method)->name,
                           dhi_scope_of(profile, tie->rival)->name};
    size_t slower = sounds_slow(names[1]);
    size_t first = kinds->runs.items[0].place;
    char slow[DHI_RANGES_SIZE];
    char fast[DHI_RANGES_SIZE];
    if (!dhi_spell_ranges(kinds, true, slow) || !dhi_spell_ranges(kinds, false, fast))
        dhi_append(example, size, "", "--runs %.56s=%zu --runs %.56s=%zu:", names[slower], first,
                   names[!slower], first + 1);
    else if (slow[0])
        dhi_append(example, size, "", "--runs %.56s=%s --runs %.56s=%s", names[slower], slow,
                   names[!slower], fast);
    else
        dhi_append(example, size, "", "--runs %.56s=%s", names[!slower], fast);
}

/* The runs that do not tie stay chosen as they were. */
static void keep_others(const dhm_profile_options *options, char *example, size_t size) {
    for (size_t i = 0; i < options->run_count; i++)
        dhi_append(example, size, " ", "--runs %s", options->runs[i]);
    if (!options->run_count)
        dhi_append(example, size, " ", "--runs 0:");
}

dhm_status dhi_report_tie(const dhm_profile *profile, const dhi_method_choice *tie,
                          const dhi_run *const *runs, size_t count, bool has_others,
                          dhm_error *error) {
    const dhi_trace *trace = &profile->trace;
    dhi_run_kinds kinds = {0};
    DHI_TRY(dhi_allocated(dhi_vec_reserve(&kinds.runs, count), error));
    for (size_t i = 0; i < count; i++)
        kinds.runs.items[kinds.runs.count++] =
            (dhi_paced_run){runs[i]->place, length_of(trace, runs[i])};
    dhi_part_runs(&kinds);
    char example[2 * DHI_RANGES_SIZE + 260] = "";
    write_example(profile, tie, &kinds, example, sizeof example);
    if (has_others)
        keep_others(&trace->options, example, sizeof example);
    dhi_error_set(error, DHM_ERROR_AMBIGUOUS,
                  "a tie: the methods %s fit %zu run%s equally well, and the trace names none; "
                  "say whose they are, %sas in %s, or take them all for one with --method",
                  tie->names, count, count == 1 ? "" : "s",
                  kinds.slow_count ? "here with the slower first, " : "", example);
    free(kinds.runs.items);
    return dhi_error_in(error, DHM_ERROR_AMBIGUOUS, trace->sources.items[runs[0]->source]);
}
