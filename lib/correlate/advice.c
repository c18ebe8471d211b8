/* The note that says which file would give rows the source ops that they lack. */
#include "correlate/backend.h"

static bool lacks_source(const dhi_site *site) {
    return dhi_is_timed(site->what.kind) && site->what.match != DHM_MATCH_OVERHEAD &&
           !site->what.node_count;
}

/* Whether the program would place the site, where the map came of a record alone. */
static bool wants_program(const dhi_scope *scope, const dhi_site *site) {
    if (site->key.instruction == DHI_NONE || site->role == DHI_ROLE_DELEGATE_CALL)
        return false;
    const dhm_instruction *call = dhm_method_find_instruction(scope->method, site->key.instruction);
    const dhi_backend *backend = dhi_backend_named(site->what.backend);
    if (backend && backend->needs_steps && call && !call->step_count)
        return true;
    return scope->method->listing == DHI_LISTS_TOP_LEVEL && site->what.match == DHM_MATCH_UNKNOWN;
}

static const char *graph_file_of(const dhi_trace *trace, const dhi_site *site) {
    const dhi_backend *backend = dhi_backend_named(site->handler);
    return backend && backend->graph_file ? backend->graph_file
           : trace->graph_file            ? trace->graph_file
                                          : "a sidecar or the model's graph";
}

dhm_status dhi_advise_on_files(dhm_profile *profile, dhm_error *error) {
    dhi_trace *trace = &profile->trace;
    for (size_t i = 0; i < trace->sites.count; i++) {
        const dhi_site *site = &trace->sites.items[i];
        const dhi_scope *scope = dhi_scope_of(profile, site->method);
        if (!scope || !lacks_source(site))
            continue;
        if (!profile->map || (scope->method && !scope->method->nodes.count))
            return dhi_trace_note(
                trace, error, "to see the source ops, add %s (--map)%s", graph_file_of(trace, site),
                !profile->map && trace->has_program ? " and the program (--program)" : "");
        if (scope->method && wants_program(scope, site))
            return dhi_trace_note(trace, error,
                                  "to see the source ops of the other rows, add the program "
                                  "(--program)");
    }
    return DHM_OK;
}
