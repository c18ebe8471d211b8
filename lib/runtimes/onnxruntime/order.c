/* Anchors anonymous kernels by replaying the run over the model's edges.
 *
 * A node is possible from when its inputs are there until its result is used. A kernel takes a
 * node only where no other of its family is possible, so wherever there is doubt, more nodes are
 * kept possible and never fewer.
 *
 *     model:    A -> Erf1 -> B -> Erf2 -> C
 *     kernels:  A, "Gelu", B, "Gelu_token_1", C
 *
 * When the first Gelu runs, Erf2 still waits for B, so Erf1 is the only answer. If Erf2 read A
 * instead, both would be possible; but B needs Erf1 before the next Gelu runs, so it is Erf1
 * again. If only C read them both, neither Gelu would get an anchor. */
#include "runtimes/onnxruntime/matching.h"
#include "runtimes/onnxruntime/node_names.h"
#include "runtimes/onnxruntime/rules.h"

enum { MOST_RIVALS = 64 };

typedef struct family {
    size_t kernels, nodes;
    bool is_made_up;    /* its kernels need not stand for any of its nodes */
    size_t next_kernel; /* used while linking the kernels */
    const dhm_node *possible[MOST_RIVALS];
    size_t possible_count;
    bool overflowed;
} family;

typedef struct node_state {
    family *family;  /* NULL unless it could anchor an anonymous kernel */
    size_t waiting;  /* inputs that are not there yet */
    size_t deadline; /* the first kernel known to need its result */
    bool released;   /* its result may be there */
    bool doubted;    /* an earlier kernel may have run it */
} node_state;

typedef struct kernel_state {
    family *family;
    size_t next; /* of its family, or SIZE_MAX */
} kernel_state;

typedef struct replay {
    dhi_ort_matching *matching;
    dhi_table families;
    node_state *nodes;
    kernel_state *kernels;
    const dhm_node **ready; /* a stack, which each node enters at most once */
    size_t ready_count;
} replay;

static bool is_unnamed(const dhm_node *node) {
    dhi_str name = dhi_str_of(node->info.name);
    return dhi_str_strip_prefix(&name, node->info.op) && dhi_str_starts(name, DHI_ONNX_UNNAMED);
}

/* Passes also make up kernels such as "Cast" or "Mul_45" that stand for no node of that type. */
static bool may_anchor(const dhi_ort_kernel *kernel, const dhm_node *node) {
    bool is_fusion = dhi_ort_family(kernel->type) && !dhi_same(kernel->type, node->info.op);
    return dhi_ort_may_run(kernel->type, node->info.op) &&
           (is_fusion || is_unnamed(node) ||
            dhi_str_ends(dhi_str_of(kernel->name), "_new_reshape"));
}

/* Whether each of its nodes is sure to be one kernel's anchor. */
static bool pairs_off(const family *own) {
    return own->kernels == own->nodes && !own->is_made_up;
}

static dhi_str family_key(const char *type) {
    const char *key = dhi_ort_family(type);
    return dhi_str_of(key ? key : type);
}

/* Chains the anonymous kernels of each family. It fails only for want of memory. */
static dhm_status link_kernels(replay *state) {
    for (size_t i = state->matching->kernels.count; i-- > 0;) {
        const dhi_ort_kernel *kernel = &state->matching->kernels.items[i];
        if (kernel->naming != DHI_ORT_ANONYMOUS)
            continue;
        dhi_str key = family_key(kernel->type);
        dhi_slot *slot = dhi_table_put(&state->families, key.data, key.size, NULL);
        if (slot && !slot->pointer)
            slot->pointer = dhi_arena_alloc(&state->families.arena, 1, sizeof(family));
        family *own = slot ? slot->pointer : NULL;
        DHI_TRY(dhi_allocated(own, NULL));
        state->kernels[i] = (kernel_state){own, own->kernels++ ? own->next_kernel : SIZE_MAX};
        own->next_kernel = i;
    }
    return DHM_OK;
}

static size_t position_of(const replay *state, const dhi_ort_kernel *kernel) {
    return (size_t)(kernel - state->matching->kernels.items);
}

static void join_family(replay *state, const dhm_node *node) {
    dhi_str key = family_key(node->info.op);
    const dhi_slot *slot = dhi_table_find(&state->families, key.data, key.size);
    family *own = slot ? slot->pointer : NULL;
    if (!own)
        return;
    state->nodes[node->number].family = own;
    own->nodes++;
    own->is_made_up |= !dhi_ort_family(node->info.op) && !is_unnamed(node);
}

/* Consumers come later in a graph, so one pass backwards finds every deadline. */
static void list_nodes(replay *state) {
    const dhi_index *index = state->matching->index;
    for (size_t i = index->method->nodes.count; i-- > 0;) {
        node_state *node = &state->nodes[i];
        node->deadline = SIZE_MAX;
        if (state->matching->folded[i])
            continue;
        for (size_t j = 0; j < index->consumers[i].count; j++) {
            size_t consumer = index->consumers[i].items[j]->number;
            const dhi_ort_kernel *owner = state->matching->owners[consumer];
            size_t needed = owner ? position_of(state, owner) : state->nodes[consumer].deadline;
            node->deadline = needed < node->deadline ? needed : node->deadline;
            state->nodes[consumer].waiting++;
        }
        if (!state->matching->owners[i])
            join_family(state, index->method->nodes.items[i]);
    }
}

