#include "report/columns.h"

#include <math.h>

static dhi_field text(const char *value) {
    return (dhi_field){DHI_FIELD_TEXT, .text = value};
}

static dhi_field ops(const char *value) {
    return (dhi_field){DHI_FIELD_OPS, .text = value};
}

static dhi_field whole(uint64_t value) {
    return (dhi_field){DHI_FIELD_WHOLE, .whole = value};
}

static dhi_field real(dhi_field_type type, double value) {
    return (dhi_field){type, .real = value};
}

static dhi_field part(dhi_field_type type) {
    return (dhi_field){type};
}

static dhi_field null_unless(bool is_known, dhi_field value) {
    return is_known ? value : part(DHI_FIELD_NULL);
}

static dhi_field absent_unless(bool applies, dhi_field value) {
    return applies ? value : part(DHI_FIELD_ABSENT);
}

static dhi_field count_of(const char *suffix, double value) {
    return null_unless(isfinite(value), (dhi_field){DHI_FIELD_COUNT, suffix, .real = value});
}

static bool view_is(const dhi_subject *of, unsigned trait) {
    return dhi_view_has(of->view, trait);
}

/* Defines an accessor. `ROW` is the public part of the subject's row. */
#define ACCESSOR(name, value)                                                                      \
    static dhi_field get_##name(const dhi_subject *of) {                                           \
        (void)of;                                                                                  \
        return value;                                                                              \
    }
#define ROW (&of->row->row)
#define SPREAD(value) null_unless(ROW->has_spread, value)

ACCESSOR(method, text(of->what->method))
ACCESSOR(instruction,
         null_unless(of->what->instruction >= 0, whole((uint64_t)of->what->instruction)))
ACCESSOR(name, text(of->what->name))
ACCESSOR(backend, text(of->what->backend))
ACCESSOR(track, text(of->what->track))
ACCESSOR(match, part(DHI_FIELD_MATCH))
ACCESSOR(kind, text(dhm_event_kind_name(of->what->kind)))
ACCESSOR(estimate, ((dhi_field){DHI_FIELD_FLAG, .whole = of->what->estimate}))
ACCESSOR(handles, part(DHI_FIELD_HANDLES))
ACCESSOR(nodes, part(DHI_FIELD_NODE_NAMES))
ACCESSOR(ops, part(DHI_FIELD_NODE_OPS))
ACCESSOR(serves, part(DHI_FIELD_SERVES))
ACCESSOR(op, ops(of->what->op))
ACCESSOR(module, text(of->what->module))
ACCESSOR(source, text(of->what->source))
ACCESSOR(file, text(of->what->frame ? of->what->frame->file : NULL))
ACCESSOR(unit, text(dhm_unit_name(of->what->unit)))
ACCESSOR(members, absent_unless(view_is(of, DHI_VIEW_OF_MEMBERS), part(DHI_FIELD_MEMBERS)))
ACCESSOR(rest, absent_unless(ROW->is_rest, (dhi_field){DHI_FIELD_FLAG, .whole = true}))
ACCESSOR(runs, whole(ROW->runs))
ACCESSOR(count, whole(ROW->count))
ACCESSOR(total, whole(ROW->total))
ACCESSOR(self, whole(ROW->self))
ACCESSOR(accounted,
         absent_unless(!view_is(of, DHI_VIEW_OF_EVENTS) || ROW->is_rest, part(DHI_FIELD_ACCOUNTED)))
ACCESSOR(min, SPREAD(whole(ROW->min)))
ACCESSOR(p10, SPREAD(real(DHI_FIELD_AMOUNT, ROW->p10)))
ACCESSOR(p50, SPREAD(real(DHI_FIELD_AMOUNT, ROW->p50)))
ACCESSOR(p90, SPREAD(real(DHI_FIELD_AMOUNT, ROW->p90)))
ACCESSOR(max, SPREAD(whole(ROW->max)))
ACCESSOR(mean, null_unless(!ROW->is_rest, real(DHI_FIELD_AMOUNT, ROW->mean)))
ACCESSOR(stddev, SPREAD(real(DHI_FIELD_AMOUNT, ROW->stddev)))
ACCESSOR(phase, text(of->what->phase))
ACCESSOR(label, text(of->what->label))
ACCESSOR(call, absent_unless(view_is(of, DHI_VIEW_OF_MEMBERS),
                             (dhi_field){DHI_FIELD_FLAG, .whole = of->row->is_delegate_call}))

