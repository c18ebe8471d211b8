/* The graph that Arm NN's SerializeToDot writes. It is read a line at a time, since its labels are
 * not escaped: `1 [label="{Type|Key : value\l...}"];` for a layer, and `1 -> 2 [...];` for an edge.
 */
#include "codec/scope.h"
#include "import/importer.h"

typedef struct layer {
    dhi_str id, type, name;
    const char *node_name;
    const char *result; /* what its readers call its output */
    DHI_VEC(const char *) inputs;
} layer;

typedef struct edge {
    dhi_str from, to;
} edge;

typedef struct dot_reader {
    dhi_cursor cursor;
    dhm_graph *graph;
    DHI_VEC(layer) layers;
    DHI_VEC(edge) edges;
    dhi_table by_id;
    dhi_table name_counts;
    dhi_arena arena;
} dot_reader;

/* Moves past the line that opens the graph, which may follow a log. */
static bool find_opening(dhi_cursor *cursor) {
    for (dhi_str line; dhi_cursor_line(cursor, &line);) {
        line = dhi_str_trim(line);
        if (dhi_str_starts(line, "digraph ") && dhi_str_ends(line, "{"))
            return dhi_str_starts(line, "digraph Optimized") ||
                   dhi_str_find(dhi_cursor_rest(cursor), "LayerType : ") != DHI_NOWHERE;
    }
    return false;
}

static bool recognises(const dhi_input *input) {
    dhi_str start = dhi_str_first(dhi_input_text(input), 256);
    dhi_cursor cursor = dhi_cursor_text(input, NULL);
    return start.size && !memchr(start.data, 0, start.size) && find_opening(&cursor);
}

/* A field ends in "\l". A name may hold that too, so it runs to `next` where that follows. */
static dhi_str field(dhi_str label, const char *key, const char *next) {
    size_t at = dhi_str_find(label, key);
    if (at == DHI_NOWHERE)
        return (dhi_str){0};
    dhi_str value = dhi_str_from(label, at + strlen(key));
    size_t end = dhi_str_find_last(value, next);
    return dhi_str_first(value, end == DHI_NOWHERE ? dhi_str_find(value, "\\l") : end);
}

static void read_layer(dot_reader *dot, dhi_str id, dhi_str label) {
    size_t type_size = 0;
    while (type_size < label.size && !strchr("|}", label.data[type_size]))
        type_size++;
    layer read = {.id = id,
                  .type = dhi_str_first(label, type_size),
                  .name = field(label, "LayerName : ", "\\lLayerType : ")};
    bool added = false;
    dhi_slot *slot = dhi_table_put(&dot->by_id, id.data, id.size, &added);
    if (!dhi_cursor_allocated(&dot->cursor, slot && dhi_vec_push(&dot->layers, read)) || !slot)
        return;
    slot->number = dot->layers.count - 1;
    if (!added || !type_size)
        dhi_cursor_fail(&dot->cursor, dhi_cursor_place(&dot->cursor, id), DHM_ERROR_MALFORMED,
                        "layer %.*s %s", DHI_STR_ARGS(id),
                        added ? "has no type" : "is listed twice");
}

static void read_statement(dot_reader *dot, dhi_str line) {
    size_t bracket = dhi_str_find(line, "[");
    dhi_str subject = dhi_str_trim(dhi_str_first(line, bracket));
    dhi_str attributes = dhi_str_from(line, bracket);
    if (!subject.size || !dhi_is_digit(subject.data[0]))
        return;
    dhi_str_strip_suffix(&subject, ";");
    size_t arrow = dhi_str_find(subject, "->");
    size_t label = dhi_str_find(attributes, "label=\"{");
    if (arrow != DHI_NOWHERE) {
        edge read = {dhi_str_trim(dhi_str_first(subject, arrow)),
                     dhi_str_trim(dhi_str_from(subject, arrow + 2))};
        dhi_cursor_allocated(&dot->cursor, dhi_vec_push(&dot->edges, read));
    } else if (label != DHI_NOWHERE) {
        read_layer(dot, subject, dhi_str_from(attributes, label + strlen("label=\"{")));
    } else {
        dhi_cursor_fail(&dot->cursor, dhi_cursor_place(&dot->cursor, line), DHM_ERROR_MALFORMED,
                        "this is neither a layer with its label nor an edge");
    }
}

static dhm_status read_statements(dot_reader *dot) {
    dhi_cursor *cursor = &dot->cursor;
    find_opening(cursor);
    for (dhi_str line; dhi_cursor_line(cursor, &line);) {
        line = dhi_str_trim(line);
        if (dhi_str_starts(line, "}"))
            return DHM_OK;
        read_statement(dot, line);
    }
    return dhi_cursor_fail(cursor, cursor->at, DHM_ERROR_MALFORMED,
                           "cut off: the graph has no closing brace");
}

static dhm_status link_layers(dot_reader *dot, const edge *link) {
    const dhi_slot *from = dhi_table_find(&dot->by_id, link->from.data, link->from.size);
    const dhi_slot *to = dhi_table_find(&dot->by_id, link->to.data, link->to.size);
    if (!from || !to)
        return dhi_cursor_fail(&dot->cursor, dhi_cursor_place(&dot->cursor, link->from),
                               DHM_ERROR_MALFORMED, "this edge names a layer that the graph lacks");
    layer *consumer = &dot->layers.items[to->number];
    dhi_cursor_allocated(&dot->cursor,
                         dhi_vec_push(&consumer->inputs, dot->layers.items[from->number].result));
    return dot->cursor.status;
}

