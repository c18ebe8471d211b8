#include "program.h"

typedef struct side {
    cli_program program;
    dhm_size *size;
} side;

typedef struct request {
    side now, base;
    const char *top, *limit, *path;
    bool force;
    cli_selection selection;
    dhm_size_view_options options;
    dhm_bytes_print_options print;
} request;

static bool read_options(request *wanted) {
    dhm_size_view_options *options = &wanted->options;
    const cli_program *base = &wanted->base.program;
    uint64_t top = 0;
    if (!cli_choice("--by", options->by, dhm_size_by_name, NULL) ||
        !cli_number("--top", wanted->top, UINT32_MAX, &top) ||
        !cli_choice("--format", wanted->print.format, dhm_size_format, NULL) ||
        !cli_percentage("--fail-above", wanted->limit, &options->fail_above) ||
        !(options->selection = cli_read_selection(&wanted->selection)) ||
        !cli_suits_output(wanted->print.format, wanted->path))
        return false;
    if (!base->paths.count && (wanted->limit || base->map_path || base->data.count)) {
        cli_refuse("--fail-above, --base-map and --base-data need --base");
        return false;
    }
    options->top = (size_t)top;
    if (wanted->top)
        cli_keep_all_rows();
    options->has_limit = wanted->limit != NULL;
    wanted->print.colour = !wanted->path && cli_wants_colour();
    return true;
}

static bool read_side(side *one, bool force) {
    const cli_program *program = &one->program;
    dhm_error error;
    if (!cli_open_program(&one->program, force))
        return false;
    cli_progress_begin("reading the program");
    dhm_status status = dhm_size_read(DHM_SIZE(.program = program->files->program,
                                               .map = program->map, .data = program->files->data,
                                               .data_count = program->files->data_count),
                                      &one->size, &error);
    cli_progress_end();
    if (status != DHM_OK)
        cli_fail(&error);
    for (size_t i = 0; dhm_size_warning(one->size, i); i++)
        cli_note("warning: %s", dhm_size_warning(one->size, i));
    return status == DHM_OK;
}

static int print(const request *wanted) {
    dhm_error error;
    dhm_size_view *view = NULL;
    if (dhm_size_view_new(wanted->now.size, &wanted->options, &view, &error) != DHM_OK)
        return cli_fail(&error);
    cli_spare_weights(wanted->now.size);
    cli_spare_weights(wanted->base.size);
    dhm_output *output = cli_open_output(wanted->path);
    int status =
        output
            ? cli_close_output(output, dhm_size_print(view, &wanted->print, output, &error), &error)
            : CLI_BAD;
    if (status == CLI_YES && dhm_size_view_exceeds(view)) {
        cli_note("the size grew by more than %g%%", wanted->options.fail_above);
        status = CLI_NO;
    }
    dhm_size_view_free(view);
    return status;
}

static int measure(request *wanted) {
    if (!read_options(wanted) || !read_side(&wanted->now, wanted->force) ||
        (wanted->base.program.paths.count && !read_side(&wanted->base, wanted->force)))
        return CLI_BAD;
    wanted->options.base = wanted->base.size;
    return print(wanted);
}

static void free_side(side *one) {
    dhm_size_free(one->size);
    cli_program_free(&one->program);
}

static int run(const cli_command *command, char **argv) {
    request wanted = {.options.size = sizeof wanted.options, .print.size = sizeof wanted.print};
    cli_program *now = &wanted.now.program;
    cli_program *base = &wanted.base.program;
    const cli_option options[] = {
        {"--map", "MAP", "the program's sidecar or record", .text = &now->map_path},
        {"--data", "FILE", "a file of its weights; repeatable", .list = &now->data},
        {"--by", "VIEW", "module (the default with a map), op, kind, dtype or backend",
         .text = &wanted.options.by},
        {"--format", "F", "table (the default), json, html or pprof", .text = &wanted.print.format},
        {"--output", "FILE", "write here, whole or not at all", .text = &wanted.path,
         .letter = 'o'},
        {"--top", "N", "keep N rows, and one for the rest; 0 keeps all", .text = &wanted.top},
        {"--base", "OLD", "show what changed since this program or folder", .list = &base->paths},
        {"--base-map", "MAP", "the map of OLD", .text = &base->map_path},
        {"--base-data", "FILE", "a file of the weights of OLD; repeatable", .list = &base->data},
        {"--fail-above", "PERCENT", "exit 1 where the total grew by more than this",
         .text = &wanted.limit},
        {"--force", NULL, "use a map even where it does not belong", .flag = &wanted.force},
        {.more = cli_grouping_options(&wanted.selection, NULL)},
    };
    int status = cli_parse(command, argv, options, &now->paths, 1, SIZE_MAX);
    if (status == CLI_GO_ON)
        status = measure(&wanted);
    free_side(&wanted.now);
    free_side(&wanted.base);
    return status;
}

const cli_command cli_size = {
    "size",
    "Rank a program's bytes by module, op or kind",
    "(FOLDER | PROGRAM [FILE...]) [--map MAP] [--data FILE] [--base OLD] [options]",
    "PROGRAM is an ExecuTorch program or an ONNX model. Every byte of it and of its weights has one\nrow. Constants that are stored twice, never read, or left as floats are pointed out.",
    "dhmap size model.pte --map model.etrecord --fold --top 20",
    run,
};
