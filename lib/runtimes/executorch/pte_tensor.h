/* A tensor of a program or of a weights file: its type, its sizes, and where its bytes are.
 * Failures stay in the cursor. */
#ifndef DHI_EXECUTORCH_PTE_TENSOR_H
#define DHI_EXECUTORCH_PTE_TENSOR_H

#include "runtimes/executorch/pte_schema.h"

typedef struct dhi_pte_place {
    uint64_t arena, offset; /* this is a key, so it must have no padding */
} dhi_pte_place;

typedef struct dhi_pte_tensor {
    bool is_tensor; /* all else is zero where the value is none */
    const char *dtype;
    dhi_flat_vector sizes;
    uint64_t bytes;
    bool is_bound; /* its shape is dynamic */
    bool is_planned;
    dhi_pte_place place;
    uint64_t data;         /* the position of its stored bytes among the constants, or 0 */
    uint64_t mutable_list; /* for a planned one, the list in which that is a position */
    dhi_str name;          /* may be absent */
    bool is_external;      /* its name is a key in a weights file */
} dhi_pte_tensor;

/* One of the current method's values. */
dhi_pte_tensor dhi_pte_tensor_at(dhi_pte *in, uint64_t position);

/* Reads the type, which is the first field of `table`, and the sizes in this field. */
dhi_pte_tensor dhi_pte_read_type(dhi_flat *flat, dhi_flat_table table, unsigned sizes_field);

dhi_pte_place dhi_pte_read_place(dhi_flat *flat, dhi_flat_table allocation);

#endif
