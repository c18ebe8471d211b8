/* Finds the nodes of the subgraphs that execution providers compiled.
 *
 * A node that no kernel has ran after the kernels that feed it, and before those that read it.
 * Where just one compiled kernel lies in that window, the node is that kernel's:
 *
 *     model:    MatMul -> Tanh -> Gemm -> Softmax
 *     kernels:  subgraph 0, Tanh, subgraph 1
 *
 * MatMul is in subgraph 0, and the last two are in subgraph 1. Parallel branches can leave two in a
 * window, and then only the session's assignment (assignment.c) settles it. */
#include "base/number.h"
#include "runtimes/onnxruntime/matching.h"
#include "runtimes/onnxruntime/rules.h"

/* Positions among the kernels, from `first` up to but not including `end`. */
typedef struct window {
    size_t first, end;
} window;

typedef struct settler {
    dhi_ort_matching *matching;
    window *windows;         /* by node number */
    size_t *compiled_before; /* by position: how many compiled kernels come before it */
    DHI_VEC(dhi_ort_kernel *) compiled;
} settler;

static window overlap(window a, window b) {
    return (window){a.first > b.first ? a.first : b.first, a.end < b.end ? a.end : b.end};
}

static size_t position_of(const settler *self, const dhi_ort_kernel *kernel) {
    return (size_t)(kernel - self->matching->kernels.items);
}

static void find_windows(settler *self) {
    const dhi_ort_matching *matching = self->matching;
    size_t count = matching->index->method->nodes.count;
    for (size_t i = 0; i < count; i++) {
        const dhi_ort_kernel *owner = matching->owners[i];
        window *own = &self->windows[i];
        *own = owner ? (window){position_of(self, owner), position_of(self, owner) + 1}
                     : (window){0, matching->kernels.count};
        dhi_nodes producers = matching->index->producers[i];
        for (size_t j = 0; !owner && !matching->folded[i] && j < producers.count; j++)
            if (producers.items[j])
                *own = overlap(*own,
                               (window){self->windows[producers.items[j]->number].first, own->end});
    }
    for (size_t i = count; i-- > 0;) {
        dhi_nodes consumers = matching->index->consumers[i];
        window *own = &self->windows[i];
        for (size_t j = 0; !matching->owners[i] && !matching->folded[i] && j < consumers.count; j++)
            *own = overlap(*own, (window){0, self->windows[consumers.items[j]->number].end});
    }
}

static dhi_ort_kernel *only_compiled(const settler *self, window span) {
    size_t before = self->compiled_before[span.first];
    return self->compiled_before[span.end] == before + 1 ? self->compiled.items[before] : NULL;
}

/* Its nodes are members, and none is an anchor: the kernel is no one node's. */
static void take(settler *self, dhi_ort_kernel *kernel, const dhm_node *node) {
    dhi_ort_claim(self->matching, kernel, node);
    kernel->anchor = NULL;
}

static const dhm_node *assigned_node(const settler *self, const dhm_instruction *call, size_t at) {
    dhi_nodes nodes = dhi_index_with_handle(self->matching->index, call->handles[at]);
    return nodes.count ? nodes.items[0] : NULL;
}

/* Whether some node of the call may have written the kernel's first result. */
static bool gives_result(const settler *self, const dhm_instruction *call,
                         const dhi_ort_kernel *kernel) {
    bool gives = !kernel->logged->outputs.count;
    for (size_t i = 0; !gives && i < call->handle_count; i++) {
        const dhm_node *node = assigned_node(self, call, i);
        gives = node && (node->info.output_count > 1 ||
                         dhi_ort_may_write(kernel, kernel->logged->outputs.items[0].shape,
                                           dhm_node_output(node, 0)));
    }
    return gives;
}

/* The window that all the call's nodes share; empty where one ran as a kernel of its own. */
static window window_of(const settler *self, const dhm_instruction *call) {
    window span = {0, self->matching->kernels.count};
    for (size_t i = 0; i < call->handle_count; i++) {
        const dhm_node *node = assigned_node(self, call, i);
        span = node ? overlap(span, self->windows[node->number]) : span;
    }
    return span;
}

static bool ran_alone(const settler *self, const dhm_instruction *call) {
    const dhm_node *node = call->handle_count == 1 ? assigned_node(self, call, 0) : NULL;
    return node && self->matching->owners[node->number];
}

