/* Answers "which modules and lines pull this kernel in?". */
#include "inspect/spell.h"
#include "oplist/list.h"
#include "oplist/placement.h"

typedef struct use {
    const dhm_method *method;
    const dhm_instruction *call; /* NULL where the map lists none */
    const char *kernel;          /* NULL where only the op is known */
    dhm_attribution what;
} use;

typedef struct finder {
    const char *op; /* as asked, but with "::" after any namespace */
    dhi_scope scope;
    DHI_VEC(use) uses;
    dhi_arena arena;
    dhm_error *error;
} finder;

/* `name` without its namespace, where the question gives none. */
static const char *as_asked(const finder *find, const char *name) {
    const char *scope = strstr(name, "::");
    return scope && !strstr(find->op, "::") ? scope + 2 : name;
}

static bool is_wanted_kernel(const finder *find, const char *kernel) {
    kernel = as_asked(find, kernel);
    return dhi_same(kernel, find->op) || dhi_str_is(dhi_without_overload(kernel), find->op);
}

/* An op of the graph may run as any of its overloads. */
static bool is_wanted_op(const finder *find, const char *name) {
    return dhi_str_equal(dhi_without_overload(as_asked(find, name)),
                         dhi_without_overload(find->op));
}

/* `node` may be NULL. */
static dhm_status add_use(finder *find, use one, const dhm_node *node) {
    if (node) {
        one.what.nodes = (const dhm_node *const *)dhi_arena_copy(&find->arena, (const void *)&node,
                                                                 1, sizeof node);
        DHI_TRY(dhi_allocated(one.what.nodes, find->error));
        one.what.node_count = 1;
    }
    DHI_TRY(dhi_describe_nodes(&find->scope, &find->arena, &one.what, find->error));
    return dhi_allocated(dhi_vec_push(&find->uses, one), find->error);
}

/* `own` is the node that the call is, or NULL. Any node of a handle tells its module and line. */
static dhm_status search_call(finder *find, const dhm_instruction *call, const dhm_node *own) {
    const char *name = dhi_operator_name(&find->arena, call->op);
    DHI_TRY(dhi_allocated(name, find->error));
    bool names_kernel = name == call->op; /* Only an op of the graph is respelled. */
    if (!(names_kernel ? is_wanted_kernel(find, name) : is_wanted_op(find, name)))
        return DHM_OK;
    use one = {find->scope.method, call, call->op};
    if (call->handle_count <= 1 && own)
        return add_use(find, one, own);
    size_t before = find->uses.count;
    for (size_t i = 0; i < call->handle_count; i++) {
        dhi_nodes nodes = dhi_index_with_handle(&find->scope.index, call->handles[i]);
        if (nodes.count)
            DHI_TRY(add_use(find, one, nodes.items[0]));
    }
    return find->uses.count > before ? DHM_OK : add_use(find, one, NULL);
}

static dhm_status search_unnamed(finder *find, const dhm_node *node, const dhm_instruction *call) {
    const char *name = dhi_operator_name(&find->arena, node->info.op);
    DHI_TRY(dhi_allocated(name, find->error));
    return is_wanted_op(find, name) ? add_use(find, (use){find->scope.method, call}, node) : DHM_OK;
}

static dhm_status search_placed(finder *find, const dhi_placement *placements) {
    const dhm_method *method = find->scope.method;
    const dhm_node **own =
        (const dhm_node **)dhi_arena_alloc(&find->arena, method->instructions.count, sizeof *own);
    DHI_TRY(dhi_allocated(own, find->error));
    for (size_t i = 0; i < method->nodes.count; i++) {
        const dhm_node *node = method->nodes.items[i];
        const dhm_instruction *call = placements[i].call;
        if (placements[i].kernel_unnamed && node->info.op)
            DHI_TRY(search_unnamed(find, node, call));
        if (!call || !dhi_kernel_is_node(call->op, node))
            continue;
        const dhm_node **slot = &own[dhi_instruction_position(method, call->index)];
        *slot = *slot ? *slot : node;
    }
    for (size_t i = 0; i < method->instructions.count; i++) {
        const dhm_instruction *call = &method->instructions.items[i]->call;
        if (call->kind == DHM_INSTRUCTION_KERNEL && call->op)
            DHI_TRY(search_call(find, call, own[i]));
    }
    return DHM_OK;
}

