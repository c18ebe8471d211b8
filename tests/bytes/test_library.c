/* Sizes and memory through their public headers. */
#include "testing.h"

#include <dhmap/import.h>
#include <dhmap/memory.h>

#include <stdio.h>
#include <stdlib.h>

enum { PATH_SIZE = 1024 };

static const char *path_of(const char *name, char path[PATH_SIZE]) {
    const char *tests = getenv("DHMAP_TESTS");
    (void)snprintf(path, PATH_SIZE, "%s/bytes/data/%s", tests ? tests : "tests", name);
    return path;
}

static dhm_map *open_cnn(char program[PATH_SIZE]) {
    char record[PATH_SIZE];
    dhm_map *map = NULL;
    assert_ok(dhm_map_open(DHM_OPEN(.source = path_of("cnn_ptd/model.etrecord", record),
                                    .program = path_of("cnn_ptd/model.pte", program)),
                           &map, NULL));
    return map;
}

static void rows_sum_to_the_files(void **state) {
    (void)state;
    char program[PATH_SIZE];
    char weights[PATH_SIZE];
    dhm_map *map = open_cnn(program);
    const char *data = path_of("cnn_ptd/model.ptd", weights);
    dhm_size *size = NULL;
    dhm_size_view *view = NULL;
    assert_ok(dhm_size_read(
        DHM_SIZE(.program = program, .map = map, .data = &data, .data_count = 1), &size, NULL));
    assert_ok(dhm_size_view_new(size, NULL, &view, NULL));
    uint64_t total = 0;
    for (size_t i = 0; dhm_size_view_row(view, i); i++)
        total += dhm_size_view_row(view, i)->bytes;
    assert_int_equal(total, 10560 + 14504);
    assert_int_equal(dhm_size_total(size), total);
    assert_int_equal(dhm_size_duplicated(size) + dhm_size_absent(size), 0);
    assert_string_equal(dhm_size_view_row(view, 0)->module, "twice");
    assert_string_equal(dhm_size_file(size, 1), weights);
    assert_null(dhm_size_warning(size, 0));
    assert_false(dhm_size_view_exceeds(view));
    dhm_size_view_free(view);
    assert_int_equal(dhm_size_view_new(size, DHM_SIZE_VIEW(.by = "line"), &view, NULL),
                     DHM_ERROR_ARGUMENT);
    assert_int_equal(dhm_size_view_new(size, DHM_SIZE_VIEW(.has_limit = true), &view, NULL),
                     DHM_ERROR_ARGUMENT);
    dhm_size_free(size);
    dhm_map_free(map);
}

static void a_method_yields_its_peak(void **state) {
    (void)state;
    char program[PATH_SIZE];
    dhm_map *map = open_cnn(program);
    dhm_memory *memory = NULL;
    assert_ok(dhm_memory_read(DHM_MEMORY(.program = program, .map = map), &memory, NULL));
    const dhm_method_memory *method = dhm_memory_method(memory, 0);
    assert_int_equal(method->planned, 49216);
    assert_int_equal(method->live[method->peak->instruction], method->peak_live);
    assert_int_equal(method->rows[0]->bytes + method->rows[1]->bytes, 49152);
    assert_string_equal(method->rows[0]->maker->source, "model.py:38");
    assert_null(dhm_memory_method(memory, 1));
    assert_int_equal(dhm_memory_print(memory, DHM_BYTES_PRINT(.format = "pprof"), NULL, NULL),
                     DHM_ERROR_ARGUMENT);
    dhm_memory_free(memory);
    dhm_map_free(map);
}

static void a_map_of_another_program_is_refused(void **state) {
    (void)state;
    char program[PATH_SIZE];
    dhm_map *map = open_cnn(program);
    dhm_size *size = NULL;
    dhm_memory *memory = NULL;
    path_of("reinplace/model.pte", program);
    assert_int_equal(dhm_size_read(DHM_SIZE(.program = program, .map = map), &size, NULL),
                     DHM_ERROR_MISMATCH);
    assert_int_equal(dhm_memory_read(DHM_MEMORY(.program = program, .map = map), &memory, NULL),
                     DHM_ERROR_MISMATCH);
    assert_true(!size && !memory);
    dhm_map_free(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_sum_to_the_files),
        cmocka_unit_test(a_method_yields_its_peak),
        cmocka_unit_test(a_map_of_another_program_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
