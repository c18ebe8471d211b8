/* The compiler's side: build the source graph, lower it, and register what each step stands for. */
#include "toy.h"

#include <dhmap/dhmap.h>

#include <stdio.h>
#include <string.h>

typedef struct source_op {
    const char *name, *op, *module;
    size_t inputs[2]; /* positions in the model */
    size_t input_count;
    uint32_t line; /* of this file, which stands in for the model author's script */
} source_op;

static const source_op model[] = {
    {"x", "input", "", {0}, 0, __LINE__},
    {"conv", "conv2d", "stem.conv", {0}, 1, __LINE__},
    {"relu", "relu", "stem.act", {1}, 1, __LINE__},
    {"tan", "tan", "head", {2}, 1, __LINE__},
    {"add", "add", "head", {3, 0}, 2, __LINE__},
};
enum { OP_COUNT = sizeof model / sizeof model[0] };

typedef struct compiler {
    dhm_map *map;
    dhm_builder *builder;
    dhm_node *nodes[OP_COUNT];
    uint8_t tensors[OP_COUNT]; /* where each source op's result is */
    toy_program program;
    dhm_error error;
} compiler;

static dhm_status add_node(compiler *work, dhm_graph *graph, size_t position) {
    const source_op *op = &model[position];
    const char *inputs[] = {model[op->inputs[0]].name, model[op->inputs[1]].name};
    const dhm_frame frame = {"compile.c", op->line, "model"};
    return dhm_graph_add(graph,
                         DHM_NODE(.name = op->name, .op = op->op, .module = op->module,
                                  .kind = op->input_count ? DHM_NODE_OPERATOR : DHM_NODE_INPUT,
                                  .inputs = inputs, .input_count = op->input_count,
                                  .frames = &frame, .frame_count = 1),
                         &work->nodes[position], &work->error);
}

static bool build_graph(compiler *work) {
    dhm_graph *graph;
    if (dhm_map_add_method(work->map, TOY_METHOD, &graph, &work->error) != DHM_OK)
        return false;
    for (size_t i = 0; i < OP_COUNT; i++)
        if (add_node(work, graph, i) != DHM_OK)
            return false;
    return dhm_graph_assign_handles(graph, DHM_ASSIGN_OPERATORS, &work->error) == DHM_OK;
}

/* Appends a step that stands for `count` source ops from `first` on. */
static bool emit(compiler *work, toy_kernel kernel, uint8_t a, uint8_t b, size_t first,
                 size_t count) {
    dhm_id id;
    if (dhm_builder_insert(work->builder,
                           DHM_INSERT(.nodes = &work->nodes[first], .node_count = count), &id,
                           &work->error) != DHM_OK)
        return false;
    toy_program *program = &work->program;
    program->steps[program->step_count++] = (toy_step){(uint8_t)kernel, {a, b}, (uint8_t)id.number};
    work->tensors[first + count - 1] = (uint8_t)program->step_count;
    return true;
}

static bool is(size_t position, const char *op) {
    return position < OP_COUNT && strcmp(model[position].op, op) == 0;
}

/* A convolution takes in the ReLU after it, provided that nothing else reads its result. */
static bool fuses_with_next(size_t position) {
    size_t readers = 0;
    for (size_t i = 0; i < OP_COUNT; i++)
        for (size_t j = 0; j < model[i].input_count; j++)
            readers += model[i].inputs[j] == position;
    return is(position, "conv2d") && is(position + 1, "relu") && readers == 1 &&
           model[position + 1].inputs[0] == position;
}

/* The target has no tangent: three steps, all registered to the one source op. */
static bool split_tan(compiler *work, uint8_t input, size_t position) {
    uint8_t sine = (uint8_t)(work->program.step_count + 1);
    return emit(work, TOY_SIN, input, 0, position, 1) &&
           emit(work, TOY_COS, input, 0, position, 1) &&
           emit(work, TOY_DIVIDE, sine, (uint8_t)(sine + 1), position, 1);
}

static bool lower(compiler *work) {
    bool lowered = true;
    for (size_t i = 1; lowered && i < OP_COUNT; i++) {
        uint8_t a = work->tensors[model[i].inputs[0]];
        uint8_t b = work->tensors[model[i].inputs[1]];
        toy_kernel plain = is(i, "conv2d") ? TOY_CONV : is(i, "relu") ? TOY_RELU : TOY_ADD;
        if (fuses_with_next(i))
            lowered = emit(work, TOY_CONV_RELU, a, 0, i++, 2);
        else if (is(i, "tan"))
            lowered = split_tan(work, a, i);
        else
            lowered = emit(work, plain, a, b, i, 1);
    }
    return lowered;
}

bool toy_compile(const char *path) {
    compiler work = {.map = dhm_map_new(), .builder = dhm_builder_new(DHM_IDS_GENERATED)};
    bool done = build_graph(&work) && lower(&work) &&
                dhm_map_add_delegate(work.map, TOY_METHOD, TOY_INSTRUCTION, "Toy", work.builder,
                                     &work.error) == DHM_OK &&
                toy_program_save(&work.program, path) &&
                dhm_sidecar_pack(work.map, path, NULL, &work.error) == DHM_OK;
    char text[DHM_ERROR_TEXT_SIZE];
    if (work.error.status != DHM_OK)
        (void)fprintf(stderr, "%s\n", dhm_error_describe(&work.error, text, sizeof text));
    dhm_builder_free(work.builder);
    dhm_map_free(work.map);
    return done;
}
