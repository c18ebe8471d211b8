/* Turns handles into what users read: nodes, ops, a module and a line. */
#include "correlate/profile.h"

#include "codec/scope.h"

/* An unrolled loop gives one handle to any number of nodes. */
enum { MOST_SEARCHED = 64 };

/* With a line of 32 bits above them, a place still fits a double. */
enum { OCCURRENCE_BITS = 21 };

/* Nodes that ride along speak only where there is nothing else. */
static bool speaks(const dhm_node *node, const dhm_node *lead) {
    return !dhi_node_rides_along(node) || dhi_node_rides_along(lead);
}

/* A constant that a decomposition made has no history, and so does not know its source op. */
const dhm_node *dhi_principal_node(dhi_nodes nodes) {
    const dhm_node *found = NULL;
    for (size_t i = 0; i < nodes.count && !(found && found->info.source_op); i++) {
        const dhm_node *node = nodes.items[i];
        if (found && (node->info.handle != found->info.handle || i >= MOST_SEARCHED))
            break;
        if (!dhi_node_rides_along(node) && (!found || node->info.source_op))
            found = node;
    }
    return found || !nodes.count ? found : nodes.items[0];
}

const char *dhi_written_op(const dhm_node *node) {
    return node->info.source_op ? node->info.source_op
           : node->info.op      ? node->info.op
                                : node->info.name;
}

static dhm_status add_member(dhi_scope *scope, dhi_table *seen, const dhm_node *node,
                             dhm_error *error) {
    dhm_member *member = &scope->members[node->number];
    *member = (dhm_member){node->info.handle, node->info.module, dhi_written_op(node), 0};
    const char *key =
        dhi_arena_printf(&seen->arena, "%s\n%s", member->module ? member->module : "", member->op);
    dhi_slot *slot = key ? dhi_table_put(seen, key, strlen(key), NULL) : NULL;
    DHI_TRY(dhi_allocated(slot, error));
    member->occurrence = (uint32_t)slot->number++;
    /* An op that only one layer has must not shift the ops of other lines. */
    uint64_t line = node->info.frame_count ? node->info.frames[node->info.frame_count - 1].line : 0;
    const uint64_t at_line[] = {(uintptr_t)dhi_table_key(slot), line};
    slot = dhi_table_put(seen, at_line, sizeof at_line, NULL);
    DHI_TRY(dhi_allocated(slot, error));
    scope->places[node->number] = (line << OCCURRENCE_BITS) + slot->number++;
    return DHM_OK;
}

/* Mostly a handle is one source op. In a program that was exported twice it can be several, such as
 * the clone and the view that a reshape became, or a quantize and a dequantize. */
const dhm_node *dhi_first_of_its_op(const dhi_index *index, const dhm_node *node) {
    dhi_nodes sharers = dhi_index_with_handle(index, node->info.handle);
    const dhm_node *principal = dhi_principal_node(sharers);
    for (size_t i = 0; i < sharers.count && i < MOST_SEARCHED; i++) {
        const dhm_node *other = sharers.items[i];
        if (speaks(other, principal) && node->info.source_op &&
            dhi_same(other->info.source_op, node->info.source_op))
            return other;
    }
    return principal;
}

static dhm_status list_members(dhi_scope *scope, dhi_arena *arena, dhm_error *error) {
    const dhi_node_vec *nodes = &scope->method->nodes;
    scope->members = dhi_arena_alloc(arena, nodes->count, sizeof *scope->members);
    scope->places = dhi_arena_alloc(arena, nodes->count, sizeof *scope->places);
    dhi_table seen = {0};
    dhm_status status = dhi_allocated(scope->members && scope->places, error);
    for (size_t i = 0; status == DHM_OK && i < nodes->count; i++)
        if (nodes->items[i] == dhi_first_of_its_op(&scope->index, nodes->items[i]))
            status = add_member(scope, &seen, nodes->items[i], error);
    dhi_table_free(&seen);
    return status;
}

const dhm_node *dhi_member_node(const dhi_scope *scope, const dhm_attribution *what,
                                dhm_handle handle) {
    if (!scope || !scope->members)
        return NULL;
    const dhm_node *found = NULL;
    for (size_t i = 0; what->node_count <= MOST_SEARCHED && i < what->node_count; i++)
        if (what->nodes[i]->info.handle == handle && (!found || !speaks(found, what->nodes[i])))
            found = what->nodes[i];
    found = found ? found : dhi_principal_node(dhi_index_with_handle(&scope->index, handle));
    return found ? dhi_first_of_its_op(&scope->index, found) : NULL;
}

uint64_t dhi_place_in_module(const dhi_scope *scope, const dhm_attribution *what) {
    const dhm_node *first = dhi_is_claim(what->match) && what->handle_count
                                ? dhi_member_node(scope, what, what->handles[0])
                                : NULL;
    return first ? scope->places[first->number] : 0;
}

