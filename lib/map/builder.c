#include "map/entries.h"

struct dhm_builder {
    dhm_id_mode mode;
    dhm_entries entries;
    dhi_handle_vec scratch; /* the handles of an insert's nodes */
};

dhm_builder *dhm_builder_new(dhm_id_mode mode) {
    dhm_builder *builder = calloc(1, sizeof *builder);
    if (builder)
        builder->mode = mode;
    return builder;
}

void dhm_builder_free(dhm_builder *builder) {
    if (!builder)
        return;
    dhi_entries_free(&builder->entries);
    free(builder->scratch.items);
    free(builder);
}

const dhm_entries *dhm_builder_entries(const dhm_builder *builder) {
    return builder ? &builder->entries : NULL;
}

static dhm_status refuse(dhm_error *error, dhm_status status, dhm_id id, const char *cause) {
    char spelling[DHI_ID_TEXT_SIZE];
    return dhi_fail(error, status, "identifier %s: %s", dhi_id_spell(id, spelling), cause);
}

static dhm_status choose_id(const dhm_builder *builder, dhm_id *id, dhm_error *error) {
    if (builder->mode == DHM_IDS_GENERATED) {
        if (id->kind != DHM_ID_NONE)
            return refuse(error, DHM_ERROR_ID_FORBIDDEN, *id,
                          "this builder generates its identifiers and takes none");
        *id = dhm_id_integer((int64_t)builder->entries.stored.count);
    } else if (id->kind == DHM_ID_NONE) {
        return dhi_fail(error, DHM_ERROR_ID_REQUIRED,
                        "no identifier was given, and this builder generates none");
    }
    return DHM_OK;
}

/* Turns an insert of nodes into one of their handles. */
static dhm_status gather_handles(dhm_builder *builder, dhm_insert *insert, dhm_error *error) {
    DHI_TRY(dhi_allocated(dhi_vec_reserve(&builder->scratch, insert->node_count), error));
    for (size_t i = 0; i < insert->node_count; i++) {
        if (!insert->nodes[i])
            return refuse(error, DHM_ERROR_NULL_NODE, insert->id, "one of its nodes is null");
        builder->scratch.items[i] = dhm_node_handle(insert->nodes[i]);
    }
    insert->handles = builder->scratch.items;
    insert->handle_count = insert->node_count;
    return DHM_OK;
}

static bool has_a_handle(const dhm_insert *insert) {
    for (size_t i = 0; i < insert->handle_count; i++)
        if (insert->handles[i] != DHM_NO_HANDLE)
            return true;
    return false;
}

static dhm_status take_handles(dhm_builder *builder, dhm_insert *insert, dhm_error *error) {
    if (insert->nodes && insert->handles)
        return refuse(error, DHM_ERROR_NODES_AND_HANDLES, insert->id,
                      "give nodes or handles, not both");
    if (!insert->nodes && !insert->handles)
        return refuse(error, DHM_ERROR_NO_SOURCE, insert->id,
                      "neither nodes nor handles were given");
    if (insert->nodes)
        DHI_TRY(gather_handles(builder, insert, error));
    if (!has_a_handle(insert))
        return refuse(error, DHM_ERROR_NO_HANDLES, insert->id, "all of its handles are missing");
    return DHM_OK;
}

static dhm_status take_no_handles(dhm_insert *insert, dhm_error *error) {
    if (insert->source != DHM_SOURCE_OVERHEAD && insert->source != DHM_SOURCE_UNKNOWN)
        return refuse(error, DHM_ERROR_ARGUMENT, insert->id, "there is no such kind of source");
    if (insert->nodes || insert->handles)
        return refuse(error, DHM_ERROR_ARGUMENT, insert->id,
                      "overhead, and an unknown source, take no nodes or handles");
    insert->handle_count = 0;
    return DHM_OK;
}

dhm_status dhm_builder_insert(dhm_builder *builder, const dhm_insert *insert, dhm_id *id,
                              dhm_error *error) {
    if (!builder)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the builder is NULL");
    dhm_insert wanted;
    DHI_TRY(dhi_copy_options(&wanted, sizeof wanted, insert, error));
    DHI_TRY(choose_id(builder, &wanted.id, error));
    DHI_TRY(wanted.source == DHM_SOURCE_HANDLES ? take_handles(builder, &wanted, error)
                                                : take_no_handles(&wanted, error));

    dhm_entries *entries = &builder->entries;
    dhi_entry_remark remark = {wanted.op, wanted.source == DHM_SOURCE_UNKNOWN};
    DHI_TRY(dhi_entries_add_remarked(entries, wanted.id, wanted.handles, wanted.handle_count,
                                     remark, error));
    dhm_entry added;
    if (id && dhm_entries_at(entries, entries->stored.count - 1, &added))
        *id = added.id;
    return DHM_OK;
}
