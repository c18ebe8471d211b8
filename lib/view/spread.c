#include "view/spread.h"

#include "correlate/quantile.h"

#include <math.h>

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
    dhi_ranking sorted = {values, count, zeros, 0};
    row->p10 = dhi_quantile(&sorted, 0.1);
    row->p50 = dhi_quantile(&sorted, 0.5);
    row->p90 = dhi_quantile(&sorted, 0.9);
    row->has_spread = true;
}
