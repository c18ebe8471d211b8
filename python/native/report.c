/* Prints a profile in every form, and hands over the samples and metadata that JSON leaves out. */
#include "native.h"

#include <dhmap/explain.h>
#include <dhmap/report.h>

#include <string.h>

typedef struct request {
    const held *opened;
    dhm_report_options options;
    bool wants_samples, wants_metadata;
} request;

static request read_request(arguments *all) {
    request wanted = {held_argument(all, "held"), {.size = sizeof wanted.options}};
    wanted.options.format = text_argument(all, "format");
    wanted.options.by = view_argument(all);
    wanted.options.top = count_argument(all, "top");
    wanted.options.selection = selection_arguments(all);
    wanted.options.source_root = path_argument(all, "source_root");
    return wanted;
}

static PyObject *print_with(arguments *all, printing_job *job) {
    request wanted = read_request(all);
    return run_printing(all, job, &wanted);
}

static dhm_status print_report(const void *given, dhm_output *output, dhm_error *error) {
    const request *wanted = given;
    const dhm_files *files = wanted->opened->files;
    dhm_report_options options = wanted->options;
    dhm_size *size = NULL;
    dhm_memory *memory = NULL;
    /* A program that has gone or changed since it was read costs the page only these two panes. */
    if (options.format && strcmp(options.format, "html") == 0 && files && files->program &&
        strcmp(files->program, "-") != 0) {
        const dhm_map *map = wanted->opened->map;
        (void)dhm_size_read(DHM_SIZE(.program = files->program, .map = map, .data = files->data,
                                     .data_count = files->data_count),
                            &size, NULL);
        (void)dhm_memory_read(DHM_MEMORY(.program = files->program, .map = map), &memory, NULL);
    }
    options.program_size = size;
    options.memory = memory;
    dhm_status status = dhm_report_print(wanted->opened->profile, &options, output, error);
    dhm_memory_free(memory);
    dhm_size_free(size);
    return status;
}

PyObject *native_report(arguments *all) {
    return print_with(all, print_report);
}

static dhm_status print_events(const void *given, dhm_output *output, dhm_error *error) {
    const request *wanted = given;
    return dhm_events_print(wanted->opened->profile, wanted->options.format, output, error);
}

PyObject *native_events(arguments *all) {
    return print_with(all, print_events);
}

static dhm_status print_findings(const void *given, dhm_output *output, dhm_error *error) {
    const request *wanted = given;
    return dhm_findings_print(wanted->opened->findings, wanted->opened->profile,
                              wanted->options.format, output, error);
}

PyObject *native_findings(arguments *all) {
    return print_with(all, print_findings);
}

static dhm_status print_explanation(const void *given, dhm_output *output, dhm_error *error) {
    const request *wanted = given;
    dhm_explanation *explanation = NULL;
    dhm_status status = dhm_explanation_new(wanted->opened->profile, wanted->options.selection,
                                            &explanation, error);
    if (status == DHM_OK)
        status = dhm_explanation_print(explanation, wanted->options.format, output, error);
    dhm_explanation_free(explanation);
    return status;
}

PyObject *native_explain(arguments *all) {
    return print_with(all, print_explanation);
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
        if (!append_new(samples, PyLong_FromUnsignedLongLong(row->samples[i])) ||
            !append_new(runs, PyLong_FromUnsignedLong(row->sample_runs[i])))
            return false;
    return runs != NULL;
}

/* `lists` has one list for each row. */
static bool deal_metadata(const dhm_profile *profile, const dhm_view *view, PyObject *lists) {
    dhm_event event = {.size = sizeof event};
    size_t row;
    for (size_t i = 0; dhm_profile_event(profile, i, &event); i++)
        if (dhm_view_event_row(view, i, &row) &&
            !append_new(PyList_GetItem(lists, (Py_ssize_t)row),
                        PyBytes_FromStringAndSize(event.metadata, (Py_ssize_t)event.metadata_size)))
            return false;
    return true;
}

/* For each row, a dict of the fields that were asked for. */
static PyObject *raw_fields(const request *wanted, const dhm_view *view) {
    PyObject *rows = PyList_New(0);
    PyObject *metadata = rows ? PyList_New(0) : NULL;
    bool built = metadata != NULL;
    for (size_t i = 0; built && i < dhm_view_row_count(view); i++) {
        PyObject *fields = PyDict_New();
        built = append_new(rows, fields) &&
                (!wanted->wants_samples || add_samples(fields, dhm_view_row(view, i))) &&
                (!wanted->wants_metadata ||
                 append_new(metadata, Py_XNewRef(add_list(fields, "metadata"))));
    }
    if (!built ||
        (wanted->wants_metadata && !deal_metadata(wanted->opened->profile, view, metadata)))
        Py_CLEAR(rows);
    Py_XDECREF(metadata);
    return rows;
}

PyObject *native_raw_fields(arguments *all) {
    request wanted = read_request(all);
    wanted.wants_samples = flag_argument(all, "samples");
    wanted.wants_metadata = flag_argument(all, "metadata");
    if (all->failed)
        return NULL;
    const dhm_report_options *options = &wanted.options;
    dhm_view *view = NULL;
    dhm_error error;
    PyThreadState *thread = PyEval_SaveThread();
    dhm_status status = dhm_view_new(
        wanted.opened->profile,
        DHM_VIEW(.by = options->by, .top = options->top, .selection = options->selection), &view,
        &error);
    PyEval_RestoreThread(thread);
    PyObject *result = status == DHM_OK ? raw_fields(&wanted, view) : raise_error(&error);
    dhm_view_free(view);
    return result;
}
