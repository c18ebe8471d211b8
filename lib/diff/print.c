#include "diff/print.h"

#include "base/number.h"

static const struct format {
    const char *name;
    dhm_status (*print)(const dhi_diff_page *page, dhm_error *error);
} formats[] = {{"table", dhi_diff_print_table},
               {"json", dhi_diff_print_json},
               {"markdown", dhi_diff_print_markdown},
               {"html", dhi_diff_print_html}};

const char *dhm_diff_format(size_t position) {
    return position < DHI_COUNT(formats) ? formats[position].name : NULL;
}

static void spell_time(char text[DHI_AMOUNT_SIZE + 1], const char *sign, double time,
                       dhm_unit unit) {
    char amount[DHI_AMOUNT_SIZE];
    (void)snprintf(text, DHI_AMOUNT_SIZE + 1, "%s%s", sign, dhi_format_amount(time, unit, amount));
}

void dhi_spell_change(const dhm_change *change, dhi_figures *figures) {
    double growth = change->new_time - change->old_time;
    const char *sign = growth > 0 ? "+" : growth < 0 ? "-" : "";
    const char *about = change->estimate ? "~" : "";
    double size = growth < 0 ? -growth : growth;
    *figures =
        (dhi_figures){.old_time = "-", .new_time = "-", .verdict = dhm_trend_name(change->trend)};
    if (change->trend != DHM_TREND_APPEARED)
        spell_time(figures->old_time, about, change->old_time, change->unit);
    if (change->trend != DHM_TREND_VANISHED)
        spell_time(figures->new_time, about, change->new_time, change->unit);
    spell_time(figures->growth, sign, size, change->unit);
    if (change->trend == DHM_TREND_APPEARED || change->trend == DHM_TREND_VANISHED)
        return;
    char share[DHI_AMOUNT_SIZE];
    if (change->old_time > 0)
        (void)snprintf(figures->percent, sizeof figures->percent, "%s%s", sign,
                       dhi_format_share(size, change->old_time, share));
    if (change->has_noise)
        dhi_format_amount(change->noise, change->unit, figures->noise);
    if (change->trend == DHM_TREND_UNCHANGED && growth != 0)
        figures->verdict = "noise";
}

/* The most runs that any method needs, or 0 where no number would do for some. */
static size_t runs_needed(const dhm_diff *diff) {
    size_t most = 0;
    for (size_t i = 0; i < diff->methods.count; i++) {
        const dhm_change *method = &diff->methods.items[i].change;
        if (method->gate == DHM_GATE_INCONCLUSIVE && !method->runs_needed)
            return 0;
        most = method->runs_needed > most ? method->runs_needed : most;
    }
    return most;
}

const char *dhi_spell_gate(const dhm_diff *diff, char text[DHI_GATE_SIZE]) {
    char number[DHI_NUMBER_SIZE];
    const char *limit = dhi_format_real(diff->options.fail_above, number);
    dhm_gate gate = dhm_diff_gate(diff);
    text[0] = '\0';
    if (gate == DHM_GATE_FAILED)
        dhi_append(text, DHI_GATE_SIZE, "", "Failed: the time per run grew by more than %s%%.",
                   limit);
    if (gate == DHM_GATE_PASSED)
        dhi_append(text, DHI_GATE_SIZE, "",
                   "Passed: the time per run did not grow by more than %s%%, with 95%% confidence.",
                   limit);
    if (gate != DHM_GATE_INCONCLUSIVE)
        return text;
    dhi_append(
        text, DHI_GATE_SIZE, "",
        "The gate is inconclusive: these runs cannot tell whether the time per run grew by more than %s%%.",
        limit);
    if (runs_needed(diff))
        dhi_append(text, DHI_GATE_SIZE, " ", "About %zu runs on each side would do.",
                   runs_needed(diff));
    else
        dhi_append(text, DHI_GATE_SIZE, " ",
                   "The change is too near the limit for 1000 runs to tell.");
    return text;
}

/* One row for those from `first` to `end`. */
static dhm_status add_rest(dhi_diff_page *page, dhi_arena *arena, size_t first, size_t end,
                           dhm_error *error) {
    const dhi_change *rows = page->diff->rows.items;
    page->was_cut = true;
    dhi_change rest = {.change = {.name = dhi_arena_printf(arena, "(%zu more)", end - first),
                                  .old_runs = rows[first].change.old_runs,
                                  .new_runs = rows[first].change.new_runs,
                                  .unit = rows[first].change.unit}};
    for (size_t i = first; i < end; i++)
        DHI_TRY(dhi_change_absorb(&rest, &rows[i], arena, error));
    rest.change.source = NULL;
    dhi_change_judge(page->diff, &rest);
    return dhi_allocated(rest.change.name && dhi_vec_push(&page->rows, rest), error);
}

static dhm_status choose_rows(dhi_diff_page *page, dhi_arena *arena, size_t top, dhm_error *error) {
    const dhi_change_vec *rows = &page->diff->rows;
    for (size_t first = 0, end = 0; first < rows->count; first = end) {
        for (; end < rows->count && rows->items[end].change.unit == rows->items[first].change.unit;
             end++)
            if ((!top || end - first < top) && !dhi_vec_push(&page->rows, rows->items[end]))
                return dhi_no_memory(error);
        if (top && end - first > top)
            DHI_TRY(add_rest(page, arena, first + top, end, error));
    }
    return DHM_OK;
}

dhm_status dhm_diff_print(const dhm_diff *diff, const dhm_diff_print_options *options,
                          dhm_output *output, dhm_error *error) {
    if (!diff || !output)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the diff or the output is NULL");
    dhm_diff_print_options chosen;
    DHI_TRY(dhi_copy_options(&chosen, sizeof chosen, options, error));
    size_t at = 0;
    while (chosen.format && at < DHI_COUNT(formats) && !dhi_same(formats[at].name, chosen.format))
        at++;
    if (at == DHI_COUNT(formats))
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "%s is no format of a diff; use table, json, markdown or html",
                        chosen.format);
    dhi_diff_page page = {.diff = diff,
                          .top = chosen.top,
                          .colour = chosen.colour,
                          .names_methods = !diff->only_method,
                          .output = output};
    dhi_arena arena = {0};
    enum { OTHER_LINES = 8 };
    size_t top = formats[at].print == dhi_diff_print_table
                     ? dhi_rows_to_show(output, chosen.top, OTHER_LINES + diff->methods.count)
                     : chosen.top;
    dhm_status status = choose_rows(&page, &arena, top, error);
    if (status == DHM_OK)
        status = formats[at].print(&page, error);
    free(page.rows.items);
    dhi_arena_free(&arena);
    return status;
}
