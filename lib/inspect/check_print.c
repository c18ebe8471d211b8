/* Findings and coverage, for a terminal or as JSON. */
#include "inspect/spell.h"
#include "map/check.h"

#include <dhmap/audit.h>

#include <inttypes.h>

/* One bad pass can cause thousands of findings, which would hide those of other kinds. */
enum { SHOWN_OF_A_CODE = 20 };

static const dhm_severity worst_first[] = {DHM_SEVERITY_ERROR, DHM_SEVERITY_WARNING,
                                           DHM_SEVERITY_NOTE};

/* One unfolded line, as compilers print them. */
static void print_finding(const dhm_finding *finding, dhm_output *output) {
    dhi_printf(output, "%s[%s] ", dhm_severity_name(finding->severity), finding->code);
    if (finding->method) {
        dhm_output_text(output, finding->method);
        if (finding->instruction >= 0)
            dhi_printf(output, "[%" PRId64 "]", finding->instruction);
        dhi_puts(output, ": ");
    }
    dhm_output_text(output, finding->message);
    if (finding->file) {
        dhi_puts(output, " (");
        dhm_output_text(output, dhi_base_name(finding->file));
        dhi_printf(output, ":%" PRIu32 ")", finding->line);
    }
    dhi_puts(output, "\n");
}

static void print_alike(const dhm_findings *findings, dhm_severity severity, const char *code,
                        dhm_output *output) {
    size_t count = 0;
    for (size_t i = 0; i < findings->list.count; i++) {
        const dhm_finding *finding = &findings->list.items[i];
        if (finding->severity == severity && finding->code == code && count++ < SHOWN_OF_A_CODE)
            print_finding(finding, output);
    }
    if (count > SHOWN_OF_A_CODE)
        dhi_printf(output, "%s[%s] and %zu more; --format json lists them all\n",
                   dhm_severity_name(severity), code, count - SHOWN_OF_A_CODE);
}

static void print_coverage(const dhm_totals *totals, dhm_output *output) {
    char text[DHI_AMOUNT_SIZE];
    double coverage = dhm_totals_coverage(totals);
    if (coverage < 0) {
        dhi_puts(output, "Coverage: there is no time to attribute.\n");
        return;
    }
    dhi_printf(output,
               "Coverage: %s of the time that is not overhead is attributed to source ops.\n",
               dhi_format_share(coverage, 100, text));
    for (size_t match = 0; match < DHM_MATCH_COUNT; match++)
        dhi_printf(output, "%s%s %s", match ? ", " : "  ", dhm_match_name((dhm_match)match),
                   dhi_format_amount((double)totals->accounted[match], totals->unit, text));
    dhi_puts(output, "\n");
}

static dhm_status print_table(const dhm_findings *findings, const dhm_profile *profile,
                              dhm_output *output, dhm_error *error) {
    for (size_t i = 0; i < DHI_COUNT(worst_first); i++)
        for (size_t code = 0; code < DHI_CODE_COUNT; code++)
            print_alike(findings, worst_first[i], dhm_finding_code(code), output);
    for (size_t i = 0; profile && i < profile->unit_count; i++)
        print_coverage(&profile->totals[i], output);
    for (size_t i = 0; i < DHI_COUNT(worst_first); i++) {
        size_t count = dhm_findings_count(findings, worst_first[i]);
        dhi_printf(output, "%s%zu %s%s", i ? ", " : "", count, dhm_severity_name(worst_first[i]),
                   count == 1 ? "" : "s");
    }
    dhi_puts(output, "\n");
    return dhi_output_status(output, error);
}

static void emit_finding(dhi_emit *emit, cJSON *object, const dhm_finding *finding) {
    dhi_emit_string(emit, object, "code", finding->code);
    dhi_emit_string(emit, object, "severity", dhm_severity_name(finding->severity));
    dhi_emit_string(emit, object, "message", finding->message);
    dhi_emit_string(emit, object, "method", finding->method);
    dhi_emit_if(emit, object, "instruction", finding->instruction >= 0,
                (uint64_t)finding->instruction);
    dhi_emit_id(emit, object, "id", finding->id);
    dhi_emit_if(emit, object, "handle", finding->handle != DHM_NO_HANDLE, finding->handle);
    dhi_emit_string(emit, object, "node", finding->node);
    dhi_emit_string(emit, object, "file", finding->file);
    dhi_emit_if(emit, object, "line", finding->file != NULL, finding->line);
}

static void emit_coverage(dhi_emit *emit, cJSON *object, const dhm_totals *totals) {
    double coverage = dhm_totals_coverage(totals);
    dhi_emit_string(emit, object, "unit", dhm_unit_name(totals->unit));
    if (coverage < 0)
        dhi_emit_null(emit, object, "percent");
    else
        dhi_emit_real(emit, object, "percent", coverage);
    dhi_emit_uint(emit, object, "total", totals->total);
    dhi_emit_accounted(emit, object, totals->accounted);
}

static dhm_status print_json(const dhm_findings *findings, const dhm_profile *profile,
                             dhm_output *output, dhm_error *error) {
    dhi_emit emit = dhi_emit_start();
    dhi_emit_string(&emit, emit.root, "format", "dhmap-check");
    dhi_emit_int(&emit, emit.root, "version", 1);
    cJSON *counts = dhi_emit_object(&emit, emit.root, "counts");
    cJSON *list = dhi_emit_array(&emit, emit.root, "findings");
    for (size_t i = 0; i < DHI_COUNT(worst_first); i++) {
        dhi_emit_uint(&emit, counts, dhm_severity_name(worst_first[i]),
                      dhm_findings_count(findings, worst_first[i]));
        for (size_t j = 0; j < findings->list.count; j++)
            if (findings->list.items[j].severity == worst_first[i])
                emit_finding(&emit, dhi_emit_object(&emit, list, NULL), &findings->list.items[j]);
    }
    cJSON *units = dhi_emit_array(&emit, emit.root, "coverage");
    for (size_t i = 0; profile && i < profile->unit_count; i++)
        emit_coverage(&emit, dhi_emit_object(&emit, units, NULL), &profile->totals[i]);
    return dhi_emit_finish(&emit, 2, output, error);
}

dhm_status dhm_findings_print(const dhm_findings *findings, const dhm_profile *profile,
                              const char *format, dhm_output *output, dhm_error *error) {
    if (!findings || !output)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the findings or the output is NULL");
    bool json;
    DHI_TRY(dhi_wants_json(format, &json, error));
    return json ? print_json(findings, profile, output, error)
                : print_table(findings, profile, output, error);
}
