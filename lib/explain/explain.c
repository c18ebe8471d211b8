/* Runs each rule on each method, and holds the thresholds of what is worth telling. */
#include "explain/explain.h"

/* A share is of the method's time, in percent. Where a finding is about time alone, it must hold in
 * the median run too, or one slow run would raise it. */
static const struct threshold {
    const char *code;
    double least_share;
    bool must_be_usual;
} thresholds[] = {
    /* It also costs the calls that it splits, so little of it matters. It is a fact in any run. */
    [DHI_FALLBACK] = {"fallback", 2, false},
    /* A call's own time includes the logging of its operators, which is a few percent. */
    [DHI_FRAGMENTED] = {"fragmented", 10, true},
    /* A backend with a layout of its own converts each input and output, whatever the user does. */
    [DHI_CONVERSION] = {"conversion", 8, true},
    /* These two count only heavy ops, where a few percent are worth a look. */
    [DHI_SLOW_KERNEL] = {"slow-kernel", 5, true},
    [DHI_FLOAT_IN_QUANTIZED] = {"float-in-quantized", 5, true},
    /* The report's note has its own threshold, and these two repeat that note. */
    [DHI_WARM_UP] = {"warm-up", 0, false},
    [DHI_MIXED_RUNS] = {"mixed-runs", 0, false},
};

const char *dhi_code_name(dhi_code code) {
    return thresholds[code].code;
}

bool dhi_is_worth_telling(const dhi_inquiry *inquiry, dhi_code code, dhi_cost stake) {
    double least = thresholds[code].least_share / 100;
    return stake.chosen > 0 && stake.chosen >= least * inquiry->whole.chosen &&
           (!thresholds[code].must_be_usual || stake.usual >= least * inquiry->whole.usual);
}

static dhm_status find_odd_runs(dhi_inquiry *inquiry) {
    const dhi_scope *scope = inquiry->scope;
    const dhi_odd_runs *odd = &scope->odd_runs;
    if (!odd->message || inquiry->explanation->stat != DHI_STAT_MEAN)
        return DHM_OK;
    dhm_unit unit = inquiry->explanation->profile->totals[0].unit;
    dhi_finding finding = {
        {.code = dhi_code_name(odd->are_first ? DHI_WARM_UP : DHI_MIXED_RUNS),
         .method = scope->name,
         .phase = scope->phase,
         .per_run = odd->excess,
         .share = 100 * odd->excess * (double)scope->runs / (double)scope->wall[unit],
         .message = dhi_arena_printf(inquiry->arena, "T%s.", odd->message + 1),
         .advice = "Choose the runs first: every other figure here is a mean over all of them."},
        inquiry->method};
    return dhi_allocated(finding.insight.message &&
                             dhi_vec_push(&inquiry->explanation->findings, finding),
                         inquiry->error);
}

/* A view by event has a row for each site. The last leaves out what the selection drops. */
typedef struct views {
    dhm_view *chosen, *usual, *selected;
} views;

static double time_in(const dhm_view *view, size_t site) {
    return view->rows.items[view->row_of[site]].row.per_run;
}

static dhm_status inquire(dhi_inquiry *inquiry, const views *seen) {
    static dhm_status (*const rules[])(dhi_inquiry *) = {
        dhi_find_fallbacks,    dhi_find_fragmentation, dhi_find_conversions,
        dhi_find_slow_kernels, dhi_find_float_ops,     find_odd_runs};
    const dhm_profile *profile = inquiry->explanation->profile;
    for (size_t i = 0; i < profile->trace.sites.count; i++) {
        const dhi_site *site = &profile->trace.sites.items[i];
        if (site->method != inquiry->method || !dhi_is_timed(site->what.kind) ||
            site->what.unit != profile->totals[0].unit)
            continue;
        dhi_cost cost = {time_in(seen->chosen, i), time_in(seen->usual, i)};
        inquiry->suspects[inquiry->count++] =
            (dhi_suspect){site, cost, seen->selected->row_of[i] != DHI_NONE, .stake = cost};
        inquiry->whole.chosen += cost.chosen;
        inquiry->whole.usual += cost.usual;
    }
    for (size_t i = 0; i < DHI_COUNT(rules); i++)
        DHI_TRY(rules[i](inquiry));
    for (size_t i = 0; i < inquiry->count; i++) {
        const dhi_suspect *suspect = &inquiry->suspects[i];
        dhm_match match = suspect->site->what.match;
        if (!suspect->shows_operators &&
            (match == DHM_MATCH_PARTITION || match == DHM_MATCH_UNKNOWN))
            inquiry->explanation->unexamined += suspect->site->self;
    }
    return DHM_OK;
}

