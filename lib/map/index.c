#include "map/index.h"

static int compare_by_handle(const void *a, const void *b) {
    const dhm_node *left = *(const dhm_node *const *)a;
    const dhm_node *right = *(const dhm_node *const *)b;
    int order = DHI_ORDER(left->info.handle, right->info.handle);
    return order ? order : DHI_ORDER(left->number, right->number);
}

static dhm_status index_handles_and_names(dhi_index *index, dhm_error *error) {
    const dhi_node_vec *nodes = &index->method->nodes;
    const dhm_node **sorted = dhi_arena_alloc(&index->arena, nodes->count, sizeof *sorted);
    size_t count = 0;
    DHI_TRY(dhi_allocated(sorted, error));
    for (size_t i = 0; i < nodes->count; i++) {
        dhm_node *node = nodes->items[i];
        bool added;
        dhi_slot *slot =
            dhi_table_put(&index->by_name, node->info.name, strlen(node->info.name), &added);
        DHI_TRY(dhi_allocated(slot, error));
        slot->pointer = added ? node : NULL;
        if (node->info.has_handle)
            sorted[count++] = node;
        index->has_subgraphs |= node->subgraphs.count > 0;
    }
    dhi_sort((void *)sorted, count, sizeof *sorted, compare_by_handle);
    index->handles = dhi_arena_alloc(&index->arena, count, sizeof *index->handles);
    DHI_TRY(dhi_allocated(index->handles, error));
    for (size_t i = 0; i < count; i++)
        index->handles[i] = sorted[i]->info.handle;
    index->by_handle = (dhi_nodes){sorted, count};
    return DHM_OK;
}

static dhm_status define(dhi_table *scope, const char *name, dhm_node *node, dhm_error *error) {
    dhi_slot *slot = dhi_table_put(scope, name, strlen(name), NULL);
    if (slot)
        slot->pointer = node;
    return dhi_allocated(slot, error);
}

static dhm_status link_node(dhi_index *index, dhi_table *scope, dhm_node *node, dhm_error *error) {
    const dhm_node_info *info = &node->info;
    const dhm_node **producers =
        dhi_arena_alloc(&index->arena, info->input_count, sizeof *producers);
    DHI_TRY(dhi_allocated(producers, error));
    for (size_t i = 0; i < info->input_count; i++) {
        const dhi_slot *slot = dhi_table_find(scope, info->inputs[i], strlen(info->inputs[i]));
        producers[i] = slot ? slot->pointer : NULL;
        if (producers[i])
            index->consumers[producers[i]->number].count++;
    }
    index->producers[node->number] = (dhi_nodes){producers, info->input_count};
    for (size_t i = 0; i < info->output_count; i++)
        DHI_TRY(define(scope, info->outputs[i], node, error));
    if (!info->output_count)
        DHI_TRY(define(scope, info->name, node, error));
    return DHM_OK;
}

/* Each graph is a scope of its own: branches reuse each other's names. */
static dhm_status link_graph(dhi_index *index, const dhm_graph *graph, dhm_error *error) {
    dhi_table scope = {0};
    dhm_status status = DHM_OK;
    for (size_t i = 0; status == DHM_OK && i < graph->nodes.count; i++) {
        dhm_node *node = graph->nodes.items[i];
        status = link_node(index, &scope, node, error);
        for (size_t j = 0; status == DHM_OK && j < node->subgraphs.count; j++)
            status = link_graph(index, node->subgraphs.items[j], error);
    }
    dhi_table_free(&scope);
    return status;
}

static dhm_status fill_consumers(dhi_index *index, dhm_error *error) {
    const dhi_node_vec *nodes = &index->method->nodes;
    for (size_t i = 0; i < nodes->count; i++) {
        dhi_nodes *consumers = &index->consumers[i];
        consumers->items = dhi_arena_alloc(&index->arena, consumers->count, sizeof(dhm_node *));
        consumers->count = 0;
        DHI_TRY(dhi_allocated(consumers->items, error));
    }
    for (size_t i = 0; i < nodes->count; i++)
        for (size_t j = 0; j < index->producers[i].count; j++) {
            const dhm_node *producer = index->producers[i].items[j];
            dhi_nodes *consumers = producer ? &index->consumers[producer->number] : NULL;
            if (consumers)
                ((const dhm_node **)consumers->items)[consumers->count++] = nodes->items[i];
        }
    return DHM_OK;
}

dhm_status dhi_index_build(dhi_index *index, const dhm_method *method, dhm_error *error) {
    *index = (dhi_index){.method = method};
    index->producers = dhi_arena_alloc(&index->arena, method->nodes.count, sizeof(dhi_nodes));
    index->consumers = dhi_arena_alloc(&index->arena, method->nodes.count, sizeof(dhi_nodes));
    DHI_TRY(dhi_allocated(index->producers && index->consumers, error));
    DHI_TRY(index_handles_and_names(index, error));
    DHI_TRY(link_graph(index, &method->graph, error));
    return fill_consumers(index, error);
}

void dhi_index_free(dhi_index *index) {
    dhi_table_free(&index->by_name);
    dhi_arena_free(&index->arena);
}

/* The first position from `low` to `high` whose handle is not below the given one. */
static size_t first_not_below(const dhi_index *index, size_t low, size_t high, uint64_t handle) {
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index->handles[middle] < handle)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

dhi_nodes dhi_index_with_handle(const dhi_index *index, dhm_handle handle) {
    size_t end = index->by_handle.count;
    size_t first = first_not_below(index, 0, end, handle);
    /* Few nodes share a handle, so the end is looked for nearby first. */
    enum { NEARBY = 4 };
    if (end - first > NEARBY && index->handles[first + NEARBY] != handle)
        end = first + NEARBY;
    end = first_not_below(index, first, end, (uint64_t)handle + 1);
    return (dhi_nodes){index->by_handle.items + first, end - first};
}

const dhm_node *dhi_index_named(const dhi_index *index, const char *name, bool *several) {
    const dhi_slot *slot = dhi_table_find(&index->by_name, name, strlen(name));
    if (several)
        *several = slot && !slot->pointer;
    return slot ? slot->pointer : NULL;
}
