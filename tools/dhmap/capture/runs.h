/* The runs of a capture: for each, push, run, pull and record. capture.c calls this once the
 * plan is checked and the device is ready. */
#ifndef CAPTURE_RUNS_H
#define CAPTURE_RUNS_H

#include "plan.h"

/* Goes on after a run fails. Returns the exit status of the worst. */
int runs_perform(plan *whole, const device *target);

#endif
