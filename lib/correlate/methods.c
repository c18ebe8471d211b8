/* Sorts runs into methods, drops the unwanted ones, and gives each method sites of its own. */
#include "correlate/run_choice.h"
#include "correlate/tie.h"

#include <stdio.h>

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
    dhi_method_filter filter;
    const dhi_method_choice *tie; /* the first that was met */
    DHI_VEC(dhi_tied_run) tied;   /* its runs, in the first trace that has any */
    size_t contested;             /* runs that --method took although they tie */
    size_t unwanted, warming;     /* runs that --method and --skip dropped */
    dhm_error *error;
} sorter;

static dhm_status add_scope(sorter *work, const char *name, const dhm_method *method,
                            const char *phase) {
    dhi_scope *scope = dhi_arena_alloc(&work->trace->arena, 1, sizeof *scope);
    if (!scope || !dhi_arena_keep(&work->trace->arena, name, &scope->name) ||
        !dhi_vec_push(&work->profile->methods, scope))
        return dhi_no_memory(work->error);
    scope->method = method;
    scope->phase = phase;
    return DHM_OK;
}

/* A method that is known by name alone, or not at all. */
static dhm_status mapless_method(sorter *work, const char *name, uint32_t *method) {
    dhi_slot *slot = dhi_table_put(&work->others, name, name ? strlen(name) + 1 : 0, NULL);
    if (!slot)
        return dhi_no_memory(work->error);
    if (!slot->number) {
        DHI_TRY(add_scope(work, name, NULL, NULL));
        slot->number = work->profile->methods.count;
    }
    *method = (uint32_t)slot->number - 1;
    return DHM_OK;
}

/* Replaces `*method` with the scope of its runs in this phase. */
static dhm_status enter_phase(sorter *work, const char *phase, uint32_t *method) {
    const dhi_scope *whole = work->profile->methods.items[*method];
    const char *key =
        dhi_arena_printf(&work->phases.arena, "%lu %s", (unsigned long)*method, phase);
    dhi_slot *slot = key ? dhi_table_put(&work->phases, key, strlen(key), NULL) : NULL;
    if (!slot)
        return dhi_no_memory(work->error);
    if (!slot->number) {
        DHI_TRY(add_scope(work, whole->name, whole->method, phase));
        slot->number = work->profile->methods.count;
    }
    *method = (uint32_t)slot->number - 1;
    return DHM_OK;
}

static dhm_status no_such_method(const sorter *work, dhm_status status, const char *name) {
    const dhm_map *map = work->profile->map;
    char names[512] = "";
    for (size_t i = 0; i < map->methods.count && i < 8; i++)
        dhi_append(names, sizeof names, ", ", "%.56s", map->methods.items[i]->name);
    return dhi_fail(work->error, status, "%s has no method %s; it has: %s%s", dhi_map_label(map),
                    name, names, map->methods.count > 8 ? " and others" : "");
}

/* Lists the run's distinct sites in `outline`, and in `key` all that its method is judged by. */
static bool outline_run(sorter *work, const dhi_run *run, const dhm_method *stated) {
    dhi_trace *trace = work->trace;
    uint32_t mark = (uint32_t)(run - trace->runs.items) + 1;
    work->outline.count = work->key.count = 0;
    bool listed = dhi_vec_push(&work->key, stated ? (uint32_t)stated->number : DHI_NONE) &&
                  dhi_vec_push(&work->key, run->unfinished);
    for (size_t i = run->first; listed && i < run->first + run->count; i++) {
        uint32_t site = trace->events.items[i].site;
        listed = work->last_run[site] == mark ||
                 (dhi_vec_push(&work->outline, &trace->sites.items[site]) &&
                  dhi_vec_push(&work->key, site));
        work->last_run[site] = mark;
    }
    return listed;
}

/* Runs of one outline are judged once. */
static dhm_status choose_by_outline(sorter *work, const dhi_run *run, const dhm_method *stated,
                                    const dhi_method_choice **choice) {
    dhi_slot *slot = outline_run(work, run, stated)
                         ? dhi_table_put(&work->outlines, work->key.items,
                                         work->key.count * sizeof *work->key.items, NULL)
                         : NULL;
    if (!slot)
        return dhi_no_memory(work->error);
    if (!slot->pointer) {
        slot->pointer = dhi_arena_alloc(&work->outlines.arena, 1, sizeof **choice);
        if (!slot->pointer)
            return dhi_no_memory(work->error);
        DHI_TRY(dhi_method_of_outline(work->profile, &work->filter, run, stated,
                                      (dhi_sites){work->outline.items, work->outline.count},
                                      slot->pointer, work->error));
    }
    *choice = slot->pointer;
    return DHM_OK;
}

