#include "trace/csv/totals.h"

#include <math.h>

typedef enum figure { NO_FIGURE, SUM, MEAN, LEAST, MOST, SPREAD } figure;

typedef struct total_word {
    const char *word;
    figure is;
    bool is_op; /* too */
} total_word;

static total_word word_of(dhi_str name) {
    static const total_word words[] = {{"total", SUM},
                                       {"totals", SUM},
                                       {"grand total", SUM},
                                       {"subtotal", SUM},
                                       {"sub-total", SUM},
                                       {"sub total", SUM},
                                       {"total time", SUM},
                                       {"overall", SUM},
                                       {"sum", SUM, true},
                                       {"all", SUM, true},
                                       {"", SUM, true},
                                       {"average", MEAN},
                                       {"avg", MEAN},
                                       {"mean", MEAN, true},
                                       {"min", LEAST, true},
                                       {"minimum", LEAST, true},
                                       {"max", MOST, true},
                                       {"maximum", MOST, true},
                                       {"median", SPREAD, true},
                                       {"stddev", SPREAD},
                                       {"stdev", SPREAD},
                                       {"std", SPREAD, true}};
    enum { LONGEST = 12 };
    if (dhi_str_ends(name, ")") && dhi_str_find(name, " (") != DHI_NOWHERE)
        name = dhi_str_first(name, dhi_str_find(name, " ("));
    if (!dhi_str_strip_suffix(&name, ":"))
        dhi_str_strip_suffix(&name, ".");
    for (size_t i = 0; name.size <= LONGEST && i < DHI_COUNT(words); i++)
        if (dhi_str_is_nocase(name, words[i].word))
            return words[i];
    /* Such as "Run 0 total", which only its figure tells from an op. */
    bool mentions_total =
        dhi_str_is_nocase(dhi_str_first(name, strlen("total ")), "total ") ||
        (name.size > strlen(" total") &&
         dhi_str_is_nocase(dhi_str_from(name, name.size - strlen(" total")), " total"));
    return mentions_total ? (total_word){"total", SUM, true} : (total_word){0};
}

/* The word may stand in the column of runs, or of names beside the identifiers. */
static total_word word_of_row(const dhi_csv_layout *layout, const dhi_csv *row) {
    dhi_str run = dhi_cell_of(layout, row, DHI_COLUMN_RUN);
    dhi_str id = dhi_cell_of(layout, row, DHI_COLUMN_ID);
    total_word word = run.size && !dhi_is_digit(run.data[0]) ? word_of(run) : (total_word){0};
    word.is_op = false;
    return word.is ? word : word_of(id.size ? id : dhi_cell_of(layout, row, DHI_COLUMN_LABEL));
}

static dhi_cell_number time_of(const dhi_csv_layout *layout, const dhi_csv *row) {
    if (dhi_header_has(&layout->header, DHI_COLUMN_DURATION))
        return dhi_read_cell(layout, row, DHI_COLUMN_DURATION);
    dhi_cell_number end = dhi_read_cell(layout, row, DHI_COLUMN_END);
    end.value -= dhi_read_cell(layout, row, DHI_COLUMN_START).value;
    return end;
}

/* Whole numbers are mostly exact, so only decimals count as rounded. */
static double slack_of(const dhi_csv_layout *layout, dhi_cell_number time) {
    bool is_rounded = memchr(time.digits.data, layout->decimal_mark, time.digits.size) != NULL;
    return is_rounded ? fmax(dhi_cell_precision(layout, time), 1) / 2 : 0;
}

static void add_row(dhi_row_tally *tally, double time, double slack) {
    tally->least = tally->count ? fmin(tally->least, time) : time;
    tally->most = fmax(tally->most, time);
    tally->count++;
    tally->sum += time;
    tally->slack += slack;
}

static bool agrees(const dhi_row_tally *tally, total_word word, double time, double precision) {
    if (tally->count < (word.is_op ? 2U : 1U))
        return false;
    /* Whole numbers may have been rounded too, which is allowed for where it is next to nothing. */
    double unseen = fmin((double)tally->count * precision / 2, tally->sum / 1000);
    if (word.is == SUM)
        return fabs(time - tally->sum) <=
               (tally->slack > 0 ? tally->slack + precision / 2 : unseen);
    if (word.is == MEAN)
        return fabs(time - tally->sum / (double)tally->count) <=
               precision / 2 + tally->slack / (double)tally->count;
    return word.is != SPREAD && time == (word.is == LEAST ? tally->least : tally->most);
}

/* The events that follow, up to the next total, header or run. `*is_last` says that none follows
 * before the table's end. */
