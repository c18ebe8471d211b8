/* The layout of an ExecuTorch program, from schema/program.fbs, and the state of its reading. pte.c
 * reads each method's instructions, and pte_flow.c then follows the tensors between them.
 * pte_layout.c and pte_memory.c read where its bytes and its planned memory go. */
#ifndef DHI_EXECUTORCH_PTE_SCHEMA_H
#define DHI_EXECUTORCH_PTE_SCHEMA_H

#include "codec/flat.h"
#include "import/memory_plan.h"

/* Field positions. */
enum { PROGRAM_PLANS = 1, PROGRAM_INLINE_DATA = 3, PROGRAM_SEGMENTS = 4, BUNDLE_PROGRAM = 2 };
enum { PROGRAM_BUFFERS = 2, PROGRAM_CONSTANTS = 5, PROGRAM_MUTABLE_DATA, PROGRAM_NAMED_DATA };
enum { PLAN_NAME = 0, PLAN_VALUES = 2, PLAN_INPUTS, PLAN_OUTPUTS, PLAN_CHAINS };
enum { PLAN_OPERATORS = 6, PLAN_DELEGATES = 7, PLAN_ARENAS = 8 };
enum { CHAIN_INSTRUCTIONS = 2, UNION_TYPE = 0, UNION_VALUE = 1 };
enum { CALL_INDEX = 0, CALL_ARGUMENTS = 1, CALL_SCRATCH = 2, JUMP_TARGET = 1, MOVE_TO = 1 };
enum { OPERATOR_NAME = 0, OPERATOR_OVERLOAD = 1, DELEGATE_ID = 0, DELEGATE_DATA = 1 };
enum { DATA_LOCATION = 0, DATA_INDEX = 1, SEGMENT_OFFSET = 0, SEGMENT_SIZE = 1 };
enum { TENSOR_TYPE = 0, TENSOR_SIZES = 2, TENSOR_DIM_ORDER = 3, TENSOR_ALLOCATION = 6 };
enum { TENSOR_DATA = 5, TENSOR_DYNAMISM = 8, TENSOR_EXTRA = 9 };
enum { ALLOCATION_ARENA = 0, ALLOCATION_LOW, ALLOCATION_HIGH, LIST_ITEMS = 0 };

/* Members of its unions, from 1. */
enum { KERNEL_CALL = 1, DELEGATE_CALL, MOVE_CALL, JUMP_FALSE_CALL, FREE_CALL };
enum { VALUE_TENSOR = 5, VALUE_TENSOR_LIST = 10, VALUE_OPTIONAL_TENSOR_LIST = 11 };

/* What a list of optional tensors holds in place of one that is left out. */
#define ABSENT_ITEM UINT32_MAX

/* A program being read. Failures stay in the cursor of `flat`. */
typedef struct dhi_pte {
    dhi_flat flat;
    dhi_arena *arena; /* keeps its names */
    dhm_map *map;     /* NULL unless it is being imported */
    uint64_t program_size, segment_base;
    uint64_t flow_budget;
    dhi_flat_vector inline_data, segments;
    dhi_flat_vector values, operators, delegates, instructions; /* of the current method */
    DHI_VEC(char) key;
} dhi_pte;

/* A bundled program is opened at the program inside it. */
dhi_pte dhi_pte_open(const dhi_input *input, dhi_arena *arena, dhm_error *error);

/* Reads the header and the list of segments, and returns the root table. */
dhi_flat_table dhi_pte_root(dhi_pte *in);

/* Makes a method the current one. */
void dhi_pte_enter(dhi_pte *in, dhi_flat_table plan, const char *name);

dhi_cursor dhi_pte_segment(dhi_pte *in, uint64_t position);

/* The name of one of the current method's operators, and of a delegate call's backend. */
const char *dhi_pte_operator(dhi_pte *in, uint64_t position);
const char *dhi_pte_backend(dhi_pte *in, dhi_flat_table call);

/* The body of one of the current method's values, and in `*type` what it is. */
dhi_flat_table dhi_pte_value(dhi_pte *in, uint64_t position, uint64_t *type);

/* The payload of the delegate that a call names. It spends from a copy of the program's budget,
 * which the caller takes back, since many calls can name one payload. */
dhi_flat dhi_pte_payload(dhi_pte *in, dhi_flat_table call);

/* pte_flow.c: gives the current method, whose instructions have been read, its flow. */
void dhi_pte_read_flow(dhi_pte *in, dhi_flat_table plan, dhm_method *method);

/* The importer's functions in pte_layout.c and pte_memory.c. */
dhm_status dhi_pte_read_layout(dhi_layout *layout, dhm_error *error);
dhm_status dhi_pte_read_plans(const dhi_input *input, dhi_memory_plans *plans, dhm_error *error);

#endif
