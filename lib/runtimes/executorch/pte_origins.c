/* Finds the source op of the walk's current instruction, and of each of its steps. */
#include "correlate/profile.h"
#include "map/op_names.h"
#include "runtimes/executorch/pte_walk.h"
#include "runtimes/executorch/xnnpack/origin.h"

static const dhm_node *node_of(const dhi_pte_walk *walk, dhm_handle handle) {
    return dhi_principal_node(dhi_index_with_handle(&walk->index, handle));
}

/* Of the ops that were fused, the one that the weights are for. */
static const dhm_node *chief_of(const dhi_pte_walk *walk, const dhm_handle *handles, size_t count) {
    const dhm_node *chief = NULL;
    for (size_t i = 0; i < count; i++) {
        const dhm_node *node = node_of(walk, handles[i]);
        if (node && node->op.is_heavy)
            return node;
        if (node && (!chief || chief->op.is_quantization))
            chief = node;
    }
    return chief;
}

/* A change of layout that the exporter inserted stands for the op that it serves. */
static dhm_status trace_xnnpack_steps(dhi_pte_walk *walk, dhm_error *error) {
    dhi_xnn_graph graph = {0};
    dhm_status status = dhi_xnn_graph_build(&graph, walk->call, error);
    dhi_xnn_origin *origins = status == DHM_OK ? dhi_calloc(graph.count, sizeof *origins) : NULL;
    if (status == DHM_OK)
        status = origins ? dhi_xnn_find_origins(&graph, walk->call, &walk->lowered, origins, error)
                         : dhi_no_memory(error);
    for (size_t i = 0; status == DHM_OK && i < graph.count; i++) {
        const dhi_xnn_op *op = &graph.ops[i];
        const dhi_xnn_op *served = origins[i].serves ? origins[i].serves : op;
        const dhi_xnn_origin *origin = &origins[dhi_xnn_number(&graph, served)];
        if (op->step && !op->is_range_clamp)
            walk->step_nodes.items[op->step - walk->call->steps] =
                chief_of(walk, origin->handles, origin->count);
    }
    free(origins);
    free(graph.ops);
    return status;
}

static void trace_steps(dhi_pte_walk *walk) {
    dhi_cursor *cursor = &walk->in.flat.cursor;
    size_t count = walk->contents.steps.count;
    if (!count || walk->call->step_count != count ||
        !dhi_cursor_allocated(cursor, dhi_vec_reserve(&walk->step_nodes, count)))
        return;
    bool is_xnnpack = dhi_same(walk->origin.backend, DHI_XNN_BACKEND);
    for (size_t i = 0; i < count; i++) {
        const dhm_step *step = &walk->call->steps[i];
        walk->step_nodes.items[walk->step_nodes.count++] =
            is_xnnpack ? NULL : chief_of(walk, step->handles, step->handle_count);
    }
    if (is_xnnpack && !walk->lowered.is_foreign)
        dhi_cursor_check(cursor, trace_xnnpack_steps(walk, cursor->error));
}

/* The module of one of the partition's ops, or NULL. A quantize node's own says little. */
static const char *module_at(const dhi_pte_walk *walk, size_t position) {
    const dhm_node *node = node_of(walk, walk->call->handles[position]);
    return node && !dhi_node_rides_along(node) ? node->info.module : NULL;
}

static bool holds_module(dhi_str outer, const char *module) {
    return !outer.size || (strncmp(outer.data, module, outer.size) == 0 &&
                           (!module[outer.size] || module[outer.size] == '.'));
}

static const char *module_around_call(dhi_pte_walk *walk) {
    dhi_str around = {0};
    for (size_t i = 0; i < walk->call->handle_count; i++) {
        const char *module = module_at(walk, i);
        around = around.data ? around : dhi_str_of(module);
        while (module && !holds_module(around, module)) {
            size_t dot = dhi_str_find_last(around, ".");
            around.size = dot == DHI_NOWHERE ? 0 : dot;
        }
    }
    const char *kept = around.data ? dhi_arena_text(walk->in.arena, around) : NULL;
    dhi_cursor_allocated(&walk->in.flat.cursor, kept || !around.data);
    return kept;
}

void dhi_pte_find_origins(dhi_pte_walk *walk) {
    walk->call = dhm_method_find_instruction(walk->method, (uint32_t)walk->origin.instruction);
    if (walk->call && walk->kind == DELEGATE_CALL) {
        walk->origin.module = module_around_call(walk);
        trace_steps(walk);
    } else if (walk->call) {
        walk->origin.node = chief_of(walk, walk->call->handles, walk->call->handle_count);
        walk->origin.module = walk->origin.node ? walk->origin.node->info.module : NULL;
    }
}

dhi_origin dhi_pte_step_origin(dhi_pte_walk *walk, uint32_t step) {
    dhi_origin origin = walk->origin;
    if (step < walk->contents.steps.count) {
        origin.op = dhi_arena_text(walk->in.arena, walk->contents.steps.items[step]);
        dhi_cursor_allocated(&walk->in.flat.cursor, origin.op != NULL);
    }
    if (step < walk->step_nodes.count && walk->step_nodes.items[step]) {
        origin.node = walk->step_nodes.items[step];
        origin.module = origin.node->info.module;
    }
    return origin;
}

void dhi_pte_list_modules(dhi_pte_walk *walk, dhi_piece *payload) {
    size_t count = walk->call ? walk->call->handle_count : 0;
    const char **modules = dhi_arena_alloc(walk->in.arena, count, sizeof *modules);
    dhi_table seen = {0};
    bool is_kept = modules != NULL;
    payload->modules = modules;
    payload->module_count = 0;
    for (size_t i = 0; is_kept && i < count; i++) {
        const char *module = module_at(walk, i);
        bool is_new = false;
        if (module && module[0])
            is_kept = dhi_table_put(&seen, module, strlen(module), &is_new) != NULL;
        if (is_kept && is_new)
            modules[payload->module_count++] = module;
    }
    dhi_table_free(&seen);
    dhi_cursor_allocated(&walk->in.flat.cursor, is_kept);
}
