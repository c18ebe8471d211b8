#include "runtimes/executorch/pte_walk.h"

#include "runtimes/executorch/vulkan/payload.h"
#include "runtimes/executorch/xnnpack/payload.h"

enum { MOVE_FROM = 0 };

/* A tensor is looked at again for each use of it. */
enum { VISITS = 4 };

dhi_pte_walk dhi_pte_walk_start(const dhi_input *input, const dhm_map *map, dhi_arena *arena,
                                dhm_error *error) {
    dhi_pte_walk walk = {.in = dhi_pte_open(input, arena, error), .map = map};
    walk.in.flat.budget *= VISITS;
    walk.root = dhi_pte_root(&walk.in);
    walk.plans = dhi_flat_items(&walk.in.flat, walk.root, PROGRAM_PLANS, 4);
    return walk;
}

static void leave_method(dhi_pte_walk *walk) {
    dhi_xnn_source_free(&walk->lowered);
    dhi_index_free(&walk->index);
    walk->lowered = (dhi_xnn_source){0};
    walk->index = (dhi_index){0};
}

bool dhi_pte_next_method(dhi_pte_walk *walk) {
    dhi_flat *flat = &walk->in.flat;
    dhi_cursor *cursor = &flat->cursor;
    leave_method(walk);
    if (walk->methods_entered >= walk->plans.count)
        return false;
    walk->plan = dhi_flat_table_at(flat, walk->plans, walk->methods_entered++);
    walk->name = dhi_arena_text(walk->in.arena, dhi_flat_string(flat, walk->plan, PLAN_NAME));
    if (!dhi_cursor_allocated(cursor, walk->name != NULL))
        return false;
    dhi_pte_enter(&walk->in, walk->plan, walk->name);
    walk->origin = (dhi_origin){.method = walk->name, .instruction = -1};
    const dhm_method *method = dhm_map_find_method(walk->map, walk->name);
    walk->method = method && method->nodes.count ? method : NULL;
    if (walk->method && cursor->status == DHM_OK &&
        dhi_cursor_check(cursor, dhi_index_build(&walk->index, method, cursor->error)))
        dhi_cursor_check(cursor, dhi_xnn_source_build(&walk->lowered, &walk->index, cursor->error));
    return cursor->status == DHM_OK;
}

static void add_if_tensor(dhi_pte_walk *walk, uint64_t value, size_t argument, bool is_result) {
    uint64_t type;
    dhi_pte_value(&walk->in, value, &type);
    dhi_operand operand = {(uint32_t)value, argument, is_result, DHI_SOME_STEP};
    if (type == VALUE_TENSOR)
        dhi_cursor_allocated(&walk->in.flat.cursor, dhi_vec_push(&walk->operands, operand));
}

static void add_operands(dhi_pte_walk *walk, uint64_t value, size_t argument, bool is_result) {
    dhi_flat *flat = &walk->in.flat;
    uint64_t type;
    dhi_flat_table body = dhi_pte_value(&walk->in, value, &type);
    if (type != VALUE_TENSOR_LIST && type != VALUE_OPTIONAL_TENSOR_LIST) {
        add_if_tensor(walk, value, argument, is_result);
        return;
    }
    dhi_flat_vector items = dhi_flat_items(flat, body, LIST_ITEMS, 4);
    for (size_t i = 0; i < items.count; i++) {
        uint64_t item = dhi_flat_number_at(flat, items, i, 4);
        if (item != ABSENT_ITEM)
            add_if_tensor(walk, item, argument, is_result);
    }
}

/* A kernel's last argument is what it returns. */
static void read_arguments(dhi_pte_walk *walk) {
    dhi_flat *flat = &walk->in.flat;
    dhi_flat_vector arguments = dhi_flat_items(flat, walk->body, CALL_ARGUMENTS, 4);
    for (size_t i = 0; i < arguments.count; i++)
        add_operands(walk, dhi_flat_number_at(flat, arguments, i, 4), i,
                     walk->kind == KERNEL_CALL && i + 1 == arguments.count);
}

static int by_argument(const void *a, const void *b) {
    return DHI_ORDER(((const dhi_operand *)a)->argument, ((const dhi_operand *)b)->argument);
}

/* The ends come by step, so going backwards leaves each operand with its first. */
static void join_ends(dhi_pte_walk *walk) {
    for (size_t i = walk->contents.ends.count; walk->operands.count && i-- > 0;) {
        dhi_end end = walk->contents.ends.items[i];
        dhi_operand key = {.argument = end.argument};
        dhi_operand *operand =
            bsearch(&key, walk->operands.items, walk->operands.count, sizeof key, by_argument);
        if (operand) {
            operand->step = end.step;
            operand->is_result |= end.is_result;
        }
    }
}

