#include "cli.h"

#include <dhmap/compose.h>

#include <stdlib.h>

/* Frees `earlier`. Returns NULL after printing why. */
static dhm_map *add_stage(dhm_map *earlier, const char *path) {
    dhm_map *later = cli_open_map(path, NULL, false, true);
    dhm_map *composed = NULL;
    dhm_error error;
    if (later && dhm_map_compose(earlier, later, &composed, &error))
        cli_fail(&error);
    dhm_map_free(earlier);
    dhm_map_free(later);
    return composed;
}

static int compose(const cli_words *stages, const char *path) {
    dhm_map *map = cli_open_map(stages->items[0], NULL, false, true);
    for (size_t i = 1; map && i < stages->count; i++)
        map = add_stage(map, stages->items[i]);
    for (size_t i = 0; map && dhm_map_warning(map, i); i++)
        cli_note("warning: %s", dhm_map_warning(map, i));
    dhm_output *output = map ? cli_open_output(path) : NULL;
    dhm_error error;
    int status =
        output ? cli_close_output(output, dhm_sidecar_print(map, output, &error), &error) : CLI_BAD;
    dhm_map_free(map);
    return status;
}

static int run(const cli_command *command, char **argv) {
    const char *path = NULL;
    const cli_option options[] = {
        {"--output", "FILE", "write here instead of standard output", .text = &path, .letter = 'o'},
        {0},
    };
    cli_words stages = {0};
    int status = cli_parse(command, argv, options, &stages, 2, SIZE_MAX);
    if (status == CLI_GO_ON)
        status = compose(&stages, path);
    free((void *)stages.items);
    return status;
}

const cli_command cli_compose = {
    "compose",
    "Join the maps of successive compiler stages",
    "FIRST SECOND [THIRD]... [-o FILE]",
    "A later stage's entries give `from`: identifiers of the stage before, in the same method and\n"
    "instruction. The result has the first map's nodes and the last one's fingerprint.",
    "dhmap compose fusion.yaml schedule.yaml -o model.bin.dhmap",
    run,
};
