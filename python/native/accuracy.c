/* Two sides' tensors, compared. */
#include "native.h"

#include <string.h>

enum { REFERENCE, TEST, SIDES };

typedef struct request {
    dhm_tensors_options files[SIDES];
    dhm_accuracy_options options;
} request;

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

static dhm_status compare(const void *given, held *into, dhm_error *error) {
    const request *wanted = given;
    dhm_status status = DHM_OK;
    for (size_t i = 0; i < SIDES && status == DHM_OK; i++)
        if (i == TEST || wanted->files[i].path)
            status = dhm_tensors_open(&wanted->files[i], &into->sides[i], error);
    if (status != DHM_OK)
        return status;
    return dhm_accuracy_new(into->sides[REFERENCE], into->sides[TEST], &wanted->options,
                            &into->accuracy, error);
}

PyObject *native_open_accuracy(arguments *all) {
    static const char *const names[SIDES][4] = {
        {"reference", "reference_map", "reference_program", "reference_buffer"},
        {"test", "map", "program", "buffer"}};
    request wanted = {.options.size = sizeof wanted.options};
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
    return run_opening(all, compare, &wanted);
}

typedef struct printing {
    const held *opened;
    dhm_report_options options;
} printing;

static dhm_status print(const void *given, dhm_output *output, dhm_error *error) {
    const printing *wanted = given;
    return dhm_accuracy_print(wanted->opened->accuracy, &wanted->options, output, error);
}

PyObject *native_accuracy(arguments *all) {
    printing wanted = {held_argument(all, "held"), {sizeof wanted.options}};
    wanted.options.format = text_argument(all, "format");
    wanted.options.source_root = path_argument(all, "source_root");
    return run_printing(all, print, &wanted);
}