ACCESSOR(per_run, real(DHI_FIELD_AMOUNT, ROW->per_run))
ACCESSOR(quantiles, absent_unless(of->noise, part(DHI_FIELD_QUANTILES)))

ACCESSOR(kernels, part(DHI_FIELD_KERNELS))
ACCESSOR(dtype, text(ROW->dtype))
ACCESSOR(flops, count_of("FLOP", ROW->flops))
ACCESSOR(bytes, count_of("B", ROW->bytes))
ACCESSOR(repeats, whole(ROW->repeats))

static dhi_field get_rate(const dhi_subject *of) {
    if (of->view->measure != &dhi_time || of->what->unit > DHM_UNIT_CYCLES)
        return part(DHI_FIELD_NULL);
    return of->what->unit == DHM_UNIT_NS ? count_of("FLOP/s", 1e9 * ROW->flops / ROW->per_run)
                                         : count_of("FLOP/cyc", ROW->flops / ROW->per_run);
}

static dhi_field get_standard_error(const dhi_subject *of) {
    return of->noise ? null_unless(of->noise->freedom > 0, real(DHI_FIELD_AMOUNT, of->noise->error))
                     : part(DHI_FIELD_ABSENT);
}

static dhi_field get_freedom(const dhi_subject *of) {
    return of->noise ? real(DHI_FIELD_REAL, of->noise->freedom) : part(DHI_FIELD_ABSENT);
}

/* The rest are the table's own, where a person reads figures per run and not sums. */

static double per_run(const dhi_subject *of, double sum) {
    return sum / (double)(ROW->is_rest ? dhi_all_runs(of->view->profile) : ROW->runs);
}

/* A summary or a counter has no self time, and shows its value in that place. */
static dhi_field get_self_per_run(const dhi_subject *of) {
    return real(of->what->estimate ? DHI_FIELD_ESTIMATE : DHI_FIELD_AMOUNT,
                of->row->adds_up ? ROW->per_run : per_run(of, (double)ROW->total));
}

static dhi_field get_share(const dhi_subject *of) {
    return (dhi_field){DHI_FIELD_SHARE, .real = of->row->weight,
                       .out_of = of->row->adds_up ? of->view->weights[of->what->unit] : 0};
}

ACCESSOR(total_per_run, real(DHI_FIELD_AMOUNT, per_run(of, of->row->total_weight)))

ACCESSOR(shape, part(DHI_FIELD_SHAPE))
ACCESSOR(repeats_of_several, null_unless(ROW->repeats > 1, get_repeats(of)))

static dhi_field get_p90_of_several(const dhi_subject *of) {
    size_t samples = view_is(of, DHI_VIEW_OF_EVENTS) ? ROW->sample_count : ROW->runs;
    return null_unless(samples > 1 && !view_is(of, DHI_VIEW_NESTS), get_p90(of));
}

static dhi_field get_match_or_kind(const dhi_subject *of) {
    return null_unless(!ROW->is_rest, of->row->adds_up ? get_match(of) : get_kind(of));
}

static dhi_field title_among_others(const dhi_subject *of, bool with_phases) {
    const dhm_profile *profile = of->view->profile;
    return null_unless(profile->has_phases == with_phases,
                       text(dhi_title_among_others(profile, of->row->method)));
}

ACCESSOR(method_title, title_among_others(of, false))
ACCESSOR(phase_title, title_among_others(of, true))

static dhi_field get_readable_name(const dhi_subject *of) {
    if (view_is(of, DHI_VIEW_OF_EVENTS))
        return text(dhi_readable_name(of->what));
    return view_is(of, DHI_VIEW_NAMED_BY_OPS) ? ops(of->what->name) : get_name(of);
}

enum {
    TABLE = DHI_IN_TABLE,
    DATA = DHI_IN_CSV | DHI_IN_JSON,
    SITE = DATA | DHI_IN_EVENTS,
    SITE_IN_JSON = DHI_IN_JSON | DHI_IN_EVENTS
};

/* Scripts rely on the order of the CSV's columns, so new ones go last. The table leaves out a
 * column whose cells are all empty. */
