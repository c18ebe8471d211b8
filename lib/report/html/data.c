/* The table of strings, and what the top of the page says. */
#include "report/html/data.h"

#include "base/number.h"

#include <inttypes.h>
#include <math.h>

enum { LONGEST_TEXT = 1000 };

static size_t string_id(dhi_data *data, const char *text) {
    static const char ellipsis[] = "\xe2\x80\xa6";
    char cut[LONGEST_TEXT + sizeof ellipsis];
    dhi_str key = {text, strnlen(text, LONGEST_TEXT + 1)};
    if (key.size > LONGEST_TEXT) {
        size_t kept = dhi_utf8_prefix(dhi_str_first(key, LONGEST_TEXT));
        memcpy(cut, text, kept);
        memcpy(cut + kept, ellipsis, sizeof ellipsis);
        key = dhi_str_of(cut);
    }
    bool added;
    dhi_slot *slot = dhi_table_put(&data->string_ids, key.data, key.size, &added);
    if (!slot || (added && !dhi_vec_push(&data->strings, dhi_table_key(slot)))) {
        dhi_output_no_memory(data->output);
        return 0;
    }
    if (added)
        slot->number = data->strings.count;
    return slot->number;
}

void dhi_data_text(dhi_data *data, const char *text) {
    dhi_data_uint(data, text ? string_id(data, text) : 0);
}

/* A page holds a million numbers, on which printf would spend a sixth of its time. */
void dhi_data_uints(dhi_data *data, const uint64_t *values, size_t count) {
    enum { AT_ONCE = 8 };
    char text[AT_ONCE * DHI_NUMBER_SIZE];
    for (size_t piece; count; values += piece, count -= piece) {
        size_t at = sizeof text;
        piece = count < AT_ONCE ? count : AT_ONCE;
        for (size_t i = piece; i-- > 0; text[--at] = ',') {
            uint64_t value = values[i];
            do
                text[--at] = (char)('0' + value % 10);
            while (value /= 10);
        }
        dhm_output_write(data->output, text + at, sizeof text - at);
    }
}

void dhi_data_uint(dhi_data *data, uint64_t value) {
    dhi_data_uints(data, &value, 1);
}

void dhi_data_real(dhi_data *data, double value) {
    if (value >= 0 && value < 0x1p53 && value == floor(value)) {
        dhi_data_uint(data, (uint64_t)value);
        return;
    }
    char text[DHI_NUMBER_SIZE];
    dhi_puts(data->output, ",");
    dhi_puts(data->output, dhi_format_real(value, text));
}

const char *dhi_data_backend(const dhi_data *data, size_t site) {
    uint32_t row = data->backends->row_of[site];
    return row == DHI_NONE ? NULL : data->backends->rows.items[row].what.name;
}

void dhi_data_finish(dhi_data *data) {
    dhi_puts(data->output, "\"strings\":[null");
    for (size_t i = 0; i < data->strings.count; i++) {
        dhi_puts(data->output, ",");
        dhi_json_quote(data->output, data->strings.items[i]);
    }
    dhi_puts(data->output, "]");
    free((void *)data->strings.items);
    dhi_table_free(&data->string_ids);
}

/* How many there are, and then as many as are allowed. */
static void write_notes(dhi_data *data, const char *key, const char *const *notes, size_t count,
                        bool are_paths) {
    dhi_printf(data->output, "\"%s\":[%zu", key, count);
    for (size_t i = 0; i < count && i < data->allowance.notes; i++)
        dhi_data_text(data, are_paths ? dhi_base_name(notes[i]) : notes[i]);
    dhi_puts(data->output, "],\n");
}

static void write_totals(dhi_data *data) {
    dhi_puts(data->output, "\"totals\":[");
    for (size_t i = 0; i < data->profile->unit_count; i++) {
        const dhm_totals *totals = &data->profile->totals[i];
        dhi_printf(data->output, "%s[%d", i ? "," : "", (int)totals->unit);
        dhi_data_uint(data, totals->total);
        for (int match = 0; match < DHM_MATCH_COUNT; match++)
            dhi_data_uint(data, totals->accounted[match]);
        dhi_puts(data->output, "]");
    }
    dhm_unit unit;
    uint64_t loading = dhi_loading_time(data->profile, &unit);
    dhi_printf(data->output, "],\n\"loading\":[%d,%" PRIu64 "],\n", (int)unit, loading);
}

/* Counters and summaries, which are shown apart since they never add to time. */
static void write_readings(dhi_data *data) {
    const dhi_trace *trace = &data->profile->trace;
    size_t count = 0;
    dhi_puts(data->output, "\"readings\":[");
    for (size_t i = 0; i < trace->sites.count; i++) {
        const dhi_site *site = &trace->sites.items[i];
        if (site->method >= DHI_LOADING || dhi_is_timed(site->what.kind) || !site->count ||
            count++ >= data->allowance.notes)
            continue;
        dhi_printf(data->output, "%s[%d", count > 1 ? "," : "", (int)site->what.unit);
        dhi_data_text(data, site->what.name);
        dhi_data_text(data, dhm_event_kind_name(site->what.kind));
        dhi_data_text(data, site->what.backend);
        dhi_data_real(data, (double)site->total / (double)site->count);
        dhi_puts(data->output, "]");
    }
    dhi_printf(data->output, "],\n\"readingCount\":%zu,\n", count);
}

static const char *model_name(const dhm_map *map) {
    if (!map || map->program_name)
        return map ? map->program_name : NULL;
    return map->file ? dhi_base_name(map->file) : NULL;
}

void dhi_data_summary(dhi_data *data) {
    const dhm_map *map = data->profile->map;
    const dhi_trace *trace = &data->profile->trace;
    dhi_printf(data->output, "\"model\":[%d", map != NULL);
    dhi_data_text(data, model_name(map));
    dhi_puts(data->output, "],\n");
    write_notes(data, "traces", trace->sources.items, trace->sources.count, true);
    write_notes(data, "warnings", trace->warnings.items, trace->warnings.count, false);
    write_notes(data, "advice", trace->notes.items, trace->notes.count, false);
    write_totals(data);
    write_readings(data);
}
