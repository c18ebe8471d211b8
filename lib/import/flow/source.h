/* A method's top graph as values and the nodes between them, laid out for matching with a flow.
 *
 * Lowering adds, merges and drops the ops that only re-express a tensor, such as views, casts and
 * quantize nodes. We call those moves. The values that moves lead to share the root that they
 * started from, and matching goes by roots, so that it sees the same graph on both sides. */
#ifndef DHI_FLOW_SOURCE_H
#define DHI_FLOW_SOURCE_H

#include "import/flow/flow.h"
#include "map/op_names.h"

typedef enum dhi_move {
    DHI_NO_MOVE,
    DHI_MOVE_VIEW,
    DHI_MOVE_EXPAND,
    DHI_MOVE_CLONE,
    DHI_MOVE_COPY, /* of its last operand, where the others move their first */
    DHI_MOVE_CAST,
    DHI_MOVE_QUANTIZE,
    DHI_MOVE_DEQUANTIZE,
    DHI_MOVE_SCALES /* chooses the scales that its operand is then quantized with */
} dhi_move;

dhi_move dhi_move_of(dhi_str stem, size_t operand_count);

typedef struct dhi_source_node {
    const dhm_node *node;
    dhi_str stem;
    dhi_move move;
    const uint32_t *operands; /* its tensors, without the sizes that it takes */
    size_t operand_count;
    uint32_t first_result;
    size_t result_count; /* 0 where it gives no tensor */
} dhi_source_node;

typedef struct dhi_source_reader {
    const dhi_source_node *node;
    const struct dhi_source_reader *next;
} dhi_source_reader;

typedef struct dhi_source_value {
    const dhi_source_node *producer; /* NULL for an input or a weight */
    const dhm_value *described;      /* NULL where unknown, as is the next */
    const dhi_shape *shape;
    uint32_t root;
    size_t uses;
    /* Of a root: it is a weight, a buffer, or made of those alone, and so may be no value of the
     * flow's. */
    bool is_optional;
    const dhi_source_reader *readers; /* of a root: all but the moves */
} dhi_source_value;

typedef struct dhi_source {
    dhi_source_node *nodes; /* by node number; all zero for those inside a body */
    DHI_VEC(dhi_source_value) values;
    dhi_table by_name; /* name -> its latest value, or DHI_FLOW_NONE for a size */
    dhi_arena arena;
} dhi_source;

/* Free the source even after a failure. */
dhm_status dhi_source_build(dhi_source *source, const dhm_method *method, dhm_error *error);
void dhi_source_free(dhi_source *source);

/* DHI_FLOW_NONE where no node reads or writes a tensor of that name. */
uint32_t dhi_source_find(const dhi_source *source, const char *name);

/* Whether the name is of the kind that the exporter gives to weights, buffers and constants. */
bool dhi_has_weights_prefix(const char *name);

/* NULL where the method has no shape for a value of that name. */
const dhi_shape *dhi_shape_named(const dhm_method *method, const char *name);

/* The value that a move re-expresses, or DHI_FLOW_NONE where the node is none. */
uint32_t dhi_moved_value(const dhi_source_node *node);

/* Whether a source value of shape `written`, which may be NULL, can have as many elements as a
 * compiled one, or the very same sizes. A symbolic size fits any. */
bool dhi_count_fits(const dhi_shape *written, const dhi_shape *compiled);
bool dhi_sizes_fit(const dhi_shape *written, const dhi_shape *compiled);

#endif
