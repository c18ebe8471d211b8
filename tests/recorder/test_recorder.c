/* The recorder, judged by what the reader makes of its stream. */
#include "testing.h"

#include <dhmap/profile.h>
#include <dhmap/recorder.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* The buffer is on the heap, at its exact size, so that a sanitizer sees any overrun. */
typedef struct rig {
    dhm_recorder recorder;
    dhm_recorder_options options;
    uint64_t time, clock_reads;
    uint8_t stream[1 << 17];
    size_t size, flushes;
    bool sink_refuses;
    dhm_profile *profile;
} rig;

static uint64_t read_clock(void *context) {
    rig *test = context;
    test->clock_reads++;
    uint8_t bits = test->options.clock.bits;
    return bits ? test->time % (UINT64_C(1) << bits) : test->time;
}

static bool keep(void *context, const void *bytes, size_t size) {
    rig *test = context;
    if (test->sink_refuses || size > sizeof test->stream - test->size)
        return false;
    memcpy(test->stream + test->size, bytes, size);
    test->size += size;
    test->flushes++;
    return true;
}

static rig *rig_new(size_t buffer_size, bool with_sink) {
    rig *test = calloc(1, sizeof *test);
    if (!test)
        abort();
    test->options =
        *DHM_RECORDER_OPTIONS(.buffer = malloc(buffer_size), .buffer_size = buffer_size,
                              .now = read_clock, .now_context = test, .clock = {.hz = 1000000000},
                              .sink = with_sink ? keep : NULL, .sink_context = test);
    return test;
}

static dhm_recorder *start(rig *test) {
    assert_null(dhm_recorder_init(&test->recorder, &test->options));
    assert_true(dhm_recorder_enable(&test->recorder, true));
    return &test->recorder;
}

static void rig_free(rig *test) {
    dhm_profile_free(test->profile);
    free(test->options.buffer);
    free(test);
}

static void parse(rig *test, size_t size) {
    dhm_profile_free(test->profile);
    test->profile = NULL;
    dhm_error error;
    if (dhm_profile_parse(test->stream, size, "stream", DHM_PROFILE(.keeps_cut_runs = true),
                          &test->profile, &error) != DHM_OK)
        fail_msg("%s", error.message);
}

static void finish(rig *test) {
    test->sink_refuses = false;
    if (!dhm_recorder_finish(&test->recorder)) {
        size_t size;
        const void *bytes = dhm_recorder_take(&test->recorder, &size);
        assert_true(keep(test, bytes, size));
    }
    parse(test, test->size);
}

static dhm_event event_at(const rig *test, size_t position) {
    dhm_event event = {.size = sizeof event};
    assert_true(dhm_profile_event(test->profile, position, &event));
    return event;
}

static bool warns(const rig *test, const char *words) {
    for (size_t i = 0; dhm_profile_warning(test->profile, i); i++)
        if (strstr(dhm_profile_warning(test->profile, i), words))
            return true;
    return false;
}

static void record_span(rig *test, int64_t id, uint64_t duration) {
    dhm_span span = dhm_recorder_begin(&test->recorder, id, DHM_NO_INSTRUCTION);
    test->time += duration;
    dhm_recorder_end(&test->recorder, span);
}

static void use_everything(dhm_recorder *recorder) {
    dhm_recorder_begin_run(recorder, "forward");
    dhm_recorder_end(recorder, dhm_recorder_begin(recorder, 1, 0));
    dhm_recorder_end_with(recorder, dhm_recorder_begin_named(recorder, "a", 0), "m", 1);
    dhm_recorder_log(recorder, DHM_RECORDER_EVENT(.id = 1));
    dhm_recorder_end_run(recorder);
}

static void it_is_off_until_enabled(void **state) {
    (void)state;
    rig *test = rig_new(512, true);
    assert_null(dhm_recorder_init(&test->recorder, &test->options));
    assert_false(dhm_recorder_enabled(&test->recorder));
    test->clock_reads = 0;
    use_everything(&test->recorder);
    assert_int_equal(test->clock_reads, 0);
    finish(test);
    assert_int_equal(dhm_profile_event_count(test->profile), 0);
    assert_false(dhm_recorder_enable(&test->recorder, true));
    rig_free(test);
}

