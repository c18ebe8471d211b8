#include "report/json_parts.h"

void dhi_emit_if(dhi_emit *emit, cJSON *parent, const char *key, bool known, uint64_t value) {
    if (known)
        dhi_emit_uint(emit, parent, key, value);
    else
        dhi_emit_null(emit, parent, key);
}

void dhi_emit_accounted(dhi_emit *emit, cJSON *parent, const uint64_t accounted[DHM_MATCH_COUNT]) {
    cJSON *object = dhi_emit_object(emit, parent, "accounted");
    for (int match = 0; match < DHM_MATCH_COUNT; match++)
        dhi_emit_uint(emit, object, dhm_match_name((dhm_match)match), accounted[match]);
}

void dhi_emit_members(dhi_emit *emit, cJSON *parent, const dhm_member *members, size_t count) {
    cJSON *list = dhi_emit_array(emit, parent, "members");
    for (size_t i = 0; i < count; i++) {
        cJSON *member = dhi_emit_object(emit, list, NULL);
        dhi_emit_string(emit, member, "module", members[i].module);
        dhi_emit_string(emit, member, "op", members[i].op);
        dhi_emit_uint(emit, member, "occurrence", members[i].occurrence);
    }
}

void dhi_emit_quantiles(dhi_emit *emit, cJSON *parent, dhi_quantiles quantiles) {
    cJSON *list = dhi_emit_array(emit, parent, "quantiles");
    for (size_t i = 0; i < quantiles.count; i++)
        dhi_emit_real(emit, list, NULL, quantiles.items[i]);
}
