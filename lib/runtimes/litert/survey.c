#include "runtimes/litert/survey.h"

#include "runtimes/litert/pass.h"

#include <inttypes.h>
#include <stdio.h>

/* Each trace of a subgraph logs one order, or a part of it, so more come only of damage. */
enum { MOST_ORDERS = 16, MOST_CANDIDATES = 256 };

typedef struct known_subgraph {
    dhi_litert_subgraph graph;
    size_t orders; /* that have been read */
} known_subgraph;

typedef struct finding {
    dhi_xnn_verdict verdict;
    bool is_known;
    size_t last_order; /* the last that it was seen in, from 1 */
} finding;

/* One site's place in an order. */
typedef struct placed {
    dhi_site *site;
    size_t place;
} placed;

typedef struct survey {
    dhi_partition *partition;
    const dhm_method *method;
    known_subgraph *subgraphs; /* by the position of their instruction */
    finding *findings;         /* by site */
    dhi_evidence fit, doubts;
    bool is_ambiguous; /* several subgraphs fit a summary */
    dhi_arena arena;
    dhm_error *error;
} survey;

static finding *finding_of(const survey *self, const dhi_site *site) {
    return &self->findings[dhi_site_number(self->partition->trace, site)];
}

static void note_reading(survey *self, dhi_sites rows, const dhi_litert_reading *reading) {
    for (size_t i = 0; i < rows.count; i++) {
        finding *found = finding_of(self, rows.items[i]);
        dhi_xnn_verdict verdict = reading->verdicts ? reading->verdicts[i] : (dhi_xnn_verdict){0};
        found->verdict = found->is_known ? dhi_xnn_agree(found->verdict, verdict) : verdict;
        found->is_known = true;
    }
    self->fit.agreements += reading->fitting;
    if (reading->misfits)
        dhi_evidence_contradict(&self->doubts, "%s", reading->why);
    if (reading->contradicted) {
        dhi_evidence_contradict(&self->fit, "%s", reading->why);
        self->fit.contradictions += reading->contradicted - 1;
    }
}

/* The library's summary does not say which signature ran, so one subgraph alone must fit it. */
static dhm_status read_best_subgraph(survey *self, dhi_sites rows, dhi_litert_reading *best) {
    size_t count = self->method->instructions.count;
    size_t fitting = 0;
    for (size_t i = 0; i < count && i < MOST_CANDIDATES; i++) {
        dhi_litert_reading reading;
        DHI_TRY(dhi_litert_read_pass(&self->subgraphs[i].graph, rows, &self->arena, &reading,
                                     self->error));
        fitting += !reading.misfits;
        if (!i || reading.misfits < best->misfits)
            *best = reading;
    }
    self->is_ambiguous |= fitting > 1 || count > MOST_CANDIDATES;
    if (count > MOST_CANDIDATES || (count > 1 && fitting != 1))
        best->verdicts = NULL;
    return DHM_OK;
}

static dhm_status read_pass(survey *self, dhi_sites rows) {
    uint32_t index = dhi_litert_detail(rows.items[0])->subgraph;
    bool is_listed = index == DHI_NONE || dhi_method_find(self->method, index);
    known_subgraph *subgraph = &self->subgraphs[is_listed && index != DHI_NONE
                                                    ? dhi_instruction_position(self->method, index)
                                                    : 0];
    dhi_litert_reading reading = {.misfits = rows.count};
    if (!is_listed) {
        reading.contradicted = rows.count;
        (void)snprintf(reading.why, sizeof reading.why, "it has no subgraph %" PRIu32, index);
    } else if (++subgraph->orders > MOST_ORDERS) {
        (void)snprintf(reading.why, sizeof reading.why, "the operators ran in too many orders");
    } else if (index == DHI_NONE) {
        DHI_TRY(read_best_subgraph(self, rows, &reading));
    } else {
        DHI_TRY(dhi_litert_read_pass(&subgraph->graph, rows, &self->arena, &reading, self->error));
    }
    note_reading(self, rows, &reading);
    return DHM_OK;
}

/* Some releases of the benchmark print the run order backwards. */
static void put_in_running_order(dhi_site **rows, size_t count) {
    uint32_t first = DHI_NONE;
    uint32_t last = DHI_NONE;
    for (size_t i = 0; i < count; i++)
        if (dhi_litert_detail(rows[i])->kind == DHI_LITERT_DELEGATED) {
            last = dhi_litert_detail(rows[i])->index;
            first = first == DHI_NONE ? last : first;
        }
    for (size_t i = 0; first != 0 && last == 0 && i < count / 2; i++) {
        dhi_site *swapped = rows[i];
        rows[i] = rows[count - 1 - i];
        rows[count - 1 - i] = swapped;
    }
}

/* A run that was cut short logs the start of a pass that has been read. */
static dhm_status read_new_pass(survey *self, dhi_site **rows, size_t count) {
    size_t known = 0;
    while (known < count && finding_of(self, rows[known])->is_known)
        known++;
    if (known == count)
        return DHM_OK;
    put_in_running_order(rows, count);
    return read_pass(self, (dhi_sites){rows, count});
}

static int by_subgraph(const void *left, const void *right) {
    const placed *a = left;
    const placed *b = right;
    uint32_t of_a = dhi_litert_detail(a->site)->subgraph;
    uint32_t of_b = dhi_litert_detail(b->site)->subgraph;
    return of_a != of_b ? DHI_ORDER(of_a, of_b) : DHI_ORDER(a->place, b->place);
}

static bool is_followed(const dhi_site *site) {
    const dhi_litert_site *detail = dhi_litert_detail(site);
    return detail->kind != DHI_LITERT_FRAMEWORK && detail->index != DHI_NONE && !detail->is_mixed;
}

