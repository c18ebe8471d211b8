/* Types and names hold separators with no quotes, so a row is read outwards from its numbers:
 *
 *     CONV_2D, 0.5, 0.4, 10%, 10%, 0, 1, [a, b]:3
 *
 * The header says that there are six. What stands before them is the type, and all that follows
 * is the name, comma included. */
#include "runtimes/litert/rows.h"

#include "base/number.h"
#include "codec/csv.h"

enum { MOST_NUMBERS = 7, LONGEST_PREFIX = 256 };

/* Takes `word` off the end of the text, passing over all but letters, in any case. */
static bool strip_title(dhi_str *text, const char *word) {
    dhi_str rest = *text;
    for (size_t left = strlen(word); left;) {
        if (!rest.size)
            return false;
        int letter = rest.data[--rest.size] | 0x20;
        if (letter >= 'a' && letter <= 'z' && letter != word[--left])
            return false;
    }
    *text = rest;
    return true;
}

bool dhi_litert_read_header(dhi_str line, dhi_litert_header *header) {
    static const char *const separators[] = {"\t", ";", ", ", ",", "|"};
    dhi_litert_header read = {.separator = " "};
    dhi_str rest = line;
    if (!strip_title(&rest, "name"))
        return false;
    read.has_calls = strip_title(&rest, "timescalled");
    if (!strip_title(&rest, "firstavgmscdfmemkb")) /* [first] [avg ms] [%] [cdf%] [mem KB] */
        return false;
    read.has_start = strip_title(&rest, "start");
    if (!strip_title(&rest, "nodetype"))
        return false;
    for (size_t i = DHI_COUNT(separators); i-- > 0;)
        if (dhi_str_find(dhi_str_trim(dhi_str_from(line, rest.size)), separators[i]) != DHI_NOWHERE)
            read.separator = separators[i];
    while (rest.size && strchr("[\",;| \t", rest.data[rest.size - 1]))
        rest.size--;
    read.prefix = dhi_str_first(rest, rest.size <= LONGEST_PREFIX ? rest.size : 0);
    *header = read;
    return true;
}

static dhi_str skip_digits_and_blanks(dhi_str text) {
    while (text.size && (dhi_is_digit(text.data[0]) || dhi_is_space(text.data[0])))
        text = dhi_str_from(text, 1);
    return text;
}

/* A log's prefix differs from line to line in its numbers alone, which are times and threads. */
static dhi_str less_prefix(dhi_str line, dhi_str prefix) {
    dhi_str rest = line;
    while (prefix.size) {
        prefix = skip_digits_and_blanks(prefix);
        rest = skip_digits_and_blanks(rest);
        if (!prefix.size)
            break;
        if (!rest.size || rest.data[0] != prefix.data[0])
            return line;
        prefix = dhi_str_from(prefix, 1);
        rest = dhi_str_from(rest, 1);
    }
    return rest;
}

/* Drops blanks, a spreadsheet's empty cells, and quotes. */
static dhi_str bare(dhi_str text, const char *separator) {
    while (text.size &&
           (dhi_is_space(text.data[text.size - 1]) || text.data[text.size - 1] == separator[0]))
        text.size--;
    while (text.size && (dhi_is_space(text.data[0]) || text.data[0] == separator[0]))
        text = dhi_str_from(text, 1);
    dhi_str inner = text;
    return dhi_str_strip_prefix(&inner, "\"") && dhi_str_strip_suffix(&inner, "\"")
               ? dhi_str_trim(inner)
               : text;
}

static dhi_str take_cell(dhi_str *rest, const char *separator) {
    *rest = dhi_str_trim(*rest);
    size_t end = dhi_str_find(*rest, separator);
    dhi_str cell = dhi_str_first(*rest, end);
    *rest = dhi_str_from(*rest, end == DHI_NOWHERE ? end : end + strlen(separator));
    return bare(cell, separator);
}

static dhi_str less_percent(dhi_str cell) {
    dhi_str_strip_suffix(&cell, "%");
    return dhi_str_trim(cell);
}

static bool is_number(dhi_str cell) {
    static const char *const shares_of_nothing[] = {"nan", "-nan", "inf", "-nan(ind)"};
    uint64_t magnitude;
    bool negative;
    cell = less_percent(cell);
    return dhi_csv_number(cell, '.', 0, &magnitude, &negative) ||
           dhi_csv_number(cell, ',', 0, &magnitude, &negative) ||
           dhi_str_among(cell, shares_of_nothing, DHI_COUNT(shares_of_nothing));
}

/* Fills `numbers` with the end of the first run of at least `wanted` numbers, since a type may end
 * in one, and returns the longest run's length. */
static size_t find_numbers(dhi_str *rest, const char *separator, size_t wanted, dhi_str *numbers) {
    size_t run = 0;
    size_t longest = 0;
    while (rest->size) {
        dhi_str before = *rest;
        dhi_str cell = take_cell(rest, separator);
        bool numeric = is_number(cell);
        if (!numeric && run >= wanted) {
            *rest = before;
            break;
        }
        run = numeric ? run + 1 : 0;
        longest = run > longest ? run : longest;
        memmove(numbers, numbers + 1, (wanted - 1) * sizeof *numbers);
        numbers[wanted - 1] = cell;
    }
    return longest;
}