static bool is_free(const replay *state, const dhm_node *node) {
    return !state->matching->owners[node->number] && !state->matching->folded[node->number];
}

static void release(replay *state, const dhm_node *node) {
    if (state->nodes[node->number].released)
        return;
    state->nodes[node->number].released = true;
    dhi_nodes consumers = state->matching->index->consumers[node->number];
    for (size_t i = 0; i < consumers.count; i++)
        if (!--state->nodes[consumers.items[i]->number].waiting &&
            is_free(state, consumers.items[i]))
            state->ready[state->ready_count++] = consumers.items[i];
}

static void drop_expired(replay *state, family *own, size_t now) {
    size_t kept = 0;
    for (size_t i = 0; i < own->possible_count; i++) {
        const dhm_node *node = own->possible[i];
        if (is_free(state, node) && state->nodes[node->number].deadline > now)
            own->possible[kept++] = node;
        else
            release(state, node);
    }
    own->possible_count = kept;
}

/* A node that may be no anchor must not hold up its consumers. */
static void admit_ready(replay *state, size_t now) {
    while (state->ready_count) {
        const dhm_node *node = state->ready[--state->ready_count];
        family *own = state->nodes[node->number].family;
        if (own && own->possible_count == MOST_RIVALS)
            drop_expired(state, own, now);
        if (own && own->possible_count == MOST_RIVALS)
            own->overflowed = true;
        else if (own)
            own->possible[own->possible_count++] = node;
        if (!own || own->overflowed || !pairs_off(own))
            release(state, node);
    }
}

/* The only possible node, or the only one that cannot wait for the family's next kernel. */
static const dhm_node *only_answer(const replay *state, size_t now) {
    const family *own = state->kernels[now].family;
    const dhm_node *possible = NULL;
    const dhm_node *urgent = NULL;
    size_t possibilities = 0;
    size_t urgencies = 0;
    for (size_t i = 0; i < own->possible_count && !own->overflowed; i++) {
        const dhm_node *node = own->possible[i];
        if (!may_anchor(&state->matching->kernels.items[now], node))
            continue;
        possible = node;
        possibilities++;
        if (pairs_off(own) && !state->nodes[node->number].doubted &&
            state->nodes[node->number].deadline < state->kernels[now].next) {
            urgent = node;
            urgencies++;
        }
    }
    if (possibilities == 1)
        return possible;
    return urgencies == 1 ? urgent : NULL;
}

static void place_anonymous(replay *state, size_t now) {
    family *own = state->kernels[now].family;
    do {
        admit_ready(state, now);
        drop_expired(state, own, now);
    } while (state->ready_count);
    const dhm_node *answer = only_answer(state, now);
    dhi_ort_kernel *kernel = &state->matching->kernels.items[now];
    if (answer && dhi_ort_shapes_fit(state->matching, kernel, answer)) {
        dhi_ort_claim(state->matching, kernel, answer);
        return;
    }
    for (size_t i = 0; i < own->possible_count; i++) {
        state->nodes[own->possible[i]->number].doubted = true;
        release(state, own->possible[i]);
    }
}

/* HardSwish runs as a HardSigmoid and then a Mul, which has no name either. */
static void finish_hard_swish(replay *state, size_t now) {
    dhi_ort_kernel *kernel = &state->matching->kernels.items[now];
    const dhi_ort_kernel *previous = now ? kernel - 1 : NULL;
    if (!kernel->anchor && dhi_same(kernel->type, "Mul") && previous && previous->anchor &&
        dhi_same(previous->type, "HardSigmoid") && dhi_same(previous->anchor->info.op, "HardSwish"))
        dhi_ort_claim(state->matching, kernel, previous->anchor);
}

static void run_replay(replay *state) {
    const dhi_node_vec *nodes = &state->matching->index->method->nodes;
    list_nodes(state);
    for (size_t i = 0; i < nodes->count; i++)
        if (!state->nodes[i].waiting && is_free(state, nodes->items[i]))
            state->ready[state->ready_count++] = nodes->items[i];
    for (size_t now = 0; now < state->matching->kernels.count; now++) {
        const dhi_ort_kernel *kernel = &state->matching->kernels.items[now];
        if (state->kernels[now].family) {
            place_anonymous(state, now);
            finish_hard_swish(state, now);
        }
        if (kernel->anchor)
            release(state, kernel->anchor);
    }
}

void dhi_ort_anchor_by_order(dhi_ort_matching *matching) {
    size_t node_count = matching->index->method->nodes.count;
    replay state = {.matching = matching,
                    .nodes = dhi_calloc(node_count, sizeof(node_state)),
                    .kernels = dhi_calloc(matching->kernels.count, sizeof(kernel_state)),
                    .ready = (const dhm_node **)dhi_calloc(node_count, sizeof(dhm_node *))};
    if (state.nodes && state.kernels && state.ready && link_kernels(&state) == DHM_OK)
        run_replay(&state);
    else
        matching->out_of_memory = true;
    free(state.nodes);
    free(state.kernels);
    free((void *)state.ready);
    dhi_table_free(&state.families);
}
