#include "report/json_parts.h"

#include "map/model.h"

void dhi_emit_if(dhi_emit *emit, cJSON *parent, const char *key, bool known, uint64_t value) {
    if (known)
        dhi_emit_uint(emit, parent, key, value);
    else
        dhi_emit_null(emit, parent, key);
}

void dhi_emit_attribution(dhi_emit *emit, cJSON *object, const dhm_attribution *what) {
    dhi_emit_string(emit, object, "method", what->method);
    dhi_emit_if(emit, object, "instruction", what->instruction >= 0, (uint64_t)what->instruction);
    dhi_emit_string(emit, object, "name", what->name);
    dhi_emit_string(emit, object, "backend", what->backend);
    dhi_emit_string(emit, object, "track", what->track);
    dhi_emit_string(emit, object, "match", dhm_match_name(what->match));
    dhi_emit_string(emit, object, "kind", dhm_event_kind_name(what->kind));
    dhi_emit_bool(emit, object, "estimate", what->estimate);
    dhi_emit_numbers(emit, object, "handles", what->handles, what->handle_count);
    cJSON *nodes = dhi_emit_array(emit, object, "nodes");
    cJSON *ops = dhi_emit_array(emit, object, "ops");
    for (size_t i = 0; i < what->node_count; i++) {
        dhi_emit_string(emit, nodes, NULL, what->nodes[i]->info.name);
        dhi_emit_string(emit, ops, NULL, what->nodes[i]->info.op);
    }
    dhi_emit_numbers(emit, object, "serves", what->serves, what->serves_count);
    dhi_emit_string(emit, object, "op", what->op);
    dhi_emit_string(emit, object, "module", what->module);
    dhi_emit_string(emit, object, "source", what->source);
    dhi_emit_string(emit, object, "file", what->frame ? what->frame->file : NULL);
    dhi_emit_string(emit, object, "unit", dhm_unit_name(what->unit));
    dhi_emit_string(emit, object, "phase", what->phase);
    dhi_emit_string(emit, object, "label", what->label);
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
