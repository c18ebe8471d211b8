/* The parts that reports, event lists, diffs and inspections spell alike in JSON. */
#ifndef DHI_JSON_PARTS_H
#define DHI_JSON_PARTS_H

#include "base/emit.h"
#include "view/noise.h"

#include <dhmap/view.h>

/* The number where it is `known`, and otherwise null. */
void dhi_emit_if(dhi_emit *emit, cJSON *parent, const char *key, bool known, uint64_t value);

/* Each adds the key that it is named after. */
void dhi_emit_accounted(dhi_emit *emit, cJSON *parent, const uint64_t accounted[DHM_MATCH_COUNT]);
/* `operands` is NULL, or has one for each member. */
void dhi_emit_members(dhi_emit *emit, cJSON *parent, const dhm_member *members,
                      const dhm_operands *const *operands, size_t count);
void dhi_emit_quantiles(dhi_emit *emit, cJSON *parent, dhi_quantiles quantiles);

#endif
