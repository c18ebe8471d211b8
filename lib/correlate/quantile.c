#include "correlate/quantile.h"

#include "base/vec.h"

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

static void move_least_first(uint64_t *values, size_t count) {
    size_t place = 0;
    uint64_t least = values[0];
    for (size_t i = 1; i < count; i++)
        if (values[i] < least)
            least = values[place = i];
    values[place] = values[0];
    values[0] = least;
}

/* Puts the value of `rank` in its sorted place, with none larger before it and none smaller after.
 */
static void select_rank(uint64_t *values, size_t count, size_t rank) {
    /* Bad pivots could make this quadratic, so what is left after enough rounds is sorted. */
    for (int rounds = 0; count > 1 && rounds < 96; rounds++) {
        if (rank == 0) {
            move_least_first(values, count);
            return;
        }
        uint64_t pivot = median_of_three(values[0], values[count / 2], values[count - 1]);
        size_t below = partition(values, count, pivot);
        if (rank < below) {
            count = below;
            continue;
        }
        /* Those equal to the pivot are set apart only where it made no progress otherwise. */
        size_t through = below                 ? below
                         : pivot == UINT64_MAX ? count
                                               : partition(values, count, pivot + 1);
        if (rank < through)
            return;
        values += through;
        count -= through;
        rank -= through;
    }
    dhi_sort(values, count, sizeof *values, compare_values);
}

/* Halving at the median keeps the recursion shallow, and needs no calls to a comparison. */
static void sort_values(uint64_t *values, size_t count) {
    for (; count > 1; count /= 2) {
        select_rank(values, count, count / 2);
        sort_values(values + count / 2 + 1, count - count / 2 - 1);
    }
}

void dhi_rank_all(dhi_ranking *sorted) {
    sort_values(sorted->values, sorted->count);
    sorted->settled = sorted->count;
}

double dhi_value_of_rank(dhi_ranking *sorted, size_t rank) {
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

double dhi_quantile(dhi_ranking *sorted, double share) {
    double position = share * (double)(sorted->count + sorted->zeros - 1);
    size_t rank = (size_t)position;
    double low = dhi_value_of_rank(sorted, rank);
    double fraction = position - (double)rank;
    return fraction > 0 ? low + (dhi_value_of_rank(sorted, rank + 1) - low) * fraction : low;
}
