/* Lists every event, as a table, CSV or JSON lines. */
#include "report/columns.h"
#include "report/metadata.h"
#include "view/walk.h"

#include <dhmap/report.h>

#include <inttypes.h>

typedef struct lister {
    const dhm_profile *profile;
    dhm_output *output;
    dhi_grid grid;
    dhi_spelling metadata;
    dhi_str *attributions; /* by site: its part of a row, once that is kept in the arena */
    size_t kept_bytes;
    dhi_arena arena;
} lister;

/* Writes the site's part of a row, with a separator before it. */
typedef void attribution_writer(dhm_output *output, const dhm_attribution *what);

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

/* No data when out of memory. */
static dhi_str keep_attribution(lister *list, const dhm_attribution *what,
                                attribution_writer *write) {
    dhm_output *spelled;
    if (dhm_output_to_memory(&spelled, NULL) != DHM_OK)
        return (dhi_str){0};
    write(spelled, what);
    size_t size;
    const char *bytes = dhm_output_bytes(spelled, &size);
    bool whole = dhi_output_status(spelled, NULL) == DHM_OK;
    const char *kept = whole ? dhi_arena_copy(&list->arena, bytes, size, 1) : NULL;
    dhm_output_free(spelled);
    list->kept_bytes += size;
    return (dhi_str){kept, kept ? size : 0};
}

/* Most of a row is the same for every event of its site, and so is spelled once. */
static void write_attribution(lister *list, size_t position, attribution_writer *write) {
    enum { MOST_KEPT_BYTES = 32 << 20 };
    const dhi_trace *trace = &list->profile->trace;
    const dhi_site *site = &trace->sites.items[trace->events.items[position].site];
    dhi_str *kept = &list->attributions[trace->events.items[position].site];
    if (!kept->data && site->count > 1 && list->kept_bytes < MOST_KEPT_BYTES) {
        *kept = keep_attribution(list, &site->what, write);
        if (!kept->data)
            dhi_output_no_memory(list->output);
    }
    if (kept->data)
        dhm_output_write(list->output, kept->data, kept->size);
    else
        write(list->output, &site->what);
}

/* The columns that an event has of its own. Those of its site stand after the first few. */
enum { OWN_COLUMNS = 12, COLUMNS_BEFORE_SITE = 5, OWN_COLUMNS_IN_CSV = 11 };
static const char *const own_keys[OWN_COLUMNS] = {"trace",  "run",      "event",    "parent",
                                                  "depth",  "start",    "duration", "self",
                                                  "weight", "metadata", "phase",    "label"};

static dhi_field number_if(bool is_known, uint64_t number) {
    return (dhi_field){is_known ? DHI_FIELD_WHOLE : DHI_FIELD_NULL, .whole = number};
}

static void get_own_fields(lister *list, size_t position, size_t depth,
                           dhi_field fields[OWN_COLUMNS]) {
    dhm_event event = event_at(list, position);
    const dhi_field all[OWN_COLUMNS] = {
        {DHI_FIELD_TEXT, trace_of(list, position)},
        number_if(event.run >= 0, (uint64_t)event.run),
        number_if(true, position),
        number_if(event.parent >= 0, (uint64_t)event.parent),
        number_if(true, depth),
        number_if(event.site->kind == DHM_EVENT_SPAN, event.start),
        number_if(true, event.duration),
        number_if(true, event.self),
        number_if(true, event.weight),
        {DHI_FIELD_TEXT, spell_metadata(list, &event)},
        {DHI_FIELD_TEXT, event.site->phase},
        {DHI_FIELD_TEXT, event.site->label},
    };
    memcpy(fields, all, sizeof all);
}

static void write_csv_header(dhm_output *output) {
    dhi_cells cells = {output, false};
    for (size_t i = 0; i < COLUMNS_BEFORE_SITE; i++)
        dhi_cell_text(&cells, own_keys[i]);
    DHI_EACH_COLUMN(column, DHI_IN_EVENTS | DHI_IN_CSV) {
        dhi_cell_text(&cells, column->key);
    }
    for (size_t i = COLUMNS_BEFORE_SITE; i < OWN_COLUMNS_IN_CSV; i++)
        dhi_cell_text(&cells, own_keys[i]);
    dhi_cells_end_row(&cells);
}

static void write_csv_attribution(dhm_output *output, const dhm_attribution *what) {
    const dhi_subject site = {what};
    DHI_EACH_COLUMN(column, DHI_IN_EVENTS | DHI_IN_CSV) {
        dhi_cell_field(&(dhi_cells){output, true}, &site, column->get(&site));
    }
}

