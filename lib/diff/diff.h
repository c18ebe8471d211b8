/* The inside of a diff, and the steps that make one.
 *
 * The two sides' methods are paired by name, and their rows are joined into groups (group.c) and
 * named (label.c). Each method and group is then a change, which is judged (judge.c) and ranked. */
#ifndef DHI_DIFF_H
#define DHI_DIFF_H

#include "diff/timings.h"

enum { DHI_OLD, DHI_NEW, DHI_SIDES };

/* What one side has of a method or of a group of ops. */
typedef struct dhi_amount {
    size_t terms; /* how many rows were added up; 0 where the side has none */
    dhi_noise noise;
} dhi_amount;

typedef struct dhi_change {
    dhm_change change;
    dhi_amount sides[DHI_SIDES];
    size_t born;            /* its position before sorting */
    bool is_kept;           /* the selection keeps some row of it */
    bool has_several_lines; /* the layers that were folded into it differ */
    size_t member_room;     /* how many its own list of members holds */
} dhi_change;

typedef DHI_VEC(dhi_change) dhi_change_vec;

struct dhm_diff {
    const dhm_timings *sides[DHI_SIDES];
    dhm_diff_options options;
    dhi_selection selection;
    const char *only_method; /* where each side ran one method, what both count as */
    dhi_change_vec methods, rows;
    bool has_opaque_events[DHI_SIDES]; /* some delegate call logged events, none with a source op */
    DHI_VEC(const char *) warnings;
    dhi_arena arena;
};

static inline const char *dhi_diff_method_name(const dhm_diff *diff, const char *method) {
    return diff->only_method ? diff->only_method : method;
}

static inline bool dhi_is_on_both_sides(const dhi_change *made) {
    return made->sides[DHI_OLD].terms && made->sides[DHI_NEW].terms;
}

/* Adds a row for each smallest group that both sides can express, with its members or else its
 * name. */
dhm_status dhi_diff_group(dhm_diff *diff, dhm_error *error);

/* Gives each row with members its name and module, and merges the rows that the view and the
 * selection make one. */
dhm_status dhi_diff_label(dhm_diff *diff, dhm_error *error);

/* Adds the amounts of `part` to `sum`, which keeps its first source, and a backend that all share.
 */
dhm_status dhi_change_absorb(dhi_change *sum, const dhi_change *part, dhi_arena *arena,
                             dhm_error *error);

/* Fills the change's times, noise and trend from its sides. */
void dhi_change_judge(const dhm_diff *diff, dhi_change *made);

/* Holds a method that has been judged against the limit, if there is one. */
void dhi_method_gate(const dhm_diff *diff, dhi_change *method);

#endif
