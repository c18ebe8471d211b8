/* Gives the threads of separate processes the same tracks. */
#include "trace/trace.h"

static bool is_taken(const dhi_trace *trace, size_t thread) {
    return trace->threads.items[thread].source_count == trace->sources.count;
}

/* One file's numbers would be wrong for the others'. */
static dhm_status name_by_position(dhi_trace *trace, size_t thread) {
    uint32_t track = trace->threads.items[thread].track;
    const char *name = dhi_arena_printf(&trace->arena, "thread %zu of each trace", thread);
    DHI_TRY(dhi_allocated(name, NULL));
    if (dhi_same(trace->tracks.items[track], name))
        return DHM_OK;
    trace->tracks.items[track] = name;
    for (size_t i = 0; i < trace->sites.count; i++)
        if (trace->sites.items[i].key.track == track)
            trace->sites.items[i].what.track = name;
    return DHM_OK;
}

/* Stores the position of a thread that this file has not taken, adding one if it must. */
static dhm_status find_free_thread(dhi_trace *trace, dhi_str label, size_t *thread) {
    while (trace->threads_taken < trace->threads.count && is_taken(trace, trace->threads_taken))
        trace->threads_taken++;
    *thread = trace->threads_taken;
    if (*thread < trace->threads.count)
        return name_by_position(trace, *thread);
    const char *name = dhi_trace_keep(trace, label);
    dhi_thread added = {.track = (uint32_t)trace->tracks.count};
    return dhi_allocated(
        name && dhi_vec_push(&trace->tracks, name) && dhi_vec_push(&trace->threads, added), NULL);
}

uint32_t dhi_trace_thread(dhi_trace *trace, dhi_str label) {
    dhi_slot *slot = dhi_table_put(&trace->threads_by_label, label.data, label.size, NULL);
    if (!slot)
        return DHI_NONE;
    size_t thread = slot->number - 1;
    bool is_known =
        slot->number && (!is_taken(trace, thread) || trace->threads.items[thread].holder == slot);
    if (!is_known && find_free_thread(trace, label, &thread) != DHM_OK)
        return DHI_NONE;
    slot->number = thread + 1;
    trace->threads.items[thread].source_count = trace->sources.count;
    trace->threads.items[thread].holder = slot;
    return trace->threads.items[thread].track;
}
