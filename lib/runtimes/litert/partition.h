/* Aligns the rows of one XNNPACK partition with its operators, by XNNPACK's rules.
 *
 * A table lists a row once, however many partitions have that type at that number. So a later
 * partition's rows may lack some numbers. If they are 0, 2 and 3, an earlier row with the number 1
 * was merged, and gives the missing event's type. An earlier merged 4 may be this partition's too.
 */
#ifndef DHI_LITERT_PARTITION_H
#define DHI_LITERT_PARTITION_H

#include "correlate/backend.h"
#include "runtimes/executorch/xnnpack/infer.h"
#include "runtimes/litert/layout.h"

/* What the partitions of one pass through a subgraph share. Free `merged` afterwards. */
typedef struct dhi_litert_pass {
    bool runs_halves;             /* the delegate was told to compute floats in 16 bits */
    DHI_VEC(dhi_xnn_name) merged; /* by number: what the merged rows so far may be */
} dhi_litert_pass;

typedef struct dhi_litert_fit {
    dhi_xnn_inference inference; /* its verdicts go by the rows' numbers */
    bool is_contradicted;        /* no rewrite could explain why they do not align */
} dhi_litert_fit;

/* Call it for each partition in turn. Free the inference's arena whatever the result. */
dhm_status dhi_litert_fit_partition(dhi_litert_pass *pass, dhi_litert_operator *const *operators,
                                    size_t operator_count, dhi_sites rows, dhi_litert_fit *fit,
                                    dhm_error *error);

#endif
