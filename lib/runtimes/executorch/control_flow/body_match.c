#include "runtimes/executorch/control_flow/body_match.h"

#include "map/op_names.h"

/* Calls and nodes with the same op form a family, numbered from 1. Each family costs a pass over
 * the graph, so those beyond this many stay unmatched. */
enum { MOST_FAMILIES = 512 };

typedef struct call_state {
    size_t family;   /* 0 where no node has its op */
    bool sorted;     /* `family` is known */
    size_t earliest; /* the first node that it can be */
} call_state;

typedef struct node_state {
    size_t family;
    size_t nearest; /* see unpin_loose_members */
    bool pinned;    /* every other node of its family is its ancestor or its descendant */
} node_state;

/* One of a family's calls, counted from one end of the program. */
typedef struct rank {
    dhi_body_call *call;
    size_t distance;      /* from that end */
    size_t freed;         /* how many nodes can run here, but no nearer to that end */
    const dhm_node *node; /* one of them */
} rank;

typedef struct matcher {
    const dhi_body *body;
    dhm_node *const *nodes;
    size_t node_count, families;
    call_state *of_call;
    node_state *of_node;
    rank *ranks;
} matcher;

bool dhi_kernel_runs_node(const char *kernel, const dhm_node *node) {
    dhi_str name = dhi_str_of(kernel);
    bool on_scalars =
        dhi_str_strip_prefix(&name, "executorch_prim::") && !dhi_str_starts(name, "et_");
    return !(on_scalars && dhi_str_starts(dhi_str_of(node->info.op), "aten.")) &&
           !(dhi_str_starts(name, "aten::") &&
             dhi_str_starts(dhi_str_of(node->info.op), "_operator.")) &&
           dhi_kernel_is_node(kernel, node);
}

static void found_family(matcher *work, size_t first_call) {
    const dhi_body *body = work->body;
    const char *kernel = body->calls[first_call].kernel;
    const dhm_node *example = NULL;
    work->families++;
    for (size_t i = 0; i < work->node_count; i++) {
        const dhm_node *node = work->nodes[i];
        if (body->fates[node->number] == DHI_FATE_UNSEEN && dhi_kernel_runs_node(kernel, node)) {
            body->fates[node->number] = DHI_FATE_CANDIDATE;
            work->of_node[i].family = work->families;
            example = node;
        }
    }
    for (size_t i = first_call; i < body->call_count; i++) {
        const char *other = body->calls[i].kernel;
        if (!work->of_call[i].sorted &&
            (example ? dhi_kernel_runs_node(other, example) : dhi_same(other, kernel)))
            work->of_call[i] = (call_state){.family = example ? work->families : 0, .sorted = true};
    }
}

/* Nodes may emit nothing, so the calls are a subsequence of them. A call is settled where the
 * earliest and the latest such subsequence agree. False where there is none. */
static bool match_in_order(const matcher *work) {
    const dhi_body *body = work->body;
    size_t at = 0;
    for (size_t i = 0; i < body->call_count; i++) {
        call_state *call = &work->of_call[i];
        if (!call->family)
            continue;
        while (at < work->node_count && work->of_node[at].family != call->family)
            at++;
        if (at == work->node_count)
            return false;
        call->earliest = at++;
    }
    at = work->node_count;
    for (size_t i = body->call_count; i-- > 0;) {
        const call_state *call = &work->of_call[i];
        if (!call->family)
            continue;
        while (work->of_node[--at].family != call->family)
            continue;
        if (at == call->earliest)
            body->calls[i].node = work->nodes[at];
    }
    return true;
}

/* Unpins each member that is not tied by edges to all the members before it, or after it.
 *
 * Walking away from one end, `nearest` is the step of the closest member that a node's edges lead
 * back to. All the members further on lead back to one at step s just where none of them has its
 * nearest below s. */
static void unpin_loose_members(const matcher *work, size_t family, bool from_start) {
    const dhi_body *body = work->body;
    const dhi_nodes *edges = from_start ? body->index->producers : body->index->consumers;
    size_t *nearest = body->by_node;
    size_t count = work->node_count;
    for (size_t step = 1; step <= count; step++) {
        size_t at = from_start ? step - 1 : count - step;
        dhi_nodes near = edges[work->nodes[at]->number];
        size_t found = 0;
        for (size_t i = 0; i < near.count; i++)
            if (near.items[i] && nearest[near.items[i]->number] > found)
                found = nearest[near.items[i]->number];
        work->of_node[at].nearest = found;
        nearest[work->nodes[at]->number] = work->of_node[at].family == family ? step : found;
    }
    size_t lowest = SIZE_MAX;
    for (size_t step = count; step > 0; step--) {
        node_state *node = &work->of_node[from_start ? step - 1 : count - step];
        if (node->family != family)
            continue;
        node->pinned &= lowest >= step;
        lowest = node->nearest < lowest ? node->nearest : lowest;
    }
}