static void an_unavailable_recorder_is_harmless(void **state) {
    (void)state;
    dhm_recorder zero = {0};
    dhm_recorder unbuffered;
    assert_null(dhm_recorder_init(&unbuffered, DHM_RECORDER_OPTIONS(.method = "forward")));
    dhm_recorder *recorders[] = {NULL, &zero, &unbuffered};
    for (size_t i = 0; i < COUNT(recorders); i++) {
        assert_false(dhm_recorder_enable(recorders[i], true));
        assert_true(dhm_recorder_enable(recorders[i], false));
        use_everything(recorders[i]);
        assert_true(dhm_recorder_finish(recorders[i]));
        size_t size = 1;
        dhm_recorder_take(recorders[i], &size);
        assert_int_equal(size + dhm_recorder_dropped(recorders[i]), 0);
    }
}

static void contradictions_are_refused_with_the_reason(void **state) {
    (void)state;
    uint8_t bytes[256];
#define USABLE .buffer = bytes, .buffer_size = sizeof bytes, .now = read_clock
    const struct {
        dhm_recorder_options known;
        uint64_t unknown;
    } newer = {{.size = sizeof newer}, 1};
    const struct {
        const dhm_recorder_options *options;
        const char *reason;
    } cases[] = {
        {DHM_RECORDER_OPTIONS(.sink = keep), "unavailable"},
        {DHM_RECORDER_OPTIONS(.flush_period = 5), "unavailable"},
        {DHM_RECORDER_OPTIONS(.buffer = bytes, .buffer_size = sizeof bytes), "`now`"},
        {DHM_RECORDER_OPTIONS(.buffer = bytes, .buffer_size = 191, .now = read_clock), "small"},
        {DHM_RECORDER_OPTIONS(USABLE, .flush_period = 5), "without sink"},
        {DHM_RECORDER_OPTIONS(USABLE, .program_size = 5), "without hash"},
        {DHM_RECORDER_OPTIONS(USABLE, .other_clock_count = 1), "other_clock_count"},
        {DHM_RECORDER_OPTIONS(USABLE, .clock = {.bits = 65}), "64 bits"},
        {&(const dhm_recorder_options){USABLE}, "size"},
        {&newer.known, "newer"},
        {NULL, "size"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        dhm_recorder recorder;
        const char *reason = dhm_recorder_init(&recorder, cases[i].options);
        assert_contains(reason ? reason : "", cases[i].reason);
        assert_false(dhm_recorder_enable(&recorder, true));
    }
}

/* Every kind of record. Its bytes are data/version1.dhmrec, which test_stream.py reads. */
static rig *record_sample(void) {
    static const uint8_t hash[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    static const dhm_recorder_clock gpu = {"gpu", 500000000, 32, true};
    rig *test = rig_new(512, true);
    test->options.clock.hz = 1000000;
    test->options.other_clocks = &gpu;
    test->options.other_clock_count = 1;
    test->options.method = "forward";
    test->options.track = "main";
    test->options.program_xxh128 = hash;
    test->options.program_size = 300;
    test->time = 5000;
    dhm_recorder *recorder = start(test);
    dhm_recorder_begin_run(recorder, NULL);
    dhm_span call = dhm_recorder_begin_call(recorder, 2);
    record_span(test, -7, 300);
    dhm_recorder_log(recorder,
                     DHM_RECORDER_EVENT(.name = "gpu pool", .clock = 1, .start = UINT32_MAX - 9,
                                        .end = 99990, .metadata = "\0\377", .metadata_size = 2));
    dhm_recorder_log(recorder,
                     DHM_RECORDER_EVENT(.id = 9, .clock = 1, .end = 250, .duration_only = true));
    test->time += 700;
    dhm_recorder_end_with(recorder, call, "shape", 5);
    dhm_recorder_begin_run(recorder, "encode");
    dhm_span span = dhm_recorder_begin_named(recorder, "tokenise", DHM_NO_INSTRUCTION);
    test->time += 70;
    dhm_recorder_end(recorder, span);
    finish(test);
    return test;
}

static void the_bytes_are_those_of_the_fixture(void **state) {
    (void)state;
    rig *test = record_sample();
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/recorder/data/version1.dhmrec", getenv("DHMAP_TESTS"));
    FILE *file = fopen(path, "rb");
    uint8_t bytes[512];
    assert_int_equal(file ? fread(bytes, 1, sizeof bytes, file) : 0, test->size);
    assert_memory_equal(bytes, test->stream, test->size);
    if (file)
        (void)fclose(file);
    assert_int_equal(event_at(test, 1).metadata_size, 2);
    assert_memory_equal(event_at(test, 1).metadata, "\0\377", 2);
    assert_memory_equal(event_at(test, 3).metadata, "shape", 5);
    rig_free(test);
}

static void a_stream_cut_anywhere_keeps_its_whole_events(void **state) {
    (void)state;
    rig *test = record_sample();
    size_t total = dhm_profile_event_count(test->profile);
    assert_false(warns(test, "cut short"));
    size_t count = 0;
    for (size_t size = 8; size < test->size; size++) {
        parse(test, size);
        assert_true(warns(test, "cut short"));
        assert_in_range(dhm_profile_event_count(test->profile), count, count + 1);
        count = dhm_profile_event_count(test->profile);
        if (count)
            assert_int_equal(event_at(test, 0).duration, 300000);
    }
    assert_int_equal(count, total);
    rig_free(test);
}

static void a_damaged_stream_is_read_or_refused(void **state) {
    (void)state;
    rig *test = record_sample();
    uint64_t seed = 1;
    for (int i = 0; i < 3000; i++) {
        uint8_t bytes[512];
        memcpy(bytes, test->stream, test->size);
        for (int j = 0; j < 2; j++)
            bytes[random_below(&seed, (uint32_t)test->size)] = (uint8_t)random_below(&seed, 256);
        dhm_profile *profile = NULL;
        dhm_error error = {0};
        dhm_status status = dhm_profile_parse(bytes, test->size, "s", NULL, &profile, &error);
        assert_true(status == DHM_OK ? profile != NULL : error.message[0] != '\0');
        dhm_profile_free(profile);
    }
    rig_free(test);
}

static void switching_within_spans_never_mismatches_them(void **state) {
    (void)state;
    rig *test = rig_new(512, true);
    dhm_recorder *recorder = start(test);
    dhm_recorder_enable(recorder, false);
    dhm_recorder_begin_run(recorder, "forward");
    dhm_span unseen = dhm_recorder_begin(recorder, 1, 0);
    dhm_recorder_enable(recorder, true);
    dhm_span seen = dhm_recorder_begin(recorder, 2, 0);
    dhm_recorder_enable(recorder, false);
    record_span(test, 3, 40);
    test->time += 2;
    dhm_recorder_end(recorder, seen);
    dhm_recorder_end(recorder, unseen);
    dhm_recorder_end_run(recorder);
    finish(test);
    assert_int_equal(dhm_profile_event_count(test->profile), 2);
    assert_string_equal(event_at(test, 0).site->name, "2");
    assert_string_equal(event_at(test, 0).site->method, "forward");
    assert_int_equal(event_at(test, 0).duration, 42);
    assert_null(dhm_profile_warning(test->profile, 0));
    rig_free(test);
}

static void *toggle(void *recorder) {
    for (int i = 0; i < 20000; i++)
        dhm_recorder_enable(recorder, i % 2);
    return NULL;
}

static void another_thread_may_switch_it(void **state) {
    (void)state;
    rig *test = rig_new(512, true);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, toggle, start(test)), 0);
    for (int i = 0; i < 5000; i++)
        record_span(test, 1, 7);
    pthread_join(thread, NULL);
    record_span(test, 1, 7);
    finish(test);
    size_t count = dhm_profile_event_count(test->profile);
    assert_in_range(count, 1, 5001);
    assert_int_equal(dhm_profile_totals(test->profile, 0)->total, 7 * count);
    rig_free(test);
}

