/* Lints a method's instructions and their entries against its graph. */
#include "base/number.h"
#include "map/check.h"
#include "map/op_names.h"

#include <inttypes.h>

typedef struct linter {
    const dhi_index *index;
    const dhm_method *method;
    dhm_findings *findings;
    dhi_handle_vec covered; /* by the current instruction's entries and steps */
    dhi_handle_vec placed;  /* by any instruction */
    bool has_blind_call;    /* some delegate call does not say which ops it holds */
} linter;

static void gather(linter *lint, dhi_handle_vec *into, const dhm_handle *handles, size_t count) {
    for (size_t i = 0; i < count; i++)
        lint->findings->failed |= !dhi_vec_push(into, handles[i]);
}

static bool is_absent(const linter *lint, dhm_handle handle) {
    return lint->method->nodes.count && !dhi_index_with_handle(lint->index, handle).count;
}

/* The first operator node that has the handle and does not only quantize, or NULL. */
static const dhm_node *operator_of(const linter *lint, dhm_handle handle) {
    dhi_nodes nodes = dhi_index_with_handle(lint->index, handle);
    for (size_t i = 0; i < nodes.count; i++)
        if (dhi_node_owns_handle(nodes.items[i]))
            return nodes.items[i];
    return NULL;
}

/* A record spells integers as text, but a delegate's identifiers are all of one type. */
static bool holds_spelled_integers(const dhm_entries *entries) {
    dhm_entry entry;
    int64_t number;
    for (size_t i = 0; dhm_entries_at(entries, i, &entry); i++)
        if (!entries->untyped || !dhi_parse_canonical(dhi_str_of(entry.id.text), &number))
            return false;
    return true;
}

static void check_identifier(linter *lint, dhi_place place, bool spelled) {
    int64_t number = place.id.number;
    if (spelled)
        dhi_parse_canonical(dhi_str_of(place.id.text), &number);
    if (number < 0 || number > INT32_MAX)
        dhi_find(lint->findings, DHI_ID_UNLOGGABLE, DHM_SEVERITY_ERROR, place,
                 "identifier %" PRId64
                 " cannot be logged: an ETDump holds those from 0 to %" PRId32,
                 number, INT32_MAX);
}

static void check_entry(linter *lint, dhi_place place, const dhm_entry *entry) {
    char id[DHI_ID_TEXT_SIZE];
    for (size_t i = 0; i < entry->handle_count; i++) {
        dhm_handle handle = entry->handles[i];
        dhi_nodes nodes = dhi_index_with_handle(lint->index, handle);
        place.handle = &handle;
        place.node = nodes.count ? nodes.items[0] : NULL;
        if (is_absent(lint, handle))
            dhi_find(lint->findings, DHI_HANDLE_UNKNOWN, DHM_SEVERITY_ERROR, place,
                     "identifier %s names handle %" PRIu32 ", which no node has",
                     dhi_id_spell(entry->id, id), handle);
        else if (place.call->handle_count &&
                 !dhi_handles_contain(place.call->handles, place.call->handle_count, handle))
            dhi_find(lint->findings, DHI_HANDLE_OUTSIDE_PARTITION, DHM_SEVERITY_ERROR, place,
                     "identifier %s names handle %" PRIu32 ", which is outside its partition",
                     dhi_id_spell(entry->id, id), handle);
    }
}

static void check_op(linter *lint, dhi_place place, const dhm_entry *entry, const char *op) {
    char id[DHI_ID_TEXT_SIZE];
    char text[DHI_NODE_TEXT_SIZE];
    dhi_nodes nodes = op && entry->handle_count
                          ? dhi_index_with_handle(lint->index, entry->handles[0])
                          : (dhi_nodes){0};
    if (!nodes.count || dhi_handles_hold_op(lint->index, entry->handles, entry->handle_count, op))
        return;
    place.handle = entry->handles;
    place.node = nodes.items[0];
    dhi_find(lint->findings, DHI_OP_MISMATCH, DHM_SEVERITY_ERROR, place,
             "identifier %s is said to be %.120s, but its handles name %s%s",
             dhi_id_spell(entry->id, id), op, dhi_node_spell(place.node, text),
             entry->handle_count > 1 ? " and others" : "");
}

/* Returns whether the entries say all that they cover, which they do not until they are composed.
 */
static bool check_entries(linter *lint, const dhm_instruction *call) {
    bool spelled = holds_spelled_integers(call->entries);
    size_t linked = 0;
    dhm_entry entry;
    for (size_t i = 0; dhm_entries_at(call->entries, i, &entry); i++) {
        dhi_place place = {lint->method, call, entry.id};
        check_identifier(lint, place, spelled);
        check_entry(lint, place, &entry);
        check_op(lint, place, &entry, dhm_entries_op(call->entries, i));
        gather(lint, &lint->covered, entry.handles, entry.handle_count);
        gather(lint, &lint->placed, entry.handles, entry.handle_count);
        linked += dhi_entries_links(call->entries, i).count > 0;
    }
    if (linked)
        dhi_find(lint->findings, DHI_LINK_UNRESOLVED, DHM_SEVERITY_WARNING,
                 (dhi_place){lint->method, call},
                 "%zu of the entries lead to an earlier stage; compose this map with that stage's",
                 linked);
    return !linked;
}

