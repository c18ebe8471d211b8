/* Attributes the events of a backend that has steps, and no rules of its own.
 *
 * Such a backend logs each operator under its step's name or type, in the order of the steps. Take
 * the steps Conv, Reshape, Conv, Add and the events Conv, Conv, Add. The one way to keep their
 * order leaves out the Reshape, so each event is `inferred`. The events Conv, Add would give the
 * Add its step and leave the Conv with the partition, since it could be either.
 *
 * The two Conv events were one site until now, so each step gets a copy of the site. */
#ifndef DHI_CORRELATE_STEPS_H
#define DHI_CORRELATE_STEPS_H

#include "correlate/backend.h"

/* Whether the instruction, which may be NULL, is left to dhi_align_plain_steps. */
bool dhi_has_plain_steps(const dhm_instruction *call);

/* Runs after the entries and the nodes' names have had their turn, on the events that are left. */
dhm_status dhi_align_plain_steps(dhm_profile *profile, dhm_error *error);

#endif
