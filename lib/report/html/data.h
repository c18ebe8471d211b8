/* Writes the JSON that the page's scripts read; page/report.js is its other half.
 *
 * Long lists hold arrays and not objects, and their text is a position in `strings`. */
#ifndef DHI_DATA_H
#define DHI_DATA_H

#include "report/renderer.h"

#include <dhmap/explain.h>

/* How much of a profile a page may hold. */
typedef struct dhi_allowance {
    size_t ops;     /* of each unit; the rest share a row */
    size_t members; /* listed for each op */
    size_t events;  /* in all timelines together */
    size_t notes;   /* warnings, and each other list at the top of the page */
} dhi_allowance;

typedef struct dhi_data {
    const dhm_profile *profile;
    dhi_allowance allowance;
    const dhm_view *ops;            /* cut to the allowance */
    const dhm_view *backends;       /* the view by backend, for its names */
    const dhm_view *events;         /* the view by event, where a method ran only once; else NULL */
    const dhm_selection *selection; /* that `ops` was made with */
    bool is_folded;                 /* at first */
    dhm_output *output;             /* it also remembers a failed allocation */
    dhi_table string_ids;
    DHI_VEC(const char *) strings;
} dhi_data;

/* Writes a comma and then the text's position in `strings`, which is 0 for NULL. */
void dhi_data_text(dhi_data *data, const char *text);
void dhi_data_uint(dhi_data *data, uint64_t value);
void dhi_data_uints(dhi_data *data, const uint64_t *values, size_t count);
void dhi_data_real(dhi_data *data, double value);

/* What the site's backend is called in a report by backend. */
const char *dhi_data_backend(const dhi_data *data, size_t site);

/* Each writes members of the top object, with a comma after each. */
void dhi_data_summary(dhi_data *data);
void dhi_data_findings(dhi_data *data, const dhm_explanation *explanation);
void dhi_data_ops(dhi_data *data);
void dhi_data_runs(dhi_data *data);

/* Writes `strings`, which must come last, and frees them. */
void dhi_data_finish(dhi_data *data);

typedef struct dhi_timed_run {
    const dhi_run *run;
    uint64_t wall;
    bool typical; /* it has its method's median time */
} dhi_timed_run;

/* Writes `timelines` and `sites`. A run with more than `most_events` has its shortest merged. */
void dhi_data_timelines(dhi_data *data, const dhi_timed_run *runs, size_t count,
                        size_t most_events);

#endif
