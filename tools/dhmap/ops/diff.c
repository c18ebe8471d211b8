#include "ops.h"

#include <stdlib.h>

static int diff(const cli_words *paths, const char *legacy_flags, const char *format) {
    if (!cli_choice("--format", format, cli_table_or_json, NULL))
        return CLI_BAD;
    dhm_oplist *needed = ops_open(paths->items[0], legacy_flags);
    dhm_oplist *available = needed ? ops_open(paths->items[1], legacy_flags) : NULL;
    dhm_output *output = available ? cli_open_output(NULL) : NULL;
    dhm_error error;
    size_t missing = 0;
    int status = CLI_BAD;
    if (output)
        status = cli_close_output(
            output, dhm_oplist_diff(needed, available, format, output, &missing, &error), &error);
    dhm_oplist_free(needed);
    dhm_oplist_free(available);
    return status == CLI_YES && missing ? CLI_NO : status;
}

static int run(const cli_command *command, char **argv) {
    const char *format = NULL;
    const char *legacy_flags = NULL;
    const cli_option options[] = {
        {"--format", "F", "table (the default) or json", .text = &format},
        ops_legacy_option(&legacy_flags),
        {0},
    };
    cli_words paths = {0};
    int status = cli_parse(command, argv, options, &paths, 2, 2);
    if (status == CLI_GO_ON)
        status = diff(&paths, legacy_flags, format);
    free((void *)paths.items);
    return status;
}

const cli_command ops_diff = {
    "ops diff",
    "Print what program or list A needs and list B lacks",
    "A B [--format table|json]",
    "Exits with 1 where anything is missing. Run it before shipping a new model to an old runtime.",
    "dhmap ops diff new_model.pte runtime/selected_operators.yaml",
    run,
};
