#include "correlate/steps.h"

#include "correlate/align.h"

#include <inttypes.h>

#define SEVERAL SIZE_MAX

typedef struct placed_step {
    const dhm_instruction *call;
    const dhm_step *step;
} placed_step;

/* The steps that one stream of events is held against: a call's, or where the events name no
 * instruction, those of all the method's calls. */
typedef struct step_list {
    DHI_VEC(placed_step) steps;
    dhi_table words; /* a step's name or type -> 1 + its position, or SEVERAL */
} step_list;

typedef struct step_aligner {
    dhm_profile *profile;
    dhi_trace *trace;
    step_list *list; /* these three are of the stream being read */
    const dhm_method *method;
    DHI_VEC(dhi_event *) events;
    DHI_VEC(uint32_t) sites; /* of those events */
    dhi_table lists;         /* method and instruction -> its step_list */
    DHI_VEC(step_list *) made_lists;
    dhi_table outcomes; /* a sequence of sites -> the sites that replace them */
    dhi_table copies;   /* site and step -> the site's copy for that step */
    dhi_evidence misfits;
    bool has_repeats; /* some events were taken for several passes over the steps */
    dhi_arena arena;
    dhm_error *error;
} step_aligner;

bool dhi_has_plain_steps(const dhm_instruction *call) {
    if (!call || !call->step_count)
        return false;
    const dhi_backend *rules = dhi_backend_named(call->backend);
    return !rules || rules->handler_only;
}

static dhm_status add_word(step_aligner *self, step_list *list, const char *word) {
    dhi_slot *slot = dhi_table_put(&list->words, word, strlen(word), NULL);
    DHI_TRY(dhi_allocated(slot, self->error));
    slot->number = slot->number && slot->number != list->steps.count ? SEVERAL : list->steps.count;
    return DHM_OK;
}

static dhm_status add_steps(step_aligner *self, step_list *list, const dhm_instruction *call) {
    for (size_t i = 0; dhi_has_plain_steps(call) && i < call->step_count; i++) {
        const dhm_step *step = &call->steps[i];
        DHI_TRY(
            dhi_allocated(dhi_vec_push(&list->steps, ((placed_step){call, step})), self->error));
        DHI_TRY(add_word(self, list, step->type));
        if (step->name)
            DHI_TRY(add_word(self, list, step->name));
    }
    return DHM_OK;
}

/* The position of the one step that has this name or type, or SEVERAL. */
static size_t only_step(const step_list *list, const char *word) {
    const dhi_slot *slot = dhi_table_find(&list->words, word, strlen(word));
    return slot && slot->number != SEVERAL ? slot->number - 1 : SEVERAL;
}

/* A name that one step alone has is as good as an identifier. */
static bool is_own_name(const step_list *list, const char *word) {
    size_t position = only_step(list, word);
    return position != SEVERAL && dhi_same(list->steps.items[position].step->name, word);
}

static dhm_status find_list(step_aligner *self, const dhi_site *site, step_list **list) {
    const dhm_profile_options *options = &self->trace->options;
    const dhm_method *method = dhi_scope_of(self->profile, site->method)->method;
    uint32_t index = site->key.instruction;
    const uint32_t key[] = {site->method, index};
    dhi_slot *slot = dhi_table_put(&self->lists, key, sizeof key, NULL);
    DHI_TRY(dhi_allocated(slot, self->error));
    *list = slot->pointer;
    if (*list)
        return DHM_OK;
    *list = slot->pointer = dhi_arena_alloc(&self->arena, 1, sizeof **list);
    DHI_TRY(dhi_allocated(*list && dhi_vec_push(&self->made_lists, *list), self->error));
    index = index == DHI_NONE && options->has_instruction ? options->instruction : index;
    if (index != DHI_NONE)
        return add_steps(self, *list, dhm_method_find_instruction(method, index));
    for (size_t i = 0; i < method->instructions.count; i++)
        DHI_TRY(add_steps(self, *list, &method->instructions.items[i]->call));
    return DHM_OK;
}

/* An entry outranks the steps. A node's name does not, since a step may be named after the first of
 * its nodes, and a type may be spelled like one. */
