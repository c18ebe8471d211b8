#include "console.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

bool say(const char *format, ...) {
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    cli_note("%s", line);
    return false;
}

bool say_error(const dhm_error *error) {
    cli_fail(error);
    return false;
}

static void show_line(FILE *terminal, char *line) {
    dhm_output *output;
    if (dhm_output_to_stream(terminal, &output, NULL) != DHM_OK)
        return;
    cli_progress_end();
    for (char *tab; (tab = strchr(line, '\t')); line = tab + 1) {
        *tab = '\0';
        dhm_output_text(output, line);
        dhm_output_write(output, "\t", 1);
        *tab = '\t';
    }
    dhm_output_text(output, line);
    dhm_output_write(output, "\n", 1);
    (void)dhm_output_finish(output, NULL); /* the stream remembers a failure */
    dhm_output_free(output);
}

static void end_line(relay *through, bool on_terminal, bool whole) {
    through->used -= through->used && through->line[through->used - 1] == '\r';
    through->line[through->used] = '\0';
    if (on_terminal)
        show_line(through->stream, through->line);
    if (through->on_line && whole && !through->overlong)
        through->on_line(through->context, through->line);
    through->used = 0;
    through->overlong = !whole;
}

void relay_write(relay *through, const char *bytes, size_t size) {
    bool on_terminal = isatty(fileno(through->stream));
    if (!on_terminal) {
        (void)fwrite(bytes, 1, size, through->stream); /* the stream remembers a failure */
        (void)fflush(through->stream);
    }
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '\n') {
            end_line(through, on_terminal, true);
            continue;
        }
        if (through->used == sizeof through->line - 1)
            end_line(through, on_terminal, false);
        through->line[through->used++] = (char)(bytes[i] ? bytes[i] : '\1');
    }
}

void relay_finish(relay *through) {
    if (through->used)
        end_line(through, isatty(fileno(through->stream)), true);
}
