#include "ops.h"

#include <stdlib.h>

static int why(const char *op, const char *source, const char *program, const char *format) {
    if (!source && !program)
        return cli_refuse("ops why needs --map or --program");
    if (!cli_choice("--format", format, cli_table_or_json, NULL))
        return CLI_BAD;
    dhm_map *map = cli_open_map(source, program, false, false);
    dhm_output *output = map ? cli_open_output(NULL) : NULL;
    dhm_error error;
    size_t found = 0;
    int status = CLI_BAD;
    if (output)
        status = cli_close_output(
            output, dhm_map_why_operator(map, op, format, output, &found, &error), &error);
    dhm_map_free(map);
    if (status != CLI_YES || found)
        return status;
    cli_note("nothing outside a delegate needs %s", op);
    return CLI_NO;
}

static int run(const cli_command *command, char **argv) {
    const char *source = NULL;
    const char *program = NULL;
    const char *format = NULL;
    const cli_option options[] = {
        {"--map", "MAP", "a sidecar or a record", .text = &source},
        {"--program", "P", "join the map with its program; alone, it finds P.dhmap",
         .text = &program},
        {"--format", "F", "table (the default) or json", .text = &format},
        {0},
    };
    cli_words operands = {0};
    int status = cli_parse(command, argv, options, &operands, 1, 1);
    if (status == CLI_GO_ON)
        status = why(operands.items[0], source, program, format);
    free((void *)operands.items);
    return status;
}

const cli_command ops_why = {
    "ops why",
    "Print the modules and source lines that pull a kernel in",
    "OPERATOR --map MAP [--format table|json]",
    "A name without an overload stands for all of them. Exits with 1 where nothing needs the kernel.",
    "dhmap ops why aten::native_layer_norm.out --map model.pte.dhmap",
    run,
};
