/* A kernel in the place of another standard op: a late pass's work, or a sign of a stale record.
 *
 * A record is the same in both cases, since it holds no graph from after such a pass. But a pass
 * keeps the model's results, so the two ops' names say something. `clamp` can stand for `relu`,
 * whereas `gelu` alone cannot. */
#ifndef DHI_IMPORT_SWAPS_H
#define DHI_IMPORT_SWAPS_H

#include "map/index.h"

typedef enum dhi_swap {
    DHI_SWAP_UNCLEAR,
    DHI_SWAP_EQUIVALENT,    /* with the right arguments, the kernel gives its op's results */
    DHI_SWAP_OTHER_FUNCTION /* it cannot, unless other kernels help */
} dhi_swap;

/* Whether the kernel is one of the standard ones, which any model may have. */
bool dhi_kernel_is_standard(const char *kernel);

/* What it means that `kernel` runs in the place of the nodes of `listed`. */
dhi_swap dhi_judge_swap(const dhi_index *index, const dhm_instruction *listed, const char *kernel);

/* Gives the map a note where swapped kernels have kept their source. It needs only what a sidecar
 * holds, so the doubt outlives the record. */
dhm_status dhi_note_swaps(dhm_map *map, dhm_error *error);

#endif
