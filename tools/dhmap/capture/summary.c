#include "summary.h"

#include "paths.h"

#include <string.h>

static bool is_named(const strings *names, const char *name) {
    for (size_t i = 0; i < names->count; i++)
        if (lies_in(name, names->items[i]))
            return true;
    return false;
}

/* A broken trace is one too, so that the report says what is wrong with it. */
static bool is_trace(const char *path) {
    dhm_profile *profile = NULL;
    dhm_status status = dhm_profile_read(&path, 1, NULL, &profile, NULL);
    dhm_profile_free(profile);
    return status != DHM_ERROR_UNRECOGNISED;
}

bool summary_choose(const variant *one, const char *folder, const strings *pulled,
                    strings *traces) {
    for (size_t i = 0; i < pulled->count; i++) {
        const char *path = pulled->items[i];
        if (one->trace_names.count ? is_named(&one->trace_names, path + strlen(folder) + 1)
                                   : pulled->count == 1 || is_trace(path))
            strings_add_word(traces, path);
    }
    return had_memory(traces->failed);
}

bool summary_print(const plan *whole, const variant *one, const strings *traces) {
    cli_progress_end();
    if (!traces->count)
        return say("nothing that was pulled is a trace, so there is no report; --trace names one");
    cli_traces *reading = whole->traces;
    const char *map_pattern = reading->map_path;
    const char *program_pattern = reading->program;
    reading->map_path = one->map;
    reading->program = one->program;
    bool printed = false;
    if (cli_read_traces(reading, (const char *const *)traces->items, traces->count) == CLI_GO_ON) {
        dhm_output *output = cli_open_output(NULL);
        dhm_error error;
        printed = output &&
                  cli_close_output(
                      output, dhm_report_print(reading->profile, &whole->report, output, &error),
                      &error) == CLI_YES;
    }
    dhm_profile_free(reading->profile);
    dhm_map_free(reading->map);
    dhm_files_free(reading->files);
    reading->files = NULL;
    reading->profile = NULL;
    reading->map = NULL;
    reading->map_path = map_pattern;
    reading->program = program_pattern;
    return printed;
}
