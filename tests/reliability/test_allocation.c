/* Fails each allocation in turn. The sanitizer build adds that nothing leaks. */
#include "testing.h"

#include "allocator.h"
#include "exercise.h"

#include <dhmap/dhmap.h>
#include <dhmap/files.h>
#include <dhmap/import.h>
#include <dhmap/inspect.h>

#include <stdlib.h>
#include <unistd.h>

static bool same_bytes(const dhm_output *a, const dhm_output *b) {
    size_t sizes[2];
    const char *first = dhm_output_bytes(a, &sizes[0]);
    const char *second = dhm_output_bytes(b, &sizes[1]);
    return sizes[0] == sizes[1] && memcmp(first, second, sizes[0]) == 0;
}

/* A library may get by without the memory, as qsort does; the result must then be whole. */
static bool fails_cleanly(const test_case *loaded, const dhm_output *whole, long position) {
    dhm_output *output = NULL;
    dhm_error error;
    assert_ok(dhm_output_to_memory(&output, NULL));
    allocator_arm(position);
    dhm_status status = exercise(loaded, -1, output, &error);
    bool fired = allocator_disarm();
    bool got_by = status == DHM_OK && same_bytes(output, whole);
    dhm_output_free(output);
    if (got_by ? fired && !allocator_reaches_libraries() : !fired || status != DHM_ERROR_MEMORY)
        fail_msg("%s, allocation %ld: %s", loaded->name, position,
                 status ? error.message : "the failure went unnoticed");
    return fired;
}

/* Past the first allocations, a seeded sample keeps the test quick; DHMAP_EXHAUSTIVE tries all. */
static void import_correlation_and_reports_fail_cleanly(void **state) {
    (void)state;
    bool exhaustive = getenv("DHMAP_EXHAUSTIVE") != NULL;
    uint64_t seed = 3;
    test_case loaded;
    for (size_t i = 0; case_open(i, &loaded); i++) {
        dhm_output *whole = NULL;
        assert_ok(dhm_output_to_memory(&whole, NULL));
        assert_ok(exercise(&loaded, -1, whole, NULL));
        long position = 0;
        while (fails_cleanly(&loaded, whole, position))
            position += exhaustive ? 1 : 1 + (long)random_below(&seed, 1 + (uint32_t)position / 40);
        assert_true(position > 10);
        dhm_output_free(whole);
        case_close(&loaded);
    }
}

/* Repeats a call that ran out of memory, which must then succeed as if nothing had happened. */
#define RETRYING(call)                                                                             \
    do {                                                                                           \
        dhm_status first = (call);                                                                 \
        assert_ok(first == DHM_ERROR_MEMORY ? (call) : first);                                     \
    } while (0)

static void compile(dhm_map *map, dhm_builder *builder) {
    dhm_graph *graph = NULL;
    dhm_node *node = NULL;
    RETRYING(dhm_map_add_method(map, "forward", &graph, NULL));
    for (int i = 0; i < 40; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "n%d", i / 2);
        RETRYING(dhm_graph_add(graph, DHM_NODE(.name = name, .origin = name), &node, NULL));
        const char *symbol = name;
        if (i % 2)
            RETRYING(dhm_graph_describe_value(
                graph,
                DHM_VALUE(.name = name, .rank = 1, .sizes = (int64_t[]){-1}, .symbols = &symbol),
                NULL));
        RETRYING(dhm_graph_assign_handles(graph, DHM_ASSIGN_ALL, NULL));
        dhm_id id = i % 2 ? dhm_id_string(name) : dhm_id_integer(100 - i);
        RETRYING(dhm_builder_insert(builder, DHM_INSERT(.nodes = &node, .node_count = 1, .id = id),
                                    NULL, NULL));
    }
    RETRYING(dhm_node_add_subgraph(node, &graph, NULL));
    RETRYING(dhm_map_add_delegate(map, "forward", 1, "Toy", builder, NULL));
    dhm_step step = {.type = "Sin", .handles = (dhm_handle[]){1}, .handle_count = 1};
    RETRYING(dhm_map_add_steps(map, "forward", 1, &step, 1, NULL));
    RETRYING(dhm_map_add_kernel(map, "forward", 0, "aten::sin.out", 1, NULL));
}

