/* Resolves a later compiler stage's entries through an earlier stage's.
 *
 * Say the first stage has "a" -> {1, 2} and "b" -> {3}, and the second has "k" from "a" and "b".
 * The composed map has "k" -> {1, 2, 3}. Where "a" itself has links, "k" inherits them, so stages
 * can be composed in any grouping. */
#ifndef DHI_COMPOSE_H
#define DHI_COMPOSE_H

#include "base/bounds.h"
#include "map/model.h"

/* Start from all zero. One resolver serves a whole map, so that it can count what dangles. */
typedef struct dhi_resolver {
    size_t dangling;
    char dangling_names[700]; /* of the first few */
    size_t copied;

    /* What the current entry leads to. */
    DHI_VEC(size_t) sources; /* positions of earlier entries */
    dhi_handle_vec handles;
    DHI_VEC(dhm_id) links;
} dhi_resolver;

/* Adds each entry of `later` to `into`, with its links replaced by what they lead to in `earlier`,
 * which may be NULL. A dangling link is counted, and is no failure. */
dhm_status dhi_resolve_entries(dhi_resolver *resolver, const char *method,
                               const dhm_entries *earlier, const dhm_instruction *later,
                               dhm_entries *into, dhm_error *error);

void dhi_resolver_free(dhi_resolver *resolver);

#endif
