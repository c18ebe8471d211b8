/* The diff through its public header. */
#include "testing.h"

#include <dhmap/diff.h>

#include <stdio.h>

static dhm_timings *side_of(const char *unit, int time) {
    char text[512];
    int size = snprintf(
        text, sizeof text,
        "{\"format\": \"dhmap-report\", \"version\": 1, \"by\": \"op\", \"unit\": \"%s\","
        "\"rows\": [{\"method\": \"forward\", \"name\": \"sin\", \"match\": \"exact\","
        "\"members\": [{\"module\": \"head\", \"op\": \"sin\", \"occurrence\": 0}], \"mean\": %d}],"
        "\"methods\": [{\"method\": \"forward\", \"runs\": 9, \"mean\": %d,"
        "\"standard_error\": 1, \"degrees_of_freedom\": 8}]}",
        unit, time, time);
    dhm_timings *timings = NULL;
    assert_ok(dhm_timings_parse(text, (size_t)size, "report.json", NULL, &timings, NULL));
    return timings;
}

static void a_diff_yields_methods_rows_and_a_verdict(void **state) {
    (void)state;
    dhm_timings *before = side_of("ns", 100);
    dhm_timings *after = side_of("ns", 150);
    dhm_diff *diff = NULL;
    assert_ok(
        dhm_diff_new(before, after, DHM_DIFF(.has_limit = true, .fail_above = 40), &diff, NULL));
    assert_true(dhm_diff_regressed(diff));
    assert_string_equal(dhm_gate_name(dhm_diff_gate(diff)), "failed");
    assert_true(dhm_diff_method(diff, 0)->has_noise);
    const dhm_change *row = dhm_diff_row(diff, 0);
    assert_string_equal(row->module, "head");
    assert_string_equal(dhm_trend_name(row->trend), "slower");
    assert_int_equal(row->new_time - row->old_time, 50);
    assert_int_equal(row->new_runs, 9);
    assert_null(dhm_diff_row(diff, 1));
    assert_null(dhm_diff_method(diff, 1));
    assert_null(dhm_diff_warning(diff, 0));

    dhm_output *output = NULL;
    assert_ok(dhm_output_to_memory(&output, NULL));
    assert_int_equal(dhm_diff_print(diff, DHM_DIFF_PRINT(.format = "xml"), output, NULL),
                     DHM_ERROR_ARGUMENT);
    assert_ok(dhm_diff_print(diff, NULL, output, NULL));
    assert_ok(dhm_output_finish(output, NULL));
    size_t size;
    assert_contains(dhm_output_bytes(output, &size), "100 ns -> 150 ns per run, +50.0%");
    dhm_output_free(output);
    dhm_diff_free(diff);
    dhm_timings_free(before);
    dhm_timings_free(after);
}

static void a_refusal_changes_nothing(void **state) {
    (void)state;
    dhm_timings *time = side_of("ns", 100);
    dhm_timings *cycles = side_of("cycles", 100);
    dhm_diff *diff = NULL;
    dhm_error error;
    assert_int_equal(dhm_diff_new(time, cycles, NULL, &diff, &error), DHM_ERROR_MISMATCH);
    assert_contains(error.message, "the units differ");
    assert_int_equal(dhm_diff_new(time, NULL, NULL, &diff, NULL), DHM_ERROR_ARGUMENT);
    assert_int_equal(dhm_diff_new(time, time, DHM_DIFF(.by = DHM_BY_LINE), &diff, NULL),
                     DHM_ERROR_ARGUMENT);
    assert_int_equal(
        dhm_diff_new(time, time, DHM_DIFF(.has_limit = true, .fail_above = -1), &diff, NULL),
        DHM_ERROR_ARGUMENT);
    assert_null(diff);
    dhm_timings_free(time);
    dhm_timings_free(cycles);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_diff_yields_methods_rows_and_a_verdict),
        cmocka_unit_test(a_refusal_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
