#include "cli.h"

#include <dhmap/diff.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct side {
    const char *path, *map_path, *program;
    dhm_files *files;
    dhm_timings *timings;
} side;

typedef struct request {
    side sides[2];
    const char *by, *top, *limit, *path;
    dhm_diff_options options;
    dhm_diff_print_options print;
} request;

/* The view at this position among those that a diff can group by. Past the last it is a number
 * that is no view. */
static dhm_by view_at(size_t position) {
    dhm_by by = DHM_BY_OP;
    while (dhm_by_name(by) && (!dhm_diff_groups_by(by) || position--))
        by++;
    return by;
}

static const char *view_name(size_t position) {
    return dhm_by_name(view_at(position));
}

static bool read_limit(const char *text, dhm_diff_options *options) {
    if (!text)
        return true;
    char *end;
    options->has_limit = true;
    options->fail_above = strtod(text, &end);
    if (end != text && (!*end || strcmp(end, "%") == 0) && isfinite(options->fail_above) &&
        options->fail_above >= 0)
        return true;
    cli_refuse("--fail-above takes a percentage such as 5, not '%s'", text);
    return false;
}

static bool read_options(request *wanted) {
    size_t by = 0;
    uint64_t top = 0;
    if (!cli_choice("--by", wanted->by, view_name, &by) ||
        !cli_number("--top", wanted->top, UINT32_MAX, &top) ||
        !cli_choice("--format", wanted->print.format, dhm_diff_format, NULL) ||
        !read_limit(wanted->limit, &wanted->options))
        return false;
    wanted->options.by = view_at(by);
    wanted->print.top = (size_t)top;
    wanted->print.colour = !wanted->path && cli_wants_colour();
    return true;
}

static bool read_side(side *one, const cli_traces *traces) {
    one->files =
        cli_find_files(DHM_FILES(.paths = &one->path, .path_count = 1,
                                 .map = one->map_path ? one->map_path : traces->map_path,
                                 .program = one->program ? one->program : traces->program));
    if (!one->files)
        return false;
    one->path = one->files->traces[0];
    one->map_path = one->files->map;
    one->program = one->files->program;
    dhm_profile_options options = traces->options;
    dhm_map *map = NULL;
    if ((one->map_path || one->program) &&
        !(map = cli_open_map(one->map_path, one->program, options.force, true)))
        return false;
    options.map = map;
    options.progress = cli_progress_advance;
    dhm_error error;
    cli_progress_begin("reading the trace");
    dhm_status status = dhm_timings_read(one->path, &options, &one->timings, &error);
    cli_progress_end();
    dhm_map_free(map);
    if (status != DHM_OK)
        cli_fail(&error);
    return status == DHM_OK;
}

/* No input may be overwritten, not even a sidecar that was found beside its program. */
static dhm_output *open_output(const request *wanted) {
    const side *sides = wanted->sides;
    char sidecars[2][CLI_PATH_SIZE];
    const char *inputs[] = {sides[0].path,    sides[0].map_path,
                            sides[0].program, cli_sidecar_of(sides[0].program, sidecars[0]),
                            sides[1].path,    sides[1].map_path,
                            sides[1].program, cli_sidecar_of(sides[1].program, sidecars[1])};
    return cli_open_output(wanted->path, inputs, CLI_COUNT(inputs));
}

static int print(const request *wanted, const dhm_diff *diff) {
    for (size_t i = 0; dhm_diff_warning(diff, i); i++)
        cli_note("warning: %s", dhm_diff_warning(diff, i));
    dhm_output *output = open_output(wanted);
    dhm_error error;
    if (!output || cli_close_output(output, dhm_diff_print(diff, &wanted->print, output, &error),
                                    &error) != CLI_YES)
        return CLI_BAD;
    return dhm_diff_regressed(diff) ? CLI_NO : CLI_YES;
}

static int compare(request *wanted, cli_traces *traces, const cli_words *paths) {
    side *sides = wanted->sides;
    sides[0].path = paths->items[0];
    sides[1].path = paths->items[1];
    if (strcmp(sides[0].path, "-") == 0 && strcmp(sides[1].path, "-") == 0)
        return cli_refuse("only one side can come from standard input");
    if (!read_options(wanted) || !cli_read_trace_options(traces) || !read_side(&sides[0], traces) ||
        !read_side(&sides[1], traces))
        return CLI_BAD;
    dhm_error error;
    dhm_diff *diff;
    if (dhm_diff_new(sides[0].timings, sides[1].timings, &wanted->options, &diff, &error))
        return cli_fail(&error);
    int status = print(wanted, diff);
    dhm_diff_free(diff);
    return status;
}

static int run(const cli_command *command, char **argv) {
    request wanted = {.options.size = sizeof wanted.options, .print.size = sizeof wanted.print};
    side *sides = wanted.sides;
    cli_traces traces = {0};
    const cli_option options[] = {
        {"--old-map", "MAP", "the map of OLD", .text = &sides[0].map_path},
        {"--new-map", "MAP", "the map of NEW", .text = &sides[1].map_path},
        {"--old-program", "P", "the program of OLD", .text = &sides[0].program},
        {"--new-program", "P", "the program of NEW", .text = &sides[1].program},
        {"--fail-above", "PERCENT", "exit 1 where a run grew by more, and beyond the noise",
         .text = &wanted.limit},
        {"--by", "VIEW", "op (the default) or module", .text = &wanted.by},
        {"--format", "F", "table (the default), json or markdown", .text = &wanted.print.format},
        {"--output", "FILE", "write here, whole or not at all", .text = &wanted.path,
         .letter = 'o'},
        {"--top", "N", "keep the N largest changes, and one row for the rest", .text = &wanted.top},
        {.more = cli_trace_options(&traces)},
    };
    cli_words paths = {0};
    int status = cli_parse(command, argv, options, &paths, 2, 2);
    if (status == CLI_GO_ON)
        status = compare(&wanted, &traces, &paths);
    for (size_t i = 0; i < CLI_COUNT(wanted.sides); i++) {
        dhm_timings_free(sides[i].timings);
        dhm_files_free(sides[i].files);
    }
    cli_traces_free(&traces);
    free((void *)paths.items);
    return status;
}

const cli_command cli_diff = {
    "diff",
    "Compare two profiles by source op",
    "OLD NEW [--old-map MAP] [--new-map MAP] [--fail-above PERCENT] [options]",
    "OLD and NEW are folders, traces, or JSON reports by op. --map and the options after it serve\nboth.",
    "dhmap diff main.json run.etdump --new-program model.pte --fail-above 5",
    run,
};
