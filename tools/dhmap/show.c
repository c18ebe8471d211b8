#include "cli.h"

#include <dhmap/inspect.h>

#include <stdlib.h>

static int show(const char *source, const char *program, const char *format) {
    if (!source && !program)
        return cli_refuse("show needs a map or --program");
    if (!cli_choice("--format", format, cli_table_or_json, NULL))
        return CLI_BAD;
    dhm_map *map = cli_open_map(source, program, false, false);
    dhm_output *output = map ? cli_open_output(NULL) : NULL;
    dhm_error error;
    int status = output
                     ? cli_close_output(output, dhm_map_show(map, format, output, &error), &error)
                     : CLI_BAD;
    dhm_map_free(map);
    return status;
}

static int run(const cli_command *command, char **argv) {
    const char *program = NULL;
    const char *format = NULL;
    const cli_option options[] = {
        {"--program", "P", "join the map with its program; alone, it finds P.dhmap",
         .text = &program},
        {"--format", "F", "table (the default) or json", .text = &format},
        {0},
    };
    cli_words operands = {0};
    int status = cli_parse(command, argv, options, &operands, 0, 1);
    if (status == CLI_GO_ON)
        status = show(operands.count ? operands.items[0] : NULL, program, format);
    free((void *)operands.items);
    return status;
}

const cli_command cli_show = {
    "show",
    "Print a map's delegation, instructions and entries",
    "MAP [--program P] [--format table|json]",
    NULL,
    "dhmap show model.pte.dhmap",
    run,
};
