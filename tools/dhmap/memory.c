#include "program.h"

#include <dhmap/memory.h>

typedef struct request {
    cli_program program;
    const char *top, *path;
    bool force;
    cli_selection selection;
    dhm_memory_options options;
    dhm_bytes_print_options print;
} request;

static bool read_options(request *wanted) {
    const char *format = wanted->print.format;
    uint64_t top = 0;
    if (!cli_number("--top", wanted->top, UINT32_MAX, &top) ||
        !cli_choice("--format", format, dhm_memory_format, NULL) ||
        !(wanted->options.selection = cli_read_selection(&wanted->selection)))
        return false;
    if (wanted->print.source_root && !cli_is(format, "html")) {
        cli_refuse("--source-root is for --format html");
        return false;
    }
    wanted->options.top = (size_t)top;
    wanted->print.colour = !wanted->path && cli_wants_colour();
    return true;
}

static int measure(request *wanted) {
    const cli_program *program = &wanted->program;
    if (!read_options(wanted) || !cli_open_program(&wanted->program, wanted->force))
        return CLI_BAD;
    wanted->options.program = program->files->program;
    wanted->options.map = program->map;
    dhm_error error;
    dhm_memory *memory = NULL;
    if (dhm_memory_read(&wanted->options, &memory, &error) != DHM_OK)
        return cli_fail(&error);
    dhm_output *output = cli_open_output(wanted->path);
    int status =
        output ? cli_close_output(output, dhm_memory_print(memory, &wanted->print, output, &error),
                                  &error)
               : CLI_BAD;
    dhm_memory_free(memory);
    return status;
}

static int run(const cli_command *command, char **argv) {
    request wanted = {.options.size = sizeof wanted.options, .print.size = sizeof wanted.print};
    const cli_option options[] = {
        {"--map", "MAP", "the program's sidecar or record", .text = &wanted.program.map_path},
        {"--method", "M", "only this method", .text = &wanted.options.method},
        {"--format", "F", "table (the default), json or html", .text = &wanted.print.format},
        {"--output", "FILE", "write here, whole or not at all", .text = &wanted.path,
         .letter = 'o'},
        {"--top", "N", "keep N rows of each method, and one for the rest", .text = &wanted.top},
        {"--source-root", "DIR", "html: embed the model's source files found in DIR",
         .text = &wanted.print.source_root},
        {"--force", NULL, "use the map even where it does not belong", .flag = &wanted.force},
        {.more = cli_grouping_options(&wanted.selection, NULL)},
    };
    int status = cli_parse(command, argv, options, &wanted.program.paths, 1, SIZE_MAX);
    if (status == CLI_GO_ON)
        status = measure(&wanted);
    cli_program_free(&wanted.program);
    return status;
}

const cli_command cli_memory = {
    "memory",
    "Show a program's planned memory, and the tensors at its peak",
    "(FOLDER | PROGRAM [FILE...]) [--map MAP] [--method M] [options]",
    "The figures are the exporter's plan, read from an ExecuTorch program. A delegate's own\nworkspace is in no file, and is not counted.",
    "dhmap memory model.pte --map model.etrecord --method forward",
    run,
};
