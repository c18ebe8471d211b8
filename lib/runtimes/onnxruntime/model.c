/* An ONNX model's nodes, with those of its branches and loop bodies. Weights are passed over. */
#include "codec/protobuf.h"
#include "import/importer.h"
#include "import/traceback.h"
#include "map/op_names.h"
#include "runtimes/onnxruntime/layout.h"
#include "runtimes/onnxruntime/node_names.h"
#include "runtimes/onnxruntime/sources.h"
#include "runtimes/onnxruntime/values.h"

/* Field numbers of onnx.proto. */
enum { MODEL_IR_VERSION = 1, MODEL_GRAPH = 7, MODEL_OPSET = 8 };
enum { OPSET_DOMAIN = 1 };
enum { GRAPH_NODE = 1 };
enum { NODE_INPUT = 1, NODE_OUTPUT, NODE_NAME, NODE_OP, NODE_ATTRIBUTE, NODE_METADATA = 9 };
enum { ATTRIBUTE_GRAPH = 6, ATTRIBUTE_GRAPHS = 11 };

typedef DHI_VEC(const char *) name_vec;

typedef struct model_reader {
    dhi_cursor cursor;
    bool saved_by_runtime;
    dhi_table parameters;
    dhi_arena scratch; /* this and the lists hold one node's parts */
    name_vec inputs, outputs;
    dhi_frame_vec frames;
} model_reader;

/* A model has no magic, but opens with a small IR version and soon comes to its graph. */
static bool recognises(const dhi_input *input) {
    dhi_cursor cursor = dhi_cursor_binary(input, NULL);
    dhi_str model = dhi_input_text(input);
    dhi_proto_field field;
    if (!dhi_proto_next(&cursor, &model, &field) || field.number != MODEL_IR_VERSION ||
        field.type != DHI_PROTO_VARINT || !field.value || field.value > 127)
        return false;
    for (int i = 0; i < 64 && dhi_proto_next(&cursor, &model, &field); i++)
        if (field.number == MODEL_GRAPH)
            break;
    return field.number == MODEL_GRAPH && field.type == DHI_PROTO_BYTES;
}

/* An optional value that is left out has an empty name. */
static void list_values(model_reader *onnx, dhi_str node, uint32_t number, name_vec *names) {
    names->count = 0;
    for (dhi_str value; dhi_proto_find(&onnx->cursor, &node, number, &value);) {
        if (!value.size)
            continue;
        const char *name = dhi_arena_text(&onnx->scratch, value);
        dhi_cursor_allocated(&onnx->cursor, name && dhi_vec_push(names, name));
    }
}

static dhi_str metadata(model_reader *onnx, dhi_str node, const char *key) {
    return dhi_onnx_metadata(&onnx->cursor, node, NODE_METADATA, key);
}

static void list_frames(model_reader *onnx, dhi_str node) {
    dhi_str stack = metadata(onnx, node, "pkg.torch.onnx.stack_trace");
    onnx->frames.count = 0;
    dhi_read_traceback(&onnx->cursor, &onnx->scratch, stack, &onnx->frames);
}

/* PyTorch's list of scopes is surer than the node's name. NULL where neither gives a module. */
static const char *module_of(model_reader *onnx, dhi_str node, dhi_str name, dhi_str op) {
    dhi_str listed = dhi_onnx_module_in_scopes(metadata(onnx, node, "pkg.torch.onnx.name_scopes"));
    dhi_str path = listed.data ? listed : dhi_onnx_path_of_name(name, op);
    if (!path.data)
        return NULL;
    const char *module = listed.data ? dhi_arena_text(&onnx->scratch, listed)
                                     : dhi_onnx_module_of_path(&onnx->scratch, path);
    dhi_cursor_allocated(&onnx->cursor, module != NULL);
    return module;
}

static const char *name_unnamed(model_reader *onnx, const char *op, size_t index) {
    const char *output = onnx->outputs.count ? onnx->outputs.items[0] : "";
    if (onnx->saved_by_runtime || dhi_same(op, "Constant"))
        return dhi_arena_printf(&onnx->scratch, "%s" DHI_ONNX_UNNAMED "%s", op, output);
    return dhi_arena_printf(&onnx->scratch, "%s_%zu", op, index);
}

/* A failure stops the cursor. */
static void describe_node(model_reader *onnx, dhi_str node, size_t index, dhm_node_info *info) {
    dhi_arena *scratch = &onnx->scratch;
    dhi_str name = dhi_proto_bytes(&onnx->cursor, node, NODE_NAME);
    dhi_str op = dhi_proto_bytes(&onnx->cursor, node, NODE_OP);
    if (!op.size)
        dhi_cursor_fail(&onnx->cursor, dhi_cursor_place(&onnx->cursor, node), DHM_ERROR_MALFORMED,
                        "a node has no operator");
    list_values(onnx, node, NODE_INPUT, &onnx->inputs);
    list_values(onnx, node, NODE_OUTPUT, &onnx->outputs);
    list_frames(onnx, node);
    *info = (dhm_node_info){.size = sizeof *info,
                            .op = dhi_arena_text(scratch, op),
                            .inputs = onnx->inputs.items,
                            .input_count = onnx->inputs.count,
                            .outputs = onnx->outputs.items,
                            .output_count = onnx->outputs.count,
                            .frames = onnx->frames.items,
                            .frame_count = onnx->frames.count};
    if (!dhi_cursor_allocated(&onnx->cursor, info->op != NULL))
        return;
    info->name = name.size ? dhi_arena_text(scratch, name) : name_unnamed(onnx, info->op, index);
    dhi_cursor_allocated(&onnx->cursor, info->name != NULL);
    info->module = module_of(onnx, node, name, op);
}

