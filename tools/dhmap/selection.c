/* The options that choose what to see, which several commands share. */
#include "cli.h"

#include <string.h>

const cli_option *cli_grouping_options(cli_selection *selection, const cli_option *more) {
    dhm_selection *chosen = &selection->chosen;
    const cli_option table[] = {
        {"--fold", NULL, "make repeated layers one, as layers.*.attn", .flag = &chosen->fold},
        {"--depth", "N", "cut module paths at N levels, so that whole layers rank",
         .text = &selection->depth},
        {"--focus", "REGEX", "keep what it finds in an op, module or file; the rest is one row",
         .text = &chosen->focus},
        {"--ignore", "REGEX", "move what it finds to that row", .text = &chosen->ignore},
        {"--width", "N", "fit tables to N columns, not to the terminal or to 100",
         .text = &selection->width},
        {.more = more},
    };
    _Static_assert(sizeof table <= sizeof selection->table, "cli_selection needs room for all");
    memcpy(selection->table, table, sizeof table);
    return selection->table;
}

const cli_option *cli_selection_options(cli_selection *selection, const cli_option *more) {
    selection->stat_table[0] =
        (cli_option){"--stat", "S", "rank and show rows by their mean, median or min over the runs",
                     .text = &selection->chosen.stat};
    selection->stat_table[1].more = cli_grouping_options(selection, more);
    return selection->stat_table;
}

const dhm_selection *cli_read_selection(cli_selection *selection) {
    uint64_t depth = 0;
    uint64_t width = 0;
    if (!cli_choice("--stat", selection->chosen.stat, dhm_stat_name, NULL) ||
        !cli_number("--depth", selection->depth, UINT16_MAX, &depth) ||
        !cli_number("--width", selection->width, UINT16_MAX, &width))
        return NULL;
    cli_set_width((size_t)width);
    selection->chosen.size = sizeof selection->chosen;
    selection->chosen.depth = (size_t)depth;
    return &selection->chosen;
}