static bool is_open(const dhm_profile *profile, const dhi_site *site) {
    const dhi_scope *scope = dhi_scope_of(profile, site->method);
    bool is_by_node_name = site->what.match == DHM_MATCH_EXACT && site->what.instruction < 0;
    return scope && scope->method && site->role == DHI_ROLE_WORK && !site->handler &&
           dhi_is_timed(site->what.kind) &&
           (is_by_node_name || site->what.match == DHM_MATCH_PARTITION ||
            site->what.match == DHM_MATCH_UNKNOWN);
}

static dhm_status claim(step_aligner *self, dhi_site *site, const step_list *list,
                        size_t position) {
    placed_step found = list->steps.items[position];
    dhm_match match = is_own_name(list, site->what.name) ? DHM_MATCH_EXACT : DHM_MATCH_INFERRED;
    site->what.instruction = found.call->index;
    site->what.backend = site->what.backend ? site->what.backend : found.call->backend;
    return dhi_site_decide(self->trace, site, found.step->handle_count ? match : DHM_MATCH_OVERHEAD,
                           found.step->handles, found.step->handle_count, self->error);
}

/* Decides what is known of a site that bears a step's word, whatever the order of its events. A sum
 * of several occurrences has no order, and so no better evidence than a word that is one step's. */
static dhm_status decide_by_word(step_aligner *self, dhi_site *site, const step_list *list) {
    const dhm_instruction *call = list->steps.items[0].call;
    size_t position = only_step(list, site->what.name);
    site->names_step = true;
    site->what.node_count = 0;
    if (is_own_name(list, site->what.name) ||
        (position != SEVERAL && site->what.kind == DHM_EVENT_AGGREGATE))
        return claim(self, site, list, position);
    bool is_one_call = call == list->steps.items[list->steps.count - 1].call;
    if (is_one_call) {
        site->what.instruction = call->index;
        site->what.backend = site->what.backend ? site->what.backend : call->backend;
    }
    return dhi_site_decide(self->trace, site, is_one_call ? DHM_MATCH_PARTITION : DHM_MATCH_UNKNOWN,
                           NULL, 0, self->error);
}

/* Stores, by site, the list that its events are to be aligned with, or NULL. */
static dhm_status find_lists(step_aligner *self, step_list **list_of, bool *any) {
    for (size_t i = 0; i < self->trace->sites.count; i++) {
        dhi_site *site = &self->trace->sites.items[i];
        if (!is_open(self->profile, site))
            continue;
        step_list *list;
        DHI_TRY(find_list(self, site, &list));
        if (!dhi_table_find(&list->words, site->what.name, strlen(site->what.name)))
            continue;
        DHI_TRY(decide_by_word(self, site, list));
        list_of[i] = site->what.kind == DHM_EVENT_AGGREGATE ? NULL : list;
        *any = true;
    }
    return DHM_OK;
}

typedef struct one_pass {
    const step_aligner *aligner;
    const uint32_t *sites;
} one_pass;

static bool fits(const void *context, size_t position, size_t event) {
    const one_pass *pass = context;
    const dhm_step *step = pass->aligner->list->steps.items[position].step;
    const char *name = pass->aligner->trace->sites.items[pass->sites[event]].what.name;
    return dhi_same(name, step->type) || dhi_same(name, step->name);
}

/* Replaces `*site` with its copy for the step at this position of the list. */
static dhm_status give_step(step_aligner *self, uint32_t *site, size_t position) {
    dhi_trace *trace = self->trace;
    if (is_own_name(self->list, trace->sites.items[*site].what.name))
        return DHM_OK;
    const uint32_t key[] = {*site, (uint32_t)position};
    bool added;
    dhi_slot *slot = dhi_table_put(&self->copies, key, sizeof key, &added);
    DHI_TRY(dhi_allocated(slot, self->error));
    if (added) {
        dhi_site copy = trace->sites.items[*site];
        copy.key.ordinal = (uint32_t)position;
        DHI_TRY(claim(self, &copy, self->list, position));
        slot->number = trace->sites.count;
        if (trace->sites.count >= DHI_LOADING || !dhi_vec_push(&trace->sites, copy))
            return dhi_no_memory(self->error);
    }
    *site = (uint32_t)slot->number;
    return DHM_OK;
}

static void note_misfit(step_aligner *self, const char *why) {
    dhi_evidence_contradict(&self->misfits, "in %.40s[%" PRIu32 "], %s", self->method->name,
                            self->list->steps.items[0].call->index, why);
}

