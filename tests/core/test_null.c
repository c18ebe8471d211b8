/* NULL in place of an object is an error for a call that can fail, and harmless for any other. */
#include "testing.h"

#include <dhmap/accuracy.h>
#include <dhmap/dhmap.h>
#include <dhmap/diff.h>
#include <dhmap/explain.h>
#include <dhmap/files.h>
#include <dhmap/inspect.h>
#include <dhmap/memory.h>
#include <dhmap/size.h>

#define assert_refused(call) assert_int_equal(call, DHM_ERROR_ARGUMENT)

static void nothing_is_made_from_null(void **state) {
    (void)state;
    assert_refused(dhm_accuracy_new(NULL, NULL, NULL, &(dhm_accuracy *){NULL}, NULL));
    assert_refused(dhm_explanation_new(NULL, NULL, &(dhm_explanation *){NULL}, NULL));
    assert_refused(dhm_graph_describe_value(NULL, DHM_VALUE(.name = "x"), NULL));
    assert_refused(dhm_map_add_steps(NULL, "forward", 0, &(dhm_step){.type = "Sin"}, 1, NULL));
    assert_refused(dhm_map_find(NULL, DHM_QUERY(.module = ""), &(dhm_hits *){NULL}, NULL));
    assert_refused(dhm_memory_read(NULL, &(dhm_memory *){NULL}, NULL));
    assert_refused(dhm_size_read(NULL, &(dhm_size *){NULL}, NULL));
    assert_refused(dhm_size_view_new(NULL, NULL, &(dhm_size_view *){NULL}, NULL));
    assert_refused(dhm_size_view_new(NULL, NULL, NULL, NULL));
    assert_refused(dhm_tensors_open(NULL, &(dhm_tensors *){NULL}, NULL));
}

static void a_result_needs_a_place_and_a_map_its_details(void **state) {
    (void)state;
    dhm_map *map = dhm_map_new();
    dhm_graph *graph = NULL;
    assert_ok(dhm_map_add_method(map, "forward", &graph, NULL));
    assert_refused(dhm_graph_describe_value(graph, NULL, NULL));
    assert_refused(dhm_map_add_steps(map, NULL, 0, &(dhm_step){.type = "Sin"}, 1, NULL));
    assert_refused(dhm_map_add_steps(map, "forward", 0, NULL, 1, NULL));
    assert_refused(dhm_map_find(map, NULL, &(dhm_hits *){NULL}, NULL));
    assert_refused(dhm_map_find(map, DHM_QUERY(.module = ""), NULL, NULL));
    assert_refused(dhm_files_find(DHM_FILES(.map = "map"), NULL, NULL));
    assert_refused(dhm_memory_read(DHM_MEMORY(.program = "model"), NULL, NULL));
    assert_refused(dhm_size_read(DHM_SIZE(.program = "model"), NULL, NULL));
    assert_refused(dhm_tensors_open(DHM_TENSORS(.path = "run"), NULL, NULL));
    assert_null(dhm_graph_find_value(graph, NULL));
    dhm_map_free(map);
}

static void null_is_not_printed(void **state) {
    (void)state;
    dhm_output *output = NULL;
    assert_ok(dhm_output_to_memory(&output, NULL));
    assert_refused(dhm_accuracy_print(NULL, NULL, output, NULL));
    assert_refused(dhm_explanation_print(NULL, NULL, output, NULL));
    assert_refused(dhm_hits_print(NULL, NULL, output, NULL));
    assert_refused(dhm_memory_print(NULL, NULL, output, NULL));
    assert_refused(dhm_size_print(NULL, NULL, output, NULL));
    assert_refused(dhm_size_print(NULL, NULL, NULL, NULL));
    dhm_output_free(output);
}

static void null_holds_nothing(void **state) {
    (void)state;
    const void *const items[] = {
        dhm_accuracy_culprit(NULL, 0),
        dhm_accuracy_missing(NULL, 0),
        dhm_accuracy_point(NULL, 0),
        dhm_accuracy_unpaired(NULL, 0),
        dhm_accuracy_warning(NULL, 0),
        dhm_entries_op(NULL, 0),
        dhm_explanation_finding(NULL, 0),
        dhm_graph_find_value(NULL, "x"),
        dhm_hits_at(NULL, 0),
        dhm_map_note(NULL),
        dhm_memory_method(NULL, 0),
        dhm_node_input(NULL, 0),
        dhm_node_output(NULL, 0),
        dhm_output_temporary(NULL),
        dhm_profile_note(NULL, 0),
        dhm_profile_phase(NULL, 0),
        dhm_size_file(NULL, 0),
        dhm_size_view_row(NULL, 0),
        dhm_size_warning(NULL, 0),
        dhm_tensors_file(NULL, 0),
        dhm_value_dtype(NULL),
        dhm_value_name(NULL),
        dhm_value_symbol(NULL, 0),
    };
    for (size_t i = 0; i < sizeof items / sizeof items[0]; i++)
        assert_null(items[i]);
    assert_int_equal(dhm_accuracy_get_verdict(NULL), DHM_ACCURACY_INCONCLUSIVE);
    assert_int_equal(dhm_accuracy_precision(NULL), DHM_PRECISION_FROM_FILES);
    assert_int_equal(dhm_diff_gate(NULL), DHM_GATE_NONE);
    assert_int_equal(dhm_entries_source(NULL, 0), DHM_SOURCE_UNKNOWN);
    assert_int_equal(dhm_hits_count(NULL), 0);
    assert_int_equal(dhm_size_total(NULL) | dhm_size_duplicated(NULL) | dhm_size_absent(NULL), 0);
    assert_false(dhm_size_view_exceeds(NULL));
    assert_int_equal(dhm_value_rank(NULL), DHM_UNKNOWN_SIZE);
    assert_int_equal(dhm_value_size(NULL, 0), DHM_UNKNOWN_SIZE);

    dhm_output_set_screen(NULL, 80, 24);
    dhm_accuracy_free(NULL);
    dhm_explanation_free(NULL);
    dhm_files_free(NULL);
    dhm_hits_free(NULL);
    dhm_memory_free(NULL);
    dhm_size_free(NULL);
    dhm_size_view_free(NULL);
    dhm_tensors_free(NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_made_from_null),
        cmocka_unit_test(a_result_needs_a_place_and_a_map_its_details),
        cmocka_unit_test(null_is_not_printed),
        cmocka_unit_test(null_holds_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
