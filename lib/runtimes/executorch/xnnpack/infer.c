/* The events are aligned with the plan of every runtime that could have logged them, and an event
 * keeps only what all alignments with all plans say of it. */
#include "runtimes/executorch/xnnpack/infer.h"

#include "runtimes/executorch/xnnpack/releases.h"

#include <stdio.h>

/* An event with a wider choice of slots is not worth comparing them for. */
enum { MAX_CHOICE = 64 };

typedef struct inferrer {
    const dhi_xnn_event *logged;
    size_t event_count;
    dhi_xnn_inference *result;
    dhi_xnn_name *names;
    dhi_align_event *events;
    size_t unknown_names;
    dhi_xnn_graph *graph;
    const dhi_xnn_origin *origins;
    dhi_xnn_plan plan; /* the one being tried */
    size_t furthest;   /* the latest event at which a plan got stuck */
} inferrer;

/* Names that say the same are of one kind, so there are few kinds however many names. */
static dhm_status read_names(inferrer *self, dhm_error *error) {
    dhi_table kinds = {0};
    size_t read = 0;
    for (; read < self->event_count; read++) {
        dhi_xnn_name name = self->logged[read].name;
        const uint64_t key[] = {name.types, name.takes, name.gives};
        bool is_new;
        dhi_slot *kind = dhi_table_put(&kinds, key, sizeof key, &is_new);
        if (!kind)
            break;
        kind->number = is_new ? read : kind->number;
        self->names[read] = name;
        self->events[read] = (dhi_align_event){kind->number, self->logged[read].may_be_stray};
        self->unknown_names += !name.types;
    }
    dhi_table_free(&kinds);
    return dhi_allocated(read == self->event_count, error);
}

static bool fits(const void *context, size_t slot, size_t event) {
    const inferrer *self = context;
    return dhi_xnn_slot_fits(&self->plan.items[slot], &self->names[event]);
}

static dhm_status align(const inferrer *self, dhi_alignment *alignment, dhm_error *error) {
    uint8_t *flags = dhi_calloc(self->plan.count, sizeof *flags);
    DHI_TRY(dhi_allocated(flags, error));
    for (size_t i = 0; i < self->plan.count; i++)
        flags[i] = self->plan.items[i].is_optional ? DHI_ALIGN_OPTIONAL : 0;
    dhi_align_problem problem = {flags, self->plan.count, self->events, self->event_count, fits,
                                 self};
    dhm_status status = dhi_align(&problem, alignment, error);
    free(flags);
    return status;
}

/* A fused operator beside a step of unknown type may hold work that we cannot see. */
static bool may_hide_work(const dhi_xnn_slot *slot, const dhi_xnn_name *name) {
    if (slot->is_inserted)
        return false;
    bool is_lookup = name->types == DHI_XNN(LOOKUP);
    if (slot->op->type == DHI_XNN_UNKNOWN)
        return is_lookup;
    return slot->op->borders_unknown && (is_lookup || !name->types);
}

static dhi_xnn_verdict verdict_of(const inferrer *self, const dhi_alignment *alignment,
                                  const dhi_xnn_verdict *of_slots, size_t event) {
    dhi_align_choice choice = alignment->choices[event];
    /* Order alone is no evidence that a trace is this program's. */
    bool is_unsupported = !self->names[event].types && 2 * self->unknown_names > self->event_count;
    if (choice.stray || is_unsupported || choice.last - choice.first >= MAX_CHOICE)
        return (dhi_xnn_verdict){0};
    dhi_xnn_verdict verdict = of_slots[choice.first];
    for (size_t slot = choice.first; slot <= choice.last; slot++) {
        if (!alignment->may_run[slot] || !fits(self, slot, event))
            continue;
        if (may_hide_work(&self->plan.items[slot], &self->names[event]))
            return (dhi_xnn_verdict){0};
        verdict = dhi_xnn_agree(verdict, of_slots[slot]);
    }
    return verdict;
}

static dhm_status merge_verdicts(inferrer *self, const dhi_alignment *alignment, dhm_error *error) {
    dhi_xnn_inference *result = self->result;
    const dhi_xnn_verdict *of_slots;
    DHI_TRY(dhi_xnn_judge_slots(self->graph, self->origins, &self->plan, alignment, &result->arena,
                                &of_slots, error));
    bool is_first = !result->verdicts;
    if (is_first)
        result->verdicts =
            dhi_arena_alloc(&result->arena, self->event_count, sizeof(dhi_xnn_verdict));
    DHI_TRY(dhi_allocated(result->verdicts, error));
    for (size_t event = 0; event < self->event_count; event++) {
        dhi_xnn_verdict verdict = verdict_of(self, alignment, of_slots, event);
        result->verdicts[event] =
            is_first ? verdict : dhi_xnn_agree(result->verdicts[event], verdict);
    }
    return DHM_OK;
}

