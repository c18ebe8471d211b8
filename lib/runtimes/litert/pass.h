/* Holds the rows of one pass through a subgraph against its operators.
 *
 * A builtin's row states its operator. The delegate has all the others, so layout.h gives the
 * partitions, and each has the delegate's rows that lie between the same two builtins. */
#ifndef DHI_LITERT_PASS_H
#define DHI_LITERT_PASS_H

#include "runtimes/litert/partition.h"

typedef struct dhi_litert_reading {
    dhi_xnn_verdict *verdicts; /* one for each row */
    /* Counts of rows: those that fit; those that do not; and of the latter, those that no release
     * could have logged for this model. */
    size_t fitting, misfits, contradicted;
    char why[DHI_WHY_SIZE]; /* of the first misfit */
} dhi_litert_reading;

/* The operator that a builtin's row names, or NULL where the subgraph has another there. */
dhi_litert_operator *dhi_litert_operator_of(const dhi_litert_subgraph *subgraph,
                                            const dhi_site *row);

/* The rows are in running order. The verdicts live in the arena. */
dhm_status dhi_litert_read_pass(dhi_litert_subgraph *subgraph, dhi_sites rows, dhi_arena *arena,
                                dhi_litert_reading *reading, dhm_error *error);

#endif
