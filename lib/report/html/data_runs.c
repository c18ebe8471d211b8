/* Each method's time a run, and the choice of the runs that get a timeline. */
#include "report/html/data.h"

enum { MOST_RUNS = 1000 };

typedef struct chooser {
    dhi_data *data;
    DHI_VEC(dhi_timed_run) runs; /* by method and then by time */
    bool *taken;                 /* by position in the trace */
    dhi_timed_run *chosen;
    size_t chosen_count;
    size_t events_left, most_events;
} chooser;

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

static dhm_status time_runs(chooser *self) {
    const dhm_profile *profile = self->data->profile;
    for (size_t i = 0; i < profile->trace.runs.count; i++) {
        const dhi_run *run = &profile->trace.runs.items[i];
        if (dhi_scope_of(profile, run->method) &&
            !dhi_vec_push(&self->runs, ((dhi_timed_run){run, run->wall[profile->totals[0].unit]})))
            return dhi_no_memory(NULL);
    }
    dhi_sort(self->runs.items, self->runs.count, sizeof(dhi_timed_run), compare_by_time);
    return DHM_OK;
}

/* How many runs from `first` on are of its method. */
static size_t method_runs(const chooser *self, size_t first) {
    size_t end = first;
    while (end < self->runs.count &&
           self->runs.items[end].run->method == self->runs.items[first].run->method)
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

static void write_methods(chooser *self) {
    dhi_puts(self->data->output, "\"methods\":[");
    for (size_t first = 0, listed = 0;
         first < self->runs.count && listed < self->data->allowance.notes; listed++) {
        size_t count = method_runs(self, first);
        dhi_puts(self->data->output, first ? "," : "");
        write_method(self->data, &self->runs.items[first], count);
        first += count;
    }
    dhi_printf(self->data->output, "],\n\"runCount\":%zu,\n", self->runs.count);
}

static void choose(chooser *self, const dhi_timed_run *timed) {
    bool *taken = &self->taken[timed->run - self->data->profile->trace.runs.items];
    size_t cost = timed->run->count < self->most_events ? timed->run->count : self->most_events;
    if (*taken || cost >= self->events_left || self->chosen_count == MOST_RUNS)
        return;
    *taken = true;
    self->events_left -= cost + 1;
    self->chosen[self->chosen_count++] = *timed;
}

typedef enum landmark { MEDIAN, SLOWEST, FIRST, FASTEST, LANDMARKS } landmark;

static void choose_landmark(chooser *self, dhi_timed_run *runs, size_t count, landmark which) {
    size_t at = which == MEDIAN ? (count - 1) / 2 : which == SLOWEST ? count - 1 : 0;
    while (which == FIRST && runs[at].run->number && at + 1 < count)
        at++;
    runs[at].typical |= which == MEDIAN;
    choose(self, &runs[at]);
}

/* The telling runs of each method come first, and then others at ever finer steps. */
static void choose_runs(chooser *self) {
    for (int which = 0; which < LANDMARKS; which++)
        for (size_t first = 0; first < self->runs.count;) {
            size_t count = method_runs(self, first);
            choose_landmark(self, &self->runs.items[first], count, (landmark)which);
            first += count;
        }
    dhi_sort(self->runs.items, self->runs.count, sizeof(dhi_timed_run), compare_by_place);
    for (size_t step = self->runs.count; step; step /= 2)
        for (size_t i = 0; i < self->runs.count; i += step)
            choose(self, &self->runs.items[i]);
    dhi_sort(self->chosen, self->chosen_count, sizeof(dhi_timed_run), compare_by_place);
}

void dhi_data_runs(dhi_data *data) {
    chooser self = {.data = data,
                    .taken = dhi_calloc(data->profile->trace.runs.count, sizeof(bool)),
                    .chosen = dhi_calloc(MOST_RUNS, sizeof(dhi_timed_run)),
                    .events_left = data->allowance.events,
                    .most_events = data->allowance.events / (LANDMARKS + 1)};
    if (self.taken && self.chosen && time_runs(&self) == DHM_OK) {
        write_methods(&self);
        choose_runs(&self);
        dhi_data_timelines(data, self.chosen, self.chosen_count, self.most_events);
    } else {
        dhi_output_no_memory(data->output);
    }
    free(self.runs.items);
    free(self.taken);
    free(self.chosen);
}
