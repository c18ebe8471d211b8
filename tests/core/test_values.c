/* The data types and shapes of a graph's values. */
#include "testing.h"

#include <dhmap/dhmap.h>
#include <dhmap/import.h>

#include <stdio.h>
#include <stdlib.h>

static dhm_map *described_map(void) {
    dhm_map *map = dhm_map_new();
    dhm_graph *graph;
    assert_ok(dhm_map_add_method(map, "forward", &graph, NULL));
    assert_ok(dhm_graph_add(
        graph, DHM_NODE(.name = "sum", .inputs = (const char *[]){"x", "w", "u"}, .input_count = 3),
        NULL, NULL));
    char symbol[] = "2*s0";
    const dhm_value_info *x =
        DHM_VALUE(.name = "x", .dtype = "int8", .rank = 3, .sizes = (int64_t[]){-1, 5000000000, -1},
                  .symbols = (const char *[]){symbol, "ignored", ""});
    assert_ok(dhm_graph_describe_value(graph, x, NULL));
    assert_int_equal(dhm_graph_describe_value(graph, x, NULL), DHM_ERROR_DUPLICATE);
    symbol[0] = '?';
    assert_ok(dhm_graph_describe_value(graph, DHM_VALUE(.name = "w", .rank = -1), NULL));
    assert_ok(dhm_graph_describe_value(graph, DHM_VALUE(.name = "sum", .dtype = "int32"), NULL));
    assert_int_equal(dhm_graph_describe_value(graph, DHM_VALUE(.name = "u", .rank = 1), NULL),
                     DHM_ERROR_ARGUMENT);
    assert_int_equal(
        dhm_graph_describe_value(graph, DHM_VALUE(.name = "u", .sizes = x->sizes), NULL),
        DHM_ERROR_ARGUMENT);
    assert_int_equal(
        dhm_graph_describe_value(
            graph, DHM_VALUE(.name = "u", .rank = 1, .sizes = (int64_t[]){INT64_MAX}), NULL),
        DHM_ERROR_ARGUMENT);
    return map;
}

/* Frees the map. */
static void assert_described(dhm_map *map) {
    const dhm_node *node = dhm_graph_node(dhm_method_graph(dhm_map_method(map, 0)), 0);
    const dhm_value *x = dhm_node_input(node, 0);
    assert_string_equal(dhm_value_name(x), "x");
    assert_string_equal(dhm_value_dtype(x), "int8");
    assert_true(dhm_value_rank(x) == 3 && dhm_value_size(x, 1) == 5000000000);
    assert_string_equal(dhm_value_symbol(x, 0), "2*s0");
    for (size_t axis = 1; axis < 4; axis++)
        assert_null(dhm_value_symbol(x, axis));
    assert_true(dhm_value_size(x, 0) == DHM_UNKNOWN_SIZE && dhm_value_size(x, 2) == -1);
    assert_non_null(dhm_node_input(node, 1));
    assert_true(dhm_value_rank(dhm_node_input(node, 1)) == DHM_UNKNOWN_SIZE);
    assert_true(dhm_value_rank(dhm_node_output(node, 0)) == 0);
    assert_null(dhm_node_input(node, 2));
    assert_null(dhm_node_input(node, 3));
    assert_null(dhm_value_dtype(dhm_node_output(node, 1)));
    dhm_map_free(map);
}

static void descriptions_are_copied(void **state) {
    (void)state;
    assert_described(described_map());
}

static void a_sidecar_and_a_composition_keep_them(void **state) {
    (void)state;
    dhm_map *map = described_map();
    dhm_map *other;
    assert_ok(dhm_sidecar_write(map, "test_values.dhmap", NULL));
    assert_ok(dhm_sidecar_read("test_values.dhmap", &other, NULL));
    assert_int_equal(remove("test_values.dhmap"), 0);
    assert_null(dhm_map_warning(other, 0));
    assert_described(other);
    assert_ok(dhm_map_compose(map, map, &other, NULL));
    dhm_map_free(map);
    assert_described(other);
}

static void a_map_by_hand_names_a_bad_size(void **state) {
    (void)state;
    const char *sizes[] = {"-2", "[1]", "''", "3.5", "None", "9223372036854775807"};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        char text[96];
        (void)snprintf(text, sizeof text, "methods: [{name: f, values: [{name: x, shape: [%s]}]}]",
                       sizes[i]);
        dhm_map *map;
        dhm_error error;
        assert_int_equal(dhm_sidecar_parse(text, strlen(text), NULL, &map, &error),
                         DHM_ERROR_MALFORMED);
        assert_contains(error.message, "a size must be");
    }
}

static void a_record_gives_them(void **state) {
    (void)state;
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/data/captures/cnn_xnnpack/model.etrecord",
                   getenv("DHMAP_TESTS"));
    dhm_map *map;
    assert_ok(dhm_map_open(DHM_OPEN(.source = path), &map, NULL));
    const dhm_node *conv = dhm_graph_node(dhm_method_graph(dhm_map_method(map, 0)), 0);
    const dhm_value *image = dhm_node_input(conv, 0);
    assert_string_equal(dhm_value_dtype(image), "float32");
    assert_true(dhm_value_rank(image) == 4 && dhm_value_size(image, 1) == 3);
    assert_true(dhm_value_size(dhm_node_output(conv, 0), 1) ==
                dhm_value_size(dhm_node_input(conv, 1), 0));
    dhm_map_free(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(descriptions_are_copied),
        cmocka_unit_test(a_sidecar_and_a_composition_keep_them),
        cmocka_unit_test(a_map_by_hand_names_a_bad_size),
        cmocka_unit_test(a_record_gives_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
