/* Shows on a terminal that long work is going on. Work that ends quickly shows nothing. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdint.h>

/* Names what the command is doing from now on, such as "reading the map". `work` is static. */
void cli_progress_begin(const char *work);

/* Says how far that has come; it fits dhm_profile_options.progress. */
void cli_progress_advance(void *context, const char *file, uint64_t done, uint64_t total);

/* Wipes the line. Call it before anything else is written to the terminal. */
void cli_progress_end(void);

#endif