static dhm_status search_method(finder *find, const dhm_method *method) {
    find->scope = (dhi_scope){.method = method};
    dhm_status status = dhi_index_build(&find->scope.index, method, find->error);
    dhi_placement *placements = status == DHM_OK ? dhi_place_nodes(&find->scope.index) : NULL;
    if (status == DHM_OK)
        status = placements ? search_placed(find, placements) : dhi_no_memory(find->error);
    free(placements);
    dhi_index_free(&find->scope.index);
    return status;
}

static dhm_status print_table(const finder *find, dhm_output *output) {
    static const dhi_column columns[] = {{"METHOD", DHI_CUT_END},   {"AT", DHI_RIGHT},
                                         {"KERNEL", DHI_CUT_END},   {"SOURCE OP", DHI_CUT_END},
                                         {"MODULE", DHI_CUT_START}, {"SOURCE", DHI_CUT_START}};
    dhi_grid grid = {.output = output, .columns = columns, .column_count = DHI_COUNT(columns)};
    for (size_t i = 0; i < find->uses.count; i++) {
        const use *one = &find->uses.items[i];
        dhi_grid_text(&grid, one->method->map->methods.count > 1 ? one->method->name : NULL);
        if (one->call)
            dhi_grid_printf(&grid, "%lu", (unsigned long)one->call->index);
        else
            dhi_grid_text(&grid, "-");
        dhi_grid_text(&grid, one->kernel ? one->kernel : "(overload unknown)");
        dhi_grid_text(&grid, one->what.op ? one->what.op : "(none known)");
        dhi_grid_text(&grid, one->what.module);
        dhi_grid_text(&grid, one->what.source);
    }
    dhi_grid_flush(&grid);
    return dhi_output_status(output, find->error);
}

static void emit_use(dhi_emit *emit, cJSON *object, const use *one) {
    const dhm_node *node = one->what.node_count ? one->what.nodes[0] : NULL;
    const dhm_frame *frame = one->what.frame;
    dhi_emit_string(emit, object, "method", one->method->name);
    dhi_emit_if(emit, object, "instruction", one->call != NULL, one->call ? one->call->index : 0);
    dhi_emit_string(emit, object, "kernel", one->kernel);
    dhi_emit_string(emit, object, "kernel_key", one->call ? one->call->kernel_key : NULL);
    dhi_emit_if(emit, object, "handle", node && node->info.has_handle, dhm_node_handle(node));
    dhi_emit_string(emit, object, "node", node ? node->info.name : NULL);
    dhi_emit_string(emit, object, "op", one->what.op);
    dhi_emit_string(emit, object, "module", one->what.module);
    dhi_emit_string(emit, object, "file", frame ? frame->file : NULL);
    dhi_emit_if(emit, object, "line", frame != NULL, frame ? frame->line : 0);
}

static dhm_status print_json(const finder *find, dhm_output *output) {
    dhi_emit emit = dhi_emit_start();
    dhi_emit_string(&emit, emit.root, "format", "dhmap-ops-why");
    dhi_emit_int(&emit, emit.root, "version", 1);
    cJSON *uses = dhi_emit_array(&emit, emit.root, "uses");
    for (size_t i = 0; i < find->uses.count; i++)
        emit_use(&emit, dhi_emit_object(&emit, uses, NULL), &find->uses.items[i]);
    return dhi_emit_finish(&emit, 2, output, find->error);
}

static dhm_status explain(finder *find, const dhm_map *map, bool json, dhm_output *output) {
    /* Reports spell an op "aten.add", which would otherwise read as an overload of "aten". */
    if (dhi_str_starts(dhi_str_of(find->op), "aten."))
        find->op = dhi_operator_name(&find->arena, find->op);
    DHI_TRY(dhi_allocated(find->op, find->error));
    for (size_t i = 0; i < map->methods.count; i++)
        DHI_TRY(search_method(find, map->methods.items[i]));
    return json ? print_json(find, output) : print_table(find, output);
}

dhm_status dhm_map_why_operator(const dhm_map *map, const char *op, const char *format,
                                dhm_output *output, size_t *found, dhm_error *error) {
    if (!map || !op || !output)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the map, the operator or the output is NULL");
    bool json;
    DHI_TRY(dhi_wants_json(format, &json, error));
    finder find = {.op = op, .error = error};
    dhm_status status = explain(&find, map, json, output);
    if (status == DHM_OK && found)
        *found = find.uses.count;
    free(find.uses.items);
    dhi_arena_free(&find.arena);
    return status;
}
