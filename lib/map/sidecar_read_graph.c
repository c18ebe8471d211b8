/* Reads the nodes and values of a sidecar's graphs. */
#include "map/sidecar_fields.h"

static const dhm_frame *read_frames(dhi_fields *fields, const cJSON *node, size_t *count) {
    const cJSON *first = dhi_fields_list(fields, node, "source");
    dhm_frame *frames = dhi_fields_room(fields, first, sizeof *frames);
    DHI_EACH(fields, item, frames ? first : NULL) {
        if (!dhi_fields_object(fields, item, "a source frame", " file line function "))
            break;
        dhm_frame *frame = &frames[(*count)++];
        frame->file = dhi_fields_required_text(fields, item, "file", "a source frame");
        frame->line = dhi_fields_number(fields, item, "line", 0);
        frame->function = dhi_fields_text(fields, item, "function");
    }
    return frames;
}

static dhm_node *read_node(dhi_fields *fields, const cJSON *item, dhm_graph *graph) {
    if (!dhi_fields_object(
            fields, item, "a node",
            " name op kind handle inputs outputs module origin source_op source reason subgraphs "))
        return NULL;
    dhm_node_info info = {.size = sizeof info, .has_handle = true};
    info.name = dhi_fields_required_text(fields, item, "name", "a node");
    info.op = dhi_fields_text(fields, item, "op");
    info.kind = (dhm_node_kind)dhi_fields_choice(fields, item, "kind", dhi_node_kind_names,
                                                 DHM_NODE_OPERATOR);
    info.handle = dhi_fields_number(fields, item, "handle", DHM_NO_HANDLE);
    info.inputs = dhi_fields_texts(fields, item, "inputs", &info.input_count);
    info.outputs = dhi_fields_texts(fields, item, "outputs", &info.output_count);
    info.module = dhi_fields_text(fields, item, "module");
    info.origin = dhi_fields_text(fields, item, "origin");
    info.source_op = dhi_fields_text(fields, item, "source_op");
    info.reason = dhi_fields_text(fields, item, "reason");
    info.frames = read_frames(fields, item, &info.frame_count);
    dhm_node *node = NULL;
    if (fields->status == DHM_OK)
        dhi_fields_check(fields, item, dhm_graph_add(graph, &info, &node, fields->document.error));
    return node;
}

/* A size is a number, a symbol, or null for one that is not known. */
static void read_size(dhi_fields *fields, const cJSON *item, int64_t *size, const char **symbol) {
    if (dhi_document_integer(&fields->document, item, size) && *size >= DHM_UNKNOWN_SIZE)
        return;
    *size = DHM_UNKNOWN_SIZE;
    *symbol = cJSON_GetStringValue(item);
    if (!dhi_is_symbol(*symbol) && !cJSON_IsNull(item))
        dhi_fields_fail(fields, item, "a size must be a whole number from 0, a name, or null");
}

static void read_value(dhi_fields *fields, const cJSON *item, dhm_graph *graph) {
    if (!dhi_fields_object(fields, item, "a value", " name dtype shape "))
        return;
    const cJSON *first = dhi_fields_list(fields, item, "shape");
    int64_t *sizes = dhi_fields_room(fields, first, sizeof *sizes);
    const char **symbols = dhi_fields_room(fields, first, sizeof *symbols);
    dhm_value_info info = {.size = sizeof info, .sizes = sizes, .symbols = symbols};
    info.name = dhi_fields_required_text(fields, item, "name", "a value");
    info.dtype = dhi_fields_text(fields, item, "dtype");
    info.rank = dhi_fields_get(fields, item, "shape") ? 0 : DHM_UNKNOWN_SIZE;
    DHI_EACH(fields, size, sizes && symbols ? first : NULL) {
        read_size(fields, size, &sizes[info.rank], &symbols[info.rank]);
        info.rank++;
    }
    info.sizes = info.rank > 0 ? sizes : NULL;
    if (fields->status == DHM_OK)
        dhi_fields_check(fields, item,
                         dhm_graph_describe_value(graph, &info, fields->document.error));
}

/* Returns whether any node says what its handle is, if only with null. */
static bool read_graph(dhi_fields *fields, const cJSON *owner, dhm_graph *graph) {
    bool states_handles = false;
    DHI_EACH(fields, item, dhi_fields_list(fields, owner, "nodes")) {
        dhm_node *node = read_node(fields, item, graph);
        states_handles |= node && cJSON_GetObjectItemCaseSensitive(item, "handle");
        DHI_EACH(fields, inner, dhi_fields_list(fields, item, "subgraphs")) {
            dhm_graph *subgraph = NULL;
            if (dhi_fields_object(fields, inner, "a subgraph", " nodes values ") &&
                dhi_fields_check(fields, inner,
                                 dhm_node_add_subgraph(node, &subgraph, fields->document.error)))
                states_handles |= read_graph(fields, inner, subgraph);
        }
    }
    DHI_EACH(fields, item, dhi_fields_list(fields, owner, "values")) {
        read_value(fields, item, graph);
    }
    return states_handles;
}

void dhi_sidecar_read_graph(dhi_fields *fields, const cJSON *object, dhm_method *method) {
    if (!read_graph(fields, object, &method->graph) && fields->status == DHM_OK)
        dhi_fields_check(
            fields, object,
            dhm_graph_assign_handles(&method->graph, DHM_ASSIGN_ALL, fields->document.error));
}