static dhi_row_tally tally_ahead(const dhi_csv_layout *layout, const dhi_csv *row, bool *is_last) {
    dhi_cursor cursor = *row->cursor;
    dhi_csv ahead = {.cursor = &cursor, .separator = row->separator};
    dhi_str run = dhi_cell_of(layout, row, DHI_COLUMN_RUN);
    dhi_row_tally tally = {0};
    *is_last = true;
    while (dhi_csv_next(&ahead)) {
        dhi_cell_number time = time_of(layout, &ahead);
        dhi_str its_run = dhi_cell_of(layout, &ahead, DHI_COLUMN_RUN);
        if (time.fault && dhi_cell_is_missing(time.digits))
            continue;
        if (time.fault || (its_run.size && !dhi_str_equal(its_run, run)))
            break;
        total_word word = word_of_row(layout, &ahead);
        *is_last &= word.is != NO_FIGURE;
        if (word.is)
            break;
        add_row(&tally, (double)time.value, slack_of(layout, time));
    }
    dhi_csv_free(&ahead);
    dhi_cursor_check(row->cursor, cursor.status);
    return tally;
}

static dhi_row_verdict judge_word(const dhi_totals_finder *finder, const dhi_csv_layout *layout,
                                  const dhi_csv *row, total_word word, dhi_cell_number number) {
    double time = (double)number.value;
    double precision = dhi_cell_precision(layout, number);
    bool is_last;
    dhi_row_tally ahead = tally_ahead(layout, row, &is_last);
    bool is_at_edge = is_last || finder->after_total || !finder->section.count;
    bool fits = agrees(&finder->section, word, time, precision) ||
                agrees(&finder->run, word, time, precision) ||
                agrees(&finder->table, word, time, precision) ||
                (word.is == SUM && !finder->section.count && agrees(&ahead, word, time, precision));
    /* A span with a start is an event that holds the others, and so is not counted twice. */
    if (dhi_cell_of(layout, row, DHI_COLUMN_START).size && !is_last)
        return DHI_ROW_EVENT;
    if (!word.is_op)
        return fits || (word.is != SUM && finder->after_total) ? DHI_ROW_TOTAL
                                                               : DHI_ROW_DOUBTFUL_TOTAL;
    if (word.is > MEAN)
        return finder->after_total && (fits || (word.is == SPREAD && is_last)) ? DHI_ROW_TOTAL
                                                                               : DHI_ROW_EVENT;
    if (fits && (is_at_edge || word.is == SUM))
        return DHI_ROW_TOTAL;
    if (word.is == MEAN && finder->after_total && is_last)
        return DHI_ROW_TOTAL; /* of the runs' totals */
    if (!word.word[0] && is_last && finder->table.count)
        return DHI_ROW_DOUBTFUL_TOTAL;
    bool is_long = word.is == SUM && finder->section.count > 1 && time >= finder->section.sum;
    return is_last && is_long ? DHI_ROW_DOUBTFUL_EVENT : DHI_ROW_EVENT;
}

/* Benchmark libraries follow a name's repetitions with its figures, such as "conv_mean". */
static bool restates_stem(const dhi_totals_finder *finder, dhi_str name) {
    bool has_suffix = dhi_str_strip_suffix(&name, "_mean") ||
                      dhi_str_strip_suffix(&name, "_median") ||
                      dhi_str_strip_suffix(&name, "_stddev") || dhi_str_strip_suffix(&name, "_cv");
    return has_suffix && finder->repeats &&
           dhi_str_is(dhi_str_first(name, sizeof finder->stem - 1), finder->stem);
}

static void remember_event(dhi_totals_finder *finder, dhi_str name, double time, double slack) {
    if (finder->after_total)
        finder->section = (dhi_row_tally){0};
    finder->after_total = false;
    add_row(&finder->section, time, slack);
    add_row(&finder->run, time, slack);
    add_row(&finder->table, time, slack);
    name = dhi_str_first(name, sizeof finder->stem - 1);
    finder->repeats = dhi_str_is(name, finder->stem);
    if (name.size)
        memcpy(finder->stem, name.data, name.size);
    finder->stem[name.size] = '\0';
}

dhi_row_verdict dhi_judge_row(dhi_totals_finder *finder, const dhi_csv_layout *layout,
                              const dhi_csv *row) {
    dhi_str name = dhi_cell_of(layout, row, DHI_COLUMN_ID);
    if (restates_stem(finder, name))
        return DHI_ROW_TOTAL;
    dhi_cell_number time = time_of(layout, row);
    total_word word = word_of_row(layout, row);
    if (time.fault)
        return word.is && !word.is_op ? DHI_ROW_DOUBTFUL_TOTAL : DHI_ROW_EVENT;
    dhi_row_verdict verdict = word.is ? judge_word(finder, layout, row, word, time) : DHI_ROW_EVENT;
    if (verdict == DHI_ROW_TOTAL || verdict == DHI_ROW_DOUBTFUL_TOTAL)
        finder->after_total = true;
    else
        remember_event(finder, name, (double)time.value, slack_of(layout, time));
    return verdict;
}
