#include "correlate/method_match.h"

#include <inttypes.h>

typedef struct candidate {
    dhi_scope *scope;
    size_t score;
} candidate;

typedef struct trial {
    dhm_profile *profile;
    dhi_method_filter *filter;
    const dhi_run *run;
    dhi_sites outline;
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
static void weigh_absences(const trial *test, const dhi_index *index, dhi_evidence *evidence) {
    const dhm_method *method = index->method;
    size_t seen = 0;
    uint32_t skippable_below = 0;
    for (size_t i = 0; test->logs_calls && i < method->instructions.count; i++) {
        const dhi_instruction *listed = method->instructions.items[i];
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
            dhi_evidence_rule_out(evidence, "the map's instruction %" PRIu32 " never ran", at);
            return;
        }
        if (listed->call.kind == DHM_INSTRUCTION_JUMP && listed->call.target > skippable_below)
            skippable_below = listed->call.target;
    }
}

static bool names_site(const dhi_scope *scope, const dhi_site *site) {
    dhm_id id = dhi_site_id(site);
    if (site->key.instruction != DHI_NONE) {
        const dhm_instruction *call =
            dhm_method_find_instruction(scope->method, site->key.instruction);
        return call && dhi_entries_match(call->entries, id, site->untyped) != DHI_NOWHERE;
    }
    return dhi_id_index_next(&scope->ids, NULL, id, site->untyped) ||
           (id.text && dhi_table_find(&scope->index.by_name, id.text, strlen(id.text)));
}

/* The sites of the instruction at `*next` that lie inside its call. Moves `*next` past the call. */
static dhi_sites take_inner_sites(const trial *test, size_t *next) {
    dhi_site **sites = test->by_instruction.items;
    dhi_sites inner = {sites + *next, 0};
    uint32_t at = sites[*next]->key.instruction;
    for (; *next < test->by_instruction.count && sites[*next]->key.instruction == at; ++*next)
        inner.count += sites[*next]->role == DHI_ROLE_WORK;
    return inner;
}

/* The backend that the map has at the sites' instruction, if it has one that we know. */
static const dhi_backend *backend_at(const dhi_scope *scope, dhi_sites inner,
                                     const dhm_instruction **call) {
    *call = inner.count
                ? dhm_method_find_instruction(scope->method, inner.items[0]->key.instruction)
                : NULL;
    return *call ? dhi_backend_named((*call)->backend) : NULL;
}

/* Whether a delegate that registered identifiers logged some, but none of those. */
static bool logs_only_strangers(const dhi_scope *scope, const dhm_instruction *call,
                                dhi_sites inner) {
    bool logs_any = false;
    for (size_t i = 0; dhm_entries_count(call->entries) && i < inner.count; i++) {
        if (names_site(scope, inner.items[i]))
            return false;
        logs_any |= inner.items[i]->key.id_kind != DHM_ID_NONE;
    }
    return logs_any;
}

static dhm_status weigh_delegate(const trial *test, const dhi_scope *scope, dhi_sites inner,
                                 dhi_evidence *evidence) {
    const dhm_instruction *call;
    const dhi_backend *backend = backend_at(scope, inner, &call);
    const dhi_backend *logger = backend ? dhi_backend_recognising(inner) : NULL;
    if (logger && logger != backend && !backend->handler_only)
        dhi_evidence_rule_out(evidence, "instruction %" PRIu32 " is %s, but the map has %s there",
                              call->index, logger->name, backend->name);
    else if (backend && backend->weigh)
        return backend->weigh(&scope->index, call, inner, evidence, test->error);
    else if (call && logs_only_strangers(scope, call, inner))
        dhi_evidence_contradict(evidence, "instruction %" PRIu32 " logged none of its identifiers",
                                call->index);
    return DHM_OK;
}

/* A call in the right place has counted as agreement, which it is not where its inside disagrees.
 */
static dhm_status weigh_delegates(const trial *test, const dhi_scope *scope,
                                  dhi_evidence *evidence) {
    for (size_t next = 0; next < test->by_instruction.count && !evidence->is_decisive;) {
        size_t before = evidence->contradictions;
        DHI_TRY(weigh_delegate(test, scope, take_inner_sites(test, &next), evidence));
        evidence->agreements -= evidence->contradictions > before && evidence->agreements;
    }
    return DHM_OK;
}

