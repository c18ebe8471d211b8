#include "codec/csv_table.h"

#include "base/number.h"
#include "base/table.h"
#include "codec/csv.h"
#include "codec/csv_write.h"
#include "codec/unpack.h"

/* A row is as long as its last cell that was set. */
typedef DHI_VEC(char *) row_cells;

struct dhm_records {
    DHI_VEC(const char *) columns;
    DHI_VEC(row_cells) rows;
    dhi_table positions; /* name -> 1 + its column */
};

dhm_records *dhm_records_new(void) {
    return calloc(1, sizeof(dhm_records));
}

void dhm_records_free(dhm_records *records) {
    if (!records)
        return;
    for (size_t i = 0; i < records->rows.count; i++) {
        for (size_t j = 0; j < records->rows.items[i].count; j++)
            free(records->rows.items[i].items[j]);
        free((void *)records->rows.items[i].items);
    }
    free(records->rows.items);
    free((void *)records->columns.items);
    dhi_table_free(&records->positions);
    free(records);
}

size_t dhm_records_column_count(const dhm_records *records) {
    return records ? records->columns.count : 0;
}

size_t dhm_records_row_count(const dhm_records *records) {
    return records ? records->rows.count : 0;
}

const char *dhm_records_column(const dhm_records *records, size_t position) {
    return position < dhm_records_column_count(records) ? records->columns.items[position] : NULL;
}

static size_t position_of(const dhm_records *records, dhi_str name) {
    const dhi_slot *slot =
        records && name.data ? dhi_table_find(&records->positions, name.data, name.size) : NULL;
    return slot && slot->number ? slot->number - 1 : DHI_NOWHERE;
}

static const char *cell_at(const row_cells *row, size_t position) {
    return position < row->count ? row->items[position] : NULL;
}

const char *dhm_records_cell(const dhm_records *records, size_t row, const char *column) {
    if (row >= dhm_records_row_count(records))
        return NULL;
    return cell_at(&records->rows.items[row], position_of(records, dhi_str_of(column)));
}

static dhm_status add_column(dhm_records *records, dhi_str name, dhm_error *error) {
    dhi_slot *slot = dhi_table_put(&records->positions, name.data, name.size, NULL);
    if (slot && !slot->number && dhi_vec_push(&records->columns, dhi_table_key(slot)))
        slot->number = records->columns.count;
    return dhi_allocated(slot && slot->number, error);
}

dhm_status dhm_records_add_column(dhm_records *records, const char *name, dhm_error *error) {
    if (!records || !name)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the table or the column's name is NULL");
    return add_column(records, dhi_str_of(name), error);
}

dhm_status dhm_records_add_row(dhm_records *records, dhm_error *error) {
    if (!records)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the table is NULL");
    return dhi_allocated(dhi_vec_push(&records->rows, (row_cells){0}), error);
}

static bool keep_cell(row_cells *row, size_t position, dhi_str text) {
    while (row->count <= position)
        if (!dhi_vec_push(row, NULL))
            return false;
    char *copy = strndup(text.data ? text.data : "", text.size);
    if (!copy)
        return false;
    free(row->items[position]);
    row->items[position] = copy;
    return true;
}

dhm_status dhm_records_set(dhm_records *records, size_t row, const char *column, const char *text,
                           dhm_error *error) {
    if (!records || !column || !text)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the table, the column or the text is NULL");
    size_t position = position_of(records, dhi_str_of(column));
    if (row >= records->rows.count || position == DHI_NOWHERE)
        return dhi_fail(error, DHM_ERROR_NOT_FOUND, "the table has no cell %.200s in row %zu",
                        column, row);
    return dhi_allocated(keep_cell(&records->rows.items[row], position, dhi_str_of(text)), error);
}

static void read_header(dhm_records *records, dhi_csv *csv) {
    /* Spreadsheets save the empty columns that were once touched. */
    while (csv->cells.count && !csv->cells.items[csv->cells.count - 1].size)
        csv->cells.count--;
    for (size_t i = 0; i < csv->cells.count && csv->cursor->status == DHM_OK; i++) {
        dhi_str name = csv->cells.items[i];
        if (!name.size)
            dhi_csv_fail(csv, "column %zu has no name", i + 1);
        else if (position_of(records, name) != DHI_NOWHERE)
            dhi_csv_fail(csv, "two columns are called %.*s", DHI_STR_ARGS(name));
        else
            dhi_cursor_check(csv->cursor, add_column(records, name, csv->cursor->error));
    }
}

static bool repeats_header(const dhm_records *records, const dhi_csv *csv) {
    for (size_t i = 0; i < records->columns.count; i++) {
        dhi_str cell = dhi_csv_cell(csv, i);
        dhi_str_strip_prefix(&cell, "\xef\xbb\xbf");
        if (!dhi_str_is(cell, records->columns.items[i]))
            return false;
    }
    return records->rows.count > 0;
}

