/* A program that was built against a release leaves the padding at the end of its option structs
 * unset, so no later field may lie there. */
#include "testing.h"

#include <dhmap/diff.h>
#include <dhmap/import.h>
#include <dhmap/report.h>

/* Where a struct that ends in `last` has its padding end. */
#define RELEASED_SIZE(type, last)                                                                  \
    ((offsetof(type, last) + sizeof(((type *)0)->last) + _Alignof(type) - 1) / _Alignof(type) *    \
     _Alignof(type))

/* Options that are zero but for their size, with garbage after the last released field. */
#define RELEASED(type, last, options)                                                              \
    type options;                                                                                  \
    memset(&(options), 0xa5, sizeof(options));                                                     \
    memset(&(options), 0, offsetof(type, last) + sizeof((options).last));                          \
    (options).size = RELEASED_SIZE(type, last)

static void garbage_after_the_released_fields_is_never_read(void **state) {
    (void)state;
    static const char table[] = "name,us\nconv,3\n";
    static const char source[] = "methods: [{name: f}]";
    RELEASED(dhm_open_options, force, opening);
    RELEASED(dhm_view_options, loading, viewing);
    RELEASED(dhm_diff_options, fail_above, comparing);
    RELEASED(dhm_diff_print_options, colour, printing);
    RELEASED(dhm_report_options, warn_context, reporting);
    opening.source_bytes = source;
    opening.source_size = strlen(source);
    dhm_map *map;
    dhm_profile *profile;
    dhm_view *view;
    dhm_timings *timings;
    dhm_diff *diff;
    dhm_output *output;
    assert_ok(dhm_map_open(&opening, &map, NULL));
    assert_ok(dhm_profile_parse(table, strlen(table), NULL, NULL, &profile, NULL));
    assert_ok(dhm_view_new(profile, &viewing, &view, NULL));
    assert_true(dhm_view_row(view, 0)->per_run == 3000);
    assert_ok(dhm_timings_new(profile, &timings, NULL));
    assert_ok(dhm_diff_new(timings, timings, &comparing, &diff, NULL));
    assert_ok(dhm_output_to_memory(&output, NULL));
    assert_ok(dhm_diff_print(diff, &printing, output, NULL));
    assert_ok(dhm_report_print(profile, &reporting, output, NULL));
    dhm_output_free(output);
    dhm_diff_free(diff);
    dhm_timings_free(timings);
    dhm_view_free(view);
    dhm_profile_free(profile);
    dhm_map_free(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(garbage_after_the_released_fields_is_never_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
