/* The user's dhm_selection, checked and made ready for use. Views and diffs each read one first. */
#ifndef DHI_VIEW_SELECTION_H
#define DHI_VIEW_SELECTION_H

#include "base/error.h"

#include <dhmap/view.h>

typedef enum dhi_stat { DHI_STAT_MEAN, DHI_STAT_MEDIAN, DHI_STAT_MIN, DHI_STATS } dhi_stat;

typedef struct dhi_selection {
    dhi_stat stat;
    bool has_stat; /* the user chose it */
} dhi_selection;

/* `given` may be NULL. */
dhm_status dhi_selection_read(dhi_selection *selection, const dhm_selection *given,
                              dhm_error *error);

#endif
