/* The comparison through its public header. */
#include "testing.h"

#include <dhmap/accuracy.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static dhm_tensors *open_side(const char *name) {
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/accuracy/data/%s", getenv("DHMAP_TESTS"), name);
    dhm_tensors *tensors = NULL;
    assert_ok(dhm_tensors_open(DHM_TENSORS(.path = path), &tensors, NULL));
    return tensors;
}

static void a_comparison_yields_points_and_culprits(void **state) {
    (void)state;
    dhm_tensors *reference = open_side("truncated_buffer/reference");
    dhm_tensors *test = open_side("truncated_buffer/test");
    assert_contains(dhm_tensors_file(test, 0), "run.etdump");
    assert_null(dhm_tensors_file(test, 3));
    dhm_accuracy *accuracy = NULL;
    assert_ok(dhm_accuracy_new(reference, test, NULL, &accuracy, NULL));
    assert_int_equal(dhm_accuracy_get_verdict(accuracy), DHM_ACCURACY_DIVERGES);
    assert_int_equal(dhm_accuracy_precision(accuracy), DHM_PRECISION_FLOAT);
    assert_true(isinf(dhm_accuracy_point(accuracy, 0)->sqnr_db));
    const dhm_culprit *culprit = dhm_accuracy_culprit(accuracy, 0);
    assert_ptr_equal(culprit->point, dhm_accuracy_point(accuracy, 2));
    assert_string_equal(culprit->point->module, "first.down");
    assert_int_equal(culprit->point->frame->line, 16);
    assert_null(dhm_accuracy_culprit(accuracy, 1));
    assert_string_equal(dhm_accuracy_missing(accuracy, 0), "second.down:linear:0:0");
    assert_null(dhm_accuracy_unpaired(accuracy, 0));
    assert_contains(dhm_accuracy_warning(accuracy, 0), "cut off");
    dhm_accuracy_free(accuracy);
    dhm_tensors_free(test);
    dhm_tensors_free(reference);
}

static void bad_arguments_are_refused(void **state) {
    (void)state;
    dhm_tensors *test = NULL;
    dhm_accuracy *accuracy = NULL;
    dhm_output *output = NULL;
    assert_int_equal(dhm_tensors_open(NULL, &test, NULL), DHM_ERROR_ARGUMENT);
    assert_int_equal(dhm_accuracy_new(NULL, NULL, NULL, &accuracy, NULL), DHM_ERROR_ARGUMENT);
    assert_null(dhm_accuracy_point(NULL, 0));
    test = open_side("multi_output/eager.safetensors");
    assert_int_equal(dhm_accuracy_new(NULL, test, DHM_ACCURACY(.precision = 7), &accuracy, NULL),
                     DHM_ERROR_ARGUMENT);
    assert_ok(dhm_accuracy_new(NULL, test, NULL, &accuracy, NULL));
    assert_int_equal(dhm_accuracy_get_verdict(accuracy), DHM_ACCURACY_LISTED);
    assert_ok(dhm_output_to_memory(&output, NULL));
    assert_int_equal(dhm_accuracy_print(accuracy, DHM_REPORT(.format = "pprof"), output, NULL),
                     DHM_ERROR_ARGUMENT);
    dhm_output_free(output);
    dhm_accuracy_free(accuracy);
    dhm_tensors_free(test);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_comparison_yields_points_and_culprits),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
