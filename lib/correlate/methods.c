/* Sorts runs into methods, drops the unwanted ones, and gives each method sites of its own. */
#include "correlate/run_choice.h"
#include "correlate/tie.h"

typedef struct sorter {
    dhm_profile *profile;
    dhi_trace *trace;
    dhi_run_choice chosen;
    dhi_table others;   /* name -> 1 + a method that the map lacks */
    dhi_table phases;   /* method and name -> 1 + that phase of it */
    dhi_table outlines; /* all that a run's method is judged by -> its dhi_method_choice */
    dhi_table seen;     /* trace and scope -> how many of its runs have come */
    dhi_table splits;   /* site and method -> 1 + that method's copy of the site */
    uint32_t *last_run; /* by site: 1 + the run that it was last seen in */
    DHI_VEC(dhi_site *) outline;
    DHI_VEC(uint32_t) key;
    const dhi_run *last_judged; /* with what was stated of it, and the outcome */
    const dhm_method *last_stated;
    const dhi_method_choice *last_choice;
    dhi_method_filter filter;
    const dhi_method_choice *tie;  /* the first that was met */
    DHI_VEC(const dhi_run *) tied; /* its runs, in the first trace that has any */
    size_t contested;              /* runs that --method took although they tie */
    size_t cut_off;
    size_t unwanted, warming; /* runs that --method and --skip dropped */
    dhm_error *error;
} sorter;

static dhm_status add_scope(sorter *self, const char *name, const dhm_method *method,
                            const char *phase) {
    dhi_scope *scope = dhi_arena_alloc(&self->trace->arena, 1, sizeof *scope);
    DHI_TRY(dhi_allocated(scope && dhi_arena_keep(&self->trace->arena, name, &scope->name) &&
                              dhi_vec_push(&self->profile->methods, scope),
                          self->error));
    scope->method = method;
    scope->phase = phase;
    return DHM_OK;
}

/* A method that is known by name alone, or not at all. */
static dhm_status mapless_method(sorter *self, const char *name, uint32_t *method) {
    dhi_slot *slot = dhi_table_put(&self->others, name, name ? strlen(name) + 1 : 0, NULL);
    DHI_TRY(dhi_allocated(slot, self->error));
    if (!slot->number) {
        DHI_TRY(add_scope(self, name, NULL, NULL));
        slot->number = self->profile->methods.count;
    }
    *method = (uint32_t)slot->number - 1;
    return DHM_OK;
}

/* Replaces `*method` with the scope of its runs in this phase. */
static dhm_status enter_phase(sorter *self, const char *phase, uint32_t *method) {
    const dhi_scope *whole = self->profile->methods.items[*method];
    const char *key =
        dhi_arena_printf(&self->phases.arena, "%lu %s", (unsigned long)*method, phase);
    dhi_slot *slot = key ? dhi_table_put(&self->phases, key, strlen(key), NULL) : NULL;
    DHI_TRY(dhi_allocated(slot, self->error));
    if (!slot->number) {
        DHI_TRY(add_scope(self, whole->name, whole->method, phase));
        slot->number = self->profile->methods.count;
    }
    *method = (uint32_t)slot->number - 1;
    return DHM_OK;
}

static dhm_status no_such_method(const sorter *self, dhm_status status, const char *name) {
    const dhm_map *map = self->profile->map;
    char names[512] = "";
    for (size_t i = 0; i < map->methods.count && i < 8; i++)
        dhi_append(names, sizeof names, ", ", "%.56s", map->methods.items[i]->name);
    return dhi_fail(self->error, status, "%s has no method %s; it has: %s%s", dhi_map_label(map),
                    name, names, map->methods.count > 8 ? " and others" : "");
}

/* Lists the run's distinct sites in `outline`, and in `key` all that its method is judged by. */
static dhm_status outline_run(sorter *self, const dhi_run *run, const dhm_method *stated) {
    dhi_trace *trace = self->trace;
    uint32_t mark = (uint32_t)(run - trace->runs.items) + 1;
    self->outline.count = self->key.count = 0;
    DHI_TRY(dhi_allocated(dhi_vec_push(&self->key, stated ? (uint32_t)stated->number : DHI_NONE) &&
                              dhi_vec_push(&self->key, run->unfinished),
                          self->error));
    for (size_t i = run->first; i < run->first + run->count; i++) {
        uint32_t site = trace->events.items[i].site;
        if (self->last_run[site] == mark)
            continue;
        self->last_run[site] = mark;
        DHI_TRY(dhi_allocated(dhi_vec_push(&self->outline, &trace->sites.items[site]) &&
                                  dhi_vec_push(&self->key, site),
                              self->error));
    }
    return DHM_OK;
}

