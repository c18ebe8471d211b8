/* A saved tensor's name is a key, "input:N" or "output:N", with "@N" after it for a later run. */
#include "base/number.h"
#include "codec/json.h"
#include "tensors/safetensors.h"
#include "tensors/source_ops.h"

typedef void member_reader(dhm_tensors *side, dhi_results *results, dhi_json *json, dhi_str key);

static dhi_str take_run(const dhi_safetensors *saved, const char *name, size_t *run) {
    dhi_str key = dhi_str_of(name);
    size_t mark = dhi_str_find_last(key, "@");
    int64_t number = 0;
    bool has_run = mark != DHI_NOWHERE &&
                   dhi_parse_canonical(dhi_str_from(key, mark + 1), &number) && number >= 0 &&
                   (uint64_t)number < saved->tensors.count;
    *run = has_run ? (size_t)number : 0;
    return has_run ? dhi_str_first(key, mark) : key;
}

static bool is_output(dhi_str key, size_t *position) {
    int64_t number = 0;
    bool is = dhi_str_strip_prefix(&key, "output:") && dhi_parse_canonical(key, &number) &&
              number >= 0 && number <= INT32_MAX;
    *position = (size_t)number;
    return is;
}

/* Producers come first, so a key that is already known shows that this is not source order. */
static void read_producers(dhm_tensors *side, dhi_results *results, dhi_json *json, dhi_str key) {
    dhi_cursor *cursor = &json->cursor;
    dhi_positions producers = {0};
    size_t position = 0;
    for (bool listed = dhi_json_array(json); listed && dhi_json_item(json);) {
        dhi_str name = dhi_json_string(json);
        if (cursor->status == DHM_OK &&
            dhi_cursor_check(cursor,
                             dhi_results_obtain(side, results, name, &position, cursor->error)))
            dhi_cursor_allocated(cursor, dhi_vec_push(&producers, position));
    }
    size_t known = results->list.count;
    if (cursor->status == DHM_OK)
        dhi_cursor_check(cursor, dhi_results_obtain(side, results, key, &position, cursor->error));
    if (cursor->status == DHM_OK && position == known) {
        results->list.items[position].producers = producers;
        return;
    }
    results->has_edges = false;
    free(producers.items);
}

static void read_source(dhm_tensors *side, dhi_results *results, dhi_json *json, dhi_str key) {
    dhi_str place = dhi_json_string(json);
    size_t colon = dhi_str_find_last(place, ":");
    const dhi_slot *slot = dhi_table_find(&results->by_key, key.data, key.size);
    int64_t line;
    if (!slot || colon == DHI_NOWHERE ||
        !dhi_parse_integer(dhi_str_from(place, colon + 1), &line) || line < 1 || line > UINT32_MAX)
        return;
    dhm_frame frame = {dhi_arena_text(&side->arena, dhi_str_first(place, colon)), (uint32_t)line};
    dhi_result *result = &results->list.items[slot->number - 1];
    result->frame = frame.file ? dhi_arena_copy(&side->arena, &frame, 1, sizeof frame) : NULL;
    dhi_cursor_allocated(&json->cursor, result->frame != NULL);
}

/* Metadata holds only text, so an object is JSON in a string. */
static dhm_status read_object(dhm_tensors *side, dhi_results *results, const char *title,
                              const char *text, member_reader *read, dhm_error *error) {
    if (!text)
        return DHM_OK;
    dhi_input input = dhi_input_borrow(text, strlen(text), side->file.name);
    dhm_error cause = {0};
    dhi_json json = dhi_json_over(dhi_cursor_text(&input, &cause));
    dhi_str key;
    for (bool entered = dhi_json_object(&json); entered && dhi_json_key(&json, &key);)
        read(side, results, &json, key);
    dhi_json_release(&json);
    if (json.cursor.status == DHM_OK)
        return DHM_OK;
    return dhi_fail(error, json.cursor.status, "in the metadata `%s`: %s", title, cause.message);
}

