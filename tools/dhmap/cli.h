/* What the subcommands share. A new subcommand is one file and one row in main.c.
 *
 * Its `run` declares a table of options, calls cli_parse, does its job through the public
 * headers, and returns an exit status. A helper that fails has printed why, so its caller only
 * stops. */
#ifndef CLI_H
#define CLI_H

#include "progress.h"

#include <dhmap/files.h>
#include <dhmap/import.h>
#include <dhmap/view.h>

#define CLI_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Exit statuses. CLI_GO_ON is none: it says that a step went well and the command continues. */
enum { CLI_GO_ON = -1, CLI_YES = 0, CLI_NO = 1, CLI_BAD = 2 };

typedef struct cli_command {
    const char *name;
    const char *summary; /* one line, for the list of commands */
    const char *usage;   /* what follows "dhmap <name>" */
    const char *details; /* a paragraph, or NULL */
    const char *example;
    /* `argv` starts after the command's name and ends in NULL. */
    int (*run)(const struct cli_command *command, char **argv);
} cli_command;

/* Words borrowed from argv. The caller frees `items`. */
typedef struct cli_words {
    const char **items;
    size_t count;
} cli_words;

/* Set exactly one of `flag`, `text` and `list`. A table of options ends in one with no name, whose
 * `more` may continue it. */
typedef struct cli_option {
    const char *name;  /* "--output" */
    const char *value; /* "FILE" in the help; NULL for a flag */
    const char *help;
    bool *flag;
    const char **text;
    cli_words *list; /* an option that may be repeated */
    char letter;     /* 'o' for "-o" */
    const struct cli_option *more;
} cli_option;

/* Fills the options' targets and `operands`, of which there must be from `least` to `most`. All
 * that follows "--" is operands. Prints the help for --help. Returns CLI_GO_ON or an exit status.
 */
int cli_parse(const cli_command *command, char **argv, const cli_option *options,
              cli_words *operands, size_t least, size_t most);

/* Each prints to standard error and returns false where `text` is not NULL and not acceptable. */
bool cli_number(const char *option, const char *text, uint64_t most, uint64_t *value);
bool cli_percentage(const char *option, const char *text, double *value);
bool cli_choice(const char *option, const char *text, const char *(*name_at)(size_t),
                size_t *position);

/* Lists of names for cli_choice. A view's position is its dhm_by. */
const char *cli_table_or_json(size_t position);
const char *cli_view_name(size_t position);

/* Whether `text`, which may be NULL, is this word. */
bool cli_is(const char *text, const char *word);

/* Each wipes the progress line, and prints one escaped line to standard error. cli_warn fits
 * dhm_report_options.warn, and the last two return CLI_BAD. */
void cli_note(const char *format, ...) CLI_PRINTF(1);
void cli_warn(void *context, const char *message);
int cli_refuse(const char *format, ...) CLI_PRINTF(1);
int cli_fail(const dhm_error *error);

/* Keeps cli_open_output from overwriting this file, which may be NULL; or stops that. */
void cli_spare(const char *input);
void cli_stop_sparing(const char *input);

/* Opens `path`, or standard output where it is NULL or "-". Returns NULL after printing why. */
dhm_output *cli_open_output(const char *path);

/* Makes the tables of outputs opened after it this wide, in place of the terminal's width. */
void cli_set_width(size_t columns);

/* Lets those tables run past a screenful, as when the user has said how many rows to keep. */
void cli_keep_all_rows(void);

/* Whether both lead to one plain file, or to one of any other kind. "-" is what standard input
 * reads. Either may be NULL. */
bool cli_same_file(const char *a, const char *b);
bool cli_same_stream(const char *a, const char *b);

/* The sidecar that `program` alone finds, to list among the inputs; NULL where that is NULL. */
enum { CLI_PATH_SIZE = 4096 };
const char *cli_sidecar_of(const char *program, char path[CLI_PATH_SIZE]);

/* False, after printing why, where a binary format would go to a terminal. */
bool cli_suits_output(const char *format, const char *path);

/* Finishes the output where `status` is DHM_OK, and frees it. Returns CLI_YES or CLI_BAD. */
int cli_close_output(dhm_output *output, dhm_status status, dhm_error *error);

/* Whether results on standard output should have colour. */
bool cli_wants_colour(void);

/* As dhm_files_find, and spares all that it finds. NULL after printing why. */
dhm_files *cli_find_files(const dhm_files_options *options);

/* Opens a map as dhm_map_open does, but either path may be a folder. It also prints its warnings
 * unless `quiet`. NULL after an error. */
dhm_map *cli_open_map(const char *source, const char *program, bool force, bool quiet);

/* Likewise, for files that have been found already, or read. */
dhm_map *cli_open_found_map(const dhm_open_options *inputs, bool quiet);

/* The options that choose what to see. Start from all zero. */
typedef struct cli_selection {
    dhm_selection chosen;
    const char *depth, *width;
    cli_option table[6], stat_table[2];
} cli_selection;

/* The table of those options, which `more` continues: those that suit any measure, and those with
 * the ones for time. */
const cli_option *cli_grouping_options(cli_selection *selection, const cli_option *more);
const cli_option *cli_selection_options(cli_selection *selection, const cli_option *more);

/* Completes `chosen` from the words given. NULL after printing why. */
const dhm_selection *cli_read_selection(cli_selection *selection);

/* The options and objects of every command that reads traces. Start from all zero. */
typedef struct cli_traces {
    const char *map_path, *program, *skip, *instruction, *separator, *decimal_mark;
    cli_words tick_units, clock_rates, runs, hidden, dims;
    dhm_profile_options options;
    cli_option table[22];
    dhm_files *files;
    dhm_map *map;
    dhm_profile *profile;
} cli_traces;

/* The table of those options, for a command's own table to continue with. */
const cli_option *cli_trace_options(cli_traces *traces);

/* Fills `options`, but for its map, from the words given. False after printing why. */
bool cli_read_trace_options(cli_traces *traces);

/* Fills `files` from these files and folders and the options. False after printing why. */
bool cli_find_traces(cli_traces *traces, const char *const *paths, size_t count);

/* Finds the files and opens the map, unless that is done, reads the traces and prints the warnings.
 * Returns CLI_GO_ON or an exit status. */
int cli_read_traces(cli_traces *traces, const char *const *paths, size_t count);

void cli_traces_free(cli_traces *traces);

#endif
