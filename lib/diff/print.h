/* What the formats of a diff share. print.c cuts the rows to the top ones and hands the page to one
 * format, which spells each change's figures and the gate's verdict through the functions here. */
#ifndef DHI_DIFF_PRINT_H
#define DHI_DIFF_PRINT_H

#include "diff/diff.h"
#include "report/grid.h"

typedef struct dhi_diff_page {
    const dhm_diff *diff;
    dhi_change_vec rows; /* cut to the top ones */
    size_t top;          /* as the user gave it */
    bool was_cut;
    bool colour;
    bool names_methods; /* there are several, so each row says its own */
    dhm_output *output;
} dhi_diff_page;

/* A change's figures for people. Each is empty where it does not apply. */
typedef struct dhi_figures {
    char old_time[DHI_AMOUNT_SIZE + 1], new_time[DHI_AMOUNT_SIZE + 1];
    char growth[DHI_AMOUNT_SIZE + 1], percent[DHI_AMOUNT_SIZE + 1];
    char noise[DHI_AMOUNT_SIZE];
    const char *verdict;
} dhi_figures;

void dhi_spell_change(const dhm_change *change, dhi_figures *figures);

/* Says whether the limit held; `*text` is empty where there is none. */
enum { DHI_GATE_SIZE = 240 };
const char *dhi_spell_gate(const dhm_diff *diff, char text[DHI_GATE_SIZE]);

dhm_status dhi_diff_print_table(const dhi_diff_page *page, dhm_error *error);
dhm_status dhi_diff_print_json(const dhi_diff_page *page, dhm_error *error);
dhm_status dhi_diff_print_html(const dhi_diff_page *page, dhm_error *error);
dhm_status dhi_diff_print_markdown(const dhi_diff_page *page, dhm_error *error);

#endif
