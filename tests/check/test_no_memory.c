/* Fails each allocation of the lint, composition and operator lists in turn. */
#include "testing.h"

#include "allocator.h"

#include <dhmap/audit.h>
#include <dhmap/compose.h>
#include <dhmap/inspect.h>
#include <dhmap/oplist.h>

static const char first_text[] =
    "methods: [{name: forward,\n"
    "  nodes: [{name: a, op: aten.sin, handle: 1}, {name: b, op: aten.cos, handle: 1},\n"
    "          {name: c, op: aten.cos, handle: 2}, {name: d, handle: null}],\n"
    "  instructions: [{entries: [{id: x, handles: [1, 9]}, {id: -1, from: [0]}]},\n"
    "                 {op: aten::cos.out, handles: [1]}, {handles: [2]}]}]";
static const char second_text[] =
    "methods: [{name: forward, instructions: [{entries: [{id: 0, from: [x, -1]}]}]}]";
static const char trace_text[] = "[{\"ph\": \"X\", \"name\": \"stray\", \"ts\": 0, \"dur\": 1}]";
static const char list_text[] = "{operators: {f: {debug_info: [null, m]}}, custom_classes: [C],\n"
                                " et_kernel_metadata: {f: [v1/6;]}, kernel_metadata: {k: [int]}}";

typedef struct job {
    dhm_map *first, *second;
    dhm_profile *profile;
    dhm_output *output;
} job;

static dhm_status lint(const job *given) {
    dhm_findings *findings = NULL;
    dhm_status status =
        dhm_map_open_checked(DHM_OPEN(.source_bytes = first_text, .source_size = strlen(first_text),
                                      .program_bytes = "weights", .program_size = 7),
                             NULL, NULL, &findings, NULL);
    if (status == DHM_OK)
        status = dhm_profile_check(given->profile, 50, findings, NULL);
    if (status == DHM_OK)
        status = dhm_findings_print(findings, given->profile, NULL, given->output, NULL);
    dhm_findings_free(findings);
    return status;
}

static dhm_status compose_and_show(const job *given) {
    dhm_map *map = NULL;
    dhm_status status = dhm_map_compose(given->first, given->second, &map, NULL);
    if (status == DHM_OK)
        status = dhm_map_show(map, "table", given->output, NULL);
    if (status == DHM_OK)
        status = dhm_map_show(map, "json", given->output, NULL);
    if (status == DHM_OK)
        status = dhm_map_lookup(map, DHM_QUERY(.id = dhm_id_integer(0)), NULL, given->output, NULL,
                                NULL);
    if (status == DHM_OK)
        status = dhm_map_why_operator(map, "aten.cos", NULL, given->output, NULL, NULL);
    dhm_map_free(map);
    return status;
}

static dhm_status list_operators(const job *given) {
    dhm_oplist *lists[3] = {0};
    dhm_status status = dhm_oplist_parse(list_text, strlen(list_text), NULL, NULL, &lists[0], NULL);
    if (status == DHM_OK)
        status = dhm_oplist_from_map(given->first, &lists[1], NULL);
    if (status == DHM_OK)
        status = dhm_oplist_merge((const dhm_oplist *const *)lists, 2, &lists[2], NULL);
    if (status == DHM_OK)
        status = dhm_oplist_print(lists[2], given->output, NULL);
    if (status == DHM_OK)
        status = dhm_oplist_diff(lists[2], lists[1], NULL, given->output, NULL, NULL);
    for (size_t i = 0; i < COUNT(lists); i++)
        dhm_oplist_free(lists[i]);
    return status;
}

static void sweep(job *given, dhm_status (*work)(const job *)) {
    long position = 0;
    for (bool fired = true; fired; position++) {
        assert_ok(dhm_output_to_memory(&given->output, NULL));
        allocator_arm(position);
        dhm_status status = work(given);
        fired = allocator_disarm();
        dhm_output_free(given->output);
        assert_int_equal(status, fired ? DHM_ERROR_MEMORY : DHM_OK);
    }
    assert_true(position > 10);
}

static void every_failure_is_reported(void **state) {
    (void)state;
    job given = {0};
    assert_ok(dhm_sidecar_parse(first_text, strlen(first_text), NULL, &given.first, NULL));
    assert_ok(dhm_sidecar_parse(second_text, strlen(second_text), NULL, &given.second, NULL));
    assert_ok(dhm_profile_parse(trace_text, strlen(trace_text), NULL,
                                DHM_PROFILE(.map = given.first), &given.profile, NULL));
    sweep(&given, lint);
    sweep(&given, compose_and_show);
    sweep(&given, list_operators);
    dhm_profile_free(given.profile);
    dhm_map_free(given.first);
    dhm_map_free(given.second);
}

static void a_failed_addition_leaves_a_list_as_it_was(void **state) {
    (void)state;
    const char *models[] = {"a", "b"};
    const dhm_operator *op = DHM_OPERATOR(.name = "f", .debug_info = models, .debug_info_count = 2);
    for (long position = 0, fired = true; fired; position++) {
        dhm_oplist *list = dhm_oplist_new();
        allocator_arm(position);
        dhm_status status = dhm_oplist_merge_operators(list, op, op, NULL);
        fired = allocator_disarm();
        assert_int_equal(status, fired ? DHM_ERROR_MEMORY : DHM_OK);
        assert_int_equal(dhm_oplist_is_selected(list, "f"), !fired);
        assert_ok(dhm_oplist_add_operator(list, op, NULL));
        assert_int_equal(dhm_oplist_find_operator(list, "f")->debug_info_count, 2);
        dhm_oplist_free(list);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_failure_is_reported),
        cmocka_unit_test(a_failed_addition_leaves_a_list_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
