/* Reads back what `dhmap report --by op --format json` wrote. */
#include "base/number.h"
#include "codec/json.h"
#include "diff/timings.h"

#include <dhmap/report.h>

typedef struct reader {
    dhi_json json;
    dhm_timings *timings;
    const char *method; /* the only one wanted, or NULL */
    const char *phase;  /* of the row or pace being read */
    DHI_VEC(dhm_member) members;
    DHI_VEC(double) quantiles;
    dhi_percentiles spread;           /* of the row being read */
    DHI_VEC(dhi_percentiles) spreads; /* by row */
    bool has_view, has_unit, has_rows, has_methods;
    bool states_calls; /* the rows have the key `delegate_call` */
} reader;

bool dhi_is_report(const dhi_input *input) {
    dhi_str head = dhi_str_trim(dhi_str_first(dhi_input_text(input), 4096));
    return dhi_str_starts(head, "{") && dhi_str_find(head, "\"format\"") != DHI_NOWHERE &&
           dhi_str_find(head, "\"dhmap-report\"") != DHI_NOWHERE;
}

static void refuse(reader *in, dhm_status status, const char *why) {
    dhi_cursor_fail(&in->json.cursor, in->json.cursor.at, status, "%s", why);
}

static const char *read_text(reader *in) {
    dhi_str text = dhi_json_string(&in->json);
    const char *kept = text.data ? dhi_arena_text(&in->timings->arena, text) : NULL;
    dhi_cursor_allocated(&in->json.cursor, kept || !text.data);
    return kept;
}

static bool read_flag(reader *in) {
    return dhi_str_is(dhi_json_scalar(&in->json), "true");
}

/* Null is 0. Reports spell three decimals, which are dropped where they would not fit. */
static double read_amount(reader *in) {
    dhi_str text = dhi_json_scalar(&in->json);
    uint64_t magnitude = 0;
    bool negative = false;
    bool has_decimals = text.data && dhi_parse_scaled(text, 3, &magnitude, &negative);
    if (text.data &&
        ((!has_decimals && !dhi_parse_scaled(text, 0, &magnitude, &negative)) || negative))
        refuse(in, DHM_ERROR_MALFORMED, "expected a number that is not negative and fits 64 bits");
    return (double)magnitude / (has_decimals ? 1000 : 1);
}

static uint32_t read_count(reader *in) {
    int64_t count = 0;
    if (!dhi_json_integer(&in->json, &count) || count < 0 || count > UINT32_MAX)
        refuse(in, DHM_ERROR_MALFORMED, "expected a whole number of 32 bits");
    return (uint32_t)count;
}

static dhm_unit read_unit(reader *in) {
    dhi_str name = dhi_json_string(&in->json);
    for (int unit = DHM_UNIT_NS; unit <= DHM_UNIT_TICKS; unit++)
        if (dhi_str_is(name, dhm_unit_name((dhm_unit)unit)))
            return (dhm_unit)unit;
    refuse(in, DHM_ERROR_MALFORMED, "a unit must be ns, cycles or ticks");
    return DHM_UNIT_NS;
}

static dhm_match read_match(reader *in) {
    dhi_str name = dhi_json_string(&in->json);
    for (int match = 0; match < DHM_MATCH_COUNT; match++)
        if (dhi_str_is(name, dhm_match_name((dhm_match)match)))
            return (dhm_match)match;
    return DHM_MATCH_UNKNOWN;
}

static void read_list(reader *in, void (*read_item)(reader *)) {
    for (bool listed = dhi_json_array(&in->json); listed && dhi_json_item(&in->json);)
        read_item(in);
}

static void read_quantile(reader *in) {
    double time = read_amount(in);
    if (in->quantiles.count && time < in->quantiles.items[in->quantiles.count - 1])
        refuse(in, DHM_ERROR_MALFORMED, "`quantiles` must be in rising order");
    dhi_cursor_allocated(&in->json.cursor, dhi_vec_push(&in->quantiles, time));
}

static void read_quantiles(reader *in, dhi_noise *noise) {
    in->quantiles.count = 0;
    read_list(in, read_quantile);
    size_t count = in->quantiles.count;
    if (count > DHI_METHOD_QUANTILES)
        refuse(in, DHM_ERROR_LIMIT, "there are more `quantiles` than any report has");
    double *items = dhi_arena_copy(&in->timings->arena, in->quantiles.items, count, sizeof *items);
    if (!dhi_cursor_allocated(&in->json.cursor, items != NULL) || !items || !count)
        return;
    noise->quantiles = (dhi_quantiles){items, count};
    noise->stats[DHI_STAT_MIN] = items[0];
    noise->stats[DHI_STAT_MEDIAN] = dhi_median_of(noise->quantiles);
}

