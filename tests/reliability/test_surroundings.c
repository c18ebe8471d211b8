/* Results do not depend on other threads or on the locale. */
#include "testing.h"

#include "exercise.h"

#include <dhmap/profile.h>

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct job {
    const test_case *loaded;
    dhm_output *output;
    dhm_status status;
} job;

static void *run_job(void *argument) {
    job *work = argument;
    work->status = dhm_output_to_memory(&work->output, NULL);
    if (work->status == DHM_OK)
        work->status = exercise(work->loaded, -1, work->output, NULL);
    return NULL;
}

/* Frees `actual`'s output. */
static void assert_same_result(job *actual, const job *expected) {
    assert_ok(expected->status);
    assert_ok(actual->status);
    size_t sizes[2];
    const char *got = dhm_output_bytes(actual->output, &sizes[0]);
    const char *wanted = dhm_output_bytes(expected->output, &sizes[1]);
    if (sizes[0] != sizes[1] || memcmp(got, wanted, sizes[0]) != 0)
        fail_msg("%s gives another result", actual->loaded->name);
    dhm_output_free(actual->output);
}

static void separate_objects_work_on_separate_threads(void **state) {
    (void)state;
    enum { THREADS = 3 };
    test_case loaded;
    for (size_t i = 0; case_open(i, &loaded); i++) {
        job jobs[THREADS];
        pthread_t threads[THREADS];
        for (int j = 0; j < THREADS; j++) {
            jobs[j] = (job){&loaded};
            assert_int_equal(pthread_create(&threads[j], NULL, run_job, &jobs[j]), 0);
        }
        for (int j = 0; j < THREADS; j++)
            assert_int_equal(pthread_join(threads[j], NULL), 0);
        for (int j = 1; j < THREADS; j++)
            assert_same_result(&jobs[j], &jobs[0]);
        dhm_output_free(jobs[0].output);
        case_close(&loaded);
    }
}

/* This is where ThreadSanitizer sees the library's own threads. */
static void a_large_trace_gives_the_same_result_each_time(void **state) {
    (void)state;
    enum { COPIES = 400 };
    test_case loaded;
    assert_true(case_open(0, &loaded));
    size_t size = loaded.files[TRACE].size;
    char *joined = malloc(size * COPIES);
    assert_non_null(joined);
    for (size_t i = 0; i < COPIES; i++)
        memcpy(joined + i * size, loaded.files[TRACE].data, size);
    dhi_input_replace(&loaded.files[TRACE], joined, size * COPIES);
    job jobs[2] = {{&loaded}, {&loaded}};
    run_job(&jobs[0]);
    run_job(&jobs[1]);
    assert_same_result(&jobs[0], &jobs[1]);
    dhm_output_free(jobs[1].output);
    case_close(&loaded);
}

static void a_map_is_opened_while_a_large_dump_is_read(void **state) {
    (void)state;
    enum { COPIES = 200 };
    test_case loaded;
    char path[] = "/tmp/dhmap-large-XXXXXX";
    FILE *joined = fdopen(mkstemp(path), "wb");
    assert_true(case_open(0, &loaded) && joined);
    for (size_t i = 0; i < COPIES; i++)
        assert_int_equal(fwrite(loaded.files[TRACE].data, loaded.files[TRACE].size, 1, joined), 1);
    assert_int_equal(fclose(joined), 0);
    const char *const paths[] = {path};
    const dhm_open_options *source = DHM_OPEN(.source = loaded.paths[MAP]);
    dhm_map *map;
    dhm_profile *profile;
    assert_int_equal(dhm_profile_read(paths, 1, DHM_PROFILE(.open = source), &profile, NULL),
                     DHM_ERROR_ARGUMENT);
    assert_ok(
        dhm_profile_read(paths, 1, DHM_PROFILE(.open = source, .opened = &map), &profile, NULL));
    assert_string_equal(dhm_profile_method(profile, 0, NULL), "forward");
    assert_int_equal(remove(path), 0);
    dhm_profile_free(profile);
    dhm_map_free(map);
    case_close(&loaded);
}

static void a_decimal_comma_changes_nothing(void **state) {
    (void)state;
    const char *german = "de_DE.UTF-8";
    if (!setlocale(LC_ALL, german)) {
        assert_null(getenv("DHMAP_NO_SKIPS"));
        print_message("the locale %s is not installed\n", german);
        skip();
    }
    assert_string_equal(localeconv()->decimal_point, ",");
    test_case loaded;
    for (size_t i = 0; case_open(i, &loaded); i++) {
        job jobs[2] = {{&loaded}, {&loaded}};
        assert_non_null(setlocale(LC_ALL, german));
        run_job(&jobs[0]);
        assert_non_null(setlocale(LC_ALL, "C"));
        run_job(&jobs[1]);
        assert_same_result(&jobs[0], &jobs[1]);
        dhm_output_free(jobs[1].output);
        case_close(&loaded);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(separate_objects_work_on_separate_threads),
        cmocka_unit_test(a_large_trace_gives_the_same_result_each_time),
        cmocka_unit_test(a_map_is_opened_while_a_large_dump_is_read),
        cmocka_unit_test(a_decimal_comma_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
