/* A reader turns one profiler's file into events. */
#ifndef DHI_READER_H
#define DHI_READER_H

#include "trace/trace.h"

typedef struct dhi_reader {
    const char *name; /* for the option that forces a format */
    const char *title;
    bool (*recognises)(const dhi_input *input);
    /* Adds to `trace`, which may hold other files' events. The input is already inflated and UTF-8,
     * and is closed afterwards, so copy what must last. */
    dhm_status (*read)(const dhi_input *input, dhi_trace *trace, dhm_error *error);
    /* Optional. Where `recognises` also takes files that `read` is left to refuse: whether this one
     * is the reader's own, as a file must be to be picked out of a folder. */
    bool (*is_surely)(const dhi_input *input);
} dhi_reader;

/* Every reader, in the order tried, then NULL. */
extern const dhi_reader *const dhi_readers[];

extern const dhi_reader dhi_csv_reader;

/* The reader that recognises the unpacked input, or NULL. */
const dhi_reader *dhi_reader_for(const dhi_input *input);

/* Unpacks the input, picks its reader and runs it. The caller closes the input. */
dhm_status dhi_trace_read(dhi_trace *trace, dhi_input *input, dhm_error *error);

#endif
