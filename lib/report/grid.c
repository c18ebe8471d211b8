#include "report/grid.h"

#include "base/number.h"
#include "report/shorten.h"

enum { GAP = 2, NARROWEST = 8 };

/* Names keep this much before a column of each need may take room from them. */
static const size_t comfortable_widths[] = {[DHI_USEFUL] = 14, [DHI_EXTRA] = 28};

static size_t screen_width(const dhm_output *output) {
    enum { LEAST = 20 };
    size_t columns = dhi_output_screen(output).columns;
    return !columns ? DHI_GRID_WIDTH : columns < LEAST ? LEAST : columns;
}

size_t dhi_rows_to_show(const dhm_output *output, size_t top, size_t other_lines) {
    enum { LEAST = 10 };
    size_t rows = dhi_output_screen(output).rows;
    return top || !rows ? top : rows > other_lines + LEAST ? rows - other_lines : LEAST;
}

void dhi_tell_of_rows(dhm_output *output, size_t top, bool was_cut) {
    if (was_cut && !top && dhi_output_screen(output).rows)
        dhi_print_paragraph(output, "The table stops at a screenful; --top 0 shows every row.");
}

static void add_cell(dhi_grid *grid, const char *kept) {
    dhi_cell cell = {kept, NULL};
    if (!kept || !dhi_vec_push(&grid->cells, cell))
        dhi_output_no_memory(grid->output);
}

void dhi_grid_text(dhi_grid *grid, const char *text) {
    add_cell(grid, text ? dhi_arena_text(&grid->arena, dhi_str_of(text)) : "");
}

void dhi_grid_printf(dhi_grid *grid, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_cell(grid, dhi_arena_vprintf(&grid->arena, format, arguments));
    va_end(arguments);
}

void dhi_grid_style(dhi_grid *grid, const char *style) {
    if (grid->cells.count)
        grid->cells.items[grid->cells.count - 1].style = style;
}

const char *dhi_format_count(double value, const char *suffix, char text[DHI_AMOUNT_SIZE]) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    static const char *const times[] = {"ns", "us", "ms", "s"};
    size_t steps = suffix ? DHI_COUNT(prefixes) : DHI_COUNT(times);
    size_t step = 0;
    double size = value < 0 ? -value : value;
    for (; step + 1 < steps && size >= 999.5; step++)
        size /= 1000;
    int decimals = size >= 99.95 || (step == 0 && size == (double)(int)size) ? 0
                   : size >= 9.995                                           ? 1
                                                                             : 2;
    char digits[DHI_NUMBER_SIZE];
    (void)snprintf(text, DHI_AMOUNT_SIZE, "%s%s%s%s%s", value < 0 ? "-" : "",
                   dhi_format_fixed(size, decimals, digits),
                   step || !suffix || suffix[0] ? " " : "", suffix ? prefixes[step] : times[step],
                   suffix ? suffix : "");
    return text;
}

const char *dhi_format_amount(double value, dhm_unit unit, char text[DHI_AMOUNT_SIZE]) {
    static const char *const suffixes[] = {NULL, "cyc", "tick", "B", ""};
    return dhi_format_count(value, suffixes[unit], text);
}

const char *dhi_format_share(double part, double whole, char text[DHI_AMOUNT_SIZE]) {
    char digits[DHI_NUMBER_SIZE];
    if (whole == 0)
        (void)snprintf(text, DHI_AMOUNT_SIZE, "-");
    else
        (void)snprintf(text, DHI_AMOUNT_SIZE, "%s%%",
                       dhi_format_fixed(100 * part / whole, 1, digits));
    return text;
}

void dhi_grid_amount(dhi_grid *grid, double value, dhm_unit unit) {
    char text[DHI_AMOUNT_SIZE];
    dhi_grid_text(grid, dhi_format_amount(value, unit, text));
}

void dhi_grid_share(dhi_grid *grid, double part, double whole) {
    char text[DHI_AMOUNT_SIZE];
    dhi_grid_text(grid, dhi_format_share(part, whole, text));
}

void dhi_grid_match(dhi_grid *grid, dhm_match match) {
    static const char *const styles[] = {"32", "36", "33", "2", "31"};
    dhi_grid_text(grid, dhm_match_name(match));
    dhi_grid_style(grid, styles[match]);
}

void dhi_grid_ops(dhi_grid *grid, const char *ops) {
    char text[256];
    size_t used = 0;
    for (dhi_str rest = dhi_str_of(ops); rest.size && used < sizeof text - 1;) {
        if ((used == 0 || text[used - 1] == ' ') && dhi_str_strip_prefix(&rest, "aten."))
            continue;
        text[used++] = rest.data[0];
        rest = dhi_str_from(rest, 1);
    }
    text[used] = '\0';
    dhi_grid_text(grid, text);
}