/* Any step may have been dropped at load, so each is optional. */
static dhm_status align_pass(step_aligner *self, uint32_t *sites, size_t count) {
    size_t step_count = self->list->steps.count;
    uint8_t *steps = dhi_arena_alloc(&self->arena, step_count, 1);
    dhi_align_event *events = dhi_arena_alloc(&self->arena, count, sizeof *events);
    DHI_TRY(dhi_allocated(steps && events, self->error));
    memset(steps, DHI_ALIGN_OPTIONAL, step_count);
    for (size_t i = 0; i < count; i++)
        events[i].kind = i;
    dhi_alignment alignment;
    dhm_status status = dhi_align(
        &(dhi_align_problem){steps, step_count, events, count, fits, &(one_pass){self, sites}},
        &alignment, self->error);
    if (status == DHM_OK && alignment.outcome == DHI_ALIGN_IMPOSSIBLE)
        note_misfit(self, "they come in another order, or too often");
    for (size_t i = 0; status == DHM_OK && i < count; i++)
        if (dhi_aligned_step(&alignment, i) != DHI_ALIGN_NO_STEP)
            status = give_step(self, &sites[i], dhi_aligned_step(&alignment, i));
    dhi_alignment_free(&alignment);
    return status;
}

/* A trace that marks no runs or calls holds one pass over the steps after another. Returns the
 * length of a pass: all the events, unless they are too many and repeat themselves. The shortest
 * period counts, or an op that is logged in tiles would pass for its twin. */
static size_t length_of_pass(const uint32_t *sites, size_t count, size_t step_count) {
    for (size_t length = 1; count > step_count && length <= step_count; length++)
        if (count % length == 0 &&
            memcmp(sites, sites + length, (count - length) * sizeof *sites) == 0)
            return length;
    return count;
}

/* A few events are a subsequence of nearly any model's steps, and so are no evidence. */
static bool has_most_steps(const step_list *list, size_t event_count) {
    size_t with_source = 0;
    for (size_t i = 0; i < list->steps.count; i++)
        with_source += list->steps.items[i].step->handle_count > 0;
    return 2 * event_count >= with_source;
}

static dhm_status align_sites(step_aligner *self, uint32_t *sites, size_t count) {
    size_t length = length_of_pass(sites, count, self->list->steps.count);
    for (size_t i = 1; i < length; i++)
        if (self->trace->sites.items[sites[i]].key.track !=
            self->trace->sites.items[sites[0]].key.track) {
            note_misfit(self, "they lie on several tracks, and so have no one order");
            return DHM_OK;
        }
    if (!has_most_steps(self->list, length)) {
        note_misfit(self, "most steps have no event");
        return DHM_OK;
    }
    self->has_repeats |= length < count;
    DHI_TRY(align_pass(self, sites, length));
    for (size_t i = length; i < count; i++)
        sites[i] = sites[i - length];
    return DHM_OK;
}

static int compare_starts(const void *a, const void *b) {
    const dhi_event *left = *(const dhi_event *const *)a;
    const dhi_event *right = *(const dhi_event *const *)b;
    return left->start != right->start ? DHI_ORDER(left->start, right->start)
                                       : DHI_ORDER(left, right);
}

/* The spans are in order of their starts. */
static bool any_nest(const dhi_trace *trace, dhi_event *const *spans, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const dhi_event *before = spans[i - 1];
        uint64_t lead = spans[i]->start - before->start;
        if (spans[i]->duration && lead < before->duration &&
            spans[i]->duration <= before->duration - lead &&
            trace->sites.items[spans[i]->site].key.track ==
                trace->sites.items[before->site].key.track)
            return true;
    }
    return false;
}

/* Aligns the events that were gathered. Most streams repeat an earlier one, and take its outcome.
 */
