#include "cli.h"

#include <dhmap/explain.h>

#include <stdlib.h>

typedef struct request {
    const char *format, *path;
    cli_selection selection;
    cli_traces traces;
} request;

static int explain(request *wanted, const cli_words *paths) {
    const dhm_selection *selection = cli_read_selection(&wanted->selection);
    if (!selection || !cli_choice("--format", wanted->format, cli_table_or_json, NULL))
        return CLI_BAD;
    int status = cli_read_traces(&wanted->traces, paths->items, paths->count);
    if (status != CLI_GO_ON)
        return status;
    dhm_error error;
    dhm_explanation *explanation;
    if (dhm_explanation_new(wanted->traces.profile, selection, &explanation, &error))
        return cli_fail(&error);
    dhm_output *output = cli_open_output(wanted->path);
    status = output
                 ? cli_close_output(
                       output, dhm_explanation_print(explanation, wanted->format, output, &error),
                       &error)
                 : CLI_BAD;
    dhm_explanation_free(explanation);
    return status;
}

static int run(const cli_command *command, char **argv) {
    request wanted = {0};
    const cli_option options[] = {
        {"--format", "F", "table (the default) or json", .text = &wanted.format},
        {"--output", "FILE", "write here, whole or not at all", .text = &wanted.path,
         .letter = 'o'},
        {.more = cli_selection_options(&wanted.selection, cli_trace_options(&wanted.traces))},
    };
    cli_words paths = {0};
    int status = cli_parse(command, argv, options, &paths, 1, SIZE_MAX);
    if (status == CLI_GO_ON)
        status = explain(&wanted, &paths);
    cli_traces_free(&wanted.traces);
    free((void *)paths.items);
    return status;
}

const cli_command cli_explain = {
    "explain",
    "Say what stands out in a profile, and what to try",
    "(FOLDER | FILE...) [--map MAP] [--program P] [options]",
    "Finds ops that no delegate took, many small delegate calls, conversions, slow kernels, float ops\nin a quantized model, and runs that should not be averaged. It exits 0 whatever it finds.",
    "dhmap explain run.etdump model.pte model.etrecord --runs 1:",
    run,
};
