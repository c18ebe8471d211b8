/* A debug buffer has no header and no checksum, so only what the runtime is known to write can show
 * that it is another run's: zeros between the tensors, and each output of the program twice. */
#include "base/cursor.h"
#include "runtimes/executorch/tensors/debug_events.h"

#include <inttypes.h>

enum { ALIGNMENT = 64, PROBE = 4096, STRIDE = 8 << 20 };

static bool has_size(const dhi_logged *logged) {
    return dhi_tensor_size(&logged->tensor) > 0;
}

static dhi_str bytes_at(const dhi_input *buffer, uint64_t at, uint64_t size) {
    dhi_cursor cursor = dhi_cursor_binary(buffer, NULL);
    return dhi_cursor_bytes(&cursor, at, size);
}

/* Lets go of the pages of a large buffer as they are passed. */
static bool is_zero(const dhi_input *buffer, dhi_str bytes) {
    size_t start = bytes.size ? (size_t)(bytes.data - (const char *)buffer->data) : 0;
    size_t at = 0;
    while (at < bytes.size && !bytes.data[at])
        if (++at % STRIDE == 0)
            dhi_input_release(buffer, start + at - STRIDE, start + at);
    dhi_input_release(buffer, start, start + at + (1 << 16));
    return at == bytes.size;
}

static bool is_padded_with_zeros(const dhi_debug_events *events, const dhi_input *buffer) {
    uint64_t end = 0;
    for (size_t i = 0; i < events->values.count; i++) {
        const dhi_logged *logged = &events->values.items[i];
        if (!has_size(logged)) {
            end = logged->tensor.count ? UINT64_MAX : end; /* of a type whose width is unknown */
            continue;
        }
        if (logged->offset > end && logged->offset - end < ALIGNMENT &&
            !is_zero(buffer, bytes_at(buffer, end, logged->offset - end)))
            return false;
        end = logged->offset + dhi_tensor_size(&logged->tensor);
    }
    return true;
}

/* Whether an earlier tensor of the run has the output's bytes. `*could` says whether any has its
 * size. Outputs mostly come from the last calls, so the search goes backwards. */
static bool has_twin(const dhi_debug_events *events, const dhi_logged_run *run,
                     const dhi_tensor *output, bool *could) {
    for (size_t i = run->outputs.first; i-- > run->values.first;) {
        const dhi_tensor *other = &events->values.items[i].tensor;
        if (!other->bytes.data || other->bytes.size != output->bytes.size)
            continue;
        *could = true;
        if (dhi_str_equal(dhi_str_first(other->bytes, PROBE), dhi_str_first(output->bytes, PROBE)))
            return true;
    }
    return false;
}

/* An output may be a constant or an input that no call logged, so one that agrees outweighs the
 * rest. Zeros that agree prove nothing. */
static bool repeats_outputs(const dhi_debug_events *events, const dhi_input *buffer) {
    enum { MOST_TRIED = 16 };
    const dhi_logged_run *run = &events->runs.items[0];
    bool differs = false;
    for (size_t i = 0; i < run->outputs.count && i < MOST_TRIED; i++) {
        const dhi_tensor *output = &events->values.items[run->outputs.first + i].tensor;
        bool could = false;
        if (!output->bytes.size)
            continue;
        if (!has_twin(events, run, output, &could))
            differs |= could;
        else if (!is_zero(buffer, dhi_str_first(output->bytes, PROBE)))
            return true;
    }
    return !differs;
}

/* The position of the first tensor from which on all are zeros, and in `*calls` how many calls
 * logged those. */
static size_t find_blank_end(const dhi_debug_events *events, const dhi_input *buffer,
                             size_t *calls) {
    size_t first = events->values.count;
    while (first && is_zero(buffer, events->values.items[first - 1].tensor.bytes))
        first--;
    for (size_t i = 0; i < events->calls.count; i++) {
        dhi_stretch values = events->calls.items[i].values;
        *calls += values.count && values.first >= first &&
                  events->values.items[values.first].tensor.bytes.size;
    }
    return first;
}

/* One op may well give zeros. Where several in a row do, up to the end, the buffer is more likely
 * unwritten there, and nothing must be compared with it. */
static dhm_status drop_blank_end(dhi_debug_events *events, dhm_tensors *side, dhm_error *error) {
    size_t calls = 0;
    size_t first = find_blank_end(events, &side->buffer, &calls);
    if (calls < (first ? 2U : 1U))
        return DHM_OK;
    dhi_str before = first ? events->values.items[first - 1].tensor.bytes : (dhi_str){0};
    first -= before.size && !before.data[before.size - 1]; /* it may be written only in part */
    uint64_t offset = UINT64_MAX;
    for (size_t i = first; i < events->values.count; i++) {
        dhi_logged *logged = &events->values.items[i];
        if (!has_size(logged))
            continue;
        offset = logged->offset < offset ? logged->offset : offset;
        logged->tensor.bytes = (dhi_str){0};
    }
    return dhi_side_warn(
        side, error,
        "%s ends in only zeros, so the tensors from byte %" PRIu64 " on count as "
        "missing: it is unwritten or another run's, or an op there gives all zeros",
        side->buffer.name, offset);
}

dhm_status dhi_debug_events_attach(dhi_debug_events *events, dhm_tensors *side, dhm_error *error) {
    const dhi_input *buffer = &side->buffer;
    uint64_t needed = 0;
    for (size_t i = 0; i < events->values.count; i++) {
        dhi_logged *logged = &events->values.items[i];
        uint64_t size = dhi_tensor_size(&logged->tensor);
        logged->tensor.bytes = bytes_at(buffer, size ? logged->offset : 0, size);
        needed = size && logged->offset + size > needed ? logged->offset + size : needed;
    }
    const char *sign = !is_padded_with_zeros(events, buffer) ? "it has data between the tensors"
                       : !repeats_outputs(events, buffer)
                           ? "the program's outputs differ from what their ops logged"
                           : NULL;
    if (sign && side->force)
        DHI_TRY(dhi_side_warn(side, error, "%s is not the debug buffer of %s: %s", buffer->name,
                              side->file.name, sign));
    else if (sign)
        return dhi_error_in(error,
                            dhi_fail(error, DHM_ERROR_MISMATCH,
                                     "this is not the debug buffer of %s: %s; --force overrides",
                                     side->file.name, sign),
                            buffer->name);
    if (needed > buffer->size)
        DHI_TRY(dhi_side_warn(side, error,
                              "%s is cut off or another run's: it has %zu bytes, and the dump "
                              "needs %" PRIu64,
                              buffer->name, buffer->size, needed));
    return drop_blank_end(events, side, error);
}
