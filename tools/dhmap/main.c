#include "cli.h"
#include "entry.h"

#include <errno.h>
#include <string.h>

extern const cli_command cli_accuracy;
extern const cli_command cli_capture;
extern const cli_command cli_check;
extern const cli_command cli_compose;
extern const cli_command cli_diff;
extern const cli_command cli_events;
extern const cli_command cli_explain;
extern const cli_command cli_lookup;
extern const cli_command cli_memory;
extern const cli_command cli_ops;
extern const cli_command cli_pack;
extern const cli_command cli_report;
extern const cli_command cli_show;
extern const cli_command cli_size;

static const cli_command *const commands[] = {
    &cli_report, &cli_explain, &cli_diff,   &cli_size,  &cli_memory,  &cli_accuracy, &cli_events,
    &cli_pack,   &cli_show,    &cli_lookup, &cli_check, &cli_compose, &cli_capture,  &cli_ops,
};

static void print_help(FILE *stream) {
    (void)fprintf(
        stream,
        "dhmap turns the profiles of delegated models back into source ops, modules and lines.\n\n"
        "usage: dhmap COMMAND [options]\n       dhmap --version\n\ncommands:\n");
    for (size_t i = 0; i < CLI_COUNT(commands); i++)
        (void)fprintf(stream, "  %-14s%s\n", commands[i]->name, commands[i]->summary);
    (void)fprintf(stream, "\ntraces, recognised by content:\n");
    const char *title = NULL;
    const char *name;
    for (size_t i = 0; (name = dhm_trace_format(i, &title)); i++)
        (void)fprintf(stream, "  %-14s%s\n", name, title);
    (void)fprintf(
        stream,
        "\nexample:\n  dhmap pack model.pte --from model.etrecord\n"
        "  dhmap report run.etdump --program model.pte\n\n"
        "'dhmap COMMAND --help' describes a command. Exit status: 0 yes, 1 no, 2 bad usage or input.\n");
}

static int dispatch(char **words) {
    static char *asking_for_help[] = {"--help", NULL};
    if (!words[0]) {
        print_help(stderr);
        return CLI_BAD;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("dhmap %s\n", dhm_version());
        return CLI_YES;
    }
    bool help = strcmp(words[0], "help") == 0 || strcmp(words[0], "--help") == 0 ||
                strcmp(words[0], "-h") == 0;
    if (help && !words[1]) {
        print_help(stdout);
        return CLI_YES;
    }
    for (size_t i = 0; i < CLI_COUNT(commands); i++)
        if (strcmp(words[help], commands[i]->name) == 0)
            return commands[i]->run(commands[i], help ? asking_for_help : words + 1);
    return cli_refuse("there is no command %s; see 'dhmap --help'", words[help]);
}

int cli_main(int argc, char **argv) {
    /* Line buffering keeps each diagnostic in one piece. */
    (void)setvbuf(stderr, NULL, _IOLBF, 0);
    int status = argc > 0 ? dispatch(argv + 1) : CLI_BAD;
    if ((fflush(stdout) != 0 || ferror(stdout)) && status != CLI_BAD)
        return cli_refuse("standard output: cannot write: %s", strerror(errno));
    return status;
}
