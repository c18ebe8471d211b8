/* Messages, and the command's output on its way to the user. A step that fails ends with `return
 * say(...)`. What the device prints goes through a relay, so that it cannot act on the terminal. */
#ifndef CAPTURE_CONSOLE_H
#define CAPTURE_CONSOLE_H

#include "cli.h"

/* As cli_note and cli_fail, but they return false, for the sake of callers that fail. */
bool say(const char *format, ...) CLI_PRINTF(1);
bool say_error(const dhm_error *error);

enum { RELAY_LINE_SIZE = 4096 };

/* Copies bytes to a stream: as they are, or with control characters escaped on a terminal. Set the
 * first three, of which `on_line` may be NULL, and leave the rest zero. */
typedef struct relay {
    FILE *stream;
    void (*on_line)(void *context, char *line); /* each line that fits; it may change the text */
    void *context;
    char line[RELAY_LINE_SIZE];
    size_t used;
    bool overlong;
} relay;

void relay_write(relay *through, const char *bytes, size_t size);

/* Deals with a last line that has no end. */
void relay_finish(relay *through);

#endif
