#include "runtimes/executorch/exported_graph.h"

#include "base/number.h"
#include "import/traceback.h"
#include "map/op_names.h"
#include "runtimes/executorch/delegates/origin.h"
#include "runtimes/executorch/exported_values.h"
#include "runtimes/executorch/provenance.h"
#include "tensors/real.h"

typedef DHI_VEC(const char *) name_vec;

/* Where the nodes being read go. */
typedef struct place {
    dhm_graph *graph;
    dhi_nested_calls *calls;
    dhi_str graph_id;          /* see dhi_source_op */
    const dhm_node_info *host; /* the call of the lowered module that they are in, or NULL */
    dhi_table *stacks;         /* a traceback as written -> its `stack` */
} place;

/* A traceback's frames, in the map's arena. */
typedef struct stack {
    const dhm_frame *frames;
    size_t count;
} stack;

/* One node's parts, gathered before it is added because its keys come in any order. */
typedef struct draft {
    dhi_json *json;
    dhm_node_info info;
    name_vec inputs, outputs;
    DHI_VEC(size_t) subgraphs; /* where each one's JSON starts */
    size_t first_string;       /* where that argument starts, or 0 */
    dhi_str history;           /* its `from_node` */
    const char *wrapped;       /* the first operator among its arguments, or NULL */
    bool mutates;
    /* Its first plain numbers, which for a static quantization are those of dhi_quantization. */
    dhi_str numbers[4];
    size_t number_count;
    dhi_arena arena;
} draft;

static const char *keep(draft *node, dhi_str text) {
    const char *copy = text.data ? dhi_arena_text(&node->arena, text) : NULL;
    dhi_cursor_allocated(&node->json->cursor, copy || !text.data);
    return copy;
}

static void add_name(draft *node, name_vec *names) {
    const char *name = keep(node, dhi_json_string(node->json));
    if (name)
        dhi_cursor_allocated(&node->json->cursor, dhi_vec_push(names, name));
}

/* Moves to the value of each key called `wanted` in the object that has been entered. */
static bool seek_key(dhi_json *json, const char *wanted) {
    for (dhi_str key; dhi_json_key(json, &key); dhi_json_skip(json))
        if (dhi_str_is(key, wanted))
            return true;
    return false;
}

static void note_subgraph(draft *node) {
    dhi_json *json = node->json;
    for (bool entered = dhi_json_object(json); entered && seek_key(json, "graph");
         dhi_json_skip(json))
        dhi_cursor_allocated(&json->cursor, dhi_vec_push(&node->subgraphs, json->cursor.at));
}

static void note_string(draft *node) {
    if (!node->first_string)
        node->first_string = node->json->cursor.at;
    dhi_json_skip(node->json);
}

static void note_number(draft *node) {
    if (node->number_count < DHI_COUNT(node->numbers) && dhi_json_peek(node->json) == DHI_JSON_WORD)
        node->numbers[node->number_count++] = dhi_json_scalar(node->json);
    else
        dhi_json_skip(node->json);
}

static dhi_str without_module(dhi_str target) {
    static const char *const prefixes[] = {"executorch.exir.dialects.edge.ops.",
                                           "executorch.exir.dialects.backend.ops.", "torch.ops."};
    for (size_t i = 0; i < DHI_COUNT(prefixes); i++)
        dhi_str_strip_prefix(&target, prefixes[i]);
    return target;
}

static void note_operator(draft *node) {
    const char *op = keep(node, without_module(dhi_json_string(node->json)));
    node->wrapped = node->wrapped ? node->wrapped : op;
}

/* An argument is a union, nested in lists and optionals; values appear as `name` or `as_name`. */
static void read_argument(draft *node, name_vec *names) {
    dhi_json *json = node->json;
    dhi_json_type type = dhi_json_peek(json);
    dhi_str key;
    if (type == DHI_JSON_ARRAY && dhi_json_array(json)) {
        while (dhi_json_item(json))
            read_argument(node, names);
    } else if (type == DHI_JSON_OBJECT && dhi_json_object(json)) {
        while (dhi_json_key(json, &key)) {
            if (dhi_str_is(key, "name") || dhi_str_is(key, "as_name"))
                add_name(node, names);
            else if (dhi_str_is(key, "as_graph"))
                note_subgraph(node);
            else if (dhi_str_is(key, "as_string"))
                note_string(node);
            else if (dhi_str_is(key, "as_operator"))
                note_operator(node);
            else if (dhi_str_is(key, "as_float") || dhi_str_is(key, "as_int"))
                note_number(node);
            else
                read_argument(node, names);
        }
    } else {
        dhi_json_skip(json);
    }
}

static void read_inputs(draft *node) {
    dhi_json *json = node->json;
    for (bool listed = dhi_json_array(json); listed && dhi_json_item(json);)
        for (bool entered = dhi_json_object(json); entered && seek_key(json, "arg");)
            read_argument(node, &node->inputs);
}

