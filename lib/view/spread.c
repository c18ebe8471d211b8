#include "view/spread.h"

#include "base/vec.h"

#include <math.h>

static int compare_values(const void *a, const void *b) {
    return DHI_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

static uint64_t median_of_three(uint64_t a, uint64_t b, uint64_t c) {
    uint64_t low = a < b ? a : b;
    uint64_t high = a < b ? b : a;
    return c < low ? low : c > high ? high : c;
}

/* Moves the values below `limit` to the front, without a branch to mispredict, and counts them. */
static size_t partition(uint64_t *values, size_t count, uint64_t limit) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += value < limit;
    }
    return below;
}

/* Puts the value of `rank` in its sorted place, with none larger before it and none smaller after.
 */
static void select_rank(uint64_t *values, size_t count, size_t rank) {
    /* Bad pivots could make this quadratic, so what is left after enough rounds is sorted. */
    for (int rounds = 0; count > 1 && rounds < 96; rounds++) {
        uint64_t pivot = median_of_three(values[0], values[count / 2], values[count - 1]);
        size_t below = partition(values, count, pivot);
        if (rank < below) {
            count = below;
            continue;
        }
        size_t through = pivot == UINT64_MAX
                             ? count
                             : below + partition(values + below, count - below, pivot + 1);
        if (rank < through)
            return;
        values += through;
        count -= through;
        rank -= through;
    }
    dhi_sort(values, count, sizeof *values, compare_values);
}

typedef struct ranking {
    uint64_t *values;
    size_t count, zeros;
    size_t settled; /* values before this are no larger than any from it on */
} ranking;

/* Ranks are asked for in rising order, but for the one just below the last. */
static double value_at(ranking *sorted, size_t rank) {
    if (rank < sorted->zeros)
        return 0;
    rank -= sorted->zeros;
    if (rank >= sorted->settled) {
        select_rank(sorted->values + sorted->settled, sorted->count - sorted->settled,
                    rank - sorted->settled);
        sorted->settled = rank + 1;
    }
    return (double)sorted->values[rank];
}

static double percentile(ranking *sorted, double share) {
    double position = share * (double)(sorted->count + sorted->zeros - 1);
    size_t rank = (size_t)position;
    double low = value_at(sorted, rank);
    double fraction = position - (double)rank;
    return fraction > 0 ? low + (value_at(sorted, rank + 1) - low) * fraction : low;
}

void dhi_spread(uint64_t *values, size_t count, size_t zeros, dhm_row *row) {
    double samples = (double)(count + zeros);
    if (samples == 0)
        return;
    double sum = 0;
    row->min = zeros ? 0 : UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        row->min = values[i] < row->min ? values[i] : row->min;
        row->max = values[i] > row->max ? values[i] : row->max;
        sum += (double)values[i];
    }
    double mean = sum / samples;
    double squares = (double)zeros * mean * mean;
    for (size_t i = 0; i < count; i++)
        squares += ((double)values[i] - mean) * ((double)values[i] - mean);
    row->stddev = samples > 1 ? sqrt(squares / (samples - 1)) : 0;
    ranking sorted = {values, count, zeros, 0};
    row->p10 = percentile(&sorted, 0.1);
    row->p50 = percentile(&sorted, 0.5);
    row->p90 = percentile(&sorted, 0.9);
    row->has_spread = true;
}
