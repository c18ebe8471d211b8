/* Without the program there are no steps to align, but the kinds of operator that a call logged can
 * still be held against its source ops. XNNPACK turns some kinds into others while loading, so only
 * those are compared that no rewrite makes or removes. */
#include "runtimes/executorch/xnnpack/weigh.h"

#include "runtimes/executorch/xnnpack/source.h"

#include <inttypes.h>

#define WEIGHTED (DHI_XNN_CONVS | DHI_XNN(TRANSPOSED_CONV) | DHI_XNN_PRODUCTS)
#define NEVER_INSERTED                                                                             \
    (DHI_XNN_CONVS | DHI_XNN(BATCH_MATMUL) | DHI_XNN(MAX_POOL) | DHI_XNN(SOFTMAX) |                \
     DHI_XNN(SIGMOID) | DHI_XNN(TANH) | DHI_XNN(HARDSWISH) | DHI_XNN(GELU) | DHI_XNN(ADD))
#define NEVER_REMOVED (DHI_XNN(SOFTMAX) | DHI_XNN(MAX_POOL) | DHI_XNN(MEAN))

/* With DHI_XNN_UNKNOWN where the call holds an op that we do not know, or a handle with no node. */
static dhi_xnn_types types_written(const dhi_index *index, const dhm_instruction *call) {
    enum { MOST_NODES = 256 };
    dhi_xnn_types types = call->handle_count ? 0 : DHI_XNN(UNKNOWN);
    for (size_t i = 0; i < call->handle_count; i++) {
        dhi_nodes nodes = dhi_index_with_handle(index, call->handles[i]);
        types |= nodes.count && nodes.count <= MOST_NODES ? 0 : DHI_XNN(UNKNOWN);
        for (size_t j = 0; j < nodes.count && j < MOST_NODES; j++) {
            dhi_xnn_types own = dhi_xnn_types_of_node(nodes.items[j]);
            types |= own ? own : DHI_XNN(UNKNOWN);
        }
    }
    return types;
}

static bool shows_every_kind(dhi_xnn_types logged, dhi_xnn_types written) {
    if ((logged & DHI_XNN(UNKNOWN)) || (written & DHI_XNN(UNKNOWN)))
        return true;
    logged |= logged & DHI_XNN(MEAN_SQUARED) ? DHI_XNN(MEAN) : 0;
    return !(written & NEVER_REMOVED & ~logged) && (!(written & WEIGHTED) || (logged & WEIGHTED));
}

dhm_status dhi_xnn_weigh(const dhi_index *index, const dhm_instruction *call, dhi_sites sites,
                         dhi_evidence *evidence, dhm_error *error) {
    (void)error;
    if (call->step_count)
        return DHM_OK;
    dhi_xnn_types written = types_written(index, call);
    dhi_xnn_types logged = 0;
    const char *stranger = NULL;
    for (size_t i = 0; i < sites.count; i++) {
        const char *name = sites.items[i]->what.name;
        dhi_xnn_types types = dhi_xnn_parse_name(dhi_xnn_operator_of(name)).types;
        logged |= types ? types : DHI_XNN(UNKNOWN);
        bool is_foreign_name = sites.items[i]->key.id_kind != DHM_ID_NONE && !strstr(name, " #");
        bool needs_source = types && !(types & ~NEVER_INSERTED);
        if (is_foreign_name || (needs_source && !(written & (types | DHI_XNN(UNKNOWN)))))
            stranger = name;
    }
    if (stranger)
        dhi_evidence_contradict(
            evidence, "instruction %" PRIu32 " ran %.120s, which is none of its source ops",
            call->index, stranger);
    else if (!shows_every_kind(logged, written))
        dhi_evidence_contradict(evidence, "instruction %" PRIu32 " did not run all its source ops",
                                call->index);
    return DHM_OK;
}
