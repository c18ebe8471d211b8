/* Percentiles and the other figures of a row's samples. */
#ifndef DHI_VIEW_SPREAD_H
#define DHI_VIEW_SPREAD_H

#include <dhmap/view.h>

/* Fills the row's spread from `count` values, which it reorders, and `zeros` further zeros. */
void dhi_spread(uint64_t *values, size_t count, size_t zeros, dhm_row *row);

#endif
