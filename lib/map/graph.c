#include "base/bounds.h"
#include "map/op_names.h"

const char *const dhi_node_kind_names[] = {"operator", "input", "output", NULL};

bool dhi_keep_strings(dhi_arena *arena, const char *const *strings, size_t count,
                      const char *const **kept) {
    const char **copy = dhi_arena_alloc(arena, count, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        if (!dhi_arena_keep(arena, strings[i], &copy[i]))
            return false;
    *kept = copy;
    return copy != NULL;
}

static bool keep_frames(dhi_arena *arena, dhm_node_info *info) {
    dhm_frame *frames = dhi_arena_copy(arena, info->frames, info->frame_count, sizeof *frames);
    for (size_t i = 0; frames && i < info->frame_count; i++)
        if (!dhi_arena_keep(arena, frames[i].file, &frames[i].file) ||
            !dhi_arena_keep(arena, frames[i].function, &frames[i].function))
            return false;
    info->frames = frames;
    return frames != NULL;
}

static bool keep_info(dhi_arena *arena, dhm_node_info *info) {
    return dhi_arena_keep(arena, info->name, &info->name) &&
           dhi_arena_keep(arena, info->op, &info->op) &&
           dhi_arena_keep(arena, info->module, &info->module) &&
           dhi_arena_keep(arena, info->origin, &info->origin) &&
           dhi_arena_keep(arena, info->source_op, &info->source_op) &&
           dhi_arena_keep(arena, info->reason, &info->reason) &&
           dhi_keep_strings(arena, info->inputs, info->input_count, &info->inputs) &&
           dhi_keep_strings(arena, info->outputs, info->output_count, &info->outputs) &&
           keep_frames(arena, info);
}

static bool all_given(const char *const *strings, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!strings || !strings[i])
            return false;
    return true;
}

static dhm_status check_info(const dhm_node_info *info, dhm_error *error) {
    if (!info->name)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "a node needs a name");
    if ((unsigned)info->kind > DHM_NODE_OUTPUT)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "node %s: no such kind", info->name);
    if (!all_given(info->inputs, info->input_count) ||
        !all_given(info->outputs, info->output_count))
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "node %s: an input or output is NULL",
                        info->name);
    for (size_t i = 0; i < info->frame_count; i++)
        if (!info->frames || !info->frames[i].file)
            return dhi_fail(error, DHM_ERROR_ARGUMENT, "node %s: a frame has no file", info->name);
    return DHM_OK;
}

dhm_status dhm_graph_add(dhm_graph *graph, const dhm_node_info *info, dhm_node **node,
                         dhm_error *error) {
    if (!graph)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the graph is NULL");
    dhm_method *method = graph->method;
    dhm_node made = {.graph = graph, .number = method->nodes.count};
    DHI_TRY(dhi_copy_options(&made.info, sizeof made.info, info, error));
    DHI_TRY(check_info(&made.info, error));
    made.info.size = sizeof made.info;
    made.info.handle = made.info.has_handle ? made.info.handle : DHM_NO_HANDLE;
    made.info.has_handle = made.info.handle != DHM_NO_HANDLE;

    dhi_arena *arena = &method->map->arena;
    dhm_node *kept =
        keep_info(arena, &made.info) ? dhi_arena_copy(arena, &made, 1, sizeof made) : NULL;
    DHI_TRY(dhi_allocated(
        kept && dhi_vec_reserve(&method->nodes, 1) && dhi_vec_push(&graph->nodes, kept), error));
    kept->op = dhi_traits_of(kept->info.op);
    method->nodes.items[method->nodes.count++] = kept;
    if (node)
        *node = kept;
    return DHM_OK;
}

dhm_status dhi_graph_add_sharing_frames(dhm_graph *graph, const dhm_node_info *info,
                                        dhm_node **node, dhm_error *error) {
    dhm_node_info frameless = *info;
    frameless.frame_count = 0;
    DHI_TRY(dhm_graph_add(graph, &frameless, node, error));
    if (info->frame_count) {
        (*node)->info.frames = info->frames;
        (*node)->info.frame_count = info->frame_count;
    }
    return DHM_OK;
}

dhm_status dhm_node_add_subgraph(dhm_node *node, dhm_graph **subgraph, dhm_error *error) {
    if (!node || !subgraph)
        return dhi_fail(error, DHM_ERROR_ARGUMENT,
                        "the node or the place for its subgraph is NULL");
    if (node->graph->depth >= DHI_MAX_GRAPH_DEPTH)
        return dhi_fail(error, DHM_ERROR_LIMIT, "subgraphs nest deeper than the limit of %d levels",
                        DHI_MAX_GRAPH_DEPTH);
    dhm_method *method = node->graph->method;
    dhm_graph *made = dhi_arena_alloc(&method->map->arena, 1, sizeof *made);
    DHI_TRY(dhi_allocated(made && dhi_vec_push(&node->subgraphs, made), error));
    *made = (dhm_graph){.method = method, .parent = node, .depth = node->graph->depth + 1};
    *subgraph = made;
    return DHM_OK;
}

dhm_status dhi_graph_copy(dhm_graph *into, const dhm_graph *from, dhm_error *error) {
    for (size_t i = 0; i < from->nodes.count; i++) {
        const dhm_node *node = from->nodes.items[i];
        dhm_node *copy;
        DHI_TRY(dhm_graph_add(into, &node->info, &copy, error));
        for (size_t j = 0; j < node->subgraphs.count; j++) {
            dhm_graph *subgraph;
            DHI_TRY(dhm_node_add_subgraph(copy, &subgraph, error));
            DHI_TRY(dhi_graph_copy(subgraph, node->subgraphs.items[j], error));
        }
    }
    return dhi_graph_copy_values(into, from, error);
}

size_t dhm_graph_node_count(const dhm_graph *graph) {
    return graph ? graph->nodes.count : 0;
}

const dhm_node *dhm_graph_node(const dhm_graph *graph, size_t position) {
    return graph && position < graph->nodes.count ? graph->nodes.items[position] : NULL;
}

const dhm_graph *dhm_node_subgraph(const dhm_node *node, size_t position) {
    return node && position < node->subgraphs.count ? node->subgraphs.items[position] : NULL;
}

const dhm_node_info *dhm_node_get(const dhm_node *node) {
    return node ? &node->info : NULL;
}

dhm_handle dhm_node_handle(const dhm_node *node) {
    return node ? node->info.handle : DHM_NO_HANDLE;
}

/* Python spells code that has no file, such as a traced graph's, as "<eval_with_key>.3". */
static bool is_users_file(const char *file) {
    dhi_str path = dhi_str_of(file);
    return file[0] != '<' && dhi_str_find(path, "site-packages") == DHI_NOWHERE &&
           dhi_str_find(path, "dist-packages") == DHI_NOWHERE;
}

const dhm_frame *dhm_node_user_frame(const dhm_node *node) {
    for (size_t i = node ? node->info.frame_count : 0; i-- > 0;)
        if (is_users_file(node->info.frames[i].file))
            return &node->info.frames[i];
    return NULL;
}
