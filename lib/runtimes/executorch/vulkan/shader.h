/* What the name of one of Vulkan's shader events says:
 *
 *     {"operator": {"name": "aten.add.Tensor", "delegate_node_id": 3, "args": [...,
 *        {"type": "TENSOR", "value_ref": 7, "dtype": "Float", "sizes": [1, 8], ...}]},
 *      "kernel_name": "binary_add_buffer_float", "operator_id": 4, "dispatch_id": 5}
 *
 * Older runtimes log no `delegate_node_id`, and the oldest only the shader's bare name. Neither the
 * arguments nor a blit's name are quoted properly, so this is not parsed as JSON. */
#ifndef DHI_EXECUTORCH_VULKAN_SHADER_H
#define DHI_EXECUTORCH_VULKAN_SHADER_H

#include "base/text.h"

/* Each slice points into the event's name, and has no data where the name does not say. */
typedef struct dhi_shader {
    dhi_str kernel;
    dhi_str op;
    dhi_str node_id;
    int64_t result; /* the payload's id of the operator's first result, or -1 */
    dhi_str sizes;  /* of that result, as "[1, 8]" */
    /* It copies one of the call's inputs or outputs. The operator that it names is then whichever
     * was built last, perhaps of another call. */
    bool is_staging;
} dhi_shader;

dhi_shader dhi_read_shader(const char *event_name);

#endif
