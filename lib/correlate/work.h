/* What each node of a method computes and moves, and which sites ran it.
 *
 * dhi_measure_work (work.c) fills these once for each method that ran, and views then add them up
 * over a row's nodes. A figure that is not known is NaN. */
#ifndef DHI_WORK_H
#define DHI_WORK_H

#include "correlate/sizes.h"

/* Ops of one family can be compared by their rates. */
typedef enum dhi_family {
    DHI_FAMILY_NONE,
    DHI_FAMILY_PRODUCT,
    DHI_FAMILY_CONVOLUTION,
    DHI_FAMILY_DEPTHWISE,
    DHI_FAMILY_TRANSPOSED,
    DHI_FAMILY_ATTENTION
} dhi_family;

typedef struct dhi_node_work {
    /* One for each of the node's own, and at least one output; NULL for one that is not known. */
    const dhm_value **inputs, **outputs;
    size_t output_count;
    const dhi_site *site; /* of those that claim it, the one that ran least often; or NULL */
    uint32_t site_count;
    dhi_family family;
    double flops; /* of one execution; 0 unless it is heavy */
    double bytes; /* less those that pass between the nodes of one kernel */
} dhi_node_work;

/* Whether the site's time is the work of its nodes. */
static inline bool dhi_does_work(const dhi_site *site) {
    return dhi_is_claim(site->what.match) && dhi_is_timed(site->what.kind) && site->count;
}

/* Whether any of its nodes is heavy. The scope may be NULL. */
bool dhi_runs_heavy_op(const dhi_scope *scope, const dhi_site *site);

/* flops.c. Fills `family` and `flops` of a heavy node from its values. */
void dhi_count_flops(const dhm_node *node, dhi_node_work *work);

/* operands.c. Fills the scope's `operands` from its `work`. */
dhm_status dhi_list_operands(dhi_scope *scope, dhi_arena *arena, dhm_error *error);

/* kernels.c */

/* The readable name of the kernel or backend operator that the site ran; NULL for a site that only
 * dispatches, such as a run or a delegate call. */
const char *dhi_kernel_of(const dhi_site *site);

/* The data type that a kernel's name says it computes in, or NULL. The string is static. */
const char *dhi_dtype_in_name(const char *kernel);

static inline bool dhi_is_integer_dtype(const char *dtype) {
    return dtype && strstr(dtype, "int");
}

#endif
