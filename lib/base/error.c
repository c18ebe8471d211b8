#include "base/error.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void dhi_error_setv(dhm_error *error, dhm_status status, const char *format, va_list arguments) {
    if (!error)
        return;
    /* Formatted aside, because the arguments may point into the error itself. */
    char message[sizeof error->message];
    if (vsnprintf(message, sizeof message, format, arguments) < 0)
        message[0] = '\0';
    *error = (dhm_error){.status = status, .offset = -1};
    dhi_escape_into(error->message, sizeof error->message, message);
}

void dhi_error_set(dhm_error *error, dhm_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    dhi_error_setv(error, status, format, arguments);
    va_end(arguments);
}

dhm_status dhi_fail_errno(dhm_error *error, const char *file, const char *action, int number) {
    char reason[128];
    if (strerror_r(number, reason, sizeof reason) != 0)
        (void)snprintf(reason, sizeof reason, "system error %d", number);
    dhi_error_set(error, DHM_ERROR_IO, "cannot %s: %s", action, reason);
    return dhi_error_in(error, DHM_ERROR_IO, file);
}

dhm_status dhi_error_in(dhm_error *error, dhm_status status, const char *file) {
    if (status != DHM_OK && error && file && !error->file[0])
        dhi_escape_into(error->file, sizeof error->file, file);
    return status;
}

dhm_status dhi_copy_options(void *ours, size_t our_size, const void *theirs, dhm_error *error) {
    memset(ours, 0, our_size);
    if (!theirs)
        return DHM_OK;
    size_t their_size;
    memcpy(&their_size, theirs, sizeof their_size);
    if (their_size < sizeof their_size)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "set the struct's `size` field to its sizeof");
    for (size_t i = our_size; i < their_size; i++)
        if (((const unsigned char *)theirs)[i])
            return dhi_fail(error, DHM_ERROR_VERSION, "an option is newer than dhmap %s",
                            dhm_version());
    memcpy(ours, theirs, their_size < our_size ? their_size : our_size);
    return DHM_OK;
}

const char *dhm_error_describe(const dhm_error *error, char *text, size_t size) {
    char place[48] = "";
    if (error->line && error->column)
        (void)snprintf(place, sizeof place, ":%" PRIu32 ":%" PRIu32, error->line, error->column);
    else if (error->line)
        (void)snprintf(place, sizeof place, ":%" PRIu32, error->line);
    else if (error->offset >= 0)
        (void)snprintf(place, sizeof place, ": byte %" PRId64, error->offset);
    if (error->file[0])
        (void)snprintf(text, size, "%s%s: %s", error->file, place, error->message);
    else
        (void)snprintf(text, size, "%s", error->message);
    return text;
}

const char *dhm_status_name(dhm_status status) {
    static const char *const names[] = {
        [DHM_OK] = "ok",
        [DHM_ERROR_MEMORY] = "memory",
        [DHM_ERROR_ARGUMENT] = "argument",
        [DHM_ERROR_IO] = "io",
        [DHM_ERROR_UNRECOGNISED] = "unrecognised",
        [DHM_ERROR_MALFORMED] = "malformed",
        [DHM_ERROR_VERSION] = "version",
        [DHM_ERROR_LIMIT] = "limit",
        [DHM_ERROR_MISMATCH] = "mismatch",
        [DHM_ERROR_AMBIGUOUS] = "ambiguous",
        [DHM_ERROR_NOT_FOUND] = "not-found",
        [DHM_ERROR_DUPLICATE] = "duplicate",
        [DHM_ERROR_ID_FORBIDDEN] = "id-forbidden",
        [DHM_ERROR_ID_REQUIRED] = "id-required",
        [DHM_ERROR_ID_DUPLICATE] = "id-duplicate",
        [DHM_ERROR_ID_INVALID] = "id-invalid",
        [DHM_ERROR_NODES_AND_HANDLES] = "nodes-and-handles",
        [DHM_ERROR_NO_SOURCE] = "no-source",
        [DHM_ERROR_NULL_NODE] = "null-node",
        [DHM_ERROR_NO_HANDLES] = "no-handles",
    };
    return (size_t)status < DHI_COUNT(names) && names[status] ? names[status] : "unknown";
}

const char *dhm_version(void) {
    return DHMAP_VERSION;
}

void dhi_append(char *text, size_t size, const char *separator, const char *format, ...) {
    size_t used = strlen(text);
    (void)snprintf(text + used, size - used, "%s", used ? separator : "");
    used += strlen(text + used);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}
