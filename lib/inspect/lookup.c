/* Answers "what is this identifier?" and "what runs this op, module or line?". */
#include "correlate/profile.h"

#include <dhmap/inspect.h>

#include <fnmatch.h>

struct dhm_hits {
    DHI_VEC(dhm_hit) list;
};

typedef struct finder {
    dhm_query query;
    dhi_scope scope;
    bool *is_run;           /* by node number: some instruction has its handle */
    const char *submodules; /* the pattern of all that lies within the query's module */
    dhm_hits *hits;
    dhm_error *error;
} finder;

/* A path is tried as it stands before it is taken for a pattern, since a key may hold brackets. */
static bool in_module(const finder *find, const dhm_node *node) {
    const char *module = find->query.module;
    dhi_str path = dhi_str_of(node->info.module);
    if (!path.data)
        return false;
    if (dhi_str_strip_prefix(&path, module) && (!module[0] || !path.size || path.data[0] == '.'))
        return true;
    return fnmatch(module, node->info.module, 0) == 0 ||
           fnmatch(find->submodules, node->info.module, 0) == 0;
}

static bool on_line(const dhm_node *node, const char *file, uint32_t line) {
    for (size_t i = 0; i < node->info.frame_count; i++) {
        dhi_str path = dhi_str_of(node->info.frames[i].file);
        if (node->info.frames[i].line == line && dhi_str_strip_suffix(&path, file) &&
            (!path.size || dhi_str_ends(path, "/") || dhi_str_ends(path, "\\")))
            return true;
    }
    return false;
}

static int count_subjects(const dhm_query *query) {
    return (query->id.kind != DHM_ID_NONE) + query->has_handle + (query->module != NULL) +
           (query->file != NULL);
}

static bool is_wanted(const finder *find, dhm_handle handle, const dhm_node *node) {
    const dhm_query *query = &find->query;
    if (query->id.kind != DHM_ID_NONE || query->has_handle)
        return !query->has_handle || handle == query->handle;
    return node &&
           (query->module ? in_module(find, node) : on_line(node, query->file, query->line));
}

static dhm_status add_hit(finder *find, dhm_hit one) {
    dhm_attribution what = {.nodes = &one.node, .node_count = one.node != NULL};
    DHI_TRY(dhi_describe_nodes(&find->scope, &find->scope.index.arena, &what, find->error));
    one.frame = what.frame;
    return dhi_allocated(dhi_vec_push(&find->hits->list, one), find->error);
}

static dhm_status add_hits(finder *find, const dhm_instruction *call, dhm_id id,
                           dhm_handle handle) {
    dhi_nodes nodes = dhi_index_with_handle(&find->scope.index, handle);
    for (size_t i = 0; i < (nodes.count ? nodes.count : 1); i++) {
        dhm_hit one = {find->scope.index.method, call, id, handle,
                       nodes.count ? nodes.items[i] : NULL};
        if (one.node)
            find->is_run[one.node->number] = true;
        if (is_wanted(find, handle, one.node))
            DHI_TRY(add_hit(find, one));
    }
    return DHM_OK;
}

static dhm_status add_entry(finder *find, const dhm_instruction *call, size_t position) {
    dhm_entry entry;
    if (!dhm_entries_at(call->entries, position, &entry))
        return DHM_OK;
    for (size_t i = 0; i < entry.handle_count; i++)
        DHI_TRY(add_hits(find, call, entry.id, entry.handles[i]));
    return entry.handle_count ? DHM_OK : add_hits(find, call, entry.id, DHM_NO_HANDLE);
}

/* One call may have an entry of each type. A step's name serves as an identifier too. */
static dhm_status search_by_id(finder *find, const dhm_instruction *call) {
    const dhm_query *query = &find->query;
    char spelling[DHI_ID_TEXT_SIZE];
    dhm_id twin = query->any_id_type ? dhi_id_as_other_type(query->id, spelling) : query->id;
    size_t first = dhi_entries_match(call->entries, query->id, false);
    size_t second = dhi_entries_match(call->entries, twin, false);
    DHI_TRY(add_entry(find, call, first));
    for (size_t i = 0; first == DHI_NOWHERE && query->id.text && i < call->step_count; i++) {
        const dhm_step *step = &call->steps[i];
        for (size_t j = 0; dhi_same(step->name, query->id.text) && j < step->handle_count; j++)
            DHI_TRY(add_hits(find, call, dhm_id_string(step->name), step->handles[j]));
    }
    return second == first ? DHM_OK : add_entry(find, call, second);
}

