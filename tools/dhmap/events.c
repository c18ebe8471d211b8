#include "cli.h"

#include <dhmap/report.h>

#include <stdlib.h>

static const char *format_name(size_t position) {
    static const char *const names[] = {"table", "csv", "jsonl"};
    return position < CLI_COUNT(names) ? names[position] : NULL;
}

static int list(cli_traces *traces, const cli_words *paths, const char *format, const char *path) {
    if (!cli_choice("--format", format, format_name, NULL))
        return CLI_BAD;
    int status = cli_read_traces(traces, paths->items, paths->count);
    if (status != CLI_GO_ON)
        return status;
    dhm_output *output = cli_open_output(path);
    dhm_error error;
    return output ? cli_close_output(
                        output, dhm_events_print(traces->profile, format, output, &error), &error)
                  : CLI_BAD;
}

static int run(const cli_command *command, char **argv) {
    const char *format = NULL;
    const char *path = NULL;
    cli_traces traces = {.options.keeps_cut_runs = true};
    const cli_option options[] = {
        {"--format", "F", "table (the default), csv or jsonl", .text = &format},
        {"--output", "FILE", "write here, whole or not at all", .text = &path, .letter = 'o'},
        {.more = cli_trace_options(&traces)},
    };
    cli_words paths = {0};
    int status = cli_parse(command, argv, options, &paths, 1, SIZE_MAX);
    if (status == CLI_GO_ON)
        status = list(&traces, &paths, format, path);
    cli_traces_free(&traces);
    free((void *)paths.items);
    return status;
}

const cli_command cli_events = {
    "events",
    "List every event in order, with its attribution",
    "(FOLDER | FILE...) [--map MAP] [--program P] [options]",
    NULL,
    "dhmap events run.etdump --program model.pte --format csv",
    run,
};