/* A compiled kernel's name ends in its number among the subgraphs of all providers. */
static int64_t number_of(const dhi_ort_kernel *kernel) {
    dhi_str name = dhi_str_of(kernel->name);
    int64_t number;
    return dhi_parse_integer(dhi_str_from(name, dhi_str_find_last(name, "_") + 1), &number) ? number
                                                                                            : -1;
}

static int compare_numbers(const void *a, const void *b) {
    int64_t left = number_of(*(dhi_ort_kernel *const *)a);
    int64_t right = number_of(*(dhi_ort_kernel *const *)b);
    return DHI_ORDER(left, right);
}

/* The assignment lists the subgraphs in the order of their numbers. Returns whether they pair off
 * with the kernels, with nothing against it in providers, edges or shapes; and takes their nodes if
 * `commits`. */
static bool pair_off(settler *self, dhi_ort_kernel *const *numbered, bool commits) {
    const dhm_method *method = self->matching->index->method;
    size_t paired = 0;
    for (size_t i = 0; i < method->instructions.count; i++) {
        const dhm_instruction *call = &method->instructions.items[i]->call;
        dhi_ort_kernel *kernel = paired < self->compiled.count ? numbered[paired] : NULL;
        if (!kernel || ran_alone(self, call) ||
            !dhi_str_starts(dhi_str_of(kernel->name), call->backend))
            continue;
        window span = window_of(self, call);
        if (position_of(self, kernel) < span.first || position_of(self, kernel) >= span.end ||
            !gives_result(self, call, kernel))
            return false;
        paired++;
        for (size_t j = 0; commits && j < call->handle_count; j++) {
            dhi_nodes nodes = dhi_index_with_handle(self->matching->index, call->handles[j]);
            for (size_t k = 0; k < nodes.count; k++)
                if (!self->matching->owners[nodes.items[k]->number])
                    take(self, kernel, nodes.items[k]);
        }
    }
    return paired == self->compiled.count;
}

static void follow_assignment(settler *self) {
    size_t count = self->compiled.count;
    dhi_ort_kernel **numbered = (dhi_ort_kernel **)dhi_calloc(count, sizeof *numbered);
    self->matching->out_of_memory |= !numbered;
    if (!numbered)
        return;
    memcpy((void *)numbered, (const void *)self->compiled.items, count * sizeof *numbered);
    dhi_sort((void *)numbered, count, sizeof *numbered, compare_numbers);
    find_windows(self);
    self->matching->defies_assignment =
        !pair_off(self, numbered, false) || !pair_off(self, numbered, true);
    free((void *)numbered);
}

static void settle(settler *self) {
    dhi_ort_matching *matching = self->matching;
    const dhi_node_vec *nodes = &matching->index->method->graph.nodes;
    if (matching->index->method->instructions.count)
        follow_assignment(self);
    find_windows(self);
    for (size_t i = 0; i < nodes->count; i++) {
        const dhm_node *node = nodes->items[i];
        dhi_ort_kernel *kernel = only_compiled(self, self->windows[node->number]);
        if (kernel && dhi_ort_is_spare(matching, node) &&
            !dhi_ort_among(node->info.op, "Identity Dropout"))
            take(self, kernel, node);
    }
}

void dhi_ort_settle_partitions(dhi_ort_matching *matching) {
    settler self = {.matching = matching,
                    .windows = dhi_calloc(matching->index->method->nodes.count, sizeof(window)),
                    .compiled_before = dhi_calloc(matching->kernels.count + 1, sizeof(size_t))};
    matching->out_of_memory |= !self.windows || !self.compiled_before;
    for (size_t i = 0; !matching->out_of_memory && i < matching->kernels.count; i++) {
        dhi_ort_kernel *kernel = &matching->kernels.items[i];
        matching->out_of_memory |=
            kernel->naming == DHI_ORT_COMPILED && !dhi_vec_push(&self.compiled, kernel);
        self.compiled_before[i + 1] = self.compiled.count;
    }
    if (!matching->out_of_memory && self.compiled.count)
        settle(&self);
    free(self.windows);
    free(self.compiled_before);
    free((void *)self.compiled.items);
}
