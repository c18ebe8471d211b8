/* Holds each claim against the graph that it is about, whatever made the claim. */
#include "correlate/backend.h"
#include "map/check.h"

#include <inttypes.h>

/* An unrolled loop gives one handle to any number of nodes. */
enum { MOST_NODES = 64 };

typedef struct verifier {
    dhi_trace *trace;
    dhi_evidence dangling, colliding, misnamed;
    dhi_table reported; /* by method and handle */
    dhm_error *error;
} verifier;

/* Stores whether this is the first time that the handle is found wanting. */
static dhm_status note_handle(verifier *self, const dhi_index *index, dhm_handle handle,
                              bool *is_new) {
    const size_t key[] = {index->method->number, handle};
    return dhi_table_put(&self->reported, key, sizeof key, is_new) ? DHM_OK
                                                                   : dhi_no_memory(self->error);
}

static dhm_status withdraw_claim(verifier *self, const dhi_scope *scope, dhi_site *site) {
    const dhm_instruction *call =
        site->what.instruction < 0
            ? NULL
            : dhm_method_find_instruction(scope->method, (uint32_t)site->what.instruction);
    bool is_delegated = call && call->kind == DHM_INSTRUCTION_DELEGATE;
    site->what.node_count = 0;
    return dhi_site_decide(self->trace, site,
                           is_delegated ? DHM_MATCH_PARTITION : DHM_MATCH_UNKNOWN, NULL, 0,
                           self->error);
}

/* A row that keeps some of its handles no longer says all that the map meant, so is not exact. */
static dhm_status drop_dangling(verifier *self, const dhi_scope *scope, dhi_site *site) {
    dhm_handle *handles = (dhm_handle *)site->what.handles; /* the site's own copy */
    size_t kept = 0;
    for (size_t i = 0; i < site->what.handle_count; i++) {
        bool is_new = false;
        if (dhi_index_with_handle(&scope->index, handles[i]).count)
            handles[kept++] = handles[i];
        else
            DHI_TRY(note_handle(self, &scope->index, handles[i], &is_new));
        if (is_new)
            dhi_evidence_contradict(&self->dangling, "%" PRIu32 " for %.80s", handles[i],
                                    site->what.name);
    }
    if (kept == site->what.handle_count)
        return DHM_OK;
    site->what.handle_count = kept;
    site->what.match = DHM_MATCH_INFERRED;
    return kept ? DHM_OK : withdraw_claim(self, scope, site);
}

/* A node with the handle of `nodes` whose source differs from that of `*first`, or NULL. */
static const dhm_node *find_stranger(dhi_nodes nodes, const dhm_node **first) {
    *first = NULL;
    for (size_t i = 0; i < nodes.count && i < MOST_NODES; i++) {
        if (!dhi_node_owns_handle(nodes.items[i]))
            continue;
        if (*first && dhi_source_difference(*first, nodes.items[i]))
            return nodes.items[i];
        *first = *first ? *first : nodes.items[i];
    }
    return NULL;
}

/* A claim that names its nodes has told them apart already. */
static dhm_status doubt_colliding(verifier *self, const dhi_scope *scope, dhi_site *site) {
    for (size_t i = 0; !site->what.node_count && i < site->what.handle_count; i++) {
        dhm_handle handle = site->what.handles[i];
        const dhm_node *first;
        const dhm_node *other = find_stranger(dhi_index_with_handle(&scope->index, handle), &first);
        bool is_new;
        if (!other)
            continue;
        DHI_TRY(note_handle(self, &scope->index, handle, &is_new));
        if (is_new)
            dhi_evidence_contradict(&self->colliding, "%" PRIu32 " on %.80s and %.80s", handle,
                                    first->info.name, other->info.name);
        return withdraw_claim(self, scope, site);
    }
    return DHM_OK;
}

static dhm_status doubt_misnamed(verifier *self, const dhi_scope *scope, dhi_site *site) {
    const dhm_attribution *what = &site->what;
    if (!site->stated_op || !what->handle_count ||
        dhi_handles_hold_op(&scope->index, what->handles, what->handle_count, site->stated_op))
        return DHM_OK;
    dhi_evidence_contradict(&self->misnamed, "%.80s is said to be %.80s", what->name,
                            site->stated_op);
    return self->trace->options.force ? DHM_OK : withdraw_claim(self, scope, site);
}

static dhm_status verify(verifier *self, const dhm_profile *profile) {
    for (size_t i = 0; i < self->trace->sites.count; i++) {
        dhi_site *site = &self->trace->sites.items[i];
        const dhi_scope *scope = dhi_scope_of(profile, site->method);
        if (!scope || !scope->method || !scope->method->nodes.count ||
            !dhi_is_claim(site->what.match))
            continue;
        DHI_TRY(drop_dangling(self, scope, site));
        DHI_TRY(doubt_misnamed(self, scope, site));
        /* A graph that a reader made gives one handle to the ops that its runtime fused. */
        if (profile->map != self->trace->own_map)
            DHI_TRY(doubt_colliding(self, scope, site));
    }
    if (self->dangling.contradictions)
        DHI_TRY(dhi_trace_warn(self->trace, self->error,
                               "the map uses handles that no node has, which name no source: %s; "
                               "'dhmap check' lists them",
                               self->dangling.examples));
    if (self->misnamed.contradictions)
        DHI_TRY(dhi_trace_warn(self->trace, self->error,
                               "some entries' handles name other ops than the entries state: %s; "
                               "'dhmap check' lists them",
                               self->misnamed.examples));
    if (self->colliding.contradictions)
        DHI_TRY(dhi_trace_warn(self->trace, self->error,
                               "the map gives one handle to unrelated nodes, so its rows have no "
                               "source: %s; 'dhmap check' lists them",
                               self->colliding.examples));
    return DHM_OK;
}

dhm_status dhi_verify_claims(dhm_profile *profile, dhm_error *error) {
    verifier self = {.trace = &profile->trace, .error = error};
    dhm_status status = verify(&self, profile);
    dhi_table_free(&self.reported);
    return status;
}
