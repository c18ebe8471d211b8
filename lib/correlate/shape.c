#include "correlate/shape.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct candidate {
    dhi_scope *scope;
    size_t score;
} candidate;

typedef struct trial {
    dhm_profile *profile;
    dhi_shortlist *shortlist;
    const dhi_run *run;
    dhi_sites shape;
    DHI_VEC(dhi_site *) by_instruction; /* those that have one, keeping their order within it */
    bool logs_calls;                    /* so that an instruction with no event did not run */
    DHI_VEC(candidate) candidates;
    dhm_error *error;
} trial;

static bool call_of(const dhi_site *site, dhi_call *call) {
    static const dhm_instruction_kind kinds[] = {[DHI_ROLE_KERNEL_CALL] = DHM_INSTRUCTION_KERNEL,
                                                 [DHI_ROLE_DELEGATE_CALL] =
                                                     DHM_INSTRUCTION_DELEGATE,
                                                 [DHI_ROLE_JUMP] = DHM_INSTRUCTION_JUMP,
                                                 [DHI_ROLE_MOVE] = DHM_INSTRUCTION_MOVE,
                                                 [DHI_ROLE_FREE] = DHM_INSTRUCTION_FREE};
    *call = (dhi_call){
        .index = site->key.instruction, .kind = kinds[site->role], .kernel = site->kernel};
    return site->key.instruction != DHI_NONE && (site->kernel || site->role > DHI_ROLE_RUN);
}

static bool in_subgraph(const dhi_index *index, const dhi_instruction *instruction) {
    const dhm_instruction *call = &instruction->call;
    dhi_nodes nodes =
        call->handle_count ? dhi_index_with_handle(index, call->handles[0]) : (dhi_nodes){0};
    return instruction->basis != DHI_BASIS_STATED || (nodes.count && nodes.items[0]->graph->parent);
}

/* Every listed instruction must have run, unless a jump can pass it by. */
static bool nothing_missing(const trial *test, const dhi_index *index, char why[DHI_WHY_SIZE]) {
    const dhm_method *method = index->method;
    size_t seen = 0;
    uint32_t skippable_below = 0;
    for (size_t i = 0; test->logs_calls && i < method->instructions.count; i++) {
        const dhi_instruction *listed = &method->instructions.items[i];
        uint32_t at = listed->call.index;
        while (seen < test->by_instruction.count &&
               test->by_instruction.items[seen]->key.instruction < at)
            seen++;
        bool past_the_end = seen == test->by_instruction.count;
        if (past_the_end && test->run->unfinished)
            break;
        bool is_call = listed->call.kind == DHM_INSTRUCTION_KERNEL ||
                       listed->call.kind == DHM_INSTRUCTION_DELEGATE;
        bool ran = !past_the_end && test->by_instruction.items[seen]->key.instruction == at;
        if (is_call && !ran && at >= skippable_below && !in_subgraph(index, listed)) {
            (void)snprintf(why, DHI_WHY_SIZE, "the map's instruction %" PRIu32 " never ran", at);
            return false;
        }
        if (listed->call.kind == DHM_INSTRUCTION_JUMP && listed->call.target > skippable_below)
            skippable_below = listed->call.target;
    }
    return true;
}

static bool fits(const trial *test, const dhi_scope *scope, char why[DHI_WHY_SIZE]) {
    for (size_t i = 0; i < test->by_instruction.count; i++) {
        dhi_call call;
        if (call_of(test->by_instruction.items[i], &call) &&
            !dhi_call_fits(&scope->fitter, &call, why))
            return false;
    }
    return nothing_missing(test, &scope->index, why);
}

static bool names_site(const dhi_scope *scope, const dhi_site *site) {
    dhm_id id = dhi_site_id(site);
    if (site->key.instruction != DHI_NONE) {
        const dhm_instruction *call =
            dhm_method_find_instruction(scope->method, site->key.instruction);
        return call && dhi_entries_match(call->entries, id, site->untyped) != DHI_NOWHERE;
    }
    return dhi_holders_next(&scope->holders, NULL, id, site->untyped) ||
           (id.text && dhi_table_find(&scope->index.by_name, id.text, strlen(id.text)));
}

