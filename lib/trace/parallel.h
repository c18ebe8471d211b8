/* The two ways in which a large trace is given a second thread. Each ends its thread before it
 * returns, does without one that it cannot start, and gives the same result either way. */
#ifndef DHI_TRACE_PARALLEL_H
#define DHI_TRACE_PARALLEL_H

#include "trace/trace.h"

/* From these on, a file or a trace repays a thread. */
enum { DHI_MANY_BYTES = 1 << 20, DHI_MANY_EVENTS = 1 << 15 };

/* Reading in two stages, of which the first may run ahead. Batches are drained in their order. */
typedef struct dhi_relay {
    size_t batch_size; /* in bytes */
    /* Returns whether another batch follows. It shares nothing that changes with `drain`. */
    bool (*fill)(void *source, void *batch);
    void *source;
    /* Runs on the caller's thread, and returns whether to go on. */
    bool (*drain)(void *sink, const void *batch);
    void *sink;
} dhi_relay;

/* Uses a thread where `input_size` bytes repay one. False when out of memory. */
bool dhi_relay_run(const dhi_relay *relay, size_t input_size);

/* The first run of the second half of the events. */
size_t dhi_middle_run(const dhi_trace *trace);

typedef void *dhi_task(void *own);

/* Does two tasks that share nothing that changes. The second gets a thread if `is_large`. */
void dhi_do_both(bool is_large, dhi_task *task, void *own, dhi_task *other_task, void *other);

static inline bool dhi_has_many_events(const dhi_trace *trace) {
    return trace->events.count >= DHI_MANY_EVENTS;
}

static inline void dhi_do_halves(const dhi_trace *trace, dhi_task *task, void *first,
                                 void *second) {
    dhi_do_both(dhi_has_many_events(trace), task, first, task, second);
}

#endif
