/* The lint's library calls. The command's tests cover each finding. */
#include "testing.h"

#include <dhmap/audit.h>
#include <dhmap/inspect.h>

static const char faulty[] = "methods:\n"
                             "- name: forward\n"
                             "  nodes: [{name: sin, handle: 1}, {name: cos, handle: null}]\n"
                             "  instructions: [{index: 2, entries: [{id: k, handles: [1, 9]}]}]\n";

static dhm_map *faulty_map(void) {
    dhm_map *map;
    assert_ok(dhm_sidecar_parse(faulty, strlen(faulty), NULL, &map, NULL));
    return map;
}

static void findings_outlive_their_map(void **state) {
    (void)state;
    dhm_map *map = faulty_map();
    dhm_findings *findings;
    assert_ok(dhm_map_check(map, NULL, &findings, NULL));
    dhm_map_free(map);
    assert_int_equal(dhm_findings_count(findings, DHM_SEVERITY_ERROR), 1);
    assert_int_equal(dhm_findings_count(findings, DHM_SEVERITY_WARNING), 1);
    assert_string_equal(dhm_findings_at(findings, 0)->node, "cos");
    assert_int_equal(dhm_findings_at(findings, 0)->instruction, -1);
    const dhm_finding *finding = dhm_findings_at(findings, 1);
    assert_string_equal(finding->code, "handle-unknown");
    assert_string_equal(finding->method, "forward");
    assert_string_equal(finding->id.text, "k");
    assert_int_equal(finding->instruction, 2);
    assert_int_equal(finding->handle, 9);
    assert_null(dhm_findings_at(findings, 2));
    dhm_findings_free(findings);
}

static void expect_first_code(const dhm_map *map, const char *program, const char *code) {
    dhm_findings *findings;
    assert_ok(dhm_map_check(map, DHM_CHECK(.program = program), &findings, NULL));
    assert_string_equal(dhm_findings_at(findings, 0)->code, code);
    dhm_findings_free(findings);
}

static void the_fingerprint_is_held_against_a_program(void **state) {
    const char *this_program = *state;
    dhm_map *map = faulty_map();
    expect_first_code(map, this_program, "fingerprint-unchecked");
    assert_ok(dhm_map_set_program(map, this_program, NULL));
    expect_first_code(map, this_program, "handle-missing");
    expect_first_code(map, "/dev/null", "fingerprint-stale");
    dhm_error error;
    dhm_findings *findings = NULL;
    assert_int_equal(dhm_map_check(map, DHM_CHECK(.program = "absent"), &findings, &error),
                     DHM_ERROR_IO);
    assert_string_equal(error.file, "absent");
    assert_null(findings);
    dhm_map_free(map);
}

static void a_map_in_memory_is_opened_and_checked(void **state) {
    (void)state;
    const char *ignore[] = {"handle-missing"};
    dhm_findings *findings;
    assert_ok(dhm_map_open_checked(DHM_OPEN(.source_bytes = faulty, .source_size = strlen(faulty)),
                                   DHM_CHECK(.ignore = ignore, .ignore_count = 1), NULL, &findings,
                                   NULL));
    assert_string_equal(dhm_findings_at(findings, 0)->code, "handle-unknown");
    assert_null(dhm_findings_at(findings, 1));
    assert_int_equal(dhm_profile_check(NULL, 0, findings, NULL), DHM_ERROR_ARGUMENT);
    dhm_findings_free(findings);
    assert_int_equal(dhm_map_open_checked(NULL, NULL, NULL, &findings, NULL), DHM_ERROR_ARGUMENT);
    assert_int_equal(dhm_map_check(NULL, NULL, &findings, NULL), DHM_ERROR_ARGUMENT);
}

static void coverage_is_a_share_of_what_is_not_overhead(void **state) {
    (void)state;
    assert_true(dhm_totals_coverage(&(dhm_totals){.accounted = {1, 2, 0, 50, 1}}) == 75);
    assert_true(dhm_totals_coverage(&(dhm_totals){.accounted = {UINT64_MAX, 3, 0, 9, 0}}) == 100);
    assert_true(dhm_totals_coverage(&(dhm_totals){.accounted = {0, 0, 0, 9, 0}}) < 0);
}

static void a_lookup_gives_its_hits_as_data(void **state) {
    (void)state;
    dhm_map *map = faulty_map();
    dhm_hits *hits;
    assert_ok(dhm_map_find(map, DHM_QUERY(.has_handle = true, .handle = 1), &hits, NULL));
    assert_int_equal(dhm_hits_count(hits), 1);
    const dhm_hit *hit = dhm_hits_at(hits, 0);
    assert_string_equal(dhm_node_get(hit->node)->name, "sin");
    assert_string_equal(hit->id.text, "k");
    assert_int_equal(hit->instruction->index, 2);
    assert_null(dhm_hits_at(hits, 1));
    dhm_hits_free(hits);
    assert_int_equal(dhm_map_find(map, NULL, &hits, NULL), DHM_ERROR_ARGUMENT);
    dhm_map_free(map);
}

int main(int argc, char **argv) {
    (void)argc;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(findings_outlive_their_map),
        cmocka_unit_test_prestate(the_fingerprint_is_held_against_a_program, argv[0]),
        cmocka_unit_test(a_lookup_gives_its_hits_as_data),
        cmocka_unit_test(a_map_in_memory_is_opened_and_checked),
        cmocka_unit_test(coverage_is_a_share_of_what_is_not_overhead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