static void a_period_flushes_before_the_buffer_fills(void **state) {
    (void)state;
    rig *test = rig_new(4096, true);
    test->options.flush_period = 100;
    test->time = 1000000;
    start(test);
    for (size_t i = 1; i <= 20; i++) {
        record_span(test, 1, 25);
        assert_int_equal(test->flushes, i / 4);
    }
    rig_free(test);
}

static void with_no_sink_drops_are_counted_and_reported(void **state) {
    (void)state;
    rig *test = rig_new(256, false);
    dhm_recorder *recorder = start(test);
    dhm_span outer = dhm_recorder_begin(recorder, 0, 0);
    for (int i = 0; i < 100; i++)
        record_span(test, 1, 10);
    dhm_recorder_end(recorder, outer);
    finish(test);
    size_t kept = dhm_profile_event_count(test->profile);
    assert_in_range(kept, 10, 100);
    assert_int_equal(dhm_recorder_dropped(recorder), 101 - kept);
    assert_int_equal(event_at(test, kept - 1).duration, 1000);
    char words[64];
    (void)snprintf(words, sizeof words, "%zu events were dropped", 101 - kept);
    assert_true(warns(test, words));
    rig_free(test);
}

static void what_could_never_fit_costs_only_itself(void **state) {
    (void)state;
    static const char large[300];
    rig *test = rig_new(256, false);
    dhm_recorder *recorder = start(test);
    dhm_recorder_end_with(recorder, dhm_recorder_begin(recorder, 1, 0), large, sizeof large);
    dhm_recorder_log(recorder, DHM_RECORDER_EVENT(.metadata = large, .metadata_size = SIZE_MAX));
    record_span(test, INT64_MIN, 5);
    finish(test);
    assert_int_equal(dhm_recorder_dropped(recorder), 2);
    assert_int_equal(event_at(test, 0).metadata_size, 0);
    assert_string_equal(event_at(test, 1).site->name, "-9223372036854775808");
    rig_free(test);
}