/* Whether any backend rules the method out, from the events inside its delegate calls. */
static dhm_status backends_object(const trial *test, const dhi_scope *scope, bool *objects) {
    dhi_site **sites = test->by_instruction.items;
    *objects = false;
    for (size_t first = 0, end = 0; first < test->by_instruction.count && !*objects; first = end) {
        uint32_t at = sites[first]->key.instruction;
        size_t inner = 0;
        for (; end < test->by_instruction.count && sites[end]->key.instruction == at; end++)
            inner += sites[end]->role == DHI_ROLE_WORK;
        const dhm_instruction *call = dhm_method_find_instruction(scope->method, at);
        const dhi_backend *backend = call ? dhi_backend_named(call->backend) : NULL;
        dhi_verdict verdict = DHI_CANNOT_TELL;
        if (backend && backend->judge && inner)
            DHI_TRY(backend->judge(&scope->index, call, (dhi_sites){sites + first, inner}, &verdict,
                                   test->error));
        *objects = verdict == DHI_DOES_NOT_FIT;
    }
    return DHM_OK;
}

static void keep_best(trial *test) {
    size_t best = 0;
    size_t kept = 0;
    for (size_t i = 0; i < test->candidates.count; i++)
        best = test->candidates.items[i].score > best ? test->candidates.items[i].score : best;
    for (size_t i = 0; i < test->candidates.count; i++)
        if (test->candidates.items[i].score == best)
            test->candidates.items[kept++] = test->candidates.items[i];
    test->candidates.count = kept;
}

/* Among methods with the same instructions: first by backends' steps, then by identifiers. */
static dhm_status narrow(trial *test) {
    for (size_t i = 0; test->candidates.count > 1 && i < test->candidates.count; i++) {
        bool objects;
        DHI_TRY(backends_object(test, test->candidates.items[i].scope, &objects));
        test->candidates.items[i].score = !objects;
    }
    keep_best(test);
    for (size_t i = 0; test->candidates.count > 1 && i < test->candidates.count; i++) {
        candidate *one = &test->candidates.items[i];
        DHI_TRY(dhi_holders_build(&one->scope->holders, one->scope->method, test->error));
        one->score = 0;
        for (size_t j = 0; j < test->shape.count; j++)
            one->score += names_site(one->scope, test->shape.items[j]);
    }
    keep_best(test);
    return DHM_OK;
}

static const char *source_of(const trial *test) {
    return test->profile->trace.sources.items[test->run->source];
}

static dhm_status report_tie(const trial *test) {
    char names[512] = "";
    for (size_t i = 0; i < test->candidates.count && i < 8; i++) {
        size_t used = strlen(names);
        (void)snprintf(names + used, sizeof names - used, "%s%.56s", i ? ", " : "",
                       test->candidates.items[i].scope->name);
    }
    dhi_error_set(
        test->error, DHM_ERROR_AMBIGUOUS,
        "a tie: the methods %s%s fit a run equally well, and the trace names none; choose with --method",
        names, test->candidates.count > 8 ? " and others" : "");
    return dhi_error_in(test->error, DHM_ERROR_AMBIGUOUS, source_of(test));
}

/* No method fits. With --force, the one that the user or the map singles out is taken anyway. */
static dhm_status report_misfit(trial *test, dhi_scope *named, uint32_t *method) {
    dhm_profile *profile = test->profile;
    size_t count = profile->map->methods.count;
    dhi_scope *only = named ? named : count == 1 ? profile->methods.items[0] : NULL;
    char evidence[760] = "";
    for (uint32_t i = 0; i < (only ? 1 : count) && i < 3; i++) {
        dhi_scope *scope = only ? only : dhi_scope_of(profile, i);
        if (!scope)
            break;
        DHI_TRY(dhi_scope_prepare(scope, test->error));
        char why[DHI_WHY_SIZE] = "";
        fits(test, scope, why);
        size_t used = strlen(evidence);
        (void)snprintf(evidence + used, sizeof evidence - used, "%sagainst method %.60s, %s",
                       i ? "; " : "", scope->name, why);
    }
    const char *map = dhi_map_label(profile->map);
    if (profile->trace.options.force && only) {
        *method = (uint32_t)only->method->number;
        return dhi_trace_warn(&profile->trace, test->error,
                              "%s does not belong to %s, so its rows may be wrong: %s", map,
                              source_of(test), evidence);
    }
    dhi_error_set(test->error, DHM_ERROR_MISMATCH,
                  "%s does not belong to this trace: %s; --force%s overrides", map, evidence,
                  only ? "" : " with --method");
    return dhi_error_in(test->error, DHM_ERROR_MISMATCH, source_of(test));
}

