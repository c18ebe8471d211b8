/* Prints an explanation, for a person or as JSON. */
#include "explain/explain.h"
#include "report/grid.h"
#include "report/json_parts.h"
#include "report/renderer.h"

static void print_finding(const dhm_explanation *explanation, size_t position, dhm_output *output) {
    enum { MOST_REASONS = 4 };
    const dhi_finding *finding = &explanation->findings.items[position];
    const dhm_insight *insight = &finding->insight;
    const char *title = dhi_title_among_others(explanation->profile, finding->method);
    char time[DHI_AMOUNT_SIZE];
    char share[DHI_AMOUNT_SIZE];
    dhi_print_paragraph(
        output, "%zu. %s: %s per run, %s%s%s%s%s", position + 1, insight->code,
        dhi_format_amount(insight->per_run, explanation->profile->totals[0].unit, time),
        dhi_format_share(insight->share, 100, share), title ? " of " : "", title ? title : "",
        insight->source ? ", at " : "", insight->source ? insight->source : "");
    dhi_print_paragraph(output, "   %s", insight->message);
    for (size_t i = 0; i < insight->reason_count && i < MOST_REASONS; i++)
        dhi_print_paragraph(output, "   The partitioner said of %s", insight->reasons[i]);
    dhi_print_paragraph(output, "   Try: %s", insight->advice);
}

/* Silence proves nothing of the time that has no source op. */
static void print_blind_spot(const dhm_explanation *explanation, dhm_output *output) {
    const dhm_totals *totals = &explanation->profile->totals[0];
    double blind = (double)explanation->unexamined;
    char share[DHI_AMOUNT_SIZE];
    if (5 * blind > (double)totals->total)
        dhi_print_paragraph(output, "Note: %s of the time has no source op, and was not examined.",
                            dhi_format_share(blind, (double)totals->total, share));
}

static bool is_a_finding(const dhm_explanation *explanation, const char *note) {
    const dhm_profile *profile = explanation->profile;
    for (size_t i = 0; explanation->stat == DHI_STAT_MEAN && i < profile->ran.count; i++) {
        const char *odd = dhi_scope_of(profile, profile->ran.items[i])->odd_runs.message;
        if (odd && dhi_str_ends(dhi_str_of(note), odd))
            return true;
    }
    return false;
}

static void print_table(const dhm_explanation *explanation, dhm_output *output) {
    const dhm_profile *profile = explanation->profile;
    dhi_print_methods(profile, true, output);
    for (size_t i = 0; i < explanation->findings.count; i++) {
        dhi_puts(output, "\n");
        print_finding(explanation, i, output);
    }
    dhi_puts(output, explanation->findings.count ? "\n" : "\nNothing stands out.\n");
    print_blind_spot(explanation, output);
    for (size_t i = 0; dhm_profile_note(profile, i); i++)
        if (!is_a_finding(explanation, dhm_profile_note(profile, i)))
            dhi_print_paragraph(output, "Note: %s", dhm_profile_note(profile, i));
    if (explanation->findings.count)
        dhi_print_paragraph(output,
                            "These times were measured and may overlap; none is a promised gain.");
}

static void emit_finding(dhi_emit *emit, cJSON *object, const dhm_insight *insight) {
    dhi_emit_string(emit, object, "code", insight->code);
    dhi_emit_real(emit, object, "per_run", insight->per_run);
    dhi_emit_real(emit, object, "share", insight->share);
    dhi_emit_string(emit, object, "message", insight->message);
    dhi_emit_string(emit, object, "source", insight->source);
    dhi_emit_members(emit, object, insight->members, NULL, insight->member_count);
    dhi_emit_string(emit, object, "advice", insight->advice);
    dhi_emit_string(emit, object, "method", insight->method);
    dhi_emit_string(emit, object, "phase", insight->phase);
    dhi_emit_strings(emit, object, "kernels", insight->kernels, insight->kernel_count);
    dhi_emit_strings(emit, object, "reasons", insight->reasons, insight->reason_count);
    dhi_emit_uint(emit, object, "calls", insight->calls);
}

static dhm_status print_json(const dhm_explanation *explanation, dhm_output *output,
                             dhm_error *error) {
    const dhi_trace *trace = &explanation->profile->trace;
    dhi_emit emit = dhi_emit_start();
    dhi_emit_string(&emit, emit.root, "format", "dhmap-explain");
    dhi_emit_int(&emit, emit.root, "version", DHM_EXPLAIN_VERSION);
    dhi_emit_string(&emit, emit.root, "unit", dhm_unit_name(explanation->profile->totals[0].unit));
    cJSON *findings = dhi_emit_array(&emit, emit.root, "findings");
    for (size_t i = 0; i < explanation->findings.count; i++)
        emit_finding(&emit, dhi_emit_object(&emit, findings, NULL),
                     &explanation->findings.items[i].insight);
    dhi_emit_string(&emit, emit.root, "stat", dhm_stat_name(explanation->stat));
    dhi_emit_strings(&emit, emit.root, "warnings", trace->warnings.items, trace->warnings.count);
    dhi_emit_strings(&emit, emit.root, "notes", trace->notes.items, trace->notes.count);
    return dhi_emit_finish(&emit, 2, output, error);
}

dhm_status dhm_explanation_print(const dhm_explanation *explanation, const char *format,
                                 dhm_output *output, dhm_error *error) {
    if (!explanation || !output)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the explanation or the output is NULL");
    if (dhi_same(format, "json"))
        return print_json(explanation, output, error);
    if (format && !dhi_same(format, "table"))
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the format is table or json, not %s", format);
    print_table(explanation, output);
    return dhi_output_status(output, error);
}
