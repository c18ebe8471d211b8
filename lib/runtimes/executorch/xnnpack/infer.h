/* From the events of one XNNPACK call, in order, to source ops. */
#ifndef DHI_EXECUTORCH_XNNPACK_INFER_H
#define DHI_EXECUTORCH_XNNPACK_INFER_H

#include "runtimes/executorch/xnnpack/claims.h"

typedef struct dhi_xnn_inference {
    dhi_xnn_verdict *verdicts; /* one for each event; NULL where the events do not align */
    char why[DHI_WHY_SIZE];    /* they do not */
    bool is_too_open;          /* they may well align, but in too many ways to follow */
    dhi_arena arena;
} dhi_xnn_inference;

/* With a NULL source it only tells whether the events align. Free the inference's arena whatever
 * the result. */
dhm_status dhi_xnn_infer(const dhi_xnn_source *source, const dhm_instruction *partition,
                         const char *const *event_names, size_t event_count,
                         dhi_xnn_inference *inference, dhm_error *error);

#endif
