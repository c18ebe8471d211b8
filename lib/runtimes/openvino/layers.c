#include "runtimes/openvino/layers.h"

#include "base/number.h"

void dhi_openvino_add_layer(dhi_openvino_file *file, dhi_str name, dhi_str type) {
    dhi_openvino_layer *layer = dhi_arena_alloc(&file->trace->arena, 1, sizeof *layer);
    if (!name.size)
        dhi_cursor_fail(file->cursor, file->cursor->at, DHM_ERROR_MALFORMED, "a layer has no name");
    if (!dhi_cursor_allocated(file->cursor, layer != NULL) || !layer)
        return;
    layer->name = dhi_trace_keep(file->trace, name);
    layer->type = dhi_trace_keep(file->trace, type);
    layer->first = file->layer ? file->layer->first : layer;
    if (file->layer)
        file->layer->next = layer;
    file->layer = layer;
    dhi_cursor_allocated(file->cursor, layer->name && layer->type);
}

void dhi_openvino_add_name(dhi_openvino_file *file, dhi_str name, bool is_guessed) {
    dhi_openvino_layer *layer = file->layer;
    /* The importer splits a node with a bias in two, and this is the first half. */
    dhi_str_strip_suffix(&name, "/WithoutBiases");
    dhi_openvino_name *item = dhi_arena_alloc(&file->trace->arena, 1, sizeof *item);
    const char *text = dhi_trace_keep(file->trace, name);
    if (!dhi_cursor_allocated(file->cursor, item && text) || !item)
        return;
    *item = (dhi_openvino_name){dhi_str_of(text), is_guessed};
    *(layer->last_name ? &layer->last_name->next : &layer->names) = item;
    layer->last_name = item;
}

void dhi_openvino_add_time(dhi_openvino_file *file, uint64_t ns) {
    dhi_trace *trace = file->trace;
    if (file->cursor->status != DHM_OK)
        return;
    if (!file->has_run) {
        file->run = dhi_trace_add_run(trace, (dhi_run){.nesting = DHI_NEST_GIVEN});
        file->has_run = true;
        file->elapsed = 0;
    }
    uint32_t clock = dhi_trace_clock(trace, (dhi_clock){.name = "openvino", .unit = DHM_UNIT_NS});
    dhi_site_key key = dhi_site_named(dhi_str_of(file->layer->name), DHM_ID_STRING, clock);
    bool added;
    uint32_t number = dhi_trace_site(trace, &key, &added);
    if (!dhi_trace_add_event(trace, file->cursor, file->run, number, file->elapsed, ns))
        return;
    file->elapsed = dhi_add_capped(file->elapsed, ns);
    file->timed += ns != 0;
    if (!added)
        return;
    dhi_site *site = &trace->sites.items[number];
    site->handler = site->what.backend = DHI_OPENVINO;
    site->detail = file->layer;
    site->type = file->layer->type[0] ? file->layer->type : NULL;
    site->what.kind = DHM_EVENT_DURATION;
}

dhm_status dhi_openvino_finish(dhi_openvino_file *file) {
    if (!file->timed)
        dhi_cursor_fail(file->cursor, 0, DHM_ERROR_MALFORMED,
                        "no layer has a time; run benchmark_app with -pc, or set PERF_COUNT");
    return file->cursor->status;
}