/* A handle is listed under each entry that has it, or else under the bare instruction. */
static dhm_status search_by_source(finder *find, const dhm_instruction *call) {
    dhi_handle_vec covered = {0};
    dhm_status status = DHM_OK;
    dhm_entry entry;
    for (size_t i = 0; status == DHM_OK && dhm_entries_at(call->entries, i, &entry); i++)
        for (size_t j = 0; status == DHM_OK && j < entry.handle_count; j++)
            status = dhi_vec_push(&covered, entry.handles[j])
                         ? add_hits(find, call, entry.id, entry.handles[j])
                         : dhi_no_memory(find->error);
    covered.count = dhi_handles_normalise(covered.items, covered.count);
    for (size_t i = 0; status == DHM_OK && i < call->handle_count; i++)
        if (!dhi_handles_contain(covered.items, covered.count, call->handles[i]))
            status = add_hits(find, call, (dhm_id){0}, call->handles[i]);
    free(covered.items);
    return status;
}

/* One hit for each source op of the instruction, at the node that does the op's work. */
static dhm_status list_instruction(finder *find, const dhm_instruction *call) {
    for (size_t i = 0; i < call->handle_count; i++) {
        dhi_nodes nodes = dhi_index_with_handle(&find->scope.index, call->handles[i]);
        dhm_hit one = {find->scope.method, call, {0}, call->handles[i], dhi_principal_node(nodes)};
        for (size_t j = nodes.count; j-- > 0;)
            one.node = dhi_kernel_is_node(call->op, nodes.items[j]) ? nodes.items[j] : one.node;
        DHI_TRY(add_hit(find, one));
    }
    dhm_hit bare = {find->scope.method, call, {0}, DHM_NO_HANDLE};
    return call->handle_count ? DHM_OK : add_hit(find, bare);
}

static dhm_status search_indexed(finder *find, const dhm_method *method) {
    const dhm_query *query = &find->query;
    bool by_id = query->id.kind != DHM_ID_NONE;
    if (!count_subjects(query)) {
        const dhm_instruction *call = dhm_method_find_instruction(method, query->instruction);
        return call ? list_instruction(find, call) : DHM_OK;
    }
    find->is_run =
        dhi_arena_alloc(&find->scope.index.arena, method->nodes.count, sizeof *find->is_run);
    find->submodules =
        dhi_arena_printf(&find->scope.index.arena, "%s.*", query->module ? query->module : "");
    DHI_TRY(dhi_allocated(find->is_run && find->submodules, find->error));
    for (size_t i = 0; i < method->instructions.count; i++) {
        const dhm_instruction *call = &method->instructions.items[i]->call;
        if (!query->has_instruction || call->index == query->instruction)
            DHI_TRY(by_id ? search_by_id(find, call) : search_by_source(find, call));
    }
    for (size_t i = 0; !by_id && !query->has_instruction && i < method->nodes.count; i++) {
        const dhm_node *node = method->nodes.items[i];
        dhm_hit one = {method, NULL, {0}, node->info.handle, node};
        if (!find->is_run[i] && is_wanted(find, one.handle, node))
            DHI_TRY(add_hit(find, one));
    }
    return DHM_OK;
}

static dhm_status search_method(finder *find, const dhm_method *method) {
    find->scope = (dhi_scope){.method = method};
    dhm_status status = dhi_index_build(&find->scope.index, method, find->error);
    if (status == DHM_OK)
        status = search_indexed(find, method);
    dhi_index_free(&find->scope.index);
    return status;
}

static dhm_status search_map(finder *find, const dhm_map *map) {
    const dhm_query *query = &find->query;
    int subjects = count_subjects(query);
    if (subjects > 1 || (!subjects && !query->has_instruction))
        return dhi_fail(
            find->error, DHM_ERROR_ARGUMENT,
            "look up one thing: an identifier, a handle, a module, a line or an instruction");
    if (query->id.kind == DHM_ID_STRING && !query->id.text)
        return dhi_fail(find->error, DHM_ERROR_ARGUMENT, "the identifier's text is NULL");
    if (query->method && !dhm_map_find_method(map, query->method))
        return dhi_fail(find->error, DHM_ERROR_NOT_FOUND, "%s has no method %s", dhi_map_label(map),
                        query->method);
    for (size_t i = 0; i < map->methods.count; i++)
        if (!query->method || dhi_same(query->method, map->methods.items[i]->name))
            DHI_TRY(search_method(find, map->methods.items[i]));
    return DHM_OK;
}

dhm_status dhm_map_find(const dhm_map *map, const dhm_query *query, dhm_hits **hits,
                        dhm_error *error) {
    if (!map || !hits)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the map or the place for the hits is NULL");
    finder find = {.error = error};
    DHI_TRY(dhi_copy_options(&find.query, sizeof find.query, query, error));
    find.hits = calloc(1, sizeof *find.hits);
    dhm_status status = find.hits ? search_map(&find, map) : dhi_no_memory(error);
    if (status == DHM_OK)
        *hits = find.hits;
    else
        dhm_hits_free(find.hits);
    return status;
}

size_t dhm_hits_count(const dhm_hits *hits) {
    return hits ? hits->list.count : 0;
}

const dhm_hit *dhm_hits_at(const dhm_hits *hits, size_t position) {
    return position < dhm_hits_count(hits) ? &hits->list.items[position] : NULL;
}

void dhm_hits_free(dhm_hits *hits) {
    if (hits)
        free(hits->list.items);
    free(hits);
}
