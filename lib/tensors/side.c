#include "tensors/side.h"

#include "base/number.h"

#include <inttypes.h>
#include <xxhash.h>

dhi_results *dhi_side_add_method(dhm_tensors *side, const char *method) {
    dhi_results *results = dhi_arena_alloc(&side->arena, 1, sizeof *results);
    bool is_added = results && dhi_arena_keep(&side->arena, method, &results->method) &&
                    dhi_vec_push(&side->methods, results);
    return is_added ? results : NULL;
}

dhm_status dhi_side_warn(dhm_tensors *side, dhm_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = dhi_arena_vprintf(&side->arena, format, arguments);
    va_end(arguments);
    text = text ? dhi_arena_text(&side->arena, dhi_str_of(text)) : NULL; /* paths hold any bytes */
    return dhi_allocated(text && dhi_vec_push(&side->warnings, text), error);
}

void dhi_side_note_precision(dhm_tensors *side, dhm_precision precision) {
    side->precision = precision > side->precision ? precision : side->precision;
}

void dhi_side_note_dtype(dhm_tensors *side, const char *dtype) {
    if (dhi_same(dtype, "float16"))
        dhi_side_note_precision(side, DHM_PRECISION_FP16);
    else if (dhi_same(dtype, "bfloat16"))
        dhi_side_note_precision(side, DHM_PRECISION_BF16);
    else if (dhi_str_starts(dhi_str_of(dtype), "float8"))
        dhi_side_note_precision(side, DHM_PRECISION_INT8);
}

/* Only the results that end the method count: other files beside a run may show more or fewer of
 * the rest. */
const char *dhi_results_digest(const dhi_results *results, char text[DHI_DIGEST_SIZE]) {
    enum { SAMPLE = 1 << 16 };
    uint64_t digest = 0;
    for (size_t i = 0; i < results->list.count; i++) {
        const dhi_result *result = &results->list.items[i];
        bool is_end = dhi_result_is_end(results, i);
        for (size_t run = 0; is_end && run < result->runs.count; run++) {
            const dhi_tensor *tensor = result->runs.items[run];
            dhi_str sample = dhi_str_first(tensor ? tensor->bytes : (dhi_str){0}, SAMPLE);
            digest += sample.data ? XXH3_64bits_withSeed(sample.data, sample.size, run) : 0;
        }
    }
    (void)snprintf(text, DHI_DIGEST_SIZE, "%016" PRIx64, digest);
    return text;
}

size_t dhi_results_find(const dhi_results *results, const char *key) {
    const dhi_slot *slot = dhi_table_find(&results->by_key, key, strlen(key));
    return slot && slot->number ? slot->number - 1 : DHI_NO_RESULT;
}

/* Takes the text after the last colon off `*rest`. No data where there is no colon. */
static dhi_str take_last(dhi_str *rest) {
    size_t colon = dhi_str_find_last(*rest, ":");
    if (colon == DHI_NOWHERE)
        return (dhi_str){0};
    dhi_str last = dhi_str_from(*rest, colon + 1);
    *rest = dhi_str_first(*rest, colon);
    return last;
}

static bool take_number(dhi_str *rest, int64_t *number) {
    return dhi_parse_canonical(take_last(rest), number) && *number >= 0 && *number <= INT32_MAX;
}

/* A key is read from its end, since a module's path may hold colons. Any other name is taken for
 * that of a module. False when out of memory. */
static bool read_key(dhi_arena *arena, dhi_result *result) {
    dhi_str rest = dhi_str_of(result->key);
    int64_t output;
    int64_t ordinal;
    result->module = result->key;
    if (!take_number(&rest, &output))
        return true;
    result->is_input = dhi_str_is(rest, "input");
    dhi_str name = take_number(&rest, &ordinal) ? take_last(&rest) : (dhi_str){0};
    if (!name.size)
        return true;
    result->output = (size_t)output;
    result->module = dhi_arena_text(arena, rest);
    result->name = dhi_arena_text(arena, name);
    result->op = result->name ? dhi_arena_printf(arena, "aten.%s", result->name) : NULL;
    return result->module && result->op;
}

dhm_status dhi_results_obtain(dhm_tensors *side, dhi_results *results, dhi_str key,
                              size_t *position, dhm_error *error) {
    dhi_result made = {.key = dhi_arena_text(&side->arena, key)};
    dhi_slot *slot =
        made.key ? dhi_table_put(&results->by_key, made.key, strlen(made.key), NULL) : NULL;
    DHI_TRY(dhi_allocated(slot, error));
    if (!slot->number) {
        DHI_TRY(dhi_allocated(read_key(&side->arena, &made) && dhi_vec_push(&results->list, made),
                              error));
        slot->number = results->list.count;
    }
    *position = slot->number - 1;
    return DHM_OK;
}

dhm_status dhi_result_observe(dhm_tensors *side, dhi_result *result, size_t run, dhi_tensor tensor,
                              dhm_error *error) {
    while (result->runs.count <= run)
        DHI_TRY(dhi_allocated(dhi_vec_push(&result->runs, NULL), error));
    const dhi_tensor **kept = &result->runs.items[run];
    if (*kept && (*kept)->bytes.data)
        return DHM_OK;
    *kept = dhi_arena_copy(&side->arena, &tensor, 1, sizeof tensor);
    return dhi_allocated(*kept, error);
}

const char *dhm_tensors_file(const dhm_tensors *tensors, size_t position) {
    return tensors && position < tensors->paths.count ? tensors->paths.items[position] : NULL;
}

static void free_results(dhi_results *results) {
    for (size_t i = 0; i < results->list.count; i++) {
        free(results->list.items[i].producers.items);
        free((void *)results->list.items[i].runs.items);
    }
    free(results->list.items);
    dhi_table_free(&results->by_key);
}

void dhm_tensors_free(dhm_tensors *tensors) {
    if (!tensors)
        return;
    for (size_t i = 0; i < tensors->methods.count; i++)
        free_results(tensors->methods.items[i]);
    free((void *)tensors->methods.items);
    free((void *)tensors->paths.items);
    free((void *)tensors->warnings.items);
    dhi_input_close(&tensors->file);
    dhi_input_close(&tensors->buffer);
    dhm_map_free(tensors->own_map);
    dhi_arena_free(&tensors->arena);
    free(tensors);
}

const char *dhm_precision_name(dhm_precision precision) {
    static const char *const names[] = {NULL, "float", "fp16", "bf16", "int8"};
    return (size_t)precision < DHI_COUNT(names) ? names[precision] : NULL;
}
