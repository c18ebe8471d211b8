/* Aligns a backend's steps with its profiler's events, where both keep one order.
 *
 * An alignment gives each event a step that it fits, or none if the event may be stray, so that
 * the steps keep their order and each has one event, or none if it is optional. No alignment is
 * preferred to another: the answer is what all of them agree on.
 *
 * Take the steps Conv, Conv, Add, where each Conv is optional, and the events Conv, Add. There are
 * two alignments, one for each Conv. Both give the second event the Add, so that is its step. They
 * differ on the first event, whose choice runs from step 0 to step 1 and is left open. */
#ifndef DHI_ALIGN_H
#define DHI_ALIGN_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DHI_ALIGN_OPTIONAL = 1 }; /* the step may cause no event */

typedef struct dhi_align_event {
    /* Events of one kind fit the same steps, so `fits` is asked about one of them only. Kinds are
     * numbered below the count of events; where no two are alike, use the event's index. */
    size_t kind;
    bool may_be_stray; /* may belong to no step */
} dhi_align_event;

/* A wildcard is a step or an event for which `fits` always says yes. An extra event of a known
 * name is best given as an optional step of its own, next to the step that causes it. */
typedef struct dhi_align_problem {
    const uint8_t *steps; /* each 0 or DHI_ALIGN_OPTIONAL */
    size_t step_count;
    const dhi_align_event *events;
    size_t event_count;
    bool (*fits)(const void *context, size_t step, size_t event);
    const void *context;
} dhi_align_problem;

#define DHI_ALIGN_NO_STEP SIZE_MAX

/* What the alignments make of one event. */
typedef struct dhi_align_choice {
    size_t first, last; /* the lowest and highest step that any gives it, or DHI_ALIGN_NO_STEP */
    bool stray;         /* some leave it without a step */
} dhi_align_choice;

typedef enum dhi_align_outcome {
    DHI_ALIGNED,
    DHI_ALIGN_IMPOSSIBLE, /* there is no alignment */
    DHI_ALIGN_TOO_OPEN,   /* there are too many ways to follow in the memory allowed */
} dhi_align_outcome;

typedef struct dhi_alignment {
    dhi_align_outcome outcome;
    /* Where impossible: the first event that no step can take, or the count of events where they
     * end too early. */
    size_t stuck_at;
    /* Where aligned: one for each event; and for each step, whether any alignment uses it. */
    dhi_align_choice *choices;
    bool *may_run;
} dhi_alignment;

/* Fails only for want of memory. Free the alignment whatever the result. */
dhm_status dhi_align(const dhi_align_problem *problem, dhi_alignment *alignment, dhm_error *error);
void dhi_alignment_free(dhi_alignment *alignment);

/* The step that every alignment gives the event, or DHI_ALIGN_NO_STEP. */
static inline size_t dhi_aligned_step(const dhi_alignment *alignment, size_t event) {
    if (alignment->outcome != DHI_ALIGNED)
        return DHI_ALIGN_NO_STEP;
    dhi_align_choice choice = alignment->choices[event];
    return choice.first == choice.last && !choice.stray ? choice.first : DHI_ALIGN_NO_STEP;
}

#endif
