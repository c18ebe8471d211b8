/* The nodes of one decomposed op share a handle, and a delegate may take only some of them. So
 * each kernel call claims the node that it is, and the delegate has the rest.
 *
 * Say a linear op became a permute and an addmm, both with handle 4, and a kernel call and a
 * delegate call both list that handle. A permute kernel claims the permute, and the addmm is
 * delegated. If the kernel is neither node, or the map does not name it, both nodes are
 * unplaced. */
#include "oplist/placement.h"

#include "map/check.h"
#include "map/op_names.h"

/* What runs one handle. */
typedef struct runners {
    const dhm_instruction *delegate, *kernel;
    bool several_backends;
    bool has_anonymous_kernel;
    bool has_loose_kernel; /* anonymous or renamed, so that it could be any of the nodes */
} runners;

typedef struct placer {
    const dhi_index *index;
    dhi_placement *placements;
    runners *runners;    /* by the number of a handle's first node */
    dhi_table searched;  /* a handle and a kernel -> how many of the nodes it has passed */
    bool has_blind_call; /* a delegate call that does not say which ops it holds */
    bool failed;
} placer;

/* Partitioning reorders nodes, so each kind of kernel makes its own pass over them. */
static bool claim_node(placer *placing, const dhm_instruction *call, dhi_nodes nodes) {
    const char *key =
        dhi_arena_printf(&placing->searched.arena, "%zu %s", nodes.items[0]->number, call->op);
    dhi_slot *passed = key ? dhi_table_put(&placing->searched, key, strlen(key), NULL) : NULL;
    placing->failed |= !passed;
    while (passed && passed->number < nodes.count) {
        const dhm_node *node = nodes.items[passed->number++];
        if (!placing->placements[node->number].call && dhi_kernel_is_node(call->op, node)) {
            placing->placements[node->number] = (dhi_placement){DHI_LEFT_BEHIND, call};
            return true;
        }
    }
    return false;
}

static void note_kernel(placer *placing, const dhm_instruction *call, dhi_nodes nodes,
                        runners *run) {
    run->kernel = run->kernel ? run->kernel : call;
    run->has_anonymous_kernel |= !call->op;
    run->has_loose_kernel |= !call->op || !claim_node(placing, call, nodes);
}

static void note_handles(placer *placing, const dhm_instruction *call, const dhm_handle *handles,
                         size_t count) {
    for (size_t i = 0; i < count; i++) {
        dhi_nodes nodes = dhi_index_with_handle(placing->index, handles[i]);
        runners *run = nodes.count ? &placing->runners[nodes.items[0]->number] : NULL;
        if (run && call->kind == DHM_INSTRUCTION_KERNEL) {
            note_kernel(placing, call, nodes, run);
        } else if (run && call->kind == DHM_INSTRUCTION_DELEGATE) {
            run->delegate = run->delegate ? run->delegate : call;
            run->several_backends |= !dhi_same(run->delegate->backend, call->backend);
        }
    }
}

static void note_call(placer *placing, const dhm_instruction *call) {
    size_t named = call->handle_count;
    note_handles(placing, call, call->handles, call->handle_count);
    for (size_t i = 0; i < call->step_count; i++) {
        note_handles(placing, call, call->steps[i].handles, call->steps[i].handle_count);
        named += call->steps[i].handle_count;
    }
    placing->has_blind_call |= call->kind == DHM_INSTRUCTION_DELEGATE && !named;
}

/* For a node that no instruction names. */
static dhi_placement place_unnamed(const placer *placing, const dhm_node *node) {
    const dhm_method *method = placing->index->method;
    bool unlisted = node->graph->parent || !node->info.has_handle;
    bool in_doubt = placing->has_blind_call || (unlisted && method->listing == DHI_LISTS_TOP_LEVEL);
    /* An exporter lists all that it has not optimised away. */
    bool may_run = method->listing == DHI_LISTS_SOME || unlisted;
    return (dhi_placement){in_doubt ? DHI_UNPLACED : DHI_LEFT_BEHIND, NULL,
                           may_run && method->listing != DHI_LISTS_ALL && !node->subgraphs.count};
}

static dhi_placement place(const placer *placing, const dhm_node *node) {
    if (!dhi_node_is_operator(node) || dhi_node_is_bookkeeping(node))
        return (dhi_placement){DHI_NOT_AN_OP};
    dhi_nodes nodes = dhi_index_with_handle(placing->index, node->info.handle);
    const runners *run = nodes.count ? &placing->runners[nodes.items[0]->number] : NULL;
    if (!run || (!run->delegate && !run->kernel))
        return place_unnamed(placing, node);
    if (!run->delegate)
        return (dhi_placement){DHI_LEFT_BEHIND, run->kernel, run->has_anonymous_kernel};
    if (run->has_loose_kernel || run->several_backends)
        return (dhi_placement){DHI_UNPLACED, NULL, run->has_anonymous_kernel};
    return (dhi_placement){DHI_DELEGATED, run->delegate};
}

dhi_placement *dhi_place_nodes(const dhi_index *index) {
    const dhm_method *method = index->method;
    placer placing = {index, dhi_calloc(method->nodes.count, sizeof *placing.placements),
                      dhi_calloc(method->nodes.count, sizeof *placing.runners)};
    placing.failed = !placing.placements || !placing.runners;
    for (size_t i = 0; !placing.failed && i < method->instructions.count; i++)
        note_call(&placing, &method->instructions.items[i]->call);
    for (size_t i = 0; !placing.failed && i < method->nodes.count; i++)
        if (!placing.placements[i].call)
            placing.placements[i] = place(&placing, method->nodes.items[i]);
    free(placing.runners);
    dhi_table_free(&placing.searched);
    if (!placing.failed)
        return placing.placements;
    free(placing.placements);
    return NULL;
}

const char *dhi_operator_name(dhi_arena *arena, const char *op) {
    const char *dot = strchr(op, '.');
    if (!dot || strstr(op, "::"))
        return op;
    return dhi_arena_printf(arena, "%.*s::%.*s", (int)(dot - op), op, (int)strcspn(dot + 1, "."),
                            dot + 1);
}