/* A tie between methods that the user did not ask for does not matter: the run is dropped. */
static dhm_status note_tie(sorter *work, const dhi_method_choice *choice, dhi_tied_run tied) {
    const char *wanted = work->trace->options.method;
    if (wanted && !dhi_same(wanted, work->profile->methods.items[choice->method]->name))
        return DHM_OK;
    work->tie = work->tie ? work->tie : choice;
    work->contested += wanted != NULL;
    bool is_like_first = !wanted && dhi_same(work->tie->names, choice->names) &&
                         (!work->tied.count || work->tied.items[0].run->source == tied.run->source);
    return !is_like_first || dhi_vec_push(&work->tied, tied) ? DHM_OK : dhi_no_memory(work->error);
}

/* `stated` is the method that the trace or the user gives the run, or NULL. */
static dhm_status find_method(sorter *work, dhi_run *run, size_t place, const char *stated) {
    const dhm_map *map = work->profile->map;
    const dhm_profile_options *options = &work->trace->options;
    if (!map || !map->methods.count)
        return mapless_method(work, stated ? stated : options->method, &run->method);
    if (stated && !dhm_map_find_method(map, stated) && !options->force)
        return dhi_error_in(work->error, no_such_method(work, DHM_ERROR_MISMATCH, stated),
                            work->trace->sources.items[run->source]);
    const dhi_method_choice *choice = NULL;
    DHI_TRY(choose_by_outline(work, run, dhm_map_find_method(map, stated), &choice));
    run->method = choice->method;
    if (choice->rival != DHI_NONE)
        return note_tie(work, choice, (dhi_tied_run){run, place});
    return run->method == DHI_NONE ? mapless_method(work, NULL, &run->method) : DHM_OK;
}

/* Drops the run where it is one of the first of its method or phase in its trace. */
static dhm_status skip_warm_up(sorter *work, dhi_run *run) {
    const uint32_t key[] = {run->source, run->method};
    dhi_slot *slot = dhi_table_put(&work->seen, key, sizeof key, NULL);
    if (!slot)
        return dhi_no_memory(work->error);
    if (slot->number++ < work->trace->options.skip) {
        work->warming++;
        run->method = DHI_NONE;
    }
    return DHM_OK;
}

static dhm_status count_run(sorter *work, dhi_run *run) {
    dhi_scope *scope = work->profile->methods.items[run->method];
    run->number = (uint32_t)scope->runs++;
    if (!run->number && !dhi_vec_push(&work->profile->ran, run->method))
        return dhi_no_memory(work->error);
    return dhi_scope_prepare(scope, work->error);
}

static dhm_status place_run(sorter *work, dhi_run *run, size_t place) {
    const dhm_profile_options *options = &work->trace->options;
    const dhm_map *map = work->profile->map;
    const char *name;
    if (!dhi_run_is_chosen(&work->chosen, place, &name))
        return DHM_OK;
    bool names_method =
        name && (dhi_same(name, run->method_name) || (map && dhm_map_find_method(map, name)));
    DHI_TRY(find_method(work, run, place, names_method ? name : run->method_name));
    if (options->method &&
        !dhi_same(work->profile->methods.items[run->method]->name, options->method)) {
        work->unwanted++;
        run->method = DHI_NONE;
        return DHM_OK;
    }
    if (name && !names_method)
        DHI_TRY(enter_phase(work, name, &run->method));
    if (options->skip)
        DHI_TRY(skip_warm_up(work, run));
    return run->method == DHI_NONE ? DHM_OK : count_run(work, run);
}

static dhm_status explain_drops(sorter *work) {
    const dhm_profile_options *options = &work->trace->options;
    if (work->profile->ran.count && work->unwanted)
        return dhi_trace_warn(work->trace, work->error,
                              "%zu runs of methods other than %s are left out", work->unwanted,
                              options->method);
    if (work->profile->ran.count)
        return DHM_OK;
    if (work->warming)
        return dhi_fail(work->error, DHM_ERROR_ARGUMENT, "--skip %zu leaves none of the %zu runs",
                        options->skip, work->warming);
    if (work->unwanted)
        return dhi_fail(work->error, DHM_ERROR_NOT_FOUND, "none of the %zu runs is of method %s",
                        work->unwanted, options->method);
    return dhi_trace_warn(work->trace, work->error, "the trace holds no run");
}

