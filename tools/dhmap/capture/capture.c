#include "paths.h"
#include "runs.h"

#include <stdlib.h>
#include <string.h>

static void note_pinning(const request *asked, const device *target) {
    if (!asked->cpus)
        say("note: the command is not pinned to any CPU, so its times may vary; --cpus pins it");
    else if (!target->has_taskset)
        say("note: the device has no taskset, so the command is not pinned");
}

static int capture(plan *whole) {
    const request *asked = whole->asked;
    device target = {.verbose = asked->verbose};
    int status = CLI_BAD;
    interrupts_catch();
    if (device_open(&target, asked->device, &asked->ssh_options) &&
        device_make_directory(&target, asked->directory) &&
        (!whole->measures_power || power_find(&whole->meter, &target)) &&
        make_folders(whole->out, strlen(whole->out))) {
        note_pinning(asked, &target);
        status = runs_perform(whole, &target);
    }
    return device_close(&target, asked->keep) ? status : CLI_BAD;
}

static int parse(const cli_command *command, char **argv, request *asked) {
    const cli_option reporting[] = {
        {"--trace", "NAME", "report on this pulled file or folder; by default, on every trace",
         .list = &asked->trace_names},
        {"--by", "VIEW", "the report's view", .text = &asked->by},
        {"--format", "F", "the report's format", .text = &asked->format},
        {"--top", "N", "keep N of the report's rows, and one for the rest", .text = &asked->top},
        {.more = cli_trace_options(&asked->traces)},
    };
    const cli_option options[] = {
        {"--device", "D", "local, adb, adb:SERIAL or ssh://[USER@]HOST[:PORT]",
         .text = &asked->device},
        {"--push", "FILE", "copy this file or folder to the device; repeatable",
         .list = &asked->pushes},
        {"--pull", "NAME", "copy this file or folder back; repeatable", .list = &asked->pulls},
        {"--out", "DIR", "where results go (the current folder)", .text = &asked->out},
        {"--directory", "DIR", "where on the device the fresh directory is made",
         .text = &asked->directory},
        {"--keep", NULL, "leave that directory, and print where it is", .flag = &asked->keep},
        {"--cpus", "LIST", "pin to these CPUs, as in 4-7 or 0xf0", .text = &asked->cpus},
        {"--repeat", "N", "run each combination N times", .text = &asked->repeat},
        {"--timeout", "SECONDS", "stop a run that takes longer", .text = &asked->timeout},
        {"--vary", "NAME=a,b,c", "run with each value in place of {NAME}; repeatable",
         .list = &asked->varies},
        {"--vary-from", "FILE", "a CSV file of names, and a combination a row",
         .text = &asked->vary_from},
        {"--results", "FILE", "the CSV file with a row per run (results.csv in --out)",
         .text = &asked->results},
        {"--ssh-option", "OPTION", "for ssh's -o, as in IdentityFile=key; repeatable",
         .list = &asked->ssh_options},
        {"--verbose", NULL, "print each command", .flag = &asked->verbose, .letter = 'v'},
        {"--measure", "power", "sample the battery, idle and under load", .text = &asked->measure},
        {.more = power_option_table(&asked->power, reporting)},
    };
    return cli_parse(command, argv, options, &asked->command, 1, SIZE_MAX);
}

static int run(const cli_command *command, char **argv) {
    request asked = {0};
    plan whole = {0};
    int status = parse(command, argv, &asked);
    if (status == CLI_GO_ON)
        status = plan_make(&whole, &asked) ? capture(&whole) : CLI_BAD;
    plan_free(&whole);
    cli_traces_free(&asked.traces);
    const cli_words *lists[] = {&asked.command,     &asked.pushes, &asked.pulls,
                                &asked.trace_names, &asked.varies, &asked.ssh_options};
    for (size_t i = 0; i < CLI_COUNT(lists); i++)
        free((void *)lists[i]->items);
    if (interrupted())
        say("interrupted");
    interrupts_honour();
    return status;
}

const cli_command cli_capture = {
    "capture",
    "Run a command on a device, and pull its results",
    "--device D [--push FILE]... [--pull NAME]... [options] -- COMMAND...",
    "The command runs in a fresh directory, which is removed afterwards. With --map or --program,\n"
    "the pulled traces are reported on. Exit status 1 means that a run failed or timed out.",
    "dhmap capture --device adb --push runner --push model.pte --pull run.etdump \\\n"
    "    --program model.pte --cpus 4-7 -- ./runner model.pte",
    run,
};
