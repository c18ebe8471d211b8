/* Lists every event, as a table, CSV or JSON lines. */
#include "report/cells.h"
#include "report/grid.h"
#include "report/json_parts.h"
#include "report/metadata.h"
#include "report/walk.h"

#include <dhmap/report.h>

#include <inttypes.h>

typedef struct lister {
    const dhm_profile *profile;
    dhm_output *output;
    dhi_grid grid;
    dhi_spelling metadata;
} lister;

static const char *spell_metadata(lister *list, const dhm_event *event) {
    return dhi_spell_metadata((dhi_str){event->metadata, event->metadata_size}, &list->metadata,
                              list->output);
}

static dhm_event event_at(const lister *list, size_t position) {
    dhm_event event = {.size = sizeof event};
    dhm_profile_event(list->profile, position, &event);
    return event;
}

static const char *trace_of(const lister *list, size_t position) {
    const dhi_trace *trace = &list->profile->trace;
    return trace->sources.items[trace->runs.items[trace->events.items[position].run].source];
}

static dhm_status list_as_csv(void *context, size_t position, size_t depth, dhm_error *error) {
    lister *list = context;
    dhm_event event = event_at(list, position);
    dhi_cells cells = {list->output, false};
    dhi_cell_text(&cells, trace_of(list, position));
    dhi_cell_position(&cells, event.run);
    dhi_cell_uint(&cells, position);
    dhi_cell_position(&cells, event.parent);
    dhi_cell_uint(&cells, depth);
    dhi_cells_attribution(&cells, event.site);
    if (event.site->kind == DHM_EVENT_SPAN)
        dhi_cell_uint(&cells, event.start);
    else
        dhi_cell_text(&cells, NULL);
    dhi_cell_uint(&cells, event.duration);
    dhi_cell_uint(&cells, event.self);
    dhi_cell_uint(&cells, event.weight);
    dhi_cell_text(&cells, spell_metadata(list, &event));
    dhi_cells_end_row(&cells);
    return dhi_output_status(list->output, error);
}

static dhm_status list_as_json(void *context, size_t position, size_t depth, dhm_error *error) {
    lister *list = context;
    dhm_event event = event_at(list, position);
    dhi_emit emit = dhi_emit_start();
    dhi_emit_string(&emit, emit.root, "trace", trace_of(list, position));
    dhi_emit_if(&emit, emit.root, "run", event.run >= 0, (uint64_t)event.run);
    dhi_emit_uint(&emit, emit.root, "event", position);
    dhi_emit_if(&emit, emit.root, "parent", event.parent >= 0, (uint64_t)event.parent);
    dhi_emit_uint(&emit, emit.root, "depth", depth);
    dhi_emit_attribution(&emit, emit.root, event.site);
    dhi_emit_if(&emit, emit.root, "start", event.site->kind == DHM_EVENT_SPAN, event.start);
    dhi_emit_uint(&emit, emit.root, "duration", event.duration);
    dhi_emit_uint(&emit, emit.root, "self", event.self);
    dhi_emit_uint(&emit, emit.root, "weight", event.weight);
    dhi_emit_string(&emit, emit.root, "metadata", spell_metadata(list, &event));
    return dhi_emit_finish(&emit, 0, list->output, error);
}

static dhm_status list_in_table(void *context, size_t position, size_t depth, dhm_error *error) {
    enum { CELLS_HELD = 100000, DEEPEST_INDENT = 6 };
    lister *list = context;
    dhi_grid *grid = &list->grid;
    dhm_event event = event_at(list, position);
    const dhm_attribution *what = event.site;
    if (event.run < 0)
        dhi_grid_text(grid, "load");
    else
        dhi_grid_printf(grid, "%" PRId64, event.run);
    dhi_grid_text(grid, list->profile->ran.count > 1 ? what->method : NULL);
    if (what->instruction < 0)
        dhi_grid_text(grid, NULL);
    else
        dhi_grid_printf(grid, "%" PRId64, what->instruction);
    dhi_grid_amount(grid, (double)event.duration, what->unit);
    dhi_grid_match(grid, what->match);
    dhi_grid_printf(grid, "%*s%s", (int)(depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT), "",
                    what->name);
    dhi_grid_text(grid, what->op);
    dhi_grid_text(grid, what->module);
    dhi_grid_text(grid, spell_metadata(list, &event));
    if (grid->cells.count > CELLS_HELD)
        dhi_grid_flush(grid);
    return dhi_output_status(list->output, error);
}

dhm_status dhm_events_print(const dhm_profile *profile, const char *format, dhm_output *output,
                            dhm_error *error) {
    static const dhi_column columns[] = {
        {"RUN", DHI_RIGHT},  {"METHOD", DHI_CUT_END},   {"AT", DHI_RIGHT},
        {"TIME", DHI_RIGHT}, {"MATCH", DHI_LEFT},       {"EVENT", DHI_CUT_END},
        {"OP", DHI_CUT_END}, {"MODULE", DHI_CUT_START}, {"METADATA", DHI_CUT_END},
    };
    dhi_visitor *visit = !format || dhi_same(format, "table") ? list_in_table
                         : dhi_same(format, "csv")            ? list_as_csv
                         : dhi_same(format, "jsonl")          ? list_as_json
                                                              : NULL;
    if (!visit)
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "events are listed as table, csv or jsonl, not as %s", format);
    if (!profile || !output)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the profile or the output is NULL");
    lister list = {
        .profile = profile,
        .output = output,
        .grid = {.output = output, .columns = columns, .column_count = DHI_COUNT(columns)}};
    if (visit == list_as_csv)
        dhi_puts(output, "trace,run,event,parent,depth," DHI_ATTRIBUTION_COLUMNS
                         ",start,duration,self,weight,metadata\n");
    dhm_status status = dhi_walk_events(profile, visit, &list, error);
    dhi_grid_flush(&list.grid);
    free(list.metadata.items);
    return status == DHM_OK ? dhi_output_status(output, error) : status;
}
