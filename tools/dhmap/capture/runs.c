#include "runs.h"

#include "paths.h"
#include "results.h"
#include "summary.h"
#include "transfer.h"

#include <math.h>

typedef enum outcome { OK, FAILED, TIMEOUT, MISSING, ERROR, INTERRUPTED } outcome;

static const struct {
    const char *status;
    int exit_status;
} outcomes[] = {[OK] = {"ok", CLI_YES},          [FAILED] = {"failed", CLI_NO},
                [TIMEOUT] = {"timeout", CLI_NO}, [MISSING] = {"missing", CLI_BAD},
                [ERROR] = {"error", CLI_BAD},    [INTERRUPTED] = {"interrupted", CLI_BAD}};

typedef struct runner {
    plan *plan;
    const device *device;
    results table;
    strings pushed; /* the files of the host that are on the device, unchanged */
    strings stale;  /* names on the device that the next run must not find */
    size_t number, good;
    int exit_status;
} runner;

typedef struct run {
    const variant *variant;
    text label; /* for messages */
    int exit_code;
    double wall_seconds;
} run;

static void worsen(runner *series, int exit_status) {
    series->exit_status = exit_status > series->exit_status ? exit_status : series->exit_status;
}

static bool holds_a_result(const variant *one, const char *name) {
    for (size_t i = 0; i < one->pulls.count; i++)
        if (lies_in(one->pulls.items[i], name))
            return true;
    return false;
}

/* Keeps in `pushed` what this run can use again, and makes the rest stale. */
static void sort_out_files(runner *series, const variant *one) {
    strings kept = {0};
    for (size_t i = 0; i < series->pushed.count; i++) {
        const char *path = series->pushed.items[i];
        if (strings_have(&one->pushes, path) && !holds_a_result(one, base_name(path)))
            strings_add_word(&kept, path);
        else
            strings_add_word(&series->stale, base_name(path));
    }
    strings_free(&series->pushed);
    series->pushed = kept;
    for (size_t i = 0; i < one->pushes.count; i++)
        if (!strings_have(&kept, one->pushes.items[i]))
            strings_add_word(&series->stale, base_name(one->pushes.items[i]));
    /* Or a run that writes no result would be given an earlier one's. */
    for (size_t i = 0; i < one->pulls.count; i++)
        strings_add_word(&series->stale, one->pulls.items[i]);
}

static bool push_inputs(runner *series, const variant *one) {
    if (series->number > 1) {
        sort_out_files(series, one);
        if (!transfer_remove(series->device, &series->stale))
            return false;
        strings_free(&series->stale);
    }
    for (size_t i = 0; i < one->pushes.count; i++) {
        const char *path = one->pushes.items[i];
        if (strings_have(&series->pushed, path))
            continue;
        cli_progress_show("pushing %zu of %zu", i + 1, one->pushes.count);
        if (!transfer_push(series->device, path))
            return false;
        strings_add_word(&series->pushed, path);
    }
    return true;
}

/* How the command ended by itself, or why it has to be stopped. */
static outcome judge(job *command, run *current, bool stopping_is_fine) {
    const char *label = text_string(&current->label);
    current->exit_code = call_status(&command->call);
    if (current->exit_code > 0)
        say("%s failed with status %d", label, current->exit_code);
    if (current->exit_code >= 0)
        return current->exit_code ? FAILED : OK;
    if (interrupted())
        return INTERRUPTED;
    if (command->timed_out) {
        say("%s timed out after %g s", label, command->timeout);
        return TIMEOUT;
    }
    if (command->call.client.pid)
        return stopping_is_fine ? OK : ERROR;
    call_fail(&command->call, "%s lost the device", label);
    return ERROR;
}

static outcome execute(runner *series, run *current) {
    plan *whole = series->plan;
    const variant *one = current->variant;
    job command = {.device = series->device,
                   .number = series->number,
                   .total = whole->run_count,
                   .timeout = whole->timeout,
                   .out = {whole->reports ? stderr : stdout, results_read_figure, &series->table}};
    outcome result = ERROR;
    if (job_start(&command, &one->command, series->device->has_taskset ? one->mask : NULL)) {
        bool sampled = !whole->measures_power || power_sample_load(&whole->meter, &command);
        /* A load may never end, so it is left to finish only for the sake of its results. */
        if (sampled && (!whole->measures_power || one->pulls.count))
            job_wait(&command, INFINITY);
        result = judge(&command, current, sampled);
        result = result == OK && !sampled ? ERROR : result;
        current->wall_seconds = job_wall_seconds(&command);
    }
    return job_finish(&command) || result != OK ? result : ERROR;
}