/* Runs of one outline are judged once. */
static dhm_status choose_by_outline(sorter *self, const dhi_run *run, const dhm_method *stated,
                                    const dhi_method_choice **choice) {
    *choice = self->last_choice;
    if (self->last_judged && self->last_judged->pattern == run->pattern &&
        self->last_judged->unfinished == run->unfinished && self->last_stated == stated)
        return DHM_OK;
    DHI_TRY(outline_run(self, run, stated));
    dhi_slot *slot = dhi_table_put(&self->outlines, self->key.items,
                                   self->key.count * sizeof *self->key.items, NULL);
    DHI_TRY(dhi_allocated(slot, self->error));
    if (!slot->pointer) {
        slot->pointer = dhi_arena_alloc(&self->outlines.arena, 1, sizeof **choice);
        DHI_TRY(dhi_allocated(slot->pointer, self->error));
        DHI_TRY(dhi_method_of_outline(self->profile, &self->filter, run, stated,
                                      (dhi_sites){self->outline.items, self->outline.count},
                                      slot->pointer, self->error));
    }
    self->last_judged = run;
    self->last_stated = stated;
    *choice = self->last_choice = slot->pointer;
    return DHM_OK;
}

/* A tie between methods that the user did not ask for does not matter: the run is dropped. */
static dhm_status note_tie(sorter *self, const dhi_method_choice *choice, const dhi_run *tied) {
    const char *wanted = self->trace->options.method;
    if (wanted && !dhi_same(wanted, self->profile->methods.items[choice->method]->name))
        return DHM_OK;
    self->tie = self->tie ? self->tie : choice;
    self->contested += wanted != NULL;
    bool is_like_first = !wanted && dhi_same(self->tie->names, choice->names) &&
                         (!self->tied.count || self->tied.items[0]->source == tied->source);
    return !is_like_first || dhi_vec_push(&self->tied, tied) ? DHM_OK : dhi_no_memory(self->error);
}

/* `stated` is the method that the trace or the user gives the run, or NULL. */
static dhm_status find_method(sorter *self, dhi_run *run, const char *stated) {
    const dhm_map *map = self->profile->map;
    const dhm_profile_options *options = &self->trace->options;
    if (!map || !map->methods.count)
        return mapless_method(self, stated ? stated : options->method, &run->method);
    if (stated && !dhm_map_find_method(map, stated) && !options->force)
        return dhi_error_in(self->error, no_such_method(self, DHM_ERROR_MISMATCH, stated),
                            self->trace->sources.items[run->source]);
    const dhi_method_choice *choice = NULL;
    DHI_TRY(choose_by_outline(self, run, dhm_map_find_method(map, stated), &choice));
    run->method = choice->method;
    if (choice->rival != DHI_NONE)
        return note_tie(self, choice, run);
    return run->method == DHI_NONE ? mapless_method(self, NULL, &run->method) : DHM_OK;
}

/* Drops the run where it is one of the first of its method or phase in its trace. */
static dhm_status skip_warm_up(sorter *self, dhi_run *run) {
    const uint32_t key[] = {run->source, run->method};
    dhi_slot *slot = dhi_table_put(&self->seen, key, sizeof key, NULL);
    DHI_TRY(dhi_allocated(slot, self->error));
    if (slot->number++ < self->trace->options.skip) {
        self->warming++;
        run->method = DHI_NONE;
    }
    return DHM_OK;
}

static dhm_status count_run(sorter *self, dhi_run *run) {
    dhi_scope *scope = self->profile->methods.items[run->method];
    run->number = (uint32_t)scope->runs++;
    self->profile->has_phases |= scope->phase != NULL;
    if (!run->number && !dhi_vec_push(&self->profile->ran, run->method))
        return dhi_no_memory(self->error);
    return dhi_scope_prepare(scope, self->error);
}

