#include "view/noise.h"

#include "view/walk.h"

#include <math.h>

/* Welford's running mean and sum of squared deviations. */
typedef struct moments {
    double count, mean, squares;
} moments;

/* A sum of independent sites, with Satterthwaite's divisor for its degrees of freedom. */
typedef struct pool {
    double variance, divisor, freedom;
} pool;

typedef struct method_tally {
    moments runs;
    pool sites;
    bool used;
} method_tally;

typedef struct gauge {
    const dhm_view *view;
    const dhi_trace *trace;
    moments *sites;
    pool *rows;
    method_tally (*methods)[DHI_TIME_UNITS];
} gauge;

static void add_sample(moments *so_far, double value) {
    double step = value - so_far->mean;
    so_far->mean += step / ++so_far->count;
    so_far->squares += step * (value - so_far->mean);
}

static dhi_noise noise_of_mean(moments samples) {
    if (samples.count < 2)
        return (dhi_noise){0};
    return (dhi_noise){sqrt(samples.squares / (samples.count - 1) / samples.count),
                       samples.count - 1};
}

static void add_site(pool *sum, moments site) {
    if (site.count < 2)
        return;
    double variance = site.count * site.squares / (site.count - 1);
    sum->variance += variance;
    sum->divisor += variance * variance / (site.count - 1);
    sum->freedom += site.count - 1;
}

static dhi_noise noise_of_sum(pool sum) {
    return (dhi_noise){sqrt(sum.variance),
                       sum.divisor > 0 ? sum.variance * sum.variance / sum.divisor : sum.freedom};
}

static void tally_run(gauge *self, const dhi_run *run) {
    double wall[DHI_TIME_UNITS] = {0};
    for (size_t i = run->first; i < run->first + run->count; i++) {
        const dhi_event *event = &self->trace->events.items[i];
        const dhm_attribution *what = &self->trace->sites.items[event->site].what;
        if (!dhi_is_timed(what->kind))
            continue;
        self->methods[run->method][what->unit].used = true;
        wall[what->unit] += dhi_is_outermost(self->trace, event) ? (double)event->duration : 0;
        if (dhi_event_weight(self->trace, event) == 1)
            add_sample(&self->sites[event->site], (double)event->self);
    }
    for (size_t unit = 0; unit < DHI_TIME_UNITS; unit++)
        add_sample(&self->methods[run->method][unit].runs, wall[unit]);
}

static void tally(gauge *self) {
    const dhi_trace *trace = self->trace;
    for (size_t i = 0; i < trace->runs.count; i++)
        if (dhi_scope_of(self->view->profile, trace->runs.items[i].method))
            tally_run(self, &trace->runs.items[i]);
    for (size_t i = 0; i < trace->sites.count; i++) {
        const dhi_site *site = &trace->sites.items[i];
        if (self->sites[i].count == 0)
            continue;
        add_site(&self->methods[site->method][site->what.unit].sites, self->sites[i]);
        if (self->view->row_of[i] != DHI_NONE)
            add_site(&self->rows[self->view->row_of[i]], self->sites[i]);
    }
}

static dhi_noise noise_of_row(const dhm_row *row, pool sites) {
    if (row->runs < 2)
        return noise_of_sum(sites);
    /* Runs in which the row did not occur are samples of 0. */
    moments runs = {.count = row->runs > row->sample_count ? (double)(row->runs - row->sample_count)
                                                           : 0};
    for (size_t i = 0; i < row->sample_count; i++)
        add_sample(&runs, (double)row->samples[i]);
    return noise_of_mean(runs);
}

static bool conclude(const gauge *self, dhi_view_noise *measured) {
    const dhm_profile *profile = self->view->profile;
    for (size_t i = 0; i < self->view->rows.count; i++)
        measured->rows[i] = noise_of_row(&self->view->rows.items[i].row, self->rows[i]);
    for (size_t unit = 0; unit < DHI_TIME_UNITS; unit++)
        for (size_t i = 0; i < profile->ran.count; i++) {
            const method_tally *method = &self->methods[profile->ran.items[i]][unit];
            dhi_pace pace = {.unit = (dhm_unit)unit, .mean = method->runs.mean};
            pace.method = dhm_profile_method(profile, i, &pace.runs);
            pace.phase = dhm_profile_phase(profile, i);
            pace.noise = pace.runs > 1 ? noise_of_mean(method->runs) : noise_of_sum(method->sites);
            if (method->used && !dhi_vec_push(&measured->paces, pace))
                return false;
        }
    return true;
}

bool dhi_measure_noise(const dhm_view *view, dhi_view_noise *measured) {
    const dhm_profile *profile = view->profile;
    gauge self = {.view = view,
                  .trace = &profile->trace,
                  .sites = dhi_calloc(profile->trace.sites.count, sizeof *self.sites),
                  .rows = dhi_calloc(view->rows.count, sizeof *self.rows),
                  .methods = dhi_calloc(profile->methods.count, sizeof *self.methods)};
    *measured = (dhi_view_noise){.rows = dhi_calloc(view->rows.count, sizeof(dhi_noise))};
    bool done = self.sites && self.rows && self.methods && measured->rows;
    if (done) {
        tally(&self);
        done = conclude(&self, measured);
    }
    free(self.sites);
    free(self.rows);
    free((void *)self.methods);
    return done;
}

void dhi_view_noise_free(dhi_view_noise *measured) {
    free(measured->rows);
    free(measured->paces.items);
}
