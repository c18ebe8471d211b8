/* Turns LiteRT's rows into aggregates, and their fused names into the trace's own map. */
#include "runtimes/litert/reader.h"

#include "base/number.h"
#include "codec/scope.h"
#include "map/model.h"
#include "runtimes/litert/modules.h"
#include "runtimes/litert/schema.h"

#include <inttypes.h>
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
    const char *torch_module = NULL;
    if (dhi_litert_has_torch_paths(tensors)) {
        torch_module = dhi_litert_module(&trace->arena, tensors, site->type);
        DHI_TRY(dhi_allocated(torch_module, error));
    }
    for (dhi_str source; dhi_litert_next_source(&tensors, &source);) {
        info.name = dhi_trace_keep(trace, source);
        info.module = torch_module ? torch_module : dhi_module_of_path(&trace->arena, source);
        DHI_TRY(dhi_allocated(info.name && info.module, error));
        DHI_TRY(dhm_graph_add(&method->graph, &info, NULL, error));
        *handle = info.handle;
    }
    return DHM_OK;
}

/* A delegate's operator is best typed by its name: old versions call them all DelegateOpInvoke. */
static dhi_str type_of(const dhi_litert_row *row, dhi_str name) {
    dhi_str type = row->type;
    if (row->is_librarys && dhi_str_strip_prefix(&type, "Delegate/"))
        return type;
    if (row->kind != DHI_LITERT_DELEGATED || !dhi_str_strip_prefix(&name, "Delegate/"))
        return row->type;
    return dhi_str_first(name, dhi_str_find_last(name, ":"));
}

static bool is_merged(const dhi_litert_table *table, const dhi_litert_row *row) {
    return row->kind == DHI_LITERT_DELEGATED && row->calls > table->calls;
}

dhi_litert_site *dhi_litert_describe_site(dhi_trace *trace, dhi_cursor *cursor, dhi_site *site,
                                          dhi_str type, dhi_litert_site detail) {
    dhi_litert_site *kept = dhi_arena_copy(&trace->arena, &detail, 1, sizeof detail);
    site->type = dhi_trace_keep(trace, type);
    if (!dhi_cursor_allocated(cursor, kept && site->type))
        return NULL;
    site->detail = kept;
    site->handler = DHI_LITERT_HANDLER;
    site->is_on_host = site->keeps_dtypes = detail.kind == DHI_LITERT_OPERATOR;
    if (detail.kind != DHI_LITERT_PARTITION)
        return kept;
    site->kernel = site->what.backend = site->type;
    if (detail.index != DHI_NONE)
        site->what.instruction = detail.index;
    return kept;
}

static void describe_site(dhi_litert_run *run, dhi_site *site, const dhi_litert_table *table,
                          const dhi_litert_row *row) {
    dhi_trace *trace = run->trace;
    /* The tool looks a subgraph's tensors up in the primary graph, and so prints wrong names. */
    dhi_litert_site facts = {.kind = row->kind,
                             .handle = DHM_NO_HANDLE,
                             .subgraph = row->is_librarys ? DHI_NONE : table->subgraph,
                             .index = table->internal ? DHI_NONE : row->index,
                             .is_merged = is_merged(table, row),
                             .is_mixed = table->is_mixed,
                             .names_tensors = !row->is_librarys && !table->subgraph};
    dhi_litert_site *detail =
        dhi_litert_describe_site(trace, run->cursor, site, type_of(row, site->key.name), facts);
    if (detail && facts.names_tensors && row->kind == DHI_LITERT_OPERATOR && !trace->options.map &&
        !table->loading)
        dhi_cursor_check(run->cursor, add_nodes(trace, site, &detail->handle, run->cursor->error));
}

/* The CSV writer turns the commas of a name into tabs. */
static bool append_with_commas(dhi_litert_run *run, dhi_str text) {
    if (!dhi_vec_reserve(&run->name, text.size))
        return false;
    for (size_t i = 0; i < text.size; i++)
        run->name.items[run->name.count++] = (char)(text.data[i] == '\t' ? ',' : text.data[i]);
    return true;
}

/* The library gives rows of different types one name, so the type becomes part of it. */
static bool spell_name(dhi_litert_run *run, const dhi_litert_row *row) {
    run->name.count = 0;
    return (!row->is_librarys ||
            (append_with_commas(run, row->type) && append_with_commas(run, dhi_str_of(" ")))) &&
           append_with_commas(run, row->name);
}

static uint32_t track_named(dhi_trace *trace, dhi_cursor *cursor, const char *name) {
    uint32_t track = dhi_trace_track(trace, dhi_str_of(name));
    dhi_cursor_allocated(cursor, track != DHI_NONE);
    return track;
}

uint32_t dhi_litert_track(dhi_trace *trace, dhi_cursor *cursor, uint32_t subgraph) {
    if (!subgraph)
        return DHI_NONE;
    char name[32];
    (void)snprintf(name, sizeof name, "subgraph %" PRIu32, subgraph);
    return track_named(trace, cursor, name);
}

