/* The state of reading one Chrome trace, and the steps that share it.
 *
 * chrome.c passes each record to dhi_chrome_add, and then runs the other steps in the order in
 * which they are declared below. Each step leaves its failure in the cursor of `json`. */
#ifndef DHI_TRACE_CHROME_READING_H
#define DHI_TRACE_CHROME_READING_H

#include "trace/chrome/record.h"
#include "trace/trace.h"

/* A `B` or an `E`. They are paired once all are known, since they need not come in order. */
typedef struct dhi_chrome_mark {
    uint64_t time;
    uint32_t name;    /* a hash, or 0 for none */
    uint32_t subject; /* a B's event; an E's site where it brings the identifier, else DHI_NONE */
    uint32_t order;
    bool ends;
} dhi_chrome_mark;

typedef struct dhi_chrome_thread {
    uint32_t track;
    const char *label; /* its process and thread identifiers; NULL where other files' differ */
    const char *name;  /* from a `thread_name` event; may be NULL */
    DHI_VEC(dhi_chrome_mark) marks;
} dhi_chrome_thread;

/* What is counted while reading, and warned of once. */
typedef enum dhi_chrome_oddity {
    DHI_CHROME_NO_DURATION,
    DHI_CHROME_LEFT_OPEN,
    DHI_CHROME_NEVER_BEGUN,
    DHI_CHROME_MISNAMED_END,
    DHI_CHROME_ASYNCHRONOUS,
    DHI_CHROME_NO_PHASE,
    DHI_CHROME_REPEATED_KEY,
    DHI_CHROME_ODDITIES
} dhi_chrome_oddity;

typedef struct dhi_chrome {
    dhi_trace *trace;
    const dhi_input *input;
    dhi_json json;
    uint32_t clock;
    uint32_t run;       /* holds every event until they are dealt out */
    size_t first_event; /* earlier ones are other files' */

    DHI_VEC(const struct dhi_chrome_dialect *) dialects;
    DHI_VEC(dhi_chrome_thread) threads;
    dhi_table threads_by_label;
    DHI_VEC(char) label;
    struct {
        dhi_str process, thread; /* absent once the strings of `json` are released */
        size_t position;
    } last_thread;

    size_t oddities[DHI_CHROME_ODDITIES];
    bool any_identifier; /* some event has the argument that the option names */
    bool any_complete;   /* some event is an `X` */
    bool any_fraction;   /* some time is finer than a microsecond */
    bool wrapped;        /* some time is negative or too large, and is held modulo 2^64 */
    bool displays_ns;
} dhi_chrome;

/* spans.c: takes in one record. */
void dhi_chrome_add(dhi_chrome *reading, const dhi_chrome_record *record);

/* spans.c: sets the time origin, the run's resolution and the tracks' names. */
void dhi_chrome_finish_clock_and_tracks(dhi_chrome *reading);

/* pairs.c: gives each `B` its duration, and removes those that never end. */
void dhi_chrome_pair(dhi_chrome *reading);

/* runs.c: deals the events out to loading and to the runs that the producer marked. */
void dhi_chrome_deal_runs(dhi_chrome *reading);

#endif
