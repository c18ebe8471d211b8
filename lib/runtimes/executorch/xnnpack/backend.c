/* XNNPACK logs "<operator name> #<n>" with a duration, and makes up the start. It registers no
 * identifiers, so its events are matched with the program's steps by their order.
 *
 * The first partition of a method decides the sites of them all, because evidence that the record
 * or the trace is another model's must stop inference in each. */
#include "correlate/grouping.h"
#include "map/handles.h"
#include "runtimes/executorch/xnnpack/infer.h"
#include "runtimes/executorch/xnnpack/weigh.h"

#include <inttypes.h>
#include <stdio.h>

/* Each runtime logs one order, so more than a few come only of a damaged trace. */
enum { MAX_ORDERS = 16 };

typedef struct finding {
    dhi_xnn_verdict verdict;
    bool is_known;
} finding;

typedef struct survey {
    dhi_trace *trace;
    const char *method_name;
    dhi_xnn_source source;
    DHI_VEC(dhi_partition *) partitions;
    finding *findings; /* by site */
    dhi_arena arena;
    size_t events, misfit_events, misfit_partitions;
    uint32_t first_misfit;
    char why[DHI_WHY_SIZE]; /* the reason that it does not align */
} survey;

static bool is_operator(const dhi_site *site) {
    return site->key.id_kind == DHM_ID_STRING;
}

static bool recognises(const dhi_site *site) {
    return is_operator(site) && strstr(site->what.name, " (N") && strstr(site->what.name, " #");
}

static dhm_status infer_order(const dhi_xnn_source *source, const dhm_instruction *call,
                              dhi_sites order, dhi_xnn_inference *inference, dhm_error *error) {
    const char **names = (const char **)dhi_calloc(order.count, sizeof *names);
    DHI_TRY(dhi_allocated(names, error));
    size_t count = 0;
    for (size_t i = 0; i < order.count; i++)
        if (is_operator(order.items[i]))
            names[count++] = order.items[i]->what.name;
    dhm_status status = dhi_xnn_infer(source, call, names, count, inference, error);
    free((void *)names);
    return status;
}

static bool has_operators(dhi_sites sites) {
    for (size_t i = 0; i < sites.count; i++)
        if (is_operator(sites.items[i]))
            return true;
    return false;
}

static dhm_status judge_fit(const dhi_index *index, const dhm_instruction *call, dhi_sites sites,
                            dhi_verdict *verdict, dhm_error *error) {
    (void)index;
    *verdict = DHI_CANNOT_TELL;
    if (!call->step_count || !has_operators(sites))
        return DHM_OK;
    dhi_xnn_inference inference = {0};
    dhm_status status = infer_order(NULL, call, sites, &inference, error);
    if (!inference.is_too_open)
        *verdict = inference.verdicts ? DHI_FITS : DHI_DOES_NOT_FIT;
    dhi_arena_free(&inference.arena);
    return status;
}

/* A site keeps what every order that it occurs in says of it. */
static dhm_status note_findings(survey *self, dhi_sites order, const dhi_xnn_verdict *verdicts,
                                dhm_error *error) {
    for (size_t i = 0; i < order.count; i++) {
        if (!is_operator(order.items[i]))
            continue;
        finding *found = &self->findings[dhi_site_number(self->trace, order.items[i])];
        dhi_xnn_verdict verdict = *verdicts++;
        DHI_TRY(dhi_allocated(dhi_handles_keep(&self->arena, verdict.handles, verdict.handle_count,
                                               &verdict.handles, &verdict.handle_count),
                              error));
        *found =
            (finding){found->is_known ? dhi_xnn_agree(found->verdict, verdict) : verdict, true};
    }
    return DHM_OK;
}

/* A run that was cut short logs the start of another's order. */
static bool is_cut_short(dhi_sites order, const dhi_sites *orders, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (orders[i].count > order.count &&
            (!order.count || memcmp((const void *)orders[i].items, (const void *)order.items,
                                    order.count * sizeof(dhi_site *)) == 0))
            return true;
    return false;
}

static void note_misfit(survey *self, const dhi_partition *partition, const char *why) {
    if (self->misfit_partitions++ == 0) {
        self->first_misfit = partition->instruction->index;
        (void)snprintf(self->why, sizeof self->why, "%s", why);
    }
    self->misfit_events += partition->sites.count;
    /* What its other orders said is now in doubt. */
    for (size_t i = 0; i < partition->sites.count; i++)
        self->findings[dhi_site_number(self->trace, partition->sites.items[i])] = (finding){0};
}

static dhm_status survey_partition(survey *self, dhi_partition *partition, dhm_error *error) {
    const dhi_sites *orders;
    size_t count;
    DHI_TRY(dhi_partition_sequences(partition, &orders, &count, error));
    self->events += partition->sites.count;
    bool fits = count <= MAX_ORDERS;
    if (!fits)
        note_misfit(self, partition, "its calls log their events in too many different orders");
    dhm_status status = DHM_OK;
    for (size_t i = 0; status == DHM_OK && fits && i < count; i++) {
        dhi_xnn_inference inference = {0};
        status = infer_order(&self->source, partition->instruction, orders[i], &inference, error);
        if (status == DHM_OK && inference.verdicts)
            status = note_findings(self, orders[i], inference.verdicts, error);
        fits = inference.verdicts || is_cut_short(orders[i], orders, count);
        if (!fits)
            note_misfit(self, partition, inference.why);
        dhi_arena_free(&inference.arena);
    }
    return status;
}

