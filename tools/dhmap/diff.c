#include "cli.h"

#include <dhmap/diff.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct side {
    const char *path, *map_path, *program;
    dhm_files *files;
    dhm_timings *timings;
} side;

/* What a stream held, where both sides name it and so it cannot be read twice. */
typedef struct held {
    char *bytes;
    size_t size;
} held;

typedef struct request {
    side sides[2];
    const char *by, *top, *limit, *path;
    bool strict;
    held trace, source, program;
    dhm_map *map; /* of the side that was read last */
    cli_selection selection;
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
    options->has_limit = text != NULL;
    return cli_percentage("--fail-above", text, &options->fail_above);
}

static bool read_options(request *wanted) {
    size_t by = 0;
    uint64_t top = 0;
    if (!cli_choice("--by", wanted->by, view_name, &by) ||
        !cli_number("--top", wanted->top, UINT32_MAX, &top) ||
        !cli_choice("--format", wanted->print.format, dhm_diff_format, NULL) ||
        !read_limit(wanted->limit, &wanted->options) ||
        !(wanted->options.selection = cli_read_selection(&wanted->selection)))
        return false;
    if (wanted->strict && !wanted->limit) {
        cli_refuse("--strict needs --fail-above");
        return false;
    }
    wanted->options.by =
        !wanted->by && wanted->options.selection->depth ? DHM_BY_MODULE : view_at(by);
    if (wanted->top)
        cli_keep_all_rows();
    wanted->print.top = (size_t)top;
    wanted->print.colour = !wanted->path && cli_wants_colour();
    return true;
}

static bool find_side(side *one, const cli_traces *traces) {
    one->files =
        cli_find_files(DHM_FILES(.paths = &one->path, .path_count = 1,
                                 .map = one->map_path ? one->map_path : traces->map_path,
                                 .program = one->program ? one->program : traces->program));
    if (!one->files)
        return false;
    one->path = one->files->traces[0];
    one->map_path = one->files->map;
    one->program = one->files->program;
    return true;
}

/* One stream may go by two names, as "-" and /dev/stdin. Plain files go by their names, since a
 * sidecar is found beside its program's. */
static bool same_path(const char *a, const char *b) {
    return !a || !b || strcmp(a, b) == 0 ? !a == !b : cli_same_stream(a, b);
}

static bool hold_if_shared(const char *path, const char *other, held *content) {
    struct stat about;
    bool is_standard = cli_is(path, "-");
    if (!path || !same_path(path, other) ||
        (!is_standard && (stat(path, &about) != 0 || S_ISREG(about.st_mode))))
        return true;
    FILE *from = is_standard ? stdin : fopen(path, "rb");
    FILE *to = from ? open_memstream(&content->bytes, &content->size) : NULL;
    char block[1 << 14];
    bool is_whole = to != NULL;
    for (size_t size; is_whole && (size = fread(block, 1, sizeof block, from));)
        is_whole = fwrite(block, 1, size, to) == size;
    is_whole = to && fclose(to) == 0 && is_whole && !ferror(from);
    if (!is_whole)
        cli_refuse("%s: cannot read it: %s", path, strerror(errno));
    if (from && !is_standard)
        (void)fclose(from);
    return is_whole;
}

static bool open_map(request *wanted, const side *one, bool force) {
    const side *first = &wanted->sides[0];
    if (one != first && same_path(one->map_path, first->map_path) &&
        same_path(one->program, first->program))
        return true;
    dhm_map_free(wanted->map);
    wanted->map = NULL;
    if (!one->map_path && !one->program)
        return true;
    wanted->map =
        cli_open_found_map(DHM_OPEN(.source = one->map_path, .source_bytes = wanted->source.bytes,
                                    .source_size = wanted->source.size, .program = one->program,
                                    .program_bytes = wanted->program.bytes,
                                    .program_size = wanted->program.size, .force = force),
                           true);
    return wanted->map != NULL;
}

static bool read_side(request *wanted, side *one, dhm_profile_options options) {
    if (!open_map(wanted, one, options.force))
        return false;
    options.map = wanted->map;
    options.progress = cli_progress_advance;
    const held *trace = &wanted->trace;
    dhm_error error;
    cli_progress_begin("reading the trace");
    dhm_status status = trace->bytes ? dhm_timings_parse(trace->bytes, trace->size, one->path,
                                                         &options, &one->timings, &error)
                                     : dhm_timings_read(one->path, &options, &one->timings, &error);
    cli_progress_end();
    if (status != DHM_OK)
        cli_fail(&error);
    return status == DHM_OK;
}

static bool read_sides(request *wanted, const cli_traces *traces) {
    side *sides = wanted->sides;
    if (!find_side(&sides[0], traces) || !find_side(&sides[1], traces))
        return false;
    bool is_one_map = same_path(sides[0].map_path, sides[1].map_path) &&
                      same_path(sides[0].program, sides[1].program);
    return hold_if_shared(sides[0].path, sides[1].path, &wanted->trace) &&
           (is_one_map || (hold_if_shared(sides[0].map_path, sides[1].map_path, &wanted->source) &&
                           hold_if_shared(sides[0].program, sides[1].program, &wanted->program))) &&
           read_side(wanted, &sides[0], traces->options) &&
           read_side(wanted, &sides[1], traces->options);
}

static int print(const request *wanted, const dhm_diff *diff) {
    for (size_t i = 0; dhm_diff_warning(diff, i); i++)
        cli_note("warning: %s", dhm_diff_warning(diff, i));
    dhm_output *output = cli_open_output(wanted->path);
    dhm_error error;
    if (!output || cli_close_output(output, dhm_diff_print(diff, &wanted->print, output, &error),
                                    &error) != CLI_YES)
        return CLI_BAD;
    return dhm_diff_gate(diff) >= (wanted->strict ? DHM_GATE_INCONCLUSIVE : DHM_GATE_FAILED)
               ? CLI_NO
               : CLI_YES;
}

static int compare(request *wanted, cli_traces *traces, const cli_words *paths) {
    side *sides = wanted->sides;
    sides[0].path = paths->items[0];
    sides[1].path = paths->items[1];
    if (!read_options(wanted) || !cli_read_trace_options(traces) || !read_sides(wanted, traces))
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
        {"--fail-above", "PERCENT", "exit 1 where a run grew by more than this",
         .text = &wanted.limit},
        {"--strict", NULL, "exit 1 also where the runs cannot tell", .flag = &wanted.strict},
        {"--by", "VIEW", "op (the default), type, module or kernel", .text = &wanted.by},
        {"--format", "F", "table (the default), json, markdown or html",
         .text = &wanted.print.format},
        {"--output", "FILE", "write here, whole or not at all", .text = &wanted.path,
         .letter = 'o'},
        {"--top", "N", "keep the N largest changes, and one row for the rest", .text = &wanted.top},
        {.more = cli_selection_options(&wanted.selection, cli_trace_options(&traces))},
    };
    cli_words paths = {0};
    int status = cli_parse(command, argv, options, &paths, 2, 2);
    if (status == CLI_GO_ON)
        status = compare(&wanted, &traces, &paths);
    for (size_t i = 0; i < CLI_COUNT(wanted.sides); i++) {
        dhm_timings_free(sides[i].timings);
        dhm_files_free(sides[i].files);
    }
    dhm_map_free(wanted.map);
    free(wanted.trace.bytes);
    free(wanted.source.bytes);
    free(wanted.program.bytes);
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
