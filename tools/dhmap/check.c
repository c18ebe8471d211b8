#include "cli.h"

#include <dhmap/audit.h>

#include <stdlib.h>
#include <string.h>

typedef struct request {
    cli_words operands, trace_paths, ignored;
    const char *format, *min_coverage;
    bool strict;
    cli_traces traces;
} request;

static int read_percentage(const char *text, double *percent) {
    char *end;
    *percent = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "%") != 0) || !(*percent >= 0 && *percent <= 100))
        return cli_refuse("--min-coverage takes a percentage from 0 to 100, not '%s'", text);
    /* Taken as a percentage, a fraction would let nearly any map pass. */
    if (!*end && *percent > 0 && *percent < 1)
        return cli_refuse("--min-coverage takes a percentage: write %g, or %s%% if that is meant",
                          100 * *percent, text);
    return CLI_GO_ON;
}

static int read_options(request *given, double *min_coverage) {
    if (given->operands.count && given->traces.map_path)
        return cli_refuse("check takes one map, but was given MAP and --map");
    if (given->operands.count)
        given->traces.map_path = given->operands.items[0];
    if (!cli_find_traces(&given->traces, given->trace_paths.items, given->trace_paths.count))
        return CLI_BAD;
    if (!given->traces.files->map && !given->traces.files->program)
        return cli_refuse("check needs a map or --program");
    if (given->min_coverage && !given->trace_paths.count)
        return cli_refuse("--min-coverage needs --trace");
    if (!cli_choice("--format", given->format, cli_table_or_json, NULL))
        return CLI_BAD;
    return given->min_coverage ? read_percentage(given->min_coverage, min_coverage) : CLI_GO_ON;
}

static int check_traces(request *given, double min_coverage, dhm_findings *findings) {
    cli_traces *traces = &given->traces;
    if (dhm_map_note(traces->map))
        cli_note("note: %s", dhm_map_note(traces->map));
    if (!given->trace_paths.count) {
        for (size_t i = 0; dhm_map_warning(traces->map, i); i++)
            cli_note("warning: %s", dhm_map_warning(traces->map, i));
        return CLI_GO_ON;
    }
    int status = cli_read_traces(traces, given->trace_paths.items, given->trace_paths.count);
    dhm_error error;
    if (status == CLI_GO_ON && dhm_profile_check(traces->profile, min_coverage, findings, &error))
        return cli_fail(&error);
    return status;
}

static int print_findings(const request *given, const dhm_findings *findings) {
    dhm_output *output = cli_open_output(NULL);
    if (!output)
        return CLI_BAD;
    dhm_error error;
    dhm_status printed =
        dhm_findings_print(findings, given->traces.profile, given->format, output, &error);
    if (cli_close_output(output, printed, &error) != CLI_YES)
        return CLI_BAD;
    bool failed = dhm_findings_count(findings, DHM_SEVERITY_ERROR) ||
                  (given->strict && dhm_findings_count(findings, DHM_SEVERITY_WARNING));
    return failed ? CLI_NO : CLI_YES;
}

static int check(request *given) {
    double min_coverage = 0;
    int status = read_options(given, &min_coverage);
    if (status != CLI_GO_ON)
        return status;
    cli_traces *traces = &given->traces;
    dhm_error error;
    dhm_findings *findings;
    cli_progress_begin("checking the map");
    dhm_status opened = dhm_map_open_checked(
        DHM_OPEN(.source = traces->files->map, .program = traces->files->program,
                 .force = traces->options.force),
        DHM_CHECK(.ignore = given->ignored.items, .ignore_count = given->ignored.count),
        &traces->map, &findings, &error);
    cli_progress_end();
    if (opened != DHM_OK)
        return cli_fail(&error);
    status = check_traces(given, min_coverage, findings);
    if (status == CLI_GO_ON)
        status = print_findings(given, findings);
    dhm_findings_free(findings);
    return status;
}

static int run(const cli_command *command, char **argv) {
    request given = {0};
    const cli_option options[] = {
        {"--trace", "T", "compare the map with this trace; may be repeated",
         .list = &given.trace_paths},
        {"--min-coverage", "PERCENT", "fail where less of the traces' time is attributed",
         .text = &given.min_coverage},
        {"--strict", NULL, "fail on warnings too", .flag = &given.strict},
        {"--ignore", "CODE", "leave out findings of this code; may be repeated",
         .list = &given.ignored},
        {"--format", "F", "table (the default) or json", .text = &given.format},
        {.more = cli_trace_options(&given.traces)},
    };
    int status = cli_parse(command, argv, options, &given.operands, 0, 1);
    if (status == CLI_GO_ON)
        status = check(&given);
    cli_traces_free(&given.traces);
    free((void *)given.operands.items);
    free((void *)given.trace_paths.items);
    free((void *)given.ignored.items);
    return status;
}

const cli_command cli_check = {
    "check",
    "Lint a map, and measure how much of a trace it covers",
    "MAP [--program P] [--trace T]... [--min-coverage PERCENT]",
    "Exits with 1 where a finding is an error. Without --program, it looks for a sidecar's program\n"
    "beside it.",
    "dhmap check model.pte.dhmap --trace run.etdump --min-coverage 80",
    run,
};
