#include "plan.h"

#include "paths.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_CPUS = 1024 };

bool read_positive(const char *option, const char *word, double *value) {
    if (!word)
        return true;
    char *end;
    *value = strtod(word, &end);
    return (!*end && *value > 0 && isfinite(*value)) ||
           say("%s takes a positive number, not '%s'", option, word);
}

static bool take_cpu(const char **list, unsigned long *cpu) {
    char *end;
    if (**list < '0' || **list > '9')
        return false;
    *cpu = strtoul(*list, &end, 10);
    *list = end;
    return *cpu < MAX_CPUS;
}

static bool parse_cpus(const char *list, unsigned char nibbles[MAX_CPUS / 4]) {
    do {
        unsigned long first;
        if (!take_cpu(&list, &first))
            return false;
        unsigned long last = first;
        if (*list == '-') {
            list++;
            if (!take_cpu(&list, &last) || last < first)
                return false;
        }
        for (unsigned long cpu = first; cpu <= last; cpu++)
            nibbles[cpu / 4] |= (unsigned char)(1U << cpu % 4);
    } while (*list++ == ',');
    return !list[-1];
}

/* Android's taskset takes no list, only a hexadecimal mask without its 0x. */
static bool make_mask(variant *made, const char *cpus) {
    text mask = {0};
    unsigned char nibbles[MAX_CPUS / 4] = {0};
    if (strncmp(cpus, "0x", 2) == 0 && !cpus[2 + strspn(cpus + 2, "0123456789abcdefABCDEF")])
        text_add(&mask, "%s", cpus + 2 + strspn(cpus + 2, "0"));
    else if (parse_cpus(cpus, nibbles))
        for (size_t i = sizeof nibbles; i-- > 0;)
            if (nibbles[i] || mask.size)
                text_append(&mask, &"0123456789abcdef"[nibbles[i]], 1);
    made->mask = strings_take(&made->others, &mask);
    if (!made->mask)
        return say("out of memory");
    return made->mask[0] ||
           say("--cpus takes a list such as 4-7 or 0,2, or a mask such as 0xf0, not '%s'", cpus);
}

static void fill_all(const plan *whole, size_t combination, const cli_words *patterns,
                     bool are_paths, strings *to) {
    for (size_t i = 0; i < patterns->count; i++) {
        char *filled = sweep_fill(&whole->varied, combination, patterns->items[i], to);
        if (filled && are_paths)
            tidy_path(filled);
    }
}

static const char *fill_one(variant *made, const plan *whole, size_t combination,
                            const char *pattern) {
    return pattern ? sweep_fill(&whole->varied, combination, pattern, &made->others) : NULL;
}

static bool may_be_pulled(const variant *made, const char *name) {
    for (size_t i = 0; i < made->pulls.count; i++)
        if (lies_in(name, made->pulls.items[i]) || lies_in(made->pulls.items[i], name))
            return true;
    return false;
}

static bool check_names(const variant *made, const request *asked) {
    for (size_t i = 0; i < made->pulls.count; i++)
        if (!stays_within(made->pulls.items[i]))
            return say("--pull takes a name within the command's directory, not '%s'",
                       made->pulls.items[i][0] ? made->pulls.items[i] : asked->pulls.items[i]);
    for (size_t i = 0; i < made->trace_names.count; i++)
        if (!may_be_pulled(made, made->trace_names.items[i]))
            return say("--trace takes a name that --pull brings back, not '%s'",
                       asked->trace_names.items[i]);
    for (size_t i = 0; i < made->pushes.count; i++) {
        const char *name = base_name(made->pushes.items[i]);
        if (!stays_within(name))
            return say("--push takes a file or folder by its name, not '%s'",
                       asked->pushes.items[i]);
        for (size_t j = 0; j < i; j++)
            if (strcmp(base_name(made->pushes.items[j]), name) == 0)
                return say("%s and %s would have the same name on the device",
                           made->pushes.items[j], made->pushes.items[i]);
    }
    return true;
}

