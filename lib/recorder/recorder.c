/* Writes the stream that docs/delegates/recorder.md describes.
 *
 * Room for the end of every open span, of the run and of the stream is always held back, so a full
 * buffer loses whole events and never unbalances the stream. */
#include <dhmap/recorder.h>

#if __STDC_HOSTED__
#include <string.h>
#endif

enum tag {
    TAG_RUN = 0x01,
    TAG_RUN_END = 0x02,
    TAG_END = 0x03,
    TAG_FINISH = 0x04,
    TAG_BEGIN = 0x10, /* this and the next, plus the kind of identifier */
    TAG_LOG = 0x20
};
enum id_kind { ID_NONE, ID_INTEGER, ID_STRING };

/* A run is PENDING while its start is not in the stream: recording was off, or the buffer full. */
enum run { RUN_NONE, RUN_PENDING, RUN_WRITTEN };

/* The most bytes that each takes, apart from its strings and metadata. */
enum {
    MAX_WORD = 5,
    MAX_NUMBER = 10,
    MAX_RUN = 1 + 2 * MAX_NUMBER,
    MAX_BEGIN = 1 + MAX_WORD + 2 * MAX_NUMBER,
    MAX_END = 1 + MAX_NUMBER + MAX_WORD + 1,
    MAX_LOG = 1 + 2 * MAX_WORD + 5 * MAX_NUMBER,
    MAX_CLOCK = 32,
    MAX_CLOSING = MAX_RUN + 1 + MAX_NUMBER,
    HASH_SIZE = 16
};

static size_t length_of(const char *text) {
#if __STDC_HOSTED__
    return text ? strlen(text) : 0;
#else
    size_t length = 0;
    while (text && text[length])
        length++;
    return length;
#endif
}