static dhm_status place_run(sorter *self, dhi_run *run) {
    const dhm_profile_options *options = &self->trace->options;
    const dhm_map *map = self->profile->map;
    const char *name;
    if (!dhi_run_is_chosen(&self->chosen, run->place, &name))
        return DHM_OK;
    bool names_method =
        name && (dhi_same(name, run->method_name) || (map && dhm_map_find_method(map, name)));
    DHI_TRY(find_method(self, run, names_method ? name : run->method_name));
    if (options->method &&
        !dhi_same(self->profile->methods.items[run->method]->name, options->method)) {
        self->unwanted++;
        run->method = DHI_NONE;
        return DHM_OK;
    }
    if (name && !names_method)
        DHI_TRY(enter_phase(self, name, &run->method));
    if (options->skip)
        DHI_TRY(skip_warm_up(self, run));
    return run->method == DHI_NONE ? DHM_OK : count_run(self, run);
}

static dhm_status explain_drops(sorter *self) {
    const dhm_profile_options *options = &self->trace->options;
    if (self->profile->ran.count && self->unwanted)
        return dhi_trace_warn(self->trace, self->error,
                              "%zu runs of methods other than %s are left out", self->unwanted,
                              options->method);
    if (self->profile->ran.count)
        return DHM_OK;
    if (self->warming)
        return dhi_fail(self->error, DHM_ERROR_ARGUMENT, "--skip %zu leaves none of the %zu runs",
                        options->skip, self->warming);
    if (self->unwanted)
        return dhi_fail(self->error, DHM_ERROR_NOT_FOUND, "none of the %zu runs is of method %s",
                        self->unwanted, options->method);
    return dhi_trace_warn(self->trace, self->error, "the trace holds no run");
}

/* `counts` has the number of runs in each trace. */
static dhm_status explain_ties(sorter *self, const size_t *counts) {
    const dhi_run *const *tied = self->tied.items;
    if (self->tied.count)
        return dhi_report_tie(self->profile, self->tie, tied, self->tied.count,
                              counts[tied[0]->source] > self->tied.count, self->error);
    if (!self->contested)
        return DHM_OK;
    const char *wanted = self->trace->options.method;
    return dhi_trace_warn(self->trace, self->error,
                          "%zu run%s taken for %s's fit%s %s as well; if that ran too, choose by "
                          "place, as in --runs %s=1:",
                          self->contested, self->contested == 1 ? "" : "s", wanted,
                          self->contested == 1 ? "s" : "",
                          self->profile->methods.items[self->tie->rival]->name, wanted);
}

/* The nearest run of the same file, in the direction of `step`; or NULL. */
static const dhi_run *neighbour(const dhi_trace *trace, size_t position, int step) {
    uint32_t source = trace->runs.items[position].source;
    for (size_t at = position + (size_t)step;
         at < trace->runs.count && trace->runs.items[at].source == source; at += (size_t)step)
        if (!trace->runs.items[at].loading && trace->runs.items[at].count)
            return &trace->runs.items[at];
    return NULL;
}

/* Some producers never say that a run ended, so the lack means something only beside runs that did.
 */
static bool is_cut_off(const dhi_trace *trace, size_t position) {
    if (!trace->runs.items[position].unfinished || trace->options.keeps_cut_runs)
        return false;
    const dhi_run *before = neighbour(trace, position, -1);
    const dhi_run *after = neighbour(trace, position, 1);
    return (before || after) && !(before && before->unfinished) && !(after && after->unfinished);
}

static dhm_status leave_out_cut_run(sorter *self, const dhi_run *run) {
    if (self->cut_off++)
        return DHM_OK;
    return dhi_trace_warn(self->trace, self->error,
                          "%s ends within a run, or has one that failed, and that run is left out",
                          self->trace->sources.items[run->source]);
}

static dhm_status place_runs(sorter *self) {
    dhi_trace *trace = self->trace;
    size_t *counts = dhi_arena_alloc(&trace->arena, trace->sources.count, sizeof *counts);
    size_t most = 0;
    DHI_TRY(dhi_allocated(counts, self->error));
    for (size_t i = 0; i < trace->runs.count; i++) {
        dhi_run *run = &trace->runs.items[i];
        run->method = run->loading ? DHI_LOADING : DHI_NONE;
        if (run->loading || !run->count)
            continue;
        run->place = (uint32_t)counts[run->source]++;
        DHI_TRY(is_cut_off(trace, i) ? leave_out_cut_run(self, run) : place_run(self, run));
        most = counts[run->source] > most ? counts[run->source] : most;
    }
    DHI_TRY(dhi_run_choice_check(&self->chosen, most, self->error));
    DHI_TRY(explain_ties(self, counts));
    return explain_drops(self);
}

