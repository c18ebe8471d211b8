/* The numbers in a row's cells, with their units and their precision. */
#include "trace/csv/layout.h"

#include "base/number.h"

#include <math.h>

/* Spreadsheets keep this many digits, and save zeros for the rest. */
enum { SPREADSHEET_DIGITS = 15 };

static dhi_cell_fault find_unit(const dhi_csv_layout *layout, const dhi_csv *row,
                                dhi_column_role role, dhi_cell_number *number) {
    const dhi_header_column *columns = layout->header.columns;
    const dhi_time_unit *own =
        layout->rows_state_units ? dhi_take_time_unit(&number->digits) : NULL;
    bool is_stated = layout->titles_state[role];
    /* A column of units speaks of the durations, unless the starts' title says nothing either. */
    if (!own && dhi_header_has(&layout->header, DHI_COLUMN_UNIT) &&
        (role == DHI_COLUMN_DURATION || !is_stated))
        own = dhi_time_unit_in(dhi_cell_of(layout, row, DHI_COLUMN_UNIT));
    number->unit = own ? own : columns[role].unit;
    if (own && is_stated && own != columns[role].unit)
        return DHI_CELL_TWO_UNITS;
    bool is_zero = dhi_str_is(number->digits, "0");
    return layout->rows_state_units && !own && !is_stated && !is_zero ? DHI_CELL_NO_UNIT
                                                                      : DHI_CELL_OK;
}

dhi_cell_number dhi_read_cell(const dhi_csv_layout *layout, const dhi_csv *row,
                              dhi_column_role role) {
    dhi_cell_number number = {.digits = dhi_cell_of(layout, row, role)};
    if (role != DHI_COLUMN_CALLS)
        number.fault = find_unit(layout, row, role, &number);
    bool negative = false;
    if (!dhi_csv_number(number.digits, layout->decimal_mark, number.unit ? number.unit->shift : 0,
                        &number.value, &negative))
        number.fault = DHI_CELL_NO_NUMBER;
    else if (negative && number.value)
        number.fault = DHI_CELL_NEGATIVE;
    return number;
}

/* `*is_cut` says that the spelling is one that rounding leaves: an exponent, or a tail of zeros. */
static double precision_of(const dhi_csv_layout *layout, dhi_cell_number number, bool *is_cut) {
    dhi_str text = number.digits;
    int64_t power = 0;
    size_t digits = 0;
    size_t significant = 0; /* up to the last that is not zero */
    bool is_fraction = false;
    size_t at = 0;
    for (; at < text.size && text.data[at] != 'e' && text.data[at] != 'E'; at++) {
        is_fraction |= text.data[at] == layout->decimal_mark;
        if (!dhi_is_digit(text.data[at]))
            continue;
        power -= is_fraction;
        digits++;
        significant = text.data[at] == '0' ? significant : digits;
    }
    int64_t exponent = 0;
    *is_cut = at < text.size && dhi_parse_integer(dhi_str_from(text, at + 1), &exponent);
    if (digits > SPREADSHEET_DIGITS && significant <= SPREADSHEET_DIGITS) {
        power += (int64_t)(digits - SPREADSHEET_DIGITS);
        *is_cut = true;
    }
    return pow(10, (double)power + (double)exponent + number.unit->shift);
}

double dhi_cell_precision(const dhi_csv_layout *layout, dhi_cell_number number) {
    bool is_cut;
    return precision_of(layout, number, &is_cut);
}

bool dhi_cell_is_rounded(const dhi_csv_layout *layout, const dhi_csv *row, dhi_column_role role) {
    enum { COARSE = 1000 };
    dhi_cell_number number = dhi_read_cell(layout, row, role);
    bool is_cut = false;
    return !number.fault && number.value &&
           precision_of(layout, number, &is_cut) > COARSE * pow(10, number.unit->shift) && is_cut;
}

/* Of the neighbouring rows that share a start, the shortest that either and that both last. */
typedef struct ties {
    double precision; /* the finest of any start */
    bool any_cut;
    uint64_t either, both;
} ties;

static ties find_ties(const dhi_csv_layout *layout, dhi_csv *csv) {
    ties found = {HUGE_VAL, false, UINT64_MAX, UINT64_MAX};
    dhi_cell_number before = {DHI_CELL_NO_NUMBER};
    uint64_t length_before = 0;
    while (found.precision > 1 && dhi_csv_next(csv)) {
        dhi_cell_number start = dhi_read_cell(layout, csv, DHI_COLUMN_START);
        uint64_t length = dhi_read_cell(layout, csv, DHI_COLUMN_DURATION).value;
        bool is_cut = false;
        if (start.fault || !length)
            continue;
        found.precision =
            fmin(found.precision, start.value ? precision_of(layout, start, &is_cut) : HUGE_VAL);
        found.any_cut |= is_cut;
        if (!before.fault && before.value == start.value) {
            uint64_t shorter = length < length_before ? length : length_before;
            uint64_t longer = length < length_before ? length_before : length;
            found.either = shorter < found.either ? shorter : found.either;
            found.both = longer < found.both ? longer : found.both;
        }
        before = start;
        length_before = length;
    }
    return found;
}

dhm_status dhi_drop_rounded_starts(dhi_csv_layout *layout, dhi_csv *csv, dhi_trace *trace) {
    dhi_header_column *column = &layout->header.columns[DHI_COLUMN_START];
    if (column->position == DHI_NOWHERE || !dhi_header_has(&layout->header, DHI_COLUMN_DURATION))
        return DHM_OK;
    dhi_cursor *cursor = csv->cursor;
    size_t first_row_at = cursor->at;
    ties found = find_ties(layout, csv);
    DHI_TRY(cursor->status);
    cursor->at = first_row_at;
    uint64_t shortest = found.any_cut ? found.either : found.both;
    if (shortest == UINT64_MAX || (double)shortest >= found.precision ||
        found.precision == HUGE_VAL)
        return DHM_OK;
    column->position = DHI_NOWHERE;
    return dhi_trace_warn(
        trace, cursor->error,
        "%s: the starts in column \"%.*s\" are rounded, so no row is taken to lie "
        "inside another; save them with all their digits",
        cursor->file, DHI_STR_ARGS(column->title));
}
