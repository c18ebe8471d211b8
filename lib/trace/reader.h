/* A reader turns one profiler's file into events.
 *
 * Each reader in the registry is asked in turn whether it recognises a file, and the first that
 * does reads it into the trace: see trace.h for what it adds there. */
#ifndef DHI_TRACE_READER_H
#define DHI_TRACE_READER_H

#include "trace/trace.h"

/* Readers that can tell cheaply and surely are asked before those that cannot. */
typedef enum dhi_reader_turn {
    DHI_TRY_BY_MARK,    /* it looks at a few bytes in a fixed place */
    DHI_TRY_BY_OPENING, /* it parses the start of the file */
    DHI_TRY_BY_SEARCH,  /* it searches the whole file, since log text may stand around its own */
    DHI_TRY_LAST        /* it takes nearly any text */
} dhi_reader_turn;

typedef struct dhi_reader {
    const char *name; /* for the option that forces a format */
    const char *title;
    dhi_reader_turn turn;
    bool (*recognises)(const dhi_input *input);
    /* Adds to `trace`, which may hold other files' events. The input is already inflated and UTF-8,
     * and is closed afterwards, so copy what must last. */
    dhm_status (*read)(const dhi_input *input, dhi_trace *trace, dhm_error *error);
    /* Optional. Where `recognises` also takes files that `read` is left to refuse: whether this one
     * is the reader's own, as a file must be to be picked out of a folder. */
    bool (*is_surely)(const dhi_input *input);
    bool ignores_map; /* so it may run before the map is open */
} dhi_reader;

/* The formats that belong to no runtime. */
extern const dhi_reader dhi_recorder_reader, dhi_chrome_reader, dhi_csv_reader;

/* The reader that recognises the unpacked input, or NULL. */
const dhi_reader *dhi_reader_for(const dhi_input *input);

/* Whether the path leads to a plain file that repays a thread, and whose reader ignores the map. */
bool dhi_is_large_and_mapless(const char *path);

/* Unpacks the input, picks its reader and runs it. The caller closes the input. */
dhm_status dhi_trace_read(dhi_trace *trace, dhi_input *input, dhm_error *error);

#endif
