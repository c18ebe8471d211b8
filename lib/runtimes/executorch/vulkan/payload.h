/* The payload of a Vulkan delegate call: a chain of operators over numbered values.
 *
 * It has no debug handles. The map that the backend leaves in the record looks as if it had, but
 * its numbers are positions in the lowered graph. So the chain becomes the call's steps and joins
 * the program's flow, and import/flow/match.h finds each step's source. Failures stay in the
 * payload's cursor. */
#ifndef DHI_EXECUTORCH_VULKAN_PAYLOAD_H
#define DHI_EXECUTORCH_VULKAN_PAYLOAD_H

#include "codec/flat.h"
#include "import/flow/flow.h"
#include "runtimes/executorch/pte_contents.h"

#define DHI_VULKAN_BACKEND "VulkanBackend"

/* A step's one trait is this and the sizes of its first result, as its shaders log them. */
#define DHI_VULKAN_SIZES "sizes "

typedef struct dhi_vulkan_graph {
    dhi_flat *flat;
    dhi_flat_table root;
    dhi_flat_vector chain, values, inputs, outputs;
} dhi_vulkan_graph;

/* False where the payload is damaged, or is not of the format that we read. */
bool dhi_vulkan_open(dhi_flat *payload, dhi_vulkan_graph *graph);

typedef DHI_VEC(uint32_t) dhi_vulkan_ids;

/* The body of a value that is a tensor; otherwise absent. */
dhi_flat_table dhi_vulkan_tensor(const dhi_vulkan_graph *graph, uint64_t id);

/* Lists the tensors of one operator of the chain, and returns its name. The first `*read_count`
 * are its operands, and the rest its results. */
dhi_str dhi_vulkan_operator(const dhi_vulkan_graph *graph, size_t position, dhi_vulkan_ids *tensors,
                            size_t *read_count);

/* payload_contents.c */
bool dhi_vulkan_read_contents(dhi_flat *payload, dhi_contents *contents);

/* Gives `call` the chain as its steps, with no handles. */
dhm_status dhi_read_vulkan_payload(dhi_flat *payload, dhm_map *map, dhm_instruction *call);

/* Adds the steps of `call` to the flow. `ends` has the flow's value for each of the graph's inputs,
 * and then gets that of each of its outputs. */
void dhi_vulkan_add_to_flow(const dhi_vulkan_graph *graph, const dhm_instruction *call,
                            uint32_t *ends, dhi_flow *flow, dhi_arena *arena);

/* Whether the call's entries are the positions that a record brought, and not a user's own. */
bool dhi_vulkan_holds_positions(const dhm_instruction *call);
void dhi_vulkan_forget_positions(dhm_map *map);

#endif
