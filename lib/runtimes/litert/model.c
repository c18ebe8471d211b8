/* A .tflite model as one method: a node for each operator of each subgraph, in the file's order and
 * named as its first output. steps.h says what the instructions hold. Weights are passed over. */
#include "import/importer.h"
#include "runtimes/litert/modules.h"
#include "runtimes/litert/steps.h"

#include <inttypes.h>

typedef struct model_reader {
    dhi_flat flat;
    dhi_flat_vector codes, subgraphs;
    dhm_method *method;
    dhi_table names;
    size_t renamed;
    dhi_tflite_graph graph; /* the subgraph that is being read */
} model_reader;

static bool recognises(const dhi_input *input) {
    return dhi_has_magic(input, 4, "TFL3");
}

dhi_tflite_tensor *dhi_tflite_tensor_at(dhi_tflite_graph *graph, dhi_flat_vector list, size_t at) {
    uint64_t number =
        at < list.count ? dhi_flat_number_at(graph->flat, list, at, 4) : DHI_TFL_NO_TENSOR;
    if (number < graph->tensor_count)
        return &graph->tensors[number];
    if (number != DHI_TFL_NO_TENSOR)
        dhi_cursor_fail(&graph->flat->cursor, list.at + 4 * at, DHM_ERROR_MALFORMED,
                        "tensor %" PRIu64 " is used, but its subgraph has only %zu", number,
                        graph->tensor_count);
    return NULL;
}

/* Edges go by name, so one that is empty or taken gains a number. NULL when out of memory. */
static const char *unique_name(model_reader *self, dhi_str given) {
    dhi_arena *arena = &self->graph.arena;
    const char *stem = dhi_arena_text(arena, given);
    const char *name = stem;
    for (bool is_new = false; name && dhi_table_put(&self->names, name, strlen(name), &is_new);) {
        if (is_new && name[0])
            return name;
        name = dhi_arena_printf(arena, "%s" DHI_TFL_RENAMED "%zu", stem, ++self->renamed);
    }
    return NULL;
}

static void describe_tensor(model_reader *self, const dhi_tflite_tensor *tensor) {
    dhi_flat *flat = &self->flat;
    dhi_flat_vector shape = dhi_flat_items(flat, tensor->table, DHI_TFL_SHAPE_SIGNATURE, 4);
    if (!shape.count)
        shape = dhi_flat_items(flat, tensor->table, DHI_TFL_SHAPE, 4);
    int64_t *sizes = dhi_arena_alloc(&self->graph.arena, shape.count, sizeof *sizes);
    if (!dhi_cursor_allocated(&flat->cursor, sizes != NULL) || !sizes)
        return;
    for (size_t i = 0; i < shape.count; i++) {
        int32_t size = (int32_t)dhi_flat_number_at(flat, shape, i, 4);
        sizes[i] = size < 0 ? DHM_UNKNOWN_SIZE : size;
    }
    dhm_value_info info = {
        sizeof info, tensor->name, tensor->dtype, (int64_t)shape.count, shape.count ? sizes : NULL,
        NULL};
    dhi_cursor_check(&flat->cursor,
                     dhm_graph_describe_value(&self->method->graph, &info, flat->cursor.error));
}

static void read_tensors(model_reader *self, dhi_flat_table subgraph) {
    dhi_flat *flat = &self->flat;
    dhi_tflite_graph *graph = &self->graph;
    dhi_flat_vector tensors = dhi_flat_items(flat, subgraph, DHI_TFL_TENSORS, 4);
    graph->tensors = dhi_arena_alloc(&graph->arena, tensors.count, sizeof *graph->tensors);
    graph->tensor_count = 0;
    while (dhi_cursor_allocated(&flat->cursor, graph->tensors != NULL) &&
           graph->tensor_count < tensors.count) {
        dhi_flat_table table = dhi_flat_table_at(flat, tensors, graph->tensor_count);
        dhi_tflite_tensor *tensor = &graph->tensors[graph->tensor_count++];
        *tensor = (dhi_tflite_tensor){
            .table = table,
            .name = unique_name(self, dhi_flat_string(flat, table, DHI_TFL_NAME)),
            .dtype = dhi_tflite_dtype(dhi_flat_number(flat, table, DHI_TFL_TYPE, 1, 0)),
            .value = graph->value_count++,
            .is_computed = dhi_flat_number(flat, table, DHI_TFL_IS_VARIABLE, 1, 0) != 0};
        if (dhi_cursor_allocated(&flat->cursor, tensor->name != NULL))
            describe_tensor(self, tensor);
    }
}

