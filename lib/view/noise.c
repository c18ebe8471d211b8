#include "view/noise.h"

#include <math.h>

static void measure_mean(const dhi_ranking *runs, dhi_noise *noise) {
    double count = (double)(runs->count + runs->zeros);
    double sum = 0;
    for (size_t i = 0; i < runs->count; i++)
        sum += (double)runs->values[i];
    double mean = noise->stats[DHI_STAT_MEAN] = sum / count;
    double squares = (double)runs->zeros * mean * mean;
    for (size_t i = 0; i < runs->count; i++)
        squares += ((double)runs->values[i] - mean) * ((double)runs->values[i] - mean);
    noise->freedom = count - 1;
    noise->error = count > 1 ? sqrt(squares / (count - 1) / count) : 0;
}

static dhm_status measure(dhi_ranking runs, size_t most, dhi_arena *arena, dhi_noise *noise,
                          dhm_error *error) {
    size_t all = runs.count + runs.zeros;
    size_t count = all < most ? all : most;
    double *items = dhi_arena_alloc(arena, count, sizeof *items);
    DHI_TRY(dhi_allocated(items, error));
    measure_mean(&runs, noise);
    dhi_rank_all(&runs);
    for (size_t i = 0; i < count; i++)
        items[i] = count == all ? dhi_value_of_rank(&runs, i)
                                : dhi_quantile(&runs, (double)i / (double)(count - 1));
    noise->quantiles = (dhi_quantiles){items, count};
    noise->stats[DHI_STAT_MIN] = items[0];
    noise->stats[DHI_STAT_MEDIAN] = dhi_median_of(noise->quantiles);
    return DHM_OK;
}

static dhm_status measure_paces(const dhm_profile *profile, uint64_t *scratch, dhi_arena *arena,
                                dhi_view_noise *measured, dhm_error *error) {
    for (int unit = 0; unit < DHI_TIME_UNITS; unit++)
        for (size_t i = 0; i < profile->ran.count; i++) {
            const dhi_scope *scope = profile->methods.items[profile->ran.items[i]];
            if (!scope->has_unit[unit])
                continue;
            dhi_pace *pace = &measured->paces[measured->pace_count++];
            pace->method = dhm_profile_method(profile, i, &pace->runs);
            pace->phase = scope->phase;
            pace->unit = (dhm_unit)unit;
            for (size_t run = 0; run < scope->runs; run++)
                scratch[run] = scope->run_list[run]->wall[unit];
            DHI_TRY(measure((dhi_ranking){scratch, scope->runs}, DHI_METHOD_QUANTILES, arena,
                            &pace->noise, error));
        }
    return DHM_OK;
}

dhm_status dhi_measure_noise(const dhm_view *view, dhi_arena *arena, dhi_view_noise *measured,
                             dhm_error *error) {
    const dhm_profile *profile = view->profile;
    *measured = (dhi_view_noise){
        dhi_arena_alloc(arena, view->rows.count, sizeof(dhi_noise)),
        dhi_arena_alloc(arena, profile->ran.count, DHI_TIME_UNITS * sizeof(dhi_pace))};
    DHI_TRY(dhi_allocated(measured->rows && measured->paces, error));
    uint64_t *scratch = dhi_calloc(profile->trace.runs.count, sizeof *scratch);
    DHI_TRY(dhi_allocated(scratch, error));
    dhm_status status = measure_paces(profile, scratch, arena, measured, error);
    for (size_t i = 0; status == DHM_OK && i < view->rows.count; i++)
        if (!view->rows.items[i].row.is_rest)
            status = measure(dhi_rank_runs(&view->rows.items[i].row, scratch), DHI_ROW_QUANTILES,
                             arena, &measured->rows[i], error);
    free(scratch);
    return status;
}
