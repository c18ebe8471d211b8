/* The options that say how to read traces, and the reading itself. */
#include "cli.h"

#include <stdlib.h>
#include <string.h>

const cli_option *cli_trace_options(cli_traces *traces) {
    dhm_profile_options *options = &traces->options;
    const cli_option table[] = {
        {"--map", "MAP", "a sidecar, a record or a model graph", .text = &traces->map_path},
        {"--program", "P", "the program that ran; alone, it finds P.dhmap",
         .text = &traces->program},
        {"--runs", "[NAME=]RANGES", "keep runs by place, as 1: or 0,5; NAME is a method or a phase",
         .list = &traces->runs},
        {"--method", "M", "only this method's runs; it also settles a tie",
         .text = &options->method},
        {"--skip", "N", "drop each method's first N runs in each trace", .text = &traces->skip},
        {"--hide", "PATH", "frames under PATH are not the model's source; repeatable",
         .list = &traces->hidden},
        {"--dim", "NAME=VALUE", "the value of a symbolic size; repeatable", .list = &traces->dims},
        {"--force", NULL, "use the map even where it does not belong", .flag = &options->force},
        {"--instruction", "N", "the delegate call of events that name none",
         .text = &traces->instruction},
        {"--trace-format", "NAME", "do not go by content; 'dhmap --help' lists the names",
         .text = &options->format},
        {"--tick-unit", "[BACKEND=]U", "what times count: ns, us, ms, s, cycles or ticks",
         .list = &traces->tick_units},
        {"--clock-hz", "[BACKEND=]HZ", "turn cycles or ticks into time, as in 400e6",
         .list = &traces->clock_rates},
        {"--id-arg", "NAME", "Chrome traces: the argument that holds the identifier",
         .text = &options->id_argument},
        {"--id-column", "NAME", "CSV: the column of identifiers", .text = &options->id_column},
        {"--duration-column", "NAME", "CSV: the column of durations",
         .text = &options->duration_column},
        {"--start-column", "NAME", "CSV: the column of start times",
         .text = &options->start_column},
        {"--end-column", "NAME", "CSV: the column of end times", .text = &options->end_column},
        {"--separator", "C", "CSV: the character between cells, or 'tab'",
         .text = &traces->separator},
        {"--decimal-mark", "C", "CSV: '.' or ','", .text = &traces->decimal_mark},
        {0},
    };
    _Static_assert(sizeof table <= sizeof traces->table, "cli_traces needs room for every option");
    memcpy(traces->table, table, sizeof table);
    return traces->table;
}

static bool read_character(const char *option, const char *text, const char *allowed,
                           char *character) {
    if (!text)
        return true;
    bool is_tab = strcmp(text, "tab") == 0 || strcmp(text, "\\t") == 0;
    *character = (char)(is_tab ? '\t' : text[0]);
    if ((is_tab || strlen(text) == 1) && (!allowed || strchr(allowed, *character)))
        return true;
    cli_refuse("%s does not take '%s'", option, text);
    return false;
}

/* Splits "BACKEND=value" in place; argv is ours to change. */
static const char *split_backend(const char *word, dhm_clock_option *clock) {
    char *equals = strrchr(word, '=');
    if (!equals)
        return word;
    *equals = '\0';
    clock->backend = word;
    return equals + 1;
}

static bool read_clocks(cli_traces *traces) {
    size_t units = traces->tick_units.count;
    dhm_clock_option *clocks = calloc(units + traces->clock_rates.count + 1, sizeof *clocks);
    if (!clocks) {
        cli_refuse("out of memory");
        return false;
    }
    traces->options.clocks = clocks;
    traces->options.clock_count = units + traces->clock_rates.count;
    for (size_t i = 0; i < units; i++)
        clocks[i].unit = split_backend(traces->tick_units.items[i], &clocks[i]);
    for (size_t i = 0; i < traces->clock_rates.count; i++) {
        const char *text = split_backend(traces->clock_rates.items[i], &clocks[units + i]);
        char *end;
        clocks[units + i].hz = strtod(text, &end);
        if (*end || !(clocks[units + i].hz > 0)) {
            cli_refuse("--clock-hz takes a positive number such as 400e6, not '%s'", text);
            return false;
        }
    }
    return true;
}

bool cli_read_trace_options(cli_traces *traces) {
    dhm_profile_options *options = &traces->options;
    uint64_t skip = 0;
    uint64_t instruction = 0;
    if (!cli_number("--skip", traces->skip, UINT32_MAX, &skip) ||
        !cli_number("--instruction", traces->instruction, UINT32_MAX - 1, &instruction) ||
        !read_character("--separator", traces->separator, NULL, &options->separator) ||
        !read_character("--decimal-mark", traces->decimal_mark, ".,", &options->decimal_mark))
        return false;
    options->size = sizeof *options;
    options->skip = (size_t)skip;
    options->runs = traces->runs.items;
    options->run_count = traces->runs.count;
    options->hidden = traces->hidden.items;
    options->hidden_count = traces->hidden.count;
    options->dims = traces->dims.items;
    options->dim_count = traces->dims.count;
    options->has_instruction = traces->instruction != NULL;
    options->instruction = (uint32_t)instruction;
    return options->clocks || read_clocks(traces);
}

bool cli_find_traces(cli_traces *traces, const char *const *paths, size_t count) {
    traces->files = cli_find_files(DHM_FILES(.paths = paths, .path_count = count,
                                             .map = traces->map_path, .program = traces->program));
    return traces->files != NULL;
}

int cli_read_traces(cli_traces *traces, const char *const *paths, size_t count) {
    if (!cli_read_trace_options(traces) ||
        (!traces->files && !cli_find_traces(traces, paths, count)))
        return CLI_BAD;
    const dhm_files *files = traces->files;
    dhm_profile_options *options = &traces->options;
    dhm_profile_options chosen = *options;
    const dhm_open_options source =
        *DHM_OPEN(.source = files->map, .program = files->program, .force = options->force);
    chosen.map = traces->map;
    chosen.open = !traces->map && (files->map || files->program) ? &source : NULL;
    chosen.opened = &traces->map;
    chosen.progress = cli_progress_advance;
    dhm_error error;
    cli_progress_begin(chosen.open ? "reading the trace and map" : "reading the trace");
    dhm_status status =
        dhm_profile_read(files->traces, files->trace_count, &chosen, &traces->profile, &error);
    cli_progress_end();
    if (status != DHM_OK)
        return cli_fail(&error);
    for (size_t i = 0; dhm_profile_warning(traces->profile, i); i++)
        cli_note("warning: %s", dhm_profile_warning(traces->profile, i));
    return CLI_GO_ON;
}

void cli_traces_free(cli_traces *traces) {
    dhm_profile_free(traces->profile);
    dhm_files_free(traces->files);
    free((void *)traces->runs.items);
    free((void *)traces->hidden.items);
    free((void *)traces->dims.items);
    dhm_map_free(traces->map);
    free((void *)traces->options.clocks);
    free((void *)traces->tick_units.items);
    free((void *)traces->clock_rates.items);
}
