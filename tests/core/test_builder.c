#include "testing.h"

#include <dhmap/dhmap.h>

#include <stdio.h>

#define NONE DHM_NO_HANDLE

/* input, alloc, sin, alloc, cos, output */
static const dhm_handle handles[] = {1, NONE, 2, NONE, 3, 4};
static dhm_node *nodes[COUNT(handles)];

static int make_graph(void **state) {
    static const char *const names[] = {"input", "alloc", "sin", "alloc", "cos", "output"};
    dhm_graph *graph = NULL;
    *state = dhm_map_new();
    dhm_status status = dhm_map_add_method(*state, "forward", &graph, NULL);
    for (size_t i = 0; i < COUNT(names) && status == DHM_OK; i++)
        status = dhm_graph_add(graph,
                               DHM_NODE(.name = names[i], .has_handle = true, .handle = handles[i]),
                               &nodes[i], NULL);
    return (int)status;
}

static int free_graph(void **state) {
    dhm_map_free(*state);
    return 0;
}

static void assert_same_id(dhm_id actual, dhm_id expected) {
    assert_int_equal(actual.kind, expected.kind);
    if (expected.kind == DHM_ID_STRING)
        assert_string_equal(actual.text, expected.text);
    else
        assert_int_equal(actual.number, expected.number);
}

/* Inserts, and checks the identifier, its handles and its place at the end. */
static void assert_inserts(dhm_builder *builder, const dhm_insert *insert, dhm_id expected,
                           const dhm_handle *sorted, size_t count) {
    dhm_id id = {0};
    assert_ok(dhm_builder_insert(builder, insert, &id, NULL));
    assert_same_id(id, expected);
    const dhm_entries *entries = dhm_builder_entries(builder);
    dhm_entry entry = {0};
    assert_true(dhm_entries_find(entries, expected, &entry));
    assert_int_equal(entry.handle_count, count);
    assert_memory_equal(entry.handles, sorted, count * sizeof *sorted);
    assert_true(dhm_entries_at(entries, dhm_entries_count(entries) - 1, &entry));
    assert_same_id(entry.id, expected);
}

static void assert_refuses(dhm_builder *builder, const dhm_insert *insert, dhm_status status,
                           const char *named) {
    size_t before = dhm_entries_count(dhm_builder_entries(builder));
    dhm_error error;
    assert_int_equal(dhm_builder_insert(builder, insert, NULL, &error), status);
    assert_int_equal(error.status, status);
    assert_contains(error.message, named);
    assert_int_equal(dhm_entries_count(dhm_builder_entries(builder)), before);
}

static const dhm_handle all[] = {1, 2, 3, 4};

static void generated_identifiers_count_from_zero(void **state) {
    (void)state;
    dhm_builder *builder = dhm_builder_new(DHM_IDS_GENERATED);
    assert_inserts(builder, DHM_INSERT(.nodes = nodes, .node_count = 6), dhm_id_integer(0), all, 4);
    assert_inserts(builder, DHM_INSERT(.nodes = nodes, .node_count = 1), dhm_id_integer(1), all, 1);
    assert_inserts(builder, DHM_INSERT(.handles = &all[1], .handle_count = 1), dhm_id_integer(2),
                   &all[1], 1);
    assert_inserts(builder, DHM_INSERT(.handles = handles, .handle_count = 6), dhm_id_integer(3),
                   all, 4);

    size_t cursor = 0;
    dhm_entry entry = {0};
    for (const int64_t *id = (int64_t[]){0, 2, 3, -1}; *id >= 0; id++) {
        assert_true(dhm_entries_next_with_handle(dhm_builder_entries(builder), 2, &cursor, &entry));
        assert_int_equal(entry.id.number, *id);
    }
    assert_false(dhm_entries_next_with_handle(dhm_builder_entries(builder), 2, &cursor, &entry));
    dhm_builder_free(builder);
}

static void manual_identifiers_come_back(void **state) {
    (void)state;
    const dhm_id ids[] = {dhm_id_integer(22), dhm_id_integer(55), dhm_id_string("22"),
                          dhm_id_string("55")};
    dhm_builder *by_nodes = dhm_builder_new(DHM_IDS_MANUAL);
    dhm_builder *by_handles = dhm_builder_new(DHM_IDS_MANUAL);
    for (size_t i = 0; i < COUNT(ids); i++) {
        size_t given = i % 2 ? 1 : 6;
        size_t kept = i % 2 ? 1 : 4;
        assert_inserts(by_nodes, DHM_INSERT(.nodes = nodes, .node_count = given, .id = ids[i]),
                       ids[i], all, kept);
        assert_inserts(by_handles,
                       DHM_INSERT(.handles = handles, .handle_count = given, .id = ids[i]), ids[i],
                       all, kept);
    }
    dhm_builder_free(by_nodes);
    dhm_builder_free(by_handles);
}