/* Compares places in a shape: by instruction, with its call last, and otherwise as they stand. */
static int compare_places(const void *a, const void *b) {
    dhi_site *const *left = *(dhi_site *const *const *)a;
    dhi_site *const *right = *(dhi_site *const *const *)b;
    int order = DHI_ORDER((*left)->key.instruction, (*right)->key.instruction);
    if (!order)
        order = DHI_ORDER((*left)->role != DHI_ROLE_WORK, (*right)->role != DHI_ROLE_WORK);
    return order ? order : DHI_ORDER(left, right);
}

static dhm_status gather(trial *test) {
    dhi_site *const **places = dhi_calloc(test->shape.count, sizeof *places);
    if (!places || !dhi_vec_reserve(&test->by_instruction, test->shape.count)) {
        free((void *)places);
        return dhi_no_memory(test->error);
    }
    size_t count = 0;
    for (size_t i = 0; i < test->shape.count; i++) {
        test->logs_calls |= test->shape.items[i]->role > DHI_ROLE_RUN;
        if (test->shape.items[i]->key.instruction != DHI_NONE)
            places[count++] = &test->shape.items[i];
    }
    dhi_sort((void *)places, count, sizeof *places, compare_places);
    for (size_t i = 0; i < count; i++)
        test->by_instruction.items[test->by_instruction.count++] = *places[i];
    free((void *)places);
    return DHM_OK;
}

static dhm_status try_method(trial *test, dhi_scope *scope) {
    char why[DHI_WHY_SIZE];
    DHI_TRY(dhi_scope_prepare(scope, test->error));
    candidate one = {scope, 0};
    if (fits(test, scope, why) && !dhi_vec_push(&test->candidates, one))
        return dhi_no_memory(test->error);
    return DHM_OK;
}

static dhm_status find_candidates(trial *test, dhi_scope *stated) {
    if (stated)
        return try_method(test, stated);
    dhi_shortlist *shortlist = test->shortlist;
    DHI_TRY(dhi_shortlist_for(shortlist, test->profile, test->shape, test->error));
    for (size_t i = 0; i < shortlist->methods.count; i++)
        DHI_TRY(try_method(test, test->profile->methods.items[shortlist->methods.items[i]]));
    return narrow(test);
}

static dhi_scope *scope_named(const dhm_profile *profile, const char *name) {
    const dhm_method *method = dhm_map_find_method(profile->map, name);
    return method ? dhi_scope_of(profile, (uint32_t)method->number) : NULL;
}

static dhm_status choose(trial *test, uint32_t *method) {
    dhi_scope *stated = scope_named(test->profile, test->run->method_name);
    dhi_scope *wanted = scope_named(test->profile, test->profile->trace.options.method);
    DHI_TRY(gather(test));
    DHI_TRY(find_candidates(test, stated));
    if (!test->candidates.count)
        return report_misfit(test, stated ? stated : wanted, method);
    const dhi_scope *chosen = test->candidates.items[0].scope;
    for (size_t i = 0; wanted && i < test->candidates.count; i++)
        chosen = test->candidates.items[i].scope == wanted ? wanted : chosen;
    bool only_a_total = test->shape.count == 1 && test->shape.items[0]->role == DHI_ROLE_RUN;
    /* A tie between methods that the user did not ask for does not matter: the run is dropped. */
    if (test->candidates.count > 1 && !wanted && !only_a_total)
        return report_tie(test);
    *method = test->candidates.count > 1 && !wanted ? DHI_NONE : (uint32_t)chosen->method->number;
    return DHM_OK;
}

dhm_status dhi_method_of_shape(dhm_profile *profile, dhi_shortlist *shortlist, const dhi_run *run,
                               dhi_sites shape, uint32_t *method, dhm_error *error) {
    trial test = {
        .profile = profile, .shortlist = shortlist, .run = run, .shape = shape, .error = error};
    dhm_status status = choose(&test, method);
    free(test.by_instruction.items);
    free(test.candidates.items);
    return status;
}