/* A bare name that was pushed means that file, which the device's PATH would not find. */
static void fill_command(variant *made, const plan *whole, size_t combination) {
    const cli_words *command = &whole->asked->command;
    const char *program = fill_one(made, whole, combination, command->items[0]);
    bool is_pushed = false;
    for (size_t i = 0; program && i < made->pushes.count; i++)
        is_pushed |= strcmp(base_name(made->pushes.items[i]), program) == 0 &&
                     access(made->pushes.items[i], X_OK) == 0;
    text first = {.failed = !program};
    text_add(&first, "%s%s", is_pushed ? "./" : "", program ? program : "");
    strings_take(&made->command, &first);
    fill_all(whole, combination, &(cli_words){command->items + 1, command->count - 1}, false,
             &made->command);
}

static void list_inputs(variant *made, const request *asked) {
    const char *named[] = {made->map, made->program, asked->vary_from};
    for (size_t i = 0; i < CLI_COUNT(named); i++)
        if (named[i])
            strings_add_word(&made->inputs, named[i]);
    if (made->program) {
        text sidecar = {0};
        text_add(&sidecar, "%s.dhmap", made->program);
        strings_take(&made->inputs, &sidecar);
    }
    for (size_t i = 0; i < made->pushes.count; i++)
        strings_add_word(&made->inputs, made->pushes.items[i]);
}

bool variant_make(variant *made, const plan *whole, size_t combination) {
    const request *asked = whole->asked;
    fill_all(whole, combination, &asked->pushes, true, &made->pushes);
    fill_all(whole, combination, &asked->pulls, true, &made->pulls);
    fill_all(whole, combination, &asked->trace_names, true, &made->trace_names);
    fill_command(made, whole, combination);
    made->map = fill_one(made, whole, combination, asked->traces.map_path);
    made->program = fill_one(made, whole, combination, asked->traces.program);
    const char *cpus = fill_one(made, whole, combination, asked->cpus);
    list_inputs(made, asked);
    return had_memory(made->pushes.failed || made->pulls.failed || made->trace_names.failed ||
                      made->command.failed || made->others.failed || made->inputs.failed) &&
           check_names(made, asked) && (!cpus || make_mask(made, cpus));
}

void variant_free(variant *made) {
    strings *lists[] = {&made->command,     &made->pushes, &made->pulls,
                        &made->trace_names, &made->inputs, &made->others};
    for (size_t i = 0; i < CLI_COUNT(lists); i++)
        strings_free(lists[i]);
}

static bool varies(const plan *whole, const char *pattern) {
    for (size_t i = 0; i < whole->varied.names.count; i++)
        if (sweep_uses(&whole->varied, i, pattern))
            return true;
    return false;
}

/* A file that only some combinations need costs only those, and so is not checked here. */
static bool check_files(const plan *whole, const variant *one) {
    const request *asked = whole->asked;
    for (size_t i = 0; i < one->pushes.count; i++)
        if (!varies(whole, asked->pushes.items[i]) && access(one->pushes.items[i], R_OK) != 0)
            return say("cannot push %s: %s", one->pushes.items[i], strerror(errno));
    bool spared =
        !whole->results_path.size || spares_inputs(whole->results_path.bytes, &one->inputs);
    for (size_t i = 0; spared && whole->run_count == 1 && i < one->pulls.count; i++) {
        text path = {0};
        text_add(&path, "%s/%s", whole->out, one->pulls.items[i]);
        spared = had_memory(path.failed) && spares_inputs(path.bytes, &one->inputs);
        text_free(&path);
    }
    return spared;
}

static bool check_variants(const plan *whole) {
    bool sound = true;
    for (size_t i = 0; sound && i < whole->varied.count; i++) {
        variant one = {0};
        sound = variant_make(&one, whole, i) && check_files(whole, &one);
        variant_free(&one);
    }
    return sound;
}

static bool check_places(const plan *whole) {
    const request *asked = whole->asked;
    const cli_words *lists[] = {&asked->command, &asked->pushes, &asked->pulls,
                                &asked->trace_names};
    for (size_t i = 0; i < CLI_COUNT(lists); i++)
        for (size_t j = 0; j < lists[i]->count; j++)
            if (!sweep_check(&whole->varied, lists[i]->items[j]))
                return false;
    return sweep_check(&whole->varied, asked->cpus) &&
           sweep_check(&whole->varied, whole->traces->map_path) &&
           sweep_check(&whole->varied, whole->traces->program);
}

