/* Parts the runs of one trace into the slow and the fast, such as a prefill and its decodes, and
 * spells each kind's places as --runs takes them.
 *
 * The cut is the one that sets the logarithms of the two kinds' times furthest apart, as in Otsu's
 * method. The times 70, 9, 10, 11, 65, 10 give the slow runs "0,4" and the fast ones "1:4,5". */
#ifndef DHI_CORRELATE_RUN_KINDS_H
#define DHI_CORRELATE_RUN_KINDS_H

#include "trace/trace.h"

typedef struct dhi_paced_run {
    uint32_t place;
    uint64_t time;
} dhi_paced_run;

/* The caller lists the runs in order of their places, and frees them. */
typedef struct dhi_run_kinds {
    DHI_VEC(dhi_paced_run) runs;
    size_t slow_count;           /* 0 where no runs take about twice as long as the others */
    uint64_t slow_from, fast_to; /* the times on either side of the cut */
} dhi_run_kinds;

void dhi_part_runs(dhi_run_kinds *kinds);

static inline bool dhi_run_is_slow(const dhi_run_kinds *kinds, size_t position) {
    return kinds->slow_count && kinds->runs.items[position].time >= kinds->slow_from;
}

/* False where the places do not fit. */
enum { DHI_RANGES_SIZE = 160 };
bool dhi_spell_ranges(const dhi_run_kinds *kinds, bool slow, char text[DHI_RANGES_SIZE]);

#endif
