#include "ops.h"

#include <stdlib.h>

typedef struct question {
    const char *op, *kernel, *dtype;
    bool root, training;
    cli_words keys;
} question;

static int answer(bool yes) {
    puts(yes ? "yes" : "no");
    return yes ? CLI_YES : CLI_NO;
}

static int print_keys(const cli_words *keys, const bool *selected) {
    dhm_output *output = cli_open_output(NULL);
    if (!output)
        return CLI_BAD;
    bool any = false;
    for (size_t i = 0; i < keys->count; i++)
        if (selected[i]) {
            dhm_output_text(output, keys->items[i]);
            dhm_output_write(output, "\n", 1);
            any = true;
        }
    dhm_error error;
    int status = cli_close_output(output, DHM_OK, &error);
    return status == CLI_YES && !any ? CLI_NO : status;
}

static int select_keys(const dhm_oplist *list, const question *asked) {
    bool *selected = calloc(asked->keys.count, sizeof *selected);
    if (!selected)
        return cli_refuse("out of memory");
    dhm_error error;
    int status = CLI_NO;
    if (dhm_oplist_select_kernels(list, asked->op, asked->keys.items, asked->keys.count, selected,
                                  &error))
        cli_note("%s", error.message);
    else
        status = print_keys(&asked->keys, selected);
    free(selected);
    return status;
}

static int ask(const dhm_oplist *list, const question *asked) {
    if (asked->keys.count)
        return select_keys(list, asked);
    if (asked->kernel)
        return answer(dhm_oplist_is_dtype_selected(list, asked->kernel, asked->dtype));
    return answer(dhm_oplist_is_selected(list, asked->op) &&
                  (!asked->root || dhm_oplist_is_root(list, asked->op)) &&
                  (!asked->training || dhm_oplist_is_for_training(list, asked->op)));
}

static int check_question(const question *asked) {
    if (!asked->kernel != !asked->dtype)
        return cli_refuse("--kernel and --dtype go together");
    if (!asked->op == !asked->kernel)
        return cli_refuse("ops has needs either an operator, or --kernel and --dtype");
    if ((asked->root || asked->training) + (asked->keys.count > 0) + (asked->kernel != NULL) > 1)
        return cli_refuse("ask one thing: --root and --training, or --kernel, or --kernel-key");
    return CLI_GO_ON;
}

static int run(const cli_command *command, char **argv) {
    question asked = {0};
    const char *legacy_flags = NULL;
    const cli_option options[] = {
        {"--root", NULL, "and is it a root operator?", .flag = &asked.root},
        {"--training", NULL, "and is it used for training?", .flag = &asked.training},
        {"--kernel", "TAG", "ask about this kernel tag instead of an operator",
         .text = &asked.kernel},
        {"--dtype", "DTYPE", "the data type to ask about, with --kernel", .text = &asked.dtype},
        {"--kernel-key", "KEY", "a key that the operator offers; may be repeated",
         .list = &asked.keys},
        ops_legacy_option(&legacy_flags),
        {0},
    };
    cli_words operands = {0};
    int status = cli_parse(command, argv, options, &operands, 1, 2);
    if (status == CLI_GO_ON) {
        asked.op = operands.count > 1 ? operands.items[1] : NULL;
        status = check_question(&asked);
    }
    if (status == CLI_GO_ON) {
        dhm_oplist *list = ops_open(operands.items[0], legacy_flags);
        status = list ? ask(list, &asked) : CLI_BAD;
        dhm_oplist_free(list);
    }
    free((void *)operands.items);
    free((void *)asked.keys.items);
    return status;
}

const cli_command ops_has = {
    "ops has",
    "Say whether a list selects an operator, or a kernel's data type",
    "LIST (OPERATOR [--root] [--training] | --kernel TAG --dtype DTYPE)",
    "Prints yes, or prints no and exits with 1. With --kernel-key it prints the selected keys.",
    "dhmap ops has selected_operators.yaml aten::add.out --root",
    run,
};