/* East Asian characters and emoji take two columns. */
static bool is_wide(uint32_t code) {
    return (code >= 0x1100 && code <= 0x115f) || (code >= 0x2e80 && code <= 0xd7a3) ||
           (code >= 0xf900 && code <= 0xfaff) || (code >= 0xff01 && code <= 0xff60) ||
           (code >= 0x1f300 && code <= 0x3ffff);
}

/* Takes one character off the text, prints it unless `output` is NULL, and returns its width. */
static size_t take_character(dhi_str *rest, dhm_output *output) {
    char spelling[DHI_ESCAPE_SIZE];
    dhi_str shown = dhi_escape_next(rest, spelling);
    if (output)
        dhm_output_write(output, shown.data, shown.size);
    uint32_t code = 0;
    if (shown.data == spelling || dhi_utf8_decode(shown, &code) == 1)
        return shown.size;
    return is_wide(code) ? 2 : 1;
}

static size_t width_of(dhi_str text) {
    size_t width = dhi_take_printable(&text, text.size).size;
    while (text.size)
        width += take_character(&text, NULL);
    return width;
}

/* Returns the width printed. */
static size_t print_within(dhm_output *output, dhi_str text, size_t room) {
    dhi_str plain = dhi_take_printable(&text, room);
    dhm_output_write(output, plain.data, plain.size);
    size_t printed = plain.size;
    for (dhi_str ahead = text; ahead.size && printed + take_character(&ahead, NULL) <= room;)
        printed += take_character(&text, output);
    return printed;
}

/* Likewise, with ".." in place of what does not fit. */
static size_t print_cut(dhm_output *output, dhi_str text, size_t room, dhi_fit fit) {
    enum { DOTS = 2 };
    size_t width = width_of(text);
    if (width <= room || fit < DHI_CUT_END || room < DOTS)
        return print_within(output, text, width);
    room -= DOTS;
    size_t tail = fit == DHI_CUT_START ? room : fit == DHI_CUT_MIDDLE ? room / 3 : 0;
    size_t printed = print_within(output, text, room - tail);
    dhi_puts(output, "..");
    width -= dhi_take_printable(&text, width - tail).size;
    while (width > tail)
        width -= take_character(&text, NULL);
    return printed + DOTS + print_within(output, text, tail);
}

static void print_spaces(dhm_output *output, size_t count) {
    static const char spaces[] = "                                ";
    for (size_t part; count; count -= part) {
        part = count < sizeof spaces - 1 ? count : sizeof spaces - 1;
        dhm_output_write(output, spaces, part);
    }
}

/* How readily a column gives up width. */
static size_t slack_of(const dhi_grid *grid, size_t column) {
    dhi_fit fit = grid->columns[column].fit;
    if (fit < DHI_CUT_END || grid->widths[column] <= NARROWEST)
        return 0;
    return grid->widths[column] * (fit == DHI_CUT_MIDDLE ? 2 : 3);
}

/* The table's width if no column that can be cut were wider than `most`. */
static size_t width_with(const dhi_grid *grid, size_t most) {
    size_t total = 0;
    for (size_t i = 0; i < grid->column_count; i++) {
        size_t width = grid->widths[i];
        if (width)
            total += GAP + (grid->columns[i].fit >= DHI_CUT_END && width > most ? most : width);
    }
    return total ? total - GAP : 0;
}

static void measure_columns(dhi_grid *grid, size_t room) {
    size_t *widths = grid->widths;
    for (size_t i = 0; grid->column_count && i < grid->cells.count; i++) {
        size_t width = width_of(dhi_str_of(grid->cells.items[i].text));
        size_t *column = &widths[i % grid->column_count];
        *column = width > *column ? width : *column;
    }
    for (size_t i = 0; i < grid->column_count; i++) {
        size_t title = strlen(grid->columns[i].title);
        widths[i] = widths[i] && title > widths[i] ? title : widths[i];
    }
    grid->full_width = width_with(grid, SIZE_MAX);
    for (size_t i = 0; i < grid->column_count; i++)
        widths[i] = widths[i] > room ? room : widths[i];
}

static void lay_out(dhi_grid *grid) {
    size_t room = screen_width(grid->output);
    measure_columns(grid, room);
    for (dhi_need need = DHI_EXTRA; need > DHI_ESSENTIAL; need--)
        for (size_t i = grid->column_count; i-- > 0;)
            if (grid->columns[i].need == need && grid->widths[i] &&
                width_with(grid, comfortable_widths[need]) > room) {
                grid->widths[i] = 0;
                grid->gave_way[i] = true;
            }
    for (size_t total = width_with(grid, SIZE_MAX); total > room; total--) {
        size_t widest = 0;
        for (size_t i = 0; i < grid->column_count; i++)
            widest = slack_of(grid, i) >= slack_of(grid, widest) ? i : widest;
        if (!slack_of(grid, widest))
            break;
        grid->widths[widest]--;
    }
}

