/* What the parts of LiteRT's reader share, and what they tell its backend.
 *
 * reader.c finds each table of the run order in the benchmark's output and collects its rows.
 * events.c turns the table into events, and leaves a dhi_litert_site on each site for backend.c. */
#ifndef DHI_LITERT_READER_H
#define DHI_LITERT_READER_H

#include "runtimes/litert/rows.h"
#include "trace/trace.h"

#define DHI_LITERT_HANDLER "LiteRT"

/* A site's `detail`. */
typedef struct dhi_litert_site {
    dhi_litert_kind kind;
    dhm_handle handle; /* in the trace's own map, or DHM_NO_HANDLE */
    bool in_subgraph;
} dhi_litert_site;

/* A table of the run order. */
typedef struct dhi_litert_table {
    DHI_VEC(dhi_litert_row) rows;
    dhi_str subgraph; /* its index; absent for the primary graph */
    bool internal;    /* headed "Delegate internal" */
    bool loading;
    uint64_t mean; /* of a whole inference, in nanoseconds; 0 where it is not stated */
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
void dhi_litert_add_table(dhi_litert_run *run, const dhi_litert_table *table);

#endif
