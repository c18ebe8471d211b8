#include "program.h"

#include <dhmap/report.h>

#include <stdlib.h>
#include <string.h>

typedef struct request {
    const char *by, *top, *path;
    cli_words prefix_words;
    dhm_source_prefix *prefixes; /* each `from` is a copy that holds its `to` as well */
    cli_selection selection;
    cli_panes panes;
    dhm_report_options options;
} request;

static int read_source_options(request *wanted) {
    dhm_report_options *options = &wanted->options;
    size_t count = wanted->prefix_words.count;
    if ((count || options->source_root) && !cli_is(options->format, "html"))
        return cli_refuse("--source-root and --source-prefix are for --format html");
    options->source_prefixes = wanted->prefixes = calloc(count + 1, sizeof *wanted->prefixes);
    if (!wanted->prefixes)
        return cli_refuse("out of memory");
    for (size_t i = 0; i < count; i++) {
        const char *word = wanted->prefix_words.items[i];
        size_t split = strcspn(word, "=");
        if (!split || !word[split])
            return cli_refuse("--source-prefix takes OLD=NEW, not '%s'", word);
        char *copy = strdup(word);
        if (!copy)
            return cli_refuse("out of memory");
        copy[split] = '\0';
        wanted->prefixes[options->source_prefix_count++] =
            (dhm_source_prefix){copy, copy + split + 1};
    }
    return CLI_GO_ON;
}

static int read_options(request *wanted) {
    size_t by = DHM_BY_OP;
    uint64_t top = 0;
    if (!cli_choice("--by", wanted->by, cli_view_name, &by) ||
        !cli_number("--top", wanted->top, UINT32_MAX, &top) ||
        !cli_choice("--format", wanted->options.format, dhm_report_format, NULL) ||
        !(wanted->options.selection = cli_read_selection(&wanted->selection)))
        return CLI_BAD;
    if (!cli_suits_output(wanted->options.format, wanted->path))
        return CLI_BAD;
    wanted->options.by =
        !wanted->by && wanted->options.selection->depth ? DHM_BY_MODULE : (dhm_by)by;
    wanted->options.top = (size_t)top;
    if (wanted->top)
        cli_keep_all_rows();
    wanted->options.colour = !wanted->path && cli_wants_colour();
    wanted->options.warn = cli_warn;
    return read_source_options(wanted);
}

static int report(request *wanted, cli_traces *traces, const cli_words *paths) {
    int status = read_options(wanted);
    if (status == CLI_GO_ON)
        status = cli_read_traces(traces, paths->items, paths->count);
    if (status != CLI_GO_ON)
        return status;
    cli_read_panes(&wanted->panes, traces, &wanted->options);
    dhm_output *output = cli_open_output(wanted->path);
    dhm_error error;
    return output ? cli_close_output(
                        output, dhm_report_print(traces->profile, &wanted->options, output, &error),
                        &error)
                  : CLI_BAD;
}

static int run(const cli_command *command, char **argv) {
    request wanted = {.options.size = sizeof wanted.options};
    cli_traces traces = {0};
    const cli_option options[] = {
        {"--by", "VIEW", "op (the default), event, type, module, line, backend or kernel",
         .text = &wanted.by},
        {"--format", "F", "table (the default), csv, json, html, perfetto or pprof",
         .text = &wanted.options.format},
        {"--output", "FILE", "write here, whole or not at all", .text = &wanted.path,
         .letter = 'o'},
        {"--top", "N", "keep N rows, and one for the rest; 0 keeps all", .text = &wanted.top},
        {"--source-root", "DIR", "html: embed the model's source files found in DIR",
         .text = &wanted.options.source_root},
        {"--source-prefix", "OLD=NEW", "html: embed files recorded under OLD from NEW; repeatable",
         .list = &wanted.prefix_words},
        {.more = cli_selection_options(&wanted.selection, cli_trace_options(&traces))},
    };
    cli_words paths = {0};
    int status = cli_parse(command, argv, options, &paths, 1, SIZE_MAX);
    if (status == CLI_GO_ON)
        status = report(&wanted, &traces, &paths);
    cli_panes_free(&wanted.panes);
    cli_traces_free(&traces);
    for (size_t i = 0; i < wanted.options.source_prefix_count; i++)
        free((void *)wanted.prefixes[i].from);
    free(wanted.prefixes);
    free((void *)wanted.prefix_words.items);
    free((void *)paths.items);
    return status;
}

const cli_command cli_report = {
    "report",
    "Rank a profile's time by source op, module or line",
    "(FOLDER | FILE...) [--map MAP] [--program P] [options]",
    "Files are told apart by content, in any order. Several traces merge into one report. With no\nmap, the events themselves are ranked.",
    "dhmap report run.etdump --program model.pte --by module --skip 1",
    run,
};
