/* Attributes LiteRT's rows. With the model, survey.c does that. Otherwise an operator's row names
 * its source ops, and a delegate's rows name only their partition. */
#include "runtimes/litert/survey.h"

#include "correlate/search.h"
#include "runtimes/litert/steps.h"

typedef struct matcher {
    dhi_partition *partition;
    dhi_table entries; /* text identifier -> its dhm_entry, or NULL where several have it */
    dhi_handle_vec handles;
    dhi_arena arena;
    dhm_error *error;
} matcher;

static dhm_status list_entries(matcher *matching, const dhm_entries *entries) {
    dhm_entry entry;
    for (size_t i = 0; dhm_entries_at(entries, i, &entry); i++) {
        if (entry.id.kind != DHM_ID_STRING)
            continue;
        bool added;
        dhi_slot *slot =
            dhi_table_put(&matching->entries, entry.id.text, strlen(entry.id.text), &added);
        DHI_TRY(dhi_allocated(slot, matching->error));
        slot->pointer = added ? dhi_arena_copy(&matching->arena, &entry, 1, sizeof entry) : NULL;
        DHI_TRY(dhi_allocated(!added || slot->pointer, matching->error));
    }
    return DHM_OK;
}

/* Adds the handles of the one entry, or else the one node, of that name. */
static dhm_status add_handles_of(matcher *matching, dhi_str name) {
    const dhi_slot *listed = dhi_table_find(&matching->entries, name.data, name.size);
    const dhm_entry *entry = listed ? listed->pointer : NULL;
    for (size_t i = 0; entry && i < entry->handle_count; i++)
        DHI_TRY(
            dhi_allocated(dhi_vec_push(&matching->handles, entry->handles[i]), matching->error));
    const dhi_slot *named =
        listed ? NULL : dhi_table_find(&matching->partition->index->by_name, name.data, name.size);
    const dhm_node *node = named ? named->pointer : NULL;
    if (!node || !node->info.has_handle)
        return DHM_OK;
    return dhi_allocated(dhi_vec_push(&matching->handles, node->info.handle), matching->error);
}

/* Looks the row up by its tensors' names as a whole, then by each fused name, and last by its
 * node's index. */
static dhm_status match_operator(matcher *matching, dhi_site *site) {
    dhi_trace *trace = matching->partition->trace;
    dhi_str tensors;
    dhi_str node;
    if (!dhi_litert_split_name(dhi_str_of(site->what.name), &tensors, &node))
        return DHM_OK;
    matching->handles.count = 0;
    DHI_TRY(add_handles_of(matching, tensors));
    bool as_a_whole = matching->handles.count > 0;
    for (dhi_str source; !as_a_whole && dhi_litert_next_source(&tensors, &source);)
        DHI_TRY(add_handles_of(matching, source));
    if (matching->handles.count)
        return dhi_site_decide(trace, site, DHM_MATCH_EXACT, matching->handles.items,
                               matching->handles.count, matching->error);
    if (node.size) {
        site->lookup = node.data; /* the end of the site's name */
        site->untyped = true;
    }
    return DHM_OK;
}

static dhm_status match_site(matcher *matching, dhi_site *site) {
    const dhi_litert_site *detail = site->detail;
    dhi_trace *trace = matching->partition->trace;
    if (detail->kind != DHI_LITERT_OPERATOR) {
        dhm_match match =
            detail->kind == DHI_LITERT_FRAMEWORK ? DHM_MATCH_OVERHEAD : DHM_MATCH_PARTITION;
        return dhi_site_decide(trace, site, match, NULL, 0, matching->error);
    }
    if (detail->handle != DHM_NO_HANDLE)
        return dhi_site_decide(trace, site, DHM_MATCH_EXACT, &detail->handle, 1, matching->error);
    return matching->partition->index && detail->names_tensors ? match_operator(matching, site)
                                                               : DHM_OK;
}

static dhm_status match_sites(matcher *matching) {
    dhi_partition *partition = matching->partition;
    const dhm_profile_options *options = &partition->trace->options;
    const dhm_method *method = partition->index ? partition->index->method : NULL;
    bool has_model = false;
    if (options->map && method)
        DHI_TRY(dhi_litert_survey(partition, &has_model, matching->error));
    /* A sidecar may name a whole row, even a delegate's. */
    if (options->map && !has_model)
        DHI_TRY(dhi_search_method(partition, matching->error));
    for (size_t i = 0; method && i < method->instructions.count; i++) {
        const dhm_instruction *call = &method->instructions.items[i]->call;
        if (!options->has_instruction || call->index == options->instruction)
            DHI_TRY(list_entries(matching, call->entries));
    }
    for (size_t i = 0; i < partition->sites.count; i++)
        if (!partition->sites.items[i]->decided)
            DHI_TRY(match_site(matching, partition->sites.items[i]));
    return DHM_OK;
}

static dhm_status attribute(dhi_partition *partition, dhm_error *error) {
    matcher matching = {.partition = partition, .error = error};
    dhm_status status = match_sites(&matching);
    dhi_table_free(&matching.entries);
    free(matching.handles.items);
    dhi_arena_free(&matching.arena);
    return status;
}

const dhi_backend dhi_litert_backend = {.name = DHI_LITERT_HANDLER,
                                        .attribute = attribute,
                                        .handler_only = true,
                                        .graph_file = "the .tflite model"};

static dhm_status attribute_nothing(dhi_partition *partition, dhm_error *error) {
    (void)partition;
    (void)error;
    return DHM_OK;
}

/* A subgraph's steps are not all run in their order, so no other aligner may take them. */
const dhi_backend dhi_litert_subgraph_backend = {.name = DHI_LITERT_SUBGRAPH,
                                                 .attribute = attribute_nothing};
