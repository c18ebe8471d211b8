/* What TVM's readers share. A report in JSON or CSV is a list of calls, so each reader adds a
 * run and then hands over its calls one by one. */
#ifndef DHI_TVM_TVM_H
#define DHI_TVM_TVM_H

#include "trace/trace.h"

/* The handler of TVM's sites. A site with an ordinal is the graph's node at that position, and any
 * other is a function. */
#define DHI_TVM "tvm"

/* One call of a profiling report, or the sum of `count` calls. */
typedef struct dhi_tvm_call {
    dhi_str name;
    dhi_str device; /* may be absent */
    uint64_t ns;
    uint32_t count;
} dhi_tvm_call;

/* A report is one run. DHI_NONE when out of memory. */
uint32_t dhi_tvm_add_run(dhi_trace *trace);

/* A failure stops the cursor. */
void dhi_tvm_add_call(dhi_trace *trace, dhi_cursor *cursor, uint32_t run, const dhi_tvm_call *call);

#endif
