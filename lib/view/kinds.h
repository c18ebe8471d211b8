/* The table of views: all that tells `--by op` from `--by module` and the rest.
 *
 * A kind of view says which sites share a row, and has traits that the grouping, the columns and
 * the commands go by. A new view is a value of dhm_by, and one row in kinds.c with its label. */
#ifndef DHI_VIEW_KINDS_H
#define DHI_VIEW_KINDS_H

#include "correlate/profile.h"

enum {
    DHI_VIEW_OF_MEMBERS = 1 << 0,    /* a row is a group of source ops, and lists them */
    DHI_VIEW_OF_EVENTS = 1 << 1,     /* a row is one site, and its samples are single events */
    DHI_VIEW_NESTS = 1 << 2,         /* a row's total includes the modules below it */
    DHI_VIEW_MIXES_MATCHES = 1 << 3, /* sites of every class share a row */
    DHI_VIEW_NAMED_BY_OPS = 1 << 4,
    DHI_VIEW_SHOWS_OP = 1 << 5, /* these three in the table, beside the row's name */
    DHI_VIEW_SHOWS_MODULE = 1 << 6,
    DHI_VIEW_SHOWS_SOURCE = 1 << 7,
    DHI_VIEW_COMPARES = 1 << 8, /* a diff can group by it */
    DHI_VIEW_SHOWS_KERNELS = 1 << 9
};

/* The bytes that tell one row from the others. All zero is empty. */
typedef struct dhi_row_key {
    DHI_VEC(char) bytes;
    dhi_arena labels;
    bool failed; /* out of memory */
    /* Where the site's layer is folded with its like: its module's whole folded path, and its
     * place in that module. These then tell rows apart, in place of handles. */
    const char *folded;
    uint64_t place;
} dhi_row_key;

void dhi_key_add(dhi_row_key *key, const void *bytes, size_t size);
void dhi_key_add_text(dhi_row_key *key, const char *text);

typedef struct dhi_view_kind {
    const char *name;
    const char *title; /* of the column of names */
    /* The name of the site's row, or NULL when out of memory. Where rows of one name must stay
     * apart, it adds what parts them to the key. A view of events has none. */
    const char *(*label)(dhi_row_key *key, const dhi_site *site);
    unsigned traits;
} dhi_view_kind;

/* By kernel within each op, so that a diff by kernel can still choose rows by their source. */
extern const dhi_view_kind dhi_kernels_of_ops;

/* NULL for a number that is no view. */
const dhi_view_kind *dhi_view_kind_of(dhm_by by);

#endif
