#include "runtimes/executorch/join.h"

#include "import/flow/source.h"
#include "import/swaps.h"
#include "runtimes/executorch/nested_modules.h"
#include "runtimes/executorch/xnnpack/source.h"

#include <inttypes.h>

typedef struct comparison {
    dhi_join *join;
    const dhi_fitter *fitter;
    const dhm_method *method, *compiled;
    dhi_xnn_source lowered;
    /* By instruction of the program: the verdict on its kernel, or NULL. */
    const dhi_flow_verdict **kernels;
} comparison;

static bool lacks_steps(const dhm_method *method, const dhi_flow_op *op) {
    const dhm_instruction *call = dhm_method_find_instruction(method, op->instruction);
    return op->step != DHI_FLOW_NONE && !op->is_stated_step && call &&
           call->kind == DHM_INSTRUCTION_DELEGATE && !call->step_count;
}

/* A sidecar that was packed with its program has been through this, with shapes that it no longer
 * has. Only steps that its writer could not read are left to find. */
static bool needs_matching(const dhm_method *method, const dhi_flow *flow) {
    bool needs = method->listing == DHI_LISTS_TOP_LEVEL;
    for (size_t i = 0; flow && !needs && i < flow->ops.count; i++)
        needs = lacks_steps(method, &flow->ops.items[i]);
    return needs && flow && method->nodes.count;
}

/* A pass that makes several kernels of one op puts them in a row, with its handle or with none. */
static bool stands_alone(const comparison *self, const dhm_instruction *listed) {
    for (int side = -1; side <= 1; side += 2) {
        uint32_t at = listed->index + (uint32_t)side;
        const dhm_instruction *beside = dhm_method_find_instruction(self->method, at);
        if (dhi_method_find(self->compiled, at) &&
            (!beside ||
             dhi_handles_contain(beside->handles, beside->handle_count, listed->handles[0])))
            return false;
    }
    return true;
}

/* A vendor's kernel in the right place is what a late pass makes. A standard one could as well be
 * another model's op, and so is believed only where it can do that op's work or enough else agrees.
 */
static void weigh_swap(const comparison *self, const dhm_instruction *actual, const char *why) {
    dhi_join *join = self->join;
    dhi_joined_call *found = &join->calls[actual->index];
    const dhm_instruction *listed = dhm_method_find_instruction(self->method, actual->index);
    dhi_swap swap = dhi_judge_swap(self->fitter->index, listed, actual->op);
    found->is_swapped = true;
    if (!dhi_kernel_is_standard(actual->op)) {
        join->evidence.agreements++;
    } else if (swap == DHI_SWAP_OTHER_FUNCTION && stands_alone(self, listed)) {
        found->is_contradicted = true;
        dhi_evidence_contradict(&join->evidence, "%s", why);
    } else {
        join->equivalents += swap == DHI_SWAP_EQUIVALENT;
        dhi_evidence_contradict(&join->swaps, "%s", why);
    }
}

static void weigh_call(const comparison *self, const dhm_instruction *actual) {
    dhi_evidence *evidence = &self->join->evidence;
    dhi_joined_call *found = &self->join->calls[actual->index];
    char why[DHI_WHY_SIZE] = "";
    dhi_fitness by_name = dhi_fit_call(
        self->fitter, &(dhi_call){actual->index, actual->kind, actual->op, actual->backend}, why);
    if (by_name == DHI_FIT_AGREES && found->has_weighed_steps)
        return;
    const dhi_flow_verdict *verdict = self->kernels[actual->index];
    dhi_flow_outcome by_place = verdict ? verdict->outcome : DHI_FLOW_OPEN;
    if (by_name <= DHI_FIT_ALLOWED && by_place == DHI_FLOW_CONTRADICTED) {
        found->is_contradicted = true;
        dhi_evidence_contradict(evidence,
                                "instruction %" PRIu32
                                " is %.120s, with other sizes or operands than the map's",
                                actual->index, actual->op);
    } else if (by_name == DHI_FIT_IMPOSSIBLE || by_place != DHI_FLOW_PLACED) {
        found->is_contradicted = by_name >= DHI_FIT_CONTRADICTS;
        dhi_weigh_fit(evidence, by_name, why);
    } else if (by_name == DHI_FIT_CONTRADICTS) {
        weigh_swap(self, actual, why);
    } else {
        evidence->agreements++;
    }
}

static void weigh_instructions(const comparison *self) {
    const dhm_method *compiled = self->compiled;
    for (size_t i = 0; i < compiled->instructions.count; i++)
        weigh_call(self, &compiled->instructions.items[i]->call);
    for (size_t i = 0; i < self->method->instructions.count; i++) {
        uint32_t index = self->method->instructions.items[i]->call.index;
        if (!dhi_method_find(compiled, index))
            dhi_evidence_rule_out(&self->join->evidence,
                                  "the map has an instruction %" PRIu32
                                  ", but the program has only %zu",
                                  index, compiled->instructions.count);
    }
}

