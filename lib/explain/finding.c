/* Gathers suspects into cases, and fills in what every finding says of its sites. */
#include "explain/explain.h"

#include "base/number.h"

void dhi_word_list_add(dhi_word_list *list, const char *word) {
    for (size_t i = 0; word && i < list->count; i++)
        word = dhi_same(list->words[i], word) ? NULL : word;
    if (word && list->count < DHI_COUNT(list->words))
        list->words[list->count++] = word;
    else
        list->has_more |= word != NULL;
}

const char *dhi_word_list_spell(const dhi_word_list *list, dhi_arena *arena) {
    const char *text = list->count ? list->words[0] : "";
    for (size_t i = 1; text && i < list->count; i++)
        text = dhi_arena_printf(arena, "%s%s%s", text,
                                i + 1 == list->count && !list->has_more ? " and " : ", ",
                                list->words[i]);
    return text && list->has_more ? dhi_arena_printf(arena, "%s and others", text) : text;
}

const char *dhi_brief_op(const char *op) {
    dhi_str rest = dhi_str_of(op);
    if (!dhi_str_strip_prefix(&rest, "aten."))
        dhi_str_strip_prefix(&rest, "aten::");
    return rest.data;
}

const char *dhi_op_at(const dhi_inquiry *inquiry, const dhi_site *site) {
    const dhi_scope *scope = inquiry->scope;
    const dhm_node *lead =
        scope->work && dhi_does_work(site) ? dhi_lead_node(scope, &site->what) : NULL;
    const dhm_node *first = lead ? dhi_first_of_its_op(&scope->index, lead) : NULL;
    return lead ? dhi_written_op(first ? first : lead) : NULL;
}

static const char root_name[] = "the model itself";

/* Distinct texts or members, in the order in which they were met. */
typedef struct gathering {
    dhi_table seen;
    DHI_VEC(dhm_member) members;
    DHI_VEC(const char *) kernels, reasons;
    dhi_word_list ops, modules, brief_kernels;
    dhi_table stakes; /* line -> the sum of its sites' */
    size_t lines;
    double most_at_a_line;
} gathering;

static dhm_status is_new(gathering *all, char kind, const char *text, bool *added,
                         dhm_error *error) {
    const char *key = dhi_arena_printf(&all->seen.arena, "%c%s", kind, text);
    return dhi_allocated(key && dhi_table_put(&all->seen, key, strlen(key), added), error);
}

static dhm_status gather_member(dhi_inquiry *inquiry, gathering *all, const dhm_node *first) {
    const dhm_member *member = &inquiry->scope->members[first->number];
    bool added;
    DHI_TRY(dhi_allocated(dhi_table_put(&all->seen, &first->number, sizeof first->number, &added),
                          inquiry->error));
    if (!added)
        return DHM_OK;
    const char *folded;
    DHI_TRY(dhi_fold_module(true, inquiry->arena, member->module, &folded, inquiry->error));
    dhi_word_list_add(&all->ops, dhi_brief_op(member->op));
    dhi_word_list_add(&all->modules, folded && !folded[0] ? root_name : folded);
    return dhi_allocated(dhi_vec_push(&all->members, *member), inquiry->error);
}

static dhm_status gather_reason(dhi_inquiry *inquiry, gathering *all, const dhm_node *node) {
    if (!node->info.reason)
        return DHM_OK;
    const char *reason = dhi_arena_printf(inquiry->arena, "%.*s: %s", DHI_STR_ARGS(node->op.name),
                                          node->info.reason);
    bool added;
    DHI_TRY(dhi_allocated(reason, inquiry->error));
    DHI_TRY(is_new(all, 'r', reason, &added, inquiry->error));
    return dhi_allocated(!added || dhi_vec_push(&all->reasons, reason), inquiry->error);
}