/* `counts` has the number of runs in each trace. */
static dhm_status explain_ties(sorter *work, const size_t *counts) {
    const dhi_tied_run *tied = work->tied.items;
    if (work->tied.count)
        return dhi_report_tie(work->profile, work->tie, tied, work->tied.count,
                              counts[tied->run->source] > work->tied.count, work->error);
    if (!work->contested)
        return DHM_OK;
    const char *wanted = work->trace->options.method;
    return dhi_trace_warn(work->trace, work->error,
                          "%zu run%s taken for %s's fit%s %s as well; if that ran too, choose by "
                          "place, as in --runs %s=1:",
                          work->contested, work->contested == 1 ? "" : "s", wanted,
                          work->contested == 1 ? "s" : "",
                          work->profile->methods.items[work->tie->rival]->name, wanted);
}

static dhm_status place_runs(sorter *work) {
    dhi_trace *trace = work->trace;
    size_t *counts = dhi_arena_alloc(&trace->arena, trace->sources.count, sizeof *counts);
    size_t most = 0;
    if (!counts)
        return dhi_no_memory(work->error);
    for (size_t i = 0; i < trace->runs.count; i++) {
        dhi_run *run = &trace->runs.items[i];
        if (run->loading)
            run->method = DHI_LOADING;
        else if (run->count)
            DHI_TRY(place_run(work, run, counts[run->source]++));
        most = counts[run->source] > most ? counts[run->source] : most;
    }
    DHI_TRY(dhi_run_choice_check(&work->chosen, most, work->error));
    DHI_TRY(explain_ties(work, counts));
    return explain_drops(work);
}

/* A phase goes by its own name, unless several methods ran. */
static dhm_status give_titles(sorter *work) {
    const dhm_profile *profile = work->profile;
    bool has_several = false;
    for (size_t i = 1; i < profile->ran.count; i++)
        has_several |= !dhi_same(profile->methods.items[profile->ran.items[i]]->name,
                                 profile->methods.items[profile->ran.items[0]]->name);
    for (size_t i = 0; i < profile->ran.count; i++) {
        dhi_scope *scope = profile->methods.items[profile->ran.items[i]];
        scope->title = scope->phase
                           ? dhi_phase_title(&work->trace->arena, has_several ? scope->name : NULL,
                                             scope->phase)
                           : scope->name;
        if (scope->phase && !scope->title)
            return dhi_no_memory(work->error);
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
static dhm_status claim_site(sorter *work, dhi_event *event, uint32_t method) {
    dhi_trace *trace = work->trace;
    dhi_site *site = &trace->sites.items[event->site];
    if (site->method == DHI_NONE) {
        site->method = method;
        return DHM_OK;
    }
    const uint32_t key[] = {event->site, method};
    dhi_slot *slot = dhi_table_put(&work->splits, key, sizeof key, NULL);
    if (slot && !slot->number) {
        dhi_site copy = *site;
        copy.method = method;
        if (trace->sites.count < DHI_LOADING && dhi_vec_push(&trace->sites, copy))
            slot->number = trace->sites.count;
    }
    if (!slot || !slot->number)
        return dhi_no_memory(work->error);
    event->site = (uint32_t)slot->number - 1;
    return DHM_OK;
}

static dhm_status sort_runs(sorter *work) {
    dhi_trace *trace = work->trace;
    const dhm_map *map = work->profile->map;
    const char *wanted = trace->options.method;
    if (map && map->methods.count && wanted && !dhm_map_find_method(map, wanted))
        return no_such_method(work, DHM_ERROR_NOT_FOUND, wanted);
    for (size_t i = 0; map && i < map->methods.count; i++)
        DHI_TRY(add_scope(work, map->methods.items[i]->name, map->methods.items[i], NULL));
    DHI_TRY(dhi_run_choice_read(&work->chosen, trace, work->error));
    DHI_TRY(place_runs(work));
    DHI_TRY(give_titles(work));
    remove_dropped_events(trace);
    for (size_t i = 0; i < trace->events.count; i++) {
        dhi_event *event = &trace->events.items[i];
        uint32_t method = trace->runs.items[event->run].method;
        if (trace->sites.items[event->site].method != method)
            DHI_TRY(claim_site(work, event, method));
    }
    return DHM_OK;
}

dhm_status dhi_choose_methods(dhm_profile *profile, dhm_error *error) {
    sorter work = {.profile = profile, .trace = &profile->trace, .error = error};
    work.last_run = dhi_calloc(profile->trace.sites.count, sizeof *work.last_run);
    dhm_status status = work.last_run ? sort_runs(&work) : dhi_no_memory(error);
    free(work.last_run);
    free(work.outline.items);
    free(work.key.items);
    free(work.tied.items);
    free(work.chosen.ranges.items);
    dhi_table_free(&work.phases);
    dhi_table_free(&work.seen);
    dhi_method_filter_free(&work.filter);
    dhi_table_free(&work.others);
    dhi_table_free(&work.outlines);
    dhi_table_free(&work.splits);
    return status;
}