static dhm_status try_runtime(inferrer *self, const dhi_xnn_runtime *runtime, dhm_error *error) {
    self->plan.count = 0;
    DHI_TRY(dhi_xnn_plan_for(&self->plan, self->graph, runtime, error));
    dhi_alignment alignment = {.outcome = DHI_ALIGN_IMPOSSIBLE};
    dhm_status status = align(self, &alignment, error);
    if (status == DHM_OK && alignment.outcome == DHI_ALIGNED)
        status = merge_verdicts(self, &alignment, error);
    self->result->is_too_open |= alignment.outcome == DHI_ALIGN_TOO_OPEN;
    if (alignment.stuck_at > self->furthest)
        self->furthest = alignment.stuck_at;
    dhi_alignment_free(&alignment);
    return status;
}

static void explain_failure(const inferrer *self, size_t step_count) {
    char *why = self->result->why;
    self->result->verdicts = NULL;
    if (self->result->is_too_open)
        (void)snprintf(why, DHI_WHY_SIZE,
                       "its %zu events and %zu steps align in too many ways to follow",
                       self->event_count, step_count);
    else if (self->furthest < self->event_count)
        (void)snprintf(why, DHI_WHY_SIZE,
                       "event %zu of %zu, \"%.200s\", fits none of the %zu steps in its place",
                       self->furthest + 1, self->event_count, self->logged[self->furthest].text,
                       step_count);
    else
        (void)snprintf(why, DHI_WHY_SIZE, "its %zu events end before its %zu steps do",
                       self->event_count, step_count);
}

static dhm_status try_runtimes(inferrer *self, dhm_error *error) {
    dhi_xnn_runtimes runtimes = {0};
    dhm_status status =
        dhi_xnn_possible_runtimes(self->graph, self->names, self->event_count, &runtimes, error);
    for (size_t i = 0; status == DHM_OK && i < runtimes.count && !self->result->is_too_open; i++)
        status = try_runtime(self, &runtimes.items[i], error);
    free(runtimes.items);
    return status;
}

static size_t count_steps(const dhi_xnn_graph *graph) {
    size_t count = 0;
    for (size_t i = 0; i < graph->count; i++)
        count += graph->ops[i].step && !graph->ops[i].is_range_clamp;
    return count;
}

static dhm_status infer(inferrer *self, dhm_error *error) {
    self->names = dhi_calloc(self->event_count, sizeof *self->names);
    self->events = dhi_calloc(self->event_count, sizeof *self->events);
    DHI_TRY(dhi_allocated(self->names && self->events, error));
    DHI_TRY(read_names(self, error));
    DHI_TRY(dhi_xnn_rewrite(self->graph, error));
    DHI_TRY(try_runtimes(self, error));
    if (!self->result->verdicts || self->result->is_too_open)
        explain_failure(self, count_steps(self->graph));
    return DHM_OK;
}

dhm_status dhi_xnn_infer_graph(dhi_xnn_graph *graph, const dhi_xnn_origin *origins,
                               const dhi_xnn_event *events, size_t event_count,
                               dhi_xnn_inference *inference, dhm_error *error) {
    *inference = (dhi_xnn_inference){0};
    inferrer self = {.logged = events,
                     .event_count = event_count,
                     .result = inference,
                     .graph = graph,
                     .origins = origins};
    dhm_status status = infer(&self, error);
    free(self.names);
    free(self.events);
    free(self.plan.items);
    return status;
}

dhm_status dhi_xnn_infer(const dhi_xnn_source *source, const dhm_instruction *partition,
                         const char *const *event_names, size_t event_count,
                         dhi_xnn_inference *inference, dhm_error *error) {
    *inference = (dhi_xnn_inference){0};
    dhi_xnn_graph graph;
    dhm_status status = dhi_xnn_graph_build(&graph, partition, error);
    dhi_xnn_origin *origins = dhi_calloc(graph.count, sizeof *origins);
    dhi_xnn_event *events = dhi_calloc(event_count, sizeof *events);
    if (status == DHM_OK)
        status = dhi_allocated(origins && events, error);
    for (size_t i = 0; status == DHM_OK && i < event_count; i++) {
        dhi_xnn_name name = dhi_xnn_parse_name(dhi_xnn_operator_of(event_names[i]));
        events[i] = (dhi_xnn_event){event_names[i], name, !name.types};
    }
    if (status == DHM_OK && source)
        status = dhi_xnn_find_origins(&graph, partition, source, origins, error);
    if (status == DHM_OK)
        status = dhi_xnn_infer_graph(&graph, origins, events, event_count, inference, error);
    free(graph.ops);
    free(origins);
    free(events);
    return status;
}
