/* Shows on a terminal that long work is going on. Work that ends quickly shows nothing. Put
 * cli_progress_begin and cli_progress_end around each long step. There is one line for the whole
 * process, on standard error. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdint.h>

#if defined(__GNUC__)
#define CLI_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define CLI_VPRINTF __attribute__((format(printf, 1, 0)))
#else
#define CLI_VPRINTF
#define CLI_PRINTF(format_at)
#endif

/* Names what the command is doing from now on, such as "reading the map". `activity` is static. */
void cli_progress_begin(const char *activity);

/* Says how far that has come; it fits dhm_profile_options.progress. */
void cli_progress_advance(void *context, const char *file, uint64_t done, uint64_t total);

/* Shows a line at once, for work that says by itself how far it is. It starts no thread, so a
 * caller may fork while the line stands. */
void cli_progress_show(const char *format, ...) CLI_PRINTF(1);

/* Wipes the line. Call it before anything else is written to the terminal. */
void cli_progress_end(void);

#endif