static void read_row(dhm_records *records, dhi_csv *csv) {
    size_t width = records->columns.count;
    if (repeats_header(records, csv))
        return;
    if (csv->cells.count < width || dhi_csv_has_surplus(csv, width)) {
        dhi_csv_fail(csv, "this record has %zu cells, but the header has %zu", csv->cells.count,
                     records->columns.count);
        return;
    }
    bool stored = dhi_vec_push(&records->rows, (row_cells){0});
    for (size_t i = 0; stored && i < width; i++)
        stored = keep_cell(&records->rows.items[records->rows.count - 1], i, csv->cells.items[i]);
    dhi_cursor_allocated(csv->cursor, stored);
}

/* Moves the cursor to the header: past Excel's "sep=;", and past comments and any title above a
 * table of several columns. Returns the separator. */
static char find_header(dhi_cursor *cursor) {
    dhi_cursor ahead = *cursor;
    dhi_str first = {0};
    bool may_be_title = false;
    char padding = ',';
    for (dhi_str line; dhi_cursor_line(&ahead, &line);) {
        dhi_str text = dhi_str_trim(line);
        if (!first.data && dhi_str_strip_prefix(&line, "sep=") && line.size == 1) {
            cursor->at = ahead.at;
            return line.data[0];
        }
        /* A spreadsheet pads a title, and an empty row, to the table's width. */
        size_t whole = text.size;
        while (text.size && strchr(",;|", text.data[text.size - 1]))
            text.size--;
        if (!text.size || (!first.data && dhi_str_starts(text, "# ")))
            continue;
        char separator = dhi_csv_sniff(text);
        if (separator && (!first.data || may_be_title)) {
            cursor->at = dhi_cursor_place(cursor, line);
            return separator;
        }
        if (first.data)
            break;
        first = line;
        may_be_title = text.size < whole || memchr(text.data, ' ', text.size);
        if (text.size < whole)
            padding = text.data[text.size];
    }
    cursor->at = first.data ? dhi_cursor_place(cursor, first) : cursor->at;
    return padding;
}

dhm_status dhi_records_fill(dhm_records *records, dhi_input *input, dhm_error *error) {
    DHI_TRY(dhi_input_unpack(input, error));
    dhi_cursor cursor = dhi_cursor_text(input, error);
    const uint8_t *nul = memchr(input->data, 0, input->size);
    if (nul)
        return dhi_cursor_fail(&cursor, (size_t)(nul - input->data), DHM_ERROR_MALFORMED,
                               "not a CSV file: it holds a NUL byte");
    dhi_csv csv = {.cursor = &cursor, .separator = find_header(&cursor)};
    if (dhi_csv_next(&csv))
        read_header(records, &csv);
    else
        dhi_cursor_fail(&cursor, 0, DHM_ERROR_MALFORMED, "there is no header to name the columns");
    while (cursor.status == DHM_OK && dhi_csv_next(&csv))
        read_row(records, &csv);
    dhi_csv_free(&csv);
    return cursor.status;
}

dhm_status dhm_records_read(const char *path, dhm_records **records, dhm_error *error) {
    if (!path || !records)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the path or the place for the table is NULL");
    dhi_input input;
    DHI_TRY(dhi_input_open(&input, path, error));
    dhm_records *made = dhm_records_new();
    dhm_status status = made ? dhi_records_fill(made, &input, error) : dhi_no_memory(error);
    dhi_input_close(&input);
    if (status == DHM_OK)
        *records = made;
    else
        dhm_records_free(made);
    return status;
}

/* A figure such as -1.5 starts as a formula does, but has to stay a number. */
static void print_cell(dhi_cells *cells, const char *text) {
    uint64_t magnitude;
    bool negative;
    bool is_number = text && dhi_parse_scaled(dhi_str_of(text), 0, &magnitude, &negative);
    dhi_cell_text(cells, is_number ? NULL : text);
    if (is_number)
        dhi_puts(cells->output, text);
}

dhm_status dhm_records_print(const dhm_records *records, bool header, size_t first_row,
                             dhm_output *output, dhm_error *error) {
    if (!records || !output)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the table or the output is NULL");
    dhi_cells cells = {.output = output};
    if (header) {
        for (size_t i = 0; i < records->columns.count; i++)
            dhi_cell_text(&cells, records->columns.items[i]);
        dhi_cells_end_row(&cells);
    }
    for (size_t row = first_row; row < records->rows.count; row++) {
        for (size_t i = 0; i < records->columns.count; i++)
            print_cell(&cells, cell_at(&records->rows.items[row], i));
        dhi_cells_end_row(&cells);
    }
    return dhi_output_status(output, error);
}
