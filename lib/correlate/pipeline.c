/* Makes a profile: reads each trace, and then runs the passes of profile.h in their order. */
#include "correlate/profile.h"
#include "trace/reader.h"
#include "trace/recorder/stream.h"

static dhm_status start(const dhm_profile_options *options, dhm_profile **profile,
                        dhm_error *error) {
    *profile = calloc(1, sizeof **profile);
    DHI_TRY(dhi_allocated(*profile, error));
    dhi_trace *trace = &(*profile)->trace;
    DHI_TRY(dhi_copy_options(&trace->options, sizeof trace->options, options, error));
    DHI_TRY(dhi_check_clock_options(&trace->options, error));
    const dhm_map *map = (*profile)->map = trace->options.map;
    for (size_t i = 0; map && i < map->warnings.count; i++)
        DHI_TRY(dhi_trace_warn(trace, error, "%s", map->warnings.items[i]));
    return map && map->note ? dhi_trace_note(trace, error, "%s", map->note) : DHM_OK;
}

static dhm_status correlate(dhm_profile *profile, dhm_error *error) {
    profile->map = profile->map ? profile->map : profile->trace.own_map;
    DHI_TRY(dhi_recorder_join_threads(&profile->trace, error));
    DHI_TRY(dhi_trace_group_runs(&profile->trace, error));
    DHI_TRY(dhi_choose_methods(profile, error));
    DHI_TRY(dhi_attribute_sites(profile, error));
    DHI_TRY(dhi_verify_claims(profile, error));
    if (profile->trace.review_clocks)
        DHI_TRY(profile->trace.review_clocks(&profile->trace, error));
    DHI_TRY(dhi_nest_events(&profile->trace, error));
    DHI_TRY(dhi_convert_clocks(&profile->trace, error));
    DHI_TRY(dhi_account_time(profile, error));
    DHI_TRY(dhi_describe_sites(profile, error));
    DHI_TRY(dhi_measure_work(profile, error));
    DHI_TRY(dhi_advise_on_files(profile, error));
    return dhi_review_runs(profile, error);
}

static dhm_status finish(dhm_profile *made, dhm_status status, dhm_profile **profile,
                         dhm_error *error) {
    if (status == DHM_OK)
        status = correlate(made, error);
    if (status == DHM_OK)
        *profile = made;
    else
        dhm_profile_free(made);
    return status;
}

dhm_status dhm_profile_read(const char *const *paths, size_t path_count,
                            const dhm_profile_options *options, dhm_profile **profile,
                            dhm_error *error) {
    if (!paths || !path_count || !profile)
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "no trace, or no place for the profile, was given");
    dhm_profile *made;
    dhm_status status = start(options, &made, error);
    for (size_t i = 0; i < path_count && status == DHM_OK; i++) {
        dhi_input input;
        status = dhi_input_open(&input, paths[i], error);
        if (status == DHM_OK)
            status = dhi_trace_read(&made->trace, &input, error);
        dhi_input_close(&input);
    }
    return finish(made, status, profile, error);
}

dhm_status dhi_profile_from_input(dhi_input *input, const dhm_profile_options *options,
                                  dhm_profile **profile, dhm_error *error) {
    dhm_profile *made;
    dhm_status status = start(options, &made, error);
    if (status == DHM_OK)
        status = dhi_trace_read(&made->trace, input, error);
    return finish(made, status, profile, error);
}

dhm_status dhm_profile_parse(const void *bytes, size_t size, const char *name,
                             const dhm_profile_options *options, dhm_profile **profile,
                             dhm_error *error) {
    if ((!bytes && size) || !profile)
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "the bytes or the place for the profile is NULL");
    dhi_input input = dhi_input_borrow(bytes, size, name ? name : "the trace");
    dhm_status status = dhi_profile_from_input(&input, options, profile, error);
    dhi_input_close(&input);
    return status;
}