static void identifiers_must_suit_the_builder(void **state) {
    (void)state;
    dhm_builder *generated = dhm_builder_new(DHM_IDS_GENERATED);
    dhm_builder *manual = dhm_builder_new(DHM_IDS_MANUAL);
    assert_refuses(manual, DHM_INSERT(.nodes = nodes, .node_count = 6), DHM_ERROR_ID_REQUIRED,
                   "no identifier");
    const dhm_id ids[] = {dhm_id_integer(22), dhm_id_string("22"), dhm_id_integer(0),
                          dhm_id_string("")};
    const char *const spellings[] = {"identifier 22", "identifier \"22\"", "identifier 0",
                                     "identifier \"\""};
    for (size_t i = 0; i < COUNT(ids); i++) {
        const dhm_insert *insert = DHM_INSERT(.nodes = nodes, .node_count = 6, .id = ids[i]);
        assert_refuses(generated, insert, DHM_ERROR_ID_FORBIDDEN, spellings[i]);
        assert_inserts(manual, insert, ids[i], all, 4);
        assert_refuses(manual, insert, DHM_ERROR_ID_DUPLICATE, spellings[i]);
    }
    assert_refuses(
        manual, DHM_INSERT(.nodes = nodes, .node_count = 1, .id = dhm_id_integer(DHM_ID_MAX + 1)),
        DHM_ERROR_ID_INVALID, "9007199254740992");
    assert_refuses(manual,
                   DHM_INSERT(.nodes = nodes, .node_count = 1, .id = dhm_id_string("a\xff")),
                   DHM_ERROR_ID_INVALID, "a\\xff");
    dhm_builder_free(generated);
    dhm_builder_free(manual);
}

static void a_bad_source_uses_up_no_identifier(void **state) {
    (void)state;
    dhm_node *const with_null[] = {nodes[0], NULL};
    for (int generated = 0; generated < 2; generated++) {
        dhm_builder *builder = dhm_builder_new(generated ? DHM_IDS_GENERATED : DHM_IDS_MANUAL);
        dhm_id id = generated ? (dhm_id){0} : dhm_id_integer(0);
        const char *named = "identifier 0";
        assert_refuses(builder,
                       DHM_INSERT(.nodes = nodes, .node_count = 6, .handles = handles,
                                  .handle_count = 6, .id = id),
                       DHM_ERROR_NODES_AND_HANDLES, named);
        assert_refuses(builder, DHM_INSERT(.id = id), DHM_ERROR_NO_SOURCE, named);
        assert_refuses(builder, DHM_INSERT(.nodes = with_null, .node_count = 2, .id = id),
                       DHM_ERROR_NULL_NODE, named);
        assert_refuses(builder, DHM_INSERT(.nodes = &nodes[1], .node_count = 1, .id = id),
                       DHM_ERROR_NO_HANDLES, named);
        assert_refuses(builder, DHM_INSERT(.handles = &handles[1], .handle_count = 1, .id = id),
                       DHM_ERROR_NO_HANDLES, named);
        assert_refuses(builder, DHM_INSERT(.handles = handles, .handle_count = 0, .id = id),
                       DHM_ERROR_NO_HANDLES, named);
        assert_inserts(builder, DHM_INSERT(.nodes = nodes, .node_count = 1, .id = id),
                       dhm_id_integer(0), all, 1);
        dhm_builder_free(builder);
    }
}

static void an_entry_can_be_inserted_from_its_own_builder(void **state) {
    (void)state;
    dhm_builder *builder = dhm_builder_new(DHM_IDS_GENERATED);
    assert_inserts(builder, DHM_INSERT(.nodes = nodes, .node_count = 6), dhm_id_integer(0), all, 4);
    for (int64_t i = 1; i < 100; i++) {
        dhm_entry first = {0};
        assert_true(dhm_entries_at(dhm_builder_entries(builder), 0, &first));
        assert_inserts(builder, DHM_INSERT(.handles = first.handles, .handle_count = 4),
                       dhm_id_integer(i), all, 4);
    }
    dhm_builder_free(builder);
}

