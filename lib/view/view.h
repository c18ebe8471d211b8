/* The inside of a view, and the steps that make one.
 *
 * A view is one measure of a profile (measure.h), grouped in one way (kinds.h). Sites are gathered
 * into rows, the rows are ranked and cut to the top ones, and only then are the events dealt out to
 * them as samples. */
#ifndef DHI_VIEW_VIEW_H
#define DHI_VIEW_VIEW_H

#include "correlate/quantile.h"
#include "view/kinds.h"
#include "view/measure.h"
#include "view/selection.h"

typedef struct dhi_row {
    dhm_row row;
    dhm_attribution what; /* `row.what` points here once the rows are in their final order */
    uint32_t method;      /* as a site's */
    uint32_t born;        /* its position before sorting */
    double weight;        /* `self` as it would be if every run took `per_run` */
    double total_weight;  /* by module: with that of its submodules */
    bool has_aggregates;
    bool adds_up;           /* false for a summary or a counter that is only listed */
    bool is_delegate_call;  /* its first site is one */
    bool is_dropped;        /* by the selection, so it joins the rest */
    const dhm_value *shown; /* the tensor that gives the best idea of its size; may be NULL */
} dhi_row;

struct dhm_view {
    const dhm_profile *profile;
    dhm_view_options options;
    dhi_selection selection;
    const dhi_view_kind *kind;
    const dhi_measure *measure;
    bool lacks_samples;
    dhm_totals totals[DHM_UNIT_COUNT + 1]; /* of the measure, the main unit first */
    size_t unit_count;
    double weights[DHM_UNIT_COUNT + 1]; /* of all rows, by unit */
    DHI_VEC(dhi_row) rows;
    uint32_t *row_of; /* by site; DHI_NONE for one that is not in the view */
    uint64_t *samples;
    uint32_t *sample_runs;
    dhi_arena arena;
};

static inline bool dhi_view_has(const dhm_view *view, unsigned traits) {
    return (view->kind->traits & traits) == traits;
}

/* As dhm_view_new, which measures time. */
dhm_status dhi_view_new(const dhm_profile *profile, const dhm_view_options *options,
                        const dhi_measure *measure, dhm_view **view, dhm_error *error);

/* As dhm_view_new, but its rows have no samples, which take a pass over every event. */
dhm_status dhi_view_weighed(const dhm_profile *profile, const dhm_view_options *options,
                            dhm_view **view, dhm_error *error);

/* As dhm_view_new with no options, for a kind that has no number. */
dhm_status dhi_view_of_kind(const dhm_profile *profile, const dhi_view_kind *kind, dhm_view **view,
                            dhm_error *error);

/* Makes a row for each group of sites, with its attribution, count and self time. */
dhm_status dhi_view_group(dhm_view *view, dhm_error *error);

/* A step of that: gives each row its members, kernels, data type, FLOPs and bytes. */
dhm_status dhi_view_add_work(dhm_view *view, dhm_error *error);

/* Gives each row its `per_run` and its weight. */
dhm_status dhi_view_weigh(dhm_view *view, dhm_error *error);

/* Gives each row its total, its samples and their spread. */
dhm_status dhi_view_sample(dhm_view *view, dhm_error *error);

/* Adds a row for each module that only holds others, and gives each module its total. */
dhm_status dhi_view_total_modules(dhm_view *view, dhm_error *error);

/* Ranks a copy of the row's self time in each run, where a run that it did not occur in counts as
 * 0. `scratch` has room for its samples. */
dhi_ranking dhi_rank_runs(const dhm_row *row, uint64_t *scratch);

/* The class that holds most of the row's self time; `fallback` where it has none. */
dhm_match dhi_dominant_match(const dhm_row *row, dhm_match fallback);

#endif