static dhi_event *add_row(dhi_litert_run *run, const dhi_litert_table *table,
                          const dhi_litert_row *row, dhm_event_kind kind) {
    dhi_trace *trace = run->trace;
    uint32_t clock = dhi_trace_clock(trace, (dhi_clock){.name = "LiteRT", .unit = DHM_UNIT_NS});
    /* A summary is kept apart from the rows of the same name that add up. */
    uint32_t track = kind == DHM_EVENT_SUMMARY && !table->subgraph && !row->is_librarys
                         ? track_named(trace, run->cursor, "delegate internal")
                         : dhi_litert_track(trace, run->cursor, table->subgraph);
    if (!dhi_cursor_allocated(run->cursor, spell_name(run, row)))
        return NULL;
    dhi_site_key key =
        dhi_site_named((dhi_str){run->name.items, run->name.count}, DHM_ID_STRING, clock);
    key.track = track;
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

static void add_outer_rows(dhi_litert_run *run, const dhi_litert_table *table, dhm_event_kind kind,
                           bool but_delegated) {
    for (size_t i = 0; i < table->rows.count; i++) {
        const dhi_litert_row *row = &table->rows.items[i];
        if (but_delegated && row->kind == DHI_LITERT_DELEGATED)
            continue;
        bool is_caller = dhi_tflite_runs_subgraph(row->type);
        /* A mixed table lists the rows of the subgraph too, and they hold the same time. */
        const dhi_event *event =
            add_row(run, table, row, is_caller && table->is_mixed ? DHM_EVENT_SUMMARY : kind);
        if (event && row->kind == DHI_LITERT_PARTITION) {
            run->partitions++;
            run->partition = (uint32_t)(event - run->trace->events.items);
        }
        run->calls_subgraph |= is_caller;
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
    bool has_time = false;
    for (size_t i = 0; i < table->rows.count; i++) {
        const dhi_litert_row *row = &table->rows.items[i];
        merged |= is_merged(table, row);
        rare |= !row->calls;
        has_time |= row->time > 0;
        commas |= row->decimal_comma;
    }
    if (table->is_mixed)
        DHI_TRY(dhi_trace_note(trace, error,
                               "%s mixes the rows of several subgraphs, so few have a source; the "
                               "events that dhmap.litert.record writes keep them apart",
                               file));
    else if (merged)
        DHI_TRY(dhi_trace_note(trace, error,
                               "%s: a delegate's rows that are called more than once may merge "
                               "unrelated operators, so they have no source; the events that "
                               "dhmap.litert.record writes keep them apart",
                               file));
    if (rare)
        DHI_TRY(dhi_trace_warn(
            trace, error, "%s: rows that ran less than once an inference count as no time", file));
    if (commas)
        DHI_TRY(dhi_trace_warn(trace, error, "%s: commas are read as decimal marks", file));
    if (!has_time || table->rows.items[table->rows.count - 1].covered >= 100)
        return DHM_OK;
    return dhi_trace_warn(
        trace, error, "%s: a table's last row does not reach 100%%, so it may be cut off", file);
}

/* How often the table's graph ran. Only a delegate's rows are merged, and only where some other row
 * parts its partitions. */
static uint32_t count_passes(const dhi_litert_table *table) {
    const dhi_litert_row *row = table->rows.items;
    const dhi_litert_row *end = row + table->rows.count;
    while (row < end && row->kind == DHI_LITERT_DELEGATED)
        row++;
    uint32_t calls = (row < end ? row : table->rows.items)->calls;
    return calls ? calls : 1;
}

/* The library counts the calls of all runs, and its `curr=` is their sum. Its means are rounded to
 * microseconds, so a row's share of that sum refines them. */
static void scale_to_one_run(dhi_litert_table *table) {
    enum { WHOLE = 100000, HALF_A_MICROSECOND = 500 };
    uint32_t runs = count_passes(table);
    for (size_t i = 0; i < table->rows.count; i++) {
        dhi_litert_row *row = &table->rows.items[i];
        uint64_t by_share =
            table->mean / WHOLE * row->share + table->mean % WHOLE * row->share / WHOLE;
        uint64_t gap = by_share > row->time ? by_share - row->time : row->time - by_share;
        if (table->mean && gap <= (uint64_t)HALF_A_MICROSECOND * row->calls)
            row->time = by_share;
        row->time /= runs;
        row->calls = row->calls / runs + (row->calls % runs != 0);
        table->is_mixed |= dhi_tflite_runs_subgraph(row->type);
    }
    table->mean /= runs;
}

void dhi_litert_add_table(dhi_litert_run *run, dhi_litert_table *table) {
    if (!table->rows.count || run->cursor->status != DHM_OK)
        return;
    if (table->rows.items[0].is_librarys)
        scale_to_one_run(table);
    table->calls = table->subgraph ? count_passes(table) : 1;
    bool continues = run->is_open && (table->internal || table->subgraph) &&
                     run->trace->runs.items[run->number].loading == table->loading;
    if (!continues) {
        run->number = dhi_trace_add_run(
            run->trace, (dhi_run){.nesting = DHI_NEST_GIVEN, .loading = table->loading});
        run->is_open = run->number != DHI_NONE;
        run->partitions = 0;
        run->calls_subgraph = false;
    }
    bool restates = table->subgraph && run->calls_subgraph;
    bool has_inner = !restates && counted_twice(run, table);
    add_outer_rows(run, table, restates ? DHM_EVENT_SUMMARY : DHM_EVENT_AGGREGATE, has_inner);
    if (has_inner)
        add_inner_rows(run, table);
    if (run->cursor->status == DHM_OK)
        dhi_cursor_check(run->cursor, warn_of_rows(run, table));
}