/* A few partitions may fail through a rewrite that we do not know. When many do, or most of the
 * events, the rest are likely to be small ones that any similar model has. */
static bool trace_is_foreign(const survey *self) {
    size_t misfits = self->misfit_partitions;
    bool is_widespread = 3 * misfits >= self->partitions.count;
    return is_widespread && (misfits > 1 || 2 * self->misfit_events > self->events);
}

static dhm_status warn_of_misfits(const survey *self, dhm_error *error) {
    if (self->source.is_foreign)
        return dhi_trace_warn(
            self->trace, error,
            "nothing is inferred inside XNNPACK for %s, as its record seems to be another model's: %s",
            self->method_name, self->source.why);
    if (trace_is_foreign(self))
        return dhi_trace_warn(
            self->trace, error,
            "nothing is inferred inside XNNPACK for %s, as the trace seems to be another model's: instruction %" PRIu32
            " does not align: %s",
            self->method_name, self->first_misfit, self->why);
    if (!self->misfit_partitions)
        return DHM_OK;
    return dhi_trace_warn(
        self->trace, error,
        "nothing is inferred inside %zu of the %zu XNNPACK partitions of %s: instruction %" PRIu32
        " does not align: %s",
        self->misfit_partitions, self->partitions.count, self->method_name, self->first_misfit,
        self->why);
}

static dhm_status decide_site(const survey *self, dhi_site *site, dhi_xnn_verdict verdict,
                              dhm_error *error) {
    dhm_match match = verdict.handle_count ? DHM_MATCH_INFERRED : DHM_MATCH_PARTITION;
    DHI_TRY(dhi_site_decide(self->trace, site, verdict.is_overhead ? DHM_MATCH_OVERHEAD : match,
                            verdict.handles, verdict.handle_count, error));
    return dhi_xnn_pick_nodes(&self->source, verdict.types, &self->trace->arena, &site->what,
                              error);
}

static dhm_status decide_all(const survey *self, dhm_error *error) {
    bool is_foreign = self->source.is_foreign || trace_is_foreign(self);
    for (size_t i = 0; i < self->partitions.count; i++) {
        const dhi_partition *partition = self->partitions.items[i];
        for (size_t s = 0; s < partition->sites.count; s++) {
            dhi_site *site = partition->sites.items[s];
            dhi_xnn_verdict verdict = self->findings[dhi_site_number(self->trace, site)].verdict;
            if (is_operator(site) && !site->decided) /* an entry written by hand comes first */
                DHI_TRY(dhi_site_match_entry(self->trace, site, partition->instruction,
                                             dhi_site_id(site), error));
            if (is_operator(site) && !site->decided)
                DHI_TRY(
                    decide_site(self, site, is_foreign ? (dhi_xnn_verdict){0} : verdict, error));
        }
    }
    return DHM_OK;
}

static bool awaits_inference(const dhi_partition *partition) {
    const dhm_instruction *call = partition->instruction;
    if (!call || !call->step_count || !dhi_same(call->backend, DHI_XNN_BACKEND))
        return false;
    for (size_t i = 0; i < partition->sites.count; i++)
        if (is_operator(partition->sites.items[i]) && !partition->sites.items[i]->decided)
            return true;
    return false;
}

static dhm_status survey_method(survey *self, const dhi_partition *first, dhm_error *error) {
    dhi_grouping *grouping = first->grouping;
    for (size_t i = 0; i < grouping->partitions.count; i++) {
        dhi_partition *other = &grouping->partitions.items[i];
        if (other->index == first->index && awaits_inference(other))
            DHI_TRY(dhi_allocated(dhi_vec_push(&self->partitions, other), error));
    }
    self->findings = dhi_calloc(self->trace->sites.count, sizeof *self->findings);
    DHI_TRY(dhi_allocated(self->findings, error));
    DHI_TRY(dhi_xnn_source_build(&self->source, first->index, error));
    for (size_t i = 0; i < self->partitions.count && !self->source.is_foreign; i++)
        DHI_TRY(survey_partition(self, self->partitions.items[i], error));
    DHI_TRY(decide_all(self, error));
    return warn_of_misfits(self, error);
}

static dhm_status attribute(dhi_partition *partition, dhm_error *error) {
    for (size_t i = 0; i < partition->sites.count; i++) {
        dhi_site *site = partition->sites.items[i];
        if (!is_operator(site))
            continue;
        site->what.kind = DHM_EVENT_DURATION;
        site->keeps_dtypes = true;
        site->type = dhi_trace_keep(partition->trace, dhi_xnn_operator_of(site->what.name));
        DHI_TRY(dhi_allocated(site->type, error));
    }
    if (!awaits_inference(partition))
        return DHM_OK;
    survey self = {.trace = partition->trace, .method_name = partition->method_name};
    dhm_status status = survey_method(&self, partition, error);
    dhi_xnn_source_free(&self.source);
    free((void *)self.partitions.items);
    free(self.findings);
    dhi_arena_free(&self.arena);
    return status;
}

const dhi_backend dhi_xnnpack_backend = {
    DHI_XNN_BACKEND, recognises, attribute, judge_fit, .weigh = dhi_xnn_weigh, .needs_steps = true};
