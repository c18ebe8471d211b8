/* A program's files, for `size` and `memory`, and for their panes in the page of a time report. */
#ifndef CLI_PROGRAM_H
#define CLI_PROGRAM_H

#include "cli.h"

#include <dhmap/report.h>

/* Start from all zero, and let the options fill the first three. */
typedef struct cli_program {
    cli_words paths; /* files and folders, in any order */
    const char *map_path;
    cli_words data;
    dhm_files *files;
    dhm_map *map; /* NULL where there is none */
} cli_program;

/* Finds the program and opens its map. False after printing why. */
bool cli_open_program(cli_program *program, bool force);

void cli_program_free(cli_program *program);

/* Spares each file that was read for `size`, which may be NULL. */
void cli_spare_weights(const dhm_size *size);

/* What the page of a time report shows of its program. Start from all zero. */
typedef struct cli_panes {
    dhm_size *size;
    dhm_memory *memory;
} cli_panes;

/* Where the options ask for a page, gives them what can be read of the traces' program. What cannot
 * be read costs only its pane. */
void cli_read_panes(cli_panes *panes, const cli_traces *traces, dhm_report_options *options);
void cli_panes_free(cli_panes *panes);

#endif