static void many_identifiers_are_all_found_and_none_repeats(void **state) {
    (void)state;
    enum { MANY = 40000 };
    dhm_builder *builder = dhm_builder_new(DHM_IDS_MANUAL);
    for (dhm_handle i = 0; i < 2 * MANY; i++) {
        const dhm_insert *insert = DHM_INSERT(.handles = &i, .handle_count = 1,
                                              .id = dhm_id_integer(-1 - (int64_t)(i % MANY)));
        assert_int_equal(dhm_builder_insert(builder, insert, NULL, NULL),
                         i < MANY ? DHM_OK : DHM_ERROR_ID_DUPLICATE);
    }
    dhm_builder_free(builder);
}

enum { IDS = 40, HANDLES = 30 };

/* The plain model is a bit set of handles for each identifier, 0 while it is unused. */
static void insert_at_random(dhm_builder *builder, uint32_t *model, uint64_t *seed) {
    uint32_t slot = random_below(seed, 2 * IDS);
    char text[16];
    (void)snprintf(text, sizeof text, "%d", (int)slot / 2 - 5);
    dhm_id id = slot % 2 ? dhm_id_string(text) : dhm_id_integer((int)slot / 2 - 5);
    dhm_handle given[HANDLES];
    size_t count = random_below(seed, random_below(seed, 2) ? 3 : HANDLES);
    uint32_t set = 0;
    for (size_t i = 0; i < count; i++) {
        given[i] = random_below(seed, 4) ? random_below(seed, HANDLES) : NONE;
        set |= given[i] == NONE ? 0 : 1U << given[i];
    }
    const dhm_insert *insert = DHM_INSERT(.handles = given, .handle_count = count, .id = id);
    if (!set || model[slot]) {
        assert_refuses(builder, insert, set ? DHM_ERROR_ID_DUPLICATE : DHM_ERROR_NO_HANDLES, text);
        dhm_entry entry;
        assert_int_equal(dhm_entries_find(dhm_builder_entries(builder), id, &entry),
                         model[slot] != 0);
        return;
    }
    dhm_handle sorted[HANDLES];
    size_t kept = 0;
    for (dhm_handle handle = 0; handle < HANDLES; handle++)
        if (set >> handle & 1)
            sorted[kept++] = handle;
    assert_inserts(builder, insert, id, sorted, kept);
    model[slot] = set;
}

static void the_builder_agrees_with_a_plain_model(void **state) {
    (void)state;
    for (uint64_t round = 1; round <= 200; round++) {
        uint64_t seed = round;
        uint32_t model[2 * IDS] = {0};
        dhm_builder *builder = dhm_builder_new(DHM_IDS_MANUAL);
        for (int i = 0; i < 120; i++)
            insert_at_random(builder, model, &seed);
        dhm_builder_free(builder);
    }
}

static void an_entry_keeps_its_op_and_why_it_has_no_handles(void **state) {
    (void)state;
    dhm_builder *builder = dhm_builder_new(DHM_IDS_GENERATED);
    assert_inserts(builder, DHM_INSERT(.handles = all, .handle_count = 1, .op = "conv2d"),
                   dhm_id_integer(0), all, 1);
    assert_ok(dhm_builder_insert(builder, DHM_INSERT(.source = DHM_SOURCE_OVERHEAD), NULL, NULL));
    assert_ok(dhm_builder_insert(builder, DHM_INSERT(.source = DHM_SOURCE_UNKNOWN), NULL, NULL));
    assert_refuses(builder,
                   DHM_INSERT(.handles = all, .handle_count = 1, .source = DHM_SOURCE_OVERHEAD),
                   DHM_ERROR_ARGUMENT, "handles");
    const dhm_entries *entries = dhm_builder_entries(builder);
    assert_string_equal(dhm_entries_op(entries, 0), "conv2d");
    assert_null(dhm_entries_op(entries, 1));
    assert_int_equal(dhm_entries_source(entries, 0), DHM_SOURCE_HANDLES);
    assert_int_equal(dhm_entries_source(entries, 1), DHM_SOURCE_OVERHEAD);
    assert_int_equal(dhm_entries_source(entries, 2), DHM_SOURCE_UNKNOWN);
    dhm_builder_free(builder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generated_identifiers_count_from_zero),
        cmocka_unit_test(manual_identifiers_come_back),
        cmocka_unit_test(identifiers_must_suit_the_builder),
        cmocka_unit_test(a_bad_source_uses_up_no_identifier),
        cmocka_unit_test(an_entry_can_be_inserted_from_its_own_builder),
        cmocka_unit_test(an_entry_keeps_its_op_and_why_it_has_no_handles),
        cmocka_unit_test(many_identifiers_are_all_found_and_none_repeats),
        cmocka_unit_test(the_builder_agrees_with_a_plain_model),
    };
    return cmocka_run_group_tests(tests, make_graph, free_graph);
}
