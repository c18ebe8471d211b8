/* Hands Python the library's JSON report, and the raw samples and metadata that JSON leaves out. */
#include "native.h"

#include <dhmap/files.h>
#include <dhmap/report.h>

#include <math.h>
#include <string.h>

typedef struct request {
    dhm_open_options inputs;
    const char **paths;
    size_t path_count;
    input content; /* of a lone trace that is in memory */
    dhm_profile_options profile;
    dhm_selection selection;
    dhm_report_options report;
    bool wants_samples, wants_metadata;
} request;

typedef struct results {
    dhm_files *files;
    dhm_map *map;
    dhm_profile *profile;
    dhm_output *json;
    dhm_view *view; /* only where samples or metadata are wanted */
} results;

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

static void read_runs(arguments *all, dhm_profile_options *options) {
    PyObject *given;
    options->run_count = tuple_argument(all, "runs", &given);
    const char **runs = arguments_allocate(all, options->run_count, sizeof *runs);
    options->runs = runs;
    for (size_t i = 0; !all->failed && i < options->run_count; i++)
        runs[i] = text_value(all, PyTuple_GetItem(given, (Py_ssize_t)i), "runs");
}

static dhm_by read_view(arguments *all) {
    const char *name = text_argument(all, "by");
    if (!name)
        return DHM_BY_OP;
    for (dhm_by by = DHM_BY_OP; dhm_by_name(by); by++)
        if (strcmp(name, dhm_by_name(by)) == 0)
            return by;
    raise_status(DHM_ERROR_ARGUMENT, "by takes op, event, type, module, line or backend, not %R",
                 argument(all, "by"));
    all->failed = true;
    return DHM_BY_OP;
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
    read_runs(all, profile);
    profile->id_argument = text_argument(all, "id_arg");
    profile->id_column = text_argument(all, "id_column");
    profile->duration_column = text_argument(all, "duration_column");
    profile->start_column = text_argument(all, "start_column");
    profile->end_column = text_argument(all, "end_column");
    profile->separator = character_argument(all, "separator");
    profile->decimal_mark = character_argument(all, "decimal_mark");
    wanted->report = *DHM_REPORT(.format = "json", .selection = &wanted->selection);
    wanted->selection = *DHM_SELECTION(.stat = text_argument(all, "stat"));
    wanted->report.by = read_view(all);
    wanted->report.top = count_argument(all, "top");
    wanted->wants_samples = flag_argument(all, "samples");
    wanted->wants_metadata = flag_argument(all, "metadata");
}

/* Sorts the paths into their roles, and opens the map. Content in memory keeps the role it has. */
static dhm_status open_inputs(const request *wanted, results *made, dhm_error *error) {
    dhm_open_options inputs = wanted->inputs;
    dhm_status status =
        dhm_files_find(DHM_FILES(.paths = wanted->paths,
                                 .path_count = wanted->content.bytes ? 0 : wanted->path_count,
                                 .map = inputs.source_bytes ? "-" : inputs.source,
                                 .program = inputs.program_bytes ? "-" : inputs.program),
                       &made->files, error);
    if (status != DHM_OK || (!made->files->map && !made->files->program))
        return status;
    inputs.source = inputs.source_bytes ? inputs.source : made->files->map;
    inputs.program = inputs.program_bytes ? inputs.program : made->files->program;
    return dhm_map_open(&inputs, &made->map, error);
}

static dhm_status read_profile(const request *wanted, results *made, dhm_error *error) {
    dhm_status status = open_inputs(wanted, made, error);
    if (status != DHM_OK)
        return status;
    dhm_profile_options options = wanted->profile;
    options.map = made->map;
    if (wanted->content.bytes)
        return dhm_profile_parse(wanted->content.bytes, wanted->content.size, "the trace", &options,
                                 &made->profile, error);
    return dhm_profile_read(made->files->traces, made->files->trace_count, &options, &made->profile,
                            error);
}

