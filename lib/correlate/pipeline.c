/* Makes a profile: reads each trace, and then runs the passes of profile.h in their order. */
#include "correlate/profile.h"
#include "trace/parallel.h"
#include "trace/reader.h"
#include "trace/recorder/stream.h"

/* The map's warnings come first, whenever it was opened. */
static dhm_status adopt_map(dhm_profile *profile, const dhm_map *map, dhm_error *error) {
    dhi_trace *trace = &profile->trace;
    size_t earlier = trace->warnings.count;
    profile->map = trace->options.map = map;
    for (size_t i = 0; map && i < map->warnings.count; i++)
        DHI_TRY(dhi_trace_warn(trace, error, "%s", map->warnings.items[i]));
    for (const char **all = trace->warnings.items; earlier--;) {
        const char *first = all[0];
        memmove((void *)all, (void *)(all + 1), (trace->warnings.count - 1) * sizeof *all);
        all[trace->warnings.count - 1] = first;
    }
    return map && map->note ? dhi_trace_note(trace, error, "%s", map->note) : DHM_OK;
}

static dhm_status start(const dhm_profile_options *options, dhm_profile **profile,
                        dhm_error *error) {
    *profile = calloc(1, sizeof **profile);
    DHI_TRY(dhi_allocated(*profile, error));
    dhi_trace *trace = &(*profile)->trace;
    DHI_TRY(dhi_copy_options(&trace->options, sizeof trace->options, options, error));
    DHI_TRY(dhi_check_clock_options(&trace->options, error));
    return adopt_map(*profile, trace->options.map, error);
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

typedef struct reading {
    dhi_trace *trace;
    const char *const *paths;
    size_t count;
    dhm_status status;
    dhm_error *error;
} reading;

static void *read_traces(void *argument) {
    reading *own = argument;
    for (size_t i = 0; i < own->count && own->status == DHM_OK; i++) {
        dhi_input input;
        own->status = dhi_input_open(&input, own->paths[i], own->error);
        if (own->status == DHM_OK)
            own->status = dhi_trace_read(own->trace, &input, own->error);
        dhi_input_close(&input);
    }
    return NULL;
}

typedef struct opening {
    const dhm_open_options *options;
    dhm_map **map;
    dhm_error error;
} opening;

static void *open_map(void *argument) {
    opening *own = argument;
    own->error.status = dhm_map_open(own->options, own->map, &own->error);
    return NULL;
}

/* A language model's record takes longer to read than its dump, so they are read side by side. */
static dhm_status open_and_read(dhm_profile *profile, reading *traces, dhm_error *error) {
    const dhm_profile_options *options = &profile->trace.options;
    if (options->map || !options->opened)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "a map to open needs `opened`, and no `map`");
    opening map = {options->open, options->opened};
    *map.map = NULL;
    bool overlaps =
        traces->count == 1 && !options->format && dhi_is_large_and_mapless(traces->paths[0]);
    if (overlaps)
        dhi_do_both(true, read_traces, traces, open_map, &map);
    else
        open_map(&map);
    if (map.error.status != DHM_OK && error)
        *error = map.error;
    DHI_TRY(map.error.status);
    DHI_TRY(traces->status);
    DHI_TRY(adopt_map(profile, *map.map, error));
    if (!overlaps)
        read_traces(traces);
    return traces->status;
}

dhm_status dhm_profile_read(const char *const *paths, size_t path_count,
                            const dhm_profile_options *options, dhm_profile **profile,
                            dhm_error *error) {
    if (!paths || !path_count || !profile)
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "no trace, or no place for the profile, was given");
    dhm_profile *made;
    dhm_status status = start(options, &made, error);
    if (status != DHM_OK)
        return finish(made, status, profile, error);
    reading traces = {&made->trace, paths, path_count, DHM_OK, error};
    if (made->trace.options.open)
        return finish(made, open_and_read(made, &traces, error), profile, error);
    read_traces(&traces);
    return finish(made, traces.status, profile, error);
}

dhm_status dhi_profile_from_input(dhi_input *input, const dhm_profile_options *options,
                                  dhm_profile **profile, dhm_error *error) {
    dhm_profile *made;
    dhm_status status = start(options, &made, error);
    if (status == DHM_OK && made->trace.options.open)
        status = dhi_fail(error, DHM_ERROR_ARGUMENT, "only dhm_profile_read opens a map");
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