static int compare_by_number(const void *a, const void *b) {
    return DHI_ORDER((*(const dhm_node *const *)a)->number, (*(const dhm_node *const *)b)->number);
}

void dhi_sort_nodes(const dhm_node **nodes, size_t count) {
    dhi_sort((void *)nodes, count, sizeof *nodes, compare_by_number);
}

dhm_status dhi_find_nodes(const dhi_scope *scope, dhi_arena *arena, dhm_attribution *what,
                          dhm_error *error) {
    size_t count = 0;
    for (size_t i = 0; scope->method && i < what->handle_count; i++)
        count += dhi_index_with_handle(&scope->index, what->handles[i]).count;
    const dhm_node **nodes = dhi_arena_alloc(arena, count, sizeof *nodes);
    DHI_TRY(dhi_allocated(nodes, error));
    what->nodes = nodes;
    what->node_count = 0;
    for (size_t i = 0; count && i < what->handle_count; i++) {
        dhi_nodes some = dhi_index_with_handle(&scope->index, what->handles[i]);
        for (size_t j = 0; j < some.count; j++)
            nodes[what->node_count++] = some.items[j];
    }
    dhi_sort_nodes(nodes, count);
    return DHM_OK;
}

static dhm_status find_module(dhi_arena *arena, const dhm_node *lead, dhm_attribution *what,
                              dhm_error *error) {
    dhi_str module = dhi_str_of(lead->info.module);
    for (size_t i = 0; i < what->node_count; i++) {
        dhi_str own = dhi_str_of(what->nodes[i]->info.module);
        if (own.data && speaks(what->nodes[i], lead))
            module = module.data ? dhi_common_module(module, own) : own;
    }
    what->module = module.data ? dhi_arena_text(arena, module) : NULL;
    return dhi_allocated(!module.data || what->module, error);
}

const dhm_node *dhi_lead_node(const dhi_scope *scope, const dhm_attribution *what) {
    for (size_t i = 0; i < what->node_count; i++)
        if (what->nodes[i]->op.is_heavy)
            return what->nodes[i];
    const dhm_node *lead = dhi_principal_node((dhi_nodes){what->nodes, what->node_count});
    bool serves_another = lead && lead->info.has_handle && dhi_node_rides_along(lead);
    return serves_another ? dhi_first_of_its_op(&scope->index, lead) : lead;
}

static const char *name_op(const dhi_scope *scope, const dhm_node *node) {
    const dhm_node *first = scope->members ? dhi_first_of_its_op(&scope->index, node) : NULL;
    return dhi_written_op(first ? first : node);
}

static const char *name_ops(const dhi_scope *scope, dhi_arena *arena, const dhm_node *lead,
                            const dhm_attribution *what) {
    enum { SHOWN = 6 };
    dhm_handle named[SHOWN] = {lead->info.handle};
    size_t count = 1;
    const char *text = name_op(scope, lead);
    for (size_t i = 0; text && i < what->node_count; i++) {
        const dhm_node *node = what->nodes[i];
        bool repeated = node == lead;
        for (size_t j = 0; j < count && node->info.has_handle; j++)
            repeated |= named[j] == node->info.handle;
        if (repeated || !speaks(node, lead))
            continue;
        if (count == SHOWN)
            return dhi_arena_printf(arena, "%s + more", text);
        text = dhi_arena_printf(arena, "%s + %s", text, name_op(scope, node));
        named[count++] = node->info.handle;
    }
    return text;
}

dhm_status dhi_describe_nodes(const dhi_scope *scope, dhi_arena *arena, dhm_attribution *what,
                              dhm_error *error) {
    const dhm_node *lead = dhi_lead_node(scope, what);
    if (!lead)
        return DHM_OK;
    what->op = name_ops(scope, arena, lead, what);
    what->frame = dhi_source_frame(lead, scope->hidden);
    what->source = what->frame ? dhi_spell_frame(arena, what->frame) : NULL;
    DHI_TRY(dhi_allocated(what->op && (!what->frame || what->source), error));
    return find_module(arena, lead, what, error);
}

/* A kernel runs one node. Where its handle leaves several, their line is its only if they agree. */
static bool has_rival_lines(const dhi_scope *scope, const dhi_site *site) {
    const dhm_attribution *what = &site->what;
    if (!site->kernel || !what->frame || what->handle_count != 1)
        return false;
    for (size_t i = 0; i < what->node_count && i < MOST_SEARCHED; i++) {
        const dhm_frame *frame = dhi_source_frame(what->nodes[i], scope->hidden);
        if (frame && dhi_kernel_is_node(site->kernel, what->nodes[i]) &&
            !dhi_node_rides_along(what->nodes[i]) &&
            (frame->line != what->frame->line || !dhi_same(frame->file, what->frame->file)))
            return true;
    }
    return false;
}