/* Unsigned LEB128. */
static inline uint8_t *put_number(uint8_t *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static inline uint8_t *put_bytes(uint8_t *at, const void *bytes, size_t size) {
    at = put_number(at, size);
#if __STDC_HOSTED__
    if (size)
        memcpy(at, bytes, size);
#else
    for (size_t i = 0; i < size; i++)
        at[i] = ((const uint8_t *)bytes)[i];
#endif
    return at + size;
}

static uint8_t *put_text(uint8_t *at, const char *text) {
    return put_bytes(at, text, length_of(text));
}

static inline uint8_t *put_integer(uint8_t *at, int64_t value) {
    uint64_t doubled = (uint64_t)value << 1;
    return put_number(at, value < 0 ? ~doubled : doubled);
}

static inline uint8_t *next_byte(const dhm_recorder *recorder) {
    return recorder->buffer + recorder->used;
}

static inline void commit(dhm_recorder *recorder, const uint8_t *end) {
    recorder->used = (size_t)(end - recorder->buffer);
}

/* Reads the clock, and returns the ticks since the last reading. */
static inline uint64_t advance(dhm_recorder *recorder) {
    uint64_t now = recorder->now(recorder->now_context);
    uint64_t ticks = (now - recorder->time) & recorder->time_mask;
    recorder->time = now;
    recorder->unflushed += ticks;
    return ticks;
}

/* Ends a record with the time, so that a span's start is read as late as it can be. */
static inline void commit_timed(dhm_recorder *recorder, uint8_t *at) {
    commit(recorder, put_number(at, advance(recorder)));
}

static void set_flag(volatile uint32_t *flag, bool value) {
#if defined(__GNUC__)
    __atomic_store_n(flag, value, __ATOMIC_RELAXED);
#else
    *flag = value;
#endif
}

static bool is_available(const dhm_recorder *recorder) {
#if defined(__GNUC__)
    return recorder && __atomic_load_n(&recorder->available, __ATOMIC_RELAXED);
#else
    return recorder && recorder->available;
#endif
}

static void empty(dhm_recorder *recorder) {
    recorder->used = 0;
    recorder->limit = recorder->capacity;
}

const void *dhm_recorder_take(dhm_recorder *recorder, size_t *size) {
    *size = recorder ? recorder->used : 0;
    if (!recorder)
        return NULL;
    empty(recorder);
    return recorder->buffer;
}

bool dhm_recorder_flush(dhm_recorder *recorder) {
    if (!recorder || !recorder->used)
        return true;
    recorder->unflushed = 0;
    if (!recorder->sink ||
        !recorder->sink(recorder->sink_context, recorder->buffer, recorder->used))
        return false;
    empty(recorder);
    return true;
}

static inline void flush_if_due(dhm_recorder *recorder) {
    if (recorder->flush_period && recorder->unflushed >= recorder->flush_period)
        (void)dhm_recorder_flush(recorder);
}

static inline size_t with_ends(const dhm_recorder *recorder, size_t size) {
    return size + (size_t)recorder->depth * MAX_END + MAX_CLOSING;
}

static inline bool has_room(const dhm_recorder *recorder, size_t size) {
    return recorder->used + with_ends(recorder, size) <= recorder->limit;
}

/* A full buffer takes nothing more until it is emptied, or a small event could be kept without the
 * span around it. */
static bool make_room(dhm_recorder *recorder, size_t size) {
    if (with_ends(recorder, size) > recorder->capacity)
        return false;
    if (has_room(recorder, size) || dhm_recorder_flush(recorder))
        return true;
    recorder->limit = 0;
    return false;
}

static bool write_pending_run(dhm_recorder *recorder) {
    if (recorder->run != RUN_PENDING)
        return true;
    if (!make_room(recorder, MAX_RUN + length_of(recorder->run_method)))
        return false;
    uint8_t *at = next_byte(recorder);
    *at = TAG_RUN;
    commit_timed(recorder, put_text(at + 1, recorder->run_method));
    recorder->run = RUN_WRITTEN;
    return true;
}

static bool admit_slowly(dhm_recorder *recorder, size_t size) {
    if (!is_available(recorder))
        return false;
    if (write_pending_run(recorder) && make_room(recorder, size))
        return true;
    recorder->dropped++;
    return false;
}

/* Makes ready for an event of at most `size` bytes, or counts it as dropped. */
static inline bool admit(dhm_recorder *recorder, size_t size) {
    return (recorder->run != RUN_PENDING && has_room(recorder, size)) ||
           admit_slowly(recorder, size);
}

/* DHM_NO_INSTRUCTION wraps to 0. */
static inline uint8_t *put_head(dhm_recorder *recorder, int tag, uint32_t instruction) {
    uint8_t *at = next_byte(recorder);
    *at = (uint8_t)tag;
    return put_number(at + 1, (uint32_t)(instruction + 1U));
}

dhm_span dhm_recorder_write_begin(dhm_recorder *recorder, int64_t id, uint32_t instruction) {
    if (!admit(recorder, MAX_BEGIN + MAX_END))
        return 0;
    commit_timed(recorder,
                 put_integer(put_head(recorder, TAG_BEGIN + ID_INTEGER, instruction), id));
    return ++recorder->depth;
}

dhm_span dhm_recorder_write_begin_named(dhm_recorder *recorder, const char *id,
                                        uint32_t instruction) {
    size_t length = length_of(id);
    if (!admit(recorder, MAX_BEGIN + MAX_END + length))
        return 0;
    uint8_t *at = put_head(recorder, TAG_BEGIN + (id ? ID_STRING : ID_NONE), instruction);
    commit_timed(recorder, id ? put_bytes(at, id, length) : at);
    return ++recorder->depth;
}

/* The size to ask room for. It cannot overflow, whatever the caller passed. */
static size_t bounded(const dhm_recorder *recorder, size_t size) {
    return size < recorder->capacity ? size : recorder->capacity;
}

void dhm_recorder_write_end(dhm_recorder *recorder, dhm_span span, const void *metadata,
                            size_t metadata_size) {
    if (span - 1 >= recorder->depth)
        return;
    uint64_t ticks = advance(recorder);
    if (metadata_size &&
        !(metadata && make_room(recorder, MAX_NUMBER + bounded(recorder, metadata_size)))) {
        recorder->dropped++;
        metadata_size = 0;
    }
    uint32_t abandoned = recorder->depth - span;
    recorder->depth = span - 1;
    uint8_t *at = next_byte(recorder);
    *at = TAG_END;
    at = put_bytes(put_number(at + 1, abandoned), metadata, metadata_size);
    commit(recorder, put_number(at, ticks));
    flush_if_due(recorder);
}

void dhm_recorder_log(dhm_recorder *recorder, const dhm_recorder_event *event) {
    if (!dhm_recorder_enabled(recorder) || !event)
        return;
    size_t length = length_of(event->name);
    size_t metadata_size = event->metadata ? event->metadata_size : 0;
    if (!admit(recorder, MAX_LOG + length + bounded(recorder, metadata_size)))
        return;
    uint8_t *at = put_head(recorder, TAG_LOG + (event->name ? ID_STRING : ID_INTEGER),
                           event->has_instruction ? event->instruction : DHM_NO_INSTRUCTION);
    at = event->name ? put_bytes(at, event->name, length) : put_integer(at, event->id);
    at = put_number(at, (uint64_t)event->clock << 1 | event->duration_only);
    at = put_number(put_number(at, event->start), event->end - event->start);
    commit_timed(recorder, put_bytes(at, event->metadata, metadata_size));
    flush_if_due(recorder);
}

void dhm_recorder_end_run(dhm_recorder *recorder) {
    if (!recorder || recorder->run == RUN_NONE)
        return;
    bool written = recorder->run == RUN_WRITTEN;
    recorder->run = RUN_NONE;
    recorder->depth = 0;
    if (!written)
        return;
    uint8_t *at = next_byte(recorder);
    *at = TAG_RUN_END;
    commit_timed(recorder, put_number(at + 1, recorder->dropped));
    flush_if_due(recorder);
}

void dhm_recorder_begin_run(dhm_recorder *recorder, const char *method) {
    if (!is_available(recorder))
        return;
    dhm_recorder_end_run(recorder);
    recorder->depth = 0;
    recorder->run = RUN_PENDING;
    recorder->run_method = method;
    if (dhm_recorder_enabled(recorder) && !write_pending_run(recorder))
        recorder->dropped++;
}

bool dhm_recorder_finish(dhm_recorder *recorder) {
    if (is_available(recorder)) {
        set_flag(&recorder->available, false);
        set_flag(&recorder->enabled, false);
        dhm_recorder_end_run(recorder);
        recorder->depth = 0;
        uint8_t *at = next_byte(recorder);
        *at = TAG_FINISH;
        commit(recorder, put_number(at + 1, recorder->dropped));
        recorder->capacity = recorder->limit = 0;
    }
    return dhm_recorder_flush(recorder);
}

bool dhm_recorder_enable(dhm_recorder *recorder, bool on) {
    if (!is_available(recorder))
        return !on;
    set_flag(&recorder->enabled, on);
    return true;
}

uint64_t dhm_recorder_dropped(const dhm_recorder *recorder) {
    return recorder ? recorder->dropped : 0;
}

static const dhm_recorder_clock *clock_at(const dhm_recorder_options *options, size_t number) {
    return number ? &options->other_clocks[number - 1] : &options->clock;
}

/* The reasons are terse because they count against the 2 KB of a microcontroller's flash. */
static const char *check_size(const dhm_recorder_options *options) {
    if (!options || options->size < sizeof *options)
        return "bad options size";
    for (size_t i = sizeof *options; i < options->size; i++)
        if (((const uint8_t *)options)[i])
            return "unknown newer option";
    return NULL;
}

static const char *check_options(const dhm_recorder_options *options) {
    if (!options->buffer)
        return options->sink || options->flush_period || options->buffer_size
                   ? "sink, period or size with no buffer: recording unavailable"
                   : NULL;
    if (!options->now)
        return "buffer without `now`";
    if (options->flush_period && !options->sink)
        return "flush period without sink";
    if (options->program_size && !options->program_xxh128)
        return "program size without hash";
    size_t count = options->other_clock_count;
    if (count > (options->other_clocks ? DHM_RECORDER_MAX_OTHER_CLOCKS : 0))
        return "bad other_clock_count";
    size_t needed = DHM_RECORDER_MIN_BUFFER + count * MAX_CLOCK + length_of(options->method) +
                    length_of(options->track);
    for (size_t i = 0; i <= count; i++) {
        if (clock_at(options, i)->bits > 64)
            return "clock over 64 bits";
        needed += length_of(clock_at(options, i)->name);
    }
    return options->buffer_size < needed ? "buffer too small" : NULL;
}

static void write_header(dhm_recorder *recorder, const dhm_recorder_options *options) {
    uint8_t *at = recorder->buffer;
    static const uint8_t start[] = {0x89, 'D', 'H', 'M', 'R', 'E', 'C', '\n', DHM_RECORDER_VERSION};
    for (size_t i = 0; i < sizeof start; i++)
        *at++ = start[i];
    at = put_text(put_text(at, options->method), options->track);
    at = put_bytes(at, options->program_xxh128, options->program_xxh128 ? HASH_SIZE : 0);
    at = put_number(at, options->program_size);
    *at++ = (uint8_t)(options->other_clock_count + 1);
    for (size_t i = 0; i <= options->other_clock_count; i++) {
        const dhm_recorder_clock *clock = clock_at(options, i);
        at = put_number(put_text(at, clock->name), clock->hz);
        *at++ = clock->bits ? clock->bits : 64;
        *at++ = clock->cycles;
    }
    commit_timed(recorder, at);
    recorder->unflushed = 0;
}

const char *dhm_recorder_init(dhm_recorder *recorder, const dhm_recorder_options *options) {
    if (!recorder)
        return "no recorder";
    /* Byte by byte, since an assignment would call memset. */
    for (size_t i = 0; i < sizeof *recorder; i++)
        ((volatile uint8_t *)recorder)[i] = 0;
    const char *refusal = check_size(options);
    refusal = refusal ? refusal : check_options(options);
    if (refusal || !options->buffer)
        return refusal;
    recorder->buffer = options->buffer;
    recorder->capacity = recorder->limit = options->buffer_size;
    recorder->now = options->now;
    recorder->now_context = options->now_context;
    recorder->sink = options->sink;
    recorder->sink_context = options->sink_context;
    recorder->flush_period = options->flush_period;
    recorder->time_mask = UINT64_MAX >> (-options->clock.bits & 63);
    write_header(recorder, options);
    set_flag(&recorder->available, true);
    return NULL;
}
