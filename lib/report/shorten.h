/* Shortens the names of one column so that they can still be told apart.
 *
 * Cutting at one end would make "layer.0.intermediate.dense" and "layer.1.intermediate.dense" both
 * "..termediate.dense". Such names lose the words that most of the column shares, and then the ends
 * of their longest words, as in "..0.interm~.dense". Words with a digit are kept. */
#ifndef DHI_SHORTEN_H
#define DHI_SHORTEN_H

#include "report/grid.h"

/* Replaces each name that a plain cut to `width` would confuse with another, and each path that has
 * a number. The others are left to that cut. New names live in `arena`. */
dhm_status dhi_shorten_names(const char **names, size_t count, size_t width, dhi_fit fit,
                             dhi_arena *arena, dhm_error *error);

#endif
