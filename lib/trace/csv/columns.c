#include "trace/csv/columns.h"

#include "codec/csv.h"

enum { KEY_SIZE = 48 };

/* Each list is of words that end in a space. */
static const struct {
    dhi_time_unit unit;
    const char *words;
} units[] = {
    {{"ns", DHM_UNIT_NS, 0}, "ns nsec nsecs nanos nanosecond nanoseconds "},
    {{"us", DHM_UNIT_NS, 3}, "us usec usecs micros microsecond microseconds "},
    {{"ms", DHM_UNIT_NS, 6}, "ms msec msecs millis millisecond milliseconds "},
    {{"s", DHM_UNIT_NS, 9}, "s sec secs second seconds "},
    {{"cycles", DHM_UNIT_CYCLES, 0}, "cycles cycle cyc "},
    {{"ticks", DHM_UNIT_TICKS, 0}, "ticks tick "},
};

/* Titles as keys: in lower case, less their unit and all but letters and digits. The surest come
 * first, and "_" is a title that is only a unit. */
static const struct {
    dhi_column_role role;
    dhi_cell_holds holds;
    const char *keys;
} meanings[] = {
    {DHI_COLUMN_ID, DHI_HOLDS_ONE,
     "identifier delegatedebugidentifier debugidentifier delegatedebugid debugid delegateid id "
     "eventid opid operatorid nodeid layerid kernelid name eventname nodename layername opname "
     "operatorname kernelname functionname event node layer op operator operation kernel function "
     "label tag "},
    {DHI_COLUMN_DURATION, DHI_HOLDS_ONE,
     "duration dur elapsed elapsedtime latency kerneltime executiontime exectime runtime walltime "
     "realtime selftime devicetime gputime cputime time _ count "},
    {DHI_COLUMN_DURATION, DHI_HOLDS_TOTAL, "totalduration totaltime total "},
    {DHI_COLUMN_DURATION, DHI_HOLDS_MEAN,
     "avgduration averageduration meanduration avgtime averagetime meantime avglatency "
     "meanlatency avg average mean "},
    {DHI_COLUMN_START, DHI_HOLDS_ONE,
     "start starttime starttimestamp startts timestart tstart begin begintime begintimestamp "
     "timestamp ts "},
    {DHI_COLUMN_END, DHI_HOLDS_ONE,
     "end endtime endtimestamp endts timeend tend stop stoptime finish finishtime "},
    {DHI_COLUMN_CALLS, DHI_HOLDS_ONE, "calls numcalls callcount timescalled invocations "},
    {DHI_COLUMN_CALLS, DHI_HOLDS_TOTAL, "count "},
    {DHI_COLUMN_RUN, DHI_HOLDS_ONE,
     "run runid runindex runno runnumber iteration iterationno iterationnumber iter inference "},
    {DHI_COLUMN_DEVICE, DHI_HOLDS_ONE, "device deviceid pid "},
    {DHI_COLUMN_THREAD, DHI_HOLDS_ONE, "track thread threadid tid stream queue core "},
    {DHI_COLUMN_UNIT, DHI_HOLDS_ONE, "timeunit durationunit unit units "},
    {DHI_COLUMN_INSTRUCTION, DHI_HOLDS_ONE, "instruction delegatecall "},
    {DHI_COLUMN_ESTIMATE, DHI_HOLDS_ONE, "estimate estimated isestimate "},
};

typedef struct title {
    char key[KEY_SIZE];
    size_t size;
    bool too_long;
    const dhi_time_unit *unit;
} title;

/* Where the word starts in the list, or DHI_NOWHERE. */
static size_t find_word(const char *list, const char *word) {
    size_t size = strlen(word);
    for (const char *at = list; *at; at += strcspn(at, " ") + 1)
        if (strncmp(at, word, size) == 0 && at[size] == ' ')
            return (size_t)(at - list);
    return DHI_NOWHERE;
}

bool dhi_cell_is_missing(dhi_str cell) {
    static const char *const signs[] = {"-", "na", "n/a", "#n/a", "nan", "null", "none"};
    for (size_t i = 0; cell.size && !dhi_is_digit(cell.data[0]) && i < DHI_COUNT(signs); i++)
        if (dhi_str_is_nocase(cell, signs[i]))
            return true;
    return !cell.size;
}

