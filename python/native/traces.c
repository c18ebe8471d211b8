/* Opens traces with their map: as a profile, as a check of that map, or as one side of a diff. */
#include "native.h"

#include <math.h>

typedef struct request {
    dhm_open_options inputs;
    const char **paths;
    size_t path_count;
    input content; /* of a lone trace that is in memory */
    dhm_profile_options profile;
    bool is_check;
    dhm_check_options check;
    double min_coverage;
    const dhm_profile *opened; /* for timings, in place of the files */
} request;

static void read_traces(arguments *all, request *wanted) {
    PyObject *traces;
    wanted->path_count = tuple_argument(all, "traces", &traces);
    wanted->paths = arguments_allocate(all, wanted->path_count, sizeof *wanted->paths);
    for (size_t i = 0; !all->failed && i < wanted->path_count; i++) {
        wanted->content = input_value(all, PyTuple_GetItem(traces, (Py_ssize_t)i), "a trace");
        wanted->paths[i] = wanted->content.path;
        if (wanted->content.bytes && wanted->path_count > 1) {
            raise_status(DHM_ERROR_ARGUMENT, "several traces must be paths, not bytes");
            all->failed = true;
        }
    }
}

static double read_rate(arguments *all, PyObject *rate) {
    if (all->failed || rate == Py_None)
        return 0;
    double hz = PyFloat_AsDouble(rate);
    if (hz > 0 && isfinite(hz))
        return hz;
    all->failed = true;
    bool is_no_number = PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_TypeError);
    if (PyErr_Occurred() && !is_no_number && !PyErr_ExceptionMatches(PyExc_OverflowError))
        return 0;
    PyErr_Clear();
    if (is_no_number)
        raise_wrong_type("clock_hz", "a number", rate);
    else
        raise_status(DHM_ERROR_ARGUMENT, "clock_hz must be positive and finite");
    return 0;
}

/* Each clock is a tuple of its backend, unit and rate. */
static void read_clocks(arguments *all, dhm_profile_options *options) {
    PyObject *given;
    options->clock_count = tuple_argument(all, "clocks", &given);
    dhm_clock_option *clocks = arguments_allocate(all, options->clock_count, sizeof *clocks);
    options->clocks = clocks;
    for (size_t i = 0; !all->failed && i < options->clock_count; i++) {
        PyObject *backend = NULL;
        PyObject *unit = NULL;
        PyObject *rate = NULL;
        all->failed =
            !PyArg_ParseTuple(PyTuple_GetItem(given, (Py_ssize_t)i), "OOO", &backend, &unit, &rate);
        clocks[i].backend = text_value(all, backend, "a clock's backend");
        clocks[i].unit = text_value(all, unit, "tick_unit");
        clocks[i].hz = read_rate(all, rate);
    }
}

static void read_request(arguments *all, request *wanted) {
    read_traces(all, wanted);
    wanted->inputs = open_arguments(all, "map");
    dhm_profile_options *profile = &wanted->profile;
    profile->size = sizeof *profile;
    profile->method = text_argument(all, "method");
    profile->skip = count_argument(all, "skip");
    profile->force = wanted->inputs.force;
    profile->has_instruction = argument(all, "instruction") != NULL;
    profile->instruction = count_argument(all, "instruction");
    profile->format = text_argument(all, "trace_format");
    read_clocks(all, profile);
    profile->runs = texts_argument(all, "runs", &profile->run_count);
    profile->hidden = paths_argument(all, "hide", &profile->hidden_count);
    profile->dims = texts_argument(all, "dims", &profile->dim_count);
    profile->keeps_cut_runs = flag_argument(all, "keeps_cut_runs");
    profile->id_argument = text_argument(all, "id_arg");
    profile->id_column = text_argument(all, "id_column");
    profile->duration_column = text_argument(all, "duration_column");
    profile->start_column = text_argument(all, "start_column");
    profile->end_column = text_argument(all, "end_column");
    profile->separator = character_argument(all, "separator");
    profile->decimal_mark = character_argument(all, "decimal_mark");
}

static dhm_status open_inputs(const request *wanted, held *into, dhm_error *error) {
    dhm_open_options inputs = wanted->inputs;
    dhm_status status = find_files(wanted->paths, wanted->content.bytes ? 0 : wanted->path_count,
                                   &inputs, into, error);
    if (status == DHM_OK && wanted->is_check)
        return dhm_map_open_checked(&inputs, &wanted->check, &into->map, &into->findings, error);
    if (status != DHM_OK || (!into->files->map && !into->files->program))
        return status;
    return dhm_map_open(&inputs, &into->map, error);
}

static dhm_status open_profile(const void *given, held *into, dhm_error *error) {
    const request *wanted = given;
    dhm_status status = open_inputs(wanted, into, error);
    if (status != DHM_OK || (wanted->is_check && !wanted->path_count))
        return status;
    dhm_profile_options options = wanted->profile;
    options.map = into->map;
    const input *content = &wanted->content;
    status = content->bytes ? dhm_profile_parse(content->bytes, content->size, "the trace",
                                                &options, &into->profile, error)
                            : dhm_profile_read(into->files->traces, into->files->trace_count,
                                               &options, &into->profile, error);
    if (status != DHM_OK || !wanted->is_check)
        return status;
    return dhm_profile_check(into->profile, wanted->min_coverage, into->findings, error);
}

PyObject *native_open_profile(arguments *all) {
    request wanted = {.check.size = sizeof wanted.check};
    read_request(all, &wanted);
    wanted.is_check = flag_argument(all, "check");
    wanted.check.ignore = texts_argument(all, "ignore", &wanted.check.ignore_count);
    (void)real_argument(all, "min_coverage", &wanted.min_coverage);
    return run_opening(all, open_profile, &wanted);
}

/* A lone file may be a JSON report, which only dhm_timings_read takes. */
static dhm_status open_timings(const void *given, held *into, dhm_error *error) {
    const request *wanted = given;
    if (wanted->opened)
        return dhm_timings_new(wanted->opened, &into->timings, error);
    dhm_status status = open_inputs(wanted, into, error);
    if (status != DHM_OK)
        return status;
    dhm_profile_options options = wanted->profile;
    options.map = into->map;
    const input *content = &wanted->content;
    if (content->bytes)
        return dhm_timings_parse(content->bytes, content->size, "the trace", &options,
                                 &into->timings, error);
    if (into->files->trace_count == 1)
        return dhm_timings_read(into->files->traces[0], &options, &into->timings, error);
    status = dhm_profile_read(into->files->traces, into->files->trace_count, &options,
                              &into->profile, error);
    return status == DHM_OK ? dhm_timings_new(into->profile, &into->timings, error) : status;
}

PyObject *native_open_timings(arguments *all) {
    request wanted = {0};
    read_request(all, &wanted);
    wanted.opened = held_argument(all, "held")->profile;
    return run_opening(all, open_timings, &wanted);
}