static dhm_status weigh(const trial *test, dhi_scope *scope, dhi_evidence *evidence) {
    DHI_TRY(dhi_scope_prepare(scope, test->error));
    evidence->agreements = evidence->contradictions = 0;
    evidence->is_decisive = false;
    evidence->examples[0] = '\0';
    for (size_t i = 0; i < test->by_instruction.count && !evidence->is_decisive; i++) {
        dhi_call call;
        char why[DHI_WHY_SIZE];
        if (call_of(test->by_instruction.items[i], &call))
            dhi_weigh_fit(evidence, dhi_fit_call(&scope->fitter, &call, why), why);
    }
    if (!evidence->is_decisive)
        weigh_absences(test, &scope->index, evidence);
    return weigh_delegates(test, scope, evidence);
}

/* Whether any backend rules the method out, from the events inside its delegate calls. */
static dhm_status backends_object(const trial *test, const dhi_scope *scope, bool *objects) {
    *objects = false;
    for (size_t next = 0; next < test->by_instruction.count && !*objects;) {
        dhi_sites inner = take_inner_sites(test, &next);
        const dhm_instruction *call;
        const dhi_backend *backend = backend_at(scope, inner, &call);
        dhi_verdict verdict = DHI_CANNOT_TELL;
        if (backend && backend->judge)
            DHI_TRY(backend->judge(&scope->index, call, inner, &verdict, test->error));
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
static dhm_status break_ties(trial *test) {
    for (size_t i = 0; test->candidates.count > 1 && i < test->candidates.count; i++) {
        bool objects;
        DHI_TRY(backends_object(test, test->candidates.items[i].scope, &objects));
        test->candidates.items[i].score = !objects;
    }
    keep_best(test);
    for (size_t i = 0; test->candidates.count > 1 && i < test->candidates.count; i++) {
        candidate *one = &test->candidates.items[i];
        DHI_TRY(dhi_id_index_build(&one->scope->ids, one->scope->method, test->error));
        one->score = 0;
        for (size_t j = 0; j < test->outline.count; j++)
            one->score += names_site(one->scope, test->outline.items[j]);
    }
    keep_best(test);
    return DHM_OK;
}

static const char *source_of(const trial *test) {
    return test->profile->trace.sources.items[test->run->source];
}

static const char *name_candidates(const trial *test) {
    enum { MOST_NAMED = 4 };
    dhi_arena *arena = &test->profile->trace.arena;
    const char *names = "";
    for (size_t i = 0; names && i < test->candidates.count && i <= MOST_NAMED; i++)
        names = i == MOST_NAMED ? dhi_arena_printf(arena, "%s and others", names)
                                : dhi_arena_printf(arena, "%s%s%.56s", names, i ? ", " : "",
                                                   test->candidates.items[i].scope->name);
    return names;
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
        dhi_evidence against;
        DHI_TRY(weigh(test, scope, &against));
        dhi_append(evidence, sizeof evidence, "; ", "against method %.60s, %.*s", scope->name,
                   (int)(only ? sizeof evidence : strcspn(against.examples, ";")),
                   against.examples);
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

/* Compares places in an outline: by instruction, with its call last, and otherwise as they stand.
 */
static int compare_places(const void *a, const void *b) {
    dhi_site *const *left = *(dhi_site *const *const *)a;
    dhi_site *const *right = *(dhi_site *const *const *)b;
    int order = DHI_ORDER((*left)->key.instruction, (*right)->key.instruction);
    if (!order)
        order = DHI_ORDER((*left)->role != DHI_ROLE_WORK, (*right)->role != DHI_ROLE_WORK);
    return order ? order : DHI_ORDER(left, right);
}

static dhm_status sort_by_instruction(trial *test) {
    dhi_site *const **places = dhi_calloc(test->outline.count, sizeof *places);
    if (!places || !dhi_vec_reserve(&test->by_instruction, test->outline.count)) {
        free((void *)places);
        return dhi_no_memory(test->error);
    }
    size_t count = 0;
    for (size_t i = 0; i < test->outline.count; i++) {
        test->logs_calls |= test->outline.items[i]->role > DHI_ROLE_RUN;
        if (test->outline.items[i]->key.instruction != DHI_NONE)
            places[count++] = &test->outline.items[i];
    }
    dhi_sort((void *)places, count, sizeof *places, compare_places);
    for (size_t i = 0; i < count; i++)
        test->by_instruction.items[test->by_instruction.count++] = *places[i];
    free((void *)places);
    return DHM_OK;
}

/* The fewer its contradictions, the higher a method scores. */
static dhm_status try_method(trial *test, dhi_scope *scope, bool *is_clean) {
    dhi_evidence evidence;
    DHI_TRY(weigh(test, scope, &evidence));
    candidate one = {scope, SIZE_MAX - evidence.contradictions};
    *is_clean |= !evidence.contradictions;
    if (!dhi_evidence_refutes(&evidence) && !dhi_vec_push(&test->candidates, one))
        return dhi_no_memory(test->error);
    return DHM_OK;
}

static dhm_status find_candidates(trial *test, dhi_scope *stated) {
    dhi_scope *const *scopes = test->profile->methods.items;
    size_t all = test->profile->map->methods.count;
    bool is_clean = false;
    if (stated)
        return try_method(test, stated, &is_clean);
    dhi_method_filter *filter = test->filter;
    DHI_TRY(dhi_filter_methods(filter, test->profile, test->outline, test->error));
    for (size_t i = 0; i < filter->methods.count; i++)
        DHI_TRY(try_method(test, scopes[filter->methods.items[i]], &is_clean));
    /* The filter holds every method that nothing contradicts, but may lack the next best. */
    if (!is_clean && filter->methods.count < all) {
        test->candidates.count = 0;
        for (size_t i = 0; i < all; i++)
            DHI_TRY(try_method(test, scopes[i], &is_clean));
    }
    keep_best(test);
    return break_ties(test);
}

static dhi_scope *scope_of(const dhm_profile *profile, const dhm_method *method) {
    return method ? dhi_scope_of(profile, (uint32_t)method->number) : NULL;
}

/* A kernel that is contradicted gets a warning with its row, but a delegate's call has none. */
static dhm_status warn_of_delegates(const trial *test, const dhi_scope *scope) {
    dhi_evidence evidence = {0};
    for (size_t next = 0; next < test->by_instruction.count;) {
        dhi_sites inner = take_inner_sites(test, &next);
        const dhm_instruction *call;
        const dhi_backend *backend = backend_at(scope, inner, &call);
        if (backend && backend->weigh)
            DHI_TRY(backend->weigh(&scope->index, call, inner, &evidence, test->error));
    }
    if (!evidence.contradictions)
        return DHM_OK;
    return dhi_trace_warn(&test->profile->trace, test->error,
                          "%s may be another model's: %s; --program would tell",
                          dhi_map_label(test->profile->map), evidence.examples);
}

static dhm_status choose(trial *test, dhi_scope *stated, dhi_method_choice *choice) {
    const dhm_profile *profile = test->profile;
    dhi_scope *wanted =
        scope_of(profile, dhm_map_find_method(profile->map, profile->trace.options.method));
    DHI_TRY(sort_by_instruction(test));
    DHI_TRY(find_candidates(test, stated));
    size_t count = test->candidates.count;
    if (!count)
        return report_misfit(test, stated ? stated : wanted, &choice->method);
    bool only_a_total = test->outline.count == 1 && test->outline.items[0]->role == DHI_ROLE_RUN;
    if (count > 1 && only_a_total && !wanted)
        return DHM_OK;
    size_t chosen = 0;
    for (size_t i = 0; i < count; i++)
        chosen = test->candidates.items[i].scope == wanted ? i : chosen;
    choice->method = (uint32_t)test->candidates.items[chosen].scope->method->number;
    DHI_TRY(warn_of_delegates(test, test->candidates.items[chosen].scope));
    if (count == 1)
        return DHM_OK;
    choice->rival = (uint32_t)test->candidates.items[chosen ? 0 : 1].scope->method->number;
    choice->names = name_candidates(test);
    return choice->names ? DHM_OK : dhi_no_memory(test->error);
}

dhm_status dhi_method_of_outline(dhm_profile *profile, dhi_method_filter *filter,
                                 const dhi_run *run, const dhm_method *stated, dhi_sites outline,
                                 dhi_method_choice *choice, dhm_error *error) {
    trial test = {
        .profile = profile, .filter = filter, .run = run, .outline = outline, .error = error};
    *choice = (dhi_method_choice){DHI_NONE, DHI_NONE, NULL};
    dhm_status status = choose(&test, scope_of(profile, stated), choice);
    free(test.by_instruction.items);
    free(test.candidates.items);
    return status;
}
