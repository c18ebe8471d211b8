/* Gives each GPU kernel of a Kineto trace to the operator that launched it.
 *
 * A kernel and the driver call that launched it have the same `correlation`, and the call lies
 * within the operator on its own thread:
 *
 *     thread:  [ aten::linear [ aten::addmm [ cudaLaunchKernel, 7 ] ] ]
 *     stream:                                     [ sgemm, 7 ]
 *
 * The kernel sgemm belongs to aten::addmm, the innermost. These are the dialect's functions. */
#ifndef DHI_KINETO_LAUNCHES_H
#define DHI_KINETO_LAUNCHES_H

#include "trace/chrome/dialect.h"

/* Marks a new site that takes part in launches. */
void dhi_kineto_mark_site(const dhi_chrome_record *record, dhi_site *site);
void dhi_kineto_note_correlation(dhi_chrome *reading, const dhi_chrome_record *record,
                                 dhi_event *event);
void dhi_kineto_follow_launches(dhi_chrome *reading);

#endif