static void shorten_column(dhi_grid *grid, size_t column) {
    size_t count = grid->cells.count / grid->column_count;
    const char **names = (const char **)dhi_calloc(count, sizeof *names);
    for (size_t i = 0; names && i < count; i++)
        names[i] = grid->cells.items[i * grid->column_count + column].text;
    bool is_done =
        names && dhi_shorten_names(names, count, grid->widths[column], grid->columns[column].fit,
                                   &grid->arena, NULL) == DHM_OK;
    for (size_t i = 0; is_done && i < count; i++)
        grid->cells.items[i * grid->column_count + column].text = names[i];
    if (!is_done)
        dhi_output_no_memory(grid->output);
    free((void *)names);
}

static void print_row(const dhi_grid *grid, const dhi_cell *cells) {
    size_t pending = 0; /* spaces, held back so that no line ends in them */
    for (size_t i = 0; i < grid->column_count; i++) {
        size_t room = grid->widths[i];
        dhi_str text = dhi_str_of(cells[i].text);
        if (!room || !text.size) {
            pending += room ? room + GAP : 0;
            continue;
        }
        size_t lead = grid->columns[i].fit == DHI_RIGHT && text.size < room ? room - text.size : 0;
        print_spaces(grid->output, pending + lead);
        bool styled = grid->colour && cells[i].style;
        if (styled)
            dhi_printf(grid->output, "\x1b[%sm", cells[i].style);
        size_t used = lead + print_cut(grid->output, text, room, grid->columns[i].fit);
        dhi_puts(grid->output, styled ? "\x1b[0m" : "");
        pending = (used < room ? room - used : 0) + GAP;
    }
    dhi_puts(grid->output, "\n");
}

static bool fills_new_column(const dhi_grid *grid) {
    for (size_t i = 0; grid->column_count && i < grid->cells.count; i++)
        if (!grid->widths[i % grid->column_count] && !grid->gave_way[i % grid->column_count] &&
            grid->cells.items[i].text[0])
            return true;
    return false;
}

void dhi_grid_flush(dhi_grid *grid) {
    if (fills_new_column(grid)) {
        dhi_cell titles[DHI_GRID_COLUMNS] = {0};
        for (size_t i = 0; i < grid->column_count; i++)
            titles[i] = (dhi_cell){grid->columns[i].title, "1"};
        lay_out(grid);
        print_row(grid, titles);
    }
    for (size_t i = 0; !grid->is_stream && i < grid->column_count; i++)
        if (grid->widths[i] && grid->columns[i].fit >= DHI_CUT_END)
            shorten_column(grid, i);
    for (size_t i = 0; i + grid->column_count <= grid->cells.count; i += grid->column_count)
        print_row(grid, &grid->cells.items[i]);
    free(grid->cells.items);
    grid->cells.items = NULL;
    grid->cells.count = grid->cells.capacity = 0;
    dhi_arena_free(&grid->arena);
}

void dhi_grid_tell_of_columns(const dhi_grid *grid) {
    char titles[DHI_GRID_COLUMNS * 16] = "";
    for (size_t i = 0; i < grid->column_count; i++)
        if (grid->gave_way[i])
            dhi_append(titles, sizeof titles, ", ", "%s", grid->columns[i].title);
    if (titles[0])
        dhi_print_paragraph(grid->output, "No room for %s; --width %zu shows everything.", titles,
                            grid->full_width);
}

void dhi_print_paragraph(dhm_output *output, const char *format, ...) {
    size_t room = screen_width(output);
    dhi_arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    dhi_str rest = dhi_str_of(dhi_arena_vprintf(&arena, format, arguments));
    va_end(arguments);
    if (!rest.data)
        dhi_output_no_memory(output);
    size_t column = strspn(rest.data ? rest.data : "", " ");
    size_t indent = column ? column : 2;
    bool is_first = true;
    print_spaces(output, column);
    rest = dhi_str_from(rest, column);
    for (dhi_str word; dhi_str_split(&rest, ' ', &word);) {
        if (!is_first && column + 1 + width_of(word) > room) {
            dhi_printf(output, "\n%*s", (int)indent, "");
            column = indent;
        } else if (!is_first) {
            dhi_puts(output, " ");
            column++;
        }
        is_first = false;
        column += print_cut(output, word, column < room ? room - column : 0, DHI_CUT_END);
    }
    dhi_puts(output, "\n");
    dhi_arena_free(&arena);
}