/* With as many calls as nodes, a pinned node has the same rank in every order of the graph. */
static void match_by_rank(const matcher *work, size_t family) {
    for (size_t i = 0; i < work->node_count; i++)
        work->of_node[i].pinned = true;
    unpin_loose_members(work, family, true);
    unpin_loose_members(work, family, false);
    for (size_t i = 0, at = 0; i < work->body->call_count; i++) {
        if (work->of_call[i].family != family)
            continue;
        while (work->of_node[at].family != family)
            at++;
        if (work->of_node[at].pinned)
            work->body->calls[i].node = work->nodes[at];
        at++;
    }
}

static size_t distance_of(size_t at, bool from_start) {
    return from_start ? at + 1 : SIZE_MAX - at;
}

/* Counts each member at the first rank that lies beyond every placed node that it leads back to. */
static void free_members(const matcher *work, size_t family, size_t count, bool from_start) {
    const dhi_body *body = work->body;
    const dhi_nodes *edges = from_start ? body->index->producers : body->index->consumers;
    for (size_t step = 0; step < work->node_count; step++) {
        size_t at = from_start ? step : work->node_count - 1 - step;
        size_t number = work->nodes[at]->number;
        size_t bound = body->placed[number] ? distance_of(body->placed[number] - 1, from_start) : 0;
        for (size_t i = 0; i < edges[number].count; i++)
            if (edges[number].items[i] && body->by_node[edges[number].items[i]->number] > bound)
                bound = body->by_node[edges[number].items[i]->number];
        body->by_node[number] = bound;
        if (work->of_node[at].family != family)
            continue;
        size_t low = 0;
        for (size_t high = count - 1; low < high;) {
            size_t middle = low + (high - low) / 2;
            if (work->ranks[middle].distance < bound)
                low = middle + 1;
            else
                high = middle;
        }
        work->ranks[low].freed++;
        work->ranks[low].node = work->nodes[at];
    }
}

/* With as many calls as nodes, a call is settled where only one node is both free and unused. */
static void match_by_neighbours(const matcher *work, size_t family, bool from_start) {
    const dhi_body *body = work->body;
    size_t count = 0;
    for (size_t step = 0; step < body->call_count; step++) {
        size_t i = from_start ? step : body->call_count - 1 - step;
        if (work->of_call[i].family == family)
            work->ranks[count++] =
                (rank){&body->calls[i], distance_of(body->calls[i].at, from_start)};
    }
    free_members(work, family, count, from_start);
    for (size_t i = 0, freed = 0; i < count; freed += work->ranks[i++].freed)
        if (freed == i && work->ranks[i].freed == 1)
            work->ranks[i].call->node = work->ranks[i].node;
}

static void match_family(const matcher *work, size_t family, bool order_holds) {
    const dhi_body *body = work->body;
    const dhm_node *first = NULL;
    size_t nodes = 0;
    size_t calls = 0;
    bool one_source = true; /* the nodes are all parts of one source op */
    for (size_t i = 0; i < work->node_count; i++) {
        const dhm_node *node = work->nodes[i];
        if (work->of_node[i].family != family)
            continue;
        one_source &= !first || (node->info.handle == first->info.handle && !node->subgraphs.count);
        first = first ? first : node;
        nodes++;
    }
    for (size_t i = 0; i < body->call_count; i++)
        calls += work->of_call[i].family == family;
    if (one_source && calls <= nodes) {
        for (size_t i = 0; i < body->call_count; i++)
            if (work->of_call[i].family == family)
                body->calls[i].node = first;
    } else if (!order_holds && calls == nodes) {
        match_by_neighbours(work, family, true);
        match_by_neighbours(work, family, false);
        match_by_rank(work, family);
    }
}

/* A call that is no node's op may have been made of any of them by a later pass. */
static void suspect_the_unseen(const matcher *work) {
    const dhi_body *body = work->body;
    bool stray = false;
    for (size_t i = 0; i < body->call_count; i++)
        stray |= body->calls[i].kernel && !work->of_call[i].family;
    for (size_t i = 0; stray && i < work->node_count; i++)
        if (body->fates[work->nodes[i]->number] == DHI_FATE_UNSEEN)
            body->fates[work->nodes[i]->number] = DHI_FATE_CANDIDATE;
}

static void match(matcher *work) {
    const dhi_body *body = work->body;
    for (size_t i = 0; i < body->call_count && work->families < MOST_FAMILIES; i++)
        if (!work->of_call[i].sorted && body->calls[i].kernel)
            found_family(work, i);
    suspect_the_unseen(work);
    bool order_holds = !body->reordered && match_in_order(work);
    for (size_t family = 1; family <= work->families; family++)
        match_family(work, family, order_holds);
}

dhm_status dhi_match_body(const dhi_body *body, dhm_error *error) {
    matcher work = {.body = body,
                    .nodes = body->graph->nodes.items,
                    .node_count = body->graph->nodes.count,
                    .of_call = dhi_calloc(body->call_count, sizeof(call_state)),
                    .of_node = dhi_calloc(body->graph->nodes.count, sizeof(node_state)),
                    .ranks = dhi_calloc(body->call_count, sizeof(rank))};
    dhm_status status = dhi_allocated(work.of_call && work.of_node && work.ranks, error);
    if (status == DHM_OK)
        match(&work);
    free(work.of_call);
    free(work.of_node);
    free(work.ranks);
    return status;
}