static stack *parse_stack(dhi_json *json, dhi_arena *arena) {
    dhi_frame_vec frames = {0};
    dhi_read_traceback(&json->cursor, arena, dhi_json_string(json), &frames);
    stack made = {dhi_arena_copy(arena, frames.items, frames.count, sizeof *frames.items),
                  frames.count};
    free(frames.items);
    return made.frames ? dhi_arena_copy(arena, &made, 1, sizeof made) : NULL;
}

/* A model's layers repeat a few tracebacks thousands of times, so each is parsed and kept once. */
static void read_stack_trace(draft *node, place into) {
    dhi_cursor *cursor = &node->json->cursor;
    size_t start = cursor->at;
    dhi_str written = dhi_json_undecoded(node->json);
    if (!written.size)
        return;
    dhi_slot *slot = dhi_table_put(into.stacks, written.data, written.size, NULL);
    if (slot && !slot->pointer) {
        cursor->at = start;
        slot->pointer = parse_stack(node->json, &into.graph->method->map->arena);
    }
    const stack *known = slot ? slot->pointer : NULL;
    if (!dhi_cursor_allocated(cursor, known != NULL) || !known)
        return;
    node->info.frames = known->frames;
    node->info.frame_count = known->count;
}

static void read_handle(draft *node) {
    size_t at = node->json->cursor.at;
    dhi_str text = dhi_json_scalar(node->json);
    int64_t handle;
    if (!text.data || dhi_str_is(text, "None"))
        return;
    if (!dhi_parse_integer(text, &handle) || handle < 0 || handle > UINT32_MAX) {
        dhi_cursor_fail(&node->json->cursor, at, DHM_ERROR_MALFORMED,
                        "a debug handle must be a whole number of 32 bits");
        return;
    }
    node->info.has_handle = true;
    node->info.handle = (dhm_handle)handle;
}

static void read_metadata(draft *node, place into) {
    dhi_json *json = node->json;
    dhi_str key;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);) {
        if (dhi_str_is(key, "debug_handle"))
            read_handle(node);
        else if (dhi_str_is(key, "stack_trace"))
            read_stack_trace(node, into);
        else if (dhi_str_is(key, "nn_module_stack"))
            node->info.module = keep(node, dhi_innermost_module(dhi_json_string(json)));
        else if (dhi_str_is(key, "from_node"))
            node->history = dhi_json_undecoded(json);
        else
            dhi_json_skip(json);
    }
}

static void read_fields(draft *node, place into) {
    dhi_json *json = node->json;
    dhi_str key;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);) {
        if (dhi_str_is(key, "name"))
            node->info.name = keep(node, dhi_json_string(json));
        else if (dhi_str_is(key, "target"))
            node->info.op = keep(node, without_module(dhi_json_string(json)));
        else if (dhi_str_is(key, "inputs"))
            read_inputs(node);
        else if (dhi_str_is(key, "outputs"))
            read_argument(node, &node->outputs);
        else if (dhi_str_is(key, "metadata"))
            read_metadata(node, into);
        else
            dhi_json_skip(json);
    }
}

static void complete_info(draft *node, dhi_str graph_id) {
    dhm_node_info *info = &node->info;
    /* A custom op that writes to an argument is recorded inside this wrapper. */
    node->mutates =
        node->wrapped && dhi_str_starts(dhi_str_of(info->op), "higher_order.auto_functionalized");
    info->op = node->mutates ? node->wrapped : info->op;
    info->source_op = keep(node, dhi_source_op(node->history, dhi_str_of(info->op), graph_id));
    info->origin = dhi_origin_in_history(&node->json->cursor, &node->arena, node->history);
    if (!info->name) /* older records name a node by its first result */
        info->name = node->outputs.count ? node->outputs.items[0] : info->op ? info->op : "";
    info->inputs = node->inputs.items;
    info->input_count = node->inputs.count;
    info->outputs = node->outputs.items;
    bool named_alike = node->outputs.count == 1 && dhi_same(node->outputs.items[0], info->name);
    info->output_count = named_alike ? 0 : node->outputs.count;
}

static void read_graph(dhi_json *json, place into);

/* Whether this is the method's own graph, and neither a body nor a nested module. */
static bool is_outermost(place into) {
    return !into.host && !into.graph->parent;
}

static void read_graph_module(dhi_json *json, place into) {
    dhi_str key;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);) {
        if (dhi_str_is(key, "graph"))
            read_graph(json, into);
        else if (dhi_str_is(key, "signature") && is_outermost(into))
            dhi_read_signature(json, into.graph->method);
        else
            dhi_json_skip(json);
    }
}

static void read_program(dhi_json *json, place into) {
    for (bool program = dhi_json_object(json); program && seek_key(json, "graph_module");)
        read_graph_module(json, into);
}

