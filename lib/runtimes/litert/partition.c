#include "runtimes/litert/partition.h"

#include "runtimes/litert/reader.h"
#include "runtimes/litert/steps.h"

#include <stdio.h>

/* No rewrite adds or removes one of these. */
#define WEIGHTED (DHI_XNN_CONVS | DHI_XNN(TRANSPOSED_CONV) | DHI_XNN_PRODUCTS)

/* The most events that a step has: a pack or a convert, itself, and a clamp. */
enum { EVENTS_PER_STEP = 3 };

typedef struct fitter {
    dhi_litert_pass *pass;
    DHI_VEC(dhm_step) steps;
    DHI_VEC(bool) leaves; /* by step */
    DHI_VEC(dhi_xnn_event) events;
    dhi_xnn_graph graph;
    dhi_xnn_origin *origins;
    dhm_error *error;
} fitter;

static dhm_status list_steps(fitter *self, dhi_litert_operator *const *operators, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (size_t s = 0; s < operators[i]->step_count; s++) {
            const dhm_step *step = &operators[i]->steps[s];
            bool leaves = operators[i]->leaves_stage && s + 1 == operators[i]->step_count;
            if (!dhi_same(step->type, DHI_LITERT_NO_WORK))
                DHI_TRY(dhi_allocated(dhi_vec_push(&self->steps, *step) &&
                                          dhi_vec_push(&self->leaves, leaves),
                                      self->error));
        }
    return DHM_OK;
}

static dhm_status build_graph(fitter *self) {
    dhm_instruction call = {.steps = self->steps.items, .step_count = self->steps.count};
    DHI_TRY(dhi_xnn_graph_build(&self->graph, &call, self->error));
    self->origins = dhi_calloc(self->graph.count, sizeof *self->origins);
    DHI_TRY(dhi_allocated(self->origins, self->error));
    for (size_t i = 0; i < self->graph.count; i++) {
        dhi_xnn_op *op = &self->graph.ops[i];
        if (!op->step)
            continue;
        self->origins[i] = (dhi_xnn_origin){{op->step->handles[0]}, .count = 1};
        if (self->leaves.items[op->step - self->steps.items] && !op->has_range_clamp)
            op->traits.flags |= DHI_XNN_IS_OUTPUT;
        if (dhi_litert_step_has(op->step, DHI_LITERT_OPTIONAL))
            op->fate = DHI_XNN_MAY_RUN;
    }
    return DHM_OK;
}

/* In 16 bits, converts stand at the partition's ends, and the model's floats go by another name. */
static dhm_status add_event(fitter *self, const char *text, dhi_xnn_name name, bool is_doubtful) {
    bool is_inserted = self->pass->runs_halves && (name.types & DHI_XNN(CONVERT));
    if (self->pass->runs_halves) {
        name.takes |= 1U << DHI_XNN_F32;
        name.gives |= 1U << DHI_XNN_F32;
    }
    dhi_xnn_event event = {text, name, is_doubtful || is_inserted || !name.types};
    return dhi_allocated(dhi_vec_push(&self->events, event), self->error);
}

/* Adds the events below `end` that merged rows may hold, up to the first that none does. */
static dhm_status add_merged_events(fitter *self, size_t end, bool are_doubtful) {
    const dhi_litert_pass *pass = self->pass;
    for (size_t at = self->events.count;
         at < end && at < pass->merged.count && pass->merged.items[at].takes; at++)
        DHI_TRY(add_event(self, "a merged row", pass->merged.items[at], are_doubtful));
    return DHM_OK;
}

/* Stores whether the rows' numbers can be those of one partition. */
static dhm_status list_events(fitter *self, dhi_sites rows, bool *are_numbered) {
    size_t most = EVENTS_PER_STEP * self->graph.count;
    *are_numbered = false;
    for (size_t i = 0; i < rows.count; i++) {
        size_t number = dhi_litert_detail(rows.items[i])->index;
        DHI_TRY(add_merged_events(self, number < most ? number : 0, false));
        if (number != self->events.count)
            return DHM_OK;
        const char *text = rows.items[i]->type;
        DHI_TRY(add_event(self, text, dhi_litert_parse_name(text), false));
    }
    *are_numbered = true;
    return add_merged_events(self, most, true);
}

