/* What one producer means by the events of its Chrome traces.
 *
 * A trace does not name its producer. So a runtime offers a dialect in its dhi_runtime, every trace
 * is shown to every dialect, and each touches only the events that it knows for its own. Every
 * function is optional, and leaves a failure in the reading's cursor. */
#ifndef DHI_TRACE_CHROME_DIALECT_H
#define DHI_TRACE_CHROME_DIALECT_H

#include "trace/chrome/reading.h"

typedef struct dhi_chrome_dialect {
    /* The part of an event's name that its site goes by. */
    dhi_str (*site_name)(dhi_str name);
    /* Fills in a new site from its first event, and returns whether the site is this dialect's. */
    bool (*describe_site)(dhi_chrome *reading, const dhi_chrome_record *record, dhi_site *site);
    bool (*is_loading)(const dhi_site *site);
    /* For a producer that only the whole trace gives away. It runs once all spans are paired. */
    void (*review_trace)(dhi_chrome *reading);
    /* For what differs among the events of one site. It sees each `X` event as it is added. */
    void (*review_event)(dhi_chrome *reading, const dhi_chrome_record *record, dhi_event *event);
} dhi_chrome_dialect;

/* Each of these asks every dialect in turn. */
dhi_str dhi_chrome_site_name(const dhi_chrome *reading, const dhi_chrome_record *record);
void dhi_chrome_describe_site(dhi_chrome *reading, const dhi_chrome_record *record, dhi_site *site);
bool dhi_chrome_is_loading(const dhi_chrome *reading, const dhi_site *site);
void dhi_chrome_review_event(dhi_chrome *reading, const dhi_chrome_record *record,
                             dhi_event *event);
void dhi_chrome_review_trace(dhi_chrome *reading);

/* One GPU kernel serves many operators. This moves the event to a site of the same name that is
 * only for what `launcher` launched, and has that as its `lookup`. Returns the site where it is
 * new. */
dhi_site *dhi_chrome_set_launcher(dhi_chrome *reading, dhi_event *event, dhi_str launcher);

static inline bool dhi_chrome_is_launched(const dhi_site *site) {
    return site->key.id_kind == DHM_ID_NONE && site->key.number;
}

/* Fills the reading's `dialects`, before any of those. */
void dhi_chrome_list_dialects(dhi_chrome *reading);

#endif
