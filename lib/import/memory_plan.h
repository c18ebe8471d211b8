/* The memory that a program's exporter planned for each method: its arenas, and the tensors in
 * them with their lives. A runtime's importer reads it, and lib/bytes finds the peak. */
#ifndef DHI_IMPORT_MEMORY_PLAN_H
#define DHI_IMPORT_MEMORY_PLAN_H

#include "import/layout.h"

typedef enum dhi_tensor_role {
    DHI_TENSOR_TEMPORARY,
    DHI_TENSOR_INPUT,
    DHI_TENSOR_OUTPUT,
    DHI_TENSOR_STATE,  /* a mutable buffer, which outlives the run */
    DHI_TENSOR_SCRATCH /* what a delegate asked the planner for */
} dhi_tensor_role;

/* One stretch of an arena, with all the views of it. */
typedef struct dhi_planned_tensor {
    dhi_tensor_role role;
    uint64_t arena, offset, bytes;
    const char *name, *dtype; /* either may be NULL */
    dhi_shape shape;
    bool is_bound;      /* its shape is the largest that it may have */
    size_t first, last; /* the instructions during which it lives */
    size_t named_until; /* for its importer: how far ahead it is known to be needed */
    dhi_origin origin;  /* its writer; for state, its first user */
} dhi_planned_tensor;

typedef struct dhi_memory_plan {
    const char *method;
    const uint64_t *arenas; /* their sizes, by number */
    size_t arena_count;
    DHI_VEC(dhi_planned_tensor) tensors;
    DHI_VEC(dhi_origin) instructions;
    bool has_delegates, has_jumps;
    bool has_unplanned; /* an input, output or tensor of no bound lies outside the arenas */
} dhi_memory_plan;

typedef struct dhi_memory_plans {
    const dhm_map *map; /* joined with the program; may be NULL */
    DHI_VEC(dhi_memory_plan) methods;
    dhi_arena arena;
} dhi_memory_plans;

#endif
