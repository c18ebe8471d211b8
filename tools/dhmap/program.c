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

/* A program of another format has no such pane, and that needs no word. */
static void tell_of_missing(const char *pane, dhm_status status, const dhm_error *error) {
    char text[DHM_ERROR_TEXT_SIZE];
    if (status != DHM_OK && status != DHM_ERROR_UNRECOGNISED)
        cli_note("warning: the page has no pane of %s: %s", pane,
                 dhm_error_describe(error, text, sizeof text));
}

static bool is_trace_or_map(const dhm_files *files, const char *path) {
    for (size_t i = 0; i < files->trace_count; i++)
        if (strcmp(path, files->traces[i]) == 0)
            return true;
    return (files->program && strcmp(path, files->program) == 0) ||
           (files->map && strcmp(path, files->map) == 0);
}

void cli_read_panes(cli_panes *panes, const cli_traces *traces, const cli_words *paths,
                    dhm_report_options *options) {
    const dhm_files *files = traces->files;
    const char *program = files->program ? files->program : files->map; /* it may be a model */
    const dhm_map *map = files->program ? traces->map : NULL;
    /* A pipe has been read already. */
    if (!options->format || strcmp(options->format, "html") != 0 || !program ||
        strcmp(program, "-") == 0 || !cli_same_file(program, program))
        return;
    cli_words data = {(const char **)calloc(paths->count + 1, sizeof *data.items)};
    for (size_t i = 0; data.items && i < paths->count; i++)
        if (!is_trace_or_map(files, paths->items[i]))
            data.items[data.count++] = paths->items[i];
    if (data.items && traces->program && strcmp(traces->program, program) != 0)
        data.items[data.count++] = traces->program; /* a folder */
    dhm_error error;
    dhm_status status = dhm_size_read(
        DHM_SIZE(.program = program, .map = map, .data = data.items, .data_count = data.count),
        &panes->size, &error);
    free((void *)data.items);
    tell_of_missing("size", status, &error);
    status = dhm_memory_read(DHM_MEMORY(.program = program, .map = map), &panes->memory, &error);
    tell_of_missing("memory", status, &error);
    options->program_size = panes->size;
    options->memory = panes->memory;
}

void cli_panes_free(cli_panes *panes) {
    dhm_size_free(panes->size);
    dhm_memory_free(panes->memory);
}
