/* Each method's time a run, and the choice of the runs that get a timeline. */
#include "report/html/data.h"

#include "base/number.h"
#include "view/walk.h"

enum { MOST_RUNS = 1000 };

typedef struct chooser {
    dhi_data *data;
    DHI_VEC(dhi_timed_run) runs; /* by method and then by time */
    bool *taken;                 /* by position in the trace */
    dhi_timed_run *chosen;
    size_t chosen_count;
    size_t events_left, most_events;
} chooser;

/* The run's share of the profile's `wall`. */
static uint64_t wall_of(const dhm_profile *profile, const dhi_run *run) {
    const dhi_trace *trace = &profile->trace;
    dhm_unit unit = profile->totals[0].unit;
    uint64_t wall = 0;
    for (size_t i = run->first; i < run->first + run->count; i++) {
        const dhi_event *event = &trace->events.items[i];
        if (trace->sites.items[event->site].what.unit == unit && dhi_is_outermost(trace, event))
            wall = dhi_add_capped(wall, event->duration);
    }
    return wall;
}

static int compare_by_place(const void *a, const void *b) {
    const dhi_run *left = ((const dhi_timed_run *)a)->run;
    const dhi_run *right = ((const dhi_timed_run *)b)->run;
    return DHI_ORDER(left, right);
}

static int compare_by_time(const void *a, const void *b) {
    const dhi_timed_run *left = a;
    const dhi_timed_run *right = b;
    int order = DHI_ORDER(left->run->method, right->run->method);
    order = order ? order : DHI_ORDER(left->wall, right->wall);
    return order ? order : compare_by_place(a, b);
}

static bool time_runs(chooser *work) {
    const dhm_profile *profile = work->data->profile;
    for (size_t i = 0; i < profile->trace.runs.count; i++) {
        const dhi_run *run = &profile->trace.runs.items[i];
        if (dhi_scope_of(profile, run->method) &&
            !dhi_vec_push(&work->runs, ((dhi_timed_run){run, wall_of(profile, run)})))
            return false;
    }
    dhi_sort(work->runs.items, work->runs.count, sizeof(dhi_timed_run), compare_by_time);
    return true;
}

/* How many runs from `first` on are of its method. */
static size_t method_runs(const chooser *work, size_t first) {
    size_t end = first;
    while (end < work->runs.count &&
           work->runs.items[end].run->method == work->runs.items[first].run->method)
        end++;
    return end - first;
}

static void write_method(dhi_data *data, const dhi_timed_run *runs, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)runs[i].wall;
    const uint64_t middle[] = {runs[(count - 1) / 2].wall, runs[count / 2].wall};
    dhi_printf(data->output, "[%zu", count);
    dhi_data_text(data, dhi_scope_of(data->profile, runs->run->method)->title);
    dhi_data_real(data, sum / (double)count);
    dhi_data_uint(data, runs[0].wall);
    dhi_data_real(data, ((double)middle[0] + (double)middle[1]) / 2);
    dhi_data_uint(data, runs[count - 1].wall);
    dhi_puts(data->output, "]");
}

static void write_methods(chooser *work) {
    dhi_puts(work->data->output, "\"methods\":[");
    for (size_t first = 0, listed = 0;
         first < work->runs.count && listed < work->data->allowance.notes; listed++) {
        size_t count = method_runs(work, first);
        dhi_puts(work->data->output, first ? "," : "");
        write_method(work->data, &work->runs.items[first], count);
        first += count;
    }
    dhi_printf(work->data->output, "],\n\"runCount\":%zu,\n", work->runs.count);
}

static void choose(chooser *work, const dhi_timed_run *timed) {
    bool *taken = &work->taken[timed->run - work->data->profile->trace.runs.items];
    size_t cost = timed->run->count < work->most_events ? timed->run->count : work->most_events;
    if (*taken || cost >= work->events_left || work->chosen_count == MOST_RUNS)
        return;
    *taken = true;
    work->events_left -= cost + 1;
    work->chosen[work->chosen_count++] = *timed;
}

typedef enum landmark { MEDIAN, SLOWEST, FIRST, FASTEST, LANDMARKS } landmark;

static void choose_landmark(chooser *work, dhi_timed_run *runs, size_t count, landmark which) {
    size_t at = which == MEDIAN ? (count - 1) / 2 : which == SLOWEST ? count - 1 : 0;
    while (which == FIRST && runs[at].run->number && at + 1 < count)
        at++;
    runs[at].typical |= which == MEDIAN;
    choose(work, &runs[at]);
}

/* The telling runs of each method come first, and then others at ever finer steps. */
static void choose_runs(chooser *work) {
    for (int which = 0; which < LANDMARKS; which++)
        for (size_t first = 0; first < work->runs.count;) {
            size_t count = method_runs(work, first);
            choose_landmark(work, &work->runs.items[first], count, (landmark)which);
            first += count;
        }
    dhi_sort(work->runs.items, work->runs.count, sizeof(dhi_timed_run), compare_by_place);
    for (size_t step = work->runs.count; step; step /= 2)
        for (size_t i = 0; i < work->runs.count; i += step)
            choose(work, &work->runs.items[i]);
    dhi_sort(work->chosen, work->chosen_count, sizeof(dhi_timed_run), compare_by_place);
}

void dhi_data_runs(dhi_data *data) {
    chooser work = {.data = data,
                    .taken = dhi_calloc(data->profile->trace.runs.count, sizeof(bool)),
                    .chosen = dhi_calloc(MOST_RUNS, sizeof(dhi_timed_run)),
                    .events_left = data->allowance.events,
                    .most_events = data->allowance.events / (LANDMARKS + 1)};
    if (work.taken && work.chosen && time_runs(&work)) {
        write_methods(&work);
        choose_runs(&work);
        dhi_data_timelines(data, work.chosen, work.chosen_count, work.most_events);
    } else {
        dhi_output_no_memory(data->output);
    }
    free(work.runs.items);
    free(work.taken);
    free(work.chosen);
}
