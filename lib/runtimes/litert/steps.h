/* The steps that LiteRT's delegate would give XNNPACK for each operator of a model.
 *
 * Which operators it takes is known only from a trace, so a map lists the steps of them all: one
 * instruction for each subgraph, with the subgraph's index. Each operator has at least one step,
 * and each step has its operator's handle alone. A FULLY_CONNECTED with floats and 8-bit weights,
 * for one, has a Convert and a FullyConnected.
 *
 * The library replaces a composite operator with the operators of its subgraph, and the benchmark
 * calls that subgraph. To serve both, a composite is followed by copies of those operators. */
#ifndef DHI_LITERT_STEPS_H
#define DHI_LITERT_STEPS_H

#include "map/model.h"
#include "runtimes/litert/schema.h"
#include "runtimes/litert/step_rules.h"

/* The backend of those instructions. */
#define DHI_LITERT_SUBGRAPH "LiteRT subgraph"

/* The type of a step that is done with while loading, unless it has a row of its own. */
#define DHI_LITERT_NO_WORK "NoWork"

/* Traits beside XNNPACK's own. */
#define DHI_LITERT_OPTIONAL "optional" /* some releases make no such step */
#define DHI_LITERT_ORDERED "ordered"   /* has side effects, so keeps its place among such steps */
#define DHI_LITERT_INLINED "inlined"   /* is of a copy that follows a composite */

typedef struct dhi_tflite_tensor {
    dhi_flat_table table;
    const char *name; /* unique in the model */
    const char *dtype;
    uint32_t value;   /* its number among the steps */
    bool is_computed; /* at run time, and so no constant */
    bool is_result;
} dhi_tflite_tensor;

/* One subgraph while it is being read. */
typedef struct dhi_tflite_graph {
    dhi_flat *flat;
    dhi_flat_vector buffers;
    dhi_tflite_tensor *tensors;
    size_t tensor_count;
    uint32_t value_count;
    const dhm_node *composite; /* whose copies are being made, or NULL */
    DHI_VEC(dhm_step) steps;
    dhi_arena arena;
} dhi_tflite_graph;

/* The tensor at that place of a list. NULL past its end, for one that is left out, and for a
 * corrupt index, which stops the cursor. */
dhi_tflite_tensor *dhi_tflite_tensor_at(dhi_tflite_graph *graph, dhi_flat_vector list, size_t at);

/* Appends the steps of the operator that `node` was made of, and marks its outputs as computed
 * unless they are constant. Returns whether it is a composite that copies must follow. Failures
 * stop the cursor. */
bool dhi_litert_add_steps(dhi_tflite_graph *graph, dhi_flat_table table, const dhm_node *node);

bool dhi_litert_step_has(const dhm_step *step, const char *trait);

#endif
