/* What the parts of the recorder's reader share. stream.c reads each stream, logged.c then nests
 * the events that were logged after the fact, and threads.c joins the streams once all are read. */
#ifndef DHI_TRACE_RECORDER_STREAM_H
#define DHI_TRACE_RECORDER_STREAM_H

#include "trace/trace.h"

/* The `detail` of each site on a stream's own clock, as opposed to one of its other clocks. */
extern const char dhi_recorder_own_clock[];

/* Moves each of the `logged` events, given by position and in order, under the innermost event
 * from `first` on whose time holds it. */
dhm_status dhi_recorder_nest_logged(dhi_trace *trace, size_t first, const uint32_t *logged,
                                    size_t count, dhm_error *error);

/* Once every file is read: moves the events of streams that mark no runs into the runs that other
 * threads' streams had in progress at the time. */
dhm_status dhi_recorder_join_threads(dhi_trace *trace, dhm_error *error);

#endif
