#include "testing.h"

#include <dhmap/dhmap.h>

typedef struct fixture {
    dhm_map *map;
    dhm_graph *graph;
} fixture;

static int set_up(void **state) {
    static fixture made;
    made.map = dhm_map_new();
    *state = &made;
    return (int)dhm_map_add_method(made.map, "forward", &made.graph, NULL);
}

static int tear_down(void **state) {
    dhm_map_free(((fixture *)*state)->map);
    return 0;
}

static dhm_node *add(dhm_graph *graph, const dhm_node_info *info) {
    dhm_node *node = NULL;
    assert_ok(dhm_graph_add(graph, info, &node, NULL));
    return node;
}

static dhm_graph *subgraph_of(dhm_node *node) {
    dhm_graph *graph = NULL;
    assert_ok(dhm_node_add_subgraph(node, &graph, NULL));
    return graph;
}

static void assert_handles(dhm_node *const *nodes, const dhm_handle *expected, size_t count) {
    for (size_t i = 0; i < count; i++)
        assert_int_equal(dhm_node_handle(nodes[i]), expected[i]);
}

static void subgraphs_are_numbered_level_by_level(void **state) {
    dhm_graph *top = ((fixture *)*state)->graph;
    dhm_node *nodes[6];
    nodes[0] = add(top, DHM_NODE(.name = "cond"));
    nodes[1] = add(subgraph_of(nodes[0]), DHM_NODE(.name = "map"));
    nodes[2] = add(subgraph_of(nodes[1]), DHM_NODE(.name = "deepest"));
    nodes[3] = add(subgraph_of(nodes[0]), DHM_NODE(.name = "otherwise"));
    nodes[4] = add(top, DHM_NODE(.name = "scan"));
    nodes[5] = add(subgraph_of(nodes[4]), DHM_NODE(.name = "body"));
    assert_ok(dhm_graph_assign_handles(top, DHM_ASSIGN_ALL, NULL));
    assert_handles(nodes, (dhm_handle[]){1, 3, 6, 4, 2, 5}, 6);
}

static void inputs_and_outputs_can_be_left_out_and_filled_in_later(void **state) {
    dhm_graph *graph = ((fixture *)*state)->graph;
    dhm_node *nodes[3];
    nodes[0] = add(graph, DHM_NODE(.name = "x", .kind = DHM_NODE_INPUT));
    nodes[1] = add(graph, DHM_NODE(.name = "sin"));
    nodes[2] = add(graph, DHM_NODE(.name = "out", .kind = DHM_NODE_OUTPUT));
    assert_ok(dhm_graph_assign_handles(graph, DHM_ASSIGN_OPERATORS, NULL));
    assert_handles(nodes, (dhm_handle[]){DHM_NO_HANDLE, 1, DHM_NO_HANDLE}, 3);
    assert_ok(dhm_graph_assign_handles(graph, DHM_ASSIGN_ALL, NULL));
    assert_handles(nodes, (dhm_handle[]){2, 1, 3}, 3);
    assert_int_equal(dhm_node_handle(add(graph, DHM_NODE(.name = "alloc"))), DHM_NO_HANDLE);
}

static void nodes_of_one_origin_share_a_handle_across_calls(void **state) {
    dhm_graph *graph = ((fixture *)*state)->graph;
    dhm_node *nodes[5];
    nodes[0] = add(graph, DHM_NODE(.name = "permute", .origin = "linear"));
    nodes[1] = add(graph, DHM_NODE(.name = "relu"));
    nodes[2] = add(graph, DHM_NODE(.name = "addmm", .origin = "linear"));
    assert_ok(dhm_graph_assign_handles(graph, DHM_ASSIGN_ALL, NULL));
    nodes[3] = add(graph, DHM_NODE(.name = "view", .origin = "linear"));
    nodes[4] = add(graph, DHM_NODE(.name = "tanh", .origin = "other"));
    assert_ok(dhm_graph_assign_handles(graph, DHM_ASSIGN_ALL, NULL));
    assert_handles(nodes, (dhm_handle[]){1, 2, 1, 1, 3}, 5);

    const dhm_method *method = dhm_map_method(((fixture *)*state)->map, 0);
    size_t cursor = 0;
    assert_ptr_equal(dhm_method_next_with_handle(method, 1, &cursor), nodes[0]);
    assert_ptr_equal(dhm_method_next_with_handle(method, 1, &cursor), nodes[2]);
    assert_ptr_equal(dhm_method_next_with_handle(method, 1, &cursor), nodes[3]);
    assert_null(dhm_method_next_with_handle(method, 1, &cursor));
}

