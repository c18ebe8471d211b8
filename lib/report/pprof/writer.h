/* Writes a pprof profile of any measure. Start from all zero. A lack of memory is remembered, and
 * dhi_pprof_finish reports it. */
#ifndef DHI_PPROF_WRITER_H
#define DHI_PPROF_WRITER_H

#include "base/table.h"
#include "report/pprof/wire.h"

#include <dhmap/graph.h>

/* Protobuf lets repeated fields interleave, so each thing is written when it is first needed. */
typedef struct dhi_pprof {
    dhi_wire profile;
    dhi_table strings, functions, locations;
    size_t string_count, function_count, location_count;
    DHI_VEC(char) escaped;
} dhi_pprof;

/* Call it first. `shown` is the type of value that pprof opens with. */
void dhi_pprof_start(dhi_pprof *self, const char *program, const char *shown);

/* Each sample has one value for each type, in their order. */
void dhi_pprof_type(dhi_pprof *self, const char *name, const char *unit);
void dhi_pprof_duration(dhi_pprof *self, uint64_t nanoseconds);
void dhi_pprof_comment(dhi_pprof *self, const char *text);

/* A stack is built from its innermost frame. The second adds a module and each that holds it.
 * `frame` and `module` may be NULL. */
void dhi_pprof_frame(dhi_pprof *self, dhi_wire *stack, const char *name, const dhm_frame *frame);
void dhi_pprof_modules(dhi_pprof *self, dhi_wire *stack, const char *module);

void dhi_pprof_value(dhi_wire *values, uint64_t value);

/* One with no text is left out. */
void dhi_pprof_label(dhi_pprof *self, dhi_wire *sample, const char *key, const char *text);

/* Adds the sample, which has its labels, and frees all three. */
void dhi_pprof_sample(dhi_pprof *self, dhi_wire *sample, dhi_wire *stack, dhi_wire *values);

/* Writes the profile, and frees it. */
dhm_status dhi_pprof_finish(dhi_pprof *self, dhm_output *output, dhm_error *error);

#endif
