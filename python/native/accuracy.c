/* Hands Python a comparison as JSON and as a table, and writes it to a file in any format. */
#include "native.h"

#include <dhmap/accuracy.h>

#include <string.h>

enum { REFERENCE, TEST, SIDES };
enum { JSON, TABLE, TEXTS };

typedef struct request {
    dhm_tensors_options files[SIDES];
    dhm_accuracy_options options;
    dhm_report_options print;
    const char *output;
} request;

typedef struct results {
    dhm_tensors *sides[SIDES];
    dhm_accuracy *accuracy;
    dhm_output *texts[TEXTS], *file;
} results;

static dhm_precision read_precision(arguments *all) {
    const char *name = text_argument(all, "precision");
    for (dhm_precision each = DHM_PRECISION_FLOAT; name && dhm_precision_name(each); each++)
        if (strcmp(name, dhm_precision_name(each)) == 0)
            return each;
    if (name) {
        raise_status(DHM_ERROR_ARGUMENT, "precision takes float, fp16, bf16 or int8, not %R",
                     argument(all, "precision"));
        all->failed = true;
    }
    return DHM_PRECISION_FROM_FILES;
}

static request read_request(arguments *all) {
    static const char *const names[SIDES][4] = {
        {"reference", "reference_map", "reference_program", "reference_buffer"},
        {"test", "map", "program", "buffer"}};
    request wanted = {.options.size = sizeof wanted.options, .print.size = sizeof wanted.print};
    wanted.options.force = flag_argument(all, "force");
    wanted.options.precision = read_precision(all);
    for (size_t i = 0; i < SIDES; i++) {
        dhm_tensors_options *files = &wanted.files[i];
        *files = (dhm_tensors_options){.size = sizeof *files, .force = wanted.options.force};
        files->path = path_argument(all, names[i][0]);
        files->map = path_argument(all, names[i][1]);
        files->program = path_argument(all, names[i][2]);
        files->buffer = path_argument(all, names[i][3]);
        files->method = text_argument(all, "method");
    }
    wanted.output = path_argument(all, "output");
    wanted.print.format = text_argument(all, "format");
    wanted.print.source_root = path_argument(all, "source_root");
    return wanted;
}

static dhm_status print(const results *made, const dhm_report_options *options, dhm_output *output,
                        dhm_error *error) {
    dhm_status status = dhm_accuracy_print(made->accuracy, options, output, error);
    return status == DHM_OK ? dhm_output_finish(output, error) : status;
}

/* It runs without Python's lock. */
static dhm_status compare(const request *wanted, results *made, dhm_error *error) {
    dhm_status status = DHM_OK;
    for (size_t i = 0; i < SIDES && status == DHM_OK; i++)
        if (i == TEST || wanted->files[i].path)
            status = dhm_tensors_open(&wanted->files[i], &made->sides[i], error);
    if (status == DHM_OK)
        status = dhm_accuracy_new(made->sides[REFERENCE], made->sides[TEST], &wanted->options,
                                  &made->accuracy, error);
    for (size_t i = 0; i < TEXTS && status == DHM_OK; i++) {
        status = dhm_output_to_memory(&made->texts[i], error);
        if (status == DHM_OK)
            status = print(made, DHM_REPORT(.format = i == JSON ? "json" : "table"), made->texts[i],
                           error);
    }
    if (status != DHM_OK || !wanted->output)
        return status;
    status = dhm_output_to_file(wanted->output, &made->file, error);
    return status == DHM_OK ? print(made, &wanted->print, made->file, error) : status;
}

static PyObject *answer(const request *wanted) {
    results made = {0};
    dhm_error error;
    PyThreadState *thread = PyEval_SaveThread();
    dhm_status status = compare(wanted, &made, &error);
    PyEval_RestoreThread(thread);
    PyObject *result = status != DHM_OK
                           ? raise_error(&error)
                           : Py_BuildValue("ss", dhm_output_bytes(made.texts[JSON], NULL),
                                           dhm_output_bytes(made.texts[TABLE], NULL));
    dhm_output_free(made.file);
    for (size_t i = 0; i < TEXTS; i++)
        dhm_output_free(made.texts[i]);
    dhm_accuracy_free(made.accuracy);
    for (size_t i = 0; i < SIDES; i++)
        dhm_tensors_free(made.sides[i]);
    return result;
}

PyObject *native_accuracy(PyObject *module, PyObject *positional, PyObject *keywords) {
    (void)module;
    (void)positional;
    arguments all = arguments_open(keywords);
    request wanted = read_request(&all);
    PyObject *result = all.failed ? NULL : answer(&wanted);
    arguments_close(&all);
    return result;
}