static outcome measure(runner *series, run *current) {
    power_meter *meter = &series->plan->meter;
    if (!power_sample_idle(meter, series->device))
        return ERROR;
    outcome result = execute(series, current);
    if (result != OK)
        return result;
    power_result power;
    if (!power_report(meter, &power))
        return ERROR;
    results_set_power(&series->table, &power);
    return OK;
}

static text folder_of_run(const runner *series) {
    text folder = {0};
    text_add(&folder, "%s", series->plan->out);
    if (series->plan->run_count > 1) {
        char name[40];
        int digits = snprintf(name, sizeof name, "%zu", series->plan->run_count);
        (void)snprintf(name, sizeof name, "/run-%0*zu", digits, series->number);
        text_add(&folder, "%s", name);
    }
    return folder;
}

/* What a failed run left is pulled too, but is not reported on. */
static outcome pull_results(runner *series, const variant *one, outcome result, strings *traces) {
    text folder = folder_of_run(series);
    strings pulled = {0};
    bool all = had_memory(folder.failed);
    for (size_t i = 0; !folder.failed && i < one->pulls.count; i++) {
        cli_progress_show("pulling %zu of %zu", i + 1, one->pulls.count);
        all &=
            transfer_pull(series->device, one->pulls.items[i], folder.bytes, &one->inputs, &pulled);
    }
    if (result == OK && !all)
        result = MISSING;
    if (result == OK && series->plan->reports &&
        !summary_choose(one, folder.bytes, &pulled, traces))
        result = ERROR;
    strings_free(&pulled);
    text_free(&folder);
    return result;
}

static void perform_run(runner *series, const variant *one, size_t combination, size_t repeat,
                        strings *traces) {
    run current = {.variant = one, .exit_code = -1, .wall_seconds = -1};
    series->number++;
    text_add(&current.label, series->plan->run_count > 1 ? "run %z" : "the command",
             series->number);
    sweep_describe(&series->plan->varied, combination, &current.label);
    results_begin_row(&series->table, series->number, combination, repeat + 1);
    outcome result = ERROR;
    if (push_inputs(series, one))
        result =
            series->plan->measures_power ? measure(series, &current) : execute(series, &current);
    if (current.wall_seconds >= 0 && !interrupted())
        result = pull_results(series, one, result, traces);
    else if (one->pulls.count && result == OK)
        result = INTERRUPTED;
    if ((result == MISSING || result == ERROR) && interrupted())
        result = INTERRUPTED;
    if (!results_end_row(&series->table, outcomes[result].status, current.exit_code,
                         current.wall_seconds))
        worsen(series, CLI_BAD);
    worsen(series, outcomes[result].exit_status);
    series->good += result == OK;
    text_free(&current.label);
}

static bool may_go_on(const runner *series) {
    return !interrupted() && !series->plan->meter.charging;
}

static void report(runner *series, const variant *one, size_t combination, const strings *traces) {
    text heading = {0};
    sweep_describe(&series->plan->varied, combination, &heading);
    if (heading.size)
        say("report%s", heading.bytes);
    text_free(&heading);
    if (!summary_print(series->plan, one, traces))
        worsen(series, CLI_BAD);
}

/* A combination's repeats share one report. */
static bool perform_combination(runner *series, size_t combination) {
    variant one = {0};
    strings traces = {0};
    size_t good_before = series->good;
    bool made = variant_make(&one, series->plan, combination);
    if (made && series->table.path)
        made = had_memory(!strings_add_word(&one.inputs, series->table.path));
    for (size_t i = 0; made && may_go_on(series) && i < series->plan->repeats; i++)
        perform_run(series, &one, combination, i, &traces);
    if (series->plan->reports && series->good > good_before && !interrupted())
        report(series, &one, combination, &traces);
    strings_free(&traces);
    variant_free(&one);
    return made;
}

int runs_perform(plan *whole, const device *target) {
    runner series = {.plan = whole, .device = target};
    bool going = !whole->results_path.size || results_open(&series.table, whole->results_path.bytes,
                                                           &whole->varied, whole->measures_power);
    for (size_t i = 0; going && may_go_on(&series) && i < whole->varied.count; i++)
        going = perform_combination(&series, i);
    if (going && series.table.path)
        say("%zu of %zu runs went well; see %s", series.good, whole->run_count, series.table.path);
    results_free(&series.table);
    strings_free(&series.pushed);
    strings_free(&series.stale);
    return going ? series.exit_status : CLI_BAD;
}
