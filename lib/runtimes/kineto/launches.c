#include "runtimes/kineto/launches.h"

#include "base/number.h"

/* A site's `detail` is the list that has its category. Each list ends with older releases' names.
 */
static const char *const operators[] = {"cpu_op", "user_annotation", "Operator", NULL};
static const char *const launches[] = {"cuda_runtime", "cuda_driver", "xpu_runtime", "Runtime",
                                       NULL};
static const char *const kernels[] = {"kernel", "gpu_memcpy", "gpu_memset",
                                      "Memcpy", "Memset",     NULL};

typedef struct span {
    uint64_t start, end;
    uint64_t correlation; /* 0 for an operator */
    uint32_t track, site;
    size_t order;
} span;

typedef struct follower {
    dhi_chrome *reading;
    DHI_VEC(span) spans;
    dhi_table launchers; /* by correlation: the operator's site */
} follower;

void dhi_kineto_mark_site(const dhi_chrome_record *record, dhi_site *site) {
    dhi_str category = dhi_str_trim(record->fields[DHI_CHROME_CATEGORY]);
    const char *const *const lists[] = {operators, launches, kernels};
    for (size_t i = 0; i < DHI_COUNT(lists); i++)
        for (const char *const *name = lists[i]; *name; name++)
            if (dhi_str_is_nocase(category, *name))
                site->detail = (const void *)lists[i];
}

static bool is_among(const dhi_trace *trace, const dhi_event *event, const char *const *list) {
    return trace->sites.items[event->site].detail == (const void *)list;
}

/* An event's `self` is free while the file is read, and holds 1 + its correlation. */
void dhi_kineto_note_correlation(dhi_chrome *reading, const dhi_chrome_record *record,
                                 dhi_event *event) {
    if (!is_among(reading->trace, event, launches) && !is_among(reading->trace, event, kernels))
        return;
    dhi_str text = dhi_chrome_argument(&reading->json, record, "correlation", NULL);
    int64_t correlation;
    if (dhi_parse_integer(dhi_json_whole(text), &correlation) && correlation >= 0)
        event->self = (uint64_t)correlation + 1;
}

/* Outer spans come before the ones that they hold. */
static int compare_spans(const void *a, const void *b) {
    const span *left = a;
    const span *right = b;
    if (left->track != right->track)
        return DHI_ORDER(left->track, right->track);
    if (left->start != right->start)
        return DHI_ORDER(left->start, right->start);
    if (left->end != right->end)
        return DHI_ORDER(right->end, left->end);
    return left->correlation != right->correlation
               ? DHI_ORDER(left->correlation, right->correlation)
               : DHI_ORDER(left->order, right->order);
}

static dhm_status list_spans(follower *self, dhm_error *error) {
    const dhi_trace *trace = self->reading->trace;
    for (size_t i = self->reading->first_event; i < trace->events.count; i++) {
        const dhi_event *event = &trace->events.items[i];
        if (!is_among(trace, event, operators) &&
            !(event->self && is_among(trace, event, launches)))
            continue;
        span found = {event->start, dhi_add_capped(event->start, event->duration),
                      event->self,  trace->sites.items[event->site].key.track,
                      event->site,  i};
        DHI_TRY(dhi_allocated(dhi_vec_push(&self->spans, found), error));
    }
    dhi_sort(self->spans.items, self->spans.count, sizeof(span), compare_spans);
    return DHM_OK;
}

/* The spans that are behind us make room for a stack of the operators that are open. */
static dhm_status find_launchers(follower *self, dhm_error *error) {
    DHI_TRY(list_spans(self, error));
    span *open = self->spans.items;
    size_t depth = 0;
    for (size_t i = 0; i < self->spans.count; i++) {
        span next = self->spans.items[i];
        while (depth && (open[depth - 1].track != next.track || open[depth - 1].end < next.end))
            depth--;
        if (!next.correlation) {
            open[depth++] = next;
        } else if (depth) {
            dhi_slot *slot =
                dhi_table_put(&self->launchers, &next.correlation, sizeof next.correlation, NULL);
            DHI_TRY(dhi_allocated(slot, error));
            slot->number = open[depth - 1].site;
        }
    }
    return DHM_OK;
}

static void give_to_launcher(follower *self, dhi_event *event) {
    const dhi_slot *slot = dhi_table_find(&self->launchers, &event->self, sizeof event->self);
    if (!slot)
        return;
    const char *name = self->reading->trace->sites.items[slot->number].what.name;
    dhi_site *site = dhi_chrome_set_launcher(self->reading, event, dhi_str_of(name));
    if (site)
        site->kernel = site->type = site->lookup;
}

void dhi_kineto_follow_launches(dhi_chrome *reading) {
    dhi_trace *trace = reading->trace;
    dhi_cursor *cursor = &reading->json.cursor;
    bool has_launches = false;
    for (size_t i = 0; i < trace->sites.count; i++)
        has_launches |= trace->sites.items[i].detail == (const void *)launches ||
                        trace->sites.items[i].detail == (const void *)kernels;
    if (!has_launches)
        return;
    follower self = {.reading = reading};
    dhi_cursor_check(cursor, find_launchers(&self, cursor->error));
    for (size_t i = reading->first_event; cursor->status == DHM_OK && i < trace->events.count;
         i++) {
        dhi_event *event = &trace->events.items[i];
        if (is_among(trace, event, kernels))
            give_to_launcher(&self, event);
        event->self = 0;
    }
    free(self.spans.items);
    dhi_table_free(&self.launchers);
}