const dhi_time_unit *dhi_time_unit_named(const char *word) {
    for (size_t i = 0; word && i < DHI_COUNT(units); i++)
        if (find_word(units[i].words, word) != DHI_NOWHERE)
            return &units[i].unit;
    return NULL;
}

static bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c) {
    return c >= 'a' && c <= 'z';
}

/* Takes one character, and gives its place in a key, or 0 where it only parts words. */
static char take_letter(dhi_str *text) {
    if (dhi_str_strip_prefix(text, "\xc2\xb5") || dhi_str_strip_prefix(text, "\xce\xbc") ||
        dhi_str_strip_prefix(text, "\xb5"))
        return 'u';
    /* A no-break space, and full-width parentheses. */
    if (dhi_str_strip_prefix(text, "\xc2\xa0") || dhi_str_strip_prefix(text, "\xef\xbc\x88") ||
        dhi_str_strip_prefix(text, "\xef\xbc\x89"))
        return 0;
    char c = text->data[0];
    *text = dhi_str_from(*text, 1);
    if (c == '\0')
        return '?';
    if (strchr(" \t\r\n_-.,()[]/#", c))
        return 0;
    return (char)(is_upper(c) ? c - 'A' + 'a' : c);
}

/* The word that starts at `word` is complete: a unit or a filler leaves the key. */
static void end_word(title *made, size_t word) {
    made->key[made->size] = '\0';
    const dhi_time_unit *unit = made->unit ? NULL : dhi_time_unit_named(made->key + word);
    if (unit || (word && strcmp(made->key + word, "in") == 0))
        made->key[made->size = word] = '\0';
    made->unit = unit ? unit : made->unit;
}

static title read_title(dhi_str text) {
    title made = {0};
    size_t word = 0;
    for (char previous = 0; text.size;) {
        char written = text.data[0];
        char letter = take_letter(&text);
        /* A capital starts a word, as in "durationUs", but not in "mS" or "uSec". */
        if (!letter || (is_lower(previous) && is_upper(written) && made.size - word > 1)) {
            end_word(&made, word);
            word = made.size;
        }
        made.too_long |= letter && made.size == KEY_SIZE - 1;
        if (letter && !made.too_long)
            made.key[made.size++] = letter;
        previous = written;
    }
    end_word(&made, word);
    if (!made.size && made.unit)
        made.key[made.size++] = '_';
    made.key[made.size] = '\0';
    return made;
}

const dhi_time_unit *dhi_time_unit_in(dhi_str cell) {
    title read = read_title(cell);
    return strcmp(read.key, "_") == 0 ? read.unit : NULL;
}

const dhi_time_unit *dhi_take_time_unit(dhi_str *cell) {
    size_t end = cell->size;
    while (end && !dhi_is_digit(cell->data[end - 1]))
        end--;
    const dhi_time_unit *unit =
        end && end < cell->size ? dhi_time_unit_in(dhi_str_from(*cell, end)) : NULL;
    cell->size = unit ? end : cell->size;
    return unit;
}

bool dhi_holds_thread_ids(const dhi_header_column *column) {
    return find_word("pid tid thread threadid ", read_title(column->title).key) != DHI_NOWHERE;
}

static const char *option_for(const dhm_profile_options *options, dhi_column_role role) {
    const char *const given[DHI_COLUMN_ROLES] = {options->id_column, options->duration_column,
                                                 options->start_column, options->end_column};
    return given[role];
}

/* Keeps the better of two columns for one role, and notes the other as its rival. */
static void offer(dhi_header_column *best, dhi_header_column offered) {
    bool taken = best->position != DHI_NOWHERE;
    if (taken && offered.is_unlikely != best->is_unlikely) {
        *best = best->is_unlikely ? offered : *best;
    } else if (taken && offered.rank >= best->rank) {
        best->repeated |= dhi_str_equal(best->title, offered.title);
        best->rival = best->rival.data ? best->rival : offered.title;
    } else {
        offered.rival = best->title;
        *best = offered;
    }
}

/* Whether the cell is a name such as "portable", and no number, unit or sign of a missing value. */
static bool is_word(dhi_str cell) {
    return !dhi_cell_is_missing(cell) && (is_lower(cell.data[0]) || is_upper(cell.data[0])) &&
           !dhi_time_unit_in(cell);
}

