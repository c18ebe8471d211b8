/* The operators of a TOSA file, and what ExecuTorch says of each: in the operator's location, or in
 * an entry of debug.json. Both are the same JSON. */
#include "codec/flat.h"
#include "codec/json.h"
#include "runtimes/ethos_u/vela.h"

/* Fields of tosa.fbs. */
enum { GRAPH_REGIONS = 1, REGION_BLOCKS = 1, BLOCK_OPERATORS = 1 };
enum { OPERATOR_CODE = 0, OPERATOR_INPUTS = 3, OPERATOR_OUTPUTS, OPERATOR_LOCATION };
enum { LOCATION_TEXT = 0 };

typedef struct ancestor {
    dhi_str name, graph, heir_graph;
} ancestor;

typedef struct entry {
    dhi_str output;
    int64_t code;
    ancestor oldest;
} entry;

static ancestor read_ancestor(dhi_json *json) {
    ancestor one = {0};
    dhi_str key;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);)
        if (dhi_str_is(key, "name"))
            one.name = dhi_json_string(json);
        else if (dhi_str_is(key, "graph_id"))
            one.graph = dhi_json_scalar(json);
        else if (dhi_str_is(key, "parent_graph_id"))
            one.heir_graph = dhi_json_scalar(json);
        else
            dhi_json_skip(json);
    return one;
}

/* The list is a tree, depth first. Its first branch is the one that gave the op its handle. */
static ancestor read_oldest(dhi_json *json) {
    ancestor oldest = {0};
    bool is_first_branch = true;
    for (bool listed = dhi_json_array(json); listed && dhi_json_item(json);) {
        ancestor next = read_ancestor(json);
        is_first_branch &= !oldest.name.data || dhi_str_equal(next.heir_graph, oldest.graph);
        oldest = is_first_branch ? next : oldest;
    }
    return oldest;
}

static void read_part(dhi_json *json, entry *about) {
    dhi_str key;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);)
        if (dhi_str_is(key, "node_name"))
            about->output = dhi_json_string(json);
        else if (dhi_str_is(key, "operator_id"))
            dhi_json_integer(json, &about->code);
        else if (dhi_str_is(key, "node_trace") && dhi_json_peek(json) == DHI_JSON_ARRAY)
            about->oldest = read_oldest(json);
        else
            dhi_json_skip(json);
}

static entry read_entry(dhi_json *json) {
    entry about = {0};
    dhi_str key;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);)
        if (dhi_str_is(key, "tosa_info") || dhi_str_is(key, "torch_info"))
            read_part(json, &about);
        else
            dhi_json_skip(json);
    return about;
}

static const char *origin_of(dhi_vela_partition *partition, dhi_cursor *cursor, ancestor oldest) {
    if (!oldest.name.size)
        return NULL;
    const char *origin = dhi_arena_printf(&partition->arena, DHI_VELA_ORIGIN "%.*s@%.*s",
                                          DHI_STR_ARGS(oldest.name), DHI_STR_ARGS(oldest.graph));
    dhi_cursor_allocated(cursor, origin != NULL);
    return origin;
}

/* Other producers put other text there, which names no origin. */
static const char *read_location(dhi_vela_partition *partition, dhi_cursor *cursor, dhi_str text) {
    dhi_input input = dhi_input_borrow(text.data, text.size, cursor->file);
    dhi_json json = dhi_json_over(dhi_cursor_text(&input, NULL));
    entry about = read_entry(&json);
    dhi_cursor_allocated(cursor, json.cursor.status != DHM_ERROR_MEMORY);
    const char *origin =
        json.cursor.status == DHM_OK ? origin_of(partition, cursor, about.oldest) : NULL;
    dhi_json_release(&json);
    return origin;
}

static size_t maker_of(const dhi_vela_partition *partition, dhi_str tensor) {
    const dhi_slot *slot = dhi_table_find(&partition->ops_by_output, tensor.data, tensor.size);
    return slot ? slot->number - 1 : DHI_NOWHERE;
}

/* One of a list of strings; empty past its end. */
static dhi_str name_at(dhi_flat *flat, dhi_flat_table op, unsigned field, size_t position) {
    dhi_flat_vector names = dhi_flat_items(flat, op, field, 4);
    if (position >= names.count)
        return dhi_str_of("");
    uint64_t at = names.at + 4 * position + dhi_flat_number_at(flat, names, position, 4);
    uint64_t size = dhi_cursor_load(&flat->cursor, at, 4);
    dhi_str name = dhi_cursor_bytes(&flat->cursor, at + 4, size);
    return name.data && dhi_flat_spend(flat, names.at, size) ? name : dhi_str_of("");
}

