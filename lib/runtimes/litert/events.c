/* Turns LiteRT's rows into aggregates, and their fused names into the trace's own map. */
#include "runtimes/litert/reader.h"

#include "base/number.h"
#include "codec/scope.h"
#include "map/model.h"

#include <stdio.h>

/* One node for each source name, all with the row's type and one handle. */
static dhm_status add_nodes(dhi_trace *trace, const dhi_site *site, dhm_handle *handle,
                            dhm_error *error) {
    const char *method_name = trace->options.method ? trace->options.method : "main";
    trace->own_map = trace->own_map ? trace->own_map : dhm_map_new();
    dhm_method *method =
        trace->own_map ? dhi_map_method(trace->own_map, dhi_str_of(method_name)) : NULL;
    DHI_TRY(dhi_allocated(method, error));
    dhm_node_info info = {.size = sizeof info,
                          .op = site->type,
                          .has_handle = true,
                          .handle = (dhm_handle)method->nodes.count + 1};
    dhi_str tensors;
    dhi_str node;
    if (!dhi_litert_split_name(dhi_str_of(site->what.name), &tensors, &node))
        return DHM_OK;
    for (dhi_str source; dhi_litert_next_source(&tensors, &source);) {
        info.name = dhi_trace_keep(trace, source);
        info.module = dhi_module_of_path(&trace->arena, source);
        DHI_TRY(dhi_allocated(info.name && info.module, error));
        DHI_TRY(dhm_graph_add(&method->graph, &info, NULL, error));
        *handle = info.handle;
    }
    return DHM_OK;
}

/* A delegate's operator is best typed by its name: old versions call them all DelegateOpInvoke. */
static dhi_str type_of(const dhi_litert_row *row, dhi_str name) {
    if (row->kind != DHI_LITERT_DELEGATED || !dhi_str_strip_prefix(&name, "Delegate/"))
        return row->type;
    return dhi_str_first(name, dhi_str_find_last(name, ":"));
}

static void describe_site(dhi_litert_run *run, dhi_site *site, const dhi_litert_table *table,
                          const dhi_litert_row *row) {
    dhi_trace *trace = run->trace;
    dhi_litert_site *detail = dhi_arena_alloc(&trace->arena, 1, sizeof *detail);
    site->type = dhi_trace_keep(trace, type_of(row, site->key.name));
    if (!dhi_cursor_allocated(run->cursor, detail && site->type) || !detail)
        return;
    *detail = (dhi_litert_site){row->kind, DHM_NO_HANDLE, table->subgraph.data != NULL};
    site->detail = detail;
    site->handler = DHI_LITERT_HANDLER;
    dhi_str tensors;
    dhi_str node;
    int64_t index;
    if (row->kind == DHI_LITERT_PARTITION) {
        site->kernel = site->what.backend = site->type;
        if (dhi_litert_split_name(row->name, &tensors, &node) && dhi_parse_integer(node, &index) &&
            index >= 0 && index < DHI_NONE)
            site->what.instruction = index;
    }
    if (row->kind == DHI_LITERT_OPERATOR && !trace->options.map && !table->loading)
        dhi_cursor_check(run->cursor, add_nodes(trace, site, &detail->handle, run->cursor->error));
}

/* The CSV writer turns the commas of a name into tabs. */
static bool keep_with_commas(dhi_litert_run *run, dhi_str *name) {
    if (!dhi_vec_reserve(&run->name, name->size))
        return false;
    for (size_t i = 0; i < name->size; i++)
        run->name.items[i] = (char)(name->data[i] == '\t' ? ',' : name->data[i]);
    name->data = run->name.items;
    return true;
}

/* The track of a subgraph's row or of a summary, which is kept apart from the rows of the same
 * name that add up. DHI_NONE when out of memory. */
static uint32_t track_of(dhi_trace *trace, const dhi_litert_table *table) {
    char name[64] = "delegate internal";
    if (table->subgraph.data)
        (void)snprintf(name, sizeof name, "subgraph %.*s",
                       DHI_STR_ARGS(dhi_str_first(table->subgraph, 20)));
    return dhi_trace_track(trace, dhi_str_of(name));
}

static dhi_event *add_row(dhi_litert_run *run, const dhi_litert_table *table,
                          const dhi_litert_row *row, dhm_event_kind kind) {
    dhi_trace *trace = run->trace;
    uint32_t clock = dhi_trace_clock(trace, (dhi_clock){.name = "LiteRT", .unit = DHM_UNIT_NS});
    dhi_site_key key = dhi_site_named(row->name, DHM_ID_STRING, clock);
    bool has_track = table->subgraph.data || kind == DHM_EVENT_SUMMARY;
    key.track = has_track ? track_of(trace, table) : DHI_NONE;
    if (!dhi_cursor_allocated(run->cursor, !has_track || key.track != DHI_NONE) ||
        !dhi_cursor_allocated(run->cursor, keep_with_commas(run, &key.name)))
        return NULL;
    bool added;
    uint32_t site = dhi_trace_site(trace, &key, &added);
    if (added) {
        trace->sites.items[site].what.kind = kind;
        describe_site(run, &trace->sites.items[site], table, row);
    }
    dhi_event *event = dhi_trace_add_event(trace, run->cursor, run->number, site, 0, row->time);
    if (event)
        dhi_trace_annotate(trace, run->cursor, event, row->calls, (dhi_str){0});
    return event;
}

