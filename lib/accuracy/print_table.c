/* The verdict and the culprits, then every point in order, then what was left out. */
#include "accuracy/accuracy.h"
#include "report/grid.h"
#include "tensors/real.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_EXAMPLES = 3, MOST_IN_SPAN = 6 };

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

static void print_verdict(const dhm_accuracy *accuracy, dhm_output *output) {
    size_t points = accuracy->points.count;
    char basis[128] = "";
    dhi_append(basis, sizeof basis, "", "%zu point%s, %zu run%s", points, plural(points),
               accuracy->run_count, plural(accuracy->run_count));
    if (accuracy->sides[DHI_REFERENCE])
        dhi_append(basis, sizeof basis, ", ", "judged as %s",
                   dhm_precision_name(accuracy->options.precision));
    if (accuracy->verdict == DHM_ACCURACY_INCONCLUSIVE)
        dhi_print_paragraph(output, "Inconclusive: %s (%s)", accuracy->doubt, basis);
    else
        dhi_print_paragraph(output, "%s (%s)",
                            accuracy->verdict == DHM_ACCURACY_DIVERGES ? "Diverges"
                            : accuracy->verdict == DHM_ACCURACY_AGREES ? "Agrees"
                                                                       : "One side, with no NaN",
                            basis);
}

static void print_span(const dhi_culprit *culprit, dhm_output *output) {
    size_t count = culprit->shown.span_count;
    char source[DHI_SOURCE_SIZE];
    dhi_printf(output, "  The fault may lie in %zu op%s before it that %s not compared:\n", count,
               plural(count), count == 1 ? "was" : "were");
    for (size_t i = 0; i < count && i < MOST_IN_SPAN; i++) {
        dhi_puts(output, "    ");
        dhm_output_text(output, culprit->shown.span[i]);
        if (dhi_spell_source(culprit->span_frames[i], source)) {
            dhi_puts(output, " at ");
            dhm_output_text(output, source);
        }
        dhi_puts(output, "\n");
    }
    if (count > MOST_IN_SPAN)
        dhi_printf(output, "    and %zu more\n", count - MOST_IN_SPAN);
}

static void print_culprits(const dhm_accuracy *accuracy, dhm_output *output) {
    bool has_span = false;
    for (size_t i = 0; i < accuracy->culprits.count; i++) {
        const dhi_culprit *culprit = &accuracy->culprits.items[i];
        const dhm_point *point = culprit->shown.point;
        char source[DHI_SOURCE_SIZE];
        bool has_source = dhi_spell_source(point->frame, source) != NULL;
        dhi_print_paragraph(output, "%s%s%s%s%s: %s", has_source ? source : "",
                            has_source ? ": " : "", point->op ? point->op : "",
                            point->op ? " in " : "", point->module[0] ? point->module : "the model",
                            culprit->shown.reason);
        if (culprit->shown.span_count)
            print_span(culprit, output);
        has_span |= culprit->shown.span_count > 0;
    }
    if (has_span)
        dhi_print_paragraph(
            output,
            "If the program has no taps yet (dhmap.tap in Python), they show more of a span. "
            "Nothing parts ops that are fused.");
}

static void add_figure(dhi_grid *grid, double value) {
    char text[DHI_NUMBER_SIZE];
    dhi_grid_text(grid, isfinite(value) ? dhi_format_digits(value, 3, text) : NULL);
}

static void add_count(dhi_grid *grid, uint64_t count) {
    if (count)
        dhi_grid_printf(grid, "%" PRIu64, count);
    else
        dhi_grid_text(grid, NULL);
}

static void add_figures(dhi_grid *grid, const dhm_point *shown, bool is_culprit) {
    char text[DHI_NUMBER_SIZE];
    dhi_grid_text(grid, isnan(shown->sqnr_db)   ? NULL
                        : isinf(shown->sqnr_db) ? "exact"
                                                : dhi_format_fixed(shown->sqnr_db, 1, text));
    if (is_culprit)
        dhi_grid_style(grid, "1;31");
    dhi_grid_text(grid, isnan(shown->cosine) ? NULL : dhi_format_fixed(shown->cosine, 4, text));
    add_figure(grid, shown->max_abs_error);
}