static void mark_ends(model_reader *self, dhi_flat_table subgraph, unsigned field) {
    dhi_flat_vector ends = dhi_flat_items(&self->flat, subgraph, field, 4);
    for (size_t i = 0; i < ends.count; i++) {
        dhi_tflite_tensor *tensor = dhi_tflite_tensor_at(&self->graph, ends, i);
        if (tensor)
            *(field == DHI_TFL_RESULTS ? &tensor->is_result : &tensor->is_computed) = true;
    }
}

/* NULL when out of memory. */
static const char *op_of(model_reader *self, dhi_flat_table table) {
    dhi_flat *flat = &self->flat;
    dhi_flat_table code =
        dhi_flat_table_at(flat, self->codes, dhi_flat_number(flat, table, DHI_TFL_OPCODE, 4, 0));
    uint64_t small = dhi_flat_number(flat, code, DHI_TFL_SMALL_CODE, 1, 0);
    uint64_t number = dhi_flat_number(flat, code, DHI_TFL_CODE, 4, 0);
    number = number > small ? number : small;
    const char *name = dhi_tflite_operator_name(number);
    dhi_str custom = dhi_flat_string(flat, code, DHI_TFL_CUSTOM_CODE);
    if (dhi_same(name, "CUSTOM") && custom.size)
        return dhi_arena_text(&self->graph.arena, custom);
    return name ? name : dhi_arena_printf(&self->graph.arena, DHI_TFL_NEW_OP "%" PRIu64, number);
}

static const char *const *list_names(model_reader *self, dhi_flat_table table, unsigned field,
                                     size_t *count) {
    dhi_flat_vector list = dhi_flat_items(&self->flat, table, field, 4);
    const char **names = dhi_arena_alloc(&self->graph.arena, list.count, sizeof *names);
    for (size_t i = 0; names && i < list.count; i++) {
        const dhi_tflite_tensor *tensor = dhi_tflite_tensor_at(&self->graph, list, i);
        /* The map copies the name for each use. */
        if (tensor && dhi_flat_spend(&self->flat, list.at, strlen(tensor->name)))
            names[(*count)++] = tensor->name;
    }
    return names;
}

static dhi_flat_table composite_options(model_reader *self, dhi_flat_table table) {
    return dhi_flat_child(&self->flat, table, DHI_TFL_MORE_OPTIONS);
}

/* Returns the node where it is a composite that copies must follow. */
static const dhm_node *read_operator(model_reader *self, dhi_flat_table table) {
    dhi_cursor *cursor = &self->flat.cursor;
    dhm_node_info info = {.size = sizeof info,
                          .op = op_of(self, table),
                          .has_handle = true,
                          .handle = (dhm_handle)self->method->nodes.count + 1};
    info.inputs = list_names(self, table, DHI_TFL_INPUTS, &info.input_count);
    info.outputs = list_names(self, table, DHI_TFL_OUTPUTS, &info.output_count);
    if (!dhi_cursor_allocated(cursor, info.op && info.inputs && info.outputs))
        return NULL;
    if (dhi_same(info.op, DHI_TFL_COMPOSITE)) {
        dhi_str name =
            dhi_flat_string(&self->flat, composite_options(self, table), DHI_TFL_COMPOSITE_NAME);
        info.source_op = dhi_arena_text(&self->graph.arena, name);
        dhi_cursor_allocated(cursor, info.source_op != NULL);
    }
    info.name = info.output_count ? info.outputs[0] : unique_name(self, dhi_str_of(info.op));
    /* Several layers may share a composite's subgraph, so its own names may be of another. */
    info.module = self->graph.composite
                      ? self->graph.composite->info.module
                      : dhi_litert_module(&self->graph.arena, dhi_str_of(info.name), info.op);
    dhm_node *node;
    if (!dhi_cursor_allocated(cursor, info.name && info.module) ||
        !dhi_flat_spend(&self->flat, table.at, strlen(info.module)) ||
        !dhi_cursor_check(cursor, dhm_graph_add(&self->method->graph, &info, &node, cursor->error)))
        return NULL;
    return dhi_litert_add_steps(&self->graph, table, node) ? node : NULL;
}

/* Makes the tensors that one list names in the subgraph those that another names in its caller. */
static void bind_tensors(model_reader *self, dhi_flat_vector own, dhi_tflite_graph *caller,
                         dhi_flat_vector given) {
    for (size_t i = 0; i < own.count; i++) {
        dhi_tflite_tensor *inner = dhi_tflite_tensor_at(&self->graph, own, i);
        const dhi_tflite_tensor *outer = dhi_tflite_tensor_at(caller, given, i);
        if (inner && outer)
            *inner = *outer;
    }
}