static dhm_status close_stream(step_aligner *self) {
    dhi_event **events = self->events.items;
    size_t count = self->events.count;
    self->events.count = self->sites.count = 0;
    if (!count)
        return DHM_OK;
    const dhi_site *first = &self->trace->sites.items[events[0]->site];
    self->method = dhi_scope_of(self->profile, first->method)->method;
    if (first->what.kind == DHM_EVENT_SPAN)
        dhi_sort((void *)events, count, sizeof *events, compare_starts);
    if (first->what.kind == DHM_EVENT_SPAN && any_nest(self->trace, events, count)) {
        note_misfit(self, "they lie inside each other, and so have no one order");
        return DHM_OK;
    }
    for (size_t i = 0; i < count; i++)
        DHI_TRY(dhi_allocated(dhi_vec_push(&self->sites, events[i]->site), self->error));
    bool added;
    dhi_slot *slot =
        dhi_table_put(&self->outcomes, self->sites.items, count * sizeof(uint32_t), &added);
    if (slot && added)
        slot->pointer = dhi_arena_copy(&self->arena, self->sites.items, count, sizeof(uint32_t));
    DHI_TRY(dhi_allocated(slot && slot->pointer, self->error));
    if (added)
        DHI_TRY(align_sites(self, slot->pointer, count));
    for (size_t i = 0; i < count; i++)
        events[i]->site = ((const uint32_t *)slot->pointer)[i];
    self->trace->runs.items[events[0]->run].pattern = 0;
    return DHM_OK;
}

/* A stream ends with its run, with its delegate call, or where another call's events begin. */
static dhm_status align_streams(step_aligner *self, step_list *const *list_of) {
    for (size_t i = 0; i < self->trace->events.count; i++) {
        dhi_event *event = &self->trace->events.items[i];
        step_list *list = list_of[event->site];
        if (self->trace->sites.items[event->site].role == DHI_ROLE_DELEGATE_CALL ||
            (list && list != self->list) || (i && event[-1].run != event->run))
            DHI_TRY(close_stream(self));
        self->list = list ? list : self->list;
        if (list && !dhi_vec_push(&self->events, event))
            return dhi_no_memory(self->error);
    }
    return close_stream(self);
}

/* A site all of whose events went to copies belongs to no method any more. */
static void retire_empty_sites(dhi_trace *trace, step_list **list_of, size_t site_count) {
    for (size_t i = 0; i < trace->events.count; i++)
        if (trace->events.items[i].site < site_count)
            list_of[trace->events.items[i].site] = NULL;
    for (size_t i = 0; i < site_count; i++)
        if (list_of[i])
            trace->sites.items[i].method = DHI_NONE;
}

static dhm_status explain_outcome(step_aligner *self, size_t site_count) {
    dhi_trace *trace = self->trace;
    if (self->has_repeats)
        DHI_TRY(dhi_trace_note(
            trace, self->error,
            "the events repeat, and are taken for several passes over the map's steps"));
    if (self->misfits.contradictions)
        return dhi_trace_warn(
            trace, self->error,
            "some events do not fit the map's steps, and are given no source by their order: %s",
            self->misfits.examples);
    for (size_t i = 0; i < site_count; i++) {
        const dhi_site *site = &trace->sites.items[i];
        if (site->names_step && site->method != DHI_NONE &&
            (site->what.match == DHM_MATCH_PARTITION || site->what.match == DHM_MATCH_UNKNOWN))
            return dhi_trace_note(
                trace, self->error,
                "some events, such as %.200s, could be any of several steps; a name for each step would tell",
                site->what.name);
    }
    return DHM_OK;
}

static dhm_status align_all(step_aligner *self) {
    size_t site_count = self->trace->sites.count;
    step_list **list_of = dhi_arena_alloc(&self->arena, site_count, sizeof(step_list *));
    bool any = false;
    DHI_TRY(dhi_allocated(list_of, self->error));
    DHI_TRY(find_lists(self, list_of, &any));
    if (!any)
        return DHM_OK;
    DHI_TRY(align_streams(self, list_of));
    retire_empty_sites(self->trace, list_of, site_count);
    return explain_outcome(self, site_count);
}

dhm_status dhi_align_plain_steps(dhm_profile *profile, dhm_error *error) {
    step_aligner self = {.profile = profile, .trace = &profile->trace, .error = error};
    dhm_status status = align_all(&self);
    for (size_t i = 0; i < self.made_lists.count; i++) {
        free(self.made_lists.items[i]->steps.items);
        dhi_table_free(&self.made_lists.items[i]->words);
    }
    free((void *)self.made_lists.items);
    free((void *)self.events.items);
    free(self.sites.items);
    dhi_table_free(&self.lists);
    dhi_table_free(&self.outcomes);
    dhi_table_free(&self.copies);
    dhi_arena_free(&self.arena);
    return status;
}