static void weigh_steps(const comparison *self) {
    const dhi_flow *flow = self->compiled->flow;
    for (size_t i = 0; self->join->verdicts && i < flow->ops.count; i++) {
        const dhi_flow_op *op = &flow->ops.items[i];
        const dhi_flow_verdict *verdict = &self->join->verdicts[i];
        dhi_joined_call *found = &self->join->calls[op->instruction];
        if (op->is_stated_step ? !self->join->decides_kernels : !lacks_steps(self->method, op))
            continue;
        found->takes_steps = !op->is_stated_step;
        found->has_weighed_steps |= verdict->outcome != DHI_FLOW_OPEN;
        self->join->evidence.agreements += verdict->outcome == DHI_FLOW_PLACED;
        if (verdict->outcome == DHI_FLOW_CONTRADICTED)
            dhi_evidence_contradict(&self->join->evidence,
                                    "instruction %" PRIu32 " runs %.120s as step %" PRIu32
                                    ", with other sizes or operands than the map's",
                                    op->instruction, op->name, op->step);
    }
}

/* A pass may lay a method's arguments and results out anew, but hardly changes their sizes. */
static void weigh_ends(const comparison *self, const char *kind, const char *const *names,
                       size_t named, const uint32_t *values, size_t count) {
    for (size_t i = 0; named == count && i < count; i++) {
        const dhi_shape *written = names[i] ? dhi_shape_named(self->method, names[i]) : NULL;
        if (values[i] != DHI_FLOW_NONE &&
            !dhi_count_fits(written, &self->compiled->flow->values.items[values[i]]))
            dhi_evidence_contradict(&self->join->doubts,
                                    "%s %zu has other sizes than the map's %.80s", kind, i,
                                    names[i]);
    }
}

/* A step that the exporter gave a handle was made from one of its call's source ops, and of a
 * kind that lowers to it. Only XNNPACK's steps have handles. */
static void weigh_stated_steps(const comparison *self, const dhm_instruction *actual) {
    const dhm_instruction *call = dhm_method_find_instruction(self->method, actual->index);
    for (size_t i = 0; call && call->handle_count && i < actual->step_count; i++) {
        const dhm_step *step = &actual->steps[i];
        if (!step->handle_count)
            continue;
        dhm_handle handle = step->handles[0] + dhi_nested_shift(self->fitter->index, call);
        if (!dhi_handles_contain(call->handles, call->handle_count, handle) ||
            !dhi_xnn_handle_allows(&self->lowered, handle, dhi_xnn_type_named(step->type))) {
            dhi_evidence_contradict(&self->join->doubts,
                                    "instruction %" PRIu32 " has a %.40s step of another source op",
                                    actual->index, step->type);
            return;
        }
    }
}

static void weigh_doubts(const comparison *self) {
    const dhi_signature *written = &self->method->signature;
    const dhi_flow *flow = self->compiled->flow;
    if (flow) {
        weigh_ends(self, "argument", written->arguments.items, written->arguments.count,
                   flow->arguments.items, flow->arguments.count);
        weigh_ends(self, "result", written->results.items, written->results.count,
                   flow->results.items, flow->results.count);
    }
    for (size_t i = 0; self->join->decides_kernels && i < self->compiled->instructions.count; i++)
        weigh_stated_steps(self, &self->compiled->instructions.items[i]->call);
}

static dhm_status compare(comparison *self, dhm_error *error) {
    dhi_join *join = self->join;
    const dhi_flow *flow = self->compiled->flow;
    size_t count = self->compiled->instructions.count;
    join->calls = dhi_arena_alloc(&join->arena, count, sizeof *join->calls);
    self->kernels = dhi_arena_alloc(&join->arena, count, sizeof *self->kernels);
    DHI_TRY(dhi_allocated(join->calls && self->kernels, error));
    if (needs_matching(self->method, flow)) {
        join->verdicts = dhi_match_flow(self->fitter, flow, &join->arena);
        DHI_TRY(dhi_allocated(join->verdicts, error));
    }
    join->decides_kernels = self->method->listing == DHI_LISTS_TOP_LEVEL;
    for (size_t i = 0; join->verdicts && join->decides_kernels && i < flow->ops.count; i++)
        if (flow->ops.items[i].name && flow->ops.items[i].step == DHI_FLOW_NONE)
            self->kernels[flow->ops.items[i].instruction] = &join->verdicts[i];
    if (join->decides_kernels)
        DHI_TRY(dhi_xnn_source_build(&self->lowered, self->fitter->index, error));
    weigh_steps(self);
    weigh_instructions(self);
    weigh_doubts(self);
    return DHM_OK;
}

dhm_status dhi_join_compare(dhi_join *join, const dhm_method *method, const dhm_method *compiled,
                            dhm_error *error) {
    dhi_index index;
    dhi_fitter fitter = {0};
    comparison self = {join, &fitter, method, compiled};
    dhm_status status = dhi_index_build(&index, method, error);
    if (status == DHM_OK)
        status = dhi_fitter_build(&fitter, &index, error);
    if (status == DHM_OK)
        status = compare(&self, error);
    dhi_xnn_source_free(&self.lowered);
    dhi_fitter_free(&fitter);
    dhi_index_free(&index);
    return status;
}

