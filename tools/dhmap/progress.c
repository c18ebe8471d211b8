/* A thread draws the line, so that it also moves during steps that report nothing themselves. */
#include "progress.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { TICK_MS = 250, UNKNOWN = -1 };

static struct {
    const char *work; /* NULL while no thread runs */
    atomic_int percent;
    pthread_t thread;
    int stop[2]; /* a pipe, whose closing wakes the thread */
} meter;

/* A job in the background must not scribble over the prompt. */
static bool has_the_terminal(void) {
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground <= 0 || foreground == getpgrp();
}

/* Replaces a line of `width` characters, and returns the new width. */
static int draw(const char *line, int width) {
    int written = fprintf(stderr, "\r%-*s", width, line);
    (void)fputs(line[0] ? "" : "\r", stderr);
    (void)fflush(stderr);
    return written > 0 ? written - 1 : 0;
}

static void *keep_drawing(void *unused) {
    struct pollfd stop = {.fd = meter.stop[0], .events = POLLIN};
    int width = 0;
    for (long ticks = 1; poll(&stop, 1, TICK_MS) == 0; ticks++) {
        char share[16] = "";
        char line[80];
        int percent = meter.percent;
        if (percent != UNKNOWN)
            (void)snprintf(share, sizeof share, ", %d%%", percent);
        (void)snprintf(line, sizeof line, "dhmap: %s%s, %ld s", meter.work, share,
                       ticks * TICK_MS / 1000);
        if (ticks > 1 && has_the_terminal())
            width = draw(line, width);
    }
    if (width)
        draw("", width);
    return unused;
}

void cli_progress_begin(const char *work) {
    cli_progress_end();
    if (!isatty(STDERR_FILENO) || pipe(meter.stop) != 0)
        return;
    meter.work = work;
    meter.percent = UNKNOWN;
    if (pthread_create(&meter.thread, NULL, keep_drawing, NULL) == 0)
        return;
    meter.work = NULL;
    close(meter.stop[0]);
    close(meter.stop[1]);
}

void cli_progress_advance(void *context, const char *file, uint64_t done, uint64_t total) {
    (void)context;
    (void)file;
    meter.percent = total ? (int)(100.0 * (double)done / (double)total) : UNKNOWN;
}

void cli_progress_end(void) {
    if (!meter.work)
        return;
    close(meter.stop[1]);
    pthread_join(meter.thread, NULL);
    close(meter.stop[0]);
    meter.work = NULL;
}
