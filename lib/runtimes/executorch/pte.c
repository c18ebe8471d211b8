/* ExecuTorch programs, plain or bundled. Weights are never touched. */
#include "base/number.h"
#include "import/importer.h"
#include "runtimes/executorch/merge.h"
#include "runtimes/executorch/pte_schema.h"
#include "runtimes/executorch/vulkan/payload.h"
#include "runtimes/executorch/xnnpack/payload.h"
#include "runtimes/executorch/xnnpack/step_types.h"

#include <inttypes.h>
#include <stdio.h>

/* The flow looks at a tensor up to this many times for each use of it. */
enum { FLOW_VISITS = 4 };

/* Byte positions in the extended header. */
enum { HEADER_MAGIC = 8, HEADER_PROGRAM_SIZE = 16, HEADER_SEGMENT_BASE = 24 };

static const char *keep(dhi_pte *in, dhi_str text) {
    const char *copy = dhi_arena_text(in->arena, text);
    dhi_cursor_allocated(&in->flat.cursor, copy != NULL);
    return copy;
}

dhi_flat_table dhi_pte_value(dhi_pte *in, uint64_t position, uint64_t *type) {
    dhi_flat_table value = dhi_flat_table_at(&in->flat, in->values, position);
    *type = dhi_flat_number(&in->flat, value, UNION_TYPE, 1, 0);
    return dhi_flat_child(&in->flat, value, UNION_VALUE);
}

/* The argument where it is a tensor, or its first tensor where it is a list; otherwise absent. */
static dhi_flat_table tensor_of(dhi_pte *in, uint64_t argument) {
    uint64_t type;
    dhi_flat_table value = dhi_pte_value(in, argument, &type);
    if (type != VALUE_TENSOR_LIST && type != VALUE_OPTIONAL_TENSOR_LIST)
        return type == VALUE_TENSOR ? value : (dhi_flat_table){0};
    dhi_flat_vector items = dhi_flat_items(&in->flat, value, LIST_ITEMS, 4);
    for (size_t i = 0; i < items.count; i++) {
        uint64_t item = dhi_flat_number_at(&in->flat, items, i, 4);
        if (item == ABSENT_ITEM)
            continue;
        value = dhi_pte_value(in, item, &type);
        if (type == VALUE_TENSOR)
            return value;
    }
    return (dhi_flat_table){0};
}

static void append_to_key(dhi_pte *in, const char *before, uint64_t number, const char *after) {
    enum { ROOM = 32 };
    if (dhi_cursor_allocated(&in->flat.cursor, dhi_vec_reserve(&in->key, ROOM)))
        in->key.count += (size_t)snprintf(in->key.items + in->key.count, ROOM, "%s%" PRIu64 "%s",
                                          before, number, after);
}

/* "v1/6;0,1|6;0,1": each tensor argument's data type and dimension order. ExecuTorch spells the
 * key of a call with no tensors "v1". */
static const char *kernel_key(dhi_pte *in, dhi_flat_table call) {
    dhi_flat *flat = &in->flat;
    dhi_flat_vector arguments = dhi_flat_items(flat, call, CALL_ARGUMENTS, 4);
    in->key.count = 0;
    for (size_t i = 0; i < arguments.count; i++) {
        dhi_flat_table tensor = tensor_of(in, dhi_flat_number_at(flat, arguments, i, 4));
        if (!tensor.at)
            continue;
        append_to_key(in, in->key.count ? "|" : "v1/",
                      dhi_flat_number(flat, tensor, TENSOR_TYPE, 1, 0), ";");
        dhi_flat_vector order = dhi_flat_items(flat, tensor, TENSOR_DIM_ORDER, 1);
        for (size_t j = 0; j < order.count; j++)
            append_to_key(in, j ? "," : "", dhi_flat_number_at(flat, order, j, 1), "");
    }
    return in->key.count ? keep(in, (dhi_str){in->key.items, in->key.count}) : "v1";
}

