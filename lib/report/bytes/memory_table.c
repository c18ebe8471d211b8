#include "report/bytes/print.h"

#include <inttypes.h>

static void print_figures(const dhm_method_memory *method, dhm_output *output) {
    char amount[DHI_AMOUNT_SIZE];
    char arenas[256] = "";
    size_t count = 0;
    for (size_t i = 0; i < method->arena_count; i++) {
        if (!method->arenas[i])
            continue;
        dhi_append(arenas, sizeof arenas, ", ", "%s in arena %zu",
                   dhi_spell_bytes(method->arenas[i], amount), i);
        count++;
    }
    dhi_print_paragraph(output, "%s: %s planned%s%s%s", method->method,
                        dhi_spell_bytes(method->planned, amount), count > 1 ? " (" : "",
                        count > 1 ? arenas : "", count > 1 ? ")" : "");
    dhi_printf(output, "Live at the peak: %s", dhi_spell_bytes(method->peak_live, amount));
    if (method->state)
        dhi_printf(output, ", of which %s is state", dhi_spell_bytes(method->state, amount));
    double gap = (double)method->planned - (double)method->peak_live;
    char share[DHI_AMOUNT_SIZE];
    dhi_printf(output, "; the gap to the plan is %s (%s)\n",
               dhi_format_amount(gap, DHM_UNIT_BYTES, amount),
               dhi_format_share(gap, (double)method->planned, share));
}

static void print_peak(const dhm_method_memory *method, dhm_output *output) {
    const dhm_memory_place *peak = method->peak;
    char where[1024] = "";
    if (peak->instruction < 0)
        return;
    if (peak->backend)
        dhi_append(where, sizeof where, "", "a call of %.100s%s", peak->backend,
                   peak->op ? " that ends with" : "");
    if (peak->op)
        dhi_append(where, sizeof where, " ", "%.200s", peak->op);
    if (peak->module && *peak->module)
        dhi_append(where, sizeof where, " ", "in %.300s", peak->module);
    if (peak->source)
        dhi_append(where, sizeof where, " ", "at %.300s", peak->source);
    dhi_print_paragraph(output, "The peak is at instruction %" PRId64 " of %zu%s%s",
                        peak->instruction, method->instruction_count, where[0] ? ": " : "", where);
}

static void print_rows(const dhm_method_memory *method, bool colour, dhm_output *output) {
    static const dhi_column columns[] = {{"BYTES", DHI_RIGHT},
                                         {"TENSOR", DHI_LEFT},
                                         {"MADE BY", DHI_CUT_END},
                                         {"MODULE", DHI_CUT_START},
                                         {"SOURCE", DHI_CUT_START, DHI_USEFUL},
                                         {"COUNT", DHI_RIGHT}};
    dhi_grid grid = {output, columns, DHI_COUNT(columns), colour};
    for (size_t i = 0; i < method->row_count; i++) {
        const dhm_memory_row *row = method->rows[i];
        const char *module = row->maker->module;
        char type[DHI_TYPE_SIZE];
        dhi_grid_amount(&grid, (double)row->bytes, DHM_UNIT_BYTES);
        dhi_grid_text(&grid, dhi_spell_type(row->dtype, (dhi_shape){row->shape, row->rank}, type));
        dhi_grid_ops(&grid, row->name);
        dhi_grid_text(&grid, module && !*module ? "(model)" : module);
        dhi_grid_text(&grid, row->maker->source);
        if (row->count > 1 && row->kind)
            dhi_grid_printf(&grid, "x%zu", row->count);
        else
            dhi_grid_text(&grid, NULL);
    }
    dhi_grid_flush(&grid);
}

/* A method that only returns a constant plans nothing, and a model may have dozens of them. */
dhm_status dhi_memory_table(const dhm_memory *memory, const dhm_bytes_print_options *options,
                            dhm_output *output, dhm_error *error) {
    enum { NAMED = 3 };
    char idle[512] = "";
    size_t idle_count = 0;
    const char *gap = "";
    for (size_t i = 0; i < memory->methods.count; i++) {
        const dhm_method_memory *method = &memory->methods.items[i].shown;
        if (!method->planned) {
            if (idle_count++ < NAMED)
                dhi_append(idle, sizeof idle, ", ", "%.100s", method->method);
            continue;
        }
        dhi_puts(output, gap);
        print_figures(method, output);
        print_peak(method, output);
        dhi_puts(output, "\n");
        print_rows(method, options->colour, output);
        gap = "\n";
    }
    if (idle_count > NAMED)
        dhi_append(idle, sizeof idle, " ", "and %zu more", idle_count - NAMED);
    dhi_puts(output, idle_count || memory->notes[0] ? gap : "");
    if (idle_count)
        dhi_print_paragraph(output, "No memory is planned for %s.", idle);
    for (size_t i = 0; memory->notes[i]; i++)
        dhi_print_paragraph(output, "Note: %s", memory->notes[i]);
    return dhi_output_status(output, error);
}
