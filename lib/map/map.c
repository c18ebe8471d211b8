/* Maps and their methods. */
#include "map/model.h"

const char *const dhi_listing_names[] = {"some", "top-level", "all", NULL};

dhm_map *dhm_map_new(void) {
    return calloc(1, sizeof(dhm_map));
}

static void empty_graph(dhm_graph *graph) {
    free((void *)graph->nodes.items);
    free((void *)graph->values.items);
    dhi_table_free(&graph->values_by_name);
    *graph = (dhm_graph){.method = graph->method};
}

void dhi_method_clear_graph(dhm_method *method) {
    for (size_t i = 0; i < method->nodes.count; i++) {
        dhm_node *node = method->nodes.items[i];
        for (size_t j = 0; j < node->subgraphs.count; j++)
            empty_graph(node->subgraphs.items[j]);
        free(node->subgraphs.items);
    }
    empty_graph(&method->graph);
    free(method->nodes.items);
    free((void *)method->signature.arguments.items);
    free((void *)method->signature.results.items);
    method->nodes = (dhi_node_vec){0};
    method->signature = (dhi_signature){0};
}

static void free_method(dhm_method *method) {
    dhi_method_clear_graph(method);
    for (size_t i = 0; i < method->instructions.count; i++)
        if (method->instructions.items[i]->call.entries)
            dhi_entries_free(method->instructions.items[i]->call.entries);
    free((void *)method->instructions.items);
}

void dhm_map_free(dhm_map *map) {
    if (!map)
        return;
    for (size_t i = 0; i < map->methods.count; i++)
        free_method(map->methods.items[i]);
    free(map->methods.items);
    free(map->warnings.items);
    dhi_table_free(&map->methods_by_name);
    dhi_arena_free(&map->arena);
    free(map);
}

dhm_method *dhi_map_method(dhm_map *map, dhi_str name) {
    const char *kept = dhi_arena_text(&map->arena, name);
    dhi_slot *slot = kept ? dhi_table_put(&map->methods_by_name, kept, strlen(kept), NULL) : NULL;
    if (!slot || slot->pointer)
        return slot ? slot->pointer : NULL;
    dhm_method *method = dhi_arena_alloc(&map->arena, 1, sizeof *method);
    if (!method || !dhi_vec_push(&map->methods, method))
        return NULL;
    *method = (dhm_method){.map = map, .name = kept, .number = map->methods.count - 1};
    method->graph.method = method;
    slot->pointer = method;
    return method;
}

dhm_status dhm_map_add_method(dhm_map *map, const char *name, dhm_graph **graph, dhm_error *error) {
    if (!map || !name)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the map or the method's name is NULL");
    size_t before = map->methods.count;
    dhm_method *method = dhi_map_method(map, dhi_str_of(name));
    DHI_TRY(dhi_allocated(method, error));
    if (map->methods.count == before)
        return dhi_fail(error, DHM_ERROR_DUPLICATE, "the map already has a method %s", name);
    if (graph)
        *graph = &method->graph;
    return DHM_OK;
}

dhm_status dhi_map_warn(dhm_map *map, dhm_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = dhi_arena_vprintf(&map->arena, format, arguments);
    va_end(arguments);
    return text && dhi_vec_push(&map->warnings, text) ? DHM_OK : dhi_no_memory(error);
}

const char *dhi_map_label(const dhm_map *map) {
    return map->file ? map->file : "the map";
}

const char *dhm_map_warning(const dhm_map *map, size_t position) {
    return map && position < map->warnings.count ? map->warnings.items[position] : NULL;
}

const char *dhm_map_note(const dhm_map *map) {
    return map ? map->note : NULL;
}

size_t dhm_map_method_count(const dhm_map *map) {
    return map ? map->methods.count : 0;
}

const dhm_method *dhm_map_method(const dhm_map *map, size_t position) {
    return map && position < map->methods.count ? map->methods.items[position] : NULL;
}

const dhm_method *dhm_map_find_method(const dhm_map *map, const char *name) {
    const dhi_slot *slot =
        map && name ? dhi_table_find(&map->methods_by_name, name, strlen(name)) : NULL;
    return slot ? slot->pointer : NULL;
}

const char *dhm_method_name(const dhm_method *method) {
    return method ? method->name : NULL;
}

const dhm_graph *dhm_method_graph(const dhm_method *method) {
    return method ? &method->graph : NULL;
}

const dhm_node *dhm_method_next_with_handle(const dhm_method *method, dhm_handle handle,
                                            size_t *cursor) {
    while (method && handle != DHM_NO_HANDLE && *cursor < method->nodes.count) {
        const dhm_node *node = method->nodes.items[(*cursor)++];
        if (node->info.handle == handle)
            return node;
    }
    return NULL;
}
