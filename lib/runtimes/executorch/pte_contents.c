#include "runtimes/executorch/pte_contents.h"

#include <inttypes.h>

/* Byte positions in the header that XNNPACK's and Vulkan's payloads share. */
enum { MAGIC_AT = 4, GRAPH_AT = 10, GRAPH_SIZE_AT = 14, DATA_AT = 18, DATA_SIZE_AT = 22 };
enum { ENTRY_OFFSET, ENTRY_SIZE, ENTRY_KEY };

bool dhi_payload_is_marked(const dhi_cursor *payload, const char *magic) {
    return dhi_str_starts(dhi_str_from(dhi_cursor_rest(payload), MAGIC_AT), magic);
}

void dhi_payload_skip_header(dhi_cursor *payload, const char *magic) {
    if (!dhi_payload_is_marked(payload, magic))
        return;
    dhi_cursor graph = dhi_cursor_slice(payload, dhi_cursor_load(payload, GRAPH_AT, 4),
                                        dhi_cursor_load(payload, GRAPH_SIZE_AT, 4));
    if (payload->status == DHM_OK)
        *payload = graph;
}

dhi_cursor dhi_payload_data(dhi_cursor *payload) {
    if (!dhi_payload_is_marked(payload, "XH00") && !dhi_payload_is_marked(payload, "VH00"))
        return (dhi_cursor){0};
    uint64_t size = dhi_cursor_load(payload, DATA_SIZE_AT, 8);
    return dhi_cursor_slice(payload, size ? dhi_cursor_load(payload, DATA_AT, 4) : 0, size);
}

dhi_stored dhi_contents_locate(dhi_contents *contents, dhi_flat *graph, dhi_flat_table entry) {
    dhi_stored stored = {.key = dhi_flat_string(graph, entry, ENTRY_KEY),
                         .size = dhi_flat_number(graph, entry, ENTRY_SIZE, 8, 0)};
    uint64_t offset = dhi_flat_number(graph, entry, ENTRY_OFFSET, 8, 0);
    uint64_t room = contents->data.size;
    if (!stored.key.size && stored.size && (offset > room || stored.size > room - offset))
        dhi_cursor_fail(&graph->cursor, entry.at, DHM_ERROR_MALFORMED,
                        "corrupt: a constant of %" PRIu64 " bytes at offset %" PRIu64
                        " leaves its delegate's data, which has %" PRIu64,
                        stored.size, offset, room);
    stored.at = contents->data.origin + offset;
    return stored;
}

dhi_shape dhi_pte_keep_shape(dhi_flat *flat, dhi_flat_vector sizes, dhi_arena *arena) {
    int64_t *kept = dhi_arena_alloc(arena, sizes.count, sizeof *kept);
    dhi_cursor_allocated(&flat->cursor, kept != NULL);
    for (size_t i = 0; kept && i < sizes.count; i++)
        kept[i] = (int64_t)dhi_flat_number_at(flat, sizes, i, 4);
    return (dhi_shape){kept, kept ? sizes.count : 0};
}
