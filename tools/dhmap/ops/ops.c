#include "ops.h"

#include <string.h>

cli_option ops_legacy_option(const char **flags) {
    return (cli_option){"--legacy-flags", "WHICH",
                        "of a bare list of names: both (the default), root, training or none",
                        .text = flags};
}

enum { BOTH, ROOT, TRAINING, NONE };

static const char *legacy_choice(size_t position) {
    static const char *const names[] = {"both", "root", "training", "none"};
    return position < CLI_COUNT(names) ? names[position] : NULL;
}

dhm_oplist *ops_open(const char *path, const char *legacy_flags) {
    size_t choice = BOTH;
    if (!cli_choice("--legacy-flags", legacy_flags, legacy_choice, &choice))
        return NULL;
    dhm_files *files = cli_find_files(DHM_FILES(.program = path));
    if (!files)
        return NULL;
    dhm_error error;
    dhm_oplist *list;
    cli_progress_begin("reading the operators");
    dhm_status status =
        dhm_oplist_open(files->program,
                        DHM_OPLIST(.legacy_not_root = choice == TRAINING || choice == NONE,
                                   .legacy_not_for_training = choice == ROOT || choice == NONE),
                        &list, &error);
    cli_progress_end();
    dhm_files_free(files);
    if (status != DHM_OK) {
        cli_fail(&error);
        return NULL;
    }
    for (size_t i = 0; dhm_oplist_warning(list, i); i++)
        cli_note("warning: %s", dhm_oplist_warning(list, i));
    return list;
}

static const cli_command *const subcommands[] = {&ops_list, &ops_merge, &ops_has, &ops_diff,
                                                 &ops_why};

static int print_help(const cli_command *command) {
    printf("%s.\n\nusage: dhmap ops COMMAND [options]\n\ncommands:\n", command->summary);
    for (size_t i = 0; i < CLI_COUNT(subcommands); i++)
        printf("  dhmap %s %s\n      %s\n", subcommands[i]->name, subcommands[i]->usage,
               subcommands[i]->summary);
    printf("\n%s\n\nexample:\n  %s\n", command->details, command->example);
    return CLI_YES;
}

static int run(const cli_command *command, char **argv) {
    if (!argv[0])
        return cli_refuse("usage: dhmap ops %s", command->usage);
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0)
        return print_help(command);
    for (size_t i = 0; i < CLI_COUNT(subcommands); i++)
        if (strcmp(argv[0], subcommands[i]->name + strlen("ops ")) == 0)
            return subcommands[i]->run(subcommands[i], argv + 1);
    return cli_refuse("ops has no %s %s; see 'dhmap ops --help'",
                      argv[0][0] == '-' ? "option" : "command", argv[0]);
}

const cli_command cli_ops = {
    "ops",
    "List, merge and query the operators of a selective build",
    "(list | merge | has | diff | why) ...",
    "A LIST is a selected_operators.yaml, a bare list of names, a program or a map.\n"
    "'dhmap ops COMMAND --help' describes a command.",
    "dhmap ops list model.pte -o selected_operators.yaml",
    run,
};
