/* A payload is a FlatBuffer. In all but the first releases, a header says where it starts. */
#include "runtimes/executorch/xnnpack/payload.h"

#include "runtimes/executorch/xnnpack/payload_node.h"

enum { MAGIC_AT = 4, MAGIC_SIZE = 4 };

/* A step and what it points to, until the map has its copy. */
typedef struct draft {
    dhi_xnn_node node;
    const char *traits[DHI_XNN_MAX_TRAITS];
} draft;

typedef DHI_VEC(draft) draft_vec;

static void add_draft(dhi_flat *flat, draft_vec *drafts, dhi_xnn_node node) {
    dhi_cursor_allocated(&flat->cursor, dhi_vec_push(drafts, (draft){.node = node}));
}

/* The runtime defines these converts with their values, so they run before every node. */
static void add_entry_converts(dhi_flat *flat, const dhi_xnn_values *values, draft_vec *drafts) {
    for (size_t at = 0; at < values->count; at++) {
        const dhi_xnn_value *value = &values->items[at];
        if (!value->is_quantized_on_entry)
            continue;
        add_draft(flat, drafts,
                  (dhi_xnn_node){.type = DHI_XNN_CONVERT,
                                 .traits = {value->data, DHI_XNN_QD8, 0},
                                 .handle = DHM_NO_HANDLE,
                                 .reads = {value->id},
                                 .read_count = 1,
                                 .writes = {value->id},
                                 .write_count = 1});
    }
}

static dhm_step step_of(draft *from) {
    const dhi_xnn_node *node = &from->node;
    return (dhm_step){.type = dhi_xnn_type_name(node->type),
                      .traits = from->traits,
                      .trait_count = dhi_xnn_spell_traits(node->traits, from->traits),
                      .handles = &node->handle,
                      .handle_count = node->handle != DHM_NO_HANDLE,
                      .reads = node->reads,
                      .read_count = node->read_count,
                      .writes = node->writes,
                      .write_count = node->write_count};
}

static dhm_status keep_steps(draft_vec *drafts, dhm_map *map, dhm_instruction *call,
                             dhm_error *error) {
    dhm_step *steps = dhi_calloc(drafts->count, sizeof *steps);
    DHI_TRY(dhi_allocated(steps, error));
    for (size_t i = 0; i < drafts->count; i++)
        steps[i] = step_of(&drafts->items[i]);
    dhm_status status = dhi_instruction_set_steps(map, call, steps, drafts->count, error);
    free(steps);
    return status;
}

static dhm_status read_graph(dhi_flat *flat, dhm_map *map, dhm_instruction *call) {
    dhi_flat_table graph = dhi_flat_follow(flat, 0);
    dhi_flat_vector nodes = dhi_flat_items(flat, graph, DHI_XNN_GRAPH_NODES, 4);
    dhi_xnn_values values = dhi_xnn_read_values(flat, graph);
    draft_vec drafts = {0};
    if (flat->cursor.status == DHM_OK)
        add_entry_converts(flat, &values, &drafts);
    for (size_t i = 0; i < nodes.count && flat->cursor.status == DHM_OK; i++)
        add_draft(flat, &drafts,
                  dhi_xnn_read_node(flat, &values, dhi_flat_table_at(flat, nodes, i)));
    if (flat->cursor.status == DHM_OK)
        dhi_cursor_check(&flat->cursor, keep_steps(&drafts, map, call, flat->cursor.error));
    free(values.items);
    free(drafts.items);
    return flat->cursor.status;
}

static dhi_str magic_of(dhi_cursor *cursor) {
    return dhi_cursor_bytes(cursor, MAGIC_AT, MAGIC_SIZE);
}

bool dhi_xnn_open(dhi_flat *payload) {
    dhi_payload_skip_header(&payload->cursor, "XH00");
    dhi_str magic = magic_of(&payload->cursor);
    return dhi_str_is(magic, "XN00") || dhi_str_is(magic, "XN01");
}

dhm_status dhi_read_xnnpack_payload(dhi_flat *payload, dhm_map *map, dhm_instruction *call) {
    dhi_cursor *cursor = &payload->cursor;
    if (dhi_xnn_open(payload))
        return read_graph(payload, map, call);
    dhi_str magic = magic_of(cursor);
    if (cursor->status != DHM_OK)
        return cursor->status;
    if (!dhi_str_starts(magic, "XN") && !dhi_str_starts(magic, "XH"))
        return dhi_cursor_fail(cursor, MAGIC_AT, DHM_ERROR_MALFORMED,
                               "the payload of instruction %lu is not marked as XNNPACK's",
                               (unsigned long)call->index);
    /* The rest of the program is still of use. */
    return dhi_map_warn(
        map, cursor->error,
        "the XNNPACK payload of instruction %lu is of a newer format, so its events stay with the partition",
        (unsigned long)call->index);
}