static dhm_status observe(dhm_tensors *side, dhi_results *results, dhi_str key, size_t run,
                          dhi_tensor tensor, dhm_error *error) {
    size_t position;
    DHI_TRY(dhi_results_obtain(side, results, key, &position, error));
    return dhi_result_observe(side, &results->list.items[position], run, tensor, error);
}

/* `ops` is NULL where no map names the outputs. */
static dhm_status place_tensors(dhm_tensors *side, const dhi_safetensors *saved,
                                dhi_results *results, const dhi_source_ops *ops, dhm_error *error) {
    for (size_t i = 0; i < saved->tensors.count; i++) {
        const dhi_saved_tensor *one = &saved->tensors.items[i];
        size_t run;
        size_t output;
        dhi_str key = take_run(saved, one->name, &run);
        if (run > results->run_count * 2 + 1024)
            return dhi_fail(error, DHM_ERROR_LIMIT, "%.200s is far ahead of the runs before it",
                            one->name);
        results->run_count = run < results->run_count ? results->run_count : run + 1;
        dhi_side_note_dtype(side, dhi_dtypes[one->tensor.dtype].name);
        if (!ops || !is_output(key, &output)) {
            DHI_TRY(observe(side, results, key, run, one->tensor, error));
            continue;
        }
        const dhi_lowered_value *value = dhi_source_ops_returned(ops, output);
        if (!dhi_value_fits(value, &one->tensor))
            return dhi_fail(error, DHM_ERROR_MISMATCH,
                            "%.200s is not an output of method %s in %s, by its number, type or "
                            "shape; give the record of the program that made it",
                            one->name, ops->method->name, dhi_map_label(side->map));
        DHI_TRY(dhi_value_observe(side, results, value, run, one->tensor, error));
    }
    return DHM_OK;
}

static dhm_status name_by_map(dhm_tensors *side, const dhi_safetensors *saved, const char *name,
                              dhm_error *error) {
    const dhm_map *map = side->map;
    const dhm_method *method = map->methods.count == 1 ? map->methods.items[0]
                               : name                  ? dhm_map_find_method(map, name)
                                                       : NULL;
    if (!method)
        return dhi_fail(error, name ? DHM_ERROR_NOT_FOUND : DHM_ERROR_AMBIGUOUS,
                        "these tensors are not known to be of a method of %s; choose with --method",
                        dhi_map_label(map));
    dhi_source_ops ops;
    dhm_status status = dhi_source_ops_build(&ops, side, method, error);
    if (status == DHM_OK)
        status = place_tensors(side, saved, ops.results, &ops, error);
    dhi_source_ops_free(&ops);
    return status;
}

static dhm_status name_tensors(dhm_tensors *side, const dhi_safetensors *saved, dhm_error *error) {
    if (!saved->tensors.count)
        return dhi_fail(error, DHM_ERROR_NOT_FOUND, "the file holds no tensors");
    for (dhm_precision each = DHM_PRECISION_FLOAT; each <= DHM_PRECISION_INT8; each++)
        if (dhi_same(saved->precision, dhm_precision_name(each)))
            dhi_side_note_precision(side, each);
    side->is_replayed = dhi_same(saved->kind, "replay");
    side->replayed_digest = side->is_replayed ? saved->digest : NULL;
    const char *method = saved->method ? saved->method : side->method;
    if (side->map)
        return name_by_map(side, saved, method, error);
    dhi_results *results = dhi_side_add_method(side, method);
    DHI_TRY(dhi_allocated(results, error));
    results->has_edges = saved->inputs != NULL;
    DHI_TRY(read_object(side, results, "inputs", saved->inputs, read_producers, error));
    DHI_TRY(place_tensors(side, saved, results, NULL, error));
    return read_object(side, results, "sources", saved->sources, read_source, error);
}

dhm_status dhi_safetensors_read(dhm_tensors *side, dhm_error *error) {
    dhi_safetensors saved = {0};
    dhm_status status = dhi_safetensors_parse(side, &saved, error);
    if (status == DHM_OK)
        status = name_tensors(side, &saved, error);
    free(saved.tensors.items);
    return dhi_error_in(error, status, side->file.name);
}
