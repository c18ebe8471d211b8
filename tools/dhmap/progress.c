/* A thread draws the line, so that it also moves during steps that report nothing themselves. */
#include "progress.h"

#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { TICK_MS = 250, UNKNOWN = -1 };

static struct {
    const char *activity; /* NULL while no thread runs */
    atomic_int percent;
    pthread_t thread;
    int stop[2]; /* a pipe, whose closing wakes the thread */
    int width;   /* of the line that is shown; the thread's alone while it runs */
} meter;

/* A job in the background must not scribble over the prompt. */
static bool has_the_terminal(void) {
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground <= 0 || foreground == getpgrp();
}

/* Replaces the line that is shown. An empty one wipes it. */
static void draw(const char *line) {
    if (!line[0] && !meter.width)
        return;
    (void)fprintf(stderr, "\r%-*s%s", meter.width, line, line[0] ? "" : "\r");
    (void)fflush(stderr);
    meter.width = (int)strlen(line);
}

static void *keep_drawing(void *unused) {
    struct pollfd stop = {.fd = meter.stop[0], .events = POLLIN};
    for (long ticks = 1; poll(&stop, 1, TICK_MS) == 0; ticks++) {
        char share[16] = "";
        char line[80];
        int percent = meter.percent;
        if (percent != UNKNOWN)
            (void)snprintf(share, sizeof share, ", %d%%", percent);
        (void)snprintf(line, sizeof line, "dhmap: %s%s, %ld s", meter.activity, share,
                       ticks * TICK_MS / 1000);
        if (ticks > 1 && has_the_terminal())
            draw(line);
    }
    return unused;
}

void cli_progress_begin(const char *activity) {
    cli_progress_end();
    if (!isatty(STDERR_FILENO) || pipe(meter.stop) != 0)
        return;
    meter.activity = activity;
    meter.percent = UNKNOWN;
    if (pthread_create(&meter.thread, NULL, keep_drawing, NULL) == 0)
        return;
    meter.activity = NULL;
    close(meter.stop[0]);
    close(meter.stop[1]);
}

void cli_progress_advance(void *context, const char *file, uint64_t done, uint64_t total) {
    (void)context;
    (void)file;
    meter.percent = total ? (int)(100.0 * (double)done / (double)total) : UNKNOWN;
}

void cli_progress_show(const char *format, ...) {
    char line[80] = "dhmap: ";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line + strlen(line), sizeof line - strlen(line), format, arguments);
    va_end(arguments);
    if (isatty(STDERR_FILENO) && has_the_terminal())
        draw(line);
}

void cli_progress_end(void) {
    if (meter.activity) {
        close(meter.stop[1]);
        pthread_join(meter.thread, NULL);
        close(meter.stop[0]);
        meter.activity = NULL;
    }
    draw("");
}