static void inline_composite(model_reader *self, dhi_flat_table table, const dhm_node *node) {
    dhi_flat *flat = &self->flat;
    dhi_tflite_graph caller = self->graph;
    uint64_t index =
        dhi_flat_number(flat, composite_options(self, table), DHI_TFL_DECOMPOSITION, 4, 0);
    dhi_flat_table subgraph = dhi_flat_table_at(flat, self->subgraphs, index);
    read_tensors(self, subgraph);
    bind_tensors(self, dhi_flat_items(flat, subgraph, DHI_TFL_ARGUMENTS, 4), &caller,
                 dhi_flat_items(flat, table, DHI_TFL_INPUTS, 4));
    bind_tensors(self, dhi_flat_items(flat, subgraph, DHI_TFL_RESULTS, 4), &caller,
                 dhi_flat_items(flat, table, DHI_TFL_OUTPUTS, 4));
    self->graph.composite = node;
    dhi_flat_vector operators = dhi_flat_items(flat, subgraph, DHI_TFL_OPERATORS, 4);
    for (size_t i = 0; flat->cursor.status == DHM_OK && i < operators.count; i++)
        read_operator(self, dhi_flat_table_at(flat, operators, i));
    self->graph.composite = NULL;
    self->graph.tensors = caller.tensors;
    self->graph.tensor_count = caller.tensor_count;
}

static dhm_status add_instruction(model_reader *self, uint32_t index, dhm_error *error) {
    dhm_map *map = self->method->map;
    dhi_instruction *instruction = dhi_method_instruction(self->method, index, NULL);
    DHI_TRY(dhi_allocated(instruction, error));
    instruction->call.kind = DHM_INSTRUCTION_DELEGATE;
    instruction->call.backend = DHI_LITERT_SUBGRAPH;
    DHI_TRY(dhi_instruction_set_steps(map, &instruction->call, self->graph.steps.items,
                                      self->graph.steps.count, error));
    return dhi_instruction_unite_handles(map, &instruction->call, error);
}

static void read_subgraph(model_reader *self, dhi_flat_table subgraph, uint32_t index) {
    dhi_cursor *cursor = &self->flat.cursor;
    read_tensors(self, subgraph);
    mark_ends(self, subgraph, DHI_TFL_ARGUMENTS);
    mark_ends(self, subgraph, DHI_TFL_RESULTS);
    dhi_flat_vector operators = dhi_flat_items(&self->flat, subgraph, DHI_TFL_OPERATORS, 4);
    for (size_t i = 0; cursor->status == DHM_OK && i < operators.count; i++) {
        dhi_flat_table table = dhi_flat_table_at(&self->flat, operators, i);
        const dhm_node *composite = read_operator(self, table);
        if (composite)
            inline_composite(self, table, composite);
    }
    if (cursor->status == DHM_OK && operators.count)
        dhi_cursor_check(cursor, add_instruction(self, index, cursor->error));
    self->graph.steps.count = 0;
    dhi_arena_free(&self->graph.arena);
}

static dhm_status read_model(const dhi_input *input, dhm_map *map, dhm_error *error) {
    model_reader self = {.flat = dhi_flat_over(dhi_cursor_binary(input, error)),
                         .method = dhi_map_method(map, dhi_str_of("main"))};
    DHI_TRY(dhi_allocated(self.method, error));
    dhi_flat *flat = &self.flat;
    dhi_flat_table model = dhi_flat_follow(flat, 0);
    self.codes = dhi_flat_items(flat, model, DHI_TFL_CODES, 4);
    self.graph =
        (dhi_tflite_graph){flat, .buffers = dhi_flat_items(flat, model, DHI_TFL_BUFFERS, 4)};
    self.subgraphs = dhi_flat_items(flat, model, DHI_TFL_SUBGRAPHS, 4);
    if (!self.subgraphs.count)
        dhi_cursor_fail(&flat->cursor, model.at, DHM_ERROR_MALFORMED, "the model has no subgraph");
    for (uint32_t i = 0; flat->cursor.status == DHM_OK && i < self.subgraphs.count; i++)
        read_subgraph(&self, dhi_flat_table_at(flat, self.subgraphs, i), i);
    free(self.graph.steps.items);
    dhi_table_free(&self.names);
    return flat->cursor.status;
}

/* The model is a program, so that a sidecar or another runtime's graph can be tied to it. Such a
 * map is used as it stands. */
static dhm_status keep_map(dhm_map *map, const dhm_map *program, bool force, dhm_error *error) {
    (void)map;
    (void)program;
    (void)force;
    (void)error;
    return DHM_OK;
}

const dhi_importer dhi_tflite_importer = {"a LiteRT model", recognises, read_model,
                                          .join = keep_map};
