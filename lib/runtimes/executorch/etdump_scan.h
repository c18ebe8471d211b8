/* Takes the profile events out of an ETDump's FlatBuffer, a batch at a time. It knows nothing of
 * the trace, so it can run ahead of etdump.c, which makes sites and runs of them. */
#ifndef DHI_EXECUTORCH_ETDUMP_SCAN_H
#define DHI_EXECUTORCH_ETDUMP_SCAN_H

#include "runtimes/executorch/etdump_schema.h"
#include "trace/trace.h"

/* A method that is run an instruction at a time logs this around each, and no Method::execute. */
#define DHI_METHOD_STEP "Method::step"

typedef enum dhi_block_start { DHI_SAME_BLOCK, DHI_EXECUTE_BLOCK, DHI_OTHER_BLOCK } dhi_block_start;

typedef struct dhi_timed_event {
    dhi_str name, metadata; /* in the input */
    uint64_t start, end;
    int32_t number;
    uint32_t instruction;
    dhm_id_kind id_kind;
    dhi_block_start opens;
} dhi_timed_event;

typedef struct dhi_etdump_batch {
    size_t count;
    size_t at;     /* the byte that the scan has come to */
    uint64_t done; /* how many bytes that stands for, for progress */
    dhi_timed_event events[1024];
} dhi_etdump_batch;

typedef struct dhi_etdump_scan {
    dhi_flat flat;
    const dhi_input *input;
    size_t start, end; /* of the dump at hand, since a file may join several */
    dhi_flat_vector blocks, events;
    size_t next_block, next_event;
    dhi_block_start opens; /* for the next profile event */
    bool is_damaged;
} dhi_etdump_scan;

/* Failures stay in the scan's cursor. */
dhi_etdump_scan dhi_etdump_scan_of(const dhi_input *input, dhm_error *error);

/* The `fill` of a dhi_relay, from a dhi_etdump_scan to a dhi_etdump_batch. */
bool dhi_etdump_fill(void *scan, void *batch);

#endif
