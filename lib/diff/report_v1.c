/* Estimates the quantiles that the first release's reports lack, from their rows' percentiles. */
#include "diff/timings.h"

#include <math.h>

/* With up to ten runs the 90th percentile is a blend of the slowest two. The slowest is known, so
 * the other can be taken out again, and a warm-up does not seem to spread over several runs. */
static double quantile_at(dhi_percentiles known, size_t runs, double share) {
    double shares[] = {0, 0.1, 0.5, 0.9, 1};
    double values[] = {known.min, known.p10, known.p50, known.p90, known.max};
    if (runs > 3 && runs <= 10) {
        double blend = 0.9 * (double)(runs - 1) - (double)(runs - 2);
        shares[3] = (double)(runs - 2) / (double)(runs - 1);
        values[3] = fmax(known.p50, (known.p90 - blend * known.max) / (1 - blend));
    }
    size_t at = 1;
    while (at + 1 < DHI_COUNT(shares) && share > shares[at])
        at++;
    double along = (share - shares[at - 1]) / (shares[at] - shares[at - 1]);
    return values[at - 1] + along * (values[at] - values[at - 1]);
}

static dhm_status estimate_row(dhi_noise *noise, dhi_percentiles known, size_t runs,
                               dhi_arena *arena, dhm_error *error) {
    size_t count = !known.are_known || !runs  ? 1
                   : runs < DHI_ROW_QUANTILES ? runs
                                              : DHI_ROW_QUANTILES;
    double *items = dhi_arena_alloc(arena, count, sizeof *items);
    DHI_TRY(dhi_allocated(items, error));
    for (size_t i = 0; i < count; i++)
        items[i] = count > 1 ? quantile_at(known, runs, (double)i / (double)(count - 1))
                             : noise->stats[DHI_STAT_MEAN];
    noise->quantiles = (dhi_quantiles){items, count};
    noise->stats[DHI_STAT_MIN] = items[0];
    noise->stats[DHI_STAT_MEDIAN] = count > 1 ? known.p50 : items[0];
    return DHM_OK;
}

/* Runs that spread evenly, with the standard error that the report gives. */
static dhi_percentiles spread_by_error(const dhi_noise *noise, size_t runs) {
    double mean = noise->stats[DHI_STAT_MEAN];
    double reach = fmin(mean, noise->error * sqrt(3 * (double)runs));
    return (dhi_percentiles){noise->error > 0,   mean - reach, mean - 0.8 * reach, mean,
                             mean + 0.8 * reach, mean + reach};
}

/* A method varies as the sum of its rows does, scaled to its own mean. */
static dhm_status estimate_method(dhi_noise *noise, size_t runs, dhi_noise sum, dhi_arena *arena,
                                  dhm_error *error) {
    double mean = noise->stats[DHI_STAT_MEAN];
    if (sum.stats[DHI_STAT_MEAN] <= 0 || sum.quantiles.count < 2)
        return estimate_row(noise, spread_by_error(noise, runs), runs, arena, error);
    double scale = mean / sum.stats[DHI_STAT_MEAN];
    for (size_t i = 0; i < sum.quantiles.count; i++)
        sum.quantiles.items[i] *= scale;
    noise->quantiles = sum.quantiles;
    noise->stats[DHI_STAT_MEDIAN] = scale * sum.stats[DHI_STAT_MEDIAN];
    noise->stats[DHI_STAT_MIN] = scale * sum.stats[DHI_STAT_MIN];
    return DHM_OK;
}

static dhm_status estimate_all(dhm_timings *timings, const dhi_percentiles *rows, dhi_table *paces,
                               dhm_error *error) {
    dhi_arena *arena = &timings->arena;
    dhi_noise *sums = dhi_arena_alloc(&paces->arena, timings->paces.count, sizeof *sums);
    DHI_TRY(dhi_allocated(sums, error));
    for (size_t i = 0; i < timings->paces.count; i++) {
        dhi_slot *slot =
            dhi_pace_slot(paces, timings->paces.items[i].method, timings->paces.items[i].unit);
        DHI_TRY(dhi_allocated(slot, error));
        slot->number = i + 1;
    }
    for (size_t i = 0; i < timings->rows.count; i++) {
        dhi_timing *row = &timings->rows.items[i];
        const dhi_slot *slot = dhi_pace_slot(paces, row->method, row->unit);
        DHI_TRY(dhi_allocated(slot, error));
        size_t runs = slot->number ? timings->paces.items[slot->number - 1].runs : 1;
        if (!row->noise.quantiles.count)
            DHI_TRY(estimate_row(&row->noise, rows[i], runs, arena, error));
        if (slot->number)
            DHI_TRY(dhi_noise_add(&sums[slot->number - 1], &row->noise, arena, error));
    }
    for (size_t i = 0; i < timings->paces.count; i++) {
        dhi_noise *noise = &timings->paces.items[i].noise;
        if (noise->quantiles.count)
            continue;
        timings->lacks_medians = true;
        DHI_TRY(estimate_method(noise, timings->paces.items[i].runs, sums[i], arena, error));
    }
    return DHM_OK;
}

dhm_status dhi_estimate_quantiles(dhm_timings *timings, const dhi_percentiles *rows,
                                  dhm_error *error) {
    dhi_table paces = {0};
    dhm_status status = estimate_all(timings, rows, &paces, error);
    dhi_table_free(&paces);
    return status;
}
