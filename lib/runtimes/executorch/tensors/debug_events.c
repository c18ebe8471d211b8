#include "runtimes/executorch/tensors/debug_events.h"

#include "runtimes/executorch/etdump_schema.h"

/* Field positions, and the kinds of a value. */
enum { DEBUG_CHAIN, DEBUG_INSTRUCTION, DEBUG_VALUE, DEBUG_INTEGER_ID, DEBUG_STRING_ID };
enum { VALUE_KIND, VALUE_TENSOR, VALUE_LIST, VALUE_IS_OUTPUT = 7, LIST_TENSORS = 0, FLAG = 0 };
enum { TENSOR_TYPE, TENSOR_SIZES, TENSOR_STRIDES, TENSOR_OFFSET };
enum { KIND_TENSOR = 5, KIND_LIST = 6 };

typedef struct reader {
    dhi_flat flat;
    dhm_tensors *side;
    dhi_debug_events *events;
    dhi_logged_run run;
    dhi_logged_call *call; /* the newest of the run, or NULL */
    bool is_damaged;
} reader;

static dhi_dtype dtype_of(uint64_t code) {
    static const dhi_dtype dtypes[] = {DHI_UINT8,           DHI_INT8,          DHI_INT16,
                                       DHI_INT32,           DHI_INT64,         DHI_FLOAT16,
                                       DHI_FLOAT32,         DHI_FLOAT64,       [11] = DHI_BOOL,
                                       [15] = DHI_BFLOAT16, [22] = DHI_UINT16, [27] = DHI_UINT16,
                                       [28] = DHI_UINT32,   [29] = DHI_UINT64};
    return code < DHI_COUNT(dtypes) ? dtypes[code] : DHI_DTYPE_OTHER;
}

static const int64_t *read_numbers(reader *in, dhi_flat_vector numbers) {
    int64_t *kept = dhi_arena_alloc(&in->side->arena, numbers.count, sizeof *kept);
    dhi_cursor_allocated(&in->flat.cursor, kept != NULL);
    for (size_t i = 0; kept && i < numbers.count; i++)
        kept[i] = (int64_t)dhi_flat_number_at(&in->flat, numbers, i, 8);
    return kept;
}

static void read_tensor(reader *in, dhi_flat_table table, dhi_logged *logged) {
    dhi_flat *flat = &in->flat;
    dhi_flat_vector sizes = dhi_flat_items(flat, table, TENSOR_SIZES, 8);
    dhi_flat_vector strides = dhi_flat_items(flat, table, TENSOR_STRIDES, 8);
    dhi_tensor tensor = {dtype_of(dhi_flat_number(flat, table, TENSOR_TYPE, 1, 0)),
                         {read_numbers(in, sizes), sizes.count},
                         read_numbers(in, strides),
                         .file = &in->side->buffer};
    logged->offset = dhi_flat_number(flat, table, TENSOR_OFFSET, 8, 0);
    if (flat->cursor.status != DHM_OK)
        return;
    if (strides.count != sizes.count || !dhi_tensor_measure(&tensor))
        dhi_cursor_fail(&flat->cursor, table.at, DHM_ERROR_MALFORMED,
                        "a tensor's sizes are impossible, or its strides lead outside its bytes");
    else if (tensor.count && logged->offset > INT64_MAX)
        dhi_cursor_fail(&flat->cursor, table.at, DHM_ERROR_MALFORMED,
                        "a tensor's offset in the debug buffer is negative");
    else
        logged->tensor = tensor;
}

/* The open call, or a new one where the instruction is another. NULL after a failure. */
static dhi_logged_call *call_of(reader *in, uint32_t instruction) {
    dhi_debug_events *events = in->events;
    if (in->call && in->call->instruction == instruction)
        return in->call;
    bool is_added = dhi_vec_push(&events->calls, (dhi_logged_call){instruction});
    dhi_cursor_allocated(&in->flat.cursor, is_added);
    in->run.calls.count += is_added;
    in->call = is_added ? &events->calls.items[events->calls.count - 1] : NULL;
    return in->call;
}

/* A value that is not next to the stretch's others starts it afresh. */
static void add_value(reader *in, dhi_stretch *stretch, dhi_flat_table tensor, dhi_logged logged) {
    size_t position = in->events->values.count;
    if (tensor.at)
        read_tensor(in, tensor, &logged);
    if (!dhi_cursor_allocated(&in->flat.cursor, dhi_vec_push(&in->events->values, logged)))
        return;
    if (!stretch->count || stretch->first + stretch->count != position)
        *stretch = (dhi_stretch){position, 0};
    stretch->count++;
    in->run.values.count++;
}

static dhm_id read_id(reader *in, dhi_flat_table event) {
    int32_t number = dhi_flat_i32(&in->flat, event, DEBUG_INTEGER_ID, -1);
    dhi_str text = dhi_flat_string(&in->flat, event, DEBUG_STRING_ID);
    if (!text.size)
        return number == -1 ? (dhm_id){0} : dhm_id_integer(number);
    const char *kept = dhi_arena_text(&in->side->arena, text);
    return dhi_cursor_allocated(&in->flat.cursor, kept != NULL) ? dhm_id_string(kept) : (dhm_id){0};
}

