/* One use of the device's client: a script for the device's shell, or the client's own command.
 *
 * A script's output comes back between two marks, the second with its exit status. That tells the
 * script's failure from the client's, and its output from a login script's. */
#ifndef CAPTURE_CALL_H
#define CAPTURE_CALL_H

#include "device.h"
#include "process.h"

/* Set `device`, and `script` or `words`; the others down to `context` are optional. */
typedef struct call {
    const device *device;
    text script;
    const char *prelude;  /* shell functions for the script, which --verbose leaves out */
    strings words;        /* what follows the client's first words */
    const char *input;    /* a file for standard input */
    bool unlimited;       /* it may take any time, as a transfer does */
    bool uninterruptible; /* it cleans up, or cleaning up depends on its answer */
    /* Gets the script's output in place of `output`, and a copy of standard error. */
    void (*on_output)(void *context, int stream, const char *bytes, size_t size);
    void *context;

    text output;
    char trailer[96]; /* after the second mark: the status, then the script's dhmap_note */

    process client;
    char mark[24];
    size_t matched; /* how much of a mark the output ends in */
    int marks_seen;
    char complaint[1024]; /* the end of what the device and its client said */
    bool started, interrupted;
} call;

/* Neither prints why it fails: call_fail does. call_run waits, and is true for exit status 0. */
bool call_start(call *asked);
bool call_run(call *asked);

/* The script's exit status, or -1 where the device did not give one. */
int call_status(const call *asked);

/* Prints the message and the device's own words, except after an interrupt. Returns false. */
bool call_fail(call *asked, const char *format, ...) CLI_PRINTF(2);

/* Kills the client if it still runs. */
void call_free(call *asked);

#endif
