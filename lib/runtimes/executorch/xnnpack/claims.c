/* An op that has no event in any alignment is the guest of the op that does its work. */
#include "runtimes/executorch/xnnpack/claims.h"

#include "map/handles.h"

typedef struct household {
    bool may_run;
    bool hosts_work, hosts_source_move;
    const dhi_xnn_op *home; /* where its work ends up: itself, a host, or NULL */
    bool has_home;
    dhi_handle_vec handles;
    dhi_xnn_verdict verdict;
} household;

typedef struct judge {
    const dhi_xnn_graph *graph;
    const dhi_xnn_origin *origins;
    household *households;
} judge;

static household *household_of(const judge *self, const dhi_xnn_op *op) {
    return &self->households[dhi_xnn_number(self->graph, op)];
}

static const dhi_xnn_origin *origin_of(const judge *self, const dhi_xnn_op *op) {
    return &self->origins[dhi_xnn_number(self->graph, op)];
}

/* A host was still there when it took its guest in, so the chain of hosts has no loop. */
static const dhi_xnn_op *home_of(const judge *self, const dhi_xnn_op *guest) {
    const dhi_xnn_op *end = guest;
    for (size_t i = 0; end && !household_of(self, end)->has_home; i++)
        end = i < self->graph->count ? end->host : NULL;
    const dhi_xnn_op *home = end ? household_of(self, end)->home : NULL;
    for (; guest && !household_of(self, guest)->has_home; guest = guest->host) {
        household_of(self, guest)->home = home;
        household_of(self, guest)->has_home = true;
    }
    return home;
}

static bool add_handles(household *into, const dhi_xnn_origin *origin) {
    for (size_t i = 0; i < origin->count; i++)
        if (!dhi_vec_push(&into->handles, origin->handles[i]))
            return false;
    return true;
}

/* A move that was dropped costs nothing, and a convert often has its producer's handle. So only
 * work is passed on, and reshapes to an inserted reshape, which would else hide them. */
static bool move_in(const judge *self, const dhi_xnn_op *guest) {
    const dhi_xnn_op *home = home_of(self, guest);
    if (!home || home == guest)
        return true;
    household *into = household_of(self, home);
    if (!dhi_xnn_is(guest, DHI_XNN_MOVES)) {
        into->hosts_work = true;
        into->verdict.types |= DHI_XNN_SET(guest->type);
        return guest->host_is_disputed || add_handles(into, origin_of(self, guest));
    }
    if (!dhi_xnn_is_inserted_move(home) || guest->type != home->type ||
        dhi_xnn_is_inserted_move(guest))
        return true;
    into->hosts_source_move = true;
    return guest->type != DHI_XNN_RESHAPE || add_handles(into, origin_of(self, guest));
}

static bool settle(const judge *self, const dhi_xnn_op *op, dhi_arena *arena) {
    household *own = household_of(self, op);
    const dhi_xnn_origin *origin = origin_of(self, op);
    /* The convert that ends a lookup stands for the work inside it. */
    bool stands_for_guests = op->type == DHI_XNN_CONVERT && own->hosts_work;
    if (!stands_for_guests && !add_handles(own, origin))
        return false;
    own->verdict.types |= stands_for_guests ? 0 : DHI_XNN_SET(op->type);
    own->verdict.is_overhead = origin->is_overhead && !own->hosts_work && !own->hosts_source_move;
    return dhi_handles_keep(arena, own->handles.items, own->handles.count, &own->verdict.handles,
                            &own->verdict.handle_count);
}

static dhi_xnn_verdict serving(const judge *self, const dhi_xnn_op *served) {
    dhi_xnn_verdict verdict = served ? household_of(self, served)->verdict : (dhi_xnn_verdict){0};
    verdict.is_overhead = true;
    return verdict;
}

static dhi_xnn_verdict verdict_of(const judge *self, const dhi_xnn_slot *slot) {
    if (slot->is_inserted)
        return serving(self, slot->op);
    dhi_xnn_verdict own = household_of(self, slot->op)->verdict;
    const dhi_xnn_op *served = origin_of(self, slot->op)->serves;
    return own.is_overhead ? serving(self, served ? household_of(self, served)->home : NULL) : own;
}

static bool judge_ops(const judge *self, dhi_arena *arena) {
    const dhi_xnn_op *ops = self->graph->ops;
    bool kept = true;
    for (size_t i = 0; kept && i < self->graph->count; i++)
        kept = move_in(self, &ops[i]);
    for (size_t i = 0; kept && i < self->graph->count; i++)
        kept = !self->households[i].may_run || settle(self, &ops[i], arena);
    for (size_t i = 0; i < self->graph->count; i++)
        free(self->households[i].handles.items);
    return kept;
}

dhm_status dhi_xnn_judge_slots(const dhi_xnn_graph *graph, const dhi_xnn_origin *origins,
                               const dhi_xnn_plan *plan, const dhi_alignment *alignment,
                               dhi_arena *arena, const dhi_xnn_verdict **verdicts,
                               dhm_error *error) {
    judge self = {graph, origins, dhi_calloc(graph->count, sizeof(household))};
    dhi_xnn_verdict *found = dhi_arena_alloc(arena, plan->count, sizeof *found);
    bool kept = self.households && found;
    for (size_t i = 0; kept && i < plan->count; i++) {
        const dhi_xnn_op *op = plan->items[i].op;
        if (alignment->may_run[i] && !plan->items[i].is_inserted)
            *household_of(&self, op) = (household){.may_run = true, .home = op, .has_home = true};
    }
    kept = kept && judge_ops(&self, arena);
    for (size_t i = 0; kept && i < plan->count; i++)
        found[i] = verdict_of(&self, &plan->items[i]);
    free(self.households);
    *verdicts = found;
    return kept ? DHM_OK : dhi_no_memory(error);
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