/* The instruction's handles that no entry or step names. */
static void check_remainder(linter *lint, const dhm_instruction *call, bool should_be_covered) {
    /* An exporter's last passes add nodes after it has recorded the graph. */
    dhm_severity severity =
        lint->method->listing == DHI_LISTS_SOME ? DHM_SEVERITY_ERROR : DHM_SEVERITY_WARNING;
    for (size_t i = 0; i < call->handle_count; i++) {
        dhm_handle handle = call->handles[i];
        if (dhi_handles_contain(lint->covered.items, lint->covered.count, handle))
            continue;
        dhi_place place = {lint->method, call, .handle = &handle};
        char text[DHI_NODE_TEXT_SIZE];
        if (is_absent(lint, handle))
            dhi_find(lint->findings, DHI_HANDLE_UNKNOWN, severity, place,
                     "the instruction names handle %" PRIu32 ", which no node has", handle);
        else if (should_be_covered && (place.node = operator_of(lint, handle)))
            dhi_find(lint->findings, DHI_OP_UNCOVERED, DHM_SEVERITY_WARNING, place,
                     "%s is delegated, but no entry has its handle %" PRIu32,
                     dhi_node_spell(place.node, text), handle);
    }
}

static void check_steps(linter *lint, const dhm_instruction *call) {
    for (size_t i = 0; i < call->step_count; i++) {
        const dhm_step *step = &call->steps[i];
        gather(lint, &lint->covered, step->handles, step->handle_count);
        gather(lint, &lint->placed, step->handles, step->handle_count);
        for (size_t j = 0; j < step->handle_count; j++)
            if (is_absent(lint, step->handles[j]))
                dhi_find(lint->findings, DHI_HANDLE_UNKNOWN, DHM_SEVERITY_WARNING,
                         (dhi_place){lint->method, call, .handle = &step->handles[j]},
                         "step %zu (%.120s) names handle %" PRIu32 ", which no node has", i,
                         step->type, step->handles[j]);
    }
}

static void check_call(linter *lint, const dhm_instruction *call) {
    bool has_entries = dhm_entries_count(call->entries) > 0;
    lint->covered.count = 0;
    bool resolved = check_entries(lint, call);
    check_steps(lint, call);
    lint->covered.count = dhi_handles_normalise(lint->covered.items, lint->covered.count);
    check_remainder(lint, call, has_entries && resolved);
    gather(lint, &lint->placed, call->handles, call->handle_count);
    if (call->kind != DHM_INSTRUCTION_DELEGATE)
        return;
    bool is_bare = !has_entries && !call->step_count;
    lint->has_blind_call |= !resolved || (is_bare && !call->handle_count);
    if (is_bare)
        dhi_find(lint->findings, DHI_ENTRIES_MISSING, DHM_SEVERITY_NOTE,
                 (dhi_place){lint->method, call},
                 "the call of %.120s has no entries or steps, so none of its ops is covered",
                 call->backend ? call->backend : "the delegate");
}

/* Where a compiler states no partition, an op that it dropped shows only by being nowhere. An
 * exporter that lists every instruction leaves out just the ops that it optimised away. */
static void check_unplaced(linter *lint) {
    const dhm_method *method = lint->method;
    if (method->listing != DHI_LISTS_SOME || !method->instructions.count || lint->has_blind_call)
        return;
    lint->placed.count = dhi_handles_normalise(lint->placed.items, lint->placed.count);
    for (size_t i = 0; i < method->nodes.count; i++) {
        const dhm_node *node = method->nodes.items[i];
        char text[DHI_NODE_TEXT_SIZE];
        if (node->info.has_handle && dhi_node_is_operator(node) && !node->subgraphs.count &&
            !dhi_handles_contain(lint->placed.items, lint->placed.count, node->info.handle))
            dhi_find(lint->findings, DHI_OP_UNPLACED, DHM_SEVERITY_WARNING,
                     (dhi_place){method, .node = node},
                     "no instruction or entry covers %s, whose handle is %" PRIu32,
                     dhi_node_spell(node, text), node->info.handle);
    }
}

void dhi_check_calls(const dhi_index *index, dhm_findings *findings) {
    linter lint = {.index = index, .method = index->method, .findings = findings};
    for (size_t i = 0; i < lint.method->instructions.count; i++)
        check_call(&lint, &lint.method->instructions.items[i]->call);
    check_unplaced(&lint);
    free(lint.covered.items);
    free(lint.placed.items);
}
