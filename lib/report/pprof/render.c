/* A pprof profile: one sample a site, whose stack is method, modules, op and event. */
#include "report/pprof/writer.h"
#include "report/renderer.h"

/* As in the view by module, overhead belongs to none. */
static dhi_wire stack_of(dhi_pprof *pprof, const dhm_attribution *what, const char *op) {
    dhi_wire stack = {0};
    dhi_pprof_frame(pprof, &stack, dhi_readable_name(what), what->frame);
    if (!dhi_same(op, dhi_readable_name(what)))
        dhi_pprof_frame(pprof, &stack, op, what->frame);
    dhi_pprof_modules(pprof, &stack, what->match == DHM_MATCH_OVERHEAD ? NULL : what->module);
    if (what->phase)
        dhi_pprof_frame(pprof, &stack, what->phase, NULL);
    dhi_pprof_frame(pprof, &stack, what->method ? what->method : "(model)", NULL);
    return stack;
}

static void write_sample(dhi_pprof *pprof, const dhm_profile *profile, const dhi_site *site,
                         const dhi_row *row) {
    dhi_wire stack = stack_of(pprof, &site->what, row->what.name);
    dhi_wire values = {0};
    for (size_t i = 0; i < profile->unit_count; i++)
        dhi_pprof_value(&values, profile->totals[i].unit == site->what.unit ? site->self : 0);
    dhi_pprof_value(&values, site->count);
    dhi_wire sample = {0};
    dhi_pprof_label(pprof, &sample, "match", dhm_match_name(site->what.match));
    dhi_pprof_label(pprof, &sample, "backend", site->what.backend);
    dhi_pprof_label(pprof, &sample, "track", site->what.track);
    dhi_pprof_label(pprof, &sample, "estimate", site->what.estimate ? "true" : NULL);
    dhi_pprof_sample(pprof, &sample, &stack, &values);
}

static const char *type_name(dhm_unit unit) {
    return unit == DHM_UNIT_NS ? "time" : dhm_unit_name(unit);
}

static void write_header(dhi_pprof *pprof, const dhm_profile *profile) {
    const dhm_map *map = profile->map;
    const dhm_totals *totals = &profile->totals[0];
    dhi_pprof_start(pprof, map && map->program_name ? map->program_name : "model",
                    type_name(totals->unit));
    for (size_t i = 0; i < profile->unit_count; i++) {
        dhm_unit unit = profile->totals[i].unit;
        dhi_pprof_type(pprof, type_name(unit), unit == DHM_UNIT_NS ? "nanoseconds" : "count");
    }
    dhi_pprof_type(pprof, "events", "count");
    if (totals->unit == DHM_UNIT_NS)
        dhi_pprof_duration(pprof, totals->wall);
    for (size_t i = 0; dhm_profile_warning(profile, i); i++)
        dhi_pprof_comment(pprof, dhm_profile_warning(profile, i));
}

static dhm_status render(const dhm_view *view, const dhm_report_options *options,
                         dhm_output *output, dhm_error *error) {
    (void)options;
    const dhi_trace *trace = &view->profile->trace;
    dhi_pprof pprof = {0};
    write_header(&pprof, view->profile);
    for (size_t i = 0; i < trace->sites.count && !pprof.profile.failed; i++)
        if (view->row_of[i] != DHI_NONE)
            write_sample(&pprof, view->profile, &trace->sites.items[i],
                         &view->rows.items[view->row_of[i]]);
    return dhi_pprof_finish(&pprof, output, error);
}

const dhi_renderer dhi_pprof_renderer = {"pprof", render, .every_op = true, .shows_all = true,
                                         .binary = true};