static dhm_status list_as_csv(void *context, size_t position, size_t depth, dhm_error *error) {
    lister *list = context;
    dhi_field fields[OWN_COLUMNS];
    get_own_fields(list, position, depth, fields);
    dhi_cells cells = {list->output, false};
    for (size_t i = 0; i < OWN_COLUMNS_IN_CSV; i++) {
        if (i == COLUMNS_BEFORE_SITE)
            write_attribution(list, position, write_csv_attribution);
        dhi_cell_field(&cells, &(dhi_subject){0}, fields[i]);
    }
    dhi_cells_end_row(&cells);
    return dhi_output_status(list->output, error);
}

/* The keys that a report's row has, less the braces around them. */
static void write_json_attribution(dhm_output *output, const dhm_attribution *what) {
    dhm_output *object;
    if (dhm_output_to_memory(&object, NULL) != DHM_OK) {
        dhi_output_no_memory(output);
        return;
    }
    dhi_emit emit = dhi_emit_start();
    const dhi_subject site = {what};
    DHI_EACH_COLUMN(column, DHI_IN_EVENTS | DHI_IN_JSON) {
        dhi_emit_field(&emit, emit.root, column->key, &site, column->get(&site));
    }
    if (dhi_emit_finish(&emit, 0, object, NULL) != DHM_OK)
        dhi_output_no_memory(output);
    dhi_str keys = dhi_str_of(dhm_output_bytes(object, NULL));
    dhi_str_strip_prefix(&keys, "{");
    dhi_str_strip_suffix(&keys, "}\n");
    dhi_puts(output, ", ");
    dhm_output_write(output, keys.data, keys.size);
    dhm_output_free(object);
}

/* Not through dhi_emit: a tree for each of millions of events costs far more than their text. */
static dhm_status list_as_json(void *context, size_t position, size_t depth, dhm_error *error) {
    lister *list = context;
    dhm_output *output = list->output;
    dhi_field fields[OWN_COLUMNS];
    get_own_fields(list, position, depth, fields);
    for (size_t i = 0; i < OWN_COLUMNS; i++) {
        if (i == COLUMNS_BEFORE_SITE)
            write_attribution(list, position, write_json_attribution);
        dhi_puts(output, i ? ", \"" : "{\"");
        dhi_puts(output, own_keys[i]);
        dhi_puts(output, "\": ");
        if (fields[i].type == DHI_FIELD_WHOLE)
            dhi_printf(output, "%" PRIu64, fields[i].whole);
        else if (fields[i].text)
            dhi_json_quote(output, fields[i].text);
        else
            dhi_puts(output, "null");
    }
    dhi_puts(output, "}\n");
    return dhi_output_status(output, error);
}

static dhm_status list_in_table(void *context, size_t position, size_t depth, dhm_error *error) {
    enum { CELLS_HELD = 100000, DEEPEST_INDENT = 6 };
    lister *list = context;
    const dhi_trace *trace = &list->profile->trace;
    dhi_grid *grid = &list->grid;
    dhm_event event = event_at(list, position);
    const dhm_attribution *what = event.site;
    if (event.run < 0)
        dhi_grid_text(grid, "load");
    else
        dhi_grid_printf(grid, "%" PRId64, event.run);
    dhi_grid_text(
        grid, dhi_title_among_others(
                  list->profile, trace->sites.items[trace->events.items[position].site].method));
    if (what->instruction < 0)
        dhi_grid_text(grid, NULL);
    else
        dhi_grid_printf(grid, "%" PRId64, what->instruction);
    dhi_grid_amount(grid, (double)event.duration, what->unit);
    dhi_grid_match(grid, what->match);
    dhi_grid_printf(grid, "%*s%s", (int)(depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT), "",
                    dhi_readable_name(what));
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
    lister list = {.profile = profile,
                   .output = output,
                   .grid = {.output = output,
                            .columns = columns,
                            .column_count = DHI_COUNT(columns),
                            .is_stream = true}};
    list.attributions = dhi_arena_alloc(&list.arena, profile->trace.sites.count, sizeof(dhi_str));
    DHI_TRY(dhi_allocated(list.attributions, error));
    if (visit == list_as_csv)
        write_csv_header(output);
    dhm_status status = dhi_walk_events(profile, visit, &list, error);
    dhi_grid_flush(&list.grid);
    free(list.metadata.items);
    dhi_arena_free(&list.arena);
    return status == DHM_OK ? dhi_output_status(output, error) : status;
}