const char *dhi_join_refutation(const dhi_join *join) {
    dhi_evidence all = join->evidence;
    all.contradictions += join->swaps.contradictions + join->doubts.contradictions;
    if (!dhi_evidence_refutes(&all) || all.contradictions == join->equivalents)
        return NULL;
    if (join->evidence.contradictions)
        return join->evidence.examples;
    return join->doubts.contradictions ? join->doubts.examples : join->swaps.examples;
}

static bool same_handles(const dhm_instruction *call, const dhi_flow_verdict *verdict) {
    return call->handle_count == verdict->handle_count &&
           memcmp(call->handles, verdict->handles, call->handle_count * sizeof *call->handles) == 0;
}

static dhm_status place_kernel(dhi_arena *arena, dhi_instruction *instruction,
                               const dhi_flow_verdict *verdict, bool is_swapped, dhm_error *error) {
    dhm_instruction *call = &instruction->call;
    if (!is_swapped && same_handles(call, verdict))
        return DHM_OK;
    instruction->basis = DHI_BASIS_INFERRED;
    return dhi_allocated(dhi_handles_keep(arena, verdict->handles, verdict->handle_count,
                                          &call->handles, &call->handle_count),
                         error);
}

/* A step that is two ops of the flow has the handles of both. */
static dhm_status place_step(dhi_arena *arena, dhm_step *step, const dhi_flow_verdict *verdict,
                             dhm_error *error) {
    size_t own = step->handle_count;
    size_t count = own + verdict->handle_count;
    dhm_handle *both = dhi_arena_alloc(arena, count, sizeof *both);
    DHI_TRY(dhi_allocated(both, error));
    for (size_t i = 0; i < count; i++)
        both[i] = i < own ? step->handles[i] : verdict->handles[i - own];
    step->handles = both;
    step->handle_count = dhi_handles_normalise(both, count);
    return DHM_OK;
}

/* A step gets a source only where all its ops are placed. It has at most two, which are neighbours
 * in the flow. */
static bool is_whole_step_placed(const dhi_join *join, const dhi_flow *flow, size_t at) {
    const dhi_flow_op *ops = flow->ops.items;
    for (size_t i = at ? at - 1 : 0; i <= at + 1 && i < flow->ops.count; i++)
        if (ops[i].instruction == ops[at].instruction && ops[i].step == ops[at].step &&
            join->verdicts[i].outcome != DHI_FLOW_PLACED)
            return false;
    return true;
}

static dhm_status contradict_step(dhi_arena *arena, dhm_step *step, dhm_error *error) {
    const char **traits = dhi_arena_alloc(arena, step->trait_count + 1, sizeof *traits);
    DHI_TRY(dhi_allocated(traits, error));
    for (size_t i = 0; i < step->trait_count; i++)
        traits[i] = step->traits[i];
    traits[step->trait_count++] = DHI_CONTRADICTED_TRAIT;
    step->traits = traits;
    step->handle_count = 0;
    return DHM_OK;
}

static dhm_status place_op(const dhi_join *join, dhm_method *method, const dhi_flow *flow,
                           size_t at, bool force, dhm_error *error) {
    const dhi_flow_op *op = &flow->ops.items[at];
    const dhi_joined_call *found = &join->calls[op->instruction];
    dhi_instruction *instruction = dhi_method_find(method, op->instruction);
    dhi_arena *arena = &method->map->arena;
    if (op->is_stated_step)
        return !force && join->decides_kernels &&
                       join->verdicts[at].outcome == DHI_FLOW_CONTRADICTED
                   ? contradict_step(arena, (dhm_step *)&instruction->call.steps[op->step], error)
                   : DHM_OK;
    if (!op->name || !is_whole_step_placed(join, flow, at))
        return DHM_OK;
    if (op->step == DHI_FLOW_NONE && join->decides_kernels)
        return place_kernel(arena, instruction, &join->verdicts[at], found->is_swapped, error);
    if (op->step != DHI_FLOW_NONE && found->takes_steps)
        return place_step(arena, (dhm_step *)&instruction->call.steps[op->step],
                          &join->verdicts[at], error);
    return DHM_OK;
}

dhm_status dhi_join_apply(const dhi_join *join, dhm_method *method, const dhm_method *compiled,
                          bool force, dhm_error *error) {
    for (size_t i = 0; join->verdicts && i < compiled->flow->ops.count; i++)
        DHI_TRY(place_op(join, method, compiled->flow, i, force, error));
    for (uint32_t i = 0; !force && i < compiled->instructions.count; i++)
        if (join->calls[i].is_contradicted)
            dhi_method_find(method, i)->call.handle_count = 0;
    return DHM_OK;
}
