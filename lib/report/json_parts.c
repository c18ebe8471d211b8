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

static void emit_values(dhi_emit *emit, cJSON *list, const dhm_value *const *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const dhm_value *value = values[i];
        cJSON *object = dhi_emit_object(emit, list, NULL);
        dhi_emit_string(emit, object, "dtype", value->dtype);
        if (!value->has_shape)
            dhi_emit_null(emit, object, "shape");
        cJSON *shape = value->has_shape ? dhi_emit_array(emit, object, "shape") : NULL;
        for (size_t axis = 0; axis < value->shape.rank; axis++)
            if (value->shape.sizes[axis] < 0)
                dhi_emit_string(emit, shape, NULL, dhm_value_symbol(value, axis));
            else
                dhi_emit_int(emit, shape, NULL, value->shape.sizes[axis]);
    }
}

static void emit_operands(dhi_emit *emit, cJSON *member, const dhm_operands *operands) {
    emit_values(emit, dhi_emit_array(emit, member, "inputs"), operands->inputs,
                operands->input_count);
    emit_values(emit, dhi_emit_array(emit, member, "outputs"), operands->outputs,
                operands->output_count);
    dhi_emit_real(emit, member, "flops", operands->flops);
}

void dhi_emit_members(dhi_emit *emit, cJSON *parent, const dhm_member *members,
                      const dhm_operands *const *operands, size_t count) {
    cJSON *list = dhi_emit_array(emit, parent, "members");
    for (size_t i = 0; i < count; i++) {
        cJSON *member = dhi_emit_object(emit, list, NULL);
        dhi_emit_string(emit, member, "module", members[i].module);
        dhi_emit_string(emit, member, "op", members[i].op);
        dhi_emit_uint(emit, member, "occurrence", members[i].occurrence);
        if (operands)
            emit_operands(emit, member, operands[i]);
    }
}

void dhi_emit_quantiles(dhi_emit *emit, cJSON *parent, dhi_quantiles quantiles) {
    cJSON *list = dhi_emit_array(emit, parent, "quantiles");
    for (size_t i = 0; i < quantiles.count; i++)
        dhi_emit_real(emit, list, NULL, quantiles.items[i]);
}
