/* The list of the kernels that a map's program needs. */
#include "oplist/list.h"
#include "oplist/placement.h"

typedef struct lister {
    dhm_oplist *list;
    const dhm_map *map;
    size_t unnamed; /* ops whose kernel the map does not name */
    dhi_arena scratch;
    dhm_error *error;
} lister;

static dhm_status add_operator(dhm_oplist *list, const dhm_map *map, const char *op,
                               bool all_overloads, dhm_error *error) {
    /* No folder, so that the list is the same wherever it is made. */
    const char *source = map->program_name;
    if (!source && map->file)
        source = dhi_base_name(map->file);
    return dhm_oplist_add_operator(
        list,
        DHM_OPERATOR(.name = op, .is_root_operator = true, .is_used_for_training = true,
                     .include_all_overloads = all_overloads, .debug_info = source ? &source : NULL,
                     .debug_info_count = source != NULL),
        error);
}

dhm_status dhi_oplist_add_kernel(dhm_oplist *list, const dhm_map *map, const char *op,
                                 const char *kernel_key, dhm_error *error) {
    DHI_TRY(add_operator(list, map, op, false, error));
    if (!kernel_key)
        return DHM_OK;
    return dhm_oplist_add(list, DHM_OPLIST_ET_KERNEL_METADATA, op, &kernel_key, 1, error);
}

/* An op of the graph runs as one of its overloads, but the graph does not say which. */
static dhm_status add_source_op(lister *listing, const char *op) {
    const char *name = dhi_operator_name(&listing->scratch, op);
    name = name ? dhi_arena_text(&listing->scratch, dhi_without_overload(name)) : NULL;
    DHI_TRY(dhi_allocated(name, listing->error));
    listing->unnamed++;
    return add_operator(listing->list, listing->map, name, true, listing->error);
}

static dhm_status add_call(lister *listing, const dhm_instruction *call) {
    if (call->kind != DHM_INSTRUCTION_KERNEL || !call->op)
        return DHM_OK;
    if (!call->kernel_key && !strstr(call->op, "::"))
        return add_source_op(listing, call->op);
    return dhi_oplist_add_kernel(listing->list, listing->map, call->op,
                                 call->kernel_key ? call->kernel_key : DHI_DEFAULT_KERNEL,
                                 listing->error);
}

static dhm_status add_unnamed(lister *listing, const dhi_index *index) {
    const dhi_node_vec *nodes = &index->method->nodes;
    dhi_placement *placements = dhi_place_nodes(index);
    dhm_status status = placements ? DHM_OK : dhi_no_memory(listing->error);
    for (size_t i = 0; status == DHM_OK && i < nodes->count; i++)
        if (placements[i].kernel_unnamed && nodes->items[i]->info.op)
            status = add_source_op(listing, nodes->items[i]->info.op);
    free(placements);
    return status;
}

static dhm_status add_method(lister *listing, const dhm_method *method) {
    size_t nameless = 0;
    for (size_t i = 0; i < method->instructions.count; i++) {
        const dhm_instruction *call = &method->instructions.items[i]->call;
        nameless += call->kind == DHM_INSTRUCTION_KERNEL && !call->op;
        DHI_TRY(add_call(listing, call));
    }
    if (nameless && !method->nodes.count)
        return dhi_fail(listing->error, DHM_ERROR_NOT_FOUND,
                        "%s names neither the kernels nor the ops of method %s; give the program",
                        dhi_map_label(listing->map), method->name);
    dhi_index index;
    dhm_status status = dhi_index_build(&index, method, listing->error);
    if (status == DHM_OK)
        status = add_unnamed(listing, &index);
    dhi_index_free(&index);
    return status;
}

static dhm_status list_kernels(lister *listing) {
    const dhm_map *map = listing->map;
    listing->list->is_of_program = true;
    for (size_t i = 0; i < map->methods.count; i++)
        DHI_TRY(add_method(listing, map->methods.items[i]));
    for (size_t i = 0; i < map->warnings.count; i++)
        DHI_TRY(dhi_oplist_warn(listing->list, listing->error, "%s", map->warnings.items[i]));
    if (!listing->unnamed)
        return DHM_OK;
    return dhi_oplist_warn(
        listing->list, listing->error,
        "%s names no kernel for %zu of its ops, so they are listed with all overloads and no kernel "
        "keys; for the exact list give the program, or a sidecar packed with it",
        dhi_map_label(map), listing->unnamed);
}

dhm_status dhm_oplist_from_map(const dhm_map *map, dhm_oplist **list, dhm_error *error) {
    if (!map || !list)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the map or the place for the list is NULL");
    lister listing = {.list = dhm_oplist_new(), .map = map, .error = error};
    dhm_status status = listing.list ? list_kernels(&listing) : dhi_no_memory(error);
    dhi_arena_free(&listing.scratch);
    return dhi_oplist_deliver(listing.list, status, list);
}
