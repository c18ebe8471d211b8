/* Makes one side of a comparison from an ETDump, its debug buffer and its record. */
#include "runtimes/executorch/etdump_schema.h"
#include "runtimes/executorch/tensors/placement.h"

typedef struct reading {
    dhm_tensors *side;
    dhi_debug_events events;
    dhi_source_ops *methods; /* by their position in the map */
    size_t unnamed, unscaled;
    dhm_error *error;
} reading;

/* Negative where `a` explains the run better. */
static int compare_fits(const dhi_placement *a, const dhi_placement *b) {
    return DHI_ORDER(b->fits + a->misfits, a->fits + b->misfits);
}

/* A dump does not name its runs' methods, so each run is tried on all. `*rival` is a method that
 * fits as well as the best. */
static dhm_status choose_method(const reading *in, const dhi_logged_run *run, dhi_placement *best,
                                const char **rival) {
    const dhm_map *map = in->side->map;
    for (size_t i = 0; i < map->methods.count; i++) {
        dhi_placement tried = {&in->methods[i], &in->events};
        dhm_status status = dhi_place_run(&tried, run, in->error);
        int order = best->ops ? compare_fits(&tried, best) : -1;
        const char *name = map->methods.items[i]->name;
        *rival = order < 0 ? NULL : order == 0 ? name : *rival;
        if (order < 0 || (order == 0 && dhi_same(name, in->side->method))) {
            dhi_placement worse = *best;
            *best = tried;
            tried = worse;
        }
        dhi_placement_free(&tried);
        DHI_TRY(status);
    }
    return DHM_OK;
}

static dhm_status keep_run(reading *in, const dhi_placement *placement, const char *rival) {
    dhm_tensors *side = in->side;
    dhi_results *results = placement->ops->results;
    if (placement->misfits > placement->fits)
        return dhi_fail(in->error, DHM_ERROR_MISMATCH,
                        "its tensors do not have the ops, types and shapes of %s, which is "
                        "probably another model's",
                        dhi_map_label(side->map));
    if (side->method && strcmp(side->method, results->method) != 0)
        return DHM_OK;
    if (rival && !side->method)
        return dhi_fail(in->error, DHM_ERROR_AMBIGUOUS,
                        "a run fits the methods %.200s and %.200s alike; choose with --method",
                        results->method, rival);
    for (size_t i = 0; i < placement->placed.count; i++) {
        const dhi_placed *placed = &placement->placed.items[i];
        DHI_TRY(dhi_value_observe(side, results, placed->value, results->run_count, *placed->tensor,
                                  in->error));
    }
    for (size_t i = 0; !results->run_count && i < placement->placed.count; i++) {
        const dhi_lowered_value *value = placement->placed.items[i].value;
        size_t result = value->origin->result;
        in->unscaled += result != DHI_NO_RESULT && !results->list.items[result].is_input &&
                        !dhi_result_tensor(&results->list.items[result], 0);
    }
    in->unnamed += results->run_count++ ? 0 : placement->unnamed;
    return DHM_OK;
}

static dhm_status place_runs(reading *in) {
    for (size_t i = 0; i < in->events.runs.count; i++) {
        dhi_placement best = {0};
        const char *rival = NULL;
        dhm_status status = choose_method(in, &in->events.runs.items[i], &best, &rival);
        if (status == DHM_OK && best.ops)
            status = keep_run(in, &best, rival);
        dhi_placement_free(&best);
        DHI_TRY(status);
    }
    if (in->unnamed)
        DHI_TRY(dhi_side_warn(in->side, in->error,
                              "%s: %zu tensors of delegates could not be told apart, and are left "
                              "out; taps may show them",
                              in->side->file.name, in->unnamed));
    return in->unscaled ? dhi_side_warn(in->side, in->error,
                                        "%s gives no scale for %zu quantized tensors, which are "
                                        "left out; an ETRecord has those of a whole tensor",
                                        dhi_map_label(in->side->map), in->unscaled)
                        : DHM_OK;
}

static dhm_status check_files(const reading *in) {
    const dhm_tensors *side = in->side;
    size_t nodes = 0;
    for (size_t i = 0; side->map && i < side->map->methods.count; i++)
        nodes += side->map->methods.items[i]->nodes.count;
    const char *lack =
        !in->events.runs.count
            ? "it logs no tensors; run with a debug buffer and intermediate outputs"
        : !side->buffer.name ? "its tensors lie in a debug buffer, and there is no debug*.bin "
                               "beside it; name the file with --buffer"
        : !nodes ? "its tensors need the model's ETRecord to be named; give it with --map"
                 : NULL;
    if (lack)
        return dhi_fail(in->error, DHM_ERROR_NOT_FOUND, "%s", lack);
    if (side->method && !dhm_map_find_method(side->map, side->method))
        return dhi_fail(in->error, DHM_ERROR_NOT_FOUND, "%s has no method %.200s",
                        dhi_map_label(side->map), side->method);
    return DHM_OK;
}

static dhm_status read_runs(reading *in) {
    dhm_tensors *side = in->side;
    DHI_TRY(dhi_debug_events_read(&in->events, side, in->error));
    DHI_TRY(check_files(in));
    DHI_TRY(dhi_debug_events_attach(&in->events, side, in->error));
    in->methods = dhi_calloc(side->map->methods.count, sizeof *in->methods);
    DHI_TRY(dhi_allocated(in->methods, in->error));
    for (size_t i = 0; i < side->map->methods.count; i++)
        DHI_TRY(
            dhi_source_ops_build(&in->methods[i], side, side->map->methods.items[i], in->error));
    return place_runs(in);
}

static dhm_status read_log(dhm_tensors *side, dhm_error *error) {
    reading in = {.side = side, .error = error};
    dhm_status status = read_runs(&in);
    for (size_t i = 0; in.methods && i < side->map->methods.count; i++)
        dhi_source_ops_free(&in.methods[i]);
    free(in.methods);
    dhi_debug_events_free(&in.events);
    return dhi_error_in(error, status, side->file.name);
}

const dhi_tensor_log dhi_etdump_tensor_log = {dhi_is_etdump, read_log};
