#include "correlate/run_kinds.h"

#include <inttypes.h>
#include <math.h>

static int compare_times(const void *a, const void *b) {
    return DHI_ORDER(((const dhi_paced_run *)a)->time, ((const dhi_paced_run *)b)->time);
}

static int compare_places(const void *a, const void *b) {
    return DHI_ORDER(((const dhi_paced_run *)a)->place, ((const dhi_paced_run *)b)->place);
}

static double log_of(dhi_paced_run run) {
    return log(run.time ? (double)run.time : 1);
}

void dhi_part_runs(dhi_run_kinds *kinds) {
    dhi_paced_run *runs = kinds->runs.items;
    size_t count = kinds->runs.count;
    dhi_sort(runs, count, sizeof *runs, compare_times);
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += log_of(runs[i]);
    double best = 0;
    double below = 0;
    for (size_t i = 1; i < count; i++) {
        below += log_of(runs[i - 1]);
        double gap = (total - below) / (double)(count - i) - below / (double)i;
        double clarity = gap * gap * (double)i * (double)(count - i);
        if (gap > log(2) && clarity > best && runs[i].time > runs[i - 1].time) {
            best = clarity;
            kinds->slow_count = count - i;
            kinds->slow_from = runs[i].time;
            kinds->fast_to = runs[i - 1].time;
        }
    }
    dhi_sort(runs, count, sizeof *runs, compare_places);
}

bool dhi_spell_ranges(const dhi_run_kinds *kinds, bool slow, char text[DHI_RANGES_SIZE]) {
    const dhi_paced_run *runs = kinds->runs.items;
    text[0] = '\0';
    for (size_t first = 0, end = 0; first < kinds->runs.count; first = end) {
        bool is_slow = dhi_run_is_slow(kinds, first);
        end = first + 1;
        while (end < kinds->runs.count && dhi_run_is_slow(kinds, end) == is_slow &&
               runs[end].place == runs[end - 1].place + 1)
            end++;
        if (is_slow != slow)
            continue;
        dhi_append(text, DHI_RANGES_SIZE, ",", "%" PRIu32, runs[first].place);
        if (end - first > 1)
            dhi_append(text, DHI_RANGES_SIZE, ":", "%" PRIu32, runs[end - 1].place + 1);
        if (strlen(text) == DHI_RANGES_SIZE - 1)
            return false;
    }
    return true;
}