static void read_graph(model_reader *onnx, dhi_str message, dhm_graph *graph);

/* The map limits how deep this goes. */
static void read_subgraphs(model_reader *onnx, dhi_str message, dhm_node *node) {
    dhi_cursor *cursor = &onnx->cursor;
    for (dhi_str attribute; dhi_proto_find(cursor, &message, NODE_ATTRIBUTE, &attribute);)
        for (dhi_proto_field field; dhi_proto_next(cursor, &attribute, &field);) {
            dhm_graph *subgraph;
            if ((field.number == ATTRIBUTE_GRAPH || field.number == ATTRIBUTE_GRAPHS) &&
                dhi_cursor_check(cursor, dhm_node_add_subgraph(node, &subgraph, cursor->error)))
                read_graph(onnx, field.bytes, subgraph);
        }
}

static void read_graph(model_reader *onnx, dhi_str message, dhm_graph *graph) {
    dhi_cursor *cursor = &onnx->cursor;
    dhi_onnx_read_values(cursor, message, graph, &onnx->parameters);
    size_t index = 0; /* as ONNX Runtime counts, which turns constants into weights first */
    for (dhi_str bytes; dhi_proto_find(cursor, &message, GRAPH_NODE, &bytes);) {
        dhm_node_info info = {0};
        dhm_node *node = NULL;
        cursor->at = dhi_cursor_place(cursor, bytes);
        describe_node(onnx, bytes, index, &info);
        if (cursor->status != DHM_OK ||
            !dhi_cursor_check(cursor, dhm_graph_add(graph, &info, &node, cursor->error)))
            return;
        index += !dhi_same(info.op, "Constant");
        dhi_arena_free(&onnx->scratch);
        read_subgraphs(onnx, bytes, node);
    }
}

/* ONNX Runtime lists all its own domains in a model that it saves, used or not. */
static bool is_saved_by_runtime(dhi_cursor *cursor, dhi_str model) {
    for (dhi_str opset; dhi_proto_find(cursor, &model, MODEL_OPSET, &opset);)
        if (dhi_str_is(dhi_proto_bytes(cursor, opset, OPSET_DOMAIN), "com.microsoft.nchwc"))
            return true;
    return false;
}

/* Which other file would give the lines that this one lacks, or NULL. */
static const char *advise_on_lines(const dhm_method *method, bool saved_by_runtime) {
    bool is_torchscript = false;
    size_t layers = 0;
    size_t layers_with_lines = 0;
    bool has_lines = false;
    for (size_t i = 0; i < method->nodes.count; i++) {
        const dhm_node *node = method->nodes.items[i];
        has_lines |= node->info.frame_count > 0;
        layers += node->op.is_heavy;
        layers_with_lines += node->op.is_heavy && node->info.frame_count;
        is_torchscript |=
            node->info.output_count && dhi_str_ends(dhi_str_of(node->info.outputs[0]), "_output_0");
    }
    if (is_torchscript && !has_lines)
        return "to see source lines, export the model with torch.onnx.export(dynamo=True)";
    if (saved_by_runtime && (layers_with_lines < layers || !has_lines))
        return "ONNX Runtime saves its optimised model without most modules and source lines; to "
               "see them, give the original model (--map)";
    for (size_t i = 0; has_lines && i < method->nodes.count; i++)
        if (method->nodes.items[i]->info.source_op && !method->nodes.items[i]->info.frame_count)
            return "the quantizer dropped the source lines of some layers; a profile of the "
                   "original model, or of one quantized in the QDQ format, has them";
    return NULL;
}

static dhm_status read_model(const dhi_input *input, dhm_map *map, dhm_error *error) {
    dhm_graph *graph;
    DHI_TRY(dhm_map_add_method(map, "main", &graph, error));
    model_reader onnx = {.cursor = dhi_cursor_binary(input, error)};
    dhi_str model = dhi_input_text(input);
    onnx.saved_by_runtime = is_saved_by_runtime(&onnx.cursor, model);
    for (dhi_str message; dhi_proto_find(&onnx.cursor, &model, MODEL_GRAPH, &message);)
        read_graph(&onnx, message, graph);
    dhm_status status = onnx.cursor.status;
    if (status == DHM_OK)
        status = dhi_onnx_restore_sources(graph->method, &onnx.parameters, error);
    dhi_table_free(&onnx.parameters);
    dhi_arena_free(&onnx.scratch);
    free((void *)onnx.inputs.items);
    free((void *)onnx.outputs.items);
    free(onnx.frames.items);
    DHI_TRY(status);
    map->note = advise_on_lines(graph->method, onnx.saved_by_runtime);
    return dhm_graph_assign_handles(graph, DHM_ASSIGN_OPERATORS, error);
}

const dhi_importer dhi_onnx_importer = {"an ONNX model", recognises, read_model,
                                        .read_layout = dhi_onnx_read_layout};