/* Returns whether an option names the column. */
static bool offer_as_chosen(dhi_header *header, const dhm_profile_options *options,
                            dhi_header_column column) {
    bool chosen = false;
    for (dhi_column_role role = 0; role < DHI_COLUMN_ROLES; role++) {
        const char *wanted = option_for(options, role);
        if (wanted && dhi_str_is_nocase(column.title, wanted)) {
            offer(&header->columns[role], column);
            chosen = true;
        }
    }
    return chosen;
}

/* "Cycle count" is a time, and "count" is not; "cycles" is a time, and no identifier has a unit. */
static bool unit_suits(dhi_column_role role, const title *read) {
    if (role == DHI_COLUMN_DURATION)
        return read->unit || strcmp(read->key, "count") != 0;
    return !read->unit || role == DHI_COLUMN_START || role == DHI_COLUMN_END;
}

/* Whether a column that no meaning lists may be a duration all the same, as "forward (ms)" may. The
 * figures of a spread are no rivals of their mean. */
static bool may_be_duration(const title *read, dhi_str below) {
    static const char *const spreads[] = {"min", "max", "std", "var", "err", "median", "first",
                                          "p1",  "p2",  "p5",  "p7",  "p9",  "start",  "end"};
    dhi_str key = {read->key, read->size};
    for (size_t i = 0; i < DHI_COUNT(spreads); i++)
        if (dhi_str_starts(key, spreads[i]) || dhi_str_ends(key, spreads[i]))
            return false;
    return below.size && dhi_is_digit(below.data[0]) && !memchr(below.data, ':', below.size) &&
           (read->unit || dhi_str_ends(key, "time") || dhi_str_ends(key, "duration") ||
            dhi_str_ends(key, "latency"));
}

/* Titles such as "event" head a running number as often as a name, whereas "id" means what it says.
 */
static bool is_unlikely(dhi_column_role role, const title *read, dhi_str below) {
    dhi_str key = {read->key, read->size};
    if (role == DHI_COLUMN_ID)
        return below.size && dhi_is_digit(below.data[0]) &&
               dhi_is_digit(below.data[below.size - 1]) && !dhi_str_ends(key, "id") &&
               !dhi_str_ends(key, "identifier") && !dhi_str_ends(key, "name");
    return role == DHI_COLUMN_DURATION ? is_word(below)
                                       : role == DHI_COLUMN_UNIT && !dhi_time_unit_in(below);
}

static void offer_cell(dhi_header *header, const dhm_profile_options *options, size_t position,
                       dhi_str cell, dhi_str below, dhi_str *other_time) {
    title read = read_title(cell);
    dhi_header_column column = {.position = position, .title = cell, .unit = read.unit};
    dhi_column_role role = DHI_COLUMN_ROLES;
    for (size_t i = 0; i < DHI_COUNT(meanings) && !read.too_long; i++) {
        size_t at = find_word(meanings[i].keys, read.key);
        if (at != DHI_NOWHERE && unit_suits(meanings[i].role, &read)) {
            role = meanings[i].role;
            column.holds = meanings[i].holds;
            column.rank = i << 16 | at; /* It goes by the row, and then by the place in it. */
            column.is_unlikely = is_unlikely(role, &read, below);
        }
    }
    /* A column of units needs no title that says so. */
    if (role == DHI_COLUMN_ROLES && dhi_time_unit_in(below) && !read.unit &&
        dhi_header_has(header, DHI_COLUMN_DURATION) &&
        header->columns[DHI_COLUMN_DURATION].position + 1 == position) {
        role = DHI_COLUMN_UNIT;
        column.rank = SIZE_MAX;
    }
    column.holds_names = is_word(below);
    if (offer_as_chosen(header, options, column))
        return;
    if (role == DHI_COLUMN_ROLES && !other_time->data && may_be_duration(&read, below))
        *other_time = cell;
    if (role == DHI_COLUMN_ID && column.holds_names)
        offer(&header->columns[DHI_COLUMN_LABEL], column);
    if (role != DHI_COLUMN_ROLES && !option_for(options, role))
        offer(&header->columns[role], column);
}

