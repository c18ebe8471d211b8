#include "codec/unpack.h"

#include "base/bounds.h"
#include "base/cursor.h"
#include "base/vec.h"
#include "runtimes/registry.h"

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW = 16 + MAX_WBITS, CHUNK = 1 << 20 };

typedef DHI_VEC(unsigned char) byte_vec;

dhm_status dhi_check_inflation(uint64_t packed, uint64_t inflated, dhm_error *error) {
    if (inflated <= DHI_MAX_INFLATED_BYTES ||
        (inflated / DHI_MAX_INFLATION_RATIO <= packed && inflated < PTRDIFF_MAX))
        return DHM_OK;
    return dhi_fail(error, DHM_ERROR_LIMIT,
                    "inflates past the limit of %zu MiB and %d times its size; unpack it first",
                    DHI_MAX_INFLATED_BYTES >> 20, DHI_MAX_INFLATION_RATIO);
}

/* Returns whether there is more to inflate. */
static bool inflate_chunk(z_stream *stream, dhi_cursor *cursor, byte_vec *out) {
    if (!dhi_cursor_check(cursor, dhi_check_inflation(cursor->at, out->count, cursor->error)) ||
        !dhi_cursor_allocated(cursor, dhi_vec_reserve(out, CHUNK)))
        return false;
    dhi_str offered = dhi_str_first(dhi_cursor_rest(cursor), CHUNK);
    stream->next_in = (const Bytef *)offered.data;
    stream->avail_in = (uInt)offered.size;
    stream->next_out = out->items + out->count;
    stream->avail_out = CHUNK;
    int result = inflate(stream, Z_NO_FLUSH);
    cursor->at += offered.size - stream->avail_in;
    out->count += CHUNK - stream->avail_out;
    if (result == Z_STREAM_END) /* `cat a.gz b.gz` is one gzip file */
        return dhi_str_starts(dhi_cursor_rest(cursor), "\x1f\x8b") && inflateReset(stream) == Z_OK;
    if (result != Z_OK && dhi_cursor_allocated(cursor, result != Z_MEM_ERROR))
        dhi_cursor_fail(cursor, cursor->at, DHM_ERROR_MALFORMED, "the gzip data is %s",
                        result == Z_BUF_ERROR ? "cut off" : "corrupt");
    return result == Z_OK;
}

static dhm_status gunzip(dhi_input *input, dhm_error *error) {
    z_stream stream = {0};
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        return dhi_no_memory(error);
    dhi_cursor cursor = dhi_cursor_binary(input, error);
    byte_vec out = {0};
    while (inflate_chunk(&stream, &cursor, &out))
        dhi_input_release(input, 0, cursor.at);
    inflateEnd(&stream);
    if (cursor.status != DHM_OK) {
        free(out.items);
        return cursor.status;
    }
    dhi_input_replace(input, out.items, out.count);
    input->packed_size = cursor.size;
    return DHM_OK;
}

/* Every key and value lies beside one of these marks, so their count is near enough to that. */
dhm_status dhi_check_density(const dhi_input *input, dhm_error *error) {
    static const bool is_mark[256] = {
        [','] = true, [':'] = true, ['['] = true, ['{'] = true, ['-'] = true, ['?'] = true};
    dhi_str text = dhi_input_text(input);
    size_t marks = 0;
    for (size_t i = 0; input->packed_size && i < text.size; i++)
        marks += is_mark[(unsigned char)text.data[i]];
    if (marks <= DHI_MAX_PACKED_VALUES ||
        marks / DHI_MAX_VALUES_PER_PACKED_BYTE <= input->packed_size)
        return DHM_OK;
    dhi_error_set(error, DHM_ERROR_LIMIT,
                  "it inflates past the limit of %d keys and values; unpack it first",
                  DHI_MAX_PACKED_VALUES);
    return dhi_error_in(error, DHM_ERROR_LIMIT, input->name);
}

dhm_status dhi_input_unpack(dhi_input *input, dhm_error *error) {
    /* A binary file may start with its size, which can look like any other format's mark. */
    if (dhi_kind_of_file(input).title)
        return DHM_OK;
    if (dhi_has_magic(input, 0, "\x1f\x8b\x08"))
        DHI_TRY(gunzip(input, error));
    if (!dhi_kind_of_file(input).title)
        DHI_TRY(dhi_input_decode(input, error));
    if (input->size)
        return DHM_OK;
    return dhi_error_in(error, dhi_fail(error, DHM_ERROR_UNRECOGNISED, "the file is empty"),
                        input->name);
}
