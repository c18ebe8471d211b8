/* Reading in two stages, of which the first may run ahead on a thread of its own.
 *
 * Batches are drained in the order that they were filled, so the result is the same either way. */
#ifndef DHI_TRACE_RELAY_H
#define DHI_TRACE_RELAY_H

#include <stdbool.h>
#include <stddef.h>

typedef struct dhi_relay {
    size_t batch_size; /* in bytes */
    /* Returns whether another batch follows. It shares nothing that changes with `drain`, and does
     * not allocate, since a second thread's heap would take much address space. */
    bool (*fill)(void *source, void *batch);
    void *source;
    /* Runs on the caller's thread, and returns whether to go on. */
    bool (*drain)(void *sink, const void *batch);
    void *sink;
} dhi_relay;

/* Uses a thread where `input_size` bytes repay one, and ends it before it returns. False when out
 * of memory. */
bool dhi_relay_run(const dhi_relay *relay, size_t input_size);

#endif
