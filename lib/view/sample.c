/* Deals a profile's events out to the rows of a view, as samples. */
#include "view/spread.h"
#include "view/view.h"

#include "base/number.h"
#include "trace/parallel.h"

/* Each row is filled at a place of its own, which are more than a processor follows by itself. */
enum { AHEAD = 16 };

/* What is touched for every event, kept apart from the large rows. */
typedef struct tally {
    size_t next;       /* first the number of samples, then where the next one goes */
    uint32_t last_run; /* 1 + the run of the newest sample */
    uint64_t total;
} tally;

/* One thread's part of the work: some of the runs to deal out, or some of the rows to sum up. */
typedef struct half {
    const dhm_view *view;
    size_t first, end;
    bool each_event;
    tally *tallies;    /* by row */
    uint64_t *scratch; /* has room for any one row's samples */
} half;

/* An event inside another of its own row is already in that one's total. */
static bool inside_own_row(const dhm_view *view, const dhi_event *event, uint32_t row) {
    enum { DEEPEST = 256 }; /* keeps absurdly deep traces linear */
    const dhi_event *events = view->profile->trace.events.items;
    for (int depth = 0; event->parent != DHI_NONE && depth < DEEPEST; depth++) {
        event = &events[event->parent];
        if (view->row_of[event->site] == row)
            return true;
    }
    return false;
}

static bool is_shown(const dhm_view *view, const dhi_run *run) {
    return (run->method == DHI_LOADING) == view->options.loading;
}

/* Counts the run's samples `times` over, for those that repeat it. */
static void count_run(const half *own, const dhi_run *run, size_t times) {
    const dhi_trace *trace = &own->view->profile->trace;
    uint32_t mark = (uint32_t)(run - trace->runs.items) + 1;
    for (size_t i = run->first; i < run->first + run->count; i++) {
        uint32_t row = own->view->row_of[trace->events.items[i].site];
        if (row == DHI_NONE)
            continue;
        own->tallies[row].next += own->each_event || own->tallies[row].last_run != mark ? times : 0;
        own->tallies[row].last_run = mark;
    }
}

static void *count_half(void *argument) {
    const half *own = argument;
    const dhi_run *runs = own->view->profile->trace.runs.items;
    for (size_t i = own->first, times; i < own->end; i += times) {
        for (times = 1; i + times < own->end && dhi_run_repeats(&runs[i + times], &runs[i]);)
            times++;
        if (is_shown(own->view, &runs[i]))
            count_run(own, &runs[i], times);
    }
    return NULL;
}

static void deal_run(const dhm_view *view, const dhi_run *run, tally *tallies, bool each_event) {
    const dhi_trace *trace = &view->profile->trace;
    uint32_t mark = (uint32_t)(run - trace->runs.items) + 1;
    uint32_t number = run->number;
    for (size_t i = run->first, end = i + run->count; i < end; i++) {
        const dhi_event *event = &trace->events.items[i];
        uint32_t row = view->row_of[event->site];
        dhi_prefetch_later_event(trace, i);
        if (row == DHI_NONE)
            continue;
        dhi_portion amount = view->measure->of_event(trace, event);
        tally *own = &tallies[row];
        if (each_event || own->last_run != mark) {
            size_t place = own->next++;
            own->last_run = mark;
            view->sample_runs[place] = number;
            view->samples[place] = each_event ? amount.total : amount.self;
            DHI_PREFETCH(&view->sample_runs[place + AHEAD]);
            DHI_PREFETCH(&view->samples[place + AHEAD]);
        } else {
            uint64_t *sample = &view->samples[own->next - 1];
            *sample = dhi_add_capped(*sample, amount.self);
        }
        if (each_event || !inside_own_row(view, event, row))
            own->total = dhi_add_capped(own->total, amount.total);
    }
}

static void *deal_half(void *argument) {
    const half *own = argument;
    const dhi_run *runs = own->view->profile->trace.runs.items;
    for (size_t i = own->first; i < own->end; i++)
        if (is_shown(own->view, &runs[i]))
            deal_run(own->view, &runs[i], own->tallies, own->each_event);
    return NULL;
}

static void summarise(const dhm_view *view, dhi_row *made, uint64_t *scratch) {
    dhm_row *row = &made->row;
    bool each_event = dhi_view_has(view, DHI_VIEW_OF_EVENTS);
    if (row->is_rest)
        return;
    if (each_event)
        row->mean = row->count ? (double)row->total / (double)row->count : 0;
    else
        row->mean = (double)row->self / (double)row->runs;
    if (made->has_aggregates)
        return;
    dhi_ranking samples = dhi_rank_runs(row, scratch);
    dhi_spread(samples.values, samples.count, each_event ? 0 : samples.zeros, row);
}

static void *summarise_half(void *argument) {
    const half *own = argument;
    for (size_t i = own->first; i < own->end; i++)
        summarise(own->view, &own->view->rows.items[i], own->scratch);
    return NULL;
}