/* A phase goes by its own name, unless several methods ran. */
static dhm_status give_titles(sorter *self) {
    const dhm_profile *profile = self->profile;
    bool has_several = false;
    for (size_t i = 1; i < profile->ran.count; i++)
        has_several |= !dhi_same(profile->methods.items[profile->ran.items[i]]->name,
                                 profile->methods.items[profile->ran.items[0]]->name);
    for (size_t i = 0; i < profile->ran.count; i++) {
        dhi_scope *scope = profile->methods.items[profile->ran.items[i]];
        scope->title = scope->phase
                           ? dhi_phase_title(&self->trace->arena, has_several ? scope->name : NULL,
                                             scope->phase)
                           : scope->name;
        if (scope->phase && !scope->title)
            return dhi_no_memory(self->error);
    }
    return DHM_OK;
}

static void remove_dropped_events(dhi_trace *trace) {
    size_t kept = 0;
    for (size_t i = 0; i < trace->runs.count; i++) {
        dhi_run *run = &trace->runs.items[i];
        run->count = run->method == DHI_NONE ? 0 : run->count;
        uint32_t shift = (uint32_t)(run->first - kept);
        for (size_t j = 0; shift && j < run->count; j++) {
            dhi_event *event = &trace->events.items[kept + j];
            *event = trace->events.items[run->first + j];
            event->parent -= event->parent == DHI_NONE ? 0 : shift;
        }
        run->first = kept;
        kept += run->count;
    }
    trace->events.count = kept;
}

/* The first method to use a site keeps it. Later ones get a copy. */
static dhm_status claim_site(sorter *self, dhi_event *event, uint32_t method) {
    dhi_trace *trace = self->trace;
    dhi_site *site = &trace->sites.items[event->site];
    if (site->method == DHI_NONE) {
        site->method = method;
        return DHM_OK;
    }
    const uint32_t key[] = {event->site, method};
    dhi_slot *slot = dhi_table_put(&self->splits, key, sizeof key, NULL);
    if (slot && !slot->number) {
        dhi_site copy = *site;
        copy.method = method;
        if (trace->sites.count < DHI_LOADING && dhi_vec_push(&trace->sites, copy))
            slot->number = trace->sites.count;
    }
    DHI_TRY(dhi_allocated(slot && slot->number, self->error));
    event->site = (uint32_t)slot->number - 1;
    return DHM_OK;
}

static dhm_status claim_sites(sorter *self) {
    dhi_trace *trace = self->trace;
    const dhi_run *settled = NULL; /* the last run whose sites were all its method's already */
    for (size_t i = 0; i < trace->runs.count; i++) {
        const dhi_run *run = &trace->runs.items[i];
        if (dhi_run_repeats(run, settled))
            continue;
        bool has_claimed = false;
        for (size_t j = run->first; j < run->first + run->count; j++) {
            dhi_event *event = &trace->events.items[j];
            if (trace->sites.items[event->site].method == run->method)
                continue;
            DHI_TRY(claim_site(self, event, run->method));
            has_claimed = true;
        }
        settled = has_claimed || run->loading ? settled : run;
    }
    return DHM_OK;
}

static dhm_status sort_runs(sorter *self) {
    dhi_trace *trace = self->trace;
    const dhm_map *map = self->profile->map;
    const char *wanted = trace->options.method;
    if (map && map->methods.count && wanted && !dhm_map_find_method(map, wanted))
        return no_such_method(self, DHM_ERROR_NOT_FOUND, wanted);
    for (size_t i = 0; map && i < map->methods.count; i++)
        DHI_TRY(add_scope(self, map->methods.items[i]->name, map->methods.items[i], NULL));
    DHI_TRY(dhi_run_choice_read(&self->chosen, trace, self->error));
    DHI_TRY(place_runs(self));
    DHI_TRY(give_titles(self));
    remove_dropped_events(trace);
    return claim_sites(self);
}

dhm_status dhi_choose_methods(dhm_profile *profile, dhm_error *error) {
    sorter self = {.profile = profile, .trace = &profile->trace, .error = error};
    self.last_run = dhi_calloc(profile->trace.sites.count, sizeof *self.last_run);
    dhm_status status = self.last_run ? sort_runs(&self) : dhi_no_memory(error);
    free(self.last_run);
    free(self.outline.items);
    free(self.key.items);
    free((void *)self.tied.items);
    free(self.chosen.ranges.items);
    dhi_table_free(&self.phases);
    dhi_table_free(&self.seen);
    dhi_method_filter_free(&self.filter);
    dhi_table_free(&self.others);
    dhi_table_free(&self.outlines);
    dhi_table_free(&self.splits);
    return status;
}