static void read_noise_or_skip(reader *in, dhi_str key, dhi_noise *noise) {
    if (dhi_str_is(key, "mean"))
        noise->stats[DHI_STAT_MEAN] = read_amount(in);
    else if (dhi_str_is(key, "standard_error"))
        noise->error = read_amount(in);
    else if (dhi_str_is(key, "quantiles"))
        read_quantiles(in, noise);
    else
        dhi_json_skip(&in->json);
}

static double *percentile_field(dhi_percentiles *spread, dhi_str key) {
    static const char *const keys[] = {"min", "p10", "p50", "p90", "max"};
    double *fields[] = {&spread->min, &spread->p10, &spread->p50, &spread->p90, &spread->max};
    for (size_t i = 0; i < DHI_COUNT(keys); i++)
        if (dhi_str_is(key, keys[i]))
            return fields[i];
    return NULL;
}

static void read_member(reader *in) {
    dhm_member member = {.handle = DHM_NO_HANDLE};
    dhi_str key;
    for (bool entered = dhi_json_object(&in->json); entered && dhi_json_key(&in->json, &key);) {
        if (dhi_str_is(key, "module"))
            member.module = read_text(in);
        else if (dhi_str_is(key, "op"))
            member.op = read_text(in);
        else if (dhi_str_is(key, "occurrence"))
            member.occurrence = read_count(in);
        else
            dhi_json_skip(&in->json);
    }
    if (!member.op)
        refuse(in, DHM_ERROR_MALFORMED, "a member has no `op`");
    dhi_cursor_allocated(&in->json.cursor, dhi_vec_push(&in->members, member));
}

static const char **text_field(dhi_timing *row, dhi_str key) {
    static const char *const keys[] = {"method",  "name", "module", "source",
                                       "backend", "op",   "file"};
    const char **fields[] = {&row->method,  &row->name, &row->module, &row->source,
                             &row->backend, &row->op,   &row->file};
    for (size_t i = 0; i < DHI_COUNT(keys); i++)
        if (dhi_str_is(key, keys[i]))
            return fields[i];
    return NULL;
}

static void read_call_flag(reader *in, dhi_timing *row) {
    in->states_calls = true;
    row->is_delegate_call = read_flag(in);
}

static void read_row_field(reader *in, dhi_str key, dhi_timing *row) {
    const char **text = text_field(row, key);
    double *percentile = percentile_field(&in->spread, key);
    if (text)
        *text = read_text(in);
    else if (percentile)
        *percentile = read_amount(in);
    else if (dhi_str_is(key, "phase"))
        in->phase = read_text(in);
    else if (dhi_str_is(key, "instruction"))
        (void)dhi_json_integer(&in->json, &row->instruction);
    else if (dhi_str_is(key, "members"))
        read_list(in, read_member);
    else if (dhi_str_is(key, "match"))
        row->match = read_match(in);
    else if (dhi_str_is(key, "unit"))
        row->unit = read_unit(in);
    else if (dhi_str_is(key, "estimate"))
        row->estimate = read_flag(in);
    else if (dhi_str_is(key, "delegate_call"))
        read_call_flag(in, row);
    else if (!dhi_str_is(key, "rest"))
        read_noise_or_skip(in, key, &row->noise);
    else if (read_flag(in))
        refuse(
            in, DHM_ERROR_ARGUMENT,
            "this report was cut by --top, --focus or --ignore, so the ops beyond would seem to vanish; write it whole");
}

/* Whether the row or pace just read is wanted. If so, `*method` gains its phase. */
static bool take_method(reader *in, const char **method) {
    const char *phase = in->phase;
    in->phase = NULL;
    if (in->method && !dhi_same(in->method, *method))
        return false;
    *method = phase ? dhi_phase_title(&in->timings->arena, *method, phase) : *method;
    return dhi_cursor_allocated(&in->json.cursor, *method != NULL);
}

/* The first release's reports mark a delegate call only by a name such as "(Toy call 3)". */
static bool is_named_as_call(const dhi_timing *row) {
    dhi_str name = dhi_str_of(row->name);
    return row->match == DHM_MATCH_PARTITION && dhi_str_starts(name, "(") &&
           dhi_str_ends(name, ")") && dhi_str_find(name, " call ") != DHI_NOWHERE;
}