static void a_narrow_counter_may_wrap(void **state) {
    (void)state;
    rig *test = rig_new(512, true);
    test->options.clock.bits = 16;
    dhm_recorder *recorder = start(test);
    dhm_span outer = dhm_recorder_begin(recorder, 0, 0);
    for (int i = 0; i < 5; i++)
        record_span(test, 1, 50000);
    dhm_recorder_log(recorder,
                     DHM_RECORDER_EVENT(.id = 2, .start = 249000 % 65536, .end = 249500 % 65536));
    dhm_recorder_end(recorder, outer);
    finish(test);
    assert_int_equal(event_at(test, 5).start, 249000);
    assert_int_equal(event_at(test, 5).parent, 4);
    assert_int_equal(event_at(test, 6).duration, 250000);
    rig_free(test);
}

/* Each span's identifier is the time at which it began, and its metadata its duration. */
static size_t record_tree(rig *test, uint64_t *seed, int depth) {
    test->sink_refuses ^= random_below(seed, 12) == 0;
    uint64_t began = test->time += UINT64_C(1) << random_below(seed, 44);
    dhm_span span = dhm_recorder_begin(&test->recorder, (int64_t)began, UINT32_MAX - 1);
    size_t count = 1;
    for (uint32_t i = depth ? random_below(seed, 3) : 0; i > 0; i--)
        count += record_tree(test, seed, depth - 1);
    test->time += random_below(seed, 1000);
    uint64_t duration = test->time - began;
    dhm_recorder_end_with(&test->recorder, span, &duration, sizeof duration);
    return count;
}

static void what_is_kept_is_right_whatever_the_buffer_and_sink_do(void **state) {
    (void)state;
    for (uint64_t round = 1; round <= 300; round++) {
        uint64_t seed = round;
        rig *test = rig_new(DHM_RECORDER_MIN_BUFFER + random_below(&seed, 300), round % 4 != 0);
        dhm_recorder *recorder = start(test);
        size_t made = 0;
        for (int run = 0; run < 6; run++) {
            dhm_recorder_begin_run(recorder, "forward");
            made += 1 + record_tree(test, &seed, 7);
        }
        finish(test);
        size_t kept = dhm_profile_event_count(test->profile);
        assert_true(kept <= made && kept + dhm_recorder_dropped(recorder) >= made);
        assert_false(warns(test, "not ended"));
        for (size_t i = 0; i < kept; i++) {
            dhm_event event = event_at(test, i);
            assert_true(event.run >= 0);
            if (event.parent >= 0)
                assert_int_equal(strtoull(event.site->name, NULL, 10), event.start);
            if (event.metadata_size)
                assert_memory_equal(event.metadata, &event.duration, sizeof event.duration);
        }
        rig_free(test);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_off_until_enabled),
        cmocka_unit_test(an_unavailable_recorder_is_harmless),
        cmocka_unit_test(contradictions_are_refused_with_the_reason),
        cmocka_unit_test(the_bytes_are_those_of_the_fixture),
        cmocka_unit_test(a_stream_cut_anywhere_keeps_its_whole_events),
        cmocka_unit_test(a_damaged_stream_is_read_or_refused),
        cmocka_unit_test(switching_within_spans_never_mismatches_them),
        cmocka_unit_test(another_thread_may_switch_it),
        cmocka_unit_test(a_period_flushes_before_the_buffer_fills),
        cmocka_unit_test(with_no_sink_drops_are_counted_and_reported),
        cmocka_unit_test(what_could_never_fit_costs_only_itself),
        cmocka_unit_test(a_narrow_counter_may_wrap),
        cmocka_unit_test(what_is_kept_is_right_whatever_the_buffer_and_sink_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