static void note_unused_names(const plan *whole) {
    const request *asked = whole->asked;
    const cli_words *lists[] = {&asked->command, &asked->pushes, &asked->pulls};
    size_t first = dhm_records_column_count(whole->varied.file); /* a file may have labels */
    for (size_t name = first; name < whole->varied.names.count; name++) {
        bool used = sweep_uses(&whole->varied, name, asked->cpus);
        for (size_t i = 0; i < CLI_COUNT(lists); i++)
            for (size_t j = 0; j < lists[i]->count; j++)
                used |= sweep_uses(&whole->varied, name, lists[i]->items[j]);
        if (!used)
            say("warning: {%s} appears nowhere, so its values all run the same command",
                whole->varied.names.items[name]);
    }
}

static const char *measure_name(size_t position) {
    return position == 0 ? "power" : NULL;
}

/* So that a bad map is refused before the runs, and not after them. */
static bool check_map(const plan *whole) {
    const cli_traces *traces = whole->traces;
    if ((!traces->map_path && !traces->program) || varies(whole, traces->map_path) ||
        varies(whole, traces->program) || cli_is(traces->map_path, "-"))
        return true;
    dhm_map *map = cli_open_map(traces->map_path, traces->program, traces->options.force, true);
    dhm_map_free(map);
    return map != NULL;
}

static bool plan_report(plan *made) {
    const request *asked = made->asked;
    cli_traces *traces = made->traces;
    size_t by = DHM_BY_OP;
    uint64_t top = 0;
    if (!cli_choice("--by", asked->by, cli_view_name, &by) ||
        !cli_number("--top", asked->top, UINT32_MAX, &top) ||
        !cli_choice("--format", asked->format, dhm_report_format, NULL) ||
        !cli_read_trace_options(traces))
        return false;
    if (dhm_report_is_binary(asked->format) && isatty(STDOUT_FILENO))
        return say("%s is a binary format, which a terminal cannot show; redirect it to a file",
                   asked->format);
    made->report = *DHM_REPORT(.format = asked->format, .by = (dhm_by)by, .top = (size_t)top,
                               .colour = cli_wants_colour());
    bool has_map = traces->map_path || traces->program;
    made->reports = has_map || asked->trace_names.count || asked->by || asked->format || asked->top;
    if (made->reports && !asked->pulls.count)
        return say("a report needs a trace: name it with --pull");
    return check_map(made);
}

static bool plan_results(plan *made) {
    const request *asked = made->asked;
    text *path = &made->results_path;
    if (asked->results)
        text_add(path, "%s", asked->results);
    else if (made->varied.names.count || asked->repeat || made->measures_power)
        text_add(path, "%s/results.csv", made->out);
    struct stat about;
    if (asked->results && (!asked->results[0] || strcmp(asked->results, "-") == 0 ||
                           (stat(asked->results, &about) == 0 && !S_ISREG(about.st_mode))))
        return say("--results takes a plain file, since a new figure changes its header");
    return had_memory(path->failed);
}

static bool plan_runs(plan *made) {
    const request *asked = made->asked;
    uint64_t repeats = 1;
    if (!cli_number("--repeat", asked->repeat, SWEEP_MAX_RUNS, &repeats) ||
        !read_positive("--timeout", asked->timeout, &made->timeout) ||
        !sweep_read(&made->varied, &asked->varies, asked->vary_from))
        return false;
    if (!repeats || repeats > SWEEP_MAX_RUNS / made->varied.count)
        return say("--repeat must give from 1 to %d runs in all", SWEEP_MAX_RUNS);
    made->repeats = (size_t)repeats;
    made->run_count = made->repeats * made->varied.count;
    return true;
}

bool plan_make(plan *made, request *asked) {
    made->asked = asked;
    made->traces = &asked->traces;
    made->out = asked->out ? asked->out : ".";
    made->measures_power = asked->measure != NULL;
    if (!asked->device)
        return say("capture needs --device: local, adb, adb:SERIAL or ssh://HOST");
    if (!made->out[0] || (asked->directory && !asked->directory[0]))
        return say("%s takes a folder, not an empty word", made->out[0] ? "--directory" : "--out");
    if (!plan_runs(made) || !check_places(made) ||
        !cli_choice("--measure", asked->measure, measure_name, NULL) ||
        !power_configure(&made->meter, &asked->power, made->measures_power) ||
        !plan_results(made) || !check_variants(made) || !plan_report(made))
        return false;
    note_unused_names(made);
    return true;
}

void plan_free(plan *made) {
    sweep_free(&made->varied);
    text_free(&made->results_path);
    power_free(&made->meter);
}
