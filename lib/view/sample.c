/* Deals a profile's events out to the rows of a view, as samples. */
#include "view/spread.h"
#include "view/view.h"

#include "base/number.h"

/* Each row is filled at a place of its own, which are more than a processor follows by itself. */
enum { AHEAD = 16 };

/* What is touched for every event, kept apart from the large rows. */
typedef struct tally {
    size_t next;       /* first the number of samples, then where the next one goes */
    uint32_t last_run; /* 1 + the run of the newest sample */
    uint64_t total;
} tally;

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

static void count_samples(const dhm_view *view, tally *tallies, bool each_event) {
    const dhi_trace *trace = &view->profile->trace;
    for (size_t i = 0; each_event && i < trace->sites.count; i++)
        if (view->row_of[i] != DHI_NONE)
            tallies[view->row_of[i]].next += trace->sites.items[i].event_count;
    for (size_t i = 0; !each_event && i < trace->events.count; i++) {
        const dhi_event *event = &trace->events.items[i];
        uint32_t row = view->row_of[event->site];
        if (row == DHI_NONE)
            continue;
        tallies[row].next += tallies[row].last_run != event->run + 1;
        tallies[row].last_run = event->run + 1;
    }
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
    memcpy(scratch, row->samples, row->sample_count * sizeof *scratch);
    size_t zeros = each_event || row->runs < row->sample_count ? 0 : row->runs - row->sample_count;
    dhi_spread(scratch, row->sample_count, zeros, row);
}

/* Gives each row its samples: each event's total, or else its self time in each run. `*scratch`
 * gets room for those of any one row. */
static dhm_status deal(dhm_view *view, tally *tallies, bool each_event, uint64_t **scratch,
                       dhm_error *error) {
    count_samples(view, tallies, each_event);
    size_t all = 0;
    size_t most = 0;
    for (size_t i = 0; i < view->rows.count; i++) {
        dhm_row *row = &view->rows.items[i].row;
        row->sample_count = tallies[i].next;
        tallies[i] = (tally){.next = all};
        all += row->sample_count;
        most = row->sample_count > most ? row->sample_count : most;
    }
    free(view->samples);
    free(view->sample_runs);
    view->samples = dhi_calloc(all + most + AHEAD, sizeof *view->samples);
    view->sample_runs = dhi_calloc(all + AHEAD, sizeof *view->sample_runs);
    DHI_TRY(dhi_allocated(view->samples && view->sample_runs, error));
    dhi_ask_for_huge_pages(view->samples, all * sizeof *view->samples);
    dhi_ask_for_huge_pages(view->sample_runs, all * sizeof *view->sample_runs);
    for (size_t i = 0; i < view->profile->trace.runs.count; i++)
        deal_run(view, &view->profile->trace.runs.items[i], tallies, each_event);
    for (size_t i = 0; i < view->rows.count; i++) {
        dhm_row *row = &view->rows.items[i].row;
        if (!dhi_view_has(view, DHI_VIEW_NESTS) && !row->is_rest)
            row->total = tallies[i].total;
        row->samples = view->samples + tallies[i].next - row->sample_count;
        row->sample_runs = view->sample_runs + tallies[i].next - row->sample_count;
    }
    *scratch = view->samples + all;
    return DHM_OK;
}

static dhm_status take_samples(dhm_view *view, bool each_event, uint64_t **scratch,
                               dhm_error *error) {
    tally *tallies = dhi_calloc(view->rows.count, sizeof *tallies);
    DHI_TRY(dhi_allocated(tallies, error));
    dhm_status status = deal(view, tallies, each_event, scratch, error);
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
    if (stat != DHI_STAT_MEAN)
        DHI_TRY(take_samples(view, false, &scratch, error));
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
    return DHM_OK;
}

dhm_status dhi_view_sample(dhm_view *view, dhm_error *error) {
    uint64_t *scratch;
    DHI_TRY(take_samples(view, dhi_view_has(view, DHI_VIEW_OF_EVENTS), &scratch, error));
    for (size_t i = 0; i < view->rows.count; i++)
        summarise(view, &view->rows.items[i], scratch);
    return DHM_OK;
}