static void a_callers_handles_are_kept_and_never_reused(void **state) {
    dhm_graph *graph = ((fixture *)*state)->graph;
    dhm_node *nodes[3];
    nodes[0] = add(graph, DHM_NODE(.name = "new"));
    nodes[1] = add(graph, DHM_NODE(.name = "zero", .has_handle = true, .handle = 0));
    nodes[2] = add(graph, DHM_NODE(.name = "sparse", .has_handle = true, .handle = 4000000000U));
    assert_ok(dhm_graph_assign_handles(graph, DHM_ASSIGN_ALL, NULL));
    assert_handles(nodes, (dhm_handle[]){4000000001U, 0, 4000000000U}, 3);
}

static void running_out_of_handles_changes_nothing(void **state) {
    dhm_graph *graph = ((fixture *)*state)->graph;
    add(graph, DHM_NODE(.name = "high", .has_handle = true, .handle = DHM_NO_HANDLE - 2));
    dhm_node *fits = add(graph, DHM_NODE(.name = "fits"));
    add(graph, DHM_NODE(.name = "one_too_many"));
    dhm_error error;
    assert_int_equal(dhm_graph_assign_handles(graph, DHM_ASSIGN_ALL, &error), DHM_ERROR_LIMIT);
    assert_contains(error.message, "one_too_many");
    assert_int_equal(dhm_node_handle(fits), DHM_NO_HANDLE);
}

static void the_users_frame_is_the_innermost_outside_packages(void **state) {
    const dhm_frame frames[] = {{"/src/net.py", 44, "forward"},
                                {"/src/block.py", 15, "forward"},
                                {"/env/site-packages/torch/conv.py", 565, "forward"}};
    dhm_node *node = add(((fixture *)*state)->graph,
                         DHM_NODE(.name = "conv", .frames = frames, .frame_count = 3));
    assert_string_equal(dhm_node_user_frame(node)->file, "/src/block.py");
    assert_int_equal(dhm_node_user_frame(node)->line, 15);
}

static void option_structs_can_shrink_and_grow(void **state) {
    dhm_graph *graph = ((fixture *)*state)->graph;
    dhm_node_info older = {.size = offsetof(dhm_node_info, op), .name = "old", .op = "unseen"};
    assert_null(dhm_node_get(add(graph, &older))->op);

    struct {
        dhm_node_info info;
        size_t future;
    } newer = {{.size = sizeof newer, .name = "new"}, 0};
    assert_ok(dhm_graph_add(graph, &newer.info, NULL, NULL));
    newer.future = 1;
    assert_int_equal(dhm_graph_add(graph, &newer.info, NULL, NULL), DHM_ERROR_VERSION);
    assert_int_equal(dhm_graph_add(graph, &(dhm_node_info){.name = "unsized"}, NULL, NULL),
                     DHM_ERROR_ARGUMENT);
    assert_int_equal(dhm_graph_add(graph, DHM_NODE(.op = "nameless"), NULL, NULL),
                     DHM_ERROR_ARGUMENT);
    assert_int_equal(dhm_graph_node_count(graph), 2);
}

static void methods_and_instructions_are_added_once(void **state) {
    dhm_map *map = ((fixture *)*state)->map;
    assert_int_equal(dhm_map_add_method(map, "forward", NULL, NULL), DHM_ERROR_DUPLICATE);
    assert_ok(dhm_map_add_kernel(map, "forward", 7, "aten::sin.out", 1, NULL));
    assert_ok(dhm_map_add_kernel(map, "forward", 2, "aten::cos.out", 2, NULL));
    assert_int_equal(dhm_map_add_kernel(map, "forward", 7, NULL, 3, NULL), DHM_ERROR_DUPLICATE);
    assert_int_equal(dhm_map_add_kernel(map, "backward", 0, NULL, 3, NULL), DHM_ERROR_NOT_FOUND);
    const dhm_method *method = dhm_map_find_method(map, "forward");
    assert_int_equal(dhm_method_instruction(method, 0)->index, 2);
    assert_string_equal(dhm_method_find_instruction(method, 7)->op, "aten::sin.out");
    assert_null(dhm_method_find_instruction(method, 3));
}

