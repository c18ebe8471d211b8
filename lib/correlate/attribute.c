/* Decides each site's match: by its backend first, then by the map's instructions and entries. */
#include "correlate/grouping.h"
#include "correlate/search.h"
#include "correlate/steps.h"

#include <inttypes.h>

typedef struct attributor {
    dhi_trace *trace;
    dhi_evidence unmapped;     /* identifiers that a delegate with entries did not register */
    dhi_evidence contradicted; /* kernels that are not the op that the map has in their place */
    dhm_error *error;
} attributor;

static dhm_status decide(attributor *self, dhi_site *site, dhm_match match) {
    return dhi_site_decide(self->trace, site, match, NULL, 0, self->error);
}

static const dhi_site *any_site(const dhi_partition *partition) {
    return partition->call ? partition->call : partition->sites.items[0];
}

static const dhi_backend *backend_of(const dhi_partition *partition) {
    if (any_site(partition)->handler)
        return dhi_backend_named(any_site(partition)->handler);
    if (partition->instruction && partition->instruction->backend) {
        const dhi_backend *named = dhi_backend_named(partition->instruction->backend);
        return named && !named->handler_only ? named : NULL;
    }
    return dhi_backend_recognising(partition->sites);
}

static void name_backend(dhi_partition *partition, const char *name) {
    for (size_t i = 0; i < partition->sites.count; i++)
        if (!partition->sites.items[i]->what.backend)
            partition->sites.items[i]->what.backend = name;
    if (partition->call && !partition->call->what.backend)
        partition->call->what.backend = name;
}

static void note_unmapped(attributor *self, const dhi_partition *partition, const dhi_site *site) {
    char spelling[DHI_ID_TEXT_SIZE];
    dhi_evidence_contradict(&self->unmapped, "%.80s in %.40s[%" PRIu32 "]",
                            dhi_id_spell(dhi_site_id(site), spelling), partition->method_name,
                            site->key.instruction);
}

static dhm_status attribute_delegate(attributor *self, dhi_partition *partition) {
    const dhm_instruction *call = partition->instruction;
    if (partition->call)
        DHI_TRY(dhi_site_decide(self->trace, partition->call, DHM_MATCH_PARTITION,
                                call ? call->handles : NULL, call ? call->handle_count : 0,
                                self->error));
    for (size_t i = 0; i < partition->sites.count; i++) {
        dhi_site *site = partition->sites.items[i];
        bool identified = site->key.id_kind != DHM_ID_NONE || site->lookup;
        if (!site->decided && identified)
            DHI_TRY(dhi_site_match_entry(self->trace, site, call, dhi_site_id(site), self->error));
        if (site->decided)
            continue;
        if (identified && call && dhm_entries_count(call->entries) && !dhi_has_plain_steps(call))
            note_unmapped(self, partition, site);
        DHI_TRY(decide(self, site, DHM_MATCH_PARTITION));
    }
    return DHM_OK;
}

/* One source op may have become many nodes, of which the kernel runs only those like itself. */
static dhm_status choose_kernels_nodes(attributor *self, const dhi_index *index, dhi_site *site) {
    dhi_nodes all = site->what.handle_count == 1
                        ? dhi_index_with_handle(index, site->what.handles[0])
                        : (dhi_nodes){0};
    if (all.count < 2)
        return DHM_OK;
    const dhm_node **alike = dhi_arena_alloc(&self->trace->arena, all.count, sizeof *alike);
    DHI_TRY(dhi_allocated(alike, self->error));
    for (size_t i = 0; i < all.count; i++)
        if (dhi_kernel_is_node(site->kernel, all.items[i]))
            alike[site->what.node_count++] = all.items[i];
    site->what.nodes = alike;
    return DHM_OK;
}

/* Notes it where the kernel is not the map's op. With --force the map is believed all the same. */
static bool is_contradicted(attributor *self, const dhi_partition *partition,
                            const dhi_site *site) {
    const dhi_scope *scope = dhi_scope_of(partition->profile, site->method);
    dhi_call call = {site->key.instruction, DHM_INSTRUCTION_KERNEL, site->kernel, NULL};
    char why[DHI_WHY_SIZE];
    if (!scope->method || !site->kernel ||
        dhi_fit_call(&scope->fitter, &call, why) != DHI_FIT_CONTRADICTS)
        return false;
    dhi_evidence_contradict(&self->contradicted, "%s", why);
    return !self->trace->options.force;
}

/* Size arithmetic, and the copy that writes a buffer back, are the exporter's and not the model's.
 */
static bool is_exporters_own(const dhi_partition *partition, const dhi_site *site) {
    const dhm_instruction *call = partition->instruction;
    if (!call || !call->handle_count)
        return dhi_kernel_is_bookkeeping(site->kernel) ||
               dhi_str_is(dhi_kernel_name(site->kernel), "copy_");
    dhi_nodes nodes = dhi_index_with_handle(partition->index, call->handles[0]);
    return site->kernel ? dhi_kernel_is_bookkeeping(site->kernel)
                        : nodes.count && dhi_node_is_bookkeeping(nodes.items[0]) &&
                              dhi_node_is_bookkeeping(nodes.items[nodes.count - 1]);
}