const char *dhi_pte_operator(dhi_pte *in, uint64_t position) {
    dhi_flat *flat = &in->flat;
    dhi_flat_table op = dhi_flat_table_at(flat, in->operators, position);
    const char *name = keep(in, dhi_flat_string(flat, op, OPERATOR_NAME));
    const char *overload = keep(in, dhi_flat_string(flat, op, OPERATOR_OVERLOAD));
    if (name && overload && overload[0])
        name = dhi_arena_printf(in->arena, "%s.%s", name, overload);
    dhi_cursor_allocated(&flat->cursor, name != NULL);
    return name;
}

dhi_cursor dhi_pte_segment(dhi_pte *in, uint64_t position) {
    dhi_flat *flat = &in->flat;
    dhi_flat_table segment = dhi_flat_table_at(flat, in->segments, position);
    uint64_t offset = dhi_flat_number(flat, segment, SEGMENT_OFFSET, 8, 0);
    uint64_t size = dhi_flat_number(flat, segment, SEGMENT_SIZE, 8, 0);
    return dhi_cursor_slice(&flat->cursor, size ? dhi_add_capped(in->segment_base, offset) : 0,
                            size);
}

static dhi_cursor payload_of(dhi_pte *in, dhi_flat_table delegate) {
    dhi_flat *flat = &in->flat;
    dhi_flat_table data = dhi_flat_child(flat, delegate, DELEGATE_DATA);
    uint64_t position = dhi_flat_number(flat, data, DATA_INDEX, 4, 0);
    if (dhi_flat_number(flat, data, DATA_LOCATION, 1, 0))
        return dhi_pte_segment(in, position);
    dhi_flat_vector bytes =
        dhi_flat_items(flat, dhi_flat_table_at(flat, in->inline_data, position), 0, 1);
    return dhi_cursor_slice(&flat->cursor, bytes.at, bytes.count);
}

static dhi_flat_table delegate_of(dhi_pte *in, dhi_flat_table call) {
    dhi_flat *flat = &in->flat;
    return dhi_flat_table_at(flat, in->delegates, dhi_flat_number(flat, call, CALL_INDEX, 4, 0));
}

dhi_flat dhi_pte_payload(dhi_pte *in, dhi_flat_table call) {
    dhi_cursor payload = payload_of(in, delegate_of(in, call));
    return (dhi_flat){payload, in->flat.budget};
}

const char *dhi_pte_backend(dhi_pte *in, dhi_flat_table call) {
    return keep(in, dhi_flat_string(&in->flat, delegate_of(in, call), DELEGATE_ID));
}

static void read_delegate(dhi_pte *in, dhi_flat_table arguments, dhm_instruction *call) {
    dhi_flat *flat = &in->flat;
    call->backend = dhi_pte_backend(in, arguments);
    bool is_xnnpack = dhi_same(call->backend, DHI_XNN_BACKEND);
    if (!is_xnnpack && !dhi_same(call->backend, DHI_VULKAN_BACKEND))
        return;
    dhi_flat payload = dhi_pte_payload(in, arguments);
    if (flat->cursor.status == DHM_OK)
        dhi_cursor_check(&flat->cursor, is_xnnpack
                                            ? dhi_read_xnnpack_payload(&payload, in->map, call)
                                            : dhi_read_vulkan_payload(&payload, in->map, call));
    flat->budget = payload.budget;
}

