/* Where a program's bytes lie, and who reads them.
 *
 * A runtime's importer labels ranges of the files as pieces. Pieces nest: a constant may lie in a
 * delegate's payload, which lies in a segment. lib/bytes then gives each byte to the innermost
 * piece that holds it, so the labels always sum to the files' size. */
#ifndef DHI_IMPORT_LAYOUT_H
#define DHI_IMPORT_LAYOUT_H

#include "base/cursor.h"
#include "map/model.h"

/* The place in a program that reads a constant or writes a tensor. Any part may be unknown. */
typedef struct dhi_origin {
    const char *method;
    int64_t instruction; /* or -1 */
    const char *backend; /* NULL outside a delegate */
    const char *op;      /* what the program calls it */
    const dhm_node *node;
    const char *module; /* the node's; or with no node, the one that holds its whole partition */
} dhi_origin;

/* The first three are constants. */
typedef enum dhi_byte_kind {
    DHI_BYTES_WEIGHTS,
    DHI_BYTES_SCALES,
    DHI_BYTES_STATE, /* what a mutable buffer starts with */
    DHI_BYTES_DELEGATE_GRAPH,
    DHI_BYTES_PAYLOAD, /* of a backend whose format is not read */
    DHI_BYTES_INSTRUCTIONS,
    DHI_BYTES_METADATA,
    DHI_BYTES_PADDING,
    DHI_BYTE_KINDS
} dhi_byte_kind;

/* A piece may lie only inside one of an earlier tier. */
typedef enum dhi_tier {
    DHI_TIER_FILE,
    DHI_TIER_PROGRAM,
    DHI_TIER_SEGMENT,
    DHI_TIER_PAYLOAD,
    DHI_TIER_GRAPH,
    DHI_TIER_LEAF
} dhi_tier;

typedef struct dhi_piece {
    size_t file;
    uint64_t at, size;
    dhi_tier tier;
    dhi_byte_kind kind;
    const char *name, *dtype; /* of a constant; either may be NULL */
    dhi_shape shape;
    const char *const *modules; /* of a payload's partition, in the graph's order */
    size_t module_count;
    struct dhi_reading *readers, *last_reader; /* the first is charged with it */

    /* lib/bytes fills these. */
    uint64_t own;                /* its bytes that are in no piece inside it */
    struct dhi_piece *next_copy; /* the next constant with the same bytes */
    bool is_copy;                /* an earlier constant has the same bytes */
} dhi_piece;

typedef struct dhi_reading {
    dhi_origin origin;
    struct dhi_reading *next;
} dhi_reading;

typedef struct dhi_layout_file {
    dhi_input input;
    bool is_optional; /* it only lay in a folder, and counts only where the program needs it */
    bool is_nameless; /* it was given in memory */
    bool is_counted;  /* it has a piece of the first tier */
} dhi_layout_file;

typedef struct dhi_layout {
    const dhm_map *map;             /* joined with the program; may be NULL */
    dhm_map *own_map;               /* what a model that is its own source was read into */
    const char *path;               /* of the program; NULL where it is only in memory */
    DHI_VEC(dhi_layout_file) files; /* the program, and then the files of weights */
    DHI_VEC(dhi_piece *) pieces;
    dhi_table by_range;
    uint64_t absent_bytes; /* of the constants that lie in a file that was not given */
    size_t absent_count;
    dhi_arena arena;
} dhi_layout;

static inline bool dhi_piece_is_constant(const dhi_piece *piece) {
    return piece->kind <= DHI_BYTES_STATE;
}

/* Failures of the next two stay in the cursor. */

/* Adds the piece, or finds the one that has its range and tier already. NULL after a failure. */
dhi_piece *dhi_layout_add(dhi_layout *layout, dhi_cursor *cursor, dhi_piece piece);

/* `piece` may be NULL. */
void dhi_layout_add_reader(dhi_layout *layout, dhi_cursor *cursor, dhi_piece *piece,
                           const dhi_origin *reader);

/* Counts a file, whose bytes are of this kind unless a piece says otherwise. */
void dhi_layout_count_file(dhi_layout *layout, dhi_cursor *cursor, size_t file, dhi_byte_kind kind);

/* Opens a further file. The layout keeps a copy of the path. */
dhm_status dhi_layout_open_file(dhi_layout *layout, const char *path, bool is_optional,
                                dhm_error *error);

void dhi_layout_free(dhi_layout *layout);

#endif
