#include "correlate/search.h"

#include <inttypes.h>

typedef struct search {
    dhi_partition *partition;
    dhi_id_index *ids;
    const dhm_instruction *only; /* the call that the user chose, or NULL */
    size_t ambiguous;
    const char *example; /* of an ambiguous one */
    dhm_error *error;
} search;

static dhm_status match_node(search *self, dhi_site *site, const char *name, bool *several) {
    dhi_trace *trace = self->partition->trace;
    const dhm_node *node = dhi_index_named(self->partition->index, name, several);
    if (!node)
        return DHM_OK;
    site->what.nodes = dhi_arena_copy(&trace->arena, &node, 1, sizeof(dhm_node *));
    DHI_TRY(dhi_allocated(site->what.nodes, self->error));
    site->what.node_count = 1;
    return dhi_site_decide(trace, site, DHM_MATCH_EXACT, &node->info.handle, 1, self->error);
}

/* A delegate call that has an entry for the site, or NULL. */
static const dhm_instruction *find_call(const search *self, const dhi_site *site, bool *several) {
    dhm_id id = dhi_site_id(site);
    const dhm_instruction *only =
        site->named_call
            ? dhm_method_find_instruction(self->partition->index->method, site->named_call - 1)
            : self->only;
    if (only && only->kind == DHM_INSTRUCTION_DELEGATE)
        return dhi_entries_match(only->entries, id, site->untyped) != DHI_NOWHERE ? only : NULL;
    if (only || site->named_call)
        return NULL;
    const dhi_id_holder *first = dhi_id_index_next(self->ids, NULL, id, site->untyped);
    *several = first && dhi_id_index_next(self->ids, first, id, site->untyped);
    return first ? first->instruction : NULL;
}

static dhm_status search_site(search *self, dhi_site *site) {
    dhm_id id = dhi_site_id(site);
    char digits[DHI_ID_TEXT_SIZE];
    bool several = false;
    const dhm_instruction *hit = find_call(self, site, &several);
    if (hit && !several) {
        site->what.instruction = hit->index;
        site->what.backend = site->what.backend ? site->what.backend : hit->backend;
        DHI_TRY(dhi_site_match_entry(self->partition->trace, site, hit, id, self->error));
    } else if (!hit && (id.kind == DHM_ID_STRING || site->untyped)) {
        DHI_TRY(match_node(self, site, dhi_id_text(id, digits), &several));
    }
    if (several && !self->ambiguous++)
        self->example = site->what.name;
    return DHM_OK;
}

static dhm_status run_search(search *self) {
    dhi_partition *partition = self->partition;
    const dhm_method *method = partition->index->method;
    const dhm_profile_options *options = &partition->trace->options;
    if (options->has_instruction)
        self->only = dhm_method_find_instruction(method, options->instruction);
    if (options->has_instruction && !self->only)
        return dhi_fail(self->error, DHM_ERROR_NOT_FOUND, "method %s has no instruction %" PRIu32,
                        method->name, options->instruction);
    DHI_TRY(dhi_id_index_build(self->ids, method, self->error));
    for (size_t i = 0; i < partition->sites.count; i++)
        if (!partition->sites.items[i]->decided)
            DHI_TRY(search_site(self, partition->sites.items[i]));
    if (self->ambiguous)
        return dhi_trace_warn(
            partition->trace, self->error,
            "method %s has several entries or nodes for %zu of the events, such as %.200s, so they are "
            "unknown; --instruction chooses a delegate call",
            method->name, self->ambiguous, self->example);
    return DHM_OK;
}

dhm_status dhi_search_method(dhi_partition *partition, dhm_error *error) {
    size_t undecided = 0;
    for (size_t i = 0; i < partition->sites.count; i++)
        undecided += !partition->sites.items[i]->decided;
    if (!partition->index || !undecided)
        return DHM_OK;
    dhi_scope *scope = partition->profile->methods.items[partition->index->method->number];
    search self = {.partition = partition, .ids = &scope->ids, .error = error};
    return run_search(&self);
}