static bool read_numbers(const dhi_str *numbers, size_t count, const dhi_litert_header *header,
                         dhi_litert_row *row) {
    unsigned marks = 0;
    for (size_t i = 0; i < count; i++)
        marks |= dhi_csv_marks(less_percent(numbers[i]));
    row->decimal_comma = marks & DHI_MARK_COMMA || marks == DHI_MARK_MAYBE_COMMA;
    char mark = row->decimal_comma ? ',' : '.';
    enum { MEAN, SHARE, CUMULATIVE, MEMORY, CALLS };
    const dhi_str *cells = numbers + header->has_start + 1;
    bool negative = false;
    if (!dhi_str_ends(cells[CUMULATIVE], "%") ||
        !dhi_csv_number(less_percent(cells[CUMULATIVE]), mark, 0, &row->covered, &negative))
        row->covered = 100;
    if (!dhi_csv_number(less_percent(cells[SHARE]), mark, 3, &row->share, &negative))
        row->share = 0;
    uint64_t calls = 1;
    if (header->has_calls && (!dhi_csv_number(cells[CALLS], mark, 0, &calls, &negative) ||
                              negative || calls > UINT32_MAX))
        return false;
    if (!dhi_csv_number(cells[MEAN], mark, 6, &row->time, &negative) || (negative && row->time) ||
        (calls && row->time > UINT64_MAX / calls))
        return false;
    row->time *= calls;
    row->calls = (uint32_t)calls;
    return true;
}

/* Flex runs TensorFlow's ops through a delegate too. */
bool dhi_litert_is_delegate(dhi_str type) {
    return dhi_str_find(type, "Delegate") != DHI_NOWHERE || dhi_str_starts(type, "DELEGATE");
}

static dhi_litert_kind kind_of(const dhi_litert_row *row) {
    if (dhi_str_starts(row->is_librarys ? row->type : row->name, "Delegate/"))
        return DHI_LITERT_DELEGATED;
    size_t slash = dhi_str_find_last(row->name, "/");
    int64_t subgraph;
    if (slash != DHI_NOWHERE && dhi_parse_integer(dhi_str_from(row->name, slash + 1), &subgraph))
        return DHI_LITERT_FRAMEWORK;
    return dhi_litert_is_delegate(row->type) ? DHI_LITERT_PARTITION : DHI_LITERT_OPERATOR;
}

static uint32_t index_in(dhi_str name) {
    dhi_str digits = dhi_str_from(dhi_str_from(name, dhi_str_find_last(name, ":")), 1);
    int64_t index;
    return dhi_parse_integer(digits, &index) && index >= 0 && index < UINT32_MAX ? (uint32_t)index
                                                                                 : UINT32_MAX;
}

dhi_litert_line dhi_litert_read_row(dhi_str line, const dhi_litert_header *header,
                                    dhi_litert_row *row) {
    const char *separator = header->separator;
    size_t wanted = 5U + header->has_start + header->has_calls;
    dhi_str numbers[MOST_NUMBERS] = {{0}};
    line = less_prefix(line, header->prefix);
    dhi_str rest = line;
    size_t found = find_numbers(&rest, separator, wanted, numbers);
    if (found < wanted)
        return found < 2 || separator[0] == ' ' ? DHI_LITERT_TEXT : DHI_LITERT_BROKEN;

    dhi_str before = dhi_str_trim(dhi_str_first(line, (size_t)(numbers[0].data - line.data)));
    dhi_str_strip_suffix(&before, "\"");
    *row = (dhi_litert_row){.type = bare(before, separator), .name = bare(rest, separator)};
    /* In text, a log's prefix stands before the first tab. */
    size_t tab = separator[0] == '\t' ? dhi_str_find_last(row->type, "\t") : DHI_NOWHERE;
    if (tab != DHI_NOWHERE)
        row->type = bare(dhi_str_from(row->type, tab), separator);
    row->is_librarys =
        dhi_str_starts(row->name, "[Delegate]:") || dhi_str_starts(row->name, "[Builtin]:");
    row->index = index_in(row->name);
    row->kind = kind_of(row);
    dhi_str tensors;
    dhi_str node;
    bool is_cut =
        dhi_str_starts(row->name, "[") && !dhi_litert_split_name(row->name, &tensors, &node);
    return row->type.size && row->name.size && !is_cut && read_numbers(numbers, wanted, header, row)
               ? DHI_LITERT_ROW
               : DHI_LITERT_BROKEN;
}

bool dhi_litert_split_name(dhi_str name, dhi_str *tensors, dhi_str *node) {
    if (!dhi_str_strip_prefix(&name, "["))
        return false;
    size_t close = dhi_str_find_last(name, "]");
    *tensors = dhi_str_first(name, close);
    *node = dhi_str_from(name, close);
    int64_t index;
    /* The oldest versions give no index. */
    return close != DHI_NOWHERE && dhi_str_strip_prefix(node, "]") &&
           (!node->size || (dhi_str_strip_prefix(node, ":") && dhi_parse_integer(*node, &index)));
}

bool dhi_litert_next_source(dhi_str *tensors, dhi_str *source) {
    while (tensors->size) {
        size_t end = 0;
        while (end < tensors->size && tensors->data[end] != ';' && tensors->data[end] != ',')
            end++;
        *source = dhi_str_trim(dhi_str_first(*tensors, end));
        *tensors = dhi_str_from(*tensors, end + 1);
        if (source->size)
            return true;
    }
    return false;
}
