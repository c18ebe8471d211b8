#include "cli.h"

#include <stdlib.h>
#include <string.h>

static int print_instead(const dhm_open_options *inputs) {
    dhm_map *map = cli_open_map(inputs->source, inputs->program, inputs->force, false);
    dhm_output *output = map ? cli_open_output(NULL, NULL, 0) : NULL;
    dhm_error error;
    int status =
        output ? cli_close_output(output, dhm_sidecar_print(map, output, &error), &error) : CLI_BAD;
    dhm_map_free(map);
    return status;
}

static int pack(const dhm_open_options *inputs, const char *path) {
    if (path && strcmp(path, "-") == 0)
        return print_instead(inputs);
    dhm_error error;
    dhm_map *map;
    cli_progress_begin("packing");
    dhm_status status = dhm_pack(inputs, path, &map, &error);
    cli_progress_end();
    if (status != DHM_OK)
        return cli_fail(&error);
    for (size_t i = 0; dhm_map_warning(map, i); i++)
        cli_note("warning: %s", dhm_map_warning(map, i));
    cli_note("wrote %s%s", path ? path : inputs->program, path ? "" : ".dhmap");
    dhm_map_free(map);
    return CLI_YES;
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
    int status = cli_parse(command, argv, options, &operands, 1, 1);
    if (status == CLI_GO_ON && !inputs.source)
        status =
            cli_refuse("pack needs --from SOURCE: the record or map that names the source ops");
    if (status == CLI_GO_ON) {
        inputs.program = operands.items[0];
        status = pack(&inputs, path);
    }
    free((void *)operands.items);
    return status;
}

const cli_command cli_pack = {
    "pack",
    "Store a map beside its program",
    "PROGRAM --from SOURCE [-o FILE]",
    "The sidecar holds the program's fingerprint and no weights. The program is only read.",
    "dhmap pack model.pte --from model.etrecord",
    run,
};