/* Overhead has no op of its own, but is shown with the one that it serves. */
static dhm_status describe_served(const dhi_scope *scope, dhi_arena *arena, dhm_attribution *what,
                                  dhm_error *error) {
    dhm_attribution served = {.handles = what->serves, .handle_count = what->serves_count};
    DHI_TRY(dhi_find_nodes(scope, arena, &served, error));
    DHI_TRY(dhi_describe_nodes(scope, arena, &served, error));
    what->module = served.module;
    what->op = served.op ? dhi_arena_printf(arena, "for %s", served.op) : NULL;
    return dhi_allocated(!served.op || what->op, error);
}

/* A quantize node shares its handle with the op that it serves, but a kernel that only converts has
 * not run that op. */
static dhm_status keep_converted_nodes(dhi_arena *arena, dhi_site *site, dhm_error *error) {
    dhm_attribution *what = &site->what;
    dhi_str type = dhi_str_of(site->type);
    if (what->handle_count != 1 || !dhi_is_claim(what->match) || dhi_is_heavy(type) ||
        !(dhi_name_mentions(type, "convert") || dhi_name_mentions(type, "quantize")))
        return DHM_OK;
    const dhm_node **kept = dhi_arena_alloc(arena, what->node_count, sizeof *kept);
    DHI_TRY(dhi_allocated(kept, error));
    size_t count = 0;
    bool has_heavy = false;
    for (size_t i = 0; i < what->node_count; i++) {
        has_heavy |= what->nodes[i]->op.is_heavy;
        if (what->nodes[i]->op.is_quantization)
            kept[count++] = what->nodes[i];
    }
    if (count && (has_heavy || dhi_name_mentions(type, "convert"))) {
        what->nodes = kept;
        what->node_count = count;
    }
    return DHM_OK;
}

static dhm_status describe_site(const dhi_scope *scope, dhi_arena *arena, dhi_site *site,
                                dhm_error *error) {
    dhm_attribution *what = &site->what;
    what->method = scope->name;
    what->phase = scope->phase;
    if (what->serves_count)
        return describe_served(scope, arena, what, error);
    if (what->handle_count && !what->node_count)
        DHI_TRY(dhi_find_nodes(scope, arena, what, error));
    DHI_TRY(keep_converted_nodes(arena, site, error));
    DHI_TRY(dhi_describe_nodes(scope, arena, what, error));
    if (!dhi_is_claim(what->match)) /* a partition's time is not that of its first op */
        what->op = NULL;
    if (!what->op || has_rival_lines(scope, site)) {
        what->source = NULL;
        what->frame = NULL;
    }
    /* With no source op, what the program or the producer calls it is the next best thing. */
    if (!what->op && (site->kernel || (site->handler && what->match == DHM_MATCH_UNKNOWN)))
        what->op = site->kernel ? site->kernel : site->type;
    return DHM_OK;
}

/* An unmatched event inside a delegate call still lies within the module that holds the call. */
static dhm_status share_partition_modules(dhi_trace *trace, dhm_error *error) {
    dhi_table modules = {0};
    bool shared = true;
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; shared && i < trace->sites.count; i++) {
            dhi_site *site = &trace->sites.items[i];
            if (site->what.match != DHM_MATCH_PARTITION || site->what.instruction < 0)
                continue;
            const int64_t key[] = {site->method, site->what.instruction};
            dhi_slot *slot = dhi_table_put(&modules, key, sizeof key, NULL);
            shared = slot != NULL;
            if (slot && site->role == DHI_ROLE_DELEGATE_CALL)
                slot->pointer = site;
            else if (slot && slot->pointer && !site->what.module)
                site->what.module = ((const dhi_site *)slot->pointer)->what.module;
        }
    dhi_table_free(&modules);
    return dhi_allocated(shared, error);
}

dhm_status dhi_describe_sites(dhm_profile *profile, dhm_error *error) {
    dhi_trace *trace = &profile->trace;
    dhi_hidden hidden = {.count = trace->options.hidden_count};
    if (hidden.count && !trace->options.hidden)
        return dhi_fail(error, DHM_ERROR_ARGUMENT, "the list of hidden paths is NULL");
    DHI_TRY(dhi_allocated(
        dhi_keep_strings(&trace->arena, trace->options.hidden, hidden.count, &hidden.paths),
        error));
    profile->hidden = hidden;
    for (size_t i = 0; i < profile->ran.count; i++) {
        dhi_scope *scope = profile->methods.items[profile->ran.items[i]];
        scope->hidden = hidden;
        if (scope->method)
            DHI_TRY(list_members(scope, &trace->arena, error));
    }
    for (size_t i = 0; i < trace->sites.count; i++) {
        const dhi_scope *scope = dhi_scope_of(profile, trace->sites.items[i].method);
        if (scope)
            DHI_TRY(describe_site(scope, &trace->arena, &trace->sites.items[i], error));
    }
    return share_partition_modules(trace, error);
}
