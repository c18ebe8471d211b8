/* Compares two sets of run times by their ranks, as Mann and Whitney's test does, so that no single
 * run weighs more than another however slow it was.
 *
 * Take the old runs 10, 11, 12, 50 and the new runs 15, 16, 17. The 50 stands far apart, and is set
 * aside. Of the 9 pairs of an old and a new run that are left, the new is the slower in all. Chance
 * would do that once in 20, so at 95% the new side is slower. It still is with 5% added to each old
 * run, and so it has passed that limit. */
#ifndef DHI_DIFF_RANKS_H
#define DHI_DIFF_RANKS_H

#include "view/noise.h"

#include <dhmap/diff.h>

/* Each side has at least one run. */
typedef struct dhi_contest {
    dhi_quantiles old_runs, new_runs;
    double slowest_old, fastest_new; /* before any run was set aside */
} dhi_contest;

/* Sets aside the few runs of each side that stand far apart, as warm-ups and pre-empted ones do. */
dhi_contest dhi_contest_between(dhi_quantiles old_runs, dhi_quantiles new_runs);

/* How much of `growth`, the difference between the medians, may be chance. */
double dhi_contest_noise(dhi_contest contest, double growth);

/* Whether the new runs exceed `factor` times the old. Stores the runs that each side would need
 * where these cannot tell, or 0 where no number that a report keeps would do. */
dhm_gate dhi_contest_gate(dhi_contest contest, double factor, size_t *runs_needed);

#endif
