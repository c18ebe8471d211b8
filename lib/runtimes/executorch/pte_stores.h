/* The data that a program finds by name: in its own segments, or in weights files (.ptd).
 * Failures stay in the program's cursor. */
#ifndef DHI_EXECUTORCH_PTE_STORES_H
#define DHI_EXECUTORCH_PTE_STORES_H

#include "runtimes/executorch/pte_tensor.h"

typedef struct dhi_named {
    dhi_piece range; /* where it lies, with what its file says of it */
    uint64_t bytes;  /* what its type and sizes come to, where the file gives them */
    bool is_asked_for;
    bool is_absent; /* the program asks for it, but no file has it */
} dhi_named;

/* Set the first two fields. */
typedef struct dhi_stores {
    dhi_layout *layout;
    dhi_pte *in;
    dhi_table by_key; /* -> 1 + the position in `entries` */
    DHI_VEC(dhi_named) entries;
} dhi_stores;

/* Lists the program's named data, and that of each further file of the layout. */
void dhi_stores_open(dhi_stores *stores, dhi_flat_table root);

/* The piece of a constant of `size` bytes, or NULL where no file has it. */
dhi_piece *dhi_stores_find(dhi_stores *stores, dhi_str key, uint64_t size);

/* Adds what nothing asked for, refuses a file that is another program's, and frees the stores.
 * `unseen` is a call whose payload was not read, and so may ask for any of it; it may be NULL. */
void dhi_stores_close(dhi_stores *stores, const dhi_origin *unseen);

#endif
