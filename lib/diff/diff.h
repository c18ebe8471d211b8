/* The inside of a diff, and the steps that make one. */
#ifndef DHI_DIFF_H
#define DHI_DIFF_H

#include "diff/timings.h"

enum { DHI_OLD, DHI_NEW, DHI_SIDES };

/* What one side has of a method or of a group of ops. */
typedef struct dhi_amount {
    bool present;
    double mean;
    dhi_noise noise;
    size_t terms; /* how many means were added up */
} dhi_amount;

typedef struct dhi_change {
    dhm_change change;
    dhi_amount sides[DHI_SIDES];
    size_t born; /* its position before sorting */
} dhi_change;

typedef DHI_VEC(dhi_change) dhi_change_vec;

struct dhm_diff {
    const dhm_timings *sides[DHI_SIDES];
    dhm_diff_options options;
    const char *only_method; /* where each side ran one method, what both count as */
    dhi_change_vec methods, rows;
    bool has_opaque_events[DHI_SIDES]; /* some delegate call logged events, none with a source op */
    DHI_VEC(const char *) warnings;
    dhi_arena arena;
};

static inline const char *dhi_diff_method_name(const dhm_diff *diff, const char *method) {
    return diff->only_method ? diff->only_method : method;
}

/* Adds a row for each smallest group that both sides can express, with its members or else its
 * name. False when out of memory, as is the next. */
bool dhi_diff_group(dhm_diff *diff);

/* Gives each row with members its name and module, and where asked, merges each module's rows. */
bool dhi_diff_label(dhm_diff *diff);

/* Adds the amounts of `part` to `sum`, which keeps its first source, and a backend that all share.
 */
void dhi_change_absorb(dhi_change *sum, const dhi_change *part);

/* Fills the change's times, noise and trend from its sides and its runs. */
void dhi_change_judge(dhi_change *made);

/* Whether this method's change is the kind that dhm_diff_regressed reports. */
bool dhi_diff_exceeds(const dhm_diff *diff, const dhm_change *method);

#endif
