/* GitHub's Markdown, for a pull request. Users' text goes into code spans, where no link, mention
 * or tag takes effect. */
#include "diff/print.h"

static void print_fence(dhm_output *output, const char *text) {
    size_t longest = 0;
    for (size_t run = 0; *text; text++) {
        run = *text == '`' ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    for (size_t i = 0; i <= longest; i++)
        dhi_puts(output, "`");
}

/* A bar ends a table's cell even inside a span, and parsers disagree on a backslash before its
 * escape, so there it is spelled as a control character would be. */
static void print_code(dhm_output *output, const char *text, bool in_table) {
    if (!text || !text[0])
        return;
    const char *padding = strchr(text, '`') ? " " : "";
    print_fence(output, text);
    dhi_puts(output, padding);
    bool after_backslash = false;
    for (dhi_str rest = dhi_str_of(text); rest.size;) {
        char spelling[DHI_ESCAPE_SIZE];
        dhi_str shown = dhi_escape_next(&rest, spelling);
        if (in_table && dhi_str_is(shown, "|"))
            shown = dhi_str_of(after_backslash ? "\\x7c" : "\\|");
        dhm_output_write(output, shown.data, shown.size);
        after_backslash = dhi_str_ends(shown, "\\");
    }
    dhi_puts(output, padding);
    print_fence(output, text);
}

static void print_name(dhm_output *output, const char *text) {
    dhi_puts(output, "| ");
    print_code(output, text, true);
    dhi_puts(output, " ");
}

static void print_figures(dhm_output *output, const dhm_change *change) {
    dhi_figures figures;
    dhi_spell_change(change, &figures);
    const char *stress = change->trend == DHM_TREND_SLOWER ? "**" : "";
    dhi_printf(output, "| %s | %s | %s | %s | %s | %s%s%s |\n", figures.old_time, figures.new_time,
               figures.growth, figures.percent, figures.noise, stress, figures.verdict, stress);
}

static void print_titles(dhm_output *output, const char *const *titles, size_t count) {
    for (size_t i = 0; i < count; i++)
        dhi_printf(output, "| %s ", titles[i]);
    dhi_puts(output, "| Old, per run | New, per run | Change | % | Noise | Verdict |\n");
    for (size_t i = 0; i < count; i++)
        dhi_puts(output, "| --- ");
    dhi_puts(output, "| ---: | ---: | ---: | ---: | ---: | --- |\n");
}

static void print_methods(const dhi_diff_page *page) {
    static const char *const titles[] = {"Method", "Runs"};
    print_titles(page->output, titles, DHI_COUNT(titles));
    for (size_t i = 0; i < page->diff->methods.count; i++) {
        const dhm_change *method = &page->diff->methods.items[i].change;
        print_name(page->output, method->name);
        dhi_printf(page->output, "| %zu and %zu ", method->old_runs, method->new_runs);
        print_figures(page->output, method);
    }
}

static void print_rows(const dhi_diff_page *page) {
    bool by_op = page->diff->options.by == DHM_BY_OP;
    char title[16];
    (void)snprintf(title, sizeof title, "%s", dhm_by_name(page->diff->options.by));
    title[0] = (char)(title[0] - 'a' + 'A');
    const char *const titles[] = {"Method", title, "Module", "Source"};
    size_t first = page->names_methods ? 0 : 1;
    size_t end = by_op ? DHI_COUNT(titles) : 2;
    print_titles(page->output, titles + first, end - first);
    for (size_t i = 0; i < page->rows.count; i++) {
        const dhm_change *row = &page->rows.items[i].change;
        const char *const names[] = {row->method, row->name, row->module, row->source};
        for (size_t j = first; j < end; j++)
            print_name(page->output, names[j]);
        print_figures(page->output, row);
    }
}

dhm_status dhi_diff_print_markdown(const dhi_diff_page *page, dhm_error *error) {
    dhm_output *output = page->output;
    char gate[DHI_GATE_SIZE];
    if (dhi_spell_gate(page->diff, gate)[0])
        dhi_printf(output, "**%s**\n\n", gate);
    print_methods(page);
    dhi_puts(output, "\n");
    print_rows(page);
    for (size_t i = 0; i < page->diff->warnings.count; i++) {
        dhi_puts(output, i ? "- Warning: " : "\n- Warning: ");
        print_code(output, page->diff->warnings.items[i], false);
        dhi_puts(output, "\n");
    }
    return dhi_output_status(output, error);
}
