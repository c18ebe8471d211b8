/* Joins two maps method by method and instruction by instruction. Each field is a union, or comes
 * from the first or the last stage that has it, which is what makes composition associative. */
#include "map/compose.h"

#include "map/index.h"

#include <dhmap/compose.h>

#include <inttypes.h>

typedef struct composer {
    const dhm_map *first, *second;
    dhm_map *map;
    dhi_resolver resolver;
    bool has_links; /* the second map has */
    bool first_has_links;
    dhm_error *error;
} composer;

/* The first stage's partition stays whole, so that an op which a later one drops can be noticed. */
static dhm_status unite_handles(composer *self, const dhm_instruction *earlier,
                                const dhm_instruction *later, dhm_instruction *call) {
    size_t count = earlier->handle_count + later->handle_count;
    dhm_handle *handles = dhi_arena_alloc(&self->map->arena, count, sizeof *handles);
    DHI_TRY(dhi_allocated(handles, self->error));
    for (size_t i = 0; i < count; i++)
        handles[i] = i < earlier->handle_count ? earlier->handles[i]
                                               : later->handles[i - earlier->handle_count];
    call->handles = handles;
    call->handle_count = dhi_handles_normalise(handles, count);
    return DHM_OK;
}

static dhm_status join_entries(composer *self, const char *method, const dhm_instruction *earlier,
                               const dhm_instruction *later, dhm_instruction *call) {
    if (call->kind != DHM_INSTRUCTION_DELEGATE)
        return DHM_OK;
    DHI_TRY(dhi_allocated(dhi_instruction_entries(self->map, call), self->error));
    self->first_has_links |= earlier->entries && earlier->entries->links.count;
    if (!later->entries || !dhm_entries_count(later->entries))
        return dhi_entries_copy(call->entries, earlier->entries, self->error);
    self->has_links |= later->entries->links.count > 0;
    return dhi_resolve_entries(&self->resolver, method, earlier->entries, later, call->entries,
                               self->error);
}

static bool keep_latest(composer *self, const char *earlier, const char *later, const char **kept) {
    return dhi_arena_keep(&self->map->arena, later ? later : earlier, kept);
}

/* `oldest` is `first`, or `second` where the first map lacks the instruction. */
static dhm_status join_instruction(composer *self, dhm_method *method,
                                   const dhi_instruction *oldest, const dhi_instruction *first,
                                   const dhi_instruction *second) {
    static const dhm_instruction nothing;
    const dhm_instruction *earlier = first ? &first->call : &nothing;
    const dhm_instruction *later = second ? &second->call : &nothing;
    if (second && later->kind != oldest->call.kind)
        return dhi_fail(self->error, DHM_ERROR_MISMATCH,
                        "%s[%" PRIu32 "] is a %s instruction here, but a %s instruction in %s",
                        method->name, later->index, dhi_instruction_kind_names[later->kind],
                        dhi_instruction_kind_names[earlier->kind], dhi_map_label(self->first));
    dhi_instruction *made = dhi_method_instruction(method, oldest->call.index, NULL);
    DHI_TRY(dhi_allocated(made, self->error));
    dhm_instruction *call = &made->call;
    made->basis = oldest->basis;
    call->kind = oldest->call.kind;
    call->target = oldest->call.target;
    DHI_TRY(dhi_allocated(
        keep_latest(self, earlier->backend, later->backend, &call->backend) &&
            keep_latest(self, earlier->op, later->op, &call->op) &&
            keep_latest(self, earlier->kernel_key, later->kernel_key, &call->kernel_key),
        self->error));
    DHI_TRY(unite_handles(self, earlier, later, call));
    DHI_TRY(join_entries(self, method->name, earlier, later, call));
    const dhm_instruction *runs =
        later->step_count || dhm_entries_count(later->entries) ? later : earlier;
    return dhi_instruction_set_steps(self->map, call, runs->steps, runs->step_count, self->error);
}

/* Walks both lists in order of index, so that each instruction is appended. */
static dhm_status join_instructions(composer *self, dhm_method *method, const dhm_method *first,
                                    const dhm_method *second) {
    for (size_t i = 0, j = 0;;) {
        const dhi_instruction *a =
            i < first->instructions.count ? first->instructions.items[i] : NULL;
        const dhi_instruction *b =
            j < second->instructions.count ? second->instructions.items[j] : NULL;
        const dhi_instruction *next = a && (!b || a->call.index <= b->call.index) ? a : b;
        if (!next)
            return DHM_OK;
        a = a == next ? a : NULL;
        b = b && b->call.index == next->call.index ? b : NULL;
        DHI_TRY(join_instruction(self, method, next, a, b));
        i += a != NULL;
        j += b != NULL;
    }
}

