/* The tensors that an ETDump's debug events point to in its debug buffer. debug_events.c reads
 * them, and buffer.c holds the buffer against them. */
#ifndef DHI_EXECUTORCH_DEBUG_EVENTS_H
#define DHI_EXECUTORCH_DEBUG_EVENTS_H

#include "tensors/side.h"

/* A value that is no tensor, or of a type that is not read, has the type DHI_DTYPE_OTHER. */
typedef struct dhi_logged {
    dhi_tensor tensor;
    uint64_t offset;
    bool is_output; /* of the program */
    /* The identifier under which a delegate logged it, or none for what the runtime logged. */
    dhm_id id;
} dhi_logged;

/* Neighbours in one of the lists of dhi_debug_events. */
typedef struct dhi_stretch {
    size_t first, count;
} dhi_stretch;

typedef struct dhi_logged_call {
    uint32_t instruction;
    bool is_delegate;
    const char *kernel; /* may be NULL */
    dhi_stretch values; /* a kernel's outputs; a delegate's inputs and then its outputs */
    dhi_stretch inner;  /* what a delegate logged before those */
} dhi_logged_call;

typedef struct dhi_logged_run {
    dhi_stretch calls, values, outputs;
} dhi_logged_run;

typedef struct dhi_debug_events {
    DHI_VEC(dhi_logged) values; /* in the order logged */
    DHI_VEC(dhi_logged_call) calls;
    DHI_VEC(dhi_logged_run) runs; /* those that logged a value */
} dhi_debug_events;

/* Reads the side's file. No tensor has its bytes yet. Free the events even after a failure. */
dhm_status dhi_debug_events_read(dhi_debug_events *events, dhm_tensors *side, dhm_error *error);
void dhi_debug_events_free(dhi_debug_events *events);

/* Gives each tensor its bytes, where the side's buffer has them. Fails with DHM_ERROR_MISMATCH for
 * the buffer of another run. */
dhm_status dhi_debug_events_attach(dhi_debug_events *events, dhm_tensors *side, dhm_error *error);

#endif
