/* The command gets a session of its own on the device, whose number is in a file while it runs.
 * Stopping goes by that number, never by name, so it reaches just what the command started. */
#include "job.h"

#include <stdlib.h>
#include <string.h>

static const char functions[] =
    "dhmap_setsid=; command -v setsid >/dev/null && dhmap_setsid=setsid; "

    /* dhmap_tree PID lists it and its descendants, for a device with no setsid. */
    "dhmap_tree() { echo $1; for dhmap_child in $(pgrep -P $1); do dhmap_tree $dhmap_child; done; }; "

    /* dhmap_members SESSION lists what is left of it; with no /proc, as a process group. */
    "dhmap_members() { if [ -z \"$dhmap_setsid\" ]; then for dhmap_pid in $dhmap_family; do "
    "kill -0 $dhmap_pid && echo $dhmap_pid; done; "
    "elif [ -r /proc/self/stat ]; then "
    "grep -ls \") [^Z] [0-9]* [0-9]* $1 [^)]*$\" /proc/[0-9]*/stat | cut -d/ -f3; "
    "else kill -0 -$1 && echo -$1; fi; }; "

    /* dhmap_end FILE asks that file's session to end, and insists after two seconds. */
    "dhmap_end() { set -- \"$(cat \"$1\")\"; case $1 in ''|0*|1|*[!0-9]*) return 0;; esac; "
    "[ -n \"$dhmap_setsid\" ] || dhmap_family=$(dhmap_tree $1); "
    "for dhmap_signal in TERM 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 KILL KILL KILL; do "
    "dhmap_left=$(dhmap_members $1); [ -n \"$dhmap_left\" ] || return 0; "
    "kill -$dhmap_signal $dhmap_left; sleep 0.1 || sleep 1; done; }; "

    /* dhmap_run FILE COMMAND... starts the command only if it can make the file. Some versions of
     * setsid fork and return at once, so the status comes through a pipe, whose end is waited for.
     * A session that was stopped sends none. */
    "dhmap_run() { dhmap_began=$(date +%s%N 2>/dev/null); "
    "{ dhmap_status=$($dhmap_setsid sh -c "
    "'set -C; echo $$ >\"$1\" && shift && (exec \"$@\") 3>&-; echo $? >&3' "
    "sh \"$@\" </dev/null 3>&1 >&4 4>&-); } 4>&1; "
    "dhmap_note=\"$dhmap_began $(date +%s%N 2>/dev/null)\"; "
    "dhmap_end \"$1\" 2>/dev/null; rm -f \"$1\"; return ${dhmap_status:-143}; }; "

    /* dhmap_stop FILE may come first, and then keeps the command from starting by making it. */
    "dhmap_stop() { (set -C; echo >\"$1\") 2>/dev/null && return; "
    "[ -s \"$1\" ] || sleep 1; dhmap_end \"$1\" 2>/dev/null; }; ";

static void pass_on(void *context, int stream, const char *bytes, size_t size) {
    job *run = context;
    relay_write(stream == PROCESS_OUT ? &run->out : &run->err, bytes, size);
}

static void add_function(call *asked, const job *run, const char *function) {
    asked->prelude = functions;
    text_add(&asked->script, "cd %q && %s .dhmap-run-%z", text_string(&run->device->directory),
             function, run->number);
}

bool job_start(job *run, const strings *command, const char *mask) {
    run->err = (relay){.stream = stderr};
    run->call = (call){.device = run->device, .on_output = pass_on, .context = run};
    add_function(&run->call, run, "dhmap_run");
    if (mask)
        text_add(&run->call.script, " taskset %s", mask);
    for (size_t i = 0; i < command->count; i++)
        text_add(&run->call.script, " %q", command->items[i]);
    run->began = run->ended = seconds_now();
    return call_start(&run->call) || call_fail(&run->call, "cannot start the command");
}

bool job_wait(job *run, double until) {
    const double refresh = 0.25;
    double limit = run->began + run->timeout;
    until = run->timeout > 0 && limit < until ? limit : until;
    wait_end end;
    do {
        double now = seconds_now();
        cli_progress_show("run %zu of %zu, %.0f s", run->number, run->total, now - run->began);
        end = process_wait(&run->call.client, now + refresh < until ? now + refresh : until, true);
        run->ended = seconds_now();
    } while (end == WAIT_DEADLINE && run->ended < until);
    run->timed_out = end == WAIT_DEADLINE && run->timeout > 0 && run->ended >= limit;
    return end == WAIT_DEADLINE && !run->timed_out;
}

static bool stop_on_device(const job *run) {
    call stop = {.device = run->device, .uninterruptible = true};
    add_function(&stop, run, "dhmap_stop");
    cli_progress_show("stopping the command");
    bool stopped = call_run(&stop) || call_fail(&stop, "cannot stop the command on the device");
    call_free(&stop);
    return stopped;
}

bool job_finish(job *run) {
    const double last_words_seconds = 1;
    /* With no status, the connection may have broken and left the command running. */
    bool stopped = !run->call.started || call_status(&run->call) >= 0 || stop_on_device(run);
    process_wait(&run->call.client, seconds_now() + last_words_seconds, false);
    call_free(&run->call);
    relay_finish(&run->out);
    relay_finish(&run->err);
    return stopped;
}

double job_wall_seconds(const job *run) {
    const unsigned long long least = 10000000000; /* a date with no %N gives seconds alone */
    double with_connection = run->ended - run->began;
    char *rest = strchr(run->call.trailer, ' ');
    unsigned long long began = rest ? strtoull(rest, &rest, 10) : 0;
    unsigned long long ended = rest ? strtoull(rest, NULL, 10) : 0;
    double on_device = (double)(ended - began) / 1e9;
    return began >= least && ended >= began && on_device <= with_connection ? on_device
                                                                            : with_connection;
}