static int compare_findings(const void *a, const void *b) {
    const dhi_finding *left = a;
    const dhi_finding *right = b;
    int order = DHI_ORDER(right->insight.per_run, left->insight.per_run);
    order = order ? order : DHI_ORDER(left->method, right->method);
    return order ? order : strcmp(left->insight.message, right->insight.message);
}

static dhm_status inquire_into_all(dhm_explanation *made, const views *seen, dhm_error *error) {
    const dhm_profile *profile = made->profile;
    dhi_suspect *suspects = dhi_calloc(profile->trace.sites.count, sizeof *suspects);
    dhm_status status = dhi_allocated(suspects, error);
    for (size_t i = 0; status == DHM_OK && i < profile->ran.count; i++) {
        uint32_t method = profile->ran.items[i];
        dhi_inquiry inquiry = {
            made,          method, dhi_scope_of(profile, method), suspects, .arena = &made->arena,
            .error = error};
        status = inquire(&inquiry, seen);
    }
    free(suspects);
    dhi_sort(made->findings.items, made->findings.count, sizeof(dhi_finding), compare_findings);
    return status;
}

static dhm_status weigh_sites(const dhm_profile *profile, const dhm_selection *selection,
                              dhm_view **view, dhm_error *error) {
    return dhi_view_weighed(profile, DHM_VIEW(.by = DHM_BY_EVENT, .selection = selection), view,
                            error);
}

static dhm_status explain(dhm_explanation *made, const dhm_selection *selection, views *seen,
                          dhm_error *error) {
    dhm_selection wanted;
    DHI_TRY(dhi_copy_options(&wanted, sizeof wanted, selection, error));
    DHI_TRY(weigh_sites(made->profile, DHM_SELECTION(.stat = wanted.stat), &seen->chosen, error));
    DHI_TRY(weigh_sites(made->profile, DHM_SELECTION(.stat = "median"), &seen->usual, error));
    DHI_TRY(weigh_sites(made->profile,
                        DHM_SELECTION(.fold = true, .focus = wanted.focus, .ignore = wanted.ignore),
                        &seen->selected, error));
    made->stat = seen->chosen->selection.stat;
    return inquire_into_all(made, seen, error);
}

dhm_status dhm_explanation_new(const dhm_profile *profile, const dhm_selection *selection,
                               dhm_explanation **explanation, dhm_error *error) {
    if (!profile || !explanation)
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "the profile or the place for the explanation is NULL");
    dhm_explanation *made = calloc(1, sizeof *made);
    DHI_TRY(dhi_allocated(made, error));
    made->profile = profile;
    views seen = {0};
    dhm_status status = explain(made, selection, &seen, error);
    dhm_view_free(seen.chosen);
    dhm_view_free(seen.usual);
    dhm_view_free(seen.selected);
    if (status == DHM_OK)
        *explanation = made;
    else
        dhm_explanation_free(made);
    return status;
}

void dhm_explanation_free(dhm_explanation *explanation) {
    if (!explanation)
        return;
    free(explanation->findings.items);
    dhi_arena_free(&explanation->arena);
    free(explanation);
}

const dhm_insight *dhm_explanation_finding(const dhm_explanation *explanation, size_t position) {
    return explanation && position < explanation->findings.count
               ? &explanation->findings.items[position].insight
               : NULL;
}
