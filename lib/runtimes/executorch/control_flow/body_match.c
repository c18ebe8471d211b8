#include "runtimes/executorch/control_flow/body_match.h"

#include "map/op_names.h"

/* Calls and nodes with the same op form a family, numbered from 1. Each family costs a pass over
 * the graph, so those beyond this many stay unmatched. */
enum { MOST_FAMILIES = 512 };

typedef struct call_state {
    size_t family;      /* 0 where no node has its op */
    bool is_classified; /* `family` is known */
    size_t earliest;    /* the first node that it can be */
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
    size_t ready;         /* how many nodes can run here, but no nearer to that end */
    const dhm_node *node; /* one of them */
} rank;

typedef struct body_matcher {
    const dhi_body *body;
    dhm_node *const *nodes;
    size_t node_count, families;
    call_state *of_call;
    node_state *of_node;
    rank *ranks;
} body_matcher;

bool dhi_kernel_runs_node(const char *kernel, const dhm_node *node) {
    dhi_str name = dhi_str_of(kernel);
    dhi_str op = dhi_str_of(node->info.op);
    bool is_on_scalars =
        dhi_str_strip_prefix(&name, "executorch_prim::") && !dhi_str_starts(name, "et_");
    bool is_on_tensors = dhi_str_starts(name, "aten::");
    if ((is_on_scalars && dhi_str_starts(op, "aten.")) ||
        (is_on_tensors && dhi_str_starts(op, "_operator.")))
        return false;
    return dhi_kernel_is_node(kernel, node);
}

static void start_family(body_matcher *matcher, size_t first_call) {
    const dhi_body *body = matcher->body;
    const char *kernel = body->calls[first_call].kernel;
    const dhm_node *example = NULL;
    matcher->families++;
    for (size_t i = 0; i < matcher->node_count; i++) {
        const dhm_node *node = matcher->nodes[i];
        if (body->fates[node->number] == DHI_FATE_UNSEEN && dhi_kernel_runs_node(kernel, node)) {
            body->fates[node->number] = DHI_FATE_CANDIDATE;
            matcher->of_node[i].family = matcher->families;
            example = node;
        }
    }
    for (size_t i = first_call; i < body->call_count; i++) {
        const char *other = body->calls[i].kernel;
        if (!matcher->of_call[i].is_classified &&
            (example ? dhi_kernel_runs_node(other, example) : dhi_same(other, kernel)))
            matcher->of_call[i] =
                (call_state){.family = example ? matcher->families : 0, .is_classified = true};
    }
}

/* Nodes may emit nothing, so the calls are a subsequence of them. A call is settled where the
 * earliest and the latest such subsequence agree. False where there is none. */
static bool match_in_order(const body_matcher *matcher) {
    const dhi_body *body = matcher->body;
    size_t at = 0;
    for (size_t i = 0; i < body->call_count; i++) {
        call_state *call = &matcher->of_call[i];
        if (!call->family)
            continue;
        while (at < matcher->node_count && matcher->of_node[at].family != call->family)
            at++;
        if (at == matcher->node_count)
            return false;
        call->earliest = at++;
    }
    at = matcher->node_count;
    for (size_t i = body->call_count; i-- > 0;) {
        const call_state *call = &matcher->of_call[i];
        if (!call->family)
            continue;
        while (matcher->of_node[--at].family != call->family)
            continue;
        if (at == call->earliest)
            body->calls[i].node = matcher->nodes[at];
    }
    return true;
}

/* Unpins each member of the family that is not tied by edges to all the members after it, or with
 * `from_start` false, to all those before it.
 *
 * Nodes are numbered in steps from one end. A node's `nearest` is the step of the closest member
 * that its edges lead back to. The member at step s is tied to all those further on unless one of
 * them has its `nearest` below s. */
static void unpin_loose_members(const body_matcher *matcher, size_t family, bool from_start) {
    const dhi_body *body = matcher->body;
    const dhi_nodes *edges = from_start ? body->index->producers : body->index->consumers;
    size_t *nearest = body->by_node;
    size_t count = matcher->node_count;
    for (size_t step = 1; step <= count; step++) {
        size_t at = from_start ? step - 1 : count - step;
        dhi_nodes near = edges[matcher->nodes[at]->number];
        size_t found = 0;
        for (size_t i = 0; i < near.count; i++)
            if (near.items[i] && nearest[near.items[i]->number] > found)
                found = nearest[near.items[i]->number];
        matcher->of_node[at].nearest = found;
        nearest[matcher->nodes[at]->number] = matcher->of_node[at].family == family ? step : found;
    }
    size_t lowest = SIZE_MAX;
    for (size_t step = count; step > 0; step--) {
        node_state *node = &matcher->of_node[from_start ? step - 1 : count - step];
        if (node->family != family)
            continue;
        node->pinned &= lowest >= step;
        lowest = node->nearest < lowest ? node->nearest : lowest;
    }
}

/* With as many calls as nodes, a pinned node has the same rank in every order of the graph. */
static void match_by_rank(const body_matcher *matcher, size_t family) {
    for (size_t i = 0; i < matcher->node_count; i++)
        matcher->of_node[i].pinned = true;
    unpin_loose_members(matcher, family, true);
    unpin_loose_members(matcher, family, false);
    for (size_t i = 0, at = 0; i < matcher->body->call_count; i++) {
        if (matcher->of_call[i].family != family)
            continue;
        while (matcher->of_node[at].family != family)
            at++;
        if (matcher->of_node[at].pinned)
            matcher->body->calls[i].node = matcher->nodes[at];
        at++;
    }
}