static void read_debug_event(reader *in, dhi_flat_table event) {
    dhi_flat *flat = &in->flat;
    dhi_flat_table value = dhi_flat_child(flat, event, DEBUG_VALUE);
    dhi_flat_table flag = dhi_flat_child(flat, value, VALUE_IS_OUTPUT);
    dhi_logged logged = {.is_output = dhi_flat_number(flat, flag, FLAG, 1, 0) != 0,
                         .id = read_id(in, event)};
    dhi_stretch *stretch = &in->run.outputs;
    if (!logged.is_output) {
        dhi_logged_call *call =
            call_of(in, (uint32_t)dhi_flat_i32(flat, event, DEBUG_INSTRUCTION, -1));
        if (!call)
            return;
        stretch = logged.id.kind == DHM_ID_NONE ? &call->values : &call->inner;
    }
    uint64_t kind = dhi_flat_number(flat, value, VALUE_KIND, 1, 0);
    if (kind != KIND_LIST) {
        add_value(in, stretch,
                  kind == KIND_TENSOR ? dhi_flat_child(flat, value, VALUE_TENSOR)
                                      : (dhi_flat_table){0},
                  logged);
        return;
    }
    dhi_flat_vector list =
        dhi_flat_items(flat, dhi_flat_child(flat, value, VALUE_LIST), LIST_TENSORS, 4);
    for (size_t i = 0; i < list.count && flat->cursor.status == DHM_OK; i++)
        add_value(in, stretch, dhi_flat_table_at(flat, list, i), logged);
}

/* The times are of no use here, but their events say what each instruction is. */
static void read_profile_event(reader *in, dhi_flat_table event) {
    dhi_flat *flat = &in->flat;
    dhi_str name = dhi_flat_string(flat, event, NAME);
    bool is_delegate = dhi_str_is(name, "DELEGATE_CALL");
    if (!is_delegate && !dhi_str_strip_prefix(&name, "native_call_"))
        return;
    dhi_logged_call *call = call_of(in, (uint32_t)dhi_flat_i32(flat, event, INSTRUCTION, -1));
    if (call && is_delegate)
        call->is_delegate = true;
    else if (call)
        dhi_cursor_allocated(&flat->cursor,
                             (call->kernel = dhi_arena_text(&in->side->arena, name)) != NULL);
}

static void read_block(reader *in, dhi_flat_table block) {
    dhi_flat *flat = &in->flat;
    dhi_debug_events *events = in->events;
    in->is_damaged = dhi_etdump_block_is_damaged(flat, block) && flat->cursor.status == DHM_OK;
    if (in->is_damaged)
        dhi_cursor_fail(&flat->cursor, block.at, DHM_ERROR_MALFORMED,
                        DHI_DAMAGED_DUMP
                        "; tap the program, save its outputs in a safetensors file "
                        "as output:0 and so on, and pass that with --map");
    in->call = NULL;
    in->run = (dhi_logged_run){{events->calls.count}, {events->values.count}};
    dhi_flat_vector list = dhi_flat_items(flat, block, BLOCK_EVENTS, 4);
    for (size_t i = 0; i < list.count && flat->cursor.status == DHM_OK; i++) {
        dhi_flat_table event = dhi_flat_table_at(flat, list, i);
        dhi_flat_table debug = dhi_flat_child(flat, event, EVENT_DEBUG);
        if (debug.at)
            read_debug_event(in, debug);
        else
            read_profile_event(in, dhi_flat_child(flat, event, EVENT_PROFILE));
    }
    if (in->run.values.count)
        dhi_cursor_allocated(&flat->cursor, dhi_vec_push(&events->runs, in->run));
}

dhm_status dhi_debug_events_read(dhi_debug_events *events, dhm_tensors *side, dhm_error *error) {
    const dhi_input *input = &side->file;
    reader in = {dhi_flat_over(dhi_cursor_binary(input, error)), side, events};
    size_t end = 0;
    for (size_t at = 0; at != DHI_NOWHERE; at = dhi_etdump_next(dhi_input_text(input), end)) {
        if (at && events->runs.count)
            return dhi_side_warn(
                side, error, "%s joins several dumps, of which one buffer serves only the first",
                input->name);
        dhi_flat_vector blocks = dhi_etdump_blocks(&in.flat, input, at, &end);
        for (size_t i = 0; i < blocks.count && in.flat.cursor.status == DHM_OK; i++)
            read_block(&in, dhi_flat_table_at(&in.flat, blocks, i));
        if (!in.is_damaged)
            dhi_etdump_explain_failure(&in.flat.cursor, blocks);
        DHI_TRY(in.flat.cursor.status);
    }
    return DHM_OK;
}

void dhi_debug_events_free(dhi_debug_events *events) {
    free(events->values.items);
    free(events->calls.items);
    free(events->runs.items);
}