/* Overhead is laid at the door of the ops that it serves. A partition's time is no op's. */
static dhm_status gather_site(dhi_inquiry *inquiry, gathering *all, const dhi_site *site) {
    const dhm_attribution *what = &site->what;
    bool is_claim = dhi_is_claim(what->match);
    const dhm_handle *handles = is_claim ? what->handles : what->serves;
    for (size_t i = 0; i < (is_claim ? what->handle_count : what->serves_count); i++) {
        const dhm_node *first = dhi_member_node(inquiry->scope, what, handles[i]);
        if (first)
            DHI_TRY(gather_member(inquiry, all, first));
    }
    for (size_t i = 0; is_claim && dhi_is_left_behind(site) && i < what->node_count; i++)
        DHI_TRY(gather_reason(inquiry, all, what->nodes[i]));
    const char *kernel = dhi_kernel_of(site);
    bool added = false;
    if (kernel)
        DHI_TRY(is_new(all, 'k', kernel, &added, inquiry->error));
    dhi_word_list_add(&all->brief_kernels, dhi_brief_op(kernel));
    return dhi_allocated(!added || dhi_vec_push(&all->kernels, kernel), inquiry->error);
}

static const char *spell_subject(const gathering *all, dhi_arena *arena) {
    const char *ops = dhi_word_list_spell(&all->ops, arena);
    const char *modules = dhi_word_list_spell(&all->modules, arena);
    if (!ops || !modules)
        return NULL;
    bool is_root = all->modules.count == 1 && all->modules.words[0] == root_name;
    const char *text =
        modules[0] && !is_root ? dhi_arena_printf(arena, "%s in %s", ops, modules) : ops;
    if (text && all->members.count > 1 && all->lines > 1)
        return dhi_arena_printf(arena, "%s (%zu ops on %zu lines)", text, all->members.count,
                                all->lines);
    return text && all->members.count > 1
               ? dhi_arena_printf(arena, "%s (%zu ops)", text, all->members.count)
               : text;
}

static const char *line_of(const dhi_inquiry *inquiry, const dhi_site *site) {
    const dhm_attribution *what = &site->what;
    if (what->source || !what->serves_count)
        return what->source;
    const dhm_node *served = dhi_member_node(inquiry->scope, what, what->serves[0]);
    const dhm_frame *frame = served ? dhi_source_frame(served, inquiry->scope->hidden) : NULL;
    return frame ? dhi_spell_frame(inquiry->arena, frame) : NULL;
}

/* Leaves in `costliest` the line that has the most at stake so far. */
static dhm_status gather_line(dhi_inquiry *inquiry, gathering *all, const dhi_suspect *suspect,
                              const char **costliest) {
    const char *line = line_of(inquiry, suspect->site);
    if (!line)
        return DHM_OK;
    dhi_slot *slot = dhi_table_put(&all->stakes, line, strlen(line), NULL);
    if (slot && !slot->pointer) {
        slot->pointer = dhi_arena_alloc(&all->stakes.arena, 1, sizeof(double));
        all->lines++;
    }
    double *stake = slot ? slot->pointer : NULL;
    DHI_TRY(dhi_allocated(stake, inquiry->error));
    *stake += suspect->stake.chosen;
    if (!*costliest || *stake > all->most_at_a_line) {
        *costliest = line;
        all->most_at_a_line = *stake;
    }
    return DHM_OK;
}

static dhm_status fill_case(dhi_inquiry *inquiry, gathering *all, dhi_case *found) {
    dhi_arena *arena = inquiry->arena;
    dhm_insight *insight = &found->finding.insight;
    uint32_t *sites = dhi_arena_alloc(arena, found->count, sizeof *sites);
    DHI_TRY(dhi_allocated(sites, inquiry->error));
    for (size_t i = 0; i < found->count; i++) {
        const dhi_site *site = found->suspects[i]->site;
        sites[i] = (uint32_t)(site - inquiry->explanation->profile->trace.sites.items);
        DHI_TRY(gather_line(inquiry, all, found->suspects[i], &insight->source));
        DHI_TRY(gather_site(inquiry, all, site));
    }
    found->finding.sites = sites;
    found->finding.site_count = found->count;
    insight->member_count = all->members.count;
    insight->members =
        dhi_arena_copy(arena, all->members.items, all->members.count, sizeof(dhm_member));
    insight->kernel_count = all->kernels.count;
    insight->reason_count = all->reasons.count;
    found->subject = spell_subject(all, arena);
    found->kernels = dhi_word_list_spell(&all->brief_kernels, arena);
    return dhi_allocated(
        insight->members && found->subject && found->kernels &&
            dhi_keep_strings(arena, all->kernels.items, all->kernels.count, &insight->kernels) &&
            dhi_keep_strings(arena, all->reasons.items, all->reasons.count, &insight->reasons),
        inquiry->error);
}