/* Whether the table's delegate operators are also counted in the row of their delegate's node. */
static bool counted_twice(const dhi_litert_run *run, const dhi_litert_table *table) {
    if (table->internal)
        return run->partitions > 0;
    uint64_t sums[DHI_LITERT_FRAMEWORK + 1] = {0};
    uint64_t all = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        const dhi_litert_row *row = &table->rows.items[i];
        sums[row->kind] = dhi_add_capped(sums[row->kind], row->time);
        all = dhi_add_capped(all, row->time);
    }
    uint64_t inner = sums[DHI_LITERT_DELEGATED];
    if (!sums[DHI_LITERT_PARTITION])
        return false;
    return table->mean ? all - inner / 2 > table->mean : inner <= sums[DHI_LITERT_PARTITION];
}

static bool runs_subgraph(dhi_str type) {
    static const char *const types[] = {
        "WHILE", "IF", "CALL_ONCE", "STABLEHLO_WHILE", "STABLEHLO_CASE", "STABLEHLO_COMPOSITE"};
    return dhi_str_among(type, types, DHI_COUNT(types));
}

static void add_outer_rows(dhi_litert_run *run, const dhi_litert_table *table, dhm_event_kind kind,
                           bool but_delegated) {
    for (size_t i = 0; i < table->rows.count; i++) {
        const dhi_litert_row *row = &table->rows.items[i];
        if (but_delegated && row->kind == DHI_LITERT_DELEGATED)
            continue;
        const dhi_event *event = add_row(run, table, row, kind);
        if (event && row->kind == DHI_LITERT_PARTITION) {
            run->partitions++;
            run->partition = (uint32_t)(event - run->trace->events.items);
        }
        run->calls_subgraph |= runs_subgraph(row->type);
    }
}

/* With several partitions, nothing tells which of them holds an operator's time. */
static void add_inner_rows(dhi_litert_run *run, const dhi_litert_table *table) {
    dhi_trace *trace = run->trace;
    bool nests =
        run->partitions == 1 &&
        dhi_is_timed(trace->sites.items[trace->events.items[run->partition].site].what.kind);
    for (size_t i = 0; i < table->rows.count; i++) {
        const dhi_litert_row *row = &table->rows.items[i];
        if (row->kind != DHI_LITERT_DELEGATED)
            continue;
        dhi_event *event =
            add_row(run, table, row, nests ? DHM_EVENT_AGGREGATE : DHM_EVENT_SUMMARY);
        if (!event || !nests)
            continue;
        const dhi_site *partition = &trace->sites.items[trace->events.items[run->partition].site];
        event->parent = run->partition;
        trace->sites.items[event->site].what.backend = partition->what.backend;
        trace->sites.items[event->site].what.instruction = partition->what.instruction;
    }
}

static dhm_status warn_of_rows(dhi_litert_run *run, const dhi_litert_table *table) {
    dhi_trace *trace = run->trace;
    dhm_error *error = run->cursor->error;
    const char *file = run->cursor->file;
    bool merged = false;
    bool rare = false;
    bool commas = false;
    for (size_t i = 0; i < table->rows.count; i++) {
        const dhi_litert_row *row = &table->rows.items[i];
        merged |= row->kind == DHI_LITERT_DELEGATED && row->calls > 1;
        rare |= !row->calls;
        commas |= row->decimal_comma;
    }
    if (merged)
        DHI_TRY(dhi_trace_warn(trace, error,
                               "%s: a delegate's rows that are called more than once may merge "
                               "unrelated operators, since each partition numbers its own from 0",
                               file));
    if (rare)
        DHI_TRY(dhi_trace_warn(
            trace, error, "%s: rows that ran less than once an inference count as no time", file));
    if (commas)
        DHI_TRY(dhi_trace_warn(trace, error, "%s: commas are read as decimal marks", file));
    if (table->rows.items[table->rows.count - 1].covered >= 100)
        return DHM_OK;
    return dhi_trace_warn(
        trace, error, "%s: a table's last row does not reach 100%%, so it may be cut off", file);
}

void dhi_litert_add_table(dhi_litert_run *run, const dhi_litert_table *table) {
    if (!table->rows.count || run->cursor->status != DHM_OK)
        return;
    bool continues = run->is_open && (table->internal || table->subgraph.data) &&
                     run->trace->runs.items[run->number].loading == table->loading;
    if (!continues) {
        run->number = dhi_trace_add_run(
            run->trace, (dhi_run){.nesting = DHI_NEST_GIVEN, .loading = table->loading});
        run->is_open = run->number != DHI_NONE;
        run->partitions = 0;
        run->calls_subgraph = false;
    }
    bool restates = table->subgraph.data && run->calls_subgraph;
    bool has_inner = !restates && counted_twice(run, table);
    add_outer_rows(run, table, restates ? DHM_EVENT_SUMMARY : DHM_EVENT_AGGREGATE, has_inner);
    if (has_inner)
        add_inner_rows(run, table);
    if (run->cursor->status == DHM_OK)
        dhi_cursor_check(run->cursor, warn_of_rows(run, table));
}
