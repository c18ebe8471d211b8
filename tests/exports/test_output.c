/* Outputs that are misused. */
#include "testing.h"

#include <dhmap/output.h>

static void a_write_to_a_finished_file_is_not_lost_in_silence(void **state) {
    (void)state;
    dhm_output *output;
    assert_ok(dhm_output_to_file("/dev/null", &output, NULL));
    assert_ok(dhm_output_finish(output, NULL));
    assert_ok(dhm_output_finish(output, NULL));
    dhm_output_text(output, "late");
    assert_int_equal(dhm_output_finish(output, NULL), DHM_ERROR_IO);
    dhm_output_free(output);
}

static void an_output_needs_a_place(void **state) {
    (void)state;
    assert_int_equal(dhm_output_to_memory(NULL, NULL), DHM_ERROR_ARGUMENT);
    assert_int_equal(dhm_output_to_stream(stdout, NULL, NULL), DHM_ERROR_ARGUMENT);
    assert_int_equal(dhm_output_to_file("/dev/null", NULL, NULL), DHM_ERROR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_write_to_a_finished_file_is_not_lost_in_silence),
        cmocka_unit_test(an_output_needs_a_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
