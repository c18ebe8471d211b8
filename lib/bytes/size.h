/* The inside of a dhm_size and of its views.
 *
 * size.c has the program's importer label its pieces. tally.c then gives each byte to one piece,
 * duplicates.c links the constants that are alike, and findings.c lists what could be saved.
 * size_view.c groups the pieces into rows. */
#ifndef DHI_BYTES_SIZE_H
#define DHI_BYTES_SIZE_H

#include "bytes/program.h"

#include <dhmap/size.h>

typedef enum dhi_waste { DHI_DUPLICATE, DHI_UNREAD, DHI_LEFT_FLOAT, DHI_WASTES } dhi_waste;

typedef struct dhi_size_finding {
    dhi_waste waste;
    uint64_t bytes;
    const dhi_piece *piece; /* of duplicates, the first */
} dhi_size_finding;

struct dhm_size {
    dhi_layout layout; /* its pieces are in the order of the files' bytes */
    uint64_t total, duplicated;
    bool has_sources;
    DHI_VEC(dhi_size_finding) findings; /* by waste, and the largest first */
    const char *warning, *note;         /* either may be NULL */
};

typedef enum dhi_size_by {
    DHI_SIZE_BY_MODULE,
    DHI_SIZE_BY_OP,
    DHI_SIZE_BY_KIND,
    DHI_SIZE_BY_DTYPE,
    DHI_SIZE_BY_BACKEND,
    DHI_SIZE_VIEWS
} dhi_size_by;

struct dhm_size_view {
    const dhm_size *size, *base;
    dhi_size_by by;
    bool has_limit;
    double limit;
    DHI_VEC(dhm_size_row) rows;
    dhi_arena arena;
};

/* Sorts the pieces and fills their `own`. Fails where two overlap. */
dhm_status dhi_tally_pieces(dhi_layout *layout, dhm_error *error);

/* Fills the sorted pieces' `next_copy` and `is_copy`. */
dhm_status dhi_link_duplicates(dhi_layout *layout, dhm_error *error);

dhm_status dhi_list_findings(dhm_size *size, dhm_error *error);

/* The word for a kind, and for a waste. */
const char *dhi_byte_kind_name(dhi_byte_kind kind);
const char *dhi_waste_name(dhi_waste waste);

/* The place that a piece is charged to. For one that nothing reads, all of it is unknown. */
const dhi_origin *dhi_piece_origin(const dhi_piece *piece);

/* What to call a piece that no source op is charged with, as "(padding)". NULL when out of memory.
 */
const char *dhi_piece_label(const dhi_piece *piece, dhi_arena *arena);

/* Whether it is a constant whose first reader is a source op. */
static inline bool dhi_piece_has_source(const dhi_piece *piece) {
    return dhi_piece_is_constant(piece) && dhi_piece_origin(piece)->node;
}

#endif
