/* Tied methods are mostly one model at two sizes, such as a prefill and a decode. So the runs are
 * parted into the slow and the fast, as an example for the user to check. */
#include "correlate/tie.h"

#include <math.h>
#include <stdio.h>

enum { RANGES_SIZE = 160 };

/* The logarithm of its longest event, which spans the whole run where any does. */
static double pace_of(const dhi_trace *trace, const dhi_run *run) {
    uint64_t longest = 1;
    for (size_t i = run->first; i < run->first + run->count; i++)
        longest =
            trace->events.items[i].duration > longest ? trace->events.items[i].duration : longest;
    return log((double)longest);
}

static int compare_paces(const void *a, const void *b) {
    return DHI_ORDER(*(const double *)a, *(const double *)b);
}

/* The least pace of the slow runs, at the cut that parts the two kinds most clearly; or HUGE_VAL
 * where no runs take twice as long as the others. `paces` is sorted here. */
static double slow_from(double *paces, size_t count) {
    dhi_sort(paces, count, sizeof *paces, compare_paces);
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += paces[i];
    double cut = HUGE_VAL;
    double best = 0;
    double below = 0;
    for (size_t i = 1; i < count; i++) {
        below += paces[i - 1];
        double gap = (total - below) / (double)(count - i) - below / (double)i;
        double clarity = gap * gap * (double)i * (double)(count - i);
        if (gap > log(2) && clarity > best && paces[i] > paces[i - 1]) {
            best = clarity;
            cut = paces[i];
        }
    }
    return cut;
}

/* Spells the places of the runs of one kind. False where they do not fit. */
static bool spell_ranges(const dhi_tied_run *runs, const bool *is_slow, size_t count, bool slow,
                         char text[RANGES_SIZE]) {
    size_t used = 0;
    for (size_t first = 0, end = 0; first < count && used < RANGES_SIZE; first = end) {
        end = first + 1;
        while (end < count && is_slow[end] == is_slow[first] &&
               runs[end].place == runs[end - 1].place + 1)
            end++;
        if (is_slow[first] != slow)
            continue;
        char last[32] = "";
        if (end - first > 1)
            (void)snprintf(last, sizeof last, ":%zu", runs[end - 1].place + 1);
        used += (size_t)snprintf(text + used, RANGES_SIZE - used, "%s%zu%s", used ? "," : "",
                                 runs[first].place, last);
    }
    return used < RANGES_SIZE;
}

static bool sounds_slow(const char *method) {
    return strstr(method, "prefill") || strstr(method, "prompt");
}

static void write_example(const dhm_profile *profile, const dhi_method_choice *tie,
                          const dhi_tied_run *runs, const bool *is_slow, size_t count,
                          char *example, size_t size) {
    const char *names[] = {dhi_scope_of(profile, tie->method)->name,
                           dhi_scope_of(profile, tie->rival)->name};
    size_t slower = sounds_slow(names[1]);
    char slow[RANGES_SIZE] = "";
    char fast[RANGES_SIZE] = "";
    if (!spell_ranges(runs, is_slow, count, true, slow) ||
        !spell_ranges(runs, is_slow, count, false, fast))
        (void)snprintf(example, size, "--runs %.56s=%zu --runs %.56s=%zu:", names[slower],
                       runs[0].place, names[!slower], runs[0].place + 1);
    else if (slow[0])
        (void)snprintf(example, size, "--runs %.56s=%s --runs %.56s=%s", names[slower], slow,
                       names[!slower], fast);
    else
        (void)snprintf(example, size, "--runs %.56s=%s", names[!slower], fast);
}

dhm_status dhi_report_tie(const dhm_profile *profile, const dhi_method_choice *tie,
                          const dhi_tied_run *runs, size_t count, bool has_others,
                          dhm_error *error) {
    const dhi_trace *trace = &profile->trace;
    double *paces = dhi_calloc(count, sizeof *paces);
    bool *is_slow = dhi_calloc(count, sizeof *is_slow);
    dhm_status status = paces && is_slow ? DHM_ERROR_AMBIGUOUS : dhi_no_memory(error);
    if (paces && is_slow) {
        for (size_t i = 0; i < count; i++)
            paces[i] = pace_of(trace, runs[i].run);
        double cut = slow_from(paces, count);
        for (size_t i = 0; i < count; i++)
            is_slow[i] = pace_of(trace, runs[i].run) >= cut;
        char example[2 * RANGES_SIZE + 160];
        write_example(profile, tie, runs, is_slow, count, example, sizeof example);
        dhi_error_set(error, status,
                      "a tie: the methods %s fit %zu run%s equally well, and the trace names none; "
                      "say whose they are, %sas in %s%s, or take them all for one with --method",
                      tie->names, count, count == 1 ? "" : "s",
                      cut < HUGE_VAL ? "here with the slower first, " : "", example,
                      has_others ? " --runs 0:" : "");
        dhi_error_in(error, status, trace->sources.items[runs[0].run->source]);
    }
    free(paces);
    free(is_slow);
    return status;
}
