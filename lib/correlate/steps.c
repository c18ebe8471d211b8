#include "correlate/steps.h"

#include "correlate/align.h"

#include <inttypes.h>

typedef struct placed_step {
    const dhm_instruction *call;
    const dhm_step *step;
} placed_step;

/* The steps that one stream of events is held against: a call's, or where the events name no
 * instruction, those of all the method's calls. */
typedef struct step_list {
    DHI_VEC(placed_step) steps;
    dhi_table words; /* the steps' names and types */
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
    dhi_arena arena;
    dhm_error *error;
} step_aligner;

bool dhi_has_plain_steps(const dhm_instruction *call) {
    if (!call || !call->step_count)
        return false;
    const dhi_backend *rules = dhi_backend_named(call->backend);
    return !rules || rules->handler_only;
}

static dhm_status add_steps(step_aligner *self, step_list *list, const dhm_instruction *call) {
    for (size_t i = 0; dhi_has_plain_steps(call) && i < call->step_count; i++) {
        const dhm_step *step = &call->steps[i];
        if (!dhi_vec_push(&list->steps, ((placed_step){call, step})) ||
            !dhi_table_put(&list->words, step->type, strlen(step->type), NULL) ||
            (step->name && !dhi_table_put(&list->words, step->name, strlen(step->name), NULL)))
            return dhi_no_memory(self->error);
    }
    return DHM_OK;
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

/* A sum of several occurrences has no place in their order. */
static bool is_open(const dhm_profile *profile, const dhi_site *site) {
    const dhi_scope *scope = dhi_scope_of(profile, site->method);
    return scope && scope->method && site->role == DHI_ROLE_WORK && !site->handler &&
           (site->what.kind == DHM_EVENT_SPAN || site->what.kind == DHM_EVENT_DURATION) &&
           (site->what.match == DHM_MATCH_PARTITION || site->what.match == DHM_MATCH_UNKNOWN);
}

/* Stores, by site, the list that has a step of the site's name, or NULL. */
static dhm_status find_lists(step_aligner *self, step_list **list_of, bool *any) {
    for (size_t i = 0; i < self->trace->sites.count; i++) {
        const dhi_site *site = &self->trace->sites.items[i];
        if (!is_open(self->profile, site))
            continue;
        step_list *list;
        DHI_TRY(find_list(self, site, &list));
        const char *name = site->what.name;
        list_of[i] = dhi_table_find(&list->words, name, strlen(name)) ? list : NULL;
        *any |= list_of[i] != NULL;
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
    const uint32_t key[] = {*site, (uint32_t)position};
    bool added;
    dhi_slot *slot = dhi_table_put(&self->copies, key, sizeof key, &added);
    DHI_TRY(dhi_allocated(slot, self->error));
    if (added) {
        placed_step found = self->list->steps.items[position];
        dhi_site copy = trace->sites.items[*site];
        copy.key.ordinal = (uint32_t)position;
        copy.what.instruction = found.call->index;
        copy.what.backend = copy.what.backend ? copy.what.backend : found.call->backend;
        DHI_TRY(dhi_site_decide(trace, &copy,
                                found.step->handle_count ? DHM_MATCH_INFERRED : DHM_MATCH_OVERHEAD,
                                found.step->handles, found.step->handle_count, self->error));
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
 * length of a pass: all the events, unless they are too many and repeat themselves. */
static size_t length_of_pass(const uint32_t *sites, size_t count, size_t step_count) {
    for (size_t length = step_count; count > step_count && length; length--)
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
    if (!self->misfits.contradictions)
        return DHM_OK;
    return dhi_trace_warn(self->trace, self->error,
                          "some events do not fit the map's steps, and are given no source: %s",
                          self->misfits.examples);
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
