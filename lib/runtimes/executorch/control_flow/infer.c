#include "runtimes/executorch/control_flow/infer.h"

#include "base/bounds.h"
#include "map/handles.h"
#include "map/op_names.h"
#include "runtimes/executorch/control_flow/body_match.h"
#include "runtimes/executorch/control_flow/jumps.h"

typedef struct graph_walker {
    dhi_arena *arena; /* the map's */
    dhi_jumps layout;
    dhi_index index;
    dhi_fate *fates; /* by node number, like the next three */
    size_t *owners;  /* 1 + the position, among its level's, of the delegate call that holds it */
    size_t *placed;  /* see dhi_body */
    size_t *scratch;
    dhi_arena tables; /* holds those four */
    dhm_error *error;
} graph_walker;

typedef struct delegate {
    dhi_instruction *instruction;
    dhi_handle_vec handles;
} delegate;

/* The instructions of one graph, less those of the graphs inside it. */
typedef struct level {
    const dhm_graph *graph; /* NULL where it is not known which */
    size_t start;           /* its first instruction */
    int depth;
    DHI_VEC(dhi_body_call) calls;
    DHI_VEC(dhi_construct) places; /* by call; a kernel's has no bodies */
    DHI_VEC(delegate) delegates;
} level;

static dhm_status set_handles(graph_walker *walker, dhm_instruction *call,
                              const dhm_handle *handles, size_t count) {
    return dhi_allocated(
        dhi_handles_keep(walker->arena, handles, count, &call->handles, &call->handle_count),
        walker->error);
}

/* Gives the instruction the handle of `node`, which may be NULL. Only kernels take handles. */
static dhm_status assign_node(graph_walker *walker, size_t at, dhi_basis basis,
                              const dhm_node *node) {
    dhi_instruction *instruction = walker->layout.instructions[at];
    dhm_instruction *call = &instruction->call;
    if (call->handle_count) /* an exporter that maps bodies knows best */
        return DHM_OK;
    bool takes_handle = node && node->info.has_handle && call->kind == DHM_INSTRUCTION_KERNEL;
    if (takes_handle || basis == DHI_BASIS_PLUMBING)
        instruction->basis = basis;
    return takes_handle ? set_handles(walker, call, &node->info.handle, 1) : DHM_OK;
}

/* NULL unless just one node has the handle, and that one is in the level's graph. A source op that
 * became several nodes may be spread over kernels and delegates. */
static const dhm_node *only_node(const graph_walker *walker, const level *here, dhm_handle handle) {
    dhi_nodes nodes = dhi_index_with_handle(&walker->index, handle);
    return nodes.count == 1 && nodes.items[0]->graph == here->graph ? nodes.items[0] : NULL;
}

static void note_stated(const graph_walker *walker, const level *here,
                        const dhm_instruction *call) {
    const dhm_node *node =
        call->handle_count == 1 ? only_node(walker, here, call->handles[0]) : NULL;
    if (node && dhi_kernel_runs_node(call->op, node))
        walker->placed[node->number] = (size_t)call->index + 1;
}

static dhm_status list_calls(const graph_walker *walker, dhi_range range, level *here) {
    while (range.first < range.end) {
        dhi_instruction *instruction = walker->layout.instructions[range.first];
        dhi_construct place = {.op = instruction->call.op, .whole = {range.first, range.first + 1}};
        bool is_construct = dhi_construct_at(&walker->layout, range, &place);
        bool is_kernel = instruction->call.kind == DHM_INSTRUCTION_KERNEL && place.op;
        if (is_kernel)
            note_stated(walker, here, &instruction->call);
        if (is_construct || (is_kernel && here->depth > 0)) {
            dhi_body_call call = {place.op, range.first, NULL};
            DHI_TRY(dhi_allocated(dhi_vec_push(&here->calls, call), walker->error));
            DHI_TRY(dhi_allocated(dhi_vec_push(&here->places, place), walker->error));
        }
        if (instruction->call.kind == DHM_INSTRUCTION_DELEGATE)
            DHI_TRY(dhi_allocated(dhi_vec_push(&here->delegates, (delegate){instruction}),
                                  walker->error));
        range.first = place.whole.end;
    }
    return DHM_OK;
}

static bool has_opaque_delegate(const level *here) {
    for (size_t i = 0; i < here->delegates.count; i++)
        if (!here->delegates.items[i].instruction->call.step_count)
            return true;
    return false;
}

/* A scan first selects a slice of each input, and its body may begin with selects of its own.
 * Those that outnumber the graph's are the scan's. Where a delegate may have taken some of the
 * graph's unseen, the rest could be either. */
