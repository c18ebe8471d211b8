/* Pairs each thread's `B` and `E` marks, as brackets are paired.
 *
 *     B a, B b, E, E        closes b and then a
 *     B a, B b, E a, E b    closes a first, since a named `E` may close a span further out
 *
 * Where the file's order does not pair cleanly, the marks are sorted by time and paired again. */
#include "trace/chrome/reading.h"

typedef struct pairer {
    DHI_VEC(const dhi_chrome_mark *) open;
    size_t never_begun, misnamed;
    bool disordered; /* something did not pair as a well-formed trace's marks do */
} pairer;

/* The position of the open `B` that `end` closes: the innermost, unless it names one further out.
 */
static size_t choose_begin(pairer *pairing, const dhi_chrome_mark *end) {
    enum { REACH = 64 };
    size_t innermost = pairing->open.count - 1;
    if (!end->name || pairing->open.items[innermost]->name == end->name)
        return innermost;
    pairing->disordered = true;
    for (size_t back = 1; back <= innermost && back < REACH; back++)
        if (pairing->open.items[innermost - back]->name == end->name)
            return innermost - back;
    pairing->misnamed++;
    return innermost;
}

/* Closes the span that `end` belongs to. Where `events` is NULL it changes no event, and only
 * finds out whether the marks pair. */
static void close_span(pairer *pairing, const dhi_chrome_mark *end, dhi_event *events) {
    size_t position = pairing->open.count ? choose_begin(pairing, end) : 0;
    if (!pairing->open.count || end->time < pairing->open.items[position]->time) {
        pairing->never_begun++;
        pairing->disordered = true;
        return;
    }
    const dhi_chrome_mark *begin = pairing->open.items[position];
    pairing->open.count--;
    for (size_t i = position; i < pairing->open.count; i++)
        pairing->open.items[i] = pairing->open.items[i + 1];
    if (!events)
        return;
    events[begin->subject].duration = end->time - begin->time;
    if (end->subject != DHI_NONE)
        events[begin->subject].site = end->subject;
}

static dhm_status pair_marks(pairer *pairing, const dhi_chrome_thread *thread, dhi_event *events,
                             dhm_error *error) {
    pairing->open.count = pairing->never_begun = pairing->misnamed = 0;
    pairing->disordered = false;
    for (size_t i = 0; i < thread->marks.count; i++) {
        const dhi_chrome_mark *mark = &thread->marks.items[i];
        if (mark->ends)
            close_span(pairing, mark, events);
        else if (!dhi_vec_push(&pairing->open, mark))
            return dhi_no_memory(error);
    }
    return DHM_OK;
}

static int compare_marks(const void *a, const void *b) {
    const dhi_chrome_mark *left = a;
    const dhi_chrome_mark *right = b;
    return left->time != right->time ? DHI_ORDER(left->time, right->time)
                                     : DHI_ORDER(left->order, right->order);
}

/* The file's order comes first, since it alone tells apart marks of one instant. */
static dhm_status pair_thread(dhi_chrome *reading, pairer *pairing, dhi_chrome_thread *thread) {
    dhi_event *events = reading->trace->events.items;
    dhm_error *error = reading->json.cursor.error;
    DHI_TRY(pair_marks(pairing, thread, NULL, error));
    if (pairing->disordered)
        dhi_sort(thread->marks.items, thread->marks.count, sizeof(dhi_chrome_mark), compare_marks);
    DHI_TRY(pair_marks(pairing, thread, events, error));
    for (size_t i = 0; i < pairing->open.count; i++)
        events[pairing->open.items[i]->subject].site = DHI_NONE;
    reading->oddities[DHI_CHROME_LEFT_OPEN] += pairing->open.count;
    reading->oddities[DHI_CHROME_NEVER_BEGUN] += pairing->never_begun;
    reading->oddities[DHI_CHROME_MISNAMED_END] += pairing->misnamed;
    return DHM_OK;
}

static void remove_open_spans(dhi_chrome *reading) {
    dhi_trace *trace = reading->trace;
    size_t kept = reading->first_event;
    for (size_t i = kept; i < trace->events.count; i++)
        if (trace->events.items[i].site != DHI_NONE)
            trace->events.items[kept++] = trace->events.items[i];
    trace->events.count = kept;
    trace->runs.items[reading->run].count = kept - reading->first_event;
}

void dhi_chrome_pair(dhi_chrome *reading) {
    pairer pairing = {0};
    dhm_status status = DHM_OK;
    for (size_t i = 0; status == DHM_OK && i < reading->threads.count; i++)
        status = pair_thread(reading, &pairing, &reading->threads.items[i]);
    free((void *)pairing.open.items);
    if (dhi_cursor_check(&reading->json.cursor, status) && reading->oddities[DHI_CHROME_LEFT_OPEN])
        remove_open_spans(reading);
}