static dhm_output *compiled_sidecar(long position, bool *fired) {
    dhm_map *map = dhm_map_new();
    dhm_builder *builder = dhm_builder_new(DHM_IDS_MANUAL);
    allocator_arm(position);
    compile(map, builder);
    *fired = allocator_disarm();
    dhm_output *output = NULL;
    assert_ok(dhm_output_to_memory(&output, NULL));
    assert_ok(dhm_sidecar_print(map, output, NULL));
    dhm_builder_free(builder);
    dhm_map_free(map);
    return output;
}

static void the_builder_and_graph_stay_usable(void **state) {
    (void)state;
    bool fired;
    dhm_output *expected = compiled_sidecar(-1, &fired);
    for (long position = 0; fired; position++) {
        dhm_output *actual = compiled_sidecar(position, &fired);
        assert_string_equal(dhm_output_bytes(actual, NULL), dhm_output_bytes(expected, NULL));
        dhm_output_free(actual);
    }
    dhm_output_free(expected);
}

static void packing_leaves_no_file_behind(void **state) {
    (void)state;
    test_case loaded;
    assert_true(case_open(1, &loaded));
    char folder[] = "dhmap-test-XXXXXX";
    char path[64];
    assert_non_null(mkdtemp(folder));
    (void)snprintf(path, sizeof path, "%s/sidecar", folder);
    for (long position = 0;; position++) {
        allocator_arm(position);
        dhm_status status =
            dhm_pack(DHM_OPEN(.source = loaded.paths[MAP], .program = loaded.paths[PROGRAM]), path,
                     NULL, NULL);
        bool fired = allocator_disarm();
        if (status != DHM_OK || !allocator_reaches_libraries())
            assert_int_equal(status, fired ? DHM_ERROR_MEMORY : DHM_OK);
        assert_int_equal(unlink(path), status == DHM_OK ? 0 : -1);
        if (!fired)
            break;
    }
    assert_int_equal(rmdir(folder), 0);
    case_close(&loaded);
}

static void finding_files_fails_cleanly(void **state) {
    (void)state;
    test_case loaded;
    assert_true(case_open(1, &loaded));
    char folder[4096];
    const char *path = loaded.paths[MAP];
    (void)snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(path, '/') - path), path);
    const char *paths[] = {folder};
    bool fired = true;
    for (long position = 0; fired; position++) {
        dhm_files *files = NULL;
        allocator_arm(position);
        dhm_status status =
            dhm_files_find(DHM_FILES(.paths = paths, .path_count = 1), &files, NULL);
        fired = allocator_disarm();
        if (status == DHM_OK) {
            assert_string_equal(files->map, loaded.paths[MAP]);
            assert_string_equal(files->program, loaded.paths[PROGRAM]);
            assert_string_equal(files->traces[0], loaded.paths[TRACE]);
        } else {
            assert_true(fired && status == DHM_ERROR_MEMORY);
        }
        dhm_files_free(files);
    }
    case_close(&loaded);
}

static void searching_and_listing_fail_cleanly(void **state) {
    (void)state;
    test_case loaded;
    assert_true(case_open(1, &loaded));
    dhm_map *map = NULL;
    assert_ok(dhm_map_open(DHM_OPEN(.source = loaded.paths[MAP]), &map, NULL));
    bool fired = true;
    for (long position = 0; fired; position++) {
        dhm_hits *hits = NULL;
        dhm_output *output = NULL;
        assert_ok(dhm_output_to_memory(&output, NULL));
        allocator_arm(position);
        dhm_status status = dhm_map_find(map, DHM_QUERY(.module = "*"), &hits, NULL);
        status = status == DHM_OK ? dhm_hits_print(hits, "json", output, NULL) : status;
        fired = allocator_disarm();
        assert_true(status == DHM_OK ? dhm_hits_count(hits) > 0
                                     : fired && status == DHM_ERROR_MEMORY);
        dhm_hits_free(hits);
        dhm_output_free(output);
    }
    dhm_map_free(map);
    case_close(&loaded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(import_correlation_and_reports_fail_cleanly),
        cmocka_unit_test(the_builder_and_graph_stay_usable),
        cmocka_unit_test(packing_leaves_no_file_behind),
        cmocka_unit_test(finding_files_fails_cleanly),
        cmocka_unit_test(searching_and_listing_fail_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