static dhm_status compare_nodes(composer *self, const dhi_index *source, const dhm_method *second) {
    for (size_t i = 0; i < second->nodes.count; i++) {
        const dhm_node_info *info = &second->nodes.items[i]->info;
        bool several;
        const dhm_node *named = dhi_index_named(source, info->name, &several);
        if (info->has_handle && !several && dhm_node_handle(named) != info->handle)
            return dhi_fail(self->error, DHM_ERROR_MISMATCH,
                            "node %.200s has handle %" PRIu32 " in method %.200s here but not in "
                            "%s, so this map's own handles would name other ops; use `from`",
                            info->name, info->handle, second->name, dhi_map_label(self->first));
    }
    return DHM_OK;
}

/* The second map's nodes are dropped, so any handles that it gives must mean the same without them.
 */
static dhm_status check_same_graph(composer *self, const dhm_method *first,
                                   const dhm_method *second) {
    bool gives_handles = false;
    for (size_t i = 0; i < second->instructions.count; i++)
        gives_handles |= second->instructions.items[i]->call.handle_count > 0;
    if (!gives_handles || !first->nodes.count || !second->nodes.count)
        return DHM_OK;
    dhi_index index;
    dhm_status status = dhi_index_build(&index, first, self->error);
    if (status == DHM_OK)
        status = compare_nodes(self, &index, second);
    dhi_index_free(&index);
    return status;
}

static dhm_status join_method(composer *self, const char *name) {
    static const dhm_method nothing;
    const dhm_method *first = dhm_map_find_method(self->first, name);
    const dhm_method *second = dhm_map_find_method(self->second, name);
    first = first ? first : &nothing;
    second = second ? second : &nothing;
    DHI_TRY(check_same_graph(self, first, second));
    dhm_method *method = dhi_map_method(self->map, dhi_str_of(name));
    DHI_TRY(dhi_allocated(method, self->error));
    method->listing = first->listing > second->listing ? first->listing : second->listing;
    DHI_TRY(dhi_graph_copy(&method->graph, first->nodes.count ? &first->graph : &second->graph,
                           self->error));
    return join_instructions(self, method, first, second);
}

static dhm_status take_stage(composer *self, const dhm_map *stage) {
    for (size_t i = 0; i < stage->methods.count; i++)
        if (!dhm_map_find_method(self->map, stage->methods.items[i]->name))
            DHI_TRY(join_method(self, stage->methods.items[i]->name));
    for (size_t i = 0; i < stage->warnings.count; i++)
        DHI_TRY(dhi_map_warn(self->map, self->error, "%s", stage->warnings.items[i]));
    return DHM_OK;
}

static dhm_status compose(composer *self) {
    dhm_map *map = self->map;
    DHI_TRY(dhi_allocated(
        map && dhi_arena_keep(&map->arena, self->second->file, &map->file) &&
            dhi_arena_keep(&map->arena, self->second->program_name, &map->program_name),
        self->error));
    map->has_fingerprint = self->second->has_fingerprint;
    map->fingerprint = self->second->fingerprint;
    DHI_TRY(take_stage(self, self->first));
    DHI_TRY(take_stage(self, self->second));
    size_t dangling = self->resolver.dangling;
    if (dangling)
        return dhi_fail(
            self->error, DHM_ERROR_NOT_FOUND, "%zu dangling link%s: %.200s has no identifier %s",
            dangling, dangling == 1 ? "" : "s",
            self->first->file ? self->first->file : "the first map", self->resolver.dangling_names);
    /* With no links on either side, the second is a map of one's own for the first one's graph. */
    if (self->has_links || !self->first_has_links)
        return DHM_OK;
    return dhi_map_warn(map, self->error, "no entry of %s has `from`; are the stages swapped?",
                        map->file ? map->file : "the second map");
}

dhm_status dhm_map_compose(const dhm_map *first, const dhm_map *second, dhm_map **composed,
                           dhm_error *error) {
    if (!first || !second || !composed)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "a map or the place for the result is NULL");
    composer self = {.first = first, .second = second, .map = dhm_map_new(), .error = error};
    dhm_status status = compose(&self);
    dhi_resolver_free(&self.resolver);
    if (status == DHM_OK) {
        *composed = self.map;
        return DHM_OK;
    }
    dhm_map_free(self.map);
    return dhi_error_in(error, status, second->file);
}
