/* Compares two sides that were opened as timings. */
#include "native.h"

typedef struct request {
    const dhm_timings *old_side, *new_side;
    dhm_diff_options options;
    dhm_diff_print_options print;
} request;

static dhm_status print_diff(const void *given, dhm_output *output, dhm_error *error) {
    const request *wanted = given;
    dhm_diff *diff = NULL;
    dhm_status status =
        dhm_diff_new(wanted->old_side, wanted->new_side, &wanted->options, &diff, error);
    if (status == DHM_OK)
        status = dhm_diff_print(diff, &wanted->print, output, error);
    dhm_diff_free(diff);
    return status;
}

PyObject *native_diff(arguments *all) {
    request wanted = {.options.size = sizeof wanted.options, .print.size = sizeof wanted.print};
    wanted.old_side = held_argument(all, "old")->timings;
    wanted.new_side = held_argument(all, "new")->timings;
    wanted.options.by = view_argument(all);
    wanted.options.has_limit = real_argument(all, "fail_above", &wanted.options.fail_above);
    wanted.options.selection = selection_arguments(all);
    wanted.print.format = text_argument(all, "format");
    wanted.print.top = count_argument(all, "top");
    return run_printing(all, print_diff, &wanted);
}
