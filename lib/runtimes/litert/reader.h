/* What the parts of LiteRT's reader share, and what they tell its backend.
 *
 * reader.c finds each table of the run order in the benchmark's output or the library's summary,
 * and events.c turns it into events. profiler.c reads the profiler's own events. Both leave a
 * dhi_litert_site on each site for backend.c. */
#ifndef DHI_LITERT_READER_H
#define DHI_LITERT_READER_H

#include "runtimes/litert/rows.h"
#include "trace/trace.h"

#define DHI_LITERT_HANDLER "LiteRT"

/* A site's `detail`. */
typedef struct dhi_litert_site {
    dhi_litert_kind kind;
    dhm_handle handle; /* in the trace's own map, or DHM_NO_HANDLE */
    uint32_t subgraph; /* DHI_NONE where the file does not say */
    /* An operator's number in its subgraph, or a delegate's operator's in its partition. DHI_NONE
     * where it has none that can be followed. */
    uint32_t index;
    bool is_merged;     /* it adds up like operators of several partitions */
    bool is_mixed;      /* its table lists several subgraphs' rows as one */
    bool names_tensors; /* its name lists those that it writes */
} dhi_litert_site;

/* A table of the run order. */
typedef struct dhi_litert_table {
    DHI_VEC(dhi_litert_row) rows;
    uint32_t subgraph; /* 0 for the primary graph */
    bool internal;     /* headed "Delegate internal" */
    bool loading;
    uint64_t mean; /* of a whole inference, in nanoseconds; 0 where it is not stated */
    /* dhi_litert_add_table sets these. */
    uint32_t calls; /* of a row that merges nothing */
    bool is_mixed;  /* it holds several subgraphs' rows, with nothing to tell them apart */
} dhi_litert_table;

/* Turns one benchmark's tables into the events of a mean inference. Set `trace` and `cursor`. */
typedef struct dhi_litert_run {
    dhi_trace *trace;
    dhi_cursor *cursor;
    bool is_open;
    uint32_t number;
    size_t partitions;   /* rows so far that are a delegate's node */
    uint32_t partition;  /* the event of the last of them */
    bool calls_subgraph; /* some row's time includes that of a subgraph */
    DHI_VEC(char) name;
} dhi_litert_run;

/* Failures stop the cursor. */
void dhi_litert_add_table(dhi_litert_run *run, dhi_litert_table *table);

/* Gives a new site its type and a copy of `detail`, which it returns. On failure the cursor stops,
 * and the result is NULL. */
dhi_litert_site *dhi_litert_describe_site(dhi_trace *trace, dhi_cursor *cursor, dhi_site *site,
                                          dhi_str type, dhi_litert_site detail);

/* The track that keeps a subgraph's sites apart from others of the same name; DHI_NONE for the
 * primary graph. On failure the cursor stops. */
uint32_t dhi_litert_track(dhi_trace *trace, dhi_cursor *cursor, uint32_t subgraph);

static inline const dhi_litert_site *dhi_litert_detail(const dhi_site *site) {
    return site->detail;
}

#endif