static dhm_status drop_scanned_inputs(graph_walker *walker, level *here, const dhm_node *scan) {
    static const char select[] = "select_copy";
    size_t leading = 0;
    size_t surplus = 0;
    for (size_t i = 0; i < here->calls.count; i++) {
        size_t at = here->places.items[i].whole.first;
        bool selects = dhi_jumps_calls(&walker->layout, at, select);
        surplus += selects;
        leading += selects && leading == i && at == here->start + i;
    }
    bool unsure = has_opaque_delegate(here);
    for (size_t i = 0; leading && i < here->graph->nodes.count; i++) {
        const dhm_node *node = here->graph->nodes.items[i];
        if (walker->fates[node->number] == DHI_FATE_DELEGATED ||
            !dhi_kernel_runs_node(select, node))
            continue;
        surplus -= surplus > 0;
        walker->fates[node->number] = unsure ? DHI_FATE_CANDIDATE : DHI_FATE_UNSEEN;
    }
    for (size_t i = 0; i < leading && i < surplus; i++) {
        here->calls.items[i].kernel = NULL;
        DHI_TRY(assign_node(walker, here->start + i, DHI_BASIS_PLUMBING, scan));
    }
    return DHM_OK;
}

static void mark_delegated(graph_walker *walker, const level *here, size_t position,
                           const dhm_handle *handles, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const dhm_node *node = only_node(walker, here, handles[i]);
        if (!node)
            continue;
        walker->fates[node->number] = DHI_FATE_DELEGATED;
        walker->owners[node->number] = position + 1;
        /* Several partitions may hold copies of one quantize node. */
        if (!node->op.is_quantization)
            walker->placed[node->number] =
                (size_t)here->delegates.items[position].instruction->call.index + 1;
    }
}

static void mark_delegates(graph_walker *walker, const level *here) {
    for (size_t i = 0; i < here->delegates.count; i++) {
        const dhm_instruction *call = &here->delegates.items[i].instruction->call;
        mark_delegated(walker, here, i, call->handles, call->handle_count);
        for (size_t j = 0; j < call->step_count; j++)
            mark_delegated(walker, here, i, call->steps[j].handles, call->steps[j].handle_count);
    }
}

/* Whether lowering may leave nothing of the node, even outside a delegate. */
static bool may_vanish(const dhm_node *node) {
    static const char *const names[] = {"view_copy", "alias_copy",        "squeeze_copy",
                                        "clone",     "unsqueeze_copy",    "_clone_dim_order",
                                        "_to_copy",  "_to_dim_order_copy"};
    dhi_str name = node->op.name;
    return !dhi_str_starts(dhi_str_of(node->info.op), "aten.") || dhi_str_starts(name, "sym_") ||
           dhi_str_starts(name, "_assert") || dhi_str_is(name, "_local_scalar_dense") ||
           dhi_str_among(name, names, DHI_COUNT(names));
}

/* Returns 1 + the position of the delegate call that holds the node, or 0. A node whose op no
 * kernel runs is in a delegate: the only one, or the one that folded it into its only producer and
 * so has no step for it. */
static size_t owner_of(const graph_walker *walker, const level *here, const dhm_node *node) {
    if (walker->fates[node->number] != DHI_FATE_UNSEEN || may_vanish(node))
        return walker->owners[node->number];
    if (here->delegates.count == 1)
        return 1;
    if (!only_node(walker, here, node->info.handle))
        return 0;
    dhi_nodes producers = walker->index.producers[node->number];
    for (size_t i = 1; i < producers.count; i++)
        if (producers.items[i])
            return 0;
    const dhm_node *producer = producers.count ? producers.items[0] : NULL;
    if (!producer || walker->index.consumers[producer->number].count != 1)
        return 0;
    size_t owner = walker->owners[producer->number];
    return owner && here->delegates.items[owner - 1].instruction->call.step_count ? owner : 0;
}

static dhm_status fill_delegates(graph_walker *walker, level *here) {
    for (size_t i = 0; here->delegates.count && i < here->graph->nodes.count; i++) {
        const dhm_node *node = here->graph->nodes.items[i];
        size_t owner = walker->owners[node->number] = owner_of(walker, here, node);
        if (owner)
            DHI_TRY(dhi_allocated(
                dhi_vec_push(&here->delegates.items[owner - 1].handles, node->info.handle),
                walker->error));
    }
    for (size_t i = 0; i < here->delegates.count; i++) {
        const delegate *one = &here->delegates.items[i];
        dhm_instruction *call = &one->instruction->call;
        if (call->handle_count || !one->handles.count)
            continue;
        one->instruction->basis = DHI_BASIS_INFERRED;
        DHI_TRY(set_handles(walker, call, one->handles.items, one->handles.count));
    }
    return DHM_OK;
}