static void read_instruction(dhi_pte *in, dhi_flat_table instruction, dhm_instruction *call) {
    dhi_flat *flat = &in->flat;
    dhi_flat_table arguments = dhi_flat_child(flat, instruction, UNION_VALUE);
    uint64_t type = dhi_flat_number(flat, instruction, UNION_TYPE, 1, 0);
    switch (type) {
    case KERNEL_CALL:
        call->op = dhi_pte_operator(in, dhi_flat_number(flat, arguments, CALL_INDEX, 4, 0));
        call->kernel_key = kernel_key(in, arguments);
        break;
    case DELEGATE_CALL:
        call->kind = DHM_INSTRUCTION_DELEGATE;
        read_delegate(in, arguments, call);
        break;
    case JUMP_FALSE_CALL:
        call->kind = DHM_INSTRUCTION_JUMP;
        call->target = (uint32_t)dhi_flat_number(flat, arguments, JUMP_TARGET, 4, 0);
        break;
    case MOVE_CALL:
    case FREE_CALL:
        call->kind = type == MOVE_CALL ? DHM_INSTRUCTION_MOVE : DHM_INSTRUCTION_FREE;
        break;
    default:
        dhi_cursor_fail(&flat->cursor, instruction.at, DHM_ERROR_MALFORMED,
                        "instruction %" PRIu32 " is of the unknown kind %" PRIu64, call->index,
                        type);
    }
}

/* The flow visits all that has just been read again, so it has a budget of its own. */
static void read_flow(dhi_pte *in, dhi_flat_table plan, dhm_method *method) {
    uint64_t budget = in->flat.budget;
    in->flat.budget = in->flow_budget;
    if (in->flat.cursor.status == DHM_OK)
        dhi_pte_read_flow(in, plan, method);
    in->flow_budget = in->flat.budget;
    in->flat.budget = budget;
}

void dhi_pte_enter(dhi_pte *in, dhi_flat_table plan, const char *name) {
    dhi_flat *flat = &in->flat;
    in->values = dhi_flat_items(flat, plan, PLAN_VALUES, 4);
    in->operators = dhi_flat_items(flat, plan, PLAN_OPERATORS, 4);
    in->delegates = dhi_flat_items(flat, plan, PLAN_DELEGATES, 4);
    dhi_flat_vector chains = dhi_flat_items(flat, plan, PLAN_CHAINS, 4);
    if (chains.count > 1) /* the exporter has only ever written one */
        dhi_cursor_fail(&flat->cursor, chains.at, DHM_ERROR_VERSION,
                        "method %s has %zu chains, and only one is supported", name, chains.count);
    dhi_flat_table chain = chains.count ? dhi_flat_table_at(flat, chains, 0) : (dhi_flat_table){0};
    in->instructions = dhi_flat_items(flat, chain, CHAIN_INSTRUCTIONS, 4);
}

static void read_plan(dhi_pte *in, dhi_flat_table plan) {
    dhi_flat *flat = &in->flat;
    dhi_cursor *cursor = &flat->cursor;
    dhm_method *method = dhi_map_method(in->map, dhi_flat_string(flat, plan, PLAN_NAME));
    dhi_cursor_allocated(cursor, method != NULL);
    if (!method)
        return;
    if (method->listing == DHI_LISTS_ALL)
        dhi_cursor_fail(cursor, plan.at, DHM_ERROR_MALFORMED, "two methods are named %s",
                        method->name);
    method->listing = DHI_LISTS_ALL;
    dhi_pte_enter(in, plan, method->name);
    for (uint32_t i = 0; i < in->instructions.count && cursor->status == DHM_OK; i++) {
        dhi_instruction *made = dhi_method_instruction(method, i, NULL);
        dhi_cursor_allocated(cursor, made != NULL);
        if (made)
            read_instruction(in, dhi_flat_table_at(flat, in->instructions, i), &made->call);
    }
    read_flow(in, plan, method);
}