/* One stalled run can put a small finding first. NULL when out of memory. */
static const char *with_usual_share(const dhi_inquiry *inquiry, const dhm_insight *insight,
                                    dhi_cost stake) {
    double usual = inquiry->whole.usual > 0 ? 100 * stake.usual / inquiry->whole.usual : 100;
    char text[DHI_NUMBER_SIZE];
    if (!insight->message || 2 * usual >= insight->share)
        return insight->message;
    return dhi_arena_printf(inquiry->arena, "%s In the median run its share is only %s%%.",
                            insight->message, dhi_format_fixed(usual, 1, text));
}

static dhm_status file_case(dhi_inquiry *inquiry, dhi_code code, dhi_case *found,
                            dhm_status (*describe)(dhi_inquiry *, dhi_case *)) {
    dhi_cost stake = {0};
    for (size_t i = 0; i < found->count; i++) {
        stake.chosen += found->suspects[i]->stake.chosen;
        stake.usual += found->suspects[i]->stake.usual;
    }
    if (!dhi_is_worth_telling(inquiry, code, stake))
        return DHM_OK;
    found->finding = (dhi_finding){{.code = dhi_code_name(code),
                                    .method = inquiry->scope->name,
                                    .phase = inquiry->scope->phase,
                                    .per_run = stake.chosen,
                                    .share = 100 * stake.chosen / inquiry->whole.chosen},
                                   inquiry->method};
    gathering all = {0};
    dhm_status status = fill_case(inquiry, &all, found);
    dhi_table_free(&all.seen);
    dhi_table_free(&all.stakes);
    free(all.members.items);
    free((void *)all.kernels.items);
    free((void *)all.reasons.items);
    DHI_TRY(status);
    DHI_TRY(describe(inquiry, found));
    dhm_insight *insight = &found->finding.insight;
    insight->message = with_usual_share(inquiry, insight, stake);
    return dhi_allocated(insight->message && insight->advice &&
                             dhi_vec_push(&inquiry->explanation->findings, found->finding),
                         inquiry->error);
}

static int compare_suspects(const void *a, const void *b) {
    const dhi_suspect *left = *(const dhi_suspect *const *)a;
    const dhi_suspect *right = *(const dhi_suspect *const *)b;
    int order = strcmp(left->topic, right->topic);
    order = order ? order : DHI_ORDER(right->stake.chosen, left->stake.chosen);
    return order ? order : DHI_ORDER(left, right);
}

dhm_status dhi_file_cases(dhi_inquiry *inquiry, dhi_code code,
                          dhm_status (*describe)(dhi_inquiry *inquiry, dhi_case *found)) {
    const dhi_suspect **sorted = (const dhi_suspect **)dhi_calloc(inquiry->count, sizeof *sorted);
    DHI_TRY(dhi_allocated(sorted, inquiry->error));
    size_t count = 0;
    for (size_t i = 0; i < inquiry->count; i++)
        if (inquiry->suspects[i].topic && inquiry->suspects[i].is_selected)
            sorted[count++] = &inquiry->suspects[i];
    dhi_sort((void *)sorted, count, sizeof *sorted, compare_suspects);
    dhm_status status = DHM_OK;
    for (size_t first = 0, end = 0; status == DHM_OK && first < count; first = end) {
        while (end < count && dhi_same(sorted[end]->topic, sorted[first]->topic))
            end++;
        status =
            file_case(inquiry, code, &(dhi_case){sorted[first]->topic, sorted + first, end - first},
                      describe);
    }
    free((void *)sorted);
    for (size_t i = 0; i < inquiry->count; i++) {
        inquiry->suspects[i].topic = NULL;
        inquiry->suspects[i].stake = inquiry->suspects[i].cost;
    }
    return status;
}
