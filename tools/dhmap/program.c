#include "program.h"

#include <stdlib.h>
#include <string.h>

/* With no map there is nothing to check, so the program need not be read whole for a fingerprint.
 */
bool cli_open_program(cli_program *program, bool force) {
    const dhm_files *files = program->files =
        cli_find_files(DHM_FILES(.paths = program->paths.items, .path_count = program->paths.count,
                                 .map = program->map_path, .wants_program = true,
                                 .data = program->data.items, .data_count = program->data.count));
    if (!files || !files->map)
        return files != NULL;
    if (strcmp(files->program, "-") == 0) {
        cli_refuse("a program on standard input cannot be read with a map; give its path");
        return false;
    }
    program->map = cli_open_found_map(
        DHM_OPEN(.source = files->map, .program = files->program, .force = force), false);
    return program->map != NULL;
}

void cli_program_free(cli_program *program) {
    dhm_map_free(program->map);
    dhm_files_free(program->files);
    free((void *)program->paths.items);
    free((void *)program->data.items);
}

void cli_spare_weights(const dhm_size *size) {
    for (size_t i = 0; dhm_size_file(size, i); i++)
        cli_spare(dhm_size_file(size, i));
}

/* A program of another format has no such pane, and that needs no word. */
static void tell_of_missing(const char *pane, dhm_status status, const dhm_error *error) {
    char text[DHM_ERROR_TEXT_SIZE];
    if (status != DHM_OK && status != DHM_ERROR_UNRECOGNISED)
        cli_note("warning: the page has no pane of %s: %s", pane,
                 dhm_error_describe(error, text, sizeof text));
}

void cli_read_panes(cli_panes *panes, const cli_traces *traces, dhm_report_options *options) {
    const dhm_files *files = traces->files;
    const char *program = files->program ? files->program : files->map; /* it may be a model */
    const dhm_map *map = files->program ? traces->map : NULL;
    /* A pipe has been read already. */
    if (!cli_is(options->format, "html") || !program || strcmp(program, "-") == 0 ||
        !cli_same_file(program, program))
        return;
    dhm_error error;
    dhm_status status = dhm_size_read(DHM_SIZE(.program = program, .map = map, .data = files->data,
                                               .data_count = files->data_count),
                                      &panes->size, &error);
    tell_of_missing("size", status, &error);
    cli_spare_weights(panes->size);
    status = dhm_memory_read(DHM_MEMORY(.program = program, .map = map), &panes->memory, &error);
    tell_of_missing("memory", status, &error);
    options->program_size = panes->size;
    options->memory = panes->memory;
}

void cli_panes_free(cli_panes *panes) {
    dhm_size_free(panes->size);
    dhm_memory_free(panes->memory);
}