static void read_payload(dhi_pte_walk *walk) {
    dhi_flat *flat = &walk->in.flat;
    bool is_xnnpack = dhi_same(walk->origin.backend, DHI_XNN_BACKEND);
    walk->graph = dhi_pte_payload(&walk->in, walk->body);
    walk->payload = walk->graph.cursor;
    if (flat->cursor.status != DHM_OK ||
        (!is_xnnpack && !dhi_same(walk->origin.backend, DHI_VULKAN_BACKEND)))
        return;
    walk->contents.data = dhi_payload_data(&walk->graph.cursor);
    walk->has_contents = (is_xnnpack ? dhi_xnn_read_contents
                                     : dhi_vulkan_read_contents)(&walk->graph, &walk->contents);
    flat->budget = walk->graph.budget;
    if (dhi_cursor_check(&flat->cursor, walk->graph.cursor.status))
        join_ends(walk);
}

static void read_body(dhi_pte_walk *walk) {
    dhi_flat *flat = &walk->in.flat;
    if (walk->kind == KERNEL_CALL) {
        walk->origin.op =
            dhi_pte_operator(&walk->in, dhi_flat_number(flat, walk->body, CALL_INDEX, 4, 0));
        read_arguments(walk);
    } else if (walk->kind == DELEGATE_CALL) {
        walk->origin.backend = dhi_pte_backend(&walk->in, walk->body);
        read_arguments(walk);
        read_payload(walk);
    } else if (walk->kind == MOVE_CALL) {
        add_if_tensor(walk, dhi_flat_number(flat, walk->body, MOVE_FROM, 4, 0), 0, false);
        add_if_tensor(walk, dhi_flat_number(flat, walk->body, MOVE_TO, 4, 0), 1, true);
    } else if (walk->kind == JUMP_FALSE_CALL) {
        add_if_tensor(walk, dhi_flat_number(flat, walk->body, CALL_INDEX, 4, 0), 0, false);
    }
}

static void open_instruction(dhi_pte_walk *walk, size_t index) {
    dhi_flat *flat = &walk->in.flat;
    dhi_flat_table instruction = dhi_flat_table_at(flat, walk->in.instructions, index);
    walk->kind = dhi_flat_number(flat, instruction, UNION_TYPE, 1, 0);
    walk->body = dhi_flat_child(flat, instruction, UNION_VALUE);
    walk->operands.count = 0;
}

void dhi_pte_find_last_uses(dhi_pte_walk *walk, size_t *last_uses) {
    dhi_flat *flat = &walk->in.flat;
    size_t count = walk->in.instructions.count;
    for (size_t i = 0; i < count; i++) {
        open_instruction(walk, i);
        if (walk->kind == KERNEL_CALL || walk->kind == DELEGATE_CALL)
            read_arguments(walk);
        for (size_t j = 0; j < walk->operands.count; j++)
            last_uses[walk->operands.items[j].value] = i + 1;
    }
    dhi_flat_vector results = dhi_flat_items(flat, walk->plan, PLAN_OUTPUTS, 4);
    for (size_t i = 0; i < results.count; i++) {
        uint64_t value = dhi_flat_number_at(flat, results, i, 4);
        if (value < walk->in.values.count)
            last_uses[value] = count + 1;
    }
}

bool dhi_pte_next_instruction(dhi_pte_walk *walk) {
    dhi_flat *flat = &walk->in.flat;
    int64_t index = walk->origin.instruction + 1;
    if ((uint64_t)index >= walk->in.instructions.count)
        return false;
    open_instruction(walk, (size_t)index);
    walk->origin = (dhi_origin){.method = walk->name, .instruction = index};
    walk->has_contents = false;
    walk->step_nodes.count = 0;
    walk->contents.steps.count = walk->contents.constants.count = walk->contents.ends.count = 0;
    read_body(walk);
    if (flat->cursor.status == DHM_OK)
        dhi_pte_find_origins(walk);
    return flat->cursor.status == DHM_OK;
}

dhm_status dhi_pte_walk_finish(dhi_pte_walk *walk) {
    leave_method(walk);
    free(walk->operands.items);
    free((void *)walk->step_nodes.items);
    free(walk->contents.steps.items);
    free(walk->contents.constants.items);
    free(walk->contents.ends.items);
    return walk->in.flat.cursor.status;
}