/* Grows away from the chosen end of the program, and is never 0, which stands for no bound. */
static size_t distance_of(size_t at, bool from_start) {
    return from_start ? at + 1 : SIZE_MAX - at;
}

/* A node cannot run before the placed nodes that its edges lead back to. This counts each member as
 * ready at the first rank that lies beyond all of those. */
static void count_ready_members(const body_matcher *matcher, size_t family, size_t count,
                                bool from_start) {
    const dhi_body *body = matcher->body;
    const dhi_nodes *edges = from_start ? body->index->producers : body->index->consumers;
    for (size_t step = 0; step < matcher->node_count; step++) {
        size_t at = from_start ? step : matcher->node_count - 1 - step;
        size_t number = matcher->nodes[at]->number;
        size_t bound = body->placed[number] ? distance_of(body->placed[number] - 1, from_start) : 0;
        for (size_t i = 0; i < edges[number].count; i++)
            if (edges[number].items[i] && body->by_node[edges[number].items[i]->number] > bound)
                bound = body->by_node[edges[number].items[i]->number];
        body->by_node[number] = bound;
        if (matcher->of_node[at].family != family)
            continue;
        size_t low = 0;
        for (size_t high = count - 1; low < high;) {
            size_t middle = low + (high - low) / 2;
            if (matcher->ranks[middle].distance < bound)
                low = middle + 1;
            else
                high = middle;
        }
        matcher->ranks[low].ready++;
        matcher->ranks[low].node = matcher->nodes[at];
    }
}

/* With as many calls as nodes, a call is settled where only one node is both ready and unused. */
static void match_by_neighbours(const body_matcher *matcher, size_t family, bool from_start) {
    const dhi_body *body = matcher->body;
    size_t count = 0;
    for (size_t step = 0; step < body->call_count; step++) {
        size_t i = from_start ? step : body->call_count - 1 - step;
        if (matcher->of_call[i].family == family)
            matcher->ranks[count++] =
                (rank){&body->calls[i], distance_of(body->calls[i].at, from_start)};
    }
    count_ready_members(matcher, family, count, from_start);
    for (size_t i = 0, ready_earlier = 0; i < count; i++) {
        if (ready_earlier == i && matcher->ranks[i].ready == 1)
            matcher->ranks[i].call->node = matcher->ranks[i].node;
        ready_earlier += matcher->ranks[i].ready;
    }
}

static void match_family(const body_matcher *matcher, size_t family, bool order_holds) {
    const dhi_body *body = matcher->body;
    const dhm_node *first = NULL;
    size_t nodes = 0;
    size_t calls = 0;
    bool one_source = true; /* the nodes are all parts of one source op */
    for (size_t i = 0; i < matcher->node_count; i++) {
        const dhm_node *node = matcher->nodes[i];
        if (matcher->of_node[i].family != family)
            continue;
        one_source &= !first || (node->info.handle == first->info.handle && !node->subgraphs.count);
        first = first ? first : node;
        nodes++;
    }
    for (size_t i = 0; i < body->call_count; i++)
        calls += matcher->of_call[i].family == family;
    if (one_source && calls <= nodes) {
        for (size_t i = 0; i < body->call_count; i++)
            if (matcher->of_call[i].family == family)
                body->calls[i].node = first;
    } else if (!order_holds && calls == nodes) {
        match_by_neighbours(matcher, family, true);
        match_by_neighbours(matcher, family, false);
        match_by_rank(matcher, family);
    }
}

/* A call that is no node's op may have been made of any of them by a later pass. */
static void mark_unseen_as_candidates(const body_matcher *matcher) {
    const dhi_body *body = matcher->body;
    bool stray = false;
    for (size_t i = 0; i < body->call_count; i++)
        stray |= body->calls[i].kernel && !matcher->of_call[i].family;
    for (size_t i = 0; stray && i < matcher->node_count; i++)
        if (body->fates[matcher->nodes[i]->number] == DHI_FATE_UNSEEN)
            body->fates[matcher->nodes[i]->number] = DHI_FATE_CANDIDATE;
}

static void match_calls(body_matcher *matcher) {
    const dhi_body *body = matcher->body;
    for (size_t i = 0; i < body->call_count && matcher->families < MOST_FAMILIES; i++)
        if (!matcher->of_call[i].is_classified && body->calls[i].kernel)
            start_family(matcher, i);
    mark_unseen_as_candidates(matcher);
    bool order_holds = !body->reordered && match_in_order(matcher);
    for (size_t family = 1; family <= matcher->families; family++)
        match_family(matcher, family, order_holds);
}

dhm_status dhi_match_body(const dhi_body *body, dhm_error *error) {
    body_matcher matcher = {.body = body,
                            .nodes = body->graph->nodes.items,
                            .node_count = body->graph->nodes.count,
                            .of_call = dhi_calloc(body->call_count, sizeof(call_state)),
                            .of_node = dhi_calloc(body->graph->nodes.count, sizeof(node_state)),
                            .ranks = dhi_calloc(body->call_count, sizeof(rank))};
    dhm_status status = dhi_allocated(matcher.of_call && matcher.of_node && matcher.ranks, error);
    if (status == DHM_OK)
        match_calls(&matcher);
    free(matcher.of_call);
    free(matcher.of_node);
    free(matcher.ranks);
    return status;
}