/* Returns the module's backend, in the draft's arena. */
static const char *read_lowered_module(draft *call, dhi_str text, place into) {
    dhi_cursor *outer = &call->json->cursor;
    dhi_input input = dhi_input_borrow(text.data, text.size, outer->file);
    dhm_error cause = {0};
    dhi_json json = dhi_json_over(dhi_cursor_text(&input, &cause));
    const char *backend = NULL;
    dhi_str key;
    for (bool entered = dhi_json_object(&json); entered && dhi_json_key(&json, &key);) {
        if (dhi_str_is(key, "backend_id"))
            backend = keep(call, dhi_json_string(&json));
        else if (dhi_str_is(key, "original_module"))
            read_program(&json, into);
        else
            dhi_json_skip(&json);
    }
    if (json.cursor.status != DHM_OK)
        dhi_cursor_fail(outer, call->first_string, json.cursor.status,
                        "in the lowered module of %.200s: %s", call->info.name, cause.message);
    dhi_json_release(&json);
    return backend;
}

/* The call's first argument is the whole module, as JSON in a string. */
static void replace_lowered_call(draft *call, place into) {
    dhi_cursor *cursor = &call->json->cursor;
    size_t first = into.graph->method->nodes.count;
    const char *backend = NULL;
    into.host = &call->info;
    if (call->first_string) {
        cursor->at = call->first_string;
        dhi_str text = dhi_json_string(call->json);
        if (text.data && cursor->status == DHM_OK)
            backend = read_lowered_module(call, text, into);
    }
    if (cursor->status == DHM_OK)
        dhi_cursor_check(cursor, dhi_nested_note_call(into.calls, into.graph, &call->info, backend,
                                                      first, cursor->error));
}

/* NULL for any node but a static quantize or dequantize. A dynamic one reads its scale as a value.
 */
static const dhi_quantization *read_quantization(const draft *node, dhi_arena *arena) {
    dhi_str name = dhi_node_op_name(node->info.op);
    double numbers[DHI_COUNT(node->numbers)];
    if (node->number_count < DHI_COUNT(numbers) || !dhi_is_quantization(name) ||
        !dhi_str_ends(name, "quantize_per_tensor"))
        return NULL;
    for (size_t i = 0; i < DHI_COUNT(numbers); i++)
        if (!dhi_parse_real(node->numbers[i], &numbers[i]))
            return NULL;
    dhi_quantization read = {numbers[0], numbers[1], numbers[2], numbers[3]};
    const dhi_quantization *kept = dhi_arena_copy(arena, &read, 1, sizeof read);
    dhi_cursor_allocated(&node->json->cursor, kept != NULL);
    return kept;
}

static void add_node(draft *node, place into) {
    dhi_cursor *cursor = &node->json->cursor;
    dhm_node *added = NULL;
    dhm_status status =
        into.host ? dhi_nested_adopt(&node->info, into.host, &node->arena, cursor->error)
                  : dhi_nested_note_op(into.calls, into.graph, &node->info, cursor->error);
    /* An adopted op's frames are the draft's, and any other's are the map's already. */
    if (dhi_cursor_check(cursor, status))
        dhi_cursor_check(cursor, (into.host ? dhm_graph_add : dhi_graph_add_sharing_frames)(
                                     into.graph, &node->info, &added, cursor->error));
    if (added) {
        added->mutates = node->mutates;
        added->quantization = read_quantization(node, &into.graph->method->map->arena);
    }
    for (size_t i = 0; i < node->subgraphs.count && cursor->status == DHM_OK; i++) {
        cursor->at = node->subgraphs.items[i];
        if (dhi_cursor_check(cursor, dhm_node_add_subgraph(added, &into.graph, cursor->error)))
            read_graph(node->json, into);
    }
}

static void read_node(dhi_json *json, place into) {
    draft node = {.json = json, .info.size = sizeof node.info};
    read_fields(&node, into);
    complete_info(&node, into.graph_id);
    dhi_cursor *cursor = &json->cursor;
    size_t end = cursor->at;
    /* A body's own code has no module stack. */
    if (!node.info.module && into.graph->parent && !into.host)
        node.info.module = into.graph->parent->info.module;
    bool calls_module =
        !into.host && dhi_str_ends(dhi_str_of(node.info.op), "executorch_call_delegate");
    if (cursor->status == DHM_OK)
        (calls_module ? replace_lowered_call : add_node)(&node, into);
    cursor->at = cursor->status == DHM_OK ? end : 0;
    free(node.inputs.items);
    free(node.outputs.items);
    free(node.subgraphs.items);
    dhi_arena_free(&node.arena);
    dhi_json_release(json);
}

static void read_graph(dhi_json *json, place into) {
    dhi_str key;
    for (bool entered = dhi_json_object(json); entered && dhi_json_key(json, &key);) {
        if (dhi_str_is(key, "nodes")) {
            for (bool listed = dhi_json_array(json); listed && dhi_json_item(json);)
                read_node(json, into);
        } else if (dhi_str_is(key, "tensor_values") && !into.host) {
            dhi_read_values(json, into.graph);
        } else {
            dhi_json_skip(json);
        }
    }
}

void dhi_read_exported_program(dhi_json *json, dhm_graph *graph, dhi_str graph_id,
                               dhi_nested_calls *calls) {
    dhi_table stacks = {0};
    read_program(json, (place){graph, calls, graph_id, NULL, &stacks});
    dhi_table_free(&stacks);
}