/* Drops the columns that were recognised but would only mislead. */
static void prune(dhi_header *header, const dhm_profile_options *options) {
    const dhi_header_column none = {.position = DHI_NOWHERE};
    dhi_header_column *columns = header->columns;
    if (options->end_column && !options->duration_column)
        columns[DHI_COLUMN_DURATION] = none;
    if (dhi_header_has(header, DHI_COLUMN_DURATION))
        columns[DHI_COLUMN_END] = none;
    if (columns[DHI_COLUMN_UNIT].is_unlikely)
        columns[DHI_COLUMN_UNIT] = none;
    if (columns[DHI_COLUMN_ID].holds_names ||
        columns[DHI_COLUMN_ID].position == columns[DHI_COLUMN_LABEL].position)
        columns[DHI_COLUMN_LABEL] = none;
    if (dhi_header_has(header, DHI_COLUMN_LABEL) &&
        dhi_str_equal(columns[DHI_COLUMN_ID].rival, columns[DHI_COLUMN_LABEL].title))
        columns[DHI_COLUMN_ID].rival = (dhi_str){0};
    /* A bare "count" beside single times may count anything. */
    if (!dhi_header_has(header, DHI_COLUMN_DURATION) ||
        (columns[DHI_COLUMN_DURATION].holds == DHI_HOLDS_ONE &&
         columns[DHI_COLUMN_CALLS].holds == DHI_HOLDS_TOTAL))
        columns[DHI_COLUMN_CALLS] = none;
}

static bool read_header(dhi_str line, dhi_str next_line, char separator,
                        const dhm_profile_options *options, dhi_header *header) {
    if (!line.size || !memchr(line.data, separator, line.size))
        return false;
    *header = (dhi_header){.line = line, .separator = separator};
    for (size_t role = 0; role < DHI_COLUMN_ROLES; role++)
        header->columns[role].position = DHI_NOWHERE;
    dhi_str cell;
    dhi_str other_time = {0};
    for (size_t position = 0; dhi_csv_split(&line, separator, &cell); position++) {
        dhi_str below = {0};
        dhi_csv_split(&next_line, separator, &below);
        offer_cell(header, options, position, cell, below, &other_time);
    }
    dhi_header_column *duration = &header->columns[DHI_COLUMN_DURATION];
    if (!duration->rival.data && !options->duration_column && duration->title.data)
        duration->rival = other_time;
    for (dhi_column_role role = 0; role < DHI_COLUMN_ROLES; role++)
        if (option_for(options, role) && !dhi_header_has(header, role))
            return false;
    prune(header, options);
    return dhi_header_has(header, DHI_COLUMN_ID) &&
           (dhi_header_has(header, DHI_COLUMN_DURATION) ||
            (dhi_header_has(header, DHI_COLUMN_START) && dhi_header_has(header, DHI_COLUMN_END)));
}

bool dhi_header_find(dhi_cursor *cursor, const dhm_profile_options *options, dhi_header *header) {
    const char chosen[] = {options->separator, '\0'};
    dhi_str line = {0};
    dhi_str next_line = {0};
    for (bool has_line = dhi_cursor_line(cursor, &line); has_line; line = next_line) {
        next_line = (dhi_str){0};
        has_line = dhi_cursor_line(cursor, &next_line);
        for (const char *separator = chosen[0] ? chosen : "\t;,|"; *separator; separator++)
            if (read_header(line, next_line, *separator, options, header)) {
                cursor->at = dhi_cursor_place(cursor, line);
                return true;
            }
    }
    return false;
}

static size_t count_cells(dhi_str line, char separator, size_t *numbers) {
    size_t count = 0;
    *numbers = 0;
    for (dhi_str cell; dhi_csv_split(&line, separator, &cell); count++) {
        uint64_t magnitude;
        bool negative;
        *numbers += dhi_csv_number(cell, '.', 0, &magnitude, &negative) ||
                    dhi_csv_number(cell, ',', 0, &magnitude, &negative);
    }
    return count;
}

dhi_str dhi_header_guess(dhi_cursor cursor) {
    dhi_str above = {0};
    for (dhi_str line; dhi_cursor_line(&cursor, &line);) {
        if (!dhi_str_trim(line).size)
            continue;
        char separator = dhi_csv_sniff(above);
        size_t numbers_above = 0;
        size_t numbers = 0;
        if (separator &&
            count_cells(above, separator, &numbers_above) ==
                count_cells(line, separator, &numbers) &&
            !numbers_above && numbers)
            return above;
        above = line;
    }
    return (dhi_str){0};
}
