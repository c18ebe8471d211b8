#include "runtimes/executorch/xnnpack/claims.h"

#include "map/handles.h"

/* What one op's event would stand for. */
typedef struct op_claim {
    bool may_run;
    bool hosts_work;        /* a guest computes something */
    bool hosts_source_move; /* a guest is a move that the author wrote */
    const dhi_xnn_op *home; /* where its work ends up: itself, a host, or NULL */
    bool has_home;          /* `home` is known */
    dhi_handle_vec handles;
    dhi_xnn_verdict verdict;
} op_claim;

typedef struct judge {
    const dhi_xnn_graph *graph;
    const dhi_xnn_origin *origins;
    op_claim *claims;
    dhm_error *error;
} judge;

static op_claim *claim_of(const judge *self, const dhi_xnn_op *op) {
    return &self->claims[dhi_xnn_number(self->graph, op)];
}

static const dhi_xnn_origin *origin_of(const judge *self, const dhi_xnn_op *op) {
    return &self->origins[dhi_xnn_number(self->graph, op)];
}

/* A host was still there when it took its guest in, so the chain of hosts has no loop. */
static const dhi_xnn_op *home_of(const judge *self, const dhi_xnn_op *guest) {
    const dhi_xnn_op *end = guest;
    for (size_t i = 0; end && !claim_of(self, end)->has_home; i++)
        end = i < self->graph->count ? end->host : NULL;
    const dhi_xnn_op *home = end ? claim_of(self, end)->home : NULL;
    for (; guest && !claim_of(self, guest)->has_home; guest = guest->host) {
        claim_of(self, guest)->home = home;
        claim_of(self, guest)->has_home = true;
    }
    return home;
}

static dhm_status add_handles(const judge *self, op_claim *into, const dhi_xnn_op *op) {
    const dhi_xnn_origin *origin = origin_of(self, op);
    for (size_t i = 0; i < origin->count; i++)
        DHI_TRY(dhi_allocated(dhi_vec_push(&into->handles, origin->handles[i]), self->error));
    return DHM_OK;
}

/* Only guests that compute pass their handles on: a move that was dropped costs nothing, and a
 * convert often has its producer's handle. The exception is a reshape of the author's that was
 * merged into an inserted one, which would otherwise pass for overhead. */
static dhm_status pass_to_home(const judge *self, const dhi_xnn_op *guest) {
    const dhi_xnn_op *home = home_of(self, guest);
    if (!home || home == guest)
        return DHM_OK;
    op_claim *into = claim_of(self, home);
    if (!dhi_xnn_is(guest, DHI_XNN_MOVES)) {
        into->hosts_work = true;
        into->verdict.types |= DHI_XNN_SET(guest->type);
        return guest->host_is_disputed ? DHM_OK : add_handles(self, into, guest);
    }
    if (!dhi_xnn_is_inserted_move(home) || guest->type != home->type ||
        dhi_xnn_is_inserted_move(guest))
        return DHM_OK;
    into->hosts_source_move = true;
    return guest->type == DHI_XNN_RESHAPE ? add_handles(self, into, guest) : DHM_OK;
}

static dhm_status complete_verdict(const judge *self, const dhi_xnn_op *op, dhi_arena *arena) {
    op_claim *own = claim_of(self, op);
    dhi_xnn_verdict *verdict = &own->verdict;
    /* The convert that ends a lookup stands for the work inside it. */
    bool stands_for_guests = op->type == DHI_XNN_CONVERT && own->hosts_work;
    if (!stands_for_guests) {
        DHI_TRY(add_handles(self, own, op));
        verdict->types |= DHI_XNN_SET(op->type);
    }
    verdict->is_overhead =
        origin_of(self, op)->is_overhead && !own->hosts_work && !own->hosts_source_move;
    return dhi_allocated(dhi_handles_keep(arena, own->handles.items, own->handles.count,
                                          &verdict->handles, &verdict->handle_count),
                         self->error);
}

static dhi_xnn_verdict overhead_serving(const judge *self, const dhi_xnn_op *served) {
    dhi_xnn_verdict verdict = served ? claim_of(self, served)->verdict : (dhi_xnn_verdict){0};
    verdict.is_overhead = true;
    return verdict;
}

static dhi_xnn_verdict verdict_of(const judge *self, const dhi_xnn_slot *slot) {
    if (slot->is_inserted)
        return overhead_serving(self, slot->op);
    dhi_xnn_verdict own = claim_of(self, slot->op)->verdict;
    const dhi_xnn_op *served = origin_of(self, slot->op)->serves;
    return own.is_overhead ? overhead_serving(self, served ? claim_of(self, served)->home : NULL)
                           : own;
}

static dhm_status judge_ops(const judge *self, dhi_arena *arena) {
    for (size_t i = 0; i < self->graph->count; i++)
        DHI_TRY(pass_to_home(self, &self->graph->ops[i]));
    for (size_t i = 0; i < self->graph->count; i++)
        if (self->claims[i].may_run)
            DHI_TRY(complete_verdict(self, &self->graph->ops[i], arena));
    return DHM_OK;
}

dhm_status dhi_xnn_judge_slots(const dhi_xnn_graph *graph, const dhi_xnn_origin *origins,
                               const dhi_xnn_plan *plan, const dhi_alignment *alignment,
                               dhi_arena *arena, const dhi_xnn_verdict **verdicts,
                               dhm_error *error) {
    dhi_xnn_verdict *found = dhi_arena_alloc(arena, plan->count, sizeof *found);
    DHI_TRY(dhi_allocated(found, error));
    judge self = {graph, origins, dhi_calloc(graph->count, sizeof(op_claim)), error};
    DHI_TRY(dhi_allocated(self.claims, error));
    for (size_t i = 0; i < plan->count; i++) {
        const dhi_xnn_op *op = plan->items[i].op;
        if (alignment->may_run[i] && !plan->items[i].is_inserted)
            *claim_of(&self, op) = (op_claim){.may_run = true, .home = op, .has_home = true};
    }
    dhm_status status = judge_ops(&self, arena);
    for (size_t i = 0; status == DHM_OK && i < plan->count; i++)
        found[i] = verdict_of(&self, &plan->items[i]);
    for (size_t i = 0; i < graph->count; i++)
        free(self.claims[i].handles.items);
    free(self.claims);
    *verdicts = found;
    return status;
}

dhi_xnn_verdict dhi_xnn_agree(dhi_xnn_verdict a, dhi_xnn_verdict b) {
    bool same_ops =
        a.handle_count == b.handle_count &&
        (!a.handle_count || memcmp(a.handles, b.handles, a.handle_count * sizeof *a.handles) == 0);
    if (a.is_overhead != b.is_overhead)
        return (dhi_xnn_verdict){0};
    a.types |= b.types;
    return same_ops ? a : (dhi_xnn_verdict){.is_overhead = a.is_overhead};
}