static const dhi_report_column columns[] = {
    {NULL, TABLE, get_self_per_run, {"SELF/RUN", DHI_RIGHT}},
    {NULL, TABLE, get_share, {"SHARE", DHI_RIGHT}},
    {NULL, TABLE, get_total_per_run, {"TOTAL/RUN", DHI_RIGHT}, DHI_VIEW_NESTS},
    {NULL, TABLE, get_p90_of_several, {"P90", DHI_RIGHT, DHI_USEFUL}},
    {NULL, TABLE, get_repeats_of_several, {"REPEATS", DHI_RIGHT, DHI_USEFUL}},
    {NULL, TABLE, get_match_or_kind, {"MATCH", DHI_LEFT}},
    {NULL, TABLE, get_method_title, {"METHOD", DHI_CUT_END}},
    {NULL, TABLE, get_phase_title, {"PHASE", DHI_CUT_END}},
    {"method", SITE, get_method},
    {"instruction", SITE | TABLE, get_instruction, {"AT", DHI_RIGHT}, DHI_VIEW_OF_EVENTS},
    {NULL, TABLE, get_readable_name},
    {"name", SITE, get_name},
    {"backend", SITE, get_backend},
    {"track", SITE, get_track},
    {"match", SITE, get_match},
    {"kind", SITE, get_kind},
    {"estimate", SITE, get_estimate},
    {"handles", SITE, get_handles},
    {"nodes", SITE, get_nodes},
    {"ops", SITE, get_ops},
    {"serves", SITE_IN_JSON, get_serves},
    {"op", SITE | TABLE, get_op, {"OP", DHI_CUT_END}, DHI_VIEW_SHOWS_OP},
    {"module", SITE | TABLE, get_module, {"MODULE", DHI_CUT_START}, DHI_VIEW_SHOWS_MODULE},
    {"source",
     SITE | TABLE,
     get_source,
     {"SOURCE", DHI_CUT_START, DHI_USEFUL},
     DHI_VIEW_SHOWS_SOURCE},
    {"file", SITE_IN_JSON, get_file},
    {"unit", SITE, get_unit},
    {"members", DHI_IN_JSON, get_members},
    {"rest", DHI_IN_JSON, get_rest},
    {"runs", DHI_IN_CSV, get_runs},
    {"count", DATA, get_count},
    {"total", DATA, get_total},
    {"self", DATA, get_self},
    {"accounted", DHI_IN_JSON, get_accounted},
    {"min", DATA, get_min},
    {"p10", DATA, get_p10},
    {"p50", DATA, get_p50},
    {"p90", DATA, get_p90},
    {"max", DATA, get_max},
    {"mean", DATA, get_mean},
    {"stddev", DHI_IN_JSON, get_stddev},
    {"standard_error", DHI_IN_JSON, get_standard_error},
    {"degrees_of_freedom", DHI_IN_JSON, get_freedom},
    {"phase", DATA, get_phase},
    {"label", DHI_IN_JSON, get_label},
    {"delegate_call", DHI_IN_JSON, get_call},
    {"per_run", DATA, get_per_run},
    {"quantiles", DHI_IN_JSON, get_quantiles},
    {NULL, TABLE, get_shape, {"SHAPE", DHI_CUT_END, DHI_EXTRA}},
    {"dtype", DATA, get_dtype},
    {"flops", DATA | TABLE, get_flops, {"WORK", DHI_RIGHT, DHI_EXTRA}},
    {"rate", DATA | TABLE, get_rate, {"RATE", DHI_RIGHT, DHI_EXTRA}},
    {"kernels",
     DATA | TABLE,
     get_kernels,
     {"KERNEL", DHI_CUT_END, DHI_EXTRA},
     DHI_VIEW_SHOWS_KERNELS},
    {"bytes", DATA | TABLE, get_bytes, {"BYTES", DHI_RIGHT, DHI_EXTRA}},
    {"repeats", DATA, get_repeats},
};

const dhi_report_column *dhi_next_column(const dhi_report_column *previous, unsigned places) {
    for (size_t i = previous ? (size_t)(previous - columns) + 1 : 0; i < DHI_COUNT(columns); i++)
        if ((columns[i].places & places) == places)
            return &columns[i];
    return NULL;
}