static dhm_status match_level(graph_walker *walker, level *here) {
    const dhm_node *parent = here->graph->parent;
    mark_delegates(walker, here);
    if (parent && dhi_kernel_runs_node("scan", parent))
        DHI_TRY(drop_scanned_inputs(walker, here, parent));
    dhi_body body = {.index = &walker->index,
                     .graph = here->graph,
                     .calls = here->calls.items,
                     .call_count = here->calls.count,
                     .reordered = here->delegates.count > 0,
                     .fates = walker->fates,
                     .placed = walker->placed,
                     .by_node = walker->scratch};
    DHI_TRY(dhi_match_body(&body, walker->error));
    return parent ? fill_delegates(walker, here) : DHM_OK;
}

static dhm_status walk(graph_walker *walker, dhi_range range, const dhm_graph *graph, int depth);

/* What lies around the bodies drives them, and is overhead that serves their node. */
static dhm_status walk_construct(graph_walker *walker, const dhi_construct *place,
                                 const dhm_node *node, int depth) {
    bool has_graphs = node && node->subgraphs.count == place->body_count;
    size_t at = place->whole.first;
    for (size_t i = 0; i < place->body_count; i++) {
        for (; at < place->bodies[i].first; at++)
            DHI_TRY(assign_node(walker, at, DHI_BASIS_PLUMBING, node));
        DHI_TRY(walk(walker, place->bodies[i], has_graphs ? node->subgraphs.items[i] : NULL,
                     depth + 1));
        at = place->bodies[i].end;
    }
    for (; at < place->whole.end; at++)
        DHI_TRY(assign_node(walker, at, DHI_BASIS_PLUMBING, node));
    return DHM_OK;
}

static dhm_status walk(graph_walker *walker, dhi_range range, const dhm_graph *graph, int depth) {
    if (depth > DHI_MAX_GRAPH_DEPTH)
        return DHM_OK;
    level here = {.graph = graph, .start = range.first, .depth = depth};
    dhm_status status = list_calls(walker, range, &here);
    if (status == DHM_OK && graph)
        status = match_level(walker, &here);
    for (size_t i = 0; status == DHM_OK && i < here.places.count; i++) {
        const dhi_construct *place = &here.places.items[i];
        const dhm_node *node = here.calls.items[i].node;
        status = place->body_count
                     ? walk_construct(walker, place, node, depth)
                     : assign_node(walker, place->whole.first, DHI_BASIS_INFERRED, node);
    }
    for (size_t i = 0; i < here.delegates.count; i++)
        free(here.delegates.items[i].handles.items);
    free(here.calls.items);
    free(here.places.items);
    free(here.delegates.items);
    return status;
}

static bool mark_jumps(dhm_method *method) {
    bool any = false;
    for (size_t i = 0; i < method->instructions.count; i++) {
        dhi_instruction *instruction = method->instructions.items[i];
        if (instruction->call.kind == DHM_INSTRUCTION_JUMP) {
            instruction->basis = DHI_BASIS_PLUMBING;
            any = true;
        }
    }
    return any;
}

static dhm_status walk_method(graph_walker *walker, const dhm_method *method) {
    size_t nodes = method->nodes.count;
    walker->fates = dhi_arena_alloc(&walker->tables, nodes, sizeof(dhi_fate));
    walker->owners = dhi_arena_alloc(&walker->tables, nodes, sizeof(size_t));
    walker->placed = dhi_arena_alloc(&walker->tables, nodes, sizeof(size_t));
    walker->scratch = dhi_arena_alloc(&walker->tables, nodes, sizeof(size_t));
    bool has_tables = walker->fates && walker->owners && walker->placed && walker->scratch;
    DHI_TRY(dhi_allocated(has_tables, walker->error));
    DHI_TRY(dhi_index_build(&walker->index, method, walker->error));
    DHI_TRY(dhi_jumps_of(method, &walker->layout, walker->error));
    return walk(walker, (dhi_range){0, walker->layout.count}, &method->graph, 0);
}

dhm_status dhi_infer_control_flow(dhm_method *method, dhm_error *error) {
    graph_walker walker = {.arena = &method->map->arena, .error = error};
    dhm_status status = mark_jumps(method) ? walk_method(&walker, method) : DHM_OK;
    dhi_index_free(&walker.index);
    free(walker.layout.jump_back);
    dhi_arena_free(&walker.tables);
    return status;
}
