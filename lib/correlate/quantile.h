/* Order statistics by selection, which costs less than sorting where few are wanted.
 *
 * Point a ranking at some values, which it then reorders, and ask for ranks or quantiles in rising
 * order. */
#ifndef DHI_CORRELATE_QUANTILE_H
#define DHI_CORRELATE_QUANTILE_H

#include <stddef.h>
#include <stdint.h>

/* Set the first three fields, for at least one value in all. */
typedef struct dhi_ranking {
    uint64_t *values;
    size_t count;
    size_t zeros;   /* further values of 0, which take no room */
    size_t settled; /* values before this are no larger than any from it on */
} dhi_ranking;

/* Sorts the values, after which any ranks may be asked for in any order. */
void dhi_rank_all(dhi_ranking *sorted);

/* From 0 for the smallest. A rank may be asked for again, but none that was passed over. */
double dhi_value_of_rank(dhi_ranking *sorted, size_t rank);

/* For a `share` from 0 to 1. It interpolates linearly between ranks, as NumPy does. */
double dhi_quantile(dhi_ranking *sorted, double share);

#endif
