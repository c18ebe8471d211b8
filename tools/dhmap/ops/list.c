/* `ops list` and `ops merge`, which differ only in what their users start from. */
#include "ops.h"

#include <stdlib.h>

static int write_merged(dhm_oplist **lists, const cli_words *inputs, const char *path) {
    dhm_error error;
    dhm_oplist *merged;
    if (dhm_oplist_merge((const dhm_oplist *const *)lists, inputs->count, &merged, &error))
        return cli_fail(&error);
    dhm_output *output = cli_open_output(path);
    int status = output ? cli_close_output(output, dhm_oplist_print(merged, output, &error), &error)
                        : CLI_BAD;
    dhm_oplist_free(merged);
    return status;
}

static int merge(const cli_words *inputs, const char *legacy_flags, const char *path) {
    dhm_oplist **lists = (dhm_oplist **)calloc(inputs->count, sizeof *lists);
    if (!lists)
        return cli_refuse("out of memory");
    size_t opened = 0;
    while (opened < inputs->count &&
           (lists[opened] = ops_open(inputs->items[opened], legacy_flags)))
        opened++;
    int status = opened == inputs->count ? write_merged(lists, inputs, path) : CLI_BAD;
    for (size_t i = 0; i < opened; i++)
        dhm_oplist_free(lists[i]);
    free((void *)lists);
    return status;
}

static int run(const cli_command *command, char **argv) {
    const char *path = NULL;
    const char *legacy_flags = NULL;
    const cli_option options[] = {
        {"--output", "FILE", "write here instead of standard output", .text = &path, .letter = 'o'},
        ops_legacy_option(&legacy_flags),
        {0},
    };
    cli_words inputs = {0};
    int status = cli_parse(command, argv, options, &inputs, 1, SIZE_MAX);
    if (status == CLI_GO_ON)
        status = merge(&inputs, legacy_flags, path);
    free((void *)inputs.items);
    return status;
}

const cli_command ops_list = {
    "ops list",
    "Write the operators and kernel keys that programs or maps need",
    "PROGRAM... [-o FILE]",
    "These are the kernels that no delegate replaces. The YAML is sorted.",
    "dhmap ops list model.pte -o selected_operators.yaml",
    run,
};

const cli_command ops_merge = {
    "ops merge",
    "Write one list that selects all that several do",
    "LIST... [-o FILE]",
    "Flags are or-ed, and the rest is united. The YAML is sorted.",
    "dhmap ops merge speech.yaml vision.yaml -o selected_operators.yaml",
    run,
};