static size_t most_samples(const dhm_view *view) {
    size_t most = 0;
    for (size_t i = 0; i < view->rows.count; i++)
        most = view->rows.items[i].row.sample_count > most ? view->rows.items[i].row.sample_count
                                                           : most;
    return most;
}

/* Turns the counts into places, with a row's early samples before its late ones. */
static dhm_status make_room(dhm_view *view, tally *early, tally *late, dhm_error *error) {
    size_t all = 0;
    for (size_t i = 0; i < view->rows.count; i++) {
        size_t count = view->rows.items[i].row.sample_count = early[i].next + late[i].next;
        late[i] = (tally){.next = all + early[i].next};
        early[i] = (tally){.next = all};
        all += count;
    }
    free(view->samples);
    free(view->sample_runs);
    view->samples = dhi_calloc(all + AHEAD, sizeof *view->samples);
    view->sample_runs = dhi_calloc(all + AHEAD, sizeof *view->sample_runs);
    DHI_TRY(dhi_allocated(view->samples && view->sample_runs, error));
    dhi_ask_for_huge_pages(view->samples, all * sizeof *view->samples);
    dhi_ask_for_huge_pages(view->sample_runs, all * sizeof *view->sample_runs);
    return DHM_OK;
}

static dhm_status deal(dhm_view *view, half *early, half *late, dhm_error *error) {
    dhi_do_halves(&view->profile->trace, count_half, early, late);
    DHI_TRY(make_room(view, early->tallies, late->tallies, error));
    dhi_do_halves(&view->profile->trace, deal_half, early, late);
    for (size_t i = 0; i < view->rows.count; i++) {
        dhm_row *row = &view->rows.items[i].row;
        if (!dhi_view_has(view, DHI_VIEW_NESTS) && !row->is_rest)
            row->total = dhi_add_capped(early->tallies[i].total, late->tallies[i].total);
        row->samples = view->samples + late->tallies[i].next - row->sample_count;
        row->sample_runs = view->sample_runs + late->tallies[i].next - row->sample_count;
    }
    return DHM_OK;
}

/* Gives each row its samples: each event's total, or else its self time in each run. */
static dhm_status take_samples(dhm_view *view, bool each_event, dhm_error *error) {
    const dhi_trace *trace = &view->profile->trace;
    tally *tallies = dhi_calloc(view->rows.count, 2 * sizeof *tallies);
    DHI_TRY(dhi_allocated(tallies, error));
    size_t middle = dhi_middle_run(trace);
    half early = {view, 0, middle, each_event, tallies};
    half late = {view, middle, trace->runs.count, each_event, tallies + view->rows.count};
    dhm_status status = deal(view, &early, &late, error);
    free(tallies);
    return status;
}

dhi_ranking dhi_rank_runs(const dhm_row *row, uint64_t *scratch) {
    memcpy(scratch, row->samples, row->sample_count * sizeof *scratch);
    size_t absences = row->runs > row->sample_count ? row->runs - row->sample_count : 0;
    return (dhi_ranking){scratch, row->sample_count, absences};
}

dhm_status dhi_view_weigh(dhm_view *view, dhm_error *error) {
    dhi_stat stat = view->selection.stat;
    uint64_t *scratch = NULL;
    if (stat != DHI_STAT_MEAN) {
        DHI_TRY(take_samples(view, false, error));
        scratch = dhi_calloc(most_samples(view), sizeof *scratch);
        DHI_TRY(dhi_allocated(scratch, error));
    }
    for (size_t i = 0; i < view->rows.count; i++) {
        dhi_row *made = &view->rows.items[i];
        dhm_row *row = &made->row;
        made->weight = (double)row->self;
        row->per_run = made->weight / (double)row->runs;
        if (scratch) {
            dhi_ranking runs = dhi_rank_runs(row, scratch);
            row->per_run = dhi_quantile(&runs, stat == DHI_STAT_MEDIAN ? 0.5 : 0);
            made->weight = row->per_run * (double)row->runs;
        }
        view->weights[made->what.unit] += made->weight;
    }
    free(scratch);
    return DHM_OK;
}

dhm_status dhi_view_sample(dhm_view *view, dhm_error *error) {
    DHI_TRY(take_samples(view, dhi_view_has(view, DHI_VIEW_OF_EVENTS), error));
    size_t most = most_samples(view);
    uint64_t *scratch = dhi_calloc(most, 2 * sizeof *scratch);
    DHI_TRY(dhi_allocated(scratch, error));
    half first = {view, 0, view->rows.count / 2, .scratch = scratch};
    half second = {view, first.end, view->rows.count, .scratch = scratch + most};
    dhi_do_halves(&view->profile->trace, summarise_half, &first, &second);
    free(scratch);
    return DHM_OK;
}
