/* The list of findings. */
#include "map/check.h"

#include <stdio.h>

static const char *const codes[] = {
    "fingerprint-stale", "fingerprint-unchecked", "program-mismatch",
    "graph-missing",     "handle-unknown",        "handle-outside-partition",
    "handle-missing",    "handle-reused",         "op-uncovered",
    "op-unplaced",       "entries-missing",       "link-unresolved",
    "id-unloggable",     "id-unmapped",           "id-ambiguous",
    "id-never-logged",   "coverage-low",          "op-mismatch",
};
_Static_assert(DHI_COUNT(codes) == DHI_CODE_COUNT, "every code needs its name");

const char *dhm_finding_code(size_t position) {
    return position < DHI_COUNT(codes) ? codes[position] : NULL;
}

const char *dhm_severity_name(dhm_severity severity) {
    static const char *const names[] = {"note", "warning", "error"};
    return (size_t)severity < DHI_COUNT(names) ? names[severity] : NULL;
}

dhm_status dhi_findings_new(const dhm_check_options *options, dhm_findings **findings,
                            dhm_error *error) {
    dhm_findings made = {0};
    for (size_t i = 0; i < options->ignore_count; i++) {
        const char *name = options->ignore ? options->ignore[i] : NULL;
        size_t code = 0;
        while (code < DHI_CODE_COUNT && !dhi_same(name, codes[code]))
            code++;
        if (code == DHI_CODE_COUNT)
            return dhi_fail(error, DHM_ERROR_ARGUMENT, "no finding has the code %s",
                            name ? name : "NULL");
        made.ignored[code] = true;
    }
    *findings = malloc(sizeof made);
    DHI_TRY(dhi_allocated(*findings, error));
    **findings = made;
    return DHM_OK;
}

static bool keep_place(dhi_arena *arena, dhi_place place, dhm_finding *finding) {
    const dhm_frame *frame = place.node ? dhm_node_user_frame(place.node) : NULL;
    finding->instruction = place.call ? (int64_t)place.call->index : -1;
    finding->id = place.id;
    finding->handle = place.handle ? *place.handle : dhm_node_handle(place.node);
    finding->line = frame ? frame->line : 0;
    return dhi_arena_keep(arena, place.method ? place.method->name : NULL, &finding->method) &&
           dhi_arena_keep(arena, place.id.text, &finding->id.text) &&
           dhi_arena_keep(arena, place.node ? place.node->info.name : NULL, &finding->node) &&
           dhi_arena_keep(arena, frame ? frame->file : NULL, &finding->file);
}

void dhi_find(dhm_findings *findings, dhi_code code, dhm_severity severity, dhi_place place,
              const char *format, ...) {
    if (findings->ignored[code] || findings->failed)
        return;
    dhm_finding finding = {.code = codes[code], .severity = severity};
    va_list arguments;
    va_start(arguments, format);
    finding.message = dhi_arena_vprintf(&findings->arena, format, arguments);
    va_end(arguments);
    findings->failed = !finding.message || !keep_place(&findings->arena, place, &finding) ||
                       !dhi_vec_push(&findings->list, finding);
}

const char *dhi_node_spell(const dhm_node *node, char text[DHI_NODE_TEXT_SIZE]) {
    if (node->info.op)
        (void)snprintf(text, DHI_NODE_TEXT_SIZE, "%.120s (%.120s)", node->info.name, node->info.op);
    else
        (void)snprintf(text, DHI_NODE_TEXT_SIZE, "%.240s", node->info.name);
    return text;
}

void dhm_findings_free(dhm_findings *findings) {
    if (!findings)
        return;
    free(findings->list.items);
    dhi_arena_free(&findings->arena);
    free(findings);
}

size_t dhm_findings_count(const dhm_findings *findings, dhm_severity severity) {
    size_t count = 0;
    for (size_t i = 0; findings && i < findings->list.count; i++)
        count += findings->list.items[i].severity == severity;
    return count;
}

const dhm_finding *dhm_findings_at(const dhm_findings *findings, size_t position) {
    return findings && position < findings->list.count ? &findings->list.items[position] : NULL;
}
