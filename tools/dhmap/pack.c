#include "cli.h"

#include <stdlib.h>
#include <string.h>

static int pack(const dhm_open_options *inputs, const char *path) {
    if (!path && strcmp(inputs->program, "-") == 0)
        return cli_refuse("a program on standard input needs a path for its sidecar");
    char buffer[CLI_PATH_SIZE];
    const char *beside = cli_sidecar_of(inputs->program, buffer);
    path = path ? path : beside;
    /* A program's own sidecar may be packed anew, as after the program was signed. */
    cli_stop_sparing(beside);
    cli_spare(inputs->program);
    dhm_map *map = cli_open_found_map(inputs, false);
    dhm_output *output = map ? cli_open_output(path) : NULL;
    dhm_error error;
    int status =
        output ? cli_close_output(output, dhm_sidecar_print(map, output, &error), &error) : CLI_BAD;
    if (status == CLI_YES && strcmp(path, "-") != 0)
        cli_note("wrote %s", path);
    dhm_map_free(map);
    return status;
}

/* A lone operand is the program whatever it holds, since any file may be one. */
static int find_and_pack(dhm_open_options *inputs, const cli_words *operands, const char *path) {
    dhm_files_options given = *DHM_FILES(.map = inputs->source, .program = operands->items[0],
                                         .ignores_traces = true, .prefers_record = true);
    if (operands->count > 1) {
        given.program = NULL;
        given.paths = operands->items;
        given.path_count = operands->count;
    }
    dhm_files *files = cli_find_files(&given);
    if (!files)
        return CLI_BAD;
    inputs->source = files->map;
    inputs->program = files->program;
    int status = CLI_BAD;
    if (files->trace_count)
        cli_refuse("pack does not expect %s; see 'dhmap pack --help'",
                   files->traces[files->trace_count - 1]);
    else if (!files->program)
        cli_refuse("none of the files is a program; see 'dhmap pack --help'");
    else if (!files->map)
        cli_refuse("pack needs --from SOURCE: the record or map that names the source ops");
    else
        status = pack(inputs, path);
    dhm_files_free(files);
    return status;
}

static int run(const cli_command *command, char **argv) {
    dhm_open_options inputs = {.size = sizeof inputs};
    const char *path = NULL;
    const cli_option options[] = {
        {"--from", "SOURCE", "a record, a model graph, or a map in JSON or YAML",
         .text = &inputs.source},
        {"--output", "FILE", "write here instead of PROGRAM.dhmap", .text = &path, .letter = 'o'},
        {"--force", NULL, "pack even where the source describes another program",
         .flag = &inputs.force},
        {0},
    };
    cli_words operands = {0};
    int status = cli_parse(command, argv, options, &operands, 1, 2);
    if (status == CLI_GO_ON)
        status = find_and_pack(&inputs, &operands, path);
    free((void *)operands.items);
    return status;
}

const cli_command cli_pack = {
    "pack",
    "Store a map beside its program",
    "(PROGRAM --from SOURCE | FOLDER) [-o FILE]",
    "The sidecar holds the program's fingerprint and no weights. The program is only read.",
    "dhmap pack model.pte --from model.etrecord",
    run,
};
