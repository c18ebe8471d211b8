#include "correlate/run_choice.h"

#include "base/number.h"

#include <inttypes.h>

/* An empty bound is `fallback`. */
static bool read_bound(dhi_str text, uint64_t fallback, uint64_t *bound) {
    int64_t number = 0;
    text = dhi_str_trim(text);
    bool is_number = text.size && dhi_is_digit(text.data[0]) && dhi_parse_integer(text, &number);
    *bound = is_number ? (uint64_t)number : fallback;
    return is_number || !text.size;
}

static bool read_range(dhi_str text, dhi_run_range *range) {
    size_t colon = dhi_str_find(text, ":");
    if (!dhi_str_trim(text).size || !read_bound(dhi_str_first(text, colon), 0, &range->first))
        return false;
    range->end = range->first + 1;
    return colon == DHI_NOWHERE ||
           (read_bound(dhi_str_from(text, colon + 1), UINT64_MAX, &range->end) &&
            range->first < range->end);
}

static dhm_status add_range(dhi_run_choice *choice, dhi_run_range range, dhm_error *error) {
    for (size_t i = 0; range.name && i < choice->ranges.count; i++) {
        const dhi_run_range *other = &choice->ranges.items[i];
        if (other->name && !dhi_same(other->name, range.name) && other->first < range.end &&
            range.first < other->end)
            return dhi_fail(
                error, DHM_ERROR_ARGUMENT, "--runs gives run %" PRIu64 " to both %s and %s",
                other->first > range.first ? other->first : range.first, other->name, range.name);
    }
    return dhi_allocated(dhi_vec_push(&choice->ranges, range), error);
}

static dhm_status read_word(dhi_run_choice *choice, size_t position, dhi_trace *trace,
                            dhm_error *error) {
    dhi_str word = dhi_str_of(choice->words[position]);
    size_t equals = dhi_str_find_last(word, "=");
    dhi_run_range range = {.word = position};
    if (equals != DHI_NOWHERE && !(range.name = dhi_trace_keep(trace, dhi_str_first(word, equals))))
        return dhi_no_memory(error);
    dhi_str ranges = dhi_str_from(word, equals == DHI_NOWHERE ? 0 : equals + 1);
    bool is_valid = equals != 0 && ranges.size && !dhi_str_ends(ranges, ",");
    for (dhi_str piece; is_valid && dhi_str_split(&ranges, ',', &piece);) {
        is_valid = read_range(piece, &range);
        if (is_valid)
            DHI_TRY(add_range(choice, range, error));
    }
    if (is_valid)
        return DHM_OK;
    return dhi_fail(error, DHM_ERROR_ARGUMENT,
                    "--runs takes places from 0, as in '0', '1:', '2:10' (which leaves out 10), "
                    "'0,5' or 'decode=1:', not '%.*s'",
                    DHI_STR_ARGS(word));
}

dhm_status dhi_run_choice_read(dhi_run_choice *choice, dhi_trace *trace, dhm_error *error) {
    *choice =
        (dhi_run_choice){.words = trace->options.runs, .word_count = trace->options.run_count};
    if (choice->word_count && !choice->words)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "`runs` is NULL");
    choice->is_used = dhi_arena_alloc(&trace->arena, choice->word_count, sizeof(bool));
    DHI_TRY(dhi_allocated(choice->is_used, error));
    for (size_t i = 0; i < choice->word_count; i++)
        DHI_TRY(read_word(choice, i, trace, error));
    return DHM_OK;
}

bool dhi_run_is_chosen(dhi_run_choice *choice, uint64_t place, const char **name) {
    bool is_chosen = !choice->word_count;
    *name = NULL;
    for (size_t i = 0; i < choice->ranges.count; i++) {
        const dhi_run_range *range = &choice->ranges.items[i];
        if (place < range->first || place >= range->end)
            continue;
        is_chosen = choice->is_used[range->word] = true;
        *name = range->name ? range->name : *name;
    }
    return is_chosen;
}

dhm_status dhi_run_choice_check(const dhi_run_choice *choice, size_t most, dhm_error *error) {
    for (size_t i = 0; i < choice->word_count; i++)
        if (!choice->is_used[i])
            return dhi_fail(error, DHM_ERROR_ARGUMENT,
                            "--runs %s chooses no run: there %s %zu, counted from 0",
                            choice->words[i], most == 1 ? "is" : "are", most);
    return DHM_OK;
}
