#include "view/selection.h"

#include "base/text.h"

const char *dhm_stat_name(size_t position) {
    static const char *const names[DHI_STATS] = {"mean", "median", "min"};
    return position < DHI_STATS ? names[position] : NULL;
}

static dhm_status read_stat(dhi_selection *selection, const char *name, dhm_error *error) {
    selection->has_stat = name != NULL;
    while (name && selection->stat < DHI_STATS && !dhi_same(name, dhm_stat_name(selection->stat)))
        selection->stat++;
    if (selection->stat == DHI_STATS)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "%s is no statistic; use mean, median or min",
                        name);
    return DHM_OK;
}

dhm_status dhi_selection_read(dhi_selection *selection, const dhm_selection *given,
                              dhm_error *error) {
    dhm_selection wanted;
    *selection = (dhi_selection){0};
    DHI_TRY(dhi_copy_options(&wanted, sizeof wanted, given, error));
    return read_stat(selection, wanted.stat, error);
}
