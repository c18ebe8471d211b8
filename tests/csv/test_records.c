#include "testing.h"

#include "codec/csv.h"

static void numbers_group_only_in_threes(void **state) {
    (void)state;
    static const struct {
        const char *text;
        char mark;
        bool valid;
        uint64_t thousandths;
    } cases[] = {
        {"1,234.5", '.', true, 1234500}, {"1.234,5", ',', true, 1234500},
        {"1 234,5", ',', true, 1234500}, {"1'000'000", '.', true, 1000000000},
        {"1,5e3", ',', true, 1500000},   {",5", ',', true, 500},
        {"1,5", '.', false, 0},          {"1.5", ',', false, 0},
        {"0,123", '.', false, 0},        {"1234,567", '.', false, 0},
        {"1,2345", '.', false, 0},       {"", ',', false, 0},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        uint64_t value = 0;
        bool negative;
        assert_int_equal(
            dhi_csv_number(dhi_str_of(cases[i].text), cases[i].mark, 3, &value, &negative),
            cases[i].valid);
        assert_int_equal(value, cases[i].thousandths);
    }
}

static void spellings_tell_their_mark(void **state) {
    (void)state;
    assert_int_equal(dhi_csv_marks(dhi_str_of("12")), 0);
    assert_int_equal(dhi_csv_marks(dhi_str_of("0.123")), DHI_MARK_POINT);
    assert_int_equal(dhi_csv_marks(dhi_str_of("1,234,567")), DHI_MARK_POINT);
    assert_int_equal(dhi_csv_marks(dhi_str_of("1,25")), DHI_MARK_COMMA);
    assert_int_equal(dhi_csv_marks(dhi_str_of("1.234")), DHI_MARK_MAYBE_POINT);
    assert_int_equal(dhi_csv_marks(dhi_str_of("1,234")), DHI_MARK_MAYBE_COMMA);
}

static void separators_inside_quotes_do_not_count(void **state) {
    (void)state;
    assert_int_equal(dhi_csv_sniff(dhi_str_of("\"a,b,c\";d")), ';');
    assert_int_equal(dhi_csv_sniff(dhi_str_of("a\tb, c")), '\t');
    assert_int_equal(dhi_csv_sniff(dhi_str_of("a b")), 0);
}

enum { RECORDS = 3, CELLS = 4, LETTERS = 6 };

/* Invents a cell, and appends it to `text` in quotes. */
static void write_cell(uint64_t *seed, char cell[LETTERS + 1], char *text, size_t *size) {
    static const char alphabet[] = "a\",\n\r ;";
    size_t length = 1 + random_below(seed, LETTERS);
    text[(*size)++] = '"';
    for (size_t i = 0; i < length; i++) {
        cell[i] = text[(*size)++] = alphabet[random_below(seed, sizeof alphabet - 1)];
        if (cell[i] == '"')
            text[(*size)++] = '"';
    }
    cell[length] = '\0';
    text[(*size)++] = '"';
}

static void quoted_cells_come_back_as_written(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 500; round++) {
        char cells[RECORDS * CELLS][LETTERS + 1];
        char text[RECORDS * CELLS * (2 * LETTERS + 3)];
        size_t size = 0;
        for (size_t i = 0; i < COUNT(cells); i++) {
            write_cell(&seed, cells[i], text, &size);
            text[size++] = (i + 1) % CELLS ? ',' : '\n';
        }
        dhi_input input = dhi_input_borrow(text, size, "table");
        dhi_cursor cursor = dhi_cursor_text(&input, NULL);
        dhi_csv csv = {.cursor = &cursor, .separator = ','};
        for (size_t i = 0; i < COUNT(cells); i++) {
            assert_true(i % CELLS || dhi_csv_next(&csv));
            assert_int_equal(csv.cells.count, CELLS);
            assert_true(dhi_str_is(dhi_csv_cell(&csv, i % CELLS), cells[i]));
        }
        assert_false(dhi_csv_next(&csv));
        assert_ok(cursor.status);
        dhi_csv_free(&csv);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_group_only_in_threes),
        cmocka_unit_test(spellings_tell_their_mark),
        cmocka_unit_test(separators_inside_quotes_do_not_count),
        cmocka_unit_test(quoted_cells_come_back_as_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
