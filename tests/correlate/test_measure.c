/* A measure other than time gets the grouping, the totals and the three formats for nothing. */
#include "testing.h"

#include "report/renderer.h"

#include <dhmap/sidecar.h>

static const char map_text[] =
    "methods: [{name: f, nodes: [{name: a, op: conv, module: stem.a}, "
    "{name: b, op: conv, module: stem.b}, {name: c, op: relu, module: head}]}]";
static const char trace_text[] = "run,name,duration_us\n0,a,1\n0,b,9\n0,c,5\n1,a,1\n1,b,9\n1,c,5\n";

/* Here `a` moves 3,000 bytes each time and `b` 1,000, and `c` has none. */
static uint64_t bytes_each(const dhi_site *site) {
    return dhi_same(site->what.name, "a") ? 3000 : dhi_same(site->what.name, "b") ? 1000 : 0;
}

static bool bytes_of_site(const dhi_site *site, dhm_unit *unit, uint64_t *self) {
    *unit = DHM_UNIT_BYTES;
    *self = site->count * bytes_each(site);
    return *self != 0;
}

static dhi_portion bytes_of_event(const dhi_trace *trace, const dhi_event *event) {
    uint64_t bytes = bytes_each(&trace->sites.items[event->site]);
    return (dhi_portion){bytes, bytes};
}

static void expect_report(const char *format, dhm_by by, dhm_status status, const char *wanted) {
    static const dhi_measure bytes = {"bytes", bytes_of_site, bytes_of_event};
    dhm_map *map = NULL;
    dhm_profile *profile = NULL;
    dhm_output *output = NULL;
    assert_ok(dhm_sidecar_parse(map_text, strlen(map_text), "map", &map, NULL));
    assert_ok(dhm_profile_parse(trace_text, strlen(trace_text), "run", DHM_PROFILE(.map = map),
                                &profile, NULL));
    assert_ok(dhm_output_to_memory(&output, NULL));
    assert_int_equal(
        dhi_report_print(profile, DHM_REPORT(.format = format, .by = by), &bytes, output, NULL),
        status);
    assert_contains(dhm_output_bytes(output, NULL), wanted);
    assert_null(strstr(dhm_output_bytes(output, NULL), "relu"));
    dhm_output_free(output);
    dhm_profile_free(profile);
    dhm_map_free(map);
}

static void the_table_ranks_and_shares_by_the_measure(void **state) {
    (void)state;
    expect_report("table", DHM_BY_OP, DHM_OK,
                  "f: 2 runs\n\n"
                  "SELF/RUN  SHARE      P90  MATCH  OP    MODULE  KERNEL\n"
                  " 3.00 kB  75.0%  3.00 kB  exact  conv  stem.a  a\n"
                  " 1.00 kB  25.0%  1.00 kB  exact  conv  stem.b  b\n\n"
                  "Of 8.00 kB in all: 100.0% exact");
}

static void modules_and_types_add_it_up(void **state) {
    (void)state;
    expect_report("table", DHM_BY_MODULE, DHM_OK, "4.00 kB  exact  stem\n");
    expect_report("csv", DHM_BY_TYPE, DHM_OK,
                  ",bytes,2,4,8000,8000,4000,4000,4000,4000,4000,4000,,4000,");
}

static void json_names_it_and_formats_of_time_refuse_it(void **state) {
    (void)state;
    expect_report("json", DHM_BY_EVENT, DHM_OK, "\"measure\": \"bytes\"");
    expect_report("json", DHM_BY_OP, DHM_OK, "\"total\": 8000");
    expect_report("perfetto", DHM_BY_OP, DHM_ERROR_ARGUMENT, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_ranks_and_shares_by_the_measure),
        cmocka_unit_test(modules_and_types_add_it_up),
        cmocka_unit_test(json_names_it_and_formats_of_time_refuse_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
