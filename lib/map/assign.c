/* Handle assignment. Numbers are planned aside and applied last, so a failure changes nothing. */
#include "map/model.h"

typedef struct planned {
    dhm_node *node;
    dhm_handle handle;
} planned;

typedef struct assignment {
    dhm_assign which;
    uint64_t next;
    dhi_table by_origin;
    DHI_VEC(const dhm_graph *) queue;
    DHI_VEC(planned) plan;
} assignment;

/* Yields the handle of the node's origin; a new origin takes `*handle`. */
static dhm_status share_with_origin(assignment *self, const dhm_node *node, uint64_t *handle,
                                    dhm_error *error) {
    const char *origin = node->info.origin;
    if (!origin)
        return DHM_OK;
    bool added;
    dhi_slot *slot = dhi_table_put(&self->by_origin, origin, strlen(origin), &added);
    DHI_TRY(dhi_allocated(slot, error));
    if (added)
        slot->number = (size_t)*handle;
    *handle = slot->number;
    return DHM_OK;
}

static dhm_status note_taken(assignment *self, const dhm_method *method, dhm_error *error) {
    for (size_t i = 0; i < method->nodes.count; i++) {
        const dhm_node *node = method->nodes.items[i];
        uint64_t handle = node->info.handle;
        if (handle == DHM_NO_HANDLE)
            continue;
        self->next = handle >= self->next ? handle + 1 : self->next;
        DHI_TRY(share_with_origin(self, node, &handle, error));
    }
    return DHM_OK;
}

static dhm_status plan_node(assignment *self, dhm_node *node, dhm_error *error) {
    for (size_t i = 0; i < node->subgraphs.count; i++)
        DHI_TRY(dhi_allocated(dhi_vec_push(&self->queue, node->subgraphs.items[i]), error));
    if (node->info.has_handle ||
        (self->which == DHM_ASSIGN_OPERATORS && node->info.kind != DHM_NODE_OPERATOR))
        return DHM_OK;
    uint64_t handle = self->next;
    DHI_TRY(share_with_origin(self, node, &handle, error));
    if (handle >= DHM_NO_HANDLE)
        return dhi_fail(error, DHM_ERROR_LIMIT, "no 32-bit handle is left for node %s",
                        node->info.name);
    self->next += handle == self->next;
    planned step = {node, (dhm_handle)handle};
    return dhi_allocated(dhi_vec_push(&self->plan, step), error);
}

static dhm_status make_plan(assignment *self, const dhm_graph *top, dhm_error *error) {
    DHI_TRY(note_taken(self, top->method, error));
    DHI_TRY(dhi_allocated(dhi_vec_push(&self->queue, top), error));
    for (size_t head = 0; head < self->queue.count; head++) {
        const dhm_graph *graph = self->queue.items[head];
        for (size_t i = 0; i < graph->nodes.count; i++)
            DHI_TRY(plan_node(self, graph->nodes.items[i], error));
    }
    return DHM_OK;
}

dhm_status dhm_graph_assign_handles(dhm_graph *graph, dhm_assign which, dhm_error *error) {
    if (!graph)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the graph is NULL");
    assignment self = {.which = which, .next = 1};
    dhm_status status = make_plan(&self, graph, error);
    for (size_t i = 0; status == DHM_OK && i < self.plan.count; i++) {
        self.plan.items[i].node->info.handle = self.plan.items[i].handle;
        self.plan.items[i].node->info.has_handle = true;
    }
    dhi_table_free(&self.by_origin);
    free(self.queue.items);
    free(self.plan.items);
    return status;
}
