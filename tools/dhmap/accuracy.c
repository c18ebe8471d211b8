#include "cli.h"

#include <dhmap/accuracy.h>

#include <stdlib.h>

enum { REFERENCE, TEST, SIDES, FILES_OF_A_SIDE = 4 };

typedef struct request {
    dhm_tensors_options files[SIDES];
    dhm_tensors *sides[SIDES];
    const char *method, *precision, *width, *path;
    dhm_accuracy_options options;
    dhm_report_options print;
} request;

static const char *precision_name(size_t position) {
    return dhm_precision_name((dhm_precision)(position + 1));
}

static int read_options(request *wanted, const cli_words *paths) {
    const dhm_tensors_options *reference = &wanted->files[REFERENCE];
    size_t precision = 0;
    uint64_t width = 0;
    if (!cli_choice("--precision", wanted->precision, precision_name, &precision) ||
        !cli_number("--width", wanted->width, UINT16_MAX, &width) ||
        !cli_choice("--format", wanted->print.format, dhm_accuracy_format, NULL))
        return CLI_BAD;
    if (wanted->print.source_root && !cli_is(wanted->print.format, "html"))
        return cli_refuse("--source-root is for --format html");
    if (cli_is(wanted->print.format, "safetensors") && (!wanted->path || cli_is(wanted->path, "-")))
        return cli_refuse("safetensors is a binary format; give -o FILE");
    if (paths->count == 1 && (reference->map || reference->program || reference->buffer))
        return cli_refuse("the --reference options need a REFERENCE before the TEST");
    cli_set_width((size_t)width);
    wanted->files[REFERENCE].path = paths->count > 1 ? paths->items[0] : NULL;
    wanted->files[TEST].path = paths->items[paths->count - 1];
    wanted->options.precision = (dhm_precision)(wanted->precision ? precision + 1 : 0);
    wanted->print.colour = !wanted->path && cli_wants_colour();
    wanted->print.warn = cli_warn;
    return CLI_GO_ON;
}

static dhm_status read_sides(request *wanted, dhm_error *error) {
    dhm_status status = DHM_OK;
    for (size_t i = 0; i < SIDES && status == DHM_OK; i++) {
        dhm_tensors_options *files = &wanted->files[i];
        files->size = sizeof *files;
        files->method = wanted->method;
        files->force = wanted->options.force;
        if (files->path)
            status = dhm_tensors_open(files, &wanted->sides[i], error);
    }
    return status;
}

static int print(const request *wanted, const dhm_accuracy *accuracy) {
    for (size_t i = 0; i < (size_t)SIDES * FILES_OF_A_SIDE; i++)
        cli_spare(dhm_tensors_file(wanted->sides[i / FILES_OF_A_SIDE], i % FILES_OF_A_SIDE));
    for (size_t i = 0; dhm_accuracy_warning(accuracy, i); i++)
        cli_note("warning: %s", dhm_accuracy_warning(accuracy, i));
    dhm_output *output = cli_open_output(wanted->path);
    dhm_error error;
    if (!output ||
        cli_close_output(output, dhm_accuracy_print(accuracy, &wanted->print, output, &error),
                         &error) != CLI_YES)
        return CLI_BAD;
    dhm_accuracy_verdict verdict = dhm_accuracy_get_verdict(accuracy);
    return verdict == DHM_ACCURACY_AGREES || verdict == DHM_ACCURACY_LISTED ? CLI_YES : CLI_NO;
}

static int compare(request *wanted) {
    dhm_error error;
    dhm_accuracy *accuracy = NULL;
    cli_progress_begin("comparing the tensors");
    dhm_status status = read_sides(wanted, &error);
    if (status == DHM_OK)
        status = dhm_accuracy_new(wanted->sides[REFERENCE], wanted->sides[TEST], &wanted->options,
                                  &accuracy, &error);
    cli_progress_end();
    int exit_status = status == DHM_OK ? print(wanted, accuracy) : cli_fail(&error);
    dhm_accuracy_free(accuracy);
    return exit_status;
}

static int run(const cli_command *command, char **argv) {
    request wanted = {.options.size = sizeof wanted.options, .print.size = sizeof wanted.print};
    dhm_tensors_options *reference = &wanted.files[REFERENCE];
    dhm_tensors_options *test = &wanted.files[TEST];
    const cli_option options[] = {
        {"--map", "MAP", "the record of TEST", .text = &test->map},
        {"--program", "P", "the program of TEST", .text = &test->program},
        {"--buffer", "FILE", "the debug buffer of TEST", .text = &test->buffer},
        {"--reference-map", "MAP", "the record of REFERENCE", .text = &reference->map},
        {"--reference-program", "P", "the program of REFERENCE", .text = &reference->program},
        {"--reference-buffer", "FILE", "the debug buffer of REFERENCE", .text = &reference->buffer},
        {"--precision", "P", "float, fp16, bf16 or int8, where the files do not show it",
         .text = &wanted.precision},
        {"--method", "NAME", "compare only this method", .text = &wanted.method},
        {"--force", NULL, "go on where the inputs differ, or files do not belong together",
         .flag = &wanted.options.force},
        {"--format", "F", "table (the default), csv, json, html or safetensors",
         .text = &wanted.print.format},
        {"--output", "FILE", "write here, whole or not at all", .text = &wanted.path,
         .letter = 'o'},
        {"--source-root", "DIR", "html: embed the model's source files found in DIR",
         .text = &wanted.print.source_root},
        {"--width", "N", "fit the table to N columns, not to the terminal or to 100",
         .text = &wanted.width},
        {0},
    };
    cli_words paths = {0};
    int status = cli_parse(command, argv, options, &paths, 1, 2);
    if (status == CLI_GO_ON)
        status = read_options(&wanted, &paths);
    if (status == CLI_GO_ON)
        status = compare(&wanted);
    for (size_t i = 0; i < SIDES; i++)
        dhm_tensors_free(wanted.sides[i]);
    free((void *)paths.items);
    return status;
}

const cli_command cli_accuracy = {
    "accuracy",
    "Find the op at which a run's tensors part from a reference",
    "[REFERENCE] TEST [--map MAP] [--program P] [--buffer FILE] [options]",
    "A side is a run's folder, an ETDump with logged tensors, or a safetensors file. With one side,\neach tensor's range is listed. Exits 1 where the sides diverge, or too little was observed.",
    "dhmap accuracy eager.safetensors quantized/",
    run,
};