static dhm_status attribute_kernel_site(attributor *self, const dhi_partition *partition,
                                        dhi_site *site) {
    const dhm_instruction *call = partition->instruction;
    dhi_basis basis =
        call ? dhi_method_find(partition->index->method, call->index)->basis : DHI_BASIS_STATED;
    bool has_no_source = is_contradicted(self, partition, site);
    if (call && call->op && !has_no_source) {
        site->kernel = call->op;
        site->type = call->op;
    } else {
        site->type = site->kernel;
    }
    if (basis != DHI_BASIS_PLUMBING && is_exporters_own(partition, site))
        return decide(self, site, DHM_MATCH_OVERHEAD);
    if (has_no_source || !call || (!call->handle_count && basis != DHI_BASIS_PLUMBING))
        return decide(self, site, DHM_MATCH_UNKNOWN);
    dhm_match match = basis == DHI_BASIS_STATED     ? DHM_MATCH_EXACT
                      : basis == DHI_BASIS_INFERRED ? DHM_MATCH_INFERRED
                                                    : DHM_MATCH_OVERHEAD;
    DHI_TRY(
        dhi_site_decide(self->trace, site, match, call->handles, call->handle_count, self->error));
    return choose_kernels_nodes(self, partition->index, site);
}

/* Where the kernel logs itself, the call around it is dispatch. Otherwise the call is the op. */
static dhm_status attribute_kernel(attributor *self, dhi_partition *partition) {
    bool logs_itself = false;
    for (size_t i = 0; i < partition->sites.count; i++)
        logs_itself |= partition->sites.items[i]->kernel != NULL;
    for (size_t i = 0; i < partition->sites.count; i++) {
        dhi_site *site = partition->sites.items[i];
        if (site->decided)
            continue;
        if (site->role == DHI_ROLE_KERNEL_CALL && logs_itself)
            DHI_TRY(decide(self, site, DHM_MATCH_OVERHEAD));
        else
            DHI_TRY(attribute_kernel_site(self, partition, site));
    }
    return DHM_OK;
}

static dhm_status attribute_partition(attributor *self, dhi_partition *partition) {
    for (size_t i = 0; i < partition->sites.count; i++) {
        dhi_site *site = partition->sites.items[i];
        if (site->role == DHI_ROLE_RUN || site->role >= DHI_ROLE_JUMP)
            DHI_TRY(decide(self, site, DHM_MATCH_OVERHEAD));
    }
    const dhi_backend *backend = backend_of(partition);
    const dhm_instruction *call = partition->instruction;
    bool has_instruction = any_site(partition)->key.instruction != DHI_NONE;
    if (has_instruction)
        name_backend(partition, call && call->backend ? call->backend
                                : backend             ? backend->name
                                                      : NULL);
    if (backend)
        DHI_TRY(backend->attribute(partition, self->error));
    if (!has_instruction)
        return dhi_search_method(partition, self->error);
    if (partition->call || backend || (call && call->kind == DHM_INSTRUCTION_DELEGATE))
        return attribute_delegate(self, partition);
    return attribute_kernel(self, partition);
}

static dhm_status decide_loading(attributor *self) {
    for (size_t i = 0; i < self->trace->sites.count; i++)
        if (self->trace->sites.items[i].method == DHI_LOADING)
            DHI_TRY(decide(self, &self->trace->sites.items[i], DHM_MATCH_OVERHEAD));
    return DHM_OK;
}

static dhm_status warn_of_doubts(attributor *self, const dhm_profile *profile) {
    bool any_match = false;
    bool any_unknown = false;
    for (size_t i = 0; i < self->trace->sites.count; i++) {
        const dhi_site *site = &self->trace->sites.items[i];
        any_match |=
            dhi_is_claim(site->what.match) || site->key.instruction != DHI_NONE || site->names_step;
        any_unknown |= site->method != DHI_NONE && site->what.match == DHM_MATCH_UNKNOWN;
    }
    if (profile->map && any_unknown && !any_match)
        DHI_TRY(dhi_trace_warn(self->trace, self->error,
                               "%s names none of the events, so it may be another model's",
                               dhi_map_label(profile->map)));
    size_t count = self->contradicted.contradictions;
    if (count)
        DHI_TRY(
            dhi_trace_warn(self->trace, self->error, "%zu kernel%s not the map's op, so %s: %s",
                           count, count == 1 ? " is" : "s are",
                           self->trace->options.force
                               ? "the source may be wrong"
                               : "no source is given; if a late pass is the cause, add --program",
                           self->contradicted.examples));
    count = self->unmapped.contradictions;
    if (!count)
        return DHM_OK;
    return dhi_trace_warn(
        self->trace, self->error,
        "the map lacks %zu logged identifier%s, whose time stays with the partition: %s", count,
        count == 1 ? "" : "s", self->unmapped.examples);
}

dhm_status dhi_attribute_sites(dhm_profile *profile, dhm_error *error) {
    attributor self = {.trace = &profile->trace, .error = error};
    dhi_grouping grouping;
    dhm_status status = dhi_group_sites(&grouping, profile, error);
    for (size_t i = 0; status == DHM_OK && i < grouping.partitions.count; i++)
        status = attribute_partition(&self, &grouping.partitions.items[i]);
    dhi_grouping_free(&grouping);
    DHI_TRY(status);
    DHI_TRY(dhi_align_plain_steps(profile, error));
    DHI_TRY(decide_loading(&self));
    return warn_of_doubts(&self, profile);
}