static dhm_status remember_merged(fitter *self, const dhi_site *row) {
    dhi_litert_pass *pass = self->pass;
    size_t number = dhi_litert_detail(row)->index;
    while (pass->merged.count <= number)
        DHI_TRY(dhi_allocated(dhi_vec_push(&pass->merged, (dhi_xnn_name){0}), self->error));
    dhi_xnn_name *any = &pass->merged.items[number];
    dhi_xnn_name own = dhi_litert_parse_name(row->type);
    bool is_unknown = !own.types || (any->takes && !any->types);
    *any = (dhi_xnn_name){is_unknown ? 0 : any->types | own.types, any->takes | own.takes,
                          any->gives | own.gives};
    return DHM_OK;
}

/* Whether the operators with weights are certainly more or fewer than their events. */
static bool weights_disagree(const fitter *self) {
    size_t steps = 0;
    size_t unknown = 0;
    size_t least = 0;
    size_t most = 0;
    for (size_t i = 0; i < self->steps.count; i++) {
        dhi_xnn_type type = dhi_xnn_type_named(self->steps.items[i].type);
        unknown += type == DHI_XNN_UNKNOWN;
        steps += (DHI_XNN_SET(type) & WEIGHTED) != 0;
    }
    for (size_t i = 0; i < self->events.count; i++) {
        const dhi_xnn_event *event = &self->events.items[i];
        least += !event->may_be_stray && !(event->name.types & ~WEIGHTED);
        most += !event->name.types || (event->name.types & WEIGHTED);
    }
    return (steps < least && !unknown) || steps > most;
}

/* The rules let a step of unknown type vanish. Here it is an operator that some kernel must have
 * run, so an event must be left for it. */
static bool lacks_unknown_step(const fitter *self, const dhi_xnn_verdict *verdicts) {
    bool is_needed = false;
    for (size_t i = 0; i < self->graph.count; i++)
        is_needed |= dhi_xnn_is(&self->graph.ops[i], DHI_XNN(UNKNOWN));
    for (size_t i = 0; i < self->events.count; i++)
        if (!verdicts[i].handle_count || (verdicts[i].types & DHI_XNN(UNKNOWN)))
            return false;
    return is_needed;
}

static dhm_status fit_rows(fitter *self, dhi_sites rows, dhi_litert_fit *fit) {
    bool are_numbered;
    DHI_TRY(build_graph(self));
    DHI_TRY(list_events(self, rows, &are_numbered));
    if (!are_numbered) {
        (void)snprintf(fit->inference.why, DHI_WHY_SIZE, "its rows lack the number %zu",
                       self->events.count);
        return DHM_OK;
    }
    for (size_t i = 0; i < rows.count; i++)
        if (dhi_litert_detail(rows.items[i])->is_merged)
            DHI_TRY(remember_merged(self, rows.items[i]));
    DHI_TRY(dhi_xnn_infer_graph(&self->graph, self->origins, self->events.items, self->events.count,
                                &fit->inference, self->error));
    if (fit->inference.verdicts && lacks_unknown_step(self, fit->inference.verdicts)) {
        fit->inference.verdicts = NULL;
        (void)snprintf(fit->inference.why, DHI_WHY_SIZE,
                       "an operator that XNNPACK lacks has no row");
    }
    fit->is_contradicted = !fit->inference.verdicts && weights_disagree(self);
    return DHM_OK;
}

dhm_status dhi_litert_fit_partition(dhi_litert_pass *pass, dhi_litert_operator *const *operators,
                                    size_t operator_count, dhi_sites rows, dhi_litert_fit *fit,
                                    dhm_error *error) {
    fitter self = {.pass = pass, .error = error};
    *fit = (dhi_litert_fit){0};
    dhm_status status = list_steps(&self, operators, operator_count);
    if (status == DHM_OK)
        status = fit_rows(&self, rows, fit);
    free(self.steps.items);
    free(self.leaves.items);
    free(self.events.items);
    free(self.graph.ops);
    free(self.origins);
    return status;
}
