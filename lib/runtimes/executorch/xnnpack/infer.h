/* Finds the source ops of the events of one XNNPACK call, which carry a name and an order but no
 * handle. backend.c calls this for each order of events that a partition logged. The stages are:
 *
 *  1. graph.h turns the partition's steps into a graph of operators.
 *  2. origin.h finds the source ops behind each of them.
 *  3. rewrite.c replays what XNNPACK fuses and drops while loading.
 *  4. releases.h lists the runtimes that could have run, and plan.h gives each one's order.
 *  5. The events are aligned with each plan, and claims.h says what each slot stands for.
 */
#ifndef DHI_EXECUTORCH_XNNPACK_INFER_H
#define DHI_EXECUTORCH_XNNPACK_INFER_H

#include "runtimes/executorch/xnnpack/claims.h"

typedef struct dhi_xnn_inference {
    dhi_xnn_verdict *verdicts; /* one for each event; NULL where the events do not align */
    char why[DHI_WHY_SIZE];    /* the reason, where they do not */
    bool is_too_open;          /* they may well align, but in too many ways to follow */
    dhi_arena arena;
} dhi_xnn_inference;

/* With a NULL source it only tells whether the events align. Free the inference's arena whatever
 * the result. */
dhm_status dhi_xnn_infer(const dhi_xnn_source *source, const dhm_instruction *partition,
                         const char *const *event_names, size_t event_count,
                         dhi_xnn_inference *inference, dhm_error *error);

/* What is known of an event. LiteRT's summaries leave less than a whole name for some. */
typedef struct dhi_xnn_event {
    const char *text; /* for messages */
    dhi_xnn_name name;
    bool may_be_stray; /* may belong to no step */
} dhi_xnn_event;

/* Stages 3 to 5, for a host that knows each op's origin. The graph is rewritten in place. */
dhm_status dhi_xnn_infer_graph(dhi_xnn_graph *graph, const dhi_xnn_origin *origins,
                               const dhi_xnn_event *events, size_t event_count,
                               dhi_xnn_inference *inference, dhm_error *error);

#endif
