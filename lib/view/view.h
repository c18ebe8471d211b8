/* The inside of a view, and the steps that make one. */
#ifndef DHI_VIEW_VIEW_H
#define DHI_VIEW_VIEW_H

#include "correlate/profile.h"

typedef struct dhi_row {
    dhm_row row;
    dhm_attribution what; /* `row.what` points here once the rows are in their final order */
    uint32_t method;      /* as a site's */
    uint32_t born;        /* its position before sorting */
    bool has_aggregates;
} dhi_row;

struct dhm_view {
    const dhm_profile *profile;
    dhm_view_options options;
    DHI_VEC(dhi_row) rows;
    uint32_t *row_of; /* by site; DHI_NONE for one that is not in the view */
    uint64_t *samples;
    uint32_t *sample_runs;
    dhi_arena arena;
};

/* Makes a row for each group of sites, with its attribution, count and self time. */
dhm_status dhi_view_group(dhm_view *view, dhm_error *error);

/* Gives each row its total, its samples and their spread. */
dhm_status dhi_view_sample(dhm_view *view, dhm_error *error);

/* Adds a row for each module that only holds others, and gives each module its total. */
dhm_status dhi_view_total_modules(dhm_view *view, dhm_error *error);

/* The class that holds most of the row's self time; `fallback` where it has none. */
dhm_match dhi_dominant_match(const dhm_row *row, dhm_match fallback);

#endif
