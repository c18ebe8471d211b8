/* The options that choose what to see, which several commands share. */
#include "cli.h"

#include <string.h>

const cli_option *cli_selection_options(cli_selection *selection, const cli_option *more) {
    const cli_option table[] = {
        {"--stat", "S", "rank and show rows by their mean, median or min over the runs",
         .text = &selection->chosen.stat},
        {.more = more},
    };
    _Static_assert(sizeof table <= sizeof selection->table, "cli_selection needs room for all");
    memcpy(selection->table, table, sizeof table);
    return selection->table;
}

const dhm_selection *cli_read_selection(cli_selection *selection) {
    selection->chosen.size = sizeof selection->chosen;
    if (!cli_choice("--stat", selection->chosen.stat, dhm_stat_name, NULL))
        return NULL;
    return &selection->chosen;
}
