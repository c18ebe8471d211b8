#include "testing.h"

#include "base/number.h"
#include "base/vec.h"
#include "view/spread.h"

#include <math.h>

static void assert_scaled(const char *text, int shift, uint64_t expected) {
    uint64_t value = 0;
    bool negative;
    assert_true(dhi_parse_scaled(dhi_str_of(text), shift, &value, &negative));
    assert_int_equal(value, expected);
    assert_int_equal(negative, text[0] == '-');
}

static void decimals_keep_all_64_bits(void **state) {
    (void)state;
    assert_scaled("1700000000123456.789", 3, UINT64_C(1700000000123456789));
    assert_scaled("18446744073709551615", 0, UINT64_MAX);
    assert_scaled("-1.5e3", 0, 1500);
    assert_scaled("0.0004", 3, 0);
    assert_scaled(".0005", 3, 1);
    assert_scaled("25E-1", 0, 3);
    const char *const bad[] = {"",    "-", ".", "1e", "1.2.3", "1 ", "NaN", "18446744073709551616",
                               "1e20"};
    for (size_t i = 0; i < COUNT(bad); i++) {
        uint64_t value;
        bool negative;
        assert_false(dhi_parse_scaled(dhi_str_of(bad[i]), 0, &value, &negative));
    }
}

static void only_the_printed_spelling_is_canonical(void **state) {
    (void)state;
    int64_t value = 0;
    assert_true(dhi_parse_canonical(dhi_str_of("-30"), &value));
    assert_int_equal(value, -30);
    const char *const bad[] = {"03", "+3", "-0", "3.0", " 3", ""};
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_false(dhi_parse_canonical(dhi_str_of(bad[i]), &value));
}

static int compare_values(const void *a, const void *b) {
    return DHI_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void assert_percentile(double actual, const uint64_t *sorted, size_t count, double share) {
    double position = share * (double)(count - 1);
    double low = (double)sorted[(size_t)floor(position)];
    double high = (double)sorted[(size_t)ceil(position)];
    assert_true(fabs(actual - (low + (high - low) * (position - floor(position)))) < 1e-6);
}

static void percentiles_agree_with_sorting(void **state) {
    (void)state;
    enum { MOST = 300 };
    uint64_t seed = 7;
    for (int round = 0; round < 3000; round++) {
        uint64_t values[MOST];
        uint64_t sorted[2 * MOST] = {0};
        size_t count = 1 + random_below(&seed, round % 2 ? 5 : MOST);
        size_t zeros = round % 3 ? 0 : random_below(&seed, MOST);
        uint32_t range = round % 5 ? 100000 : 3;
        for (size_t i = 0; i < count; i++)
            sorted[i] = values[i] = random_below(&seed, range);
        qsort(sorted, count + zeros, sizeof *sorted, compare_values);
        dhm_row row = {0};
        dhi_spread(values, count, zeros, &row);
        assert_int_equal(row.min, sorted[0]);
        assert_int_equal(row.max, sorted[count + zeros - 1]);
        assert_percentile(row.p10, sorted, count + zeros, 0.1);
        assert_percentile(row.p50, sorted, count + zeros, 0.5);
        assert_percentile(row.p90, sorted, count + zeros, 0.9);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decimals_keep_all_64_bits),
        cmocka_unit_test(only_the_printed_spelling_is_canonical),
        cmocka_unit_test(percentiles_agree_with_sorting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
