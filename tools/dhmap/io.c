/* Diagnostics, files and maps. */
#include "cli.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

static void print_line(const char *line) {
    cli_progress_end();
    dhm_output *output;
    if (dhm_output_to_stream(stderr, &output, NULL) != DHM_OK) {
        (void)fputs("dhmap: out of memory\n", stderr);
        return;
    }
    dhm_output_text(output, "dhmap: ");
    dhm_output_text(output, line);
    dhm_output_write(output, "\n", 1);
    (void)dhm_output_finish(output, NULL); /* there is nowhere left to complain to */
    dhm_output_free(output);
}

static void CLI_VPRINTF print_formatted(const char *format, va_list arguments) {
    char line[4096];
    (void)vsnprintf(line, sizeof line, format, arguments);
    print_line(line);
}

void cli_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_formatted(format, arguments);
    va_end(arguments);
}

void cli_warn(void *context, const char *message) {
    (void)context;
    cli_note("warning: %s", message);
}

int cli_refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_formatted(format, arguments);
    va_end(arguments);
    return CLI_BAD;
}

int cli_fail(const dhm_error *error) {
    char text[DHM_ERROR_TEXT_SIZE];
    print_line(dhm_error_describe(error, text, sizeof text));
    return CLI_BAD;
}

bool cli_wants_colour(void) {
    const char *refusal = getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(refusal && refusal[0]) && !cli_is(getenv("TERM"), "dumb");
}

static void spare_all(const dhm_files *files) {
    char sidecar[CLI_PATH_SIZE];
    cli_spare(files->map);
    cli_spare(files->program);
    cli_spare(cli_sidecar_of(files->program, sidecar));
    for (size_t i = 0; i < files->trace_count; i++)
        cli_spare(files->traces[i]);
    for (size_t i = 0; i < files->data_count; i++)
        cli_spare(files->data[i]);
}

dhm_files *cli_find_files(const dhm_files_options *options) {
    dhm_error error;
    dhm_files *files = NULL;
    if (dhm_files_find(options, &files, &error) != DHM_OK)
        cli_fail(&error);
    else
        spare_all(files);
    return files;
}

dhm_map *cli_open_found_map(const dhm_open_options *inputs, bool quiet) {
    dhm_error error;
    dhm_map *map;
    cli_progress_begin(inputs->program ? "reading the map and program" : "reading the map");
    dhm_status status = dhm_map_open(inputs, &map, &error);
    cli_progress_end();
    if (status != DHM_OK) {
        cli_fail(&error);
        return NULL;
    }
    for (size_t i = 0; !quiet && dhm_map_warning(map, i); i++)
        cli_note("warning: %s", dhm_map_warning(map, i));
    if (!quiet && dhm_map_note(map))
        cli_note("note: %s", dhm_map_note(map));
    return map;
}

dhm_map *cli_open_map(const char *source, const char *program, bool force, bool quiet) {
    dhm_files *files = cli_find_files(DHM_FILES(.map = source, .program = program));
    if (!files)
        return NULL;
    dhm_map *map = cli_open_found_map(
        DHM_OPEN(.source = files->map, .program = files->program, .force = force), quiet);
    dhm_files_free(files);
    return map;
}