static void an_instruction_stays_where_it_is_while_others_are_added(void **state) {
    dhm_map *map = ((fixture *)*state)->map;
    assert_ok(dhm_map_add_kernel(map, "forward", 500, "aten::sin.out", 1, NULL));
    const dhm_instruction *held = dhm_method_instruction(dhm_map_method(map, 0), 0);
    for (uint32_t index = 0; index < 100; index++)
        assert_ok(dhm_map_add_kernel(map, "forward", index, NULL, 2, NULL));
    assert_ptr_equal(held, dhm_method_find_instruction(dhm_map_method(map, 0), 500));
    assert_string_equal(held->op, "aten::sin.out");
}

static void accessors_take_the_null_that_another_gave(void **state) {
    (void)state;
    size_t cursor = 0;
    const dhm_method *method = dhm_map_find_method(NULL, "forward");
    const dhm_graph *graph = dhm_method_graph(method);
    const dhm_node *node = dhm_graph_node(graph, 0);
    const void *results[] = {method,
                             graph,
                             node,
                             dhm_map_method(NULL, 0),
                             dhm_map_warning(NULL, 0),
                             dhm_map_fingerprint(NULL),
                             dhm_map_program_name(NULL),
                             dhm_method_name(method),
                             dhm_method_instruction(method, 0),
                             dhm_method_find_instruction(method, 0),
                             dhm_method_next_with_handle(method, 1, &cursor),
                             dhm_node_get(node),
                             dhm_node_subgraph(node, 0),
                             dhm_node_user_frame(node)};
    for (size_t i = 0; i < COUNT(results); i++)
        assert_null(results[i]);
    assert_int_equal(dhm_map_method_count(NULL), 0);
    assert_int_equal(dhm_method_instruction_count(method) + dhm_graph_node_count(graph), 0);
    dhm_output_text(NULL, "lost");
    assert_int_equal(dhm_output_finish(NULL, NULL), DHM_ERROR_ARGUMENT);
}

static void steps_are_copied_and_give_the_call_their_handles(void **state) {
    dhm_map *map = ((fixture *)*state)->map;
    dhm_builder *builder = dhm_builder_new(DHM_IDS_GENERATED);
    assert_ok(dhm_map_add_delegate(map, "forward", 0, "Toy", builder, NULL));
    dhm_builder_free(builder);
    char type[] = "Conv";
    dhm_step steps[] = {{.type = type, .handles = (dhm_handle[]){4, 2}, .handle_count = 2}, {0}};
    assert_int_equal(dhm_map_add_steps(map, "forward", 0, steps, 2, NULL), DHM_ERROR_ARGUMENT);
    assert_int_equal(dhm_map_add_steps(map, "forward", 1, steps, 1, NULL), DHM_ERROR_NOT_FOUND);
    assert_ok(dhm_map_add_steps(map, "forward", 0, steps, 1, NULL));
    assert_int_equal(dhm_map_add_steps(map, "forward", 0, steps, 1, NULL), DHM_ERROR_DUPLICATE);
    type[0] = '?';
    const dhm_instruction *call = dhm_method_instruction(dhm_map_method(map, 0), 0);
    assert_string_equal(call->steps[0].type, "Conv");
    assert_int_equal(call->handle_count, 2);
    assert_memory_equal(call->handles, ((dhm_handle[]){2, 4}), 2 * sizeof(dhm_handle));
}

#define GRAPH_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        GRAPH_TEST(subgraphs_are_numbered_level_by_level),
        GRAPH_TEST(inputs_and_outputs_can_be_left_out_and_filled_in_later),
        GRAPH_TEST(nodes_of_one_origin_share_a_handle_across_calls),
        GRAPH_TEST(a_callers_handles_are_kept_and_never_reused),
        GRAPH_TEST(running_out_of_handles_changes_nothing),
        GRAPH_TEST(the_users_frame_is_the_innermost_outside_packages),
        GRAPH_TEST(option_structs_can_shrink_and_grow),
        GRAPH_TEST(methods_and_instructions_are_added_once),
        GRAPH_TEST(an_instruction_stays_where_it_is_while_others_are_added),
        GRAPH_TEST(steps_are_copied_and_give_the_call_their_handles),
        GRAPH_TEST(accessors_take_the_null_that_another_gave),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
