/* One run of the user's command on the device. Start it, wait for it once or many times, and
 * always finish it, which stops whatever it left running. */
#ifndef CAPTURE_JOB_H
#define CAPTURE_JOB_H

#include "call.h"
#include "console.h"

/* Set the fields down to `out`, and leave the rest zero. */
typedef struct job {
    const device *device;
    size_t number, total; /* from 1, among the capture's runs */
    double timeout;       /* in seconds; 0 for none */
    relay out;

    relay err;
    call call;
    double began, ended;
    bool timed_out;
} job;

/* `mask` is for taskset, or NULL. */
bool job_start(job *run, const strings *command, const char *mask);

/* Waits until `until` at most, and returns whether the job may go on: it has not ended, timed out
 * or been interrupted. */
bool job_wait(job *run, double until);

/* Stops the command and all that it started, if it still runs, and frees the job's memory. */
bool job_finish(job *run);

/* By the device's clock where it has a fine one, and otherwise with the connection's time. */
double job_wall_seconds(const job *run);

#endif
