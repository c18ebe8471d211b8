/* Diagnostics, outputs and maps. */
#include "cli.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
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

static bool same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return b && stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

const char *cli_sidecar_of(const char *program, char path[CLI_PATH_SIZE]) {
    return program && snprintf(path, CLI_PATH_SIZE, "%s.dhmap", program) > 0 ? path : NULL;
}

/* Anything else may be the terminal, or a pager that owns it. */
static bool goes_to_disk(const char *path) {
    struct stat about;
    if (!path)
        return fstat(STDOUT_FILENO, &about) == 0 && S_ISREG(about.st_mode);
    return stat(path, &about) != 0 || S_ISREG(about.st_mode);
}

dhm_output *cli_open_output(const char *path, const char *const *inputs, size_t input_count) {
    bool to_file = path && strcmp(path, "-") != 0;
    for (size_t i = 0; to_file && i < input_count; i++)
        if (same_file(path, inputs[i])) {
            cli_refuse("%s: the output would overwrite an input", path);
            return NULL;
        }
    dhm_error error;
    dhm_output *output = NULL;
    if (to_file ? dhm_output_to_file(path, &output, &error)
                : dhm_output_to_stream(stdout, &output, &error))
        cli_fail(&error);
    else if (goes_to_disk(to_file ? path : NULL))
        cli_progress_begin("writing");
    return output;
}

int cli_close_output(dhm_output *output, dhm_status status, dhm_error *error) {
    if (status == DHM_OK)
        status = dhm_output_finish(output, error);
    dhm_output_free(output);
    cli_progress_end();
    return status == DHM_OK ? CLI_YES : cli_fail(error);
}

bool cli_wants_colour(void) {
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(refusal && refusal[0]) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

dhm_files *cli_find_files(const dhm_files_options *options) {
    dhm_error error;
    dhm_files *files = NULL;
    if (dhm_files_find(options, &files, &error) != DHM_OK)
        cli_fail(&error);
    return files;
}

dhm_map *cli_open_map(const char *source, const char *program, bool force, bool quiet) {
    dhm_files *files = cli_find_files(DHM_FILES(.map = source, .program = program));
    if (!files)
        return NULL;
    dhm_error error;
    dhm_map *map;
    cli_progress_begin(files->program ? "reading the map and program" : "reading the map");
    dhm_status status = dhm_map_open(
        DHM_OPEN(.source = files->map, .program = files->program, .force = force), &map, &error);
    cli_progress_end();
    dhm_files_free(files);
    if (status != DHM_OK) {
        cli_fail(&error);
        return NULL;
    }
    for (size_t i = 0; !quiet && dhm_map_warning(map, i); i++)
        cli_note("warning: %s", dhm_map_warning(map, i));
    return map;
}
