/* The report on what was pulled. Each run adds its traces to a list, and the repeats of one
 * combination are then printed as one report. */
#ifndef CAPTURE_SUMMARY_H
#define CAPTURE_SUMMARY_H

#include "plan.h"

/* Adds to `traces` those of one run's `pulled` files, all within `folder`, that --trace names, or
 * else those that are traces by their content. */
bool summary_choose(const variant *one, const char *folder, const strings *pulled, strings *traces);

/* Prints one report of them all. */
bool summary_print(const plan *whole, const variant *one, const strings *traces);

#endif
