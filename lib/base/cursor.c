#include "base/cursor.h"

#include <inttypes.h>

dhi_cursor dhi_cursor_binary(const dhi_input *input, dhm_error *error) {
    return (dhi_cursor){.data = input->data,
                        .size = input->size,
                        .packed_size = input->packed_size,
                        .file = input->name,
                        .error = error};
}

dhi_cursor dhi_cursor_text(const dhi_input *input, dhm_error *error) {
    dhi_cursor cursor = dhi_cursor_binary(input, error);
    cursor.is_text = true;
    return cursor;
}

dhi_cursor dhi_cursor_slice(dhi_cursor *outer, uint64_t at, uint64_t size) {
    bool fits = dhi_cursor_holds(outer, at, size);
    dhi_cursor inner = *outer;
    if (fits) {
        inner.data += at;
        inner.origin += (size_t)at;
        inner.size = (size_t)size;
        inner.at = 0;
    }
    return inner;
}

static void locate(const dhi_cursor *cursor, size_t at, dhm_error *error) {
    at = cursor->origin + (at < cursor->size ? at : cursor->size);
    if (!cursor->is_text) {
        error->offset = (int64_t)at;
        return;
    }
    const uint8_t *text = cursor->data - cursor->origin;
    error->line = error->column = 1;
    for (size_t i = 0; i < at; i++) {
        bool ends_line = text[i] == '\n' || (text[i] == '\r' && i + 1 < at && text[i + 1] != '\n');
        error->line += ends_line;
        error->column = ends_line ? 1 : error->column + ((text[i] & 0xc0) != 0x80);
    }
}

static void stop(dhi_cursor *cursor, size_t at, dhm_status status) {
    if (cursor->error && !cursor->error->file[0])
        locate(cursor, at, cursor->error);
    cursor->status = dhi_error_in(cursor->error, status, cursor->file);
    cursor->size = cursor->at = 0;
}

dhm_status dhi_cursor_fail(dhi_cursor *cursor, size_t at, dhm_status status, const char *format,
                           ...) {
    if (cursor->status != DHM_OK)
        return cursor->status;
    va_list arguments;
    va_start(arguments, format);
    dhi_error_setv(cursor->error, status, format, arguments);
    va_end(arguments);
    stop(cursor, at, status);
    return status;
}

dhm_status dhi_cursor_overrun(dhi_cursor *cursor, uint64_t at, uint64_t size) {
    return dhi_cursor_fail(cursor, at < cursor->size ? (size_t)at : cursor->size,
                           DHM_ERROR_MALFORMED,
                           "cut off or corrupt: %" PRIu64 " bytes are expected at byte %" PRIu64
                           ", but the data ends at %zu",
                           size, at + cursor->origin, cursor->size + cursor->origin);
}

bool dhi_cursor_check(dhi_cursor *cursor, dhm_status status) {
    if (status != DHM_OK && cursor->status == DHM_OK)
        stop(cursor, cursor->at, status);
    return cursor->status == DHM_OK;
}

bool dhi_cursor_allocated(dhi_cursor *cursor, bool allocated) {
    if (!allocated)
        dhi_cursor_fail(cursor, cursor->at, DHM_ERROR_MEMORY, "out of memory");
    return allocated && cursor->status == DHM_OK;
}

bool dhi_cursor_line(dhi_cursor *cursor, dhi_str *line) {
    dhi_str rest = dhi_cursor_rest(cursor);
    size_t length = 0;
    while (length < rest.size && rest.data[length] != '\n' && rest.data[length] != '\r')
        length++;
    *line = dhi_str_first(rest, length);
    dhi_str after = dhi_str_from(rest, length);
    cursor->at += length + dhi_str_first(after, dhi_str_starts(after, "\r\n") ? 2 : 1).size;
    return rest.size > 0;
}
