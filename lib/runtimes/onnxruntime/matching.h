/* Matches the kernels that ONNX Runtime ran with the nodes of a model, which it may have optimised.
 *
 * Each kernel first gets one node, its anchor: by name (anchor.c), or else by when it ran
 * (order.c). It then takes the neighbours that did not run and that its kind of fusion explains
 * (fusions.c). The nodes that are left go to the subgraphs that providers compiled
 * (partitions.c). Before any guess, fit.c weighs whether this is the model that ran. */
#ifndef DHI_ONNXRUNTIME_MATCHING_H
#define DHI_ONNXRUNTIME_MATCHING_H

#include "correlate/backend.h"
#include "runtimes/onnxruntime/dialect.h"

/* What a kernel's name says. */
typedef enum dhi_ort_naming {
    DHI_ORT_NAMED,     /* it is a node's */
    DHI_ORT_RENAMED,   /* it is made from a node's or a tensor's */
    DHI_ORT_ANONYMOUS, /* it is made from the kernel's type */
    DHI_ORT_INSERTED,  /* a change of layout, type or device that the model lacks */
    DHI_ORT_COMPILED,  /* a subgraph that an execution provider took whole */
    DHI_ORT_OBSCURE,   /* it fits the model but singles out no node */
    DHI_ORT_MISFIT,    /* the model has it for a node of another type */
    DHI_ORT_STRANGER   /* the model has no such node */
} dhi_ort_naming;

typedef struct dhi_ort_kernel {
    const char *name;
    const char *type;     /* "" where the trace states none */
    const char *provider; /* may be NULL */
    const dhi_onnxruntime_node *logged;
    uint32_t track; /* of its last event in the first run, or DHI_NONE */
    uint64_t start; /* likewise */
    dhi_ort_naming naming;
    bool has_other_shapes; /* than its anchor, which it therefore loses */
    bool is_blocked;       /* it works in the NCHWc layout */
    const dhm_node *anchor;
    const dhm_node *last; /* where the search for later members goes on */
    DHI_VEC(const dhm_node *) members;
} dhi_ort_kernel;

typedef struct dhi_ort_matching {
    const dhi_index *index;
    DHI_VEC(dhi_ort_kernel) kernels; /* in order of their first run */
    dhi_ort_kernel **owners;         /* by node number; NULL for a node that no kernel has */
    bool *folded;                    /* by node number: a constant, or computed from constants */
    bool *disputed;         /* by node number: it may be in a kernel that found no anchor */
    bool defies_assignment; /* the map lists partitions that the kernels do not bear out */
    bool out_of_memory;
} dhi_ort_matching;

/* The stages, in the order in which they run. Each leaves a failure in `out_of_memory`. */
void dhi_ort_anchor_by_name(dhi_ort_matching *matching);
void dhi_ort_weigh(dhi_ort_matching *matching, bool has_whole_run, dhi_evidence *evidence);
void dhi_ort_find_folded(dhi_ort_matching *matching);
void dhi_ort_anchor_by_order(dhi_ort_matching *matching);
void dhi_ort_absorb_fused(dhi_ort_matching *matching);
void dhi_ort_settle_partitions(dhi_ort_matching *matching);

/* shapes.c. These two say yes wherever the profile or the model does not state the shapes. */
bool dhi_ort_shapes_fit(const dhi_ort_matching *matching, const dhi_ort_kernel *kernel,
                        const dhm_node *node);
bool dhi_ort_may_write(const dhi_ort_kernel *kernel, dhi_shape logged, const dhm_value *value);

/* Gives the site what its kernel logged, as far as that can stand for the model's own values. */
dhm_status dhi_ort_give_shapes(const dhi_ort_matching *matching, const dhi_ort_kernel *kernel,
                               dhi_site *site, dhi_arena *arena, dhm_error *error);

/* Whether a quantized product has a bias that its anchor lacks. It must have logged its shapes. */
bool dhi_ort_took_bias(const dhi_ort_kernel *kernel);

/* Whether no kernel has the node, it is no constant, and no kernel without an anchor might hold it.
 */
static inline bool dhi_ort_is_spare(const dhi_ort_matching *matching, const dhm_node *node) {
    return node && !matching->owners[node->number] && !matching->folded[node->number] &&
           !matching->disputed[node->number];
}

/* Whether the name is of a kind that ONNX Runtime inserts, whatever the model. */
bool dhi_ort_is_inserted(dhi_str name, const char *type);

/* Makes the node one of the kernel's members; the first is its anchor. */
static inline void dhi_ort_claim(dhi_ort_matching *matching, dhi_ort_kernel *kernel,
                                 const dhm_node *node) {
    if (!kernel->anchor)
        kernel->anchor = kernel->last = node;
    matching->owners[node->number] = kernel;
    matching->out_of_memory |= !dhi_vec_push(&kernel->members, node);
}

#endif
