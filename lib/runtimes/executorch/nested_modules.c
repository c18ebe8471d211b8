/* Takes a nested module's ops into the model's graph. nested_handles.c renumbers them. */
#include "runtimes/executorch/nested_modules.h"

#include "base/number.h"
#include "map/index.h"
#include "runtimes/executorch/xnnpack/step_types.h"

#include <inttypes.h>

/* An adopted op's origin is this, the call's name, '#' and its handle within the module. */
#define ORIGIN "lowered module "

static size_t latest_input(const dhi_nested_calls *calls, const dhm_node_info *node) {
    size_t latest = 0;
    for (size_t i = 0; i < node->input_count; i++) {
        const dhi_slot *slot =
            dhi_table_find(&calls->latest, node->inputs[i], strlen(node->inputs[i]));
        latest = slot && slot->number > latest ? slot->number : latest;
    }
    return latest;
}

static dhm_status note_results(dhi_nested_calls *calls, const dhm_node_info *node, size_t latest,
                               dhm_error *error) {
    const char *const *names = node->output_count ? node->outputs : &node->name;
    for (size_t i = 0; latest && i < (node->output_count ? node->output_count : 1); i++) {
        dhi_slot *slot = dhi_table_put(&calls->latest, names[i], strlen(names[i]), NULL);
        DHI_TRY(dhi_allocated(slot, error));
        slot->number = latest;
    }
    return DHM_OK;
}

dhm_status dhi_nested_note_op(dhi_nested_calls *calls, const dhm_graph *graph,
                              const dhm_node_info *op, dhm_error *error) {
    if (!calls->list.count || graph->parent)
        return DHM_OK;
    return note_results(calls, op, latest_input(calls, op), error);
}

dhm_status dhi_nested_note_call(dhi_nested_calls *calls, const dhm_graph *graph,
                                const dhm_node_info *call, const char *backend, size_t first,
                                dhm_error *error) {
    size_t number = calls->list.count;
    dhi_nested_call noted = {first, graph->method->nodes.count, NULL, !graph->parent, number};
    if (number && noted.is_top_level && latest_input(calls, call) == number)
        noted.chain = calls->list.items[number - 1].chain;
    DHI_TRY(dhi_allocated(dhi_arena_keep(&graph->method->map->arena, backend, &noted.backend) &&
                              dhi_vec_push(&calls->list, noted),
                          error));
    if (!noted.is_top_level)
        return DHM_OK;
    return note_results(calls, call, number + 1, error);
}

void dhi_nested_free(dhi_nested_calls *calls) {
    free(calls->list.items);
    dhi_table_free(&calls->latest);
}

static const char *const *qualify(const char *const *names, size_t count, const char *scope,
                                  dhi_arena *arena) {
    const char **qualified = dhi_arena_alloc(arena, count, sizeof *qualified);
    for (size_t i = 0; qualified && i < count; i++)
        if (!(qualified[i] = dhi_arena_printf(arena, "%.200s/%s", scope, names[i])))
            return NULL;
    return qualified;
}

static dhm_status join_modules(dhm_node_info *op, const char *outer, dhi_arena *arena,
                               dhm_error *error) {
    if (!op->module || !op->module[0]) {
        op->module = outer ? outer : op->module;
        return DHM_OK;
    }
    if (outer && outer[0])
        op->module = dhi_arena_printf(arena, "%s.%s", outer, op->module);
    return dhi_allocated(op->module, error);
}

/* Each op repeats the call's frames, so only the innermost of those are kept. */
static dhm_status join_frames(dhm_node_info *op, const dhm_node_info *host, dhi_arena *arena,
                              dhm_error *error) {
    enum { MOST_OUTER_FRAMES = 16 };
    size_t outer = host->frame_count < MOST_OUTER_FRAMES ? host->frame_count : MOST_OUTER_FRAMES;
    dhm_frame *frames = dhi_arena_alloc(arena, outer + op->frame_count, sizeof *frames);
    for (size_t i = 0; frames && i < outer + op->frame_count; i++)
        frames[i] = i < outer ? host->frames[host->frame_count - outer + i] : op->frames[i - outer];
    op->frames = frames;
    op->frame_count += outer;
    return dhi_allocated(frames, error);
}

/* The op keeps its name, which its backend may log. Its values must not pass for the model's. */
dhm_status dhi_nested_adopt(dhm_node_info *op, const dhm_node_info *host, dhi_arena *arena,
                            dhm_error *error) {
    if (!op->output_count) {
        op->outputs = &op->name;
        op->output_count = 1;
    }
    op->inputs = qualify(op->inputs, op->input_count, host->name, arena);
    op->outputs = qualify(op->outputs, op->output_count, host->name, arena);
    if (op->has_handle &&
        !(op->origin = dhi_arena_printf(arena, ORIGIN "%.200s#%" PRIu32, host->name, op->handle)))
        return dhi_no_memory(error);
    DHI_TRY(dhi_allocated(op->inputs && op->outputs, error));
    DHI_TRY(join_modules(op, host->module, arena, error));
    return join_frames(op, host, arena, error);
}

/* How far an adopted op's handle has moved; 0 for any other op. */
static dhm_handle shift_of(const dhm_node *node) {
    dhi_str origin = dhi_str_of(node->info.origin);
    size_t mark = dhi_str_starts(origin, ORIGIN) ? dhi_str_find_last(origin, "#") : DHI_NOWHERE;
    int64_t own;
    bool has_moved = mark != DHI_NOWHERE && node->info.has_handle &&
                     dhi_parse_integer(dhi_str_from(origin, mark + 1), &own) && own >= 0 &&
                     own < node->info.handle;
    return has_moved ? node->info.handle - (dhm_handle)own : 0;
}

dhm_handle dhi_nested_shift(const dhi_index *index, const dhm_instruction *call) {
    for (size_t i = 0; i < call->handle_count; i++) {
        dhi_nodes nodes = dhi_index_with_handle(index, call->handles[i]);
        if (nodes.count)
            return shift_of(nodes.items[0]);
    }
    return 0;
}

/* A call with no handles may be any module's, so its steps lose theirs. */
static void renumber_steps(const dhi_index *index, const dhm_instruction *call) {
    dhm_handle shift = dhi_nested_shift(index, call);
    for (size_t i = 0; (shift || !call->handle_count) && i < call->step_count; i++) {
        dhm_step *step = (dhm_step *)&call->steps[i];
        dhm_handle *handles = (dhm_handle *)step->handles;
        size_t kept = 0;
        for (size_t j = 0; j < step->handle_count; j++)
            if (handles[j] < DHM_NO_HANDLE - shift &&
                dhi_handles_contain(call->handles, call->handle_count, handles[j] + shift))
                handles[kept++] = handles[j] + shift;
        step->handle_count = kept;
    }
}

dhm_status dhi_nested_renumber_steps(dhm_method *method, const dhm_method *compiled,
                                     dhm_error *error) {
    bool any_moved = false;
    for (size_t i = 0; i < method->nodes.count && !any_moved; i++)
        any_moved = shift_of(method->nodes.items[i]) != 0;
    if (!any_moved)
        return DHM_OK;
    dhi_index index;
    dhm_status status = dhi_index_build(&index, method, error);
    for (size_t i = 0; status == DHM_OK && i < compiled->instructions.count; i++) {
        const dhm_instruction *actual = &compiled->instructions.items[i]->call;
        if (actual->step_count && dhi_same(actual->backend, DHI_XNN_BACKEND))
            renumber_steps(&index, dhm_method_find_instruction(method, actual->index));
    }
    dhi_index_free(&index);
    return status;
}