static void read_row(reader *in) {
    dhi_timing row = {
        .instruction = -1, .match = DHM_MATCH_UNKNOWN, .noise.stats[DHI_STAT_MEAN] = -1};
    in->members.count = 0;
    in->spread = (dhi_percentiles){0};
    dhi_str key;
    for (bool entered = dhi_json_object(&in->json); entered && dhi_json_key(&in->json, &key);)
        read_row_field(in, key, &row);
    if (!row.name || row.noise.stats[DHI_STAT_MEAN] < 0)
        refuse(in, DHM_ERROR_MALFORMED, "a row lacks its `name` or its `mean`");
    in->spread.are_known = in->spread.max > 0;
    row.is_delegate_call |= !in->states_calls && is_named_as_call(&row);
    row.method = row.method ? row.method : "unknown";
    row.member_count = in->members.count;
    if (row.member_count)
        row.members = dhi_arena_copy(&in->timings->arena, in->members.items, row.member_count,
                                     sizeof(dhm_member));
    if (take_method(in, &row.method))
        dhi_cursor_allocated(&in->json.cursor, (row.members || !row.member_count) &&
                                                   dhi_vec_push(&in->timings->rows, row) &&
                                                   dhi_vec_push(&in->spreads, in->spread));
}

static void read_pace(reader *in) {
    dhi_pace pace = {.noise.stats[DHI_STAT_MEAN] = -1};
    dhi_str key;
    for (bool entered = dhi_json_object(&in->json); entered && dhi_json_key(&in->json, &key);) {
        if (dhi_str_is(key, "method"))
            pace.method = read_text(in);
        else if (dhi_str_is(key, "phase"))
            in->phase = read_text(in);
        else if (dhi_str_is(key, "runs"))
            pace.runs = read_count(in);
        else if (dhi_str_is(key, "unit"))
            pace.unit = read_unit(in);
        else
            read_noise_or_skip(in, key, &pace.noise);
    }
    if (!pace.method || pace.noise.stats[DHI_STAT_MEAN] < 0)
        refuse(in, DHM_ERROR_MALFORMED, "one of `methods` lacks its `method` or its `mean`");
    if (take_method(in, &pace.method))
        dhi_cursor_allocated(&in->json.cursor, dhi_vec_push(&in->timings->paces, pace));
}

static void read_warning(reader *in) {
    const char *warning = read_text(in);
    if (warning)
        dhi_cursor_allocated(&in->json.cursor, dhi_vec_push(&in->timings->warnings, warning));
}

static void read_version(reader *in) {
    uint32_t version = read_count(in);
    if (version > DHM_REPORT_VERSION)
        dhi_cursor_fail(&in->json.cursor, in->json.cursor.at, DHM_ERROR_VERSION,
                        "report version %lu is newer than %d, which dhmap %s reads",
                        (unsigned long)version, DHM_REPORT_VERSION, dhm_version());
}

static void read_view(reader *in) {
    dhi_str by = dhi_json_string(&in->json);
    if (!dhi_str_is(by, "op"))
        dhi_cursor_fail(&in->json.cursor, in->json.cursor.at, DHM_ERROR_ARGUMENT,
                        "this report is by %.*s, and only reports by op can be compared",
                        DHI_STR_ARGS(by));
}

static void read_field(reader *in, dhi_str key) {
    if (dhi_str_is(key, "version")) {
        read_version(in);
    } else if (dhi_str_is(key, "by")) {
        in->has_view = true;
        read_view(in);
    } else if (dhi_str_is(key, "unit")) {
        in->has_unit = true;
        in->timings->unit = read_unit(in);
    } else if (dhi_str_is(key, "rows")) {
        in->has_rows = true;
        read_list(in, read_row);
    } else if (dhi_str_is(key, "methods")) {
        in->has_methods = true;
        read_list(in, read_pace);
    } else if (dhi_str_is(key, "warnings")) {
        read_list(in, read_warning);
    } else {
        dhi_json_skip(&in->json);
    }
}

dhm_status dhi_read_report(const dhi_input *input, const char *method, dhm_timings *timings,
                           dhm_error *error) {
    reader in = {
        .json = dhi_json_over(dhi_cursor_text(input, error)), .timings = timings, .method = method};
    timings->is_from_report = true;
    dhi_str key;
    for (bool entered = dhi_json_object(&in.json); entered && dhi_json_key(&in.json, &key);)
        read_field(&in, key);
    if (!in.has_view || !in.has_unit || !in.has_rows || !in.has_methods)
        refuse(&in, DHM_ERROR_MALFORMED, "a report by op needs `by`, `unit`, `rows` and `methods`");
    if (dhi_str_trim(dhi_cursor_rest(&in.json.cursor)).size)
        refuse(&in, DHM_ERROR_MALFORMED, "there is more text after the report");
    if (in.json.cursor.status == DHM_OK)
        dhi_cursor_check(&in.json.cursor, dhi_estimate_quantiles(timings, in.spreads.items, error));
    dhi_json_release(&in.json);
    free(in.members.items);
    free(in.quantiles.items);
    free(in.spreads.items);
    DHI_TRY(in.json.cursor.status);
    if (method && !timings->paces.count)
        return dhi_fail(error, DHM_ERROR_NOT_FOUND, "the report has no run of method %s", method);
    return DHM_OK;
}
