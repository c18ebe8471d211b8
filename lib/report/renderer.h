/* A renderer writes a report in one format.
 *
 * report.c picks it by name, makes the view that it needs, and checks the output afterwards. A new
 * format is one file that defines a dhi_renderer, and one row there. */
#ifndef DHI_RENDERER_H
#define DHI_RENDERER_H

#include "base/emit.h"
#include "view/view.h"

#include <dhmap/report.h>

typedef struct dhi_renderer {
    const char *name;
    /* `view` is the one that the options ask for; its `profile` gives all the rest. The
     * options always have a selection. */
    dhm_status (*render)(const dhm_view *view, const dhm_report_options *options,
                         dhm_output *output, dhm_error *error);
    bool every_op;    /* its view is by op and whole, whatever the options ask for */
    bool shows_all;   /* it lists events, which a selection cannot regroup or drop */
    bool fits_screen; /* with no `top`, it stops at a screenful */
    bool binary;
    bool takes_any_measure; /* the others draw events in time */
} dhi_renderer;

/* A line for each method that ran, with its runs and, if asked, their times. */
void dhi_print_methods(const dhm_profile *profile, bool with_times, dhm_output *output);

/* As dhm_report_print, which measures time. */
dhm_status dhi_report_print(const dhm_profile *profile, const dhm_report_options *options,
                            const dhi_measure *measure, dhm_output *output, dhm_error *error);

#endif
