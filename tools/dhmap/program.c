#include "program.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A model that is its own source is found as a map, and a file of no known format as a trace. Its
 * reader then says what is wrong with it. */
static bool choose_program(cli_program *program) {
    const dhm_files *files = program->files;
    size_t traces_taken = 0;
    program->path = files->program;
    program->source = files->map;
    if (!program->path && files->trace_count) {
        program->path = files->traces[traces_taken++];
    } else if (!program->path && !program->map_path) {
        program->path = files->map;
        program->source = NULL;
    }
    if (!program->path)
        cli_refuse("%s: no program is there", program->paths.items[0]);
    else if (files->trace_count > traces_taken && access(files->traces[traces_taken], R_OK) != 0)
        cli_refuse("%s: there is no such file to read", files->traces[traces_taken]);
    else if (files->trace_count > traces_taken)
        cli_refuse("%s is no program, map or ExecuTorch weights file", files->traces[traces_taken]);
    return program->path && files->trace_count == traces_taken;
}

static bool gather_data(cli_program *program) {
    cli_words *data = &program->data;
    const char **items = (const char **)realloc(
        (void *)data->items, (data->count + program->paths.count) * sizeof *items);
    if (!items) {
        cli_refuse("out of memory");
        return false;
    }
    data->items = items;
    for (size_t i = 0; i < program->paths.count; i++) {
        const char *path = program->paths.items[i];
        if (strcmp(path, program->path) != 0 &&
            !(program->source && strcmp(path, program->source) == 0))
            items[data->count++] = path;
    }
    return true;
}

/* With no map there is nothing to check, so the program need not be read whole for a fingerprint.
 */
bool cli_open_program(cli_program *program, bool force) {
    program->files =
        cli_find_files(DHM_FILES(.paths = program->paths.items, .path_count = program->paths.count,
                                 .map = program->map_path, .ignores_traces = true));
    if (!program->files || !choose_program(program) || !gather_data(program))
        return false;
    const char *sidecar = cli_sidecar_of(program->path, program->sidecar);
    if (!program->source && sidecar && access(sidecar, F_OK) == 0)
        program->source = sidecar;
    if (!program->source)
        return true;
    if (strcmp(program->path, "-") == 0) {
        cli_refuse("a program on standard input cannot be read with a map; give its path");
        return false;
    }
    program->map = cli_open_found_map(
        DHM_OPEN(.source = program->source, .program = program->path, .force = force), false);
    return program->map != NULL;
}

void cli_program_free(cli_program *program) {
    dhm_map_free(program->map);
    dhm_files_free(program->files);
    free((void *)program->paths.items);
    free((void *)program->data.items);
}