/* Later releases put a backslash before what DOT would take for markup. */
static const char *unescape(dot_reader *dot, dhi_str written) {
    char *name = dhi_arena_text(&dot->arena, written);
    size_t used = 0;
    for (const char *at = name; at && *at; at++)
        if (*at != '\\' || (at[1] != '<' && at[1] != '>'))
            name[used++] = *at;
    if (name)
        name[used] = '\0';
    return name;
}

/* The optimiser derives names such as "fused-relu-into-conv" and "moved_up-permute". Such a layer
 * stays in the module of the name at the end. */
static dhi_str path_of(const char *name) {
    static const char *const prefixes[] = {"moved_up-", "as_reshape-", "Reshape_for:"};
    dhi_str path = dhi_str_of(name);
    for (size_t i = 0; i < DHI_COUNT(prefixes);)
        i = dhi_str_strip_prefix(&path, prefixes[i]) ? 0 : i + 1;
    size_t into = dhi_str_starts(path, "fused-") ? dhi_str_find_last(path, "-into-") : DHI_NOWHERE;
    if (into != DHI_NOWHERE)
        path = dhi_str_from(path, into + strlen("-into-"));
    if (dhi_str_starts(path, "merged-") && dhi_str_find(path, "-with-") != DHI_NOWHERE)
        path = dhi_str_from(path, dhi_str_find_last(path, "-with-") + strlen("-with-"));
    /* Of a converter's "a/Relu;a/Conv2D", the first is the op whose result it is. */
    return dhi_str_first(path, dhi_str_find(path, ";"));
}

/* Layers may share a name, so all but the first give their result another. */
static dhm_status name_layer(dot_reader *dot, layer *own, dhm_error *error) {
    const char *name = own->name.size
                           ? unescape(dot, own->name)
                           : dhi_arena_printf(&dot->arena, "%.*s_%.*s", DHI_STR_ARGS(own->type),
                                              DHI_STR_ARGS(own->id));
    own->node_name = name ? dhi_arena_text(&dot->arena, dhi_str_of(name)) : NULL;
    dhi_slot *uses =
        own->node_name ? dhi_table_put(&dot->name_counts, name, strlen(name), NULL) : NULL;
    DHI_TRY(dhi_allocated(uses, error));
    own->result = uses->number++
                      ? dhi_arena_printf(&dot->arena, "%s#%zu", own->node_name, uses->number)
                      : own->node_name;
    return dhi_allocated(own->result, error);
}

static dhm_status add_node(dot_reader *dot, const layer *own, dhm_error *error) {
    dhm_node_info info = {.size = sizeof info,
                          .name = own->node_name,
                          .op = dhi_arena_text(&dot->arena, own->type),
                          .inputs = own->inputs.items,
                          .input_count = own->inputs.count,
                          .outputs = &own->result,
                          .output_count = own->result != own->node_name,
                          .module = dhi_module_of_path(&dot->arena, path_of(own->node_name))};
    DHI_TRY(dhi_allocated(info.op && info.module, error));
    if (dhi_str_is(own->type, "Input"))
        info.kind = DHM_NODE_INPUT;
    else if (dhi_str_is(own->type, "Output"))
        info.kind = DHM_NODE_OUTPUT;
    return dhm_graph_add(dot->graph, &info, NULL, error);
}

/* The layers keep the file's order, which is that of execution even where the optimiser has left
 * one before its input. */
static dhm_status read_graph(dot_reader *dot, dhm_map *map, dhm_error *error) {
    dhi_cursor *cursor = &dot->cursor;
    DHI_TRY(read_statements(dot));
    for (size_t i = 0; i < dot->layers.count; i++)
        DHI_TRY(name_layer(dot, &dot->layers.items[i], error));
    for (size_t i = 0; i < dot->edges.count; i++)
        DHI_TRY(link_layers(dot, &dot->edges.items[i]));
    DHI_TRY(dhm_map_add_method(map, "main", &dot->graph, error));
    for (size_t i = 0; i < dot->layers.count; i++)
        DHI_TRY(add_node(dot, &dot->layers.items[i], error));
    if (find_opening(cursor))
        DHI_TRY(dhi_map_warn(map, error, "%s holds several graphs, and the first is read",
                             cursor->file));
    return dhm_graph_assign_handles(dot->graph, DHM_ASSIGN_OPERATORS, error);
}

static dhm_status read_file(const dhi_input *input, dhm_map *map, dhm_error *error) {
    dot_reader dot = {.cursor = dhi_cursor_text(input, error)};
    dhm_status status = read_graph(&dot, map, error);
    for (size_t i = 0; i < dot.layers.count; i++)
        free((void *)dot.layers.items[i].inputs.items);
    free(dot.layers.items);
    free(dot.edges.items);
    dhi_table_free(&dot.by_id);
    dhi_table_free(&dot.name_counts);
    dhi_arena_free(&dot.arena);
    return status;
}

const dhi_importer dhi_armnn_importer = {"an Arm NN DOT graph", recognises, read_file};