/* A loop's body repeats its sites, so only the first time of each counts. */
static dhm_status read_order(survey *self, dhi_sites order, size_t number, placed *firsts,
                             dhi_site **rows) {
    size_t count = 0;
    for (size_t i = 0; i < order.count; i++) {
        finding *found = finding_of(self, order.items[i]);
        if (found->last_order != number && is_followed(order.items[i]))
            firsts[count++] = (placed){order.items[i], i};
        found->last_order = number;
    }
    dhi_sort(firsts, count, sizeof *firsts, by_subgraph);
    for (size_t i = 0, start = 0; i < count; i++) {
        rows[i] = firsts[i].site;
        if (i + 1 < count &&
            dhi_litert_detail(firsts[i + 1].site)->subgraph == dhi_litert_detail(rows[i])->subgraph)
            continue;
        DHI_TRY(read_new_pass(self, rows + start, i + 1 - start));
        start = i + 1;
    }
    return DHM_OK;
}

static dhm_status read_orders(survey *self) {
    dhi_partition *partition = self->partition;
    const dhi_sites *orders;
    size_t count;
    DHI_TRY(dhi_partition_sequences(partition, &orders, &count, self->error));
    self->findings = dhi_arena_alloc(&self->arena, partition->trace->sites.count, sizeof(finding));
    placed *firsts = dhi_arena_alloc(&self->arena, partition->sites.count, sizeof *firsts);
    dhi_site **rows = dhi_arena_alloc(&self->arena, partition->sites.count, sizeof(dhi_site *));
    DHI_TRY(dhi_allocated(self->findings && firsts && rows, self->error));
    for (size_t i = 0; i < count; i++)
        DHI_TRY(read_order(self, orders[i], i + 1, firsts, rows));
    return DHM_OK;
}

static dhm_status report_doubts(const survey *self) {
    dhi_trace *trace = self->partition->trace;
    const char *map = dhi_map_label(self->partition->profile->map);
    if (dhi_evidence_refutes(&self->fit) && !trace->options.force)
        return dhi_fail(self->error, DHM_ERROR_MISMATCH,
                        "%s does not belong to this trace, or the trace is cut off: %s; --force "
                        "overrides",
                        map, self->fit.examples);
    if (self->is_ambiguous)
        DHI_TRY(dhi_trace_note(trace, self->error,
                               "the summary fits several subgraphs of %s, so its rows have no "
                               "source; the events that dhmap.litert.record writes say which ran",
                               map));
    if (!self->doubts.contradictions)
        return DHM_OK;
    return dhi_trace_warn(trace, self->error,
                          "some rows have no source, so check that %s is the model that ran: %s",
                          map, self->doubts.examples);
}

/* A builtin's row is still known where one subgraph alone has its type at its index. */
static dhi_xnn_verdict find_in_any_subgraph(const survey *self, const dhi_site *site) {
    size_t count = self->method->instructions.count;
    const dhi_litert_operator *found = NULL;
    for (size_t i = 0; i < count && count <= MOST_CANDIDATES; i++) {
        const dhi_litert_operator *own = dhi_litert_operator_of(&self->subgraphs[i].graph, site);
        if (own && found)
            return (dhi_xnn_verdict){0};
        found = own ? own : found;
    }
    return (dhi_xnn_verdict){.handles = found ? &found->node->info.handle : NULL,
                             .handle_count = found != NULL};
}

static dhm_status decide_site(const survey *self, dhi_site *site) {
    dhi_litert_kind kind = dhi_litert_detail(site)->kind;
    dhi_xnn_verdict verdict = finding_of(self, site)->verdict;
    if (kind == DHI_LITERT_OPERATOR && dhi_litert_detail(site)->is_mixed)
        verdict = find_in_any_subgraph(self, site);
    dhm_match match = verdict.handle_count ? DHM_MATCH_INFERRED : DHM_MATCH_PARTITION;
    if (kind == DHI_LITERT_OPERATOR)
        match = verdict.handle_count ? DHM_MATCH_EXACT : DHM_MATCH_UNKNOWN;
    else if (kind != DHI_LITERT_DELEGATED)
        return DHM_OK;
    return dhi_site_decide(self->partition->trace, site,
                           verdict.is_overhead ? DHM_MATCH_OVERHEAD : match, verdict.handles,
                           verdict.handle_count, self->error);
}

static dhm_status run_survey(survey *self, bool *has_model) {
    size_t count = self->method->instructions.count;
    self->subgraphs = dhi_arena_alloc(&self->arena, count, sizeof *self->subgraphs);
    DHI_TRY(dhi_allocated(self->subgraphs, self->error));
    for (size_t i = 0; i < count; i++) {
        DHI_TRY(dhi_litert_open_subgraph(&self->subgraphs[i].graph, self->partition->index,
                                         &self->method->instructions.items[i]->call, &self->arena,
                                         self->error));
        *has_model |= self->subgraphs[i].graph.count > 0;
    }
    if (!*has_model)
        return DHM_OK;
    DHI_TRY(read_orders(self));
    DHI_TRY(report_doubts(self));
    for (size_t i = 0; i < self->partition->sites.count; i++)
        DHI_TRY(decide_site(self, self->partition->sites.items[i]));
    return DHM_OK;
}

dhm_status dhi_litert_survey(dhi_partition *partition, bool *has_model, dhm_error *error) {
    survey self = {.partition = partition, .method = partition->index->method, .error = error};
    dhm_status status = run_survey(&self, has_model);
    dhi_arena_free(&self.arena);
    return status;
}