static void read_operator(dhi_vela_partition *partition, dhi_flat *flat, dhi_flat_table table) {
    dhi_cursor *cursor = &flat->cursor;
    dhi_str input = name_at(flat, table, OPERATOR_INPUTS, 0);
    dhi_tosa_op op = {.code = (uint32_t)dhi_flat_number(flat, table, OPERATOR_CODE, 4, 0),
                      .feeder = input.size ? maker_of(partition, input) : DHI_NOWHERE};
    if (op.code == DHI_TOSA_TABLE) {
        op.table = dhi_arena_text(&partition->arena, name_at(flat, table, OPERATOR_INPUTS, 1));
        dhi_cursor_allocated(cursor, op.table != NULL);
    }
    dhi_str location =
        dhi_flat_string(flat, dhi_flat_child(flat, table, OPERATOR_LOCATION), LOCATION_TEXT);
    op.origin = location.size ? read_location(partition, cursor, location) : NULL;
    dhi_str output = name_at(flat, table, OPERATOR_OUTPUTS, 0);
    dhi_slot *slot = dhi_table_put(&partition->ops_by_output, output.data, output.size, NULL);
    if (dhi_cursor_allocated(cursor, slot && dhi_vec_push(&partition->ops, op)) && slot)
        slot->number = partition->ops.count;
}

dhm_status dhi_vela_read_tosa(const dhi_input *input, dhi_vela_partition *partition,
                              dhm_error *error) {
    dhi_flat flat = dhi_flat_over(dhi_cursor_binary(input, error));
    if (!dhi_has_magic(input, 4, "TOSA"))
        return dhi_cursor_fail(&flat.cursor, 0, DHM_ERROR_UNRECOGNISED, "not a TOSA file");
    dhi_flat_vector regions = dhi_flat_items(&flat, dhi_flat_follow(&flat, 0), GRAPH_REGIONS, 4);
    dhi_flat_vector blocks =
        dhi_flat_items(&flat, dhi_flat_table_at(&flat, regions, 0), REGION_BLOCKS, 4);
    /* Positions count within a block, and Vela does not say which block a source is of. */
    if (regions.count > 1 || blocks.count > 1)
        return flat.cursor.status;
    dhi_flat_vector ops =
        dhi_flat_items(&flat, dhi_flat_table_at(&flat, blocks, 0), BLOCK_OPERATORS, 4);
    for (size_t i = 0; i < ops.count && flat.cursor.status == DHM_OK; i++)
        read_operator(partition, &flat, dhi_flat_table_at(&flat, ops, i));
    return flat.cursor.status;
}

static void take_entry(dhi_vela_partition *partition, dhi_json *json, bool lists_ops) {
    dhi_cursor *cursor = &json->cursor;
    size_t at = cursor->at;
    entry about = read_entry(json);
    const char *origin = origin_of(partition, cursor, about.oldest);
    size_t position = about.output.size ? maker_of(partition, about.output) : DHI_NOWHERE;
    dhi_tosa_op op = {.code = (uint32_t)about.code, .feeder = DHI_NOWHERE, .origin = origin};
    if (lists_ops)
        dhi_cursor_allocated(cursor, dhi_vec_push(&partition->ops, op));
    else if (position != DHI_NOWHERE)
        partition->ops.items[position].origin = origin;
    else
        dhi_cursor_fail(cursor, at, DHM_ERROR_MISMATCH,
                        "the TOSA file has no operator %.*s, so this is another partition's",
                        DHI_STR_ARGS(about.output));
}

/* debug.json leaves out the constants, and has the other operators in the order of Vela's list. */
static void renumber_sources(dhi_vela_partition *partition, dhi_cursor *cursor) {
    size_t count = 0;
    for (size_t i = 0; i < partition->sources.count; i++) {
        dhi_vela_source *source = &partition->sources.items[i];
        source->op = dhi_same(source->type, "Const") ? DHI_NOWHERE : count++;
    }
    if (count != partition->ops.count)
        dhi_cursor_fail(cursor, 0, DHM_ERROR_MISMATCH,
                        "this lists %zu operators and Vela %zu; put the TOSA file beside it",
                        partition->ops.count, count);
}

dhm_status dhi_vela_read_origins(const dhi_input *input, dhi_vela_partition *partition,
                                 dhm_error *error) {
    dhi_json json = dhi_json_over(dhi_cursor_text(input, error));
    bool lists_ops = !partition->ops.count;
    for (bool listed = dhi_json_array(&json); listed && dhi_json_item(&json);) {
        take_entry(partition, &json, lists_ops);
        dhi_json_release(&json);
    }
    if (lists_ops && partition->sources.count)
        renumber_sources(partition, &json.cursor);
    dhi_json_release(&json);
    return json.cursor.status;
}
