/* Fills a caller's dhm_error. Every function here accepts a NULL error.
 *
 * The function that meets a failure returns dhi_fail(error, status, ...), and its callers pass
 * that on with DHI_TRY. Parsers use a cursor instead (cursor.h), which adds the place in the
 * file. */
#ifndef DHI_BASE_ERROR_H
#define DHI_BASE_ERROR_H

#include <dhmap/error.h>

#include <stdarg.h>

#if defined(__GNUC__)
#define DHI_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define DHI_COLD __attribute__((cold))
#define DHI_PREFETCH(address) __builtin_prefetch(address)
#else
#define DHI_PRINTF(format_at, first_at)
#define DHI_COLD
#define DHI_PREFETCH(address) ((void)(address))
#endif

#define DHI_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns a failure to the caller. Use it only where nothing needs releasing. */
#define DHI_TRY(call)                                                                              \
    do {                                                                                           \
        dhm_status tried_ = (call);                                                                \
        if (tried_ != DHM_OK)                                                                      \
            return tried_;                                                                         \
    } while (0)

void dhi_error_set(dhm_error *error, dhm_status status, const char *format, ...) DHI_PRINTF(3, 4);
void dhi_error_setv(dhm_error *error, dhm_status status, const char *format, va_list arguments)
    DHI_PRINTF(3, 0);

/* Sets the error and yields `status`; a macro, so that analysers see which status that is. */
#define dhi_fail(error, status, ...)                                                               \
    (dhi_error_set(error, status, __VA_ARGS__), (dhm_status)(status))
#define dhi_no_memory(error) dhi_fail(error, DHM_ERROR_MEMORY, "out of memory")

/* The status of a call that allocates as malloc does, given whether it succeeded.
 *
 * Only the containers and the plain copies (arena, vec, table, and functions named `keep`) report
 * a lack of memory by NULL or false. Their callers turn that into a status at once, here or with
 * dhi_cursor_allocated, so that everywhere else a bool is an answer and never a failure. */
#define dhi_allocated(succeeded, error) ((succeeded) ? DHM_OK : dhi_no_memory(error))

/* Adds to a message in `text`, which holds a string already, as much as fits. `separator` goes
 * first unless that string is empty. */
void dhi_append(char *text, size_t size, const char *separator, const char *format, ...)
    DHI_PRINTF(4, 5);

/* "cannot <action>: <the system's reason>" in `file`; returns DHM_ERROR_IO. */
dhm_status dhi_fail_errno(dhm_error *error, const char *file, const char *action, int number);

/* Names the file of a failure that has none yet, and returns `status`. */
dhm_status dhi_error_in(dhm_error *error, dhm_status status, const char *file);

/* Copies a caller's option struct, whose first field is its size, into ours. NULL and fields that
 * an older caller lacks read as zero; fields from a newer header must be zero. */
dhm_status dhi_copy_options(void *ours, size_t our_size, const void *theirs, dhm_error *error);

#endif