dhi_flat_table dhi_pte_root(dhi_pte *in) {
    dhi_flat *flat = &in->flat;
    dhi_cursor *cursor = &flat->cursor;
    in->program_size = cursor->size;
    dhi_str magic = dhi_cursor_bytes(cursor, 4, 4);
    if (!dhi_str_is(magic, "ET12"))
        dhi_cursor_fail(cursor, 4, DHM_ERROR_VERSION,
                        "the program's format is %.*s, and dhmap %s reads ET12",
                        DHI_STR_ARGS(magic), dhm_version());
    if (dhi_str_starts(dhi_str_from(dhi_cursor_rest(cursor), HEADER_MAGIC), "eh00")) {
        in->program_size = dhi_cursor_load(cursor, HEADER_PROGRAM_SIZE, 8);
        dhi_cursor_holds(cursor, 0, in->program_size);
        in->segment_base = dhi_cursor_load(cursor, HEADER_SEGMENT_BASE, 8);
    }
    dhi_flat_table root = dhi_flat_follow(flat, 0);
    in->inline_data = dhi_flat_items(flat, root, PROGRAM_INLINE_DATA, 4);
    in->segments = dhi_flat_items(flat, root, PROGRAM_SEGMENTS, 4);
    for (size_t i = 0; i < in->segments.count; i++)
        dhi_pte_segment(in, i); /* notices a file that is cut off within its weights */
    return root;
}

static void read_program(dhi_pte *in) {
    dhi_flat *flat = &in->flat;
    in->flow_budget = FLOW_VISITS * flat->budget;
    dhi_flat_vector plans = dhi_flat_items(flat, dhi_pte_root(in), PROGRAM_PLANS, 4);
    for (size_t i = 0; i < plans.count && flat->cursor.status == DHM_OK; i++)
        read_plan(in, dhi_flat_table_at(flat, plans, i));
}

static dhi_cursor unbundle(dhi_cursor file) {
    dhi_flat bundle = dhi_flat_over(file);
    dhi_flat_vector bytes = dhi_flat_items(&bundle, dhi_flat_follow(&bundle, 0), BUNDLE_PROGRAM, 1);
    return dhi_cursor_slice(&bundle.cursor, bytes.at, bytes.count);
}

dhi_pte dhi_pte_open(const dhi_input *input, dhi_arena *arena, dhm_error *error) {
    dhi_cursor file = dhi_cursor_binary(input, error);
    return (dhi_pte){.flat = dhi_flat_over(dhi_has_magic(input, 4, "BP") ? unbundle(file) : file),
                     .arena = arena};
}

static dhm_status list_operators(const dhi_input *input, dhm_map *map, dhi_names *names,
                                 dhm_error *error) {
    dhi_pte in = dhi_pte_open(input, &map->arena, error);
    dhi_flat *flat = &in.flat;
    dhi_flat_vector plans = dhi_flat_items(flat, dhi_flat_follow(flat, 0), PROGRAM_PLANS, 4);
    for (size_t i = 0; i < plans.count && flat->cursor.status == DHM_OK; i++) {
        in.operators = dhi_flat_items(flat, dhi_flat_table_at(flat, plans, i), PLAN_OPERATORS, 4);
        for (size_t j = 0; j < in.operators.count && flat->cursor.status == DHM_OK; j++)
            dhi_cursor_allocated(&flat->cursor, dhi_vec_push(names, dhi_pte_operator(&in, j)));
    }
    return flat->cursor.status;
}

static dhm_status read_pte(const dhi_input *input, dhm_map *map, dhm_error *error) {
    dhi_pte in = dhi_pte_open(input, &map->arena, error);
    in.map = map;
    read_program(&in);
    free(in.key.items);
    return in.flat.cursor.status;
}

static bool is_pte(const dhi_input *input) {
    dhi_str head = dhi_str_first(dhi_input_text(input), 8);
    return (dhi_has_magic(input, 4, "ET") || dhi_has_magic(input, 4, "BP")) && head.size == 8 &&
           dhi_is_digit(head.data[6]) && dhi_is_digit(head.data[7]) && head.data[3] == 0;
}

const dhi_importer dhi_pte_importer = {"an ExecuTorch program",
                                       is_pte,
                                       read_pte,
                                       .join = dhi_merge_program,
                                       .list_operators = list_operators,
                                       .read_layout = dhi_pte_read_layout,
                                       .read_plans = dhi_pte_read_plans};