static void print_points(const dhm_accuracy *accuracy, bool colour, dhm_output *output) {
    static const dhi_column columns[] = {{"", DHI_LEFT},
                                         {"method", DHI_CUT_END},
                                         {"module", DHI_CUT_START},
                                         {"op", DHI_CUT_END},
                                         {"source", DHI_CUT_START, DHI_USEFUL},
                                         {"type", DHI_LEFT, DHI_EXTRA},
                                         {"SQNR dB", DHI_RIGHT},
                                         {"cosine", DHI_RIGHT, DHI_EXTRA},
                                         {"max error", DHI_RIGHT},
                                         {"min", DHI_RIGHT},
                                         {"max", DHI_RIGHT},
                                         {"differ", DHI_RIGHT},
                                         {"NaN", DHI_RIGHT},
                                         {"Inf", DHI_RIGHT}};
    dhi_grid grid = {output, columns, DHI_COUNT(columns), colour};
    bool is_listing = !accuracy->sides[DHI_REFERENCE];
    for (size_t i = 0; i < accuracy->points.count; i++) {
        const dhi_point *point = accuracy->points.items[i];
        const dhm_point *shown = &point->shown;
        dhi_str op = dhi_str_of(shown->op ? shown->op : "");
        char source[DHI_SOURCE_SIZE];
        dhi_str_strip_prefix(&op, "aten.");
        dhi_grid_text(&grid, point->is_culprit ? ">" : NULL);
        dhi_grid_text(&grid, accuracy->method_count > 1 ? shown->method : NULL);
        dhi_grid_text(&grid, shown->module[0] ? shown->module : "(model)");
        if (point->test->output)
            dhi_grid_printf(&grid, "%s[%zu]", op.data, point->test->output);
        else
            dhi_grid_text(&grid, op.data);
        dhi_grid_text(&grid, dhi_spell_source(shown->frame, source));
        dhi_grid_text(&grid, shown->dtype);
        add_figures(&grid, shown, point->is_culprit);
        add_figure(&grid, is_listing ? shown->min : NAN);
        add_figure(&grid, is_listing ? shown->max : NAN);
        add_count(&grid, shown->mismatched);
        add_count(&grid, shown->nan);
        add_count(&grid, shown->inf);
    }
    dhi_grid_flush(&grid);
    dhi_grid_tell_of_columns(&grid);
}

static void print_keys(const dhi_texts *keys, const char *what, dhm_output *output) {
    char examples[1024] = "";
    for (size_t i = 0; i < keys->count && i < MOST_EXAMPLES; i++)
        dhi_append(examples, sizeof examples, ", ", "%.200s", keys->items[i]);
    if (keys->count)
        dhi_print_paragraph(output, "%zu %s: %s%s", keys->count, what, examples,
                            keys->count > MOST_EXAMPLES ? ", and others that the JSON lists" : "");
}

void dhi_accuracy_table(const dhm_accuracy *accuracy, bool colour, dhm_output *output) {
    print_verdict(accuracy, output);
    print_culprits(accuracy, output);
    if (accuracy->points.count) {
        dhi_puts(output, "\n");
        print_points(accuracy, colour, output);
    }
    if (accuracy->missing.count || accuracy->unpaired.count || accuracy->unobserved ||
        accuracy->notes.count)
        dhi_puts(output, "\n");
    print_keys(&accuracy->missing, "missing from a buffer", output);
    print_keys(&accuracy->unpaired, "with no counterpart", output);
    if (accuracy->unobserved)
        dhi_print_paragraph(output, "%zu not observed, as inside a delegate", accuracy->unobserved);
    for (size_t i = 0; i < accuracy->notes.count; i++)
        dhi_print_paragraph(output, "note: %s", accuracy->notes.items[i]);
}