/* Runs without the interpreter's lock. */
static dhm_status compute(const request *wanted, results *made, dhm_error *error) {
    dhm_status status = read_profile(wanted, made, error);
    if (status == DHM_OK)
        status = dhm_output_to_memory(&made->json, error);
    if (status == DHM_OK)
        status = dhm_report_print(made->profile, &wanted->report, made->json, error);
    if (status == DHM_OK)
        status = dhm_output_finish(made->json, error);
    if (status == DHM_OK && (wanted->wants_samples || wanted->wants_metadata))
        status = dhm_view_new(made->profile,
                              DHM_VIEW(.by = wanted->report.by, .top = wanted->report.top,
                                       .selection = &wanted->selection),
                              &made->view, error);
    return status;
}

/* Takes over `item`, which may be NULL after a failure. */
static bool append(PyObject *list, PyObject *item) {
    bool appended = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return appended;
}

/* A new list under `key` in `fields`, which owns it. */
static PyObject *add_list(PyObject *fields, const char *key) {
    PyObject *list = PyList_New(0);
    bool added = list && PyDict_SetItemString(fields, key, list) == 0;
    Py_XDECREF(list);
    return added ? list : NULL;
}

static bool add_samples(PyObject *fields, const dhm_row *row) {
    PyObject *samples = add_list(fields, "samples");
    PyObject *runs = samples ? add_list(fields, "sample_runs") : NULL;
    for (size_t i = 0; runs && i < row->sample_count; i++)
        if (!append(samples, PyLong_FromUnsignedLongLong(row->samples[i])) ||
            !append(runs, PyLong_FromUnsignedLong(row->sample_runs[i])))
            return false;
    return runs != NULL;
}

/* `lists` has one list for each row. */
static bool deal_metadata(const results *made, PyObject *lists) {
    dhm_event event = {.size = sizeof event};
    size_t row;
    for (size_t i = 0; dhm_profile_event(made->profile, i, &event); i++)
        if (dhm_view_event_row(made->view, i, &row) &&
            !append(PyList_GetItem(lists, (Py_ssize_t)row),
                    PyBytes_FromStringAndSize(event.metadata, (Py_ssize_t)event.metadata_size)))
            return false;
    return true;
}

/* For each row, a dict of the fields that were asked for. */
static PyObject *raw_fields(const request *wanted, const results *made) {
    PyObject *rows = PyList_New(0);
    PyObject *metadata = rows ? PyList_New(0) : NULL;
    bool built = metadata != NULL;
    for (size_t i = 0; built && made->view && i < dhm_view_row_count(made->view); i++) {
        PyObject *fields = PyDict_New();
        built =
            append(rows, fields) &&
            (!wanted->wants_samples || add_samples(fields, dhm_view_row(made->view, i))) &&
            (!wanted->wants_metadata || append(metadata, Py_XNewRef(add_list(fields, "metadata"))));
    }
    if (!built || (wanted->wants_metadata && !deal_metadata(made, metadata)))
        Py_CLEAR(rows);
    Py_XDECREF(metadata);
    return rows;
}

static PyObject *hand_over(const request *wanted, const results *made) {
    size_t size;
    const char *json = dhm_output_bytes(made->json, &size);
    PyObject *text = PyUnicode_DecodeUTF8(json, (Py_ssize_t)size, "replace");
    PyObject *raw = text ? raw_fields(wanted, made) : NULL;
    PyObject *pair = raw ? PyTuple_Pack(2, text, raw) : NULL;
    Py_XDECREF(raw);
    Py_XDECREF(text);
    return pair;
}

static PyObject *report(const request *wanted) {
    results made = {0};
    dhm_error error;
    PyThreadState *thread = PyEval_SaveThread();
    dhm_status status = compute(wanted, &made, &error);
    PyEval_RestoreThread(thread);
    PyObject *result = status == DHM_OK ? hand_over(wanted, &made) : raise_error(&error);
    dhm_view_free(made.view);
    dhm_output_free(made.json);
    dhm_profile_free(made.profile);
    dhm_map_free(made.map);
    dhm_files_free(made.files);
    return result;
}

PyObject *native_report(PyObject *module, PyObject *positional, PyObject *keywords) {
    (void)module;
    (void)positional;
    arguments all = arguments_open(keywords);
    request wanted = {0};
    read_request(&all, &wanted);
    PyObject *result = all.failed ? NULL : report(&wanted);
    arguments_close(&all);
    return result;
}
